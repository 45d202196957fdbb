"""Square roots of fractions that are the same in both engines, and on every machine."""

from fractions import Fraction
from math import isqrt

_PRECISION_BITS = 128


def compute_square_root(number: Fraction) -> Fraction:
    """Return the root of `number`: exact if it is rational, and else rounded down at 128 bits.

    >>> compute_square_root(Fraction(4, 9))
    Fraction(2, 3)
    """
    numerator, denominator = number.as_integer_ratio()
    scaled_root = isqrt(numerator * denominator << 2 * _PRECISION_BITS)
    return Fraction(scaled_root, denominator << _PRECISION_BITS)
