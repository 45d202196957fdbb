"""The two enumerations of minimal sufficient subsets. Both yield one list for each size."""

import math
from collections.abc import Iterator
from functools import cache
from itertools import combinations

import numpy as np

from nrsref.fast.arrays import Array
from nrsref.reducts.problem import ReductLimits, ReductProblem
from nrsref.reducts.sufficiency import make_sufficiency_test
from nrsref.reference import reducts
from nrsref.scorer import Subset


def iter_levels_by_definition(
    problem: ReductProblem, limits: ReductLimits
) -> Iterator[list[Subset]]:
    """Apply the definition of a reduct to every subset of 0, 1, 2, ... free features."""
    features = problem.free_features
    is_sufficient = cache(problem.is_sufficient)
    for size in range(len(features) + 1):
        subset_count = math.comb(len(features), size)
        on_progress = limits.start_size(len(problem.included) + size, subset_count)
        level = []
        for index, subset in enumerate(combinations(features, size)):
            on_progress(index / subset_count)
            if reducts.is_reduct(subset, is_sufficient):
                level.append(subset)
        yield level


def iter_levels_with_pruning(
    problem: ReductProblem, limits: ReductLimits, core: Subset
) -> Iterator[list[Subset]]:
    """Test only the supersets of `core` that have no sufficient proper subset.

    This is the Apriori algorithm, and needs no monotonicity. `core` has free features that are
    known to be in every reduct.
    """
    yield from ([] for _ in core)
    fixed_count = len(problem.included) + len(core)
    limits.start_size(fixed_count, 1)(0.0)
    if problem.is_sufficient(core):
        yield [core]
        return
    yield []

    feature_dtype = np.min_scalar_type(problem.search.table.n_features)
    features = np.setdiff1d(problem.free_features, core).astype(feature_dtype)
    on_progress = limits.start_size(fixed_count + 1, len(features))
    test = make_sufficiency_test(problem, core)
    subsets = features[:, None]
    has_reducts = False
    while len(subsets):
        is_sufficient = test.test_subsets(subsets, on_progress)
        has_reducts |= bool(is_sufficient.any())
        yield [tuple(sorted((*core, *row))) for row in subsets[is_sufficient].tolist()]

        insufficient_subsets = subsets[~is_sufficient]
        sibling_counts = _count_later_siblings(insufficient_subsets)
        if not sibling_counts.any():
            return
        size = fixed_count + subsets.shape[1] + 1
        on_progress = limits.start_size(size, int(sibling_counts.sum()))
        subsets = _join_siblings(insufficient_subsets, sibling_counts)
        # Without either of its last two features, a joined subset is insufficient by construction.
        for column in range(subsets.shape[1] - 2 if has_reducts else 0):
            on_progress(0.0)
            subsets = subsets[_is_among(np.delete(subsets, column, axis=1), insufficient_subsets)]


def _count_later_siblings(subsets: Array) -> Array:
    """Count, for each of the sorted rows `subsets`, the later rows that differ only at the end."""
    is_last = np.ones(len(subsets), dtype=bool)
    is_last[:-1] = (subsets[1:, :-1] != subsets[:-1, :-1]).any(axis=1)
    last_indices = np.flatnonzero(is_last)
    indices = np.arange(len(subsets))
    sibling_counts: Array = last_indices[last_indices.searchsorted(indices)] - indices
    return sibling_counts


def _join_siblings(subsets: Array, sibling_counts: Array) -> Array:
    """Return the sorted unions of each row of `subsets` with each of its later siblings."""
    first_indices = np.arange(len(subsets)).repeat(sibling_counts)
    offsets = np.arange(len(first_indices)) - first_indices.searchsorted(first_indices)
    return np.hstack([subsets[first_indices], subsets[first_indices + offsets + 1, -1:]])


def _is_among(rows: Array, sorted_rows: Array) -> Array:
    """Return whether each of `rows` is one of `sorted_rows`, which are in lexicographic order."""
    keys = _to_keys(rows)
    sorted_keys = _to_keys(sorted_rows)
    is_found: Array = sorted_keys.take(sorted_keys.searchsorted(keys), mode="clip") == keys
    return is_found


def _to_keys(rows: Array) -> Array:
    """Return a byte string for each of `rows`. Big-endian bytes sort as the rows do."""
    big_endian_rows = np.ascontiguousarray(rows, dtype=rows.dtype.newbyteorder(">"))
    return big_endian_rows.view(f"S{rows.shape[1] * rows.itemsize}")[:, 0]
