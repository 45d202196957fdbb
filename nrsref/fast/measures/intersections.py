"""Counters of |α(x) ∩ FD_j|: the samples y with 0 < α(x)(y) <= FD_j(y), compared exactly."""

from collections.abc import Callable
from fractions import Fraction
from functools import cache, lru_cache
from typing import NamedTuple, Protocol

import numpy as np

from nrsref.fast.arrays import Array, iter_slices
from nrsref.fast.counting.boxes import BoxCounter, LabeledBoxes
from nrsref.fast.counting.request import LabelCounts, RequiredCounts
from nrsref.fast.dense import MEMBERSHIP_ERROR, DenseNeighborhoodSystem
from nrsref.fast.distance.boxes import find_open_boxes
from nrsref.fast.fuzzy_neighborhood import VectorizedFuzzyNeighborhoodSystem
from nrsref.fast.measures.fuzzy_decision import FuzzyDecision, Memberships
from nrsref.progress import ProgressCallback, scale_progress
from nrsref.scorer import Subset


class Intersections(NamedTuple):
    """The sizes |α(x) ∩ FD_j| under several candidates.

    Attributes
    ----------
    labels : ndarray of shape (label_count,), integer dtype
        Ascending classes j. The intersections with every other class are empty.
    sizes : ndarray of shape (label_count, sample_count, candidate_count), unsigned dtype
        The samples are in `partition.order`.
    """

    labels: Array
    sizes: Array


IntersectionConsumer = Callable[[Array, LabelCounts, Intersections], None]
"""Receives the indices of some candidates, their supports' class counts and their intersections."""


class IntersectionCounter(Protocol):
    """Counts the classes in each support, and each granule's intersection with each FD_j.

    The class counts have a row for every sample, in the order of the intersections.
    """

    def count_candidates(
        self,
        subset: Subset,
        features: Array,
        on_progress: ProgressCallback,
        consume: IntersectionConsumer,
    ) -> None:
        """Count under `subset` plus each of `features`, and pass the counts on in batches."""

    def count_subset(
        self, subset: Subset, on_progress: ProgressCallback
    ) -> tuple[LabelCounts, Intersections]:
        """Return the class counts and intersection sizes under `subset`, as one candidate."""


class BoxIntersectionCounter:
    """The `IntersectionCounter` of fuzzy neighborhoods.

    y is in the intersection of x's granule with FD_j if 0 < 1 - distance <= FD_j(y). That is, x is
    within λ of y, but not closer than 1 - FD_j(y). So the size of the intersection is the number
    of closed boxes of radius λ that contain x, minus that of open boxes with a radius for each y.

    The class counts already have each y's closed box under y's own class. Where that takes fewer
    boxes, the sizes are therefore the class counts plus a correction for the impure granules.
    """

    def __init__(
        self,
        system: VectorizedFuzzyNeighborhoodSystem,
        required_counts: RequiredCounts,
        on_progress: ProgressCallback,
    ) -> None:
        self._system = system
        full_counts = system.count_full_subset(scale_progress(on_progress, 0, 2))
        self._decision = FuzzyDecision(system, full_counts)
        active = self._decision.find_active_memberships(scale_progress(on_progress, 1, 2))

        labels = system.partition.labels
        is_own_class = active.labels == labels[active.samples]
        is_active = ~self._decision.is_impure
        is_active[active.samples[is_own_class]] = True
        self._extends_class_counts = 2 * np.count_nonzero(is_active) > len(labels)
        if self._extends_class_counts:
            required_counts = RequiredCounts.ALL
        self._class_counter = system.make_counter(required_counts)
        max_sizes = np.bincount(np.append(labels, active.labels[~is_own_class]))
        self._size_dtype = np.min_scalar_type(max_sizes.max())

        terms = []
        if len(samples := np.flatnonzero(is_active != self._extends_class_counts)):
            weight = -1 if self._extends_class_counts else 1
            terms.append(self._make_closed_boxes(samples, labels[samples], weight))
        if len(active.samples):
            samples, labels = active.samples[~is_own_class], active.labels[~is_own_class]
            terms += [self._make_closed_boxes(samples, labels, 1), self._make_open_boxes(active)]
        self._box_counter = BoxCounter(system.ranked_table, terms, system.config) if terms else None

    def count_candidates(
        self,
        subset: Subset,
        features: Array,
        on_progress: ProgressCallback,
        consume: IntersectionConsumer,
    ) -> None:
        system = self._system
        label_count = len(self._box_counter.labels) if self._box_counter else 0
        sums_per_feature = max(label_count * system.table.n_samples, 1)
        max_batch_size = system.config.max_count_array_size // sums_per_feature
        batches = list(iter_slices(len(features), max_batch_size))

        def count_batch(batch: slice, on_batch_progress: ProgressCallback) -> None:
            labels, sums = self._count_boxes(
                subset, features[batch], scale_progress(on_batch_progress, 0, 2)
            )

            def consume_counts(indices: Array, class_counts: LabelCounts) -> None:
                is_whole_batch = np.array_equal(indices, np.arange(sums.shape[2]))
                box_sums = Intersections(labels, sums if is_whole_batch else sums[:, :, indices])
                consume(batch.start + indices, *self._combine(class_counts, box_sums))

            self._class_counter.count_candidates(
                subset, features[batch], scale_progress(on_batch_progress, 1, 2), consume_counts
            )

        for index, batch in enumerate(batches):
            count_batch(batch, scale_progress(on_progress, index, len(batches)))

    def count_subset(
        self, subset: Subset, on_progress: ProgressCallback
    ) -> tuple[LabelCounts, Intersections]:
        partition = self._system.partition
        class_counts = self._class_counter.count_subset(subset, scale_progress(on_progress, 0, 2))
        if not subset:
            # Every degree is 1, so only the samples with FD_j(y) = 1 count.
            pure_labels = partition.labels[~self._decision.is_impure]
            labels, counts = np.unique(pure_labels, return_counts=True)
            sizes = np.broadcast_to(counts[:, None, None], (len(labels), partition.sample_count, 1))
            return class_counts, Intersections(labels, sizes)
        box_sums = self._count_boxes(
            subset[:-1], np.array(subset[-1:]), scale_progress(on_progress, 1, 2)
        )
        return self._combine(class_counts, box_sums)

    def _make_closed_boxes(self, samples: Array, labels: Array, weight: int) -> LabeledBoxes:
        """Return the ball of radius λ around each of `samples`."""
        return LabeledBoxes(self._system.ranked_table.boxes[:, :, samples], labels, weight)

    def _make_open_boxes(self, active: Memberships) -> LabeledBoxes:
        """Return the open ball of radius 1 - FD_j(y) for each entry of `active`."""

        def get_exact_radius(index: int) -> Fraction:
            y, label = int(active.samples[index]), int(active.labels[index])
            return 1 - self._decision.get_exact_membership(y, label)

        quantized = self._system.predicate.quantized
        boxes = find_open_boxes(
            quantized, active.samples, 1 - active.values, self._decision.error, get_exact_radius
        )
        return LabeledBoxes(boxes, active.labels, weight=-1)

    def _count_boxes(
        self, subset: Subset, features: Array, on_progress: ProgressCallback
    ) -> Intersections:
        """Return the sizes of the intersections, or their corrections modulo the dtype's range."""
        if self._box_counter is None:
            sums = np.empty((0, self._system.table.n_samples, len(features)), self._size_dtype)
            return Intersections(np.empty(0, dtype=np.intp), sums)
        sums = self._box_counter.count_candidates(subset, features, self._size_dtype, on_progress)
        return Intersections(self._box_counter.labels, sums)

    def _combine(
        self, class_counts: LabelCounts, box_sums: Intersections
    ) -> tuple[LabelCounts, Intersections]:
        """Return the results of a batch, from those of the class counter and of `_count_boxes`."""
        partition = self._system.partition
        rows, counts = class_counts
        if not np.array_equal(rows, partition.order):
            counts = partition.make_singleton_counts(partition.order, counts.shape[2])
            counts[:, partition.row_indices.take(rows)] = class_counts.counts
        class_counts = LabelCounts(partition.order, counts)
        if not self._extends_class_counts:
            return class_counts, box_sums
        sizes = counts
        if len(box_sums.labels):
            sizes = counts.astype(self._size_dtype)
            for label, corrections in zip(*box_sums, strict=True):
                sizes[label] += corrections
        return class_counts, Intersections(np.arange(len(sizes)), sizes)


