"""The fuzzy similarity relation of fuzzy-rough QuickReduct.

With each feature in units of its standard deviation, R_B(x, y) is 1 minus the Manhattan distance,
or 0 if that is negative.
"""

from fractions import Fraction
from functools import cached_property

import numpy as np

from nrsref.fast.arrays import Array, iter_slices
from nrsref.fast.dense import DenseNeighborhoodSystem
from nrsref.roots import compute_square_root
from nrsref.scorer import Subset

# Any distance above 1 gives the degree 0. Distinct categories are at least this far apart.
_CATEGORY_SPACING = 2
# Far above the error of a float distance near 1.
_SUPPORT_MARGIN = 1e-8


class VectorizedSimilaritySystem(DenseNeighborhoodSystem):
    """The granules of `FuzzySimilaritySystem`. It has the parameters of its base class."""

    @cached_property
    def coordinates(self) -> Array:
        """The values in standard deviations, as float64 of shape (sample_count, feature_count).

        Categories are spaced so that distinct ones have the similarity 0. A missing cell is one
        more category, or NaN if it matches every value.
        """
        table = self.statistics.table
        coordinates = table.values * np.where(table.is_nominal, _CATEGORY_SPACING, 0)
        numeric_features = np.flatnonzero(~table.is_nominal)
        for block in iter_slices(len(numeric_features), self.config.block_size // table.n_samples):
            columns = self.statistics.normalize_columns(numeric_features[block])
            known_counts = np.count_nonzero(~np.isnan(columns), axis=1, keepdims=True)
            means = np.nansum(columns, axis=1, keepdims=True) / np.maximum(known_counts, 1)
            squares = np.nansum(np.square(columns - means), axis=1, keepdims=True)
            deviations = np.sqrt(squares / np.maximum(known_counts - 1, 1))
            columns /= np.where(deviations > 0, deviations, 1)
            coordinates[:, numeric_features[block]] = columns.T
        if not self.statistics.missing_matches:
            np.nan_to_num(coordinates, copy=False, nan=-_CATEGORY_SPACING)
        return np.ascontiguousarray(coordinates)

    def to_differences(self, signed_differences: Array) -> Array:
        """Convert differences of `coordinates`, in place, to terms of the Manhattan distance.

        Parameters
        ----------
        signed_differences : ndarray of any shape, dtype float64

        Returns
        -------
        ndarray
            The same array.
        """
        np.abs(signed_differences, out=signed_differences)
        if self.statistics.missing_matches:
            np.fmax(signed_differences, 0, out=signed_differences)
        return signed_differences

    def compute_memberships(self, rows: Array, subset: Subset) -> Array:
        degrees = np.ones((len(rows), self.table.n_samples))
        for feature in subset:
            column = self.coordinates[:, feature].copy()
            degrees -= self.to_differences(column[rows, None] - column)
        # The support must be exact, so a degree that is near 0 is computed from fractions.
        for index, y in np.argwhere(np.abs(degrees) <= _SUPPORT_MARGIN).tolist():
            (degree,) = self._compute_exact_degrees(int(rows[index]), np.array([y]), subset)
            degrees[index, y] = max(float(degree), np.finfo(float).tiny) if degree > 0 else 0
        return np.maximum(degrees, 0, out=degrees)

    def compute_exact_memberships(self, x: int, subset: Subset) -> dict[int, Fraction]:
        members = self.granule(x, subset)
        degrees = self._compute_exact_degrees(x, members, subset)
        return dict(zip(members.tolist(), degrees, strict=True))

    def _compute_exact_degrees(self, x: int, samples: Array, subset: Subset) -> list[Fraction]:
        """Return 1 minus the distance from `x` of each of `samples`, which may be negative."""
        rational_columns = self.statistics.rational_columns
        degrees = [Fraction(1)] * len(samples)
        for feature in subset:
            arguments = (np.array([x]), samples, np.array([feature]))
            numerators, (denominator,) = rational_columns.compute_differences(*arguments)
            is_categorical, _ = rational_columns.compare_categories(*arguments)
            for index in np.flatnonzero(numerators).tolist():
                difference = Fraction(int(numerators[index]), int(denominator))
                unit = 1 if is_categorical[index] else self._get_exact_deviation(feature)
                degrees[index] -= difference / unit
        return degrees

    @cached_property
    def _exact_deviations(self) -> dict[int, Fraction]:
        return {}

    def _get_exact_deviation(self, feature: int) -> Fraction:
        """Return the standard deviation of the scaled `feature`, which has two known values."""
        if feature not in self._exact_deviations:
            numerators, denominator = self.statistics.rational_columns.get_column(feature)
            # A missing value has the numerator 0, so it adds to neither sum.
            count = int(np.count_nonzero(~np.isnan(self.statistics.table.values[:, feature])))
            squares = count * sum(value**2 for value in numerators) - sum(numerators) ** 2
            variance = Fraction(squares, count * (count - 1) * denominator**2)
            self._exact_deviations[feature] = compute_square_root(variance)
        return self._exact_deviations[feature]
