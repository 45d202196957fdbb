"""The input and the output of a derivation function."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from numpy.typing import NDArray

from nrsref.parameters import Parameters
from nrsref.rendering import Block, TableCell
from nrsref.scorer import Subset
from nrsref.scores import Score
from nrsref.walkthrough.engine_cache import EngineCache
from nrsref.walkthrough.granule_counts import GranuleCounts, SampleMask
from nrsref.walkthrough.notation import TableNotation, format_result


class Derivation(NamedTuple):
    """The calculation of one score, for display.

    Attributes
    ----------
    blocks : sequence of Block
        The calculation, which includes the engine's score.
    term_title : str
        The header of the column of terms in the list of granules.
    format_term : callable, optional
        Takes a sample's index, and returns its term in the score, for that column.
    format_term_calculation : callable, optional
        Takes a sample's index, and returns the calculation of its term, as in a `MathBlock`.
    positive_region : bool array of shape (sample_count,), optional
        Set it if the measure's positive region is not the set of samples with pure granules.
    positive_region_title : str
        The header of the column that counts `positive_region` in each class.
    sample_terms : array of shape (sample_count,), optional
        The number of each sample that the score sums, for the comparison of two candidates. It
        improves in the same direction as the score. The default is the granule's impurity.
    explain_term : callable, optional
        Takes a sample's index, and returns blocks that follow the calculation of its term.
    """

    blocks: Sequence[Block]
    term_title: str = ""
    format_term: Callable[[int], TableCell] | None = None
    format_term_calculation: Callable[[int], str] | None = None
    positive_region: SampleMask | None = None
    positive_region_title: str = "POS"
    sample_terms: NDArray[Any] | None = None
    explain_term: Callable[[int], Sequence[Block]] | None = None


@dataclass(frozen=True, kw_only=True)
class DerivationContext:
    """The engine's values for one subset.

    Attributes
    ----------
    engine : EngineCache
        Granulates other subsets, and holds the `search`.
    notation : TableNotation
    subset : tuple of int
        The features whose granules are displayed.
    score : float or Fraction
        The engine's score. On a small table it is the reference's, so it can be exact.
    terms : mapping
        The named parts of `score` that the engine returned, if any.
    """

    engine: EngineCache
    notation: TableNotation
    subset: Subset
    score: Score
    terms: Mapping[str, float]

    @property
    def counts(self) -> GranuleCounts:
        """The class counts of the granules of `subset`."""
        return self.engine.count_granules(self.subset)

    @property
    def parameters(self) -> Parameters:
        """The options of the search."""
        return self.engine.search.parameters

    def format_score(self) -> str:
        """Format `score` as the right-hand side of an equation."""
        return format_result(self.score, self.notation.is_small)


@dataclass(frozen=True, kw_only=True)
class CriterionContext(DerivationContext):
    """The engine's values for one candidate of a `RankingCriterion`.

    It has the attributes of `DerivationContext`, where `subset` holds only the candidate, and:

    Attributes
    ----------
    feature : int
        The candidate.
    selected : tuple of int
        The features that were selected before it was scored.
    candidate_count : int
        The number of candidates in its step.
    """

    feature: int
    selected: Subset
    candidate_count: int
