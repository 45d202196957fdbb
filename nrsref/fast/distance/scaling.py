"""The float tier: a table's values in fixed-point units."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from nrsref.fast.arrays import Array, get_work_array, iter_slices

RELATIVE_FLOAT_ERROR = 2.0**-39
"""The error bound of a float difference, relative to `FeatureStatistics.max_difference`.

A float is within 2^-53 of its shortest decimal, relatively. In a well-conditioned feature no value
is more than 2^10 ranges from 0, so a value, the minimum and the maximum are each off by at most
2^-43 ranges, and a scaled difference by less than 2^-40. The remaining factor of 2 covers the
roundings of the arithmetic. Ill-conditioned features are shifted exactly, and then scaled.
"""


@dataclass(frozen=True)
class ScaledValues:
    """The values `(values - offsets) * factors`, computed on demand to avoid a copy of the table.

    Attributes
    ----------
    values : ndarray of shape (sample_count, feature_count), dtype float64
    offsets, factors : ndarray of shape (feature_count,), dtype float64
    is_integer : ndarray of shape (feature_count,), dtype bool
        The features whose scaled values are rounded to integers, because they are on the grid.
    """

    values: Array
    offsets: Array
    factors: Array
    is_integer: Array

    @classmethod
    def from_scaled(cls, values: Array) -> ScaledValues:
        """Wrap float64 `values` of shape (sample_count, feature_count) that need no scaling."""
        feature_count = values.shape[1]
        is_integer = np.zeros(feature_count, dtype=bool)
        return cls(values, np.zeros(feature_count), np.ones(feature_count), is_integer)

    def get_elements(self, samples: Array, features: Array) -> Array:
        """Return the scaled value of each sample on the corresponding feature.

        Parameters
        ----------
        samples, features : ndarray of integers
            Indices that broadcast together.

        Returns
        -------
        ndarray of the broadcast shape, dtype float64
        """
        if not self.values.flags.c_contiguous:
            return self.scale_in_place(self.values[samples, features], features)
        # A flat `take` is faster than indexing with two arrays.
        indices = np.multiply(samples, len(self.offsets), dtype=np.intp) + features
        return self.scale_in_place(self.values.take(indices), features)

    def get_columns(self, features: Array | list[int]) -> Array:
        """Return all scaled values of `features`.

        Returns
        -------
        ndarray of shape (len(features), sample_count), dtype float64
        """
        features = np.asarray(features, dtype=np.intp)
        columns = np.ascontiguousarray(self.values.T[features])
        return self.scale_in_place(columns, features[:, None])

    def get_rows(self, rows: slice) -> Array:
        """Return the scaled values of `rows`, without the rounding of `is_integer`.

        Returns
        -------
        ndarray of shape (row_count, feature_count), dtype float64
            A work buffer, which the thread's next call overwrites.
        """
        values = self.values[rows]
        block = get_work_array("scaled_rows", values.shape, np.float64)
        np.subtract(values, self.offsets, out=block)
        block *= self.factors
        return block

    def round_to_integers(self, dtype: np.dtype[Any], max_block_size: int) -> Array:
        """Round all scaled values to `dtype`, converting `max_block_size` values at a time.

        Returns
        -------
        ndarray of shape (sample_count, feature_count)
            Each value is within 1/2 of the float.
        """
        rounded = np.empty(self.values.shape, dtype=dtype)
        for rows in iter_slices(len(rounded), max_block_size // len(self.offsets)):
            block = self.get_rows(rows)
            rounded[rows] = np.rint(block, out=block)
        return rounded

    def take_features(self, features: Array) -> ScaledValues:
        """Return a copy with only `features`, an array of indices."""
        arrays = (self.values, self.offsets, self.factors, self.is_integer)
        return ScaledValues(*(array.take(features, axis=-1) for array in arrays))

    def replace_columns(self, features: Array, scaled_values: Array) -> ScaledValues:
        """Return a copy in which some features have other values.

        Parameters
        ----------
        features : ndarray of shape (replaced_count,), dtype intp
        scaled_values : ndarray of shape (sample_count, replaced_count), dtype float64
            In fixed-point units.
        """
        result = ScaledValues(
            self.values.copy(), self.offsets.copy(), self.factors.copy(), self.is_integer
        )
        result.values[:, features] = scaled_values
        result.offsets[features] = 0
        result.factors[features] = 1
        return result

    def shorten_gaps(self, features: Array, max_gap: float, max_block_size: int) -> ScaledValues:
        """Return a copy in which neighboring values of `features` are at most `max_gap` apart.

        A difference keeps its value, up to one more rounding, unless it spans a longer gap. Then
        it is still at least `max_gap`.
        """
        columns = self.get_columns(features)
        for block in iter_slices(len(features), max_block_size // len(self.values)):
            order = columns[block].argsort(axis=1)
            sorted_columns = np.take_along_axis(columns[block], order, axis=1)
            excesses = np.maximum(np.diff(sorted_columns, axis=1) - max_gap, 0)
            sorted_columns[:, 1:] -= excesses.cumsum(axis=1)
            np.put_along_axis(columns[block], order, sorted_columns, axis=1)
        return self.replace_columns(features, columns.T)

    def scale_in_place(self, values: Array, features: Array) -> Array:
        """Scale and return the float64 `values`, whose `features` broadcast to them."""
        values -= self.offsets.take(features)
        values *= self.factors.take(features)
        if self._integer_count == len(self.is_integer):
            np.rint(values, out=values)
        elif self._integer_count:
            np.rint(values, out=values, where=self.is_integer.take(features))
        return values

    @cached_property
    def _integer_count(self) -> int:
        return int(np.count_nonzero(self.is_integer))
