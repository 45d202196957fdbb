"""Section 4.8 of the BONJE paper: its ranks, statistics and post hoc tests.

`table_number` and `table_numbers` refer to its rank tables, whose cells are "rank(accuracy)".
"""

from collections.abc import Sequence
from fractions import Fraction
from statistics import NormalDist

from nrsref import statistics
from nrsref.claims.arithmetic.bonje import GENE_TABLE_NUMBERS
from nrsref.claims.arithmetic.ranks import compute_f_statistic, format_mean_ranks
from nrsref.claims.context import ClaimContext
from nrsref.claims.printed_tables import MEAN, PrintedTable
from nrsref.claims.values import ComputationOutput, ComputedValue, VerdictRemark
from nrsref.examples.notation import format_boolean, format_decimal, format_list

_SIGNIFICANCE_LEVEL = 0.1
# A rank table repeats either one earlier table, or one column of all the gene tables.
_SOURCE_TABLE_NUMBERS = {15: 6, 16: 7, 22: 14}
_SOURCE_COLUMNS = {18: "KNN", 19: "SVM", 20: "C4.5"}
_GENE_SVM_TABLE_NUMBER = 19
_ELEVEN_METHOD_TABLE_NUMBER = 22


def _get_printed_ranks(context: ClaimContext, table_number: int) -> PrintedTable:
    return context.get_printed_table(table_number).orient_by_dataset().extract_component(0)


def _get_ranked_accuracies(context: ClaimContext, table_number: int) -> PrintedTable:
    return context.get_printed_table(table_number).orient_by_dataset().extract_component(1)


def _get_source_accuracies(context: ClaimContext, table_number: int) -> PrintedTable:
    """Return the accuracies that rank table `table_number` repeats, as first printed."""
    if table_number in _SOURCE_TABLE_NUMBERS:
        return context.get_printed_table(_SOURCE_TABLE_NUMBERS[table_number]).orient_by_dataset()
    column = _SOURCE_COLUMNS[table_number]
    return PrintedTable(
        {
            dataset: context.get_printed_table(source_number).transpose().cells[column]
            for dataset, source_number in GENE_TABLE_NUMBERS.items()
        }
    )


def _to_matrix(table: PrintedTable) -> list[list[Fraction]]:
    return [list(table.get_row(row).values()) for row in table.rows]


def _compute_mean_ranks(ranks: PrintedTable) -> dict[str, float]:
    return dict(zip(ranks.columns, statistics.mean_ranks(_to_matrix(ranks)), strict=True))


def _get_printed_mean_ranks(ranks: PrintedTable) -> list[float]:
    return [float(rank) for rank in ranks.get_row(MEAN).values()]


def _get_label_prefix(table_number: int, table_numbers: list[int]) -> str:
    return f"Table {table_number}, " if len(table_numbers) > 1 else ""


def compare_ranked_accuracies(context: ClaimContext, table_numbers: list[int]) -> ComputationOutput:
    """Yield each accuracy as first printed, to be compared with its copy in a rank table."""
    for table_number in table_numbers:
        copy = _get_ranked_accuracies(context, table_number)
        source = _get_source_accuracies(context, table_number)
        prefix = _get_label_prefix(table_number, table_numbers)
        for dataset in copy.rows:
            for method in copy.columns:
                label = f"{prefix}{dataset}, {method}"
                yield ComputedValue(label, source[dataset, method], copy.cells[dataset][method])


def compute_ranks(context: ClaimContext, table_numbers: list[int]) -> ComputationOutput:
    """Yield the rank of each accuracy in `table_numbers`, to be compared with the printed rank."""
    for table_number in table_numbers:
        printed_ranks = _get_printed_ranks(context, table_number)
        accuracies = _get_ranked_accuracies(context, table_number)
        prefix = _get_label_prefix(table_number, table_numbers)
        rank_matrix = statistics.ranks(_to_matrix(accuracies))
        for dataset, ranks in zip(accuracies.rows, rank_matrix, strict=True):
            for method, rank in zip(accuracies.columns, ranks, strict=True):
                printed = format_decimal(printed_ranks[dataset, method], 1)
                derivation = f"accuracy {accuracies.cells[dataset][method]}"
                yield ComputedValue(f"{prefix}{dataset}, {method}", rank, printed, derivation)


def _compute_statistics(
    mean_ranks: Sequence[float], dataset_count: int, label_suffix: str = ""
) -> ComputationOutput:
    chi_squared = statistics.friedman_statistic(mean_ranks, dataset_count)
    yield ComputedValue(f"χ²{label_suffix}", chi_squared, derivation=format_mean_ranks(mean_ranks))
    yield ComputedValue(f"F{label_suffix}", compute_f_statistic(mean_ranks, dataset_count))


