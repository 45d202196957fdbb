import json
import shutil
import subprocess

import pytest

from nrsref import load
from nrsref.examples import inspect_subsets
from nrsref.reference import NeighborhoodSystem, gini, neighborhood

BONJE_ARGUMENTS = ("inspect", "bonje-example", "--radius", "0.3", "--scale", "none")
SPECIAL_CSV = 'a_1,"b ""%""",kind,class\n0.1,5,1,$y\n0.2,?,x,$y\n0.4,7,x,n&\n0.9,9,1,n&\n'


def test_values_are_those_of_the_bonje_paper(run_cli):
    status, stdout, _ = run_cli(*BONJE_ARGUMENTS, "--subset", "a", "--subset", "1,c", "--json")
    report = json.loads(stdout)
    first, second = report["subsets"]
    assert (status, report["format"], second["features"]) == (0, "nrsref-inspect/1", ["a", "c"])
    assert first["distances"][0] == [0, 0.09, 0.19, 0.49]
    assert first["relation"][3] == [0, 0, 1, 1]
    assert first["granules"]["x1"] == ["x1", "x2", "x3"]
    assert first["approximations"]["N"] == {"lower": ["x4"], "upper": ["x1", "x2", "x3", "x4"]}
    assert (first["positive_region"], first["boundary_region"]) == (["x4"], ["x1", "x2", "x3"])
    assert first["measures"]["hangi"]["exact"] == "25/72"
    assert [round(s["measures"]["bonje"]["value"], 3) for s in (first, second)] == [0.041, 0.345]


@pytest.mark.parametrize(
    ("output_format", "expected"),
    [
        ("text", "N(x4) = {x3, x4}"),
        ("markdown", "| x4 | 0 | 0 | 1 | 1 |"),
        ("latex", r"$\underline{N}_{B}(D_{1}) = \{x_{4}\}$"),
    ],
)
def test_document_has_the_papers_notation(run_cli, output_format, expected):
    stdout = run_cli(*BONJE_ARGUMENTS, "--subset", "a", "--format", output_format).stdout
    assert expected in stdout
    assert "25/72" in stdout


def test_large_table_is_shortened_and_computed_in_full(run_cli):
    wine = load("wine")
    inspection = inspect_subsets(wine, [[0, 6]])
    (subset,) = inspection.subsets
    system = NeighborhoodSystem(wine, 0.15, "euclidean", "minmax")
    granules = system.granules([0, 6])
    scores = {measure.name: measure.value for measure in subset.measures}
    assert [set(granule) for granule in subset.granules] == [granules[x] for x in range(10)]
    assert set(subset.positive_region) == neighborhood.positive_region(granules, system.classes)
    assert scores["hangi"] == pytest.approx(gini.neighborhood_gini(granules, system.classes))
    stdout = run_cli("inspect", "wine", "--subset", "1,7").stdout
    assert f"…}} ({len(subset.positive_region)} samples)" in " ".join(stdout.split())
    assert "N(x11)" not in stdout


def test_fuzzy_method_adds_memberships_and_its_measure(run_cli):
    stdout = run_cli(*BONJE_ARGUMENTS, "--subset", "a", "--method", "fnsije", "--json").stdout
    (subset,) = json.loads(stdout)["subsets"]
    assert subset["memberships"][3] == [0, 0, 0.7, 1]
    assert "fnsije" in subset["measures"]


@pytest.mark.parametrize(
    "options",
    [(), ("--method", "fnsije"), ("--method", "nsuncmi"), ("--method", "hangi-loo")],
    ids=str,
)
def test_template_verifies_and_gives_the_same_inspection(run_cli, tmp_path, options):
    data = tmp_path / "data.csv"
    data.write_text(SPECIAL_CSV)
    template = tmp_path / "example.toml"
    arguments = ("inspect", data, "--nominal", "kind", *options)
    assert run_cli(*arguments, "--output", template).status == 0
    assert run_cli("verify", template).status == 0
    expected = json.loads(run_cli(*arguments, "--json").stdout)
    assert json.loads(run_cli("inspect", template, "--json").stdout) == expected


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_latex_compiles(run_cli, tmp_path):
    data = tmp_path / "data.csv"
    data.write_text(SPECIAL_CSV)
    run_cli(
        "inspect", data, "--nominal", "kind", "--method", "bonje", "--output", tmp_path / "a.tex"
    )
    command = ["pdflatex", "-halt-on-error", "-interaction=batchmode", "a.tex"]
    assert subprocess.run(command, cwd=tmp_path, capture_output=True).returncode == 0


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (("iris", "--subset", "nothing"), "--subset: no column is named 'nothing'"),
        (("iris", "--neighbors", "3"), "--neighbors"),
        (("iris", "--rows", "-1"), "rows must be"),
        (("wdbc", "--rows", "0"), "set --rows lower"),
        (("wdbc", "--format", "toml"), "at most 500 rows"),
        (("iris", "--output", __file__), "--force"),
    ],
)
def test_bad_input_is_refused(run_cli, arguments, expected):
    status, stdout, stderr = run_cli("inspect", *arguments)
    assert (status, stdout) == (2, "")
    assert expected in stderr
