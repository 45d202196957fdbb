"""Comparison of a computed value with a printed one, independent of any claim or paper.

A printed value is a string, so that its number of decimal places is known.
"""

import math
import re
from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

from nrsref.examples.notation import RealNumber, format_decimal, to_portable_fraction

MAX_LISTED_COMPARISONS = 12

_DECIMAL = re.compile(r"-?\d+(?:\.(\d+))?")
_FRACTION = re.compile(r"\d+/\d+")


class ValueComparison(NamedTuple):
    """A printed value, the computed one in the same notation, and how that was derived."""

    label: str
    printed: str
    computed: str
    agrees: bool
    derivation: str = ""


def compare_value(
    label: str, printed: str, computed: RealNumber | str, derivation: str = ""
) -> ValueComparison:
    """Compare `computed` with `printed`. `label` and `derivation` are passed through."""
    formatted = format_like_printed(printed, computed)
    return ValueComparison(
        label, printed, formatted, matches_printed(printed, computed), derivation
    )


def matches_printed(printed: str, computed: RealNumber | str) -> bool:
    """Return whether `computed` rounds to `printed`. An exact half may round either way.

    Fractions and text must be equal.

    >>> matches_printed("0.041", 0.0408), matches_printed("0.041", 0.0404)
    (True, False)
    >>> matches_printed("4/9", Fraction(4, 9))
    True
    """
    if isinstance(computed, str) or not math.isfinite(computed):
        return printed == str(computed)
    decimal_places = _count_decimal_places(printed)
    if decimal_places is None:
        return bool(_FRACTION.fullmatch(printed)) and Fraction(printed) == computed
    tolerance = Fraction(1, 2 * 10**decimal_places)
    return abs(to_portable_fraction(computed) - Fraction(printed)) <= tolerance


def select_listed(comparisons: Sequence[ValueComparison]) -> list[ValueComparison]:
    """Return the `comparisons` that a summary lists: all if few, otherwise the mismatches."""
    if len(comparisons) <= MAX_LISTED_COMPARISONS:
        return list(comparisons)
    return [comparison for comparison in comparisons if not comparison.agrees]


def describe_differences(comparisons: Sequence[ValueComparison]) -> str:
    """State how many `comparisons` agree, and the largest difference between two decimals."""
    differences = []
    for label, printed, computed, agrees, _ in comparisons:
        decimal_places = _count_decimal_places(printed)
        if not agrees and decimal_places is not None and _DECIMAL.fullmatch(computed):
            differences.append((abs(Fraction(printed) - Fraction(computed)), decimal_places, label))

    sentences = []
    if len(comparisons) > 1:
        match_count = sum(comparison.agrees for comparison in comparisons)
        sentences.append(f"{match_count} of {len(comparisons)} agree.")
    if differences:
        difference, decimal_places, label = max(differences)
        subject = "The largest difference" if len(differences) > 1 else "The difference"
        formatted = format_decimal(difference, decimal_places + 1, trim=True)
        sentences.append(f"{subject} is {formatted} ({label}).")
    return " ".join(sentences)


def _count_decimal_places(printed: str) -> int | None:
    """Return the number of digits after the point, or None if `printed` is not a decimal."""
    match = _DECIMAL.fullmatch(printed)
    return len(match[1] or "") if match else None


def format_like_printed(printed: str, computed: RealNumber | str) -> str:
    """Format `computed` with one more digit than `printed`, or enough to show whether it matches.

    >>> format_like_printed("0.041", 0.040826), format_like_printed("0.50", 0.5)
    ('0.0408', '0.50')
    >>> format_like_printed("2.459", 2.459516)
    '2.45952'
    """
    printed_precision = _count_decimal_places(printed)
    if isinstance(computed, str) or printed_precision is None or not math.isfinite(computed):
        return str(computed)
    agrees = matches_printed(printed, computed)
    precision = printed_precision + 1
    while matches_printed(printed, Fraction(format_decimal(computed, precision))) != agrees:
        precision += 1
    padded = format_decimal(computed, printed_precision)
    trimmed = format_decimal(computed, precision, trim=True)
    return max(padded, trimmed, key=len)
