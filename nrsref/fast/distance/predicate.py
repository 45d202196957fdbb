"""The interface between a metric and the counting kernels."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from nrsref.fast.arrays import Array, get_work_array, iter_slices
from nrsref.fast.distance.quantization import WORD_SIZE, FeatureBatch, QuantizedTable
from nrsref.scorer import Subset

PartialDistanceKernel = Callable[[Array, Array], Array]
"""`RadiusPredicate.compute_partial_distances` for a fixed subset."""

MIN_BROADCAST_WIDTH = 256
"""numpy broadcasts slowly along rows that are shorter than this."""

_NO_INDICES = np.empty(0, dtype=np.intp)
_MAX_CACHED_KERNELS = 16
# Far above the rounding of a norm, and the relative offsets of values that were moved to a grid.
_INTERIOR_MARGIN = 2.0**-16


def allocate_pair_array(name: str, shape: tuple[int, ...], dtype: DTypeLike) -> Array:
    """Return an uninitialized array with an element for each pair.

    A two-dimensional block of pairs is consumed at once, so it gets the work buffer `name`. A list
    of pairs may be kept, so it gets a new array.
    """
    return get_work_array(name, shape, dtype) if len(shape) == 2 else np.empty(shape, dtype)


class PairList(NamedTuple):
    """Sample pairs with their partial distances. Each array has shape (pair_count,)."""

    x: Array
    y: Array
    partial_distances: Array

    @property
    def pair_count(self) -> int:
        return len(self.x)

    def take(self, indices: Array) -> PairList:
        """Return the pairs at `indices`."""
        return PairList(
            self.x.take(indices), self.y.take(indices), self.partial_distances.take(indices)
        )


class Thresholds(NamedTuple):
    """Bounds on the integer difference of one more feature, for each pair.

    A pair stays within the radius if that difference is at most `lower`, and leaves it if the
    difference exceeds `upper`. In between, the pair is ambiguous.

    Attributes
    ----------
    lower : ndarray, dtype `QuantizedTable.dtype`
        In fixed-point units. Negative where no difference is certainly within the radius.
    upper : ndarray of the same shape and dtype, or None
        None if no pair is ambiguous.
    """

    lower: Array
    upper: Array | None

    def map(self, function: Callable[[Array], Array]) -> Thresholds:
        """Apply `function` to both arrays."""
        upper = None if self.upper is None else function(self.upper)
        return Thresholds(function(self.lower), upper)

    def take_rows(self, rows: Array) -> Thresholds:
        """Return the `rows` of two-dimensional thresholds."""
        return self.map(lambda threshold: threshold.take(rows, axis=0))

    def expand_to_rows(self, pairs: slice, width: int) -> Thresholds:
        """Return the thresholds of `pairs`, in a shape that broadcasts to (pair_count, width)."""
        if width >= MIN_BROADCAST_WIDTH:
            return self.map(lambda threshold: threshold[pairs, None])
        return self.map(lambda threshold: threshold[pairs].repeat(width).reshape(-1, width))


class RadiusPredicate(ABC):
    """Decides, for one metric and radius, whether y is in the granule of x.

    A partial distance is the contribution of some features to a pair's distance. The subclass
    defines its dtype and unit. Partial distances of disjoint subsets combine with `+`, and never
    decrease, so granules only shrink when a feature is added.

    A candidate pair is one that the float tier cannot exclude. Every neighbor pair is one.
    """

    is_symmetric = True
    """Whether y is in the granule of x exactly when x is in the granule of y."""

    norm_order: float = np.inf
    """The metric's exponent p."""

    def __init__(self, quantized: QuantizedTable) -> None:
        self.quantized = quantized
        self.config = quantized.config
        self._kernels: dict[Subset, PartialDistanceKernel] = {}

    @abstractmethod
    def _make_kernel(self, features: Array) -> PartialDistanceKernel:
        """Prepare the computation of partial distances on `features`."""

    @abstractmethod
    def is_candidate_pair(self, partial_distances: Array) -> Array:
        """Return a boolean array of the same shape that is False only beyond the radius."""

    @abstractmethod
    def is_certain_neighbor(self, partial_distances: Array) -> Array:
        """Return a boolean array of the same shape that is True only within the radius."""

    @abstractmethod
    def is_subset_exact(self, subset: Subset) -> bool:
        """Return whether the partial distances on `subset` have no error."""

    @abstractmethod
    def compute_thresholds(self, partial_distances: Array, y: Array, is_exact: bool) -> Thresholds:
        """Return integer thresholds on the next feature's difference.

        Parameters
        ----------
        partial_distances : ndarray
        y : ndarray of integers
            The second sample of each pair. It broadcasts to `partial_distances`.
        is_exact : bool
            `FeatureBatch.is_exact` of the next feature.

        Returns
        -------
        Thresholds
            Writable arrays of the shape of `partial_distances`, from `allocate_pair_array`.
        """

    @abstractmethod
    def test_pairs_exactly(self, x: Array, y: Array, subset: Subset, features: Array) -> Array:
        """Decide pairs with the float tier, and with the exact tier where that is ambiguous.

        Parameters
        ----------
        x, y : ndarray of shape (pair_count,)
            Candidate pairs under `subset`.
        subset : tuple of int
        features : ndarray of shape (pair_count,)
            For each pair, the feature that is added to `subset`.

        Returns
        -------
        ndarray of shape (pair_count,), dtype bool
            Whether the pair is within the radius.
        """

    @abstractmethod
    def may_be_within_radius(self, differences: Array) -> Array:
        """Test lower bounds of differences, such as the distances from a bounding box.

        Parameters
        ----------
        differences : ndarray of shape (dimension_count, pair_count), dtype float64
            In fixed-point units, each within `float_error`. This may be overwritten.

        Returns
        -------
        ndarray of shape (pair_count,), dtype bool
            False only for pairs that are beyond the radius.
        """

    def must_be_within_radius(self, differences: Array) -> Array:
        """Test upper bounds of differences, if `is_symmetric`.

        The parameter and the result are as for `may_be_within_radius`, but the result is True only
        for pairs that are within the radius.
        """
        quantized = self.quantized
        radius = quantized.scaled_radius * (1 - _INTERIOR_MARGIN)
        radius -= 2 * len(differences) * quantized.float_error
        if radius <= 0:
            return np.zeros(differences.shape[1], dtype=bool)
        # In units of the radius, an overflow or underflow of a power cannot change the result.
        differences /= radius
        with np.errstate(over="ignore"):
            return np.asarray(np.linalg.norm(differences, self.norm_order, axis=0) <= 1)

    def compute_partial_distances(self, subset: Subset, x: Array, y: Array) -> Array:
        """Compute the partial distances of pairs on `subset`.

        Parameters
        ----------
        subset : tuple of int
        x, y : ndarray of integers
            Both of shape (pair_count,), or of shapes (row_count, 1) and (1, column_count).

        Returns
        -------
        ndarray of the broadcast shape
            It may come from `allocate_pair_array`.
        """
        kernel = self._kernels.get(subset)
        if kernel is None:
            # A round reuses only a few subsets, so clearing the cache is enough to bound it.
            if len(self._kernels) > _MAX_CACHED_KERNELS:
                self._kernels = {}
            kernel = self._make_kernel(np.array(subset, dtype=np.intp))
            self._kernels[subset] = kernel
        return kernel(x, y)

    def compute_transposed_distances(self, subset: Subset, x: Array, y: Array) -> Array:
        """Compute a block of partial distances with `y` along the first axis.

        A subclass that is not symmetric must override this.

        Parameters
        ----------
        subset : tuple of int
        x, y : ndarray of integers
            Of shapes (1, column_count) and (row_count, 1).

        Returns
        -------
        ndarray of shape (row_count, column_count)
            It may come from `allocate_pair_array`.
        """
        return self.compute_partial_distances(subset, y, x)

    def compare_differences(
        self, differences: Array, thresholds: Thresholds
    ) -> tuple[Array, Array]:
        """Apply the integer tier.

        Parameters
        ----------
        differences : ndarray, dtype `QuantizedTable.dtype`
        thresholds : Thresholds
            They broadcast to `differences`.

        Returns
        -------
        is_within : ndarray of the shape of `differences`, dtype bool
            Whether the pair is certainly within the radius. This is a work buffer, which the
            thread's next call overwrites.
        ambiguous_indices : ndarray of shape (ambiguous_count,), dtype intp
            The flat indices that need `test_pairs_exactly`.
        """
        is_within = get_work_array("is_within", differences.shape, bool)
        np.less_equal(differences, thresholds.lower, out=is_within)
        if thresholds.upper is None:
            return is_within, _NO_INDICES
        may_be_within = get_work_array("mask", differences.shape, bool)
        np.less_equal(differences, thresholds.upper, out=may_be_within)
        return is_within, self._find_mismatches(is_within.ravel(), may_be_within.ravel())

    def _find_mismatches(self, first: Array, second: Array) -> Array:
        """Return the few indices at which two boolean vectors differ. May overwrite `second`."""
        if len(first) % WORD_SIZE or len(first) < self.config.block_size // 32:
            return np.not_equal(first, second, out=second).nonzero()[0]
        # Long vectors are scanned faster a word at a time.
        first_words = first.view(np.uint64)
        second_words = second.view(np.uint64)
        (word_indices,) = (first_words != second_words).nonzero()
        mismatches = first_words.take(word_indices) ^ second_words.take(word_indices)
        (byte_indices,) = mismatches.view(bool).nonzero()
        indices: Array = WORD_SIZE * word_indices.take(byte_indices >> 3) + (byte_indices & 7)
        return indices

    def gather_differences(self, batch: FeatureBatch, x: Array, y: Array) -> Array:
        """Compute the integer differences of listed pairs on all features of `batch`.

        Parameters
        ----------
        batch : FeatureBatch
        x, y : ndarray of shape (pair_count,)

        Returns
        -------
        ndarray of shape (pair_count, len(batch.padded_features)), dtype `QuantizedTable.dtype`
            This may be a work buffer, which the thread's next call overwrites.
        """
        values = batch.values_by_sample
        shape = (2, len(x), values.shape[1])
        x_values, y_values = get_work_array("differences", shape, values.dtype)
        # In its default mode, `take` copies the result through a temporary.
        values.take(x, axis=0, out=x_values, mode="clip")
        values.take(y, axis=0, out=y_values, mode="clip")
        return batch.compute_differences(x_values, y_values, out=x_values)

    def filter_candidate_pairs(self, pairs: PairList, features: Subset) -> PairList:
        """Add `features` to each partial distance and drop the pairs beyond the radius.

        Parameters
        ----------
        pairs : PairList
            Candidate pairs, with distances accumulated over the earlier features.
        features : tuple of int
            Indices of the features to add.

        Returns
        -------
        PairList
            A superset of the true neighbor pairs, in input order.
        """
        # A distance cannot decrease when a feature is added, so dropping early is safe.
        # Doubling batch_size limits the number of passes to O(log(len(features))).
        start = 0
        batch_size = self.config.initial_feature_batch_size
        while start < len(features) and pairs.pair_count:
            batch = features[start : start + batch_size]
            distances = self.compute_partial_distances(batch, pairs.x, pairs.y)
            distances += pairs.partial_distances
            candidate_indices = np.flatnonzero(self.is_candidate_pair(distances))
            pairs = PairList(pairs.x, pairs.y, distances).take(candidate_indices)
            start += batch_size
            batch_size *= 2
        return pairs

    def compute_adjacency(self, rows: Array, columns: Array, subset: Subset) -> Array:
        """Decide exactly which of `columns` are in the granule of each of `rows`.

        Parameters
        ----------
        rows : ndarray of shape (row_count,), dtype intp
        columns : ndarray of shape (column_count,), dtype intp
        subset : tuple of int

        Returns
        -------
        ndarray of shape (row_count, column_count), dtype bool
        """
        adjacency = np.ones((len(rows), len(columns)), dtype=bool)
        if subset:
            for block in iter_slices(len(rows), self.config.block_size // max(len(columns), 1)):
                adjacency[block] = self._compute_adjacency_block(rows[block], columns, subset)
        return adjacency

    @abstractmethod
    def _compute_adjacency_block(self, rows: Array, columns: Array, subset: Subset) -> Array:
        """Compute `compute_adjacency` in one pass, for a nonempty `subset`."""
