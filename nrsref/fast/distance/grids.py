"""Grids: the features whose values are multiples of 1/d for a small denominator d, or nearly so."""

import math
from fractions import Fraction

import numpy as np

from nrsref.fast.arrays import Array, iter_slices
from nrsref.fast.distance.scaling import RELATIVE_FLOAT_ERROR, ScaledValues

COMMON_DENOMINATOR = 2**5 * 3**2 * 5**3 * 7 * 11 * 13
"""Every denominator that puts many pairs exactly on a short decimal radius divides this."""

MAX_INT16_DIFFERENCE = 32_000
"""The most fixed-point units in a range, for int16 to hold differences and thresholds."""

# A float difference is off by at most a quarter of RELATIVE_FLOAT_ERROR before its roundings, so
# each of two values can move by another quarter.
_RELATIVE_TOLERANCE = RELATIVE_FLOAT_ERROR / 4
_PROBE_ROW_COUNT = 3
_MIN_GRID_FRACTION = 1 / 16
_MAX_EXACT_FLOAT_BITS = 52


def has_enough_grid_features(is_on_grid: Array) -> bool:
    """Return whether the features in the boolean vector `is_on_grid` justify separate batches.

    For a few features, another kernel call costs more than resolving their ambiguous pairs.
    """
    return int(np.count_nonzero(is_on_grid)) >= _MIN_GRID_FRACTION * len(is_on_grid)


def find_denominators(scaled_values: ScaledValues, ranges: Array, max_block_size: int) -> Array:
    """Find the coarsest grid that each feature is on, up to the error of its floats.

    Parameters
    ----------
    scaled_values : ScaledValues
        In the table's units, with each minimum at 0. NaN is on every grid.
    ranges : ndarray of shape (feature_count,), dtype float64
        The largest scaled value of each feature.
    max_block_size : int
        The number of values that are converted at a time.

    Returns
    -------
    ndarray of shape (feature_count,), dtype int64
        A divisor d of `COMMON_DENOMINATOR`, or 0. After rounding to multiples of 1/d, a difference
        is still within `RELATIVE_FLOAT_ERROR` ranges of the true one. If too few features are on
        a grid, only those of range 0 have a denominator.
    """
    tolerances = _RELATIVE_TOLERANCE * ranges
    with np.errstate(over="ignore", invalid="ignore"):
        probes = scaled_values.get_rows(slice(_PROBE_ROW_COUNT))
        denominators = _find_block_denominators(probes, tolerances)
        if not _is_worth_scanning(denominators):
            return (ranges == 0).astype(np.int64)

        (features,) = denominators.nonzero()
        if len(features) < len(denominators):
            scaled_values = scaled_values.take_features(features)
            tolerances = tolerances.take(features)
        found = denominators.take(features)
        for rows in iter_slices(len(scaled_values.values), max_block_size // len(features)):
            block = scaled_values.get_rows(rows)
            # Greatest common divisors are slow, so they only refine the grids that do not fit.
            (indices,) = _is_off_grid(block, found, tolerances).nonzero()
            if len(indices):
                refinements = _find_block_denominators(block[:, indices], tolerances[indices])
                found[indices] = np.lcm(found[indices], refinements)
    denominators[features] = found
    return denominators


def _is_worth_scanning(probe_denominators: Array) -> bool:
    """Return whether enough features may share a grid, given divisors of their denominators."""
    if not has_enough_grid_features(probe_denominators):
        return False
    if probe_denominators.all():
        return True
    return has_enough_grid_features(choose_common_grid(probe_denominators, MAX_INT16_DIFFERENCE)[1])


def _find_block_denominators(values: Array, tolerances: Array) -> Array:
    """Return the lowest denominator of each column of `values`, or 0 if it has no small one."""
    denominators = np.zeros(values.shape[1], dtype=np.int64)
    (indices,) = (~_is_off_grid(values, COMMON_DENOMINATOR, tolerances)).nonzero()
    if len(indices):
        columns = values.take(indices, axis=1)
        fractional_parts = np.fmax(columns - np.floor(columns), 0)
        numerators = np.rint(fractional_parts * COMMON_DENOMINATOR).astype(np.int64)
        divisors = np.gcd.reduce(numerators, initial=COMMON_DENOMINATOR)
        denominators[indices] = COMMON_DENOMINATOR // divisors
    return denominators


def _is_off_grid(values: Array, denominators: Array | int, tolerances: Array) -> Array:
    """Return whether each column of `values` has one that is no multiple of 1 / `denominators`."""
    numerators = values * denominators
    numerators -= np.rint(numerators)
    max_deviations = np.fmax.reduce(np.abs(numerators, out=numerators))
    return np.asarray(max_deviations > tolerances * denominators)


def choose_common_grid(denominators: Array, max_multiple: int) -> tuple[int, Array]:
    """Choose one grid for many features, preferring small denominators.

    Parameters
    ----------
    denominators : ndarray of shape (feature_count,), dtype int64
        0 for a feature without a grid.
    max_multiple : int

    Returns
    -------
    multiple : int
        The common denominator, from 1 to `max_multiple`.
    is_on_grid : ndarray of shape (feature_count,), dtype bool
        Whether a feature's denominator divides `multiple`.
    """
    multiple = 1
    for denominator in sorted(set(denominators[denominators > 1].tolist())):
        if math.lcm(multiple, denominator) <= max_multiple:
            multiple = math.lcm(multiple, denominator)
    return multiple, is_divisor(denominators, multiple)


def is_divisor(denominators: Array, multiple: int) -> Array:
    """Return whether each of the int64 `denominators` divides `multiple`. 0 does not."""
    return np.asarray((denominators > 0) & (multiple % np.maximum(denominators, 1) == 0))


def is_near_grid_distance(radius: Fraction, error: float, power: int) -> bool:
    """Return whether a distance between grid points may be within `error` of `radius`.

    Both are in grid steps, so the distances are the `power`-th roots of integers.
    """
    if radius >= 2 ** (_MAX_EXACT_FLOAT_BITS / power):
        return True
    float_radius = float(radius)
    # The second term covers the roundings of the radius and of its powers.
    error += float_radius * RELATIVE_FLOAT_ERROR
    if error >= min(float_radius, 1):
        return True
    lower, upper = (math.pow(float_radius + sign * error, power) for sign in (-1, 1))
    return math.floor(lower) != math.floor(upper)
