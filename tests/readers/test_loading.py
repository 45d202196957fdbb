"""The signature of `load`, its options, and its errors."""

import gzip
import inspect
import subprocess
import sys

import pytest
from readers.samples import VALID_CSV

from nrsref import InputError, load
from nrsref.errors import ErrorKind
from nrsref.readers import READING_OPTION_SPECS, get_bundled_tables


def test_signature_matches_the_option_specs():
    defaults = {
        name: parameter.default
        for name, parameter in inspect.signature(load).parameters.items()
        if parameter.kind is parameter.KEYWORD_ONLY
    }
    assert defaults == {name: spec.default for name, spec in READING_OPTION_SPECS.items()}


def test_none_selects_the_default_of_every_option():
    assert load("iris", **dict.fromkeys(READING_OPTION_SPECS)).n_features == 4


@pytest.mark.parametrize(
    ("content", "expected_message"),
    [
        ("", "is empty"),
        (" \n\n", "is empty"),
        ("\ufeff", "is empty"),
        (",,\n,,\n", "is empty"),
        ("a,b,class\n", "no rows of data"),
        ("a,b,class\n1,2,x\n", "only one row"),
        ("1,2,x\n", "only one row"),
        ("a,b,class\n1,2,x\n3,4,x\n", "only one class, 'x'"),
        ("a,b,class\n1,2,yes\n3,4,Yes\n", "only one class"),
        ("a,b,class\n1,2,\n3,4,\n", "is empty"),
        ("class\nx\ny\n", "only one column"),
        (VALID_CSV + "7,y\n", "line 5: 2 cells, where the other rows have 3"),
        (VALID_CSV + "7\n", "line 5: 1 cell,"),
        (VALID_CSV + "7,8,9,y\n", "line 5: 4 cells"),
        (VALID_CSV + "stop\n7,8,y\n", "line 5: 1 cell,"),
        ("a,b,class\n1,2\n3,4,y\n5,6,x\n", "line 2: 2 cells"),
        ("a,b,class\n1,2,3,x\n3,4,y\n", "line 2: 4 cells"),
        ("a,b,class\n1,2,x\n3,4\n", "line 3: 2 cells"),
        ("a,b,class\n1,2,x\n3,4,5,y\n", "line 3: 4 cells"),
        ("1,x\n3,4,y\n5,6,x\n", "line 1: 2 cells"),
        ("a,b,c,class\n1,2,x\n3,4,y\n", "line 1: 4 cells"),
        ("a,b,c,class\n1,5,2,5,3,5,x\n3,5,4,5,5,5,y\n", "line 1: 4 cells"),
        (VALID_CSV + "7,-inf,y\n", "line 5, column 2 ('b'): '-inf' is infinite"),
        (VALID_CSV + "1e999,8,y\n", "line 5, column 1 ('a'): '1e999' is infinite"),
        ("a,class\n1,0.11\n2,0.52\n3,0.93\n", "looks continuous"),
        (VALID_CSV + '7,8,"y\n9,10,x\n', "line 5: a quote opens"),
        (VALID_CSV + '7,8,"y\n9,10,x"\n', "line 5: a quote opens"),
        (gzip.compress(VALID_CSV.encode(), mtime=0)[:-9], "damaged"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "is not text"),
        ("<!DOCTYPE html>\n<html>", "web page"),
        ("version https://git-lfs.github.com/spec/v1\n", "Git LFS"),
        ('[{"a": 1, "class": "x"}]', "JSON"),
    ],
)
def test_invalid_content_raises_one_line_with_the_location(get_error, content, expected_message):
    error = get_error(content)
    assert expected_message in error.command_line
    assert "table.csv" in error.command_line
    assert "\n" not in error.command_line
    assert error.kind is ErrorKind.INVALID_DATA


@pytest.mark.parametrize(
    ("options", "expected_message", "expected_parameter"),
    [
        ({"target": "clas"}, "did you mean 'class'", "target"),
        ({"target": 0}, "numbered 1 to 3", "target"),
        ({"ignore": "2-999999999999"}, "numbered 1 to 3", "ignore"),
        ({"target": "1-2"}, "takes one column", "target"),
        ({"ignore": "1"}, "col1 for the number, or col2", "ignore"),
        ({"ignore": "1-2"}, "no feature", None),
        ({"ignore": 1.5}, "a name or a number", "ignore"),
        ({"id": 3, "target": 3}, "names the class", "id"),
        ({"skip_lines": "x"}, "numbers from 1", "skip_lines"),
        ({"separator": "ab"}, "one character", "separator"),
        ({"decimal": "dot"}, "point, comma", "decimal"),
        ({"header": 0}, "true or false", "header"),
        ({"encoding": 8}, "a string", "encoding"),
        ({"input_format": "json"}, "csv, arff, libsvm, mat, excel", "input_format"),
        ({"target": 1, "y": [0, 1]}, "not both", "target"),
        ({"taget": 1}, "no option 'taget'", "taget"),
    ],
)
def test_invalid_option_is_named(get_error, options, expected_message, expected_parameter):
    error = get_error("a,1,class\n1,2,x\n6,7,y\n", **options)
    assert expected_message in error.command_line
    assert error.parameter == expected_parameter


def test_ambiguity_names_its_option_in_both_spellings(get_error):
    error = get_error("x;class\n1,234;a\n2,500;b\n")
    assert (error.kind, error.parameter) == (ErrorKind.AMBIGUOUS_DATA, "decimal")
    assert str(error).endswith('use decimal="comma" or decimal="point"')
    assert error.command_line.endswith("use --decimal comma or --decimal point")


def test_note_names_its_option_in_both_spellings(load_content):
    [note] = load_content("id,x,class\np,1,a\nq,2,b\n").notes
    assert note.endswith('(id="none" keeps it)')
    assert note.command_line.endswith("(--id none keeps it)")


def test_loaded_table_is_returned_and_takes_no_options():
    table = load("iris")
    assert load(table) is table
    with pytest.raises(InputError, match="already loaded"):
        load(table, ignore=1)


def test_csv_imports_no_heavy_package():
    code = "import sys, nrsref; nrsref.load('-'); print(*sys.modules)"
    data = get_bundled_tables()["wine"].path.read_bytes()
    process = subprocess.run(
        [sys.executable, "-c", code], input=data, capture_output=True, check=True
    )
    heavy = {"scipy", "sklearn", "pandas", "polars", "h5py", "python_calamine", "rich", "textual"}
    assert not heavy & set(process.stdout.decode().split())
