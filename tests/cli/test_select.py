"""`nrsref select` through the command line."""

import io
import json
import os
import signal
import subprocess
import sys
from itertools import count
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from nrsref import METHODS, load, select
from nrsref.cli import progress

TABLE = "noise,size,kind,class\n7,1.50,u,x\n1,1.5e0,,x\n7,+9,v,y\n1,9.000,u,y\n"
COMMAND = [sys.executable, "-m", "nrsref", "select"]


@pytest.fixture(autouse=True)
def working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("t.csv").write_text(TABLE)


@pytest.fixture
def run_select(run_cli):
    return lambda arguments: run_cli("select", *arguments.split())


def test_the_table_shows_steps_ties_the_stop_and_the_names(run_select):
    status, stdout, stderr = run_select("t.csv --method hangi")
    assert status == 0
    assert [line.split() for line in stdout.splitlines()[3:6]] == [
        ["step", "feature", "score", "significance"],
        ["1", "size", "0.000000", "0.500000"],
        ["-", "noise", "0.000000", "0.000000", "1", "of", "2", "equally", "good;", "not", "taken"],
    ]
    assert stdout.endswith("above the threshold.\nSelected 1 of 3 features: size\n")
    assert "4 samples" in stderr


def test_a_pruned_feature_is_marked(run_select):
    result = select(load("voting"), "hancgi", prune=True)
    pruned = {result.table.names[step.feature] for step in result.steps} - set(result.names)
    _, stdout, _ = run_select("voting --method hancgi --prune")
    marked = {line.split()[1] for line in stdout.splitlines() if line.endswith("pruned")}
    assert pruned
    assert marked == pruned


def test_names_are_printed_as_text(run_select):
    Path("t.csv").write_text(TABLE.replace("size", "[/b]size [cm]\x1b[2J"))
    _, stdout, _ = run_select("t.csv")
    assert "[/b]size [cm]" in stdout
    assert "\x1b" not in stdout


def test_an_empty_result_is_no_error_and_says_why(run_select):
    status, stdout, stderr = run_select("voting --method nrs --output out.csv")
    assert (status, Path("out.csv").exists()) == (0, False)
    assert "Selected 0 of 16 features" in stdout
    assert "--method hangi" in stderr


@pytest.mark.parametrize("engine", ["fast", "reference"])
def test_json_has_the_promised_keys(run_select, engine):
    status, stdout, _ = run_select(f"t.csv --method hangi --json --engine {engine}")
    trace = json.loads(stdout)
    assert (status, trace["format"], trace["engine"]) == (0, "nrsref-trace/1", engine)
    assert (trace["method"], trace["samples"], trace["features"]) == ("hangi", 4, 3)
    assert (trace["selected"], trace["names"], trace["stop"]) == ([1], ["size"], "no_gain")
    (step,) = trace["steps"]
    assert (step["feature"], step["score"], step["significance"], step["ties"]) == (1, 0, 0.5, [])
    assert [candidate["score"] for candidate in step["candidates"]] == [0.5, 0, 0.25]
    assert (trace["final_round"]["feature"], trace["final_round"]["ties"]) == (0, [2])
    assert trace["notes"] == []


@pytest.mark.parametrize(
    ("arguments", "options"),
    [
        (
            "--method vpnrs --radius 0.3 --metric 3 --alpha 0.8 --inclusion ziarko --threshold 0.1",
            {"radius": 0.3, "metric": 3, "alpha": 0.8, "inclusion": "ziarko", "threshold": 0.1},
        ),
        (
            "--scale none --missing match --prune --as-printed --ties relevance",
            {
                "scale": "none",
                "missing": "match",
                "prune": True,
                "as_printed": True,
                "ties": "relevance",
            },
        ),
        ("--method mifs --beta 1 --max-features 2", {"beta": 1, "max_features": 2}),
        ("--method fnsije-ks --no-prune --ks-level 0.5", {"prune": False, "ks_level": 0.5}),
        ("--prefilter fisher --fisher-keep 1", {"prefilter": "fisher", "fisher_keep": 1}),
    ],
)
def test_options_reach_the_search_and_the_second_line_repeats_them(run_select, arguments, options):
    trace = json.loads(run_select(f"t.csv --json {arguments}")[1])
    assert options.items() <= trace["parameters"].items()
    repeated = run_select(f"t.csv {arguments}")[1].splitlines()[1]
    repetition = json.loads(run_select(f"t.csv --json --method {trace['method']} {repeated}")[1])
    # A radius that was chosen is now given, and has no note.
    assert repetition == trace | {"notes": [n for n in trace["notes"] if "chose the" not in n]}


def test_output_keeps_the_cells_as_they_were_typed(run_select):
    assert run_select("t.csv --output out.csv")[0] == 0
    assert Path("out.csv").read_text() == "size,class\n1.50,x\n1.5e0,x\n+9,y\n9.000,y\n"


@pytest.mark.parametrize("link", [os.symlink, os.link])
@pytest.mark.parametrize("path", ["t.csv", "./t.csv", "link.csv"])
def test_output_never_replaces_the_input(run_select, link, path):
    link("t.csv", "link.csv")
    status, stdout, stderr = run_select(f"t.csv --output {path}")
    assert (status, stdout, Path("t.csv").read_text()) == (2, "", TABLE)
    assert "is the input" in stderr


