"""Outliers: the clipping step of `scale="robust"`, and features that min-max scaling collapses."""

from bisect import bisect_left, bisect_right
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from nrsref.decimals import to_fraction
from nrsref.table.decision_table import DecisionTable

_FENCE_FACTOR = 3
_FENCE_PERTURBATION = 1e-6
_MIN_DISTINCT_VALUES = 4
_MAX_COLLAPSED_SPAN = 0.1
# Far above the few ulps by which float arithmetic can misplace a fence.
_FENCE_MARGIN = 1e-12


def clip_outliers(table: DecisionTable) -> DecisionTable:
    """Return `table` with each numeric feature clipped to its smallest and largest inlier."""
    lower_bounds, upper_bounds = find_inlier_bounds(table)
    return replace(table, values=np.clip(table.values, lower_bounds, upper_bounds))


def find_collapsed_features(table: DecisionTable) -> tuple[int, ...]:
    """Return the features whose inliers span at most a tenth of the range that min-max scales."""
    lower_bounds, upper_bounds = find_inlier_bounds(table)
    with np.errstate(over="ignore", invalid="ignore"):
        ranges = np.fmax.reduce(table.values) - np.fmin.reduce(table.values)
        is_collapsed = upper_bounds - lower_bounds <= _MAX_COLLAPSED_SPAN * ranges
    return tuple(np.flatnonzero(is_collapsed & np.isfinite(lower_bounds)).tolist())


def has_value_near_fence(table: DecisionTable) -> bool:
    """Return whether float64 rounding could change which values of `table` are inliers."""
    narrow = find_inlier_bounds(table, _FENCE_FACTOR - _FENCE_PERTURBATION)
    wide = find_inlier_bounds(table, _FENCE_FACTOR + _FENCE_PERTURBATION)
    return not np.array_equal(narrow, wide)


def find_inlier_bounds(
    table: DecisionTable, factor: float = _FENCE_FACTOR
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Return each feature's smallest and largest inlier.

    With a feature's d distinct known values sorted as v[0..d-1] and i = (d - 1) // 4, the quartiles
    are Q1 = v[i] and Q3 = v[d - 1 - i]. An inlier is within `factor` (Q3 - Q1) of [Q1, Q3].

    Returns
    -------
    lower_bounds, upper_bounds : ndarray of shape (feature_count,)
        Infinite for a nominal feature, and for one with fewer than 4 distinct values.
    """
    # Each row of `distinct` is one feature's distinct values, ascending and padded with NaN.
    distinct = np.sort(table.values.T, axis=1)
    distinct[:, 1:][distinct[:, 1:] == distinct[:, :-1]] = np.nan
    distinct.sort(axis=1)
    distinct_counts = np.count_nonzero(~np.isnan(distinct), axis=1)
    features = np.flatnonzero(~table.is_nominal & (distinct_counts >= _MIN_DISTINCT_VALUES))

    first_indices, end_indices = _find_inlier_slices(
        distinct[features], distinct_counts[features], factor
    )
    lower_bounds = np.full(table.n_features, -np.inf)
    upper_bounds = np.full(table.n_features, np.inf)
    lower_bounds[features] = distinct[features, first_indices]
    upper_bounds[features] = distinct[features, end_indices - 1]
    return lower_bounds, upper_bounds


def _find_inlier_slices(
    distinct: NDArray[np.float64], counts: NDArray[np.intp], factor: float
) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Return the start and end index of the inliers in each row of `distinct`."""
    quartile_indices = (counts - 1) // 4
    rows = np.arange(len(distinct))
    lower_quartiles = distinct[rows, quartile_indices, None]
    upper_quartiles = distinct[rows, counts - 1 - quartile_indices, None]
    with np.errstate(over="ignore", invalid="ignore"):
        fence_distance = factor * (upper_quartiles - lower_quartiles)
        excess_below = lower_quartiles - fence_distance - distinct
        excess_above = distinct - upper_quartiles - fence_distance
        magnitudes = np.abs(lower_quartiles) + np.abs(upper_quartiles) + fence_distance
        margins = _FENCE_MARGIN * magnitudes + np.finfo(float).smallest_normal
        is_near_fence = np.minimum(np.abs(excess_below), np.abs(excess_above)) <= margins
    first_indices = np.count_nonzero(excess_below > 0, axis=1)
    end_indices = counts - np.count_nonzero(excess_above > 0, axis=1)

    for row in np.flatnonzero(is_near_fence.any(axis=1) | ~np.isfinite(margins[:, 0])):
        first_indices[row], end_indices[row] = _find_exact_slice(
            distinct[row, : counts[row]], factor
        )
    return first_indices, end_indices


def _find_exact_slice(values: NDArray[np.float64], factor: float) -> tuple[int, int]:
    """Return the start and end index of the inliers among the distinct, ascending `values`."""
    quartile_index = (len(values) - 1) // 4
    lower_quartile = to_fraction(values[quartile_index])
    upper_quartile = to_fraction(values[-1 - quartile_index])
    fence_distance = to_fraction(factor) * (upper_quartile - lower_quartile)
    return (
        bisect_left(values, lower_quartile - fence_distance, key=to_fraction),
        bisect_right(values, upper_quartile + fence_distance, key=to_fraction),
    )
