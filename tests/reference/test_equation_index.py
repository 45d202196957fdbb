"""docs/equations.md and the docstrings cite the same numbers, and leave none out."""

import inspect
import re
from pathlib import Path

import pytest

from nrsref import reference, statistics

PAGE = Path(__file__).parents[2] / "docs" / "equations.md"
# How many definitions and equations each paper numbers.
NUMBERED_COUNTS = {
    "gini": (3, 19),
    "bonje": (8, 27),
    "nsuncmi": (14, 18),
    "vpnrs": (13, 0),
    "fnsije": (24, 34),
}
NUMBER = r"(Def|eq)\. (\d+)(?: (and|to) (\d+))?"
CITATION = rf"({'|'.join(NUMBERED_COUNTS)}) ((?:{NUMBER}(?:[,;] )?)+)"


def iter_numbers(text):
    for kind, first, link, last in re.findall(NUMBER, text):
        span = range(int(first), int(last) + 1) if link == "to" else (first, last or first)
        yield from ((kind, int(number)) for number in span)


def list_public_functions():
    namespaces = {name: getattr(reference, name) for name in reference.__all__ if name.islower()}
    namespaces |= {"NeighborhoodSystem": reference.NeighborhoodSystem, "statistics": statistics}
    return {
        f"{namespace_name}.{name}": function
        for namespace_name, namespace in namespaces.items()
        for name, function in inspect.getmembers(namespace, inspect.isfunction)
        if not name.startswith("_")
        and function.__module__.startswith(getattr(namespace, "__module__", namespace.__name__))
    }


def iter_rows():
    """Yield each (section, citation, function) of the page."""
    for section in PAGE.read_text(encoding="utf-8").split("\n## ")[1:]:
        for citation, functions in re.findall(
            r"^\| (.*?) \|.*\| (.*`.*) \|$", section, re.MULTILINE
        ):
            for name in re.findall(r"`(.+?)`", functions):
                yield section.split()[0], citation, name


def collect_indexed_citations():
    return {
        (paper, number, name)
        for paper, citation, name in iter_rows()
        if re.match(NUMBER, citation)
        for number in iter_numbers(citation)
    }


def test_the_page_and_the_docstrings_cite_the_same_numbers():
    cited = {
        (match[1], number, name)
        for name, function in list_public_functions().items()
        for match in re.finditer(CITATION, " ".join((function.__doc__ or "").split()))
        for number in iter_numbers(match[2])
    }
    assert collect_indexed_citations() == cited


def test_the_page_names_every_function_of_the_papers_modules_and_no_other():
    functions, listed = set(list_public_functions()), {name for _, _, name in iter_rows()}
    assert listed <= functions
    utilities = {"neighborhood.union", "nsuncmi.unite", "NeighborhoodSystem.to_indices"}
    assert {name for name in functions - listed if not name.startswith("statistics.")} == utilities


@pytest.mark.parametrize("paper", NUMBERED_COUNTS)
def test_every_number_of_the_paper_has_a_function(paper):
    definitions, equations = NUMBERED_COUNTS[paper]
    expected = {("Def", n + 1) for n in range(definitions)} | {
        ("eq", n + 1) for n in range(equations)
    }
    if paper == "vpnrs":
        expected.remove(("Def", 1))  # It defines a table, and computes nothing.
    assert {number for key, number, _ in collect_indexed_citations() if key == paper} == expected
