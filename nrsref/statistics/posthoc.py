"""Post-hoc tests against a control, and between pairs of methods (Demšar 2006)."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

from nrsref.domains import IntegerDomain
from nrsref.scores import is_close
from nrsref.statistics.ranking import ScoreMatrix, validate_matrix
from nrsref.statistics.significance import (
    DEFAULT_LEVEL,
    LEVEL_DOMAIN,
    CriticalDistance,
    critical_distance,
    import_scipy_stats,
    validate_counts,
)

# Differences that are equal but for rounding error must share a rank.
_SIGNIFICANT_DIGITS = 10


@dataclass(frozen=True)
class SignedRankTest:
    """Wilcoxon's two-sided signed-rank test of two methods.

    Attributes
    ----------
    first, second : int
        The column indices of the methods.
    statistic : float
        The smaller of the two sums of ranks.
    p_value, adjusted_p_value : float
        The probability under the null hypothesis, before and after Holm's correction.
    level : float
        The significance level.
    """

    first: int
    second: int
    statistic: float
    p_value: float
    adjusted_p_value: float
    level: float

    @property
    def significant(self) -> bool:
        """Whether the null hypothesis is rejected at `level`, after the correction."""
        return self.adjusted_p_value <= self.level


def bonferroni_dunn(methods: int, tables: int, level: float = DEFAULT_LEVEL) -> CriticalDistance:
    """Return the distance in mean rank beyond which a method differs from the control.

    Parameters
    ----------
    methods, tables : int
        The numbers of methods, the control included, and of tables, each 2 or more.
    level : float
        The significance level, between 0 and 1.

    Returns
    -------
    CriticalDistance

    Examples
    --------
    >>> round(bonferroni_dunn(methods=4, tables=14).critical_value, 3)
    2.394
    """
    validate_counts(methods, tables)
    level = LEVEL_DOMAIN.validate("level", level)
    q = float(import_scipy_stats().norm.isf(level / (2 * (methods - 1))))
    return CriticalDistance(critical_distance(q, methods, tables), q, level)


def wilcoxon_holm(
    scores: ScoreMatrix, control: int | None = None, level: float = DEFAULT_LEVEL
) -> list[SignedRankTest]:
    """Run Wilcoxon's signed-rank test on pairs of methods, with Holm's correction.

    As in Demšar (2006), the ranks of zero differences are split between the two sums.

    Parameters
    ----------
    scores : array-like of shape (table_count, method_count)
        A score for each table and method, for 2 or more of each.
    control : int, optional
        The column that is compared with each other column. By default all pairs are compared.
    level : float
        The significance level, between 0 and 1.

    Returns
    -------
    list of SignedRankTest
    """
    rows = validate_matrix(scores, "scores")
    method_count = len(rows[0])
    validate_counts(method_count, len(rows))
    level = LEVEL_DOMAIN.validate("level", level)
    pairs = list(combinations(range(method_count), 2))
    if control is not None:
        control = IntegerDomain(0, method_count - 1).validate("control", control)
        pairs = [(control, other) for other in range(method_count) if other != control]

    results = [
        import_scipy_stats().wilcoxon(
            [_subtract_scores(row[first], row[second]) for row in rows], zero_method="zsplit"
        )
        for first, second in pairs
    ]
    adjusted_p_values = _adjust_by_holm([float(result.pvalue) for result in results])
    return [
        SignedRankTest(
            *pair, float(result.statistic), float(result.pvalue), adjusted_p_value, level
        )
        for pair, result, adjusted_p_value in zip(pairs, results, adjusted_p_values, strict=True)
    ]


def _subtract_scores(first: float, second: float) -> float:
    return 0.0 if is_close(first, second) else float(f"{first - second:.{_SIGNIFICANT_DIGITS}g}")


def _adjust_by_holm(p_values: Sequence[float]) -> list[float]:
    """Return Holm's step-down adjusted p-values. scipy corrects only the false discovery rate."""
    adjusted_p_values = list(p_values)
    running_maximum = 0.0
    for step, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        running_maximum = max(running_maximum, (len(p_values) - step) * p_values[index])
        adjusted_p_values[index] = min(1.0, running_maximum)
    return adjusted_p_values