class DenseIntersectionCounter:
    """The `IntersectionCounter` of any fuzzy granulation, on blocks of its membership matrix."""

    def __init__(self, system: DenseNeighborhoodSystem, on_progress: ProgressCallback) -> None:
        self._system = system
        self._get_exact_decision = cache(self._compute_exact_decision)
        sums = system.sum_memberships(system.features, on_progress).T
        totals = sums.sum(axis=0)
        self._decision = sums / totals
        # FD_j(y) is exactly 0 or 1 unless y's granule holds class j and another class.
        is_fractional = (sums > 0) & (np.count_nonzero(sums, axis=0) > 1)
        # Each of the two sums in FD has up to sample_count memberships.
        with np.errstate(over="ignore"):
            margins = MEMBERSHIP_ERROR * (1 + 2 * system.table.n_samples / totals)
        self._margins = np.where(is_fractional, margins, -1)

    def count_candidates(
        self,
        subset: Subset,
        features: Array,
        on_progress: ProgressCallback,
        consume: IntersectionConsumer,
    ) -> None:
        for index, feature in enumerate(features.tolist()):
            on_subset_progress = scale_progress(on_progress, index, len(features))
            consume(np.array([index]), *self.count_subset((*subset, feature), on_subset_progress))

    def count_subset(
        self, subset: Subset, on_progress: ProgressCallback
    ) -> tuple[LabelCounts, Intersections]:
        partition = self._system.partition
        shape = (partition.label_count, partition.sample_count, 1)
        counts = np.empty(shape, dtype=partition.count_dtype)
        sizes = np.empty(shape, dtype=np.min_scalar_type(partition.sample_count))
        sorted_subset = tuple(sorted(subset))
        for rows, memberships in self._system.iter_membership_blocks(subset, on_progress):
            is_member = memberships > 0
            get_exact_granule = lru_cache(len(rows))(self._system.compute_exact_memberships)
            for label, decision in enumerate(self._decision):
                is_counted = is_member & (memberships <= decision)
                is_ambiguous = is_member & (np.abs(memberships - decision) <= self._margins[label])
                for index, y in np.argwhere(is_ambiguous).tolist():
                    degree = get_exact_granule(int(rows[index]), sorted_subset).get(y, 0)
                    is_counted[index, y] = degree <= self._get_exact_decision(y)[label]
                sizes[label, rows, 0] = np.count_nonzero(is_counted, axis=1)
                counts[label, rows, 0] = is_member[:, partition.labels == label].sum(axis=1)
        counts, sizes = (array.take(partition.order, axis=1) for array in (counts, sizes))
        return LabelCounts(partition.order, counts), Intersections(np.arange(len(sizes)), sizes)

    def _compute_exact_decision(self, y: int) -> list[Fraction]:
        system = self._system
        sums = [Fraction(0)] * system.partition.label_count
        for member, degree in system.compute_exact_memberships(y, system.features).items():
            sums[system.partition.labels[member]] += degree
        total = sum(sums)
        return [class_sum / total for class_sum in sums]
