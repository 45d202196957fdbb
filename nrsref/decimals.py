"""Decimal semantics of floats: a float denotes the shortest decimal that round-trips to it."""

from decimal import Decimal
from fractions import Fraction


def to_fraction(number: float | str | Fraction) -> Fraction:
    """Return the exact rational value of a cell or parameter.

    >>> to_fraction(0.1) + to_fraction(0.2) == to_fraction(0.3)
    True
    """
    if isinstance(number, Fraction):
        return number
    # str() gives a float32 its own shortest decimal, not that of the widened float64.
    return Fraction(Decimal(repr(float(str(number)))))


def format_shortest(number: float) -> str:
    """Return the shortest decimal string that parses back to `number`.

    >>> format_shortest(3.0), format_shortest(0.15)
    ('3', '0.15')
    """
    return repr(float(number)).removesuffix(".0")
