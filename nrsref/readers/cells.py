"""Operations on cells: numbers, missing-value markers, and Python objects as text."""

import math
import re
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import chain
from typing import Any

import numpy as np

from nrsref.decimals import format_shortest
from nrsref.errors import ErrorKind, InputError
from nrsref.text import quote_truncated

TEXT_DTYPE = np.dtypes.StringDType()

_LINE_BLOCK_LENGTH = 2**15

MISSING_MARKERS = frozenset(
    {"", "?", "na", "n/a", "nan", "null", "<null>", "<na>", "#n/a", "#nv", "\\n"}
)
# These are missing only in a numeric column. Elsewhere they can be values, such as the class "-".
NUMERIC_MISSING_MARKERS = frozenset({"none", "-", "--", "–", "—", ".", "missing", "-nan", "nat"})

# A number in any locale: with a currency or percent sign, grouped thousands, or a decimal comma.
_LOCALIZED_NUMBER = re.compile(
    r"(?i)[-+−－]?(?:inf(?:inity)?|(?:[$€£¥] ?)?(?=[.,．]?\d)\d*+(?:[.,'’\s]\d{3}(?!\d))*+"
    r"(?:[.,．]\d*+)?(?:e[-+−]?\d+)?(?:\s?[%$€£])?)"
)


def is_missing(cell: str) -> bool:
    """Return whether the stripped `cell` marks a missing value in a column of any type."""
    return cell.lower() in MISSING_MARKERS and cell != "Na"  # Na is sodium.


def is_missing_number(cell: str) -> bool:
    """Return whether the stripped `cell` marks a missing value in a numeric column."""
    return is_missing(cell) or cell.lower() in NUMERIC_MISSING_MARKERS


def looks_numeric(cell: str) -> bool:
    """Return whether the stripped `cell` is a number in some locale."""
    return bool(_LOCALIZED_NUMBER.fullmatch(cell))


def parse_number(cell: str) -> float:
    """Return the value of `cell` if it is a plain decimal number, and NaN otherwise."""
    if "_" in cell:  # float() would read 1_2 as 12.
        return math.nan
    try:
        return float(cell)
    except ValueError:
        return math.nan


def format_cell(value: Any) -> str:
    """Return the text that a file would hold for `value`. A missing value is the empty string."""
    if value is None or value is np.ma.masked:
        return ""
    if isinstance(value, str):
        return value.encode(errors="replace").decode()  # Replace unpaired surrogates.
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    if isinstance(value, float | Fraction):
        return "" if math.isnan(value) else format_shortest(float(value))
    if isinstance(value, list | tuple | dict | set | np.ndarray | complex | np.complexfloating):
        raise InputError(
            f"a cell must be a real number or text, not {quote_truncated(str(value))}",
            kind=ErrorKind.INVALID_DATA,
        )
    text = str(value)
    return "" if text in ("nan", "NaT", "<NA>") else text.removesuffix(".0")


def count_nonblank(cells: list[str]) -> int:
    """Return how many of `cells` hold more than whitespace."""
    return len(cells) - list(map(str.strip, cells)).count("")


def split_first_token(text: str) -> tuple[str, str]:
    """Split the nonblank `text` at its first whitespace. The second part may be empty."""
    token, *remainder = text.split(maxsplit=1)
    return token, remainder[0] if remainder else ""


def iter_lines(text: str) -> Iterator[str]:
    """Return the items of `text.split("\\n")` lazily. Splitting blocks keeps them in the cache."""

    def iter_blocks() -> Iterator[list[str]]:
        start = 0
        while (stop := text.find("\n", start + _LINE_BLOCK_LENGTH)) >= 0:
            yield text[start:stop].split("\n")
            start = stop + 1
        yield text[start:].split("\n")

    return chain.from_iterable(iter_blocks())


def take_ends[T](items: Sequence[T], count: int) -> list[T]:
    """Return the first and the last `count` of `items`, to bound the work on a wide table.

    >>> take_ends(range(9), 2), take_ends(range(3), 2)
    ([0, 1, 7, 8], [0, 1, 2])
    """
    return [*items[:count], *items[count:][-count:]]
