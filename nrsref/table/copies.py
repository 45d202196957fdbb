"""Detection of rows that were entered more than once."""

import math

import numpy as np
from numpy.typing import NDArray

_MIN_DISTINCT_ROWS = 20
_CHANCE_FACTOR = 20
_MAX_DISCRETE_VALUES = 10
_MIN_NATURAL_REPEATS = 5


def find_copy_groups(
    values: NDArray[np.float64], labels: NDArray[np.intp]
) -> NDArray[np.intp] | None:
    """Group the rows that are equal in every feature and the class, unless that is natural.

    Repeated rows are natural, as in a discrete table, if any of these holds for the distinct rows:

    - there are fewer than 20;
    - each occurs 5 times on average, and no feature has more than 10 values;
    - independent columns would give at least one coincidence for every 20 repeated rows;
    - at least one for every two repeated rows differs from another in exactly one column.

    Parameters
    ----------
    values : ndarray of shape (sample_count, feature_count)
        The features, with NaN for a missing cell.
    labels : ndarray of shape (sample_count,)
        The class indices.

    Returns
    -------
    ndarray of shape (sample_count,) or None
        A group index for each row, shared by copies. None if there are no copies.
    """
    # Rows are compared as bytes, so -0.0 and the bit patterns of NaN are normalized first.
    rows = np.column_stack([np.where(np.isnan(values), np.inf, values + 0.0), labels])
    row_type = np.dtype((np.void, rows.shape[1] * rows.itemsize))
    keys = np.ascontiguousarray(rows).view(row_type).ravel()
    _, first_indices, groups, group_sizes = np.unique(
        keys, return_index=True, return_inverse=True, return_counts=True
    )
    repeated_count = np.count_nonzero(group_sizes > 1)
    if repeated_count == 0 or len(first_indices) < _MIN_DISTINCT_ROWS:
        return None

    column_codes = [np.unique_inverse(column).inverse_indices for column in rows[first_indices].T]
    is_discrete = all(codes.max() < _MAX_DISCRETE_VALUES for codes in column_codes[:-1])
    if is_discrete and len(rows) >= _MIN_NATURAL_REPEATS * len(first_indices):
        return None
    if _CHANCE_FACTOR * _estimate_coincidences(column_codes) >= repeated_count:
        return None
    if 2 * _count_adjacent_rows(column_codes) >= repeated_count:
        return None
    return np.asarray(groups, dtype=np.intp)


def _estimate_coincidences(column_codes: list[NDArray[np.intp]]) -> float:
    """Return the expected number of equal pairs of rows if the columns were independent."""
    pair_count = math.comb(len(column_codes[0]), 2)
    expected_count = float(pair_count)
    for codes in column_codes:
        frequencies = np.bincount(codes)
        expected_count *= int(frequencies @ (frequencies - 1)) // 2 / pair_count
    return expected_count


def _count_adjacent_rows(column_codes: list[NDArray[np.intp]]) -> int:
    """Count the rows that differ from some other row in exactly one column."""
    # A row's 64-bit hash is the sum of its cells' hashes, so one column can be subtracted out.
    generator = np.random.default_rng(0)
    cell_hashes = [
        generator.integers(2**64, size=codes.max() + 1, dtype=np.uint64)[codes]
        for codes in column_codes
    ]
    row_hashes = np.sum(cell_hashes, axis=0)
    is_adjacent = np.zeros(len(row_hashes), dtype=bool)
    for column_hashes in cell_hashes:
        _, inverse, counts = np.unique(
            row_hashes - column_hashes, return_inverse=True, return_counts=True
        )
        is_adjacent |= counts[inverse] > 1
    return int(is_adjacent.sum())
