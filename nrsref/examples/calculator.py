"""`ExampleCalculator`: the values of an example under one set of conventions."""

from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, cast

from nrsref.errors import ErrorKind, InputError
from nrsref.examples.arguments import EntryArguments
from nrsref.examples.conventions import PaperConventions
from nrsref.examples.expressions import evaluate_expression
from nrsref.examples.interception import get_interceptable
from nrsref.examples.loading import check_keys, make_unknown_name_error
from nrsref.examples.model import ExampleValue, WorkedExample
from nrsref.examples.printed import format_printed, merge_printed
from nrsref.examples.quantities import EXPRESSION
from nrsref.examples.settings import ExampleSettings
from nrsref.examples.systems import SystemOverrides, make_system
from nrsref.reference import NeighborhoodSystem
from nrsref.reference.logarithms import BASE_OVERRIDE
from nrsref.selection import Search

UNDEFINED = "undefined"
"""The value of a quantity that divides by 0 or takes its logarithm, as on an empty granule."""

# These functions try every subset of the features.
_EXPONENTIAL_QUANTITIES = frozenset(
    f"nsuncmi.{name}"
    for name in (
        "is_weakly_relevant",
        "is_irrelevant",
        "is_redundant",
        "is_relevant",
        "are_redundant",
        "are_interactive",
    )
)
_MAX_EXPONENTIAL_PAIR_COUNT = 500_000


@dataclass
class ValueOverrides:
    """Printed values that replace computed ones, in systems by granulation key, and by name."""

    systems: dict[Hashable, SystemOverrides] = field(default_factory=dict)
    named_values: dict[str, Any] = field(default_factory=dict)


class ExampleCalculator:
    """Computes the entries of `example` with the reference engine, and caches the results.

    With `overrides`, the calls between the reference's functions can also be intercepted.
    """

    def __init__(
        self,
        example: WorkedExample,
        conventions: PaperConventions,
        overrides: ValueOverrides | None = None,
    ) -> None:
        self.example = example
        self.conventions = conventions
        self._overrides = overrides
        self._values: dict[ExampleValue, Any] = {}
        self._verdicts: dict[ExampleValue, bool] = {}
        self._systems: dict[Hashable, NeighborhoodSystem] = {}
        self._distance_caches: dict[Hashable, dict[Hashable, Any]] = {}

    def vary(self, **changes: Any) -> ExampleCalculator:
        """Return a calculator with other conventions, which shares the work of this one."""
        other = ExampleCalculator(self.example, replace(self.conventions, **changes))
        other._systems = self._systems
        other._distance_caches = self._distance_caches
        return other

    def compute_value(self, entry: ExampleValue) -> Any:
        """Return the value of `entry`, or `UNDEFINED`. Raise `InputError` if it is malformed."""
        if entry not in self._values:
            try:
                self._values[entry] = self._evaluate_entry(entry)
            except InputError:
                raise
            except ArithmeticError, ValueError:
                self._values[entry] = UNDEFINED
        return self._values[entry]

    def merge_printed(self, entry: ExampleValue, slack: int = 1) -> Any:
        """Return the value of `entry`, with the printed parts where they differ."""
        sample_count = len(self.get_system(entry.settings).universe)
        return merge_printed(entry.printed, self.compute_value(entry), sample_count, slack)

    def agrees(self, entry: ExampleValue) -> bool:
        """Return whether the printed value of `entry` is the computed one."""
        if entry not in self._verdicts:
            self._verdicts[entry] = self.merge_printed(entry) == self.compute_value(entry)
        return self._verdicts[entry]

    def get_system(self, settings: ExampleSettings) -> NeighborhoodSystem:
        """Return the system of `settings` under the conventions."""
        key = (settings, *(v for k, v in vars(self.conventions).items() if k != "log_base"))
        if key not in self._systems:
            self._systems[key] = self._make_system(settings)
        return self._systems[key]

    def get_arguments(self, entry: ExampleValue) -> EntryArguments:
        """Return the keys of `entry`, resolved against its system."""
        return EntryArguments(
            entry,
            self.get_system(entry.settings),
            partial(self.get_named_value, entry),
            partial(self.make_search, entry.settings),
        )

    def get_named_value(self, entry: ExampleValue, name: str) -> Any:
        """Return the value that `name` has in `entry`: an earlier one, or U for the universe."""
        if self._overrides and name in self._overrides.named_values:
            return self._overrides.named_values[name]
        earlier_entries = {e.name: e for e in self.example.values[: entry.number - 1] if e.name}
        if name in earlier_entries:
            value = self.compute_value(earlier_entries[name])
            if value is UNDEFINED:
                raise ArithmeticError
            return value
        if name == "U":
            return self.get_system(entry.settings).universe
        raise make_unknown_name_error("name", name, ["U", *earlier_entries])

    def make_search(self, settings: ExampleSettings) -> Search:
        """Return the search of `settings` under the conventions. A ranking has every feature."""
        method = settings.method
        parameters = settings.parameters
        if not (method.strategy.stops_by_itself or parameters.max_features):
            parameters = replace(parameters, max_features=self.example.table.n_features)

        def get_search_system(table: Any, features: Any, **options: Any) -> NeighborhoodSystem:
            if features is None:
                return self.get_system(settings)
            return self._make_system(settings, features)

        granulation = replace(method.granulation, reference=cast(Any, get_search_system))
        method = replace(method, granulation=granulation)
        return Search(self.example.table, method, parameters, engine="reference")

    def _make_system(self, settings: ExampleSettings, features: Any = None) -> NeighborhoodSystem:
        key = settings.granulation_key if self._overrides else None
        overrides = self._overrides.systems.get(key) if self._overrides else None
        return make_system(
            self.example.table,
            settings.method.granulation,
            settings.parameters,
            self.conventions,
            overrides or SystemOverrides(),
            self._distance_caches.setdefault(key, {}),
            features,
        )

    def _evaluate_entry(self, entry: ExampleValue) -> Any:
        if entry.quantity == EXPRESSION:
            check_keys(entry.arguments, [EXPRESSION])
            text = format_printed(entry.arguments.get(EXPRESSION, ""))
            return evaluate_expression(text, partial(self.get_named_value, entry))

        arguments = self.get_arguments(entry)
        quantity = arguments.quantity
        _check_cost(quantity.name, arguments.system)
        keywords = arguments.bind_parameters()
        function = quantity.function
        if "self" in keywords:
            function = getattr(keywords.pop("self"), function.__name__)
        elif self._overrides:
            function = get_interceptable(function)
            keywords = {name: get_interceptable(value) for name, value in keywords.items()}
        # The logarithm in a critical value is part of a distribution, and not a choice of unit.
        base = None if quantity.name.startswith("filters.") else self.conventions.log_base
        with BASE_OVERRIDE.set(base):
            return arguments.select_part(function(**keywords))


def _check_cost(quantity_name: str, system: NeighborhoodSystem) -> None:
    feature_count = system.table.n_features
    if quantity_name not in _EXPONENTIAL_QUANTITIES:
        return
    if 2**feature_count * len(system.universe) ** 2 > _MAX_EXPONENTIAL_PAIR_COUNT:
        raise InputError(
            f"{quantity_name} tries all 2^{feature_count} subsets, which is too slow on "
            f"{len(system.universe)} samples; use fewer columns or rows",
            kind=ErrorKind.LIMIT_EXCEEDED,
        )
