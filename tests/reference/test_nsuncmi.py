"""The nsuncmi paper's functions. At radius 0 they must be Shannon's, which are counted here."""

from collections import Counter
from math import log2, prod
from statistics import fmean

import numpy as np
import pytest
from pytest import approx

from helpers import make_bonje_system, make_table, make_xor_table
from nrsref.reference import NeighborhoodSystem, criteria, nsuncmi
from nrsref.reference.nsuncmi import CLASS

COLUMNS = dict(zip("fghstd", np.random.default_rng(1).integers(3, size=(6, 30)), strict=True))
SYSTEM = NeighborhoodSystem(make_table(COLUMNS["d"], **{v: COLUMNS[v] for v in "fghst"}), 0)
XOR = NeighborhoodSystem(make_xor_table(), 0)


def H(variables):
    counts = Counter(zip(*(COLUMNS[v] for v in variables), strict=True))
    return -sum(count / 30 * log2(count / 30) for count in counts.values())


def MI(first, second):
    return H(first) + H(second) - H(first + second)


def CMI(first, second, condition):
    return MI(first, second + condition) - MI(first, condition)


def SU(first, second):
    return 2 * MI(first, second) / (H(first) + H(second))


def IG(first, second):
    return CMI(first, second, "d") - MI(first, second)


def test_entropies_and_informations():
    assert nsuncmi.entropy(SYSTEM, {"f", CLASS}) == approx(H("fd"))
    assert nsuncmi.joint_entropy(SYSTEM, {"f"}, {"g", "h"}) == approx(H("fgh"))
    assert nsuncmi.conditional_entropy(SYSTEM, {"f"}, {"g"}) == approx(H("fg") - H("g"))
    assert nsuncmi.mutual_information(SYSTEM, {"f", "g"}, {CLASS}) == approx(MI("fg", "d"))
    assert nsuncmi.relevance(SYSTEM, "f") == approx(SU("f", "d"))
    assert nsuncmi.redundancy(SYSTEM, "f", "s") == approx(SU("f", "s"))
    assert nsuncmi.interaction(SYSTEM, "g", "f") == approx(CMI("g", "d", "f"))
    assert nsuncmi.interaction_gain(SYSTEM, {"f"}, {"g"}, {CLASS}) == approx(IG("f", "g"))
    normalized = 0.5 + IG("f", "g") / (2 * (H("f") + H("g")))
    assert nsuncmi.normalized_interaction_gain(SYSTEM, "f", "g") == approx(normalized)


def test_the_objective_divides_by_all_unselected_features():
    def J(interaction):
        return SU("f", "d") - fmean(SU("f", s) for s in "st") + sum(map(interaction, "gh")) / 3

    assert nsuncmi.objective(SYSTEM, "f", []) == approx(SU("f", "d"))
    assert nsuncmi.objective(SYSTEM, "f", ["s", "t"]) == approx(J(lambda g: CMI(g, "d", "f")))
    printed = J(lambda g: H(g + "d") + H("fd") - H("f") - H(g + "fd"))
    assert nsuncmi.objective(SYSTEM, "f", ["s", "t"], as_printed=True) == approx(printed)


RELEVANCE = MI("f", "d")
SHARED = [MI("f", s) for s in "st"]
GAINS = [IG("f", s) for s in "st"]
WEIGHT = prod(1 + IG("f", s) / (H("f") + H(s)) for s in "st")
TABLE_1 = {
    "mim": RELEVANCE,
    "mifs": RELEVANCE - 0.5 * sum(SHARED),
    "mrmr": RELEVANCE - fmean(SHARED),
    "jmi": fmean(CMI("f", "d", s) for s in "st"),
    "jmim": min(MI("f" + s, "d") for s in "st"),
    "mri": RELEVANCE + sum(CMI("f", "d", s) + CMI(s, "d", "f") for s in "st"),
    "cmim": min(CMI("f", "d", s) for s in "st"),
    "iwfs": (WEIGHT + 1) * SU("f", "d"),
    "fim": RELEVANCE + min(GAINS),
    "igis": RELEVANCE + fmean(GAINS),
}


@pytest.mark.parametrize("name", TABLE_1)
def test_the_criteria_of_table_1(name):
    criterion = getattr(criteria, name)
    assert criterion(SYSTEM, "f", []) == approx(RELEVANCE)
    assert criterion(SYSTEM, "f", ["s", "t"]) == approx(TABLE_1[name])


def test_fcbf_gives_0_to_a_feature_that_a_selected_one_covers():
    table = make_table(
        "yyyynnnn", copy=[0] * 4 + [1] * 4, similar=[0] * 5 + [1] * 3, other=[0, 1] * 4
    )
    system = NeighborhoodSystem(table, 0)
    assert criteria.fcbf(system, "similar", ["other"]) == nsuncmi.relevance(system, "similar") > 0
    assert criteria.fcbf(system, "similar", ["copy"]) == 0  # the two uncertainties are equal


def test_overlapping_granules():
    # The granules hold 3, 3, 4 and 2 samples, and each has 2 of its own class.
    system = make_bonje_system()
    entropy = log2(4**4 / (3 * 3 * 4 * 2)) / 4
    assert nsuncmi.entropy(system, {"a"}) == approx(entropy)
    assert nsuncmi.relevance(system, "a") == approx(2 * entropy / (entropy + 1))
    assert nsuncmi.symmetrical_uncertainty(make_bonje_system(radius=1), {"a"}, {"b"}) == 0


def test_a_single_name_is_one_feature():
    assert nsuncmi.entropy(XOR, "noise") == approx(1)


@pytest.mark.parametrize(
    ("test", "features"),
    [
        (nsuncmi.is_strongly_relevant, {"b"}),
        (nsuncmi.is_weakly_relevant, {"a", "twin"}),
        (nsuncmi.is_irrelevant, {"noise"}),
        (nsuncmi.is_redundant, {"a", "twin"}),
        (nsuncmi.is_relevant, {"a", "b", "twin"}),
    ],
)
def test_kinds_of_relevance(test, features):
    assert {f for f in XOR.table.names if test(XOR, f)} == features


def test_markov_blankets():
    assert nsuncmi.is_markov_blanket(XOR, ["twin"], "a")
    assert not nsuncmi.is_markov_blanket(XOR, ["b", "noise"], "a")


def test_redundant_and_interactive_features():
    copies = NeighborhoodSystem(make_table("yn", a=[0, 1], b=[0, 1]), 0)
    assert [nsuncmi.are_interactive(system, ["a", "b"]) for system in (XOR, copies)] == [
        True,
        False,
    ]
    assert [nsuncmi.are_redundant(system, ["a", "b"]) for system in (XOR, copies)] == [False, True]
