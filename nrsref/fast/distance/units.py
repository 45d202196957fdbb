"""The choice of the fixed-point unit, and of the features that it puts on the grid."""

from fractions import Fraction
from typing import NamedTuple

import numpy as np

from nrsref.fast.arrays import Array
from nrsref.fast.distance.corrections import GridCorrections
from nrsref.fast.distance.grids import (
    COMMON_DENOMINATOR,
    MAX_INT16_DIFFERENCE,
    choose_common_grid,
    has_enough_grid_features,
    is_near_grid_distance,
)
from nrsref.fast.distance.scaling import RELATIVE_FLOAT_ERROR
from nrsref.fast.distance.statistics import FeatureStatistics

_MAX_INT32_DIFFERENCE = MAX_INT16_DIFFERENCE << 15
# With fewer units in the radius, too many pairs would be ambiguous.
_MIN_INT16_RADIUS = 128
# Shortening gaps needs a sort, which pays only below this many units in the radius.
_MIN_INT32_RADIUS = 2048
# A shortened gap stays far above the float error, and keeps the scale factor finite.
_MIN_RELATIVE_GAP = Fraction(1, 2**28)
# On a finer grid, few pairs tie, and the corrections are too large to encode.
_MAX_CORRECTED_STEPS = 128
# R^p M bounds the size of the table of thresholds, and keeps (R M)^p exact in float64.
_MAX_KEY_COUNT = 2**24


class Magnification(NamedTuple):
    """How corrections are encoded: a value `g + c * quantum` is replaced by `g U + c` or `g M + c`.

    Attributes
    ----------
    corrections : GridCorrections
    step_size : int
        U, the fixed-point units in a grid step. It is a power of 2 above 2 |Δc|, so differences of
        `g U + c` on one feature compare with a multiple of U as the true ones do.
    factor : int
        M, a power of 2 from U on, for sums over several features. See `_choose_factor`.
    """

    corrections: GridCorrections
    step_size: int
    factor: int


class GapLimit(NamedTuple):
    """The `features` whose gaps are shortened to `max_gap`, which is in the table's units."""

    features: Array
    max_gap: Fraction


class Units(NamedTuple):
    """How a table is converted to fixed-point units.

    Attributes
    ----------
    scale_factor : Fraction
        Units in a distance of 1.
    is_on_grid : ndarray of shape (feature_count,), dtype bool
        See `QuantizedTable`.
    max_difference : Fraction
        The largest numeric difference after `gap_limit`, in the table's units.
    capacity : int
        The largest value that the intended dtype holds.
    magnification : Magnification or None
    gap_limit : GapLimit or None
    """

    scale_factor: Fraction
    is_on_grid: Array
    max_difference: Fraction
    capacity: int
    magnification: Magnification | None = None
    gap_limit: GapLimit | None = None


def choose_units(statistics: FeatureStatistics, radius: Fraction, power: int | None) -> Units:
    """Choose the cheapest units that resolve a positive `radius`: int16, int32, or shorter gaps.

    `power` is the exponent of the metric, or None for the Chebyshev metric.
    """
    for capacity, min_radius in (
        (MAX_INT16_DIFFERENCE, _MIN_INT16_RADIUS),
        (_MAX_INT32_DIFFERENCE, _MIN_INT32_RADIUS),
    ):
        units = _fit_units(statistics, radius, power, capacity, statistics.max_difference)
        if radius * units.scale_factor >= min_radius or units.is_on_grid.all():
            return units

    # No neighbor pair spans a gap between sorted values that exceeds the radius.
    max_gap = max(2 * radius, _MIN_RELATIVE_GAP * statistics.max_difference)
    max_difference = max_gap * statistics.table.n_samples
    if statistics.is_nominal_or_missing.any():
        max_difference = max(max_difference, Fraction(1))
    if max_difference >= statistics.max_difference:
        return units
    is_narrow = statistics.relative_ranges < float(max_difference / statistics.max_difference)
    units = _fit_units(statistics, radius, power, capacity, max_difference, is_narrow)
    return units._replace(gap_limit=GapLimit(np.flatnonzero(~is_narrow), max_gap))


