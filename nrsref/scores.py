"""Comparison of scores, with the tolerance that both engines share."""

import math
from fractions import Fraction
from typing import Literal

Score = float | Fraction
Direction = Literal["higher", "lower"]
"""The optimization direction: which of two scores is better."""

TOLERANCE = 1e-12


def is_close(a: Score, b: Score) -> bool:
    """Return whether |a - b| <= 1e-12 * max(1, |a|, |b|).

    >>> is_close(0.1 + 0.2, 0.3), is_close(1e-9, 0)
    (True, False)
    """
    return math.isclose(a, b, rel_tol=TOLERANCE, abs_tol=TOLERANCE)


def is_greater(a: Score, b: Score) -> bool:
    """Return whether `a` exceeds `b` by more than the tolerance."""
    return a > b and not is_close(a, b)


def is_better(a: Score, b: Score, better: Direction) -> bool:
    """Return whether `a` improves on `b` by more than the tolerance."""
    return is_greater(a, b) if better == "higher" else is_greater(b, a)


def compute_improvement(before: Score, after: Score, better: Direction) -> Score:
    """Return the change from `before` to `after`, signed so that positive is better."""
    if before == after:
        # Subtracting two infinite scores would give NaN.
        return Fraction(0) if isinstance(after, Fraction) else 0.0
    return after - before if better == "higher" else before - after


def is_rounding_sensitive(a: Score, b: Score) -> bool:
    """Return whether float64 rounding in another implementation could reorder `a` and `b`."""
    return math.isclose(a, b, rel_tol=1e-9, abs_tol=1e-9)
