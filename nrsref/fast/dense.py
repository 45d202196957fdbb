"""The base class for granulations other than the ball."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from fractions import Fraction
from functools import cached_property

import numpy as np

from nrsref.decimals import to_fraction
from nrsref.errors import ErrorKind, InputError
from nrsref.fast.arrays import Array, iter_slices
from nrsref.fast.counting.kernels.dense import DenseCounter, get_max_block_rows
from nrsref.fast.counting.request import ClassCounter, RequiredCounts
from nrsref.fast.system import VectorizedNeighborhoodSystem
from nrsref.progress import ProgressCallback, ignore_progress
from nrsref.scorer import Subset

MEMBERSHIP_ERROR = 1e-10
"""The largest error of a float membership. Closer comparisons use the exact memberships."""


class DenseNeighborhoodSystem(VectorizedNeighborhoodSystem, ABC):
    """A neighborhood system whose subclass defines the granules in `compute_memberships`.

    The granules need not be symmetric, and may grow when a feature is added. Each must contain its
    own sample. Counting takes time proportional to sample_count² for each subset, in blocks of
    rows that bound the memory. The parameters are those of `VectorizedNeighborhoodSystem`.

    Examples
    --------
    >>> from nrsref.parameters import Parameters
    >>> from nrsref.table import DecisionTable
    >>> class DominanceSystem(DenseNeighborhoodSystem):
    ...     def compute_memberships(self, rows, subset):
    ...         values = self.table.values[:, list(subset)]
    ...         return (values >= values[rows, None]).all(axis=2)
    >>> table = DecisionTable.from_arrays([[1.0], [2.0], [3.0]], ["a", "a", "b"])
    >>> DominanceSystem(table, Parameters()).count_classes((0,)).tolist()
    [[2, 1], [1, 1], [0, 1]]
    """

    is_ball = False

    @abstractmethod
    def compute_memberships(self, rows: Array, subset: Subset) -> Array:
        """Compute a block of rows of the membership matrix.

        Parameters
        ----------
        rows : ndarray of shape (row_count,), dtype intp
            The samples whose granules are requested.
        subset : tuple of int
            Ascending feature indices. It may be empty, and then the measures' formulas assume
            that every granule is the universe.

        Returns
        -------
        ndarray of shape (row_count, sample_count), dtype bool or float
            The membership of each sample in each granule, in [0, 1]. A sample is a member if this
            is positive, as it must be for the granule's own sample.
        """

    def compute_exact_memberships(self, x: int, subset: Subset) -> Mapping[int, Fraction]:
        """Compute one fuzzy granule as fractions, for a comparison that floats cannot decide.

        By default a float membership means its shortest decimal. Override this if
        `compute_memberships` rounds, which it may do by up to `MEMBERSHIP_ERROR`.

        Parameters
        ----------
        x : int
        subset : tuple of int
            Ascending feature indices.

        Returns
        -------
        mapping of int to Fraction
            The membership of each member.
        """
        (memberships,) = self._compute_validated_memberships(np.array([x]), subset)
        return {y: to_fraction(float(memberships[y])) for y in memberships.nonzero()[0].tolist()}

    def iter_membership_blocks(
        self, subset: Subset, on_progress: ProgressCallback = ignore_progress
    ) -> Iterator[tuple[Array, Array]]:
        """Iterate over the membership matrix in blocks of bounded size.

        Parameters
        ----------
        subset : tuple of int
        on_progress : ProgressCallback, optional

        Yields
        ------
        rows : ndarray of shape (row_count,), dtype intp
        memberships : ndarray of shape (row_count, sample_count), dtype bool or float
        """
        sample_count = self.table.n_samples
        for block in iter_slices(sample_count, get_max_block_rows(self.config, sample_count)):
            rows = np.arange(block.start, block.stop)
            yield rows, self._compute_validated_memberships(rows, subset)
            on_progress(block.stop / sample_count)

    def compute_differences(self, rows: Array, feature: int) -> Array:
        """Compute the differences on one feature, under the options `scale` and `missing`.

        These are rounded. Where ties or boundaries matter, use `compute_exact_differences`.

        Parameters
        ----------
        rows : ndarray of shape (row_count,), dtype intp
        feature : int

        Returns
        -------
        ndarray of shape (row_count, sample_count), dtype float64
            The reference engine's `gap`. The error is below 2^-45 unless `scale` is "none", and
            otherwise below 2^-51 times the larger magnitude of the two values.
        """
        values = self._get_float_column(feature)
        with np.errstate(over="ignore"):
            differences: Array = np.abs(values[rows, None] - values)
        if not self.statistics.is_nominal_or_missing[feature]:
            return differences
        is_categorical, is_different = self.statistics.rational_columns.compare_categories(
            rows[:, None], np.arange(len(values)), np.array([feature])
        )
        return np.where(is_categorical, is_different, differences)

    def compute_exact_differences(self, rows: Array, feature: int) -> tuple[Array, int]:
        """Compute the differences on one feature as fractions.

        Parameters
        ----------
        rows : ndarray of shape (row_count,), dtype intp
        feature : int

        Returns
        -------
        numerators : ndarray of shape (row_count, sample_count)
            The dtype is int64, or object for a feature with long decimals. An int64 numerator can
            be as large as 2^62, so convert it with `astype(object)` before multiplying.
        denominator : int
            The same for every block of this feature.
        """
        numerators, denominators = self.statistics.rational_columns.compute_differences(
            rows[:, None], np.arange(self.table.n_samples), np.array([feature])
        )
        return numerators, int(denominators[0])

    def compute_ball_adjacency(self, rows: Array, subset: Subset) -> Array:
        """Decide exactly which samples are within `radius` under `metric`.

        Parameters
        ----------
        rows : ndarray of shape (row_count,), dtype intp
        subset : tuple of int

        Returns
        -------
        ndarray of shape (row_count, sample_count), dtype bool
        """
        return super().compute_adjacency(rows, np.arange(self.table.n_samples), subset)

    def sum_memberships(
        self, subset: Subset, on_progress: ProgressCallback = ignore_progress
    ) -> Array:
        """Sum the memberships of each class in each granule.

        Parameters
        ----------
        subset : tuple of int
        on_progress : ProgressCallback, optional

        Returns
        -------
        ndarray of shape (sample_count, class_count), dtype float64
        """
        return self._make_dense_counter().sum_memberships(subset, on_progress)

    def make_counter(self, required_counts: RequiredCounts) -> ClassCounter:
        return self._make_dense_counter()

    def _make_dense_counter(self) -> DenseCounter:
        return DenseCounter(self._compute_validated_memberships, self.partition, self.config)

    def compute_adjacency(self, rows: Array, columns: Array, subset: Subset) -> Array:
        rows = np.asarray(rows, dtype=np.intp)
        columns = np.asarray(columns, dtype=np.intp)
        adjacency = np.empty((len(rows), len(columns)), dtype=bool)
        for block in iter_slices(len(rows), get_max_block_rows(self.config, self.table.n_samples)):
            memberships = self._compute_validated_memberships(rows[block], subset)
            adjacency[block] = memberships.take(columns, axis=1) > 0
        return adjacency

    def _compute_validated_memberships(self, rows: Array, subset: Subset) -> Array:
        # A subset is a set, so the order of selection must not affect float sums or ties.
        memberships = np.asarray(self.compute_memberships(rows, tuple(sorted(set(subset)))))
        method_name = f"{type(self).__name__}.compute_memberships"
        expected_shape = (len(rows), self.table.n_samples)
        if memberships.shape != expected_shape:
            raise InputError(
                f"{method_name} must return shape {expected_shape}, not {memberships.shape}",
                kind=ErrorKind.USER_CODE,
            )
        contains_itself = memberships[np.arange(len(rows)), rows] > 0
        if not contains_itself.all():
            raise InputError(
                f"{method_name} must give each sample a positive membership in its own granule, "
                f"and does not for sample index {rows[contains_itself.argmin()]}",
                kind=ErrorKind.USER_CODE,
            )
        return memberships

    @cached_property
    def _float_columns(self) -> dict[int, Array]:
        return {}

    def _get_float_column(self, feature: int) -> Array:
        """Return the values of `feature` after scaling, as float64 of shape (sample_count,)."""
        if feature not in self._float_columns:
            if self.statistics.is_scaled and not self.statistics.table.is_nominal[feature]:
                (column,) = self.statistics.normalize_columns(np.array([feature]))
            else:
                column = np.ascontiguousarray(self.statistics.table.values[:, feature])
            self._float_columns[feature] = column
        return self._float_columns[feature]
