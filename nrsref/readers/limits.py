"""Limits on the size of an input. Readers check them before they allocate the cells."""

from nrsref.errors import ErrorKind, InputError

MAX_BYTES = 512 * 2**20
MAX_ROWS = 5_000_000
MAX_COLUMNS = 500_000
MAX_CELLS = 100_000_000
MAX_CLASSES = 2_000
# An ARFF header has a line for each column.
MAX_HEADER_LINES = MAX_COLUMNS + 10_000


def check_byte_count(source: str, byte_count: int) -> None:
    """Raise `InputError` if `byte_count`, the decompressed size of `source`, exceeds the limit."""
    if byte_count > MAX_BYTES:
        raise InputError(
            f"{source} holds more than the limit of {MAX_BYTES // 2**20} MiB; use a part of it",
            kind=ErrorKind.LIMIT_EXCEEDED,
        )


def check_shape(source: str, row_count: int, column_count: int) -> None:
    """Raise `InputError` if `row_count`, `column_count` or their product exceeds its limit."""
    for unit, count, limit in (
        ("rows", row_count, MAX_ROWS),
        ("columns", column_count, MAX_COLUMNS),
        ("cells", row_count * column_count, MAX_CELLS),
    ):
        if count > limit:
            raise InputError(
                f"{source} has more than the limit of {limit:,} {unit}; use a part of it",
                kind=ErrorKind.LIMIT_EXCEEDED,
            )


def check_min_row_count(source: str, row_count: int) -> None:
    """Raise `InputError` if `row_count` is below 2."""
    if row_count < 2:
        rows = "only one row" if row_count else "no rows"
        raise InputError(
            f"{source} has {rows} of data; selection needs at least two samples",
            kind=ErrorKind.INVALID_DATA,
        )