@pytest.mark.parametrize(
    ("exception", "status"), [(OSError("disk full"), 2), (KeyboardInterrupt(), 130)]
)
def test_a_failed_write_leaves_the_old_file_and_nothing_else(
    run_select, monkeypatch, exception, status
):
    def raise_exception(descriptor):
        raise exception

    Path("out.csv").write_text("old")
    monkeypatch.setattr(os, "fsync", raise_exception)
    assert run_select("t.csv --output out.csv --force")[0] == status
    assert (sorted(os.listdir()), Path("out.csv").read_text()) == (["out.csv", "t.csv"], "old")


@pytest.mark.parametrize(
    ("text", "arguments", "expected"),
    [
        ("", "", ["t.csv", "is empty"]),
        ("a,class\n", "", ["t.csv", "no rows", "at least two"]),
        ("a,class\n1,x\n", "", ["t.csv", "only one row", "at least two"]),
        ("a,class\n1,x\n2,x\n", "", ["t.csv", "'class'", "only one class", "two or more"]),
        ("a,b,class\n1,2,x\n3,y\n5,6,y\n", "", ["t.csv, line 3", "2 cells", "--skip-lines 3"]),
        ("a,b,class\n1,2,x\n3,inf,y\n", "", ["t.csv, line 3", "'b'", "infinite", "finite number"]),
        ("a,class\n1,0.13\n1,2.71\n2,1.41\n2,3.14\n", "", ["t.csv", "continuous", "--target"]),
        (TABLE, "--radius -1", ["radius", "0 or more"]),
        (TABLE, "--radius wide", ["radius", "'wide'"]),
        (TABLE, "--method best", ["unknown method 'best'", ", ".join(METHODS)]),
        (TABLE, "--alpha 0.9", ["hangi-loo does not take the option --alpha", "it takes --radius"]),
        (TABLE, "--scale zscore", ["--scale", "minmax"]),
        (TABLE, "--target unknown", ["t.csv", "unknown"]),
        (TABLE, "--output nowhere/out.csv", ["nowhere", "does not exist"]),
        (TABLE, "--frobnicate", ["--frobnicate", "--help"]),
        (None, "", ["t.csv", "no such file"]),
    ],
)
def test_bad_input_gets_one_message(run_select, text, arguments, expected):
    Path("t.csv").unlink()
    if text is not None:
        Path("t.csv").write_text(text)
    status, stdout, stderr = run_select(f"t.csv {arguments}")
    (message,) = [line for line in stderr.splitlines() if not line.startswith("t.csv: 4 samples")]
    assert (status, stdout) == (2, "")
    assert [phrase for phrase in expected if phrase not in message] == []


def test_a_long_run_shows_progress_on_standard_error(run_select, monkeypatch):
    monkeypatch.setattr(progress, "time", SimpleNamespace(monotonic=count(0, 10).__next__))
    _, stdout, stderr = run_select("t.csv --json")
    assert json.loads(stdout)["selected"] == [1]
    assert "step 1" in stderr


def test_a_custom_method_is_found_in_the_current_directory_and_data_on_standard_input():
    Path("mine.py").write_text(
        "import nrsref\n"
        "pure = nrsref.measure(better='higher')(nrsref.reference.neighborhood.dependency)\n"
    )
    # -P keeps the directory off sys.path, as it is for the installed command.
    arguments = [sys.executable, "-P", *COMMAND[1:], "-", "--method", "mine:pure", "--json"]
    process = subprocess.run(arguments, input=TABLE, capture_output=True, text=True, check=True)
    trace = json.loads(process.stdout)
    assert (trace["method"], trace["names"]) == ("mine:pure", ["size"])


def test_a_terminal_gets_a_progress_bar_with_the_activity_as_text(monkeypatch):
    terminal = io.StringIO()
    terminal.isatty = lambda: True
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(sys, "stderr", terminal)
    monkeypatch.setattr(progress, "time", SimpleNamespace(monotonic=count().__next__))
    with progress.show_progress() as report_progress:
        report_progress("[/b]table {x}", 0.5)
    assert "━" in terminal.getvalue()
    assert "50%    1 s  [/b]table {x}" in terminal.getvalue()


def test_the_trace_is_the_one_that_the_release_wrote(run_select):
    expected = json.loads((Path(__file__).parent / "released/trace.json").read_text())
    arguments = "iris --method fnsije-ks --engine reference --json"
    assert json.loads(run_select(arguments).stdout) == expected


def test_ctrl_c_stops_a_run_without_a_traceback_or_a_file():
    rows = np.random.default_rng(0).integers(100, size=(3000, 20))
    rows[:, -1] %= 2
    np.savetxt("long.csv", rows, "%d", ",")
    with subprocess.Popen(
        [*COMMAND, "long.csv", "--engine", "reference", "--patient", "--output", "out.csv"],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        # A test runner in the background ignores SIGINT, and the child would inherit that.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            assert "3,000 samples" in process.stderr.readline()
            process.send_signal(signal.SIGINT)
            stdout, stderr = process.communicate(timeout=60)
        finally:
            process.kill()
    assert (process.returncode, stdout, Path("out.csv").exists()) == (130, "", False)
    assert stderr.endswith("nrsref: interrupted\n")
    assert "Traceback" not in stderr
