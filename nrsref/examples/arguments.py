"""Conversion of an entry's keys to the arguments of its quantity, and of the result to a value."""

import inspect
from collections.abc import Callable, Mapping
from fractions import Fraction
from typing import Any

from nrsref.decimals import to_fraction
from nrsref.errors import ErrorKind, InputError
from nrsref.examples.loading import check_keys, make_unknown_name_error
from nrsref.examples.model import ExampleValue
from nrsref.examples.printed import (
    format_printed,
    parse_list,
    parse_names,
    parse_number,
    parse_sample,
    parse_samples,
)
from nrsref.examples.quantities import ArgumentKind, Quantity, QuantityParameter, find_quantity
from nrsref.parameters import PARAMETER_SPECS
from nrsref.reference import (
    NeighborhoodSystem,
    Samples,
    bonje,
    fnsije,
    leave_one_out,
    nsuncmi,
    vpnrs,
)
from nrsref.selection import Search

_CONTEXT_GETTERS: dict[str, Callable[[NeighborhoodSystem], Any]] = {
    "self": lambda system: system,
    "system": lambda system: system,
    "classes": lambda system: system.classes,
    "universe": lambda system: system.universe,
    "copies": leave_one_out.copies,
    "decision": fnsije.fuzzy_decision,
    "inclusion": lambda system: vpnrs.INCLUSIONS[system.parameters.inclusion],
    "as_printed": lambda system: system.parameters.as_printed,
}


