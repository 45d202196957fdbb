"""Decide whether a feature is numeric or nominal. Malformed measurements are an error."""

import re
import shlex

import numpy as np

from nrsref.errors import ErrorKind
from nrsref.messages import Message, format_flag, format_option
from nrsref.readers.raw_table import RawColumn, RawTable
from nrsref.table import FeatureKind
from nrsref.text import quote_truncated

MAX_CODE_COUNT = 10
"""More distinct numbers than this suggest measurements, and not category codes."""

_NUMBERS_PER_STRAY_CELL = 20
_NUMBER_WITH_SUFFIX = re.compile(
    r"(?P<number>[-+]?\d+(?:[.,]\d+)?)\s*(?P<suffix>[^\d\s.,-][^\d]{0,9})"
)
_COMMON_UNIT = re.compile(r"[kcmµμn]?[mgls]|mL|°.?|℃|[kMG]B|k?Hz|lbs?|ft|min|yrs?|[%$€£]")


def infer_feature_kind(table: RawTable, column: RawColumn) -> FeatureKind:
    """Return the kind of `column`, a feature of `table`.

    Codes with text, such as 2, 3, 4, 5more, are nominal. Stray text among numbers is an error.
    """
    if column.declared_kind == "nominal":
        return "nominal"
    if not column.has_text:
        return "numeric"
    row_index = int(column.text_mask.argmax())
    if column.declared_kind == "numeric" or _is_numeric_with_stray_text(column):
        cell = column.get_text(row_index)
        # argparse would take a separate value that starts with "-" for a flag.
        flag = format_flag("na") + ("=" if cell.startswith("-") else " ")
        argument = shlex.quote(cell) if "'" in cell else quote_truncated(cell)
        na_option = Message(f"na={quote_truncated(cell)}", flag + argument)
        problem = "is not a number, in a column of numbers"
        if column.value_by_text:
            problem = "is not a date or time like the other cells"
        raise table.make_cell_error(
            row_index,
            column,
            t"{problem}; correct the cell, use {na_option} if it "
            t"marks a missing value, or else {format_option('nominal', column.selector)} or "
            t"{format_option('ignore', column.selector)}",
            parameter="na",
        )
    if np.isfinite(column.values).any():
        table.add_note(
            f"{table.describe_cell(row_index, column)} is not a number, so the column is nominal"
        )
    return "nominal"


def check_no_units(table: RawTable, column: RawColumn) -> None:
    """Raise `InputError` if the text `column` holds measurements with a unit, such as "1.5 kg".

    They would otherwise be taken for categories or sample names.
    """
    if column.declared_kind == "nominal":
        return
    row_index = int(column.text_mask.argmax())
    first_match = _NUMBER_WITH_SUFFIX.fullmatch(column.get_text(row_index))
    if not first_match:
        return
    suffix = first_match["suffix"]
    texts = column.factorized.texts
    matches = filter(None, map(_NUMBER_WITH_SUFFIX.fullmatch, texts))
    numbers = [match["number"] for match in matches if match["suffix"] == suffix]
    # The T of the sample name 01T is not a unit.
    is_unit = " " in first_match[0] or _COMMON_UNIT.fullmatch(suffix)
    has_fractions = not all(map(str.isdecimal, numbers))
    is_measurement = has_fractions or (is_unit and len(numbers) > MAX_CODE_COUNT)
    if is_measurement and len(numbers) > 1 and 2 * len(numbers) > len(texts):
        raise table.make_cell_error(
            row_index,
            column,
            t"is a number with a unit; move {quote_truncated(suffix)} from the cells to the "
            t"header, or use {format_option('nominal', column.selector)} if these are categories",
            kind=ErrorKind.AMBIGUOUS_DATA,
            parameter="nominal",
        )


def _is_numeric_with_stray_text(column: RawColumn) -> bool:
    """Return whether `column`, which has some text, is evidently meant to be numeric."""
    numbers = column.values[np.isfinite(column.values)]
    distinct_number_count = len(np.unique(numbers))
    text_count = int(column.text_mask.sum())
    if distinct_number_count <= MAX_CODE_COUNT and not column.has_fractions:
        max_stray_count = max(1, len(numbers) // _NUMBERS_PER_STRAY_CELL)
        return text_count <= min(len(numbers), max_stray_count)
    # Measurements may have even a majority of censored cells, such as "<LOD".
    distinct_text_count = len(np.unique(column.factorized.codes[column.text_mask]))
    return len(numbers) >= text_count or distinct_number_count > 3 * distinct_text_count
