"""`StepExplainer`: the part of a walkthrough that compares pairs of samples, and can be slow."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import lru_cache, partial

import numpy as np
from numpy.typing import NDArray

from nrsref.fast import DenseNeighborhoodSystem
from nrsref.methods.granulations import NEAREST_NEIGHBORS
from nrsref.progress import ActivityCallback, ProgressCallback, ignore_progress
from nrsref.reference.fnsije import FuzzyNeighborhoodSystem
from nrsref.rendering import make_paragraph
from nrsref.scorer import Subset
from nrsref.scores import Score
from nrsref.search import Pruning
from nrsref.selection import Search
from nrsref.walkthrough.axes import FeatureAxis, combine_gaps
from nrsref.walkthrough.derivations import (
    CriterionContext,
    Derivation,
    DerivationContext,
    get_derivation_function,
)
from nrsref.walkthrough.engine_cache import EngineCache
from nrsref.walkthrough.granule_counts import GranuleCounts, SampleMask
from nrsref.walkthrough.history import NO_FEATURE, CandidatePreview
from nrsref.walkthrough.neighborhood import SampleNeighborhood, compute_sample_neighborhood
from nrsref.walkthrough.notation import TableNotation

_MAX_CACHED_AXES = 64


@dataclass(frozen=True, eq=False)
class CandidateDetails:
    """The granules and scores of a preview's two subsets.

    Attributes
    ----------
    preview : CandidatePreview
    counts_before, counts_after : GranuleCounts
        They are the same object if the preview changes nothing.
    score_before : float, Fraction or None
        None if there is no significance to compute.
    score_after : float, Fraction or None
        In a ranking, the candidate's score. None if the measure defines no score.
    derivation : Derivation
        The calculation of `score_after`.
    """

    preview: CandidatePreview
    counts_before: GranuleCounts
    counts_after: GranuleCounts
    score_before: Score | None
    score_after: Score | None
    derivation: Derivation

    @property
    def positive_region(self) -> SampleMask:
        """The measure's own positive region after the change, or else the pure granules."""
        region = self.derivation.positive_region
        return self.counts_after.is_pure if region is None else region


