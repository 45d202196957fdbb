"""The gini, bonje and vpnrs papers' functions, against values calculated from the granules."""

from fractions import Fraction as F
from math import log2, log10

import pytest
from pytest import approx

import nrsref
from helpers import make_bonje_system, make_table
from nrsref.reference import NeighborhoodSystem, baselines, bonje, gini, vpnrs

SYSTEM = make_bonje_system()
A = SYSTEM.granules("a")
C = SYSTEM.granules("c")
CLASSES = SYSTEM.classes
NO, YES = CLASSES


def test_gini_impurities():
    assert [gini.granule_impurity(A, CLASSES, x) for x in range(4)] == [
        F(4, 9),
        F(4, 9),
        F(1, 2),
        0,
    ]
    assert gini.neighborhood_gini(A, CLASSES) == F(25, 72)
    assert [gini.class_impurity(A, CLASSES, D) for D in CLASSES] == [F(1, 2), F(4, 9)]
    assert gini.neighborhood_class_gini(A, CLASSES) == F(17, 36)
    assert gini.significance(SYSTEM, "a", []) == F(11, 72)
    assert gini.significance(SYSTEM, "a", [], gini.neighborhood_class_gini) == F(1, 36)


def test_the_gini_example_has_the_impurities_of_figures_2_and_3():
    system = NeighborhoodSystem(nrsref.load("gini-example"), 0.2, scale="none")
    subsets = [["b"], ["b", "a1"], ["b", "a2"], ["b", "a3"]]
    actual = [gini.granule_impurity(system.granules(B), system.classes, 0) for B in subsets]
    assert actual == [F(4, 9), F(1, 2), F(4, 9), F(8, 25)]


def test_baselines():
    assert baselines.discrimination_index(A, CLASSES) == approx(log2(12 / 8))
    assert baselines.class_information(SYSTEM, "a") == approx(log2(4 / 3 * 4 / 3 * 1 * 2) / 4)


def test_shannon_entropies():
    system = NeighborhoodSystem(make_table("yynn", a=["u", "u", "u", "v"]))
    blocks = bonje.partition(system, "a")
    assert blocks == [{0, 1, 2}, {3}]
    assert bonje.shannon_entropy(blocks) == approx(log10(4) - 0.75 * log10(3))
    assert bonje.shannon_joint_entropy(system.classes, blocks) == approx(1.5 * log10(2))
    conditional_entropy = bonje.shannon_conditional_entropy(system.classes, blocks)
    assert conditional_entropy == approx(0.75 * log10(3) - 0.5 * log10(2))


def test_precision_credibility_and_coverage():
    assert [bonje.precision(A, D) for D in CLASSES] == [F(1, 4), 0]
    assert bonje.decision_precision(A, CLASSES) == F(1, 4)
    assert (bonje.credibility(C[1], YES), bonje.coverage(C[1], YES)) == (F(1, 3), F(1, 2))
    assert bonje.joint_granule(C, CLASSES, 0) == {0, 1}
    assert bonje.neighborhood_credibility(C, CLASSES, 1) == F(1, 4)
    assert bonje.neighborhood_coverage(C, CLASSES, 1) == F(1, 2)
    assert bonje.joint_ratio(C, CLASSES, 1) == F(1, 8)


def test_neighborhood_entropies():
    assert bonje.sample_entropy(C, 0) == approx(log10(4))
    assert bonje.average_entropy(C) == approx((log10(4) + 3 * log10(4 / 3)) / 4)
    assert bonje.new_sample_entropy(C, CLASSES, 1) == approx(log10(4 / 3))
    assert bonje.new_average_entropy(C, CLASSES) == approx(log10(2 * 4 / 3) / 16)
    assert bonje.conditional_entropy(C, CLASSES) == approx(log10(2 * 6 * 1.5 * 1.5) / 16)
    assert bonje.joint_entropy(C, CLASSES) == approx(log10(4 * 8 * 1.5 * 1.5) / 16)


