"""The fast path for large delimited text whose columns are mostly plain numbers.

The general reader decides the dialect and the header, from an excerpt. `numpy.loadtxt` then parses
the rows, with the same floats as `float`. Anything irregular is left to the general reader.
"""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import count, islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nrsref.domains import to_list
from nrsref.readers import limits
from nrsref.readers.cells import count_nonblank, is_missing, iter_lines, parse_number, take_ends
from nrsref.readers.inference.column_names import find_role_names
from nrsref.readers.inference.dialect import TextDialect
from nrsref.readers.inference.identifiers import find_monotonic_columns
from nrsref.readers.input_file import InputFile
from nrsref.readers.options import ReadingOptions
from nrsref.readers.plain_columns import CellTextReader, PlainColumns, parse_lines
from nrsref.readers.raw_table import RawColumn, RawTable
from nrsref.table.column_resolver import ColumnResolver
from nrsref.text import unescape_csv_formula

MIN_BYTES = 100_000
"""A smaller file is not much larger than its excerpt."""

# The general reader's inference looks at no more rows, or columns at each end, than these.
_EXCERPT_ROWS = 540
_WIDE_EXCERPT_ROWS = 32
_EXCERPT_COLUMNS_PER_END = 50
_EXCERPT_LAST_ROWS = 2
_MAX_CLASS_CODES = 100
# Such a cell may be a comment, or have quotes that the two parsers treat differently.
_IRREGULAR_CELL = re.compile(r"""(?m)^\s*(?:[#%!'`]|//|;;;|---)|\"""")
_CERTAIN_DECIMAL_POINT = re.compile(r"\.(?!\d{3}(?!\d))\d|(?<!\d)0\.\d")

_GeneralReader = Callable[[InputFile, ReadingOptions], RawTable]


def read_numeric_text(
    file: InputFile, options: ReadingOptions, read_general: _GeneralReader
) -> RawTable | None:
    """Return what `read_general` would for `file` and `options`, or None if that is not certain."""
    if len(file.data) < MIN_BYTES or options.transpose or options.na or options.decimal == "comma":
        return None
    try:
        excerpt = _read_excerpt(file, options, read_general)
        return _read_rows(file, options, excerpt) if excerpt else None
    except ValueError:  # This includes `InputError`: the general reader gives the message.
        return None


class _TextExcerpt(NamedTuple):
    """The general reader's `table` of an excerpt, and what that implies for the whole file."""

    table: RawTable
    names: list[str]
    line_range: slice
    """The lines of data."""
    columns: dict[int, RawColumn]
    """The columns of `table`, by their index in the file."""


