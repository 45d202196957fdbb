"""Feature selection with neighborhood rough sets.

>>> import nrsref
>>> nrsref.select(nrsref.load("wine"), "nrs", radius=0.15).selected
(12, 9, 6, 4, 10, 0)
"""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from nrsref.api import select
    from nrsref.errors import Cancelled, ErrorKind, InputError
    from nrsref.methods import METHODS, granulation, measure, parameter
    from nrsref.readers import load
    from nrsref.reducts_api import find_core, find_reducts
    from nrsref.selection import Result
    from nrsref.table import DecisionTable

__all__ = [
    "METHODS",
    "Cancelled",
    "DecisionTable",
    "ErrorKind",
    "InputError",
    "Result",
    "find_core",
    "find_reducts",
    "granulation",
    "load",
    "measure",
    "parameter",
    "select",
]

# Names are imported on first use, so that the command line starts quickly and extras stay optional.
_DEFINING_MODULES = {
    "METHODS": "methods",
    "Cancelled": "errors",
    "DecisionTable": "table",
    "ErrorKind": "errors",
    "InputError": "errors",
    "Result": "selection",
    "find_core": "reducts_api",
    "find_reducts": "reducts_api",
    "granulation": "methods",
    "load": "readers",
    "measure": "methods",
    "parameter": "methods",
    "select": "api",
}
_SUBMODULES = (
    "api",
    "evaluation",
    "examples",
    "oracle",
    "reducts",
    "reference",
    "sklearn",
    "statistics",
    "strategies",
)


def __getattr__(name: str) -> Any:
    if name in _DEFINING_MODULES:
        return getattr(importlib.import_module(f"nrsref.{_DEFINING_MODULES[name]}"), name)
    if name in _SUBMODULES:
        return importlib.import_module(f"nrsref.{name}")
    raise AttributeError(f"module 'nrsref' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
