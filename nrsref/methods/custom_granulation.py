"""The `granulation` decorator, which turns a user's function into a granulation."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from nrsref.methods.granulation_forms import (
    CustomFastSystem,
    CustomReferenceSystem,
    GranulationForms,
)
from nrsref.methods.granulations import Granulation
from nrsref.methods.user_functions import (
    ParameterDeclarations,
    UserFunction,
    get_summary,
    list_argument_names,
    make_parameter_specs,
)

_BUILTIN_OPTIONS = ("radius", "metric", "neighbors")


def granulation(
    *,
    fuzzy: bool = False,
    fast: Callable[..., Any] | None = None,
    parameters: ParameterDeclarations | None = None,
    shrinks: bool = False,
    name: str | None = None,
) -> Callable[[Callable[..., Any]], Granulation]:
    """Return a decorator that turns a function of a table and a subset into a granulation.

    The function takes a `ScaledTable` and a non-empty tuple of ascending feature indices. It
    returns a mapping from each sample to the set of its neighbors, which includes the sample. An
    argument named `radius`, `metric` or `neighbors` receives that option. The first line of the
    docstring is displayed as the description.

    Parameters
    ----------
    fuzzy : bool
        Whether each granule is instead a mapping from samples to memberships from 0 to 1.
    fast : callable, optional
        The numpy form. It takes the table, the subset and an array of sample indices, followed by
        the same options. It returns shape (row_count, sample_count): booleans, or memberships if
        `fuzzy`. Without it, a table may have at most 2,000 samples.
    parameters : mapping, optional
        By name, a default value or the result of `nrsref.parameter`. Each becomes an option of
        the method, and a keyword argument of both forms.
    shrinks : bool
        Whether adding a feature never raises a membership. A search for reducts can then prune.
    name : str, optional
        The name in traces and printed commands. The default is the import path `module:name`.

    Returns
    -------
    callable
        The decorator, which returns a `Granulation`.

    Examples
    --------
    >>> import nrsref
    >>> @granulation()
    ... def find_in_box(table, subset, radius):
    ...     def is_near(x, y):
    ...         return all(table.gap(x, y, a) <= radius for a in subset)
    ...     return {x: {y for y in table.samples if is_near(x, y)} for x in table.samples}
    >>> nrsref.select(nrsref.load("iris"), "nrs", granulation=find_in_box, max_features=1).names
    ('petal_width',)
    """
    specs = make_parameter_specs(parameters)

    def make_granulation(function: Callable[..., Any]) -> Granulation:
        argument_names = list_argument_names(function)[2:]
        options = tuple(option for option in _BUILTIN_OPTIONS if option in argument_names)
        import_path = name or _get_import_path(function)

        def make_form(form: Callable[..., Any], title: str, *arguments: str) -> UserFunction:
            user_function = UserFunction(form, title, "granulation", (*options, *specs))
            user_function.check_signature(("table", "subset", *arguments))
            return user_function

        set_form = make_form(function, import_path)
        numpy_form = make_form(fast, f"the numpy form of {import_path}", "rows") if fast else None
        attributes = {"forms": GranulationForms(set_form, numpy_form, fuzzy)}
        return Granulation(
            name=import_path,
            description=get_summary(function, f"the samples that {import_path} gives"),
            reference=type("UserReferenceSystem", (CustomReferenceSystem,), attributes),
            fast=type("UserFastSystem", (CustomFastSystem,), attributes),
            options=options,
            parameters=specs,
            has_memberships=fuzzy,
            shrinks=shrinks,
        )

    return make_granulation


def _get_import_path(function: Callable[..., Any]) -> str:
    """Return the `module:name` under which another process finds the decorated `function`."""
    module_name = function.__module__
    if module_name == "__main__":
        module = sys.modules[module_name]
        script_path = getattr(module, "__file__", module_name)
        module_name = module.__spec__.name if module.__spec__ else Path(script_path).stem
    return f"{module_name}:{getattr(function, '__qualname__', type(function).__name__)}"
