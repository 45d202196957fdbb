"""Methods from a fictitious paper, with their own granulation, boundary check and criterion."""

from dataclasses import replace
from fractions import Fraction

import numpy as np

from nrsref.fast import DenseNeighborhoodSystem
from nrsref.methods import (
    METHODS,
    BoundaryCheck,
    Formula,
    Granulation,
    Method,
    Paper,
    RankingCriterion,
    SubsetMeasure,
    score_by_granules,
)
from nrsref.reference import NeighborhoodSystem
from nrsref.search import GainSearch, RankSearch

PAPER = Paper("doe", "Doe", 2027, "Equivalence granules", "A journal", "10.0000/doe")


class EquivalenceSystem(NeighborhoodSystem):
    def granule(self, x, subset):
        return frozenset(y for y in self.universe if self.powered_distance(x, y, subset) == 0)


class DenseEquivalenceSystem(DenseNeighborhoodSystem):
    def compute_memberships(self, rows, subset):
        is_member = np.ones((len(rows), self.table.n_samples), dtype=bool)
        for feature in subset:
            numerators, _ = self.compute_exact_differences(rows, feature)
            is_member &= numerators == 0
        return is_member


def compute_purity(granules, classes):
    purities = [
        Fraction(max(len(granule & members) for members in classes), len(granule))
        for granule in granules.values()
    ]
    return sum(purities) / len(purities)


class SeparationScorer:
    """Scores a candidate by its purity minus a penalty, and reports both terms."""

    def __init__(self, system):
        self.system = system

    def score_candidates(self, subset, candidates, on_progress):
        system = self.system
        purities = np.array(
            [
                float(compute_purity(system.granules([feature]), system.classes))
                for feature in candidates
            ]
        )
        penalties = np.full(len(candidates), len(subset) / 8)
        return purities - penalties, {"purity": purities, "penalty": penalties}


EQUIVALENCE = Method(
    name="equivalence",
    title="purity of equivalence classes",
    granulation=Granulation(
        name="equivalence",
        description="the samples that equal x on every feature",
        reference=EquivalenceSystem,
        fast=DenseEquivalenceSystem,
        options=(),
    ),
    measure=SubsetMeasure(
        description="the mean share of the largest class",
        formula=Formula("P = mean_x max_k |N(x) ∩ D_k| / |N(x)|"),
        better="higher",
        reference=score_by_granules(compute_purity),
        boundary_checks=(
            BoundaryCheck("two-samples", lambda system, subsets, rounds: len(system.universe) == 2),
        ),
    ),
    strategy=GainSearch(),
    paper=PAPER,
    citation="doe eq. 1",
)

SEPARATION = Method(
    name="separation",
    title="penalized purity",
    measure=RankingCriterion(
        description="a feature's purity",
        formula=Formula("J(f) = P(f) − |S| / 8"),
        reference=SeparationScorer,
    ),
    strategy=RankSearch(),
    paper=PAPER,
    citation="doe eq. 2",
)

FNRS_COPY = replace(METHODS["fnrs"], name="copy")
