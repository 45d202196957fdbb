"""A method from a new paper runs through every command, with its own formula."""

import csv
import json
from pathlib import Path

import pytest
from pytest import approx
from tui_driver import LARGE_SIZE, AppDriver, run_async

from nrsref import METHODS, ErrorKind, InputError, load, select
from nrsref.methods import BALL, Method, find_method
from nrsref.oracle import assert_agrees, compute_answer
from nrsref.search import RankSearch

METHOD_PATHS = [
    f"extension.new_paper:{name}"
    for name in ("NEW_MEASURE", "NEW_CRITERION", "NEW_GRANULATION", "NEW_SEARCH", "FNRS_COPY")
]
TABLE = load("iris").take(range(0, 150, 5))


@pytest.fixture(params=METHOD_PATHS)
def method(request):
    return find_method(request.param)


@pytest.fixture
def table_path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = [[*TABLE.names, "class"]]
    rows += [
        [*values, f"c{label}"] for values, label in zip(TABLE.values, TABLE.labels, strict=True)
    ]
    Path("table.csv").write_text("".join(",".join(map(str, row)) + "\n" for row in rows))
    return "table.csv"


def assert_only_its_formula(text, method):
    """Assert that `text` has the formula of `method`, and that of no other measure."""
    formulas = {other.measure.formula.text for other in (*METHODS.values(), method)}
    text = " ".join(text.split())
    displayed = {formula for formula in formulas if formula.split(",  ")[0] in text}
    assert displayed == {method.measure.formula.text}


def test_the_measure_has_its_known_value():
    # Under a, the granules' minority counts are 1, 1, 2 and 0.
    result = select(load("bonje-example"), METHOD_PATHS[0], radius=0.3, scale="none")
    assert result.steps[0].scores[0] == 4 / 16


def test_each_part_changes_the_result():
    base, _, one_sided, two_step, _ = (select(load("iris"), path) for path in METHOD_PATHS)
    assert one_sided.steps[0].score < base.steps[0].score
    assert (two_step.selected, two_step.stop) == (base.selected[:2], "max_features")
    assert len(base.selected) > 2


def test_select(method, table_path, run_cli):
    trace = json.loads(run_cli("select", table_path, "--method", method.name, "--json").stdout)
    expected = select(TABLE, method, engine="reference")
    assert trace["selected"] == list(expected.selected) != []
    assert [step["score"] for step in trace["steps"]] == approx([s.score for s in expected.steps])


def test_explain(method, table_path, run_cli):
    status, stdout, _ = run_cli("explain", table_path, "--method", method.name)
    assert status == 0
    assert_only_its_formula(stdout, method)
    assert str(method.paper.year) in stdout
    assert f"{select(TABLE, method).steps[0].score:.4f}".rstrip("0") in stdout


@run_async
async def test_the_ui(method, table_path):
    async with AppDriver(table_path, LARGE_SIZE, method=method.name) as ui:
        await ui.press_keys("right")
        assert_only_its_formula("\n".join(ui.get_panel_lines("formula")), method)
        assert ui.notification_text == ""


def test_tune_uses_the_methods_grid(method, table_path, run_cli):
    arguments = ["--method", method.name, "--classifiers", "knn", "--folds", 2, "--json"]
    tuning = json.loads(run_cli("tune", table_path, *arguments).stdout)
    assert sorted(trial["setting"]["radius"] for trial in tuning["trials"]) == [0.1, 0.3]


def test_compare(table_path, run_cli):
    arguments = ["--baselines", "none", "--classifiers", "knn", "--folds", 2, "--no-cache"]
    methods = ",".join([*METHOD_PATHS, "fnrs"])
    result = run_cli("compare", table_path, "--methods", methods, "--format", "csv", *arguments)
    assert result.status == 0
    # Run times differ between equal methods.
    records = [row for row in csv.reader(result.stdout.splitlines()) if "econds" not in row[0]]
    figures = {
        name: [record[-2:] for record in records if record[-3] == name and record[-4] == "table"]
        for name in methods.split(",")
    }
    assert all(figures.values())
    assert figures[METHOD_PATHS[-1]] == figures["fnrs"]


def test_golden_make(method, table_path, run_cli):
    vector = json.loads(run_cli("golden", "make", table_path, "--method", method.name).stdout)
    assert vector["expected"]["selected"] == list(select(TABLE, method).selected)
    assert_agrees(compute_answer, TABLE, method.name)


@pytest.mark.parametrize(
    ("name", "changes"),
    [("nrs", {"strategy": RankSearch()}), ("fnsije", {"granulation": BALL})],
)
def test_parts_that_do_not_fit_are_refused(name, changes):
    with pytest.raises(InputError) as raised:
        Method(**vars(METHODS[name]) | changes)
    assert raised.value.kind is ErrorKind.INCOMPATIBLE_OPTIONS
    assert [raised.value.parameter] == list(changes)
