"""The kernel for measures that read only which classes occur in a granule.

One neighbor of a class, a witness, proves that the class occurs. A sample's nearest neighbors under
the subset remain witnesses under most candidate features, so they are tested first. The whole class
is searched only for the samples and features that are left without a witness.
"""

from typing import NamedTuple

import numpy as np

from nrsref.fast.arrays import Array, divide_rounding_up, get_work_array, iter_slices
from nrsref.fast.counting.kernels.accumulation import AmbiguousPairBuffer
from nrsref.fast.counting.request import CountRequest, LabelCounts
from nrsref.fast.distance.quantization import FeatureBatch
from nrsref.fast.parallel import ParallelExecutor


class _ClassBlock(NamedTuple):
    """Samples `x`, and the samples `y` of the class `label`, to which no x belongs.

    `y` has the shape (witness_count, group_size), and repeats some samples to fill it.
    """

    x: Array
    y: Array
    label: int


def count_batch(
    request: CountRequest,
    batch: FeatureBatch,
    executor: ParallelExecutor,
    batch_cost: float,
    is_partial: bool = False,
) -> LabelCounts:
    """Count `request` for the features of `batch`, and advance `executor` by `batch_cost`.

    Each count is 0 or 1. If `is_partial`, only a few neighbors are tested, so a 0 may be wrong.
    """
    predicate, partition, _, _ = request
    config = predicate.config
    witness_count = config.partial_witness_count if is_partial else config.witness_count
    counts = partition.make_singleton_counts(partition.order, len(batch.features))
    blocks = _split_into_blocks(request, witness_count)

    # Each block writes only its own counts, so the threads need no lock.
    def count_block(block: _ClassBlock) -> None:
        finder = _WitnessFinder(request, batch, block)
        if not is_partial:
            finder.search_all_neighbors()
        counts[block.label, partition.row_indices.take(block.x)] = finder.is_found
        executor.advance(batch_cost / len(blocks))

    executor.map(count_block, blocks)
    return LabelCounts(partition.order, counts)


def _split_into_blocks(request: CountRequest, witness_count: int) -> list[_ClassBlock]:
    partition = request.partition
    max_block_pairs = request.predicate.config.block_size // 2
    blocks = []
    for label, members in enumerate(partition.split_samples()):
        if not len(members):
            continue
        group_size = divide_rounding_up(len(members), witness_count)
        y = np.resize(members, (divide_rounding_up(len(members), group_size), group_size))
        x = np.flatnonzero(partition.labels != label)
        blocks += [
            _ClassBlock(x[rows], y, label)
            for rows in iter_slices(len(x), max_block_pairs // y.size)
        ]
    return blocks


class _WitnessFinder:
    """Finds the witnesses of one block. The constructor tests the nearest y of each group.

    Attributes
    ----------
    is_found : ndarray of shape (len(block.x), len(batch.features)), dtype bool
        Whether the granule of x is known to contain some y.
    """

    def __init__(self, request: CountRequest, batch: FeatureBatch, block: _ClassBlock) -> None:
        self._request = request
        self._batch = batch
        self._x = block.x
        self._y = block.y.ravel()
        # The key of an ambiguous test is its flat index in this shape.
        self._key_shape = (len(self._x), len(batch.features), len(self._y))
        predicate, _, _, subset = request
        self._distances = predicate.compute_partial_distances(
            subset, self._x[:, None], self._y[None, :]
        )
        group_count, group_size = block.y.shape
        rows = np.arange(len(self._x))[:, None]
        if subset:
            offsets = self._distances.reshape(-1, group_count, group_size).argmin(axis=2)
        else:
            # All distances are 0. If all samples tried the same y, they would fail together.
            offsets = rows % group_size
        columns = offsets + np.arange(group_count) * group_size
        self._nearest_distances = self._distances[rows, columns]
        self.is_found = self._test_nearest(self._y.take(columns))

    def _test_nearest(self, nearest: Array) -> Array:
        """Return `is_found` for the samples `nearest`, of shape (len(x), witness_count)."""
        predicate = self._request.predicate
        batch = self._batch
        values = batch.values_by_sample
        row_count, witness_count = nearest.shape
        width = values.shape[1]
        is_found = np.zeros((row_count, width), dtype=bool)
        (live_rows,) = predicate.is_candidate_pair(self._nearest_distances).any(axis=1).nonzero()
        max_block_rows = predicate.config.block_size // (4 * width * witness_count)
        for block in iter_slices(len(live_rows), max_block_rows):
            rows = live_rows[block]
            y = nearest[rows].T.ravel()
            distances = self._nearest_distances[rows].T.ravel()
            thresholds = predicate.compute_thresholds(distances, batch.is_exact)
            out = get_work_array("differences", (witness_count, len(rows), width), values.dtype)
            values.take(y, axis=0, out=out.reshape(-1, width), mode="clip")
            differences = batch.compute_differences(out, values.take(self._x[rows], axis=0), out)
            lower, _ = thresholds._replace(upper=None).expand_to_rows(slice(None), width)
            is_within = differences.reshape(-1, width) <= lower
            is_found[rows] = is_within.reshape(out.shape).any(axis=0)
        return is_found[:, : len(batch.features)]

    def search_all_neighbors(self) -> None:
        """Complete `is_found`."""
        predicate = self._request.predicate
        is_open = ~self.is_found
        is_open &= predicate.is_candidate_pair(self._nearest_distances).any(axis=1)[:, None]
        (open_rows,) = is_open.any(axis=1).nonzero()
        if not len(open_rows):
            return
        distances = self._distances.take(open_rows, axis=0)
        thresholds = predicate.compute_thresholds(distances, self._batch.is_exact)
        values = self._batch.values_by_feature
        y_values = values.take(self._y, axis=1)

        # A search tests one x on one feature against every y.
        searches = np.flatnonzero(is_open.take(open_rows, axis=0))
        max_block_searches = predicate.config.block_size // (4 * len(self._y))
        ambiguous_pairs = AmbiguousPairBuffer(
            self._resolve_exactly, predicate.config.ambiguous_batch_size
        )
        for block in iter_slices(len(searches), max_block_searches):
            open_indices, columns = np.divmod(searches[block], len(values))
            rows = open_rows.take(open_indices)
            out = get_work_array("differences", (len(rows), len(self._y)), values.dtype)
            y_values.take(columns, axis=0, out=out, mode="clip")
            x_values = values[columns, self._x.take(rows)]
            is_within, ambiguous_indices = predicate.compare_differences(
                self._batch.compute_differences(out, x_values[:, None], out),
                thresholds.get_block(open_indices),
            )
            is_found = is_within.any(axis=1)
            self.is_found[rows, columns] = is_found
            ambiguous_indices = ambiguous_indices[~is_found.take(ambiguous_indices // len(self._y))]
            if len(ambiguous_indices):
                indices, y_indices = np.divmod(ambiguous_indices, len(self._y))
                tests = (rows.take(indices), columns.take(indices), y_indices)
                ambiguous_pairs.add(np.ravel_multi_index(tests, self._key_shape))
        ambiguous_pairs.flush()

    def _resolve_exactly(self, keys: Array) -> None:
        """Decide the ambiguous tests with these `keys`, and record the witnesses among them."""
        predicate, _, _, subset = self._request
        rows, columns, y_indices = np.unravel_index(keys, self._key_shape)
        is_within = predicate.test_pairs_exactly(
            self._x.take(rows), self._y.take(y_indices), subset, self._batch.features.take(columns)
        )
        self.is_found[rows[is_within], columns[is_within]] = True
