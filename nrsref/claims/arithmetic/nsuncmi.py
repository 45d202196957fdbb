"""Section 5 of the NSUNCMI paper: the consistency of its tables and its text."""

from nrsref.claims.arithmetic.tables import find_best, format_scores
from nrsref.claims.context import ClaimContext
from nrsref.claims.printed_tables import MEAN, PrintedTable
from nrsref.claims.values import ComputationOutput, ComputedValue, VerdictRemark
from nrsref.examples.notation import format_boolean, format_decimal, format_list

_ACCURACY_TABLE_NUMBERS = {"SVM": 4, "KNN": 5, "C4.5": 6}
_SHAPE_COLUMNS = ("samples", "features")


def get_accuracy_tables(context: ClaimContext) -> dict[str, PrintedTable]:
    """Return Tables 4 to 6 by classifier, without the standard deviations."""
    return {
        classifier: context.get_printed_table(table_number).extract_component(0)
        for classifier, table_number in _ACCURACY_TABLE_NUMBERS.items()
    }


def compute_shape_ranges(context: ClaimContext) -> ComputationOutput:
    """Yield the minimum and maximum sample and feature counts in Table 2."""
    for column in _SHAPE_COLUMNS:
        counts = context.get_printed_table(2).get_column(column).values()
        yield ComputedValue(f"fewest {column}", min(counts))
        yield ComputedValue(f"most {column}", max(counts))


def count_datasets_and_methods(context: ClaimContext) -> ComputationOutput:
    """Yield the number of data sets in Tables 2 and 7, and of methods in Table 3."""
    methods = context.get_printed_table(3).get_row(MEAN, exclude=["raw"])
    yield ComputedValue("data sets in Table 2", len(context.get_printed_table(2).rows))
    yield ComputedValue("methods in Table 3", len(methods))
    yield ComputedValue("data sets in Table 7", len(context.get_printed_table(7).rows))


def compare_repeated_shapes(context: ClaimContext) -> ComputationOutput:
    """Yield each count of Table 2, wherever Tables 3 and 7 repeat it."""
    shapes = context.get_printed_table(2)
    for dataset in shapes.rows:
        printed = context.get_printed_table(3).cells[dataset]["raw"]
        yield ComputedValue(f"Table 3, {dataset}", shapes[dataset, "features"], printed)
        for column in _SHAPE_COLUMNS:
            printed = context.get_printed_table(7).cells[dataset][column]
            yield ComputedValue(f"Table 7, {dataset}, {column}", shapes[dataset, column], printed)


def compute_improvements(context: ClaimContext) -> ComputationOutput:
    """Yield NSUNCMI's relative gain in mean accuracy over all features, in percent."""
    for classifier, table in get_accuracy_tables(context).items():
        accuracy = table[MEAN, "NSUNCMI"]
        baseline = table[MEAN, "raw"]
        derivation = (
            f"{format_decimal(accuracy, 2)} / {format_decimal(baseline, 2)} - 1; "
            f"{format_decimal(accuracy - baseline, 2)} points"
        )
        yield ComputedValue(classifier, 100 * (accuracy / baseline - 1), derivation=derivation)


def count_wins(context: ClaimContext) -> ComputationOutput:
    """Yield the method with the best mean, and on how many data sets NSUNCMI is the best."""
    for classifier, table in get_accuracy_tables(context).items():
        yield find_best(f"best mean, {classifier}", table.get_row(MEAN))
        wins = [
            dataset
            for dataset in table.rows
            if table[dataset, "NSUNCMI"] == max(table.get_row(dataset).values())
        ]
        is_majority = format_boolean(2 * len(wins) > len(table.rows))
        label = f"best on most, {classifier}"
        yield ComputedValue(label, is_majority, derivation=format_list(wins))
        if f"wins under {classifier}" in context.claim.printed:
            yield ComputedValue(f"wins under {classifier}", len(wins))


def find_max_accuracies(context: ClaimContext) -> ComputationOutput:
    """Yield NSUNCMI's highest accuracy over the classifiers, for each printed data set."""
    tables = get_accuracy_tables(context)
    for dataset in context.claim.printed:
        accuracies = {classifier: table[dataset, "NSUNCMI"] for classifier, table in tables.items()}
        yield ComputedValue(dataset, max(accuracies.values()), derivation=format_scores(accuracies))


def find_identical_cells(context: ClaimContext) -> ComputationOutput:
    """Yield the cells that are identical in Table 4 (SVM) and Table 6 (C4.5)."""
    svm = context.get_printed_table(4)
    tree = context.get_printed_table(6)
    identical_cells = [
        f"{dataset}, {method}: {svm.cells[dataset][method]}"
        for dataset in svm.rows
        for method in svm.columns
        if svm.cells[dataset][method] == tree.cells[dataset][method]
    ]
    cell_count = len(svm.rows) * len(svm.columns)
    yield VerdictRemark(
        f"{len(identical_cells)} of {cell_count} cells have the same mean and deviation in both."
    )
    yield from identical_cells


def compare_running_times(context: ClaimContext, lowest: bool) -> ComputationOutput:
    """Yield the method with the highest time in Table 7, or the lowest if `lowest` is set."""
    for dataset in context.claim.printed:
        times = context.get_printed_table(7).get_row(dataset, exclude=_SHAPE_COLUMNS)
        yield find_best(dataset, times, lowest=lowest)


def compare_complexity_terms(context: ClaimContext) -> ComputationOutput:
    """Yield the data sets of Table 2 on which m³ exceeds mn², for m features and n samples."""
    shapes = context.get_printed_table(2)
    derivations = {}
    for dataset in shapes.rows:
        m = int(shapes[dataset, "features"])
        n = int(shapes[dataset, "samples"])
        if m**3 > m * n**2:
            derivations[dataset] = f"{dataset} has m³ = {m**3:,} and mn² = {m * n**2:,}"
    yield ComputedValue(
        "data sets where m³ exceeds mn²",
        format_list(derivations),
        derivation=format_list(derivations.values()),
    )
