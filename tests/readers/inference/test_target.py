"""The choice and validation of the class column."""

import numpy as np
import pytest
from readers.samples import CLASSES, FLAGS, MEASUREMENTS, ROW_COUNT, format_columns


@pytest.mark.parametrize(
    "name", ["class", "CLASS", "Label", "target", "Class_Label", "Species", "y"]
)
def test_conventional_name_marks_the_class(load_content, name):
    content = format_columns(**{name: CLASSES, "u": MEASUREMENTS, "v": FLAGS})
    assert load_content(content).target == name


def test_generic_name_counts_only_if_the_last_column_is_implausible(load_content):
    assert load_content(format_columns(status=CLASSES, u=MEASUREMENTS, v=FLAGS)).target == "v"
    assert load_content(format_columns(status=CLASSES, v=FLAGS, u=MEASUREMENTS)).target == "status"
    assert load_content(format_columns(x=FLAGS, y=FLAGS, color=CLASSES)).target == "color"


def test_two_class_names_are_ambiguous(get_error_message):
    content = format_columns(u=MEASUREMENTS, label=CLASSES, target=FLAGS)
    assert "could each be" in get_error_message(content)
    assert "could each be" in get_error_message("class,u,class\na,1,x\nb,2,y\n")


def test_continuous_class_is_rejected_with_candidates(load_content, get_error_message):
    content = format_columns(has_header=False, c=CLASSES, u=MEASUREMENTS)
    message = get_error_message(content)
    assert "column 2, looks continuous" in message
    assert "--target 1" in message
    assert load_content(content, target=1).class_names == ("a", "b")
    assert "looks continuous" in get_error_message(content, target=2)
    assert len(load_content(content, target=2, nominal=2).class_names) == ROW_COUNT


def test_headerless_class_with_missing_cells_is_ambiguous(load_content, get_error_message):
    content = format_columns(has_header=False, c=CLASSES, u=FLAGS, v=["?", *"yn" * 11, "y"])
    assert "--target 1" in get_error_message(content)
    assert load_content(content, target=3).n_samples == ROW_COUNT - 1


def test_headerless_text_column_before_many_numbers_is_ambiguous(get_error_message):
    content = format_columns(has_header=False, c=CLASSES, u=MEASUREMENTS, v=list(range(12)) * 2)
    assert "--target 1" in get_error_message(content)


@pytest.mark.parametrize(
    "rows", ["L,5,2\nR,2,1\n", "0,5,2\n1,2,1\n", "e,0.5,u\np,1.5,v\ne,2.5,u\n"]
)
def test_first_and_last_column_are_ambiguous(load_content, get_error_message, rows):
    assert "--target 1 or --target 3" in get_error_message(rows * 6)
    assert load_content(rows * 6, target="first").target == "col1"
    assert load_content(rows * 6, target="last").target == "col3"


@pytest.mark.parametrize(
    ("first", "last"), [(FLAGS, CLASSES), (MEASUREMENTS, FLAGS), (["?", *CLASSES[1:]], FLAGS)]
)
def test_cells_show_that_the_last_column_is_the_class(load_content, first, last):
    table = load_content(format_columns(has_header=False, a=first, u=MEASUREMENTS, b=last))
    assert (table.target, table.notes) == ("col3", ())


def test_tiny_table_is_ambiguous_too(get_error_message):
    assert "--target 1 or --target 3" in get_error_message("0,0,0\n0,1,1\n1,0,1\n1,1,0\n")


def test_only_column_of_positive_and_negative_is_the_class(load_content, get_error_message):
    table = load_content("a,x,P\nb,y,N\na,y,P\nb,x,N\n")
    assert table.target == "col3"
    assert "--target first" in table.notes[0].command_line
    assert "--target 1 or --target 3" in get_error_message("a,N,P\nb,P,N\na,P,P\nb,N,N\n")


def test_leading_class_with_a_rare_value_is_ambiguous(get_error_message):
    content = format_columns(has_header=False, a=[*range(11), *[0] * 13], b=FLAGS)
    assert "--target 1 or --target 2" in get_error_message(content)


@pytest.mark.parametrize(
    "values",
    [
        np.random.default_rng(0).integers(18, 80, 2000),
        np.random.default_rng(0).triangular(0, 12, 25, 2000).astype(int),
    ],
)
def test_whole_numbers_without_gaps_can_be_continuous(get_error_message, values):
    assert "looks continuous" in get_error_message(format_columns(u=[0, 1] * 1000, target=values))


def test_many_class_codes_are_not_continuous(load_content):
    codes = np.random.default_rng(0).integers(1, 61, 2000)
    assert len(load_content(format_columns(u=[0, 1] * 1000, target=codes)).class_names) == 60


@pytest.mark.parametrize(("first", "second"), [("species", "target"), ("class_a", "class_b")])
def test_second_class_column_gets_a_note(load_content, first, second):
    [note] = load_content(f"x,{first},{second}\n" + "1,0,1\n2,1,0\n" * 3).notes
    assert f"named like the class, from column 2 ('{first}')" in note


def test_coordinate_is_not_a_second_class_column(load_content):
    assert load_content(format_columns(x=MEASUREMENTS, y=MEASUREMENTS, target=CLASSES)).notes == ()


def test_rare_text_among_numeric_labels_gets_a_note(load_content):
    [note] = load_content("x,class\n" + "1,0\n2,1\n" * 20 + "3,tbd\n").notes
    assert note.startswith("line 42, column 2 ('class'): 'tbd' counts as a class")


def test_multi_label_table_needs_a_target(load_content, get_error_message):
    content = format_columns(u=MEASUREMENTS, label1=FLAGS, label2=CLASSES, label3=FLAGS)
    assert "--target 2 --ignore 2-4" in get_error_message(content)
    assert load_content(content, target=3, ignore="2-4").names == ("u",)
    assert "named like the class" in load_content(content, target=3).notes[0]


def test_integer_measurements_are_not_classes(load_content, get_error_message):
    measurements = np.random.default_rng(0).normal(150, 60, 600).round().astype(int)
    content = format_columns(u=[0, 1] * 300, target=measurements)
    assert "looks continuous" in get_error_message(content)
    content = format_columns(u=[0, 1] * 100, age=list(range(20, 60)) * 5)
    assert "40 different numbers" in get_error_message(content)
    assert len(load_content(content, target="age").class_names) == 40


def test_fractions_are_classes_only_by_option(load_content, get_error_message):
    content = format_columns(u=[0, 1] * 10, iron=[0, 0.11, 0.24, 0.26] * 5)
    assert "4 different numbers" in get_error_message(content)
    assert len(load_content(content, target="iron").class_names) == 4


def test_unique_names_are_not_classes(get_error_message):
    assert "--target c" in get_error_message(format_columns(c=FLAGS[:8], person=list("stuvwxyz")))


def test_classes_may_have_units(load_content):
    assert load_content("u,dose\n1,0.5 mg\n2,1.5 mg\n").class_names == ("0.5 mg", "1.5 mg")
