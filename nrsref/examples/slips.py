"""Telling a slip from the values that inherit it.

A differing value inherits a slip if it agrees once the slip's printed value replaces the computed
one, wherever the calculation uses it.
"""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

from nrsref.errors import InputError
from nrsref.examples.arguments import EntryArguments
from nrsref.examples.calculator import UNDEFINED, ExampleCalculator, ValueOverrides
from nrsref.examples.interception import intercept_calls
from nrsref.examples.model import ExampleValue
from nrsref.examples.quantities import EXPRESSION, find_quantity
from nrsref.examples.systems import SystemOverrides

_MEMBERSHIP_QUANTITIES = (
    "granule",
    "granules",
    "neighborhood.relation",
    "neighborhood.relation_matrix",
)
_DISTANCE_QUANTITIES = ("distance", "distance_matrix")
# Each stage is computed from the earlier ones. All other quantities follow, in the file's order.
_STAGES = (("values",), _DISTANCE_QUANTITIES, _MEMBERSHIP_QUANTITIES)
# A slip is known only to its printed digits, so a result from it may be off in the last place.
_INHERITANCE_SLACK = 3

SlipGroups = dict[ExampleValue, list[ExampleValue]]
"""Each slip, with the values that inherit it."""


class _SlipReading(NamedTuple):
    """A slip. If `is_symmetric`, a wrong y in the granule of x also puts x in that of y."""

    entry: ExampleValue
    is_symmetric: bool


def group_slips(
    calculator: ExampleCalculator, differing: Sequence[ExampleValue], max_slips: int
) -> SlipGroups | None:
    """Group the `differing` entries by their slips. Return None if there are over `max_slips`."""
    groups: SlipGroups = {}
    readings: list[_SlipReading] = []
    remaining = sorted(differing, key=_get_stage)
    while remaining:
        # One more is allowed here, because a later entry can prove to be the cause of earlier ones.
        if len(groups) > max_slips + 1:
            return None
        slip, *remaining = remaining
        variants = [_SlipReading(slip, False)]
        if _get_quantity_name(slip) in _MEMBERSHIP_QUANTITIES:
            variants.append(_SlipReading(slip, True))
        inheritors = {
            variant: _list_agreeing(calculator, [*readings, variant], remaining)
            for variant in variants
        }
        reading = max(variants, key=lambda variant: len(inheritors[variant]))
        remaining = [entry for entry in remaining if entry not in inheritors[reading]]
        group = inheritors[reading]
        for earlier_slip in _list_agreeing(calculator, [reading], list(groups)):
            group += [earlier_slip, *groups.pop(earlier_slip)]
        groups[slip] = group
        readings = [*(other for other in readings if other.entry in groups), reading]
    return groups if len(groups) <= max_slips else None


def _get_quantity_name(entry: ExampleValue) -> str:
    return EXPRESSION if entry.quantity == EXPRESSION else find_quantity(entry.quantity).name


def _get_stage(entry: ExampleValue) -> int:
    name = _get_quantity_name(entry)
    return next((index for index, names in enumerate(_STAGES) if name in names), len(_STAGES))


def _list_agreeing(
    calculator: ExampleCalculator, readings: Sequence[_SlipReading], entries: Sequence[ExampleValue]
) -> list[ExampleValue]:
    """Return the `entries` that agree if the calculation repeats the slips in `readings`."""
    overrides = ValueOverrides()
    printed_calls: list[tuple[Callable[..., Any], dict[str, Any], Any]] = []
    for entry, is_symmetric in readings:
        if calculator.compute_value(entry) is UNDEFINED:
            continue
        printed = calculator.merge_printed(entry)
        if entry.name:
            overrides.named_values[entry.name] = printed
        if entry.quantity == EXPRESSION:
            continue
        arguments = calculator.get_arguments(entry)
        if _get_stage(entry) < len(_STAGES):
            system = overrides.systems.setdefault(entry.settings.granulation_key, SystemOverrides())
            _add_override(system, arguments, calculator.compute_value(entry), printed, is_symmetric)
        elif not arguments.quantity.index_keys:
            printed_calls.append(
                (arguments.quantity.function, arguments.bind_parameters(), printed)
            )

    def replace_call(function: Any, keywords: dict[str, Any], call: Callable[[], Any]) -> Any:
        for printed_function, printed_keywords, printed in printed_calls:
            if function is printed_function and _is_same_call(keywords, printed_keywords):
                return printed
        return call()

    repeating = ExampleCalculator(calculator.example, calculator.conventions, overrides)

    def is_inherited(entry: ExampleValue) -> bool:
        try:
            with intercept_calls(replace_call):
                value = repeating.compute_value(entry)
        except InputError:
            return False
        is_affected = value != calculator.compute_value(entry)
        return bool(is_affected and value == repeating.merge_printed(entry, _INHERITANCE_SLACK))

    return list(filter(is_inherited, entries))


def _is_same_call(keywords: dict[str, Any], printed_keywords: dict[str, Any]) -> bool:
    return all(
        name == "system" or callable(value) or value == printed_keywords.get(name)
        for name, value in keywords.items()
    )


def _add_override(
    overrides: SystemOverrides,
    arguments: EntryArguments,
    computed: Any,
    printed: Any,
    is_symmetric: bool,
) -> None:
    """Record in `overrides` each cell, distance or membership in which `printed` differs."""
    name = arguments.quantity.name
    keys = ["sample"] if name == "values" else ["sample", "second_sample"]
    samples = [arguments.get_sample(k) if k in arguments.entry.arguments else None for k in keys]
    for indices, value in _iter_differences(computed, printed):
        free_indices = iter(indices)
        x, *others = (next(free_indices, 0) if sample is None else sample for sample in samples)
        if name == "values":
            if isinstance(value, Fraction):
                overrides.cells[arguments.get_feature(), x] = value
            continue
        subset = arguments.get_subset()
        (y,) = others
        if name in _MEMBERSHIP_QUANTITIES:
            overrides.memberships[subset, x, y] = bool(value)
            if is_symmetric:
                overrides.memberships[subset, y, x] = bool(value)
        elif isinstance(value, Fraction):
            overrides.distances[subset, x, y] = value
            overrides.distances[subset, y, x] = value


def _iter_differences(computed: Any, printed: Any) -> Iterator[tuple[tuple[int, ...], Any]]:
    """Yield the indices and the printed value of each part that differs. A member is an index."""
    if isinstance(computed, list):
        for index, pair in enumerate(zip(computed, printed, strict=True)):
            for indices, value in _iter_differences(*pair):
                yield (index, *indices), value
    elif isinstance(computed, frozenset):
        for member in computed ^ printed:
            yield member if isinstance(member, tuple) else (member,), member in printed
    elif computed != printed:
        yield (), printed
