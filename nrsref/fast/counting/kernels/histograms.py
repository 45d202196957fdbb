"""The kernel for tall tables with few distinct values: add histograms instead of testing pairs.

Samples that are equal on the whole subset share a unique row. A granule's counts are a sum, over
the nearby unique rows, of a window of each one's histogram on the candidate feature. This needs a
symmetric predicate and an exact batch.
"""

from typing import NamedTuple

import numpy as np

from nrsref.fast.arrays import Array, iter_slices
from nrsref.fast.counting.duplicates import group_duplicates
from nrsref.fast.counting.request import CountRequest, LabelCounts
from nrsref.fast.distance.quantization import FeatureBatch
from nrsref.fast.parallel import ParallelExecutor


class UniqueRows(NamedTuple):
    """The distinct rows of a table on a subset, and which of them are neighbors.

    Attributes
    ----------
    row_indices : ndarray of shape (sample_count,), dtype intp
        Each sample's unique row.
    thresholds : ndarray of shape (threshold_count,), dtype `QuantizedTable.dtype`
        The distinct maximum differences that pairs of rows allow on one more feature.
    adjacency : ndarray of shape (row_count, max_link_count), dtype intp
        For each row, a link `threshold_index * row_count + neighbor_row` to each neighbor. It is
        padded with `threshold_count * row_count`.
    link_counts : ndarray of shape (row_count,), dtype intp
        Each row's links without the padding.
    """

    row_indices: Array
    thresholds: Array
    adjacency: Array
    link_counts: Array

    @property
    def row_count(self) -> int:
        return len(self.adjacency)


def group_unique_rows(request: CountRequest, max_row_pairs: float) -> UniqueRows | None:
    """Group the samples on the exact `request.subset`, or return None beyond `max_row_pairs`."""
    groups = group_duplicates(request, max_row_pairs)
    if groups is None:
        return None
    return UniqueRows(groups.group_indices, *_link_rows(request, groups.representatives))


def _link_rows(request: CountRequest, representatives: Array) -> tuple[Array, Array, Array]:
    """Return the last three attributes of `UniqueRows`, given one sample of each row."""
    predicate = request.predicate
    row_count = len(representatives)
    y = representatives[None, :]
    links = []
    for block in iter_slices(row_count, predicate.config.chunk_size // row_count):
        x = representatives[block, None]
        distances = predicate.compute_partial_distances(request.subset, x, y)
        indices = np.flatnonzero(predicate.is_candidate_pair(distances))
        rows, neighbors = np.divmod(indices, row_count)
        thresholds, _ = predicate.compute_thresholds(
            distances.take(indices), representatives.take(neighbors), is_exact=True
        )
        links.append((rows + block.start, neighbors, thresholds))
    rows, neighbors, thresholds = map(np.concatenate, zip(*links, strict=True))

    distinct_thresholds, threshold_indices = np.unique(thresholds, return_inverse=True)
    link_indices = np.arange(len(rows)) - rows.searchsorted(np.arange(row_count)).take(rows)
    adjacency = np.full((row_count, link_indices.max() + 1), len(distinct_thresholds) * row_count)
    adjacency[rows, link_indices] = threshold_indices * row_count + neighbors
    return distinct_thresholds, adjacency, np.bincount(rows, minlength=row_count)


def count_batch(
    request: CountRequest,
    unique_rows: UniqueRows,
    batch: FeatureBatch,
    executor: ParallelExecutor,
    feature_cost: float,
) -> LabelCounts:
    """Count `request` for the features of `batch`, advancing by `feature_cost` for each."""
    partition = request.partition
    row_indices = unique_rows.row_indices.take(partition.order)
    labels = partition.labels.take(partition.order)
    label_count = len(partition.sizes)
    block_size = request.predicate.config.block_size
    counts = np.empty((len(batch.features), len(labels), label_count), partition.count_dtype)

    def count_feature(index: int) -> None:
        values = batch.values_by_feature[index].take(partition.order)
        distinct_values, codes = np.unique(values, return_inverse=True)
        shape = (len(distinct_values), unique_rows.row_count, label_count)
        bins = (codes * unique_rows.row_count + row_indices) * label_count + labels
        histograms = np.bincount(bins, minlength=np.prod(shape)).reshape(shape)

        differences = batch.compute_differences(distinct_values[:, None], distinct_values[None, :])
        window_sums = _sum_windows(histograms, differences, unique_rows.thresholds, counts.dtype)
        # The samples that share a unique row and a value have the same granule.
        cells = row_indices * len(distinct_values) + codes
        is_occupied = np.bincount(cells, minlength=shape[0] * shape[1]) > 0
        cell_rows, cell_codes = np.divmod(np.flatnonzero(is_occupied), len(distinct_values))
        totals = _sum_over_neighbors(window_sums, unique_rows, cell_rows, cell_codes, block_size)
        counts[index] = totals.take((is_occupied.cumsum() - 1).take(cells), axis=0)
        executor.advance(feature_cost)

    executor.map(count_feature, range(len(batch.features)))
    return LabelCounts(partition.order, np.ascontiguousarray(counts.T))


def _sum_windows(
    histograms: Array, differences: Array, thresholds: Array, dtype: np.dtype[np.integer]
) -> Array:
    """Sum each row's histogram over the window of each threshold around each value.

    Parameters
    ----------
    histograms : ndarray of shape (value_count, row_count, label_count), dtype intp
    differences : ndarray of shape (value_count, value_count)
    thresholds : ndarray of shape (threshold_count,)
        Both in fixed-point units.
    dtype : numpy.dtype

    Returns
    -------
    ndarray of shape (value_count, threshold_count * row_count + 1, label_count), dtype `dtype`
        The second axis is indexed by link, and ends with 0 for the padding.
    """
    value_count, row_count, label_count = histograms.shape
    is_within = (differences[:, None] <= thresholds[:, None]).reshape(-1, value_count)
    # float32 counts exactly up to 2^24, which is above the limit on samples.
    sums = is_within.astype(np.float32) @ histograms.astype(np.float32).reshape(value_count, -1)
    window_sums = np.zeros((value_count, len(thresholds) * row_count + 1, label_count), dtype)
    window_sums[:, :-1] = sums.reshape(value_count, -1, label_count)
    return window_sums


def _sum_over_neighbors(
    window_sums: Array, unique_rows: UniqueRows, rows: Array, codes: Array, block_size: int
) -> Array:
    """Sum `window_sums` over the links of each of `rows`, at the corresponding value of `codes`.

    Returns
    -------
    ndarray of shape (len(rows), label_count)
    """
    _, link_count, label_count = window_sums.shape
    flat_sums = window_sums.reshape(-1, label_count)
    totals = np.empty((len(rows), label_count), dtype=window_sums.dtype)
    max_block_rows = block_size // 4 // (label_count * unique_rows.adjacency.shape[1])
    for block in iter_slices(len(rows), max_block_rows):
        max_link_count = unique_rows.link_counts.take(rows[block]).max()
        links = unique_rows.adjacency[rows[block], :max_link_count].T + codes[block] * link_count
        np.add.reduce(flat_sums.take(links, axis=0), out=totals[block])
    return totals
