"""Runs a plan on batches of candidates that bound the memory, and divides them among threads."""

import numpy as np

from nrsref.fast.arrays import UFUNC_BUFFER_SIZE, Array, divide_rounding_up, iter_slices
from nrsref.fast.counting.planner import CountingPlan
from nrsref.fast.counting.request import CountConsumer, CountRequest
from nrsref.fast.distance.quantization import WORD_SIZE, FeatureBatch
from nrsref.fast.parallel import ParallelExecutor


def count_in_batches(
    plan: CountingPlan,
    request: CountRequest,
    features: Array,
    executor: ParallelExecutor,
    consume: CountConsumer,
) -> None:
    """Count `request` by `plan`.

    Parameters
    ----------
    plan : CountingPlan
    request : CountRequest
    features : ndarray of shape (candidate_count,), dtype intp
    executor : ParallelExecutor
    consume : callable
        Receives a batch's indices into `features`, and its counts. It may run on any thread.
    """
    predicate, partition, _, subset = request
    counts_per_feature = partition.sample_count * partition.label_count
    max_scored_count = predicate.config.max_count_array_size // counts_per_feature
    # With many classes, few candidates fit, and each batch would repeat the partial distances.
    bytes_per_feature = counts_per_feature * partition.count_dtype.itemsize
    min_batch_size = min(WORD_SIZE, predicate.config.max_count_bytes // bytes_per_feature)
    max_batch_size = min(
        max(max_scored_count, min_batch_size), predicate.config.max_feature_batch_size
    )

    def count_batch(batch: FeatureBatch) -> None:
        # Leaving `errstate` restores the buffer size.
        with np.errstate():
            np.setbufsize(UFUNC_BUFFER_SIZE)
            counts = plan.count_batch(batch, executor)
        # A measure's temporaries are several times as large as its counts.
        for block in iter_slices(len(batch.features), max_scored_count):
            consume(batch.candidate_indices[block], counts.get_candidates(block))

    # Otherwise each thread would hold a batch that exceeds `max_count_array_size`.
    is_parallel_over_batches = plan.is_parallel_over_batches and max_scored_count >= min_batch_size
    thread_count = executor.thread_count if is_parallel_over_batches else 1
    batches = predicate.quantized.split_into_batches(
        features,
        predicate.is_subset_exact(subset),
        _choose_batch_size(max_batch_size, len(features), thread_count),
    )
    # Popping frees each batch's copy of the values after use.
    if is_parallel_over_batches:
        executor.map(lambda _: count_batch(batches.pop()), range(len(batches)))
    while batches:
        count_batch(batches.pop())


def _choose_batch_size(max_size: int, feature_count: int, thread_count: int) -> int:
    """Return a batch size of at most `max_size` that gives each thread equally many batches."""
    if thread_count == 1:
        return max_size
    batches_per_thread = divide_rounding_up(feature_count, max(max_size, 1) * thread_count)
    return divide_rounding_up(feature_count, batches_per_thread * thread_count)
