import numpy as np
import pytest

from nrsref.evaluation.neighborhood_vote import NeighborhoodVote
from nrsref.evaluation.scoring import score_subsets
from nrsref.evaluation.splits import make_splits
from nrsref.progress import ignore_progress


@pytest.mark.parametrize("metric", ["chebyshev", 1000])
def test_errors_on_wine_equal_those_of_a_public_implementation(wine, metric):
    vote = NeighborhoodVote(wine.values[::2], wine.labels[::2], wine.is_nominal, metric=metric)
    is_wrong = vote.count_votes(wine.values[1::2]).argmax(axis=1) != wine.labels[1::2]
    assert (1 + 2 * np.flatnonzero(is_wrong)).tolist() == [71, 73, 83, 99, 121, 129]


@pytest.mark.parametrize(
    ("row", "missing", "expected"),
    [
        ([0, 2], "value", [1, 1, 0]),
        ([10, 9], "value", [0, 1, 0]),
        ([np.nan, 0], "value", [1, 0, 1]),
        ([np.nan, 0], "match", [1, 0, 0]),
    ],
)
def test_nominal_and_missing_cells_differ_by_zero_or_one(row, missing, expected):
    values = np.array([[0, 0], [10, 2], [np.nan, 1]])
    vote = NeighborhoodVote(values, np.arange(3), np.array([False, True]), missing=missing)
    assert vote.count_votes(np.array([row])).tolist() == [expected]


def test_evaluation_passes_the_cells_unencoded(mixed_table):
    values = mixed_table.values
    labels = mixed_table.labels
    train, test = split = make_splits(mixed_table, 2, 0)[0]
    votes = NeighborhoodVote(values[train], labels[train], mixed_table.is_nominal)
    predicted = votes.count_votes(values[test]).argmax(axis=1)
    [counts] = score_subsets(mixed_table, split, [(0, 1, 2, 3)], {"n": "nec"}, 0, ignore_progress)
    assert counts.correct_counts["n"] == np.bincount(predicted[predicted == labels[test]]).tolist()
