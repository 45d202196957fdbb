"""The printed numbers of the VPNRS paper."""

import math
from itertools import pairwise

from nrsref.api import select
from nrsref.claims.arithmetic.tables import find_best
from nrsref.claims.context import ClaimContext
from nrsref.claims.values import ComputationOutput, ComputedValue
from nrsref.examples.notation import format_list
from nrsref.table import DecisionTable

_MAX_FEATURE_COUNT = 7


def compute_golden_section(context: ClaimContext) -> ComputationOutput:
    """Yield the weight of accuracy in the index h."""
    yield ComputedValue("weight", (math.sqrt(5) - 1) / 2, derivation="(sqrt(5) - 1) / 2")


def _count_gap_evaluations(feature_count: int) -> int:
    """Count the gaps that Algorithm 1 evaluates for one pair, if it must select every feature."""
    # Each feature distinguishes exactly one sample of class A from the sample of class B.
    rows = [[float(x == f) for f in range(feature_count)] for x in range(feature_count + 1)]
    table = DecisionTable.from_arrays(rows, ["A"] * feature_count + ["B"], id="none")
    result = select(table, "vpnrs", engine="reference", alpha=1)
    return sum(size * len(step.features) for size, step in enumerate(result.steps, 1))


def compute_complexity_degree(context: ClaimContext) -> ComputationOutput:
    """Yield the degree of the cost as a polynomial in the feature count, by finite differences."""
    counts = [_count_gap_evaluations(m) for m in range(1, _MAX_FEATURE_COUNT + 1)]
    degree = 0
    differences = counts
    while len(set(differences)) > 1:
        differences = [after - before for before, after in pairwise(differences)]
        degree += 1
    derivation = (
        f"where 1 to {_MAX_FEATURE_COUNT} features are all needed, "
        f"line 7 reads {format_list(counts)} gaps for each pair"
    )
    yield ComputedValue("power of m", degree, derivation=derivation)


def find_best_under_noise(context: ClaimContext) -> ComputationOutput:
    """Yield the more accurate method for each data set and classifier of Table 2."""
    table = context.get_printed_table(2).extract_component(0)
    for dataset in table.rows:
        for classifier in ("KNN", "SVM"):
            scores = {name: table[dataset, f"{name} {classifier}"] for name in ("NRS", "VPNRS")}
            yield find_best(f"{dataset}, {classifier}", scores)._replace(printed="VPNRS")
