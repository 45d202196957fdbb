"""Minkowski radius tests for an integer power p.

The partial distance is a float64: the sum of the differences to the power p. The differences are
in fixed-point units if radius^p is at most 2^52 in those units, so that sums of integers are exact
up to the radius. Otherwise they are first divided by about the radius, to prevent overflow.

Under a large p, rounding would absorb small terms into one that equals radius^p, and leave the pair
ambiguous in every later round. So a difference that is exactly the radius, such as a category
mismatch at radius 1, is "saturated": its term is the outer bound. Every nonzero term is then raised
to at least `_MIN_NONZERO_TERM`, so that adding one exceeds that bound.
"""

import math
from functools import cached_property

import numpy as np

from nrsref.fast.arrays import Array, deduplicate_keys, get_work_array, iter_slices
from nrsref.fast.distance.predicate import (
    PartialDistanceKernel,
    RadiusPredicate,
    Thresholds,
    allocate_pair_array,
)
from nrsref.fast.distance.quantization import QuantizedTable
from nrsref.scorer import Subset

_MAX_GRAM_FEATURES = 256
_MAX_COUNTED_MISMATCHES = 255
_GRAM_ERROR = 2.0**-4
"""The error bound of |u|² + |v|² - 2 u·v, in squared fixed-point units.

On 2^8 features of 15 bits, the magnitudes of the terms sum to at most 2^40. The product's 258
roundings of 2^-53 give about 2^-5, and those of the two norms 2^-6.
"""
_FLOAT32_ROOT_ERROR = 2.0**-20
"""The relative error bound of a threshold in float32: a few roundings of 2^-24."""
_LOGARITHMIC_ROOT_ERROR = 2.0**-15
"""The relative error bound of exp(log(r) / p) in float32, for p > 2 and r from 2^-74 to 2^53.

The exponent is at most 18 in magnitude, and within 5 ulps, so it is off by less than 2^-16.
"""
_MIN_LOGARITHMIC_BOUND = 2.0**-20
"""From this bound on, a positive float64 remainder is at least 2^-74."""
_POWER_ERROR = 2.0**-40
"""The relative error bound of a p-th power of the radius, which takes about p roundings."""
_UNDERFLOW_ERROR = 1e-300
"""The absolute error bound of powers that underflow."""
_MIN_NONZERO_TERM = 2.0**-50
"""A term that changes a float64 sum of about 1, which is radius^p outside fixed-point units."""
_MAX_FLOAT32_RADICAND = 2**22
"""Below this, the float32 square root of an integer rounds down to its integer square root."""
_MAX_RELATIVE_THRESHOLD_GAP = 1 / 512


