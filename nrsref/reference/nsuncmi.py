"""Wang, Guo, Han, Ning 2023: A novel feature selection method considering feature interaction in
neighborhood rough set.

R, S and P are sets of variables: features, by name or index, and `CLASS`. Information is in
bits. The `nsuncmi` method runs on a system with `metric="chebyshev"`.

Definitions 7 to 14 print C both for the features and for the class. We read them as their
sources define them, with a sample's granule in place of "equal values": at radius 0 they are
the classical ones. They try every subset, so they suit small tables only.
"""

from collections.abc import Collection, Iterator
from enum import Enum
from fractions import Fraction
from itertools import combinations
from math import fsum
from statistics import fmean

from nrsref.reference.logarithms import log2
from nrsref.reference.neighborhood import Granules, class_of
from nrsref.reference.system import Features, NeighborhoodSystem
from nrsref.scores import is_greater


class Decision(Enum):
    """The class column, as a variable beside the features."""

    CLASS = "class"


CLASS = Decision.CLASS
Feature = int | str
Variables = Collection[Feature | Decision]


def unite(*sets: Variables | Decision) -> frozenset[Feature | Decision]:
    """The union of sets of variables. A single name, or `CLASS`, is a set of one."""
    return frozenset(v for S in sets for v in ([S] if isinstance(S, str | Decision) else S))


def granules(system: NeighborhoodSystem, S: Variables) -> Granules:
    """The granules of S's features, intersected with [x] if S holds the class (nsuncmi eq. 2)."""
    feature_granules = system.granules(v for v in unite(S) if not isinstance(v, Decision))
    if CLASS not in unite(S):
        return feature_granules
    return {x: granule & class_of(x, system.classes) for x, granule in feature_granules.items()}


def _iter_granule_sizes(system: NeighborhoodSystem, *sets: Variables) -> Iterator[tuple[int, ...]]:
    families = [granules(system, S) for S in sets]
    return (tuple(len(family[x]) for family in families) for x in system.universe)


def entropy(system: NeighborhoodSystem, S: Variables) -> float:
    """NE(S) = -mean of log2(|N_S(x)| / |U|) (nsuncmi Def. 1, eq. 1)."""
    return fmean(log2(Fraction(len(system.universe), s)) for (s,) in _iter_granule_sizes(system, S))


def joint_entropy(system: NeighborhoodSystem, R: Variables, S: Variables) -> float:
    """NE(R, S): the entropy of their union (nsuncmi Def. 2, eq. 2)."""
    return entropy(system, unite(R, S))


def conditional_entropy(system: NeighborhoodSystem, R: Variables, S: Variables) -> float:
    """NE(R | S) = -mean of log2(|N_RS| / |N_S|) (nsuncmi Def. 3, eq. 3)."""
    return fmean(log2(Fraction(s, rs)) for rs, s in _iter_granule_sizes(system, unite(R, S), S))


def mutual_information(system: NeighborhoodSystem, R: Variables, S: Variables) -> float:
    """NMI(R; S) = -mean of log2(|N_R| |N_S| / (|U| |N_RS|)) (nsuncmi Def. 4, eq. 4)."""
    n = len(system.universe)
    return fmean(
        log2(Fraction(n * rs, r * s)) for r, s, rs in _iter_granule_sizes(system, R, S, unite(R, S))
    )


def symmetrical_uncertainty(system: NeighborhoodSystem, R: Variables, S: Variables) -> float:
    """NSU(R; S) = 2 NMI(R; S) / (NE(R) + NE(S)) (nsuncmi Def. 5, eq. 5).

    It is 0 where both entropies are 0. The paper puts it in [0, 1], but it can be negative.
    """
    entropies = entropy(system, R) + entropy(system, S)
    return 2 * mutual_information(system, R, S) / entropies if entropies else 0.0


def conditional_mutual_information(
    system: NeighborhoodSystem, R: Variables, P: Variables, S: Variables
) -> float:
    """NCMI(R; P | S) = -mean of log2(|N_RS| |N_PS| / (|N_S| |N_RSP|)) (nsuncmi Def. 6, eq. 6)."""
    sizes = _iter_granule_sizes(system, unite(R, S), unite(P, S), S, unite(R, S, P))
    return fmean(log2(Fraction(s * rsp, rs * ps)) for rs, ps, s, rsp in sizes)


def class_probabilities(system: NeighborhoodSystem, subset: Features) -> dict[int, list[Fraction]]:
    """P(class | subset) at each sample: the classes' shares of its granule (nsuncmi eq. 7 to 9)."""
    return {
        x: [Fraction(len(granule & members), len(granule)) for members in system.classes]
        for x, granule in system.granules(subset).items()
    }


def _get_other_features(system: NeighborhoodSystem, features: Features) -> frozenset[int]:
    return frozenset(system.features) - system.to_indices(features)


def _iter_subsets(features: Collection[int]) -> Iterator[tuple[int, ...]]:
    return (S for size in range(len(features) + 1) for S in combinations(features, size))


def _is_informative(system: NeighborhoodSystem, f: Feature, S: Collection[int]) -> bool:
    return class_probabilities(system, {*S, f}) != class_probabilities(system, S)


def is_strongly_relevant(system: NeighborhoodSystem, f: Feature) -> bool:
    """Whether f tells of the class even given all other features (nsuncmi Def. 7, eq. 7)."""
    return _is_informative(system, f, _get_other_features(system, [f]))


def is_weakly_relevant(system: NeighborhoodSystem, f: Feature) -> bool:
    """Whether f tells of the class given some features, but not all (nsuncmi Def. 8, eq. 8)."""
    return not is_strongly_relevant(system, f) and not is_irrelevant(system, f)


