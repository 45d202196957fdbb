import json
from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import rankdata
from sklearn.feature_selection import SelectKBest, VarianceThreshold, f_classif
from sklearn.preprocessing import MinMaxScaler
from skrebate import ReliefF

from nrsref import METHODS, DecisionTable, InputError, measure, select
from nrsref.errors import ErrorKind
from nrsref.evaluation import compare, evaluate, tune
from nrsref.evaluation.comparison_ranks import RankAnalysis
from nrsref.evaluation.rankers import RANKERS
from nrsref.evaluation.splits import make_splits

QUICK_OPTIONS = {"folds": 2, "classifiers": "tree"}


@pytest.fixture(scope="module")
def comparison(wine, iris):
    methods = ["hangi", "vpnrs", "hangi+radius=0.4+ties=relevance"]
    baselines = "all,anova,relieff,mrmr"
    return compare([wine, iris], methods, baselines=baselines, alpha=0.9, **QUICK_OPTIONS)


def compare_on_table(table, methods, **options):
    """Return the results on `table`, by label."""
    return compare({"table": table}, methods, **QUICK_OPTIONS, **options).tables["table"].results


def test_results_equal_those_of_evaluate(comparison, wine):
    results = comparison.tables["wine"].results
    vpnrs = evaluate(wine, "vpnrs", alpha=0.9, **QUICK_OPTIONS)
    assert results["vpnrs"].scores == vpnrs.selected.scores
    assert results["all"].scores == vpnrs.all_features.scores
    variant = evaluate(wine, "hangi", radius=0.4, ties="relevance", **QUICK_OPTIONS)
    assert results["hangi+radius=0.4+ties=relevance"].scores == variant.selected.scores


def test_baselines_equal_the_libraries_at_each_method_size(comparison, wine):
    table = comparison.tables["wine"]
    assert table.results["anova"] == table.at_equal_sizes["hangi"]["anova"]
    for fold_index, split in enumerate(make_splits(wine, 2, 0)):
        X = MinMaxScaler().fit_transform(wine.values[split.train])
        y = wine.labels[split.train]
        relief_ranking = ReliefF(n_neighbors=10).fit(X, y).top_features_.tolist()
        for method, baselines in table.at_equal_sizes.items():
            size = len(table.results[method].subsets[fold_index])
            anova_subset = SelectKBest(f_classif, k=size).fit(X, y).get_support(indices=True)
            assert sorted(baselines["anova"].subsets[fold_index]) == anova_subset.tolist()
            assert list(baselines["relieff"].subsets[fold_index]) == relief_ranking[:size]
            assert len(baselines["mrmr"].subsets[fold_index]) == size


def test_json_has_mean_ranks_and_rank_tests(comparison):
    data = json.loads(json.dumps(comparison.to_dict(), allow_nan=False))
    accuracies = [
        [result["accuracy"] for result in table["results"].values()]
        for table in data["tables"].values()
    ]
    mean_ranks = rankdata(-np.round(accuracies, 12), axis=1).mean(axis=0)
    assert list(data["mean_ranks"].values()) == mean_ranks.tolist()
    chi_squared = 12 * 2 / (7 * 8) * ((mean_ranks - 4) ** 2).sum()
    assert data["tests"]["friedman"]["statistic"] == pytest.approx(chi_squared)
    assert data["tests"]["nemenyi"]["critical_value"] == pytest.approx(2.949, abs=1e-3)


def test_report_compares_methods_with_all_features():
    # The first feature determines the class and the others are noise, so selecting cannot lose.
    rng = np.random.default_rng(0)
    y = np.arange(60) % 2
    tables = {}
    for name, feature_count in {"wide": 40, "quarter": 4, "narrow": 3}.items():
        X = np.c_[y + rng.random(60) / 9, rng.random((60, feature_count - 1))]
        tables[name] = DecisionTable.from_arrays(X, y)
    result = compare(tables, "hangi", baselines="all", folds=2, classifiers="knn")

    _, rows = result.report.tables["against-all"].collect_cells()
    cells = dict(rows)
    gain = 100 * (1 - result.tables["wide"].results["all"].scores.accuracy().mean)
    assert gain > 1
    assert cells["wide"].text == f"+{gain:.1f} (2.5%)"
    assert [cells[row].value for row in ("no loss", "a quarter or fewer", "both")] == [3, 2, 2]


