"""Resolve the text that selects columns: names, numbers from 1, ranges and patterns."""

import re
from collections.abc import Iterable
from numbers import Integral
from typing import Any

from nrsref.errors import ErrorKind, InputError
from nrsref.messages import format_option
from nrsref.text import join_truncated, quote_truncated

MAX_DIGITS = 12
_NUMBER_RANGE = re.compile(
    rf"(?P<first>\d{{1,{MAX_DIGITS}}})\s*(?:(?:-|–|\.\.|:)\s*(?P<last>\d{{0,{MAX_DIGITS}}}))?"
)
_NAME_RANGE_DELIMITER = re.compile(r"\.\.|-|:")
# Fuzzy matching is slow, so suggestions come only from this many columns.
_MAX_SUGGESTION_CANDIDATES = 20_000


def parse_range(text: str, default_last: int) -> range | None:
    """Parse `text` as "3", "3-7" or "3-", which ends at `default_last`. Return None otherwise."""
    match = _NUMBER_RANGE.fullmatch(text)
    if not match:
        return None
    first = int(match["first"])
    last = first if match["last"] is None else int(match["last"] or default_last)
    return range(first, last + 1)


class ColumnResolver:
    """Resolves the selectors of `option` against the `columns` of the input `source`.

    A column is a name and a number from 1. The number is 0 if it has none.
    """

    def __init__(self, columns: Iterable[tuple[str, int]], source: str, option: str) -> None:
        self.source = source
        self.option = option
        self.names, self.numbers = zip(*columns, strict=True)
        self.index_by_name = {name: index for index, name in enumerate(self.names)}
        self.index_by_number = {
            number: index for index, number in enumerate(self.numbers) if number
        }
        self.max_number = max(self.index_by_number, default=0)

    def resolve(self, selector: Any) -> list[int]:
        """Return the indices that `selector` selects. An exact name precedes any other syntax."""
        if isinstance(selector, Integral) and not isinstance(selector, bool):
            return self._resolve_numbers(range(int(selector), int(selector) + 1), str(selector))
        if not isinstance(selector, str):
            raise self._make_error(
                f"a column is a name or a number from 1, not {selector!r}", ErrorKind.INVALID_VALUE
            )
        text = selector if selector in self.index_by_name else " ".join(selector.split())
        if text in self.index_by_name:
            return [self._resolve_name(text)]
        if "," in text:
            parts = filter(str.strip, text.split(","))
            return [index for part in parts for index in self.resolve(part)]
        caseless_matches = [
            index
            for name, index in self.index_by_name.items()
            if name.casefold() == text.casefold()
        ]
        if len(caseless_matches) == 1:
            return caseless_matches
        if text in ("first", "last") and self.index_by_number:
            number = min(self.index_by_number) if text == "first" else self.max_number
            return [self.index_by_number[number]]
        numbers = parse_range(text.removeprefix("col"), self.max_number)
        if numbers is not None:
            return self._resolve_numbers(numbers, text)
        indices = self._match_pattern(text) or self._match_name_range(text)
        if not indices:
            raise self._make_unknown_name_error(text)
        return indices

    def _resolve_name(self, name: str) -> int:
        """Return the index of the column `name`, unless `name` is also another column's number."""
        index = self.index_by_name[name]
        is_number = name.isdecimal() and len(name) < MAX_DIGITS
        if is_number and self.index_by_number.get(int(name), index) != index:
            raise self._make_error(
                f"{name} is both a column's name and another's number; write col{int(name)} for "
                f"the number, or col{self.numbers[index]} for the column of that "
                "name",
                ErrorKind.AMBIGUOUS_DATA,
            )
        return index

    def _resolve_numbers(self, numbers: range, text: str) -> list[int]:
        """Return the indices of the columns with these `numbers`, which were parsed from `text`."""
        if numbers and numbers.start >= 1 and numbers[-1] <= self.max_number:
            existing_numbers = filter(self.index_by_number.__contains__, numbers)
            if indices := [self.index_by_number[number] for number in existing_numbers]:
                return indices
        raise self._make_error(
            f"there is no column {text}; they are numbered 1 to {self.max_number}",
            ErrorKind.UNKNOWN_NAME,
        )

    def _match_pattern(self, pattern: str) -> list[int]:
        """Return the indices of the names that match `pattern`, with the wildcards * and ?."""
        from fnmatch import fnmatchcase

        pattern = pattern.replace("[", "[[]")
        return [index for name, index in self.index_by_name.items() if fnmatchcase(name, pattern)]

    def _match_name_range(self, text: str) -> list[int]:
        """Return the indices in a range of names, such as `text="age..income"`."""
        for delimiter in _NAME_RANGE_DELIMITER.finditer(text):
            first = self.index_by_name.get(text[: delimiter.start()])
            last = self.index_by_name.get(text[delimiter.end() :])
            if first is not None and last is not None and first <= last:
                return list(range(first, last + 1))
        return []

    def _make_unknown_name_error(self, name: str) -> InputError:
        from difflib import get_close_matches

        names = list(self.index_by_name)
        if suggestions := get_close_matches(name, names[:_MAX_SUGGESTION_CANDIDATES], n=3):
            hint = f"did you mean {' or '.join(map(quote_truncated, suggestions))}?"
        else:
            hint = f"the columns are {join_truncated(map(quote_truncated, names), 8)}"
        return self._make_error(
            f"no column is named {quote_truncated(name)}; {hint}", ErrorKind.UNKNOWN_NAME
        )

    def _make_error(self, problem: str, kind: ErrorKind) -> InputError:
        return InputError(
            t"{self.source}: {format_option(self.option)}: {problem}",
            kind=kind,
            parameter=self.option,
        )
