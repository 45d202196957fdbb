"""The Kolmogorov-Smirnov and Fisher prefilters."""

from fractions import Fraction as F

import numpy as np
from pytest import approx
from scipy import stats

from helpers import make_table
from nrsref.reference import NeighborhoodSystem, filters


def test_the_ks_statistic_is_scipys():
    rng = np.random.default_rng(0)
    for _ in range(20):
        first, second = rng.integers(6, size=7).tolist(), rng.integers(8, size=11).tolist()
        expected = stats.ks_2samp(first, second).statistic
        assert float(filters.ks_statistic(first, second)) == approx(expected)
    assert [filters.distribution([1, 2, 2, 5], x) for x in (0, 2, 5)] == [0, F(3, 4), 1]


def test_the_ks_test_takes_the_best_class_against_the_rest_without_missing_cells():
    system = NeighborhoodSystem(make_table("uuvvwww", a=[1, 3, 2, 4, 8, 9, None]))
    assert filters.ks_test(system, "a", 0.05) == approx((1, 1.3581 * (6 / 8) ** 0.5), abs=1e-4)


def test_the_fisher_share_is_the_variance_between_classes():
    system = NeighborhoodSystem(make_table("yynnn", a=[0, 2, 4, 6, None], copy=[0, 0, 1, 1, 1]))
    assert [filters.fisher_share(system, f) for f in ("a", "copy")] == [F(16, 20), 1]
