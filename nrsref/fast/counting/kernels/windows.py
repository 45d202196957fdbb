"""The kernel for the first round: on one feature, a granule is a window of the sorted samples.

It needs the empty subset, and no sentinels other than missing numbers that match every value.
"""

from fractions import Fraction
from itertools import batched

import numpy as np

from nrsref.fast.arrays import Array, get_work_array, iter_slices
from nrsref.fast.counting.request import CountRequest, LabelCounts, LabelPartition
from nrsref.fast.distance.quantization import FeatureBatch, QuantizedTable
from nrsref.fast.parallel import ParallelExecutor

_MIN_BLOCK_FEATURES = 4
_STEP_GROWTH = 4
# Finer sort keys would only resolve the error of the float tier.
_MAX_VALUE_BITS = 36
# Up to this many samples, 32-bit sort keys leave few windows ambiguous.
_MAX_SHORT_KEY_SAMPLES = 256


def is_universal(quantized: QuantizedTable) -> bool:
    """Return whether the radius is so large that every granule on one feature is the universe."""
    return quantized.statistics.is_scaled and quantized.radius >= 1


def supports_sentinels(quantized: QuantizedTable) -> bool:
    """Return whether all sentinels of the table are missing numbers that match every value."""
    statistics = quantized.statistics
    has_categories = (quantized.uses_sentinels & statistics.table.is_nominal).any()
    return statistics.missing_matches and not has_categories


def count_universe(request: CountRequest, batch: FeatureBatch) -> LabelCounts:
    """Count `request` for the features of `batch`, if `is_universal`."""
    rows, counts = LabelCounts.from_universe(request.partition)
    return LabelCounts(rows, counts.repeat(len(batch.features), axis=2))