def _read_excerpt(
    file: InputFile, options: ReadingOptions, read_general: _GeneralReader
) -> _TextExcerpt | None:
    """Read the first and last rows and columns of `file`. Return None if they are irregular."""
    # The end of the text, which is long enough to hold two rows of average length.
    tail = file.text[-max(MIN_BYTES // 10, 4 * len(file.text) // file.line_count) :]
    last_lines = tail.rstrip().split("\n")[1:][-_EXCERPT_LAST_ROWS:]
    if not last_lines:
        return None
    stop = file.line_count - tail.count("\n", len(tail.rstrip()))
    separator = max(" \t;|,", key=lambda mark: last_lines[-1].count(mark) * (mark != " "))
    omitted_count = max(
        0, len(TextDialect(separator).split_line(last_lines[-1])) - 2 * _EXCERPT_COLUMNS_PER_END
    )
    remaining_count = _WIDE_EXCERPT_ROWS if omitted_count else _EXCERPT_ROWS
    first_lines = []
    for line in islice(iter_lines(file.text), stop - len(last_lines)):
        first_lines.append(line)
        remaining_count -= bool(line)
        if not remaining_count:
            break
    excerpt_lines = first_lines + last_lines
    if omitted_count:
        excerpt_lines = [_omit_middle_columns(line, separator) for line in excerpt_lines]
    table = read_general(replace(file, text="\n".join(excerpt_lines)), options)
    start = int(table.row_numbers[0]) - 1
    dialect = TextDialect(table.separator or ",")
    column_count = len(table.columns) + omitted_count
    if start > len(first_lines) or not _is_regular(table, excerpt_lines, start):
        return None
    limits.check_shape(file.name, stop - start, column_count)
    header_line = next(filter(str.strip, reversed(first_lines[:start])), "")
    names = _get_names(table, header_line, dialect, column_count)
    if names is None:
        return None
    indices: Sequence[int] = range(column_count)
    if omitted_count:
        indices = take_ends(indices, _EXCERPT_COLUMNS_PER_END)
    columns = dict(zip(indices, table.columns, strict=True))
    return _TextExcerpt(table, names, slice(start, stop), columns)


def _read_rows(file: InputFile, options: ReadingOptions, excerpt: _TextExcerpt) -> RawTable | None:
    """Parse every row of `file` into the table of `excerpt`. Return None if one is irregular."""
    table, names, line_range, excerpt_columns = excerpt
    start = line_range.start
    stop = line_range.stop
    separator = table.separator or ","
    has_unnamed_column = "" in names
    if has_unnamed_column:
        names = [name or f"col{number}" for number, name in enumerate(names, 1)]
    names = table.number_repeated_names(names)
    named_indices = find_role_names(names) if table.has_header else []
    text_indices = _choose_text_columns(table, names, excerpt_columns, named_indices, options)
    codes_by_index: dict[int, dict[str, float]] = {
        index: defaultdict(count(0.0).__next__) for index in text_indices
    }
    converters = {index: codes.__getitem__ for index, codes in codes_by_index.items()}

    def iter_data_lines() -> Iterator[str]:
        return islice(iter_lines(file.text), start, stop)

    try:
        matrix = parse_lines(iter_data_lines(), separator, converters=converters)
        is_complete = len(matrix) == stop - start
    except ValueError:  # Missing cells need a converter, which is slower.
        all_converters = dict.fromkeys(range(len(names)), _parse_cell) | converters
        matrix = parse_lines(iter_data_lines(), separator, converters=all_converters)
        is_complete = False
    row_numbers = np.arange(start + 1, stop + 1)
    if not is_complete:
        row_numbers = row_numbers[[bool(line.strip(separator + " ")) for line in iter_data_lines()]]
    # A row of only separators, or a cell of two lines, changes the shape.
    if matrix.shape != (len(row_numbers), len(names)):
        return None
    if has_unnamed_column and np.isnan(matrix).all(axis=0).any():  # It may be a blank margin.
        return None
    if any(_IRREGULAR_CELL.search("\n".join(codes)) for codes in codes_by_index.values()):
        return None

    is_plain = _find_plain_columns(matrix, excerpt_columns)
    ignored_indices = _resolve_indices(table, names, [options.ignore])
    is_plain[[*text_indices, *named_indices, *ignored_indices]] = False
    table.columns = [
        RawColumn.from_codes(names[index], index + 1, codes_by_index[index], matrix[:, index])
        if index in text_indices
        else RawColumn(names[index], matrix[:, index], index + 1)
        for index in np.flatnonzero(~is_plain).tolist()
    ]
    table.row_numbers = row_numbers
    text_reader = CellTextReader(file.text, line_range, separator)
    table.plain_columns = PlainColumns(matrix, names, is_plain, text_reader)
    return table


def _parse_cell(cell: str) -> float:
    """Return the number `cell`, or NaN if it is missing. Raise `ValueError` for other text."""
    value = parse_number(cell)
    if math.isnan(value) and not is_missing(cell.strip()):
        raise ValueError(f"{cell!r} is not a number")
    return value


def _omit_middle_columns(line: str, separator: str) -> str:
    """Return `line` with only the cells at its ends."""
    delimiter = None if separator == " " else separator
    *first_cells, remainder = line.split(delimiter, _EXCERPT_COLUMNS_PER_END) or [""]
    last_cells = remainder.rsplit(delimiter, _EXCERPT_COLUMNS_PER_END)
    is_wide = len(last_cells) > _EXCERPT_COLUMNS_PER_END
    return separator.join(first_cells + last_cells[1:]) if is_wide else line


def _is_regular(table: RawTable, lines: list[str], start: int) -> bool:
    """Return whether `table` holds every one of `lines` from the index `start` on, undeclared."""
    text = "\n".join(lines[start:])
    # With semicolons, 1.234 may have a thousands mark, unless another cell rules that out.
    if table.separator == ";" and "." in text and not _CERTAIN_DECIMAL_POINT.search(text):
        return False
    has_decimal_commas = table.separator != "," and "," in text
    is_declared = any(column.declared_kind for column in table.columns)
    return (
        table.row_count == count_nonblank(lines[start:])
        and table.target_index is None
        and not (has_decimal_commas or is_declared or table.excluded or "'" in text)
    )


def _get_names(
    excerpt: RawTable, header_line: str, dialect: TextDialect, column_count: int
) -> list[str] | None:
    """Return every column's name, or None if `header_line` does not match the `excerpt`."""
    if not excerpt.has_header:
        return [f"col{number}" for number in range(1, column_count + 1)]
    names = dialect.split_line(header_line)
    if len(header_line.split()) > 1 or header_line != header_line.strip():
        names = [" ".join(name.split()) for name in names]
    if "'" in header_line:
        names = list(map(unescape_csv_formula, names))
    expected_names = take_ends(
        [column.name for column in excerpt.columns], _EXCERPT_COLUMNS_PER_END
    )
    is_match = take_ends(names, _EXCERPT_COLUMNS_PER_END) == expected_names
    # Orange's prefixes, and quotes around only some names, are declarations.
    has_declarations = "#" in header_line or (
        '"' in header_line and header_line.count('"') < 2 * (column_count - 1)
    )
    return names if is_match and len(names) == column_count and not has_declarations else None


def _choose_text_columns(
    table: RawTable,
    names: list[str],
    excerpt_columns: dict[int, RawColumn],
    named_indices: list[int],
    options: ReadingOptions,
) -> set[int]:
    """Return the indices of the columns whose spelling matters: text, codes and likely classes."""
    indices = {index for index, column in excerpt_columns.items() if np.isnan(column.values).any()}
    for index in (*named_indices, len(names) - 1):
        column = excerpt_columns.get(index)
        if column is None or column.distinct_count <= _MAX_CLASS_CODES:
            indices.add(index)
    id_selector = None if options.keeps_identifiers else options.id
    selectors = [options.target, options.nominal, options.groups, id_selector]
    return indices.union(_resolve_indices(table, names, selectors))


def _resolve_indices(table: RawTable, names: list[str], selectors: Iterable[object]) -> list[int]:
    """Return the indices in `names` that any of `selectors`, the values of options, selects."""
    selector_list = [item for selector in selectors for item in to_list(selector)]
    if not selector_list:
        return []
    resolver = ColumnResolver(zip(names, count(1)), table.source, "target")
    return [index for selector in selector_list for index in resolver.resolve(selector)]


def _find_plain_columns(
    matrix: NDArray[np.float64], excerpt_columns: dict[int, RawColumn]
) -> NDArray[np.bool_]:
    """Return the mask of the columns of `matrix` whose values indicate no role or error."""
    # An infinite cell is an error, and a monotonic column may number the rows.
    is_plain = ~find_monotonic_columns(matrix[:_WIDE_EXCERPT_ROWS])
    if np.isinf(matrix).any():
        is_plain &= ~np.isinf(matrix).any(axis=0)
    # At the ends of the table, whole numbers may be the class or an identifier.
    is_plain[[index for index, column in excerpt_columns.items() if not column.has_fractions]] = (
        False
    )
    is_plain[[0, -1]] = False
    return is_plain
