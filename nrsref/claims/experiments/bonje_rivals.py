"""The other methods' columns in Tables 5 to 14 of the BONJE paper, run as our reconstructions.

The paper gives neither their definitions nor their parameters. They run at its own radius for each
data set, so a difference is no evidence against the paper.
"""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from fractions import Fraction
from functools import partial
from statistics import mean
from typing import Any, NamedTuple

import numpy as np

from nrsref.api import format_select_arguments, prepare
from nrsref.claims.context import ClaimContext
from nrsref.claims.experiments.bonje import SUBSTITUTE_CLASSIFIERS
from nrsref.claims.experiments.common import compute_accuracy, run_search
from nrsref.claims.values import ComputationOutput, ComputedValue, VerdictRemark
from nrsref.evaluation.sequential import select_sequentially
from nrsref.examples.notation import format_decimal, format_list
from nrsref.methods.acronyms import RECONSTRUCTIONS
from nrsref.progress import ignore_progress
from nrsref.scorer import Subset
from nrsref.table import DecisionTable

_SIZE = "features"
_SELECT_OPTIONS: dict[str, dict[str, Any]] = {
    **RECONSTRUCTIONS,
    "nrs": {"method": "nrs"},
    "mim": {"method": "mim"},
}
_RUNNABLE_NAMES = (*_SELECT_OPTIONS, "sfs")
# These have no stopping rule, so each gets the size that Table 13 prints.
_FIXED_SIZE_NAMES = ("MIM", "SFS")
_QUANTITIES_BY_TABLE = {5: _SIZE, 6: "KNN", 7: "SVM", 13: _SIZE, 14: "SVM"}
_DATASETS_BY_TABLE = {8: "Colon", 9: "SRBCT", 10: "DLBCL", 11: "Leukemia", 12: "Lung"}


class RivalSelection(NamedTuple):
    """The features that a reconstruction selects, and a description of how it was run."""

    features: Subset
    description: str


def compare_reconstructions(context: ClaimContext, table_numbers: list[int]) -> ComputationOutput:
    """Yield each size and accuracy that `table_numbers` print for a method that we can run."""
    differences: dict[str, dict[str, list[Fraction]]] = {"size": {}, "accuracy": {}}
    empty_selections = []
    below_majority_count = 0
    for title, table in context.iter_datasets():
        majority_share = Fraction(int(np.bincount(table.labels).max()), table.n_samples)
        described_names = set()
        for name, quantity, printed in _iter_printed_cells(context, title, table_numbers):
            selected, description = context.cache.get_or_compute(
                (name, title), partial(_run_reconstruction, context, title, table, name)
            )
            if name not in described_names:
                described_names.add(name)
                yield f"{name} on {title}: {description}"
                if not selected:
                    empty_selections.append(f"{name} on {title}")
            value = Fraction(len(selected))
            if quantity != _SIZE:
                value = compute_accuracy(table, selected, SUBSTITUTE_CLASSIFIERS[quantity])
                # A printed accuracy is rounded to three decimal places.
                below_majority_count += Fraction(printed) < round(majority_share, 3)
            elif name in _FIXED_SIZE_NAMES:
                continue
            kind = "size" if quantity == _SIZE else "accuracy"
            differences[kind].setdefault(name, []).append(abs(value - Fraction(printed)))
            yield ComputedValue(f"{title}, {name}, {quantity}", value, printed)

    yield from _summarize_differences("size", differences["size"], decimal_places=1)
    yield from _summarize_differences("accuracy", differences["accuracy"], decimal_places=3)
    if empty_selections:
        yield VerdictRemark(f"Empty selections: {format_list(empty_selections)}.")
    if below_majority_count:
        yield VerdictRemark(
            f"Printed accuracies below the share of the largest class: {below_majority_count}."
        )


def _summarize_differences(
    kind: str, differences_by_name: Mapping[str, list[Fraction]], decimal_places: int
) -> ComputationOutput:
    """Yield a remark with the mean of each method's absolute differences, if there are any."""
    if means := [
        f"{name} {format_decimal(mean(differences), decimal_places)}"
        for name, differences in differences_by_name.items()
    ]:
        yield VerdictRemark(
            f"Mean absolute difference in {kind}, by reconstruction: {format_list(means)}."
        )


def _iter_printed_cells(
    context: ClaimContext, title: str, table_numbers: list[int]
) -> Iterator[tuple[str, str, str]]:
    """Yield the method, the quantity and the text of each cell about the data set `title`."""
    for number in table_numbers:
        table = context.get_printed_table(number)
        if number in _QUANTITIES_BY_TABLE:
            row = table.orient_by_dataset().cells[title]
            cells = [(name, _QUANTITIES_BY_TABLE[number], text) for name, text in row.items()]
        elif _DATASETS_BY_TABLE[number] == title:
            quantities = (_SIZE, *SUBSTITUTE_CLASSIFIERS)
            cells = [(name, q, row[q]) for name, row in table.cells.items() for q in quantities]
        else:
            continue
        yield from (cell for cell in cells if cell[0].lower() in _RUNNABLE_NAMES)


def _run_reconstruction(
    context: ClaimContext, title: str, table: DecisionTable, name: str
) -> RivalSelection:
    options: dict[str, Any] = {"radius": context.get_printed_table(3)[title, "radius"]}
    if name in _FIXED_SIZE_NAMES:
        options["max_features"] = int(context.get_printed_table(13)[name, title])
    if name == "SFS":
        return run_sequential_baseline(table, options["max_features"])
    result = run_search(prepare(table, **options | _SELECT_OPTIONS[name.lower()]))
    arguments = format_select_arguments(result.method, result.parameters)
    return RivalSelection(result.selected, " ".join(arguments))


def run_sequential_baseline(table: DecisionTable, size: int) -> RivalSelection:
    """Run the baseline `sfs` for `size` steps, on the features that the Fisher prefilter keeps.

    On all genes, the three tables would need 630,000 classifier fits instead of 28,000.
    """
    candidates = prepare(table, "nrs", prefilter="fisher").features
    filtered_table = replace(
        table,
        values=table.values[:, list(candidates)],
        names=tuple(table.names[feature] for feature in candidates),
        levels=tuple(table.levels[feature] for feature in candidates),
        origin=None,
    )
    indices = select_sequentially(filtered_table, size, seed=0, on_progress=ignore_progress)
    return RivalSelection(
        tuple(candidates[index] for index in indices),
        f"the baseline sfs at size {size}, on the best {len(candidates)} features by Fisher score",
    )
