"""Hypothesis strategies for tables and options that expose defects in feature selection code.

They shrink to few rows, few columns, short numbers and default options. The order and the
arguments of the draws determine what `conform --fuzz` sends for a seed, so keep them stable.

>>> import nrsref
>>> from hypothesis import given
>>> @given(cases(["nrs"], max_rows=5, max_features=3))
... def test_no_feature_is_selected_twice(case):
...     table, method, options = case
...     selected = nrsref.select(table, method, **options).selected
...     assert len(set(selected)) == len(selected)
>>> test_no_feature_is_selected_twice()
"""

import math
import sys
from collections.abc import Iterable, Sequence
from decimal import Decimal
from functools import partial
from itertools import combinations
from string import ascii_lowercase
from typing import TYPE_CHECKING, Any

import numpy as np

from nrsref.decimals import to_fraction
from nrsref.domains import to_list
from nrsref.errors import InputError, import_extra
from nrsref.methods import Method, find_method
from nrsref.parameters import PARAMETER_SPECS
from nrsref.reference import NeighborhoodSystem
from nrsref.selection import Search
from nrsref.table import CellValue, DecisionTable
from nrsref.vector_sets import SET_1_OPTIONS, is_set_1_option, list_set_methods, validate_vector_set

if TYPE_CHECKING:
    from hypothesis import strategies as st
else:
    st = import_extra("hypothesis.strategies", "fuzz", "generating tables")

__all__ = ["COLUMN_STYLES", "cases", "options", "radii", "tables"]

SelectionCase = tuple[DecisionTable, str | Method, dict[str, Any]]
"""A table, a method, and the other keywords of `select`."""
ValuePool = Sequence[CellValue]
"""The values from which one column's cells are taken."""

_EVEN_STEPS = [range(size) for size in (2, 3, 5, 6, 11, 21, 101)]
# 3² + 4² = 5², 5² + 12² = 13², 1² + 2² + 2² = 3², 3³ + 4³ + 5³ = 6³. Scaling keeps them decimal.
_TRIANGLE_STEPS = [(0, 3, 4, 10), (0, 3, 4, 7, 10), (0, 5, 12, 20), (0, 1, 2, 10), (0, 3, 4, 5, 10)]
_ADJACENT_FLOATS = [
    neighbor
    for value in (0.1, 0.3, 0.4, 0.7)
    for neighbor in (value, math.nextafter(value, 0), math.nextafter(value, 1))
]
_EXTREME_FLOATS = [0.0, 1.0, 5e-324, 1e-310, sys.float_info.min, 1e-160, 1e160, sys.float_info.max]
_SIGNED_EXTREME_FLOATS = _EXTREME_FLOATS + [-value for value in _EXTREME_FLOATS]

# Each column draws a variant from range(_COLUMN_VARIANT_COUNT). The others are ordinary columns.
_COLUMN_VARIANT_COUNT = 16
_OMITTED_VARIANT = 0
_CLASS_VARIANT = 9
_CONSTANT_VARIANT = 10
_DUPLICATE_VARIANT = 11

# An option is set in one of this many cases, and has its default in the others.
_DEFAULT_OPTION_PERIOD = 2
_OPTION_PERIODS = {"prefilter": 5, "max_features": 4, "threshold": 4}
_MAX_ROWS_FOR_RADII = 10
_RANKING_LENGTH_WITHOUT_TABLE = 8


def _make_grid_pools(
    step_lists: Sequence[Iterable[int]], units: Sequence[str], offsets: Sequence[str] = ("0",)
) -> st.SearchStrategy[ValuePool]:
    """Draw pools of offset + unit * step, computed in decimal so that equal gaps stay equal."""

    def build_pool(steps: Iterable[int], unit: str, offset: str) -> ValuePool:
        return [float(Decimal(offset) + Decimal(unit) * step) for step in steps]

    return st.builds(
        build_pool, st.sampled_from(step_lists), st.sampled_from(units), st.sampled_from(offsets)
    )


def _make_small_pools(cells: st.SearchStrategy[CellValue]) -> st.SearchStrategy[ValuePool]:
    return st.lists(cells, min_size=2, max_size=8)


