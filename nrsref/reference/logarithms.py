"""Logarithms of fractions that are the same float on every machine.

`math.log` is only as good as the platform's C library, which may round the last bit either way.
`decimal` rounds correctly, and so do the other float operations that the measures use.
"""

from contextvars import ContextVar
from decimal import Context
from fractions import Fraction
from functools import lru_cache

_DECIMAL_PLACES = 40
_CONTEXT = Context(prec=_DECIMAL_PLACES + 10)

BASE_OVERRIDE: ContextVar[int | str | None] = ContextVar("BASE_OVERRIDE", default=None)
"""2, 10 or "e", in place of each function's own base. Only `nrsref.examples` sets it."""


@lru_cache(maxsize=200_000)
def _compute_integer_ln(integer: int) -> int:
    """Return ln(integer), in units of 10^-40."""
    return int(_CONTEXT.scaleb(_CONTEXT.ln(integer), _DECIMAL_PLACES))


def _compute_scaled_ln(x: Fraction) -> int:
    numerator, denominator = x.as_integer_ratio()
    if numerator <= 0:
        raise ValueError(f"{x} has no logarithm")
    return _compute_integer_ln(numerator) - _compute_integer_ln(denominator)


def _compute_logarithm(x: Fraction, base: int | str) -> float:
    base = BASE_OVERRIDE.get() or base
    unit: int = 10**_DECIMAL_PLACES if base == "e" else _compute_integer_ln(base)
    return _compute_scaled_ln(x) / unit


def ln(x: Fraction) -> float:
    """The natural logarithm.

    >>> ln(Fraction(1, 2))
    -0.6931471805599453
    """
    return _compute_logarithm(x, "e")


def log2(x: Fraction) -> float:
    """The logarithm in bits.

    >>> log2(Fraction(1, 8)), log2(Fraction(1))
    (-3.0, 0.0)
    """
    return _compute_logarithm(x, 2)


def log10(x: Fraction) -> float:
    """The logarithm to base 10.

    >>> log10(Fraction(1000))
    3.0
    """
    return _compute_logarithm(x, 10)
