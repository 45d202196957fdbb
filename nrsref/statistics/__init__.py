"""Compare several methods over several tables: Friedman, Iman-Davenport and post-hoc tests.

>>> accuracy = [[0.9, 0.8, 0.7], [0.9, 0.7, 0.7], [0.6, 0.8, 0.5], [0.9, 0.8, 0.1]]
>>> mean_ranks(ranks(accuracy))
(1.25, 1.875, 2.875)
>>> test = iman_davenport(ranks(accuracy))
>>> round(test.statistic, 2), round(test.critical_value, 2), test.significant
(6.14, 5.14, True)
>>> round(nemenyi(methods=3, tables=4).critical_distance, 2)
1.66
"""

from nrsref.statistics.posthoc import SignedRankTest, bonferroni_dunn, wilcoxon_holm
from nrsref.statistics.ranking import mean_ranks, ranks
from nrsref.statistics.significance import (
    CriticalDistance,
    RankTest,
    critical_distance,
    f_critical_value,
    friedman,
    friedman_statistic,
    iman_davenport,
    iman_davenport_statistic,
    nemenyi,
)

__all__ = [
    "CriticalDistance",
    "RankTest",
    "SignedRankTest",
    "bonferroni_dunn",
    "critical_distance",
    "f_critical_value",
    "friedman",
    "friedman_statistic",
    "iman_davenport",
    "iman_davenport_statistic",
    "mean_ranks",
    "nemenyi",
    "ranks",
    "wilcoxon_holm",
]
