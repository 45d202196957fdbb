"""Measures: how well the granules separate the classes."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import combinations
from typing import ClassVar, NamedTuple

from nrsref.fast import VectorizedNeighborhoodSystem
from nrsref.parameters import ParameterSpec
from nrsref.reference import NeighborhoodSystem
from nrsref.scorer import Scorer, Subset
from nrsref.scores import Direction, Score
from nrsref.search import CandidateEvaluator, Step, Stop
from nrsref.search.candidates import EmptyScore


class Formula(NamedTuple):
    """A formula as plain text and as LaTeX. N(x) is the granule of x, and [x] its class.

    Attributes
    ----------
    text : str
        For the terminal. A comma and two spaces separate auxiliary definitions.
    latex : str
        The content of LaTeX's math mode.
    """

    text: str
    latex: str = ""


class BoundaryCheck(NamedTuple):
    """A test for a comparison inside a measure that float64 rounding could reverse.

    Attributes
    ----------
    tag : str
        The tag that a golden vector gets if the test holds.
    is_on_boundary : callable
        Receives the system, the subsets that a search granulated, and its rounds.
    """

    tag: str
    is_on_boundary: Callable[[NeighborhoodSystem, Sequence[Subset], Sequence[Step]], bool]


def _is_zero(score: Score) -> bool:
    return score == 0


@dataclass(frozen=True, eq=False, kw_only=True)
class Measure(ABC):
    """The base class of `SubsetMeasure` and `RankingCriterion`. Measures compare by identity.

    Parameters
    ----------
    description : str
        A phrase that completes "The method scores ...".
    formula : Formula
        The definition, for display.
    better : {"higher", "lower"}
        The optimization direction.
    reference : callable
        Returns the reference engine's `Scorer` for a `NeighborhoodSystem`.
    fast : callable, optional
        Returns the fast engine's `Scorer` for a `VectorizedNeighborhoodSystem`. Without it, both
        engines use `reference`.
    empty_score : {"formula", "zero", "none"}
        What a search starts from: the formula's value on the empty subset, 0, or no score.
    options : tuple of str
        The fields of `Parameters` that the measure adds to a method.
    parameters : mapping
        Specs of further options, by name. Their values are in `Parameters.custom`.
    needs_memberships : bool
        Whether the measure needs a fuzzy granulation.
    needs_variable_size : bool
        Whether the score rests on differences in granule size, which a fixed size would remove.
    is_monotone : bool
        Whether the score never worsens when granules shrink. A search for reducts can then prune.
    has_printed_variant : bool
        Whether the option `as_printed` changes the measure.
    is_applicable : callable, optional
        Receives an evaluator of the dependency degree on the same granules. If it returns False,
        the search stops as `stalled` before its first step.
    diagnose_empty_selection : callable, optional
        Receives the stop event and the same evaluator, and returns why nothing was selected.
        By default the strategy explains.
    is_float_exact : callable
        Returns whether every subset with this exact score also has the same score in float64
        arithmetic, so that a tie on it is safe. By default that holds only for 0.
    boundary_checks : tuple of BoundaryCheck
        Further tests for cases that rounding could change.
    """

    scores_subsets: ClassVar[bool]

    description: str
    formula: Formula
    better: Direction
    reference: Callable[[NeighborhoodSystem], Scorer] = field(repr=False)
    fast: Callable[[VectorizedNeighborhoodSystem], Scorer] | None = field(default=None, repr=False)
    empty_score: EmptyScore = "formula"
    options: tuple[str, ...] = ()
    parameters: Mapping[str, ParameterSpec] = field(default_factory=dict, repr=False)
    needs_memberships: bool = False
    needs_variable_size: bool = False
    is_monotone: bool = False
    has_printed_variant: bool = False
    is_applicable: Callable[[CandidateEvaluator], bool] | None = field(default=None, repr=False)
    diagnose_empty_selection: Callable[[Stop, CandidateEvaluator], str] | None = field(
        default=None, repr=False
    )
    is_float_exact: Callable[[Score], bool] = field(default=_is_zero, repr=False)
    boundary_checks: tuple[BoundaryCheck, ...] = field(default=(), repr=False)

    @abstractmethod
    def get_candidate_subset(self, subset: Subset, candidate: int) -> Subset:
        """Return the subset whose granules represent `candidate` in the step after `subset`."""

    @abstractmethod
    def list_granulated_subsets(
        self, rounds: Sequence[Step], selected: Subset, features: Subset
    ) -> list[Subset]:
        """List the subsets of `features` whose granules decide `rounds`, which added `selected`."""

    @abstractmethod
    def estimate_column_passes(self, step_count: int, feature_count: int) -> int:
        """Estimate the columns read per candidate in `step_count` steps over `feature_count`."""


@dataclass(frozen=True, eq=False, kw_only=True)
class SubsetMeasure(Measure):
    """A measure of subsets. A candidate's score is that of the subset with the candidate added.

    It takes the parameters of `Measure`.
    """

    scores_subsets = True

    def get_candidate_subset(self, subset: Subset, candidate: int) -> Subset:
        return (*subset, candidate)

    def list_granulated_subsets(
        self, rounds: Sequence[Step], selected: Subset, features: Subset
    ) -> list[Subset]:
        return [step.get_next_subset(feature) for step in rounds for feature in step.features]

    def estimate_column_passes(self, step_count: int, feature_count: int) -> int:
        return step_count * (step_count + 1) // 2


@dataclass(frozen=True, eq=False, kw_only=True)
class RankingCriterion(Measure):
    """A score for one candidate, from the granules of single features and of pairs.

    It takes the parameters of `Measure`, and:

    Parameters
    ----------
    uses_all_pairs : bool
        Whether a candidate is paired with every other feature, not only with the selected ones.
    """

    scores_subsets = False

    better: Direction = "higher"
    empty_score: EmptyScore = field(default="none", init=False)
    uses_all_pairs: bool = False

    def get_candidate_subset(self, subset: Subset, candidate: int) -> Subset:
        return (candidate,)

    def list_granulated_subsets(
        self, rounds: Sequence[Step], selected: Subset, features: Subset
    ) -> list[Subset]:
        pairs = [
            pair
            for pair in combinations(features, 2)
            if self.uses_all_pairs or not set(pair).isdisjoint(selected)
        ]
        return [*((feature,) for feature in features), *pairs]

    def estimate_column_passes(self, step_count: int, feature_count: int) -> int:
        if self.uses_all_pairs:
            return 2 * (step_count - 1) * feature_count
        return step_count * (step_count + 1)
