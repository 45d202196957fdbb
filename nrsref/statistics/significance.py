"""The rank tests, for k methods on N tables.

As in the papers, there is no correction for ties. With ties, the statistic is therefore smaller
than that of `scipy.stats.friedmanchisquare`.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from types import ModuleType

from nrsref.domains import IntegerDomain, RealDomain
from nrsref.errors import ErrorKind, InputError, import_extra
from nrsref.scores import is_close
from nrsref.statistics import ranking
from nrsref.statistics.ranking import ScoreMatrix

DEFAULT_LEVEL = 0.05
LEVEL_DOMAIN = RealDomain(0, 1, is_open=True)
_COUNT_DOMAIN = IntegerDomain(2)


@dataclass(frozen=True)
class RankTest:
    """A test of the null hypothesis that all methods perform equally well.

    Attributes
    ----------
    statistic : float
        The test statistic.
    p_value : float
        The probability of a statistic at least as large under the null hypothesis.
    critical_value : float
        The value that the statistic must exceed at `level`.
    level : float
        The significance level.
    degrees_of_freedom : tuple of int
        Those of the statistic's distribution.
    """

    statistic: float
    p_value: float
    critical_value: float
    level: float
    degrees_of_freedom: tuple[int, ...]

    @property
    def significant(self) -> bool:
        """Whether the null hypothesis is rejected at `level`."""
        return self.statistic > self.critical_value


@dataclass(frozen=True)
class CriticalDistance:
    """The result of Nemenyi's test, or of the Bonferroni-Dunn test.

    Attributes
    ----------
    critical_distance : float
        Two methods differ if their mean ranks are more than this far apart.
    critical_value : float
        q: for Nemenyi's test, the studentized range's quantile divided by the square root of 2.
    level : float
        The significance level.
    """

    critical_distance: float
    critical_value: float
    level: float


def friedman_statistic(means: Sequence[float], tables: int) -> float:
    """Return 12 N / (k (k + 1)) * (sum of R^2 - k (k + 1)^2 / 4).

    This is gini eq. 17, bonje eq. 25 and fnsije eq. 32.

    Parameters
    ----------
    means : sequence of float
        The mean ranks R of the k methods.
    tables : int
        The number of tables, N.

    Returns
    -------
    float

    Examples
    --------
    >>> friedman_statistic([1, 2, 3], tables=4)
    8.0
    """
    k = len(means)
    return 12 * tables * (math.fsum(R**2 for R in means) - k * (k + 1) ** 2 / 4) / (k * (k + 1))


def iman_davenport_statistic(chi_squared: float, methods: int, tables: int) -> float:
    """Return F = (N - 1) chi^2 / (N (k - 1) - chi^2).

    This is gini eq. 18, bonje eq. 26 and fnsije eq. 33.

    Parameters
    ----------
    chi_squared : float
        Friedman's statistic.
    methods, tables : int
        The numbers of methods and tables, k and N.

    Returns
    -------
    float
        Infinity if all tables have the same ranking.
    """
    max_chi_squared = tables * (methods - 1)
    if is_close(chi_squared, max_chi_squared):
        return math.inf
    return (tables - 1) * chi_squared / (max_chi_squared - chi_squared)


def f_critical_value(methods: int, tables: int, level: float = DEFAULT_LEVEL) -> float:
    """Return the value that Iman and Davenport's F must exceed.

    Parameters
    ----------
    methods, tables : int
        The numbers of methods and tables, each 2 or more.
    level : float
        The significance level, between 0 and 1.

    Returns
    -------
    float
    """
    validate_counts(methods, tables)
    level = LEVEL_DOMAIN.validate("level", level)
    return float(import_scipy_stats().f.isf(level, *_get_f_degrees_of_freedom(methods, tables)))


def friedman(ranks: ScoreMatrix, level: float = DEFAULT_LEVEL) -> RankTest:
    """Run Friedman's test, on chi-squared with k - 1 degrees of freedom.

    Parameters
    ----------
    ranks : array-like of shape (table_count, method_count)
        The result of `ranks`, for 2 or more tables and methods.
    level : float
        The significance level, between 0 and 1.

    Returns
    -------
    RankTest
    """
    rows = _validate_ranks(ranks)
    level = LEVEL_DOMAIN.validate("level", level)
    statistic = _compute_chi_squared(rows)
    degrees_of_freedom = (len(rows[0]) - 1,)
    chi2 = import_scipy_stats().chi2
    return RankTest(
        statistic=statistic,
        p_value=float(chi2.sf(statistic, *degrees_of_freedom)),
        critical_value=float(chi2.isf(level, *degrees_of_freedom)),
        level=level,
        degrees_of_freedom=degrees_of_freedom,
    )


def iman_davenport(ranks: ScoreMatrix, level: float = DEFAULT_LEVEL) -> RankTest:
    """Run Friedman's test on F, with k - 1 and (k - 1)(N - 1) degrees of freedom.

    Parameters
    ----------
    ranks : array-like of shape (table_count, method_count)
        The result of `ranks`, for 2 or more tables and methods.
    level : float
        The significance level, between 0 and 1.

    Returns
    -------
    RankTest
    """
    rows = _validate_ranks(ranks)
    level = LEVEL_DOMAIN.validate("level", level)
    method_count = len(rows[0])
    table_count = len(rows)
    statistic = iman_davenport_statistic(_compute_chi_squared(rows), method_count, table_count)
    degrees_of_freedom = _get_f_degrees_of_freedom(method_count, table_count)
    return RankTest(
        statistic=statistic,
        p_value=float(import_scipy_stats().f.sf(statistic, *degrees_of_freedom)),
        critical_value=f_critical_value(method_count, table_count, level),
        level=level,
        degrees_of_freedom=degrees_of_freedom,
    )


def critical_distance(q: float, methods: int, tables: int) -> float:
    """Return CD = q sqrt(k (k + 1) / (6 N)).

    This is gini eq. 19, bonje eq. 27 and fnsije eq. 34.

    Parameters
    ----------
    q : float
        The critical value.
    methods, tables : int
        The numbers of methods and tables, k and N.

    Returns
    -------
    float

    Examples
    --------
    >>> critical_distance(2.0, methods=3, tables=8)
    1.0
    """
    return q * math.sqrt(methods * (methods + 1) / (6 * tables))


def nemenyi(methods: int, tables: int, level: float = DEFAULT_LEVEL) -> CriticalDistance:
    """Return the critical distance of Nemenyi's test, which compares all pairs of methods.

    Parameters
    ----------
    methods, tables : int
        The numbers of methods and tables, each 2 or more.
    level : float
        The significance level, between 0 and 1.

    Returns
    -------
    CriticalDistance
    """
    validate_counts(methods, tables)
    level = LEVEL_DOMAIN.validate("level", level)
    q = float(import_scipy_stats().studentized_range.isf(level, methods, math.inf)) / math.sqrt(2)
    return CriticalDistance(critical_distance(q, methods, tables), q, level)


def _compute_chi_squared(rows: list[list[float]]) -> float:
    # If all mean ranks are equal, rounding can give a slightly negative statistic.
    return max(friedman_statistic(ranking.mean_ranks(rows), len(rows)), 0.0)


def _get_f_degrees_of_freedom(method_count: int, table_count: int) -> tuple[int, int]:
    return method_count - 1, (method_count - 1) * (table_count - 1)


def _validate_ranks(ranks: ScoreMatrix) -> list[list[float]]:
    """Return the rows of `ranks`, each of which must be a ranking of the methods."""
    rows = ranking.validate_matrix(ranks, "ranks")
    validate_counts(len(rows[0]), len(rows))
    # A ranking is its own ranking.
    reranked_rows = ranking.ranks(rows, "lower")
    for row_number, (row, reranked_row) in enumerate(zip(rows, reranked_rows, strict=True), 1):
        if row != reranked_row:
            raise InputError(
                f"row {row_number} is not a ranking of {len(row)} methods: pass ranks(scores)",
                kind=ErrorKind.INVALID_DATA,
                parameter="ranks",
            )
    return rows


def validate_counts(method_count: int, table_count: int) -> None:
    """Raise `InputError` unless there are enough methods and tables for a test."""
    for parameter, count in {"methods": method_count, "tables": table_count}.items():
        if _COUNT_DOMAIN.normalize(count) is None:
            raise InputError(
                f"a rank test needs {_COUNT_DOMAIN.minimum} or more {parameter}, not {count!r}",
                kind=ErrorKind.INVALID_VALUE,
                parameter=parameter,
            )


def import_scipy_stats() -> ModuleType:
    """Import `scipy.stats`, or raise `MissingExtraError`."""
    return import_extra("scipy.stats", "sklearn", "A rank test")
