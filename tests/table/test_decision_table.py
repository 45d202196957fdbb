import pickle
import subprocess
import sys

import pytest
from readers.samples import get_rows

from nrsref import InputError, load
from nrsref.errors import ErrorKind


@pytest.fixture
def table():
    rows = [["id", "size", "color", "class"]]
    rows += [["p", 1, "red", "a"], ["q", None, "blue", "b"], ["r", 3, "red", "c"]]
    return load(rows)


def test_from_arrays_works_although_the_package_imports_no_reader():
    code = (
        "import sys; from nrsref import DecisionTable\n"
        "assert 'nrsref.readers' not in sys.modules\n"
        "assert DecisionTable.from_arrays([[1], [2]], [0, 1]).names == ('x0',)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_take_reindexes_classes_and_sample_names(table):
    subset = table.take([2, 0])
    assert get_rows(subset) == [[3, "red", "c"], [1, "red", "a"]]
    assert (subset.class_names, subset.sample_names) == (("a", "c"), ("r", "p"))
    assert subset.origin.row_indices.tolist() == [2, 0]


def test_drop_incomplete_rows(table):
    complete = table.drop_incomplete_rows()
    assert complete.sample_names == ("p", "r")
    assert complete.drop_incomplete_rows() is complete


def test_drop_incomplete_rows_requires_two_classes(table):
    with pytest.raises(InputError, match='missing="value"') as exception_info:
        table.take([0, 1]).drop_incomplete_rows()
    assert exception_info.value.parameter == "missing"
    assert "--missing value" in exception_info.value.command_line


def test_feature_index_by_name_or_index(table):
    assert (table.get_feature_index("color"), table.get_feature_index(1)) == (1, 1)


@pytest.mark.parametrize("feature", ["class", 2, -1])
def test_unknown_feature_is_rejected(table, feature):
    with pytest.raises(InputError) as exception_info:
        table.get_feature_index(feature)
    assert exception_info.value.kind is ErrorKind.UNKNOWN_NAME


def test_pickling_preserves_the_cells():
    table = load("voting")
    assert get_rows(pickle.loads(pickle.dumps(table))) == get_rows(table)


def test_pickling_preserves_both_spellings_of_a_note(table):
    [note] = pickle.loads(pickle.dumps(table)).notes
    assert (note, note.command_line) == (table.notes[0], table.notes[0].command_line)
    assert "--id none" in note.command_line
