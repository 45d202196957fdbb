"""Counts the boxes that contain each sample, with bit sets of up to 64 boxes to a word.

A box contains a sample if its window on each feature does. So the boxes that contain a sample are
an intersection of one bit set for each feature, and their number is a population count.
"""

import threading
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from nrsref.fast.arrays import (
    Array,
    compute_run_lengths,
    find_run_starts,
    get_work_array,
    iter_slices,
)
from nrsref.fast.config import EngineConfig
from nrsref.fast.counting import costs
from nrsref.fast.distance.boxes import RankedTable
from nrsref.progress import ProgressCallback
from nrsref.scorer import Subset

_WORD_DTYPES = [np.dtype(f"u{byte_count}") for byte_count in (1, 2, 4, 8)]
# The bit sets of one feature then fit the CPU cache. Columns of a power of 2 would alias in it.
_MAX_BLOCK_WORDS = 24


class LabeledBoxes(NamedTuple):
    """Boxes that each add their weight to the count of a label.

    Attributes
    ----------
    boxes : ndarray of shape (2, feature_count, box_count)
        As `RankedTable.boxes`.
    labels : ndarray of shape (box_count,), integer dtype
    weight : {1, -1}
    """

    boxes: Array
    labels: Array
    weight: int


class _BitSets(NamedTuple):
    """The bit sets of one block of boxes, on several features.

    Attributes
    ----------
    words : ndarray of shape (set_count, word_count), unsigned dtype
    set_indices : ndarray of shape (feature_count, max_rank_count + 1), dtype intp
        The row of `words` that has the windows that contain each rank.
    """

    words: Array
    set_indices: Array


class _BoxBlock(NamedTuple):
    """Boxes whose bits are in the same few words.

    Attributes
    ----------
    boxes : ndarray of shape (2, feature_count, box_count)
    word_indices, bits : ndarray of shape (box_count,), integer dtypes
        The word of each box, and its mask in that word.
    labels : slice
        The block's part of `BoxCounter.labels`.
    weights : ndarray of shape (label_count, word_count), dtype float32
        What a bit of each word adds to each label.
    """

    boxes: Array
    word_indices: Array
    bits: Array
    labels: slice
    weights: Array

    @property
    def word_count(self) -> int:
        return int(self.weights.shape[1])

    def sum_weights(self, words: Array, dtype: DTypeLike) -> Array:
        """Sum bit sets of shape (..., word_count) to (label_count, ...), modulo `dtype`'s range."""
        bit_counts = np.bitwise_count(words).reshape(-1, self.word_count)
        if len(self.weights) == self.word_count:
            # Each label has one word, as is usual with many labels.
            sums = bit_counts.T.astype(dtype, order="C")
            sums *= self.weights.diagonal().astype(np.int32).astype(dtype)[:, None]
        else:
            sums = (self.weights @ bit_counts.astype(np.float32).T).astype(np.int32).astype(dtype)
        return np.asarray(sums.reshape(len(sums), *words.shape[:-1]))


def _choose_word_dtype(run_lengths: Array) -> np.dtype[np.unsignedinteger]:
    """Return the cheapest word for runs of boxes that each begin a new word."""

    def estimate_cost(dtype: np.dtype[np.unsignedinteger]) -> float:
        word_count = np.ceil(run_lengths / (8 * dtype.itemsize)).sum()
        return float(word_count * (costs.BOXES_WORD_OVERHEAD_BYTES + dtype.itemsize))

    return min(_WORD_DTYPES, key=estimate_cost)


