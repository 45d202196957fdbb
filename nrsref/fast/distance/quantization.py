"""The integer tier: a table and a radius in fixed-point units."""

import math
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

import numpy as np

from nrsref.decimals import to_fraction
from nrsref.fast.arrays import (
    Array,
    compute_run_lengths,
    divide_rounding_up,
    find_run_starts,
    get_work_array,
    iter_slices,
)
from nrsref.fast.distance.grids import MAX_INT16_DIFFERENCE, has_enough_grid_features
from nrsref.fast.distance.scaling import RELATIVE_FLOAT_ERROR
from nrsref.fast.distance.statistics import FeatureStatistics
from nrsref.fast.distance.units import Magnification, Units, choose_units

WORD_SIZE = 8
"""Booleans in a uint64. The kernels sum this many with one addition."""

_MISSING_SENTINEL = -1
# A threshold may exceed the largest difference by a few units.
_THRESHOLD_HEADROOM = 8
# Distinct categories are this many units beyond the radius, which exceeds every error margin.
_CATEGORY_MARGIN = 5.0
# Runs of at least this many adjacent features are copied faster by slicing than by `take`.
_MIN_SLICED_RUN_LENGTH = 64


class QuantizedTable:
    """A table and a radius in fixed-point units, with error bounds.

    Below radius 1, a difference of 1 only means "beyond the radius". So distinct categories, and
    missing values, are encoded as numbers that are far apart, and need no special code. Where that
    is impossible a feature uses sentinels: -1 for a missing value, and -2 - c for category c.

    At radius 0 only equality matters, so the values are replaced by their ranks. In a feature
    that is far wider than the radius, long gaps between sorted values are shortened. The bounds
    below then hold up to twice the radius, and a larger difference stays at least that large.

    Parameters
    ----------
    statistics : FeatureStatistics
    radius : float
    power : int or None
        The exponent of the metric that the table is for, or None for the Chebyshev metric.

    Attributes
    ----------
    radius : Fraction
        In the table's units.
    scale_factor : Fraction
        Fixed-point units in a distance of 1. All attributes below are in fixed-point units.
    exact_scaled_radius : Fraction
        The radius, capped at a value that no distance reaches.
    scaled_radius : float
        The same, rounded.
    float_values : ScaledValues
        A difference of these is within `float_error` of the true difference.
    int_values : ndarray of shape (sample_count, feature_count), dtype `dtype`
        The rounded `float_values`. Each moves by at most 1/2, so a difference of these is within
        `1 + float_error` of the true difference.
    float_error : float
        See `RELATIVE_FLOAT_ERROR`.
    max_difference : int
        An upper bound of the differences of `int_values`.
    dtype : numpy.dtype
        The smallest signed integer type that holds the differences and thresholds.
    is_on_grid : ndarray of shape (feature_count,), dtype bool
        The features on which the integer tier decides the radius test without error. They are
        exactly on the grid, or so close that rounding to it moves no distance across the radius, or
        corrected. Their `float_values` are integers.
    magnification : Magnification or None
        How the corrections are encoded, if there are any.
    exact_int_values : ndarray like `int_values`
        The values of exact batches: `int_values` plus any corrections. If a corrected table is
        entirely on the grid, all batches use these, and `int_values` is the same array.
    max_correction : int
        The most by which a difference of those exceeds or falls short of the grid's.
    uses_sentinels : ndarray of shape (feature_count,), dtype bool
    """

    def __init__(self, statistics: FeatureStatistics, radius: float, power: int | None) -> None:
        self.statistics = statistics
        self.config = statistics.config
        self.radius = to_fraction(radius)
        table = statistics.table
        self.magnification: Magnification | None = None
        self.max_correction = 0
        if self.radius == 0:
            self.scale_factor = Fraction(1)
            self.is_on_grid = np.ones(table.n_features, dtype=bool)
            self.float_values = statistics.compute_ranks()
            numeric_range = int(self.float_values.values.max(initial=1))
            self.float_error = RELATIVE_FLOAT_ERROR * numeric_range
            capacity = MAX_INT16_DIFFERENCE
        else:
            units = choose_units(statistics, self.radius, power)
            numeric_range = self._apply_units(units)
            capacity = units.capacity
        radius_cap = Fraction(4 * numeric_range * table.n_features)
        self.exact_scaled_radius = min(self.radius * self.scale_factor, radius_cap)
        self.scaled_radius = float(self.exact_scaled_radius)

        self.uses_sentinels = np.zeros(table.n_features, dtype=bool)
        self.max_difference = numeric_range
        categorical_features = np.flatnonzero(statistics.is_nominal_or_missing)
        if len(categorical_features):
            self._encode_categories(categorical_features, numeric_range, capacity)
        self._has_sentinels = bool(self.uses_sentinels.any())
        self._has_matching_sentinels = statistics.missing_matches and statistics.has_missing.any()
        self._has_nominal_sentinels = bool((self.uses_sentinels & table.is_nominal).any())

        self.dtype = np.min_scalar_type(-self.max_difference - _THRESHOLD_HEADROOM)
        self.int_values = self.float_values.round_to_integers(
            self.dtype, self.config.block_size // 8
        )
        self.exact_int_values = self.int_values
        if self.magnification:
            corrections = self.magnification.corrections.values
            self.exact_int_values = np.add(self.int_values, corrections, dtype=self.dtype)
            if self.is_on_grid.all():
                self.int_values = self.exact_int_values
        self._distinct_counts: dict[int, int] = {}

    def _apply_units(self, units: Units) -> int:
        """Scale the numeric values. Return an upper bound of their differences."""
        self.scale_factor = scale_factor = units.scale_factor
        self.is_on_grid = units.is_on_grid
        self.magnification = units.magnification
        self.float_values = self.statistics.scale_values(scale_factor, units.is_on_grid)
        full_range = math.ceil(self.statistics.max_difference * scale_factor)
        self.float_error = RELATIVE_FLOAT_ERROR * full_range
        numeric_range = math.ceil(units.max_difference * scale_factor)
        if units.gap_limit:
            features, max_gap = units.gap_limit
            self.float_values = self.float_values.shorten_gaps(
                features, float(max_gap * scale_factor), self.config.chunk_size
            )
        if units.magnification:
            self.max_correction = units.magnification.corrections.max_difference
        return numeric_range + self.max_correction

    def _encode_categories(self, features: Array, numeric_range: int, max_value: int) -> None:
        """Encode the nominal and missing values of `features`, using no value above `max_value`."""
        statistics = self.statistics
        values = statistics.table.values[:, features]
        is_nominal = statistics.table.is_nominal[features]
        spacing = math.floor(self.scaled_radius) + _CATEGORY_MARGIN
        category_counts = np.where(is_nominal, statistics.maxima[features], 0) + 1
        missing_values = np.where(is_nominal, category_counts * spacing, numeric_range + spacing)

        uses_sentinels = statistics.has_missing[features] & statistics.missing_matches
        uses_sentinels |= is_nominal & (missing_values > max_value)
        uses_sentinels |= self.radius >= 1

        spaced_categories = values * np.where(is_nominal, spacing, 0)
        categories = np.where(uses_sentinels, _MISSING_SENTINEL - 1 - values, spaced_categories)
        encoded = np.where(is_nominal, categories, self.float_values.get_columns(features).T)
        encoded_missing = np.where(uses_sentinels, _MISSING_SENTINEL, missing_values)
        encoded = np.where(np.isnan(values), encoded_missing, encoded)

        sentinel_ranges = np.where(is_nominal, category_counts, numeric_range) + 1
        ranges = np.where(uses_sentinels, sentinel_ranges, missing_values)
        self.float_values = self.float_values.replace_columns(features, encoded)
        self.uses_sentinels[features] = uses_sentinels
        self.max_difference = max(numeric_range, int(ranges.max()))

    def compute_differences(
        self, x_values: Array, y_values: Array, uses_sentinels: bool, out: Array | None = None
    ) -> Array:
        """Compute the differences between encoded values.

        Parameters
        ----------
        x_values, y_values : ndarray
            Elements of `int_values`, or of `float_values`, that broadcast together.
        uses_sentinels : bool
            Whether any of their features uses sentinels.
        out : ndarray, optional
            A buffer that may receive the result. It may be `x_values`.

        Returns
        -------
        ndarray of the broadcast shape and the same dtype
            In fixed-point units.
        """
        if uses_sentinels:
            return self._compute_sentinel_differences(x_values, y_values, out)
        differences: Array = np.subtract(x_values, y_values, out=out)
        return np.abs(differences, out=differences)

    def _compute_sentinel_differences(
        self, x_values: Array, y_values: Array, out: Array | None
    ) -> Array:
        # The masks are multiplied in the values' dtype, because numpy is slow with mixed dtypes.
        is_numeric = [(values >= 0).astype(values.dtype) for values in (x_values, y_values)]
        mismatches = None
        if self._has_nominal_sentinels or not self.statistics.missing_matches:
            mismatches = self.compute_nominal_differences(x_values, y_values)
        differences = self.compute_differences(x_values, y_values, uses_sentinels=False, out=out)
        # Where both values are numbers, the result is their difference, and elsewhere the mismatch.
        if mismatches is None:
            for mask in is_numeric:
                differences *= mask
            return differences
        are_both_numeric = np.multiply(*is_numeric)
        differences *= are_both_numeric
        are_both_numeric *= mismatches
        mismatches -= are_both_numeric
        differences += mismatches
        return differences

    def compute_nominal_differences(
        self, x_values: Array, y_values: Array, out: Array | None = None
    ) -> Array:
        """Apply `compute_differences` to the sentinels of nominal features, in fewer passes."""
        is_mismatch = self.find_mismatches(x_values, y_values)
        differences = np.empty(is_mismatch.shape, x_values.dtype) if out is None else out
        np.copyto(differences, is_mismatch.view(np.int8))
        if self.scale_factor != 1:
            is_float = differences.dtype.kind == "f"
            differences *= float(self.scale_factor) if is_float else round(self.scale_factor)
        return differences

    def find_mismatches(self, x_values: Array, y_values: Array) -> Array:
        """Return, in a work buffer, where the sentinels of nominal features have difference 1."""
        shape = np.broadcast(x_values, y_values).shape
        is_mismatch: Array = get_work_array("mismatch", shape, bool)
        np.not_equal(x_values, y_values, out=is_mismatch)
        if self._has_matching_sentinels:
            is_mismatch &= x_values != _MISSING_SENTINEL
            is_mismatch &= y_values != _MISSING_SENTINEL
        return is_mismatch

    def compute_float_differences(self, x: Array, y: Array, features: Array) -> Array:
        """Compute the difference of each pair on the corresponding feature.

        Parameters
        ----------
        x, y, features : ndarray of integers
            Indices that broadcast together.

        Returns
        -------
        ndarray of the broadcast shape, dtype float64
            In fixed-point units, within `float_error`.
        """
        x_values = self.float_values.get_elements(x, features)
        y_values = self.float_values.get_elements(y, features)
        return self.compute_differences(x_values, y_values, self._has_sentinels)

    def bound_float_error(self, features: Array) -> float:
        """Return a `float_error` for only `features`, which is smaller if they are all narrow."""
        return self.float_error * float(self.statistics.relative_ranges.take(features).max())

    def count_distinct_values(self, features: Array) -> Array:
        """Return the number of distinct `int_values` of each of `features`, in the same shape."""
        for feature in set(features.tolist()) - self._distinct_counts.keys():
            sorted_values = np.sort(self.int_values[:, feature])
            self._distinct_counts[feature] = len(find_run_starts(sorted_values))
        return np.array([self._distinct_counts[feature] for feature in features.tolist()])

    def get_exact_mask(self, features: Array, is_subset_exact: bool) -> Array:
        """Return which of `features` go into exact batches, as a boolean array of that shape.

        `is_subset_exact` says whether the partial distances that they extend have no error.
        """
        is_on_grid: Array = self.is_on_grid[features]
        return is_on_grid & (is_subset_exact and has_enough_grid_features(is_on_grid))

    def split_into_batches(
        self, features: Array, is_subset_exact: bool, max_size: int
    ) -> list[FeatureBatch]:
        """Group `features` into batches of at most `max_size` that need the same kind of test.

        See `get_exact_mask` for `is_subset_exact`.
        """
        indices_by_kind = {0: np.arange(len(features))}
        if is_subset_exact or self._has_sentinels:
            kinds = (
                self.get_exact_mask(features, is_subset_exact) + 2 * self.uses_sentinels[features]
            )
            indices_by_kind = {
                kind: (kinds == kind).nonzero()[0]
                for kind in np.bincount(kinds).nonzero()[0].tolist()
            }
        batches = []
        for kind, kind_indices in indices_by_kind.items():
            uses_sentinels, is_exact = map(bool, divmod(kind, 2))
            for block in iter_slices(len(kind_indices), max_size):
                indices = kind_indices[block]
                batches.append(
                    FeatureBatch(self, features[indices], indices, is_exact, uses_sentinels)
                )
        return batches


