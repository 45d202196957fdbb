"""The provenance of a loaded table."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True, eq=False, kw_only=True)
class TableOrigin:
    """What `nrsref.load` records about its input, for reports and for writing a reduced table.

    Attributes
    ----------
    original_cells : mapping of str to ndarray
        By feature name, the cells before conversion to float64. Float columns are omitted.
    read_cells : callable or None
        Given its number, returns the cells of a column that `original_cells` omits, as text.
    ordered_text_features : frozenset of str
        The numeric features whose cells are dates, durations or ordered categories.
    date_order : str or None
        The reading option of that name.
    row_indices : ndarray of shape (sample_count,)
        Each sample's index in the arrays of `original_cells`.
    column_numbers : mapping of str to int
        By column name, the column's number in the input, from 1.
    format_description : str
        The format, such as "comma-separated text". Empty for data in memory.
    file_id : tuple of int or None
        The input's device and inode, which every link to it shares.
    real_path : str or None
        The input's path, with symbolic links resolved.
    id_column : str or None
        The name of the column that holds the sample names.
    excluded_columns : mapping of str to str
        By column name, why the column is neither a feature nor the class.
    unlabeled_row_count : int
        The number of rows that were dropped because they have no class.
    """

    original_cells: Mapping[str, NDArray[Any]]
    read_cells: Callable[[int], NDArray[Any]] | None
    ordered_text_features: frozenset[str]
    date_order: str | None
    row_indices: NDArray[np.intp]
    column_numbers: Mapping[str, int]
    format_description: str
    file_id: tuple[int, int] | None
    real_path: str | None
    id_column: str | None
    excluded_columns: Mapping[str, str]
    unlabeled_row_count: int

    def get_cells(self, feature_name: str) -> list[str] | None:
        """Return each sample's cell of a feature as text, or None if the input held floats."""
        cells = self.original_cells.get(feature_name)
        if cells is None and self.read_cells:
            cells = self.read_cells(self.column_numbers[feature_name])
        if cells is None:
            return None
        return [str(cell).strip() for cell in cells[self.row_indices].tolist()]
