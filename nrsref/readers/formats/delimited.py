"""Delimited text: CSV, TSV and space-separated files, with comments among the rows."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

import numpy as np

from nrsref.errors import ErrorKind, InputError
from nrsref.readers import limits
from nrsref.readers.cells import is_missing, looks_numeric
from nrsref.readers.formats.file_format import FileFormat
from nrsref.readers.formats.numeric_text import read_numeric_text
from nrsref.readers.formats.orange import extract_declared_table
from nrsref.readers.inference.column_types import MAX_CODE_COUNT
from nrsref.readers.inference.dialect import detect_dialect, infer_column_count
from nrsref.readers.inference.layout import NumberedRow
from nrsref.readers.input_file import InputFile
from nrsref.readers.options import SEPARATORS, ReadingOptions, SeparatorDomain
from nrsref.readers.raw_table import RawColumn, RawTable
from nrsref.text import format_count, join_truncated, unescape_csv_formula

_COMMENT_PREFIX = re.compile(r"\s*(?:#+|%+|!|//|;;;+ |```)")
# "# of rooms" is a name, and not a comment prefix followed by one.
_HEADER_COMMENT_PREFIX = re.compile(r"^\s*[#%]+\s+(?!of\s)")
_HORIZONTAL_RULE = re.compile(r"(?=.*---)[-=+|: \t]+\Z")
# Excel's first line, as in "sep=;".
_SEPARATOR_DECLARATION = re.compile(r'"?sep=(.)"?\s*\Z', re.IGNORECASE)
_SEPARATOR_NAMES = {separator: name for name, separator in SEPARATORS.items()}
# The dialect is detected from the first lines, and from evenly spaced ones after them.
_LEADING_SAMPLE_LINES = 10
_SPACED_SAMPLE_LINES = 30


class _DelimitedText:
    """Splits the lines of one file into rows and comments."""

    def __init__(self, file: InputFile, separator: str | None) -> None:
        self.source = file.name
        self.lines = list(file.lines)
        self.comment_line_numbers: list[int] = []
        if declaration := _SEPARATOR_DECLARATION.match(self.lines[0]):
            separator = separator or SeparatorDomain().validate("separator", declaration[1])
            self.lines[0] = ""

        nonblank_lines = [line for line in self.lines if line and not line.isspace()]
        self.unprefixed_lines = [line for line in nonblank_lines if not _COMMENT_PREFIX.match(line)]
        # A prefix on nearly every row is data, as in the sample names #1, #2, #3.
        self.prefixes_are_data = len(self.unprefixed_lines) < 2
        sample = _sample_lines(nonblank_lines if self.prefixes_are_data else self.unprefixed_lines)
        for line in sample:
            limits.check_shape(self.source, 0, max(map(line.count, ",;\t|")))
        self.dialect = detect_dialect(sample, separator)
        self.column_count = infer_column_count(list(map(self.dialect.split_line, sample)))
        limits.check_shape(self.source, len(self.unprefixed_lines) - 1, self.column_count)

    def iter_rows(self) -> Iterator[NumberedRow]:
        """Yield the rows, and record the other lines in `comment_line_numbers`."""
        index = 0
        while index < len(self.lines):
            line_number = index + 1
            if self._is_comment(self.lines[index]):
                self.comment_line_numbers.append(line_number)
                index += 1
                continue
            record = self.dialect.read_record(self.lines, index)
            if record is None:
                raise InputError(
                    f"{self.source}, line {line_number}: a quote opens a cell and does not close "
                    "it; close the quote, or remove it",
                    kind=ErrorKind.INVALID_DATA,
                )
            cells, line_count = record
            yield line_number, cells
            index += line_count

    def extract_commented_names(self, line_number: int) -> list[str] | None:
        """Return the names at `line_number`, if it is a header comment like numpy.savetxt's."""
        if line_number not in self.comment_line_numbers:
            return None
        names = self.dialect.split_line(_HEADER_COMMENT_PREFIX.sub("", self.lines[line_number - 1]))
        if len(names) != self.column_count or any(map(looks_numeric, names)):
            return None
        self.comment_line_numbers.remove(line_number)
        return names

    @cached_property
    def _first_column_cells(self) -> set[str]:
        return {line.partition(self.dialect.separator)[0].strip() for line in self.unprefixed_lines}

    @cached_property
    def _first_column_has_numbers(self) -> bool:
        return any(map(looks_numeric, self._first_column_cells))

    def _is_comment(self, line: str) -> bool:
        """Return whether `line` is a comment. A full-width row may start with #id, %fat or #N/A."""
        match = _COMMENT_PREFIX.match(line)
        if not match:
            return "---" in line and bool(_HORIZONTAL_RULE.match(line))
        prefix = match[0].strip()
        cells = self.dialect.split_line(line)
        if len(cells) != self.column_count:
            return True
        if self.dialect.separator == " " and cells[0] == prefix:
            return True
        first_cell = cells[0].strip()
        remainder = first_cell[len(prefix) :]
        if self.prefixes_are_data or not remainder or is_missing(first_cell):
            return False
        is_disabled_row = remainder in self._first_column_cells or (
            looks_numeric(remainder) and self._first_column_has_numbers
        )
        return remainder[0].isspace() or is_disabled_row


