"""scikit-learn's validation of X and y, without the conversions that would lose information."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.utils import multiclass, validation

from nrsref.errors import ErrorKind, InputError
from nrsref.readers.frames import check_same_row_order


class CellTypeError(InputError, TypeError):
    """A cell of X is a container. scikit-learn's estimator checks expect a `TypeError`."""


def validate_features(estimator: Any, X: Any, min_sample_count: int) -> Any:
    """Return `X` for the readers. A frame is not converted, so its columns keep their types."""
    if hasattr(X, "columns"):
        return X
    array = validation.check_array(
        X,
        accept_sparse="csr",
        # In a list of rows, numbers next to text must not be converted to text.
        dtype=object if isinstance(X, list | tuple) else None,
        ensure_all_finite=False,
        ensure_min_samples=min_sample_count,
        estimator=estimator,
    )
    if array.dtype == object and any(isinstance(cell, dict | list | set) for cell in array.flat):
        raise CellTypeError(
            "each cell of the argument must be a string or a number",
            kind=ErrorKind.INVALID_DATA,
            parameter="X",
        )
    return X if np.ma.isMaskedArray(X) else array


def validate_training_data(estimator: Any, X: Any, y: Any) -> tuple[Any, NDArray[Any]]:
    """Return `X` and a vector of labels, and record the number and names of the columns."""
    validation.validate_data(estimator, X, y, skip_check_array=True)
    X = validate_features(estimator, X, min_sample_count=2)
    check_same_row_order(X, y, "y")
    if np.ma.is_masked(y):
        raise InputError(
            "y has masked labels; every sample needs a class",
            kind=ErrorKind.INVALID_DATA,
            parameter="y",
        )
    y = validation.column_or_1d(y, warn=True)
    validation.assert_all_finite(y, input_name="y")
    validation.check_consistent_length(X, y)
    multiclass.check_classification_targets(y)
    return X, y


def encode_labels(y: NDArray[Any]) -> tuple[NDArray[Any], NDArray[np.intp]]:
    """Return the sorted classes of `y`, and the index of each sample's class."""
    # As everywhere in scikit-learn, labels are literal: "NA" is not missing, and "a" is not "A".
    classes, labels = np.unique(y, return_inverse=True)
    if len(classes) == 1:
        raise InputError(
            f"y has only one class, {classes[0]}; two or more are needed",
            kind=ErrorKind.INVALID_DATA,
            parameter="y",
        )
    return classes, labels
