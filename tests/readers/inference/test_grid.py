"""Titles, headers, totals and transposed tables."""

import pytest
from readers.samples import NAMES, NUMERIC_ROWS, format_rows, get_rows

CLEAN_CSV = format_rows([NAMES, *NUMERIC_ROWS])


def test_skipped_lines_are_reported(load_content):
    assert load_content(f"Wines\n# checked\n{CLEAN_CSV}Total,1,2,\n").notes == (
        "skipped 2 rows of titles, units or totals: line 1, 16",
        "skipped 1 comment line: 2",
    )


def test_sparse_first_row_is_data(load_content):
    table = load_content(",,,4.5,\n1.5,2,3,4,a\n2.5,2,3,4,b\n", target=5)
    assert get_rows(table)[0][0] == 1.5
    assert load_content("1.5,,,,,a\n1.5,2,3,4,5,a\n2.5,2,3,4,5,b\n").n_samples == 3


@pytest.mark.parametrize("header", ["0,1,2,3", "400,410,420,class", "400,410,420,brand"])
def test_names_may_be_numbers(load_content, header):
    rows = [[index % 5 + 0.5, index % 3 + 0.5, index % 4 + 0.5, index % 2] for index in range(12)]
    table = load_content(f"{header}\n{format_rows(rows)}")
    assert (table.n_samples, table.names) == (12, tuple(header.split(",")[:3]))


def test_names_may_also_be_values(load_content):
    assert load_content("a,b,c,d\na,b,a,1\nb,b,c,0\na,a,c,1\n").names == ("a", "b", "c")


def test_header_may_omit_the_first_column(load_content):
    assert load_content('"u","c"\n"1",0.5,"a"\n"2",0.7,"b"\n').sample_names == ("1", "2")
    table = load_content("u,v\nsky,0.5,1.5\nsky,0.1,2.5\npath,0.2,3.5\n")
    assert (table.names, table.class_names) == (("u", "v"), ("path", "sky"))


def test_ambiguous_first_row_needs_the_header_option(load_content, get_error_message):
    content = format_rows([[400, 410, 420, "brand"], *NUMERIC_ROWS])
    assert "--header or --no-header" in get_error_message(content)
    assert load_content(content, header=True).n_samples == 12
    assert load_content(content, header=False).n_samples == 13


def test_two_complete_headers_are_ambiguous(load_content, get_error_message):
    content = f"p,q,r,s\n{CLEAN_CSV}"
    assert "--skip-lines 1 or --skip-lines 2" in get_error_message(content)
    assert load_content(content, skip_lines=1).target == "kind"


@pytest.mark.parametrize("corner", ["gene,", ",", ""])
def test_samples_in_columns(load_content, get_error_message, corner):
    content = f"{corner}s1,s2,s3,s4\nID1,0.5,1,2,3\nTP53,5,6,7,8\nMYC,1,1,2,2\nclass,A,A,B,B\n"
    table = load_content(content, transpose=True)
    assert (table.names, table.sample_names) == (("ID1", "TP53", "MYC"), ("s1", "s2", "s3", "s4"))
    assert get_rows(table)[0] == [0.5, 5, 1, "A"]
    assert "--transpose" in get_error_message(content)


def test_sample_with_the_value_average_is_not_a_total(load_content):
    assert load_content("grade,x,class\ngood,1,a\ngood,2,b\naverage,3,a\n").n_samples == 3


@pytest.mark.parametrize("title", ["", "A title,here\n", "group,group,group\n"])
def test_title_and_bracketed_units_above_a_small_nominal_table(load_content, title):
    table = load_content(f"{title}u,v,class\n(a),(b),(c)\n" + "red,tan,x\ntan,red,y\n" * 2)
    assert (table.names, table.n_samples) == (("u", "v"), 4)


@pytest.mark.parametrize("header", ["u,v,class", "u,u,class"])
def test_second_row_with_a_class_name_is_neither_data_nor_units(get_error_message, header):
    content = f"p,q,r\n{header}\n" + "red,tan,x\ntan,red,y\n" * 2
    assert "--skip-lines 1 or --skip-lines 2" in get_error_message(content)
