"""Sections 4.3 to 4.7 of the BONJE paper: the consistency of its tables and its text."""

from nrsref.claims.arithmetic.tables import (
    find_best,
    format_scores,
    make_margin_value,
    make_mean_value,
)
from nrsref.claims.context import ClaimContext
from nrsref.claims.printed_tables import MEAN
from nrsref.claims.values import ComputationOutput, ComputedValue
from nrsref.examples.notation import format_boolean, format_list

GENE_TABLE_NUMBERS = {"Colon": 8, "SRBCT": 9, "DLBCL": 10, "Leukemia": 11, "Lung": 12}

_CLASSIFIERS = ("KNN", "SVM", "C4.5")
# The tables that compare methods on several data sets, each with its column in Tables 3 and 8-12.
_LOW_DIMENSIONAL_TABLES = {5: "features", 6: "KNN", 7: "SVM"}
_ELEVEN_METHOD_TABLES = {13: "features", 14: "SVM"}


def get_published_subset(context: ClaimContext, dataset: str) -> list[int]:
    """Return the subset of `dataset` in Table 4, as indices from 0."""
    numbers = context.get_printed_table(4).cells[dataset]["subset"].split(",")
    return [int(number) - 1 for number in numbers]


def compute_classifier_means(
    context: ClaimContext, table_numbers: list[int], prefixes: list[str]
) -> ComputationOutput:
    """Yield each row's mean over the classifiers, for the columns with each of `prefixes`."""
    for table_number in table_numbers:
        table = context.get_printed_table(table_number)
        for row in table.rows:
            for prefix in prefixes:
                cells = [table[row, prefix + classifier] for classifier in _CLASSIFIERS]
                label = f"Table {table_number}, {prefix}{row}"
                yield make_mean_value(label, table.cells[row][prefix + "AVE"], cells)


def compute_accuracy_gains(context: ClaimContext) -> ComputationOutput:
    """Yield each data set's gain over all features in Table 3, and the range of the radii."""
    table = context.get_printed_table(3)
    for dataset in table.rows:
        yield make_margin_value(dataset, table[dataset, "AVE"], table[dataset, "raw AVE"])
    radii = table.get_column("radius").values()
    yield ComputedValue("smallest radius", min(radii))
    yield ComputedValue("largest radius", max(radii))


def count_published_features(context: ClaimContext) -> ComputationOutput:
    """Yield the size of each subset in Table 4, to be compared with Table 3."""
    table = context.get_printed_table(3)
    for dataset in table.rows:
        size = len(get_published_subset(context, dataset))
        yield ComputedValue(dataset, size, table.cells[dataset]["features"])


def compare_repeated_results(context: ClaimContext) -> ComputationOutput:
    """Yield each value of Table 3, wherever another table repeats it."""
    source = context.get_printed_table(3)
    for dataset in source.rows:
        printed = context.get_printed_table(2).cells[dataset]["features"]
        yield ComputedValue(f"Table 2, {dataset}", source[dataset, "raw features"], printed)
    for table_number, column in (_LOW_DIMENSIONAL_TABLES | _ELEVEN_METHOD_TABLES).items():
        table = context.get_printed_table(table_number).orient_by_dataset()
        for dataset in table.rows:
            label = f"Table {table_number}, {dataset}"
            yield ComputedValue(label, source[dataset, column], table.cells[dataset]["BONJE"])
    for dataset, table_number in GENE_TABLE_NUMBERS.items():
        for column, printed in context.get_printed_table(table_number).cells["BONJE"].items():
            yield ComputedValue(f"Table {table_number}, {column}", source[dataset, column], printed)


def compare_repeated_fsdne_results(context: ClaimContext) -> ComputationOutput:
    """Yield FSDNE's values in Tables 8 to 12, wherever Tables 13 and 14 repeat them."""
    for table_number, column in _ELEVEN_METHOD_TABLES.items():
        table = context.get_printed_table(table_number)
        for dataset in table.columns:
            value = context.get_printed_table(GENE_TABLE_NUMBERS[dataset])["FSDNE", column]
            yield ComputedValue(f"{dataset}, {column}", value, table.cells["FSDNE"][dataset])


