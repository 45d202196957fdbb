"""fnsije's fuzzy decision FD: in floats with an error bound, and exactly on demand."""

import math
from fractions import Fraction
from functools import cache
from typing import NamedTuple

import numpy as np

from nrsref.fast.arrays import (
    UFUNC_BUFFER_SIZE,
    Array,
    find_run_starts,
    get_work_array,
    iter_slices,
)
from nrsref.fast.counting import costs
from nrsref.fast.counting.kdtree import KDTreePartition
from nrsref.fast.counting.request import LabelCounts
from nrsref.fast.distance.chebyshev import bound_radius_test_error
from nrsref.fast.system import VectorizedNeighborhoodSystem
from nrsref.progress import ProgressCallback

# Covers the rounding of a product of a count and a float.
_COUNT_BOUND_SLACK = 1 + 2.0**-40


class Memberships(NamedTuple):
    """Entries FD_j(y) of the fuzzy decision. Each array has shape (entry_count,)."""

    samples: Array
    labels: Array
    values: Array


class FuzzyDecision:
    """FD_j(y): the fraction of the memberships in y's fuzzy granule that belongs to class j.

    The granules are those on all features. A member has the degree 1 - its Chebyshev distance.

    Parameters
    ----------
    system : VectorizedNeighborhoodSystem
        It has the Chebyshev metric, and a radius λ below 1.
    class_counts : LabelCounts
        All counts under all features.

    Attributes
    ----------
    is_impure : ndarray of shape (sample_count,), dtype bool
        Whether a sample's granule has several classes. If not, FD is 1 for its class.
    error : float
        The error bound of a float membership.
    get_exact_membership : callable
        Takes y and j, returns FD_j(y) as a fraction, and caches it.
    """

    def __init__(self, system: VectorizedNeighborhoodSystem, class_counts: LabelCounts) -> None:
        self._system = system
        self._features = np.array(system.features, dtype=np.intp)
        self._quantized = system.predicate.quantized
        # The length of a fixed-point unit. At radius 0 the values are ranks, and members are equal.
        self._unit = float(1 / self._quantized.scale_factor) if self._quantized.radius else 0.0
        self.error = self._compute_error_bound()
        self.get_exact_membership = cache(self._compute_exact_membership)

        rows, counts = class_counts
        majority_counts = counts[:, :, 0].max(axis=0)
        other_counts = counts[:, :, 0].sum(axis=0) - majority_counts
        self.is_impure = np.zeros(system.table.n_samples, dtype=bool)
        self.is_impure[rows] = other_counts > 0
        # With c members of class j and o others, FD_j is at most c / (c + (1 - λ) o). That must be
        # at least 1 - λ.
        radius = self._quantized.radius
        max_ratio = float(radius / (1 - radius) ** 2) * _COUNT_BOUND_SLACK
        may_be_active = (other_counts > 0) & (other_counts <= max_ratio * majority_counts)
        self._possibly_active_samples = rows[may_be_active]

    def find_active_memberships(self, on_progress: ProgressCallback) -> Memberships:
        """Find exactly where FD_j(y) is below 1 but at least 1 - λ, a member's smallest degree.

        Where it is less, y is in no granule's intersection with FD_j.
        """
        min_degree = 1 - self._quantized.radius
        # The factor 2 covers the rounding of min_degree.
        margin = 2 * self.error
        samples, labels, values = self.compute_memberships(
            self._possibly_active_samples, float(min_degree) - margin, on_progress
        )
        is_active = values > float(min_degree) + margin
        for index in np.flatnonzero(~is_active).tolist():
            membership = self.get_exact_membership(int(samples[index]), int(labels[index]))
            is_active[index] = membership >= min_degree
        return Memberships(samples[is_active], labels[is_active], values[is_active])

    def compute_memberships(
        self, samples: Array, min_value: float, on_progress: ProgressCallback
    ) -> Memberships:
        """Return the float memberships of `samples` that are at least `min_value`."""
        if not len(samples):
            return Memberships(samples, samples, np.empty(0))
        system = self._system
        leaf_size = system.config.leaf_size
        tree = KDTreePartition(system.predicate, system.features, [samples], leaf_size)
        # In this order, a block of columns is compact, so that few features determine its degrees.
        class_samples = system.partition.split_samples()
        order = KDTreePartition(system.predicate, system.features, class_samples, leaf_size).order
        coordinates = tree.get_coordinates(order)
        values = self._quantized.float_values.get_columns(self._features)
        leaf_cost = costs.estimate_fuzzy_decision_cost(leaf_size, len(order), len(self._features))
        executor = costs.make_executor(on_progress, leaf_cost * len(tree.leaves))

        def process_leaf(leaf: slice) -> Memberships:
            rows = tree.order[leaf]
            columns = order.compress(tree.may_have_neighbor(leaf, coordinates))
            sums = np.zeros((len(rows), system.partition.label_count))
            for block in iter_slices(len(columns), system.config.chunk_size // len(rows)):
                self._add_degrees(sums, rows, columns[block], values)
            sums /= sums.sum(axis=1, keepdims=True)
            indices, labels = np.nonzero(sums >= min_value)
            executor.advance(leaf_cost)
            return Memberships(rows[indices], labels, sums[indices, labels])

        with np.errstate(over="ignore"):
            np.setbufsize(UFUNC_BUFFER_SIZE)
            parts = executor.map(process_leaf, tree.leaves)
        return Memberships(*map(np.concatenate, zip(*parts, strict=True)))

    def _compute_error_bound(self) -> float:
        """Bound the error of a float membership.

        If each of a granule's m degrees is off by e, a quotient of their sums is off by about
        2 m e / total. The total is at least 1 and at least m (1 - λ), which bounds m / total. A
        further factor of 4 covers the higher-order terms. Each of the two sums also takes up to
        sample_count roundings of 2^-53.
        """
        sample_count = self._system.table.n_samples
        degree_error = self._quantized.float_error * self._unit + 2.0**-52
        max_amplification = min(sample_count, float(1 / (1 - self._quantized.radius)))
        return min(8 * degree_error * max_amplification + sample_count * 2.0**-51, 1.0)

    def _add_degrees(self, sums: Array, rows: Array, columns: Array, values: Array) -> None:
        """Add the degrees of the samples `columns` in the granules of `rows` to `sums`, by class.

        Parameters
        ----------
        sums : ndarray of shape (row_count, class_count), dtype float64
        rows : ndarray of shape (row_count,), dtype intp
        columns : ndarray of shape (column_count,), dtype intp
            Sorted by class.
        values : ndarray of shape (feature_count, sample_count), dtype float64
            In fixed-point units.
        """
        distances = self._compute_distances(values.take(rows, axis=1), values.take(columns, axis=1))
        margin = bound_radius_test_error(self._quantized)
        adjacency = distances <= self._quantized.scaled_radius + margin
        certain_count = np.count_nonzero(distances < self._quantized.scaled_radius - margin)
        if certain_count < np.count_nonzero(adjacency):
            adjacency = self._system.compute_adjacency(rows, columns, self._system.features)
        degrees = get_work_array("mask", adjacency.shape, np.float64)
        np.copyto(degrees, adjacency)
        # Masking comes first, since the distance of a sample outside the granule may overflow.
        distances *= degrees
        distances *= self._unit
        degrees -= distances
        labels = self._system.partition.labels.take(columns)
        label_starts = find_run_starts(labels)
        sums[:, labels.take(label_starts)] += np.add.reduceat(degrees, label_starts, axis=1)

    def _compute_distances(self, x_values: Array, y_values: Array) -> Array:
        """Compute Chebyshev distances, skipping the features that are nowhere the largest term.

        Parameters
        ----------
        x_values, y_values : ndarray of shapes (feature_count, row_count or column_count)

        Returns
        -------
        ndarray of shape (row_count, column_count), dtype float64
            In fixed-point units. This is a work buffer.
        """
        uses_sentinels = self._quantized.uses_sentinels[self._features]
        # The bounding box of the rows bounds each column's differences, and so its distances.
        from_minima = y_values - x_values.min(axis=1, keepdims=True)
        from_maxima = x_values.max(axis=1, keepdims=True) - y_values
        offsets = np.minimum(from_minima, from_maxima)[~uses_sentinels]
        min_distances = -offsets.min(axis=0, initial=0)
        may_be_largest = (np.maximum(from_minima, from_maxima) >= min_distances).any(axis=1)

        shape = (2, x_values.shape[1], y_values.shape[1])
        distances, buffer = get_work_array("float_distances", shape, np.float64)
        distances.fill(0)
        for index in np.flatnonzero(may_be_largest | uses_sentinels).tolist():
            differences = self._quantized.compute_differences(
                x_values[index, :, None], y_values[index], bool(uses_sentinels[index]), out=buffer
            )
            np.maximum(distances, differences, out=distances)
        return np.asarray(distances)

    def _compute_exact_membership(self, y: int, label: int) -> Fraction:
        system = self._system
        members = system.granule(y, system.features)
        numerators, denominator_column = system.statistics.rational_columns.compute_differences(
            np.array([y]), members, self._features[:, None]
        )
        # Omitting the features on which every difference is 0 keeps the common multiple small.
        is_nonzero = numerators.any(axis=1).astype(bool)
        denominators = denominator_column[is_nonzero, 0].tolist()
        multiple = math.lcm(*denominators)
        dtype = np.int64 if multiple * len(members) < 2**62 else object
        weights = np.array([multiple // denominator for denominator in denominators], dtype=dtype)
        differences = numerators[is_nonzero].astype(dtype) * weights[:, None]
        degrees = multiple - differences.max(axis=0, initial=0)
        class_degrees = degrees[system.partition.labels[members] == label]
        return Fraction(int(class_degrees.sum()), int(degrees.sum()))
