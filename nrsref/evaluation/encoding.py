"""Numeric encoding of features for a classifier, fitted on the training rows only."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nrsref.evaluation.dependencies import import_sklearn
from nrsref.table import DecisionTable

# Rarer categories share one column, so that a column of identifiers cannot exhaust memory.
MAX_CATEGORIES = 100
# Trees compute in float32, and a held-out value can lie arbitrarily far outside the training range.
_MAX_SCALED_MAGNITUDE = 1e6


class EncodedFeatures(NamedTuple):
    """A `matrix` of shape (sample_count, column_count), and the source feature of each column."""

    matrix: NDArray[np.float64]
    feature_indices: NDArray[np.intp]


def encode_features(
    table: DecisionTable, features: Iterable[int], train_indices: NDArray[np.intp]
) -> EncodedFeatures:
    """Encode `features` for every row of `table`: scaled numeric columns, then one-hot columns."""
    indices = np.array(sorted(features), dtype=np.intp)
    numeric_indices = indices[~table.is_nominal[indices]]
    nominal_indices = indices[table.is_nominal[indices]]

    blocks = [scale_and_impute(table.values[:, numeric_indices], train_indices)]
    feature_indices = [numeric_indices]
    if len(nominal_indices):
        codes = fill_missing_codes(table.values[:, nominal_indices])
        encoder = import_sklearn("preprocessing").OneHotEncoder(
            handle_unknown="ignore", max_categories=MAX_CATEGORIES, sparse_output=False
        )
        encoder.set_output(transform="default")
        blocks.append(encoder.fit(codes[train_indices]).transform(codes))
        column_counts = [min(len(values), MAX_CATEGORIES) for values in encoder.categories_]
        feature_indices.append(np.repeat(nominal_indices, column_counts))
    return EncodedFeatures(np.hstack(blocks), np.concatenate(feature_indices))


def fill_missing_codes(codes: NDArray[np.float64]) -> NDArray[np.float64]:
    """Return the category `codes` with a missing cell as one more category, -1."""
    return np.nan_to_num(codes, nan=-1)


class RangeScaler:
    """Min-max scaling by the known cells of each column of `train_values`.

    A column that is constant on the training rows becomes 0. `MinMaxScaler` is not used, because
    it treats any range below 2e-15 as constant, whatever the unit.
    """

    def __init__(self, train_values: NDArray[np.float64]) -> None:
        halves = train_values / 2  # The difference of two halves cannot overflow.
        self._minima = np.fmin.reduce(halves)
        self._ranges = np.fmax.reduce(halves) - self._minima

    def scale_values(self, values: NDArray[np.float64]) -> NDArray[np.float64]:
        """Return the scaled `values`. A missing cell stays NaN, unless its column is constant."""
        offsets = values / 2 - self._minima
        with np.errstate(over="ignore"):
            scaled: NDArray[np.float64] = np.divide(
                offsets, self._ranges, out=np.zeros_like(offsets), where=self._ranges > 0
            )
        return scaled.clip(-_MAX_SCALED_MAGNITUDE, _MAX_SCALED_MAGNITUDE)


def scale_and_impute(
    values: NDArray[np.float64], train_indices: NDArray[np.intp]
) -> NDArray[np.float64]:
    """Min-max scale each column of `values`, and replace a missing cell by the training mean."""
    scaled = RangeScaler(values[train_indices]).scale_values(values)
    for column_index in np.flatnonzero(np.isnan(scaled).any(axis=0)):
        column = scaled[:, column_index]
        column[np.isnan(column)] = np.nanmean(column[train_indices])
    return scaled