def _make_long_lists[T](
    items: st.SearchStrategy[T], min_size: int, max_size: int
) -> st.SearchStrategy[list[T]]:
    """Draw mostly long lists. Hypothesis favors short ones, which leave a search no choice."""
    middle_size = (min_size + max_size + 1) // 2
    lower_bounds = st.sampled_from([min_size] + [middle_size] * 7)
    return lower_bounds.flatmap(lambda bound: st.lists(items, min_size=bound, max_size=max_size))


COLUMN_STYLES: dict[str, st.SearchStrategy[ValuePool]] = {
    "grid": _make_grid_pools(
        _EVEN_STEPS, ["1", "0.1", "0.05", "0.01", "-0.1"], ["0", "0.1", "-0.3"]
    ),
    "nominal": st.integers(2, 5).map(lambda size: list(ascii_lowercase[:size])),
    "triangles": _make_grid_pools(_TRIANGLE_STEPS, ["0.1", "0.01"], ["0", "0.7"]),
    "offset": _make_grid_pools(_EVEN_STEPS, ["0.1", "0.001"], ["1000", "123456.7", "-1e9", "1e12"]),
    "digits": _make_small_pools(st.sampled_from([0.0, 1.0, *_ADJACENT_FLOATS]) | st.floats(-1, 1)),
    "magnitudes": st.one_of(
        _make_grid_pools(
            _EVEN_STEPS, ["1e-9", "1e17", "1e-170", "1e170", "1e306", "-1e306", "1e-322"]
        ),
        _make_small_pools(st.sampled_from(_SIGNED_EXTREME_FLOATS) | st.floats(-1e308, 1e308)),
    ),
}
"""The kinds of column: evenly spaced decimals, letters, sides of right triangles, a small range
far from 0, 17 significant digits, and the limits of float64."""
_STYLE_WEIGHTS = {"grid": 2, "triangles": 3}


def tables(
    *,
    min_rows: int = 2,
    max_rows: int = 16,
    min_features: int = 1,
    max_features: int = 6,
    max_classes: int = 4,
    styles: Iterable[str] = tuple(COLUMN_STYLES),
    missing: bool = True,
) -> st.SearchStrategy[DecisionTable]:
    """Generate tables with at least two classes and at least one column that is not constant.

    They often have equal rows of different classes, duplicate and constant columns, missing
    cells and classes of one sample.

    Parameters
    ----------
    min_rows, max_rows : int
        The bounds of the row count, which is never below 2.
    min_features, max_features : int
        The bounds of the feature count.
    max_classes : int
        The maximum number of classes.
    styles : iterable of str
        Keys of `COLUMN_STYLES`. A table has columns of one style, or a mix.
    missing : bool
        Whether cells may be missing.

    Returns
    -------
    SearchStrategy of DecisionTable
    """
    pools = [COLUMN_STYLES[style] for style in styles for _ in range(_STYLE_WEIGHTS.get(style, 1))]
    row_bounds = (max(2, min_rows), max_rows)
    strategy = _draw_table(pools, row_bounds, (min_features, max_features), max_classes, missing)
    return strategy.filter(_has_varying_column)


def _has_varying_column(table: DecisionTable) -> bool:
    return any(len(set(table.get_column(feature))) > 1 for feature in range(table.n_features))


