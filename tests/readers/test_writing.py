"""A reduced table keeps its values, round-trips, and never overwrites the input."""

import csv
import os
import shlex
from dataclasses import replace
from pathlib import Path

import pytest
from readers.samples import get_rows

from nrsref import DecisionTable, InputError, load
from nrsref.readers import check_output, write_reduced_table

CONTENT = "id,a,b,c,class\np,1.10,u,12345678901234567890,x\nq,?,v,1e-3,y\nr,.5,,007,x\n"
RELEASED_DIRECTORY = Path(__file__).with_name("released")


@pytest.fixture
def output_path(tmp_path):
    return tmp_path / "out.csv"


def test_cells_keep_their_original_digits(load_content, output_path):
    assert write_reduced_table(load_content(CONTENT), [2, 0], output_path) is None
    expected = "id,c,a,class\np,12345678901234567890,1.10,x\nq,1e-3,,y\nr,007,.5,x\n"
    assert output_path.read_text() == expected


def test_row_subset_keeps_its_digits_unless_the_values_change(load_content, output_path):
    table = load_content(CONTENT).take([2, 1])
    write_reduced_table(table, [2], output_path)
    assert output_path.read_text() == "id,c,class\nr,007,x\nq,1e-3,y\n"
    write_reduced_table(replace(table, values=table.values * 2), [2], output_path)
    assert load(output_path).get_column(0) == (14, 0.002)


@pytest.mark.parametrize("file_name", ["out.csv", "out.tsv", "out.arff", "out.CSV.gz", "out"])
@pytest.mark.parametrize(
    ("content", "options"),
    [
        (CONTENT, {}),
        ("a;b;class\n1,5;1.234,5;x\n2,5;-9;y\n", {"na": "-9"}),
        ("a,b,class\n1,1,x\n2,2,y\n3,,y\n", {"nominal": "a,b"}),
        ("1,0.5,7\n2,0.7,8\n", {"target": 1}),
        ("k,a,class\n7,0.5,x\n7,0.7,y\n", {"id": "k"}),
        ('"#a","b;""c",class\n"# 1",\'t,=1+1\n"x\ny",@home,-z\n', {}),
    ],
)
def test_output_round_trips(load_content, tmp_path, file_name, content, options):
    table = load_content(content, **options)
    assert write_reduced_table(table, range(table.n_features), tmp_path / file_name) is None
    loaded = load(tmp_path / file_name)
    assert get_rows(loaded) == get_rows(table)
    assert (loaded.names, loaded.kinds, loaded.target) == (table.names, table.kinds, table.target)
    assert loaded.sample_names == table.sample_names


@pytest.mark.parametrize("file_name", ["reduced.csv", "reduced.tsv", "reduced.arff"])
def test_released_file_loads_and_is_reproduced(tmp_path, file_name):
    released_path = RELEASED_DIRECTORY / file_name
    table = load(released_path)
    assert (table.names, table.sample_names) == (("size", "code", "note"), ("p", "q", "r", "s"))
    assert get_rows(table) == [
        [1.1, "1", "=a, b", "x"],
        [None, "2", "it's", "y"],
        [0.002, "1", "it's", "z"],
        [7, "2", None, "w"],
    ]
    write_reduced_table(table, range(3), tmp_path / file_name)
    assert (tmp_path / file_name).read_bytes() == released_path.read_bytes()


def test_note_gives_the_options_that_a_round_trip_needs(load_content, output_path):
    note = write_reduced_table(load_content(CONTENT, id="none"), [0, 1], output_path)
    assert shlex.split(note.command_line)[-3:] == ["give", "--id", "none"]
    assert note.endswith('give id="none"')


def test_spreadsheet_formulas_are_escaped(output_path):
    rows = [["=SUM(A1)", -1.5], ["@x", 2], ["+cmd|' /C calc'!A0", 3]]
    table = DecisionTable.from_arrays(rows, ["-1", "+1", "-1"], names=["=a", "-b"])
    assert write_reduced_table(table, [0, 1], output_path) is None
    assert list(csv.reader(output_path.read_text().splitlines())) == [
        ["'=a", "'-b", "class"],
        ["'=SUM(A1)", "-1.5", "-1"],
        ["'@x", "2", "+1"],
        ["'+cmd|' /C calc'!A0", "3", "-1"],
    ]


def test_empty_selection_writes_the_sample_names_and_the_class(load_content, output_path):
    write_reduced_table(load_content(CONTENT), [], output_path)
    assert output_path.read_text() == "id,class\np,x\nq,y\nr,x\n"


def test_input_is_never_overwritten(load_content, tmp_path):
    table = load_content(CONTENT)
    input_path = tmp_path / "table.csv"
    os.symlink(input_path, tmp_path / "soft.csv")
    os.link(input_path, tmp_path / "hard.csv")
    for name in ("table.csv", "soft.csv", "hard.csv", f"../{tmp_path.name}/table.csv"):
        with pytest.raises(InputError, match="is the input"):
            write_reduced_table(table, [0], tmp_path / name)
    with input_path.open() as stream, pytest.raises(InputError, match="is the input"):
        write_reduced_table(load(stream), [0], input_path)
    assert input_path.read_text() == CONTENT


@pytest.mark.parametrize(
    ("path", "expected_message"),
    [("no/out.csv", "does not exist"), (".", "is a directory"), ("o.xlsx", r"is \.csv")],
)
def test_check_output_rejects_an_invalid_path(load_content, tmp_path, path, expected_message):
    with pytest.raises(InputError, match=expected_message):
        check_output(load_content(CONTENT), tmp_path / path)