class MinkowskiPredicate(RadiusPredicate):
    """The closed ball of the Minkowski distance with the integer exponent `power`."""

    def __init__(self, quantized: QuantizedTable, power: int) -> None:
        super().__init__(quantized)
        self.norm_order = self._power = power
        radius = quantized.scaled_radius
        feature_count = quantized.statistics.table.n_features
        max_radius = radius + self._compute_distance_error(feature_count)

        self._uses_fixed_point = power * math.log2(radius + 2) <= 52
        self._unit = 1.0 if self._uses_fixed_point else max_radius
        self._integer_bound = 0
        if self._uses_fixed_point:
            self._integer_bound = math.floor(quantized.exact_scaled_radius**power)
        allows_gram = power == 2 and self._uses_fixed_point and quantized.dtype.itemsize <= 2
        self._max_gram_features = _MAX_GRAM_FEATURES if allows_gram else 0

        self._inner_bound, self._outer_bound = self._compute_bounds(feature_count)
        self._saturates_terms = (
            not self._uses_fixed_point
            and quantized.exact_scaled_radius.denominator == 1
            and bool(quantized.is_on_grid.any())
        )
        if self._saturates_terms:
            self._outer_bound += feature_count * _MIN_NONZERO_TERM
        self._box_radius = max_radius * (1 + _FLOAT32_ROOT_ERROR)
        # A root is subadditive, so the roots of the two remainders differ by no more than this.
        self._max_root_gap = (self._outer_bound - self._inner_bound) ** (1 / power) * self._unit
        self._allows_logarithms = power > 2 and self._inner_bound >= _MIN_LOGARITHMIC_BOUND
        root_error = _LOGARITHMIC_ROOT_ERROR if self._allows_logarithms else _FLOAT32_ROOT_ERROR
        # The error of an integer difference, plus that of the root it is compared with.
        self._margin = 1 + quantized.float_error + (max_radius + 1) * root_error

    def _compute_distance_error(self, feature_count: int) -> float:
        """Return the error bound of a float distance near the radius, in fixed-point units.

        The second term allows 8 roundings of 2^-53 for each addition and for the powers.
        """
        growth = self.quantized.statistics.bound_error_growth(feature_count, self._power)
        input_error = self.quantized.float_error * growth
        return input_error + self.quantized.scaled_radius * (feature_count + 8) * 2.0**-50

    def _compute_bounds(self, feature_count: int) -> tuple[float, float]:
        """Return bounds on the partial distance, for subsets of up to `feature_count` features.

        A pair at or below the inner bound is within the radius. One above the outer is beyond it.
        """
        radius = self.quantized.scaled_radius
        error = self._compute_distance_error(feature_count)
        absolute_error = _GRAM_ERROR if self._max_gram_features else _UNDERFLOW_ERROR
        inner_bound = (max(radius - error, 0) / self._unit) ** self._power * (1 - _POWER_ERROR)
        outer_bound = ((radius + error) / self._unit) ** self._power * (1 + _POWER_ERROR)
        return inner_bound - absolute_error, outer_bound + absolute_error

    def _raise_to_power(self, bases: Array, out: Array | None = None) -> Array:
        """Return `bases` to the power p. Unlike `pow`, multiplication is exact on integers.

        `out` is a separate buffer that may receive the result.
        """
        result = bases
        with np.errstate(over="ignore"):
            for bit in f"{self._power:b}"[1:]:
                result = np.multiply(result, result, out=out if result is bases else result)
                if bit == "1":
                    result *= bases
        return result

    def _compute_terms(self, differences: Array, features: Array) -> Array:
        """Convert float64 differences to partial distances. This may overwrite `differences`.

        `features` broadcasts to `differences`, and holds the feature of each.
        """
        if not self._saturates_terms:
            return self._compute_powers(differences)
        is_nonzero = differences != 0
        is_saturated = np.abs(differences) == self.quantized.scaled_radius
        is_saturated &= self.quantized.is_on_grid.take(features)
        terms = self._compute_powers(differences)
        np.maximum(terms, is_nonzero * _MIN_NONZERO_TERM, out=terms)
        np.putmask(terms, is_saturated, self._outer_bound)
        return terms

    def _compute_powers(self, differences: Array) -> Array:
        """Return (`differences` / unit)^p, in `differences` or in a work buffer."""
        if not self._uses_fixed_point:
            differences /= self._unit
        if self._power == 2:
            return np.multiply(differences, differences, out=differences)
        out = get_work_array("powers", differences.shape, np.float64)
        return self._raise_to_power(differences, out)

    def uses_gram_matrix(self, features: Array) -> bool:
        """Return whether a block of partial distances on `features` is one matrix product."""
        if not self.quantized.uses_sentinels[features].any():
            return 0 < len(features) <= self._max_gram_features
        # Missing values that match every value need three columns for each feature.
        statistics = self.quantized.statistics
        return (
            statistics.missing_matches
            and 3 * len(features) <= self._max_gram_features
            and not (self.quantized.uses_sentinels & statistics.table.is_nominal)[features].any()
        )

    def counts_mismatches(self, features: Array) -> bool:
        """Return whether a partial distance on `features` depends only on how many differ."""
        quantized = self.quantized
        is_nominal_sentinel = quantized.uses_sentinels & quantized.statistics.table.is_nominal
        return 0 < len(features) <= _MAX_COUNTED_MISMATCHES and bool(
            is_nominal_sentinel[features].all()
        )

    def _sum_mismatches(self, features: Array, x: Array, y: Array) -> Array:
        """Return a block of partial distances, if `counts_mismatches`."""
        shape = (len(x), y.shape[1])
        mismatch_counts = np.zeros(shape, dtype=np.uint8)
        for column in self.quantized.int_values.T[features]:
            is_mismatch = self.quantized.find_mismatches(column.take(x), column.take(y))
            mismatch_counts += is_mismatch.view(np.uint8)
        with np.errstate(over="ignore"):
            differences = np.full(len(features), float(self.quantized.scale_factor))
            sums = np.append(0, self._compute_terms(differences, features).cumsum())
        out = get_work_array("distances", shape, np.float64)
        return sums.take(mismatch_counts, out=out, mode="clip")

    def _get_columns(self, features: Array) -> Array:
        """Return the float64 values of partial distances, of shape (len(features), samples)."""
        return self.quantized.float_values.get_columns(features)

    def _make_kernel(self, features: Array) -> PartialDistanceKernel:
        columns = self._get_columns(features)
        uses_sentinels = bool(self.quantized.uses_sentinels.take(features).any())
        gram_factors: list[Array] = []
        counts_mismatches = uses_sentinels and self.counts_mismatches(features)

        def compute_partial_distances(x: Array, y: Array) -> Array:
            if x.ndim == 1 and len(x) * len(features) <= self.config.ambiguous_batch_size // 4:
                return self._sum_few_terms(features, columns, uses_sentinels, x, y)
            if x.ndim == 2 and counts_mismatches:
                return self._sum_mismatches(features, x, y)
            if x.ndim == 1 or not (gram_factors or self.uses_gram_matrix(features)):
                return self._sum_terms(features, columns, uses_sentinels, x, y)
            if not gram_factors:
                gram_factors[:] = _make_gram_factors(columns)
            left, right = gram_factors
            product = get_work_array("distances", (len(x), y.shape[1]), np.float64)
            np.matmul(left.take(x[:, 0], axis=0), right.take(y[0], axis=0).T, out=product)
            return product

        return compute_partial_distances

    @np.errstate(over="ignore")
    def _sum_few_terms(
        self, features: Array, columns: Array, uses_sentinels: bool, x: Array, y: Array
    ) -> Array:
        """Compute `_sum_terms` for a short list of pairs, without the overhead of work buffers."""
        x_values = columns.take(x, axis=1)
        differences = self.quantized.compute_differences(
            x_values, columns.take(y, axis=1), uses_sentinels, x_values
        )
        distances: Array = np.add.reduce(self._compute_terms(differences, features[:, None]))
        return distances

    def _sum_terms(
        self, features: Array, columns: Array, uses_sentinels: bool, x: Array, y: Array
    ) -> Array:
        """Return partial distances from float64 `columns` of shape (len(features), samples)."""
        features = features.reshape(-1, *[1] * x.ndim)
        shape = np.broadcast(x, y).shape
        max_block_features = self.config.block_size // 4 // max(math.prod(shape), 1)
        distances = allocate_pair_array("distances", shape, np.float64)
        if not len(columns):
            distances.fill(0)
        with np.errstate(over="ignore"):
            for block in iter_slices(len(columns), max_block_features):
                differences = self._compute_differences(columns[block], uses_sentinels, x, y)
                if block.start > 0:
                    terms = self._compute_terms(differences, features[block])
                    distances += terms[0] if len(terms) == 1 else terms.sum(axis=0)
                elif len(differences) == 1 and self._power == 2 and self._uses_fixed_point:
                    np.square(differences[0], out=distances)
                else:
                    np.add.reduce(self._compute_terms(differences, features[block]), out=distances)
        return distances

    def _compute_differences(
        self, columns: Array, uses_sentinels: bool, x: Array, y: Array
    ) -> Array:
        """Return float64 differences of shape (len(columns), *pairs' shape), in a work buffer.

        For an even power they keep their signs, which saves a pass.
        """
        if x.ndim == 2:
            x_values = columns.take(x, axis=1)
            y_values = columns.take(y, axis=1)
            out = get_work_array("differences", (len(columns), len(x), y.shape[1]), np.float64)
        else:
            shape = (2, len(columns), len(x))
            x_values, y_values = get_work_array("differences", shape, np.float64)
            columns.take(x, axis=1, out=x_values, mode="clip")
            columns.take(y, axis=1, out=y_values, mode="clip")
            out = x_values
        if self._power % 2 == 0 and not uses_sentinels:
            return np.subtract(x_values, y_values, out=out)
        return self.quantized.compute_differences(x_values, y_values, uses_sentinels, out)

    def is_candidate_pair(self, partial_distances: Array) -> Array:
        return np.asarray(partial_distances <= self._outer_bound)

    def is_certain_neighbor(self, partial_distances: Array) -> Array:
        return np.asarray(partial_distances <= self._inner_bound)

    def is_subset_exact(self, subset: Subset) -> bool:
        return self._uses_fixed_point and bool(self.quantized.is_on_grid[list(subset)].all())

    def compute_thresholds(self, partial_distances: Array, is_exact: bool) -> Thresholds:
        lower = allocate_pair_array("lower", partial_distances.shape, self.quantized.dtype)
        if is_exact:
            self._compute_threshold(self._integer_bound, partial_distances, None, out=lower)
            return Thresholds(lower, None)
        upper = allocate_pair_array("upper", partial_distances.shape, self.quantized.dtype)
        self._compute_threshold(self._outer_bound, partial_distances, self._margin, out=upper)
        if self._max_root_gap > 1 + self.quantized.scaled_radius * _MAX_RELATIVE_THRESHOLD_GAP:
            self._compute_threshold(self._inner_bound, partial_distances, -self._margin, out=lower)
        else:
            # The worst-case gap is narrow, so subtracting it is cheaper than a second root.
            np.subtract(upper, self._threshold_gap, out=lower)
        return Thresholds(lower, upper)

    @cached_property
    def _threshold_gap(self) -> int:
        """The largest difference between the upper and the lower threshold."""
        gap = math.ceil(self._max_root_gap + 2 * self._margin)
        return min(gap, int(np.iinfo(self.quantized.dtype).max))

    def _compute_threshold(
        self, bound: float, partial_distances: Array, margin: float | None, out: Array
    ) -> None:
        """Write floor((bound - partial_distances)^(1/p) + margin), in fixed-point units, to `out`.

        `out` has the table's integer dtype, and receives -1 where `bound` is already exceeded.
        A `margin` of None requests the exact integer root of an integer remainder.
        """
        is_exact = margin is None
        shape = partial_distances.shape
        # Whatever a negative remainder turns into is overwritten at the end.
        with np.errstate(over="ignore", invalid="ignore", divide="ignore"):
            dtype = np.float32 if self._can_use_float32(is_exact) else np.float64
            remainders = get_work_array("differences", shape, dtype)
            # The subtraction is in float64. Only its result is rounded to `dtype`.
            np.subtract(bound, partial_distances, out=remainders, dtype=np.float64)
            is_feasible = np.greater_equal(remainders, 0, out=get_work_array("mask", shape, bool))
            roots = self._compute_roots(remainders, is_exact)
            # The cast truncates toward 0. After a shift by 1, that rounds down.
            roots += 1 + (margin or 0)
            max_difference = self.quantized.max_difference
            if self._box_radius + 2 * self._margin > max_difference:
                np.clip(roots, 0, max_difference + 6, out=roots)
            np.copyto(out, roots, casting="unsafe")
        out *= is_feasible
        out -= 1

    def _can_use_float32(self, is_exact: bool) -> bool:
        if self._power > 2:
            return self._allows_logarithms and not is_exact
        if not self._uses_fixed_point:
            return False
        return not is_exact or self._integer_bound < _MAX_FLOAT32_RADICAND

    def _compute_roots(self, remainders: Array, is_exact: bool) -> Array:
        """Return float p-th roots in fixed-point units. This may overwrite `remainders`."""
        roots = remainders
        if self._power == 2:
            np.sqrt(roots, out=roots)
        elif self._power > 2 and roots.dtype == np.float32:
            # numpy vectorizes `log` and `exp` in float32, but not `pow`.
            np.log(np.abs(roots, out=roots), out=roots)
            roots *= 1 / self._power
            np.exp(roots, out=roots)
        elif self._power > 2:
            roots = np.abs(remainders) ** (1 / self._power)
            if is_exact:
                # `pow` may be off in the last bit, so round, and correct by multiplication.
                np.rint(roots, out=roots)
                roots -= self._raise_to_power(roots) > remainders
        if not self._uses_fixed_point:
            roots *= self._unit
        return roots

    def may_be_within_radius(self, differences: Array) -> Array:
        # The p-norm is at least the 2-norm up to p = 2, and always at least the largest difference.
        if self._power > 2:
            return np.asarray(differences.max(axis=0) <= self._box_radius)
        # The k-d tree has few dimensions, so the 2-norm of their errors is below 8 * float_error.
        max_norm = self._box_radius + 8 * self.quantized.float_error
        squares = np.multiply(differences, differences, out=differences)
        return np.asarray(squares.sum(axis=0) <= max_norm**2)

    def _compute_adjacency_block(self, rows: Array, columns: Array, subset: Subset) -> Array:
        distances = self.compute_partial_distances(subset, rows[:, None], columns[None, :])
        adjacency = self.is_certain_neighbor(distances)
        ambiguous_indices = np.flatnonzero(self.is_candidate_pair(distances) ^ adjacency)
        if not len(ambiguous_indices):
            return adjacency
        row_indices, column_indices = np.divmod(ambiguous_indices, len(columns))
        last_features = np.full(len(row_indices), subset[-1])
        adjacency[row_indices, column_indices] = self.test_pairs_exactly(
            rows[row_indices], columns[column_indices], subset[:-1], last_features
        )
        return adjacency

    def test_pairs_exactly(self, x: Array, y: Array, subset: Subset, features: Array) -> Array:
        if self._is_float_tier_useful(x, y, subset, features):
            is_within, ambiguous_indices = self._test_floats(x, y, subset, features)
        else:
            is_within = np.empty(len(x), dtype=bool)
            ambiguous_indices = np.arange(len(x))
        max_block_pairs = self.config.chunk_size // (len(subset) + 1)
        for block in iter_slices(len(ambiguous_indices), max_block_pairs):
            indices = ambiguous_indices[block]
            is_within[indices] = self._test_rationals(
                x[indices], y[indices], subset, features[indices]
            )
        return is_within

    def _is_float_tier_useful(self, x: Array, y: Array, subset: Subset, features: Array) -> bool:
        """Return False if the float tier decides none of a sample of a long list of pairs."""
        stride = self.config.float_probe_stride
        if len(x) < stride**2:
            return True
        is_within, ambiguous_indices = self._test_floats(
            x[::stride], y[::stride], subset, features[::stride]
        )
        return len(ambiguous_indices) < len(is_within)

    def _test_floats(
        self, x: Array, y: Array, subset: Subset, features: Array
    ) -> tuple[Array, Array]:
        """Apply the float tier. Return the results, and the indices at which they are invalid."""
        with np.errstate(over="ignore"):
            distances = self.compute_partial_distances(subset, x, y)
            distances += self._compute_terms(
                self.quantized.compute_float_differences(x, y, features), features
            )
        inner_bound, outer_bound = self._compute_bounds(len(subset) + 1)
        if self._saturates_terms:
            outer_bound = self._outer_bound
        is_within: Array = distances <= inner_bound
        return is_within, ((distances <= outer_bound) ^ is_within).nonzero()[0]

    def _test_rationals(self, x: Array, y: Array, subset: Subset, features: Array) -> Array:
        """Apply the exact tier. The parameters and the result are those of `test_pairs_exactly`.

        With n / d for the added feature's difference and n_s / d_s for those on `subset`, this
        tests (n / d)^p <= r^p - sum of (n_s / d_s)^p, with every denominator multiplied out.
        """
        statistics = self.quantized.statistics
        radius = self.quantized.radius
        power = self._power
        compute_differences = statistics.rational_columns.compute_differences
        numerators, denominators = compute_differences(x, y, features)
        subset_numerators, denominator_column = compute_differences(
            x, y, np.array(subset, dtype=np.intp)[:, None]
        )
        # Omitting the features on which every difference is 0 keeps the common multiple small.
        is_nonzero = subset_numerators.any(axis=1).astype(bool)
        subset_numerators = subset_numerators[is_nonzero]
        subset_denominators = denominator_column[is_nonzero, 0].tolist()
        multiple = math.lcm(radius.denominator, *subset_denominators)

        max_value = math.ceil(max(radius, 2 * statistics.max_difference))
        max_base = multiple * int(denominators.max()) * max_value
        sum_bits = (len(subset_denominators) + 1).bit_length()
        fits_int64 = max_base.bit_length() * power + sum_bits < 63
        dtype = np.int64 if fits_int64 else object

        inverse = None
        if not fits_int64 and numerators.dtype == subset_numerators.dtype == np.int64:
            # Features with few distinct values repeat the same few differences in most pairs.
            distinct, inverse = deduplicate_keys([*subset_numerators, numerators, denominators])
            subset_numerators = subset_numerators[:, distinct]
            numerators = numerators[distinct]
            denominators = denominators[distinct]

        weights = np.array([multiple // divisor for divisor in subset_denominators], dtype=dtype)
        subset_terms = (subset_numerators.astype(dtype) * weights[:, None]) ** power
        remainders = int(radius * multiple) ** power - subset_terms.sum(axis=0)
        terms = (numerators.astype(dtype) * multiple) ** power
        is_within: Array = terms <= remainders * denominators.astype(dtype) ** power
        return is_within if inverse is None else is_within.take(inverse)


def _make_gram_factors(columns: Array) -> tuple[Array, Array]:
    """Factor the matrix of squared Euclidean distances as `left @ right.T`.

    Parameters
    ----------
    columns : ndarray of shape (feature_count, sample_count), dtype float64

    Returns
    -------
    left, right : ndarray of shape (sample_count, feature_count + 2), dtype float64
        Their product is within `_GRAM_ERROR` of the squared distances of `columns`. A negative
        value is missing and matches every value. With those, there are 3 * feature_count columns.
    """
    is_present = columns >= 0
    if not is_present.all():
        columns = columns * is_present
        squares = columns * columns
        left = np.concatenate([-2 * columns, squares, is_present])
        right = np.concatenate([columns, is_present, squares])
        return np.ascontiguousarray(left.T), np.ascontiguousarray(right.T)
    squared_norms = (columns * columns).sum(axis=0)
    ones = np.ones(columns.shape[1])
    left = np.column_stack([*(-2 * columns), squared_norms, ones])
    right = np.column_stack([*columns, ones, squared_norms])
    return left, right