def compare_low_dimensional_results(context: ClaimContext) -> ComputationOutput:
    """Yield the comparisons that section 4.5 draws from Tables 5 to 7."""
    sizes = context.get_printed_table(5)
    yield find_best("Wine, fewest", sizes.get_row("Wine"), lowest=True)
    yield find_best("WPBC, fewest", sizes.get_row("WPBC"), lowest=True)
    for classifier, table_number in (("KNN", 6), ("SVM", 7)):
        table = context.get_printed_table(table_number)
        wine = table.get_row("Wine")
        wpbc = table.get_row("WPBC")
        is_above_both = wpbc["BONJE"] > max(wpbc["NRS"], wpbc["CDA"])
        yield make_margin_value(f"Wine, {classifier}, over CDA", wine["BONJE"], wine["CDA"])
        yield find_best(f"WDBC, {classifier}, best", table.get_row("WDBC"))
        yield ComputedValue(f"WPBC, {classifier}, above NRS and CDA", format_boolean(is_above_both))
        yield find_best(f"mean, {classifier}, best", table.get_row(MEAN))


def find_larger_subsets(context: ClaimContext, rows: list[str]) -> ComputationOutput:
    """Yield the methods that select more features than BONJE, in each of `rows` of Table 5."""
    for row in rows:
        sizes = context.get_printed_table(5).get_row(row)
        methods = format_list(method for method, size in sizes.items() if size > sizes["BONJE"])
        yield ComputedValue(row, methods, derivation=format_scores(sizes))


def find_best_on_genes(context: ClaimContext) -> ComputationOutput:
    """Yield the best method for each printed label, which is "DATASET, COLUMN"."""
    for label in context.claim.printed:
        dataset, column = label.split(", ")
        table = context.get_printed_table(GENE_TABLE_NUMBERS[dataset])
        yield find_best(label, table.get_column(column))


def compute_margins_on_genes(context: ClaimContext) -> ComputationOutput:
    """Yield the margin for each printed label, which is "DATASET, COLUMN, METHOD - METHOD"."""
    for label in context.claim.printed:
        dataset, column, methods = label.split(", ")
        table = context.get_printed_table(GENE_TABLE_NUMBERS[dataset])
        higher, lower = (table[method, column] for method in methods.split(" - "))
        yield make_margin_value(label, higher, lower)


def compare_eleven_methods(context: ClaimContext) -> ComputationOutput:
    """Yield the comparisons that section 4.7 draws from Tables 13 and 14."""
    sizes = context.get_printed_table(13)
    accuracies = context.get_printed_table(14)

    colon = accuracies.get_column("Colon")
    colon_sizes = sizes.get_column("Colon")
    below_best = {method: value for method, value in colon.items() if value < max(colon.values())}
    size_ratio = colon_sizes["LLE-NRS"] / colon_sizes["BONJE"]
    is_bde_smallest = colon_sizes["BDE"] == min(colon_sizes.values())
    yield find_best("Colon, best", colon)
    yield find_best("Colon, second", below_best)
    yield ComputedValue("Colon, LLE-NRS's size over BONJE's", size_ratio)
    yield ComputedValue("Colon, none smaller than BDE", format_boolean(is_bde_smallest))
    yield ComputedValue("Colon, BDE", 100 * colon["BDE"])

    for dataset in ("Leukemia", "Lung"):
        column = accuracies.get_column(dataset)
        yield make_margin_value(f"{dataset}, over FLD-NRS", column["BONJE"], column["FLD-NRS"])
        yield find_best(f"{dataset}, best", column)

    leukemia = accuracies.get_column("Leukemia")
    size_difference = sizes["BONJE", "Leukemia"] - sizes["SFS", "Leukemia"]
    yield make_margin_value("Leukemia, behind SFS", leukemia["SFS"], leukemia["BONJE"])
    yield ComputedValue("Leukemia, more than SFS", size_difference)
    yield find_best("mean, best", accuracies.get_column(MEAN))
