import subprocess
import sys

import numpy as np
import pytest
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler
from sklearn.svm import SVC

import nrsref
from nrsref.errors import MissingExtraError
from nrsref.evaluation.config import SearchConfig
from nrsref.evaluation.prediction import FoldPredictor
from nrsref.evaluation.prefix import PrefixSelector
from nrsref.evaluation.searches import run_search, select_subsets
from nrsref.progress import ignore_progress
from nrsref.selection import Search


def test_prefix_has_the_best_cross_validated_accuracy(wine):
    ranking = nrsref.select(wine, "mrmr", max_features=13).selected
    splitter = StratifiedKFold(5, shuffle=True, random_state=0)
    model = make_pipeline(MinMaxScaler(), SVC())
    expected = [
        cross_val_score(model, wine.values[:, ranking[:size]], wine.labels, cv=splitter).mean()
        for size in range(1, 14)
    ]
    result = nrsref.select(wine, "mrmr")
    assert result.prefix_accuracies == pytest.approx(expected)
    assert result.selected == ranking[: np.argmax(np.round(expected, 12)) + 1]


def test_shortest_prefix_wins_a_tie():
    table = nrsref.DecisionTable.from_arrays([[0, 0, 0]] * 6 + [[1, 1, 1]] * 6, [0] * 6 + [1] * 6)
    result = nrsref.select(table, "mim")
    assert result.selected == (0,)
    assert result.prefix_accuracies == (1, 1, 1)


def test_missing_sklearn_error_names_the_extra_and_the_alternative(iris, monkeypatch):
    monkeypatch.setitem(sys.modules, "sklearn", None)
    with pytest.raises(MissingExtraError, match=r"nrsref\[sklearn\].* max_features") as error:
        nrsref.select(iris, "mim")
    assert "--max-features" in error.value.command_line


def test_imports_are_deferred():
    script = """
import sys
import nrsref.evaluation
assert "numpy" not in sys.modules
import nrsref.evaluation.prefix
assert "sklearn" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_prefix_keeps_the_signals_of_a_rare_class(rare_class_table):
    result = nrsref.select(rare_class_table, "mim")
    assert sorted(result.selected) == [0, 1, 2]
    assert "AUC" in result.notes[-1]


@pytest.fixture
def fitted_subsets(monkeypatch):
    """Return a list that gets the subset of each classifier fit."""
    subsets = []
    predict_classes = FoldPredictor.predict_classes

    def record_fit(self, classifier, subset, with_scores):
        subsets.append(subset)
        return predict_classes(self, classifier, subset, with_scores)

    monkeypatch.setattr(FoldPredictor, "predict_classes", record_fit)
    return subsets


@pytest.mark.parametrize("seed", range(8))
def test_branch_and_bound_finds_the_first_best_of_all_prefixes(seed):
    # Few rows and few distinct values give many ties, and unequal folds give rounding errors.
    rng = np.random.default_rng(seed)
    labels = np.arange(23 + seed) % 2
    values = rng.integers(0, 3, (len(labels), 8)) + labels[:, None] * rng.integers(1, 3, 8)
    table = nrsref.DecisionTable.from_arrays(values, labels, nominal=[0])
    shared_selector = PrefixSelector(table)
    for min_size in (1, 1, 3):
        ranking = tuple(rng.permutation(8).tolist())
        prefixes = [ranking[:size] for size in range(min_size, 9)]
        accuracies = PrefixSelector(table).compute_accuracies(prefixes, None)
        expected = prefixes[np.argmax(np.round(accuracies, 12))]
        assert shared_selector.choose_prefix(ranking, min_size, None) == (expected, False)


def test_prefixes_that_cannot_win_are_not_fitted_on_every_fold(wine, fitted_subsets):
    expected = nrsref.select(wine, "mrmr")
    assert len(fitted_subsets) == 5 * 13
    fitted_subsets.clear()
    config = SearchConfig.from_options("mrmr")
    result = run_search(wine, config, {}, ignore_progress, is_brief=True)
    assert result.selected == expected.selected
    assert len(fitted_subsets) < 5 * 13


@pytest.mark.parametrize("include", [None, [0], [0, 1]])
def test_ranking_stops_at_an_error_free_prefix(include, fitted_subsets, monkeypatch):
    rng = np.random.default_rng(0)
    labels = np.arange(30) % 2
    values = rng.random((30, 20))
    values[:, 1] += 5 * labels
    table = nrsref.DecisionTable.from_arrays(values, labels)
    expected = nrsref.select(table, "mrmr", include=include).selected
    fitted_subsets.clear()
    monkeypatch.delattr(Search, "make_result")
    config = SearchConfig.from_options("mrmr", include=include)
    assert select_subsets(table, config, [{}], ignore_progress) == [expected]
    assert max(map(len, fitted_subsets)) <= 3


@pytest.mark.parametrize("table_name", ["wine", "mixed_table", "rare_class_table", "subject_table"])
def test_settings_that_share_fits_select_the_same_prefixes(table_name, request):
    table = request.getfixturevalue(table_name)
    settings = [{"radius": radius} for radius in (0.05, 0.1, 0.4)]
    expected = [nrsref.select(table, "nsuncmi", **setting).selected for setting in settings]
    config = SearchConfig.from_options("nsuncmi")
    assert select_subsets(table, config, settings, ignore_progress) == expected
