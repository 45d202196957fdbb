from fractions import Fraction

import pytest

from nrsref.examples.comparison import matches_printed


@pytest.mark.parametrize(
    ("printed", "computed", "expected"),
    [
        ("0.041", 0.04051, True),
        ("0.041", 0.04049, False),
        ("0.657", Fraction(6565, 10000), True),
        ("0.656", 0.6565, True),
        ("0.655", 0.6565, False),
        ("12", 12.4, True),
        ("12.0", 12.4, False),
        ("-0.2", Fraction(-1, 5), True),
        ("0.2", Fraction(-1, 5), False),
        ("2/4", Fraction(1, 2), True),
        ("4/9", 0.444, False),
        ("12", float("inf"), False),
        ("yes", "no", False),
    ],
)
def test_value_matches_if_it_rounds_to_the_printed_digits(printed, computed, expected):
    assert matches_printed(printed, computed) is expected
