"""Per-feature statistics, which do not depend on the radius or the metric."""

import math
from fractions import Fraction
from functools import cached_property

import numpy as np

from nrsref.fast.arrays import Array, iter_slices
from nrsref.fast.config import EngineConfig
from nrsref.fast.distance.corrections import GridCorrections, find_corrections
from nrsref.fast.distance.exact import RationalColumns, has_short_decimals
from nrsref.fast.distance.grids import COMMON_DENOMINATOR, find_denominators, is_divisor
from nrsref.fast.distance.scaling import RELATIVE_FLOAT_ERROR, ScaledValues
from nrsref.table import DecisionTable

_MAX_RELATIVE_OFFSET = 2.0**10
# Between these, neither a range nor a scale factor divided by it overflows or is subnormal.
_MIN_RANGE = 1e-290
_MAX_RANGE = 1e290
# Up to this many ranges from 0, subtracting the minimum loses at most 3 bits.
_MAX_NORMALIZED_OFFSET = 8
_MAX_SHORT_DECIMAL_PLACES = 15


def _sort_rows(rows: Array) -> tuple[Array, Array]:
    """Sort each row of a finite float64 matrix. Return the flat indices and the sorted values.

    Sorting floats whose last bits hold their index is several times faster than `argsort`.
    """
    row_count, length = rows.shape
    index_mask = (1 << length.bit_length()) - 1
    keys = rows.view(np.int64) & ~index_mask
    keys |= np.arange(length)
    keys.view(np.float64).sort(axis=1)
    row_offsets = length * np.arange(row_count)[:, None]
    flat_order = np.bitwise_and(keys, index_mask, out=keys)
    flat_order += row_offsets
    sorted_rows = rows.take(flat_order)
    # Values that differ only in those bits may be out of order.
    (indices,) = (sorted_rows[:, 1:] < sorted_rows[:, :-1]).any(axis=1).nonzero()
    flat_order[indices] = rows[indices].argsort(axis=1) + row_offsets[indices]
    sorted_rows[indices] = rows.take(flat_order[indices])
    return flat_order, sorted_rows


