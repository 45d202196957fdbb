"""Decide whether a row holds names or data, by comparing it with the rows below it."""

from collections import Counter
from dataclasses import dataclass, field
from itertools import pairwise

from nrsref.errors import ErrorKind, InputError
from nrsref.messages import format_option
from nrsref.readers.cells import (
    NUMERIC_MISSING_MARKERS,
    is_missing,
    looks_numeric,
    parse_number,
    take_ends,
)
from nrsref.readers.inference.column_names import NameRank, rank_class_name, rank_id_name
from nrsref.text import join_truncated, quote_truncated

_COMPARED_COLUMNS_PER_END = 20
# "-", "none" and "missing" are also plausible names and categories.
_BLANK_MARKERS = NUMERIC_MISSING_MARKERS - {"-", "none", "missing"}
# With fewer rows below it, a cell that does not recur is weak evidence for a header.
_MIN_ROWS_FOR_NUMERIC_HEADER = 10
_MIN_ROWS_FOR_SECOND_HEADER = 12
_MIN_ROWS_FOR_INDEX_HEADER = 5
# A data row is unlikely to count this far by chance.
_MIN_CONCLUSIVE_INDEX_COUNT = 6


@dataclass
class HeaderEvidence:
    """The cells of one row, grouped by how each compares with the rest of its column."""

    numbers: list[str] = field(default_factory=list)
    """Numbers in a numeric column."""
    recurring: list[str] = field(default_factory=list)
    """Other cells that occur again in their column."""
    text_above_numbers: list[str] = field(default_factory=list)
    text_above_categories: list[str] = field(default_factory=list)
    """Text that does not recur, in a column whose other cells do."""
    text_above_unique_text: list[str] = field(default_factory=list)
    last_cell_recurs: bool = False
    """Whether the last compared cell, usually the class, occurs again."""

    @property
    def resembles_data(self) -> bool:
        """Whether some cell fits its column."""
        return bool(self.numbers or self.recurring)

    @property
    def mismatch_count(self) -> int:
        """The number of cells that do not fit their column."""
        return len(self.text_above_numbers) + len(self.text_above_categories)


def collect_evidence(row: list[str], rows_below: list[list[str]]) -> HeaderEvidence:
    """Compare `row` with `rows_below`. In a wide table, only the columns at both ends count."""
    evidence = HeaderEvidence()
    rows_below = [other for other in rows_below if other != row]
    for index in take_ends(range(len(row)), _COMPARED_COLUMNS_PER_END):
        cell = row[index].strip()
        if _is_blank(cell):
            continue
        column = Counter([other[index].strip() for other in rows_below if index < len(other)])
        counts = {text: count for text, count in column.items() if not _is_blank(text)}
        if not counts:
            continue
        cell_count = sum(counts.values())
        number_count = sum(count for text, count in counts.items() if looks_numeric(text))
        is_numeric_column = 2 * number_count > cell_count
        recurs = cell in counts or (len(cell) > 1 and cell.lower() in map(str.lower, counts))
        if is_numeric_column and looks_numeric(cell):
            evidence.numbers.append(cell)
        elif recurs:
            evidence.recurring.append(cell)
        elif is_numeric_column:
            evidence.text_above_numbers.append(cell)
        elif len(counts) < cell_count:
            evidence.text_above_categories.append(cell)
        else:
            evidence.text_above_unique_text.append(cell)
        evidence.last_cell_recurs = recurs
    return evidence


def decide_header(location: str, row: list[str], rows_below: list[list[str]]) -> bool:
    """Return whether `row`, at `location`, names `rows_below`. Raise `InputError` if ambiguous."""
    has_names = _is_header(row, rows_below)
    if has_names is None:
        raise InputError(
            t"{location} could hold names or data ({join_truncated(map(quote_truncated, row))}); "
            t"give {format_option('header', True)} or {format_option('header', False)}",
            kind=ErrorKind.AMBIGUOUS_DATA,
            parameter="header",
        )
    return has_names


def _is_header(row: list[str], rows_below: list[list[str]]) -> bool | None:
    """Return whether `row` holds the names of `rows_below`, or None if that is ambiguous."""
    if not rows_below:
        return not any(looks_numeric(cell.strip()) for cell in row)
    evidence = collect_evidence(row, rows_below)
    if _has_role_name(evidence):
        return True
    if evidence.numbers:
        return _is_numeric_header(row, evidence, len(rows_below))
    if evidence.text_above_numbers:
        if evidence.mismatch_count >= len(evidence.recurring):
            return True
        if evidence.last_cell_recurs:
            return False
        return True if row[-1].strip() in evidence.text_above_numbers else None
    if not evidence.recurring:
        return True
    # In a nominal table, the majority of the cells and the class cell must agree.
    majority_recurs = len(evidence.recurring) > len(evidence.text_above_categories)
    return not majority_recurs if majority_recurs == evidence.last_cell_recurs else None


def is_second_header(row: list[str], rows_below: list[list[str]]) -> bool:
    """Return whether `row`, which follows a header, holds names or units for `rows_below`."""
    evidence = collect_evidence(row, rows_below)
    if evidence.resembles_data:
        return False
    if len(evidence.text_above_numbers) > 1 or rank_class_name(row[-1]) is NameRank.CERTAIN:
        return True
    return evidence.mismatch_count > 1 and len(rows_below) >= _MIN_ROWS_FOR_SECOND_HEADER


def _has_role_name(evidence: HeaderEvidence) -> bool:
    """Return whether a cell that does not recur is a name such as "class" or "id"."""
    cells = (
        *evidence.text_above_numbers,
        *evidence.text_above_categories,
        *evidence.text_above_unique_text,
    )
    return any(
        len(cell) > 1 and max(rank_class_name(cell), rank_id_name(cell)) >= NameRank.LIKELY
        for cell in cells
    )


def _is_numeric_header(row: list[str], evidence: HeaderEvidence, row_count: int) -> bool | None:
    """Decide `_is_header` for a `row` with numbers, which has `row_count` rows below it.

    Names can be numbers, such as indices, years or wavelengths, but then they are monotonic.
    """
    if evidence.recurring:
        return False
    numbers = [parse_number(cell.replace(",", ".")) for cell in evidence.numbers]
    steps = [second - first for first, second in pairwise(numbers)]
    is_monotonic = len(steps) >= 2 and (min(steps) > 0 or max(steps) < 0)
    if evidence.text_above_numbers:
        return True if len(evidence.text_above_numbers) >= len(numbers) or is_monotonic else None
    if not is_monotonic:
        return False

    has_enough_rows = row_count >= _MIN_ROWS_FOR_NUMERIC_HEADER
    integers = [cell.strip() for cell in row if cell.strip().isdecimal()]
    is_index_row = len(integers) >= len(row) - 2 and _are_consecutive_indices(integers)
    if is_index_row and row_count >= _MIN_ROWS_FOR_INDEX_HEADER:
        if not evidence.last_cell_recurs or len(integers) >= _MIN_CONCLUSIVE_INDEX_COUNT:
            return True
        return None if integers[0] == "0" and has_enough_rows else False
    return None if evidence.text_above_categories and has_enough_rows else False


def _are_consecutive_indices(cells: list[str]) -> bool:
    """Return whether `cells` count up from 0 or from 1."""
    return any(cells == list(map(str, range(start, start + len(cells)))) for start in (0, 1))


def _is_blank(cell: str) -> bool:
    return is_missing(cell) or cell in _BLANK_MARKERS
