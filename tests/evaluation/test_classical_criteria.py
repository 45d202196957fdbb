"""At radius 0 on discrete data, the ranking criteria equal those of the scikit-feature package."""

import math

import numpy as np
import pytest
from skfeature.function.information_theoretical_based import CMIM, FCBF, LCSI
from skfeature.utility.entropy_estimators import cmidd, entropyd, midd
from skfeature.utility.mutual_information import su_calculation
from sklearn.feature_selection import f_classif

import nrsref
from helpers import both_engines

RANKING_LENGTH = 6
pytestmark = both_engines


@pytest.fixture(scope="module")
def discrete_data():
    """Return X and y. X has noisy copies of the causes of y, two noise columns, and the causes."""
    rng = np.random.default_rng(5)
    causes = rng.integers(0, 3, (120, 3))
    is_corrupted = rng.random((120, 4)) < 0.3
    copies = np.where(is_corrupted, rng.integers(0, 4, (120, 4)), causes[:, [0, 0, 1, 2]])
    X = np.hstack([copies, rng.integers(0, 3, (120, 2)), causes])
    return X, np.digitize(causes @ [3, 2, 1], [4, 8])


def rank_features(X, y, method, engine, **options):
    table = nrsref.DecisionTable.from_arrays(X, y)
    return nrsref.select(
        table, method, radius=0, max_features=RANKING_LENGTH, engine=engine, **options
    )


@pytest.mark.parametrize(
    ("method", "options", "lcsi_options"),
    [
        ("mim", {}, {"beta": 0, "gamma": 0}),
        ("mifs", {}, {"beta": 0.5, "gamma": 0}),
        ("mifs", {"beta": 1}, {"beta": 1, "gamma": 0}),
        ("mrmr", {}, {"function_name": "MRMR", "gamma": 0}),
        ("jmi", {}, {"function_name": "JMI"}),
        ("igis", {}, {"function_name": "JMI"}),
    ],
)
def test_linear_criteria_match_lcsi(discrete_data, engine, method, options, lcsi_options):
    expected_features, expected_scores, _ = LCSI.lcsi(
        *discrete_data, n_selected_features=RANKING_LENGTH, **lcsi_options
    )
    result = rank_features(*discrete_data, method, engine, **options)
    assert list(result.selected) == expected_features.tolist()
    assert [step.score for step in result.steps] == pytest.approx(expected_scores, abs=1e-12)


@pytest.mark.parametrize("method", ["cmim", "fim"])
def test_ranking_matches_cmim(discrete_data, engine, method):
    expected = CMIM.cmim(*discrete_data, mode="index", n_selected_features=RANKING_LENGTH)
    assert list(rank_features(*discrete_data, method, engine).selected) == expected.tolist()


def test_ranking_matches_fcbf(discrete_data, engine):
    X, y = discrete_data
    # scikit-feature truncates its relevances to 0 and then follows column order, so sort first.
    order = np.argsort([-su_calculation(column, y) for column in X.T])
    expected = order[FCBF.fcbf(X[:, order], y, mode="index")]
    assert 1 < len(expected) < RANKING_LENGTH
    assert list(rank_features(X, y, "fcbf", engine).selected) == expected.tolist()


def compute_jmim(f, selected, y):
    return min(midd(s, y) + cmidd(f, y, s) for s in selected)


def compute_mri(f, selected, y):
    return midd(f, y) + sum(cmidd(f, y, s) + cmidd(s, y, f) for s in selected)


def compute_iwfs(f, selected, y):
    factors = (1 + (cmidd(f, y, s) - midd(f, y)) / (entropyd(f) + entropyd(s)) for s in selected)
    return (math.prod(factors) + 1) * su_calculation(f, y)


@pytest.mark.parametrize(
    ("method", "criterion"), [("jmim", compute_jmim), ("mri", compute_mri), ("iwfs", compute_iwfs)]
)
def test_other_criteria_match_their_formulas(discrete_data, engine, method, criterion):
    X, y = discrete_data
    steps = rank_features(X, y, method, engine).steps
    assert len(steps) == RANKING_LENGTH
    for step in steps[1:]:
        expected = [criterion(X[:, feature], X[:, step.subset].T, y) for feature in step.features]
        assert step.scores == pytest.approx(expected, abs=1e-12)


def test_fisher_prefilter_keeps_the_top_anova_features(wine, engine):
    result = nrsref.select(wine, engine=engine, prefilter="fisher", fisher_keep=5, max_features=1)
    statistics, _ = f_classif(wine.values, wine.labels)
    assert list(result.screening.kept) == sorted(np.argsort(-statistics)[:5])