class FeatureStatistics:
    """The range, kind and grid of each feature. Systems with different radii can share it.

    Parameters
    ----------
    table : DecisionTable
    scale : {"minmax", "robust", "none"}
    missing : {"value", "match", "drop"}
    config : EngineConfig

    Attributes
    ----------
    maxima : ndarray of shape (feature_count,), dtype float64
        The largest value, or category code, that is not missing.
    has_missing, is_nominal_or_missing : ndarray of shape (feature_count,), dtype bool
    is_informative : ndarray of shape (feature_count,), dtype bool
        Whether some pair has a nonzero difference.
    rational_columns : RationalColumns
        The exact tier.
    """

    def __init__(
        self, table: DecisionTable, scale: str, missing: str, config: EngineConfig
    ) -> None:
        self.table = table
        self.config = config
        self.is_scaled = scale != "none"
        self.missing_matches = missing == "match"

        minima = table.values.min(axis=0)
        maxima = table.values.max(axis=0)
        self.has_missing: Array = np.isnan(minima)
        if self.has_missing.any():
            minima = np.fmin.reduce(table.values)
            maxima = np.fmax.reduce(table.values)
        is_all_missing = np.isnan(minima)
        minima[is_all_missing] = maxima[is_all_missing] = 0
        self._minima = minima
        self.maxima = maxima

        self.is_nominal_or_missing: Array = self.has_missing | table.is_nominal
        self.is_informative: Array = maxima > minima
        if not self.missing_matches:
            self.is_informative |= self.has_missing & ~is_all_missing
        self._is_varying_numeric = (maxima > minima) & ~table.is_nominal

        with np.errstate(over="ignore", invalid="ignore"):
            self._ranges = np.where(self._is_varying_numeric, maxima - minima, 1.0)
            relative_offsets = np.maximum(np.abs(minima), np.abs(maxima)) / self._ranges
        is_accurate = relative_offsets <= _MAX_RELATIVE_OFFSET
        is_accurate &= (self._ranges > _MIN_RANGE) & (self._ranges < _MAX_RANGE)
        self._is_well_conditioned = self._is_varying_numeric & is_accurate
        self._ill_conditioned_features = np.flatnonzero(self._is_varying_numeric & ~is_accurate)
        divisors = np.where(is_accurate & self.is_scaled, self._ranges, 1.0)
        self._factors = np.where(self._is_well_conditioned, 1 / divisors, 0.0)

        self._corrections: dict[int, GridCorrections | None] = {}
        self.rational_columns = RationalColumns(
            table,
            self._minima,
            self.is_nominal_or_missing,
            is_scaled=self.is_scaled,
            missing_matches=self.missing_matches,
            config=config,
        )

    @cached_property
    def max_difference(self) -> Fraction:
        """The largest possible difference, within `RELATIVE_FLOAT_ERROR`. It is never 0."""
        if self.is_scaled:
            return Fraction(1)
        ranges = [Fraction(self._ranges[self._is_well_conditioned].max(initial=0.0))]
        ranges += self._ill_conditioned_ranges
        if self.is_nominal_or_missing.any():
            ranges.append(Fraction(1))
        return max(ranges) or Fraction(1)

    @cached_property
    def relative_ranges(self) -> Array:
        """Each feature's numeric range divided by `max_difference`, as float64."""
        if self.is_scaled:
            return self._is_varying_numeric.astype(np.float64)
        ranges = np.zeros(self.table.n_features)
        if self._is_well_conditioned.any():
            inverse = float(1 / self.max_difference)
            np.multiply(self._ranges, inverse, out=ranges, where=self._is_well_conditioned)
        ranges[self._ill_conditioned_features] = [
            float(exact_range / self.max_difference) for exact_range in self._ill_conditioned_ranges
        ]
        return ranges

    @cached_property
    def _ill_conditioned_ranges(self) -> list[Fraction]:
        columns = map(self.rational_columns.get_column, self._ill_conditioned_features.tolist())
        return [Fraction(max(numerators), denominator) for numerators, denominator in columns]

    def bound_error_growth(self, feature_count: int, power: int) -> float:
        """Bound the error of a distance on `feature_count` features, relative to a difference's.

        By Minkowski's inequality, it is at most the p-norm of the differences' errors. Each of
        those is proportional to the feature's range.
        """
        return math.pow(min(feature_count, self._total_relative_range), 1 / power)

    @cached_property
    def _total_relative_range(self) -> float:
        return max(float(self.relative_ranges.sum()), 1)

    def scale_values(self, scale_factor: Fraction, is_on_grid: Array) -> ScaledValues:
        """Convert the numeric values to fixed-point units, with each feature's minimum at 0.

        `scale_factor` is the number of units in a distance of 1. The features in the boolean vector
        `is_on_grid` are rounded to integers.
        """
        # Without a well-conditioned feature, scale_factor may overflow a float.
        float_factor = float(scale_factor) if self._is_well_conditioned.any() else 0.0
        scaled_values = ScaledValues(
            self.table.values,
            self._minima,
            self._factors * float_factor,
            is_on_grid & self._is_varying_numeric,
        )
        features = self._ill_conditioned_features
        if not len(features):
            return scaled_values

        columns = self.rational_columns.scale_columns(features, scale_factor)
        return scaled_values.replace_columns(features, columns.T)

    def normalize_columns(self, features: Array) -> Array:
        """Scale numeric features to [0, 1], whatever the option `scale` is.

        Parameters
        ----------
        features : ndarray of shape (column_count,), dtype intp

        Returns
        -------
        ndarray of shape (column_count, sample_count), dtype float64
            NaN where a value is missing. The error is below 2^-47: no operand is more than 9
            ranges from 0, or else the feature is scaled exactly and rounded once.
        """
        values = self.table.values.T[features]
        minima = self._minima[features]
        ranges = self._ranges[features]
        with np.errstate(over="ignore", invalid="ignore"):
            columns: Array = (values - minima[:, None]) / ranges[:, None]
            has_large_offset = np.abs(minima) > _MAX_NORMALIZED_OFFSET * ranges
        needs_exact_scaling = has_large_offset | ~self._is_well_conditioned[features]
        for index in np.flatnonzero(needs_exact_scaling).tolist():
            numerators, _ = self.rational_columns.get_column(int(features[index]))
            maximum = max(numerators) or 1
            quotients = [numerator / maximum for numerator in numerators]
            columns[index] = np.where(np.isnan(values[index]), np.nan, quotients)
        return columns

    def compute_ranks(self) -> ScaledValues:
        """Replace each value by its index among the sorted distinct values of its feature."""
        sample_count, feature_count = self.table.values.shape
        ranks = np.empty((sample_count, feature_count))
        for features in iter_slices(feature_count, self.config.chunk_size // sample_count):
            columns = np.ascontiguousarray(self.table.values.T[features])
            if self.has_missing.any():
                np.fmin(columns, self.maxima[features, None], out=columns)
            flat_order, sorted_values = _sort_rows(columns)
            is_increase = sorted_values[:, 1:] > sorted_values[:, :-1]
            sorted_ranks = np.zeros(columns.shape, dtype=np.int32)
            np.cumsum(is_increase, axis=1, dtype=np.int32, out=sorted_ranks[:, 1:])
            flat_ranks = np.empty(columns.size, dtype=np.int32)
            flat_ranks[flat_order] = sorted_ranks
            ranks[:, features] = flat_ranks.reshape(columns.shape).T
        return ScaledValues.from_scaled(ranks)

    @cached_property
    def grid_denominators(self) -> Array:
        """The result of `find_denominators`: each feature's grid, up to the error of its floats."""
        values = ScaledValues(
            self.table.values, self._minima, self._factors, np.zeros_like(self.has_missing)
        )
        ranges = np.where(self._is_well_conditioned, self._ranges, 0) * self._factors
        denominators = find_denominators(values, ranges, self.config.chunk_size)
        if len(self._ill_conditioned_features):
            features = self._ill_conditioned_features
            denominators[features] = self._get_small_denominators(features)
        return denominators

    @cached_property
    def long_grid_features(self) -> Array:
        """The features with a grid whose decimals are too long to prove that they are on it.

        With k decimal places, a value that is not a multiple of 1/d is at least 10^-k / d from one,
        in the table's units before or after scaling. That suffices if it exceeds the float error.
        """
        features = np.flatnonzero(self.grid_denominators * self._is_well_conditioned)
        if not len(features):
            return features
        errors = RELATIVE_FLOAT_ERROR * self._ranges[features] * self.grid_denominators[features]
        magnitudes = np.maximum(-self._minima[features], self.maxima[features])
        max_places = np.minimum(-np.log10(errors), _MAX_SHORT_DECIMAL_PLACES - np.log10(magnitudes))
        places = np.minimum(np.ceil(max_places) - 1, _MAX_SHORT_DECIMAL_PLACES).astype(int)
        is_short = places >= 0
        powers = (10 ** np.maximum(places, 0)).astype(np.float64)
        for rows in iter_slices(self.table.n_samples, self.config.chunk_size // len(powers)):
            values = self.table.values[rows]
            if len(features) < values.shape[1]:
                values = values.take(features, axis=1)
            if self.has_missing.any():
                values = np.nan_to_num(values)
            is_short &= has_short_decimals(values, powers)
            if not is_short.any():
                break
        return features.compress(~is_short)

    @cached_property
    def exact_denominators(self) -> Array:
        """`grid_denominators`, but 0 for the features that are not exactly on their grid."""
        denominators = self.grid_denominators.copy()
        features = self.long_grid_features
        denominators[features] = self._get_small_denominators(features)
        return denominators

    def get_corrections(self, multiple: int) -> GridCorrections | None:
        """Return `find_corrections` for the features on the grid of 1 / `multiple`, cached."""
        if multiple not in self._corrections:
            is_on_grid = is_divisor(self.grid_denominators, multiple) & self._is_well_conditioned
            factors = self._factors * is_on_grid * multiple
            values = ScaledValues(self.table.values, self._minima, factors, is_on_grid)
            maxima = self.maxima if self.is_scaled else None
            # The values of an ill-conditioned feature may overflow, and count as missing.
            with np.errstate(over="ignore", invalid="ignore"):
                corrections = find_corrections(values, maxima, multiple, self.config.chunk_size)
            self._corrections[multiple] = corrections
        return self._corrections[multiple]

    def _get_small_denominators(self, features: Array) -> list[int]:
        """Return the exact denominator of each of `features`, or 0 if it is too large."""
        return [
            denominator if denominator <= COMMON_DENOMINATOR else 0
            for denominator in self.rational_columns.get_denominators(features)
        ]
