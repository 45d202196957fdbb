"""Distances that are compared with each other, not with a radius: as floats, and exactly."""

import math
from functools import cached_property, lru_cache

import numpy as np

from nrsref.fast.arrays import Array, get_work_array
from nrsref.fast.distance.scaling import RELATIVE_FLOAT_ERROR
from nrsref.fast.distance.statistics import FeatureStatistics
from nrsref.scorer import Subset

# Numbers lie in [0, 1], so a larger difference involves a category or a missing cell.
_CATEGORY_SPACING = 3
_MAX_NUMERIC_DIFFERENCE = 2
# Below this, a power may have underflowed.
_MIN_ACCURATE_POWER = 2.0**-1000


class PoweredDistances:
    """Minkowski distances raised to the power p, or Chebyshev distances.

    Floats are in units of `statistics.max_difference`, so no term exceeds 1.

    Parameters
    ----------
    statistics : FeatureStatistics
    power : int or None
        None for the Chebyshev metric.

    Attributes
    ----------
    combine : ufunc
        Adds a feature's term to a distance.
    find_equal_rows : callable
        Takes a subset, and returns for each sample the first one that equals it on the subset.
    """

    def __init__(self, statistics: FeatureStatistics, power: int | None) -> None:
        self.statistics = statistics
        self.combine: np.ufunc = np.maximum if power is None else np.add
        self.find_equal_rows = lru_cache(1)(self._find_equal_rows)
        self._power = power or 1
        unit = statistics.max_difference
        self._values = statistics.scale_values(1 / unit, np.zeros_like(statistics.has_missing))
        self._category_difference = float(1 / unit) if unit > 1 else 1.0
        self._get_subset_coordinates = lru_cache(1)(
            lambda subset: self.get_coordinates(np.array(subset, dtype=np.intp))
        )

    def get_coordinates(self, features: Array) -> Array:
        """Return the values of `features`, whose differences `to_terms` takes.

        Returns
        -------
        ndarray of shape (len(features), sample_count), dtype float64
            A missing cell is one more category, or NaN if it matches every value.
        """
        coordinates = self._values.get_columns(features)
        table = self.statistics.table
        for index in np.flatnonzero(self.statistics.is_nominal_or_missing[features]).tolist():
            values = table.values[:, features[index]]
            if table.is_nominal[features[index]]:
                coordinates[index] = values * _CATEGORY_SPACING
            missing_coordinate = np.nan if self.statistics.missing_matches else -_CATEGORY_SPACING
            coordinates[index, np.isnan(values)] = missing_coordinate
        return coordinates

    def to_terms(self, differences: Array, features: Array) -> None:
        """Convert signed differences of coordinates, in place, to terms of the distance.

        Parameters
        ----------
        differences : ndarray of any shape, dtype float64
        features : ndarray of integers
            The features that occur in `differences`.
        """
        if self.statistics.is_nominal_or_missing.take(features).any():
            np.fmax(np.abs(differences, out=differences), 0, out=differences)
            np.putmask(
                differences, differences > _MAX_NUMERIC_DIFFERENCE, self._category_difference
            )
        elif self._power % 2:
            np.abs(differences, out=differences)
        if self._power > 1:
            differences **= self._power

    def compute_rows(self, rows: Array, subset: Subset) -> Array:
        """Compute the float distances of `rows` from all samples under `subset`.

        Returns
        -------
        ndarray of shape (row_count, sample_count), dtype float64
            A work array, which the thread's next call overwrites.
        """
        shape = (len(rows), self.statistics.table.n_samples)
        distances = get_work_array("subset_distances", shape, np.float64)
        distances.fill(0)
        terms = get_work_array("subset_terms", shape, np.float64)
        for feature, column in zip(subset, self._get_subset_coordinates(subset), strict=True):
            self.to_terms(np.subtract(column[rows, None], column, out=terms), np.array(feature))
            self.combine(distances, terms, out=distances)
        return distances

    def bound_ties(self, distances: Array, feature_count: int) -> tuple[Array, Array]:
        """Bound the floats whose exact order against `distances` is unknown.

        By the triangle inequality, a root is off by at most the sum of the differences' errors. The
        roundings of the arithmetic are far smaller, and fit into the slack of that error bound.

        Parameters
        ----------
        distances : ndarray of shape (count,), dtype float64
        feature_count : int
            The size of the subset.

        Returns
        -------
        lower_limits, upper_limits : ndarray of shape (count,), dtype float64
        """
        exponent = 1 / self._power
        underflow_error = (feature_count * _MIN_ACCURATE_POWER) ** exponent
        margin = 2 * (feature_count * RELATIVE_FLOAT_ERROR + underflow_error)
        roots = distances**exponent
        # The cap keeps the limit finite, and is above every distance.
        max_root = (feature_count + 1) ** exponent
        return (
            np.maximum(roots - margin, 0) ** self._power,
            np.minimum(roots + margin, max_root) ** self._power,
        )

    def compute_exact_keys(self, x: Array, y: Array, subset: Subset, features: Array) -> Array:
        """Compute integers that order pairs as their exact distances do.

        Parameters
        ----------
        x, y : ndarray of shape (pair_count,), dtype intp
        subset : tuple of int
        features : ndarray of shape (pair_count,), dtype intp
            The feature that each pair adds to `subset`. Only pairs that share it are comparable.

        Returns
        -------
        ndarray of shape (pair_count,), dtype int64 or object
        """
        compute_differences = self.statistics.rational_columns.compute_differences
        numerators, denominators = compute_differences(x, y, features)
        terms = []
        for feature in subset:
            differences, (denominator,) = compute_differences(x, y, np.array([feature]))
            # Omitting the features on which all pairs agree keeps the common multiple small.
            if differences.any():
                terms.append((differences, int(denominator)))
        if not terms:
            return numerators

        multiple = math.lcm(*(denominator for _, denominator in terms))
        # Every difference is below twice `max_difference`, which is rounded.
        max_numerator = math.ceil(2 * self.statistics.max_difference + 1) * int(denominators.max())
        max_key = (len(terms) + 1) * (max_numerator * multiple) ** self._power
        dtype = np.int64 if max_key < 2**63 else object
        subset_keys = self.combine.reduce(
            [
                (differences.astype(dtype) * (multiple // denominator)) ** self._power
                for differences, denominator in terms
            ]
        )
        keys: Array = self.combine(
            subset_keys * denominators.astype(dtype) ** self._power,
            (numerators.astype(dtype) * multiple) ** self._power,
        )
        return keys

    def split_groups(self, groups: Array, features: Array) -> Array:
        """Split groups of samples by their values on each of `features` in turn.

        Parameters
        ----------
        groups : ndarray of shape (sample_count,), dtype intp
            Labels below sample_count.
        features : ndarray of shape (feature_count,), dtype intp

        Returns
        -------
        ndarray of shape (feature_count, sample_count), dtype intp
            For each sample, the first one of the same group and value.
        """
        sample_count = len(groups)
        keys = self._ranks[features] + groups * (sample_count + 1)
        # With the index as the last digit, a plain sort is stable, and gives the order too.
        keys = keys * sample_count + np.arange(sample_count)
        keys.sort(axis=1)
        keys, order = np.divmod(keys, sample_count)
        is_first = np.ones(keys.shape, dtype=bool)
        is_first[:, 1:] = keys[:, 1:] != keys[:, :-1]
        first_samples = order[is_first].take(is_first.cumsum() - 1).reshape(keys.shape)
        result: Array = np.empty_like(order)
        np.put_along_axis(result, order, first_samples, axis=1)
        return result

    def _find_equal_rows(self, subset: Subset) -> Array:
        groups = np.zeros(self.statistics.table.n_samples, dtype=np.intp)
        for feature in subset:
            (groups,) = self.split_groups(groups, np.array([feature]))
        return groups

    @cached_property
    def _ranks(self) -> Array:
        """Value ranks of shape (feature_count, sample_count), with sample_count where missing."""
        table = self.statistics.table
        ranks = self.statistics.compute_ranks().values
        ranks[np.isnan(table.values)] = table.n_samples
        return np.ascontiguousarray(ranks.T, dtype=np.int32)
