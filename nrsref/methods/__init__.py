"""Methods. Each is one value in its paper's module: a granulation, a measure and a strategy."""

from nrsref.methods.custom import measure
from nrsref.methods.custom_granulation import granulation
from nrsref.methods.granulations import (
    BALL,
    FUZZY_NEIGHBORHOOD,
    FUZZY_SIMILARITY,
    NEAREST_NEIGHBORS,
    Granulation,
)
from nrsref.methods.measures import BoundaryCheck, Formula, Measure, RankingCriterion, SubsetMeasure
from nrsref.methods.method import Method, Paper
from nrsref.methods.prefilters import PREFILTERS, Prefilter
from nrsref.methods.registry import DEFAULT_METHOD, METHODS, PAPERS, find_method, is_builtin
from nrsref.methods.scaled_table import ScaledTable
from nrsref.methods.scorers import score_by_counts, score_by_criterion, score_by_granules
from nrsref.methods.user_functions import parameter

__all__ = [
    "BALL",
    "DEFAULT_METHOD",
    "FUZZY_NEIGHBORHOOD",
    "FUZZY_SIMILARITY",
    "METHODS",
    "NEAREST_NEIGHBORS",
    "PAPERS",
    "PREFILTERS",
    "BoundaryCheck",
    "Formula",
    "Granulation",
    "Measure",
    "Method",
    "Paper",
    "Prefilter",
    "RankingCriterion",
    "ScaledTable",
    "SubsetMeasure",
    "find_method",
    "granulation",
    "is_builtin",
    "measure",
    "parameter",
    "score_by_counts",
    "score_by_criterion",
    "score_by_granules",
]
