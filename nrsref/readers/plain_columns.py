"""Numeric columns that need no inference, kept as one matrix so that a wide file loads quickly."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from nrsref.readers.cells import TEXT_DTYPE


def parse_lines(lines: Iterable[str], separator: str, **keywords: Any) -> NDArray[Any]:
    """Return `lines` as a matrix. `keywords` are those of `numpy.loadtxt`."""
    delimiter = None if separator == " " else separator
    matrix: NDArray[Any] = np.loadtxt(
        lines, delimiter=delimiter, comments=None, quotechar='"', ndmin=2, **keywords
    )
    return matrix


@dataclass(frozen=True, eq=False)
class CellTextReader:
    """Parses a column of `text` again, when the spelling of its numbers is needed.

    `line_range` selects the lines of data. `row_mask` selects the rows that were kept, or is
    None if all were.
    """

    text: str
    line_range: slice
    separator: str
    row_mask: NDArray[np.bool_] | None = None

    def __call__(self, column_number: int) -> NDArray[Any]:
        lines = self.text.split("\n")[self.line_range]
        matrix = parse_lines(lines, self.separator, usecols=[column_number - 1], dtype=object)
        cells = matrix[:, 0].astype(TEXT_DTYPE)
        return cells if self.row_mask is None else cells[self.row_mask]


@dataclass(frozen=True, eq=False)
class PlainColumns:
    """The columns of an input that are numeric features under any inference.

    Attributes
    ----------
    matrix : ndarray of float64, shape (row_count, column_count)
        Every column of the input. Only those in `mask` are meaningful.
    names : list of str
        The name of every column of the input.
    mask : ndarray of bool, shape (column_count,)
        Whether each column is plain. The others are in `RawTable.columns`.
    read_text : CellTextReader
        Returns the cells of any column as text, given its number from 1.
    """

    matrix: NDArray[np.float64]
    names: list[str]
    mask: NDArray[np.bool_]
    read_text: CellTextReader

    def filter_rows(self, row_mask: NDArray[np.bool_]) -> Self:
        """Return the rows in `row_mask`, which selects among all rows of the input."""
        read_text = replace(self.read_text, row_mask=row_mask)
        return replace(self, matrix=self.matrix[row_mask], read_text=read_text)
