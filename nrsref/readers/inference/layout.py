"""Separate the titles and the header from the first data rows of a text file or worksheet."""

from dataclasses import dataclass, field

from nrsref.errors import ErrorKind, InputError
from nrsref.messages import format_option
from nrsref.readers.cells import count_nonblank, looks_numeric
from nrsref.readers.inference.column_names import NameRank, rank_class_name
from nrsref.readers.inference.dialect import infer_column_count
from nrsref.readers.inference.header import collect_evidence, decide_header, is_second_header
from nrsref.text import format_count

NumberedRow = tuple[int, list[str]]
"""A row's number in the input, and its cells."""

_MAX_FULL_WIDTH_TITLE_ROWS = 10


@dataclass
class GridLayout:
    """The first rows of an input. `extract_header` removes the titles and the header from them.

    Attributes
    ----------
    source, location_format : str
        As in `RawTable`.
    rows : list of NumberedRow
        The first nonblank rows.
    skipped_row_numbers : list of int
        The rows that are neither the header nor data.
    names : list of str or None
        The header, with a name for each column.
    has_unnamed_class : bool
        Whether the header omits the first column, and that column is the class.
    column_count : int
        The width of the table.
    min_cell_count : int
        The length of the shortest valid row, which omits trailing separators.
    """

    source: str
    location_format: str
    rows: list[NumberedRow]
    skipped_row_numbers: list[int] = field(default_factory=list)
    names: list[str] | None = None
    has_unnamed_class: bool = False
    column_count: int = field(init=False)
    min_cell_count: int = field(init=False)

    def __post_init__(self) -> None:
        self.column_count = infer_column_count([cells for _, cells in self.rows])
        self.min_cell_count = max(
            map(_get_trimmed_length, self._get_full_rows()), default=self.column_count
        )
        self.rows = [(number, self.pad_row(cells)) for number, cells in self.rows]

    def pad_row(self, cells: list[str]) -> list[str]:
        """Return `cells` at full width, if all that they lack is trailing separators."""
        if len(cells) < self.min_cell_count:
            return cells
        return cells + [""] * (self.column_count - len(cells))

    def make_ragged_row_error(self, row: NumberedRow) -> InputError:
        """Return the error for `row`, whose length differs from `column_count`."""
        number, cells = row
        return InputError(
            t"{self._format_location(number)}: {format_count(len(cells), 'cell')}, where the "
            t"other rows have {self.column_count:,}; correct the row (a cell that holds the "
            t"separator needs quotes), or skip it with {format_option('skip_lines', number)}",
            kind=ErrorKind.INVALID_DATA,
            parameter="skip_lines",
        )

    def extract_header(self, has_header: bool | None) -> None:
        """Set `names`, and leave only data in `rows`. `has_header` is None unless it is known."""
        start = self._find_first_table_row()
        if has_header is not False:
            header_index = self._find_header_below_titles(start)
            self._extract_names(header_index, is_certain=bool(has_header) or header_index > start)
            start = header_index
        self._remove_titles(start)

    def _format_location(self, row_number: int) -> str:
        return f"{self.source}, {self.location_format.format(row_number)}"

    def _get_full_rows(self, start: int = 0) -> list[list[str]]:
        """Return the cells of the full-width rows from the index `start` on."""
        return [cells for _, cells in self.rows[start:] if len(cells) == self.column_count]

    def _find_first_table_row(self) -> int:
        """Return the index of the first row that has too many nonblank cells to be a title."""
        max_nonblank_count = max(map(count_nonblank, self._get_full_rows()))

        def is_table_row(cells: list[str]) -> bool:
            # A header may omit the name of the first column.
            if len(cells) == self.column_count - 1 and self.column_count <= 3:
                return count_nonblank(cells) == len(cells) > 1
            is_mostly_filled = 2 * count_nonblank(cells) > max_nonblank_count
            return len(cells) >= self.column_count - 1 and is_mostly_filled

        return next(index for index, (_, cells) in enumerate(self.rows) if is_table_row(cells))

    def _find_header_below_titles(self, start: int) -> int:
        """Return the index of a header below wide titles that begin at `start`, or else `start`.

        A title is followed by a blank line, or could not itself name every column.
        """
        stop = min(start + _MAX_FULL_WIDTH_TITLE_ROWS, len(self.rows))
        candidates = [
            index
            for index in range(start + 1, stop)
            if self.rows[index][0] > self.rows[index - 1][0] + 1
        ]
        first_cells = self.rows[start][1]
        if len(first_cells) != self.column_count or not _are_valid_names(first_cells):
            candidates.append(start + 1)
        for index in candidates:
            if index < stop and self._holds_names(index) and not self._has_data(start, index):
                return index
        return start

    def _holds_names(self, index: int) -> bool:
        """Return whether the row at `index` is evidently a header, even below another one."""
        cells = self.rows[index][1]
        if len(cells) != self.column_count or not _are_valid_names(cells):
            return False
        return is_second_header(cells, self._get_full_rows(index + 1))

    def _has_data(self, start: int, stop: int) -> bool:
        """Return whether a row between the indices `start` and `stop` resembles a sample."""
        for index, (_, cells) in enumerate(self.rows[start:stop], start):
            if len(cells) == self.column_count:
                evidence = collect_evidence(cells, self._get_full_rows(index + 1))
                if evidence.resembles_data and not evidence.text_above_numbers:
                    return True
        return False

    def _extract_names(self, index: int, is_certain: bool) -> None:
        """Move the row at `index` to `names` if it is the header, as `is_certain` may declare."""
        number = self.rows[index][0]
        rows_below = self._get_full_rows(index + 1)
        names = self._align_names(self.rows[index], rows_below)
        if not (is_certain or decide_header(self._format_location(number), names, rows_below)):
            self.has_unnamed_class = False
            return
        self.names = names
        del self.rows[index]
        next_cells = self.rows[index][1] if index < len(self.rows) else []
        if len(next_cells) == self.column_count and _is_units_row(next_cells, rows_below[1:]):
            self._skip_units_row(number, self.rows.pop(index))

    def _skip_units_row(self, header_number: int, row: NumberedRow) -> None:
        """Skip `row`, which follows the header, unless it could hold the classes or the names."""
        number = row[0]
        cells = [cell.strip() for cell in row[1]]
        if rank_class_name(cells[0]) is NameRank.CERTAIN and not _are_valid_names(cells):
            raise InputError(
                t"{self._format_location(number)} holds the classes, so the samples seem to be in "
                t"columns; use {format_option('transpose', True)}",
                kind=ErrorKind.AMBIGUOUS_DATA,
                parameter="transpose",
            )
        are_names = all(cells) and _are_valid_names(cells)
        has_class_name = rank_class_name(cells[-1]) is NameRank.CERTAIN
        if has_class_name or (are_names and 2 * _count_bracketed(cells) < len(cells)):
            raise InputError(
                t"{self._format_location(header_number)} and {self.location_format.format(number)} "
                t"both look like headers; skip one with "
                t"{format_option('skip_lines', header_number)} or "
                t"{format_option('skip_lines', number)}",
                kind=ErrorKind.AMBIGUOUS_DATA,
                parameter="skip_lines",
            )
        self.skipped_row_numbers.append(number)

    def _align_names(self, row: NumberedRow, rows_below: list[list[str]]) -> list[str]:
        """Return the cells of `row` as one name for each column of `rows_below`.

        R writes no name above its row names, and some UCI files none above a leading class.
        """
        cells = row[1]
        if len(cells) >= self.column_count and not count_nonblank(cells[self.column_count :]):
            return cells[: self.column_count]
        if len(cells) != self.column_count - 1 or not rows_below:
            raise self.make_ragged_row_error(row)

        first_column = [other[0].strip() for other in rows_below]
        last_column = [other[-1].strip() for other in rows_below]
        is_text = not any(map(looks_numeric, first_column))
        is_row_number = all(map(str.isdecimal, first_column)) and (
            first_column[0] in "01" or rank_class_name(cells[-1]) > NameRank.NONE
        )
        if len(set(first_column)) == len(first_column) and (is_text or is_row_number):
            return ["", *cells]
        ends_with_measurements = all(map(looks_numeric, last_column)) and not all(
            map(str.isdecimal, last_column)
        )
        if is_text and ends_with_measurements:
            self.has_unnamed_class = True
            return ["", *cells]
        raise self.make_ragged_row_error(row)

    def _remove_titles(self, title_count: int) -> None:
        """Skip the first `title_count` rows. Without a header, they may be sparse data rows."""
        titles = self.rows[:title_count]
        self.rows = self.rows[title_count:]
        data_rows = []
        for number, cells in titles:
            if self.names is None:
                is_full_width = len(cells) == self.column_count
                if is_full_width and collect_evidence(cells, self._get_full_rows()).resembles_data:
                    data_rows.append((number, cells))
                    continue
                if count_nonblank(cells) > 2 or looks_numeric(cells[0].strip()):
                    raise self.make_ragged_row_error((number, cells))
            self.skipped_row_numbers.append(number)
        self.rows = data_rows + self.rows


def _is_units_row(cells: list[str], rows_below: list[list[str]]) -> bool:
    """Return whether `cells`, which follow the header, are units or further names."""
    if len(rows_below) > 2 and _count_bracketed(cells) == len(cells):
        return not collect_evidence(cells, rows_below).resembles_data
    return is_second_header(cells, rows_below)


def _count_bracketed(cells: list[str]) -> int:
    return sum(cell.lstrip().startswith(("(", "[")) for cell in cells)


def _get_trimmed_length(cells: list[str]) -> int:
    """Return the length of `cells` without trailing blank cells."""
    return next((length for length in range(len(cells), 0, -1) if cells[length - 1].strip()), 0)


def _are_valid_names(cells: list[str]) -> bool:
    """Return whether `cells` are distinct, and only the first, if any, is blank."""
    names = [cell.strip() for cell in cells]
    return all(names[1:]) and len(set(names)) == len(names)
