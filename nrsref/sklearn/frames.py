"""Selection of columns from the frames that scikit-learn would reject or convert."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


def is_polars_frame(X: Any) -> bool:
    """Return whether `X` is a polars frame, without importing polars."""
    return hasattr(X, "get_columns")


def has_temporal_columns(X: Any) -> bool:
    """Return whether `X` is a frame with dates or durations, which no numeric array can hold."""
    if is_polars_frame(X):
        return any(dtype.is_temporal() for dtype in X.dtypes)
    return hasattr(X, "columns") and any(dtype.kind in "mM" for dtype in getattr(X, "dtypes", ()))


def make_zero_row(frame: Any) -> Any:
    """Return a frame of the type and column names of `frame`, with one row of zeros."""
    zeros = np.zeros((1, len(frame.columns)))
    if is_polars_frame(frame):
        return type(frame)(zeros, schema=frame.columns, orient="row")
    return type(frame)(zeros, columns=frame.columns)


def take_columns(frame: Any, indices: list[int]) -> Any:
    """Return the columns of `frame` at `indices`, as a frame."""
    return frame[:, indices] if is_polars_frame(frame) else frame.iloc[:, indices]


def convert_to_array(frame: Any, row_count: int) -> NDArray[Any]:
    """Return the cells of `frame`. A polars frame without columns has lost its `row_count`."""
    if not len(frame.columns):
        return np.empty((row_count, 0))
    if not has_temporal_columns(frame):
        return np.asarray(frame)
    rows = frame.rows() if is_polars_frame(frame) else frame.astype(object)
    return np.array(rows, dtype=object)
