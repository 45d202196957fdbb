"""Formatting of numbers, subsets, samples and classes."""

import re
import string
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from fractions import Fraction
from functools import cache

from nrsref.rendering import Span
from nrsref.scores import Score, is_close
from nrsref.search import Step
from nrsref.table import DecisionTable

MAX_SMALL_TABLE_SAMPLES = 30
"""Up to this many samples, sums are displayed term by term, and scores as exact fractions."""

_FILLED_SYMBOLS = "●▲■◆▼♠♣"
_HOLLOW_SYMBOLS = "○△□◇▽♤♧"
_LETTERS = string.ascii_uppercase + "ΓΔΘΛΞΠΣΦΨΩ"
# A symbol would contradict a class with one of these names.
_SHAPE_NAMES = frozenset(["hollow", "solid", "filled", "circle", "triangle", "square", "diamond"])
_DENOMINATOR_LIMIT = 10**9
_MAX_SUBSET_NAMES = 3


def format_fixed(value: Score, decimal_places: int = 4) -> str:
    """Format `value` with `decimal_places`, or in scientific notation if it is tiny or huge.

    >>> format_fixed(Fraction(4, 9)), format_fixed(-2e-6), format_fixed(1e-17)
    ('0.4444', '-2.0e-06', '0.0000')
    """
    number = 0.0 if is_close(value, 0) else float(value)
    if number == 0 or 10**-decimal_places <= abs(number) < 1e5:
        return f"{number:.{decimal_places}f}"
    return f"{number:.1e}"


def format_number(value: Score, as_fraction: bool = False) -> str:
    """Format `value` with six significant digits, or exactly if `as_fraction` and it is short.

    >>> format_number(Fraction(4, 9)), format_number(Fraction(4, 9), as_fraction=True)
    ('0.444444', '4/9')
    """
    if as_fraction and isinstance(value, Fraction) and value.denominator < _DENOMINATOR_LIMIT:
        return str(value)
    return "0" if is_close(value, 0) else f"{float(value):.6g}"


def format_operand(value: Score, as_fraction: bool = False) -> str:
    """Format `value` as `format_number` does, in parentheses if it is negative."""
    text = format_number(value, as_fraction)
    return f"({text})" if text.startswith("-") else text


def format_result(value: Score, as_fraction: bool) -> str:
    """Format `value` as `format_number` does, and follow a fraction with its decimal value.

    >>> format_result(Fraction(4, 9), True), format_result(Fraction(1, 4), True)
    ('4/9 ≈ 0.444444', '1/4 = 0.25')
    """
    exact_text = format_number(value, as_fraction)
    rounded_text = format_number(value)
    if exact_text == rounded_text:
        return exact_text
    relation = "=" if Fraction(rounded_text) == value else "≈"
    return f"{exact_text} {relation} {rounded_text}"


def format_sum(terms: Iterable[str]) -> str:
    """Format the sum of `terms` in parentheses, with equal terms collected.

    >>> format_sum(["4/9", "0", "4/9"])
    '(2×4/9 + 0)'
    """
    summands = [f"{count}×{term}" if count > 1 else term for term, count in Counter(terms).items()]
    return f"({' + '.join(summands)})"


def format_tie_count(step: Step) -> str:
    """Format the number of candidates that score as the winner of `step` does, as in "1 of 3"."""
    return f"1 of {len(step.ties) + 1:,}"


def join_abridged(names: Sequence[str], max_names: int) -> str:
    """Join `names` with commas. A list well over `max_names` loses its middle.

    >>> join_abridged("abcdef", 4)
    'a, b, c, … 2 more …, f'
    """
    if len(names) > max_names + 1:
        names = [*names[: max_names - 1], f"… {len(names) - max_names:,} more …", names[-1]]
    return ", ".join(names)


