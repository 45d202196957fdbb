"""Scaling, gaps, distances and granules in the reference engine."""

import math
from fractions import Fraction
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from helpers import make_bonje_system, make_table, scale_examples
from nrsref import DecisionTable
from nrsref.reference import NeighborhoodSystem, neighborhood
from nrsref.strategies import cases

INCOMPLETE = make_table("yynn", size=[2, 4, None, None], color=["red", "blue", "red", None])


def test_scaling_is_exact_and_uses_known_values():
    table = make_table("ynyn", a=[1000.1, 1000.2, None, 1000.4], constant=[7, 7, 7, 7])
    system = NeighborhoodSystem(table)
    assert system.values("a") == (0, Fraction(1, 3), None, 1)
    assert system.values("constant") == (0, 0, 0, 0)
    assert NeighborhoodSystem(table, scale="none").values("a")[0] == Fraction(10001, 10)


@pytest.mark.parametrize(
    ("missing", "size", "color"),
    [
        ("value", [1, 1, 1, 1, 1, 0], [1, 0, 1, 1, 1, 1]),
        ("match", [1, 0, 0, 0, 0, 0], [1, 0, 0, 1, 0, 0]),
    ],
)
def test_gaps_of_nominal_and_missing_cells(missing, size, color):
    system = NeighborhoodSystem(INCOMPLETE, missing=missing)
    pairs = list(combinations(range(4), 2))
    assert [system.gap(x, y, "size") for x, y in pairs] == size
    assert [system.gap(x, y, "color") for x, y in pairs] == color


def test_rows_are_dropped_before_scaling():
    table = make_table("ynyn", a=[0, 1, 2, 100], b=[0, 1, 0, None])
    assert NeighborhoodSystem(table, missing="drop").values("a") == (0, Fraction(1, 2), 1)


@pytest.mark.parametrize(
    ("missing", "features"), [("value", (1, 3)), ("match", (3,)), ("drop", ())]
)
def test_a_feature_with_no_gap_is_set_aside(missing, features):
    table = make_table(
        "yny", constant=[1, 1, 1], incomplete=[1, 1, None], nominal=["u"] * 3, last=[0, 0, 1]
    )
    assert NeighborhoodSystem(table, missing=missing).features == features


@pytest.mark.parametrize(
    ("metric", "rows", "radius"),
    [
        ("euclidean", [[0.1, 0.7], [0.4, 1.1]], 0.5),
        ("manhattan", [[0.0, 0.0], [0.1, 0.2]], 0.3),
        ("chebyshev", [[0.1, 0.1], [0.4, 0.3]], 0.3),
        (3, [[0.1, 0.1, 0.1], [0.4, 0.5, 0.6]], 0.6),
    ],
)
def test_a_sample_on_the_radius_is_inside_and_one_float_less_leaves_it_out(metric, rows, radius):
    table = DecisionTable.from_arrays(rows, ["y", "n"])
    on, below = (
        NeighborhoodSystem(table, r, metric, "none") for r in (radius, math.nextafter(radius, 0))
    )
    assert on.granule(0, on.features) == {0, 1}
    assert below.granule(0, on.features) == {0}
    assert on.distance(0, 1, on.features) == pytest.approx(radius)


def test_a_float32_stands_for_its_own_shortest_decimal():
    table = DecisionTable.from_arrays(np.float32([[0.1], [0.4]]), ["y", "n"])
    system = NeighborhoodSystem(table, np.float32(0.3), scale="none")
    assert system.gap(0, 1, 0) == system.radius == Fraction(3, 10)


def test_the_empty_subset_gives_the_universe():
    system = make_bonje_system(radius=0)
    assert set(system.granules([]).values()) == {system.universe}


@scale_examples(80)
@given(cases(["nrs"], max_rows=8, max_features=4), st.data())
def test_integer_gaps_give_the_granules_of_the_definition(case, data):
    table, _, options = case
    system = NeighborhoodSystem(table, **options)
    excluded = data.draw(st.sets(st.integers(0, table.n_features - 1), max_size=2))
    subset = set(range(table.n_features)) - excluded
    limit = system.radius ** (system.power or 1)
    for x in system.universe:
        distances = {y: system.powered_distance(x, y, subset) for y in system.universe}
        inside = {y: distance for y, distance in distances.items() if distance <= limit}
        assert system.neighbors(x, subset) == inside
        assert system.granules(subset)[x] == set(inside)


def test_relation_approximations_and_regions():
    system = make_bonje_system()
    granules, (no, yes) = system.granules("a"), system.classes
    assert neighborhood.class_of(1, system.classes) == yes == {0, 1}
    assert neighborhood.relation_matrix(granules) == [[1, 1, 1, 0]] * 2 + [[1] * 4, [0, 0, 1, 1]]
    assert neighborhood.relation(system.granules("c")) == {(0, 0)} | {
        (x, y) for x in (1, 2, 3) for y in (1, 2, 3)
    }
    assert [neighborhood.lower_approximation(granules, D) for D in (no, yes)] == [{3}, set()]
    assert neighborhood.upper_approximation(granules, yes) == {0, 1, 2}
    assert neighborhood.negative_region(granules, yes) == {3}
    assert neighborhood.decision_upper_approximation(granules, system.classes) == system.universe
    assert neighborhood.positive_region(granules, system.classes) == {3}
    assert neighborhood.boundary_region(granules, system.classes) == {0, 1, 2}
    assert neighborhood.dependency(granules, system.classes) == Fraction(1, 4)
