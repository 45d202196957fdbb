"""ReliefF weights, from skrebate. Both engines use them."""

from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from nrsref.errors import ErrorKind, InputError, import_extra
from nrsref.fast import FeatureStatistics
from nrsref.messages import format_option
from nrsref.scorer import Subset

# skrebate stores the whole distance matrix.
MAX_RELIEF_ROWS = 20_000
_NEIGHBOR_COUNT = 10
# The weights do not depend on the radius, and the searches of a grid share their statistics.
_WEIGHTS_BY_STATISTICS = WeakKeyDictionary[FeatureStatistics, NDArray[np.float64]]()


def compute_relieff_weights(
    X: NDArray[np.float64], y: NDArray[np.intp], is_nominal: NDArray[np.bool_], parameter: str
) -> NDArray[np.float64]:
    """Return the weight of each column of `X`, which has no missing cell and no constant column.

    `y` holds class indices. `parameter` names the option that asked for ReliefF, for an error.
    """
    if len(X) > MAX_RELIEF_ROWS:
        raise InputError(
            t"relieff takes at most {MAX_RELIEF_ROWS:,} training rows; omit it from "
            t"{format_option(parameter)}",
            kind=ErrorKind.LIMIT_EXCEEDED,
            parameter=parameter,
        )
    estimator = import_extra("skrebate", "relief", "ReliefF").ReliefF(
        n_neighbors=_NEIGHBOR_COUNT,
        categorical_features=np.flatnonzero(is_nominal).tolist(),
        label_type="binary" if y.max() == 1 else "multiclass",
    )
    return np.asarray(estimator.fit(X, y).feature_importances_, dtype=float)


def weigh_features(statistics: FeatureStatistics, features: Subset) -> list[float]:
    """Return the ReliefF weight of each of `features`, with distances on the whole table.

    A missing number is replaced by its feature's mean, and a missing category is one more.
    """
    if not features:
        return []
    if statistics not in _WEIGHTS_BY_STATISTICS:
        _WEIGHTS_BY_STATISTICS[statistics] = _weigh_all_features(statistics)
    return list(_WEIGHTS_BY_STATISTICS[statistics][list(features)].tolist())


def _weigh_all_features(statistics: FeatureStatistics) -> NDArray[np.float64]:
    table = statistics.table
    values = np.nan_to_num(table.values, nan=-1)
    numeric_features = np.flatnonzero(~table.is_nominal)
    columns = statistics.normalize_columns(numeric_features)
    is_known = ~np.isnan(columns)
    # Sorting first makes the rounding of a mean independent of the row order.
    means = np.nansum(np.sort(columns), axis=1) / np.maximum(is_known.sum(axis=1), 1)
    values[:, numeric_features] = np.where(is_known, columns, means[:, None]).T

    weights = np.zeros(table.n_features)
    is_varying = np.ptp(values, axis=0) > 0
    if is_varying.any():
        X, y = _sort_canonically(values[:, is_varying], table.labels)
        is_nominal = table.is_nominal[is_varying]
        weights[is_varying] = compute_relieff_weights(X, y, is_nominal, "prefilter")
    return weights


def _sort_canonically(
    X: NDArray[np.float64], y: NDArray[np.intp]
) -> tuple[NDArray[np.float64], NDArray[np.intp]]:
    """Order the rows, and number the classes, by the values alone.

    skrebate breaks ties between neighbors by their index, and a search must not depend on that.
    """
    _, row_ranks = np.unique(X, axis=0, return_inverse=True)
    classes = sorted(range(y.max() + 1), key=lambda label: sorted(row_ranks[y == label].tolist()))
    labels = np.argsort(classes)[y]
    order = np.lexsort((labels, row_ranks))
    return X[order], labels[order]
