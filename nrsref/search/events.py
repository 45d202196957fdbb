"""The immutable events that a search yields. Features are indices, from 0, into the table."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal, NamedTuple

from nrsref.errors import ErrorKind, InputError
from nrsref.scorer import Subset
from nrsref.scores import Direction, Score, compute_improvement, is_close

STOP_REASONS = {
    "no_gain": "no candidate's significance is above the threshold",
    "reached": "the subset scores as well as all features do",
    "stalled": "the measure can no longer tell the candidates apart",
    "max_features": "the limit on the number of features is reached",
    "exhausted": "no feature is left",
    "filtered": "the filter kept no feature",
    "minimal": "no further removal leaves a subset that scores as well as all features do",
    "optimal": "of the subsets allowed, none scores better, and no smaller one as well",
}
"""A description of each value of `Stop.reason`."""

StepAction = Literal["add", "remove"]
"""What a step does with its winner."""


def remove_feature(subset: Subset, feature: int) -> Subset:
    """Return `subset` without `feature`, in the same order."""
    return tuple(other for other in subset if other != feature)


class Candidate(NamedTuple):
    """One feature's result in a step.

    Attributes
    ----------
    feature : int
        The feature's index.
    score, significance : float or Fraction
        As for the winner of a `Step`.
    terms : mapping
        The named parts of the score, if it has any.
    """

    feature: int
    score: Score
    significance: Score | None
    terms: Mapping[str, float]


class DeferredScores:
    """The scores of a round's candidates, which `compute` returns when they are first read."""

    def __init__(self, compute: Callable[[], Iterable[Score]]) -> None:
        self._compute = compute

    @cached_property
    def values(self) -> tuple[Score, ...]:
        values = tuple(self._compute())
        # Release the engine. Another thread may be about to call `_compute`, so it stays valid.
        self._compute = lambda: values
        return values

    def __eq__(self, other: object) -> bool:
        return isinstance(other, DeferredScores) and self.values == other.values

    def __hash__(self) -> int:
        return hash(self.values)

    def __getstate__(self) -> dict[str, object]:
        # `_compute` refers to the engine, which cannot be pickled.
        return {"values": self.values}


