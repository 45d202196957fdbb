"""Formatting of computed values in the notation of the papers and the fixtures."""

import math
from collections.abc import Iterable
from fractions import Fraction

from nrsref.reference import Samples

RealNumber = int | float | Fraction


def to_portable_fraction(value: RealNumber) -> Fraction:
    """Convert `value`, rounding a float to 10 decimal places: later ones vary by platform."""
    return Fraction(f"{value:.10f}") if isinstance(value, float) else Fraction(value)


def round_half_up(value: RealNumber, decimal_places: int) -> Fraction:
    """Round the finite `value` to `decimal_places`, as one would by hand."""
    scale = 10**decimal_places
    return Fraction(math.floor(to_portable_fraction(value) * scale + Fraction(1, 2)), scale)


def format_decimal(value: RealNumber, decimal_places: int, *, trim: bool = False) -> str:
    """Round `value` half up to `decimal_places`. `trim` removes trailing zeros.

    >>> format_decimal(0.6565, 3), format_decimal(-1e-15, 2), format_decimal(0.5, 3, trim=True)
    ('0.657', '0.00', '0.5')
    """
    if not math.isfinite(value):
        return str(value)
    text = f"{float(round_half_up(value, decimal_places)):.{decimal_places}f}"
    return text.rstrip("0").rstrip(".") if trim and decimal_places else text


def format_list(items: Iterable[object]) -> str:
    """Join `items` with commas, or return "none" if there are none."""
    return ", ".join(map(str, items)) or "none"


def format_boolean(value: bool) -> str:
    """Return "yes" or "no" for `value`."""
    return "yes" if value else "no"


def format_sample(sample: int) -> str:
    """Return the papers' name for the row index `sample`: x1 for 0."""
    return f"x{sample + 1}"


def format_samples(samples: Samples) -> str:
    """Format `samples` as a set, such as {x1, x3}."""
    return "{" + ", ".join(map(format_sample, sorted(samples))) + "}"
