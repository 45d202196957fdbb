"""The reference's logarithms are correctly rounded, so no platform can change a vector."""

from decimal import Context
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nrsref.reference.logarithms import ln, log2, log10

POSITIVE_INTEGERS = st.integers(1, 10**9)


@given(POSITIVE_INTEGERS, POSITIVE_INTEGERS)
def test_each_logarithm_is_the_nearest_float(numerator, denominator):
    context = Context(prec=80)
    x = Fraction(numerator, denominator)
    expected = context.ln(context.divide(numerator, denominator))
    assert ln(x) == float(expected)
    assert (log2(x), log10(x)) == tuple(
        float(context.divide(expected, context.ln(b))) for b in (2, 10)
    )


def test_zero_has_no_logarithm():
    with pytest.raises(ValueError, match="no logarithm"):
        ln(Fraction(0))
