from readers.samples import get_rows


def test_quoted_cells_hold_separators_quotes_and_newlines(load_content):
    table = load_content('"a, b",class\n"x\n# y",1\n"say ""z""",2\n')
    assert (table.names, table.get_column(0)) == (("a, b",), ("x\n# y", 'say "z"'))


def test_headerless_decimal_commas_are_not_separators(load_content):
    table = load_content("0,10;1,50;1\n0,20;2,50;2\n")
    assert get_rows(table) == [[0.1, 1.5, "1"], [0.2, 2.5, "2"]]


def test_other_separator_needs_the_option(load_content, get_error_message):
    content = "x~class\n1~a\n2~b\n"
    assert "--separator" in get_error_message(content)
    assert load_content(content, separator="~").names == ("x",)


def test_prose_above_a_short_table_does_not_select_spaces(load_content):
    assert load_content("one line more\n" * 4 + "a,b,class\n1,2,x\n3,4,y\n").names == ("a", "b")


def test_spaces_within_dates_are_not_separators(load_content):
    rows = "18 Mar 2023,11 Nov 2022 07:43:00,1.5,a\n16 Jan 2022,14 Jun 2022 02:41:00,3.5,b\n"
    assert load_content("visit,stamp,x,class\n" + rows * 6).names == ("visit", "stamp", "x")