def compute_statistics_from_ranks(
    context: ClaimContext, table_numbers: dict[str, int]
) -> ComputationOutput:
    """Yield χ² and F from the printed mean ranks. `table_numbers` is keyed by classifier."""
    for classifier, table_number in table_numbers.items():
        ranks = _get_printed_ranks(context, table_number)
        dataset_count = len(ranks.rows)
        printed_means = _get_printed_mean_ranks(ranks)
        yield from _compute_statistics(printed_means, dataset_count, f" {classifier}")
        exact_means = list(_compute_mean_ranks(ranks).values())
        statistic = format_decimal(compute_f_statistic(exact_means, dataset_count), 4)
        yield f"From the unrounded mean ranks of Table {table_number}, F is {statistic}."


def compute_statistics_from_accuracies(
    context: ClaimContext, table_number: int
) -> ComputationOutput:
    """Yield χ², F and their significance, from the source accuracies of `table_number`."""
    ranks = statistics.ranks(_to_matrix(_get_source_accuracies(context, table_number)))
    yield from _compute_statistics(statistics.mean_ranks(ranks), len(ranks))
    test = statistics.iman_davenport(ranks, _SIGNIFICANCE_LEVEL)
    derivation = f"critical value {format_decimal(test.critical_value, 3)}"
    yield ComputedValue("significant", format_boolean(test.significant), derivation=derivation)
    p_value = format_decimal(test.p_value, 4)
    yield VerdictRemark(f"The p-value is {p_value}, against the level {_SIGNIFICANCE_LEVEL}.")


def compute_eleven_method_statistic(context: ClaimContext) -> ComputationOutput:
    """Yield F for Table 22, once for each time that the paper prints it."""
    ranks = _get_printed_ranks(context, _ELEVEN_METHOD_TABLE_NUMBER)
    statistic = compute_f_statistic(_get_printed_mean_ranks(ranks), len(ranks.rows))
    for label in context.claim.printed:
        yield ComputedValue(label, statistic)


def _find_worse_methods(ranks: PrintedTable, q: float | None = None) -> tuple[list[str], str]:
    """Return the methods that rank significantly worse than BONJE, and the derivation.

    `q` is the critical value of the post hoc test. The default is Nemenyi's.
    """
    k = len(ranks.columns)
    n = len(ranks.rows)
    if q is None:
        q = statistics.nemenyi(k, n, _SIGNIFICANCE_LEVEL).critical_value
    distance = statistics.critical_distance(q, k, n)
    mean_ranks = _compute_mean_ranks(ranks)
    bonje_rank = mean_ranks.pop("BONJE")
    differences = {method: rank - bonje_rank for method, rank in mean_ranks.items()}
    methods = [method for method, difference in differences.items() if difference > distance]
    terms = (f"{method} {format_decimal(value, 2)}" for method, value in differences.items())
    return methods, f"CD {format_decimal(distance, 3)}; {format_list(terms)}"


def run_post_hoc_tests(context: ClaimContext, table_numbers: list[int]) -> ComputationOutput:
    """Yield whether BONJE has the best mean rank, and the methods that are significantly worse."""
    significant_count = 0
    comparison_count = 0
    for table_number in table_numbers:
        ranks = _get_printed_ranks(context, table_number)
        mean_ranks = _compute_mean_ranks(ranks)
        is_best = mean_ranks["BONJE"] == min(mean_ranks.values())
        methods, derivation = _find_worse_methods(ranks)
        prefix = f"Table {table_number}"
        yield ComputedValue(f"{prefix}, none ahead", format_boolean(is_best))
        yield ComputedValue(f"{prefix}, behind", format_list(methods), derivation=derivation)
        significant_count += len(methods)
        comparison_count += len(mean_ranks) - 1
    yield VerdictRemark(
        f"Of the {comparison_count} comparisons with BONJE, {significant_count} are significant."
    )


def find_similar_methods(context: ClaimContext) -> ComputationOutput:
    """Yield the methods of Table 19 that are not significantly worse than BONJE."""
    ranks = _get_printed_ranks(context, _GENE_SVM_TABLE_NUMBER)
    worse_methods, derivation = _find_worse_methods(ranks)
    methods = [method for method in reversed(ranks.columns) if method not in worse_methods]
    yield ComputedValue("similar", format_list(methods), derivation=derivation)


def compare_post_hoc_tests(context: ClaimContext) -> ComputationOutput:
    """Yield the significantly worse methods of Table 19, by each of the two post hoc tests."""
    ranks = _get_printed_ranks(context, _GENE_SVM_TABLE_NUMBER)
    comparison_count = len(ranks.columns) - 1
    dunn_q = NormalDist().inv_cdf(1 - _SIGNIFICANCE_LEVEL / (2 * comparison_count))
    for label, q in (("by Nemenyi", None), ("by Bonferroni-Dunn", dunn_q)):
        methods, derivation = _find_worse_methods(ranks, q)
        yield ComputedValue(label, format_list(methods), derivation=derivation)
