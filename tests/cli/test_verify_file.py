import json
import sys

import pytest

from nrsref import load, measure, select
from nrsref.claims.examples import EXAMPLE_DIRECTORY
from nrsref.examples import load_example, verify_example

EXAMPLE = """\
format = "nrsref-example/1"
columns = ["a", "b", "d"]
rows = [[0.12, 0.41, "Y"], [0.21, 0.15, "Y"], [0.31, 0.11, "N"], [0.61, 0.13, "N"]]
parameters = { radius = 0.3, scale = "none" }

[[values]]
quantity = "granule"
subset = ["a"]
sample = "x4"
printed = "{x3, x4}"

[[values]]
quantity = "bonje.joint_entropy"
subset = ["a"]
printed = "0.041"
"""
PLUGIN = """\
import nrsref

@nrsref.measure(better="lower")
def count_pairs(granules, classes):
    return sum(map(len, granules.values()))
"""


@pytest.fixture
def write_example(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))

    def write_file(old="", new=""):
        assert old in EXAMPLE
        (tmp_path / "paper.toml").write_text(EXAMPLE.replace(old, new, 1), encoding="utf-8")
        return "paper.toml"

    return write_file


def test_agreeing_example_exits_with_0(run_cli, write_example):
    status, stdout, _ = run_cli("verify", write_example(), "--json")
    report = json.loads(stdout)
    assert (status, report["format"], report["conventions"]) == (0, "nrsref-example-report/1", {})
    assert [value["agrees"] for value in report["values"]] == [True, True]


def test_suggested_conventions_make_the_example_agree(run_cli, write_example, tmp_path):
    status, stdout, _ = run_cli("verify", write_example("0.041", "0.136"))
    assert status == 1
    assert "All agree with logarithms to base 2." in stdout
    assert "joint_ratio(x3) = 1/2" in stdout
    path = tmp_path / "paper.toml"
    path.write_text(f"{stdout.splitlines()[-1]}\n{path.read_text()}")
    assert run_cli("verify", path).status == 0


def test_defaults_are_those_of_the_papers(write_example):
    example = load_example(write_example('parameters = { radius = 0.3, scale = "none" }'))
    parameters = example.settings.parameters
    assert (parameters.radius, parameters.scale, parameters.metric) == (0.15, "minmax", "euclidean")


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("example/1", "example/2", 'needs the line format = "nrsref-example/1"'),
        ("rows = [", "rows = ", "not TOML"),
        ("parameters", "paramters", "unknown key 'paramters'"),
        ('0.15, "Y"', '"Y"', "row 2 has 2 cells for 3 columns"),
        ("0.15", '"O.15"', "row 2 has 'O.15' in the numeric column 'b'"),
        ("0.15", "inf", "row 2 has 'Infinity'"),
        ('"b", "d"', '"a", "d"', "columns must be distinct"),
        ("rows = [", "rows = [" + '[0, 0, "Y"], ' * 500, "at most 500 rows"),
        ("radius = 0.3", "radius = -1", "parameters: radius must be"),
        ("radius", "raduis", "unknown option 'raduis'"),
        ("parameters", "conventions = { log_base = 3 }\nparameters", "log_base must be one of"),
        ("bonje.joint_entropy", "bonje.joint_entrpy", "did you mean bonje.joint_entropy"),
        ('"x4"', '"x9"', "value 1 (granule): unknown sample 'x9'; the samples are x1 to x4"),
        ("{x3, x4}", "{x3, x5}", "value 1 (granule): unknown sample 'x5'"),
        ('["a"]', '["z"]', "value 1 (granule): unknown feature 'z'; choose from a, b"),
        ('sample = "x4"', "", "value 1 (granule): add the key sample"),
        ("sample =", "smaple =", "unknown key 'smaple'"),
        ('printed = "0.041"', "", "value 2: add the key printed"),
        ("0.041", "1/0", "value 2 (bonje.joint_entropy): '1/0' must be a number"),
        (
            '"bonje.joint_entropy"\nsubset = ["a"]',
            '"expression"\nexpression = "U.x"',
            "cannot eval",
        ),
    ],
    ids=lambda value: value[:24],
)
def test_malformed_file_gets_one_message(run_cli, write_example, old, new, expected):
    status, stdout, stderr = run_cli("verify", write_example(old, new))
    assert (status, stdout, stderr.count("\n")) == (2, "", 1)
    assert stderr.startswith("nrsref: paper.toml")
    assert expected in stderr


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("radius", 'method = "untrusted:count_pairs", radius'),
        ("radius", 'granulation = "untrusted:count_pairs", radius'),
        ("sample =", 'method = "untrusted:count_pairs"\nsample ='),
        ("sample =", 'parameters = { granulation = "untrusted:count_pairs" }\nsample ='),
        ('"granule"', '"untrusted:count_pairs"'),
    ],
)
def test_file_alone_imports_nothing(run_cli, write_example, tmp_path, old, new):
    (tmp_path / "untrusted.py").write_text(PLUGIN)
    status, _, stderr = run_cli("verify", write_example(old, new))
    assert status == 2
    assert "never imports code" in stderr
    assert "untrusted" not in sys.modules


def test_own_measure_is_named_by_the_caller(run_cli, write_example, tmp_path):
    (tmp_path / "pair_measure.py").write_text(PLUGIN)
    entry = 'quantity = "score"\nsubset = ["a"]\nprinted = 12\n[[values]]\nquantity = "granule"'
    path = write_example('quantity = "granule"', entry)
    assert run_cli("verify", path, "--method", "pair_measure:count_pairs").status == 0
    sample_count = measure(better="lower")(lambda granules, classes: len(granules))
    assert verify_example(path, sample_count).values[0].computed == "4"


@pytest.mark.parametrize("arguments", [("paper.toml", "--slow"), ("gini", "--method", "nrs")])
def test_option_of_the_other_mode_is_refused(run_cli, arguments):
    status, _, stderr = run_cli("verify", *arguments)
    assert status == 2
    assert f"{arguments[1]} applies only to" in stderr


@pytest.mark.parametrize("paper", ["bonje", "gini", "vpnrs"])
def test_papers_file_has_the_bundled_table(paper):
    example = load_example(EXAMPLE_DIRECTORY / f"{paper}.toml")
    bundled = load(f"{paper}-example")
    assert example.table.values.tolist() == bundled.values.tolist()
    assert (
        select(example.table, **example.options).names == select(bundled, **example.options).names
    )
