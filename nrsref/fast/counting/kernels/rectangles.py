"""The kernel for wide tables with many neighbor pairs: test rectangles of pairs on all features.

The features are the contiguous axis, so every numpy loop is long although the samples are few, and
no value is gathered. It tests each unordered pair about once.
"""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from nrsref.fast.arrays import Array, get_work_array, iter_slices
from nrsref.fast.counting.kernels.accumulation import AmbiguousPairBuffer, increment_counts
from nrsref.fast.counting.request import CountRequest, LabelCounts
from nrsref.fast.distance.quantization import FeatureBatch
from nrsref.fast.parallel import ParallelExecutor

# Taller rectangles waste more tests on the diagonal, and flatter ones need more calls.
MAX_HEIGHT = 8


def count_batch(
    request: CountRequest, batch: FeatureBatch, executor: ParallelExecutor, batch_cost: float
) -> LabelCounts:
    """Count `request` for the features of `batch`, and advance `executor` by `batch_cost`.

    The table must be small enough for a matrix of all pairs. Rows and columns are indices into
    `partition.order`.
    """
    predicate, partition, _, subset = request
    order = partition.order
    labels = partition.labels.take(order)
    values = batch.values_by_sample.take(order, axis=0)
    distances = predicate.compute_partial_distances(subset, order[:, None], order[None, :])
    thresholds = predicate.compute_thresholds(distances, batch.is_exact)
    # Only the pairs above the diagonal count.
    is_excluded = np.tri(len(order), dtype=bool)
    thresholds = thresholds.map(lambda threshold: np.where(is_excluded, -1, threshold))
    counts = partition.make_singleton_counts(order, values.shape[1])

    # The key of an ambiguous test is its flat index in this shape.
    key_shape = (len(order), *values.shape)

    def resolve_exactly(keys: Array) -> None:
        rows, columns, candidates = np.unravel_index(keys, key_shape)
        is_within = predicate.test_pairs_exactly(
            order.take(rows), order.take(columns), subset, batch.padded_features.take(candidates)
        )
        rows, columns, candidates = rows[is_within], columns[is_within], candidates[is_within]
        increment_counts(counts, (labels.take(columns), rows, candidates))
        increment_counts(counts, (labels.take(rows), columns, candidates))

    ambiguous_pairs = AmbiguousPairBuffer(resolve_exactly, predicate.config.ambiguous_batch_size)
    rectangles = list(_iter_rectangles(request, values.shape[1]))
    for rows, columns in rectangles:
        shape = (rows.stop - rows.start, columns.stop - columns.start, values.shape[1])
        out = get_work_array("differences", shape, values.dtype)
        is_within, ambiguous_indices = predicate.compare_differences(
            batch.compute_differences(values[rows, None], values[None, columns], out),
            thresholds.get_block((rows, columns, None)),
        )
        increments = is_within.view(np.uint8)
        counts[labels[columns.start], rows] += np.add.reduce(increments, axis=1, dtype=np.uint8)
        counts[labels[rows.start], columns] += np.add.reduce(increments, axis=0, dtype=np.uint8)
        if len(ambiguous_indices):
            row_offsets, column_offsets, candidates = np.unravel_index(ambiguous_indices, shape)
            indices = (rows.start + row_offsets, columns.start + column_offsets, candidates)
            ambiguous_pairs.add(np.ravel_multi_index(indices, key_shape))
        executor.advance(batch_cost / len(rectangles))
    ambiguous_pairs.flush()
    return LabelCounts(order, counts[:, :, : len(batch.features)])


def _iter_rectangles(request: CountRequest, feature_count: int) -> Iterator[tuple[slice, slice]]:
    """Yield rows of one label and columns of one label, which cover the needed pairs."""
    predicate, partition, required_counts, _ = request
    config = predicate.config
    label_ranges = list(pairwise([0, *partition.sizes.cumsum().tolist()]))
    max_width = min(config.block_size // (MAX_HEIGHT * feature_count), config.max_run_length)
    for label, (start, stop) in enumerate(label_ranges):
        column_ranges = label_ranges[label + required_counts.skips_same_class :]
        for rows in _split_range(start, stop, min(MAX_HEIGHT, config.max_run_length)):
            for column_start, column_stop in column_ranges:
                for columns in _split_range(
                    max(column_start, rows.start + 1), column_stop, max_width
                ):
                    yield rows, columns


def _split_range(start: int, stop: int, max_size: int) -> Iterator[slice]:
    for block in iter_slices(stop - start, max_size):
        yield slice(start + block.start, start + block.stop)
