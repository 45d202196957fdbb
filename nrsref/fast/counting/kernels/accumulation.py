"""Accumulation of counts, shared by the kernels that test pairs."""

import threading
from collections.abc import Callable

import numpy as np

from nrsref.fast.arrays import Array, iter_slices
from nrsref.fast.counting.pairs import PairSource
from nrsref.fast.counting.request import LabelCounts
from nrsref.fast.distance.predicate import MIN_BROADCAST_WIDTH, PairList
from nrsref.fast.distance.quantization import FeatureBatch

# Byte counters halve the cost of each pair, but every slot has to be cleared and summed.
_MAX_SLOTS_PER_PAIR = 2


def increment_counts(counts: Array, indices: tuple[Array, ...]) -> None:
    """Add 1 to `counts[indices]`, once for each repetition of an index.

    Parameters
    ----------
    counts : ndarray, C-contiguous
    indices : tuple of ndarray of shape (increment_count,)
        One array for each axis of `counts`.
    """
    flat_indices = np.ravel_multi_index(indices, counts.shape)
    np.add.at(counts.reshape(-1), flat_indices, counts.dtype.type(1))


class AmbiguousPairBuffer:
    """Collects the tests that the integer tier left open, to resolve them in bulk. Thread-safe.

    Parameters
    ----------
    resolve_exactly : callable
        Receives an integer vector of the keys that were added.
    capacity : int
        The number of keys that triggers a flush, and the most that `resolve_exactly` receives.
    """

    def __init__(self, resolve_exactly: Callable[[Array], None], capacity: int) -> None:
        self._resolve_exactly = resolve_exactly
        self._capacity = capacity
        self._pending: list[Array] = []
        self._pending_count = 0
        self._lock = threading.Lock()

    def add(self, keys: Array) -> None:
        """Add an integer vector of `keys`, each of which identifies a pair and a feature."""
        with self._lock:
            self._pending.append(keys)
            self._pending_count += len(keys)
        if self._pending_count >= self._capacity:
            self.flush()

    def flush(self) -> None:
        """Resolve all pending tests."""
        with self._lock:
            pending = self._pending
            self._pending = []
            self._pending_count = 0
        if pending:
            keys = np.concatenate(pending)
            for block in iter_slices(len(keys), self._capacity):
                self._resolve_exactly(keys[block])


class PairAccumulator:
    """The counts of one batch, to which a kernel adds the neighbor pairs of a list.

    Parameters
    ----------
    pairs : PairSource
    batch : FeatureBatch
    listed_count : float
        With enough pairs, large labels are split into groups whose counts fit a byte.

    Attributes
    ----------
    width : int
        The padded feature count.
    counts : ndarray of shape (group_count, row_count + 1, width)
        The other samples of each group in each granule. The last row absorbs the updates of the
        samples without a row. A slot is a flat index into the first two axes.
    lock : threading.Lock
        Guards `counts`.
    """

    def __init__(self, pairs: PairSource, batch: FeatureBatch, listed_count: float) -> None:
        self.request = pairs.request
        self.batch = batch
        self.is_mirrored = pairs.is_mirrored
        self.width = len(batch.padded_features)
        self.lock = threading.Lock()
        partition = self.request.partition
        config = self.request.predicate.config
        self._rows = pairs.rows
        row_count = len(self._rows)
        self._row_indices = np.full(partition.sample_count, row_count)
        self._row_indices[self._rows] = np.arange(row_count)

        groups = partition.labels
        self._group_labels: Array | None = None
        shape = (partition.label_count, row_count + 1, self.width)
        dtype = partition.count_dtype
        if partition.max_size <= config.max_run_length or pairs.max_degree <= config.max_run_length:
            dtype = np.dtype(np.uint8)
        else:
            slot_count = (partition.sample_count // config.max_run_length + shape[0]) * shape[1]
            is_affordable = slot_count * self.width <= config.max_group_count_bytes
            if is_affordable and slot_count <= _MAX_SLOTS_PER_PAIR * listed_count:
                groups, self._group_labels = partition.split_labels(config.max_run_length)
                shape = (len(self._group_labels), *shape[1:])
                dtype = np.dtype(np.uint8)
        self.counts = np.zeros(shape, dtype)
        self._group_offsets = groups * shape[1]

    def get_slots(self, owners: Array, members: Array) -> Array:
        """Return the slot that counts each of `members` in the granule of each of `owners`."""
        slots: Array = self._group_offsets.take(members)
        slots += self._row_indices.take(owners)
        return slots

    def make_buffer(self, chunk: PairList) -> AmbiguousPairBuffer:
        """Return a buffer whose keys are flat indices into (chunk.pair_count, width)."""
        predicate, _, _, subset = self.request

        def resolve_exactly(keys: Array) -> None:
            pair_indices, columns = np.divmod(keys, self.width)
            x = chunk.x.take(pair_indices)
            y = chunk.y.take(pair_indices)
            features = self.batch.padded_features.take(columns)
            (indices,) = predicate.test_pairs_exactly(x, y, subset, features).nonzero()
            x, y, columns = x.take(indices), y.take(indices), columns.take(indices)
            counts = self.counts.reshape(-1, self.width)
            with self.lock:
                increment_counts(counts, (self.get_slots(x, y), columns))
                if self.is_mirrored:
                    increment_counts(counts, (self.get_slots(y, x), columns))

        return AmbiguousPairBuffer(resolve_exactly, predicate.config.ambiguous_batch_size)

    def get_result(self) -> LabelCounts:
        """Return the counts by label, with each sample in its own granule."""
        partition = self.request.partition
        feature_count = len(self.batch.features)
        counts = self.counts
        if self._group_labels is not None:
            boundaries = self._group_labels.searchsorted(np.arange(partition.label_count + 1))
            label_groups = np.split(counts, boundaries[1:-1])
            counts = np.array(
                [groups.sum(axis=0, dtype=partition.count_dtype) for groups in label_groups]
            )
        counts = counts[:, :-1, :feature_count].astype(partition.count_dtype, copy=False)
        if feature_count < MIN_BROADCAST_WIDTH:
            counts = np.ascontiguousarray(counts)
        counts[partition.labels.take(self._rows), np.arange(len(self._rows))] += 1
        return LabelCounts(self._rows, counts)
