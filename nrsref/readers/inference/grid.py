"""Extract the table from the rows of a text file or worksheet."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nrsref.errors import ErrorKind, InputError
from nrsref.messages import format_option
from nrsref.readers import limits
from nrsref.readers.cells import TEXT_DTYPE, count_nonblank, looks_numeric
from nrsref.readers.inference.layout import GridLayout, NumberedRow
from nrsref.readers.input_file import make_empty_input_error
from nrsref.readers.options import ReadingOptions
from nrsref.readers.raw_table import RawColumn, RawTable
from nrsref.text import format_count, join_truncated

# The number of cells that are held as Python strings at one time.
_BLOCK_CELL_COUNT = 100_000
_MIN_LAYOUT_ROWS = 30
_MAX_EXTRA_LAYOUT_ROWS = 500
_TOTAL_CAPTION = re.compile(r"(?i)(grand )?totals?:?|sum|summe|gesamt|mean|average|合计|总计")


def extract_table(
    source: str, rows: Iterable[NumberedRow], location_format: str, options: ReadingOptions
) -> RawTable:
    """Return the table in `rows`, without titles, units, totals, footers and blank margins.

    `source` and `location_format` are as in `RawTable`. Of `options`, `header` and `transpose`
    apply.
    """
    remaining_rows: Iterator[NumberedRow] = (row for row in rows if any(map(str.strip, row[1])))
    layout = _read_layout(source, location_format, remaining_rows, [])
    if options.transpose:
        remaining_rows = _transpose_rows(layout, remaining_rows)
        layout = _read_layout(
            source, "sample column {}", remaining_rows, layout.skipped_row_numbers
        )
    layout.extract_header(options.header)
    cells, row_numbers = _collect_cells(layout, remaining_rows)
    limits.check_min_row_count(source, len(cells))

    columns = [
        RawColumn(" ".join(name.split()), cells[:, index], index + 1)
        for index, name in enumerate(layout.names or [""] * layout.column_count)
    ]
    has_header = layout.names is not None
    table = RawTable(source, columns, row_numbers, layout.location_format, has_header=has_header)
    _drop_blank_columns(table)
    if layout.has_unnamed_class:
        table.target_index = 0
        table.add_note("the header names every column but the first, which is taken as class")
    if skipped_numbers := sorted(layout.skipped_row_numbers):
        table.add_note(
            f"skipped {format_count(len(skipped_numbers), 'row')} of titles, units or totals: "
            f"{location_format.format(join_truncated(map(str, skipped_numbers)))}"
        )
    return table


def _read_layout(
    source: str, location_format: str, rows: Iterator[NumberedRow], skipped_row_numbers: list[int]
) -> GridLayout:
    """Consume the first of `rows`, and return their layout."""
    first_rows = list(islice(rows, _MIN_LAYOUT_ROWS))
    if not first_rows:
        raise make_empty_input_error(source)
    rows_per_block = _BLOCK_CELL_COUNT // len(first_rows[-1][1])
    first_rows += islice(rows, min(_MAX_EXTRA_LAYOUT_ROWS, rows_per_block))
    layout = GridLayout(source, location_format, first_rows, skipped_row_numbers)
    if layout.column_count < 2:
        raise InputError(
            t"{source} has only one column, and a table needs features and a class; "
            t"if its cells have an unusual separator, give {format_option('separator')}",
            kind=ErrorKind.INVALID_DATA,
            parameter="separator",
        )
    limits.check_shape(source, len(first_rows), layout.column_count)
    return layout


def _transpose_rows(
    layout: GridLayout, remaining_rows: Iterator[NumberedRow]
) -> Iterator[NumberedRow]:
    """Return the nonblank columns of `layout.rows` and `remaining_rows`, without titles."""
    while count_nonblank(layout.rows[0][1]) == 1 and len(layout.rows) > 1:
        title_number, _ = layout.rows.pop(0)
        layout.skipped_row_numbers.append(title_number)
    first_number, first_cells = layout.rows[0]
    if len(first_cells) == layout.column_count - 1:  # The corner cell is omitted.
        layout.rows[0] = (first_number, ["", *first_cells])
    cells, _ = _collect_cells(layout, remaining_rows)
    columns = ((number, column.tolist()) for number, column in enumerate(cells.T, 1))
    return (column for column in columns if count_nonblank(column[1]))


def _collect_cells(
    layout: GridLayout, remaining_rows: Iterator[NumberedRow]
) -> tuple[NDArray[Any], NDArray[np.intp]]:
    """Return the data of `layout.rows` and `remaining_rows` as a matrix, and each row's number."""
    rows = _iter_data_rows(layout, chain(layout.rows, remaining_rows))
    rows_per_block = _BLOCK_CELL_COUNT // layout.column_count + 1
    blocks: list[NDArray[Any]] = [np.empty((0, layout.column_count), dtype=TEXT_DTYPE)]
    row_numbers: list[int] = []
    while block := list(islice(rows, rows_per_block)):
        row_numbers += (number for number, _ in block)
        limits.check_shape(layout.source, len(row_numbers), layout.column_count)
        blocks.append(np.array([cells for _, cells in block], dtype=TEXT_DTYPE))
    cells = np.concatenate(blocks)
    while len(cells) > 2 and _ends_with_totals(cells):
        cells = cells[:-1]
        layout.skipped_row_numbers.append(row_numbers.pop())
    return cells, np.array(row_numbers, dtype=np.intp)


def _iter_data_rows(layout: GridLayout, rows: Iterator[NumberedRow]) -> Iterator[NumberedRow]:
    """Yield `rows` at full width, without a footer or the headers of concatenated files."""
    column_count = layout.column_count
    footer_rows: list[NumberedRow] = []
    for row in rows:
        number, cells = row
        if len(cells) != column_count:
            if len(cells) == 1 and not looks_numeric(cells[0].strip()):
                footer_rows.append(row)
                continue
            if len(cells) < layout.min_cell_count or count_nonblank(cells[column_count:]):
                raise layout.make_ragged_row_error(row)
            cells = layout.pad_row(cells)[:column_count]
        if footer_rows:  # Data follows, so that row was not a footer.
            raise layout.make_ragged_row_error(footer_rows[0])
        if cells == layout.names and not any(map(looks_numeric, cells)):
            layout.skipped_row_numbers.append(number)
        else:
            yield number, cells
    layout.skipped_row_numbers += (number for number, _ in footer_rows)


def _ends_with_totals(cells: NDArray[Any]) -> bool:
    """Return whether the last row of the matrix `cells` aggregates the others."""
    last_row = cells[-1].tolist()
    index, caption = next((index, cell) for index, cell in enumerate(last_row) if cell.strip())
    if index == len(last_row) - 1 or not _TOTAL_CAPTION.fullmatch(caption.strip()):
        return False
    # A sample can have the value "average" too, but then it also has one of the classes.
    has_class = last_row[-1].strip() and last_row[-1] in cells[:-1, -1].tolist()
    if has_class and "total" not in caption.lower():
        return False
    return caption not in cells[:-1, index].tolist()


def _drop_blank_columns(table: RawTable) -> None:
    """Drop the unnamed blank columns. Without a header, drop only those in the margins."""
    kept_indices = [
        index
        for index, column in enumerate(table.columns)
        if column.name or any(map(str.strip, column.cells))
    ]
    if table.has_header:
        table.columns = [table.columns[index] for index in kept_indices]
    else:
        table.columns = table.columns[kept_indices[0] : kept_indices[-1] + 1]
