"""Chebyshev balls as boxes: on each feature, a window of the ranks of its distinct values.

The radius must be below 1, so that distinct categories are beyond it. A missing value has the last
rank. Finding the windows takes all three precision tiers, and testing a sample then takes none.
"""

from collections.abc import Callable, Iterator
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from nrsref.fast.arrays import Array, iter_slices
from nrsref.fast.distance.chebyshev import bound_radius_test_error
from nrsref.fast.distance.predicate import RadiusPredicate
from nrsref.fast.distance.quantization import QuantizedTable

_MAX_FLOAT_SCALE_FACTOR = Fraction(10**300)

_WindowTest = Callable[[Array, Array, Array, Array], Array]
"""Takes window indices, their centers, other samples and features. Returns exact memberships."""


class RankedTable(NamedTuple):
    """The rank of each value, and the closed ball around each sample.

    Attributes
    ----------
    ranks : ndarray of shape (feature_count, sample_count), unsigned dtype
        Equal values have equal ranks.
    rank_counts : ndarray of shape (feature_count,), dtype intp
    has_wildcard : ndarray of shape (feature_count,), dtype bool
        Whether the last rank is a missing value that matches every value. It is then in every box.
    boxes : ndarray of shape (2, feature_count, sample_count), same dtype as `ranks`
        The first rank in each window, and the first rank after it.
    """

    ranks: Array
    rank_counts: Array
    has_wildcard: Array
    boxes: Array


def rank_table(predicate: RadiusPredicate) -> RankedTable:
    """Rank all features of `predicate`, and find the box of each sample."""
    quantized = predicate.quantized
    sample_count, feature_count = quantized.int_values.shape
    ranks = np.empty((feature_count, sample_count), dtype=np.min_scalar_type(sample_count))
    rank_counts = np.empty(feature_count, dtype=np.intp)
    boxes = np.empty((2, *ranks.shape), dtype=ranks.dtype)
    for block, values in _iter_distinct_values(quantized):
        ranks[block] = values.indices - values.offsets[:-1, None]
        rank_counts[block] = np.diff(values.offsets)
        windows = values.find_windows(
            np.arange(values.offsets[-1]),
            quantized.scaled_radius,
            0.0,
            lambda _, y, x, features: predicate.test_pairs_exactly(x, y, (), features),
        )
        boxes[:, block] = windows.take(values.indices, axis=1)
    return RankedTable(ranks, rank_counts, _get_wildcard_mask(quantized), boxes)


def find_open_boxes(
    quantized: QuantizedTable,
    centers: Array,
    radii: Array,
    radius_error: float,
    get_exact_radius: Callable[[int], Fraction],
) -> Array:
    """Find the boxes of open balls that each have a radius of their own.

    Parameters
    ----------
    quantized : QuantizedTable
    centers : ndarray of shape (box_count,), dtype intp
        Sample indices.
    radii : ndarray of shape (box_count,), dtype float64
        In the table's units. The exact radii are above 0 and at most `quantized.radius`.
    radius_error : float
        The error bound of `radii`.
    get_exact_radius : callable
        Returns the exact radius for an index into `centers`.

    Returns
    -------
    ndarray of shape (2, feature_count, box_count)
        As `RankedTable.boxes`.
    """
    sample_count, feature_count = quantized.int_values.shape
    scale_factor = float(min(quantized.scale_factor, _MAX_FLOAT_SCALE_FACTOR))
    # No distance reaches a capped scaled_radius, so a larger radius is equivalent to it.
    scaled_radii = np.minimum(radii * scale_factor, quantized.scaled_radius)

    def test_exactly(window_indices: Array, y: Array, x: Array, features: Array) -> Array:
        differences = quantized.statistics.rational_columns.compute_differences(x, y, features)
        operands = (array.tolist() for array in (*differences, window_indices % len(centers)))
        return np.array(
            [
                numerator < denominator * get_exact_radius(index)
                for numerator, denominator, index in zip(*operands, strict=True)
            ]
        )

    boxes = np.empty((2, feature_count, len(centers)), dtype=np.min_scalar_type(sample_count))
    for block, values in _iter_distinct_values(quantized):
        windows = values.find_windows(
            values.indices.take(centers, axis=1).ravel(),
            np.tile(scaled_radii, len(values.indices)),
            radius_error * scale_factor,
            test_exactly,
        )
        boxes[:, block] = windows.reshape(2, -1, len(centers))
    return boxes


def _get_wildcard_mask(quantized: QuantizedTable) -> Array:
    return np.asarray(quantized.statistics.has_missing & quantized.statistics.missing_matches)


