"""Detect the separator and the quote character of delimited text, and split its lines."""

import csv
import re
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass

from nrsref.readers import limits
from nrsref.readers.cells import looks_numeric, take_ends
from nrsref.readers.inference.times import is_date

# In order of preference on a tie: commas and spaces also occur inside cells.
_CANDIDATE_SEPARATORS = "\t;|, "
_SINGLE_QUOTED_CELL = re.compile(r"(?m)(?:^|[\t;|, ])'[^'\n]*'(?:$|[\t;|, ])")
# A cell that still contains a separator suggests the wrong dialect.
_UNSPLIT_CELL = re.compile(r"[\t;|,]|\d\s+-?\d")
# Splitting "0,25 red" at its decimal comma leaves the cell "25 red".
_DECIMAL_FRAGMENT = re.compile(r"\d+ [^\W\d]")
_SCORED_CELLS_PER_END = 15


@dataclass(frozen=True)
class TextDialect:
    """A separator and a quote character. The separator " " denotes any run of spaces and tabs."""

    separator: str
    quote: str = '"'

    def split_line(self, line: str) -> list[str]:
        """Return the cells of `line`, without regard to the lines that follow."""
        if self.quote in line:
            with suppress(csv.Error):
                return self._read_first_record([line])
        return line.split() if self.separator == " " else line.split(self.separator)

    def read_record(self, lines: list[str], start: int) -> tuple[list[str], int] | None:
        """Return the cells of the record that begins at `lines[start]`, and its line count.

        A quoted cell may span lines. Return None if its quote is not closed.
        """
        if self.quote not in lines[start]:
            return self.split_line(lines[start]), 1
        # The csv module accepts an open quote at the end of its input. It consumes the extra
        # index only in that case.
        indices = iter(range(start, len(lines) + 1))
        remaining_lines = (lines[index] if index < len(lines) else "" for index in indices)
        try:
            cells = self._read_first_record(remaining_lines)
        except csv.Error:
            return None
        stop = next(indices, None)
        if stop is None:
            return None
        if stop > start + 1:
            # If each line is a complete row, two unrelated quotes were paired.
            separator_counts = {line.count(self.separator) for line in lines[start:stop]}
            if len(separator_counts) == 1 and separator_counts.pop() >= max(1, len(cells) - 1):
                return None
        return cells, stop - start

    def _read_first_record(self, lines: Iterable[str]) -> list[str]:
        if self.separator == " ":
            lines = (line.replace("\t", " ").strip() for line in lines)
        reader = csv.reader(
            (line + "\n" for line in lines),
            delimiter=self.separator,
            quotechar=self.quote,
            skipinitialspace=True,
        )
        # The limit on a cell's length belongs to the process, so it is restored.
        previous_limit = csv.field_size_limit(limits.MAX_BYTES)
        try:
            return next(reader)
        finally:
            csv.field_size_limit(previous_limit)


def detect_dialect(lines: list[str], separator: str | None) -> TextDialect:
    """Return the dialect that splits `lines` most consistently, with `separator` if it is known."""
    text = "\n".join(lines)
    uses_single_quotes = "'" in text and '"' not in text and _SINGLE_QUOTED_CELL.search(text)
    quote = "'" if uses_single_quotes else '"'
    if separator is not None:
        return TextDialect(separator, quote)
    dialects = [
        TextDialect(candidate, quote)
        for candidate in _CANDIDATE_SEPARATORS
        if candidate in text or (candidate == " " and "\t" in text)
    ]
    if len(dialects) == 1:
        return dialects[0]
    return max(
        dialects,
        key=lambda dialect: _score_dialect(dialect, lines),
        default=TextDialect(",", quote),
    )


def infer_column_count(rows: list[list[str]]) -> int:
    """Return the row length that accounts for the most cells of `rows`.

    A length that occurs once counts as one cell. On a tie, the length of the later row wins.
    """
    row_counts = Counter(len(row) for row in reversed(rows) if len(row) > 1)
    cell_counts = {
        length: length * row_count if row_count > 1 else 1
        for length, row_count in row_counts.items()
    }
    return max(cell_counts, key=cell_counts.__getitem__, default=1)


def _score_dialect(dialect: TextDialect, lines: list[str]) -> float:
    """Return the number of full-width rows in `lines`, times the fraction of well-split cells."""
    quoted_cell = f"{dialect.quote}[^{dialect.quote}]*{dialect.quote}"
    rows = [dialect.split_line(re.sub(quoted_cell, "text", line)) for line in lines]
    column_count = infer_column_count(rows)
    if column_count == 1:
        return 0
    full_rows = [row for row in rows if len(row) == column_count]
    cells = [cell.strip() for row in full_rows for cell in take_ends(row, _SCORED_CELLS_PER_END)]
    other_cells = [cell for cell in cells if not _is_single_value(cell)]
    valid_count = len(cells) - sum(bool(_UNSPLIT_CELL.search(cell)) for cell in other_cells)
    if dialect.separator == ",":
        valid_count -= sum(bool(_DECIMAL_FRAGMENT.match(cell)) for cell in other_cells) // 2
    row_weight: float = len(full_rows)
    if dialect.separator == " ":
        # Any sentence splits at spaces, so a row without a number counts half.
        leading_cells = (row[: 2 * _SCORED_CELLS_PER_END] for row in full_rows)
        row_weight -= sum(not any(map(looks_numeric, row)) for row in leading_cells) / 2
    return row_weight * valid_count / len(cells)


def _is_single_value(cell: str) -> bool:
    """Return whether `cell` is one number, or one date that contains spaces."""
    return looks_numeric(cell) or (" " in cell and is_date(cell))
