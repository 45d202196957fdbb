"""Parameter grids: parsing, the methods' defaults, and expansion into settings."""

import itertools
import math
from collections.abc import Iterable, Mapping
from decimal import Decimal
from typing import Any

import numpy as np

from nrsref.domains import IntegerDomain, RealDomain, ValueDomain
from nrsref.errors import ErrorKind, InputError
from nrsref.evaluation.arguments import parse_list
from nrsref.methods import Method
from nrsref.parameters import PARAMETER_SPECS, Parameters
from nrsref.table import DecisionTable

ParameterGrid = Mapping[str, tuple[Any, ...]]
"""The values to try for each option, in the order of `Method.parameter_specs`."""

GridSetting = Mapping[str, Any]
"""One point of a grid: a value for each tuned option."""

OPTION_BY_GRID_NAME = {
    spec.grid_name: option for option, spec in PARAMETER_SPECS.items() if spec.grid_name
}
"""Maps the keyword of a grid, such as `radii`, to the option that it varies."""

MAX_SETTINGS = 10_000
# A grid with more values than this is worth searching in two stages.
_MAX_SINGLE_STAGE_VALUES = 10
_COARSE_PERCENTILES = (5, 10, 20, 40, 80)


def parse_grid(parameter: str, argument: Any) -> list[Any]:
    """Return the values in `argument`: numbers, and ranges written FIRST:LAST:STEP.

    Ranges are stepped in exact decimals. `parameter` is the keyword that an error names.

    >>> parse_grid("radii", "0.1:0.3:0.1, 0.5")
    [0.1, 0.2, 0.3, 0.5]
    """
    values: list[Any] = []
    for item in parse_list(argument):
        values += _parse_grid_item(parameter, item) if isinstance(item, str) else [item]
    if not values:
        raise InputError(
            f"{parameter} holds no value; give a list such as 0.1,0.2 or 0.05:0.5:0.05",
            kind=ErrorKind.INVALID_VALUE,
            parameter=parameter,
        )
    return values


def _parse_grid_item(parameter: str, text: str) -> list[float]:
    try:
        if ":" not in text:
            return [float(Decimal(text))]
        first, last, step = map(Decimal, text.split(":"))
        if step > 0 and last >= first:
            step_count = (last - first) // step
            if step_count < MAX_SETTINGS:
                return [float(first + index * step) for index in range(int(step_count) + 1)]
    except ArithmeticError, ValueError:
        pass
    raise InputError(
        f"{parameter} takes numbers, or FIRST:LAST:STEP with 1 to {MAX_SETTINGS:,} values, as in "
        f"0.1,0.2 or 0.05:0.5:0.05; {text!r} is neither",
        kind=ErrorKind.INVALID_VALUE,
        parameter=parameter,
    )


def parse_option_grid(parameter: str, argument: Any, domain: ValueDomain) -> list[Any]:
    """Return the values in `argument` for an option of `domain`, which need not be numeric.

    >>> parse_option_grid("neighbor_counts", "1:5:2", IntegerDomain())
    [1, 3, 5]
    """
    items = parse_list(argument)
    if items and not isinstance(domain, RealDomain | IntegerDomain):
        return [domain.parse(item) if isinstance(item, str) else item for item in items]
    values = parse_grid(parameter, items)
    if isinstance(domain, IntegerDomain):
        return [int(v) if isinstance(v, float) and v.is_integer() else v for v in values]
    return values


def sort_grid_values(values: Iterable[Any]) -> tuple[Any, ...]:
    """Sort `values`, numbers first. A grid of metrics has both numbers and names."""
    return tuple(sorted(values, key=lambda value: (isinstance(value, str), value)))


def format_grid_value(value: object) -> str:
    """Return the text of one value of a grid."""
    return f"{value:g}" if isinstance(value, float) else str(value)


def get_default_values(
    option: str, method: Method, parameters: Parameters, table: DecisionTable
) -> tuple[Any, ...]:
    """Return the default grid of `method` for `option`, adapted to `table`."""
    domain = method.parameter_specs[option].domain
    values = parse_option_grid(option, method.get_grid(option), domain)
    if option == "radius":
        return _adapt_radii(values, method, parameters, table)
    if option == "neighbors":
        # A training fold has about half of the rows or more, and k must be below its row count.
        return tuple(count for count in values if count < table.n_samples // 2) or (1,)
    return tuple(values)


def _adapt_radii(
    radii: list[float], method: Method, parameters: Parameters, table: DecisionTable
) -> tuple[float, ...]:
    """Convert `radii` to the units of `table`, and drop those that the granulation rejects."""
    radius_limit = method.granulation.radius_limit
    if parameters.scale == "none":
        # Default radii are fractions of a feature's range.
        unit = min(_compute_median_range(table), Decimal(str(radius_limit)))
        radii = [float(Decimal(str(radius)) * unit) for radius in radii]
    valid_radii = tuple(radius for radius in radii if radius < radius_limit)
    if not valid_radii:
        raise InputError(
            f"the default grid of {method.name} has no radius below its limit of {radius_limit}",
            kind=ErrorKind.INVALID_VALUE,
            parameter="radii",
        )
    return valid_radii


def _compute_median_range(table: DecisionTable) -> Decimal:
    """Return the median range of the non-constant numeric features, to one significant digit."""
    values = table.values[:, ~table.is_nominal]
    with np.errstate(over="ignore"):
        ranges = np.fmax.reduce(values) - np.fmin.reduce(values)
    ranges = ranges[np.isfinite(ranges) & (ranges > 0)]
    return Decimal(f"{np.median(ranges):.1g}") if len(ranges) else Decimal(1)


def list_coarse_indices(value_count: int) -> list[int]:
    """List the indices to try first in an ascending grid of `value_count` radii.

    They double, because a selection depends on the ratio of two radii more than on their
    difference, and a large radius costs the most.

    >>> list_coarse_indices(40)
    [1, 3, 7, 15, 31]
    """
    if value_count <= _MAX_SINGLE_STAGE_VALUES:
        return list(range(value_count))
    return [math.ceil(value_count * percentile / 100) - 1 for percentile in _COARSE_PERCENTILES]


def list_refined_indices(value_count: int, best_index: int) -> list[int]:
    """List the indices halfway from the coarse `best_index` to its neighbors, or the grid's ends.

    >>> list_refined_indices(40, 7), list_refined_indices(40, 31)
    ([5, 11], [23, 39])
    """
    coarse_indices = list_coarse_indices(value_count)
    midpoints = [(lower + upper) // 2 for lower, upper in itertools.pairwise(coarse_indices)]
    candidates = [0, *midpoints, value_count - 1]
    rank = coarse_indices.index(best_index)
    return [index for index in candidates[rank : rank + 2] if index not in coarse_indices]


def expand_grid(grid: ParameterGrid) -> list[GridSetting]:
    """Return every combination of the values in `grid`.

    The first option, the radius, varies fastest, so consecutive settings share a prefilter's work.
    """
    setting_count = math.prod(len(values) for values in grid.values())
    if setting_count > MAX_SETTINGS:
        raise InputError(
            f"the grid has {setting_count:,} settings; the limit is {MAX_SETTINGS:,}",
            kind=ErrorKind.LIMIT_EXCEEDED,
        )
    combinations = itertools.product(*reversed(list(grid.values())))
    return [dict(zip(grid, reversed(values), strict=True)) for values in combinations]
