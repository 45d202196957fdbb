"""The candidate pairs of a subset. Granules only shrink, so larger subsets need no other pairs.

Pairs come in chunks. A chunk is a `PairList` in which the pairs of one x are consecutive, and
sorted by the label of y. No sample is paired with itself. A mirrored list has each pair in only
one order, which stands for both.
"""

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property

import numpy as np

from nrsref.fast.arrays import Array, compute_run_lengths, divide_rounding_up, iter_slices
from nrsref.fast.counting.kdtree import KDTreePartition
from nrsref.fast.counting.request import CountRequest, RequiredCounts
from nrsref.fast.distance.predicate import PairList
from nrsref.fast.parallel import ParallelExecutor
from nrsref.progress import ignore_progress

_TASKS_PER_EXTRA_THREAD = 8
# With only smaller labels, pure leaves lose more by their larger boxes than they can skip.
_MIN_PURE_LEAF_SHARE = 1 / 4
# If more than this fraction of a block survives, further features are cheaper in the block.
_MAX_LISTED_FRACTION = 1 / 8


def _merge_small_chunks(chunks: Iterable[PairList], max_pair_count: int) -> Iterator[PairList]:
    """Concatenate consecutive `chunks` up to `max_pair_count` pairs, and drop empty ones."""
    pending: list[PairList] = []
    pending_count = 0
    for chunk in chunks:
        if pending and pending_count + chunk.pair_count > max_pair_count:
            yield _concatenate_chunks(pending)
            pending = []
            pending_count = 0
        if chunk.pair_count:
            pending.append(chunk)
            pending_count += chunk.pair_count
    if pending:
        yield _concatenate_chunks(pending)


def _concatenate_chunks(chunks: list[PairList]) -> PairList:
    if len(chunks) == 1:
        return chunks[0]
    return PairList(*map(np.concatenate, zip(*chunks, strict=True)))


