"""The statistics of the prefilters, on many numeric features at once."""

import math
from collections.abc import Iterator

import numpy as np

from nrsref.fast.arrays import Array, iter_slices
from nrsref.fast.system import VectorizedNeighborhoodSystem
from nrsref.scorer import Subset


def _iter_feature_blocks(system: VectorizedNeighborhoodSystem, features: Subset) -> Iterator[Array]:
    feature_indices = np.array(features, dtype=np.intp)
    for block in iter_slices(len(features), system.config.block_size // system.table.n_samples):
        yield feature_indices[block]


def run_ks_tests(
    system: VectorizedNeighborhoodSystem, features: Subset, level: float
) -> list[tuple[float, float]]:
    """Test each class against the rest with the Kolmogorov-Smirnov test at significance `level`.

    Return, for each of `features`, the statistic and the critical value of the class whose
    statistic exceeds its critical value the most.
    """
    results: list[tuple[float, float]] = []
    for block in _iter_feature_blocks(system, features):
        statistics, critical_values = _run_ks_block(system, block, level)
        results += zip(statistics.tolist(), critical_values.tolist(), strict=True)
    return results


def _run_ks_block(
    system: VectorizedNeighborhoodSystem, features: Array, level: float
) -> tuple[Array, Array]:
    """Return the statistics and the critical values, as float64 of shape (len(features),)."""
    columns = system.statistics.table.values.T[features]
    sort_order = np.argsort(columns, axis=1)
    sorted_values = np.take_along_axis(columns, sort_order, axis=1)
    sorted_labels = system.partition.labels.take(sort_order)
    is_known = ~np.isnan(sorted_values)
    # The two distributions are compared only after the last of equal values.
    is_step = is_known.copy()
    is_step[:, :-1] &= sorted_values[:, :-1] != sorted_values[:, 1:]
    cumulative_counts = is_known.cumsum(axis=1)
    known_counts = cumulative_counts[:, -1]
    coefficient = math.sqrt(-math.log(level / 2) / 2)

    # A feature on which no class can be tested fails, with statistic 0 and critical value 1.
    best_statistics = np.zeros(len(features))
    best_critical_values = np.ones(len(features))
    best_margins = np.full(len(features), -np.inf)
    for label in range(system.partition.label_count):
        cumulative_class_counts = ((sorted_labels == label) & is_known).cumsum(axis=1)
        class_counts = cumulative_class_counts[:, -1]
        # |F_class - F_rest| times both sample sizes, which is an integer.
        deviations = cumulative_class_counts * known_counts[:, None]
        deviations -= cumulative_counts * class_counts[:, None]
        size_products = np.maximum(class_counts * (known_counts - class_counts), 1)
        statistics = (np.abs(deviations) * is_step).max(axis=1) / size_products
        critical_values = coefficient * np.sqrt(known_counts / size_products)

        margins = statistics - critical_values
        is_best = (class_counts > 0) & (class_counts < known_counts) & (margins > best_margins)
        best_statistics[is_best] = statistics[is_best]
        best_critical_values[is_best] = critical_values[is_best]
        best_margins[is_best] = margins[is_best]
    return best_statistics, best_critical_values


def compute_fisher_shares(system: VectorizedNeighborhoodSystem, features: Subset) -> list[float]:
    """Return, for each of `features`, the fraction of its variance that is between classes."""
    partition = system.partition
    class_starts = np.cumsum(partition.sizes) - partition.sizes
    shares: list[float] = []
    for block in _iter_feature_blocks(system, features):
        columns = system.statistics.normalize_columns(block).take(partition.order, axis=1)
        is_known = ~np.isnan(columns)
        class_counts = np.add.reduceat(is_known, class_starts, axis=1, dtype=np.int64)
        means = np.nansum(columns, axis=1) / np.maximum(class_counts.sum(axis=1), 1)
        deviations = np.where(is_known, columns - means[:, None], 0)

        class_sums = np.add.reduceat(deviations, class_starts, axis=1)
        between_squares = (class_sums**2 / np.maximum(class_counts, 1)).sum(axis=1)
        total_squares = (deviations**2).sum(axis=1)
        shares += (between_squares / np.where(total_squares == 0, np.inf, total_squares)).tolist()
    return shares
