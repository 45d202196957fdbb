"""The measures of each fuzzy granule's intersections with the fuzzy decision, and their scorer."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from nrsref.fast.arrays import Array, sum_columns_blockwise
from nrsref.fast.counting.request import LabelCounts, RequiredCounts
from nrsref.fast.dense import DenseNeighborhoodSystem
from nrsref.fast.fuzzy_neighborhood import VectorizedFuzzyNeighborhoodSystem
from nrsref.fast.measures.count_measures import SELF_INFORMATION, build_log_table
from nrsref.fast.measures.counts import NeighborhoodCounts
from nrsref.fast.measures.intersections import (
    BoxIntersectionCounter,
    DenseIntersectionCounter,
    IntersectionCounter,
    Intersections,
)
from nrsref.fast.system import VectorizedNeighborhoodSystem
from nrsref.progress import ProgressCallback, ignore_progress
from nrsref.scorer import CandidateScores, FeatureIndices, Subset


class FuzzyMeasure(NamedTuple):
    """A measure as a function of the supports' class counts and the sizes |α(x) ∩ FD_j|.

    Attributes
    ----------
    required_counts : RequiredCounts
        The class counts that `compute_scores` depends on.
    compute_scores : callable
        Takes `NeighborhoodCounts` that omit no sample, and `Intersections` with the same rows.
        Returns floats of shape (candidate_count,).
    """

    required_counts: RequiredCounts
    compute_scores: Callable[[NeighborhoodCounts, Intersections], Array]


def _compute_fnsije(counts: NeighborhoodCounts, intersections: Intersections) -> Array:
    sample_count = counts.sample_count
    # -p log2 p for p = k / sample_count, indexed by k.
    entropy_table = build_log_table(sample_count) * np.arange(sample_count + 1) / sample_count

    def compute_terms(block_sizes: Array) -> Array:
        terms = np.zeros(block_sizes.shape[1:])
        for sizes in block_sizes:
            terms += entropy_table.take(sizes)
        return terms

    entropy_sums = sum_columns_blockwise(compute_terms, intersections.sizes)
    scores: Array = SELF_INFORMATION.compute_scores(counts) * entropy_sums / sample_count
    return scores


FUZZY_JOINT_ENTROPY = FuzzyMeasure(SELF_INFORMATION.required_counts, _compute_fnsije)


class FuzzyScorer:
    """Scores subsets by a `FuzzyMeasure`. It implements `SubsetScorer`.

    Parameters
    ----------
    system : VectorizedNeighborhoodSystem
        A `VectorizedFuzzyNeighborhoodSystem` or a `DenseNeighborhoodSystem`.
    measure : FuzzyMeasure
        The default is FNSIJE.
    """

    def __init__(
        self, system: VectorizedNeighborhoodSystem, measure: FuzzyMeasure = FUZZY_JOINT_ENTROPY
    ) -> None:
        self._system = system
        self._measure = measure
        self._counter: IntersectionCounter | None = None

    def score_subset(self, subset: Subset, on_progress: ProgressCallback) -> float:
        """Score `subset`, which may be empty."""
        counts = self._get_counter(on_progress).count_subset(subset, on_progress)
        return float(self._compute_scores(*counts)[0])

    def score_candidates(
        self, subset: Subset, candidates: FeatureIndices, on_progress: ProgressCallback
    ) -> CandidateScores:
        """Score `subset` plus each of `candidates`."""
        scores = np.empty(len(candidates))

        def store_scores(indices: Array, counts: LabelCounts, intersections: Intersections) -> None:
            scores[indices] = self._compute_scores(counts, intersections)

        counter = self._get_counter(on_progress)
        counter.count_candidates(subset, candidates, on_progress, store_scores)
        return scores, {}

    def count_intersections(
        self, subset: Subset, on_progress: ProgressCallback = ignore_progress
    ) -> Array:
        """Count the samples in each fuzzy granule's intersection with each FD_j.

        Parameters
        ----------
        subset : tuple of int
        on_progress : ProgressCallback, optional

        Returns
        -------
        ndarray of shape (sample_count, class_count), dtype int64
        """
        _, (labels, sizes) = self._get_counter(on_progress).count_subset(subset, on_progress)
        partition = self._system.partition
        dense_sizes = np.zeros((partition.sample_count, partition.label_count), dtype=np.int64)
        dense_sizes[partition.order[:, None], labels] = sizes[:, :, 0].T
        return dense_sizes

    def _get_counter(self, on_progress: ProgressCallback) -> IntersectionCounter:
        """Return the counter. The first call computes the fuzzy decision."""
        if self._counter is None:
            if isinstance(self._system, DenseNeighborhoodSystem):
                self._counter = DenseIntersectionCounter(self._system, on_progress)
            else:
                assert isinstance(self._system, VectorizedFuzzyNeighborhoodSystem)
                required_counts = self._measure.required_counts
                self._counter = BoxIntersectionCounter(self._system, required_counts, on_progress)
        return self._counter

    def _compute_scores(self, class_counts: LabelCounts, intersections: Intersections) -> Array:
        counts = NeighborhoodCounts(self._system.partition, class_counts)
        return self._measure.compute_scores(counts, intersections)