class BoxCounter:
    """Sums, for each sample and label, the weights of the boxes that contain the sample.

    Parameters
    ----------
    table : RankedTable
        The results are in the order of its samples.
    terms : list of LabeledBoxes
    config : EngineConfig

    Attributes
    ----------
    labels : ndarray of shape (label_count,), integer dtype
        The labels that have a box, in ascending order.
    """

    def __init__(self, table: RankedTable, terms: list[LabeledBoxes], config: EngineConfig) -> None:
        self._table = table
        self._config = config
        self.labels, label_indices = np.unique(
            np.concatenate([term.labels for term in terms]), return_inverse=True
        )
        weights = np.concatenate([np.full(len(term.labels), term.weight) for term in terms])
        boxes = np.concatenate([term.boxes for term in terms], axis=2)
        self._blocks = list(self._iter_blocks(boxes, label_indices, weights))
        self._word_count = sum(block.word_count for block in self._blocks)

        cached_word_count = sum(
            np.minimum(table.rank_counts, 2 * len(block.bits)).sum() * block.word_count
            + len(table.rank_counts) * table.rank_counts.max()
            for block in self._blocks
        )
        self._is_cacheable = cached_word_count <= config.max_count_array_size
        self._cached_bit_sets: dict[int, _BitSets] = {}

    def count_candidates(
        self, subset: Subset, features: Array, dtype: DTypeLike, on_progress: ProgressCallback
    ) -> Array:
        """Count under `subset` plus each of `features`.

        Parameters
        ----------
        subset : tuple of int
        features : ndarray of shape (candidate_count,), dtype intp
        dtype : unsigned data-type
            The sums are modulo its range.
        on_progress : ProgressCallback

        Returns
        -------
        ndarray of shape (label_count, sample_count, candidate_count)
        """
        sample_count = self._table.ranks.shape[1]
        counts = np.zeros((len(self.labels), len(features), sample_count), dtype=dtype)
        word_count = sample_count * self._word_count
        cost = costs.estimate_boxes_cost(word_count, len(subset), len(features))
        executor = costs.make_executor(on_progress, cost)
        lock = threading.Lock()

        def count_block(block_index: int) -> None:
            block = self._blocks[block_index]
            subset_words = self._intersect_subset(block_index, subset)
            # Gathering the samples that are still in some box pays only if they are few.
            rows = None
            if 2 * np.count_nonzero(subset_words) <= sample_count:
                rows = np.flatnonzero(np.bitwise_or.reduce(subset_words, axis=1))
            for batch, tile_rows, words in self._iter_tiles(block_index, features, rows):
                words &= subset_words[tile_rows]
                terms = block.sum_weights(words, dtype)
                with lock:
                    counts[block.labels, batch, tile_rows] += terms
                executor.advance(0)
            executor.advance(cost / len(self._blocks))

        executor.map(count_block, range(len(self._blocks)))
        return counts.transpose(0, 2, 1)

    def _iter_blocks(self, boxes: Array, labels: Array, weights: Array) -> Iterator[_BoxBlock]:
        """Give each box a bit, so that the boxes of one word have one label and one weight."""
        keys = 2 * labels + (weights < 0)
        order = np.argsort(keys, kind="stable")
        run_starts = find_run_starts(keys[order])
        run_lengths = compute_run_lengths(run_starts, len(order))
        word_dtype = _choose_word_dtype(run_lengths)
        bit_indices = np.arange(len(order)) - run_starts.repeat(run_lengths)
        bit_indices %= 8 * word_dtype.itemsize
        word_starts = np.append(np.flatnonzero(bit_indices == 0), len(order))
        max_word_count = self._config.block_size // self._table.ranks.shape[1]
        for words in iter_slices(len(word_starts) - 1, min(max_word_count, _MAX_BLOCK_WORDS)):
            block = slice(word_starts[words.start], word_starts[words.stop])
            first_boxes = order[word_starts[words]]
            word_labels = labels[first_boxes]
            label_range = slice(word_labels[0], word_labels[-1] + 1)
            has_label = word_labels == np.arange(label_range.start, label_range.stop)[:, None]
            yield _BoxBlock(
                boxes.take(order[block], axis=2),
                word_indices=np.cumsum(bit_indices[block] == 0) - 1,
                bits=1 << bit_indices[block].astype(word_dtype),
                labels=label_range,
                weights=(has_label * weights[first_boxes]).astype(np.float32),
            )

    def _intersect_subset(self, block_index: int, subset: Subset) -> Array:
        """Return the boxes of a block that contain each sample under `subset`.

        The bit sets are in a work buffer, of shape (sample_count, word_count).
        """
        block = self._blocks[block_index]
        shape = (self._table.ranks.shape[1], block.word_count)
        subset_words = get_work_array("mask", shape, block.bits.dtype)
        subset_words.view(np.uint8).fill(0xFF)
        for _, rows, words in self._iter_tiles(block_index, np.array(subset, dtype=np.intp)):
            subset_words[rows] &= words[0] if len(words) == 1 else np.bitwise_and.reduce(words)
        return subset_words

    def _iter_tiles(
        self, block_index: int, features: Array, rows: Array | None = None
    ) -> Iterator[tuple[slice, Array | slice, Array]]:
        """Look up the windows of a block that contain `rows`, or all samples, on `features`.

        Yields
        ------
        batch : slice
            A part of `features`.
        tile_rows : slice or ndarray
            Some of the samples.
        words : ndarray of shape (batch_size, tile_row_count, word_count), unsigned dtype
            A work buffer.
        """
        block = self._blocks[block_index]
        sample_count = self._table.ranks.shape[1]
        row_count = sample_count if rows is None else len(rows)
        max_tile_rows = self._config.chunk_size // block.word_count
        for batch in iter_slices(len(features), max_tile_rows // sample_count):
            bit_sets, columns = self._get_bit_sets(block_index, features[batch])
            offsets = columns[:, None] * bit_sets.set_indices.shape[1]
            ranks = self._table.ranks[features[batch]]
            for row_block in iter_slices(row_count, max_tile_rows):
                tile_rows = row_block if rows is None else rows[row_block]
                set_indices = bit_sets.set_indices.take(ranks[:, tile_rows] + offsets)
                shape = (*set_indices.shape, block.word_count)
                words = get_work_array("differences", shape, block.bits.dtype)
                # In its default mode, `take` copies the result through a temporary.
                bit_sets.words.take(set_indices, axis=0, out=words, mode="clip")
                yield batch, tile_rows, words

    def _get_bit_sets(self, block_index: int, features: Array) -> tuple[_BitSets, Array]:
        """Return bit sets of a block, and the row of each of `features` in their `set_indices`."""
        block = self._blocks[block_index]
        if not self._is_cacheable:
            return self._build_bit_sets(block, features), np.arange(len(features))
        if block_index not in self._cached_bit_sets:
            all_features = np.arange(len(self._table.ranks))
            self._cached_bit_sets[block_index] = self._build_bit_sets(block, all_features)
        return self._cached_bit_sets[block_index], features

    def _build_bit_sets(self, block: _BoxBlock, features: Array) -> _BitSets:
        """Sweep the ranks of `features`, setting each box's bit for the length of its window."""
        rank_counts = self._table.rank_counts[features]
        word_count = block.word_count
        # The set changes only at a rank where a window starts or stops.
        is_bound = np.zeros((len(features), rank_counts.max() + 1), dtype=bool)
        bounds = block.boxes[:, features] + is_bound.shape[1] * np.arange(len(features))[:, None]
        is_bound.ravel()[bounds] = True
        set_indices = is_bound.cumsum().reshape(is_bound.shape)
        words = np.zeros((set_indices[-1, -1] + 2, word_count), dtype=block.bits.dtype)
        starts, stops = (set_indices.take(bounds) * word_count + block.word_indices).reshape(2, -1)
        bits = np.tile(block.bits, len(features))
        np.add.at(words.ravel(), starts, bits)
        np.subtract.at(words.ravel(), stops, bits)
        np.cumsum(words, axis=0, dtype=words.dtype, out=words)

        # The last set has every box.
        np.add.at(words[-1], block.word_indices, block.bits)
        columns = np.flatnonzero(self._table.has_wildcard[features])
        set_indices[columns, rank_counts[columns] - 1] = len(words) - 1
        return _BitSets(words, set_indices)
