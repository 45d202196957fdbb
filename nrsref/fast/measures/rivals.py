"""The measures of `nrsref.reference.rivals`. Each returns float64 of shape (candidate_count,)."""

import numpy as np

from nrsref.decimals import to_fraction
from nrsref.fast.arrays import Array, sum_columns_blockwise
from nrsref.fast.counting.request import RequiredCounts
from nrsref.fast.measures.count_measures import build_log_table
from nrsref.fast.measures.counts import CountMeasure, NeighborhoodCounts
from nrsref.fast.measures.fuzzy import FuzzyMeasure
from nrsref.fast.system import VectorizedNeighborhoodSystem


def _compute_majority_dependency(counts: NeighborhoodCounts) -> Array:
    is_majority = counts.same_class_count == counts.counts.max(axis=0)
    region_sizes = counts.count_true(is_majority) + int(counts.omitted_counts.sum())
    return np.asarray(region_sizes / counts.sample_count)


def _compute_joint_entropy(counts: NeighborhoodCounts) -> Array:
    log_table = build_log_table(counts.sample_count)
    bits = sum_columns_blockwise(log_table.take, counts.same_class_count)
    return np.asarray((bits + counts.omitted_counts.sum() * log_table[1]) / counts.sample_count)


def _compute_decision_entropy(counts: NeighborhoodCounts) -> Array:
    log_table = build_log_table(counts.sample_count)
    doubled_log_table = 2 * log_table
    sizes = counts.neighborhood_size
    row_logarithms = log_table.take(counts.class_sizes).take(counts.labels)[:, None]

    def compute_terms(intersections: Array, block_sizes: Array, class_logarithms: Array) -> Array:
        # In this order, a granule that equals its class gives exactly 0.
        terms: Array = doubled_log_table.take(intersections)
        terms -= log_table.take(block_sizes)
        terms -= class_logarithms[:, :1]
        return terms

    class_logarithms = np.broadcast_to(row_logarithms, sizes.shape)
    bits = sum_columns_blockwise(compute_terms, counts.same_class_count, sizes, class_logarithms)
    bits += float(counts.omitted_counts @ np.log2(counts.class_sizes))
    return bits / counts.sample_count


def _count_undiscerned_pairs(counts: NeighborhoodCounts) -> Array:
    other_class_counts = counts.neighborhood_size - counts.same_class_count
    return np.asarray(other_class_counts.sum(axis=0, dtype=np.int64) / 2)


def _get_support_sizes(counts: NeighborhoodCounts) -> Array:
    """Return s(x) in the table's row order, of shape (sample_count, candidate_count)."""
    sizes = counts.neighborhood_size
    support_sizes = np.ones((counts.sample_count, sizes.shape[1]), dtype=sizes.dtype)
    support_sizes[counts.rows] = sizes
    return support_sizes


def _compute_conditional_entropy(counts: NeighborhoodCounts, intersection_sizes: Array) -> Array:
    log_table = build_log_table(counts.sample_count)

    def compute_terms(block_sizes: Array, support_sizes: Array) -> Array:
        support_logarithms = log_table.take(support_sizes)
        terms = np.zeros(support_sizes.shape)
        for sizes in block_sizes:
            terms += sizes * (log_table.take(sizes) - support_logarithms)
        return terms

    bits = sum_columns_blockwise(compute_terms, intersection_sizes, _get_support_sizes(counts))
    return bits / counts.sample_count


def make_variable_precision_measure(system: VectorizedNeighborhoodSystem) -> FuzzyMeasure:
    """Return the fraction of samples whose fuzzy inclusion reaches the `alpha` of `system`."""
    samples = np.arange(system.table.n_samples)
    numerator, denominator = to_fraction(system.parameters.alpha).as_integer_ratio()
    # The smallest sufficient intersection for each support size, computed in exact integers.
    min_sizes = np.array(
        [-(-size * numerator // denominator) for size in range(len(samples) + 1)],
        dtype=np.min_scalar_type(len(samples)),
    )

    def compute_dependency(counts: NeighborhoodCounts, intersection_sizes: Array) -> Array:
        own_class_sizes = intersection_sizes[system.partition.labels, samples]
        is_positive = own_class_sizes >= min_sizes.take(_get_support_sizes(counts))
        return counts.count_true(is_positive) / counts.sample_count

    return FuzzyMeasure(RequiredCounts.ALL, compute_dependency)


MAJORITY_DEPENDENCY = CountMeasure(
    RequiredCounts.IMPURE_GRANULES, _compute_majority_dependency, _compute_majority_dependency
)
JOINT_ENTROPY = CountMeasure(RequiredCounts.ALL, _compute_joint_entropy)
DECISION_ENTROPY = CountMeasure(RequiredCounts.ALL, _compute_decision_entropy)
UNDISCERNED_PAIRS = CountMeasure(
    RequiredCounts.OTHER_CLASSES, _count_undiscerned_pairs, _count_undiscerned_pairs
)
FUZZY_CONDITIONAL_ENTROPY = FuzzyMeasure(RequiredCounts.ALL, _compute_conditional_entropy)
