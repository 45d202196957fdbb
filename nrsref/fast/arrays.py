"""Array types and utilities that the engine shares."""

import math
import threading
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

Array = NDArray[Any]
"""Any array. Many dtypes depend on the table's size, so the docstrings state them."""

UFUNC_BUFFER_SIZE = 256
"""With its default buffer of 8192 elements, a ufunc copies rows in order to broadcast them."""

_MAX_SEQUENTIAL_SUM_LENGTH = 256
_SUM_BLOCK_SIZE = 1 << 15
_MIN_SUM_BLOCK_WIDTH = 64
# 2^64 divided by the golden ratio, as in Fibonacci hashing.
_HASH_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


class _WorkBuffers(threading.local):
    """The byte buffers of the current thread, by name."""

    def __init__(self) -> None:
        self.by_name: dict[str, Array] = {}


_WORK_BUFFERS = _WorkBuffers()


def get_work_array(name: str, shape: tuple[int, ...], dtype: DTypeLike) -> Array:
    """Return an array in a buffer that the current thread reuses until it exits.

    The allocator returns large freed blocks to the operating system, so a new temporary in each
    iteration of a loop pays a page fault for every 4 KiB. That can cost more than the arithmetic.
    Request only blocks whose size `EngineConfig` bounds, because the buffers never shrink.

    Parameters
    ----------
    name : str
        Identifies the buffer. The thread's next request for `name` invalidates the result.
    shape : tuple of int
    dtype : data-type

    Returns
    -------
    ndarray of `shape` and `dtype`
        Uninitialized and C-contiguous.
    """
    try:
        return np.ndarray(shape, dtype, _WORK_BUFFERS.by_name[name])
    except KeyError, TypeError:
        # The buffer is missing or too small. A power of 2 bounds the number of reallocations.
        byte_count = math.prod(shape) * np.dtype(dtype).itemsize
        buffer = np.empty(1 << (byte_count - 1).bit_length(), dtype=np.uint8)
        _WORK_BUFFERS.by_name[name] = buffer
        return np.ndarray(shape, dtype, buffer)


