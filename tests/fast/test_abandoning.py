"""Abandoning candidates changes no selection, tie, score or stop reason."""

import pickle
from contextlib import contextmanager
from dataclasses import replace
from unittest import mock

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import nrsref
from nrsref.api import prepare
from nrsref.fast import CountScorer, VectorizedNeighborhoodSystem
from nrsref.fast.config import EngineConfig
from nrsref.fast.counting import costs
from nrsref.fast.measures.elimination import CandidateEliminator
from nrsref.oracle import assert_agrees, compute_answer
from nrsref.search import Step
from nrsref.strategies import cases

BOUNDED_METHODS = [
    "nrs",
    "hancgi",
    "hansi",
    "hangi",
    "hanmi",
    "vpnrs",
    "hangi-loo",
    "majority",
    "johnson",
]

configs = st.builds(
    EngineConfig,
    block_size=st.sampled_from([EngineConfig().block_size, 24]),
    max_feature_batch_size=st.sampled_from([EngineConfig().max_feature_batch_size, 2]),
    max_cached_pairs=st.sampled_from([EngineConfig().max_cached_pairs, 0]),
    partial_witness_count=st.sampled_from([3, 1]),
    pilot_row_count=st.sampled_from([3, 2, 1]),
    top_candidate_count=st.sampled_from([1, 2]),
)


@contextmanager
def record_eliminations():
    """Yield a list that receives each finished elimination's scores, and their true values."""
    records = []
    finish = CandidateEliminator.finish

    def finish_and_record(eliminator):
        scores = finish(eliminator)
        records.append((eliminator._sign, scores, eliminator._compute_scores(eliminator._features)))
        return scores

    with mock.patch.object(CandidateEliminator, "finish", finish_and_record):
        yield records


@pytest.fixture
def forced_elimination():
    """Bound the scores in every round that can. Fail unless some candidate was abandoned."""
    with (
        mock.patch.object(costs, "MIN_BOUNDED_FEATURES", 1),
        mock.patch.object(costs, "is_bounding_worthwhile", return_value=True),
        mock.patch.object(costs, "MAX_SAMPLED_LOSS_RATIO", 2),
        mock.patch.object(
            CandidateEliminator, "_score", autospec=True, side_effect=CandidateEliminator._score
        ) as score,
        record_eliminations() as records,
    ):
        yield
    for sign, scores, true_scores in records:
        assert (sign * scores <= sign * true_scores + 1e-12).all(), "a score beats its bound"
    scored_count = sum(len(call.args[1]) for call in score.call_args_list)
    assert scored_count < sum(len(scores) for _, scores, _ in records)


@pytest.mark.parametrize("method", BOUNDED_METHODS)
def test_forced_elimination_agrees_with_the_reference(forced_elimination, method):
    @given(data=st.data())
    def check(data):
        table, _, options = data.draw(cases((method,)))
        with mock.patch.object(VectorizedNeighborhoodSystem, "config", data.draw(configs)):
            assert_agrees(compute_answer, table, method, **options)

    check()
    # The drawn tables have few features, so this one makes sure that candidates are abandoned.
    wine = nrsref.load("wine").take(np.arange(0, 178, 4))
    config = EngineConfig(top_candidate_count=1, pilot_row_count=8)
    with mock.patch.object(VectorizedNeighborhoodSystem, "config", config):
        assert_agrees(compute_answer, wine, method, radius=0.25, max_features=3)


def make_wide_table(class_count):
    """Return a table in which a few of many features are informative, and some are copies."""
    rng = np.random.default_rng(class_count)
    labels = np.arange(90) % class_count
    values = rng.normal(size=(90, 6000))
    values[:, ::500] += 2.5 * rng.normal(size=(class_count, 12))[labels]
    values[:, 1::500] = values[:, ::500]
    return nrsref.DecisionTable.from_arrays(values.round(2), labels)


@pytest.mark.parametrize("ties", ["position", "relevance"])
@pytest.mark.parametrize("class_count", [2, 3])
@pytest.mark.parametrize("method", ["nrs", "hancgi", "hangi"])
def test_a_wide_table_gives_the_steps_of_full_rounds(forced_elimination, method, class_count, ties):
    search = prepare(make_wide_table(class_count), method, radius=0.15, ties=ties)
    with record_eliminations() as records:
        expected = [event for event in search.run(scores_all=True) if isinstance(event, Step)]
        assert not records
        actual = [event for event in search.run() if isinstance(event, Step)]
    assert records
    assert expected[0].ties
    for step, expected_step in zip(actual, expected, strict=True):
        assert (step.feature, step.ties) == (expected_step.feature, expected_step.ties)
        assert step.score == pytest.approx(expected_step.score, abs=1e-13)
        assert step.score == step.scores[step.features.index(step.feature)]
        assert step.scores == pytest.approx(expected_step.scores, abs=1e-13)


def test_abandoned_candidates_are_scored_once_and_only_on_request():
    table = make_wide_table(2)
    score_candidates = CountScorer.score_candidates
    with mock.patch.object(
        CountScorer, "score_candidates", autospec=True, side_effect=score_candidates
    ) as spy:
        step = nrsref.select(table, "nrs", radius=0.15, max_features=1).steps[0]
        assert sum(len(call.args[2]) for call in spy.call_args_list) < table.n_features
        spy.reset_mock()
        assert len(step.candidates) == len(step.scores) == table.n_features
        assert replace(step, forced=True).scores == step.scores
        assert spy.call_count == 1


def test_the_progress_of_a_round_never_decreases():
    fractions = []
    with record_eliminations() as records:
        nrsref.select(
            make_wide_table(2),
            "nrs",
            max_features=1,
            progress=lambda activity, fraction: activity == "step 1" and fractions.append(fraction),
        )
    assert records
    assert fractions == sorted(fractions)


def test_a_pickled_step_holds_every_score():
    step = nrsref.select(make_wide_table(2), "nrs", radius=0.15, max_features=1).steps[0]
    restored = pickle.loads(pickle.dumps(step))
    assert restored == step
    assert hash(restored) == hash(step)
    assert isinstance(restored.scores, tuple)
