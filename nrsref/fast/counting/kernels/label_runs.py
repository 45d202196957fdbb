"""The kernel for many labels: test all ordered pairs, and sum each label's run of tile rows.

The `tiles` kernel needs a leaf and a padded run of columns for each label, which is slow if labels
have few samples. Here a tile's rows are possible members y in label order, and its columns are
the samples x, so a label's counts are a sum of whole rows. No pair is skipped or mirrored.
"""

from itertools import pairwise

import numpy as np

from nrsref.fast.arrays import Array, find_run_starts, get_work_array, iter_slices
from nrsref.fast.counting.kernels.accumulation import AmbiguousPairBuffer, increment_counts
from nrsref.fast.counting.request import CountRequest, LabelCounts
from nrsref.fast.distance.quantization import FeatureBatch
from nrsref.fast.parallel import ParallelExecutor


def count_batch(
    request: CountRequest, batch: FeatureBatch, executor: ParallelExecutor, batch_cost: float
) -> LabelCounts:
    """Count `request` for the features of `batch`, and advance `executor` by `batch_cost`."""
    partition = request.partition
    config = request.predicate.config
    counter = _LabelRunCounter(request, batch)
    pair_cost = batch_cost / partition.sample_count**2

    # Each task writes only its own columns, so the threads need no lock.
    def count_columns(columns: slice) -> None:
        ambiguous_pairs = AmbiguousPairBuffer(counter.resolve_exactly, config.ambiguous_batch_size)
        for rows in iter_slices(partition.sample_count, config.leaf_size):
            counter.count_tile(rows, columns, ambiguous_pairs)
            executor.advance(pair_cost * (rows.stop - rows.start) * (columns.stop - columns.start))
        ambiguous_pairs.flush()

    executor.map(count_columns, list(iter_slices(partition.sample_count, config.tile_width)))
    return LabelCounts(partition.order, counter.counts.transpose(1, 2, 0))


class _LabelRunCounter:
    """The counts of one batch. Rows and columns are indices into `partition.order`.

    Attributes
    ----------
    counts : ndarray of shape (feature_count, partition.label_count, sample_count)
    """

    def __init__(self, request: CountRequest, batch: FeatureBatch) -> None:
        partition = request.partition
        self._request = request
        self._batch = batch
        self._order = partition.order
        self._labels = partition.labels.take(self._order)
        self._values = batch.values_by_feature.take(self._order, axis=1)
        feature_count, sample_count = self._values.shape
        # The key of an ambiguous test is its flat index in this shape.
        self._key_shape = (feature_count, sample_count, sample_count)
        count_shape = (feature_count, partition.label_count, sample_count)
        self.counts = np.zeros(count_shape, dtype=partition.count_dtype)

    def count_tile(self, rows: slice, columns: slice, ambiguous_pairs: AmbiguousPairBuffer) -> None:
        """Count the samples `rows` in the granules of the samples `columns`."""
        predicate, _, _, subset = self._request
        y = self._order[rows, None]
        x = self._order[None, columns]
        distances = predicate.compute_partial_distances(subset, y, x)
        thresholds = predicate.compute_thresholds(distances, self._batch.is_exact)
        labels = self._labels[rows]
        run_starts = find_run_starts(labels)
        run_ranges = pairwise([*run_starts.tolist(), len(labels)])
        runs = list(zip(labels.take(run_starts).tolist(), run_ranges, strict=True))

        for block in iter_slices(len(self._values), predicate.config.block_size // distances.size):
            values = self._values[block]
            shape = (len(values), *distances.shape)
            differences = self._batch.compute_differences(
                values[:, rows, None],
                values[:, None, columns],
                get_work_array("differences", shape, values.dtype),
            )
            is_within, ambiguous_indices = predicate.compare_differences(differences, thresholds)
            increments = is_within.view(np.uint8)
            for label, (start, stop) in runs:
                run_sums = np.add.reduce(increments[:, start:stop], axis=1, dtype=np.uint8)
                self.counts[block, label, columns] += run_sums
            if len(ambiguous_indices):
                candidates, tile_rows, tile_columns = np.unravel_index(ambiguous_indices, shape)
                indices = (
                    candidates + block.start,
                    tile_rows + rows.start,
                    tile_columns + columns.start,
                )
                ambiguous_pairs.add(np.ravel_multi_index(indices, self._key_shape))

    def resolve_exactly(self, keys: Array) -> None:
        """Decide the ambiguous tests with these `keys`, and count the neighbors among them."""
        candidates, rows, columns = np.unravel_index(keys, self._key_shape)
        is_within = self._request.predicate.test_pairs_exactly(
            self._order.take(columns),
            self._order.take(rows),
            self._request.subset,
            self._batch.features[candidates],
        )
        labels = self._labels.take(rows[is_within])
        increment_counts(self.counts, (candidates[is_within], labels, columns[is_within]))
