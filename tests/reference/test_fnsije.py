"""The fnsije paper's functions."""

from fractions import Fraction as F
from math import inf, log, log2

import pytest
from hypothesis import given
from pytest import approx

from helpers import make_bonje_system, make_table, scale_examples
from nrsref import InputError
from nrsref.reference import NeighborhoodSystem, fnsije
from nrsref.strategies import cases

SYSTEM = make_bonje_system()
A = fnsije.fuzzy_granules(SYSTEM, "a")
# For D, the lower approximation is {0, 1} and the upper one is everything.
GRANULES = dict(enumerate(map(frozenset, [{0}, {1}, {2, 3, 4}, {2, 3}, {2, 4}])))
D, REST = frozenset({0, 1, 2}), frozenset({3, 4})


def test_memberships():
    assert [fnsije.similarity(SYSTEM, 3, y, "a") for y in range(4)] == [0, 0, F("0.7"), 1]
    assert fnsije.subset_similarity(SYSTEM, 1, 2, ["a", "b", "c"]) == F("0.88")
    assert A[0] == {0: 1, 1: F("0.91"), 2: F("0.81")}
    assert fnsije.support(A) == SYSTEM.granules("a")
    assert fnsije.is_similarity_relation(A)
    assert not fnsije.is_similarity_relation({0: {0: 1, 1: F(1, 2)}, 1: {1: 1}})
    assert not fnsije.is_similarity_relation({0: {0: F(1, 2)}})


@scale_examples(25)
@given(cases(["fnrs"], max_rows=6, max_features=3))
def test_a_fuzzy_granule_holds_the_least_similarities(case):
    table, _, options = case
    system = NeighborhoodSystem(table, **options)
    for x, granule in fnsije.fuzzy_granules(system, system.features).items():
        for y in system.universe:
            assert granule.get(y, 0) == fnsije.subset_similarity(system, x, y, system.features)


def test_lambda_must_be_below_1():
    with pytest.raises(InputError, match="below 1"):
        fnsije.fuzzy_granules(make_bonje_system(radius=1), "a")


def test_the_fuzzy_decision_sums_memberships_under_all_features():
    # Only samples 1 and 2 (0.88), and 2 and 3 (0.7), are neighbors.
    no, yes = fnsije.fuzzy_decision(SYSTEM)
    assert yes == {0: 1, 1: 1 / F("1.88"), 2: F("0.88") / F("2.58"), 3: 0}
    assert no == {x: 1 - yes[x] for x in yes}


def test_indices_precision_and_roughness():
    assert (fnsije.optimistic_index(GRANULES, D), fnsije.decision_index(D)) == (2, 3)
    assert fnsije.pessimistic_index(GRANULES, D) == 5
    for kind, rho in {"optimistic": F(2, 3), "pessimistic": F(3, 5), "tolerance": F(2, 5)}.items():
        assert getattr(fnsije, f"{kind}_precision")(GRANULES, D) == rho
        assert getattr(fnsije, f"{kind}_roughness")(GRANULES, D) == 1 - rho


def test_the_four_self_informations():
    first, second = log(3 / 2) / 3, 0.4 * log(5 / 3)
    assert fnsije.optimistic_information(GRANULES, D) == approx(first)
    assert fnsije.pessimistic_information(GRANULES, D) == approx(second)
    assert fnsije.optimistic_pessimistic_information(GRANULES, D) == approx(first + second)
    assert fnsije.tolerance_information(GRANULES, D) == approx(0.6 * log(5 / 2))
    total = fnsije.decision_information(GRANULES, [D, REST], fnsije.pessimistic_information)
    assert total == approx(second + log(3 / 2) / 3)


def test_an_empty_lower_approximation_is_infinite_by_definition_and_half_a_sample_in_a_score():
    assert fnsije.decision_information(GRANULES, [D, REST]) == inf
    assert fnsije.scored_precision(GRANULES, REST) == F(1, 6)
    assert fnsije.tolerance_score(GRANULES, [D, REST]) == approx(0.6 * log(2.5) + 5 / 6 * log(6))


def test_fuzzy_entropies():
    decision = fnsije.fuzzy_decision(SYSTEM)
    sizes = [[fnsije.intersection_size(A[x], FD) for FD in decision] for x in range(4)]
    assert sizes == [[0, 1], [0, 1], [1, 1], [1, 0]]
    assert fnsije.fuzzy_joint_entropy(A, decision) == approx(5 * 0.5 / 4)
    score = fnsije.fnsije(A, SYSTEM.classes, decision)
    assert score == approx((3 / 4 * log(4) + 5 / 6 * log(6)) * 0.625)
    shares = [size / 4 for size in (1, 1.88, 2.58, 1.7)]
    entropy = fnsije.fuzzy_entropy(fnsije.fuzzy_granules(SYSTEM, SYSTEM.features))
    assert entropy == approx(-sum(p * log2(p) for p in shares))


def test_significance_and_reducts():
    # `good` separates the classes, so it scores 0 with or without `poor`. The empty subset has
    # rho = 1/8 for both classes, and every intersection holds 2 of the 4 samples.
    system = NeighborhoodSystem(make_table("yynn", good=[0, 0, 1, 1], poor=[0, 1, 0, 1]))
    assert fnsije.outer_significance(system, "good", []) == approx(2 * 7 / 8 * log(8))
    assert fnsije.inner_significance(system, "good", ["good"]) == approx(2 * 7 / 8 * log(8))
    assert fnsije.inner_significance(system, "poor", ["good", "poor"]) == 0
    subsets = (["good"], ["poor"], ["good", "poor"])
    assert [fnsije.is_reduct(system, B) for B in subsets] == [True, False, False]