@st.composite
def _draw_table(
    draw: st.DrawFn,
    pools: Sequence[st.SearchStrategy[ValuePool]],
    row_bounds: tuple[int, int],
    feature_bounds: tuple[int, int],
    max_classes: int,
    missing: bool,
) -> DecisionTable:
    """Draw rows as bytes, and columns as ways to decode them, so that each shrinks separately.

    A row has one byte for each column, one that can make it a duplicate, and one for its class.
    """
    min_features, max_features = feature_bounds
    pool_strategy = draw(st.sampled_from([*pools, *[st.one_of(pools)] * 3]))
    allows_missing = missing and draw(st.sampled_from([False, False, True]))
    column_strategy = st.tuples(
        pool_strategy,
        st.sampled_from(range(_COLUMN_VARIANT_COUNT)),
        st.booleans() if allows_missing else st.just(False),
    )
    column_specs = draw(_make_long_lists(column_strategy, min_features, max_features))
    row_strategy = st.binary(min_size=max_features + 2, max_size=max_features + 2)
    rows = draw(_make_long_lists(row_strategy, *row_bounds))
    class_count = draw(st.integers(2, max_classes))

    labels = [row[-1] % class_count for row in rows]
    if len(set(labels)) == 1:
        labels[-1] = (labels[-1] + 1) % class_count
    # One row in eight repeats the features of an earlier row, and keeps its own class.
    rows = [rows[index // 2] if row[-2] % 8 == 7 else row for index, row in enumerate(rows)]
    return _build_table(_decode_columns(column_specs, rows, labels, min_features), labels)


def _decode_columns(
    column_specs: Sequence[tuple[ValuePool, int, bool]],
    rows: Sequence[bytes],
    labels: Sequence[int],
    min_features: int,
) -> list[list[CellValue]]:
    """Decode `rows` to columns. A spec is a pool, a variant, and whether to omit cells."""
    columns: list[list[CellValue]] = []
    for index, (pool, variant, has_missing) in enumerate(column_specs):
        max_column_count = len(columns) + len(column_specs) - index
        # Shrinking omits a column this way, as deleting its spec would shift the others' bytes.
        if variant == _OMITTED_VARIANT and max_column_count > min_features:
            continue
        if variant == _DUPLICATE_VARIANT and columns:
            columns.append(columns[len(columns) // 2])
            continue

        if variant == _CONSTANT_VARIANT:
            codes = [0] * len(rows)
        elif variant == _CLASS_VARIANT:
            codes = list(labels)
        else:
            codes = [row[index] for row in rows]
        columns.append(
            [
                None if has_missing and row[index] % 7 >= 5 else pool[code % len(pool)]
                for row, code in zip(rows, codes, strict=True)
            ]
        )
    return columns


def _build_table(columns: Sequence[Sequence[CellValue]], labels: Sequence[int]) -> DecisionTable:
    """Build the table directly, because `from_arrays` may reject labels that look continuous."""
    levels = []
    values = np.full((len(labels), len(columns)), np.nan)
    for feature, cells in enumerate(columns):
        categories = tuple(sorted({cell for cell in cells if isinstance(cell, str)}))
        levels.append(categories or None)
        for sample, cell in enumerate(cells):
            if cell is not None:
                values[sample, feature] = categories.index(cell) if isinstance(cell, str) else cell
    classes, class_indices = np.unique(labels, return_inverse=True)
    return DecisionTable(
        values=values,
        names=tuple(f"f{feature}" for feature in range(len(columns))),
        levels=tuple(levels),
        labels=class_indices,
        class_names=tuple(f"c{index}" for index in range(len(classes))),
    )


def radii(system: NeighborhoodSystem) -> st.SearchStrategy[float]:
    """Generate a distance between two samples, or the float just below or above it.

    Parameters
    ----------
    system : NeighborhoodSystem
        The table with its metric and scaling. Only its first 10 samples are used.

    Returns
    -------
    SearchStrategy of float
    """
    return _draw_radius(system)


@st.composite
def _draw_radius(draw: st.DrawFn, system: NeighborhoodSystem) -> float:
    features = draw(st.permutations(system.features))
    subset = features[: draw(st.sampled_from([1, 2, 2, 3]))]
    distances: set[float] = set()
    # Short decimals that several gaps add up to exactly are the rarest radii, and the hardest.
    exact_diagonals: set[float] = set()
    for x, y in combinations(sorted(system.universe)[:_MAX_ROWS_FOR_RADII], 2):
        gaps = [system.gap(x, y, feature) for feature in subset]
        if sum(gaps) >= 1e308:
            continue
        distance = system.distance(x, y, subset)
        rounded = float(f"{distance:.12g}")
        powered_rounded = to_fraction(rounded) ** (system.power or 1)
        is_exact = powered_rounded == system.powered_distance(x, y, subset)
        distances.add(rounded if is_exact else distance)
        if is_exact and sum(gap > 0 for gap in gaps) > 1:
            exact_diagonals.add(rounded)

    radius = draw(st.sampled_from(sorted(exact_diagonals or distances - {0.0} or {0.0})))
    direction = draw(st.sampled_from([radius, radius, radius, 0, math.inf]))
    return math.nextafter(radius, direction)


def options(
    method: str | Method, table: DecisionTable | None = None, *, vector_set: int = 1
) -> st.SearchStrategy[dict[str, Any]]:
    """Generate keywords for `select` that a method accepts. An omitted option has its default.

    A ranking always gets `max_features`, so that no classifier takes part.

    Parameters
    ----------
    method : str or Method
        A key of `nrsref.METHODS`, `"module:name"`, or a `Method`.
    table : DecisionTable, optional
        If set, the options are valid for it, and the radius is often one of its distances.
    vector_set : {1, 2}
        Set 1 has a fixed list of options. With a `table`, set 2 adds the newer ones.

    Returns
    -------
    SearchStrategy of dict
    """
    method = find_method(method)
    base_options = _draw_options(method, table)
    if validate_vector_set(vector_set) == 1 or table is None:
        return base_options
    return base_options.flatmap(partial(_extend_options, method, table))


@st.composite
def _extend_options(
    draw: st.DrawFn, method: Method, table: DecisionTable, keywords: dict[str, Any]
) -> dict[str, Any]:
    """Add one or two options of set 2 to `keywords`, if the method and `table` accept them."""
    extensions = [
        {name: value}
        for name, spec in PARAMETER_SPECS.items()
        if spec.is_universal
        for value in spec.examples
        if not is_set_1_option(name, value)
    ]
    extensions.append({"include": [draw(st.integers(0, table.n_features - 1))]})
    for extension in draw(st.lists(st.sampled_from(extensions), min_size=1, max_size=2)):
        try:
            names = method.get_option_names(**keywords | extension)
            extended = {name: keywords[name] for name in names if name in keywords} | extension
            for name, spec in method.parameter_specs.items():
                if name in names and name not in SET_1_OPTIONS and not spec.is_universal:
                    extended[name] = draw(st.sampled_from(spec.examples or [spec.default]))
            Search(table, method, method.make_parameters(**extended))
        except InputError:
            continue
        keywords = extended
    return keywords


@st.composite
def _draw_options(draw: st.DrawFn, method: Method, table: DecisionTable | None) -> dict[str, Any]:
    keywords: dict[str, Any] = {}

    def draw_option(name: str) -> None:
        values = [value for value in PARAMETER_SPECS[name].examples if is_set_1_option(name, value)]
        if name == "missing" and table and not _can_drop_incomplete_rows(table):
            values.remove("drop")
        period = _OPTION_PERIODS.get(name, _DEFAULT_OPTION_PERIOD)
        unset_values = [None] * ((period - 1) * len(values))
        value = draw(st.sampled_from(unset_values + values))
        if value is not None:
            keywords[name] = value

    # The prefilter decides which other options apply, and the radius depends on all of them.
    draw_option("prefilter")
    names = method.get_option_names(keywords.get("prefilter"))
    for name in names:
        if name in SET_1_OPTIONS and name not in ("radius", "prefilter"):
            draw_option(name)
    if not (method.measure.scores_subsets and method.strategy.stops_by_itself):
        max_features = table.n_features if table else _RANKING_LENGTH_WITHOUT_TABLE
        keywords.setdefault("max_features", max_features)
    if "radius" not in names:
        return keywords

    radius_spec = PARAMETER_SPECS["radius"]
    radius_strategy = st.sampled_from([radius_spec.default, *radius_spec.examples])
    if table and draw(st.sampled_from([False, True, True])):
        parameters = method.make_parameters(**keywords)
        radius_strategy = radii(method.granulation.make_reference_system(table, parameters))
    radius = draw(radius_strategy)
    if radius != radius_spec.default:
        keywords["radius"] = min(radius, math.nextafter(method.granulation.radius_limit, 0))
    return keywords


def _can_drop_incomplete_rows(table: DecisionTable) -> bool:
    try:
        table.drop_incomplete_rows()
    except InputError:
        return False
    return True


def cases(
    methods: Iterable[str | Method] = (), *, vector_set: int = 1, **table_options: Any
) -> st.SearchStrategy[SelectionCase]:
    """Generate the arguments of `select`, as `(table, method, options)`.

    Parameters
    ----------
    methods : iterable of str or Method
        The methods to draw from. The default is every built-in one of `vector_set`.
    vector_set : {1, 2}
        Set 1 never changes. Set 2 adds the newer methods and options.
    **table_options
        The keywords of `tables`.

    Returns
    -------
    SearchStrategy of tuple
    """
    return _draw_case(to_list(methods) or list_set_methods(vector_set), vector_set, table_options)


@st.composite
def _draw_case(
    draw: st.DrawFn, methods: Sequence[str | Method], vector_set: int, table_options: dict[str, Any]
) -> SelectionCase:
    method = draw(st.sampled_from(methods))
    table = draw(tables(**table_options))
    return table, method, draw(options(method, table, vector_set=vector_set))