def divide_rounding_up(dividend: int, divisor: int) -> int:
    """Return the ceiling of `dividend / divisor`."""
    return -(-dividend // divisor)


def iter_slices(length: int, max_size: int) -> Iterator[slice]:
    """Yield nonempty slices of nearly equal size that cover `range(length)`.

    No slice is longer than `max(max_size, 1)`.

    >>> [(block.start, block.stop) for block in iter_slices(7, 3)]
    [(0, 2), (2, 4), (4, 7)]
    """
    slice_count = divide_rounding_up(length, max(max_size, 1))
    for index in range(slice_count):
        yield slice(length * index // slice_count, length * (index + 1) // slice_count)


def find_run_starts(keys: Array) -> Array:
    """Find where each run of equal keys begins.

    Parameters
    ----------
    keys : ndarray of shape (length,)

    Returns
    -------
    ndarray of shape (run_count,), dtype intp
    """
    is_start = np.empty(len(keys), dtype=bool)
    is_start[:1] = True
    np.not_equal(keys[1:], keys[:-1], out=is_start[1:])
    return is_start.nonzero()[0]


def compute_run_lengths(starts: Array, length: int) -> Array:
    """Compute the lengths of consecutive runs.

    Parameters
    ----------
    starts : ndarray of shape (run_count,), dtype intp
        Where each run begins, in ascending order.
    length : int
        Where the last run ends.

    Returns
    -------
    ndarray of shape (run_count,), dtype intp
    """
    lengths = np.empty_like(starts)
    lengths[:-1] = starts[1:]
    lengths[-1:] = length
    lengths -= starts
    return lengths


def deduplicate_keys(key_parts: Sequence[Array]) -> tuple[Array, Array]:
    """Group equal keys with a hash table, which is several times faster than `np.unique`.

    A key whose bucket holds a different key is its own representative, so duplicates may remain.

    Parameters
    ----------
    key_parts : sequence of ndarray of shape (key_count,), dtype int64
        Key i is the tuple of their elements at index i.

    Returns
    -------
    representatives : ndarray of shape (representative_count,), dtype intp
        Ascending indices of keys.
    inverse : ndarray of shape (key_count,), dtype intp
        Key i equals the key at `representatives[inverse[i]]`.
    """
    indices = np.arange(len(key_parts[0]))
    hashes = np.zeros(len(indices), dtype=np.uint64)
    for part in key_parts:
        hashes += part.view(np.uint64)
        hashes *= _HASH_MULTIPLIER
    bit_count = len(indices).bit_length() + 1
    buckets = (hashes >> np.uint64(64 - bit_count)).astype(np.intp)
    hash_table = np.empty(1 << bit_count, dtype=np.intp)
    hash_table[buckets] = indices
    sources = hash_table.take(buckets)
    is_collision = np.zeros(len(indices), dtype=bool)
    for part in key_parts:
        is_collision |= part.take(sources) != part
    np.copyto(sources, indices, where=is_collision)
    representatives = np.flatnonzero(sources == indices)
    indices[representatives] = np.arange(len(representatives))
    return representatives, indices.take(sources)


def sum_columns(terms: Array) -> Array:
    """Sum each column, with a rounding error that grows only with the logarithm of its length.

    numpy sums pairwise only along the contiguous axis, so long columns are summed in blocks.

    Parameters
    ----------
    terms : ndarray of shape (row_count, column_count), dtype float64

    Returns
    -------
    ndarray of shape (column_count,), dtype float64
    """
    if len(terms) > _MAX_SEQUENTIAL_SUM_LENGTH:
        blocks = iter_slices(len(terms), _MAX_SEQUENTIAL_SUM_LENGTH)
        return sum_columns(np.array([sum_columns(terms[block]) for block in blocks]))
    sums: Array = np.add.reduce(terms)
    return sums


def sum_columns_blockwise(compute_terms: Callable[..., Array], *arrays: Array) -> Array:
    """Compute `sum_columns(compute_terms(*arrays))` in blocks that fit the CPU cache.

    Parameters
    ----------
    compute_terms : callable
        Maps the same block of each of `arrays` to float64 terms, with the block's last two axes.
    *arrays : ndarray of shape (..., row_count, column_count)

    Returns
    -------
    ndarray of shape (column_count,), dtype float64
    """
    row_count, column_count = arrays[0].shape[-2:]
    max_width = max(_SUM_BLOCK_SIZE // max(row_count, 1), _MIN_SUM_BLOCK_WIDTH)
    sums = [
        _sum_terms_by_row_groups(compute_terms, [array[..., block] for array in arrays])
        for block in iter_slices(column_count, max_width)
    ]
    return sums[0] if len(sums) == 1 else np.concatenate(sums)


def _sum_terms_by_row_groups(compute_terms: Callable[..., Array], arrays: list[Array]) -> Array:
    """Add in the order of `sum_columns`, but compute the terms of only some rows at a time."""
    row_count, column_count = arrays[0].shape[-2:]
    if row_count * column_count <= _SUM_BLOCK_SIZE or row_count <= _MAX_SEQUENTIAL_SUM_LENGTH:
        return sum_columns(compute_terms(*arrays))
    row_blocks = list(iter_slices(row_count, _MAX_SEQUENTIAL_SUM_LENGTH))
    max_group_size = _SUM_BLOCK_SIZE // (_MAX_SEQUENTIAL_SUM_LENGTH * column_count)
    block_sums = []
    for group in iter_slices(len(row_blocks), max_group_size):
        blocks = row_blocks[group]
        start = blocks[0].start
        terms = compute_terms(*(array[..., start : blocks[-1].stop, :] for array in arrays))
        for block in blocks:
            block_sums.append(sum_columns(terms[block.start - start : block.stop - start]))
    return sum_columns(np.array(block_sums))
