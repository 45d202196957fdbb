"""A researcher's function as a granulation, and the table that it receives."""

from itertools import product

import numpy as np
import pytest
from hypothesis import given
from pytest import approx

from helpers import both_engines
from nrsref import DecisionTable, ErrorKind, InputError, granulation, load, select, strategies
from nrsref.fast import VectorizedNeighborhoodSystem
from nrsref.methods import ScaledTable
from nrsref.parameters import Parameters
from nrsref.reference import NeighborhoodSystem

IRIS = load("iris").take(range(0, 150, 6))


def compute_max_gaps(table, subset, rows):
    return np.max([table.gaps(rows, feature) for feature in subset], axis=0)


def find_fuzzy_box(table, subset, radius):
    pairs = product(table.samples, repeat=2)
    gaps = {(x, y): max(table.gap(x, y, feature) for feature in subset) for x, y in pairs}
    return [
        {y: 1 - gaps[x, y] for y in table.samples if gaps[x, y] <= radius} for x in table.samples
    ]


def compute_fuzzy_box(table, subset, rows, radius):
    gaps = compute_max_gaps(table, subset, rows)
    return np.where(gaps <= radius, 1 - gaps, 0)


@granulation()
def find_box(table, subset, radius):
    return {x: set(granule) for x, granule in enumerate(find_fuzzy_box(table, subset, radius))}


def assert_same_search(actual, expected):
    assert (actual.selected, actual.stop) == (expected.selected, expected.stop)
    for actual_step, expected_step in zip(actual.steps, expected.steps, strict=True):
        assert list(actual_step.scores) == approx(list(expected_step.scores))


@given(strategies.tables(max_rows=6, max_features=3))
def test_gaps_are_those_of_the_reference(table):
    for scale, missing in [("minmax", "value"), ("robust", "match")]:
        reference = NeighborhoodSystem(table, scale=scale, missing=missing)
        scaled = ScaledTable(VectorizedNeighborhoodSystem(table, reference.parameters).statistics)
        for feature, x in product(range(table.n_features), scaled.samples):
            gaps = [scaled.gap(x, y, feature) for y in scaled.samples]
            assert scaled.gaps(np.array([x]), feature).tolist() == [gaps]
            expected = [float(reference.gap(x, y, feature)) for y in scaled.samples]
            assert gaps == approx(expected, abs=1e-13)


def test_gap_of_short_decimals_is_rounded_once():
    table = DecisionTable.from_arrays([[0.1], [0.4]], ["a", "b"])
    scaled = ScaledTable(VectorizedNeighborhoodSystem(table, Parameters(scale="none")).statistics)
    assert scaled.gap(0, 1, 0) == 0.3 != scaled.values[1, 0] - scaled.values[0, 0]


@both_engines
@pytest.mark.parametrize(
    ("method", "options"),
    [
        ("hangi-loo", {}),
        ("bonje", {"prune": True}),
        ("mrmr", {"max_features": 3}),
        ("nrs", {"search": "backward", "radius": 0.1}),
    ],
)
def test_crisp_granules_combine_with_measures_and_searches(engine, method, options):
    actual = select(IRIS, method, granulation=find_box, engine=engine, **options)
    assert_same_search(actual, select(IRIS, method, metric="chebyshev", **options))


@both_engines
@pytest.mark.parametrize("fast", [None, compute_fuzzy_box])
@pytest.mark.parametrize("method", ["fnsije", "fnrs"])
def test_fuzzy_granules_serve_the_fuzzy_measures(engine, fast, method):
    fuzzy_box = granulation(fuzzy=True, fast=fast)(find_fuzzy_box)
    actual = select(IRIS, method, granulation=fuzzy_box, engine=engine, radius=0.3)
    assert_same_search(actual, select(IRIS, method, radius=0.3))


def test_fuzzy_measure_refuses_crisp_granules():
    with pytest.raises(InputError, match="needs fuzzy granules"):
        select(IRIS, "fnsije", granulation=find_box)


