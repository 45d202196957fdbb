"""The table of an example file. No role is inferred: the class is last, after the features."""

import math
from collections.abc import Collection, Sequence
from decimal import Decimal
from typing import Any

import numpy as np

from nrsref.errors import ErrorKind, InputError
from nrsref.table import DecisionTable
from nrsref.text import quote_truncated

MAX_EXAMPLE_SAMPLES = 500
MAX_EXAMPLE_FEATURES = 100
MISSING_CELL = "?"


def check_example_size(sample_count: int, feature_count: int) -> None:
    """Raise `InputError` if a table of this shape is too large for an example file."""
    if sample_count > MAX_EXAMPLE_SAMPLES or feature_count > MAX_EXAMPLE_FEATURES:
        raise InputError(
            f"an example has at most {MAX_EXAMPLE_SAMPLES} rows and {MAX_EXAMPLE_FEATURES} "
            f"features, not {sample_count:,} and {feature_count:,}; use a part of the table",
            kind=ErrorKind.LIMIT_EXCEEDED,
        )


def parse_table(columns: Any, rows: Any, nominal: Any, source: str) -> DecisionTable:
    """Return the table that the keys `columns`, `rows` and `nominal` of the file `source` hold."""
    if not _is_list_of(columns, str) or len(columns) < 2 or len(set(columns)) < len(columns):
        raise _make_error('columns must be distinct names, the class last, as in ["a", "b", "d"]')
    if not _is_list_of(rows, list):
        raise _make_error('rows must be a list of rows, as in [[0.1, 0.4, "Y"], [0.2, 0.1, "N"]]')
    *names, target = columns
    if not _is_list_of(nominal, str) or not set(nominal) <= set(names):
        raise _make_error(f"nominal must be a list of features, from {', '.join(names)}")
    check_example_size(len(rows), len(names))
    for number, row in enumerate(rows, start=1):
        if len(row) != len(columns):
            raise _make_error(f"row {number} has {len(row)} cells for {len(columns)} columns")
        if not _is_list_of(row, str | int | Decimal):
            raise _make_error(f"row {number} has a cell that is neither a number nor a string")
        if row[-1] == MISSING_CELL:
            raise _make_error(f"row {number} has no class; give it one, or remove the row")

    labels = [str(row[-1]) for row in rows]
    class_names = tuple(dict.fromkeys(labels))
    if len(class_names) < 2:
        raise _make_error(f"the last column, {quote_truncated(target)}, needs two or more classes")
    parsed_columns = [
        _parse_column(name, [str(row[index]) for row in rows], nominal)
        for index, name in enumerate(names)
    ]
    return DecisionTable(
        values=np.column_stack([values for values, _ in parsed_columns]),
        names=tuple(names),
        levels=tuple(levels for _, levels in parsed_columns),
        labels=np.array([class_names.index(label) for label in labels], dtype=np.intp),
        class_names=class_names,
        target=target,
        source=source,
    )


def _parse_column(
    name: str, cells: Sequence[str], nominal: Collection[str]
) -> tuple[list[float], tuple[str, ...] | None]:
    """Return the values and the levels of the feature `name`, as `DecisionTable` stores them."""
    known_cells = dict.fromkeys(cell for cell in cells if cell != MISSING_CELL)
    numbers = {cell: number for cell in known_cells if (number := _parse_cell(cell)) is not None}
    if name in nominal or not numbers:
        codes = {cell: float(index) for index, cell in enumerate(known_cells)}
        return [codes.get(cell, math.nan) for cell in cells], tuple(known_cells)
    for number, cell in enumerate(cells, start=1):
        if cell != MISSING_CELL and not math.isfinite(numbers.get(cell, math.nan)):
            raise _make_error(
                f"row {number} has {quote_truncated(cell)} in the numeric column "
                f'{quote_truncated(name)}; write a finite number, "{MISSING_CELL}" for a missing '
                "cell, or list the column in nominal"
            )
    return [numbers.get(cell, math.nan) for cell in cells], None


def _parse_cell(cell: str) -> float | None:
    try:
        return float(cell)
    except ValueError:
        return None


def _is_list_of(value: Any, item_type: Any) -> bool:
    return isinstance(value, list) and all(isinstance(item, item_type) for item in value)


def _make_error(problem: str) -> InputError:
    return InputError(problem, kind=ErrorKind.INVALID_DATA)
