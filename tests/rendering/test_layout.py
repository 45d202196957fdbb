from hypothesis import given
from hypothesis import strategies as st

from nrsref.rendering import Span, TableColumn, measure_width, to_plain_text
from nrsref.rendering.layout import fit_columns, pad_line, truncate_line, wrap_line


@given(st.lists(st.builds(Span, st.text("ab 1花\x1b"))), st.integers(1, 20), st.booleans())
def test_padding_gives_the_exact_width(line, width, is_right_aligned):
    assert measure_width(pad_line(line, width, is_right_aligned)) == width


def test_truncation_never_shortens_a_number():
    assert to_plain_text(truncate_line([Span("score "), Span("0.123456")], 10)) == "score …"


def test_wrapping_keeps_an_equals_sign_with_its_value():
    lines = wrap_line([Span("total score = 0.25")], 15, indent=2)
    assert [to_plain_text(line).rstrip() for line in lines] == ["total score", "  = 0.25"]


def test_columns_are_dropped_by_priority():
    columns = [
        TableColumn("name", 8, 8),
        TableColumn("a", 5, 5, drop_priority=2),
        TableColumn("b", 5, 5, drop_priority=1),
    ]
    assert list(fit_columns(columns, 15).widths) == [0, 2]
    assert list(fit_columns(columns, 4).widths) == [0]
