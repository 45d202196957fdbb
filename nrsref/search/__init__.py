"""Search strategies and the events that they yield. They depend on no method and no engine."""

from nrsref.search.candidates import CandidateEvaluator, find_best_indices
from nrsref.search.events import STOP_REASONS, Candidate, Event, Pruning, Screening, Step, Stop
from nrsref.search.strategies import (
    GainSearch,
    RankSearch,
    ReachSearch,
    SearchStrategy,
    StepGenerator,
    get_limit_reason,
    prune_subset,
)
from nrsref.search.variants import BackwardSearch, ExhaustiveSearch, FloatingSearch

__all__ = [
    "STOP_REASONS",
    "BackwardSearch",
    "Candidate",
    "CandidateEvaluator",
    "Event",
    "ExhaustiveSearch",
    "FloatingSearch",
    "GainSearch",
    "Pruning",
    "RankSearch",
    "ReachSearch",
    "Screening",
    "SearchStrategy",
    "Step",
    "StepGenerator",
    "Stop",
    "find_best_indices",
    "get_limit_reason",
    "prune_subset",
]