def test_bonje_example_1_has_the_printed_values():
    assert {0: {0, 1, 2}, 1: {0, 1, 2}, 2: {0, 1, 2, 3}, 3: {2, 3}} == A
    assert [SYSTEM.distance(0, y, "a") for y in range(4)] == [0, 0.09, 0.19, 0.49]
    printed = {"a": 0.041, "b": 0, "c": 0.116, "ab": 0.195, "ac": 0.345, "bc": 0.116, "abc": 0.345}
    actual = {B: bonje.joint_entropy(SYSTEM.granules(list(B)), CLASSES) for B in printed}
    assert {B: round(entropy, 3) for B, entropy in actual.items()} == printed


def test_bonje_reducts():
    reducts = [B for B in ("a", "c", "ab", "ac", "bc", "abc") if bonje.is_reduct(SYSTEM, list(B))]
    assert reducts == ["ac"]
    assert [bonje.is_redundant(SYSTEM, f, ["a", "b", "c"]) for f in "abc"] == [False, True, False]
    assert bonje.significance(SYSTEM, "a", ["c"]) == approx(0.345 - 0.116, abs=1e-3)


def test_sizes_and_inclusion():
    assert (vpnrs.granule_size(A, 3), vpnrs.swarm_size(A)) == (F(1, 2), F(3, 4))
    assert vpnrs.class_inclusions(C, CLASSES) == {0: 1, 1: F(1, 2), 2: F(3, 4), 3: F(3, 4)}
    ziarko = vpnrs.class_inclusions(C, CLASSES, vpnrs.ziarko_inclusion)
    assert ziarko == {0: 1, 1: F(1, 3), 2: F(2, 3), 3: F(2, 3)}


@pytest.mark.parametrize(
    ("alpha", "region"),
    [(0.5, {0, 1, 2, 3}), (0.75, {0, 2, 3}), (0.7500000000000001, {0}), (1, {0})],
)
def test_inclusion_equal_to_alpha_is_enough(alpha, region):
    assert vpnrs.positive_region(C, CLASSES, alpha) == region
    assert vpnrs.dependence(C, CLASSES, alpha) == F(len(region), 4)


def test_inclusion_equal_to_beta_is_not_enough():
    ziarko, beta = vpnrs.ziarko_inclusion, F(1, 3)
    assert vpnrs.upper_approximation(C, CLASSES, beta, ziarko) == {0, 2, 3}
    assert vpnrs.boundary_region(C, CLASSES, 1, beta, ziarko) == {2, 3}
    assert vpnrs.negative_region(C, CLASSES, beta, ziarko) == {1}
    assert vpnrs.negative_region(C, CLASSES, 0.3, ziarko) == set()


def test_vpnrs_significance_and_reducts():
    # At alpha 1, a and c each make one granule pure, and together two.
    assert vpnrs.significance(SYSTEM, "a", ["c"], 1) == F(1, 4)
    assert vpnrs.inner_significance(SYSTEM, "b", ["b", "c"], 1) == 0
    assert [vpnrs.is_independent(SYSTEM, f, ["b", "c"], 1) for f in "bc"] == [False, True]
    subsets = (["c"], ["a", "c"], ["a", "b", "c"])
    assert [vpnrs.is_reduct(SYSTEM, B, 1) for B in subsets] == [False, True, False]


def test_vpnrs_significance_uses_the_systems_inclusion():
    system = NeighborhoodSystem(make_table("ynnn", a=[0, 0, 0, 1]), 0, inclusion="ziarko")
    assert vpnrs.significance(system, "a", [], 0.75) == F(1, 4) - F(3, 4)


def test_the_indices_of_the_vpnrs_experiments():
    assert vpnrs.redundancy(3, 12) == F(1, 4)
    assert vpnrs.comprehensive_index(F(1, 4), 0.9) == approx(0.2865 + 0.5562)
