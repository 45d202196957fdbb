"""`NeighborhoodClassifier`. `test_sklearn.py` runs scikit-learn's estimator checks on it."""

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import StratifiedKFold, cross_val_score

from nrsref import InputError
from nrsref.evaluation import evaluate
from nrsref.sklearn import NeighborhoodClassifier


def test_wine_errors_match_a_public_implementation(wine):
    classifier = NeighborhoodClassifier(0.1, metric="chebyshev")
    predictions = classifier.fit(wine.values[::2], wine.labels[::2]).predict(wine.values[1::2])
    error_rows = 2 * np.flatnonzero(predictions != wine.labels[1::2]) + 1
    assert error_rows.tolist() == [71, 73, 83, 99, 121, 129]


def test_frame_scores_as_the_classifier_nec(mixed_data, mixed_table):
    columns, classes = mixed_data
    splitter = StratifiedKFold(3, shuffle=True, random_state=np.random.RandomState(0))
    scores = cross_val_score(NeighborhoodClassifier(), pd.DataFrame(columns), classes, cv=splitter)
    evaluation = evaluate(mixed_table, classifiers="nec", folds=3)
    assert evaluation.all_features.scores.accuracy().mean == pytest.approx(scores.mean())


@pytest.mark.parametrize(
    ("missing", "cell", "expected_shares"),
    [
        ("value", "red", [1, 0, 0]),
        ("value", None, [0, 0, 1]),
        ("value", "green", [1 / 3, 1 / 3, 1 / 3]),
        ("match", "red", [1 / 2, 0, 1 / 2]),
        ("match", None, [1 / 3, 1 / 3, 1 / 3]),
    ],
)
def test_nominal_and_missing_cells(missing, cell, expected_shares):
    classifier = NeighborhoodClassifier(missing=missing).fit(
        [["red"], ["blue"], [None]] * 2, list("abc") * 2
    )
    assert classifier.predict_proba([[cell]])[0] == pytest.approx(expected_shares)


def test_numbers_can_be_declared_nominal_and_a_tie_goes_to_the_first_class():
    X = [[1], [2], [9]] * 2
    y = list("abc") * 2
    assert NeighborhoodClassifier().fit(X, y).predict([[8]]).tolist() == ["c"]
    classifier = NeighborhoodClassifier(nominal=[0]).fit(X, y)
    assert classifier.predict([[8.0], [2.0]]).tolist() == ["a", "b"]


@pytest.mark.parametrize(
    "cells",
    [
        pd.to_datetime(["2020-01-01", "2020-12-01", "2020-11-01"]),
        pd.Categorical(["S", "XL", "L"], ["S", "M", "L", "XL"], ordered=True),
    ],
)
def test_dates_and_ordered_categories_are_numbers(cells):
    frame = pd.DataFrame({"a": cells})
    assert NeighborhoodClassifier().fit(frame[:2], ["a", "b"]).predict(frame[2:]).tolist() == ["b"]


@pytest.mark.parametrize("cell", ["tall", np.inf])
def test_invalid_cell_of_a_numeric_feature_is_refused(cell):
    classifier = NeighborhoodClassifier().fit([[0.1], [0.9]], [0, 1])
    with pytest.raises(InputError, match="row 1 of X is not a finite number"):
        classifier.predict([[0.5], [cell]])


@pytest.mark.parametrize("options", [{"width": 2}, {"metric": "cosine"}, {"missing": "drop"}])
def test_invalid_parameter_is_refused(options):
    with pytest.raises(InputError) as error:
        NeighborhoodClassifier(**options).fit([[0.1], [0.9]], [0, 1])
    assert error.value.parameter in options
