import numpy as np
import pytest

import nrsref
from nrsref.evaluation import evaluate, noise_sweep, stability
from nrsref.evaluation.noise import add_noise
from nrsref.evaluation.splits import make_splits


def test_stability_is_the_vote_of_ten_selections(wine):
    result = stability(wine, "nrs")
    subsets = [
        nrsref.select(wine.take(split.train), "nrs").selected for split in make_splits(wine, 10, 0)
    ]
    votes = np.bincount(np.concatenate(subsets), minlength=13)
    assert sorted(result.selected) == np.flatnonzero(votes >= 5).tolist()
    assert result.ratio == (votes >= 5).sum() / (votes >= 1).sum() < 1


def test_noise_changes_only_known_numbers(mixed_table):
    noise = add_noise(mixed_table, level=0.1, seed=0).values - mixed_table.values
    assert np.array_equal(np.isnan(noise), np.isnan(mixed_table.values))
    assert not np.nan_to_num(noise[:, 2:]).any()
    assert np.nanstd(noise[:, :2], axis=0) == pytest.approx([5.9, 0.1], rel=0.2)


def test_accuracy_decreases_with_noise(iris):
    sweep = noise_sweep(iris, levels=[2, 0], folds=3, classifiers="svm")
    assert list(sweep) == [0, 2]
    assert sweep[0].to_dict() == evaluate(iris, folds=3, classifiers="svm").to_dict()
    assert sweep[2].accuracy < 0.6 < 0.9 < sweep[0].accuracy
