from fractions import Fraction

import pytest

from nrsref.methods import METHODS
from nrsref.walkthrough.glossary import GLOSSARY, describe_symbols
from nrsref.walkthrough.source import open_source, open_tour
from nrsref.walkthrough.tutorials.builder import check_number


def test_a_decimal_must_agree_to_its_last_digit():
    assert check_number("H", "0.041", 0.0408).agrees
    assert not check_number("H", "0.041", 0.0404).agrees


def test_a_fraction_must_agree_exactly():
    assert check_number("GI", "4/9", Fraction(4, 9)).agrees
    assert not check_number("GI", "4/9", Fraction(444, 1000)).agrees


@pytest.mark.parametrize("radius", [0, 0.175, 1])
def test_the_tour_holds_at_any_radius(radius):
    source = open_tour()
    *_, state = source.resume_search(source.create_search({"method": "nrs", "radius": radius}))
    texts = " ".join(frame.annotation.text for frame in state.history.frames if frame.annotation)
    assert f"δ = {radius} " in texts
    assert f"{len(state.history.selected)} of the 13 features" in texts
    for term in ("attribute", "decision", "dependency degree", "reduct", "core"):
        assert term in texts
        assert any(term in entry for entry in GLOSSARY)


@pytest.mark.parametrize(
    ("name", "expected"),
    [("fnsije-example", "{x1:1.00, x2:0.91, x3:0.81}"), ("nsuncmi-example", "So sepal_width wins")],
)
def test_a_guided_example_is_annotated(name, expected):
    source = open_source(name, {})
    *_, state = source.resume_search(source.create_search(source.options))
    annotations = [frame.annotation for frame in state.history.frames if frame.annotation]
    assert any(expected in annotation.text for annotation in annotations)
    assert f"select {source.data} --method" in source.format_commands(state.history)[0]


@pytest.mark.parametrize(
    ("method", "symbols"),
    [("fnsije", ["ρ", "I4", "FNE"]), ("hansi", ["ρ", "I4"]), ("vpnrs", ["I", "φ"])],
)
def test_the_symbols_of_a_formula_are_defined(method, symbols):
    definitions = describe_symbols(METHODS[method].measure).split("; ")
    assert set(symbols) <= {definition.partition(" is ")[0] for definition in definitions}
