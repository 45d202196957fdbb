"""The counter of k-nearest granules.

A granule is searched for in a window of likely members, which grows only if it may have missed one.

Floats decide every member but those within the error bound of the k-th distance. If these are too
many for the granule and are not all equal rows, exact integers rank them.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from nrsref.fast.arrays import Array, find_run_starts, get_work_array, iter_slices
from nrsref.fast.counting.nearest_windows import SampleWindow, SubsetOrder, ValueOrder
from nrsref.fast.counting.request import CountConsumer, LabelCounts, LabelPartition
from nrsref.fast.distance.powered import PoweredDistances
from nrsref.progress import ProgressCallback, ignore_progress, scale_progress
from nrsref.scorer import Subset

_MIN_WINDOW_SIZE = 32
_WINDOW_GROWTH = 3
# A larger window rarely lowers the k-th distance below this fraction of its previous value.
_RETRY_FRACTION = 0.4


class _CandidateBatch(NamedTuple):
    """Candidates for one subset. A query is a flat index into `coordinates`.

    Attributes
    ----------
    subset : tuple of int
    features : ndarray of shape (candidate_count,), dtype intp
    coordinates : ndarray of shape (candidate_count, sample_count), dtype float64
    groups : ndarray of shape (sample_count,), dtype intp
        For each sample, the first one that equals it on `subset`.
    representatives : ndarray of shape (candidate_count * sample_count,), dtype intp
        For each query, the first one that equals it on `subset` and on the query's candidate.
    """

    subset: Subset
    features: Array
    coordinates: Array
    groups: Array
    representatives: Array


class _GranuleMembers(NamedTuple):
    """The granules of `queries`: `samples[i]` is in that of `queries[indices[i]]`."""

    queries: Array
    indices: Array
    samples: Array


class NearestNeighborCounter:
    """Counts classes in k-nearest granules. It implements `ClassCounter`.

    Parameters
    ----------
    distances : PoweredDistances
    partition : LabelPartition
    neighbor_count : int
        k, from 1 to sample_count - 1.
    """

    def __init__(
        self, distances: PoweredDistances, partition: LabelPartition, neighbor_count: int
    ) -> None:
        self._distances = distances
        self._partition = partition
        self._neighbor_count = neighbor_count
        self._sample_count = partition.sample_count
        self._config = distances.statistics.config

    def count_candidates(
        self, subset: Subset, features: Array, on_progress: ProgressCallback, consume: CountConsumer
    ) -> None:
        """Count under `subset` plus each of `features`, and pass the counts on in batches."""
        label_count = self._partition.label_count
        max_queries = min(self._config.block_size, self._config.max_count_array_size // label_count)
        blocks = list(iter_slices(len(features), max_queries // self._sample_count))
        for index, block in enumerate(blocks):
            batch = self._make_batch(subset, features[block])
            counts = self._count_batch(batch, scale_progress(on_progress, index, len(blocks)))
            consume(np.arange(block.start, block.stop), counts)

    def count_subset(self, subset: Subset, on_progress: ProgressCallback) -> LabelCounts:
        """Count under `subset`, which may be empty. The result has one candidate."""
        if not subset:
            return LabelCounts.from_universe(self._partition)
        return self._count_batch(self._make_batch(subset[:-1], np.array(subset[-1:])), on_progress)

    def compute_adjacency(self, rows: Array, subset: Subset) -> Array:
        """Find the granules of `rows` under `subset`.

        Returns
        -------
        ndarray of shape (row_count, sample_count), dtype bool
        """
        if not subset:
            return np.ones((len(rows), self._sample_count), dtype=bool)
        batch = self._make_batch(subset[:-1], np.array(subset[-1:]))
        queries, inverse = np.unique(rows, return_inverse=True)
        adjacency = np.zeros((len(queries), self._sample_count), dtype=bool)
        for members in self._iter_members(batch, queries, ignore_progress):
            adjacency[queries.searchsorted(members.queries)[members.indices], members.samples] = (
                True
            )
        return adjacency.take(inverse, axis=0)

    def _make_batch(self, subset: Subset, features: Array) -> _CandidateBatch:
        groups = self._distances.find_equal_rows(subset)
        representatives = self._distances.split_groups(groups, features)
        representatives += np.arange(len(features))[:, None] * self._sample_count
        coordinates = self._distances.get_coordinates(features)
        return _CandidateBatch(subset, features, coordinates, groups, representatives.ravel())

    def _count_batch(self, batch: _CandidateBatch, on_progress: ProgressCallback) -> LabelCounts:
        partition = self._partition
        label_count = partition.label_count
        representatives = batch.representatives
        counts = np.zeros((label_count, len(representatives)), dtype=partition.count_dtype)
        # Equal rows have the same granule.
        queries = np.flatnonzero(representatives == np.arange(len(representatives)))
        for members in self._iter_members(batch, queries, on_progress):
            query_count = len(members.queries)
            keys = partition.labels.take(members.samples) * query_count + members.indices
            class_counts = np.bincount(keys, minlength=label_count * query_count)
            counts[:, members.queries] = class_counts.reshape(label_count, query_count)
        sources = representatives.reshape(batch.coordinates.shape).T[partition.order]
        return LabelCounts(partition.order, counts.take(sources, axis=1))

    def _iter_members(
        self, batch: _CandidateBatch, queries: Array, on_progress: ProgressCallback
    ) -> Iterator[_GranuleMembers]:
        """Yield the granule of each of `queries` once, in blocks of bounded size."""
        value_order = ValueOrder(self._distances, batch.features, batch.coordinates)
        # A stable sort of small integers is a radix sort.
        query_groups = batch.groups.astype(np.min_scalar_type(self._sample_count))
        query_groups = query_groups.take(queries % self._sample_count)
        order = np.argsort(query_groups, stable=True)
        queries = queries.take(order)
        query_groups = query_groups.take(order)
        group_starts = find_run_starts(query_groups)
        groups = query_groups.take(group_starts)
        boundaries = np.append(group_starts, len(queries))
        done_count = 0
        for block in iter_slices(len(groups), self._config.block_size // (4 * self._sample_count)):
            distances = self._distances.compute_rows(groups[block], batch.subset)
            subset_order = SubsetOrder(distances, groups[block].searchsorted(batch.groups))
            block_queries = queries[boundaries[block.start] : boundaries[block.stop]]
            for members in self._search_windows(batch, block_queries, subset_order, value_order):
                yield members
                done_count += len(members.queries)
                on_progress(done_count / len(queries))

    def _search_windows(
        self,
        batch: _CandidateBatch,
        queries: Array,
        subset_order: SubsetOrder,
        value_order: ValueOrder,
    ) -> Iterator[_GranuleMembers]:
        """Yield the granules of `queries`. At each size, a query tries its better window."""
        size = max(_MIN_WINDOW_SIZE if batch.subset else 0, 3 * (self._neighbor_count + 1))
        # A window is tried only if it excludes samples beyond this distance.
        min_bounds = subset_order.get_bounds(queries, self._neighbor_count)
        while len(queries):
            if 3 * size > 2 * self._sample_count:
                size = self._sample_count
            subset_bounds = subset_order.get_bounds(queries, size)
            value_bounds = value_order.get_bounds(queries, size)
            bounds = np.maximum(subset_bounds, value_bounds)
            is_tried = bounds > min_bounds
            uses_values = value_bounds > subset_bounds
            is_pending = np.ones(len(queries), dtype=bool)
            for is_value_window in (False, True):
                indices = np.flatnonzero(is_tried & (uses_values == is_value_window))
                for block in iter_slices(len(indices), self._config.chunk_size // size):
                    block_indices = indices[block]
                    block_queries = queries.take(block_indices)
                    if is_value_window:
                        window = value_order.gather(block_queries, size, subset_order)
                    else:
                        window = subset_order.gather(block_queries, size)
                    block_bounds = bounds.take(block_indices)
                    limits, members = self._search_window(
                        batch, block_queries, window, block_bounds
                    )
                    is_pending[block_indices] = limits >= block_bounds
                    min_bounds[block_indices] = limits * _RETRY_FRACTION
                    yield members
            queries = queries[is_pending]
            min_bounds = min_bounds[is_pending]
            size *= _WINDOW_GROWTH

    def _search_window(
        self, batch: _CandidateBatch, queries: Array, window: SampleWindow, bounds: Array
    ) -> tuple[Array, _GranuleMembers]:
        """Find the granules of `queries` in `window`, which excludes no distance below `bounds`.

        Return an upper limit of each query's k-th distance, and the granules of those queries whose
        limit is below their bound.
        """
        flat_indices, buffer = window
        shape = flat_indices.shape
        candidates = queries // self._sample_count
        offsets = candidates * self._sample_count
        distances = get_work_array("nearest_distances", shape, np.float64)
        batch.coordinates.take(flat_indices, out=distances, mode="clip")
        distances -= batch.coordinates.take(queries)[:, None]
        self._distances.to_terms(distances, batch.features)
        self._distances.combine(distances, buffer, out=distances)

        np.copyto(buffer, distances)
        # The sample itself is at index 0, or tied with it.
        buffer.partition(self._neighbor_count, axis=1)
        lower_limits, upper_limits = self._distances.bound_ties(
            buffer[:, self._neighbor_count], len(batch.subset) + 1
        )
        is_complete = upper_limits < bounds
        cells = np.flatnonzero(distances <= np.where(is_complete, upper_limits, -1)[:, None])
        cell_rows = cells // shape[1]
        member_queries = flat_indices.take(cells)
        members = _GranuleMembers(
            queries[is_complete],
            (is_complete.cumsum() - 1).take(cell_rows),
            member_queries - offsets.take(cell_rows),
        )
        if len(cells) > len(members.queries) * (self._neighbor_count + 1):
            is_ambiguous = distances.take(cells) >= lower_limits.take(cell_rows)
            is_representative = batch.representatives.take(member_queries) == member_queries
            members = self._resolve_ties(batch, members, is_ambiguous, is_representative)
        return upper_limits, members

    def _resolve_ties(
        self,
        batch: _CandidateBatch,
        members: _GranuleMembers,
        is_ambiguous: Array,
        is_representative: Array,
    ) -> _GranuleMembers:
        """Remove the ambiguous `members` that are in fact farther than the k-th neighbor."""
        query_count = len(members.queries)
        excess_counts = np.bincount(members.indices) - (self._neighbor_count + 1)
        distinct_indices = members.indices[is_ambiguous & is_representative]
        distinct_counts = np.bincount(distinct_indices, minlength=query_count)
        is_unresolved = (excess_counts > 0) & (distinct_counts > 1)
        cells = np.flatnonzero(is_ambiguous & is_unresolved.take(members.indices))
        if not len(cells):
            return members

        indices = members.indices.take(cells)
        candidates, x = np.divmod(members.queries.take(indices), self._sample_count)
        keys = self._distances.compute_exact_keys(
            x, members.samples.take(cells), batch.subset, batch.features.take(candidates)
        )
        starts = find_run_starts(indices)
        stops = np.append(starts[1:], len(cells))
        if (keys == keys.take(starts).repeat(stops - starts)).all():
            return members
        _, ranks = np.unique(keys, return_inverse=True)
        sorted_ranks = ranks.take(np.lexsort((ranks, indices)))
        limits = sorted_ranks.take(stops - 1 - excess_counts.take(indices.take(starts)))
        is_member = np.ones(len(members.indices), dtype=bool)
        is_member[cells] = ranks <= limits.repeat(stops - starts)
        return _GranuleMembers(
            members.queries, members.indices[is_member], members.samples[is_member]
        )
