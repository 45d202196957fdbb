"""Methods from an imaginary paper, defined outside the package with its public classes only."""

from dataclasses import replace
from fractions import Fraction

import numpy as np

from nrsref import METHODS
from nrsref.fast import CountMeasure, DenseNeighborhoodSystem, RequiredCounts
from nrsref.methods import (
    Formula,
    Granulation,
    Method,
    Paper,
    RankingCriterion,
    SubsetMeasure,
    score_by_counts,
    score_by_criterion,
    score_by_granules,
)
from nrsref.reference import NeighborhoodSystem, nsuncmi
from nrsref.search import GainSearch, RankSearch, SearchStrategy, Stop, get_limit_reason

PAPER = Paper("example", "Example authors", 2027, "Example title", "Example venue", "10.0/example")


def compute_minority_share(granules, classes):
    minority_counts = (
        len(granule) - max(len(granule & members) for members in classes)
        for granule in granules.values()
    )
    return Fraction(sum(minority_counts), len(granules) ** 2)


def compute_minority_shares(counts):
    minority_counts = counts.neighborhood_size - counts.counts.max(axis=0)
    return minority_counts.sum(axis=0) / counts.sample_count**2


def compute_net_relevance(system, candidate, selected):
    redundancies = (nsuncmi.redundancy(system, candidate, feature) for feature in selected)
    return nsuncmi.relevance(system, candidate) - max(redundancies, default=0)


class OneSidedSystem(NeighborhoodSystem):
    def granule(self, x, subset):
        return frozenset(y for y in super().granule(x, subset) if y >= x)


class FastOneSidedSystem(DenseNeighborhoodSystem):
    def compute_memberships(self, rows, subset):
        is_later = np.arange(self.table.n_samples) >= rows[:, None]
        return self.compute_ball_adjacency(rows, subset) & is_later


class TwoStepSearch(SearchStrategy):
    name = "two-step"
    description = "It stops after two features."

    def run(self, evaluator, start, limit):
        subset = start
        score = evaluator.compute_start_score(subset)
        while not (reason := get_limit_reason(evaluator, subset, min(limit or 2, 2))):
            step = evaluator.evaluate_candidates(subset, score)
            yield step
            subset = (*subset, step.feature)
            score = step.score
        return Stop(reason, subset, score)


NEW_MEASURE = Method(
    name="minority",
    title="minority share",
    measure=SubsetMeasure(
        description="how many members of the granules are outside the majority class",
        formula=Formula("MS = Σ_x minority(N(x)) / n²", r"\mathrm{MS} = \sum_x m(N(x)) / n^2"),
        better="lower",
        reference=score_by_granules(compute_minority_share),
        fast=score_by_counts(CountMeasure(RequiredCounts.ALL, compute_minority_shares)),
    ),
    strategy=GainSearch(),
    paper=PAPER,
    citation="example eq. 1",
    grids={"radius": "0.1,0.3"},
)

NEW_CRITERION = replace(
    NEW_MEASURE,
    name="net-relevance",
    title="net relevance",
    measure=RankingCriterion(
        description="relevance less the largest redundancy",
        formula=Formula("NR(f) = SU(f; d) − max_s SU(f; s)", r"\mathrm{NR}(f) = SU(f; d)"),
        reference=score_by_criterion(compute_net_relevance),
    ),
    strategy=RankSearch(),
    defaults={"max_features": 2},
)

NEW_GRANULATION = replace(
    NEW_MEASURE,
    name="one-sided",
    granulation=Granulation(
        name="one-sided",
        description="the samples of its ball that do not precede x",
        reference=OneSidedSystem,
        fast=FastOneSidedSystem,
    ),
)

NEW_SEARCH = replace(NEW_MEASURE, name="two-step", strategy=TwoStepSearch())

FNRS_COPY = replace(METHODS["fnrs"], name="copy", grids={"radius": "0.1,0.3"})
