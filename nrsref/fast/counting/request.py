"""The request that every counting kernel answers, and its result."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from typing import NamedTuple, Protocol

import numpy as np

from nrsref.fast.arrays import Array
from nrsref.fast.distance.predicate import RadiusPredicate
from nrsref.progress import ProgressCallback
from nrsref.scorer import Subset


class RequiredCounts(Enum):
    """The counts that a measure reads. The engine may skip the work for the others.

    Attributes
    ----------
    ALL
        Every count is correct.
    IMPURE_GRANULES
        The counts of each granule with several classes are correct. A pure granule may be
        reported as any smaller pure granule.
    OTHER_CLASSES
        The counts of the classes other than the sample's are correct. The count of the sample's
        class may be too small, but is at least 1.
    OCCURRING_CLASSES
        Whether each count is 0 is correct. A positive count may be too small.
    """

    ALL = auto()
    IMPURE_GRANULES = auto()
    OTHER_CLASSES = auto()
    OCCURRING_CLASSES = auto()

    @property
    def skips_same_class(self) -> bool:
        """Whether no pair of samples with the same class is needed."""
        return self in (RequiredCounts.OTHER_CLASSES, RequiredCounts.OCCURRING_CLASSES)


@dataclass(frozen=True)
class LabelPartition:
    """The samples, partitioned by label. The labels are usually the classes.

    Attributes
    ----------
    labels : ndarray of shape (sample_count,), integer dtype
        From 0. The value `label_count` marks an unlabeled sample, which has a granule but is not
        counted in any.
    label_count : int
    """

    labels: Array
    label_count: int

    @property
    def sample_count(self) -> int:
        return len(self.labels)

    @cached_property
    def sizes(self) -> Array:
        """The sample count of each label, followed by that of the unlabeled samples, if any."""
        return np.bincount(self.labels, minlength=self.label_count)

    @cached_property
    def order(self) -> Array:
        """The sample indices, sorted by label. The shape is (sample_count,)."""
        return np.argsort(self.labels, kind="stable")

    @cached_property
    def row_indices(self) -> Array:
        """Each sample's index in `order`. The shape is (sample_count,)."""
        return self.order.argsort()

    @cached_property
    def labeled_count(self) -> int:
        return int(self.sizes[: self.label_count].sum())

    @cached_property
    def other_label_pair_count(self) -> int:
        """The number of ordered pairs whose second sample has a label that the first has not."""
        same_label_count = int(np.square(self.sizes[: self.label_count]).sum())
        return self.sample_count * self.labeled_count - same_label_count

    @cached_property
    def max_size(self) -> int:
        return int(self.sizes.max())

    @cached_property
    def count_dtype(self) -> np.dtype[np.integer]:
        """The smallest unsigned dtype that holds every count."""
        return np.min_scalar_type(self.max_size)

    def split_samples(self) -> list[Array]:
        """Return the sample indices for each element of `sizes`."""
        return np.split(self.order, np.cumsum(self.sizes)[:-1])

    def split_labels(self, max_size: int) -> tuple[Array, Array]:
        """Split the samples of each label into groups of at most `max_size`.

        Returns
        -------
        groups : ndarray of shape (sample_count,), dtype intp
            Each sample's group. The groups ascend along `order`.
        group_labels : ndarray of shape (group_count,)
        """
        sorted_labels = self.labels.take(self.order)
        label_starts = self.sizes.cumsum() - self.sizes
        is_start = (np.arange(self.sample_count) - label_starts.take(sorted_labels)) % max_size == 0
        groups = np.empty(self.sample_count, dtype=np.intp)
        groups[self.order] = is_start.cumsum() - 1
        return groups, sorted_labels.compress(is_start)

    def make_singleton_counts(self, rows: Array, candidate_count: int) -> Array:
        """Return the counts of granules that contain only their own sample.

        Parameters
        ----------
        rows : ndarray of shape (row_count,)
            Sample indices.
        candidate_count : int

        Returns
        -------
        ndarray of shape (len(sizes), row_count, candidate_count), dtype `count_dtype`
        """
        counts = np.zeros((len(self.sizes), len(rows), candidate_count), dtype=self.count_dtype)
        counts[self.labels[rows], np.arange(len(rows))] = 1
        return counts


class CountRequest(NamedTuple):
    """Count each label in each granule, under `subset` plus one candidate feature."""

    predicate: RadiusPredicate
    partition: LabelPartition
    required_counts: RequiredCounts
    subset: Subset

    @property
    def orders_per_pair(self) -> int:
        """How many ordered pairs one test decides."""
        return 2 if self.predicate.is_symmetric else 1


class LabelCounts(NamedTuple):
    """The result of a kernel.

    Attributes
    ----------
    rows : ndarray of shape (row_count,)
        Sample indices, sorted by label. An omitted sample has a singleton granule.
    counts : ndarray of shape (len(partition.sizes), row_count, candidate_count)
        `counts[k, i, f]` samples of label k are in the granule of `rows[i]` under candidate f.
        The dtype is `partition.count_dtype`.
    """

    rows: Array
    counts: Array

    @classmethod
    def from_universe(cls, partition: LabelPartition) -> LabelCounts:
        """Return the counts of one candidate under which every granule is the universe."""
        counts = partition.sizes.astype(partition.count_dtype).repeat(partition.sample_count)
        return cls(partition.order, counts.reshape(partition.label_count, -1, 1))

    def get_candidates(self, block: slice) -> LabelCounts:
        """Return the counts of the candidates in `block`, as a contiguous copy unless it is all."""
        counts = self.counts[:, :, block]
        if counts.shape == self.counts.shape:
            return self
        return LabelCounts(self.rows, np.ascontiguousarray(counts))

    def to_dense(self, partition: LabelPartition) -> Array:
        """Return counts of shape (label_count, sample_count, candidate_count), in table order."""
        all_samples = np.arange(partition.sample_count)
        counts = partition.make_singleton_counts(all_samples, self.counts.shape[2])
        counts[:, self.rows] = self.counts
        return counts[: partition.label_count]


CountConsumer = Callable[[Array, LabelCounts], None]
"""Receives the indices of some candidates, and their counts. It may run on any thread."""


class ClassCounter(Protocol):
    """Counts the classes in the granules of one neighborhood system."""

    def count_candidates(
        self, subset: Subset, features: Array, on_progress: ProgressCallback, consume: CountConsumer
    ) -> None:
        """Count under `subset` plus each of `features`, and pass the counts on in batches."""

    def count_subset(self, subset: Subset, on_progress: ProgressCallback) -> LabelCounts:
        """Count under `subset`, which may be empty. The result has one candidate."""
