"""`nrsref conform` on correct programs, wrong programs, and programs that violate the protocol."""

import json
import signal
import subprocess
import sys
import time
from pathlib import Path
from xml.etree import ElementTree

import psutil
import pytest

from nrsref.oracle import GOLDEN_DIRECTORY, read_vector

TESTS_DIRECTORY = Path(__file__).parents[1]
VECTOR_IDS = ("nrs-two-rows", "on-the-radius-1", "bonje-example", "hangi-xor")
FOUR_VECTORS = [argument for vector_id in VECTOR_IDS for argument in ("--vector", vector_id)]

PROGRAM_PRELUDE = f"""
import os, signal, subprocess, sys, time
sys.path.insert(0, {str(TESTS_DIRECTORY)!r})
from oracle.independent import IndependentImplementation, serve_cases

answer_in_full = IndependentImplementation.answer_in_full
answer_minimally = IndependentImplementation.answer_minimally
"""
CORRECT_PROGRAM = "serve_cases(answer_minimally)"
READ_AHEAD_PROGRAM = f"sys.stdin = list(sys.stdin); {CORRECT_PROGRAM}"
FLOAT_PROGRAM = "IndependentImplementation.number_type = float; serve_cases(answer_in_full)"
# This fails one of FOUR_VECTORS, skips another, and adds an unknown key.
MIXED_PROGRAM = """
IndependentImplementation.number_type = float
skip = {"unsupported": "<\\0>"}
serve_cases(lambda case: skip if "xor" in case["id"] else answer_in_full(case) | {"extra": 1})
"""
START_CHILDREN = """
for is_detached in (False, True):
    child = subprocess.Popen(["sleep", "60"], start_new_session=is_detached)
    print(child.pid, file=open("pids", "a"), flush=True)
print(os.getpid(), file=open("pids", "a"), flush=True)
"""

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="only Linux can adopt orphans")


@pytest.fixture(autouse=True)
def use_empty_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def make_command(source):
    """Return the final arguments of `conform`, which run the Python code `source`."""
    return ["--", sys.executable, "-ESc", PROGRAM_PRELUDE + source]


def list_surviving_pids():
    pids = list(map(int, Path("pids").read_text().split()))
    assert len(pids) >= 3
    return [pid for pid in pids if psutil.pid_exists(pid)]


@pytest.mark.parametrize(
    "source",
    [
        CORRECT_PROGRAM,
        "serve_cases(answer_in_full, flush=False)",
        READ_AHEAD_PROGRAM,
        f"sys.stderr.write('logging' * 100_000); {CORRECT_PROGRAM}",
    ],
    ids=["minimal", "buffered", "reads-ahead", "verbose"],
)
def test_correct_program_passes(run_cli, source):
    result = run_cli("conform", *FOUR_VECTORS, *make_command(source))
    assert result.status == 0
    assert result.stdout.splitlines()[-1] == "PASS the exact profile: 4 passed, in vector set 1."


def test_report_names_profile_that_passed(run_cli):
    result = run_cli("conform", *FOUR_VECTORS, *make_command(FLOAT_PROGRAM))
    assert result.status == 1
    assert "step 1, candidate 0, samples 0 and 1: 1 belongs in the granule of 0" in result.stdout
    assert "The float profile passed" in result.stdout

    result = run_cli("conform", *FOUR_VECTORS, "--profile", "float", *make_command(FLOAT_PROGRAM))
    assert result.status == 0
    assert "PASS the float profile" in result.stdout


def test_json_and_junit_count_by_method(run_cli):
    arguments = [
        *FOUR_VECTORS,
        "--method",
        "nrs",
        "--method",
        "hangi",
        *make_command(MIXED_PROGRAM),
    ]
    report = json.loads(run_cli("conform", "--json", *arguments).stdout)
    assert (report["ok"], report["profile_passed"]) == (False, "float")
    assert report["methods"]["nrs"] == {"passed": 1, "failed": 1, "skipped": 0, "not_run": 0}
    assert report["cases"][1]["divergence"]["samples"] == [0, 1]

    root = ElementTree.fromstring(run_cli("conform", "--junit", *arguments).stdout)
    counts = [[suite.get(key) for key in ("name", "failures", "skipped")] for suite in root]
    assert counts == [["hangi", "0", "1"], ["nrs", "1", "0"], ["run", "1", "0"]]


def test_json_report_equals_released_one(run_cli):
    """The stored report has relative paths, and the wording of its cause may differ."""
    expected = json.loads((TESTS_DIRECTORY / "oracle/released/conform.json").read_text())
    result = run_cli("conform", *FOUR_VECTORS, "--json", *make_command(MIXED_PROGRAM))
    actual = json.loads(result.stdout)
    for case in actual["cases"]:
        case["path"] = Path(case["path"]).relative_to(GOLDEN_DIRECTORY).as_posix()
    for report in (expected, actual):
        assert "exactly on the radius" in report["cases"][1]["divergence"].pop("cause")
    expected["verdict"] = expected["verdict"].replace("skipped.", "skipped, in vector set 1.")
    assert actual == expected | {"vector_set": 1}


@pytest.mark.parametrize(
    "arguments",
    [FOUR_VECTORS, ["--fuzz", "--method", "nrs", "--examples", 3]],
    ids=["vectors", "fuzz"],
)
def test_skipping_every_case_fails(run_cli, arguments):
    command = make_command("serve_cases(lambda case: {'unsupported': 'later'})")
    result = run_cli("conform", *arguments, *command)
    assert result.status == 1
    assert "every case was skipped" in result.stdout


def test_unknown_key_is_reported(run_cli):
    command = make_command("serve_cases(lambda case: answer_minimally(case) | {'stpo': 1})")
    assert "no such key: stpo" in run_cli("conform", *FOUR_VECTORS, *command).stdout


