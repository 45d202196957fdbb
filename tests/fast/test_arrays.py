"""Work buffers and blockwise sums."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from nrsref.fast.arrays import deduplicate_keys, get_work_array, sum_columns, sum_columns_blockwise


def test_a_work_buffer_is_reused_and_grows():
    small = get_work_array("test", (2, 3), np.int16)
    assert np.shares_memory(small, get_work_array("test", (5,), bool))
    assert not np.shares_memory(small, get_work_array("other test", (5,), bool))
    large = get_work_array("test", (100, 7), np.float64)
    assert (large.shape, large.dtype) == ((100, 7), np.float64)


def test_threads_have_separate_work_buffers():
    with ThreadPoolExecutor(1) as executor:
        other = executor.submit(get_work_array, "test", (8,), bool).result()
    assert not np.shares_memory(other, get_work_array("test", (8,), bool))


@pytest.mark.parametrize("shape", [(0, 3), (5, 1), (300, 40), (5000, 70), (70_000, 2), (60, 3000)])
def test_blockwise_sums_equal_whole_sums_bit_for_bit(shape):
    values = np.random.default_rng(0).random(shape)
    assert np.array_equal(sum_columns_blockwise(np.sqrt, values), sum_columns(np.sqrt(values)))


@pytest.mark.parametrize("value_count", [1, 3, 1000])
def test_deduplicated_keys_equal_their_representatives(value_count):
    rng = np.random.default_rng(0)
    key_parts = rng.integers(-(2**62), 2**62, value_count)[rng.integers(0, value_count, (2, 2000))]
    representatives, inverse = deduplicate_keys(list(key_parts))
    assert np.array_equal(key_parts[:, representatives][:, inverse], key_parts)
    assert len(representatives) <= value_count**2