def is_irrelevant(system: NeighborhoodSystem, f: Feature) -> bool:
    """Whether f tells nothing of the class, given any subset (nsuncmi Def. 9, eq. 9).

    The paper prints "some subset", which would make every weakly relevant feature irrelevant.
    """
    return not any(
        _is_informative(system, f, S) for S in _iter_subsets(_get_other_features(system, [f]))
    )


def is_markov_blanket(system: NeighborhoodSystem, blanket: Features, f: Feature) -> bool:
    """Whether, given the blanket, f tells nothing of the rest (nsuncmi Def. 10, eq. 10)."""
    M = system.to_indices(blanket)
    outcomes = set(granules(system, {*_get_other_features(system, {*M, f}), CLASS}).values())
    with_f, without = system.granules({*M, f}), system.granules(M)
    return all(
        Fraction(len(outcome & with_f[x]), len(with_f[x]))
        == Fraction(len(outcome & without[x]), len(without[x]))
        for x in system.universe
        for outcome in outcomes
    )


def is_redundant(system: NeighborhoodSystem, f: Feature) -> bool:
    """Whether f is weakly relevant and has a Markov blanket (nsuncmi Def. 11)."""
    blankets = (
        is_markov_blanket(system, M, f) for M in _iter_subsets(_get_other_features(system, [f]))
    )
    return is_weakly_relevant(system, f) and any(blankets)


def is_relevant(system: NeighborhoodSystem, f: Feature) -> bool:
    """Whether I(f; class | S) > 0 for some subset S of the others (nsuncmi Def. 12, eq. 11)."""
    return any(
        is_greater(conditional_mutual_information(system, {f}, {CLASS}, S), 0)
        for S in _iter_subsets(_get_other_features(system, [f]))
    )


def _iter_split_gains(system: NeighborhoodSystem, features: Features) -> Iterator[float]:
    F = system.to_indices(features)
    halves = (S for S in _iter_subsets(F) if 0 < len(S) < len(F))
    return (interaction_gain(system, S, F - set(S), {CLASS}) for S in halves)


def are_redundant(system: NeighborhoodSystem, features: Features) -> bool:
    """Whether they never tell more than their two halves apart (nsuncmi Def. 13, eq. 12)."""
    return not any(is_greater(gain, 0) for gain in _iter_split_gains(system, features))


def are_interactive(system: NeighborhoodSystem, features: Features) -> bool:
    """Whether they never tell less than their two halves apart (nsuncmi Def. 14, eq. 13)."""
    return not any(is_greater(0, gain) for gain in _iter_split_gains(system, features))


def interaction_gain(system: NeighborhoodSystem, X: Variables, Y: Variables, Z: Variables) -> float:
    """IG(X; Y; Z) = I(X, Y; Z) - I(X; Z) - I(Y; Z) (nsuncmi eq. 14)."""
    separate_information = mutual_information(system, X, Z) + mutual_information(system, Y, Z)
    return mutual_information(system, unite(X, Y), Z) - separate_information


def normalized_interaction_gain(system: NeighborhoodSystem, f: Feature, g: Feature) -> float:
    """NIG = 1/2 + IG(f; g; class) / (2 (H(f) + H(g))) (nsuncmi eq. 15). 1/2 where both H are 0."""
    entropies = entropy(system, {f}) + entropy(system, {g})
    return 0.5 + (interaction_gain(system, {f}, {g}, {CLASS}) / (2 * entropies) if entropies else 0)


def relevance(system: NeighborhoodSystem, f: Feature) -> float:
    """NSU(f; d) (nsuncmi eq. 16)."""
    return symmetrical_uncertainty(system, {f}, {CLASS})


def redundancy(system: NeighborhoodSystem, f: Feature, selected: Feature) -> float:
    """NSU(f; f_sel) (nsuncmi eq. 17)."""
    return symmetrical_uncertainty(system, {f}, {selected})


def interaction(system: NeighborhoodSystem, f: Feature, candidate: Feature) -> float:
    """NCMI(f; d | candidate): nsuncmi eq. 18, as Definition 6 has it."""
    return conditional_mutual_information(system, {f}, {CLASS}, {candidate})


def printed_interaction(system: NeighborhoodSystem, f: Feature, candidate: Feature) -> float:
    """nsuncmi eq. 18 as printed: its numerator has |N_fd| where Definition 6 has |N_fc|."""
    sizes = _iter_granule_sizes(
        system, {f, CLASS}, {candidate, CLASS}, {candidate}, {f, candidate, CLASS}
    )
    return fmean(log2(Fraction(c * fcd, fd * cd)) for fd, cd, c, fcd in sizes)


def objective_terms(
    system: NeighborhoodSystem, candidate: Feature, selected: Features, as_printed: bool = False
) -> dict[str, float]:
    """The three terms of J (nsuncmi section 4.1.4). The first pick has relevance alone."""
    red = system.to_indices(selected)
    if not red:
        return {"relevance": relevance(system, candidate), "redundancy": 0.0, "interaction": 0.0}
    ncmi = printed_interaction if as_printed else interaction
    unselected = _get_other_features(system, red)
    other_unselected = unselected - system.to_indices([candidate])
    return {
        "relevance": relevance(system, candidate),
        "redundancy": fmean(redundancy(system, candidate, s) for s in red),
        "interaction": fsum(ncmi(system, f, candidate) for f in other_unselected) / len(unselected),
    }


def combine(relevance: float, redundancy: float, interaction: float) -> float:
    """J from its three terms (nsuncmi section 4.1.4)."""
    return relevance - redundancy + interaction


def objective(
    system: NeighborhoodSystem, candidate: Feature, selected: Features, as_printed: bool = False
) -> float:
    """J, the score of a candidate (nsuncmi section 4.1.4)."""
    return combine(**objective_terms(system, candidate, selected, as_printed))