def _fit_units(
    statistics: FeatureStatistics,
    radius: Fraction,
    power: int | None,
    capacity: int,
    max_difference: Fraction,
    may_be_on_grid: Array | bool = True,
) -> Units:
    """Fit `max_difference` into `capacity` units, with many features on the grid.

    Only corrections may need more units.
    """
    max_factor = capacity / max_difference
    if statistics.is_nominal_or_missing.any():
        # The upper half of the range is reserved for categories and missing values.
        max_factor /= 2
    if max_factor < 1:
        return Units(max_factor, np.zeros_like(statistics.has_missing), max_difference, capacity)

    max_multiple = min(int(max_factor), COMMON_DENOMINATOR)
    denominators = statistics.grid_denominators * may_be_on_grid
    multiple, is_on_grid = choose_common_grid(denominators, max_multiple)
    can_have_ties = is_on_grid.any() and _can_have_ties(statistics, radius, power, multiple)
    if can_have_ties and len(statistics.long_grid_features):
        finest_units = Units(max_factor, is_on_grid, max_difference, capacity)
        if np.all(may_be_on_grid) and (units := _magnify(statistics, radius, power, finest_units)):
            return units
        denominators = statistics.exact_denominators * may_be_on_grid
        multiple, is_on_grid = choose_common_grid(denominators, max_multiple)
    if not is_on_grid.all():
        multiple *= max_factor // multiple
    return Units(Fraction(multiple), is_on_grid, max_difference, capacity)


def _can_have_ties(
    statistics: FeatureStatistics, radius: Fraction, power: int | None, multiple: int
) -> bool:
    """Return whether rounding to multiples of 1 / `multiple` could change a radius test."""
    error = RELATIVE_FLOAT_ERROR * float(statistics.max_difference * multiple)
    if power:
        error *= statistics.bound_error_growth(statistics.table.n_features, power)
    return is_near_grid_distance(radius * multiple, error, power or 1)


def _magnify(
    statistics: FeatureStatistics, radius: Fraction, power: int | None, finest_units: Units
) -> Units | None:
    """Return units that encode the corrections, or None if that is impossible or gains little."""
    max_multiple = int(_MAX_CORRECTED_STEPS / statistics.max_difference)
    multiple, is_on_grid = choose_common_grid(statistics.grid_denominators, max_multiple)
    is_long = np.zeros_like(is_on_grid)
    is_long[statistics.long_grid_features] = True
    gained_count = np.count_nonzero(is_on_grid & is_long)
    lost_count = np.count_nonzero(finest_units.is_on_grid & ~is_on_grid & ~is_long)
    if power not in {None, 1, 2} or gained_count <= lost_count:
        return None
    if not has_enough_grid_features(is_on_grid):
        return None
    radius_steps = radius * multiple
    if radius_steps.denominator > 1 or radius > 2 * statistics.max_difference or not max_multiple:
        return None
    corrections = statistics.get_corrections(multiple)
    if corrections is None:
        return None

    # Unequal quanta leave a few pairs ambiguous. Only Q reveals those, and only a table that is
    # entirely on the grid has batches for them.
    if power == 1 or (power == 2 and not is_on_grid.all()):
        is_on_grid &= corrections.has_exact_quantum
    max_step_size = _round_up_to_power_of_2(int(finest_units.scale_factor / multiple) + 1) // 2
    step_size = max(max_step_size, 2 * _round_up_to_power_of_2(corrections.max_difference + 1))
    factor = step_size
    if power:
        factor = _choose_factor(corrections.max_slope, int(radius_steps), power, step_size)
        if not is_on_grid.all():
            # Next to other features, corrections are errors of up to R κ U / M units.
            factor = max(
                factor,
                step_size * _round_up_to_power_of_2(int(radius_steps) * corrections.max_slope),
            )
        # The 2 leaves room for the errors of unequal quanta.
        if radius_steps**power * factor > _MAX_KEY_COUNT or 2 * factor * corrections.quantum > 1:
            return None
    return finest_units._replace(
        scale_factor=Fraction(multiple * step_size),
        is_on_grid=is_on_grid,
        magnification=Magnification(corrections, step_size, factor),
    )


def _choose_factor(max_slope: int, radius_steps: int, power: int, step_size: int) -> int:
    """Return a power of 2, M, for which the values `g M + c` have the true granules.

    With S = Σ Δg², L = Σ Δg Δc and Q = Σ Δc², a squared distance is S M² + 2 L M + Q, and the true
    one is that with 1 / quantum for M. With κ for `max_slope`, |L| ≤ κ S and Q ≤ κ² S. So for every
    M > (κ / 2 + 4) κ R², the comparison with (R M)² is decided by S - R², or by L if that is 0, or
    else by Q. A Manhattan distance is S M + L, with S = Σ |Δg| and |L| ≤ κ S, and needs M > 4 κ R.
    """
    second_order = max_slope if power == 2 else 0
    lower_bound = (second_order + 8) * max_slope * radius_steps**power // 2
    return max(_round_up_to_power_of_2(lower_bound + 1), step_size)


def _round_up_to_power_of_2(number: int) -> int:
    return 1 << max(number - 1, 0).bit_length()
