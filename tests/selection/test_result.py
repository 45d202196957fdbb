"""Options, filters, notes and the trace, through `select`."""

import json
import sys

import numpy as np
import pytest
from pytest import approx
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler
from sklearn.svm import SVC

from helpers import both_engines, make_table, make_xor_table
from nrsref import METHODS, DecisionTable, InputError, load, select
from nrsref.api import prepare

WINE = load("wine")
SEPARABLE = make_table("yynn", copy=[0, 0, 1, 1])
INSEPARABLE = make_table("ynyn", a=[0, 0, 1, 1])


@both_engines
@pytest.mark.parametrize(
    ("table", "method", "options", "stop", "phrases"),
    [
        (SEPARABLE, "bonje", {}, "reached", ["perfectly separated", "hangi"]),
        (
            make_table("yynn", copy=[0, 0, 1, 1], b=[0, 1, 0, 1]),
            "bonje",
            {},
            "stalled",
            ["perfectly separated"],
        ),
        (INSEPARABLE, "bonje", {}, "reached", ["inseparable", "hangi"]),
        (make_xor_table(), "bonje", {}, "stalled", ["inseparable by any one feature", "100%"]),
        (INSEPARABLE, "fnsije", {}, "stalled", ["even under all features", "a smaller radius"]),
        (make_xor_table(), "nrs", {}, "no_gain", ["no single feature", "hangi"]),
        (SEPARABLE, "nrs", {"threshold": 1}, "no_gain", ["a lower threshold"]),
        (INSEPARABLE, "hangi", {}, "exhausted", ["no better than the empty subset"]),
        (INSEPARABLE, "fcbf", {"max_features": 1}, "stalled", ["no feature carries information"]),
        (INSEPARABLE, "nrs", {"discretize": "mdl"}, "exhausted", ["or no discretization"]),
        (INSEPARABLE, "fnsije-ks", {}, "filtered", ["a higher ks_level"]),
        (
            make_table("yn", constant=[1, 1]),
            "hangi",
            {},
            "exhausted",
            ["tells any two samples apart"],
        ),
    ],
)
def test_an_empty_result_says_why_and_what_to_try(engine, table, method, options, stop, phrases):
    result = select(table, method, engine=engine, **options)
    assert (result.selected, result.stop, result.score) == ((), stop, None)
    assert [phrase for phrase in phrases if phrase not in " ".join(result.notes)] == []
    assert "--" not in " ".join(result.notes)


@both_engines
def test_a_constant_feature_is_reported_and_keeps_its_index(engine):
    result = select(make_table("yynn", constant=[3] * 4, copy=[0, 0, 1, 1]), engine=engine)
    assert (result.selected, result.constant_features, result.steps[0].features) == (
        (1,),
        (0,),
        (1,),
    )
    assert "constant" in result.notes[0]


def test_dropped_rows_are_counted():
    result = select(make_table("yynnn", a=[0, 0, 1, None, None]), missing="drop")
    assert (result.dropped_row_count, result.to_dict()["samples"]) == (2, 3)
    assert "2 rows" in result.notes[0]
    with pytest.raises(InputError, match="fewer than two classes"):
        select(make_table("yyn", a=[0, 1, None]), missing="drop")


@both_engines
def test_the_ks_filter_keeps_nominal_features_and_redefines_all_features(engine):
    kept = {"apart": range(10), "word": list("uvuvuvuvuv")}
    table = make_table("yyyyynnnnn", alike=[0, 1, 2, 3, 4] * 2, **kept)
    result = select(table, "fnsije-ks", radius=0.4, engine=engine)
    unfiltered = select(make_table("yyyyynnnnn", **kept), "fnsije", radius=0.4)
    assert (result.screening.kept, result.screening.statistics) == ((1, 2), (0, 1))
    assert result.stop_event.target_score == approx(unfiltered.stop_event.target_score)
    assert result.steps[0].scores == approx(unfiltered.steps[0].scores)


@both_engines
def test_the_fisher_filter_keeps_ties(engine):
    table = make_table("yynn", weak=[0, 2, 1, 3], good=[0, 1, 5, 6], mirror=[6, 5, 1, 0])
    result = select(table, prefilter="fisher", fisher_keep=1, engine=engine)
    assert result.screening.kept == (1, 2)


@pytest.mark.parametrize("name", METHODS)
def test_as_printed_is_taken_by_every_method_and_sets_the_gini_papers_metric(name):
    result = select(SEPARABLE, name, as_printed=True, max_features=1)
    is_from_gini = name in ("hangi", "hancgi", "nrs", "hanmi", "handi", "hansi")
    assert (result.parameters.metric == "manhattan") == is_from_gini
    changes = is_from_gini or name in ("vpnrs", "nsuncmi")
    assert any("changes nothing" in note for note in result.notes) != changes


