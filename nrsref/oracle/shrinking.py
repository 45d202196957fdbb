"""The size of a case, and the cases that one reduction makes smaller."""

import re
from collections.abc import Collection, Iterator, Sequence
from decimal import ROUND_DOWN, ROUND_UP, Context, Decimal
from itertools import combinations, product
from typing import Any, NamedTuple

from nrsref.methods import Method
from nrsref.oracle.cases import ProtocolCase, format_decimal
from nrsref.parameters import is_auto


class CaseSize(NamedTuple):
    """The sort key of cases. `option_count` counts the options that differ from their defaults."""

    row_count: int
    feature_count: int
    digit_count: int
    option_count: int


def get_case_size(case: ProtocolCase, method: Method) -> CaseSize:
    """Return the size of a `case` for `method`."""
    options = case["parameters"]
    defaults = vars(method.make_parameters())
    values = vars(method.make_parameters(**options))
    return CaseSize(
        row_count=len(case["rows"]),
        feature_count=len(case["kinds"]),
        digit_count=len(re.findall(r"\d", f"{case['rows']}{options.get('radius')}")),
        option_count=sum(value != defaults[name] for name, value in values.items()),
    )


def iter_reductions(case: ProtocolCase) -> Iterator[ProtocolCase]:
    """Yield `case` without one column, some rows or one option, or with a shorter number.

    Large reductions come first. A result may be an invalid case, such as one with a single class.
    """
    row_count = len(case["rows"])
    options = case["parameters"]
    for feature in range(len(case["kinds"])):
        yield _remove_column(case, feature)
    for row_indices in _iter_row_ranges(row_count):
        yield _remove_rows(case, row_indices)
    for name in options:
        yield {**case, "parameters": {**options, name: None}}
    if "radius" in options and not is_auto(options["radius"]):
        for radius in _list_shorter_decimals(options["radius"]):
            yield {**case, "parameters": {**options, "radius": radius}}
    for feature, kind in enumerate(case["kinds"]):
        if kind == "numeric":
            yield from _iter_shorter_columns(case, feature)
    for row_pair in combinations(range(row_count), 2):
        yield _remove_rows(case, row_pair)


def _remove_items(items: Sequence[Any], indices: Collection[int]) -> list[Any]:
    return [item for index, item in enumerate(items) if index not in indices]


def _remove_column(case: ProtocolCase, feature: int) -> ProtocolCase:
    rows = [_remove_items(row, [feature]) for row in case["rows"]]
    return {**case, "kinds": _remove_items(case["kinds"], [feature]), "rows": rows}


def _remove_rows(case: ProtocolCase, row_indices: Collection[int]) -> ProtocolCase:
    rows = _remove_items(case["rows"], row_indices)
    return {**case, "rows": rows, "classes": _remove_items(case["classes"], row_indices)}


def _iter_row_ranges(row_count: int) -> Iterator[range]:
    """Yield the halves of the rows, then the quarters, and so on down to single rows."""
    length = row_count // 2
    while length > 0:
        for start in range(0, row_count, length):
            yield range(start, start + length)
        length //= 2


def _iter_shorter_columns(case: ProtocolCase, feature: int) -> Iterator[ProtocolCase]:
    """Yield `case` with the values of `feature` replaced by ranks, then with one shortened."""
    cells = sorted({row[feature] for row in case["rows"]} - {None}, key=float)
    substitutions = [{cell: str(rank) for rank, cell in enumerate(cells)}]
    substitutions += [{cell: shorter} for cell in cells for shorter in _list_shorter_decimals(cell)]
    for substitution in substitutions:
        rows = [list(row) for row in case["rows"]]
        for row in rows:
            row[feature] = substitution.get(row[feature], row[feature])
        yield {**case, "rows": rows}


def _list_shorter_decimals(decimal: str) -> list[str]:
    """List 0, 1, and `decimal` with fewer digits or a smaller exponent, where that is shorter."""
    number = Decimal(decimal)
    candidates = [Decimal(0), Decimal(1)]
    for digit_count, rounding in product((1, 2, 4, 8), (ROUND_DOWN, ROUND_UP)):
        candidates.append(Context(digit_count, rounding).plus(number))
    for divisor in (1, 2, 8):
        candidates.append(number.scaleb(-int(number.adjusted() / divisor)))
    texts = dict.fromkeys(format_decimal(float(candidate)) for candidate in candidates)
    return [text for text in texts if len(text) < len(decimal)]
