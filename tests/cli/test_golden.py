"""`nrsref golden`."""

import io
import json
import sys
from pathlib import Path

import pytest
from oracle.bundled import SMALL_VECTORS, VECTORS_BY_ID

from nrsref import InputError
from nrsref.oracle import load_vectors, open_vector

pytestmark = pytest.mark.usefixtures("empty_directory")

TABLE_TEXT = "width,color,kind\n0.10,red,a\n0.4,,b\n1e-7,blue,a\n0.9,red,b\n"
MEASURE_SOURCE = """
import nrsref

@nrsref.measure(better="lower")
def count_members(granules, classes):
    return sum(map(len, granules.values()))
"""
VECTOR_TEXT = VECTORS_BY_ID["on-the-radius-1"].to_json()


@pytest.fixture
def empty_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_list_filters_by_method_and_tag(run_cli):
    result = run_cli(
        "golden", "list", "--method", "vpnrs", "--tag", "on-alpha", "--without", "large"
    )
    expected_ids = [
        vector.id
        for vector in SMALL_VECTORS
        if vector.method == "vpnrs" and "on-alpha" in vector.tags
    ]
    assert [line.split()[0] for line in result.stdout.splitlines()] == sorted(expected_ids) != []
    assert len(run_cli("golden").stdout.splitlines()) == 695
    all_lines = run_cli("golden", "list", "--vector-set", 2).stdout.splitlines()
    assert len(all_lines) == len(VECTORS_BY_ID)


def test_export_copies_bytes_and_keeps_edited_file(run_cli):
    arguments = ["golden", "export", "output", "--vector", "on-the-radius-1"]
    assert run_cli(*arguments).status == 0
    assert run_cli(*arguments).status == 0
    assert Path("output/nrs/on-the-radius-1.json").read_text() == VECTOR_TEXT
    assert [vector.id for vector in load_vectors(paths="output")] == ["on-the-radius-1"]

    example_path = Path("output/example.c")
    example_path.write_text("edited")
    assert run_cli(*arguments).status == 2
    assert example_path.read_text() == "edited"
    assert run_cli(*arguments, "--force").status == 0
    assert "int main" in example_path.read_text()


def test_check_detects_stale_vector_and_update_rewrites_it(run_cli):
    Path("vector.json").write_text(VECTOR_TEXT.replace('"selected": []', '"selected": [0]'))
    assert run_cli("golden", "check", "--vector", "vector.json").status == 1
    assert run_cli("golden", "check", "--vector", "vector.json", "--update").status == 0
    assert Path("vector.json").read_text() == VECTOR_TEXT


def test_make_writes_table_as_decimal_strings(run_cli):
    Path("table.csv").write_text(TABLE_TEXT)
    result = run_cli("golden", "make", "table.csv", "--method", "mrmr", "--radius", "0.30")
    vector = json.loads(result.stdout)
    assert vector["rows"] == [["0.1", "red"], ["0.4", None], ["0.0000001", "blue"], ["0.9", "red"]]
    assert (vector["id"], vector["names"]) == ("mrmr-table", ["width", "color"])
    assert (vector["parameters"]["radius"], vector["parameters"]["max_features"]) == ("0.3", 2)


def test_make_does_not_overwrite_its_input(run_cli):
    Path("table.csv").write_text(TABLE_TEXT)
    assert run_cli("golden", "make", "table.csv", "--output", "table.csv").status == 2
    assert Path("table.csv").read_text() == TABLE_TEXT


def test_answer_reads_output_of_cases(run_cli, monkeypatch):
    line = run_cli("golden", "cases", "--vector", "nrs-xor").stdout
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(f"{line}[]\n".encode())))
    result = run_cli("golden", "answer", "--engine", "reference")
    assert json.loads(result.stdout) == {"id": "nrs-xor", **VECTORS_BY_ID["nrs-xor"].expected}
    assert result.status == 2
    assert "line 2 is not a case" in result.stderr


def test_vector_imports_method_only_if_user_names_it(run_cli, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    Path("table.csv").write_text(TABLE_TEXT)
    Path("golden_measure.py").write_text(MEASURE_SOURCE)
    method = "golden_measure:count_members"
    result = run_cli("golden", "make", "table.csv", "--method", method, "--output", "vector.json")
    assert result.status == 0
    del sys.modules["golden_measure"]

    with pytest.raises(InputError, match="would import Python code"):
        open_vector("vector.json")
    for profile in ("exact", "float"):
        result = run_cli("golden", "check", "--vector", "vector.json", "--profile", profile)
        assert result.status == 2
        assert "name it with --method" in result.stderr
    assert "golden_measure" not in sys.modules
    assert open_vector("vector.json", method)[1]["method"] == method
    assert {vector.method for vector in load_vectors([method])} == {method}
