"""Chebyshev radius tests. The partial distance is a boolean: whether any difference is too large.

That boolean is exact, so every candidate pair is a neighbor pair.
"""

import math
from collections.abc import Callable
from fractions import Fraction
from functools import cached_property

import numpy as np

from nrsref.fast.arrays import Array, get_work_array, iter_slices, protect_work_arrays
from nrsref.fast.distance.predicate import (
    PartialDistanceKernel,
    RadiusPredicate,
    Thresholds,
    allocate_pair_array,
)
from nrsref.fast.distance.quantization import WORD_SIZE, FeatureBatch, QuantizedTable
from nrsref.scorer import Subset

_ALL_TRUE_WORD = np.uint64(0x0101010101010101)
# Covers the rounding of the scaled radius and of a subtraction from it, at 2^-53 each.
_RELATIVE_RADIUS_ERROR = 2.0**-50
# From this many features on, gathering rows of values is faster than gathering single values.
_MIN_ROW_GATHER_WIDTH = 3
_MAX_FLOAT_SCALE_FACTOR = Fraction(10**300)


class ChebyshevPredicate(RadiusPredicate):
    """The closed Chebyshev ball."""

    def __init__(self, quantized: QuantizedTable) -> None:
        super().__init__(quantized)
        # The error bound of (float difference - radius) in fixed-point units, with the
        # difference's own bound doubled for safety.
        self._error = 2 * quantized.float_error + quantized.scaled_radius * _RELATIVE_RADIUS_ERROR

    def is_candidate_pair(self, partial_distances: Array) -> Array:
        return ~partial_distances

    def is_certain_neighbor(self, partial_distances: Array) -> Array:
        return ~partial_distances

    def is_subset_exact(self, subset: Subset) -> bool:
        return True

    def compute_thresholds(self, partial_distances: Array, y: Array, is_exact: bool) -> Thresholds:
        # -1 has all bits set, so the OR gives -1 for the pairs that are already too far apart.
        masks = get_work_array("differences", partial_distances.shape, self.quantized.dtype)
        np.copyto(masks, partial_distances)
        np.negative(masks, out=masks)

        def apply_masks(name: str, threshold: Array) -> Array:
            out = allocate_pair_array(name, masks.shape, masks.dtype)
            return np.asarray(np.bitwise_or(masks, threshold, out=out))

        lower, upper = self._get_radius_thresholds(y, is_exact)
        if upper is None:
            return Thresholds(apply_masks("lower", lower), None)
        return Thresholds(apply_masks("lower", lower), apply_masks("upper", upper))

    def test_pairs_exactly(self, x: Array, y: Array, subset: Subset, features: Array) -> Array:
        # Candidate pairs are within the radius on `subset`, so only `features` matter. Here the
        # three arrays may have any shapes that broadcast together.
        excess = self.quantized.compute_float_differences(x, y, features) - self._get_radii(y)
        is_within: Array = excess < -self._error
        is_ambiguous = np.abs(excess) <= self._error
        if is_ambiguous.any():
            x, y, features = (array[is_ambiguous] for array in np.broadcast_arrays(x, y, features))
            rational_columns = self.quantized.statistics.rational_columns
            numerators, denominators = rational_columns.compute_differences(x, y, features)
            is_within[is_ambiguous] = self._test_rationals(numerators, denominators, y)
        return is_within

    def may_be_within_radius(self, differences: Array) -> Array:
        return np.asarray(differences.max(axis=0) <= self.quantized.scaled_radius + self._error)

    def _compute_adjacency_block(self, rows: Array, columns: Array, subset: Subset) -> Array:
        return ~self.compute_partial_distances(subset, rows[:, None], columns[None, :])

    def _get_radii(self, y: Array) -> Array:
        """Return float64 radii in fixed-point units, which broadcast to the shape of `y`."""
        return np.array(self.quantized.scaled_radius)

    def _test_rationals(self, numerators: Array, denominators: Array, y: Array) -> Array:
        """Return whether each exact difference is within the radius. All shapes are equal."""
        distinct_denominators, inverse = np.unique(denominators, return_inverse=True)
        max_numerators = [
            math.floor(self.quantized.radius * denominator)
            for denominator in distinct_denominators.tolist()
        ]
        dtype = np.int64 if max(max_numerators) < 2**63 else object
        return np.asarray(numerators <= np.array(max_numerators, dtype=dtype)[inverse])

    def _get_radius_thresholds(self, y: Array, is_exact: bool) -> Thresholds:
        """Return the thresholds of a single feature, which broadcast to the shape of `y`."""
        thresholds = self._on_grid_thresholds if is_exact else self._off_grid_thresholds
        if self.is_symmetric:
            return thresholds
        return thresholds.map(lambda threshold: threshold.take(y))

    @cached_property
    def _off_grid_thresholds(self) -> Thresholds:
        # Rounding two values to integers moves their difference by at most 1.
        return self._make_thresholds(self._error + 1)

    @cached_property
    def _on_grid_thresholds(self) -> Thresholds:
        if not self.is_symmetric:
            # The differences are exact apart from their corrections, but the radii are not.
            return self._make_thresholds(self._error + self.quantized.max_correction)
        quantized = self.quantized
        threshold = min(math.floor(quantized.exact_scaled_radius), quantized.max_difference)
        return Thresholds(np.array(threshold, quantized.dtype), None)

    def _make_thresholds(self, margin: float) -> Thresholds:
        """Return the thresholds at `margin` fixed-point units on both sides of the radii."""
        quantized = self.quantized
        radii = self._get_radii(np.arange(len(quantized.int_values)))
        return Thresholds(radii - margin, radii + margin).map(
            lambda bound: np.clip(np.floor(bound), -1, quantized.max_difference).astype(
                quantized.dtype
            )
        )

    def _make_kernel(self, features: Array) -> PartialDistanceKernel:
        max_batch_size = WORD_SIZE * self.config.initial_feature_batch_size
        batches = self.quantized.split_into_batches(
            features, is_subset_exact=True, max_size=max_batch_size
        )

        def find_pairs_beyond_radius(x: Array, y: Array) -> Array:
            is_beyond = allocate_pair_array("is_beyond", np.broadcast(x, y).shape, bool)
            is_beyond.fill(False)
            for batch in batches:
                if x.ndim == 1 and len(batch.features) >= _MIN_ROW_GATHER_WIDTH:
                    is_beyond |= self._test_batch_by_sample(batch, x, y)
                else:
                    is_beyond |= self._test_batch_by_feature(batch, x, y)
            return is_beyond

        return find_pairs_beyond_radius

    def _test_batch_by_sample(self, batch: FeatureBatch, x: Array, y: Array) -> Array:
        """Return whether each pair is beyond the radius. All shapes are (pair_count,)."""
        width = len(batch.padded_features)
        is_beyond = np.zeros(len(x), dtype=bool)
        for block in iter_slices(len(x), self.config.block_size // (4 * width)):
            thresholds = self._get_radius_thresholds(y[block], batch.is_exact)
            if not self.is_symmetric:
                thresholds = thresholds.expand_to_rows(slice(None), width)
            differences = self.gather_differences(batch, x[block], y[block])
            is_within, ambiguous_indices = self.compare_differences(differences, thresholds)
            if len(ambiguous_indices):
                pairs, columns = np.divmod(ambiguous_indices, width)
                is_within[pairs, columns] = self.test_pairs_exactly(
                    x[block][pairs], y[block][pairs], (), batch.padded_features[columns]
                )
            for words in is_within.view(np.uint64).T:
                is_beyond[block] |= words != _ALL_TRUE_WORD
        return is_beyond

    def _test_batch_by_feature(self, batch: FeatureBatch, x: Array, y: Array) -> Array:
        """Return whether each pair is beyond the radius, in a work buffer of the pairs' shape."""
        maxima = self._compute_max_differences(batch, x, y)
        thresholds = self._get_radius_thresholds(y, batch.is_exact)
        is_within, ambiguous_indices = self.compare_differences(maxima, thresholds)
        max_block_pairs = self.config.chunk_size // len(batch.features)
        for block in iter_slices(len(ambiguous_indices), max_block_pairs):
            indices = np.unravel_index(ambiguous_indices[block], maxima.shape)
            is_within[indices] = self.test_pairs_exactly(
                np.broadcast_to(x, maxima.shape)[indices],
                np.broadcast_to(y, maxima.shape)[indices],
                (),
                batch.features[:, None],
            ).all(axis=0)
        return np.asarray(np.logical_not(is_within, out=is_within))

    def _compute_max_differences(self, batch: FeatureBatch, x: Array, y: Array) -> Array:
        """Return each pair's largest integer difference on `batch`, in a work buffer."""
        shape = np.broadcast(x, y).shape
        maxima = get_work_array("distances", shape, self.quantized.dtype)
        max_block_features = self.config.block_size // max(maxima.size, 1)
        for block in iter_slices(len(batch.features), max_block_features):
            values = batch.values_by_feature[block]
            out = get_work_array("differences", (len(values), *shape), values.dtype)
            differences = batch.compute_differences(
                values.take(x, axis=1), values.take(y, axis=1), out
            )
            if block.start == 0:
                np.maximum.reduce(differences, out=maxima)
            else:
                for feature_differences in differences:
                    np.maximum(maxima, feature_differences, out=maxima)
        return maxima


class VariableRadiusChebyshev(ChebyshevPredicate):
    """Open Chebyshev balls: y is in the granule of x if their distance is below the radius of y.

    Parameters
    ----------
    quantized : QuantizedTable
    radii : ndarray of shape (sample_count,), dtype float64
        In the table's units. The exact radii are above 0 and at most `quantized.radius`.
    radius_error : float
        The error bound of `radii`.
    get_exact_radius : callable
        Returns the exact radius of a sample.
    """

    is_symmetric = False

    def __init__(
        self,
        quantized: QuantizedTable,
        radii: Array,
        radius_error: float,
        get_exact_radius: Callable[[int], Fraction],
    ) -> None:
        super().__init__(quantized)
        scale_factor = float(min(quantized.scale_factor, _MAX_FLOAT_SCALE_FACTOR))
        # No distance reaches a capped scaled_radius, so a larger radius is equivalent to it.
        self._scaled_radii = np.minimum(radii * scale_factor, quantized.scaled_radius)
        self._error += radius_error * scale_factor
        self._get_exact_radius = get_exact_radius

    def compute_transposed_distances(self, subset: Subset, x: Array, y: Array) -> Array:
        # The Chebyshev kernel only broadcasts `x` and `y`, so either may be the first axis.
        return self.compute_partial_distances(subset, x, y)

    def _get_radii(self, y: Array) -> Array:
        return self._scaled_radii.take(y)

    def _test_rationals(self, numerators: Array, denominators: Array, y: Array) -> Array:
        tests = zip(numerators.tolist(), denominators.tolist(), y.tolist(), strict=True)
        # An exact radius is computed from a granule, while the caller's work arrays are in use.
        with protect_work_arrays():
            # A difference of 0 is below every radius, which saves computing that radius.
            is_within = [
                numerator == 0 or numerator < denominator * self._get_exact_radius(sample)
                for numerator, denominator, sample in tests
            ]
        return np.array(is_within)