def test_radius_is_an_option_only_if_the_function_takes_it():
    singletons = granulation()(lambda table, subset: [{x} for x in table.samples])
    with pytest.raises(InputError, match="does not take the option radius"):
        select(IRIS, "nrs", granulation=singletons, radius=0.2)


def test_trace_names_the_import_path():
    parameters = select(IRIS, "nrs", granulation=find_box).to_dict()["parameters"]
    assert parameters["granulation"] == f"{__name__}:find_box"


@both_engines
@pytest.mark.parametrize(
    ("is_fuzzy", "make_granule", "message"),
    [
        (False, lambda x: 1 / 0, r"subset \[0\]: ZeroDivisionError.*granulation.py, line \d+"),
        (False, lambda x: {0}, "left sample 1 out of its own granule"),
        (False, lambda x: {x, 25}, "must give a set of sample indices from 0 to 24$"),
        (False, lambda x: {x, -1}, "must give a set of sample indices"),
        (False, lambda x: [True, False], "must give a set of sample indices"),
        (False, lambda x: {x: 0.5}, "fuzzy=True"),
        (True, lambda x: {x}, "must give a mapping from sample indices"),
        (True, lambda x: {x: np.nan}, "membership nan"),
        (True, lambda x: {x: 2}, "membership 2"),
        (True, lambda x: {x: 0}, "left sample 0 out"),
    ],
)
def test_faulty_set_form_is_named(engine, is_fuzzy, make_granule, message):
    decorator = granulation(fuzzy=is_fuzzy, name="mine:faulty")
    faulty = decorator(lambda table, subset: [make_granule(x) for x in table.samples])
    with pytest.raises(InputError, match=f"mine:faulty .*{message}") as error:
        select(IRIS, "hangi", granulation=faulty, engine=engine)
    assert (error.value.kind, error.value.parameter) == (ErrorKind.USER_CODE, "granulation")


@pytest.mark.parametrize("output", [None, [{0}], np.eye(25, dtype=bool)])
def test_set_form_must_cover_every_sample(output):
    with pytest.raises(InputError, match="a granule for each sample from 0 to 24"):
        select(IRIS, "hangi", granulation=granulation()(lambda table, subset: output))


@pytest.mark.parametrize(
    ("is_fuzzy", "output", "message"),
    [
        (False, np.ones(25, dtype=bool), r"gave shape \(25,\).* of shape \(25, 25\)"),
        (False, [[True], [True, False]], "must give an array of numbers"),
        (False, np.ones((25, 25)), "must give booleans"),
        (False, ~np.eye(25, dtype=bool), "left sample 0 out"),
        (True, np.where(np.eye(25), 1, np.nan), "membership nan"),
        (True, np.where(np.eye(25), 1, -0.5), "membership -0.5"),
    ],
)
def test_faulty_numpy_form_is_named(is_fuzzy, output, message):
    decorator = granulation(fuzzy=is_fuzzy, fast=lambda table, subset, rows, radius: output)
    with pytest.raises(InputError, match=f"the numpy form of .*{message}"):
        select(IRIS, "hangi", granulation=decorator(find_fuzzy_box))


def test_forms_must_take_the_same_options():
    with pytest.raises(InputError, match=r"must take the arguments \(table, subset, rows, radius"):
        granulation(fast=compute_max_gaps)(find_fuzzy_box)


def test_only_the_numpy_form_takes_a_tall_table():
    table = DecisionTable.from_arrays(np.arange(2001)[:, None] % 50, np.arange(2001) % 50 < 20)
    with pytest.raises(InputError, match=r"at most 2,000 samples.*numpy form"):
        select(table, "nrs", granulation=find_box)
    fuzzy_box = granulation(fuzzy=True, fast=compute_fuzzy_box)(find_fuzzy_box)
    assert_same_search(select(table, "nrs", granulation=fuzzy_box), select(table, "nrs"))
