"""The kernel for the joint entropies of all pairs of features under the Chebyshev metric.

There the granule on two features is the intersection of the granules on each, so with granules as
bit sets its size is an AND and a population count.
"""

import threading
from collections.abc import Callable

import numpy as np

from nrsref.fast.arrays import Array, divide_rounding_up, get_work_array, iter_slices
from nrsref.fast.counting.request import LabelPartition
from nrsref.fast.distance.chebyshev import ChebyshevPredicate
from nrsref.fast.distance.quantization import FeatureBatch
from nrsref.fast.parallel import ParallelExecutor

_BITS_PER_WORD = 64
_MIN_BLOCK_ROWS = 4
# The product of this many granule sizes does not overflow float64.
_MAX_BLOCK_ROWS = 32
_MIN_CONTIGUOUS_FEATURES = 64
# A float sum is split into two int64 limbs, with resolutions of 2^-10 and 2^-50.
_HIGH_LIMB_SCALE = 2.0**10
_LOW_LIMB_SCALE = 2.0**40


def sum_pairwise_entropies(
    predicate: ChebyshevPredicate,
    partition: LabelPartition,
    features: Array,
    executor: ParallelExecutor,
    total_cost: float,
) -> Array:
    """Sum the joint entropies of each feature with all features, itself included.

    Parameters
    ----------
    predicate : ChebyshevPredicate
    partition : LabelPartition
        The classes.
    features : ndarray of shape (feature_count,), dtype intp
    executor : ParallelExecutor
    total_cost : float
        How far `executor` advances.

    Returns
    -------
    ndarray of shape (2, feature_count), dtype float64
        For each feature f, the sums over g of NE(f, g) and of NE(f, g, class), in bits.
    """
    sample_count = partition.sample_count
    word_count = sample_count // _BITS_PER_WORD + 2
    max_block_rows = predicate.config.block_size // (word_count * len(features))
    max_block_rows = min(max(max_block_rows, _MIN_BLOCK_ROWS), _MAX_BLOCK_ROWS)
    blocks = [
        (class_samples, class_samples[block])
        for class_samples in partition.split_samples()
        for block in iter_slices(len(class_samples), max_block_rows)
    ]
    batches = predicate.quantized.split_into_batches(
        features, is_subset_exact=True, max_size=predicate.config.max_feature_batch_size
    )
    # Integer addition is associative, so the result does not depend on the order of the threads.
    high_limbs, low_limbs = np.zeros((2, 2, len(features)), dtype=np.int64)
    lock = threading.Lock()

    def add_block(block: tuple[Array, Array]) -> None:
        class_samples, x = block
        other_samples = np.flatnonzero(partition.labels != partition.labels[x[0]])
        class_bits = _pack_granules(predicate, batches, x, class_samples)
        other_bits = _pack_granules(predicate, batches, x, other_samples)
        bits = _transpose_bits(np.concatenate([class_bits, other_bits], axis=2))
        block_cost = total_cost * len(x) / sample_count
        sums = _sum_logarithms(
            bits,
            class_bits.shape[2],
            sample_count,
            lambda fraction: executor.advance(fraction * block_cost),
        )
        high_parts, fractional_parts = np.divmod(sums * _HIGH_LIMB_SCALE, 1)
        with lock:
            high_limbs[...] += high_parts.astype(np.int64)
            low_limbs[...] += (fractional_parts * _LOW_LIMB_SCALE).astype(np.int64)

    executor.map(add_block, blocks)
    entropies: Array = (high_limbs + low_limbs / _LOW_LIMB_SCALE) / (
        _HIGH_LIMB_SCALE * sample_count
    )
    return entropies


def _pack_granules(
    predicate: ChebyshevPredicate, batches: list[FeatureBatch], x: Array, y: Array
) -> Array:
    """Return which of `y` are in each granule, as uint64 of shape (features, len(x), words)."""
    feature_count = sum(len(batch.features) for batch in batches)
    word_count = divide_rounding_up(len(y), _BITS_PER_WORD)
    bits = np.zeros((feature_count, len(x), word_count), dtype=np.uint64)
    packed_bytes = bits.view(np.uint8)[:, :, : divide_rounding_up(len(y), 8)]
    max_block_features = predicate.config.block_size // (len(x) * len(y))
    for batch in batches:
        thresholds = predicate.compute_thresholds(np.zeros((1, 1), dtype=bool), batch.is_exact)
        for block in iter_slices(len(batch.features), max_block_features):
            values = batch.values_by_feature[block]
            shape = (len(values), len(x), len(y))
            differences = batch.compute_differences(
                values.take(x, axis=1)[:, :, None],
                values.take(y, axis=1)[:, None, :],
                get_work_array("differences", shape, values.dtype),
            )
            is_within, ambiguous_indices = predicate.compare_differences(differences, thresholds)
            if len(ambiguous_indices):
                candidates, rows, columns = np.unravel_index(ambiguous_indices, shape)
                is_within[candidates, rows, columns] = predicate.test_pairs_exactly(
                    x[rows], y[columns], (), batch.features[block][candidates]
                )
            packed_bytes[batch.candidate_indices[block]] = np.packbits(is_within, axis=2)
    return bits


def _transpose_bits(bits: Array) -> Array:
    """Reverse the axes to (words, rows, features), with the longer outer axis contiguous."""
    feature_count, _, word_count = bits.shape
    if feature_count >= max(_MIN_CONTIGUOUS_FEATURES, word_count):
        return np.ascontiguousarray(bits.T)
    return bits.T


def _sum_logarithms(
    bits: Array, class_word_count: int, sample_count: int, advance: Callable[[float], None]
) -> Array:
    """Sum log2(sample_count / size) over the joint granules of each feature with all features.

    Parameters
    ----------
    bits : ndarray of shape (word_count, row_count, feature_count), dtype uint64
    class_word_count : int
        The number of leading words, which hold the samples of the rows' class.
    sample_count : int
    advance : callable
        Receives each increment of the completed fraction.

    Returns
    -------
    ndarray of shape (2, feature_count), dtype float64
        For the whole granules, and for their intersections with the class.
    """
    _, row_count, feature_count = bits.shape
    dtype = np.min_scalar_type(sample_count)
    numerator = float(sample_count) ** row_count
    feature_pair_count = feature_count * (feature_count + 1) / 2
    sums = np.zeros((2, feature_count))
    buffer = np.empty((2, feature_count))
    for index in range(feature_count):
        bit_counts = np.bitwise_count(bits[:, :, index:] & bits[:, :, index, None])
        same_class_counts = np.add.reduce(bit_counts[:class_word_count], dtype=dtype)
        sizes = np.add.reduce(bit_counts[class_word_count:], dtype=dtype) + same_class_counts
        # One logarithm of a product replaces a logarithm for each row.
        terms = buffer[:, index:]
        np.multiply.reduce(sizes, dtype=float, out=terms[0])
        np.multiply.reduce(same_class_counts, dtype=float, out=terms[1])
        np.log2(np.divide(numerator, terms, out=terms), out=terms)
        sums[:, index] += terms.sum(axis=1)
        sums[:, index + 1 :] += terms[:, 1:]
        advance((feature_count - index) / feature_pair_count)
    return sums
