"""The built-in count measures. Their scores are float64 of shape (candidate_count,)."""

import math
from functools import lru_cache

import numpy as np

from nrsref.decimals import to_fraction
from nrsref.fast.arrays import Array, sum_columns, sum_columns_blockwise
from nrsref.fast.counting.request import RequiredCounts
from nrsref.fast.measures.counts import CountMeasure, NeighborhoodCounts
from nrsref.fast.system import VectorizedNeighborhoodSystem


@lru_cache(4)
def build_log_table(sample_count: int) -> Array:
    """Tabulate log2(sample_count / k), since a lookup is faster than a logarithm.

    Returns
    -------
    ndarray of shape (sample_count + 1,), dtype float64
        In bits, indexed by k. The value at 0 is 0.
    """
    return np.append(0.0, np.log2(sample_count / np.arange(1, sample_count + 1)))


def _compute_dependency(counts: NeighborhoodCounts) -> Array:
    positive_region_sizes = counts.count_true(counts.is_pure) + int(counts.omitted_counts.sum())
    return np.asarray(positive_region_sizes / counts.sample_count)


def _compute_neighborhood_gini(counts: NeighborhoodCounts) -> Array:
    square_dtype = np.min_scalar_type(counts.sample_count**2)

    def compute_impurities(sizes: Array, class_counts: Array) -> Array:
        # The numerator is an integer, so a pure granule scores exactly 0.
        pair_counts = np.square(sizes.astype(square_dtype))
        mixed_pair_counts = pair_counts.copy()
        for class_count in class_counts:
            mixed_pair_counts -= np.square(class_count.astype(square_dtype))
        impurities: Array = mixed_pair_counts.astype(float)
        impurities /= pair_counts.astype(float)
        return impurities

    sums = sum_columns_blockwise(compute_impurities, counts.neighborhood_size, counts.counts)
    return sums / counts.sample_count


def _compute_class_gini(counts: NeighborhoodCounts) -> Array:
    upper_counts = counts.upper_approximation_counts
    pair_counts = np.square(upper_counts.sum(axis=0))
    impurities: Array = (pair_counts - np.square(upper_counts).sum(axis=0)) / pair_counts
    return sum_columns(impurities) / len(impurities)


def _bound_class_gini(counts: NeighborhoodCounts) -> Array:
    """Bound `_compute_class_gini` from below, for upper approximations that may still grow.

    If one that holds its whole class of a samples grows by t, then at least 2 a t mixed pairs are
    added. The resulting bound on the impurity is quasiconcave in t, so it is least at an end.
    """
    upper_counts = counts.upper_approximation_counts
    sizes = upper_counts.sum(axis=0)
    mixed_pair_counts = np.square(sizes) - np.square(upper_counts).sum(axis=0)
    added_pair_counts = 2 * counts.class_sizes[:, None] * (counts.sample_count - sizes)
    impurities = np.minimum(
        mixed_pair_counts / np.square(sizes),
        (mixed_pair_counts + added_pair_counts) / counts.sample_count**2,
    )
    return sum_columns(impurities) / len(impurities)


def _compute_joint_entropy(counts: NeighborhoodCounts) -> Array:
    log_table = build_log_table(counts.sample_count)
    sizes = counts.neighborhood_size
    row_class_sizes = counts.class_sizes.astype(sizes.dtype).take(counts.labels)[:, None]
    union_sizes = sizes - counts.same_class_count + row_class_sizes
    doubled_log_table = 2 * log_table

    def compute_terms(intersections: Array, unions: Array, class_sizes: Array) -> Array:
        # In this order, a granule that equals its class gives exactly 0.
        terms: Array = doubled_log_table.take(intersections)
        terms -= log_table.take(unions)
        terms -= log_table.take(class_sizes[:, :1])
        return terms

    class_sizes = np.broadcast_to(row_class_sizes, sizes.shape)
    bits = sum_columns_blockwise(compute_terms, counts.same_class_count, union_sizes, class_sizes)
    bits += 2 * float(counts.omitted_counts @ np.log2(counts.class_sizes))
    return np.asarray(bits * (math.log10(2) / counts.sample_count) * _compute_dependency(counts))


