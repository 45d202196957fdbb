"""A case: a table, a method and its options, as the plain data of one line of the protocol."""

import math
import re
from collections.abc import Mapping, Sequence
from decimal import Decimal
from itertools import count
from typing import Any

import numpy as np

from nrsref.errors import ErrorKind, InputError
from nrsref.methods import Method, find_method
from nrsref.oracle.schema import find_schema_error
from nrsref.parameters import Parameters
from nrsref.progress import ActivityCallback
from nrsref.selection import Search
from nrsref.table import DecisionTable
from nrsref.text import quote_truncated

ProtocolCase = Mapping[str, Any]
CASE_KEYS = ("id", "method", "kinds", "rows", "classes", "parameters")

_DECIMAL_PATTERN = re.compile(r"-?[0-9]+(\.[0-9]+)?")


def format_decimal(number: float) -> str:
    """Return the shortest decimal of `number` without an exponent, so any parser can read it.

    >>> format_decimal(3.0), format_decimal(-1.5e-7), format_decimal(-0.0)
    ('3', '-0.00000015', '0')
    """
    return format(Decimal(repr(number + 0.0)), "f").removesuffix(".0")


def format_shape(case: ProtocolCase) -> str:
    """Return the row count and feature count of `case`, such as "150x4"."""
    return f"{len(case['rows'])}x{len(case['kinds'])}"


def make_case(
    case_id: str, table: DecisionTable, method: Method, parameters: Parameters
) -> ProtocolCase:
    """Serialize a search, with an explicit value for every option that applies to `method`."""
    options = method.get_effective_options(parameters)
    if "metric" in options:
        options["metric"] = str(options["metric"])
    if "include" in options:
        options["include"] = tuple(map(table.get_feature_index, options["include"]))
    columns = map(table.get_column, range(table.n_features))
    return {
        "id": case_id,
        "method": method.name,
        "kinds": list(table.kinds),
        "rows": [list(map(_serialize_value, row)) for row in zip(*columns, strict=True)],
        "classes": [table.class_names[label] for label in table.labels],
        "parameters": {name: _serialize_value(value) for name, value in options.items()},
    }


def table_of(case: ProtocolCase) -> DecisionTable:
    """Build the table of a case.

    Nothing is inferred: only null is a missing cell, and no two spellings are merged.

    Parameters
    ----------
    case : mapping
        A case of the line protocol. It may also have the `names` of its features.

    Returns
    -------
    DecisionTable

    Raises
    ------
    InputError
        If `case` is malformed. The message names the key.
    """
    if isinstance(case, Mapping):
        case = dict(case)
    if message := find_schema_error(case, "case"):
        raise InputError(message, kind=ErrorKind.INVALID_DATA)
    return build_table(case)


def build_table(case: ProtocolCase) -> DecisionTable:
    """Build the table of a `case` that fits the schema, checking what a schema cannot express."""
    _check_consistency(case)
    kinds = case["kinds"]
    values = np.empty((len(case["rows"]), len(kinds)))
    levels: list[tuple[str, ...] | None] = []
    for feature, cells in enumerate(zip(*case["rows"], strict=True)):
        distinct_cells = tuple(sorted(set(cells) - {None}))
        if kinds[feature] == "nominal":
            codes: dict[str, float] = {cell: code for code, cell in enumerate(distinct_cells)}
            levels.append(distinct_cells)
        else:
            codes = {cell: _parse_cell(cell, feature) for cell in distinct_cells}
            levels.append(None)
        values[:, feature] = [codes.get(cell, np.nan) for cell in cells]

    class_names = tuple(sorted(set(case["classes"])))
    return DecisionTable(
        values=values,
        names=tuple(case.get("names") or (f"f{feature}" for feature in range(len(kinds)))),
        levels=tuple(levels),
        labels=np.array([class_names.index(name) for name in case["classes"]], dtype=np.intp),
        class_names=class_names,
        sample_names=_make_sample_names(case),
        source=case["id"],
    )


def create_search(
    case: ProtocolCase,
    engine: str = "fast",
    method: Method | None = None,
    progress: ActivityCallback | None = None,
) -> Search:
    """Create the search that `case` describes. `method` replaces the lookup of its name."""
    table = table_of(case)
    method = method or find_method(case["method"])
    parameters = method.make_parameters(**case["parameters"])
    return Search(table, method, parameters, engine=engine, progress=progress, patient=True)


def _serialize_value(value: Any) -> Any:
    if isinstance(value, tuple):
        return list(value)
    return format_decimal(value) if isinstance(value, float) else value


def _parse_cell(cell: str, feature: int) -> float:
    if not _DECIMAL_PATTERN.fullmatch(cell) or not math.isfinite(number := float(cell)):
        raise InputError(
            f"feature {feature} is numeric, and {quote_truncated(cell)} is not a decimal such as "
            '"0.5"',
            kind=ErrorKind.INVALID_DATA,
        )
    return number


def _make_sample_names(case: ProtocolCase) -> tuple[str, ...]:
    """Name the searched rows x0, x1, ..., so that the names match the indices in granules."""
    drops_rows = case["parameters"].get("missing") == "drop"
    indices = count()
    return tuple(
        "dropped" if drops_rows and None in row else f"x{next(indices)}" for row in case["rows"]
    )


def _check_consistency(case: ProtocolCase) -> None:
    """Raise `InputError` unless the lengths of the arrays in `case` agree."""
    feature_count = len(case["kinds"])
    names = case.get("names")
    ragged_rows = [index for index, row in enumerate(case["rows"]) if len(row) != feature_count]
    if ragged_rows:
        message = f'rows[{ragged_rows[0]}] must have one cell for each of "kinds"'
    elif len(case["classes"]) != len(case["rows"]) or len(set(case["classes"])) < 2:
        message = "classes must have one string for each row, and at least two distinct ones"
    elif names is not None and not _are_distinct_strings(names, feature_count):
        message = "names must have one distinct string for each feature"
    else:
        return
    raise InputError(message, kind=ErrorKind.INVALID_DATA)


def _are_distinct_strings(names: Sequence[Any], expected_count: int) -> bool:
    if not isinstance(names, list) or not all(isinstance(name, str) for name in names):
        return False
    return len(names) == len(set(names)) == expected_count
