"""Behavior that evaluate, tune, stability, noise and compare share."""

import json
import shlex
from pathlib import Path

import pytest

from nrsref.readers import get_bundled_tables

RELEASED_DIRECTORY = Path(__file__).parent / "released"
QUICK_FLAGS = "--folds 2 --classifiers tree"
# This prefers impure granules, so it selects sepal width: the worst feature of iris.
MEASURE_SOURCE = """
import nrsref

@nrsref.measure(better="higher")
def score_impurity(granules, classes):
    if all(len(granule) == len(granules) for granule in granules.values()):
        return 0  # The empty subset.
    return sum(not any(granule <= D for D in classes) for granule in granules.values())
"""


@pytest.fixture(autouse=True)
def change_directory(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    ("command", "file_name", "signature"),
    [
        ("tune iris --radii 0.1,0.2 --optimistic", "curve.png", b"\x89PNG"),
        ("tune iris --method vpnrs --radii 0.1,0.2 --alphas 0.9,1", "map.pdf", b"%PDF"),
        ("tune iris --radius 0.2 --grid metric=3,chebyshev", "metrics.png", b"\x89PNG"),
        ("noise iris --levels 0,0.1", "noise.SVG", b"<?xml"),
    ],
)
def test_figure_has_the_format_of_its_suffix(run_cli, command, file_name, signature):
    assert run_cli(*shlex.split(f"{command} {QUICK_FLAGS} --plot {file_name}")).status == 0
    assert Path(file_name).read_bytes().startswith(signature)


@pytest.mark.parametrize("command", ["tune iris --radii 0.1,0.2", "noise iris --levels 0"])
def test_existing_figure_is_replaced_only_with_force(run_cli, command):
    Path("figure.svg").write_text("old")
    arguments = shlex.split(f"{command} {QUICK_FLAGS} --plot figure.svg")
    status, stdout, stderr = run_cli(*arguments)
    assert (status, stdout, Path("figure.svg").read_text()) == (2, "", "old")
    assert "--force" in stderr
    assert run_cli(*arguments, "--force").status == 0
    assert "<svg" in Path("figure.svg").read_text()


def test_printed_command_runs_for_a_file_name_with_a_dash(run_cli):
    Path("-dash.csv").write_bytes(get_bundled_tables()["iris"].path.read_bytes())
    stdout = run_cli(*shlex.split(f"tune --radii 0.2 {QUICK_FLAGS} -- -dash.csv")).stdout
    assert run_cli(*shlex.split(stdout.splitlines()[-1])[1:]).status == 0


@pytest.fixture
def run_with_custom_measure(run_cli, monkeypatch, tmp_path):
    """Return a function that runs a command with `MEASURE_SOURCE`, and returns its output."""
    Path("impurity_measure.py").write_text(MEASURE_SOURCE)
    monkeypatch.syspath_prepend(tmp_path)

    def run_command(command):
        flags = "--max-features 1 --method impurity_measure:score_impurity"
        status, stdout, _ = run_cli(*shlex.split(f"{command} {flags}"))
        assert status == 0
        return stdout

    return run_command


@pytest.mark.parametrize(
    ("command", "get_names"),
    [
        (f"evaluate iris {QUICK_FLAGS}", lambda data: data["stability"]["names"]),
        (f"tune iris --radii 0.1,0.15 {QUICK_FLAGS}", lambda data: data["names"]),
        ("stability iris --folds 2", lambda data: data["names"]),
        (
            f"noise iris --levels 0.01 {QUICK_FLAGS}",
            lambda data: data["levels"][0]["stability"]["names"],
        ),
    ],
    ids=["evaluate", "tune", "stability", "noise"],
)
def test_custom_measure_decides_the_selection(run_with_custom_measure, command, get_names):
    data = json.loads(run_with_custom_measure(f"{command} --json"))
    assert get_names(data) == ["sepal_width"]
    expected_text = "sepal_width" if command.startswith("stability") else "measure:score_impurity"
    assert expected_text in run_with_custom_measure(command)


def test_custom_measure_is_compared(run_with_custom_measure):
    command = f"compare iris --baselines anova {QUICK_FLAGS} --cache cells"
    results = json.loads(run_with_custom_measure(f"{command} --json"))["tables"]["iris"]["results"]
    assert results["impurity_measure:score_impurity"]["accuracy"] < 0.6
    assert results["anova"]["accuracy"] > 0.9
    latex = run_with_custom_measure(f"{command} --format latex").replace(r"\allowbreak{}", "")
    assert r"table & impurity\_measure:score\_impurity & anova" in latex


@pytest.mark.parametrize(
    ("file_name", "command"),
    [
        ("evaluation.json", f"evaluate iris --radii 0.1,0.2 --optimistic {QUICK_FLAGS}"),
        ("tuning.json", f"tune iris --radii 0.3,0.4 --optimistic {QUICK_FLAGS}"),
        ("stability.json", "stability iris --folds 3"),
        ("noise.json", f"noise iris --levels 0,0.1 {QUICK_FLAGS}"),
    ],
)
def test_json_equals_the_released_output(run_cli, file_name, command):
    expected = json.loads((RELEASED_DIRECTORY / file_name).read_bytes())
    actual = json.loads(run_cli(*shlex.split(command), "--method=hangi", "--json").stdout)
    if actual.get("tuning"):
        # The release tuned with the default classifiers, whatever --classifiers was.
        other_command = command.removesuffix(" --classifiers tree")
        other = json.loads(run_cli(*shlex.split(other_command), "--method=hangi", "--json").stdout)
        actual |= {key: other[key] for key in ("settings", "stability")}
    assert actual == expected


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("tune iris --plot curve.gif", ".png, .svg or .pdf"),
        ("tune iris --plot absent/curve.png", "does not exist"),
        ("evaluate iris --method hangi --by h", "--by applies only with --radius auto"),
        ("compare iris --plot ranks.png", "two or more tables"),
        ("compare iris iris --no-cache", "given twice"),
        ("compare input.csv --output ./input.csv", "is an input"),
        ("compare iris --output report.doc", "cannot tell the format"),
        ("compare iris --cache input.csv", "cannot create the cache directory"),
        ("tune iris --grid threshold", "--grid takes NAME=GRID"),
        ("tune iris --radii 0.1 --grid radius=0.2", "give --radii or --grid, not both"),
        ("noise iris --levels=-1", "levels must be a finite number, from 0 to 100"),
    ],
)
def test_bad_input_is_rejected_before_any_output(run_cli, command, message):
    original_bytes = get_bundled_tables()["iris"].path.read_bytes()
    Path("input.csv").write_bytes(original_bytes)
    status, stdout, stderr = run_cli(*shlex.split(command))
    assert (status, stdout) == (2, "")
    assert message in stderr
    assert Path("input.csv").read_bytes() == original_bytes
