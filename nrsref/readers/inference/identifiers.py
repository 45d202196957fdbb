"""Detect identifier columns. As a feature, an identifier would separate every pair of samples."""

import numpy as np
from numpy.typing import NDArray

from nrsref.readers.inference.column_names import NameRank, is_universe_name, rank_id_name
from nrsref.readers.raw_table import RawColumn, RawTable

# In a smaller table, a real feature often has no repeats, or counts 1, 2, 3.
_MIN_ROWS_FOR_UNIQUE_TEXT = 6
_MIN_ROWS_FOR_NUMBERED_NAMES = 4
_MIN_ROWS_FOR_ROW_NUMBERS = 10
_MIN_ROWS_FOR_SERIAL_NUMBERS = 20
_MIN_DISTINCT_FRACTION = 0.9
_MIN_TEXT_FRACTION = 0.6
# More categories than this are names if they have at most two rows on average.
_MANY_CATEGORIES = 20


def find_identifiers(table: RawTable, indices: list[int]) -> dict[int, str]:
    """Return the identifiers among the columns at `indices`, each with the reason.

    Text columns come first, because they are the better sample names.
    """
    reasons = {}
    for index in indices:
        if reason := _explain_identifier(table, index):
            reasons[index] = reason
    if len(reasons) == len(indices) and not table.plain_column_count:
        # No feature would remain, so trust only certain names.
        reasons = {
            index: reason
            for index, reason in reasons.items()
            if rank_id_name(table.columns[index].name) is NameRank.CERTAIN
        }
    return dict(sorted(reasons.items(), key=lambda item: not table.columns[item[0]].has_text))


def is_unique_text(column: RawColumn) -> bool:
    """Return whether `column` has so many categories that nearly every sample is alone."""
    row_count = len(column.cells)
    if column.declared_kind != "nominal" and (
        not column.has_text or column.text_mask.sum() < _MIN_TEXT_FRACTION * row_count
    ):
        return False
    count = column.distinct_count
    return count >= (0.5 if count > _MANY_CATEGORIES else _MIN_DISTINCT_FRACTION) * row_count


def find_monotonic_columns(values: NDArray[np.float64]) -> NDArray[np.bool_]:
    """Return whether each column of the matrix `values` strictly rises, or strictly falls."""
    is_monotonic: NDArray[np.bool_] = (values[1:] > values[:-1]).all(axis=0) | (
        values[1:] < values[:-1]
    ).all(axis=0)
    return is_monotonic


def _explain_identifier(table: RawTable, index: int) -> str | None:
    """Return why the column at `index` is an identifier, or None if it is not."""
    column = table.columns[index]
    is_first = index == 0
    name_rank = rank_id_name(column.name)
    if name_rank is NameRank.CERTAIN or (name_rank is NameRank.POSSIBLE and _has_key_cells(column)):
        return "named as an identifier"
    is_unnamed_first = is_first and table.has_header and column.name == column.default_name
    if is_unnamed_first and _has_key_cells(column):
        return "row names"
    if column.value_by_text is not None:
        return None
    if is_first and is_universe_name(column.name) and _enumerates_samples(column):
        return "named as an identifier"
    is_nominal = column.has_text or column.declared_kind == "nominal"
    if is_nominal and _is_name_column(column, is_first):
        if column.distinct_count == table.row_count:
            return "text that differs from row to row"
        return "so many categories that most samples are alone"
    if not column.has_text and _is_row_number(column, is_first, table.unlabeled_row_count):
        return "a running row number"
    if is_first and not table.has_header and _is_serial_number(column, table.target_index == 1):
        return "serial numbers"
    return None


def _has_key_cells(column: RawColumn) -> bool:
    """Return whether the cells of `column` are nearly all distinct, and none is a fraction."""
    min_count = _MIN_DISTINCT_FRACTION * len(column.cells)
    return not column.has_fractions and column.distinct_count >= min_count


def _enumerates_samples(column: RawColumn) -> bool:
    """Return whether `column` holds distinct text, or whole numbers that count up from 0 or 1."""
    if column.has_text:
        return _has_key_cells(column)
    values = column.values
    return values[0] in (0, 1) and not column.has_fractions and bool((np.diff(values) > 0).all())


def _is_name_column(column: RawColumn, is_first: bool) -> bool:
    """Return whether the nominal `column` names the samples. A small table needs x1, x2, x3."""
    row_count = len(column.cells)
    if row_count < _MIN_ROWS_FOR_UNIQUE_TEXT:
        prefixes = {text.rstrip("0123456789") for text in column.factorized.texts}
        is_numbered = is_first and column.has_text and len(prefixes) == 1
        if not (is_numbered and row_count >= _MIN_ROWS_FOR_NUMBERED_NAMES):
            return False
    return is_unique_text(column)


def _is_row_number(column: RawColumn, is_first: bool, dropped_row_count: int) -> bool:
    """Return whether the numeric `column` numbers the rows, `dropped_row_count` of them dropped."""
    row_count = len(column.cells)
    if row_count < _MIN_ROWS_FOR_ROW_NUMBERS:
        return False
    values = column.values
    # This constant-time test rejects most columns of a wide table.
    first_values = values[:_MIN_ROWS_FOR_ROW_NUMBERS].tolist()
    if not is_first and sorted(first_values) not in (first_values, first_values[::-1]):
        return False
    if not np.isfinite(values).all() or column.has_fractions:
        return False

    range_size = float(values.max()) - float(values.min()) + 1
    max_range_size = row_count + dropped_row_count
    if find_monotonic_columns(values):
        # Record numbers have gaps, but so has a measurement by which a few rows were sorted.
        max_gap_count = row_count // 2 if is_first else 0
        is_long = row_count >= _MIN_ROWS_FOR_SERIAL_NUMBERS
        return is_long or range_size <= max_range_size + max_gap_count
    # The first column also qualifies if the rows were later shuffled.
    is_in_range = is_first and range_size <= max_range_size and values.min() in (0, 1)
    return is_in_range and column.distinct_count == row_count


def _is_serial_number(column: RawColumn, precedes_target: bool) -> bool:
    """Return whether `column` holds large, nearly distinct integers, like UCI's patient numbers."""
    if len(column.cells) < _MIN_ROWS_FOR_SERIAL_NUMBERS or not np.isfinite(column.values).all():
        return False
    min_median = 1_000 if precedes_target else 500_000
    return _has_key_cells(column) and bool(np.median(column.values) >= min_median)
