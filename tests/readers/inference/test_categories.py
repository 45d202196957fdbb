import pytest


@pytest.mark.parametrize("spelling", ["Yes", "yes ", "YES", "yes.", "ｙｅｓ"])
def test_spellings_of_one_word_are_merged(load_content, spelling):
    table = load_content(f"x,class\n1,yes\n2,yes\n3,{spelling}\n4,no\n")
    assert (table.class_names, table.labels.tolist()) == (("no", "yes"), [1, 1, 1, 0])


def test_codes_that_differ_by_case_are_ambiguous(load_content, get_error_message):
    content = "x,class\n1,AA\n2,Aa\n3,bb\n"
    assert "--case merge" in get_error_message(content)
    assert load_content(content, case="keep").class_names == ("AA", "Aa", "bb")
    assert load_content(content, case="merge").class_names == ("AA", "bb")


def test_numeric_labels_are_compared_by_value(load_content):
    assert load_content("x,class\n1,1\n2,1.0\n3,10\n4,2\n").class_names == ("1", "2", "10")
