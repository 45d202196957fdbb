"""`ScaledTable`: the table as a user's granulation sees it."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from nrsref.fast import FeatureStatistics
from nrsref.fast.arrays import Array

_MAX_EXACT_INTEGER = 2**53


class _GapColumn(NamedTuple):
    """One feature, on which the gap of two numbers is `abs(u - v) / divisor`."""

    array: Array
    cells: list[float]
    divisor: float
    is_nominal: bool


class ScaledTable:
    """A table after the options `scale`, `missing` and `discretize`. nrsref creates it.

    `gap` and `gaps` give identical floats. For cells of up to 15 digits, that is the exact gap,
    rounded once, so the gap of 0.1 and 0.4 equals 0.3. A difference of `values` may not.

    Parameters
    ----------
    statistics : FeatureStatistics
        The fast engine's description of the table.

    Attributes
    ----------
    samples : range
        The sample indices.
    names : tuple of str
        The feature names.
    is_nominal : ndarray of shape (feature_count,), dtype bool
    labels : ndarray of shape (sample_count,), dtype intp
        The class index of each sample.
    """

    def __init__(self, statistics: FeatureStatistics) -> None:
        table = statistics.table
        self.samples = range(table.n_samples)
        self.names = table.names
        self.is_nominal = table.is_nominal
        self.labels = table.labels
        self._statistics = statistics
        self._missing_gap = 0.0 if statistics.missing_matches else 1.0
        self._columns: dict[int, _GapColumn] = {}

    @cached_property
    def values(self) -> Array:
        """The scaled cells, as read-only float64 of shape (sample_count, feature_count).

        A nominal cell is the index of its category, and a missing cell is NaN.
        """
        values: Array = self._statistics.table.values.copy(order="F")
        if self._statistics.is_scaled:
            numeric_features = np.flatnonzero(~self.is_nominal)
            values[:, numeric_features] = self._statistics.normalize_columns(numeric_features).T
        values.setflags(write=False)
        return values

    def gap(self, x: int, y: int, feature: int) -> float:
        """Return how far apart two samples are on one feature.

        Parameters
        ----------
        x, y : int
            Sample indices.
        feature : int

        Returns
        -------
        float
            The absolute difference of two numbers. For categories and missing cells, 0 or 1.
        """
        _, cells, divisor, is_nominal = self._columns.get(feature) or self._add_column(feature)
        u = cells[x]
        v = cells[y]
        if u != u or v != v:
            return self._missing_gap if u == u or v == v else 0.0
        return float(u != v) if is_nominal else abs(u - v) / divisor

    def gaps(self, rows: Array, feature: int) -> Array:
        """Return the `gap` between each of some samples and every sample.

        Parameters
        ----------
        rows : ndarray of shape (row_count,), dtype intp
        feature : int

        Returns
        -------
        ndarray of shape (row_count, sample_count), dtype float64
        """
        array, _, divisor, is_nominal = self._columns.get(feature) or self._add_column(feature)
        with np.errstate(over="ignore"):
            gaps: Array = array[rows, None] - array
        np.abs(gaps, out=gaps)
        if is_nominal:
            np.sign(gaps, out=gaps)
        else:
            gaps /= divisor
        if not self._statistics.has_missing[feature]:
            return gaps
        is_missing = np.isnan(array)
        missing_gaps = self._missing_gap * (is_missing[rows, None] ^ is_missing)
        return np.where(np.isnan(gaps), missing_gaps, gaps)

    def _add_column(self, feature: int) -> _GapColumn:
        """Convert `feature` to integers over a divisor, if float64 holds them exactly."""
        array = self.values[:, feature]
        divisor = 1.0
        if not self.is_nominal[feature]:
            numerators, denominator = self._statistics.rational_columns.get_column(int(feature))
            if max(denominator, *numerators) <= _MAX_EXACT_INTEGER:
                array = np.where(np.isnan(array), np.nan, numerators)
                divisor = float(denominator)
        column = _GapColumn(array, array.tolist(), divisor, bool(self.is_nominal[feature]))
        self._columns[feature] = column
        return column
