import argparse
import json
from pathlib import Path

import pytest

from nrsref.cli.data import add_data_arguments, get_reading_options
from nrsref.readers import READING_OPTION_SPECS, format_load_arguments

RELEASED_DIRECTORY = Path(__file__).with_name("released")


@pytest.fixture
def table_path(tmp_path):
    path = tmp_path / "table.csv"
    path.write_text("id,[/b]\x1b[2J,z,class\np,1.5,u,x\nq,,v,y\nr,2,v,\n")
    return path


def test_catalog_lists_the_bundled_tables(run_cli):
    result = run_cli("info")
    assert result.status == 0
    assert ["wine", "178", "13", "3"] in [line.split()[:4] for line in result.stdout.splitlines()]


def test_text_shows_every_column_escaped(run_cli, table_path):
    result = run_cli("info", table_path)
    assert result.status == 0
    rows = [line.split() for line in result.stdout.splitlines()]
    assert ["2", "0", r"[/b]\x1b[2J", "numeric", "1", "1", "1.5", "to", "1.5"] in rows
    assert ["3", "1", "z", "nominal", "0", "2", "u,", "v"] in rows


def test_json_reports_excluded_columns_and_rows(run_cli, table_path):
    result = run_cli("info", table_path, "--json", "--ignore", "z")
    assert result.status == 0
    report = json.loads(result.stdout)
    assert [column["name"] for column in report["set_aside"]] == ["id", "z"]
    assert (report["samples"], report["rows_without_class"]) == (2, 1)


def test_long_name_is_truncated_only_in_text(run_cli, tmp_path):
    name = "n" * 5000
    path = tmp_path / "table.csv"
    path.write_text(f"{name},b,class\n1,2,x\n3,4,y\n")
    assert max(map(len, run_cli("info", path).stdout.splitlines()[1:])) < 200
    assert json.loads(run_cli("info", path, "--json").stdout)["features"][0]["name"] == name


def test_error_names_the_flag(run_cli, table_path):
    result = run_cli("info", table_path, "--target", "clas")
    assert (result.status, result.stdout) == (2, "")
    assert "--target: no column is named 'clas'" in result.stderr


@pytest.mark.parametrize(
    ("arguments", "file_name"),
    [
        (["--json"], "info-catalog.json"),
        (["info-input.csv", "--json"], "info-table.json"),
        (["info-input.csv"], "info-table.txt"),
    ],
)
def test_output_equals_the_released_one(run_cli, monkeypatch, arguments, file_name):
    monkeypatch.chdir(RELEASED_DIRECTORY)
    assert run_cli("info", *arguments).stdout == Path(file_name).read_text()


def test_every_reading_option_round_trips_through_the_command_line():
    options = {
        "target": "kind",
        "ignore": ["2-4", "-x"],
        "nominal": ["a,b"],
        "id": "none",
        "labels": "-y.cls",
        "date_order": "dmy",
        "groups": "subject",
        "split_copies": True,
        "header": False,
        "transpose": True,
        "separator": "tab",
        "decimal": "comma",
        "encoding": "gbk",
        "skip_lines": ["1-3"],
        "na": ["-999"],
        "case": "keep",
        "sheet": "2",
        "input_format": "csv",
    }
    assert options.keys() == READING_OPTION_SPECS.keys()
    parser = argparse.ArgumentParser()
    add_data_arguments(parser)
    args = parser.parse_args(["iris", *format_load_arguments(options)])
    assert get_reading_options(args) == options
    assert get_reading_options(parser.parse_args(["iris"])) == {}
