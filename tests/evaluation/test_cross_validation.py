from dataclasses import replace

import numpy as np
import pytest
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.pipeline import make_pipeline

import nrsref
from nrsref import DecisionTable, InputError
from nrsref.evaluation import evaluate
from nrsref.evaluation.splits import make_splits


def test_random_labels_score_at_chance():
    rng = np.random.default_rng(0)
    table = DecisionTable.from_arrays(rng.random((60, 2000)), rng.permutation(60) % 2)
    evaluation = evaluate(table, "hangi", optimistic=True)
    # The accuracy of random guesses on 60 rows has a standard deviation of 0.065.
    assert evaluation.accuracy == pytest.approx(0.5, abs=0.13)
    assert evaluation.optimistic.scores.accuracy().mean > 0.7
    assert evaluation.majority.scores.accuracy().mean == 0.5


@pytest.mark.parametrize(
    "options",
    [
        {"method": "hangi", "prefilter": "fisher", "fisher_keep": 4},
        {"method": "fnsije-ks", "ks_levels": [0.001, 0.1], "inner_folds": 2},
        {"method": "hangi", "radii": [0.05, 0.3], "inner_folds": 2},
    ],
    ids=["prefilter", "tuned-prefilter", "tuned-radius"],
)
def test_held_out_rows_do_not_affect_the_selection(wine, options):
    test_rows = make_splits(wine, 2, 0)[0].test
    values = wine.values.copy()
    values[test_rows] = np.random.default_rng(0).normal(0, 1e4, values[test_rows].shape)
    original, corrupted = (
        evaluate(table, folds=2, classifiers="knn", **options).selected
        for table in (wine, replace(wine, values=values))
    )
    assert original.subsets[0]
    assert original.subsets[0] == corrupted.subsets[0]
    assert original.settings[0] == corrupted.settings[0]
    # The second fold trains on the corrupted rows.
    assert original.subsets[1] != corrupted.subsets[1]


def test_every_classifier_learns_a_mixed_table(mixed_table):
    names = ("knn", "svm", "tree", "mlp", "boosting", "nec")
    evaluation = evaluate(mixed_table, max_features=2, folds=2, classifiers=",".join(names))
    scores = evaluation.selected.scores
    assert scores.classifiers == names
    assert min(scores.accuracy(name).mean for name in names) > 0.8


def test_seed_reaches_a_clone_of_an_unseeded_estimator(wine):
    forest = make_pipeline(ExtraTreesClassifier(1))
    first, same_seed, other_seed = (
        evaluate(wine, classifiers={"forest": forest}, folds=3, seed=seed).to_dict()
        for seed in (1, 1, 2)
    )
    assert first == same_seed
    assert first["fold_accuracies"] != other_seed["fold_accuracies"]
    assert forest[0].random_state is None


def test_small_classes_are_held_out_once_and_reported(iris):
    evaluation = evaluate(iris.take([*range(20), 50, 51, 52, 100]), classifiers="tree")
    assert "'Iris-versicolor' (3)" in evaluation.notes[0]
    assert "'Iris-virginica'" in evaluation.notes[1]
    assert evaluation.majority.scores.balanced_accuracy().mean == pytest.approx(1 / 3)
    test_counts = [fold.test_counts for fold in evaluation.selected.scores.fold_counts]
    assert np.sum(test_counts, axis=0).tolist() == [20, 3, 1]


@pytest.mark.parametrize("rows", [[0, 50], [0, 1, 50], [0, 1, 50, 51]])
@pytest.mark.parametrize("options", [{"radii": [0.1, 0.2]}, {"method": "mim"}])
def test_tiny_table_has_two_folds(iris, rows, options):
    evaluation = evaluate(iris.take(rows), **options)
    assert evaluation.to_dict()["folds"] == 2
    assert "there are 2 folds" in evaluation.notes[0]


def test_empty_selection_predicts_the_majority_class():
    evaluation = evaluate(nrsref.load("voting"), "nrs", radius=4, folds=2, classifiers="tree")
    assert evaluation.accuracy == evaluation.majority.scores.accuracy().mean
    assert "Nothing was selected in 2 of 2 folds" in evaluation.notes[-1]
    assert evaluation.stability.ratio is None


def test_incomplete_rows_are_dropped_before_splitting(mixed_table):
    actual = evaluate(mixed_table, missing="drop", folds=3, classifiers="tree")
    expected = evaluate(mixed_table.drop_incomplete_rows(), folds=3, classifiers="tree")
    assert actual.selected.scores == expected.selected.scores


@pytest.mark.parametrize(
    ("options", "message", "parameter"),
    [
        ({"folds": 1}, "folds must be", "folds"),
        ({"repeats": True}, "repeats must be", "repeats"),
        ({"seed": -1}, "seed must be", "seed"),
        ({"jobs": 0}, "jobs must be", "jobs"),
        ({"noise": float("nan")}, "noise must be", "noise"),
        ({"classifiers": "knn,knn"}, "named twice", "classifiers"),
        ({"classifiers": "xgboost"}, "unknown classifier", "classifiers"),
        ({"classifiers": ExtraTreesClassifier}, "an instance", "classifiers"),
        ({"by": "h"}, "only with a grid", "by"),
        ({"method": "hangi", "by": "h"}, 'only with radius="auto"', "by"),
        ({"radii": [0.1], "inner_folds": 1}, "inner_folds must be", "inner_folds"),
        ({"radius": 0.1, "radii": [0.2]}, "not both", "radii"),
        ({"alphas": [0.9]}, "does not take the option alpha", "alpha"),
        ({"radii": "0.5:0.1:0.1"}, "FIRST:LAST:STEP", "radii"),
        ({"radii": "0:1e99:1e-99"}, "FIRST:LAST:STEP", "radii"),
        ({"radii": "nan"}, "finite", "radius"),
        ({"radios": 0.1}, "unknown option", "radios"),
    ],
)
def test_invalid_options_are_rejected(iris, options, message, parameter):
    with pytest.raises(InputError, match=message) as error:
        evaluate(iris, **options)
    assert error.value.parameter == parameter
    assert "--" not in str(error.value)
