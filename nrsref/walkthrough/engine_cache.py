"""Cached queries of a search's engines: the source of every count and score on display."""

from fractions import Fraction
from functools import cached_property, lru_cache
from typing import NamedTuple, cast

import numpy as np

from nrsref.progress import ActivityCallback, ProgressCallback, bind_activity
from nrsref.scorer import Scorer, Subset, SubsetScorer
from nrsref.scores import Score
from nrsref.search.events import Candidate
from nrsref.selection import Search
from nrsref.walkthrough.granule_counts import GranuleCounts
from nrsref.walkthrough.notation import MAX_SMALL_TABLE_SAMPLES

_MAX_CACHED_ARRAY_ELEMENTS = 8_000_000
_DERIVED_ARRAYS_PER_SUBSET = 6
_MIN_CACHED_SUBSETS = 4
_MAX_CACHED_SUBSETS = 256
_MAX_CACHED_SCALARS = 100_000


class SubsetEntropies(NamedTuple):
    """The neighborhood entropy of a subset, alone and jointly with the class, in bits."""

    alone: float
    with_class: float


class EngineCache:
    """Granulates and scores any subset of a search's table, without disturbing the search.

    Attributes
    ----------
    search : Search
    progress : callable or None
        Receives the progress of the queries that follow.
    subset_capacity : int
        How many subsets' per-sample arrays a cache may hold.
    count_granules : callable
        Returns the `GranuleCounts` of a subset.
    compute_entropies : callable
        Returns the `SubsetEntropies` of a subset.
    """

    def __init__(self, search: Search) -> None:
        self.search = search
        self.progress: ActivityCallback | None = None
        table = search.table
        element_count = table.n_samples * (len(table.class_names) + _DERIVED_ARRAYS_PER_SUBSET)
        self.subset_capacity = min(
            _MIN_CACHED_SUBSETS + _MAX_CACHED_ARRAY_ELEMENTS // element_count, _MAX_CACHED_SUBSETS
        )
        self.count_granules = lru_cache(self.subset_capacity)(self._count_granules)
        self.compute_entropies = lru_cache(_MAX_CACHED_SCALARS)(self._compute_entropies)
        self._score_subset = lru_cache(_MAX_CACHED_SCALARS)(self._run_subset_scorer)
        # Memberships can depend on all features, which the reference is too slow for if the
        # table is wide.
        self._uses_reference = (
            table.n_samples <= MAX_SMALL_TABLE_SAMPLES
            and not search.method.measure.needs_memberships
        )

    @cached_property
    def fast_scorer(self) -> Scorer:
        """A scorer of the fast engine, or of the reference if the measure has no numpy form."""
        make_scorer = self.search.method.measure.fast
        return make_scorer(self.search.fast_system) if make_scorer else self._reference_scorer

    @cached_property
    def _reference_scorer(self) -> Scorer:
        return self.search.method.measure.reference(self.search.reference_system)

    def start_activity(self, activity: str) -> ProgressCallback:
        """Report the start of `activity` to `progress`, and return its callback."""
        on_progress = bind_activity(self.progress, activity)
        on_progress(0.0)
        return on_progress

    def score_subset(self, subset: Subset, search_score: Score | None = None) -> Score:
        """Return the score of `subset`: on a small table the reference's, which can be exact.

        `search_score` is the score that the search gave it, if any, and saves a computation.
        """
        if isinstance(search_score, Fraction):
            return search_score
        if search_score is None or self._uses_reference:
            return self._score_subset(subset)
        return search_score

    def score_first_candidate(self, feature: int) -> Candidate:
        """Return the score and terms of `feature` when no feature is selected."""
        is_candidate = feature in self.search.features
        scorer = self.fast_scorer if is_candidate else self._make_single_feature_scorer(feature)
        scores, terms = scorer.score_candidates(
            (), np.array([feature], dtype=np.intp), self.start_activity("scoring")
        )
        candidate_terms = {name: values.item() for name, values in terms.items()}
        return Candidate(feature, scores.item(), None, candidate_terms)

    def _make_single_feature_scorer(self, feature: int) -> Scorer:
        """Return a scorer for a `feature` that the prefilter removed from the search's systems."""
        search = self.search
        measure = search.method.measure
        granulation = search.method.granulation
        arguments = (search.table, search.parameters, (feature,))
        if measure.fast is None:
            return measure.reference(granulation.make_reference_system(*arguments))
        return measure.fast(granulation.fast(*arguments, search.fast_system.statistics))

    def _run_subset_scorer(self, subset: Subset) -> Score:
        scorer = self._reference_scorer if self._uses_reference else self.fast_scorer
        return cast(SubsetScorer, scorer).score_subset(subset, self.start_activity("scoring"))

    def _count_granules(self, subset: Subset) -> GranuleCounts:
        on_progress = self.start_activity("counting granules")
        class_counts = self.search.fast_system.count_classes(subset, on_progress)
        return GranuleCounts(class_counts, self.search.table.labels)

    def _compute_entropies(self, subset: Subset) -> SubsetEntropies:
        counts = self.count_granules(subset)
        return SubsetEntropies(
            alone=float(np.log2(counts.sample_count / counts.granule_sizes).mean()),
            with_class=float(np.log2(counts.sample_count / counts.same_class_counts).mean()),
        )
