import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import nrsref
from helpers import both_engines, make_table
from nrsref.decimals import to_fraction
from nrsref.strategies import tables
from nrsref.table.discretization import discretize_table


def compute_bins(values, rule, bin_count=3):
    table = make_table(("yn" * len(values))[: len(values)], a=values)
    return list(discretize_table(table, rule, bin_count).get_column(0))


def test_a_value_on_an_edge_is_in_the_upper_bin():
    # In floats, (0.3 - 0.1) / (0.7 - 0.1) * 3 is below 1.
    assert compute_bins([0.1, 0.29, 0.3, 0.5, 0.7, None], "width") == [0, 0, 1, 2, 2, None]


@given(tables(max_rows=10, max_features=3), st.sampled_from([2, 3, 10]))
def test_width_follows_its_formula_exactly(table, bin_count):
    discretized = discretize_table(table, "width", bin_count)
    for feature in range(table.n_features):
        expected = list(table.get_column(feature))
        numbers = {x: to_fraction(v) for x, v in enumerate(expected) if isinstance(v, float)}
        for x, number in numbers.items():
            low = min(numbers.values())
            width = (max(numbers.values()) - low) / bin_count or 1
            expected[x] = min((number - low) // width, bin_count - 1)
        assert list(discretized.get_column(feature)) == expected


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ([9, 1, 100, 2, 4, 3], [2, 0, 2, 0, 1, 1]),
        ([0, 0, 0, 0, 0, 7], [1, 1, 1, 1, 1, 2]),
        ([0, 7, 7, 7, 7, 7], [0, 1, 1, 1, 1, 1]),
    ],
)
def test_frequency_keeps_equal_values_together_and_a_rare_value_apart(values, expected):
    assert compute_bins(values, "frequency") == expected


def test_mdl_gives_the_well_known_cuts_of_iris():
    iris = nrsref.load("iris")
    cuts = [(5.55, 6.15), (2.95, 3.35), (2.45, 4.75), (0.8, 1.75)]
    expected = [
        np.digitize(column, edges) for column, edges in zip(iris.values.T, cuts, strict=True)
    ]
    assert np.array_equal(discretize_table(iris, "mdl", 3).values.T, expected)


@both_engines
def test_mdl_sets_aside_a_feature_without_a_cut(engine):
    table = make_table(
        "y" * 10 + "n" * 10, noise=[*range(10)] * 2, signal=[v / 7 for v in range(20)]
    )
    result = nrsref.select(table, "nrs", radius=0, discretize="mdl", engine=engine)
    assert (result.selected, result.constant_features) == ((1,), (0,))


@pytest.mark.parametrize("prefilter", ["ks", "fisher"])
def test_a_prefilter_tests_the_bins(prefilter):
    iris = nrsref.load("iris")
    expected = nrsref.select(discretize_table(iris, "width", 2), "nrs", prefilter=prefilter)
    actual = nrsref.select(iris, "nrs", prefilter=prefilter, discretize="width", bins=2)
    assert actual.screening == expected.screening
