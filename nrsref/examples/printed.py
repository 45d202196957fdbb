"""Parsing of printed values, and formatting of computed ones in the same notation.

A computed value is a boolean, a number, a category, a set of samples, of pairs or of sets, a
`FeatureSelection`, or a list of values. Its type decides how the printed one is read.
"""

import math
import re
import unicodedata
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from typing import Any

from nrsref.errors import ErrorKind, InputError
from nrsref.examples.comparison import format_like_printed
from nrsref.examples.loading import make_unknown_name_error
from nrsref.examples.notation import format_boolean, format_decimal, format_sample
from nrsref.examples.tables import MISSING_CELL
from nrsref.text import quote_truncated

_BOOLEANS = {"yes": True, "true": True, "1": True, "no": False, "false": False, "0": False}
_NUMBER = re.compile(
    r"[-+]?(\d{1,30}/0*[1-9]\d{0,29}|(\d{1,30}(\.\d{0,30})?|\.\d{1,30})(e[-+]?\d\d?)?)"
)
_SAMPLE = re.compile(r"x?_?(\d{1,9})", re.IGNORECASE)
_TOKEN = re.compile(r"[{}\[\]()]|[^{}\[\]()\s,;]+")
_EMPTY_SETS = ("∅", "Ø", "emptyset", "varnothing", "none")
_INFINITIES = ("inf", "infinity", "∞")
# A paper that prints 0 or 1 means that number, and not everything that rounds to it.
_INTEGER_DECIMAL_PLACES = 3
_MAX_DENOMINATOR = 10**9
_MAX_BRACKET_DEPTH = 6


@dataclass(frozen=True)
class FeatureSelection:
    """The `names` of the selected features in their order, out of `all_names`."""

    names: tuple[str, ...]
    all_names: tuple[str, ...]


def parse_sample(text: Any, sample_count: int) -> int:
    """Return the index of the sample that is printed as `text`, such as x1."""
    match = _SAMPLE.fullmatch(_normalize_text(text)) if isinstance(text, str) else None
    if not match or not 1 <= int(match[1]) <= sample_count:
        raise InputError(
            f"unknown sample {quote_truncated(str(text))}; the samples are x1 to x{sample_count}",
            kind=ErrorKind.UNKNOWN_NAME,
        )
    return int(match[1]) - 1


def parse_samples(printed: Any, sample_count: int) -> frozenset[int]:
    """Return the set of samples that is printed as "{x1, x3}", or as an array."""
    return frozenset(parse_sample(item, sample_count) for item in parse_list(printed))


def parse_number(printed: Any) -> Fraction | float:
    """Return the exact value of a printed decimal, fraction, percentage or infinity."""
    return _parse_number(_require_text(printed, "a number"))[0]


def parse_list(printed: Any) -> list[Any]:
    """Return the items of an array, or of a text with optional and nested brackets."""
    if isinstance(printed, list):
        return printed
    return _parse_brackets(_require_text(printed, "a list or a set"))


def merge_printed(printed: Any, computed: Any, sample_count: int, slack: int = 1) -> Any:
    """Return `computed`, with the printed value in place of each part that differs from it.

    The result equals `computed` if and only if the two agree. `slack` multiplies the tolerance of
    each decimal.

    >>> merge_printed(["0.33", "0.5"], [Fraction(1, 3), Fraction(2, 3)], 2)
    [Fraction(1, 3), Fraction(1, 2)]
    """
    match computed:
        case bool():
            text = _require_text(printed, "yes or no").strip().lower()
            if text not in _BOOLEANS:
                raise _make_format_error(printed, "yes or no")
            return _BOOLEANS[text]
        case int() | float() | Fraction():
            number, tolerance = _parse_number(_require_text(printed, "a number"))
            return computed if _is_within(computed, number, slack * tolerance) else number
        case frozenset():
            return _parse_set(printed, computed, sample_count)
        case FeatureSelection():
            return _merge_selection(printed, computed)
        case list():
            items = _align_items(printed, len(computed), sample_count)
            return [
                merge_printed(items[index], value, sample_count, slack) if index in items else value
                for index, value in enumerate(computed)
            ]
        case _:
            return computed if printed == format_value(computed) else printed


def format_value(value: Any, printed: Any = None) -> str:
    """Format a computed `value`. A number gets the precision of `printed`, if that is a decimal.

    >>> format_value([frozenset({0, 2}), Fraction(4, 9), 0.123456789])
    '[{x1, x3}, 4/9, 0.123457]'
    """
    match value:
        case bool():
            return format_boolean(value)
        case int() | float() | Fraction():
            return _format_number(value, printed)
        case frozenset():
            return "{" + ", ".join(map(_format_member, sorted(value, key=_get_sort_key))) + "}"
        case FeatureSelection():
            names = ", ".join(value.names)
            return f"{{{names}}}" if _is_unordered(printed) else names or "none"
        case list():
            is_aligned = isinstance(printed, list) and len(printed) == len(value)
            items = printed if is_aligned else [None] * len(value)
            return "[" + ", ".join(map(format_value, value, items, strict=True)) + "]"
        case _:
            return MISSING_CELL if value is None else str(value)


def format_printed(printed: Any) -> str:
    """Format a printed string, array or table on one line."""
    if isinstance(printed, dict):
        return ", ".join(f"{key}: {format_printed(item)}" for key, item in printed.items())
    if isinstance(printed, list):
        return "[" + ", ".join(map(format_printed, printed)) + "]"
    return str(printed)