def test_an_explicit_metric_wins_over_as_printed():
    assert select(SEPARABLE, "hangi", as_printed=True, metric=2).parameters.metric == "euclidean"


@pytest.mark.parametrize(
    ("method", "options", "message"),
    [
        ("hangi", {"radius": float("nan")}, "radius must be a finite number"),
        ("hangi", {"threshold": -1}, "threshold must be .* 0 or more"),
        ("hangi", {"metric": 1.5}, "metric must be manhattan, euclidean, chebyshev or an integer"),
        ("hangi", {"max_features": 0}, "max_features must be an integer, 1 or more"),
        ("hangi", {"missing": "mean"}, "missing must be one of value, match, drop"),
        ("hangi", {"raduis": 0.1}, "unknown option 'raduis'; the options are radius"),
        ("hangi", {"engine": "c"}, "engine must be one of fast, reference"),
        ("hangi", {"ks_level": 0.1}, 'only with prefilter="ks"'),
        ("vpnrs", {"alpha": 0.4}, "from 0.5 to 1"),
        ("bonje", {"threshold": 0}, "bonje does not take the option threshold"),
        ("nsuncmi", {"prune": True}, "nsuncmi does not take the option prune"),
        ("fnrs", {"metric": "chebyshev"}, "fnrs does not take the option metric"),
        ("fnsije", {"radius": 1}, "must be below 1"),
    ],
)
def test_bad_options_are_refused(method, options, message):
    with pytest.raises(InputError, match=message) as raised:
        select(SEPARABLE, method, **options)
    assert [raised.value.parameter] == list(options)


@pytest.mark.parametrize("shape", [(5001, 1), (1000, 500)])
def test_the_reference_engine_refuses_a_long_job_unless_patient(shape):
    X = np.random.default_rng(0).integers(9, size=shape)
    table = DecisionTable.from_arrays(X, np.arange(len(X)) % 2)
    with pytest.raises(InputError, match=r'engine="fast".*patient=True'):
        prepare(table, "hangi", engine="reference")
    assert len(prepare(table, "hangi", engine="reference", patient=True).features) == shape[1]


def test_a_classifier_picks_the_shortest_best_prefix_of_a_ranking():
    result = select(WINE, "nsuncmi")
    order = [step.feature for step in result.steps]
    svm = make_pipeline(MinMaxScaler(), SVC())
    folds = StratifiedKFold(5, shuffle=True, random_state=0)
    accuracies = [
        cross_val_score(svm, WINE.values[:, order[:size]], WINE.labels, cv=folds).mean()
        for size in range(1, 14)
    ]
    assert result.prefix_accuracies == approx(accuracies)
    assert list(result.selected) == order[: np.argmax(np.round(accuracies, 12)) + 1]


def test_a_ranking_without_a_limit_stops_at_50():
    X = np.random.default_rng(0).random((10, 55))
    assert len(select(DecisionTable.from_arrays(X, [0, 1] * 5), "mim").steps) == 50


def test_without_scikit_learn_a_ranking_needs_a_limit(monkeypatch):
    for name in [name for name in sys.modules if name.partition(".")[0] == "sklearn"]:
        monkeypatch.setitem(sys.modules, name, None)
    with pytest.raises(InputError, match=r"nrsref\[sklearn\].*max_features"):
        select(WINE, "nsuncmi")
    assert select(WINE, "nsuncmi", max_features=2).selected == (6, 4)


@both_engines
@pytest.mark.parametrize("name", METHODS)
def test_a_trace_is_plain_json_whose_parameters_repeat_the_run(engine, name):
    table = WINE.take(range(0, 178, 15))
    trace = select(table, name, max_features=2, engine=engine).to_dict()
    assert json.loads(json.dumps(trace, allow_nan=False)) == trace
    # A radius that was chosen is now given, and has no note.
    trace["notes"] = [note for note in trace["notes"] if "chose the" not in note]
    assert select(table, trace["method"], engine=engine, **trace["parameters"]).to_dict() == trace


def test_the_frame_has_a_row_for_each_included_feature_and_step():
    result = select(WINE, "nrs", include=["ash"], max_features=3)
    frame = result.to_frame()
    assert frame["action"].tolist() == ["include", "add", "add"]
    assert tuple(frame["name"]) == result.names
    assert frame["score"].tolist()[1:] == [step.score for step in result.steps]
    backward = select(WINE, "nrs", search="backward")
    assert tuple(backward.to_frame().query("selected")["feature"]) == backward.selected


def test_a_notebook_shows_a_table_with_names_as_text():
    html = select(make_table("yynn", **{"<b>": [0, 0, 1, 1]}), "nrs")._repr_html_()
    assert "<table" in html
    assert "Selected 1 of 1 feature: &lt;b&gt;" in html
