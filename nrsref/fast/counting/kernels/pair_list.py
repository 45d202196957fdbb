"""The kernel for few neighbor pairs: test a list of pairs against all features of a batch."""

from itertools import pairwise

import numpy as np

from nrsref.fast.arrays import Array, iter_slices
from nrsref.fast.config import EngineConfig
from nrsref.fast.counting.kernels.accumulation import PairAccumulator
from nrsref.fast.counting.pairs import PairSource
from nrsref.fast.counting.request import LabelCounts
from nrsref.fast.distance.predicate import MIN_BROADCAST_WIDTH, PairList
from nrsref.fast.distance.quantization import FeatureBatch
from nrsref.fast.parallel import ParallelExecutor

# From this mean length on, summing the runs of equal slots first is faster than `add.at` alone.
_MIN_SUMMED_RUN_LENGTH = 12
# Up to this many words in a row, a call for each word is faster than building flat indices.
_MAX_LOOPED_WORDS = 4


def count_batch(
    pairs: PairSource,
    batch: FeatureBatch,
    executor: ParallelExecutor,
    listed_count: float,
    pair_cost: float,
    search_cost: float,
) -> LabelCounts:
    """Count the request of `pairs`, which are about `listed_count`, for the features of `batch`.

    `executor` advances by `pair_cost` for each pair, and by `search_cost` if they are streamed.
    """
    accumulator = PairAccumulator(pairs, batch, listed_count)
    pairs.visit_chunks(
        lambda chunk: _count_chunk(accumulator, chunk, executor, pair_cost), executor, search_cost
    )
    return accumulator.get_result()


def _count_chunk(
    accumulator: PairAccumulator, chunk: PairList, executor: ParallelExecutor, pair_cost: float
) -> None:
    predicate = accumulator.request.predicate
    config = predicate.config
    batch = accumulator.batch
    width = accumulator.width
    thresholds = predicate.compute_thresholds(chunk.partial_distances, chunk.y, batch.is_exact)
    ambiguous_pairs = accumulator.make_buffer(chunk)
    x_slots = accumulator.get_slots(chunk.x, chunk.y)
    y_slots = accumulator.get_slots(chunk.y, chunk.x) if accumulator.is_mirrored else None
    # A run consists of the pairs of one x whose y are of one group.
    is_run_start = np.ones(chunk.pair_count, dtype=bool)
    is_run_start[1:] = (x_slots[1:] != x_slots[:-1]) | (chunk.x[1:] != chunk.x[:-1])
    has_large_runs = chunk.pair_count * width >= config.min_run_size * np.count_nonzero(
        is_run_start
    )
    add_increments = _add_by_run if has_large_runs else _add_by_scattering

    for block in iter_slices(chunk.pair_count, _choose_block_size(config, width, executor)):
        differences = predicate.gather_differences(batch, chunk.x[block], chunk.y[block])
        is_within, ambiguous_indices = predicate.compare_differences(
            differences, thresholds.expand_to_rows(block, width)
        )
        increments = is_within.view(np.uint8).astype(accumulator.counts.dtype, copy=False)
        is_run_start[block.start] = True
        (run_starts,) = is_run_start[block].nonzero()
        with accumulator.lock:
            add_increments(
                accumulator.counts.reshape(-1, width),
                increments,
                run_starts,
                x_slots[block],
                None if y_slots is None else y_slots[block],
            )
        if len(ambiguous_indices):
            ambiguous_pairs.add(ambiguous_indices + block.start * width)
        executor.advance(pair_cost * len(increments))
    ambiguous_pairs.flush()


def _choose_block_size(config: EngineConfig, width: int, executor: ParallelExecutor) -> int:
    """Return how many pairs one numpy call tests on `width` features."""
    # Narrow blocks repeat their thresholds into temporaries, which are cheap only while small.
    # Threads need long calls more, because they contend for the GIL between calls.
    divisor = 8 if width < MIN_BROADCAST_WIDTH and executor.thread_count == 1 else 2
    return max(config.block_size // (divisor * width), 1)


def _add_by_run(
    counts: Array, increments: Array, run_starts: Array, x_slots: Array, y_slots: Array | None
) -> None:
    """Add each pair's row of `increments` to the rows of `counts` at its slots, run by run."""
    for start, stop in pairwise([*run_starts.tolist(), len(increments)]):
        run = increments[start:stop]
        counts[x_slots[start]] += np.add.reduce(run, dtype=counts.dtype)
        if y_slots is not None:
            # The y of a run are distinct, so an indexed assignment loses no update.
            updated_counts = counts.take(y_slots[start:stop], axis=0)
            updated_counts += run
            counts[y_slots[start:stop]] = updated_counts


def _add_by_scattering(
    counts: Array, increments: Array, run_starts: Array, x_slots: Array, y_slots: Array | None
) -> None:
    """Do the same as `_add_by_run`, with a number of calls that does not depend on the runs."""
    # One uint64 addition updates the counts of several features.
    totals = counts.view(np.uint64)
    words = increments.view(np.uint64)
    if len(words) >= _MIN_SUMMED_RUN_LENGTH * len(run_starts):
        _scatter_words(totals, x_slots.take(run_starts), np.add.reduceat(words, run_starts))
    else:
        _scatter_words(totals, x_slots, words)
    if y_slots is not None:
        _scatter_words(totals, y_slots, words)


def _scatter_words(totals: Array, slots: Array, words: Array) -> None:
    """Add each row of `words` to the row of `totals` at its element of `slots`."""
    word_count = words.shape[1]
    # `add.at` is fast only on one-dimensional arrays.
    if word_count <= _MAX_LOOPED_WORDS:
        for index in range(word_count):
            np.add.at(totals[:, index], slots, words[:, index])
    else:
        indices = slots[:, None] * word_count + np.arange(word_count)
        np.add.at(totals.ravel(), indices.ravel(), words.ravel())
