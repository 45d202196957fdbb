"""The papers' definitions on sets and fractions: one module per paper.

>>> from nrsref import DecisionTable
>>> from nrsref.reference import NeighborhoodSystem, gini
>>> table = DecisionTable.from_arrays([[0.1], [0.2], [0.4], [0.9]], ["y", "y", "n", "n"])
>>> system = NeighborhoodSystem(table, radius=0.2, scale="none")
>>> gini.neighborhood_gini(system.granules([0]), system.classes)
Fraction(17, 72)
"""

from nrsref.reference import (
    baselines,
    bonje,
    criteria,
    filters,
    fnsije,
    fuzzy_rough,
    gini,
    leave_one_out,
    neighborhood,
    nsuncmi,
    rivals,
    vpnrs,
)
from nrsref.reference.fuzzy_system import FuzzyGranules, FuzzyGranuleSystem, FuzzySet
from nrsref.reference.neighborhood import Classes, Granules, Samples
from nrsref.reference.system import NeighborhoodSystem

__all__ = [
    "Classes",
    "FuzzyGranuleSystem",
    "FuzzyGranules",
    "FuzzySet",
    "Granules",
    "NeighborhoodSystem",
    "Samples",
    "baselines",
    "bonje",
    "criteria",
    "filters",
    "fnsije",
    "fuzzy_rough",
    "gini",
    "leave_one_out",
    "neighborhood",
    "nsuncmi",
    "rivals",
    "vpnrs",
]
