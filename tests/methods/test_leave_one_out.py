"""`hangi-loo`, the default method."""

from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from pytest import approx

from helpers import both_engines, make_bonje_system, make_xor_table
from nrsref import DecisionTable, load, select
from nrsref.api import prepare
from nrsref.messages import to_command_line
from nrsref.reference import leave_one_out

INPUTS = Path(__file__).parent / "inputs"


def make_interaction_table(row_count, feature_count, seed=0):
    """Return uniform features, of which 1 and 3 decide the class only together."""
    values = np.random.default_rng(seed).random((row_count, feature_count)).round(3)
    return DecisionTable.from_arrays(values, (values[:, 1] > 0.5) ^ (values[:, 3] > 0.5))


def test_the_score_by_hand():
    # The priors are 1/2. Under a, the samples' neighbors of their own and the other class number
    # (1, 1), (1, 1), (1, 2) and (1, 0), so the other class gets 1/2, 1/2, 5/8 and 1/4.
    system = make_bonje_system()
    expected = 2 * (2 * Fraction(1, 2) ** 2 + Fraction(5, 8) ** 2 + Fraction(1, 4) ** 2) / 4
    assert leave_one_out.brier_score(system.granules("a"), system.classes) == expected


def test_the_known_values_on_wine():
    wine = load("wine")
    result = select(wine)
    assert (result.method.name, result.parameters.radius) == ("hangi-loo", 0.25)
    assert result.selected == (6, 0, 10, 12)
    scores = [result.steps[0].previous_score, *(step.score for step in result.steps)]
    assert scores == approx([0.665731, 0.40749, 0.160979, 0.105148, 0.060499], abs=5e-7)
    assert select(wine, radius=0.15).selected == (6, 0, 9)


@pytest.mark.parametrize(
    ("name", "expected"),
    [("outlier", ("glucose",)), ("skew", ("crp",)), ("intcat", ("dept",)), ("dups", ())],
)
def test_it_selects_the_signal_and_no_noise(name, expected):
    assert select(load(INPUTS / f"{name}.csv")).names == expected


def test_a_papers_method_names_a_collapsed_feature():
    table = load(INPUTS / "outlier.csv")
    result = select(table, "hangi")
    assert "glucose" not in result.names
    (note,) = map(to_command_line, result.notes)
    assert "collapsed glucose" in note
    assert "--scale robust" in note
    assert select(table, "hangi", scale="robust").names == ("glucose",)


def test_both_engines_leave_copies_out_together():
    rows = np.random.default_rng(0).random((20, 3)).round(3)
    table = DecisionTable.from_arrays(rows, np.arange(20) % 2).take([*range(20), *range(12), 0])
    assert table.copy_groups is not None
    searches = [prepare(table, radius=0, engine=engine) for engine in ("fast", "reference")]
    priors = np.bincount(table.labels) / table.n_samples
    # At radius 0 no sample has a neighbor left, so the priors predict it.
    assert [search.score([0, 1]) for search in searches] == approx([1 - priors @ priors] * 2)
    fast, reference = (next(search.vary(radius=0.4).run()) for search in searches)
    assert fast.scores == approx(reference.scores)


@pytest.mark.parametrize("seed", range(3))
def test_it_finds_two_features_that_only_work_together(seed):
    assert sorted(select(make_interaction_table(300, 10, seed)).selected) == [1, 3]


@both_engines
def test_the_pair_is_reported(engine):
    result = select(make_xor_table().take(list(range(8)) * 5), engine=engine)
    assert (result.names, result.steps[0].partner) == (("a", "b"), 1)
    assert "The best of all pairs is a, b." in result.notes[-1]


def test_the_epistasis_table(shared):
    assert select(load(shared / "data/raw/gametes-epistasis.csv")).selected == (18, 19)


@pytest.mark.parametrize("name", ["wine", "sonar", "voting"])
def test_the_result_is_an_ordinary_run_at_the_chosen_radius(name):
    automatic = select(load(name), radius="auto")
    explicit = select(load(name), radius=automatic.parameters.radius)
    assert automatic.to_dict() == explicit.to_dict() | {"notes": list(automatic.notes)}
    assert f"chose the radius {automatic.parameters.radius}" in automatic.notes[-1]


def test_both_engines_choose_the_same_radius():
    table = load("wine").take(range(0, 178, 6))
    fast, reference = (select(table, engine=engine) for engine in ("fast", "reference"))
    assert (fast.parameters, fast.selected) == (reference.parameters, reference.selected)
    assert isinstance(reference.score, Fraction)


def test_a_tall_table_chooses_its_radius_on_the_same_rows_in_any_order():
    table = make_interaction_table(1600, 4)
    options = select(table).method.automatic_options
    shuffled = table.take(np.random.default_rng(1).permutation(1600))
    sample = options.sample_rows(table)
    assert sample.n_samples == 1500
    assert np.array_equal(sample.values, options.sample_rows(shuffled).values)


@pytest.mark.parametrize(("feature_count", "prefilter"), [(200, None), (250, "fisher")])
def test_only_a_wide_table_is_prefiltered(feature_count, prefilter):
    labels = np.arange(30) % 2
    values = np.random.default_rng(0).random((30, feature_count))
    values[:, 7] += 2 * labels
    result = select(DecisionTable.from_arrays(values, labels))
    assert (result.selected, result.parameters.prefilter) == ((7,), prefilter)
