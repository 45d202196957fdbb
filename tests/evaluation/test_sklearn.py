import pickle
from dataclasses import replace

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse
from sklearn import config_context
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, GroupKFold, StratifiedKFold, cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler
from sklearn.svm import SVC
from sklearn.utils.estimator_checks import parametrize_with_checks

import nrsref
from nrsref.evaluation import evaluate, tune
from nrsref.methods import BALL
from nrsref.parameters import PARAMETER_SPECS
from nrsref.sklearn import NeighborhoodClassifier, NeighborhoodSelector, NeighborhoodSelectorCV

XOR_ROWS = [[0, 0], [0, 1], [1, 0], [1, 1]]
XOR_LABELS = [0, 1, 1, 0]


@pytest.mark.filterwarnings("ignore:Nothing is selected", "ignore:No features were selected")
@parametrize_with_checks(
    [
        NeighborhoodSelector(),
        NeighborhoodSelector("nsuncmi", max_features=2),
        NeighborhoodSelectorCV(radii=(0.1, 0.3), cv=2, classifiers="tree"),
        NeighborhoodClassifier(),
    ]
)
def test_estimator_checks(estimator, check):
    check(estimator)


def test_every_option_is_a_parameter():
    assert set(PARAMETER_SPECS) <= set(NeighborhoodSelector().get_params())


@pytest.mark.parametrize("method", nrsref.METHODS)
def test_selector_matches_select_after_pickling(iris, method):
    expected = nrsref.select(iris, method)
    selector = NeighborhoodSelector(method).fit(iris.values, iris.labels)
    restored = pickle.loads(pickle.dumps(selector))
    assert tuple(restored.selected_) == expected.selected
    assert restored.steps_ == expected.steps
    assert restored.stop_ == expected.stop
    expected_columns = iris.values[:, sorted(expected.selected)]
    assert np.array_equal(restored.transform(iris.values), expected_columns)


def test_attributes_give_order_and_significance(wine):
    selector = NeighborhoodSelector("nrs", metric="chebyshev").fit(wine.values, wine.labels)
    assert selector.selected_.tolist() == [12, 9, 6, 0, 4, 1, 5]
    assert selector.ranking_.tolist() == [4, 6, 8, 8, 5, 7, 3, 8, 8, 2, 8, 8, 1]
    positive_region_sizes = np.array([0, 20, 62, 103, 135, 164, 176, 178])
    assert selector.significance_ == pytest.approx(np.diff(positive_region_sizes) / 178)


@pytest.mark.parametrize(
    ("library", "frame_type"), [("pandas", pd.DataFrame), ("polars", pl.DataFrame)]
)
def test_frame_keeps_its_names_and_cells(mixed_data, library, frame_type):
    columns, classes = mixed_data
    frame = frame_type(columns)
    selector = clone(NeighborhoodSelector(max_features=2).set_output(transform=library))
    reduced = selector.fit_transform(frame, classes)
    assert selector.get_feature_names_out().tolist() == ["dose", "site"]
    assert reduced.equals(frame[["dose", "site"]])


def test_polars_output_follows_the_global_configuration(mixed_data):
    columns, classes = mixed_data
    frame = pl.DataFrame(columns)
    selector = NeighborhoodSelector(max_features=2).fit(frame, classes)
    assert isinstance(selector.transform(frame), np.ndarray)
    with config_context(transform_output="polars"):
        assert selector.transform(frame).schema == frame[["dose", "site"]].schema
        assert isinstance(selector.set_output(transform="default").transform(frame), np.ndarray)


def test_polars_frame_is_validated(mixed_data):
    columns, classes = mixed_data
    frame = pl.DataFrame(columns)
    selector = NeighborhoodSelector(max_features=2).set_output(transform="polars")
    with pytest.raises(NotFittedError):
        selector.transform(frame)
    with pytest.raises(ValueError, match="feature names"):
        selector.fit(frame, classes).transform(frame.rename({"dose": "other"}))


@pytest.mark.filterwarnings("ignore:Nothing is selected")
def test_empty_selection_gives_a_polars_frame_without_columns():
    frame = pl.DataFrame(XOR_ROWS, schema=["a", "b"], orient="row")
    selector = NeighborhoodSelector("nrs").set_output(transform="polars")
    assert selector.fit_transform(frame, XOR_LABELS).columns == []


def test_categorical_and_nullable_columns_are_accepted(mixed_data):
    columns, classes = mixed_data
    frame = pd.DataFrame(columns).astype({"age": "Int64", "site": "category", "ward": "string"})
    selector = NeighborhoodSelector(max_features=2).fit(frame, pd.Series(classes, dtype="category"))
    assert selector.transform(frame).tolist() == frame[["dose", "site"]].to_numpy().tolist()


