"""Convert frames, arrays, sparse matrices and lists of rows to raw tables.

Objects of pandas, polars and scipy are recognized by their methods, so none of these is imported.
"""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import compress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nrsref.errors import ErrorKind, InputError
from nrsref.messages import format_option
from nrsref.readers import limits
from nrsref.readers.cells import TEXT_DTYPE, format_cell
from nrsref.readers.inference.column_names import NameRank, rank_class_name
from nrsref.readers.inference.header import decide_header
from nrsref.readers.options import ReadingOptions
from nrsref.readers.raw_table import RawColumn, RawTable
from nrsref.text import format_count

_DEFAULT_SOURCE = "the table"
LOCATION_FORMAT = "row {} (from 0)"
_CATEGORICAL_DTYPE_NAMES = ("CategoricalDtype", "Categorical", "Enum")
_HEADER_SAMPLE_ROWS = 30


def read_in_memory_data(data: Any, options: ReadingOptions) -> RawTable:
    """Convert the `data` of `load`, with its index or header row, under `options`."""
    is_lazy_frame = hasattr(data, "collect_schema")
    if not is_lazy_frame and _get_named_columns(data) is None:
        matrix = _convert_to_matrix(data, _DEFAULT_SOURCE)
        return read_matrix(matrix.T if options.transpose else matrix, options.header)
    if options.transpose:
        raise InputError(
            t"{format_option('transpose')} is for files and arrays; "
            t"transpose a frame before loading it",
            kind=ErrorKind.INCOMPATIBLE_OPTIONS,
            parameter="transpose",
        )
    table = convert_to_raw_table(data)
    if index_column := get_index_column(data):
        if rank_class_name(index_column.name) < NameRank.CERTAIN:
            table.id_index = len(table.columns)
        table.columns.append(index_column)
    return table


def convert_to_raw_table(data: Any, source: str = _DEFAULT_SOURCE) -> RawTable:
    """Convert every column and row of `data`. `source` is its name in messages."""
    named_columns = _get_named_columns(data)
    has_header = named_columns is not None
    if named_columns is None:
        matrix = _convert_to_matrix(data, source)
        named_columns = [("", cells) for cells in matrix.T]
        row_count = len(matrix)
    else:
        if not all(is_sequence(cells) for _, cells in named_columns):
            raise _make_shape_error(f"{source} must hold a list of cells under each name")
        row_count = len(named_columns[0][1]) if named_columns else 0
        limits.check_shape(source, row_count, len(named_columns))
    columns = [
        _convert_column(cells, format_cell(name).strip(), number)
        for number, (name, cells) in enumerate(named_columns, 1)
    ]
    if any(column.cells.shape != (row_count,) for column in columns):
        raise _make_shape_error(f"{source} has columns of different lengths")
    return RawTable(source, columns, np.arange(row_count), LOCATION_FORMAT, has_header=has_header)


def get_index_column(data: Any) -> RawColumn | None:
    """Return the index of the pandas frame `data`, unless it is an unnamed integer index."""
    index = data.index if hasattr(data, "iloc") else None
    if index is None or (index.name is None and index.dtype.kind in "iu"):
        return None
    cells = [str(entry) for entry in index] if index.nlevels > 1 else index
    return _convert_column(cells, format_cell(index.name) or "id")


def append_target_column(table: RawTable, labels: Any, data: Any = None) -> None:
    """Append `labels`, a sequence or a one-column matrix, to `table`, of `data`, as its class."""
    check_same_row_order(data, labels, "y")
    column = _convert_vector(table, labels, "y", "class labels")
    table.target_index = len(table.columns)
    table.columns.append(replace(column, name=column.name or "class", number=table.next_number))


def append_groups_column(table: RawTable, groups: Any, data: Any = None) -> None:
    """Append `groups`, a sequence or a one-column matrix, to `table`, of `data`, as subjects."""
    check_same_row_order(data, groups, "groups")
    column = _convert_vector(table, groups, "groups", "groups")
    table.groups_index = len(table.columns)
    table.columns.append(replace(column, name="groups", number=0))


def check_same_row_order(data: Any, vector: Any, parameter: str) -> None:
    """Raise `InputError` if the pandas index of `vector` is a permutation of that of `data`.

    `parameter` is the name of `vector`. Rows are paired by position, and pandas pairs by index.
    """
    if not (hasattr(data, "iloc") and hasattr(vector, "iloc")) or data.index.equals(vector.index):
        return
    if Counter(data.index) == Counter(vector.index):
        raise _make_shape_error(
            f"{parameter} has the index of the features in another order; pass "
            f"{parameter}.loc[X.index] to pair the rows by index, or {parameter}.to_numpy() to "
            "pair them by position",
            parameter,
        )


def _convert_vector(table: RawTable, vector: Any, parameter: str, noun: str) -> RawColumn:
    """Convert `vector`, the value of `parameter`, which must have an item for each row."""
    shape = getattr(vector, "shape", None)
    if shape is not None and len(shape) == 2 and shape[1] == 1:
        column = convert_to_raw_table(vector).columns[0]
    elif is_sequence(vector) and (shape is None or len(shape) == 1):
        column = _convert_column(vector, format_cell(getattr(vector, "name", None)))
    else:
        raise _make_shape_error(f"the {noun} must be one list, with one for each row", parameter)
    if len(column.cells) != table.row_count:
        raise _make_shape_error(
            f"{table.source} has {table.row_count} rows but {len(column.cells)} {noun}", parameter
        )
    return column


