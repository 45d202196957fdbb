"""Results that were obtained without this package."""

import json
from functools import cache

import numpy as np
import pytest
from pytest import approx

from helpers import both_engines, make_bonje_system
from nrsref import load, select
from nrsref.fast import VectorizedNeighborhoodSystem
from nrsref.parameters import Parameters
from nrsref.reference import NeighborhoodSystem, baselines

load_cached = cache(load)


@both_engines
def test_bonje_example_1(engine):
    result = select(load_cached("bonje-example"), "bonje", radius=0.3, scale="none", engine=engine)
    assert result.table.values.tolist() == make_bonje_system().table.values.tolist()
    scores = [[round(score, 3) for score in step.scores] for step in result.steps]
    assert scores == [[0.041, 0, 0.116], [0.345, 0.116]]
    assert (result.names, result.stop, round(result.stop_event.target_score, 3)) == (
        ("c", "a"),
        "reached",
        0.345,
    )


@both_engines
def test_wine(engine):
    wine = load_cached("wine")
    assert select(wine, "nrs", engine=engine).selected == (12, 9, 6, 4, 10, 0)
    assert select(wine, "handi", engine=engine).selected == (6, 0, 10, 4, 5)
    chebyshev = select(wine, "nrs", metric="chebyshev", engine=engine)
    assert chebyshev.selected == (12, 9, 6, 0, 4, 1, 5)
    regions = [step.score * 178 for step in chebyshev.steps]
    assert regions == approx([20, 62, 103, 135, 164, 176, 178])
    # Plain floats make the first of these 0.601919.
    scores = select(wine, "mim", max_features=1, engine=engine).steps[0].scores
    assert [scores[f] for f in (0, 1, 6, 12)] == approx(
        [0.602612, 0.305367, 0.906453, 0.72625], abs=5e-7
    )
    assert baselines.class_information(NeighborhoodSystem(wine), [6]) == approx(scores[6])


def test_wdbc_ends_as_exact_arithmetic_has_it():
    wdbc = load_cached("wdbc")
    result = select(wdbc, "nrs", metric="chebyshev")
    assert result.selected[:17] == (22, 27, 21, 11, 18, 24, 9, 1, 28, 7, 25, 8, 26, 4, 6, 20, 14)
    assert result.selected[17:] == (2, 5, 10, 15, 29)
    assert result.score == approx(467 / 569)
    system = NeighborhoodSystem(wdbc, metric="chebyshev")
    assert system.powered_distance(197, 448, result.selected[:17]) == system.radius


def count_float_errors(table, radius):
    system = VectorizedNeighborhoodSystem(table, Parameters(radius=radius))
    values = table.values
    scaled = (values - values.min(axis=0)) / np.ptp(values, axis=0)
    all_rows = np.arange(table.n_samples)
    return sum(
        np.count_nonzero(
            system.compute_adjacency(all_rows, all_rows, (f,)) != (abs(u - u[:, None]) <= radius)
        )
        for f, u in enumerate(scaled.T)
    )


def test_plain_floats_misclassify_pairs_of_iris():
    assert count_float_errors(load_cached("iris"), 0.25) == 2 * 536


def test_plain_floats_misclassify_pairs_of_vehicle(shared):
    assert count_float_errors(load_cached(shared / "data/clean/vehicle.csv"), 0.2) == 2 * 12_227


def test_of_the_gini_papers_methods_only_nrs_selects_nothing_from_the_voting_records():
    methods = ("nrs", "hangi", "hancgi", "hanmi", "handi", "hansi")
    assert [m for m in methods if not select(load_cached("voting"), m).selected] == ["nrs"]
    assert select(load_cached("voting"), "hancgi", as_printed=True).selected == ()


def test_leukemia_ends_on_a_large_tie(shared):
    result = select(load_cached(shared / "data/clean/leukemia.csv"), "hangi")
    assert result.steps[-1].tie_note == "1 of 225 equally good"


def test_every_expected_selection(shared):
    cases = json.loads((shared / "expected.json").read_text(encoding="utf-8"))
    assert cases
    for case in cases:
        options = dict(case)
        table, selected, scores = (options.pop(key) for key in ("data", "selected", "step_scores"))
        result = select(load_cached(shared / f"data/clean/{table}.csv"), **options)
        assert list(result.selected) == selected, case
        assert [step.score for step in result.steps] == approx(scores, abs=1e-10), case


@pytest.mark.parametrize(
    "name", ["iris", "wine", "glass", "voting", "wdbc", "sonar", "ionosphere", "pima"]
)
def test_bundled_tables_hold_the_values_that_the_expected_selections_came_from(shared, name):
    bundled, original = load_cached(name), load_cached(shared / f"data/clean/{name}.csv")
    assert np.array_equal(bundled.values, original.values, equal_nan=True)
    assert len(set(zip(bundled.labels, original.labels, strict=True))) == len(bundled.class_names)


@pytest.mark.parametrize(
    ("method", "equivalent", "options"),
    [("fim", "cmim", {}), ("igis", "jmi", {}), ("fnrs", "nrs", {"metric": "chebyshev"})],
)
def test_methods_that_are_the_same(method, equivalent, options):
    first = select(load_cached("wine"), method, max_features=6)
    second = select(load_cached("wine"), equivalent, max_features=6, **options)
    assert first.selected == second.selected
    assert first.steps[-1].scores == approx(second.steps[-1].scores)
