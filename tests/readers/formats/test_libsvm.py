import pytest
from readers.samples import get_rows


def test_one_based_indices_with_comments_and_query_ids(load_content):
    content = "\ufeff# made up\r\n+1 1:0.1 3:2 # note\r\n-1\r\n+1 qid:4 2:1e-3 \r\n"
    table = load_content(content, "scaled")
    assert get_rows(table) == [[0.1, 0, 2, "+1"], [0, 0, 0, "-1"], [0, 0.001, 0, "+1"]]


def test_zero_based_indices_with_text_labels(load_content):
    assert get_rows(load_content("a 0:5\nb 1:6\n")) == [[5, 0, "a"], [0, 6, "b"]]


def test_times_of_day_are_not_libsvm(load_content):
    assert load_content("1.5 10:30 a\n2.5 11:30 b\n").kinds == ("numeric", "numeric")


@pytest.mark.parametrize(
    ("content", "expected_message"),
    [
        ("1 1:2\n2 2:1 1:3\n1 1:2\n", "line 2: expected index:value"),
        ("1 1:2\n\n2 1:x\n1 1:2\n", "line 3: expected index:value"),
        ("1,2 1:2\n2 1:3\n", "one label"),
        ("1 1:2\n2 1:inf\n", "line 2, column 1"),
    ],
)
def test_error_is_located(get_error_message, content, expected_message):
    assert expected_message in get_error_message(content)