class StepExplainer:
    """Computes the details of any candidate in a search, and caches them.

    Only one thread at a time may call `explain_candidate` or `derive_score`.

    Attributes
    ----------
    engine : EngineCache
    is_ball : bool
        Whether distance and radius decide which samples are neighbors. Under any other
        granulation, the panels display the members without giving that reason.
    uses_distance : bool
        Whether the metric's distance decides the granules, as it does for a ball and for knn.
    has_memberships : bool
        Whether the granules are fuzzy, and `compute_memberships` can give their degrees.
    get_axis : callable
        Returns the `FeatureAxis` of a feature index.
    """

    def __init__(self, search: Search) -> None:
        self.search = search
        self.table = search.table
        self.method = search.method
        self.parameters = search.parameters
        self.notation = TableNotation(search.table)
        self.engine = EngineCache(search)
        self.is_ball = search.fast_system.is_ball
        granulation = search.method.granulation
        self.uses_distance = self.is_ball or granulation is NEAREST_NEIGHBORS
        self.has_memberships = granulation.has_memberships and (
            granulation.reference is FuzzyNeighborhoodSystem
            or isinstance(search.fast_system, DenseNeighborhoodSystem)
        )
        self.get_axis: Callable[[int], FeatureAxis] = lru_cache(_MAX_CACHED_AXES)(
            partial(FeatureAxis, search.fast_system.statistics.table, search.parameters)
        )
        self._derive = get_derivation_function(search.method.measure)
        self._derive_subset = lru_cache(self.engine.subset_capacity)(self._run_subset_derivation)

    def explain_candidate(
        self, preview: CandidatePreview, progress: ActivityCallback | None = None
    ) -> CandidateDetails:
        """Return the details of `preview`, reporting any long computation to `progress`."""
        self.engine.progress = progress
        counts_before = self.engine.count_granules(preview.subset_before)
        counts_after = self.engine.count_granules(preview.subset_after)
        if self.method.measure.scores_subsets:
            score_before, score_after, derivation = self._explain_subsets(preview)
        else:
            score_before = None
            score_after, derivation = self._explain_criterion(preview)
        return CandidateDetails(
            preview, counts_before, counts_after, score_before, score_after, derivation
        )

    def derive_score(self, subset: Subset) -> Derivation:
        """Return the calculation of the score of `subset`, under a `SubsetMeasure`."""
        return self._derive_subset(subset, self.engine.score_subset(subset), ())

    def compute_neighborhood(
        self,
        preview: CandidatePreview,
        sample: int,
        on_progress: ProgressCallback = ignore_progress,
    ) -> SampleNeighborhood:
        """Return the granule of `sample` and its distances, under the subsets of `preview`."""
        axes = [self.get_axis(feature) for feature in preview.subset_after]
        return compute_sample_neighborhood(
            self.search, sample, axes, preview.subset_before, on_progress
        )

    def compute_memberships(self, sample: int, subset: Subset) -> NDArray[np.float64]:
        """Return every sample's degree in the granule of `sample`, if `has_memberships`."""
        system = self.search.fast_system
        if isinstance(system, DenseNeighborhoodSystem):
            rows = system.compute_memberships(np.array([sample]), tuple(sorted(subset)))
            return np.asarray(rows[0], dtype=float)
        members = system.granule(sample, subset)
        axes = map(self.get_axis, subset)
        gaps = [axis.compute_gaps(sample, axis.coordinates[members]) for axis in axes]
        degrees = np.zeros(self.table.n_samples)
        degrees[members] = 1 - combine_gaps(gaps, None, members.shape)
        return degrees

    def _explain_subsets(
        self, preview: CandidatePreview
    ) -> tuple[Score | None, Score | None, Derivation]:
        """Return the scores before and after the change, and the derivation of the second."""
        empty_score = self.method.measure.empty_score
        if not preview.subset_after and empty_score == "none":
            text = f"{self.method.name} gives no score until a feature is chosen."
            return None, None, Derivation([make_paragraph(text)])

        search_score_before, search_score_after, terms = _find_search_scores(preview)
        score_after = self.engine.score_subset(preview.subset_after, search_score_after)
        derivation = self._derive_subset(preview.subset_after, score_after, tuple(terms.items()))

        score_before: Score | None = None
        if preview.feature != NO_FEATURE:
            if preview.subset_before or empty_score == "formula":
                score_before = self.engine.score_subset(preview.subset_before, search_score_before)
            elif empty_score == "zero":
                # The product has the engine's own number type: Fraction or float.
                score_before = 0 * score_after
        return score_before, score_after, derivation

    def _run_subset_derivation(
        self, subset: Subset, score: Score, terms: tuple[tuple[str, float], ...]
    ) -> Derivation:
        context = DerivationContext(
            engine=self.engine,
            notation=self.notation,
            subset=subset,
            score=score,
            terms=dict(terms),
        )
        return self._derive(context)

    def _explain_criterion(self, preview: CandidatePreview) -> tuple[Score | None, Derivation]:
        """Return the score of the previewed candidate in a ranking, and its derivation."""
        feature = preview.feature
        if feature == NO_FEATURE:
            text = "This method scores one feature, never a subset. Move the cursor to a feature."
            return None, Derivation([make_paragraph(text)])

        if step := preview.scored_step:
            candidate = step.get_candidate(step.features.index(feature))
        else:
            candidate = self.engine.score_first_candidate(feature)
        context = CriterionContext(
            engine=self.engine,
            notation=self.notation,
            subset=preview.subset_after,
            score=candidate.score,
            terms=candidate.terms,
            feature=feature,
            selected=step.subset if step else (),
            candidate_count=len(step.features if step else self.search.features),
        )
        return candidate.score, self._derive(context)


def _find_search_scores(
    preview: CandidatePreview,
) -> tuple[Score | None, Score | None, Mapping[str, float]]:
    """Return the search's scores of the two subsets, where it has them, and the second's terms."""
    event = preview.frame.event
    if step := preview.scored_step:
        candidate = step.get_candidate(step.features.index(preview.feature))
        return step.previous_score, candidate.score, candidate.terms
    if isinstance(event, Pruning):
        score_without = event.score_without if event.feature == preview.feature else None
        return event.score, score_without, {}
    return None, None, {}