@lru_cache(maxsize=10_000)
def _normalize_text(text: str) -> str:
    """Remove LaTeX and typographic forms from `text`, so that it can be copied from a paper."""
    text = re.sub(r"\\[dt]?frac\{(\d+)\}\{(\d+)\}", r"\1/\2", unicodedata.normalize("NFKC", text))
    text = re.sub(r"_\{(\d+)\}", r"\1", text)
    return re.sub(r"[\\$]", "", text).replace("−", "-").replace("⁄", "/").strip()


@lru_cache(maxsize=10_000)
def _parse_brackets(text: str) -> list[Any]:
    stack: list[list[Any]] = [[]]
    for token in _TOKEN.findall(_normalize_text(text)):
        if token in "{[(" and len(stack) <= _MAX_BRACKET_DEPTH:
            stack.append([])
            stack[-2].append(stack[-1])
        elif token in "}])" and len(stack) > 1:
            stack.pop()
        else:
            stack[-1].append([] if token in _EMPTY_SETS else token)
    if len(stack) > 1:
        raise _make_format_error(text, "a list or a set with matching brackets")
    (items,) = stack
    return items[0] if len(items) == 1 and isinstance(items[0], list) else items


@lru_cache(maxsize=10_000)
def _parse_number(printed: str) -> tuple[Fraction | float, Fraction]:
    """Return the value of `printed`, and half of a unit in its last place."""
    text = _normalize_text(printed).lower().replace(" ", "")
    if text.lstrip("+-") in _INFINITIES:
        return -math.inf if text.startswith("-") else math.inf, Fraction(0)
    unit = Fraction(1, 100 if text.endswith("%") else 1)
    text = text.removesuffix("%")
    if not _NUMBER.fullmatch(text):
        raise _make_format_error(printed, "a number, such as 0.25 or 1/4")
    if "/" in text:
        return Fraction(text) * unit, Fraction(0)
    digits, _, exponent = text.partition("e")
    places = len(digits.partition(".")[2]) - int(exponent or 0)
    if text.lstrip("+-").isdecimal() and unit == 1:
        places = _INTEGER_DECIMAL_PLACES
    return Fraction(text) * unit, unit / 2 / Fraction(10) ** places


def _is_within(computed: Fraction | float, number: Fraction | float, tolerance: Fraction) -> bool:
    if not (math.isfinite(computed) and math.isfinite(number)):
        return computed == number
    if isinstance(computed, float):
        # The margin covers the rounding error of a float that is exactly half a unit away.
        return abs(computed - number) <= tolerance + 1e-13 * max(1, abs(computed))
    return abs(computed - Fraction(number)) <= tolerance


def _parse_set(printed: Any, computed: frozenset[Any], sample_count: int) -> frozenset[Any]:
    member = next(iter(computed), 0)
    items = parse_list(printed)
    if isinstance(member, frozenset):
        return frozenset(parse_samples(item, sample_count) for item in items)
    if isinstance(member, tuple):
        return frozenset(
            tuple(parse_sample(sample, sample_count) for sample in parse_list(item))
            for item in items
        )
    return parse_samples(items, sample_count)


def _is_unordered(printed: Any) -> bool:
    return isinstance(printed, str) and printed.strip().startswith("{")


def parse_names(printed: Any) -> list[str]:
    """Return the names in an array, or in a text such as "a, b" or "{a, b}"."""
    if isinstance(printed, list):
        return [_require_text(item, "a name") for item in printed]
    text = _require_text(printed, "a list of features").strip()
    if text in _EMPTY_SETS:
        return []
    if text[:1] + text[-1:] in ("{}", "[]", "()"):
        text = text[1:-1]
    return [name.strip() for name in text.split(",") if name.strip()]


def _merge_selection(printed: Any, computed: FeatureSelection) -> FeatureSelection:
    names = tuple(parse_names(printed))
    for name in names:
        if name not in computed.all_names:
            raise make_unknown_name_error("feature", name, computed.all_names)
    if _is_unordered(printed) and set(names) == set(computed.names):
        return computed
    return FeatureSelection(names, computed.all_names)


def _align_items(printed: Any, item_count: int, sample_count: int) -> dict[int, Any]:
    """Return the printed items of a list by index. A table by sample may omit some."""
    if printed and isinstance(printed, dict) and item_count == sample_count:
        return {parse_sample(key, sample_count): item for key, item in printed.items()}
    items = parse_list(printed)
    if len(items) != item_count:
        raise _make_format_error(printed, f"a list of {item_count} values")
    return dict(enumerate(items))


def _format_number(value: Fraction | float, printed: Any) -> str:
    if not math.isfinite(value):
        return str(value)
    if isinstance(printed, str) and re.fullmatch(r"-?\d{1,9}\.\d{1,9}", printed):
        return format_like_printed(printed, value)
    if isinstance(value, float) or value.denominator >= _MAX_DENOMINATOR:
        return format_decimal(value, 6, trim=True)
    return str(value)


def _get_sort_key(member: Any) -> list[int]:
    if isinstance(member, int):
        return [member]
    return sorted(member) if isinstance(member, frozenset) else list(member)


def _format_member(member: Any) -> str:
    if isinstance(member, tuple):
        return "(" + ", ".join(map(format_sample, member)) + ")"
    return format_sample(member) if isinstance(member, int) else format_value(member)


def _require_text(printed: Any, expected: str) -> str:
    if not isinstance(printed, str):
        raise _make_format_error(printed, expected)
    return printed


def _make_format_error(printed: Any, expected: str) -> InputError:
    return InputError(
        f"{quote_truncated(format_printed(printed))} must be {expected}",
        kind=ErrorKind.INVALID_DATA,
    )