@dataclass(frozen=True)
class Step:
    """One round of a search: the score of every candidate, and the winner.

    Attributes
    ----------
    subset : tuple of int
        The features selected before this step.
    feature : int
        The winner.
    score : float or Fraction
        The score of `next_subset`. In a ranking, the winner's own score.
    previous_score : float, Fraction or None
        The score of `subset`, or None if it has none.
    ties : tuple of int
        The other features whose scores equal the winner's.
    features : tuple of int
        Every candidate, in table order.
    deferred_scores : DeferredScores
        The source of `scores`.
    better : {"higher", "lower"}
        The optimization direction.
    terms : mapping
        The named parts of each candidate's score, parallel to `features`.
    forced : bool
        Whether the winner was imposed with `instead`.
    partner : int or None
        If the winner was chosen as one of the best pair of features, the other one.
    action : {"add", "remove"}
        Whether the winner is added or removed. In a removal, the candidates are features of
        `subset`, and each one's score is that of `subset` without it.
    planned : bool
        Whether the winner was taken as a member of the best of all subsets, whatever its score in
        this round.
    """

    subset: Subset
    feature: int
    score: Score
    previous_score: Score | None
    ties: Subset
    features: Subset = field(repr=False)
    deferred_scores: DeferredScores = field(repr=False)
    better: Direction = field(repr=False)
    terms: Mapping[str, tuple[float, ...]] = field(default_factory=dict, repr=False, hash=False)
    forced: bool = False
    partner: int | None = None
    action: StepAction = "add"
    planned: bool = False

    @property
    def scores(self) -> tuple[Score, ...]:
        """The score of each of `features`. Abandoned candidates are scored on request."""
        return self.deferred_scores.values

    @property
    def next_subset(self) -> Subset:
        """The features selected after this step."""
        return self.get_next_subset(self.feature)

    @property
    def significance(self) -> Score | None:
        """The winner's improvement on `previous_score`, or None if there is no previous score."""
        return self.compute_significance(self.score)

    @cached_property
    def candidates(self) -> tuple[Candidate, ...]:
        """Every candidate, in table order."""
        return tuple(map(self.get_candidate, range(len(self.features))))

    @property
    def tie_note(self) -> str:
        """A note such as "1 of 225 equally good", or "" if there is no tie."""
        return f"1 of {len(self.ties) + 1} equally good" if self.ties else ""

    def get_next_subset(self, feature: int) -> Subset:
        """Return the subset that this step would leave with `feature` as its winner."""
        if self.action == "remove":
            return remove_feature(self.subset, feature)
        return (*self.subset, feature)

    def compute_significance(self, score: Score) -> Score | None:
        """Return the improvement of `score` on `previous_score`, or None if there is none."""
        if self.previous_score is None:
            return None
        return compute_improvement(self.previous_score, score, self.better)

    def get_candidate(self, index: int) -> Candidate:
        """Return the candidate at `index` in `features`."""
        score = self.scores[index]
        terms = {name: values[index] for name, values in self.terms.items()}
        return Candidate(self.features[index], score, self.compute_significance(score), terms)

    def instead(self, feature: int) -> Step:
        """Return the same step with another candidate as its winner.

        Parameters
        ----------
        feature : int
            The index of a feature in `features`.

        Returns
        -------
        Step
            A copy with `forced` set, and the score and ties of `feature`.
        """
        if feature not in self.features:
            raise InputError(
                f"feature {feature} is not a candidate in this round",
                kind=ErrorKind.INVALID_VALUE,
                parameter="feature",
            )
        score = self.scores[self.features.index(feature)]
        ties = tuple(
            other
            for other, other_score in zip(self.features, self.scores, strict=True)
            if other != feature and is_close(other_score, score)
        )
        return replace(
            self, feature=feature, score=score, ties=ties, forced=True, partner=None, planned=False
        )


@dataclass(frozen=True)
class Screening:
    """The result of a prefilter. Nominal features are kept without a test.

    Attributes
    ----------
    filter : str
        The name of the prefilter.
    tested : tuple of int
        The numeric features. One is kept if its statistic is at least its critical value.
    statistics, critical_values : tuple of float
        Parallel to `tested`.
    kept, dropped : tuple of int
        The features that remain candidates, and those that do not. Included ones always remain.
    """

    filter: str
    tested: Subset = field(repr=False)
    statistics: tuple[float, ...] = field(repr=False)
    critical_values: tuple[float, ...] = field(repr=False)
    kept: Subset
    dropped: Subset = field(repr=False)


@dataclass(frozen=True)
class Stop:
    """The end of a search, before any pruning.

    Attributes
    ----------
    reason : str
        A key of `STOP_REASONS`.
    subset : tuple of int
        The selection. It can be empty although steps were taken (see `GainSearch`).
    score : float, Fraction or None
        The last score, or None in a ranking.
    rejected_step : Step or None
        The final round, if its winner was not accepted.
    target_score : float, Fraction or None
        The score of all features, if the strategy aims at it.
    diagnosis : str
        If `subset` is empty, the cause and a suggestion.
    """

    reason: str
    subset: Subset
    score: Score | None
    rejected_step: Step | None = None
    target_score: Score | None = None
    diagnosis: str = ""


@dataclass(frozen=True)
class Pruning:
    """One pruning trial.

    Attributes
    ----------
    subset : tuple of int
        The selection before the trial.
    feature : int
        The feature whose removal is tried.
    score, score_without : float or Fraction
        The score of `subset`, with and without `feature`.
    dropped : bool
        Whether `feature` is removed, because the score is no worse without it.
    """

    subset: Subset
    feature: int
    score: Score
    score_without: Score
    dropped: bool

    @property
    def remaining(self) -> Subset:
        """The selection after this trial."""
        return remove_feature(self.subset, self.feature) if self.dropped else self.subset


Event = Screening | Step | Stop | Pruning
"""Anything that `Search.run` yields."""
