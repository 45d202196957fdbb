"""The exact offsets of long decimals from their grid, as small integers.

An integer column that was scaled before it was saved holds values such as 0.14285714285714285:
a grid point plus a "correction" of about 1e-17. Decimals of similar lengths make all corrections
small multiples of one "quantum".
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache

import numpy as np

from nrsref.decimals import to_fraction
from nrsref.fast.arrays import Array, deduplicate_keys, find_run_starts, iter_slices
from nrsref.fast.distance.scaling import ScaledValues

_MAX_CORRECTION = 2**13
_MAX_QUANTUM_ERROR = 2.0**-40
_MAX_BLOCK_VALUES = 64


@dataclass(frozen=True)
class GridCorrections:
    """A table whose values are `g + c * quantum` grid steps, for integers g and c.

    Values of one feature that have the same g are equal, and c is 0 where g is 0.

    Attributes
    ----------
    values : ndarray of shape (sample_count, feature_count), dtype int16
        The corrections c. They are 0 for nominal and missing values, and off the grid.
    distinct_values : ndarray of shape (distinct_count, 2), dtype intp
        Each (g, c) that occurs in some feature. A few may be repeated.
    quantum : float
        In grid steps.
    has_exact_quantum : ndarray of shape (feature_count,), dtype bool
        Any other feature has its own quantum, within 2^-40 of `quantum`, relatively. A range of
        0.9999999999999999 next to ranges of 1 has that effect.
    max_difference : int
        An upper bound of |Δc| between two values of one feature.
    max_slope : int
        An upper bound of |Δc / Δg|.
    """

    values: Array
    distinct_values: Array
    quantum: float
    has_exact_quantum: Array
    max_difference: int
    max_slope: int

    def list_differences(self, max_steps: int) -> tuple[Array, Array]:
        """Return Δg and Δc, in ascending order, of the differences of up to `max_steps` steps.

        They include all differences within a feature, and every Δg with Δc = 0.
        """
        is_listed = np.zeros((max_steps + 1, 2 * self.max_difference + 1), dtype=bool)
        is_listed[:, self.max_difference] = True
        for block in iter_slices(len(self.distinct_values), _MAX_BLOCK_VALUES):
            steps, corrections = (self.distinct_values[block, None] - self.distinct_values).T
            is_possible = np.abs(corrections) <= self.max_slope * steps
            is_possible &= (steps >= 0) & (steps <= max_steps)
            is_possible &= np.abs(corrections) <= self.max_difference
            is_listed[steps[is_possible], corrections[is_possible] + self.max_difference] = True
        steps, columns = is_listed.nonzero()
        return steps, columns - self.max_difference


def find_corrections(
    grid_values: ScaledValues, maxima: Array | None, multiple: int, max_block_size: int
) -> GridCorrections | None:
    """Express the numeric values of a table as grid points and corrections.

    Parameters
    ----------
    grid_values : ScaledValues
        The grid points g of the features that are `is_integer`, and 0 on the others. Its offsets
        are the minima.
    maxima : ndarray of shape (feature_count,), dtype float64, or None
        None if the features are not divided by their ranges.
    multiple : int
        Grid steps in a distance of 1.
    max_block_size : int
        The number of values that are converted at a time.

    Returns
    -------
    GridCorrections or None
        None if a grid point has several values, or the corrections have no common quantum.
    """
    sample_count = len(grid_values.values)
    all_features = np.flatnonzero(grid_values.is_integer)
    blocks = iter_slices(len(all_features), max_block_size // sample_count)
    distinct_blocks = [_list_distinct_values(grid_values, all_features[block]) for block in blocks]
    features, values = map(np.concatenate, zip(*distinct_blocks, strict=True))
    points = grid_values.scale_in_place(values.copy(), features).astype(np.intp)
    is_same_feature = features[1:] == features[:-1]
    point_steps = np.diff(points)[is_same_feature]
    if not point_steps.all():
        return None

    # A correction depends only on these operands, which most features share.
    operands = [values, grid_values.offsets.take(features)]
    if maxima is not None:
        operands.append(maxima.take(features))
    representatives, inverse = deduplicate_keys([array.view(np.int64) for array in operands])
    # The first offset sets the quantum, so it should be a frequent one.
    order = np.argsort(-np.bincount(inverse), kind="stable")
    inverse = order.argsort().take(inverse)
    rows = zip(*(array.take(representatives[order]).tolist() for array in operands), strict=True)
    quantization = _find_quantum(_compute_offset(multiple, *row) for row in rows)
    if quantization is None:
        return None
    quantum, multipliers, is_exact = quantization
    corrections = np.array(multipliers, dtype=np.int16).take(inverse)
    has_exact_quantum = np.ones(len(grid_values.offsets), dtype=bool)
    has_exact_quantum[features[~np.array(is_exact).take(inverse)]] = False

    starts = find_run_starts(features)
    spans = np.maximum.reduceat(corrections, starts) - np.minimum.reduceat(corrections, starts)
    slopes = np.abs(np.diff(corrections))[is_same_feature] / point_steps
    return GridCorrections(
        _expand_to_samples(grid_values, features, points, corrections, max_block_size),
        np.column_stack([points.take(representatives), corrections.take(representatives)]),
        float(quantum),
        has_exact_quantum,
        max_difference=int(spans.max()),
        max_slope=math.ceil(slopes.max()),
    )


def _list_distinct_values(grid_values: ScaledValues, features: Array) -> tuple[Array, Array]:
    """Return the feature and the float of each distinct value of `features`, sorted by both."""
    columns = np.ascontiguousarray(grid_values.values.T[features])
    columns.sort(axis=1)
    is_distinct = np.ones(columns.shape, dtype=bool)
    # NaN sorts last, and is not greater than any value.
    np.greater(columns[:, 1:], columns[:, :-1], out=is_distinct[:, 1:])
    indices = np.flatnonzero(is_distinct)
    return features.take(indices // columns.shape[1]), columns.take(indices)


@lru_cache(1 << 12)
def _compute_offset(
    multiple: int, value: float, minimum: float, maximum: float | None = None
) -> Fraction:
    """Return the exact offset of a scaled `value` from the nearest grid point, in grid steps."""
    coordinate = (to_fraction(value) - to_fraction(minimum)) * multiple
    if maximum is not None:
        coordinate /= to_fraction(maximum) - to_fraction(minimum)
    return coordinate - round(coordinate)


def _find_quantum(offsets: Iterable[Fraction]) -> tuple[Fraction, list[int], list[bool]] | None:
    """Write `offsets` as small multiples of one quantum, or return None as soon as that fails.

    The result is the quantum, the multipliers, and whether each product equals its offset.
    """
    unit = Fraction(0)
    denominator = 1
    is_exact = []
    ratios = []
    for offset in offsets:
        unit = unit or abs(offset)
        exact_ratio = offset / (unit or 1)
        ratio = exact_ratio.limit_denominator(_MAX_CORRECTION)
        denominator = math.lcm(denominator, ratio.denominator)
        if denominator > _MAX_CORRECTION:
            return None
        is_exact.append(ratio == exact_ratio)
        if not is_exact[-1] and abs(ratio / exact_ratio - 1) > _MAX_QUANTUM_ERROR:
            return None
        ratios.append(ratio)
    multipliers = [ratio.numerator * denominator // ratio.denominator for ratio in ratios]
    if max(map(abs, multipliers)) > _MAX_CORRECTION:
        return None
    return unit / denominator, multipliers, is_exact


def _expand_to_samples(
    grid_values: ScaledValues,
    features: Array,
    points: Array,
    corrections: Array,
    max_block_size: int,
) -> Array:
    """Look up each cell of the table among the `corrections` of `points` on `features`."""
    sample_count, feature_count = grid_values.values.shape
    table = np.zeros((points.max() + 1, feature_count), dtype=corrections.dtype)
    table[points, features] = corrections
    result = np.empty((sample_count, feature_count), dtype=corrections.dtype)
    all_features = np.arange(feature_count)
    for rows in iter_slices(sample_count, max_block_size // feature_count):
        block = grid_values.get_rows(rows)
        # A missing value gets the correction of the minimum, which is 0.
        indices = np.rint(np.fmax(block, 0, out=block), out=block).astype(np.intp)
        indices *= feature_count
        indices += all_features
        table.take(indices, out=result[rows], mode="clip")
    return result
