import re
from pathlib import Path

import pytest

from nrsref.examples import load_example, verify_example
from nrsref.examples.calculator import UNDEFINED
from nrsref.examples.derivation import derive_value
from nrsref.examples.printed import format_value, merge_printed
from nrsref.examples.quantities import ArgumentKind, find_quantity
from nrsref.examples.verification import make_calculator

EQUATIONS_PATH = Path(__file__).parents[2] / "docs" / "equations.md"
TABLE = """\
format = "nrsref-example/1"
columns = ["a", "b", "c", "d"]
rows = [[0.12, 0.41, 0.61, "Y"], [0.21, 0.15, 0.14, "Y"], [0.31, 0.11, 0.26, "N"],
        [0.61, 0.13, 0.23, "N"]]
parameters = { radius = 0.3, scale = "none" }
"""
ARGUMENTS_BY_KIND = {
    ArgumentKind.SAMPLE: '"x1"',
    ArgumentKind.FUZZY_GRANULE: '"x1"',
    ArgumentKind.FEATURE: '"b"',
    ArgumentKind.CLASS: '"Y"',
    ArgumentKind.FUZZY_CLASS: '"Y"',
    ArgumentKind.SAMPLE_SET: '"{x1, x3}"',
    ArgumentKind.INTEGER: "3",
    ArgumentKind.NUMBER: "0.5",
    ArgumentKind.NUMBERS: "[1, 2]",
}


def verify_entries(tmp_path, *entries):
    path = tmp_path / "example.toml"
    text = f"{TABLE}values = [{', '.join(f'{{ {entry} }}' for entry in entries)}]"
    path.write_text(text, encoding="utf-8")
    return verify_example(path)


def test_every_function_of_the_equation_index_is_a_quantity(tmp_path):

    rows = re.findall(r"(?m)^\|.*\|(.*)\|$", EQUATIONS_PATH.read_text(encoding="utf-8"))
    names = dict.fromkeys(re.findall(r"`(\w+\.[a-z_\d]+)`", " ".join(rows)))
    assert len(names) > 130
    lines = [TABLE]
    for name in names:
        quantity = find_quantity(name)
        arguments = {"subset": '["a"]'} if "subset" in quantity.keys else {}
        for _, kind, key, _ in quantity.parameters:
            if kind not in (ArgumentKind.CONTEXT, ArgumentKind.FUNCTION):
                arguments[key] = ARGUMENTS_BY_KIND.get(kind, '["a"]')
        lines += ["[[values]]", f'quantity = "{name}"', 'name = "value"']
        lines += [f"{key} = {argument}" for key, argument in arguments.items()]
    path = tmp_path / "all.toml"
    path.write_text("\n".join(lines), encoding="utf-8")

    calculator = make_calculator(load_example(path))
    for entry in calculator.example.values:
        value = calculator.compute_value(entry)
        assert value is not UNDEFINED or entry.quantity == "neighborhood.min_max", entry.label
        assert merge_printed(format_value(value), value, 4) == value, entry.label
        assert derive_value(calculator, entry)[-1].endswith(format_value(value))


@pytest.mark.parametrize(
    ("entry", "correct", "wrong"),
    [
        ('quantity = "granule", subset = "a", sample = 4', r"'$\{x_4, x_{3}\}$'", '["x4"]'),
        ('quantity = "lower_approximation", subset = ["a"], class = "Y"', '"∅"', '"{x1}"'),
        ('quantity = "upper_approximation", subset = ["a"], class = "{x4}"', '"x3 x4"', '"{}"'),
        ('quantity = "dependency", subset = ["a"]', '"25%"', "0"),
        ('quantity = "gini.neighborhood_gini", subset = ["a"]', "3.47e-1", "0.3500"),
        ('quantity = "gini.gini_index", subset = ["a"], sample = "x1"', '"4/9"', '"0.45"'),
        ('quantity = "values", feature = "a"', '"0.12, 0.21, 0.31, 0.61"', "{ x2 = 0.22 }"),
        (
            'quantity = "relation_matrix", subset = ["a"], sample = "x4"',
            "[0, 0, 1, 1]",
            '"0 1 1 1"',
        ),
        ('quantity = "bonje.partition", subset = []', '"{{x1, x2, x3, x4}}"', '"{{x1}, {x2}}"'),
        ('quantity = "bonje.shannon_entropy", subset = ["d"]', '"0.301"', "1"),
        ('quantity = "bonje.is_reduct", subset = ["a", "c"]', "true", '"no"'),
        (
            'quantity = "fnsije.fuzzy_granule", subset = ["a"], sample = "x4"',
            "[0,0,0.7,1]",
            "[0,0,1,1]",
        ),
        ('quantity = "fnsije.self_information", rho = 0', '"∞"', "9"),
        (
            'quantity = "nsuncmi.mutual_information", subset = "a", second_subset = "d"',
            "0.458",
            "0.5e1",
        ),
        ('quantity = "selection", method = "bonje"', '"{a, c}"', '"a, c"'),
        ('quantity = "score", method = "hangi", subset = ["a"]', '"25/72"', '"1/3"'),
        ('quantity = "score", method = "mim", feature = "a"', "0.458", "0.459"),
        ('quantity = "dependency", subset = "a", parameters = { radius = 0.05 }', "1", "0.25"),
        ('quantity = "expression", expression = "len(U) / 3"', '"4/3"', "1"),
    ],
)
def test_printed_notation(tmp_path, monkeypatch, entry, correct, wrong):
    monkeypatch.setattr("nrsref.examples.diagnosis.MAX_SEARCH_SECONDS", -1)
    report = verify_entries(
        tmp_path, f"{entry}, printed = {correct}", f"{entry}, printed = {wrong}"
    )
    assert [value.agrees for value in report.values] == [True, False]
    assert [bool(value.derivation) for value in report.values] == [False, True]


def test_derivation_lists_the_intermediate_results(tmp_path):
    report = verify_entries(
        tmp_path, 'quantity = "bonje.joint_entropy", subset = "a", printed = 0.777'
    )
    derivation = report.values[0].derivation
    assert "bonje Def. 6, eq. 23" in derivation[0]
    assert {"N(x4) = {x3, x4}", "joint_ratio(x3) = 1/2", "decision_precision = 1/4"} < {*derivation}


def test_expression_inherits_a_slip_in_a_named_value(tmp_path):
    report = verify_entries(
        tmp_path,
        'quantity = "dependency", subset = "a", name = "g", printed = "0.35"',
        'quantity = "expression", expression = "1 - g", printed = "0.65"',
    )
    assert [value.verdict for value in report.values] == ["slip", "inherited"]
