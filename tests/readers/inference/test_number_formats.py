import re

import pytest


@pytest.mark.parametrize(
    ("cells", "values_with_point", "values_with_comma"),
    [
        (("1,234", "2,500"), (1234, 2500), (1.234, 2.5)),
        (("1.065", "980"), (1.065, 980), (1065, 980)),
    ],
)
def test_ambiguous_mark_needs_the_decimal_option(
    load_content, get_error_message, cells, values_with_point, values_with_comma
):
    content = "x;class\n{};a\n{};b\n".format(*cells)
    assert re.search("line 2, column 1 .* --decimal comma", get_error_message(content))
    assert load_content(content, decimal="point").get_column(0) == values_with_point
    assert load_content(content, decimal="comma").get_column(0) == values_with_comma


def test_other_columns_resolve_an_ambiguous_mark(load_content):
    assert load_content("x;z;class\n1.065;0,5;a\n980;1,5;b\n").get_column(0) == (1065, 980)
    assert load_content("x;z;class\n1,065;0.5;a\n980;1.5;b\n").get_column(0) == (1065, 980)


def test_columns_may_have_different_marks(load_content):
    table = load_content("x;z;class\n1,5;0.5;a\n−2,5;1.5;b\n")
    assert table.values.tolist() == [[1.5, 0.5], [-2.5, 1.5]]


def test_two_marks_in_one_column_are_rejected(get_error_message):
    assert "'2,5' has a decimal comma" in get_error_message("x;class\n1.5;a\n2,5;b\n")
