"""The kernel for tall tables with many equal rows: test one sample of each group of duplicates.

The groups are those on the subset and the candidate together. It needs a symmetric predicate.
"""

import numpy as np

from nrsref.fast.arrays import Array, iter_slices
from nrsref.fast.counting.duplicates import DuplicateGroups
from nrsref.fast.counting.request import CountRequest, LabelCounts
from nrsref.fast.distance.quantization import FeatureBatch
from nrsref.fast.parallel import ParallelExecutor
from nrsref.scorer import Subset


def count_batch(
    request: CountRequest,
    subset_groups: DuplicateGroups,
    batch: FeatureBatch,
    executor: ParallelExecutor,
    feature_cost: float,
) -> LabelCounts:
    """Count `request` for the features of `batch`, advancing by `feature_cost` for each."""
    predicate, partition, _, subset = request
    label_count = len(partition.sizes)
    counts = np.empty(
        (label_count, partition.sample_count, len(batch.features)), partition.count_dtype
    )

    for index, feature in enumerate(batch.features.tolist()):
        groups = subset_groups.split(predicate.quantized.statistics.table.values[:, feature])
        totals = _sum_neighbors(request, (*subset, feature), groups, executor, feature_cost)
        counts[:, :, index] = totals.take(groups.group_indices.take(partition.order), axis=0).T
    return LabelCounts(partition.order, counts)


def _sum_neighbors(
    request: CountRequest,
    subset: Subset,
    groups: DuplicateGroups,
    executor: ParallelExecutor,
    cost: float,
) -> Array:
    """Return the label counts of each group's granule under `subset`, as (groups, labels)."""
    predicate, partition, _, _ = request
    samples = groups.representatives
    shape = (len(samples), len(partition.sizes))
    bins = groups.group_indices * shape[1] + partition.labels
    # float32 counts exactly up to 2^24, which is above the limit on samples.
    histograms = np.bincount(bins, minlength=np.prod(shape)).reshape(shape).astype(np.float32)

    def sum_block(block: slice) -> Array:
        adjacency = predicate.compute_adjacency(samples[block], samples, subset)
        executor.advance(cost * len(adjacency) / len(samples))
        return adjacency.astype(np.float32) @ histograms

    blocks = list(iter_slices(len(samples), predicate.config.block_size // (2 * len(samples))))
    return np.concatenate(executor.map(sum_block, blocks))
