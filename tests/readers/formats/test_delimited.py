"""Comments and Orange's header. test_file_variants.py covers the dialects."""

import pytest
from readers.samples import get_rows


def test_comment_characters_may_start_names_and_cells(load_content):
    assert load_content("%fat,age,class\n1,2,a\n3,4,b\n").names == ("%fat", "age")
    colors = load_content("c,class\n#ff0000,a\nblue,b\n#N/A,a\n").get_column(0)
    assert colors == ("#ff0000", "blue", None)
    assert load_content("id,x,class\n#1,5,a\n#2,6,b\n").sample_names == ("#1", "#2")


def test_commented_row_is_skipped(load_content):
    assert load_content("x,class\n1,a\n#2,a\n3,b\n").get_column(0) == (1, 3)


def test_full_width_comment_in_space_separated_text_is_skipped(load_content):
    assert load_content("u 1 a\n# two words\nv 2 b\nu 3 a\n").n_samples == 3


@pytest.mark.parametrize("separator", "\t,")
def test_orange_header_declares_types_and_roles(load_content, separator):
    content = "kind,size,legs,seen\nd,c,2 4,string\nclass,,,meta\nhen,1.5,2,May\ncat,3,4,May\n"
    table = load_content(content.replace(",", separator))
    assert get_rows(table) == [[1.5, "2", "hen"], [3.0, "4", "cat"]]