PROTOCOL_VIOLATIONS = {
    "error-exit": ("sys.exit('out of memory')", ["crash", "status 1", "stderr: out of memory"]),
    "killed": ("os.kill(os.getpid(), signal.SIGKILL)", ["crash", "signal 9"]),
    "no-output": ("pass", ["crash", "status 0 before it answered"]),
    "late-error": (f"{CORRECT_PROGRAM}; sys.exit(3)", ["crash", "status 3 after its last answer"]),
    "log-line": (f"print('loading\\x1b[2J'); {CORRECT_PROGRAM}", ["rubbish", r"loading\x1b[2J"]),
    "binary": ("os.write(1, b'\\xff\\x00\\n')", ["rubbish"]),
    "deep-nesting": ("print('[' * 100_000)", ["rubbish"]),
    "stdout-flood": ("while True: os.write(1, b'x' * 2**20)", ["flood", "32 MiB"]),
    "stderr-flood": ("while True: os.write(2, b'x' * 2**20)", ["flood", "standard error"]),
    "extra-line": (f"{CORRECT_PROGRAM}; print('{{}}')", ["flood", "after the last answer"]),
    "echo": ("serve_cases(lambda case: case)", ['an answer is an object with "selected"']),
}


@pytest.mark.parametrize(
    ("source", "expected_texts"), PROTOCOL_VIOLATIONS.values(), ids=PROTOCOL_VIOLATIONS
)
def test_protocol_violation_is_described(run_cli, source, expected_texts):
    result = run_cli("conform", *FOUR_VECTORS, *make_command(source))
    assert result.status == 1
    for text in expected_texts:
        assert text in result.stdout
    assert "\x1b" not in result.stdout


def test_crash_on_one_case_does_not_hide_others(run_cli):
    source = "serve_cases(lambda case: 1 / 0 if 'bonje' in case['id'] else answer_minimally(case))"
    report = json.loads(run_cli("conform", *FOUR_VECTORS, "--json", *make_command(source)).stdout)
    assert [case["status"] for case in report["cases"]] == ["passed", "passed", "failed", "passed"]


@linux_only
@pytest.mark.parametrize(
    ("source", "timeout", "verdict"),
    [
        ("time.sleep(60)", 3, "FAIL the exact profile (hang): 1 failed, 3 not run"),
        (CORRECT_PROGRAM, 20, "PASS"),
    ],
    ids=["hang", "pass"],
)
def test_no_process_survives(run_cli, source, timeout, verdict):
    command = make_command(START_CHILDREN + source)
    assert verdict in run_cli("conform", *FOUR_VECTORS, "--timeout", timeout, *command).stdout
    assert list_surviving_pids() == []


@linux_only
def test_terminating_conform_kills_program():
    command = make_command(START_CHILDREN + "open('ready', 'w'); time.sleep(60)")
    arguments = [sys.executable, "-m", "nrsref", "conform", *FOUR_VECTORS, *command]
    with subprocess.Popen(arguments) as process:
        while not Path("ready").exists() and process.poll() is None:
            time.sleep(0.05)
        process.terminate()
    assert process.returncode == 128 + signal.SIGTERM
    assert list_surviving_pids() == []


def test_fuzz_saves_vector_that_explain_opens_and_conform_replays(run_cli):
    mutation = "IndependentImplementation.break_tie = lambda self, tied: tied[-1]"
    command = make_command(f"{mutation}; {CORRECT_PROGRAM}")
    Path("fuzz-nrs-7.json").write_text("an earlier failure")
    result = run_cli("conform", "--fuzz", "--seed", 7, "--method", "nrs", *command)
    assert result.status == 1
    assert "nrsref explain fuzz-nrs-7-2.json" in result.stdout
    assert Path("fuzz-nrs-7.json").read_text() == "an earlier failure"
    assert read_vector("fuzz-nrs-7-2.json").table.values.shape == (2, 2)
    assert run_cli("explain", "fuzz-nrs-7-2.json").status == 0
    assert run_cli("conform", "--vector", "fuzz-nrs-7-2.json", *command).status == 1


@pytest.mark.parametrize(
    "source", [CORRECT_PROGRAM, READ_AHEAD_PROGRAM], ids=["flushes", "reads-ahead"]
)
def test_fuzz_passes_correct_program_and_saves_nothing(run_cli, source):
    arguments = ["--fuzz", "--seed", 1, "--examples", 6, "--method", "hangi", "--timeout", 3]
    result = run_cli("conform", *arguments, *make_command(source))
    assert result.status == 0
    assert "seed 1: 6 passed" in result.stdout
    assert list(Path().iterdir()) == []


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "name the program"),
        ([*FOUR_VECTORS, "--", "./absent"], "cannot run ./absent"),
        (["--method", "nsr", "--", "true"], "unknown method 'nsr'"),
        ([*FOUR_VECTORS, "--tag", "tye", "--", "true"], "no vector has the tag 'tye'"),
        ([*FOUR_VECTORS, "--method", "mim", "--", "true"], "no vector matches"),
        (["--vector", GOLDEN_DIRECTORY / "README.md", "--", "true"], "not JSON"),
        (["--tolerance", "nan", "--", "true"], "must be 0 or more"),
        (["--show", "all", "--", "true"], "must be an integer"),
        (["--seed", 1, "--", "true"], "--seed applies only with --fuzz"),
    ],
)
def test_bad_input_prints_one_message(run_cli, arguments, message):
    result = run_cli("conform", *arguments)
    assert (result.status, result.stdout, result.stderr.count("\n")) == (2, "", 1)
    assert message in result.stderr
