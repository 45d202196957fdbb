"""The search for the conventions and slips that explain why printed values differ."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cache

from nrsref.errors import InputError
from nrsref.examples.calculator import ExampleCalculator
from nrsref.examples.conventions import ConventionChanges, iter_changes
from nrsref.examples.model import ExampleValue
from nrsref.examples.quantities import EXPRESSION, find_quantity
from nrsref.examples.slips import SlipGroups, group_slips

MAX_SEARCH_SECONDS = 20
"""The CPU time after which no further combination of conventions is tried."""


@dataclass(frozen=True)
class ExampleDiagnosis:
    """The simplest explanation of the differing values.

    Attributes
    ----------
    changes : mapping
        The conventions that differ from the stated ones.
    slips : dict
        The entries that still differ under `changes`, each with those that inherit it.
    alternatives : tuple of mapping
        Other changes, equally few, under which every value agrees.
    possible_slip : ExampleValue or None
        A single slip that would explain the differences as well as `changes` does.
    is_complete : bool
        False if the search reached `MAX_SEARCH_SECONDS`.
    """

    changes: ConventionChanges = field(default_factory=dict)
    slips: SlipGroups = field(default_factory=dict)
    alternatives: tuple[ConventionChanges, ...] = ()
    possible_slip: ExampleValue | None = None
    is_complete: bool = True


def diagnose_differences(
    calculator: ExampleCalculator, entries: Sequence[ExampleValue]
) -> ExampleDiagnosis:
    """Explain those of the printed `entries` that differ under the conventions of `calculator`."""
    differing = [entry for entry in entries if not calculator.agrees(entry)]
    if not differing:
        return ExampleDiagnosis()
    candidates, is_complete = _search_conventions(calculator, entries, differing)
    if solutions := [changes for changes, remaining in candidates if not remaining]:
        single_slip = group_slips(calculator, differing, max_slips=1) or {}
        return ExampleDiagnosis(
            solutions[0], {}, tuple(solutions[1:]), next(iter(single_slip), None), is_complete
        )

    # The nearest reading has the fewest changes and slips together. A tie goes to the reading with
    # fewer differing values, since a change rarely repairs a value by chance.
    nearest = ExampleDiagnosis()
    max_cost = len(entries) + len(candidates[-1][0])
    for changes, remaining in reversed(candidates):
        slips = group_slips(calculator.vary(**changes), remaining, max_cost - len(changes))
        if slips is not None:
            nearest = ExampleDiagnosis(changes, slips, is_complete=is_complete)
            max_cost = len(changes) + len(slips) - 1
    return nearest


def _search_conventions(
    calculator: ExampleCalculator, entries: Sequence[ExampleValue], differing: list[ExampleValue]
) -> tuple[list[tuple[ConventionChanges, list[ExampleValue]]], bool]:
    """Return each reading that beats all earlier ones, with the entries that differ under it.

    All solutions with the fewest changes are included. The flag tells whether the search ended.
    """
    deadline = time.process_time() + MAX_SEARCH_SECONDS
    example = calculator.example
    candidates: list[tuple[ConventionChanges, list[ExampleValue]]] = [({}, differing)]
    failure_counts = {entry: int(entry in differing) for entry in entries}
    logarithmic_entries = {entry for entry in entries if _may_have_logarithms(calculator, entry)}
    # A variant caches its verdicts, so the entries without a logarithm share one for all bases.
    get_variant = cache(calculator.vary)
    for changes in iter_changes(
        calculator.conventions, example.settings, bool(logarithmic_entries)
    ):
        best_changes, best_differing = candidates[-1]
        if not best_differing and len(changes) > len(best_changes):
            break
        if time.process_time() > deadline:
            return candidates, False
        variant = get_variant(**changes)
        baseless_variant = get_variant(**{k: v for k, v in changes.items() if k != "log_base"})
        remaining = []
        # Most readings are rejected after a few entries, if those that often differ come first.
        for entry in sorted(entries, key=failure_counts.__getitem__, reverse=True):
            if not _agrees_if_computable(
                variant if entry in logarithmic_entries else baseless_variant, entry
            ):
                failure_counts[entry] += 1
                remaining.append(entry)
                if len(remaining) >= len(best_differing):
                    break
        else:
            candidates.append((changes, sorted(remaining, key=lambda entry: entry.number)))
    return candidates, True


def _agrees_if_computable(calculator: ExampleCalculator, entry: ExampleValue) -> bool:
    """Return whether `entry` agrees. A user's measure may reject the granules of a hypothesis."""
    try:
        return calculator.agrees(entry)
    except InputError:
        return False


def _may_have_logarithms(calculator: ExampleCalculator, entry: ExampleValue) -> bool:
    """Return whether the value of `entry` can depend on the base of the logarithm."""
    if entry.quantity == EXPRESSION:
        return True
    quantity = find_quantity(entry.quantity)
    if quantity.name == "distance" or isinstance(calculator.compute_value(entry), Fraction):
        return False
    return quantity.return_annotation in ("float", "Score", "dict[str, float]", "FeatureSelection")
