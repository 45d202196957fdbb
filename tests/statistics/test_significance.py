import math

import numpy as np
import pytest
from scipy import stats

from nrsref.errors import InputError
from nrsref.statistics import friedman, iman_davenport, nemenyi, ranks


@pytest.mark.parametrize("seed", range(5))
def test_friedman_matches_scipy_without_ties(seed):
    scores = np.random.default_rng(seed).random((7, 4))
    actual = friedman(ranks(scores))
    expected = stats.friedmanchisquare(*scores.T)
    assert actual.statistic == pytest.approx(expected.statistic)
    assert actual.p_value == pytest.approx(expected.pvalue)
    assert actual.critical_value == pytest.approx(7.8147, abs=1e-4)


@pytest.mark.parametrize("seed", range(5))
def test_iman_davenport_is_the_analysis_of_variance_of_the_ranks(seed):
    rank_matrix = np.array(ranks(np.random.default_rng(seed).random((6, 4))))
    method_means = rank_matrix.mean(axis=0)
    variance_between = len(rank_matrix) * ((method_means - rank_matrix.mean()) ** 2).sum() / 3
    variance_within = ((rank_matrix - method_means) ** 2).sum() / 15
    result = iman_davenport(rank_matrix, level=0.1)
    assert result.statistic == pytest.approx(variance_between / variance_within)
    assert result.degrees_of_freedom == (3, 15)
    assert result.significant == (result.p_value < 0.1)


def test_identical_rankings_give_an_infinite_statistic():
    result = iman_davenport([[1, 2, 3]] * 7)
    assert (result.statistic, result.p_value, result.significant) == (math.inf, 0, True)


def test_equal_scores_give_a_zero_statistic():
    result = iman_davenport(ranks([[0.5] * 3] * 7))
    assert (result.statistic, result.p_value, result.significant) == (0, 1, False)


def test_nemenyi_for_two_methods_is_the_normal_quantile():
    assert nemenyi(2, 9).critical_distance == pytest.approx(stats.norm.isf(0.025) / 3)


@pytest.mark.parametrize(
    ("function", "arguments", "message", "parameter"),
    [
        (friedman, {"ranks": [[0.9, 0.8], [0.7, 0.6]]}, "not a ranking", "ranks"),
        (friedman, {"ranks": [[1, 2]]}, "2 or more tables", "tables"),
        (nemenyi, {"methods": 1, "tables": 5}, "2 or more methods", "methods"),
        (nemenyi, {"methods": 3, "tables": 5, "level": 5}, "between 0 and 1", "level"),
    ],
)
def test_invalid_arguments_are_rejected(function, arguments, message, parameter):
    with pytest.raises(InputError, match=message) as error:
        function(**arguments)
    assert error.value.parameter == parameter
