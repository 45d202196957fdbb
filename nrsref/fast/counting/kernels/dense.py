"""The kernel for any granulation: sum dense blocks of the membership matrix by class.

It assumes neither that granules shrink nor that they are symmetric, so it always computes every
count, and keeps nothing between rounds.
"""

from collections.abc import Callable

import numpy as np

from nrsref.fast.arrays import Array, iter_slices
from nrsref.fast.config import EngineConfig
from nrsref.fast.counting.request import CountConsumer, LabelCounts, LabelPartition
from nrsref.progress import ProgressCallback, scale_progress
from nrsref.scorer import Subset

MembershipFunction = Callable[[Array, Subset], Array]
"""Maps sample indices and a subset to memberships of shape (row_count, sample_count)."""


def get_max_block_rows(config: EngineConfig, sample_count: int) -> int:
    """Return how many rows of the membership matrix form a block."""
    return max(config.chunk_size // sample_count, 1)


class DenseCounter:
    """Counts classes in the granules of `compute_memberships`. It implements `ClassCounter`."""

    def __init__(
        self,
        compute_memberships: MembershipFunction,
        partition: LabelPartition,
        config: EngineConfig,
    ) -> None:
        self._compute_memberships = compute_memberships
        self._partition = partition
        self._config = config

    def count_candidates(
        self, subset: Subset, features: Array, on_progress: ProgressCallback, consume: CountConsumer
    ) -> None:
        """Count under `subset` plus each of `features`, and pass on one candidate at a time."""
        for index, feature in enumerate(features.tolist()):
            on_candidate_progress = scale_progress(on_progress, index, len(features))
            consume(np.array([index]), self.count_subset((*subset, feature), on_candidate_progress))

    def count_subset(self, subset: Subset, on_progress: ProgressCallback) -> LabelCounts:
        """Count the samples with a positive membership under `subset`."""
        partition = self._partition
        counts = self._sum_by_class(
            lambda rows: self._compute_memberships(rows, subset) > 0,
            partition.count_dtype,
            on_progress,
        )
        return LabelCounts(partition.order, counts.T.take(partition.order, axis=1)[:, :, None])

    def sum_memberships(self, subset: Subset, on_progress: ProgressCallback) -> Array:
        """Return float64 membership sums under `subset`, of shape (sample_count, class_count)."""
        return self._sum_by_class(
            lambda rows: self._compute_memberships(rows, subset), np.dtype(np.float64), on_progress
        )

    def _sum_by_class(
        self,
        compute_block: Callable[[Array], Array],
        dtype: np.dtype[np.number],
        on_progress: ProgressCallback,
    ) -> Array:
        """Sum the columns of each class in `dtype`, to shape (sample_count, class_count)."""
        partition = self._partition
        sample_count = partition.sample_count
        class_starts = np.cumsum(partition.sizes) - partition.sizes
        sums = np.empty((sample_count, partition.label_count), dtype=dtype)
        for block in iter_slices(sample_count, get_max_block_rows(self._config, sample_count)):
            terms = compute_block(np.arange(block.start, block.stop)).take(partition.order, axis=1)
            sums[block] = np.add.reduceat(terms, class_starts, axis=1, dtype=dtype)
            on_progress(block.stop / sample_count)
        return sums
