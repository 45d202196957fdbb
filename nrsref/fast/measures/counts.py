"""The scorer for measures that depend only on the class counts of each granule."""

from collections.abc import Callable
from functools import cached_property, partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from nrsref.fast.arrays import Array
from nrsref.fast.counting import costs
from nrsref.fast.counting.counter import NeighborCounter
from nrsref.fast.counting.request import CountConsumer, LabelCounts, LabelPartition, RequiredCounts
from nrsref.fast.measures.elimination import CandidateEliminator
from nrsref.fast.system import VectorizedNeighborhoodSystem
from nrsref.progress import ProgressCallback, make_monotone
from nrsref.scorer import CandidateScores, FeatureIndices, Subset
from nrsref.scores import Direction


class NeighborhoodCounts:
    """The class counts of granules under several candidates. A `CountMeasure` receives this.

    A row is a sample, and the rows are sorted by class. Samples whose granules count as singletons
    may have no row, so a measure must add their contribution from `omitted_counts`. Counts have
    the smallest unsigned dtype that holds them: convert them before multiplying or subtracting.

    Attributes
    ----------
    counts : ndarray of shape (class_count, row_count, candidate_count)
        The samples of each class in each granule, the granule's own sample included.
    rows, labels : ndarray of shape (row_count,)
        The sample index and the class of each row.
    omitted_counts : ndarray of shape (class_count,), dtype intp
        The samples of each class that have no row.
    class_sizes : ndarray of shape (class_count,), dtype intp
    sample_count : int
    """

    def __init__(self, partition: LabelPartition, label_counts: LabelCounts) -> None:
        self.sample_count = partition.sample_count
        self.class_sizes = partition.sizes
        self.counts = label_counts.counts
        self.rows = label_counts.rows
        self.labels = partition.labels.take(label_counts.rows)
        self._class_boundaries = self.labels.searchsorted(np.arange(partition.label_count + 1))
        row_counts = self._class_boundaries[1:] - self._class_boundaries[:-1]
        self.omitted_counts: Array = self.class_sizes - row_counts
        self._size_dtype = np.min_scalar_type(self.sample_count)

    @cached_property
    def neighborhood_size(self) -> Array:
        """|N(x)|, of shape (row_count, candidate_count)."""
        sizes: Array = np.add.reduce(self.counts, dtype=self._size_dtype)
        return sizes

    @cached_property
    def same_class_count(self) -> Array:
        """|N(x) ∩ [x]|, of shape (row_count, candidate_count)."""
        class_ranges = enumerate(pairwise(self._class_boundaries.tolist()))
        return np.concatenate(
            [self.counts[label, start:stop] for label, (start, stop) in class_ranges]
        )

    @cached_property
    def is_pure(self) -> Array:
        """Whether N(x) has a single class, of shape (row_count, candidate_count)."""
        return np.asarray(self.neighborhood_size == self.same_class_count)

    @cached_property
    def upper_approximation_counts(self) -> Array:
        """At [c, k, f], the samples of class c in class k's upper approximation, as int64."""
        counts = self.count_true_by_class(self.counts != 0)
        classes = np.arange(len(self.class_sizes))
        counts[classes, classes] = self.class_sizes[:, None]
        return counts

    def count_true(self, mask: Array) -> Array:
        """Count the rows for which a condition holds.

        Parameters
        ----------
        mask : ndarray of shape (..., row_count, candidate_count), dtype bool

        Returns
        -------
        ndarray of shape (..., candidate_count), dtype int64
        """
        true_counts: Array = np.add.reduce(mask.view(np.uint8), axis=-2, dtype=self._size_dtype)
        return true_counts.astype(np.int64)

    def count_true_by_class(self, mask: Array) -> Array:
        """Count the rows of each class for which a condition holds.

        Parameters
        ----------
        mask : ndarray of shape (..., row_count, candidate_count), dtype bool

        Returns
        -------
        ndarray of shape (class_count, ..., candidate_count), dtype int64
        """
        class_ranges = pairwise(self._class_boundaries.tolist())
        return np.stack([self.count_true(mask[..., start:stop, :]) for start, stop in class_ranges])


class CountMeasure(NamedTuple):
    """A measure as a function of class counts.

    Attributes
    ----------
    required_counts : RequiredCounts
        The counts that `compute_scores` depends on. `RequiredCounts.ALL` is always correct.
    compute_scores : callable
        Maps `NeighborhoodCounts` to float scores of shape (candidate_count,). It may run on
        several threads at once.
    compute_bounds : callable, optional
        Maps partial counts to numbers that the true scores do not beat, so that a search can
        abandon candidates. With `RequiredCounts.OCCURRING_CLASSES`, any count may be too small.
        Otherwise, the omitted samples may have any granules.
    """

    required_counts: RequiredCounts
    compute_scores: Callable[[NeighborhoodCounts], Array]
    compute_bounds: Callable[[NeighborhoodCounts], Array] | None = None


