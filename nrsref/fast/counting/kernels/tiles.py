"""The kernel for many neighbor pairs: test dense tiles of a k-d tree leaf and the samples near it.

It stores no pair. Under a symmetric predicate it tests each unordered pair once.
"""

import threading

import numpy as np

from nrsref.fast.arrays import Array, find_run_starts, get_work_array, iter_slices
from nrsref.fast.counting.kdtree import KDTreePartition
from nrsref.fast.counting.kernels.accumulation import AmbiguousPairBuffer, increment_counts
from nrsref.fast.counting.request import CountRequest, LabelCounts
from nrsref.fast.distance.predicate import Thresholds
from nrsref.fast.distance.quantization import WORD_SIZE, FeatureBatch
from nrsref.fast.parallel import ParallelExecutor

_EVEN_BYTE_MASK = np.uint64(0x00FF00FF00FF00FF)
_LANE_SUM_MULTIPLIER = np.uint64(0x0001000100010001)
# A bounding box excludes little unless the leaf is a small part of its class.
_LEAVES_PER_CLASS = 8
# With so many features, the pairs that small leaves exclude outweigh the cost of more leaves.
_MIN_SMALL_LEAF_FEATURES = 32


def choose_leaf_size(request: CountRequest, feature_count: int) -> int:
    """Return the maximum number of rows in a tile that is tested on `feature_count` features."""
    config = request.predicate.config
    if feature_count >= _MIN_SMALL_LEAF_FEATURES:
        return config.leaf_size
    preferred_size = int(request.partition.sizes.max()) // _LEAVES_PER_CLASS
    return min(max(preferred_size, config.leaf_size), config.max_leaf_size)


def count_batch(
    request: CountRequest,
    batch: FeatureBatch,
    executor: ParallelExecutor,
    batch_cost: float,
    filters_columns: bool,
    accepts_interior: bool,
) -> LabelCounts:
    """Count `request` for the features of `batch`, and advance `executor` by `batch_cost`.

    If `filters_columns`, the partial distances are computed an extra time, to drop the columns
    that are near a leaf's bounding box but near none of its samples.

    If `accepts_interior`, the columns that are near the whole box under every feature of `batch`
    are counted without tests. That needs a symmetric predicate and no sentinels.
    """
    counter = _TileCounter(request, batch, filters_columns, accepts_interior)
    ambiguous_pairs = AmbiguousPairBuffer(
        counter.resolve_exactly, request.predicate.config.ambiguous_batch_size
    )
    leaves = counter.tree.leaves
    column_counts = [len(counter.get_column_range(leaf)) for leaf in leaves]
    column_cost = batch_cost / max(sum(column_counts), 1)

    def count_leaf(index: int) -> None:
        counter.count_leaf(leaves[index], ambiguous_pairs)
        executor.advance(column_cost * column_counts[index])

    executor.map(count_leaf, range(len(leaves)))
    ambiguous_pairs.flush()
    return LabelCounts(counter.tree.order, counter.counts)


def _sum_bytes(words: Array) -> Array:
    """Return the sum of the 8 bytes of each uint64 in `words`, in the same shape and dtype."""
    lanes = (words & _EVEN_BYTE_MASK) + ((words >> np.uint64(8)) & _EVEN_BYTE_MASK)
    # The product accumulates all four 16-bit lanes in the highest one.
    sums: Array = (lanes * _LANE_SUM_MULTIPLIER) >> np.uint64(48)
    return sums


