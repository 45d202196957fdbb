"""A question that the papers leave open: is a greedy result a reduct, and a smallest one?"""

from nrsref.api import prepare
from nrsref.claims.context import ClaimContext
from nrsref.claims.values import ComputationOutput, ComputedValue, VerdictRemark
from nrsref.examples.notation import format_list
from nrsref.reducts import ReductList, list_reducts
from nrsref.text import format_count

_SMALLEST_REDUCT = "a smallest reduct"


def compare_with_reducts(context: ClaimContext, methods: list[str]) -> ComputationOutput:
    """Yield where the result of each of `methods`, at its defaults, stands among its reducts."""
    standings = []
    for title, table in context.iter_datasets():
        for method in methods:
            reducts = list_reducts(prepare(table, method))
            standings.append(reducts.greedy)
            description = _describe_standing(reducts)
            derivation = f"{description}; {_describe_list(reducts)}"
            yield ComputedValue(f"{method}, {title}", description, _SMALLEST_REDUCT, derivation)
    reduct_count = sum(bool(standing.is_reduct) for standing in standings)
    smallest_count = sum(bool(s.is_reduct) and s.excess == 0 for s in standings)
    yield VerdictRemark(
        f"Of {len(standings)} results, reducts: {reduct_count}; smallest reducts: {smallest_count}."
    )


def _describe_standing(reducts: ReductList) -> str:
    selected, is_sufficient, is_reduct, excess = reducts.greedy
    if excess is None:
        return "no reduct exists" if reducts.complete else "no reduct was found within the limit"
    if is_reduct and excess == 0:
        return _SMALLEST_REDUCT
    if is_reduct is None:
        status = "undecided"
    elif is_reduct:
        status = "a reduct"
    else:
        status = "not minimal" if is_sufficient else "worse than all features"
    return f"{status}; size {len(selected)}, smallest {len(selected) - excess}"


def _describe_list(reducts: ReductList) -> str:
    selected_numbers = format_list(feature + 1 for feature in reducts.greedy.selected)
    count = format_count(len(reducts), "reduct")
    return f"selects {selected_numbers}; {'' if reducts.complete else 'at least '}{count}"
