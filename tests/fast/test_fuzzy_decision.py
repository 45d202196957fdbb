"""The float fuzzy decision is within its error bound, and its comparisons are exact."""

from fractions import Fraction
from unittest import mock

import numpy as np
import pytest
from hypothesis import assume, given

import nrsref
from helpers import make_table, scale_examples
from nrsref.fast.config import EngineConfig
from nrsref.fast.fuzzy_neighborhood import VectorizedFuzzyNeighborhoodSystem
from nrsref.fast.measures.fuzzy_decision import FuzzyDecision
from nrsref.progress import ignore_progress
from nrsref.reference import NeighborhoodSystem, fnsije
from nrsref.strategies import cases


def to_dict(memberships):
    entries = zip(*(array.tolist() for array in memberships), strict=True)
    return {(y, label): value for y, label, value in entries}


def check_fuzzy_decision(table, **options):
    """Compare with the reference engine. Return the decision and its largest error."""
    parameters = nrsref.METHODS["fnsije"].make_parameters(**options)
    reference = NeighborhoodSystem(table, **vars(parameters))
    fuzzy_classes = fnsije.fuzzy_decision(reference)
    system = VectorizedFuzzyNeighborhoodSystem(table, parameters)
    decision = FuzzyDecision(system, system.count_full_subset(ignore_progress))
    expected = {
        (y, label): fuzzy_class[y]
        for label, fuzzy_class in enumerate(fuzzy_classes)
        for y in reference.universe
    }
    assert {entry: decision.get_exact_membership(*entry) for entry in expected} == expected
    pure_samples = {y for (y, _), value in expected.items() if value == 1}
    assert set(np.flatnonzero(~decision.is_impure)) == pure_samples

    active = to_dict(decision.find_active_memberships(ignore_progress))
    min_degree = 1 - reference.radius
    assert set(active) == {entry for entry, value in expected.items() if min_degree <= value < 1}
    actual = to_dict(
        decision.compute_memberships(np.arange(len(reference.universe)), 0, ignore_progress)
    )
    errors = [abs(Fraction(actual[entry]) - value) for entry, value in expected.items()]
    errors += [abs(Fraction(value) - expected[entry]) for entry, value in active.items()]
    assert max(errors) <= decision.error
    return decision, max(errors)


@scale_examples(50)
@given(case=cases(("fnsije",)))
def test_generated_tables(case):
    table, _, options = case
    parameters = nrsref.METHODS["fnsije"].make_parameters(**options)
    assume(VectorizedFuzzyNeighborhoodSystem(table, parameters).features)
    check_fuzzy_decision(table, **options)


@pytest.mark.parametrize("radius", [0.3, 0.999999])
@pytest.mark.parametrize("offset", [0, 900, 1e9])
def test_the_bound_holds_and_is_small_for_long_decimals(offset, radius):
    values = offset + np.random.default_rng(0).random((40, 2))
    table = nrsref.DecisionTable.from_arrays(values, np.arange(40) % 3)
    decision, max_error = check_fuzzy_decision(table, radius=radius)
    assert 0 < max_error <= decision.error < 1e-9


def test_a_membership_equal_to_the_smallest_degree_is_active():
    # Sample 0 has FD = 7/10 = 1 - radius for its class, and neither is a float.
    table = make_table("aaaaaaabbbb", feature=[0.0] * 10 + [1.0])
    decision, _ = check_fuzzy_decision(table, radius=0.3)
    active = decision.find_active_memberships(ignore_progress)
    assert active.labels[active.samples == 0].tolist() == [0]


def test_a_membership_that_attains_the_bound_from_the_counts_is_active():
    # Sample 0 has FD = 1 / (1 + 2 * 1/2) = 1 - radius, since both other members are on the radius.
    table = make_table("abbb", feature=[0.0, 0.5, 0.5, 1.0])
    decision, _ = check_fuzzy_decision(table, radius=0.5)
    assert (0, 0) in to_dict(decision.find_active_memberships(ignore_progress))


@pytest.mark.parametrize("missing", ["value", "match"])
def test_small_leaves_skip_features_without_changing_a_membership(missing):
    rng = np.random.default_rng(0)
    values = rng.random((60, 4)) * [1, 1, 0.01, 0.3]
    values[:5, 3] = np.nan
    table = nrsref.DecisionTable.from_arrays(values, rng.random(60) < 0.2)
    config = EngineConfig(leaf_size=3, chunk_size=6)
    with mock.patch.object(VectorizedFuzzyNeighborhoodSystem, "config", config):
        check_fuzzy_decision(table, radius=0.4, scale="none", missing=missing)
