"""The selectors read a frame as `load` does, and treat `cv` and its metadata as `RFECV` does."""

import pickle
from datetime import date

import joblib
import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn import config_context
from sklearn.base import clone
from sklearn.datasets import load_diabetes, load_wine
from sklearn.model_selection import (
    GroupKFold,
    StratifiedGroupKFold,
    StratifiedKFold,
    cross_val_score,
    cross_validate,
)
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler
from sklearn.svm import SVC

import nrsref
from nrsref import InputError
from nrsref.evaluation import splits, tune
from nrsref.sklearn import NeighborhoodSelector, NeighborhoodSelectorCV

X, y = load_wine(return_X_y=True, as_frame=True)
RANDOM_DAYS = pd.to_timedelta(np.random.default_rng(0).permutation(3000)[:178], unit="D")
ADDED_COLUMNS = {
    "patient": [f"P{index:04}" for index in range(178)],
    "id": np.arange(1, 179),
    "visit": pd.Timestamp("2015-01-01") + RANDOM_DAYS,
    "stay": RANDOM_DAYS,
}
GROUPS = np.arange(178) % 9
CV_OPTIONS = {"method": "hangi", "radii": [0.1, 0.3], "classifiers": "svm", "max_features": 2}


def add_first_column(name):
    return X.assign(**{name: ADDED_COLUMNS[name]})[[name, *X.columns]]


@pytest.fixture
def fold_groups(monkeypatch):
    """Record the groups of each table that nrsref splits into folds."""
    recorded_groups = []
    get_fold_groups = splits.get_fold_groups

    def record_groups(table):
        recorded_groups.append(table.groups)
        return get_fold_groups(table)

    monkeypatch.setattr(splits, "get_fold_groups", record_groups)
    return recorded_groups


def test_default_method_chooses_its_radius():
    selector = NeighborhoodSelector().fit(X, y)
    assert (selector.selected_.tolist(), selector.radius_) == ([6, 0, 10, 12], 0.25)
    assert NeighborhoodSelector("hangi").fit(X, y).radius_ == 0.15


@pytest.mark.parametrize("name", ADDED_COLUMNS)
def test_added_identifier_or_date_is_read_as_by_load(name):
    frame = add_first_column(name)
    selector = NeighborhoodSelector().fit(frame, y)
    loaded = nrsref.load(frame.assign(target=y), target="target")
    assert selector.selected_.tolist() == [7, 1, 11, 13]
    assert tuple(frame.columns[selector.selected_]) == nrsref.select(loaded).names
    assert list(selector.excluded_features_) == ([0] if name in ("patient", "id") else [])
    assert np.array_equal(selector.transform(frame), X.iloc[:, [0, 6, 10, 12]])


@pytest.mark.parametrize("options", [{"id": "none"}, {"nominal": ["patient"]}])
def test_user_can_make_an_identifier_a_feature(options):
    selector = NeighborhoodSelector("nrs", **options).fit(add_first_column("patient"), y)
    assert selector.selected_.tolist() == [0]


def test_user_can_name_the_identifier():
    selector = NeighborhoodSelector(id="flavanoids").fit(X, y)
    assert list(selector.excluded_features_) == [6]
    assert not selector.support_[6]


@pytest.mark.parametrize(
    ("library", "make_frame"), [("pandas", pd.DataFrame), ("polars", pl.DataFrame)]
)
def test_selected_dates_keep_their_values(library, make_frame):
    days = [date(2020, month, 1) for month in (1, 2, 3, 10, 11, 12)]
    cells = pd.to_datetime(days) if library == "pandas" else days
    frame = make_frame({"noise": [0.5, 0.1, 0.9] * 2, "visit": cells})
    selector = NeighborhoodSelector("nrs").fit(frame, list("aaabbb"))
    assert selector.transform(frame).tolist() == [[cell] for cell in cells]
    assert selector.set_output(transform=library).transform(frame).equals(frame[["visit"]])
    with pytest.raises(ValueError, match="feature names"):
        selector.transform(frame[["visit", "noise"]])


@pytest.mark.parametrize("selector", [NeighborhoodSelector(), NeighborhoodSelectorCV()])
def test_continuous_target_of_whole_numbers_is_refused(selector):
    with pytest.raises(InputError, match="continuous"):
        selector.fit(*load_diabetes(return_X_y=True))