def test_cliques_are_the_maximal_groups():
    labels = list("abcdefg")
    analysis = RankAnalysis([dict(zip(labels, range(7, 0, -1), strict=True))] * 20, labels, 0.05)
    assert 2 < analysis.tests.nemenyi.critical_distance < 3
    assert analysis.cliques == [labels[start : start + 3] for start in range(5)]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("baseline", RANKERS)
def test_baseline_ranks_a_mixed_table(mixed_data, baseline):
    columns, classes = mixed_data
    table = DecisionTable.from_arrays({"constant": [1] * 90, **columns}, classes)
    result = compare_on_table(table, "hangi", baselines=baseline, max_features=3)[baseline]
    for subset in result.subsets:
        # A wrapper prefers a constant, which changes no prediction, to a harmful feature.
        assert baseline == "sfs" or table.names.index("constant") not in subset
        assert table.names.index("dose") in subset


def test_sklearn_selectors_are_methods_and_baselines(wine):
    baselines = {"estimator": SelectKBest(k=1), "anova": "anova"}
    results = compare_on_table(wine, {"four": SelectKBest(k=4)}, baselines=baselines)
    assert results["four"].scores == results["estimator"].scores == results["anova"].scores
    assert results["estimator"].size.mean == 4
    result = compare(wine, "hangi", baselines=[VarianceThreshold()], **QUICK_OPTIONS)
    assert "does not rank" in result.failure_notes[0]


def test_renamed_methods_give_the_results_of_the_originals(wine):
    methods = ["fnrs", replace(METHODS["fnrs"], name="fuzzy", paper=None)]
    baselines = ["mrmr", replace(METHODS["mrmr"], name="ranking")]
    results = compare_on_table(wine, methods, baselines=baselines)
    assert results["fuzzy"].subsets == results["fnrs"].subsets
    assert results["ranking"].subsets == results["mrmr"].subsets


def test_shared_tuning_options_reach_only_tuned_methods(iris):
    results = compare_on_table(iris, "hangi,vpnrs", baselines="none", alphas=[1], inner_folds=2)
    assert results["hangi"].settings == [{}, {}]
    assert results["vpnrs"].settings == [{"alpha": 1}, {"alpha": 1}]


@pytest.mark.parametrize(
    ("options", "message", "kind", "parameter"),
    [
        (
            {"methods": "hangi", "alpha": 0.9},
            "none of the methods takes the option alpha",
            ErrorKind.INCOMPATIBLE_OPTIONS,
            "alpha",
        ),
        (
            {"methods": "hangi+alpha=0.9"},
            "does not take the option alpha",
            ErrorKind.INCOMPATIBLE_OPTIONS,
            "alpha",
        ),
        ({"methods": "hangi,hangi"}, "named twice", ErrorKind.INVALID_VALUE, "methods"),
        ({"methods": "anova"}, "is a baseline", ErrorKind.INVALID_VALUE, "methods"),
        (
            {"methods": "mrmr", "baselines": "mrmr"},
            "both a method and a baseline",
            ErrorKind.INCOMPATIBLE_OPTIONS,
            "baselines",
        ),
        ({"baselines": "hangi"}, "unknown baseline", ErrorKind.UNKNOWN_NAME, "baselines"),
        ({"baselines": "lasso"}, "unknown baseline", ErrorKind.UNKNOWN_NAME, "baselines"),
        ({"control": "lasso"}, "control must be", ErrorKind.UNKNOWN_NAME, "control"),
        ({"metrics": "mcc"}, "auc", ErrorKind.INVALID_VALUE, "metrics"),
        ({"grids": {"beta": [1]}}, "none of the methods", ErrorKind.INCOMPATIBLE_OPTIONS, "beta"),
        ({"by": "h"}, "applies only with", ErrorKind.INCOMPATIBLE_OPTIONS, "by"),
        ({"level": 5}, "between 0 and 1", ErrorKind.INVALID_VALUE, "level"),
    ],
)
def test_invalid_arguments_are_rejected(iris, options, message, kind, parameter):
    with pytest.raises(InputError, match=message) as error:
        compare(iris, **options)
    assert (error.value.kind, error.value.parameter) == (kind, parameter)
    assert "--" not in str(error.value)


