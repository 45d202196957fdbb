import pytest


@pytest.mark.parametrize(
    ("ignore", "expected_names"),
    [
        ("2-3", "a p1 p2"),
        ("a,4-", "b c-d"),
        ([1, "c-d"], "b p1 p2"),
        ("p*", "a b c-d"),
        ("b..p1", "a p2"),
        ("A, col2", "c-d p1 p2"),
        (range(2, 6), "a"),
    ],
)
def test_names_numbers_ranges_and_patterns(load_content, ignore, expected_names):
    content = "a,b,c-d,p1,p2,class\n1,2,3,4,5,x\n6,7,8,9,0,y\n"
    table = load_content(content, ignore=ignore, target="class")
    assert table.names == tuple(expected_names.split())