class StreamedPairs:
    """The candidate pairs of `request`, which are searched for on each pass and not kept.

    Parameters
    ----------
    request : CountRequest
    rows : ndarray of shape (row_count,), optional
        The only samples whose granules are listed, sorted by label.

    Attributes
    ----------
    rows : ndarray of shape (row_count,)
        The samples whose counts are needed, sorted by label.
    is_mirrored : bool
        Whether each pair (x, y) also stands for (y, x).
    max_degree : int
        An upper bound of the pairs that one sample is in.
    """

    def __init__(self, request: CountRequest, rows: Array | None = None) -> None:
        self.request = request
        predicate, partition, required_counts, subset = request
        self._config = predicate.config
        self.rows = partition.order if rows is None else rows
        self.is_mirrored = rows is None
        self.max_degree = partition.sample_count
        self._columns = partition.order.astype(np.int32)
        self._column_labels = partition.labels.take(self._columns)
        self._dense_feature_count = self._config.initial_feature_batch_size

        leaf_size = max(self._config.leaf_size, self._config.chunk_size // len(self._columns))
        # A leaf with a single label can skip all columns of that label.
        self._has_pure_leaves = (
            required_counts.skips_same_class
            and rows is None
            and len(self.rows) >= leaf_size * partition.label_count
            and partition.max_size >= _MIN_PURE_LEAF_SHARE * partition.sample_count
        )
        sample_groups = partition.split_samples() if self._has_pure_leaves else [self.rows]
        self._tree = KDTreePartition(predicate, subset, sample_groups, leaf_size)
        self._column_coordinates = self._tree.get_coordinates(self._columns)
        self._tree_indices = np.full(len(self._columns), -1, dtype=np.int32)
        self._tree_indices[self._tree.order] = np.arange(len(self.rows))
        self._column_tree_indices = self._tree_indices.take(self._columns)

    def visit_chunks(
        self, visit: Callable[[PairList], None], executor: ParallelExecutor, search_cost: float
    ) -> None:
        """Call `visit` on every chunk in any order, and advance `executor` by `search_cost`."""
        leaves = self._tree.leaves

        def iter_chunks(block: slice) -> Iterator[PairList]:
            for leaf in leaves[block]:
                yield from self._iter_leaf_chunks(leaf)
                executor.advance(search_cost / len(leaves))

        def visit_leaves(block: slice) -> None:
            for chunk in _merge_small_chunks(iter_chunks(block), self._config.chunk_size):
                visit(chunk)

        task_count = 1 + _TASKS_PER_EXTRA_THREAD * (executor.thread_count - 1)
        leaves_per_task = divide_rounding_up(len(leaves), task_count)
        executor.map(visit_leaves, list(iter_slices(len(leaves), leaves_per_task)))

    def materialize(self, executor: ParallelExecutor, search_cost: float) -> CachedPairs:
        """Collect all chunks, and advance `executor` by `search_cost`."""
        chunks: list[PairList] = []
        self.visit_chunks(chunks.append, executor, search_cost)
        return CachedPairs.from_candidates(self.request, chunks, self.is_mirrored, executor)

    def _iter_leaf_chunks(self, leaf: slice) -> Iterator[PairList]:
        """Yield the pairs whose x is in `leaf`."""
        partition = self.request.partition
        rows = self._tree.order[leaf].astype(np.int32)
        is_near = self._tree.may_have_neighbor(leaf, self._column_coordinates)
        if self.is_mirrored:
            is_near &= self._column_tree_indices >= leaf.start
        if self._has_pure_leaves:
            is_near &= self._column_labels != partition.labels[rows[0]]
        columns = self._columns.compress(is_near)
        if len(columns):
            for block in iter_slices(len(rows), 2 * self._config.chunk_size // len(columns)):
                yield self._find_block_pairs(rows[block], columns)

    def _find_block_pairs(self, rows: Array, columns: Array) -> PairList:
        """Return the candidate pairs among `rows` x `columns`."""
        predicate, _, _, subset = self.request
        # The first features are tested on the whole block, and the others on its survivors.
        dense_count = self._dense_feature_count
        distances = predicate.compute_partial_distances(
            subset[:dense_count], rows[:, None], columns[None, :]
        )
        is_candidate = predicate.is_candidate_pair(distances)
        self._exclude_unneeded_pairs(is_candidate, rows[:, None], columns)

        # This is faster than a two-dimensional `nonzero`.
        (flat_indices,) = is_candidate.ravel().nonzero()
        if dense_count < len(subset) and len(flat_indices) > _MAX_LISTED_FRACTION * distances.size:
            self._dense_feature_count = 2 * dense_count
        row_offsets = np.arange(len(rows)) * len(columns)
        row_lengths = compute_run_lengths(flat_indices.searchsorted(row_offsets), len(flat_indices))
        candidate_distances = distances.take(flat_indices)
        flat_indices -= row_offsets.repeat(row_lengths)
        pairs = PairList(rows.repeat(row_lengths), columns.take(flat_indices), candidate_distances)
        return predicate.filter_candidate_pairs(pairs, subset[dense_count:])

    def _exclude_unneeded_pairs(self, is_candidate: Array, x: Array, y: Array) -> None:
        """Clear the elements of the block `is_candidate` whose pairs are not to be listed."""
        _, partition, required_counts, _ = self.request
        if self._has_pure_leaves:
            return
        is_needed = np.less if self.is_mirrored else np.not_equal
        is_candidate &= is_needed(self._tree_indices.take(x), self._tree_indices.take(y))
        if required_counts.skips_same_class:
            is_candidate &= partition.labels.take(x) != partition.labels.take(y)


class CachedPairs:
    """The candidate pairs of `request`, kept in memory as `chunks` for later rounds.

    Attributes
    ----------
    listed_count : int
        The number of pairs in `chunks`.
    is_mirrored : bool
        Whether each pair (x, y) also stands for (y, x).
    is_counted : ndarray of shape (sample_count,), dtype bool
        False for the samples whose granules `request` allows to be reported as singletons.
    """

    def __init__(
        self, request: CountRequest, chunks: list[PairList], is_mirrored: bool, is_counted: Array
    ) -> None:
        self.request = request
        self.chunks = chunks
        self.is_mirrored = is_mirrored
        self.is_counted = is_counted
        self.listed_count = sum(chunk.pair_count for chunk in chunks)

    @classmethod
    def from_candidates(
        cls,
        request: CountRequest,
        chunks: list[PairList],
        is_mirrored: bool,
        executor: ParallelExecutor,
    ) -> CachedPairs:
        """Keep those of `chunks` that `request` needs. To save memory, empty the list `chunks`."""
        predicate, partition, required_counts, _ = request
        needs_impure_only = required_counts is RequiredCounts.IMPURE_GRANULES
        is_counted = np.zeros(partition.sample_count, dtype=bool)

        def mark_samples(chunk: PairList) -> None:
            x, y, _ = chunk
            if needs_impure_only:
                (indices,) = (partition.labels.take(x) != partition.labels.take(y)).nonzero()
                x = x.take(indices)
                y = y.take(indices)
            is_counted[x.astype(np.intp)] = True
            if is_mirrored:
                is_counted[y.astype(np.intp)] = True

        def drop_pure_pairs(index: int) -> None:
            # A pure granule stays pure.
            chunk = chunks[index]
            (indices,) = (is_counted.take(chunk.x) | is_counted.take(chunk.y)).nonzero()
            if len(indices) < chunk.pair_count:
                chunks[index] = chunk.take(indices)

        executor.map(mark_samples, chunks)
        if needs_impure_only:
            executor.map(drop_pure_pairs, range(len(chunks)))
        # Popping frees each chunk as soon as it has been merged.
        needed_chunks = (chunks.pop() for _ in range(len(chunks)))
        merged_chunks = _merge_small_chunks(needed_chunks, predicate.config.chunk_size)
        return cls(request, list(merged_chunks), is_mirrored, is_counted)

    @cached_property
    def rows(self) -> Array:
        """The samples whose counts are needed, sorted by label. The shape is (row_count,)."""
        order = self.request.partition.order
        return order.compress(self.is_counted.take(order))

    @cached_property
    def max_degree(self) -> int:
        """An upper bound of the pairs that one sample is in."""
        sample_count = self.request.partition.sample_count
        max_run_length = self.request.predicate.config.max_run_length
        # Counting is of use only if the result can show that every count fits a byte.
        if not max_run_length < self.listed_count <= max_run_length * len(self.rows) / 4:
            return self.listed_count
        degrees = np.zeros(sample_count, dtype=np.intp)
        for x, y, _ in self.chunks:
            degrees += np.bincount(x, minlength=sample_count)
            degrees += np.bincount(y, minlength=sample_count)
        return int(degrees.max())

    def copy(self) -> CachedPairs:
        """Return the same pairs in an object that can be refined separately."""
        return CachedPairs(self.request, list(self.chunks), self.is_mirrored, self.is_counted)

    def visit_chunks(
        self, visit: Callable[[PairList], None], executor: ParallelExecutor, search_cost: float
    ) -> None:
        """Call `visit` on every chunk in any order. There is no search, so no `search_cost`."""
        executor.map(visit, self.chunks)

    def refine(self, request: CountRequest, executor: ParallelExecutor) -> CachedPairs:
        """Return the pairs of a `request` with more features. To save memory, empty `self`."""
        known_features = set(self.request.subset)
        added_features = tuple(
            feature for feature in request.subset if feature not in known_features
        )
        chunks = self.chunks
        self.chunks = []

        def filter_chunk(index: int) -> None:
            chunks[index] = request.predicate.filter_candidate_pairs(chunks[index], added_features)
            executor.advance(0)

        executor.map(filter_chunk, range(len(chunks)))
        return CachedPairs.from_candidates(request, chunks, self.is_mirrored, executor)


PairSource = StreamedPairs | CachedPairs


def sample_granules(
    request: CountRequest, cached_pairs: CachedPairs | None, row_count: int
) -> CachedPairs:
    """Return the pairs of `row_count` granules: the most impure ones, if `cached_pairs` show them.

    Those tell the candidates apart soonest. Otherwise the samples are spread over the classes.
    """
    partition = request.partition
    if cached_pairs is None:
        rows = partition.order.take(np.arange(row_count) * partition.sample_count // row_count)
    else:
        sizes = np.ones(partition.sample_count)
        other_counts = np.zeros(partition.sample_count)
        for x, y, _ in cached_pairs.chunks:
            is_other = partition.labels.take(x) != partition.labels.take(y)
            for samples in (x, y):
                sizes += np.bincount(samples, minlength=len(sizes))
                other_counts += np.bincount(samples, is_other, len(sizes))
        impurities = other_counts
        if not request.required_counts.skips_same_class:
            impurities = other_counts * (sizes - other_counts) / sizes**2
        rows = partition.order.take(
            np.sort(impurities.take(partition.order).argsort()[-row_count:])
        )
    executor = ParallelExecutor(ignore_progress, 0, is_parallel=False)
    return StreamedPairs(request, rows).materialize(executor, 0)