def read_matrix(
    matrix: NDArray[Any], has_header: bool | None, source: str = _DEFAULT_SOURCE
) -> RawTable:
    """Convert `matrix`, whose first row may be a header. Unlike a file, it has no title rows."""
    first_rows = [list(map(format_cell, row)) for row in matrix[:_HEADER_SAMPLE_ROWS]]
    if first_rows and has_header is None and matrix.dtype.kind not in "fiub":
        row, *rows_below = first_rows
        has_header = any(row) and decide_header(f"{source}: the first row", row, rows_below)
    if not (has_header and first_rows):
        return convert_to_raw_table(matrix, source)
    table = convert_to_raw_table(matrix[1:], source)
    table.set_names([name.strip() for name in first_rows[0]])
    table.row_numbers += 1
    return table


def _convert_column(cells: Any, name: str = "", number: int = 0) -> RawColumn:
    """Convert `cells`. A series keeps its type; the text of a list or an array is untyped."""
    if type(cells) is np.ndarray and cells.dtype.kind in "fiu":
        return RawColumn(name, cells, number)
    dtype: Any = getattr(cells, "dtype", None)
    is_series = hasattr(cells, "to_numpy")
    is_categorical = type(dtype).__name__ in _CATEGORICAL_DTYPE_NAMES
    storage_dtype = getattr(dtype, "numpy_dtype", None)  # Only pandas' nullable dtypes have it.
    if storage_dtype is not None and storage_dtype.kind == "f":
        cells = cells.to_numpy(dtype=storage_dtype, na_value=np.nan)
    elif is_series:
        cells = cells.to_numpy()
    kind = "O" if np.ma.isMaskedArray(cells) else getattr(cells, "dtype", TEXT_DTYPE).kind
    if kind in "mM" and not is_categorical:
        return _convert_times(cells, name, number)

    is_ordered = is_categorical and getattr(dtype, "ordered", type(dtype).__name__ == "Enum")
    if kind not in "fiu" or is_ordered:
        items = list(cells)
        texts = [format_cell(item) for item in items]
        cells = np.array(texts, dtype=TEXT_DTYPE)
        if is_series and not is_categorical and any(texts):
            is_categorical = all(isinstance(item, str) for item in compress(items, texts))
    if is_ordered:
        ranks = {
            format_cell(item): float(rank) for rank, item in enumerate(dtype.categories.to_numpy())
        }
        return RawColumn(name, cells, number, is_literal=True, value_by_text=ranks)
    if is_categorical:
        return RawColumn(name, cells, number, declared_kind="nominal", is_literal=True)
    return RawColumn(name, cells, number)


def _convert_times(cells: NDArray[Any], name: str, number: int) -> RawColumn:
    """Convert `cells`, of dtype datetime64 or timedelta64, to a column of seconds."""
    distinct, inverse = np.unique(cells.astype(f"{cells.dtype.kind}8[us]"), return_inverse=True)
    texts = [format_cell(item) for item in distinct.tolist()]
    seconds = (distinct.view(np.int64) / 1e6).tolist()
    value_by_text = {text: value for text, value in zip(texts, seconds, strict=True) if text}
    cells = np.array(texts, dtype=TEXT_DTYPE)[inverse]
    return RawColumn(name, cells, number, value_by_text=value_by_text)


def _get_named_columns(data: Any) -> list[tuple[Any, Any]] | None:
    """Return the (name, cells) pairs of `data`, or None if its columns have no names."""
    if hasattr(data, "toarray"):  # A scipy DOK matrix is also a dict.
        return None
    if hasattr(data, "collect_schema") and hasattr(data, "collect"):  # A polars LazyFrame.
        data = data.collect()
    if hasattr(data, "get_columns"):  # A polars DataFrame.
        return [(series.name, series) for series in data.get_columns()]
    if isinstance(data, Mapping) or (hasattr(data, "columns") and hasattr(data, "items")):
        return list(data.items())
    if isinstance(data, np.ndarray) and data.dtype.names:
        return [(name, data[name]) for name in data.dtype.names]
    if isinstance(data, list) and data and all(isinstance(row, Mapping) for row in data):
        names = dict.fromkeys(name for row in data for name in row)
        return [(name, [row.get(name) for row in data]) for name in names]
    return None


def _convert_to_matrix(data: Any, source: str) -> NDArray[Any]:
    """Return `data` as a dense two-dimensional array. A list of rows becomes text."""
    if hasattr(data, "shape"):
        if len(data.shape) != 2:
            raise _make_shape_error(
                f"{source} must have rows and columns, but its shape is {data.shape}"
            )
        limits.check_shape(source, *data.shape)
        dense = data.toarray() if hasattr(data, "toarray") else data
        return dense if np.ma.isMaskedArray(dense) else np.asarray(dense)

    items = list(data) if is_sequence(data) else None
    if items is None or not all(map(is_sequence, items)):
        raise _make_shape_error(f"{source} must be a frame, an array or a list of rows")
    rows = [list(item) for item in items]
    column_count = len(rows[0]) if rows else 0
    limits.check_shape(source, len(rows), column_count)
    for row_index, row in enumerate(rows):
        if len(row) != column_count:
            raise _make_shape_error(
                f"{source}, {LOCATION_FORMAT.format(row_index)}: "
                f"{format_count(len(row), 'cell')}, where the first row has {column_count}; "
                "write None for a missing cell"
            )
    cells = [format_cell(cell) for row in rows for cell in row]
    return np.array(cells, dtype=TEXT_DTYPE).reshape(len(rows), column_count)


def is_sequence(value: Any) -> bool:
    """Return whether `value` is an ordered iterable other than a string."""
    return isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping | set)


def _make_shape_error(message: str, parameter: str | None = None) -> InputError:
    return InputError(message, kind=ErrorKind.INVALID_DATA, parameter=parameter)