class EntryArguments:
    """The keys of one entry, resolved against one system.

    `get_named_value` returns an earlier value by its name, and `make_search` the entry's search.
    """

    def __init__(
        self,
        entry: ExampleValue,
        system: NeighborhoodSystem,
        get_named_value: Callable[[str], Any],
        make_search: Callable[[], Search],
    ) -> None:
        self.entry = entry
        self.quantity = find_quantity(entry.quantity)
        self.system = system
        self._get_named_value = get_named_value
        self._make_search = make_search

    def bind_parameters(self) -> dict[str, Any]:
        """Return the keyword arguments of the quantity's function."""
        check_keys(self.entry.arguments, self.quantity.keys)
        return {
            parameter.name: self._convert_argument(parameter)
            for parameter in self.quantity.parameters
        }

    def select_part(self, result: Any) -> Any:
        """Return the part of the function's `result` that the index keys select, as a value."""
        indices = [self._get_index(key, result) for key in self.quantity.index_keys]
        if isinstance(result, frozenset) and any(index is not None for index in indices):
            samples = sorted(self.system.universe)
            result = [[(x, y) in result for y in samples] for x in samples]
        return _index_value(_normalize_result(self.quantity, result, self.system), indices)

    def get_sample(self, key: str = "sample") -> int:
        """Return the index of the sample under `key`."""
        return parse_sample(self._get_required(key), len(self.system.universe))

    def get_feature(self, key: str = "feature") -> int:
        """Return the index of the feature under `key`."""
        return self._find_feature(format_printed(self._get_required(key)))

    def get_subset(self, key: str = "subset") -> frozenset[int]:
        """Return the indices of the features under `key`."""
        return frozenset(map(self._find_feature, parse_names(self._get_required(key))))

    def _convert_argument(self, parameter: QuantityParameter) -> Any:
        name, kind, key, default = parameter
        system = self.system
        if kind is ArgumentKind.CONTEXT:
            return self._get_context(name)
        if key not in self.entry.arguments:
            if kind is ArgumentKind.SAMPLE_SET:
                return self._get_default_set(parameter)
            # The beta of vpnrs is not the option of that name, which belongs to mifs.
            if name in PARAMETER_SPECS and (
                name != "beta" or default is not inspect.Parameter.empty
            ):
                return to_fraction(system.parameters.get_value(name))
            if default is not inspect.Parameter.empty:
                return default
        argument = self._get_required(key)
        match kind:
            case ArgumentKind.SAMPLE:
                return self.get_sample(key)
            case ArgumentKind.FEATURE:
                return self.get_feature(key)
            case ArgumentKind.SUBSET:
                return self.get_subset(key)
            case ArgumentKind.VARIABLES:
                return self.get_variables(argument)
            case ArgumentKind.GRANULES:
                return system.granules(self.get_subset(key))
            case ArgumentKind.FUZZY_GRANULES:
                return fnsije.fuzzy_granules(system, self.get_subset(key))
            case ArgumentKind.FUZZY_GRANULE:
                return fnsije.fuzzy_granules(system, self.get_subset())[self.get_sample(key)]
            case ArgumentKind.PARTITION:
                return self._get_partition(argument)
            case ArgumentKind.CLASS | ArgumentKind.SAMPLE_SET:
                return self._get_sample_set(argument)
            case ArgumentKind.FUZZY_CLASS:
                return fnsije.fuzzy_decision(system)[self._find_class(argument)]
            case ArgumentKind.FUNCTION:
                return self._get_function(argument, default)
            case ArgumentKind.NUMBERS:
                return [self._get_number(item) for item in parse_list(argument)]
            case ArgumentKind.INTEGER:
                number = self._get_number(argument)
                if number % 1:
                    raise InputError(f"{key} must be an integer", kind=ErrorKind.INVALID_DATA)
                return int(number)
            case _:
                return self._get_number(argument)

    def _get_context(self, name: str) -> Any:
        if name == "search":
            return self._make_search()
        return (
            self.entry.settings.method if name == "method" else _CONTEXT_GETTERS[name](self.system)
        )

    def _get_required(self, key: str) -> Any:
        if key not in self.entry.arguments:
            raise InputError(
                f"add the key {key}; {self.quantity.name} takes {', '.join(self.quantity.keys)}",
                kind=ErrorKind.INVALID_DATA,
            )
        return self.entry.arguments[key]

    def _get_default_set(self, parameter: QuantityParameter) -> Samples:
        """Return the granule that stands for the first set of samples, if that has no key."""
        first = next(p for p in self.quantity.parameters if p.kind is ArgumentKind.SAMPLE_SET)
        if parameter is not first or "sample" not in self.entry.arguments:
            self._get_required(parameter.key)
        granule = self.system.granule(self.get_sample(), self.get_subset())
        # The leave-one-out functions take the granule without its own sample.
        return granule - {self.get_sample()} if parameter.name == "neighbors" else granule

    def _find_feature(self, name: str) -> int:
        names = self.system.table.names
        if name not in names:
            raise make_unknown_name_error("feature", name, names)
        return names.index(name)

    def _find_class(self, name: Any) -> int:
        class_names = self.system.table.class_names
        if name not in class_names:
            raise make_unknown_name_error("class", format_printed(name), class_names)
        return class_names.index(name)

    def get_variables(self, argument: Any) -> frozenset[int | nsuncmi.Decision]:
        """Return the features that `argument` names, and `CLASS` for the class column."""
        target = self.system.table.target
        return frozenset(
            nsuncmi.CLASS if name == target else self._find_feature(name)
            for name in parse_names(argument)
        )

    def _get_partition(self, argument: Any) -> list[Samples]:
        variables = self.get_variables(argument)
        blocks = bonje.partition(self.system, [v for v in variables if isinstance(v, int)])
        if nsuncmi.CLASS not in variables:
            return blocks
        return [X & D for X in blocks for D in self.system.classes if X & D]

    def _get_sample_set(self, argument: Any) -> Samples:
        """Return a class by its name, an earlier value, or the samples that `argument` lists."""
        if isinstance(argument, dict):
            samples: Samples = self._get_reference(argument, frozenset, "a set of samples")
            return samples
        is_class_name = isinstance(argument, str) and (
            argument in self.system.table.class_names or not argument.startswith("{")
        )
        if is_class_name:
            return self.system.classes[self._find_class(argument)]
        return parse_samples(argument, len(self.system.universe))

    def _get_number(self, argument: Any) -> Fraction:
        if isinstance(argument, dict):
            return Fraction(self._get_reference(argument, int | float | Fraction, "a number"))
        return Fraction(parse_number(argument))

    def _get_reference(self, argument: Mapping[str, Any], value_type: Any, noun: str) -> Any:
        check_keys(argument, ["value"])
        value = self._get_named_value(format_printed(argument.get("value", "")))
        if not isinstance(value, value_type):
            raise InputError(f"{argument['value']} is not {noun}", kind=ErrorKind.INVALID_DATA)
        return value

    def _get_function(self, argument: Any, default: Callable[..., Any]) -> Callable[..., Any]:
        """Return the function `argument`, which must have the parameters of `default`."""
        quantity = find_quantity(format_printed(argument))
        if inspect.signature(quantity.function).parameters != inspect.signature(default).parameters:
            raise InputError(
                f"{quantity.name} does not take the same arguments as {default.__name__}",
                kind=ErrorKind.INVALID_DATA,
            )
        return quantity.function

    def _get_index(self, key: str, result: Any) -> int | None:
        """Return the index that `key` selects in `result`, or None if the entry lacks `key`."""
        if key not in self.entry.arguments:
            return None
        argument = self.entry.arguments[key]
        if key.endswith("sample"):
            return self.get_sample(key)
        if key.endswith("class"):
            return self._find_class(argument)
        check_keys([format_printed(argument)], result, key)
        return list(result).index(argument)


def _normalize_result(quantity: Quantity, result: Any, system: NeighborhoodSystem) -> Any:
    """Return `result` with lists in place of its mappings and tuples."""
    if quantity.return_annotation == "list[Samples]":
        return frozenset(result)
    absent_value = Fraction(0) if "Fuzzy" in quantity.return_annotation else None

    def normalize_part(part: Any) -> Any:
        if isinstance(part, Mapping):
            has_terms = any(isinstance(key, str) for key in part)
            keys = part if has_terms else sorted(system.universe)
            return [normalize_part(part.get(key, absent_value)) for key in keys]
        return list(map(normalize_part, part)) if isinstance(part, list | tuple) else part

    return normalize_part(result)


def _index_value(value: Any, indices: list[int | None]) -> Any:
    """Index the nested lists of `value`. None keeps a whole axis."""
    if all(index is None for index in indices):
        return value
    index, *remaining_indices = indices
    if index is None:
        return [_index_value(item, remaining_indices) for item in value]
    return _index_value(value[index], remaining_indices)