class TableNotation:
    """Formats the features, samples and classes of one table.

    Classes differ by symbol as well as by role, so no information depends on color.

    Attributes
    ----------
    is_small : bool
        Whether the table has at most `MAX_SMALL_TABLE_SAMPLES` samples.
    has_many_classes : bool
        Whether there are more classes than geometric symbols, so that letters replace those.
    filled_symbols, hollow_symbols : sequence of str
        By class index. A plot draws a granule's members filled, and other samples hollow.
    """

    def __init__(self, table: DecisionTable) -> None:
        self.table = table
        self.is_small = table.n_samples <= MAX_SMALL_TABLE_SAMPLES
        self.has_many_classes = len(table.class_names) > len(_FILLED_SYMBOLS)
        self.filled_symbols: Sequence[str] = _FILLED_SYMBOLS
        self.hollow_symbols: Sequence[str] = _HOLLOW_SYMBOLS
        if self.has_many_classes or _SHAPE_NAMES & set(map(str.casefold, table.class_names)):
            self.filled_symbols = _assign_letters(table.class_names)
            self.hollow_symbols = [letter.lower() for letter in self.filled_symbols]
        self._group_names = cache(self._group_names_by_prefix)

    def _group_names_by_prefix(self, length: int) -> dict[str, list[str]]:
        groups = defaultdict(list)
        for name in self.table.names:
            groups[name[:length]].append(name)
        return groups

    def abbreviate_name(self, feature: int, width: int) -> str:
        """Return the name of `feature` in `width` characters, distinct from every other name.

        It is returned whole if truncating its end is unambiguous.
        """
        name = self.table.names[feature]
        similar_names = self._group_names(width - 1)[name[: width - 1]]
        if len(name) <= width or len(similar_names) == 1:
            return name
        last_word_length = len(re.split(r"(?=[\W_])", name)[-1])
        for tail_length in (min(last_word_length, width - 1), width * 2 // 3, width - 1):
            head = name[: width - 1 - tail_length]
            tail = name[len(name) - tail_length :]
            if (
                sum(other.startswith(head) and other.endswith(tail) for other in self.table.names)
                == 1
            ):
                return f"{head}…{tail}"
        suffix = f"…#{feature + 1}"
        return name[: max(width - len(suffix), 0)] + suffix

    def format_subset(self, subset: Sequence[int]) -> str:
        """Format `subset` as a set of feature names, or as "no feature" if it is empty."""
        if not subset:
            return "no feature"
        names = [self.table.names[feature] for feature in subset]
        return "{" + join_abridged(names, _MAX_SUBSET_NAMES) + "}"

    def format_sample_set(self, samples: Iterable[int]) -> str:
        """Format `samples` as a set of names, such as {x1, x3}."""
        return "{" + ", ".join(map(self.table.get_sample_name, samples)) + "}"

    def format_sample_list(self, samples: Iterable[int]) -> str:
        """Format `samples` compactly for a table cell."""
        return " ".join(map(self.table.get_sample_name, samples)) or "–"

    def format_sample(self, sample: int) -> list[Span]:
        """Format the name of `sample` after the symbol of its class."""
        symbol = self.format_class_symbol(int(self.table.labels[sample]), " ")
        return [symbol, Span(self.table.get_sample_name(sample))]

    def format_class_symbol(self, class_index: int, suffix: str = "") -> Span:
        """Format the symbol of `class_index`, and `suffix`, in the class's role."""
        return Span(self.filled_symbols[class_index] + suffix, f"class{class_index}")

    def format_class(self, class_index: int) -> list[Span]:
        """Format the symbol and the name of `class_index`."""
        name = self.table.class_names[class_index]
        if name == self.filled_symbols[class_index]:
            return [self.format_class_symbol(class_index)]
        # After a symbol, a bare number would read as a count.
        label = f"class {name}" if name.isdecimal() else name
        return [self.format_class_symbol(class_index, " "), Span(label)]

    def format_legend(self) -> list[Span]:
        """Format the symbol and the name of every class."""
        spans: list[Span] = []
        for class_index in range(len(self.table.class_names)):
            spans += [Span("  "), *self.format_class(class_index)]
        return spans[1:]

    def format_class_counts(self, counts: Sequence[int]) -> list[Span]:
        """Format the nonzero `counts`, as in ●3 ▲1. With many classes, the largest come first."""
        class_indices = [index for index, count in enumerate(counts) if count]
        if self.has_many_classes:
            class_indices.sort(key=lambda index: -counts[index])
        spans: list[Span] = []
        for index in class_indices:
            spans += [Span(" "), self.format_class_symbol(index, str(counts[index]))]
        return spans[1:] or [Span("–", "faint")]


def _assign_letters(class_names: Sequence[str]) -> Sequence[str]:
    """Return one letter for each class: its initial, if those of `class_names` are distinct."""
    if set(class_names) <= set(_LETTERS):
        return class_names
    initials = [name[:1].upper() for name in class_names]
    if len(set(initials) & set(_LETTERS)) == len(class_names):
        return initials
    return [_LETTERS[index % len(_LETTERS)] for index in range(len(class_names))]
