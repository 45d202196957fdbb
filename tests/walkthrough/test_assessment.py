"""Each assessment reports what the library's own entry point returns."""

import pytest
from walkthrough.helpers import get_cell_texts, make_mixed_table

import nrsref
from nrsref.evaluation import evaluate
from nrsref.rendering import render_text
from nrsref.walkthrough.assessment import ASSESSORS
from nrsref.walkthrough.source import WalkthroughSource

TABLE = make_mixed_table(45)


def run_assessor(name, table=TABLE, **options):
    source = WalkthroughSource("table", table)
    *_, state = source.resume_search(source.create_search(options))
    *_, view = ASSESSORS[name](source, state, lambda activity, fraction: None)
    return view


def test_the_map_has_the_selection_at_each_radius():
    radius_map, targets = run_assessor("radii", method="hangi-loo", radius=0.33)
    assert targets[radius_map.initial_column]["radius"] == 0.33
    listing = radius_map.make_report(0).listing
    rows = dict(zip(listing.keys, get_cell_texts(listing), strict=True))
    for column, options in enumerate(targets):
        marked = {feature for feature, row in rows.items() if row[1].split()[column] == "●"}
        assert marked == set(nrsref.select(TABLE, **options).selected)


def test_every_method_is_listed_with_its_selection_or_its_error():
    options = {"granulation": "knn", "max_features": 2}
    report, targets = run_assessor("methods", method="nrs", **options)
    rows = {row[0]: row for row in get_cell_texts(report.listing)}
    assert list(rows) == [target["method"] for target in targets] == list(nrsref.METHODS)
    assert rows["hangi"][-1] == ", ".join(nrsref.select(TABLE, "hangi", **options).names)
    assert "needs fuzzy granules" in rows["fnsije"][-1]


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, "is a reduct"),
        ({"max_features": 1}, "which is better"),
        ({"method": "mim", "max_features": 1}, "no reducts"),
    ],
)
def test_the_verdict_says_whether_the_result_is_a_reduct(options, expected):
    options = {"method": "nrs", "radius": 0.3, "scale": "none", **options}
    report, _ = run_assessor("reducts", nrsref.load("bonje-example"), **options)
    assert expected in render_text(report.blocks, 1000)


def test_the_reducts_and_the_core_are_listed():
    table = nrsref.load("bonje-example")
    options = {"method": "nrs", "radius": 0.3, "scale": "none"}
    report, targets = run_assessor("reducts", table, **options)
    assert list(targets) == list(nrsref.find_reducts(table, **options))
    core_names = ", ".join(table.names[feature] for feature in nrsref.find_core(table, **options))
    assert f"The core: {core_names}." in render_text(report.blocks, 1000)


def test_the_accuracy_is_that_of_evaluate():
    report, _ = run_assessor("accuracy", method="hangi")
    assert report.blocks[-1].get_row(0)[-1] == f"{evaluate(TABLE, 'hangi').accuracy:.1%}"
