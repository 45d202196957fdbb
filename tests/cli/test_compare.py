import csv
import json
import shlex
import shutil
import sys
import tomllib
from pathlib import Path
from xml.etree import ElementTree

import pytest

from nrsref.readers import get_bundled_tables

RELEASED_DIRECTORY = Path(__file__).parent / "released" / "comparison"
# The versions that wrote the released files. They are part of each cell's key.
RELEASED_VERSIONS = {
    "nrsref": "0.1.0",
    "numpy": "2.6.0",
    "scikit-learn": "1.10.0",
    "skrebate": "0.8.4",
}
RELEASED_ARGUMENTS = shlex.split(
    "compare wine iris --methods hangi,vpnrs+radii=0.2+inner-folds=2 --baselines all,relieff,mrmr "
    "--folds 2 --classifiers tree"
)
SHARE_VOTE_MODULE = """
import os
import nrsref

@nrsref.measure(better="higher")
def vote(granules, classes):
    share = float(os.environ["VOTE_SHARE"])
    return sum(len(granules[x] & D) > share * len(granules[x]) for D in classes for x in D)
"""


@pytest.fixture(autouse=True)
def isolate_environment(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "80")
    monkeypatch.setattr("nrsref.cli.compare.get_default_cache_directory", lambda: Path("cells"))


def test_every_format_is_written_with_names_escaped(run_cli):
    name = "=a|b_$1$ & [i]"
    shutil.copy(get_bundled_tables()["iris"].path, f"{name}.csv")
    arguments = [
        *("compare", "wine", f"{name}.csv"),
        *shlex.split("--methods hangi,nrs --baselines all,anova --folds 2 --classifiers tree"),
    ]
    output_arguments = [f"--output=report.{suffix}" for suffix in ("csv", "md", "tex", "json")]
    status, stdout, _ = run_cli(*arguments, *output_arguments, "--plot", "ranks.svg")
    assert status == 0
    assert max(map(len, stdout.splitlines())) <= 80
    for text in (name, "Friedman", "Iman-Davenport", "Nemenyi", "Seconds", "●"):
        assert text in stdout

    results = json.loads(Path("report.json").read_text())["tables"][name]["results"]
    records = csv.DictReader(Path("report.csv").read_text().splitlines())
    record = next(row for row in records if (row["row"], row["column"]) == (f"'{name}", "nrs"))
    assert float(record["value"]) == 100 * results["nrs"]["accuracy"]
    assert r"| =a\|b\_\$1\$ \& \[i\] |" in Path("report.md").read_text(encoding="utf-8")
    assert r"=a\textbar{}b\_\$1\$ \& {[}i{]} & " in Path("report.tex").read_text()
    assert ElementTree.parse("ranks.svg").getroot().tag.endswith("svg")

    second_run = run_cli(*arguments)
    assert second_run.stdout == stdout
    assert "Reused 16 finished cells" in second_run.stderr


@pytest.mark.parametrize("suffix", ["txt", "csv", "md", "tex", "json"])
def test_released_comparison_renders_the_released_report(run_cli, suffix):
    report_path = Path(f"report.{suffix}")
    status, _, stderr = run_cli(
        "compare", RELEASED_DIRECTORY / "report.json", "--output", report_path
    )
    assert status == 0
    assert "lacks" in stderr
    expected = (RELEASED_DIRECTORY / report_path).read_text(encoding="utf-8")
    assert report_path.read_text(encoding="utf-8") == expected


def test_released_cells_are_reused_if_they_suffice(run_cli, monkeypatch):
    monkeypatch.setattr("nrsref.evaluation.cache.version", RELEASED_VERSIONS.__getitem__)
    shutil.copytree(RELEASED_DIRECTORY / "cells", "cells")
    _, stdout, stderr = run_cli(*RELEASED_ARGUMENTS)
    # The 4 tuned cells are computed again, as tuning now uses the comparison's classifiers.
    assert "Reused 16 finished cells" in stderr
    expected = (RELEASED_DIRECTORY / "report.txt").read_text(encoding="utf-8")
    assert stdout.partition("Seconds")[0] == expected.partition("Seconds")[0]
    arguments = shlex.split("iris --methods hangi --baselines all --folds 2 --classifiers tree")
    assert "Reused" not in run_cli("compare", *arguments, "--metrics", "auc").stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--output a.csv b.csv", "a.csv already exists"),
        ("a.csv --output a.csv --force", "is an input"),
        ("iris --save-experiment a.csv", "--force"),
        ("iris --output-directory .", "report.md already exists"),
        ("iris --output-directory a.csv/section", "cannot write"),
    ],
)
def test_no_file_is_replaced_and_no_work_starts(run_cli, arguments, message):
    for name in ("a.csv", "b.csv", "report.md"):
        shutil.copy(get_bundled_tables()["iris"].path, name)
    status, _, stderr = run_cli("compare", *arguments.split())
    assert (status, len(stderr.splitlines())) == (2, 1)
    assert message in stderr
    assert Path("a.csv").read_bytes() == get_bundled_tables()["iris"].path.read_bytes()
    assert not Path("cells").exists()