class _TileCounter:
    """The counts of one batch. Rows and columns are indices into `tree.order`."""

    def __init__(
        self,
        request: CountRequest,
        batch: FeatureBatch,
        filters_columns: bool,
        accepts_interior: bool,
    ) -> None:
        predicate, partition, required_counts, subset = request
        self._request = request
        self._predicate = predicate
        self._batch = batch
        self._filters_columns = filters_columns
        self._lock = threading.Lock()
        self._all_coordinates = None
        if accepts_interior:
            features = [*subset, *batch.features.tolist()]
            self._all_coordinates = predicate.quantized.float_values.get_columns(features)

        self.tree = KDTreePartition(
            predicate,
            subset,
            partition.split_samples(),
            choose_leaf_size(request, len(batch.features)),
            self._all_coordinates,
        )
        self._order = self.tree.order
        self._labels = partition.labels.take(self._order)
        self._label_boundaries = np.append(0, np.cumsum(partition.sizes))
        self._coordinates = self.tree.get_coordinates(self._order)
        self._values = batch.values_by_feature.take(self._order, axis=1)
        leaf_stops = np.array([leaf.stop for leaf in self.tree.leaves])
        self._leaf_stop_by_row = leaf_stops.repeat(np.diff(leaf_stops, prepend=0))
        # The key of an ambiguous test is its flat index in this shape.
        self._key_shape = (len(batch.features), len(self._order), len(self._order))

        self.counts = partition.make_singleton_counts(self._order, len(batch.features))
        if not required_counts.skips_same_class:
            # The tiles on the diagonal count each sample in its own granule.
            self.counts.fill(0)

    def get_column_range(self, leaf: slice) -> range:
        """Return the columns that `leaf` is responsible for."""
        partition = self._request.partition
        if not self._predicate.is_symmetric:
            return range(partition.labeled_count)
        if self._labels[leaf.start] == partition.label_count:
            # Unlabeled samples come last, so earlier leaves have counted all their neighbors.
            return range(0)
        return range(leaf.start, partition.sample_count)

    def count_leaf(self, leaf: slice, ambiguous_pairs: AmbiguousPairBuffer) -> None:
        """Count the tiles whose rows are `leaf`."""
        column_range = self.get_column_range(leaf)
        block = slice(column_range.start, column_range.stop)
        is_near = self.tree.may_have_neighbor(leaf, self._coordinates[:, block])
        if self._request.required_counts.skips_same_class:
            is_near &= self._labels[block] != self._labels[leaf.start]
        columns = np.flatnonzero(is_near) + block.start
        if self._all_coordinates is not None:
            columns = self._count_interior(leaf, columns, self._all_coordinates)
        if self._filters_columns:
            columns = self._filter_columns(leaf, columns)
        if not len(columns):
            return
        columns, is_padding = self._pad_columns(columns)
        max_tile_words = self._predicate.config.tile_width // WORD_SIZE
        for words in iter_slices(len(columns) // WORD_SIZE, max_tile_words):
            tile = slice(WORD_SIZE * words.start, WORD_SIZE * words.stop)
            self._count_tile(leaf, columns[tile], is_padding[tile], ambiguous_pairs)

    def _count_interior(self, leaf: slice, columns: Array, coordinates: Array) -> Array:
        """Count the `columns` that are in every granule of `leaf`, and return the others.

        `coordinates` has a row for each feature of the subset, and then of the batch.
        """
        leaf_coordinates = coordinates.take(self._order[leaf], axis=1)
        minima = leaf_coordinates.min(axis=1, keepdims=True)
        maxima = leaf_coordinates.max(axis=1, keepdims=True)
        # The differences from the farthest corner of the box, with the worst candidate last.
        differences = coordinates.take(self._order.take(columns), axis=1)
        differences -= (minima + maxima) / 2
        np.abs(differences, out=differences)
        differences += (maxima - minima) / 2
        subset_size = len(self._request.subset)
        differences[subset_size] = differences[subset_size:].max(axis=0)
        is_interior = self._predicate.must_be_within_radius(differences[: subset_size + 1])

        interior_columns = columns.compress(is_interior)
        label_counts = np.bincount(self._labels.take(interior_columns), minlength=len(self.counts))
        mirrored_columns = interior_columns[interior_columns.searchsorted(leaf.stop) :]
        with self._lock:
            self.counts[:, leaf] += label_counts.astype(self.counts.dtype)[:, None, None]
            self.counts[self._labels[leaf.start], mirrored_columns] += leaf.stop - leaf.start
        return columns.compress(~is_interior)

    def _filter_columns(self, leaf: slice, columns: Array) -> Array:
        """Return the `columns` that form a candidate pair with a sample of `leaf`."""
        x = self._order[leaf, None]
        is_needed = np.empty(len(columns), dtype=bool)
        for block in iter_slices(len(columns), self._predicate.config.tile_width):
            y = self._order.take(columns[block])[None, :]
            distances = self._predicate.compute_partial_distances(self._request.subset, x, y)
            is_needed[block] = self._predicate.is_candidate_pair(distances.min(axis=0))
        return columns.compress(is_needed)

    def _pad_columns(self, columns: Array) -> tuple[Array, Array]:
        """Repeat each label's last column to fill whole words. Also return a mask of the copies."""
        boundaries = columns.searchsorted(self._label_boundaries)
        repeats = np.ones(len(columns), dtype=np.intp)
        np.add.at(repeats, boundaries[1:] - 1, (boundaries[:-1] - boundaries[1:]) % WORD_SIZE)
        padded_columns = columns.repeat(repeats)
        is_padding = np.ones(len(padded_columns), dtype=bool)
        is_padding[find_run_starts(padded_columns)] = False
        return padded_columns, is_padding

    def _count_tile(
        self, leaf: slice, columns: Array, is_padding: Array, ambiguous_pairs: AmbiguousPairBuffer
    ) -> None:
        thresholds = self._compute_thresholds(leaf, columns, is_padding)
        word_labels = self._labels.take(columns[::WORD_SIZE])
        label_starts = find_run_starts(word_labels)
        row_sums, column_sums = self._test_tile(
            leaf, columns, thresholds, label_starts, ambiguous_pairs
        )
        row_increments = _sum_bytes(row_sums).astype(self.counts.dtype).T

        # By symmetry, the leaf's samples are also in the granules of later leaves' samples.
        is_mirrored = ~is_padding & (columns >= leaf.stop) & self._predicate.is_symmetric
        mirrored_indices = np.flatnonzero(is_mirrored)
        mirrored_rows = columns.take(mirrored_indices)
        column_increments = column_sums.view(np.uint8).T[mirrored_indices].astype(self.counts.dtype)
        label_counts = self.counts[self._labels[leaf.start]]
        with self._lock:
            self.counts[word_labels.take(label_starts), leaf] += row_increments
            column_increments += label_counts.take(mirrored_rows, axis=0)
            label_counts[mirrored_rows] = column_increments

    def _compute_thresholds(self, leaf: slice, columns: Array, is_padding: Array) -> Thresholds:
        """Return thresholds of shape (row_count, len(columns)), which reject the padding."""
        x = self._order[leaf, None]
        y = self._order.take(columns)[None, :]
        distances = self._predicate.compute_partial_distances(self._request.subset, x, y)
        thresholds = self._predicate.compute_thresholds(distances, y, self._batch.is_exact)
        padding_indices = np.flatnonzero(is_padding)
        for threshold in thresholds:
            if threshold is not None:
                threshold[:, padding_indices] = -1
        return thresholds

    def _test_tile(
        self,
        leaf: slice,
        columns: Array,
        thresholds: Thresholds,
        label_starts: Array,
        ambiguous_pairs: AmbiguousPairBuffer,
    ) -> tuple[Array, Array]:
        """Apply the integer tier to a tile on every feature, and sum the results 8 at a time.

        `label_starts` has the index of the first word of each label that occurs in `columns`.

        Returns
        -------
        row_sums : ndarray of shape (feature_count, row_count, len(label_starts)), dtype uint64
            The bytes of an element sum to a row's neighbors with that label.
        column_sums : ndarray of shape (feature_count, len(columns) // 8), dtype uint64
            Each byte is a column's neighbors in the leaf.
        """
        predicate = self._predicate
        feature_count = len(self._values)
        height, width = thresholds.lower.shape
        row_sums = np.empty((feature_count, height, len(label_starts)), dtype=np.uint64)
        column_sums = np.empty((feature_count, width // WORD_SIZE), dtype=np.uint64)
        x_values = self._values[:, leaf, None]
        y_values = self._values.take(columns, axis=1)[:, None, :]

        ambiguous_blocks = []
        for block in iter_slices(feature_count, predicate.config.block_size // (height * width)):
            shape = (block.stop - block.start, height, width)
            out = get_work_array("differences", shape, self._values.dtype)
            differences = self._batch.compute_differences(x_values[block], y_values[block], out)
            is_within, ambiguous_indices = predicate.compare_differences(differences, thresholds)
            words = is_within.view(np.uint64)
            np.add.reduceat(words, label_starts, axis=2, out=row_sums[block])
            np.add.reduce(words, axis=1, out=column_sums[block])
            if len(ambiguous_indices):
                ambiguous_blocks.append(ambiguous_indices + block.start * height * width)

        if ambiguous_blocks:
            tile_keys = np.concatenate(ambiguous_blocks)
            for block in iter_slices(len(tile_keys), predicate.config.ambiguous_batch_size):
                candidates, tile_rows, tile_columns = np.unravel_index(
                    tile_keys[block], (feature_count, height, width)
                )
                indices = (candidates, leaf.start + tile_rows, columns.take(tile_columns))
                ambiguous_pairs.add(np.ravel_multi_index(indices, self._key_shape))
        return row_sums, column_sums

    def resolve_exactly(self, keys: Array) -> None:
        """Decide the ambiguous tests with these `keys`, and count the neighbors among them."""
        candidates, rows, columns = np.unravel_index(keys, self._key_shape)
        is_within = self._predicate.test_pairs_exactly(
            self._order.take(rows),
            self._order.take(columns),
            self._request.subset,
            self._batch.features[candidates],
        )
        candidates = candidates[is_within]
        rows = rows[is_within]
        columns = columns[is_within]
        is_mirrored = (columns >= self._leaf_stop_by_row.take(rows)) & self._predicate.is_symmetric
        with self._lock:
            increment_counts(self.counts, (self._labels.take(columns), rows, candidates))
            labels = self._labels.take(rows[is_mirrored])
            increment_counts(self.counts, (labels, columns[is_mirrored], candidates[is_mirrored]))
