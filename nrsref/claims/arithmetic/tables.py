"""Averages, best methods, margins and sample counts, for the printed tables of any paper."""

from collections.abc import Mapping
from fractions import Fraction
from statistics import mean

from nrsref.claims.context import ClaimContext
from nrsref.claims.printed_tables import MEAN
from nrsref.claims.values import ComputationOutput, ComputedValue
from nrsref.examples.notation import format_decimal, format_list


def make_mean_value(label: str, printed: str, cells: list[Fraction]) -> ComputedValue:
    """Return the mean of `cells`, to be compared with `printed`."""
    terms = " + ".join(format_decimal(cell, 4, trim=True) for cell in cells)
    return ComputedValue(label, mean(cells), printed, f"({terms}) / {len(cells)}")


def format_scores(scores: Mapping[str, Fraction]) -> str:
    """List each name in `scores` with its score."""
    return format_list(
        f"{name} {format_decimal(score, 4, trim=True)}" for name, score in scores.items()
    )


def find_best(label: str, scores: Mapping[str, Fraction], *, lowest: bool = False) -> ComputedValue:
    """Return the names that have the highest of `scores`, or the lowest if `lowest` is set."""
    best_score = min(scores.values()) if lowest else max(scores.values())
    best_names = format_list(name for name, score in scores.items() if score == best_score)
    return ComputedValue(label, best_names, derivation=format_scores(scores))


def make_margin_value(label: str, higher: Fraction, lower: Fraction) -> ComputedValue:
    """Return the difference of the accuracies `higher` and `lower`, in percentage points."""
    derivation = f"{format_decimal(higher, 3)} - {format_decimal(lower, 3)}"
    return ComputedValue(label, 100 * (higher - lower), derivation=derivation)


def compute_averages(
    context: ClaimContext, table_numbers: list[int], component: int = 0
) -> ComputationOutput:
    """Yield each method's mean over the data sets. `component` indexes into compound cells."""
    for table_number in table_numbers:
        table = context.get_printed_table(table_number).orient_by_dataset()
        table = table.extract_component(component)
        for method in table.columns:
            cells = list(table.get_column(method).values())
            label = f"Table {table_number}, {method}"
            yield make_mean_value(label, table.cells[MEAN][method], cells)


def count_grid_values(context: ClaimContext, start: str, stop: str, step: str) -> ComputationOutput:
    """Yield the number of values from `start` to `stop` inclusive, at intervals of `step`."""
    count = (Fraction(stop) - Fraction(start)) / Fraction(step) + 1
    yield ComputedValue("values", count, derivation=f"({stop} - {start}) / {step} + 1")


def find_attainable_accuracies(
    context: ClaimContext, sample_counts: dict[str, int], scale: int = 100
) -> ComputationOutput:
    """Yield the accuracy nearest to each printed one that an integer count of samples can give.

    `sample_counts` has the test set's size by label, and `scale` is 100 for percentages.
    """
    for label, sample_count in sample_counts.items():
        correct_count = round(Fraction(context.claim.printed[label]) * sample_count / scale)
        accuracy = Fraction(scale * correct_count, sample_count)
        yield ComputedValue(label, accuracy, derivation=f"{correct_count} of {sample_count}")


def find_attainable_margins(
    context: ClaimContext, accuracy: str, sample_count: int
) -> ComputationOutput:
    """Yield the margin nearest to each printed one by which `accuracy` can exceed another.

    Both are percentages of `sample_count` samples, rounded to two decimal places.
    """
    for label, margin in context.claim.printed.items():
        correct_count = round((Fraction(accuracy) - Fraction(margin)) * sample_count / 100)
        other = format_decimal(Fraction(100 * correct_count, sample_count), 2)
        derivation = f"{accuracy} - {other}, which is {correct_count} of {sample_count}"
        yield ComputedValue(label, Fraction(accuracy) - Fraction(other), derivation=derivation)