@pytest.mark.parametrize(
    ("cells", "options"),
    [
        (["1", "2", "100"], {}),
        (["NA", "EU", "US"], {"missing": "match"}),
        (["Del", "DEL", "Ins"], {}),
    ],
)
def test_string_column_stands_as_it_is(cells, options):
    frame = pd.DataFrame({"a": pd.Series(cells * 2, dtype="string")})
    [step] = NeighborhoodSelector("nrs", **options).fit(frame, list("abc") * 2).steps_
    assert step.score == 1


@pytest.mark.parametrize(("is_ordered", "expected_score"), [(True, 1 / 3), (False, 1)])
def test_ordered_categorical_keeps_its_order(is_ordered, expected_score):
    levels = ["low", "medium", "high"]
    frame = pd.DataFrame({"a": pd.Categorical(levels * 2, levels, ordered=is_ordered)})
    [step] = NeighborhoodSelector("nrs", radius=0.5).fit(frame, list("aab") * 2).steps_
    assert step.score == pytest.approx(expected_score)


def test_masked_cells_are_missing():
    masked = np.ma.masked_array([[0.0], [0.0], [0.0], [0.0]], mask=[[0], [0], [1], [1]])
    selector = NeighborhoodSelector("nrs").fit(masked, list("aabb"))
    assert selector.steps_[0].score == 1
    assert selector.transform(masked).tolist() == [[0], [0], [None], [None]]
    frame = selector.set_output(transform="pandas").transform(masked)
    assert frame["x0"].isna().tolist() == [False, False, True, True]
    with pytest.raises(InputError, match="masked labels"):
        selector.fit(masked, np.ma.masked_equal([0, 1, 1, 2], 2))


@pytest.mark.parametrize("selector", [NeighborhoodSelector(), NeighborhoodSelectorCV()])
def test_labels_in_another_order_are_refused(selector):
    with pytest.raises(InputError, match="index of the features in another order"):
        selector.fit(X, y.sample(frac=1, random_state=0))


def test_boolean_masks_score_as_in_cross_val_score():
    masks = [(fold != GROUPS % 3, fold == GROUPS % 3) for fold in range(3)]
    selector = NeighborhoodSelectorCV(cv=masks, **CV_OPTIONS).fit(X, y)
    for radius, score in zip([0.1, 0.3], selector.cv_results_["mean_test_score"], strict=True):
        first_step = NeighborhoodSelector("hangi", radius=radius, max_features=2)
        pipeline = make_pipeline(first_step, MinMaxScaler(), SVC())
        assert score == pytest.approx(cross_val_score(pipeline, X, y, cv=masks).mean())


@pytest.mark.parametrize(
    ("cv", "groups", "splitter"),
    [
        (3, None, StratifiedKFold(3)),
        (3, GROUPS, StratifiedGroupKFold(3)),
        (None, None, StratifiedKFold(5, shuffle=True, random_state=0)),
    ],
)
def test_only_the_default_folds_are_shuffled(cv, groups, splitter):
    selector = NeighborhoodSelectorCV(cv=cv, **CV_OPTIONS).fit(X, y, groups)
    first_step = NeighborhoodSelector("hangi", **selector.best_params_, max_features=2)
    pipeline = make_pipeline(first_step, MinMaxScaler(), SVC())
    expected = cross_val_score(pipeline, X, y, groups=groups, cv=splitter).mean()
    assert selector.best_score_ == pytest.approx(expected)


def test_number_of_folds_applies_to_a_sample(wine):
    sample = splits.subsample_stratified(wine, 60, seed=0)
    expected = NeighborhoodSelectorCV(cv=3, **CV_OPTIONS).fit(sample.values, sample.labels)
    selector = NeighborhoodSelectorCV(cv=3, max_rows=60, **CV_OPTIONS).fit(wine.values, wine.labels)
    assert selector.best_score_ == expected.best_score_
    assert "Tuned on 60 of the 178 rows." in selector.notes_


@pytest.mark.parametrize("is_routing_enabled", [False, True])
def test_exhausted_generator_of_splits_is_refused(is_routing_enabled):
    expected = NeighborhoodSelectorCV(cv=StratifiedKFold(3), **CV_OPTIONS).fit(X, y)
    selector = NeighborhoodSelectorCV(cv=StratifiedKFold(3).split(X, y), **CV_OPTIONS)
    with config_context(enable_metadata_routing=is_routing_enabled):
        assert selector.fit(X, y, groups=GROUPS).best_score_ == expected.best_score_
        with pytest.raises(InputError, match="cv has no splits"):
            selector.fit(X, y)