def test_numbers_can_be_declared_nominal():
    X = np.array([[0], [1], [100], [0], [1], [100]])
    y = list("abaaba")
    assert NeighborhoodSelector("nrs").fit(X, y).steps_[0].score == pytest.approx(1 / 3)
    assert NeighborhoodSelector("nrs", nominal=[0]).fit(X, y).steps_[0].score == 1


def test_labels_are_taken_literally():
    X = [[0.0], [0.0], [0.5], [0.5], [1.0], [1.0]]
    y = ["NA", "NA", "EU", "EU", "eu", "eu"]
    [step] = NeighborhoodSelector("hangi").fit(X, y).steps_
    assert step.significance == pytest.approx(2 / 3)


def test_list_of_mixed_rows_keeps_its_numbers():
    rows = [[1, "a"], [1.5, "a"], [3, "a"], [3, None]]
    assert NeighborhoodSelector("hangi").fit(rows, [0, 0, 1, 1]).transform(rows[:1]).tolist() == [
        [1]
    ]


def test_sparse_input_stays_sparse(iris):
    matrix = sparse.csr_array(iris.values)
    selector = NeighborhoodSelector().fit(matrix, iris.labels)
    assert tuple(selector.selected_) == nrsref.select(iris).selected
    assert sparse.issparse(selector.transform(matrix))


def test_grid_search_over_a_pipeline(iris):
    pipeline = make_pipeline(NeighborhoodSelector(max_features=1), KNeighborsClassifier())
    grid = {"neighborhoodselector__method": ["hangi", "mim"], "neighborhoodselector__radius": [0.1]}
    search = GridSearchCV(pipeline, grid, cv=3, error_score="raise").fit(iris.values, iris.labels)
    assert search.best_score_ > 0.9
    assert search.best_estimator_[0].get_support().sum() == 1


def test_custom_method_survives_clone_and_pickle(iris, custom_method):
    selector = pickle.loads(pickle.dumps(clone(NeighborhoodSelector(custom_method))))
    selector.fit(iris.values, iris.labels)
    assert tuple(selector.selected_) == nrsref.select(iris, "nrs").selected


def test_method_without_a_radius_rejects_only_an_explicit_radius(iris):
    method = replace(nrsref.METHODS["nrs"], name="new", granulation=replace(BALL, options=()))
    selector = NeighborhoodSelector(method).fit(iris.values, iris.labels)
    assert tuple(selector.selected_) == nrsref.select(iris, method).selected
    with pytest.raises(nrsref.InputError, match="does not take the option radius"):
        NeighborhoodSelector(method, radius=0.3).fit(iris.values, iris.labels)


def test_empty_selection_warns_with_the_cause():
    with pytest.warns(UserWarning, match="Nothing is selected: no single feature"):
        NeighborhoodSelector("nrs").fit(XOR_ROWS, XOR_LABELS)


def test_cv_selector_matches_tune(wine):
    options = {"radii": [0.1, 0.3], "alphas": [0.9, 1], "classifiers": "knn", "by": "h"}
    selector = NeighborhoodSelectorCV("vpnrs", **options).fit(wine.values, wine.labels)
    tuning = tune(wine, "vpnrs", **options)
    assert selector.best_params_ == tuning.setting
    assert tuple(selector.selected_) == tuning.result.selected
    cv_results = pd.DataFrame(selector.cv_results_)
    assert len(cv_results) == 4
    assert cv_results["mean_test_score"].max() == selector.best_score_


def test_cv_selector_takes_a_splitter_and_groups(iris):
    X = iris.values
    y = iris.labels
    groups = np.arange(150) % 7
    options = {"radii": [0.1], "classifiers": "svm"}
    from_splitter = NeighborhoodSelectorCV(cv=GroupKFold(3), **options).fit(X, y, groups=groups)
    splits = list(GroupKFold(3).split(X, y, groups))
    from_splits = NeighborhoodSelectorCV(cv=splits, **options).fit(X, y)
    assert from_splitter.best_score_ == from_splits.best_score_
    from_default = NeighborhoodSelectorCV(**options).fit(X, y, groups=groups)
    assert from_default.best_score_ == tune(iris, groups=groups, **options).best.get_score(
        "accuracy"
    )


@pytest.mark.parametrize("scoring", ["accuracy", "balanced_accuracy"])
def test_evaluate_matches_a_cross_validated_pipeline(wine, scoring):
    pipeline = make_pipeline(NeighborhoodSelector(), MinMaxScaler(), SVC())
    splitter = StratifiedKFold(4, shuffle=True, random_state=np.random.RandomState(7))
    expected = cross_val_score(pipeline, wine.values, wine.labels, cv=splitter, scoring=scoring)
    scores = evaluate(wine, classifiers="svm", folds=4, seed=7).selected.scores
    assert getattr(scores, scoring)() == pytest.approx((expected.mean(), expected.std(ddof=1)))
