"""Windows: the likely nearest samples of a query, with a lower bound on the distance of all others.

A query is a candidate feature and a sample, as the flat index candidate * sample_count + sample.
A distance is at least that on the subset, and at least that on the candidate alone, so each of the
two gives an order in which to take samples.
"""

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from nrsref.fast.arrays import Array, get_work_array
from nrsref.fast.distance.powered import PoweredDistances

# A float32 key that also holds such an index keeps at least 7 bits of its distance's mantissa.
_MAX_SHORT_INDEX_BITS = 16


class SampleWindow(NamedTuple):
    """The windows of several queries, in work arrays that the caller may overwrite.

    Attributes
    ----------
    flat_indices : ndarray of shape (query_count, size), dtype intp
        The samples of each window, as queries of the same candidate.
    subset_distances : ndarray of shape (query_count, size), dtype float64
    """

    flat_indices: Array
    subset_distances: Array

    @classmethod
    def allocate(cls, query_count: int, size: int) -> SampleWindow:
        """Return uninitialized windows of `size` samples for `query_count` queries."""
        return cls(
            get_work_array("window_indices", (query_count, size), np.intp),
            get_work_array("window_distances", (query_count, size), np.float64),
        )


class SubsetOrder:
    """The samples in the order of their distance on the subset, which serves every candidate.

    Parameters
    ----------
    distances : ndarray of shape (row_count, sample_count), dtype float64
    rows : ndarray of shape (sample_count,), dtype intp
        The row of `distances` for each sample that is queried.
    """

    def __init__(self, distances: Array, rows: Array) -> None:
        self.distances = distances
        self.rows = rows
        index_bits = (len(rows) - 1).bit_length()
        byte_count = 4 if index_bits <= _MAX_SHORT_INDEX_BITS else 8
        self._float_dtype = np.dtype(f"f{byte_count}")
        # Sorting floats whose low bits hold their index is several times as fast as `argsort`.
        keys = get_work_array("order_keys", distances.shape, self._float_dtype)
        keys[:] = distances
        self._keys = keys.view(f"i{byte_count}")
        self._index_mask = (1 << index_bits) - 1
        self._keys &= ~self._index_mask
        self._keys |= np.arange(len(rows), dtype=self._keys.dtype)
        self._keys.sort(axis=1)

    def get_bounds(self, queries: Array, size: int) -> Array:
        """Bound the float distances outside windows of `size`, as float64 of `queries`' shape."""
        if size == len(self.rows):
            return np.full(len(queries), np.inf)
        # One less undoes a conversion to float32 that rounded up.
        keys = np.maximum((self._keys[:, size] & ~self._index_mask) - 1, 0)
        bounds = keys.view(self._float_dtype).astype(float)
        return np.asarray(bounds.take(self.rows.take(queries % len(self.rows))))

    def gather(self, queries: Array, size: int) -> SampleWindow:
        """Return the first `size` samples for each of `queries`, which are sorted by their row."""
        samples = queries % len(self.rows)
        rows = self.rows.take(samples)
        first_row = rows[0]
        order = (self._keys[first_row : rows[-1] + 1, :size] & self._index_mask).astype(np.intp)
        row_offsets = np.arange(first_row, rows[-1] + 1) * len(self.rows)
        distances = self.distances.take(order + row_offsets[:, None])
        window = SampleWindow.allocate(len(queries), size)
        # In its default mode, `take` would copy through a temporary.
        order.take(rows - first_row, axis=0, out=window.flat_indices, mode="clip")
        distances.take(rows - first_row, axis=0, out=window.subset_distances, mode="clip")
        np.add(window.flat_indices, (queries - samples)[:, None], out=window.flat_indices)
        return window


class ValueOrder:
    """The samples in the order of each candidate's values. A window is centered on its query.

    Parameters
    ----------
    distances : PoweredDistances
    features : ndarray of shape (candidate_count,), dtype intp
    coordinates : ndarray of shape (candidate_count, sample_count), dtype float64
    """

    def __init__(self, distances: PoweredDistances, features: Array, coordinates: Array) -> None:
        self._distances = distances
        self._features = features
        self._is_unordered = distances.statistics.is_nominal_or_missing[features]
        self._coordinates = coordinates
        self._sample_count = coordinates.shape[1]
        offsets = np.arange(0, coordinates.size, self._sample_count)
        self._order = (np.argsort(coordinates, axis=1) + offsets[:, None]).ravel()
        self._sorted_coordinates = coordinates.take(self._order)
        self._ranks = np.empty_like(self._order)
        self._ranks[self._order] = np.arange(coordinates.size)

    def get_bounds(self, queries: Array, size: int) -> Array:
        """Bound the float distances outside windows of `size`, as float64 of `queries`' shape."""
        starts, min_starts = self._find_starts(queries, size)
        terms = self._sorted_coordinates.take([starts - 1, starts + size], mode="clip")
        terms -= self._coordinates.take(queries)
        self._distances.to_terms(terms, self._features)
        terms[0, starts == min_starts] = np.inf
        terms[1, starts + size == min_starts + self._sample_count] = np.inf
        return np.where(
            self._is_unordered.take(queries // self._sample_count), 0, terms.min(axis=0)
        )

    def gather(self, queries: Array, size: int, subset_order: SubsetOrder) -> SampleWindow:
        """Return `size` samples for each of `queries`, with the distances of `subset_order`."""
        starts, offsets = self._find_starts(queries, size)
        window = SampleWindow.allocate(len(queries), size)
        window.flat_indices[:] = sliding_window_view(self._order, size)[starts]
        shifts = subset_order.rows.take(queries - offsets) * self._sample_count - offsets
        cells = window.flat_indices + shifts[:, None]
        subset_order.distances.take(cells, out=window.subset_distances, mode="clip")
        return window

    def _find_starts(self, queries: Array, size: int) -> tuple[Array, Array]:
        """Return where each window starts in the flat order, and where its candidate does."""
        min_starts = queries // self._sample_count * self._sample_count
        max_starts = min_starts + (self._sample_count - size)
        return np.clip(self._ranks.take(queries) - size // 2, min_starts, max_starts), min_starts
