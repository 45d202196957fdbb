"""`ExampleSettings`: the method and the options under which an example's values are computed."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from nrsref.methods import Method
from nrsref.methods.gini import NRS
from nrsref.parameters import PARAMETER_SPECS, Parameters
from nrsref.selection import Search
from nrsref.table import DecisionTable

PLAIN_METHOD = NRS
"""Applies if no method is named. It has the papers' ball, and overrides no default."""

_PART_OPTIONS = ("granulation", "search")


@dataclass(frozen=True, eq=False)
class ExampleSettings:
    """A method with its parts replaced as the options request, and a value for every option."""

    method: Method
    parameters: Parameters

    @property
    def granulation_key(self) -> tuple[object, ...]:
        """A key that is equal for settings with the same granules."""
        granulation = self.method.granulation
        names = ("scale", "missing", *granulation.options, *granulation.parameters)
        return (granulation, *map(self.parameters.get_value, names))


def filter_options(method: Method, options: Mapping[str, Any]) -> dict[str, Any]:
    """Return `options` without the built-in ones that `method` does not take."""
    names = method.get_option_names(**options)
    return {
        name: value
        for name, value in options.items()
        if name in names or name not in PARAMETER_SPECS
    }


def make_settings(
    table: DecisionTable, method: Method, options: Mapping[str, Any]
) -> ExampleSettings:
    """Validate `options`, and fill in the defaults of `method`.

    An option that `method` does not take is kept, because another paper's function may read it.
    """
    accepted_options = filter_options(method, options)
    parameters = method.make_parameters(**accepted_options)
    if parameters.is_radius_automatic:
        parameters = Search(table, method, parameters).parameters
    changes: dict[str, Any] = {k: v for k, v in options.items() if k not in accepted_options}
    changes |= dict.fromkeys(_PART_OPTIONS)
    return ExampleSettings(
        method.replace_parts(parameters.granulation, parameters.search),
        replace(parameters, **changes),
    )
