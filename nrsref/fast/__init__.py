"""The numpy engine. Its granules equal those of the reference engine exactly.

`distance` decides which samples are neighbors, `counting` counts each class in each granule, and
`measures` turns the counts into scores. `docs/architecture.md` describes the design.
"""

from nrsref.fast.counting.request import RequiredCounts
from nrsref.fast.dense import DenseNeighborhoodSystem
from nrsref.fast.distance.statistics import FeatureStatistics
from nrsref.fast.measures.counts import CountMeasure, CountScorer, NeighborhoodCounts
from nrsref.fast.measures.fuzzy import FuzzyMeasure, FuzzyScorer
from nrsref.fast.measures.ranking import Entropies, ObjectiveScorer, RankScorer
from nrsref.fast.parallel import threads
from nrsref.fast.system import VectorizedNeighborhoodSystem

__all__ = [
    "CountMeasure",
    "CountScorer",
    "DenseNeighborhoodSystem",
    "Entropies",
    "FeatureStatistics",
    "FuzzyMeasure",
    "FuzzyScorer",
    "NeighborhoodCounts",
    "ObjectiveScorer",
    "RankScorer",
    "RequiredCounts",
    "VectorizedNeighborhoodSystem",
    "threads",
]
