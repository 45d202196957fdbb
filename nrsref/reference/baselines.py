"""The measures that the Gini paper compares with, and names without defining.

HANRS is `neighborhood.dependency`, and HANSI is `fnsije.tolerance_score`. The formulas come from
secondary sources, not from the original articles.
"""

from fractions import Fraction

from nrsref.reference import nsuncmi
from nrsref.reference.logarithms import log2
from nrsref.reference.neighborhood import Classes, Granules, class_of
from nrsref.reference.system import Features, NeighborhoodSystem


def class_information(system: NeighborhoodSystem, subset: Features) -> float:
    """HANMI's measure: NMI(subset; class) in bits, with [x] as the class's granule."""
    return nsuncmi.mutual_information(system, system.to_indices(subset), {nsuncmi.CLASS})


def discrimination_index(granules: Granules, classes: Classes) -> float:
    """HANDI's measure: log2(sum of |N(x)| / sum of |N(x) & [x]|)."""
    pair_count = sum(len(granule) for granule in granules.values())
    same_class_count = sum(len(granule & class_of(x, classes)) for x, granule in granules.items())
    return log2(Fraction(pair_count, same_class_count))
