from itertools import combinations

import numpy as np
import pytest

from nrsref import DecisionTable
from nrsref.api import prepare
from nrsref.search import CandidateEvaluator


def make_tied_pairs_table(seed):
    """Return shuffled binary columns: two that give the class together, their copies, and noise."""
    rng = np.random.default_rng(seed)
    bits = np.arange(32)[:, None] >> np.arange(5) & 1
    values = bits[:, rng.permutation([0, 0, 1, 1, 2, 3, 4])]
    return DecisionTable.from_arrays(values, bits[:, 0] ^ bits[:, 1])


@pytest.mark.parametrize("engine", ["fast", "reference"])
@pytest.mark.parametrize("seed", range(4))
def test_lookahead_takes_the_first_of_the_best_pairs(seed, engine):
    search = prepare(make_tied_pairs_table(seed), radius=0.25, engine=engine)
    expected = min(combinations(range(7), 2), key=lambda pair: round(search.score(pair), 12))
    step = next(search.run())
    assert (step.feature, step.partner) == expected


def test_lookahead_scores_each_pair_once(monkeypatch):
    pairs = []
    score_additions = CandidateEvaluator.score_additions

    def record_pairs(evaluator, subset, candidates, on_progress):
        pairs.extend((*subset, candidate) for candidate in candidates)
        return score_additions(evaluator, subset, candidates, on_progress)

    monkeypatch.setattr(CandidateEvaluator, "score_additions", record_pairs)
    next(prepare(make_tied_pairs_table(0), radius=0.25).run())
    assert pairs == list(combinations(range(7), 2))