def test_flags_write_a_file_that_repeats_them(run_cli):
    shutil.copy(get_bundled_tables()["wine"].path, "own.csv")
    Path("plans").mkdir()
    flags = "--methods hangi,nrs+radius=0.3 --ignore alcohol --folds 2 --seed 4 --classifiers tree"
    flagged = run_cli("compare", "own.csv", *flags.split(), "--save-experiment", "plans/e.toml")
    assert tomllib.loads(Path("plans/e.toml").read_text())["tables"] == [{"path": "../own.csv"}]
    repeated = run_cli("compare", "plans/e.toml")
    assert (repeated.status, repeated.stdout) == (0, flagged.stdout)
    assert "seed 5" in run_cli("compare", "plans/e.toml", "--seed", 5).stdout


def test_output_directory_can_be_rendered_again_and_repeated(run_cli):
    shutil.copy(get_bundled_tables()["iris"].path, "own.csv")
    flags = "--methods hangi --baselines none --folds 2 --classifiers tree --curve-radii none"
    first = run_cli("compare", "own.csv", *flags.split(), "--output-directory", "a/first")
    assert first.status == 0
    assert run_cli("compare", "a/first/record.toml").stdout == first.stdout

    Path("own.csv").write_text(Path("own.csv").read_text().replace("5.1", "5.2"))
    status, _, stderr = run_cli("compare", "a/first/record.toml")
    assert status == 2
    assert "differ from those that were recorded" in stderr

    Path("own.csv").unlink()
    assert (
        run_cli("compare", "a/first/comparison.json", "--output-directory", "a/second").status == 0
    )
    for name in ("report.tex", "report.md", "report.csv", "record.toml", "comparison.json"):
        assert Path("a/second", name).read_bytes() == Path("a/first", name).read_bytes()
    assert "does not apply" in run_cli("compare", "a/first/comparison.json", "--folds", 3).stderr


def test_a_file_imports_only_allowed_code_whose_results_are_never_reused(run_cli, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    Path("plans").mkdir()
    Path("plans/share_vote.py").write_text(SHARE_VOTE_MODULE)
    Path("plans/e.toml").write_text(
        'tables = ["iris"]\nmethods = ["share_vote:vote"]\nbaselines = []\nfolds = 2'
    )
    status, _, stderr = run_cli("compare", "plans/e.toml")
    assert status == 2
    assert "--allow-import share_vote" in stderr
    assert "share_vote" not in sys.modules

    sizes = []
    for share in ("0.5", "1"):
        monkeypatch.setenv("VOTE_SHARE", share)
        stdout = run_cli("compare", "plans/e.toml", "--allow-import", "share_vote", "--json").stdout
        sizes.append(json.loads(stdout)["tables"]["iris"]["results"]["share_vote:vote"]["size"])
    assert sizes[0] > sizes[1] == 0
    del sys.modules["share_vote"]


def test_a_failure_gives_status_1_and_the_other_results(run_cli):
    flags = "--methods hangi,nrs+include=alcohol --baselines none --folds 2 --classifiers tree"
    status, stdout, stderr = run_cli("compare", "wine", "iris", *flags.split(), "--json")
    assert status == 1
    assert "iris: nrs+include=alcohol failed" in stderr
    assert [len(table["results"]) for table in json.loads(stdout)["tables"].values()] == [2, 1]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("e.toml", "tables = [", "not TOML"),
        ("e.toml", "folds = 3", "at least one table"),
        ("e.toml", 'format = "nrsref-experiment/2"', "reads nrsref-experiment/1"),
        ("e.toml", 'tables = ["iris"]\nfold = 3', "did you mean folds"),
        ("e.toml", 'tables = ["iris"]\nfolds = "many"', "folds must be"),
        ("e.toml", 'tables = ["iris"]\njobs = 2', "'jobs' is no key"),
        ("e.toml", 'tables = ["iris"]\nparameters = {cache = "x"}', "not cache"),
        ("e.toml", 'tables = ["iris", "absent.csv"]', "absent.csv"),
        ("e.toml", 'tables = ["iris", {path = "wine", name = "iris"}]', "two tables"),
        ("e.toml", 'tables = [{path = "iris", traget = 1}]', "did you mean target"),
        ("e.toml", 'tables = ["iris"]\nmethods = [{radius = 1}]', "with the key method"),
        ("e.toml", 'tables = ["iris"]\nmethods = ["nrs", "hangy"]', "unknown method"),
        ("e.toml", 'tables = ["iris"]\nmethods = [{method = "nrs", radios = 1}]', "radios"),
        (
            "e.toml",
            'tables = ["iris"]\nmethods = ["nrs+granulation=own:box"]',
            "--allow-import own",
        ),
        ("e.toml", 'tables = ["iris"]\nbaselines = [{method = "own:rank"}]', "--allow-import own"),
        ("e.toml", 'tables = ["iris"]\ngranulation = "own:box"', "--allow-import own"),
        ("c.json", "[1]", "not a saved comparison"),
        ("c.json", '{"format": "nrsref-comparison/3"}', "nrsref-comparison/3"),
    ],
)
def test_a_mistake_in_a_file_is_reported_before_any_work(run_cli, name, content, message):
    Path(name).write_text(content)
    status, stdout, stderr = run_cli("compare", name)
    assert (status, stdout) == (2, "")
    assert f"{name}" in stderr.splitlines()[-1]
    assert message in stderr.splitlines()[-1]
    assert not Path("cells").exists()