def _compute_discrimination_index(counts: NeighborhoodCounts) -> Array:
    singleton_count = int(counts.omitted_counts.sum())
    pair_counts = counts.neighborhood_size.sum(axis=0, dtype=np.int64) + singleton_count
    same_class_pair_counts = counts.same_class_count.sum(axis=0, dtype=np.int64) + singleton_count
    return np.asarray(np.log2(pair_counts / same_class_pair_counts))


def _compute_self_information(counts: NeighborhoodCounts) -> Array:
    lower_sizes = counts.count_true_by_class(counts.is_pure) + counts.omitted_counts[:, None]
    upper_sizes = counts.count_true(counts.counts != 0) + counts.omitted_counts[:, None]
    # As in the reference, an empty lower approximation counts as 1/2, to keep the result finite.
    precisions = np.maximum(lower_sizes, 0.5) / upper_sizes
    return sum_columns((1 - precisions) * np.log(1 / precisions))


def sum_class_bits(system: VectorizedNeighborhoodSystem) -> float:
    """Return sample_count * NE(class): the bits of the empty subset's granules, cut by class."""
    sample_count = system.table.n_samples
    log_table = build_log_table(sample_count)
    if system.is_ball:
        return float(system.partition.sizes @ log_table.take(system.partition.sizes))
    # In another granulation, a granule of the empty subset need not be the universe.
    sizes = system.count_classes(())[np.arange(sample_count), system.table.labels]
    return float(log_table.take(sizes).sum())


def make_class_information_measure(system: VectorizedNeighborhoodSystem) -> CountMeasure:
    """Return the mutual information of the granules and the classes of `system`, in bits."""
    log_table = build_log_table(system.table.n_samples)
    class_bits = sum_class_bits(system)

    def compute_terms(same_class_counts: Array, sizes: Array) -> Array:
        terms: Array = log_table.take(same_class_counts)
        terms -= log_table.take(sizes)
        return terms

    def compute_information(counts: NeighborhoodCounts) -> Array:
        conditional_bits = sum_columns_blockwise(
            compute_terms, counts.same_class_count, counts.neighborhood_size
        )
        return np.asarray((class_bits - conditional_bits) / counts.sample_count)

    return CountMeasure(RequiredCounts.IMPURE_GRANULES, compute_information, compute_information)


def make_variable_precision_measure(system: VectorizedNeighborhoodSystem) -> CountMeasure:
    """Return the fraction of samples whose inclusion degree reaches the `alpha` of `system`."""
    sample_count = system.table.n_samples
    numerator, denominator = (1 - to_fraction(system.parameters.alpha)).as_integer_ratio()
    divides_by_universe = system.parameters.inclusion == "universe"
    # The most samples of other classes that a granule may have, computed in exact integers.
    sizes = [sample_count] if divides_by_universe else range(sample_count + 1)
    limit_table = np.array([size * numerator // denominator for size in sizes])

    def compute_dependence(counts: NeighborhoodCounts) -> Array:
        other_class_counts = counts.neighborhood_size - counts.same_class_count
        if divides_by_universe:
            is_included = other_class_counts <= int(limit_table[0])
        else:
            is_included = other_class_counts <= limit_table.take(counts.neighborhood_size)
        included_counts = counts.count_true(is_included) + int(counts.omitted_counts.sum())
        return np.asarray(included_counts / sample_count)

    if divides_by_universe:
        return CountMeasure(RequiredCounts.OTHER_CLASSES, compute_dependence, compute_dependence)
    return CountMeasure(RequiredCounts.IMPURE_GRANULES, compute_dependence, compute_dependence)


# A measure is its own bound if omitting samples or neighbors can only improve it.
DEPENDENCY = CountMeasure(
    RequiredCounts.OCCURRING_CLASSES, _compute_dependency, _compute_dependency
)
NEIGHBORHOOD_GINI = CountMeasure(
    RequiredCounts.IMPURE_GRANULES, _compute_neighborhood_gini, _compute_neighborhood_gini
)
CLASS_GINI = CountMeasure(RequiredCounts.OCCURRING_CLASSES, _compute_class_gini, _bound_class_gini)
JOINT_ENTROPY = CountMeasure(RequiredCounts.ALL, _compute_joint_entropy)
DISCRIMINATION_INDEX = CountMeasure(RequiredCounts.ALL, _compute_discrimination_index)
SELF_INFORMATION = CountMeasure(
    RequiredCounts.OCCURRING_CLASSES, _compute_self_information, _compute_self_information
)