def test_shared_inner_folds_reach_a_method_that_tunes_itself(iris):
    results = compare_on_table(iris, "hangi,nrs+radii=0.2", baselines="none", inner_folds=2)
    assert [result.settings[0] for result in results.values()] == [{}, {"radius": 0.2}]


def test_names_are_loaded_and_the_default_method_is_compared():
    result = compare(["iris"], baselines="none", **QUICK_OPTIONS)
    assert list(result.tables) == ["iris"]
    assert result.labels[0] == "hangi-loo"


def test_groups_give_the_folds_of_evaluate(wine):
    options = QUICK_OPTIONS | {"groups": np.arange(wine.n_samples) // 6}
    scores = (
        compare(wine, "hangi", baselines="none", **options).tables["wine"].results["hangi"].scores
    )
    assert scores == evaluate(wine, "hangi", **options).selected.scores
    assert scores != evaluate(wine, "hangi", **QUICK_OPTIONS).selected.scores


def test_details_and_optimistic_results_equal_those_of_tune_and_select(wine):
    options = QUICK_OPTIONS | {"radii": [0.05, 0.3], "optimistic": True}
    methods = "hangi,mrmr+radius=0.2+max-features=3"
    table = compare(wine, methods, baselines="anova", details=True, **options).tables["wine"]
    tuning = tune(wine, "hangi", **options)
    for results, trials in ((table, tuning.trials), (table.optimistic, tuning.optimistic)):
        assert [(point.subsets, point.scores.accuracy()) for point in results.sweeps["hangi"]] == [
            (trial.subsets, trial.scores.accuracy()) for trial in trials
        ]
    best_trial = max(tuning.optimistic, key=lambda trial: trial.scores.accuracy().mean)
    assert table.optimistic.results["hangi"].subsets == best_trial.subsets
    assert table.optimistic.results["anova"].size.mean == best_trial.mean_size

    features, setting, _ = table.selections["hangi"]
    assert features == select(wine, "hangi", **setting).selected
    mrmr_label = methods.partition(",")[2]
    curve = table.ranking_curves[mrmr_label]
    assert [point.size.mean for point in curve] == [*range(1, 11), 12, 13]
    assert curve[2].scores == table.results[mrmr_label].scores


@measure(better="lower")
def fail_on_iris(granules, classes):
    if len(granules) == 75:
        raise RuntimeError("no iris")
    return sum(map(len, granules.values()))


def test_a_failure_loses_only_that_method_on_that_table():
    methods = {"fragile": fail_on_iris, "hangi": "hangi"}
    options = QUICK_OPTIONS | {"baselines": "all,anova", "max_features": 1}
    result = compare(["iris", "wine", "glass"], methods, **options)
    assert list(result.tables["iris"].results) == ["hangi", "all", "anova"]
    assert list(result.tables["wine"].results) == ["fragile", "hangi", "all", "anova"]
    [note] = result.failure_notes
    assert note.startswith("iris: fragile failed") and "no iris" in note
    assert len(result.ranks) == 2
    assert "| iris | \\- |" in result.report.render("markdown")
    with pytest.raises(InputError, match="no iris"):
        compare("iris", fail_on_iris, **options)


def test_frame_and_notebook_display(comparison):
    frame = comparison.to_frame().set_index(["table", "method"])
    scores = comparison.tables["wine"].results["vpnrs"].scores
    assert len(frame) == 2 * 7
    assert frame.loc["wine", "vpnrs"]["f1"] == scores.get_metric("f1", "tree").mean
    assert f"{100 * scores.accuracy().mean:.1f} ±" in comparison._repr_html_()
