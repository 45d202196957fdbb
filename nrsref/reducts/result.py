"""The reducts that a search found, and whether they are all."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, overload

from nrsref.messages import Message
from nrsref.scorer import Subset
from nrsref.scores import Score
from nrsref.selection import Result
from nrsref.text import format_count, join_truncated

REDUCTS_FORMAT = "nrsref-reducts/1"


class GreedyStanding(NamedTuple):
    """Where the selection of the method's search stands among the reducts.

    Attributes
    ----------
    selected : tuple of int
        The selection, in ascending order.
    is_sufficient : bool
        Whether it scores at least as well as all features.
    is_reduct : bool or None
        None if a limit left that undecided.
    excess : int or None
        Its size minus that of the smallest reduct, or None if no reduct was found.
    """

    selected: Subset
    is_sufficient: bool
    is_reduct: bool | None
    excess: int | None


@dataclass(frozen=True, eq=False, repr=False)
class ReductList(Sequence[Subset]):
    """A sequence of reducts. It equals the list of the same tuples, unless it is incomplete.

    Attributes
    ----------
    reducts : tuple of tuple of int
        Each has ascending feature indices. They are sorted by size, and then by index.
    core : tuple of int or None
        The features that are in every reduct, or None if a limit left them unknown.
    greedy : GreedyStanding
    selection : Result
        The result of the method's search, with the table, the method and the parameters.
    full_score : float or Fraction
        The score of all features.
    max_size : int
        Every reduct of up to this many features is listed.
    limit : str
        The option that ended the search early, with its value. It is "" if the list is complete.
    rejected_count : int
        How many minimal subsets are left out because they score better than all features, where
        the method's paper defines a reduct by an equal score.
    """

    reducts: tuple[Subset, ...]
    core: Subset | None
    greedy: GreedyStanding
    selection: Result
    full_score: Score
    max_size: int
    limit: str
    rejected_count: int

    @property
    def complete(self) -> bool:
        """Whether these are all reducts."""
        return not self.limit

    @cached_property
    def counts(self) -> dict[int, int]:
        """By feature index, the number of listed reducts that have the feature."""
        counts = Counter(feature for reduct in self.reducts for feature in reduct)
        return {feature: counts[feature] for feature in range(self.selection.table.n_features)}

    @property
    def names(self) -> list[tuple[str, ...]]:
        """The reducts, with the features' names."""
        names = self.selection.table.names
        return [tuple(names[feature] for feature in reduct) for reduct in self.reducts]

    @property
    def notes(self) -> tuple[str, ...]:
        """Sentences for the user: why the list is incomplete, and what it leaves out."""
        notes: list[str] = []
        if self.limit:
            covered_sizes = format_count(max(self.max_size, 0), "feature")
            notes.append(
                Message(
                    t"The list of reducts is incomplete: the search reached {self.limit}, and "
                    t"covers only subsets of up to {covered_sizes}."
                )
            )
        if self.rejected_count:
            notes.append(
                f"Left out {format_count(self.rejected_count, 'minimal subset')} that score better "
                "than all features: the method's paper requires an equal score."
            )
        return tuple(notes)

    def to_dict(self) -> dict[str, Any]:
        """Return the result in the format `nrsref-reducts/1`.

        Returns
        -------
        dict
            Plain data for `json.dump`. `docs/reducts.md` describes its keys.
        """
        return {
            "format": REDUCTS_FORMAT,
            "method": self.selection.method.name,
            "engine": self.selection.engine,
            "parameters": self.selection.serialize_options(),
            "names": list(self.selection.table.names),
            "goal": float(self.full_score),
            "complete": self.complete,
            "max_size": self.max_size,
            "core": None if self.core is None else list(self.core),
            "reducts": [list(reduct) for reduct in self.reducts],
            "counts": list(self.counts.values()),
            "greedy": self.greedy._asdict() | {"selected": list(self.greedy.selected)},
            "notes": list(self.notes),
        }

    @overload
    def __getitem__(self, index: int) -> Subset: ...

    @overload
    def __getitem__(self, index: slice) -> list[Subset]: ...

    def __getitem__(self, index: int | slice) -> Subset | list[Subset]:
        return list(self.reducts[index]) if isinstance(index, slice) else self.reducts[index]

    def __len__(self) -> int:
        return len(self.reducts)

    def __iter__(self) -> Iterator[Subset]:
        return iter(self.reducts)

    def __eq__(self, other: object) -> bool:
        if isinstance(other, ReductList):
            return (self.reducts, self.complete) == (other.reducts, other.complete)
        if isinstance(other, list | tuple):
            return self.complete and self.reducts == tuple(other)
        return NotImplemented

    def __repr__(self) -> str:
        count = format_count(len(self), "reduct")
        status = "" if self.complete else "INCOMPLETE, "
        reducts = join_truncated(map(str, self.reducts), 3)
        return f"<ReductList of {self.selection.method.name}: {status}{count}: {reducts}>"