def count_batch(
    request: CountRequest, batch: FeatureBatch, executor: ParallelExecutor, feature_cost: float
) -> LabelCounts:
    """Count `request` for the features of `batch`, advancing by `feature_cost` for each."""
    predicate, partition, _, _ = request
    shape = (partition.label_count, partition.sample_count, len(batch.features))
    counts = np.empty(shape, dtype=partition.count_dtype)
    max_block_size = max(predicate.config.chunk_size // partition.sample_count, _MIN_BLOCK_FEATURES)

    blocks = list(iter_slices(len(batch.features), max_block_size))

    def count_block(block: slice) -> Array:
        """Count the features of `block`, and return a mask of those that are left ambiguous."""
        windows = _SortedWindows(request, batch.features[block], batch.is_exact)
        if len(blocks) == 1:
            windows.extend_ambiguous_windows()
        _sum_labels(windows, partition, out=counts[:, :, block])
        executor.advance(feature_cost * (block.stop - block.start))
        return np.asarray(windows.is_ambiguous.any(axis=1))

    def recount_exactly(columns: Array) -> None:
        windows = _SortedWindows(request, batch.features[columns], is_exact=False)
        windows.extend_ambiguous_windows()
        counts[:, :, columns] = _sum_labels(windows, partition, out=counts[:, :, columns])
        executor.advance(0)

    # Each call of the exact tier is slow, so the blocks' ambiguous features are recounted together.
    (columns,) = np.concatenate(executor.map(count_block, blocks)).nonzero()
    column_blocks = iter_slices(len(columns), max_block_size)
    executor.map(recount_exactly, [columns[block] for block in column_blocks])
    return LabelCounts(partition.order, counts)


def _sum_labels(windows: _SortedWindows, partition: LabelPartition, out: Array) -> Array:
    """Write the label counts of `windows` to `out`, of shape (labels, rows, features)."""
    feature_count, row_count = windows.rows.shape
    destinations = windows.rows * feature_count
    destinations += np.arange(feature_count)[:, None]
    row_labels = partition.labels.take(partition.order)
    # A word has a lane for each of several labels, so one prefix sum counts them all.
    lane_bits = 8 * out.itemsize
    for labels in batched(range(len(out)), 64 // lane_bits, strict=False):
        dtype = np.min_scalar_type((1 << len(labels) * lane_bits) - 1)
        label_words = np.zeros(len(out), dtype)
        label_words[list(labels)] = [1 << lane * lane_bits for lane in range(len(labels))]
        prefix_sums = np.zeros(windows.rows.size + 1, dtype)
        label_words.take(row_labels).take(windows.rows).cumsum(dtype=dtype, out=prefix_sums[1:])
        # The prefix sums may overflow their lanes, but a difference of two is still exact.
        sums = np.empty(windows.rows.size, dtype)
        sums[destinations] = windows.sum_granules(prefix_sums)
        for label in labels:
            out[label] = sums.astype(out.dtype).reshape(row_count, feature_count)
            sums >>= min(lane_bits, 8 * dtype.itemsize - 1)
    return out


class _SortedWindows:
    """The samples sorted by each of some features, and each sample's window in that order.

    A row is an index into `partition.order`.

    Parameters
    ----------
    request : CountRequest
    features : ndarray of shape (feature_count,), dtype intp
    is_exact : bool
        Whether the features are on the grid.

    Attributes
    ----------
    rows : ndarray of shape (feature_count, sample_count), dtype intp
        The rows in ascending order of each feature.
    starts, stops : ndarray of the same shape and dtype
        The certain neighbors of each element of `rows`, as a range of flat indices into `rows`.
    is_ambiguous : ndarray of the same shape, dtype bool
        Whether the value at `stops` may be within the radius too.
    """

    def __init__(self, request: CountRequest, features: Array, is_exact: bool) -> None:
        self._request = request
        self._features = features
        quantized = request.predicate.quantized
        keys, resolution = self._sort_rows(is_exact)
        radius = min(quantized.exact_scaled_radius, Fraction(quantized.max_difference + 1))
        if is_exact:
            self._locate_windows(keys, int(radius) * resolution)
            self.is_ambiguous = np.zeros(keys.shape, dtype=bool)
            return
        # Truncation to a key, and float values that sort in another order than the exact ones.
        margin = 2 + int(4 * quantized.bound_float_error(features) * resolution)
        key_radius = int(radius * resolution)
        if key_radius >= margin:
            self._locate_windows(keys, key_radius - margin)
        else:
            # Even values with equal keys may be too far apart, so each window starts as one row.
            self.starts = np.arange(keys.size).reshape(keys.shape)
            self.stops = self.starts + 1
        self.is_ambiguous = keys.take(self.stops, mode="clip") - keys <= key_radius + margin + 1
        self.is_ambiguous &= self.stops < np.arange(1, len(keys) + 1)[:, None] * keys.shape[1]
        if self._missing_counts is not None:
            self.is_ambiguous &= np.arange(keys.shape[1]) >= self._missing_counts

    def sum_granules(self, prefix_sums: Array) -> Array:
        """Sum each granule, in the shape of `rows`, given the prefix sums along the flat `rows`."""
        if self._missing_counts is None:
            return np.asarray(prefix_sums.take(self.stops) - prefix_sums.take(self.starts))
        # The missing values come first. They are in every granule, and their own is the universe.
        row_count = self.rows.shape[1]
        feature_starts = np.arange(len(self.rows))[:, None] * row_count
        number_starts = feature_starts + self._missing_counts
        stops = np.where(
            np.arange(row_count) < self._missing_counts, feature_starts + row_count, self.stops
        )
        sums: Array = prefix_sums.take(stops) - prefix_sums.take(
            np.maximum(self.starts, number_starts)
        )
        sums += prefix_sums.take(number_starts) - prefix_sums.take(feature_starts)
        return sums

    def _sort_rows(self, is_exact: bool) -> tuple[Array, int]:
        """Set `rows`. Return their values as unsigned keys, and the keys in a fixed-point unit."""
        predicate, partition, _, _ = self._request
        quantized = predicate.quantized
        # At least 2 bits stay free for `_locate_windows`.
        row_bits = max((partition.sample_count - 1).bit_length(), 2)
        unit_bits = (quantized.max_difference + 1).bit_length()
        fits_32_bits = (
            partition.sample_count <= _MAX_SHORT_KEY_SAMPLES and row_bits + unit_bits <= 32
        )
        key_bits = 32 if fits_32_bits else 64
        resolution = 1 << min(key_bits - row_bits, _MAX_VALUE_BITS) - unit_bits

        # Sorting integers is several times faster than `argsort`, so each key ends with its row.
        if is_exact:
            values = quantized.exact_int_values.T[self._features].astype(np.float64, order="C")
        else:
            values = quantized.float_values.get_columns(self._features)
        self._missing_counts: Array | None = None
        if quantized.uses_sentinels.take(self._features).any():
            self._missing_counts = np.count_nonzero(values < 0, axis=1, keepdims=True)
            values += 1
        values *= resolution
        keys = values.astype(f"u{key_bits // 8}")
        keys <<= row_bits
        keys |= partition.row_indices.astype(keys.dtype)
        keys.sort(axis=1)
        self.rows = (keys & ((1 << row_bits) - 1)).astype(np.intp)
        keys >>= row_bits
        return keys, resolution

    def _locate_windows(self, keys: Array, radius: int) -> None:
        """Set `starts` and `stops` to the windows of `radius` around the sorted `keys`."""
        feature_count, sample_count = keys.shape
        # Sorting the values together with their limits is faster than `searchsorted`. A limit is
        # odd, and so follows an equal value.
        events = get_work_array("events", (feature_count, 2 * sample_count), keys.dtype)
        values = keys + keys
        events[:, :sample_count] = values
        values += 2 * radius + 1
        events[:, sample_count:] = values
        events.sort(axis=1)
        events &= 1
        is_limit = events.astype(bool).ravel()
        # A window stops after the values that precede its limit. By symmetry, it starts after the
        # values whose limits precede its own value.
        ranks = np.arange(keys.size).reshape(keys.shape)
        self.stops = is_limit.nonzero()[0].reshape(keys.shape)
        self.stops -= ranks
        self.starts = (~is_limit).nonzero()[0].reshape(keys.shape)
        self.starts -= ranks

    def extend_ambiguous_windows(self) -> None:
        """Extend `starts` and `stops` to all neighbors, by exact tests."""
        predicate, partition, _, _ = self._request
        # Unequal values may share a key, and a bisection needs their true order.
        columns = np.flatnonzero(self.is_ambiguous.any(axis=1))
        if not len(columns):
            return
        values = predicate.quantized.statistics.table.values.T[self._features[columns]]
        if self._missing_counts is not None:
            values[np.isnan(values)] = -np.inf
        self.rows[columns] = partition.row_indices.take(values.argsort(axis=1))

        (indices,) = self.is_ambiguous.ravel().nonzero()
        self.is_ambiguous.fill(False)
        columns = indices // partition.sample_count
        low = self.stops.take(indices)
        high = (columns + 1) * partition.sample_count
        # Most windows stop within a rank or two, so the step starts small.
        step = 1
        while len(pending := np.flatnonzero(low < high)):
            probes = np.minimum(low[pending] + step - 1, (low[pending] + high[pending]) // 2)
            x = partition.order.take(self.rows.take(indices[pending]))
            y = partition.order.take(self.rows.take(probes))
            features = self._features.take(columns[pending])
            is_within = predicate.test_pairs_exactly(x, y, (), features)
            low[pending[is_within]] = probes[is_within] + 1
            high[pending[~is_within]] = probes[~is_within]
            step = min(_STEP_GROWTH * step, partition.sample_count)
        self.stops.put(indices, low)
        stop_counts = np.bincount(self.stops.ravel(), minlength=self.rows.size)
        self.starts = stop_counts[: self.rows.size].cumsum().reshape(self.rows.shape)
