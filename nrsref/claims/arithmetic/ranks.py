"""Rank tests and critical values. As in the papers, k counts the methods and n the data sets."""

import math
from collections.abc import Iterator, Sequence
from fractions import Fraction

from nrsref import statistics
from nrsref.claims.context import ClaimContext
from nrsref.claims.values import ComputationOutput, ComputedValue, VerdictRemark
from nrsref.errors import import_extra
from nrsref.examples.notation import format_boolean, format_decimal, format_list


def compute_f_statistic(mean_ranks: Sequence[float], dataset_count: int) -> float:
    """Return Iman and Davenport's F for `mean_ranks` over `dataset_count` data sets."""
    chi_squared = statistics.friedman_statistic(mean_ranks, dataset_count)
    return statistics.iman_davenport_statistic(chi_squared, len(mean_ranks), dataset_count)


def format_mean_ranks(mean_ranks: Sequence[float]) -> str:
    """List `mean_ranks` to three decimal places."""
    return f"mean ranks {format_list(format_decimal(rank, 3, trim=True) for rank in mean_ranks)}"


def compute_critical_values(
    context: ClaimContext, level: float, sizes: list[list[int]]
) -> ComputationOutput:
    """Yield the critical value of F at `level`, for each [k, n] in `sizes`."""
    for k, n in sizes:
        yield ComputedValue(
            f"F({k - 1}, {(k - 1) * (n - 1)})",
            statistics.f_critical_value(k, n, level),
            derivation=f"{k} methods, {n} tables, level {level}",
        )


def evaluate_scipy_call(context: ClaimContext, k: int, n: int, level: float) -> ComputationOutput:
    """Yield the F quantile at `level` with `n` - 1 and with `k` - 1 as its first argument."""
    f_distribution = import_extra("scipy.stats", "sklearn", "The paper's call").f
    for expression, numerator_degrees in (("n-1", n - 1), ("k-1", k - 1)):
        arguments = (1 - level, numerator_degrees, (k - 1) * (n - 1))
        quantile = float(f_distribution.ppf(*arguments))
        derivation = f"scipy.stats.f.ppf({format_list(arguments)})"
        yield ComputedValue(f"with {expression}", quantile, derivation=derivation)


def compute_critical_distances(
    context: ClaimContext, k: int, dataset_counts: list[int], level: float
) -> ComputationOutput:
    """Yield Nemenyi's q for `k` methods, and the critical distance for each of `dataset_counts`.

    As in the papers, the distances are computed from the printed q, which is rounded.
    """
    printed_q = context.claim.printed["q"]
    yield ComputedValue("q", statistics.nemenyi(k, dataset_counts[0], level).critical_value)
    for n in dataset_counts:
        yield ComputedValue(
            f"CD on {n} tables",
            statistics.critical_distance(float(printed_q), k, n),
            derivation=f"{printed_q} × sqrt({k} × {k + 1} / (6 × {n}))",
        )
        distance = format_decimal(statistics.nemenyi(k, n, level).critical_distance, 4)
        yield f"With q unrounded, the distance on {n} tables is {distance}."


def compare_with_critical_values(
    context: ClaimContext, level: float, tests: dict[str, list[float]]
) -> ComputationOutput:
    """Yield whether each [F, k, n] in `tests` is significant at `level`."""
    for label, (statistic, k, n) in tests.items():
        critical_value = statistics.f_critical_value(int(k), int(n), level)
        derivation = f"F = {statistic} against {format_decimal(critical_value, 4)}"
        is_significant = statistic > critical_value
        yield ComputedValue(label, format_boolean(is_significant), derivation=derivation)


def bound_rank_leads(
    context: ClaimContext, level: float, tests: dict[str, list[float]]
) -> ComputationOutput:
    """Yield whether each [F, k, n, j] in `tests` allows j methods to lead another significantly.

    F determines S, the sum of the squared deviations of the mean ranks. If j methods all lead
    another by d, then S is at least d² j / (j + 1).
    """
    for label, (statistic, k, n, j) in tests.items():
        chi_squared = n * (k - 1) * statistic / (n - 1 + statistic)
        sum_of_squares = chi_squared * k * (k + 1) / (12 * n)
        max_lead = math.sqrt(sum_of_squares * (j + 1) / j)
        critical_distance = statistics.nemenyi(int(k), int(n), level).critical_distance
        derivation = (
            f"F = {statistic} allows a lead of {format_decimal(max_lead, 2)} at most, "
            f"and the critical distance is {format_decimal(critical_distance, 2)}"
        )
        is_possible = max_lead > critical_distance
        yield ComputedValue(label, format_boolean(is_possible), derivation=derivation)
        if not is_possible:
            yield VerdictRemark(f"{derivation}.")


def _iter_doubled_rank_sums(
    k: int, n: int, prefix: tuple[int, ...] = ()
) -> Iterator[tuple[int, ...]]:
    """Yield every ascending tuple of the rank sums of `k` methods that starts with `prefix`.

    The sums over `n` data sets are doubled, so that tied ranks are integers.
    """
    j = len(prefix) + 1
    remainder = n * k * (k + 1) - sum(prefix)
    if j == k:
        yield (*prefix, remainder)
        return
    # On each data set, any j ranks sum to at least 1 + ... + j.
    min_sum = max(n * j * (j + 1) - sum(prefix), *prefix[-1:], 0)
    max_sum = remainder // (k - j + 1)
    for rank_sum in range(min_sum, max_sum + 1):
        yield from _iter_doubled_rank_sums(k, n, (*prefix, rank_sum))


def find_attainable_statistics(
    context: ClaimContext, sizes: dict[str, list[int]]
) -> ComputationOutput:
    """Yield the F nearest to the printed one that any ranking gives, for each [k, n] in `sizes`.

    The mean ranks may be exact, or rounded half up to two decimal places.
    """
    for label, (k, n) in sizes.items():
        exact = [[total / (2 * n) for total in sums] for sums in _iter_doubled_rank_sums(k, n)]
        rounded = [[math.floor(100 * rank + 0.5 + 1e-9) / 100 for rank in ranks] for ranks in exact]
        printed = float(context.claim.printed[label])
        # Rounding the error makes the choice among ties the same on every platform.
        nearest = min(
            exact + rounded,
            key=lambda ranks: round(abs(compute_f_statistic(ranks, n) - printed), 9),
        )
        derivation = f"from {format_mean_ranks(nearest)}"
        yield ComputedValue(label, compute_f_statistic(nearest, n), derivation=derivation)


def find_attainable_rank_distances(context: ClaimContext, n: int) -> ComputationOutput:
    """Yield the multiple of 1 / (2 `n`) nearest to each printed difference of mean ranks."""
    # Every rank is a multiple of 1/2.
    denominator = 2 * n
    for label, printed in context.claim.printed.items():
        numerator = round(Fraction(printed) * denominator)
        derivation = f"{numerator} / {denominator}"
        yield ComputedValue(label, Fraction(numerator, denominator), derivation=derivation)
    yield VerdictRemark(f"On {n} tables, mean ranks differ by multiples of 1/{denominator}.")