@dataclass(frozen=True)
class FeatureBatch:
    """Features that one vectorized call tests.

    Attributes
    ----------
    quantized : QuantizedTable
    features : ndarray of shape (batch_size,), dtype intp
    candidate_indices : ndarray of shape (batch_size,), dtype intp
        The index of each feature in the array that was split.
    is_exact : bool
        Whether the integer tier decides every pair.
    uses_sentinels : bool
    """

    quantized: QuantizedTable
    features: Array
    candidate_indices: Array
    is_exact: bool
    uses_sentinels: bool

    @cached_property
    def padded_features(self) -> Array:
        """`features`, with the last one repeated up to a multiple of `WORD_SIZE`."""
        padded_size = divide_rounding_up(len(self.features), WORD_SIZE) * WORD_SIZE
        return self.features.take(np.arange(padded_size), mode="clip")

    @cached_property
    def values_by_sample(self) -> Array:
        """The integer values, of shape (sample_count, len(padded_features))."""
        values = self._table_values
        features = self.padded_features
        if len(features) < _MIN_SLICED_RUN_LENGTH:
            return values.take(features, axis=1)
        run_starts = find_run_starts(features - np.arange(len(features)))
        if len(features) < _MIN_SLICED_RUN_LENGTH * len(run_starts):
            return values.take(features, axis=1)
        run_lengths = compute_run_lengths(run_starts, len(features))
        runs = zip(features[run_starts].tolist(), run_lengths, strict=True)
        return np.concatenate([values[:, start : start + length] for start, length in runs], axis=1)

    @cached_property
    def values_by_feature(self) -> Array:
        """The integer values, of shape (batch_size, sample_count)."""
        return np.ascontiguousarray(self._table_values.T[self.features])

    def compute_differences(
        self, x_values: Array, y_values: Array, out: Array | None = None
    ) -> Array:
        """Apply `QuantizedTable.compute_differences` to values of this batch."""
        if self.uses_sentinels and self._is_nominal:
            return self.quantized.compute_nominal_differences(x_values, y_values, out)
        return self.quantized.compute_differences(x_values, y_values, self.uses_sentinels, out)

    @property
    def _table_values(self) -> Array:
        return self.quantized.exact_int_values if self.is_exact else self.quantized.int_values

    @cached_property
    def _is_nominal(self) -> bool:
        return bool(self.quantized.statistics.table.is_nominal.take(self.features).all())
