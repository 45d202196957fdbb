import pytest
from readers.samples import CLASSES, FLAGS, MEASUREMENTS, ROW_COUNT, format_columns

from nrsref.readers import summarize_table

SHUFFLED_INDICES = [index * 7 % ROW_COUNT for index in range(ROW_COUNT)]


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("ID", [index * 5 % 7 for index in range(ROW_COUNT)]),
        ("PatientID", FLAGS),
        ("customer_id", [3 * index for index in SHUFFLED_INDICES]),
        ("n", range(1, ROW_COUNT + 1)),
        ("n", SHUFFLED_INDICES),
        ("n", [*range(1, ROW_COUNT), ROW_COUNT + 3]),
        ("", [3 * index for index in SHUFFLED_INDICES]),
        ("person", [f"{chr(ord('a') + index)}ob" for index in range(ROW_COUNT)]),
    ],
)
def test_identifier_becomes_the_sample_names(load_content, name, cells):
    content = format_columns(**{name: cells, "u": MEASUREMENTS, "class": CLASSES})
    table = load_content(content)
    assert (table.names, table.sample_names) == (("u",), tuple(map(str, cells)))
    assert "set aside" in summarize_table(table)
    assert load_content(content, id="none").n_features == 2


@pytest.mark.parametrize("name", ["ID1", "ID_2_at", "lipid", "BID", "store_id", "index", "name"])
def test_similar_name_with_repeated_cells_is_a_feature(load_content, name):
    content = format_columns(**{name: FLAGS, "u": MEASUREMENTS, "class": CLASSES})
    assert load_content(content).names == (name, "u")


@pytest.mark.parametrize("row_numbers", [range(1, 21), range(20, 0, -1)])
def test_row_number_is_detected_despite_unlabeled_rows(load_content, row_numbers):
    columns = {
        "x": [number % 3 for number in row_numbers],
        "k": row_numbers,
        "class": ["a"] * 9 + [""] + ["b"] * 10,
    }
    assert load_content(format_columns(**columns)).names == ("x",)


def test_small_tables_keep_their_features(load_content):
    assert load_content("a,b,d\n1,red,x\n2,green,x\n3,blue,y\n4,pink,y\n").names == ("a", "b")
    assert load_content("U,a,d\nx1,1,x\nx2,2,x\nx3,3,y\nx4,4,y\n").names == ("a",)
    assert load_content(format_columns(x=range(ROW_COUNT), d=CLASSES)).names == ("x",)


def test_large_integers_are_serial_numbers_only_before_the_class(load_content):
    integers = [40_000 + 913 * index for index in SHUFFLED_INDICES]
    content = format_columns(has_header=False, i=integers, c=CLASSES, u=MEASUREMENTS)
    assert load_content(content, target=2).names == ("col3",)
    content = format_columns(has_header=False, i=integers, u=MEASUREMENTS, c=CLASSES)
    assert load_content(content).n_features == 2


def test_all_identifiers_are_excluded_and_text_names_the_samples(load_content):
    names = [f"p{index}" for index in range(ROW_COUNT)]
    content = format_columns(n=range(ROW_COUNT), person=names, u=MEASUREMENTS, c=CLASSES, id=FLAGS)
    table = load_content(content)
    assert (table.names, table.target, table.sample_names[0]) == (("u",), "c", "p0")
    assert load_content(content, id="n").sample_names[0] == "0"
    assert load_content(content, nominal="person").names == ("person", "u")


def test_long_name_column_may_have_a_duplicate(load_content):
    names = ["frog", "frog", *(f"{index}T" for index in range(98))]
    content = format_columns(animal=names, u=[0, 1] * 50, c=["a", "b"] * 50)
    assert load_content(content).names == ("u",)
