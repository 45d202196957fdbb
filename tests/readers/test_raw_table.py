"""Missing cells and repeated names."""

import pytest
from readers.samples import get_rows

from nrsref.readers import summarize_table


@pytest.mark.parametrize(
    "marker", ["", " ", "?", "NA", "NaN", "nan", "null", "NULL", "<null>", "#N/A"]
)
def test_missing_markers(load_content, marker):
    table = load_content(f"x,z,class\n{marker},{marker},a\n1.5,u,b\n2.5,v,{marker}\n3.5,v,a\n")
    assert get_rows(table) == [[None, None, "a"], [1.5, "u", "b"], [3.5, "v", "a"]]
    assert "2 missing cells; 1 row with no class left out" in summarize_table(table)


def test_none_and_dashes_are_missing_only_in_numeric_columns(load_content):
    table = load_content("x,z,class\n-,none,-\n1.5,Na,+\n2.5,Na,+\n")
    assert get_rows(table)[:2] == [[None, "none", "-"], [1.5, "Na", "+"]]


def test_numeric_marker_matches_by_value(load_content):
    assert load_content("x,class\n-999.0,a\n2,b\n", na=-999).get_column(0) == (None, 2)


def test_repeated_names_get_unused_suffixes(load_content):
    assert load_content("g,g,g_2,class\n1,2,3,a\n4,5,6,b\n").names == ("g", "g_3", "g_2")
