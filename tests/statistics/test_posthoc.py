"""Checks against the worked example in Demšar (2006), JMLR 7, Table 6."""

import pytest

from nrsref.errors import InputError
from nrsref.statistics import (
    bonferroni_dunn,
    friedman,
    iman_davenport,
    mean_ranks,
    nemenyi,
    ranks,
    wilcoxon_holm,
)

# The AUC of four variants of C4.5. The paper ranks the third of Voting above the fourth, although
# both are printed as 0.975.
DEMSAR_AUCS = [
    [0.763, 0.768, 0.771, 0.798],
    [0.599, 0.591, 0.590, 0.569],
    [0.954, 0.971, 0.968, 0.967],
    [0.628, 0.661, 0.654, 0.657],
    [0.882, 0.888, 0.886, 0.898],
    [0.936, 0.931, 0.916, 0.931],
    [0.661, 0.668, 0.609, 0.685],
    [0.583, 0.583, 0.563, 0.625],
    [0.775, 0.838, 0.866, 0.875],
    [1.000, 1.000, 1.000, 1.000],
    [0.940, 0.962, 0.965, 0.962],
    [0.619, 0.666, 0.614, 0.669],
    [0.972, 0.981, 0.9751, 0.975],
    [0.957, 0.978, 0.946, 0.970],
]


def test_rank_tests_give_the_published_values():
    demsar_ranks = ranks(DEMSAR_AUCS)
    assert mean_ranks(demsar_ranks) == pytest.approx((3.143, 2.000, 2.893, 1.964), abs=5e-4)
    assert friedman(demsar_ranks).statistic == pytest.approx(9.28, abs=5e-3)
    test = iman_davenport(demsar_ranks)
    assert (test.statistic, test.critical_value) == pytest.approx((3.69, 2.85), abs=5e-3)
    assert nemenyi(4, 14).critical_distance == pytest.approx(1.25, abs=5e-3)
    assert nemenyi(4, 14, 0.1).critical_distance == pytest.approx(1.12, abs=5e-3)
    assert bonferroni_dunn(4, 14).critical_value == pytest.approx(2.394, abs=5e-4)
    # The paper truncates this distance to 1.16.
    assert 1.16 <= bonferroni_dunn(4, 14).critical_distance < 1.17


def test_wilcoxon_gives_the_published_statistic():
    [test] = wilcoxon_holm([row[:2] for row in DEMSAR_AUCS])
    assert test.statistic == 12
    assert test.significant


def test_holm_correction_equals_that_of_statsmodels():
    tests = wilcoxon_holm(DEMSAR_AUCS)
    expected = [0.06581, 0.86412, 0.07165, 0.15425, 0.86412, 0.14168]
    assert [test.adjusted_p_value for test in tests] == pytest.approx(expected, abs=1e-5)


def test_control_is_compared_with_each_other_method():
    tests = wilcoxon_holm(DEMSAR_AUCS, control=2)
    assert [(test.first, test.second) for test in tests] == [(2, 0), (2, 1), (2, 3)]
    with pytest.raises(InputError, match="control"):
        wilcoxon_holm(DEMSAR_AUCS, control=4)


@pytest.mark.filterwarnings("error")
def test_equal_scores_do_not_differ():
    [test] = wilcoxon_holm([[0.1 + 0.2, 0.3]] * 8)
    assert test.p_value == 1
