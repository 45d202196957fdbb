"""Users' measures and granulations on the command line, and `nrsref check`."""

import json
import shlex

import pytest

from nrsref.oracle.form_comparison import compare_forms

MODULE_SOURCE = """
import numpy as np
import nrsref

PARAMETERS = {"span": nrsref.parameter(0.2, minimum=0, grid=[0.1, 0.9], help="50% of the box")}

def compute_box(table, subset, rows, span):
    return np.all([table.gaps(rows, a) <= span for a in subset], axis=0)

def find_box(table, subset, span):
    return [np.flatnonzero(row) for row in compute_box(table, subset, table.samples, span)]

def make_box(fast):
    return nrsref.granulation(fast=fast, parameters=PARAMETERS)(find_box)

box = make_box(compute_box)
set_box = make_box(None)
union = make_box(
    lambda table, subset, rows, span: np.any([table.gaps(rows, a) <= span for a in subset], axis=0)
)
all_rows = make_box(
    lambda table, subset, rows, span: compute_box(table, subset, table.samples, span)
)
fixed_span = make_box(lambda table, subset, rows, span: compute_box(table, subset, rows, 0.2))
broken = nrsref.granulation(fast=lambda table, subset, rows: 1 / 0)(lambda table, subset: 1 / 0)

@nrsref.measure(better="lower", inputs="counts", parameters={"price": 0.0, "data": True})
def gini(counts, labels, subsets, price, data):
    shares = counts / counts.sum(axis=2, keepdims=True)
    return (1 - (shares**2).sum(axis=2)).mean(axis=1) + [price * len(B) for B in subsets]

@nrsref.measure(better="lower", inputs="counts")
def first_gini(counts, labels):
    shares = counts[0] / counts[0].sum(axis=1, keepdims=True)
    return np.full(len(counts), (1 - (shares**2).sum(axis=1)).mean())

clash = nrsref.measure(better="lower", parameters={"json": 1})(lambda granules, classes, json: 0)
"""
PLUGIN_ARGUMENTS = shlex.split(
    "--method cli_plugins:gini --price 0.01 --granulation cli_plugins:box --span 0.1"
)


@pytest.fixture(autouse=True)
def write_module(tmp_path, monkeypatch):
    (tmp_path / "cli_plugins.py").write_text(MODULE_SOURCE)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.chdir(tmp_path)


def test_declared_parameters_are_flags(run_cli):
    trace = json.loads(run_cli("select", "iris", "--no-data", *PLUGIN_ARGUMENTS, "--json").stdout)
    expected = {"granulation": "cli_plugins:box", "span": 0.1, "price": 0.01, "data": False}
    assert trace["parameters"].items() >= expected.items()


def test_help_lists_the_declared_parameters(run_cli, capsys):
    with pytest.raises(SystemExit):
        run_cli("select", "--granulation=cli_plugins:box", "--help")
    assert "50% of the box (default: 0.2)" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--span 0.1", "unrecognized arguments: --span"),
        ("--granulation cli_plugins:box --span -1", "span must be a finite number, 0 or more"),
        ("--granulation cli_plugins:gini", "is not a granulation"),
        ("--method cli_plugins:box", "it is a granulation, so use --granulation cli_plugins:box"),
        ("--granulation cli_plugins:broken", "ZeroDivisionError"),
        ("--method cli_plugins:clash", "--json, which `nrsref select` already has"),
    ],
)
def test_bad_plugin_or_value_is_refused(run_cli, arguments, message):
    result = run_cli("select", "iris", *arguments.split())
    assert result.status == 2
    assert message in result.stderr


@pytest.mark.parametrize(
    "command",
    [
        "explain iris",
        "evaluate iris --folds 2 --classifiers knn",
        "stability iris --folds 2",
        "noise iris --folds 2 --classifiers knn",
        "compare iris --folds 2 --classifiers knn --baselines none --no-cache",
        "reducts iris",
        "golden make bonje-example",
    ],
)
def test_every_command_takes_plugins(run_cli, command):
    result = run_cli(*command.split(), *PLUGIN_ARGUMENTS)
    assert result.status == 0, result.stderr
    failure = run_cli(*command.split(), *PLUGIN_ARGUMENTS, "--span", "-1")
    assert "span must be" in failure.stderr


def test_tune_uses_the_declared_grid_and_prints_a_command_that_runs(run_cli):
    arguments = "iris --method nrs --granulation cli_plugins:box --folds 2 --classifiers knn"
    command = run_cli("tune", *arguments.split()).stdout.splitlines()[-1]
    assert command == "nrsref select iris --method nrs --granulation cli_plugins:box --span 0.1"
    assert run_cli(*shlex.split(command)[1:]).status == 0


@pytest.mark.parametrize("names", ["cli_plugins:box", "hangi cli_plugins:gini"])
def test_check_accepts_forms_that_agree(run_cli, names):
    result = run_cli("check", *names.split(), "--examples", 8)
    assert result.status == 0
    assert result.stdout.startswith("The two forms agree on")


def test_check_prints_a_shrunk_disagreement(run_cli):
    result = run_cli("check", "cli_plugins:union")
    assert result.status == 1
    lines = result.stdout.splitlines()
    assert lines[0].endswith("for the subset [0, 1].")
    assert lines[1:3] == ["  set form:   0", "  numpy form: 1"]
    assert len(lines[5:]) <= 3


@pytest.mark.parametrize(
    ("names", "expected_text"),
    [
        (["cli_plugins:all_rows"], "whether they fail"),
        (["cli_plugins:fixed_span"], "the membership of sample"),
        (["hangi", "cli_plugins:first_gini"], "the score of the subset"),
    ],
)
def test_check_covers_blocks_parameters_and_batches(names, expected_text):
    assert expected_text in compare_forms(*names, table_count=40).disagreement.quantity


@pytest.mark.parametrize(
    ("names", "message"),
    [
        ("cli_plugins:set_box", "has only one form"),
        ("cli_plugins:gini", "has only one form"),
        ("cli_plugins:find_box", "must be decorated"),
        ("cli_plugins:box hangi", "must be two granulations"),
        ("cli_plugins:broken", "both forms fail on every table"),
    ],
)
def test_check_refuses_what_it_cannot_compare(run_cli, names, message):
    result = run_cli("check", *names.split(), "--examples", 1)
    assert result.status == 2
    assert message in result.stderr
