import json
import re
import shlex
import subprocess
import sys

import pytest
from latex_compiler import compile_latex
from markdown_it import MarkdownIt

import nrsref
from nrsref.oracle import GOLDEN_DIRECTORY

SPECIAL_NAMES = ["width [cm]", "[/b]", "宽度", "red\x1b[31m", "a|b_$*<i>\\"]
SPECIAL_CLASSES = ["[red]", "#&\x07"]
CUSTOM_MEASURE_SOURCE = '''
import nrsref

@nrsref.measure(better="lower")
def count_pairs(granules, classes):
    """Count the pairs."""
    return sum(map(len, granules.values()))
'''


@pytest.fixture(autouse=True)
def special_table(tmp_path, monkeypatch):
    """Work in a directory that holds special.csv, whose names need escaping in every format."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "100")
    rows = [[*SPECIAL_NAMES, "class"]]
    for row in range(1, 7):
        rows.append([*(str(row * column % 7) for column in range(1, 6)), SPECIAL_CLASSES[row % 2]])
    (tmp_path / "special.csv").write_text("\n".join(map(",".join, rows)), encoding="utf-8")


@pytest.fixture
def explain(run_cli):
    """Return a function that asserts that `explain` succeeds, and returns its standard output."""

    def get_output(*arguments):
        result = run_cli("explain", *arguments)
        assert result.status == 0, result.stderr
        return result.stdout

    return get_output


def unwrap_lines(text):
    return " ".join(text.split())


@pytest.mark.parametrize(("paper", "check_count"), [("bonje", 27), ("vpnrs", 4), ("gini", 12)])
def test_every_printed_value_of_an_example_agrees(explain, paper, check_count):
    text = explain(f"{paper}-example")
    assert text.count("✓ agrees") == check_count
    assert "differs" not in text


def test_an_example_with_other_options_has_no_tutorial(explain):
    text = explain("bonje-example", "--method", "hangi")
    assert "hangi · radius 0.3 · euclidean · scale none" in text
    assert "printed" not in text


def test_the_steps_are_those_of_select(explain):
    text = explain("wine", "--method", "nrs", "--why-not", "ash", "--sample", "x7")
    result = nrsref.select(nrsref.load("wine"), "nrs")
    assert tuple(re.findall(r"^Step \d+: (\w+)$", text, re.M)) == result.names
    expected_scores = [f"{step.score:.4f}" for step in result.steps]
    assert re.findall(r"^★ +\w+ +([\d.]+)", text, re.M) == expected_scores
    assert text.count("Why not ash?") == len(result.steps) + 1
    assert "x7 on {proline}" in text


def test_the_statements_of_the_tour_hold(explain):
    text = unwrap_lines(explain("--tour"))
    assert "Here 20 wines are sure, and 158 in doubt" in text
    assert "6 of the 13 features leave no wine in doubt" in text
    assert nrsref.select(nrsref.load("wine"), "nrs").score == 1


def test_the_printed_commands_repeat_the_run(explain, run_cli):
    text = explain("special.csv", "--ignore", "2", "--radius", "0.4", "--prune", "--take", "1=宽度")
    assert "Step 1: 宽度" in text
    select_command, explain_command = (
        shlex.split(line, comments=True) for line in text.splitlines()[-2:]
    )
    assert explain(*explain_command[2:]) == text
    result = run_cli(*select_command[1:], "--json")
    assert result.status == 0
    trace = json.loads(result.stdout)
    assert (trace["features"], trace["parameters"]["radius"]) == (4, 0.4)


def test_text_escapes_control_characters(explain):
    text = explain("special.csv", "--pictures")
    assert all(name.replace("\x1b", "\\x1b") in text for name in SPECIAL_NAMES)
    assert not re.search("[\x00-\x09\x0b-\x1f]", text)


def test_markdown_parses_names_as_plain_text(explain):
    parser = MarkdownIt("commonmark").enable("table")
    tokens = parser.parse(explain("special.csv", "--format=markdown"))
    inline_groups = [token.children for token in tokens if token.type == "inline"]
    texts = {"".join(child.content for child in children) for children in inline_groups}
    assert {name.replace("\x1b", "\\x1b") for name in SPECIAL_NAMES} <= texts
    token_types = {child.type for children in inline_groups for child in children}
    assert token_types <= {"text", "strong_open", "strong_close", "softbreak"}


def test_latex_escapes_names(explain):
    latex = explain("special.csv", "--format", "latex")
    assert r"a\textbar{}b\_\${*}\textless{}i\textgreater{}\textbackslash{}" in latex


def test_the_output_extension_sets_the_format(explain, tmp_path):
    assert explain("special.csv", "--output", "notes.tex") == ""
    assert (tmp_path / "notes.tex").read_text(encoding="utf-8").startswith(r"\documentclass")


def test_a_golden_vector_opens_with_its_options(explain):
    path = min((GOLDEN_DIRECTORY / "vpnrs").glob("*.json"))
    assert explain(path).startswith(f"vpnrs on {path.name}")
    assert "hangi · radius 0.5" in explain(path, "--method", "hangi", "--radius", "0.5")


def test_a_custom_measure_is_explained(explain, tmp_path):
    (tmp_path / "explained_measure.py").write_text(CUSTOM_MEASURE_SOURCE)
    text = explain("special.csv", "--method", "explained_measure:count_pairs", "--radius", "0")
    assert "Count the pairs." in text
    assert "significance = 36 − 6 = 30" in text


def test_a_ranking_reports_the_chosen_prefix(explain):
    selected_count = len(nrsref.select(nrsref.load("iris"), "mrmr").selected)
    text = unwrap_lines(explain("iris", "--method=mrmr"))
    assert f"an SVM does best on the first {selected_count}" in text


def test_fcbf_names_the_feature_that_makes_a_candidate_redundant(explain):
    assert "Redundant: it is as close to petal_length" in explain("iris", "--method=fcbf")


def test_the_diagnosis_of_an_empty_selection_uses_flags(explain):
    text = unwrap_lines(explain("iris", "--method=nrs", "--threshold=0.9"))
    assert text.count("a lower --threshold") == 2


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("", "give DATA"),
        ("missing.json", "missing.json"),
        ("missing.json --no-header", "golden vector, which takes no --no-header"),
        ("special.csv --output ./special.csv", "the table itself"),
        ("iris --rows -1", "--rows must"),
        ("iris --sample x0", "from x1 to x150"),
        ("iris --why-not ash", "no feature 'ash'"),
        ("iris --take petal_width", "step's number"),
        ("iris --take 9=petal_width", "no step 9"),
        ("iris --take 2=petal_width", "not a candidate in step 2"),
        ("iris --pair x1", "needs two samples"),
        ("iris --pair x1,x2 --sample x3", "no --sample"),
        ("iris --subset ash", "'ash'"),
        ("iris --tour", "its own table"),
    ],
)
def test_bad_input_gives_one_message(run_cli, arguments, message):
    result = run_cli("explain", *arguments.split())
    assert result.status == 2
    assert message in result.stderr
    assert result.stderr.count("\n") == 1


def run_python(code):
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, input="")


def test_explain_does_not_import_the_ui():
    process = run_python(
        "import sys; from nrsref.cli.main import main;"
        "assert main(['explain', 'bonje-example']) == 0;"
        "assert not {'textual', 'nrsref_tui'} & set(sys.modules)"
    )
    assert process.returncode == 0, process.stderr


def test_without_a_terminal_tui_suggests_explain_and_does_not_import_textual():
    process = run_python(
        "import sys; from nrsref.cli.main import main; status = main(['tui', 'wine']);"
        "assert 'textual' not in sys.modules; sys.exit(status)"
    )
    assert process.returncode == 2
    assert "nrsref explain" in process.stderr


def test_an_existing_output_is_replaced_only_with_force(run_cli, tmp_path):
    path = tmp_path / "notes.md"
    path.write_text("mine")
    status, _, stderr = run_cli("explain", "bonje-example", "--output", str(path))
    assert (status, path.read_text()) == (2, "mine")
    assert "--force" in stderr
    assert run_cli("explain", "bonje-example", "--output", str(path), "--force")[0] == 0
    assert path.read_text().startswith("# bonje")


def test_the_options_add_their_sections(run_cli):
    arguments = "--pair x1,x2 --why-not b --subset a,b --lecture --assess reducts --assess radii"
    status, stdout, _ = run_cli("explain", "bonje-example", "--method=nrs", *arguments.split())
    assert status == 0
    for expected in (
        "Which feature comes first?",
        "x2 is in the granule of x1",
        "Why not b?",
        "b through the search",
        "With {a, b}:",
        "The result is a reduct",
        "The radius 0.3 selects 2 features",
    ):
        assert expected in unwrap_lines(stdout)


def test_an_example_file_opens_with_its_parameters(run_cli, tmp_path):
    path = tmp_path / "example.toml"
    path.write_text(
        'format = "nrsref-example/1"\ncolumns = ["a", "d"]\n'
        'rows = [[0.1, "Y"], [0.2, "Y"], [0.9, "N"]]\nparameters = { radius = 0.3 }\n'
        '[[values]]\nquantity = "granule"\nsubset = ["a"]\nsample = "x3"\nprinted = "{x3}"\n'
    )
    status, stdout, _ = run_cli("explain", str(path))
    assert status == 0
    assert "nrs · radius 0.3" in stdout
    assert "Step 1: a" in stdout
    assert re.search(r"\{x3\} +\{x3\} +✓ agrees", stdout)


def test_latex_has_figures_and_compiles_with_chinese_and_greek_names(run_cli, tmp_path):
    table_path = tmp_path / "table.csv"
    table_path.write_text("年龄,βάρος,class\n1,1,甲\n2,5,甲\n9,2,乙\n8,6,乙\n", encoding="utf-8")
    path = tmp_path / "notes.tex"
    arguments = ["--why-not", "βάρος", "--pair", "x1,x2", "--output", str(path)]
    assert run_cli("explain", str(table_path), *arguments)[0] == 0
    assert r"\begin{tikzpicture}" in path.read_text(encoding="utf-8")
    compile_latex(path)