def _iter_distinct_values(quantized: QuantizedTable) -> Iterator[tuple[slice, _DistinctValues]]:
    """Yield the distinct values of all features, in blocks of features."""
    sample_count, feature_count = quantized.int_values.shape
    for block in iter_slices(feature_count, quantized.config.chunk_size // (4 * sample_count)):
        yield block, _DistinctValues(quantized, np.arange(block.start, block.stop))


class _DistinctValues:
    """The ascending distinct values of several features, concatenated.

    Attributes
    ----------
    offsets : ndarray of shape (feature_count + 1,), dtype intp
        Where the values of each feature begin.
    indices : ndarray of shape (feature_count, sample_count), dtype intp
        The index of each sample's value.
    """

    def __init__(self, quantized: QuantizedTable, features: Array) -> None:
        table = quantized.statistics.table
        self._features = features
        self._has_wildcard = _get_wildcard_mask(quantized)[features]
        # The factor covers the rounding of `value + radius`, and of a radius that was scaled.
        self._error = 4 * bound_radius_test_error(quantized)

        # Unscaled floats sort as their shortest decimals do.
        columns = np.ascontiguousarray(table.values.T[features])
        columns[np.isnan(columns)] = np.inf
        order = columns.argsort(axis=1) + table.n_samples * np.arange(len(features))[:, None]
        sorted_columns = columns.take(order)
        is_first = np.ones(columns.shape, dtype=bool)
        np.greater(sorted_columns[:, 1:], sorted_columns[:, :-1], out=is_first[:, 1:])
        self.indices = np.empty_like(order)
        self.indices.ravel()[order.ravel()] = is_first.cumsum() - 1
        self.offsets = np.append(0, np.count_nonzero(is_first, axis=1).cumsum())
        self._cells = order[is_first]

        coordinates = quantized.float_values.get_columns(features)
        if quantized.statistics.is_nominal_or_missing[features].any():
            is_categorical = table.is_nominal[features, None] | np.isinf(columns)
            category_spacing = 2 * (quantized.scaled_radius + self._error) + 1
            coordinates[is_categorical] = columns[is_categorical] * category_spacing
        self._coordinates = coordinates.take(self._cells)

    def find_windows(
        self, centers: Array, radii: Array | float, radius_error: float, test_exactly: _WindowTest
    ) -> Array:
        """Find the values within `radii` of the values `centers`.

        Parameters
        ----------
        centers : ndarray of shape (window_count,), dtype intp
            Indices of values, sorted by feature.
        radii : float or ndarray of shape (window_count,)
            In fixed-point units, within `radius_error`.
        radius_error : float
        test_exactly : callable
            Decides the values that the float tier cannot.

        Returns
        -------
        ndarray of shape (2, window_count), dtype intp
            The first rank in each window, and the first rank after it.
        """
        margin = self._error + radius_error
        coordinates = self._coordinates.take(centers)
        errors = np.array([-margin, margin])[:, None, None]
        keys = np.stack([coordinates - radii, coordinates + radii]) + errors
        # The lower and upper bounds of each start and each stop.
        bounds = np.empty(keys.shape, dtype=np.intp)
        center_offsets = centers.searchsorted(self.offsets)
        for column in range(len(self._features)):
            block = slice(*center_offsets[column : column + 2])
            values = self._coordinates[self.offsets[column] : self.offsets[column + 1]]
            bounds[:, :, block] = values.searchsorted(keys[:, :, block])
        columns = np.arange(len(self._features)).repeat(np.diff(center_offsets))
        offsets = self.offsets.take(columns)
        center_ranks = centers - offsets
        np.minimum(bounds[:, 0], center_ranks, out=bounds[:, 0])
        np.maximum(bounds[:, 1], center_ranks + 1, out=bounds[:, 1])

        low, high = bounds.reshape(2, -1)
        pending = np.flatnonzero(low < high)
        while len(pending):
            is_stop, window_indices = np.divmod(pending, len(centers))
            probes = (low[pending] + high[pending]) // 2
            value_indices = [centers[window_indices], offsets[window_indices] + probes]
            y, x = self._cells.take(value_indices) % self.indices.shape[1]
            features = self._features[columns[window_indices]]
            is_below = test_exactly(window_indices, y, x, features) == is_stop
            low[pending[is_below]] = probes[is_below] + 1
            high[pending[~is_below]] = probes[~is_below]
            pending = pending[low[pending] < high[pending]]

        windows: Array = low.reshape(2, -1)
        windows[0, self._has_wildcard[columns] & np.isinf(coordinates)] = 0
        return windows