@pytest.mark.parametrize(
    "cv", [[], 1, 100, [([0, 1], [500])], [([True], [False])], [(GROUPS >= 0, GROUPS < 0)]]
)
def test_invalid_cv_is_refused(cv):
    with pytest.raises(InputError) as error:
        NeighborhoodSelectorCV(cv=cv, **CV_OPTIONS).fit(X, y)
    assert error.value.parameter == "cv"


@pytest.mark.parametrize(("backend", "n_jobs"), [("threading", -2), ("multiprocessing", 2)])
def test_joblib_settings_do_not_change_the_result(backend, n_jobs):
    expected = NeighborhoodSelectorCV(cv=2, **CV_OPTIONS).fit(X, y)
    with joblib.parallel_config(backend):
        selector = NeighborhoodSelectorCV(cv=2, n_jobs=n_jobs, **CV_OPTIONS).fit(X, y)
    assert selector.best_score_ == expected.best_score_


def test_groups_are_routed_to_the_splitter():
    selector = NeighborhoodSelectorCV(cv=GroupKFold(2), **CV_OPTIONS)
    expected = clone(selector).fit(X, y, groups=GROUPS).best_score_
    with pytest.raises(InputError, match="enable_metadata_routing"):
        selector.fit(X, y, subject=GROUPS)

    with config_context(enable_metadata_routing=True):
        pipeline = make_pipeline(selector, SVC())
        assert pipeline.fit(X, y, groups=GROUPS)[0].best_score_ == expected
        results = cross_validate(
            pipeline, X, y, cv=GroupKFold(2), params={"groups": GROUPS}, error_score="raise"
        )
        assert len(results["test_score"]) == 2
        selector.set_params(cv=GroupKFold(2).set_split_request(groups="subject"))
        assert selector.fit(X, y, subject=GROUPS).best_score_ == expected
        with pytest.raises(TypeError, match="unexpected argument"):
            selector.fit(X, y, patient=GROUPS)


@pytest.mark.parametrize("options", [{"method": "mim"}, {"method": "nrs", "radius": "auto"}])
def test_groups_reach_the_inner_folds_of_the_plain_selector(fold_groups, options):
    pipeline = make_pipeline(NeighborhoodSelector(**options), SVC())
    with config_context(enable_metadata_routing=True):
        pipeline.fit(X.iloc[::4, :2], y[::4], groups=GROUPS[::4])
    assert fold_groups
    assert all(groups is not None and len(set(groups)) == 9 for groups in fold_groups)


def test_features_without_a_step_have_no_significance():
    selector = NeighborhoodSelector("hangi", include=["ash"], max_features=2).fit(X, y)
    assert selector.selected_[0] == 2
    assert np.isnan(selector.significance_).tolist() == [True, False]


def test_plugins_take_parameters_and_survive_pickling(iris):
    def find_neighbors(table, subset, rows, width):
        return np.all([table.gaps(rows, feature) <= width for feature in subset], axis=0)

    decorator = nrsref.granulation(fast=find_neighbors, parameters={"width": 0.5})
    options = {"method": "nrs", "granulation": decorator(lambda table, subset, width: None)}
    selector = NeighborhoodSelector(**options, parameters={"width": 0.1})
    selector = pickle.loads(pickle.dumps(clone(selector))).fit(iris.values, iris.labels)
    assert selector.steps_ == nrsref.select(iris, "nrs", radius=0.1, metric="chebyshev").steps

    options |= {"grids": {"width": [0.1, 0.9]}, "classifiers": "svm"}
    tuned = NeighborhoodSelectorCV(**options).fit(iris.values, iris.labels)
    assert tuned.best_params_ == tune(iris, **options).setting == {"width": 0.1}


@pytest.mark.parametrize("parameters", [{"radius": 0.1}, {"unknown": 1}, [0.1]])
def test_invalid_parameters_are_refused(parameters):
    with pytest.raises(InputError, match=r"parameters must map|unknown option"):
        NeighborhoodSelector(parameters=parameters).fit(X, y)
