"""The criteria of nsuncmi Table 1, and FCBF, with NMI and NCMI for I.

Each scores a candidate f against the selected features. Before the first pick, those of Table 1
score f by I(f; d).
"""

from collections.abc import Collection
from math import fsum, prod
from statistics import fmean

from nrsref.reference.nsuncmi import (
    CLASS,
    Feature,
    conditional_mutual_information,
    interaction,
    interaction_gain,
    mutual_information,
    normalized_interaction_gain,
    redundancy,
    relevance,
)
from nrsref.reference.system import NeighborhoodSystem
from nrsref.scores import is_greater

SelectedFeatures = Collection[Feature]


def mim(system: NeighborhoodSystem, f: Feature, selected: SelectedFeatures = ()) -> float:
    """I(f; d) (nsuncmi Table 1, MIM)."""
    return mutual_information(system, {f}, {CLASS})


def framework(
    system: NeighborhoodSystem, f: Feature, selected: SelectedFeatures, beta: float, weight: float
) -> float:
    """I(f; d) - beta sum I(f; s) + lambda sum I(f; s | d) (nsuncmi section 1)."""
    shared = fsum(mutual_information(system, {f}, {s}) for s in selected)
    in_class = fsum(conditional_mutual_information(system, {f}, {s}, {CLASS}) for s in selected)
    return mim(system, f) - beta * shared + weight * in_class


def mifs(
    system: NeighborhoodSystem, f: Feature, selected: SelectedFeatures, beta: float = 0.5
) -> float:
    """I(f; d) - beta sum I(f; s) (nsuncmi Table 1, MIFS)."""
    return framework(system, f, selected, beta, 0)


def mrmr(system: NeighborhoodSystem, f: Feature, selected: SelectedFeatures) -> float:
    """I(f; d) - mean I(f; s) (nsuncmi Table 1, MRMR)."""
    return framework(system, f, selected, 1 / max(len(selected), 1), 0)


def jmi(system: NeighborhoodSystem, f: Feature, selected: SelectedFeatures) -> float:
    """I(f; d) - mean I(f; s) + mean I(f; s | d) (nsuncmi Table 1, the row named JMIM)."""
    share = 1 / max(len(selected), 1)
    return framework(system, f, selected, share, share)


def jmim(system: NeighborhoodSystem, f: Feature, selected: SelectedFeatures) -> float:
    """The minimum of I(f, s; d): the criterion that nsuncmi Table 1 names but does not print."""
    joint = [mutual_information(system, {f, s}, {CLASS}) for s in selected]
    return min(joint, default=mim(system, f))


def mri(system: NeighborhoodSystem, f: Feature, selected: SelectedFeatures) -> float:
    """I(f; d) + sum of I(f; d | s) + I(s; d | f) (nsuncmi Table 1, MRI)."""
    terms = (interaction(system, f, s) + interaction(system, s, f) for s in selected)
    return mim(system, f) + fsum(terms)


def cmim(system: NeighborhoodSystem, f: Feature, selected: SelectedFeatures) -> float:
    """I(f; d) - max of I(f; s) - I(f; s | d) (nsuncmi Table 1, CMIM)."""
    overlaps = [
        mutual_information(system, {f}, {s})
        - conditional_mutual_information(system, {f}, {s}, {CLASS})
        for s in selected
    ]
    return mim(system, f) - max(overlaps, default=0)


def interaction_weight(system: NeighborhoodSystem, f: Feature, selected: SelectedFeatures) -> float:
    """IWFS's weight: the product of 1 + IG(f; s; d) / (H(f) + H(s)), which is twice NIG."""
    return prod(2 * normalized_interaction_gain(system, f, s) for s in selected)


def iwfs(system: NeighborhoodSystem, f: Feature, selected: SelectedFeatures) -> float:
    """(weight + 1) SU(f; d) (nsuncmi Table 1, IWFS)."""
    if not selected:
        return mim(system, f)
    return (interaction_weight(system, f, selected) + 1) * relevance(system, f)


def fim(system: NeighborhoodSystem, f: Feature, selected: SelectedFeatures) -> float:
    """I(f; d) + min of IG(f; s; d) (nsuncmi Table 1, FIM). It always equals CMIM."""
    gains = [interaction_gain(system, {f}, {s}, {CLASS}) for s in selected]
    return mim(system, f) + min(gains, default=0)


def igis(system: NeighborhoodSystem, f: Feature, selected: SelectedFeatures) -> float:
    """I(f; d) + mean of IG(f; s; d) (nsuncmi Table 1, IGIS). It always equals JMI."""
    gains = [interaction_gain(system, {f}, {s}, {CLASS}) for s in selected]
    return mim(system, f) + fmean(gains or [0])


def fcbf(system: NeighborhoodSystem, f: Feature, selected: SelectedFeatures) -> float:
    """SU(f; d), or 0 once a selected s has SU(f; s) >= SU(f; d) (Yu and Liu's FCBF)."""
    su = relevance(system, f)
    return su if all(is_greater(su, redundancy(system, f, s)) for s in selected) else 0.0