class CountScorer:
    """Scores subsets by their class counts. It implements `SubsetScorer` and `AbandoningScorer`.

    Parameters
    ----------
    system : VectorizedNeighborhoodSystem
    measure : CountMeasure
    """

    def __init__(self, system: VectorizedNeighborhoodSystem, measure: CountMeasure) -> None:
        self._system = system
        self._partition = system.partition
        self._measure = measure
        self._counter = system.make_counter(measure.required_counts)
        self._last_scores: Array | None = None

    def clone(self) -> CountScorer:
        """Return an equal scorer without cached state, which another thread may use."""
        return CountScorer(self._system, self._measure)

    def score_subset(self, subset: Subset, on_progress: ProgressCallback) -> float:
        """Score `subset`, which may be empty."""
        counts = NeighborhoodCounts(
            self._partition, self._counter.count_subset(subset, on_progress)
        )
        return float(self._measure.compute_scores(counts)[0])

    def score_candidates(
        self, subset: Subset, candidates: FeatureIndices, on_progress: ProgressCallback
    ) -> CandidateScores:
        """Score `subset` plus each of `candidates`."""
        self._last_scores = self._compute_scores(subset, candidates, on_progress)
        return self._last_scores, {}

    def score_best_candidates(
        self,
        subset: Subset,
        candidates: FeatureIndices,
        better: Direction,
        on_progress: ProgressCallback,
    ) -> Array | None:
        """Score the `candidates` that may be the best, or return None if that saves no time."""
        counter = self._counter
        compute_bounds = self._measure.compute_bounds
        if compute_bounds is None or not isinstance(counter, NeighborCounter):
            return None
        if len(candidates) < costs.MIN_BOUNDED_FEATURES or not self._may_sample(better):
            return None
        on_progress = make_monotone(on_progress)
        count = counter.plan_partial_count(subset, candidates, on_progress)
        if count is None:
            return None

        def score(features: Array) -> Array:
            share = len(features) / len(candidates)
            return self._compute_scores(subset, features, lambda done: on_progress(done * share))

        eliminator = CandidateEliminator(
            candidates, better, score, self._system.config.top_candidate_count
        )
        bounds = self._collect(count, compute_bounds, len(candidates))
        eliminator.apply_bounds(bounds)

        features = eliminator.open_features
        if len(features) >= costs.MIN_BOUNDED_FEATURES:
            # A larger sample needs to add this multiple of the mean bound's loss.
            growth = self._compute_loss_ratio(eliminator.best_score, bounds)
            if count := counter.plan_partial_count(subset, features, on_progress, growth):
                eliminator.apply_bounds(self._collect(count, compute_bounds, len(features)))
        is_mostly_scored = 2 * len(eliminator.open_features) > len(candidates)
        scores = eliminator.finish()
        self._last_scores = scores if is_mostly_scored else None
        return scores

    def _may_sample(self, better: Direction) -> bool:
        """Return False if the last round's scores were too close for a sample to separate."""
        scores = self._last_scores
        if scores is None:
            return True
        best_score = scores.max() if better == "higher" else scores.min()
        return self._compute_loss_ratio(best_score, scores) <= costs.MAX_SAMPLED_LOSS_RATIO

    def _compute_loss_ratio(self, score: float, other_scores: Array) -> float:
        """Divide the loss of `score` by the mean loss of `other_scores`, or return 1 if that is 0.

        A loss is the distance from the best possible score, which is the bound without any counts.
        """
        assert self._measure.compute_bounds is not None
        no_rows = np.empty(0, dtype=np.intp)
        no_counts = LabelCounts(no_rows, self._partition.make_singleton_counts(no_rows, 1))
        (optimum,) = self._measure.compute_bounds(NeighborhoodCounts(self._partition, no_counts))
        mean_loss = np.abs(other_scores - optimum).mean()
        return float(abs(score - optimum) / mean_loss) if mean_loss else 1.0

    def _compute_scores(
        self, subset: Subset, features: FeatureIndices, on_progress: ProgressCallback
    ) -> Array:
        count = partial(self._counter.count_candidates, subset, features, on_progress)
        return self._collect(count, self._measure.compute_scores, len(features))

    def _collect(
        self,
        count: Callable[[CountConsumer], None],
        compute: Callable[[NeighborhoodCounts], Array],
        candidate_count: int,
    ) -> Array:
        """Run `count`, and return the result of `compute` for each candidate."""
        results = np.empty(candidate_count)

        def store_results(candidate_indices: Array, label_counts: LabelCounts) -> None:
            results[candidate_indices] = compute(NeighborhoodCounts(self._partition, label_counts))

        count(store_results)
        return results
