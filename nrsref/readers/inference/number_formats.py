"""Rewrite localized numbers as plain decimals: decimal commas, thousands marks and symbols."""

import re
from dataclasses import replace

import numpy as np

from nrsref.errors import ErrorKind, InputError
from nrsref.messages import format_option
from nrsref.readers.cells import TEXT_DTYPE, looks_numeric
from nrsref.readers.raw_table import RawColumn, RawTable

# Templates for `str.format`, whose argument is the thousands mark or the decimal mark.
_GROUPED_INTEGER = r"[-+]?[1-9]\d{{0,2}}(?:[{}]\d{{3}})+"
_DECIMAL = r"[-+]?(?:\d+(?:{0}\d*)?|{0}\d+)(?:[eE][-+]?\d+)?"

_NUMBER_BY_DECIMAL_MARK = {
    "point": re.compile(
        _DECIMAL.format(r"\.") + "|" + _GROUPED_INTEGER.format(",") + r"(?:\.\d*)?"
    ),
    "comma": re.compile(_DECIMAL.format(",") + "|" + _GROUPED_INTEGER.format(".") + r"(?:,\d*)?"),
}
# Spaces and apostrophes are never decimal marks.
_SPACE_GROUPED_NUMBER = re.compile(_GROUPED_INTEGER.format(" \xa0\u202f\u2009'’") + r"(?:[.,]\d*)?")
_CURRENCY_OR_PERCENT = re.compile(r"^[$€£¥]\s*|(?<=^-)[$€£¥]|\s*[%$€£]$")
_TO_ASCII = str.maketrans("−－．", "--.")
# The key for a cell that is valid with both decimal marks, such as 1,234.
_AMBIGUOUS = "ambiguous"


def normalize_numbers(table: RawTable, indices: list[int], decimal: str | None) -> None:
    """Rewrite the numbers in the columns of `table` at `indices` so that `float` parses them.

    `decimal` is "point", "comma", or None to infer the decimal mark of each column.
    """
    plain_columns = {}
    localized_columns = {}
    for index in indices:
        column = table.columns[index]
        if not column.has_text_dtype or column.declared_kind == "nominal" or column.value_by_text:
            continue
        if table.separator != "," and _replace_decimal_commas(column):
            localized_columns[index] = column
        elif not column.has_text:
            plain_columns[index] = column
        elif _is_mostly_numeric(column):
            localized_columns[index] = _remove_symbols(table, column)
    # With semicolons or decimal commas, even a plain 1.234 may have a thousands mark.
    if not (localized_columns or decimal == "comma" or table.separator == ";"):
        return
    columns = plain_columns | localized_columns
    marks = dict.fromkeys(columns, decimal) if decimal else _infer_decimal_marks(table, columns)
    for index, column in columns.items():
        if index in localized_columns or marks[index] == "comma":
            table.columns[index] = _apply_decimal_mark(table, column, marks[index])


def _is_mostly_numeric(column: RawColumn) -> bool:
    return bool(2 * column.map_cells(looks_numeric).sum() > (~column.missing_mask).sum())


def _remove_symbols(table: RawTable, column: RawColumn) -> RawColumn:
    """Return `column` without unambiguous thousands marks, or a symbol that all numbers share."""
    texts = column.factorized.texts
    if not re.search(r"[^-\d.,\n]", "\n".join(texts)):
        return column
    matches = (_CURRENCY_OR_PERCENT.search(text) for text in texts if looks_numeric(text))
    symbols = {match[0].strip() if match else "" for match in matches}
    shared_symbol = symbols.pop() if len(symbols) == 1 else ""
    if shared_symbol:
        table.add_note(f"{column.description}: the numbers are read without their {shared_symbol}")

    def clean_number(text: str) -> str:
        if not looks_numeric(text):
            return text
        if shared_symbol:
            text = _CURRENCY_OR_PERCENT.sub("", text)
        text = text.translate(_TO_ASCII)
        return re.sub(r"[^-+\d.,]", "", text) if _SPACE_GROUPED_NUMBER.fullmatch(text) else text

    return column.rewrite_cells(clean_number)


