"""Euclidean and Manhattan radius tests on a grid whose corrections decide the ties.

Partial distances are computed from the values `(g M + c) U / M` (see `Magnification`). On the grid
they are exact up to the radius, and give the true granules. Exact batches hold `g U + c`, which
fits a smaller dtype, and whose differences are in the same order. R is the radius in grid steps,
and over a pair's features, S = Σ |Δg|^p, L = Σ |Δg|^(p-1) sign(Δg) Δc and Q = Σ Δc².
"""

from functools import cached_property

import numpy as np

from nrsref.fast.arrays import Array, compute_run_lengths, get_work_array
from nrsref.fast.distance.minkowski import MinkowskiPredicate
from nrsref.fast.distance.predicate import Thresholds, allocate_pair_array
from nrsref.fast.distance.quantization import QuantizedTable
from nrsref.fast.distance.units import Magnification
from nrsref.scorer import Subset


class CorrectedGridPredicate(MinkowskiPredicate):
    """The closed ball for a `power` of 1 or 2, on a table with a `magnification`.

    A threshold is looked up by an integer key, and needs no root. For p = 1 the key is the partial
    distance S M + L. For p = 2 it is (S M² + 2 L M + Q) / 2 M, rounded up: S M / 2 + L, plus 1 if
    Q > 0. One more difference is within the radius exactly if its own S M / 2 + L keeps that sum
    at or below the key of the radius.

    If the features' quanta differ, a pair is ambiguous where S = R², L = 0 and Q > 0. Rounding the
    key down accepts those pairs too, which gives the upper threshold.
    """

    def __init__(self, quantized: QuantizedTable, magnification: Magnification, power: int) -> None:
        self._corrections, self._step_size, self._factor = magnification
        self._is_fully_on_grid = bool(quantized.is_on_grid.all())
        self._has_exact_quantum = bool(
            self._corrections.has_exact_quantum[quantized.is_on_grid].all()
        )
        resolution = self._factor // self._step_size
        self._keys_per_unit = resolution if power == 1 else resolution / (2 * self._step_size)
        super().__init__(quantized, power)
        # The terms of |u|² + |v|² - 2 u·v are integers, so they are exact while they sum to 2^53.
        max_exact_features = 2**51 // (quantized.max_difference * resolution) ** 2
        self._max_gram_features = min(self._max_gram_features, max_exact_features)
        self._uncorrected = MinkowskiPredicate(quantized, power)

    def _get_columns(self, features: Array) -> Array:
        weights = self.quantized.is_on_grid[features, None] * (self._step_size / self._factor)
        columns = super()._get_columns(features)
        columns += self._corrections.values.T[features] * weights
        return columns

    def _compute_distance_error(self, feature_count: int) -> float:
        # The corrections change a distance by a factor within κ / M of 1.
        distortion = self.quantized.scaled_radius * self._corrections.max_slope / self._factor
        return 2 * super()._compute_distance_error(feature_count) + distortion

    def _compute_bounds(self, feature_count: int) -> tuple[float, float]:
        if not self._is_fully_on_grid:
            return super()._compute_bounds(feature_count)
        # Q is below one key.
        max_excess = 0 if self._has_exact_quantum else 1 / self._keys_per_unit
        return self._integer_bound, self._integer_bound + max_excess

    def is_subset_exact(self, subset: Subset) -> bool:
        # On one feature, L = 0 implies Q = 0.
        return (self._has_exact_quantum or not subset) and super().is_subset_exact(subset)

    def test_pairs_exactly(self, x: Array, y: Array, subset: Subset, features: Array) -> Array:
        return self._uncorrected.test_pairs_exactly(x, y, subset, features)

    def compute_thresholds(self, partial_distances: Array, y: Array, is_exact: bool) -> Thresholds:
        if not (is_exact or self._is_fully_on_grid):
            return super().compute_thresholds(partial_distances, y, is_exact)
        scaled = get_work_array("differences", partial_distances.shape, np.float64)
        np.multiply(partial_distances, self._keys_per_unit, out=scaled)
        keys = get_work_array("powers", scaled.shape, np.intp)

        def look_up_threshold(name: str, rounding: np.ufunc) -> Array:
            rounding(scaled, out=keys, casting="unsafe")
            out = allocate_pair_array(name, keys.shape, self.quantized.dtype)
            return self._thresholds_by_key.take(keys, out=out, mode="clip")

        lower = look_up_threshold("lower", np.ceil)
        return Thresholds(lower, None if is_exact else look_up_threshold("upper", np.floor))

    @cached_property
    def _thresholds_by_key(self) -> Array:
        """The largest Δg U + Δc that each key allows. The last element is -1, for larger keys.

        Using only differences that can occur keeps the distinct thresholds few, for histograms.
        """
        radius_steps = int(self.quantized.scaled_radius) // self._step_size
        steps, corrections = self._corrections.list_differences(radius_steps)
        if self._power == 1:
            keys = steps * self._factor + corrections
        else:
            keys = steps * (steps * self._factor // 2 + corrections)
        radius_key = int(self._integer_bound * self._keys_per_unit)
        is_within = keys <= radius_key
        differences = (steps * self._step_size + corrections)[is_within]
        thresholds = np.minimum(differences, self.quantized.max_difference)
        # Each difference is the threshold until the next one fits into the rest of the radius.
        run_lengths = compute_run_lengths(keys[is_within], radius_key + 1)
        descending = np.append(thresholds[::-1], -1).astype(self.quantized.dtype)
        return descending.repeat(np.append(run_lengths[::-1], 1))