def read_delimited(file: InputFile, options: ReadingOptions) -> RawTable:
    """Parse the delimited text `file` under `options`."""
    return read_numeric_text(file, options, _read_any_text) or _read_any_text(file, options)


def _read_any_text(file: InputFile, options: ReadingOptions) -> RawTable:
    """Parse `file` row by row, whatever its layout."""
    text = _DelimitedText(file, options.separator)
    separator = text.dialect.separator
    description = f"{_SEPARATOR_NAMES.get(separator, repr(separator))}-separated text"
    table = extract_declared_table(file.name, text.iter_rows(), "line {}", options, description)
    table.separator = separator

    may_have_commented_header = options.header is None and not options.transpose
    if may_have_commented_header and not table.has_header:
        names = text.extract_commented_names(int(table.row_numbers[0]) - 1)
        if names:
            table.set_names([names[column.number - 1].strip() for column in table.columns])
    if comment_numbers := text.comment_line_numbers:
        table.add_note(
            f"skipped {format_count(len(comment_numbers), 'comment line')}: "
            f"{join_truncated(map(str, comment_numbers))}"
        )
    if any("'" in line for line in text.lines):
        table.columns = list(map(_unescape_formulas, table.columns))
    if table.has_header and not options.transpose and separator in ",\t":
        _declare_quoted_codes(table, text.lines, separator)
    return table


def _sample_lines(lines: list[str]) -> list[str]:
    step = len(lines) // _SPACED_SAMPLE_LINES + 1
    return lines[:_LEADING_SAMPLE_LINES] + lines[_LEADING_SAMPLE_LINES::step]


def _unescape_formulas(column: RawColumn) -> RawColumn:
    """Return `column` without the apostrophes that stop a spreadsheet from evaluating text."""
    if np.strings.find(column.cells, "'").max(initial=-1) >= 0:
        column = column.rewrite_cells(unescape_csv_formula)
    return replace(column, name=unescape_csv_formula(column.name))


def _declare_quoted_codes(table: RawTable, lines: list[str], separator: str) -> None:
    """Declare numeric codes nominal if they and their name are quoted, and other names are not.

    A reduced table records its types in this way, which other programs ignore.
    """
    is_quoted = _find_quoted_cells(lines[0], separator)
    if all(is_quoted) or len(is_quoted) != len(table.columns):
        return
    quoted_indices = np.flatnonzero(is_quoted).tolist()
    for line_number in table.row_numbers:
        if not quoted_indices:
            return
        is_quoted = _find_quoted_cells(lines[line_number - 1], separator)
        quoted_indices = [
            index for index in quoted_indices if index < len(is_quoted) and is_quoted[index]
        ]
    for index in quoted_indices:
        column = table.columns[index]
        numbers = column.values[np.isfinite(column.values)]
        code_count = len(np.unique(numbers))
        are_few_integers = code_count <= MAX_CODE_COUNT and not column.has_fractions
        if code_count and (2 * code_count <= len(numbers) or are_few_integers):
            table.declare_nominal(index)
            table.add_note(f"{column.description} and its codes are in quotes, so it is nominal")


def _find_quoted_cells(line: str, separator: str) -> list[bool]:
    """Return whether each cell of `line` is in double quotes."""
    return [cell.startswith('"') for cell in re.sub('"[^"]*"', '"', line).split(separator)]


DELIMITED = FileFormat(name="csv", read=read_delimited, supports_transpose=True)