def _infer_decimal_marks(table: RawTable, columns: dict[int, RawColumn]) -> dict[int, str]:
    """Return the decimal mark of each of `columns`, from its cells or else from the others."""
    examples_by_index = {
        index: _find_mark_examples(table, column) for index, column in columns.items()
    }
    table_marks = {mark for examples in examples_by_index.values() for mark in examples}
    table_marks.discard(_AMBIGUOUS)
    marks = {}
    for index, examples in examples_by_index.items():
        column = columns[index]
        column_marks = examples.keys() - {_AMBIGUOUS}
        # In a comma-separated file with decimal points, a quoted "1,2" may be a list of codes.
        is_mixed = len(column_marks) == 2 or (len(table_marks) == 2 and table.separator == ",")
        if is_mixed and "comma" in column_marks:
            problem = "has a decimal comma, but other numbers have a point"
            raise _make_decimal_error(table, column, examples["comma"], problem)
        candidates = column_marks or table_marks
        is_undecided = len(candidates) != 1 and _AMBIGUOUS in examples
        if is_undecided and ("," in examples[_AMBIGUOUS] or _has_large_integers(column)):
            problem = "may have a decimal mark or a thousands mark"
            raise _make_decimal_error(table, column, examples[_AMBIGUOUS], problem)
        marks[index] = "comma" if candidates == {"comma"} else "point"
    return marks


def _make_decimal_error(table: RawTable, column: RawColumn, cell: str, problem: str) -> InputError:
    return table.make_cell_error(
        int(column.map_cells(cell.__eq__).argmax()),
        column,
        t"{problem}; use {format_option('decimal', 'comma')} or "
        t"{format_option('decimal', 'point')}",
        kind=ErrorKind.AMBIGUOUS_DATA,
        parameter="decimal",
    )


def _find_mark_examples(table: RawTable, column: RawColumn) -> dict[str, str]:
    """Return the first cell of `column` for each of "point", "comma" and `_AMBIGUOUS`, if any."""
    cells = column.cells.tolist()
    all_text = "".join(cells)
    punctuation = [character for character in ",." if character in all_text]
    examples: dict[str, str] = {}
    if not punctuation:
        return examples
    for cell in map(str.strip, cells):
        if "," not in cell and "." not in cell:
            continue
        marks = [mark for mark, number in _NUMBER_BY_DECIMAL_MARK.items() if number.fullmatch(cell)]
        if cell in table.stored_numbers:
            marks = ["point"]
        if marks:
            examples.setdefault(marks[0] if len(marks) == 1 else _AMBIGUOUS, cell)
        if len(marks) == len(punctuation) == 1:  # The column's only punctuation is now explained.
            break
    return examples


def _has_large_integers(column: RawColumn) -> bool:
    """Return whether `column` has an integer like 980, beside which 1.065 may mean 1065."""
    return bool(((column.values >= 100) & (column.values == np.floor(column.values))).any())


def _apply_decimal_mark(table: RawTable, column: RawColumn, decimal: str) -> RawColumn:
    """Return `column` with plain numbers, given that its decimal mark is `decimal`."""
    if decimal == "comma" and (converted := _replace_decimal_commas(column)):
        return converted
    is_number = _NUMBER_BY_DECIMAL_MARK[decimal].fullmatch
    thousands_mark = "," if decimal == "point" else "."

    def convert_cell(cell: str) -> str:
        if cell in table.stored_numbers or not is_number(cell):
            return cell
        return cell.replace(thousands_mark, "").replace(",", ".")

    return column.rewrite_cells(convert_cell)


def _replace_decimal_commas(column: RawColumn) -> RawColumn | None:
    """Return `column` with points for its commas if that alone makes it numeric, or None."""
    text = "\n".join(column.cells.tolist())
    if "," not in text or "." in text or text.count("\n") >= len(column.cells):
        return None
    cells = np.array(text.replace(",", ".").split("\n"), dtype=TEXT_DTYPE)
    converted = replace(column, cells=cells)
    return None if converted.has_text else converted
