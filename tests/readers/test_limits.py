"""An oversized input is rejected before its cells are allocated."""

import gzip

import pytest
from readers.samples import VALID_CSV

from nrsref.errors import ErrorKind
from nrsref.readers import limits


def test_realistic_shapes_are_within_the_limits():
    limits.check_shape("tall", 1_000_000, 100)
    limits.check_shape("wide", 1_000, 100_000)


@pytest.mark.parametrize(
    ("limit", "value", "expected_message"),
    [
        ("MAX_BYTES", 20, "MiB"),
        ("MAX_ROWS", 2, "2 rows"),
        ("MAX_COLUMNS", 2, "2 columns"),
        ("MAX_CELLS", 8, "8 cells"),
        ("MAX_CLASSES", 1, "more than the limit of 1"),
    ],
)
def test_each_limit_is_enforced(get_error, monkeypatch, limit, value, expected_message):
    monkeypatch.setattr(limits, limit, value)
    error = get_error(VALID_CSV)
    assert expected_message in str(error)
    assert error.kind is ErrorKind.LIMIT_EXCEEDED


def test_byte_limit_applies_after_decompression(get_error_message, monkeypatch):
    monkeypatch.setattr(limits, "MAX_BYTES", 2**20)
    assert "limit of 1 MiB" in get_error_message(gzip.compress(b"1,a\n" * 2**19))


def test_sparse_file_is_limited_by_its_dense_shape(get_error_message):
    assert "500,000 columns" in get_error_message("1 1:1\n2 2000000000:1\n")
    attributes = "".join(f"@attribute a{index} real\n" for index in range(10_001))
    content = f"@relation r\n{attributes}@data\n" + "{}\n" * 10_000
    assert "100,000,000 cells" in get_error_message(content)
