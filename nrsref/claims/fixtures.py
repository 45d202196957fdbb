"""Access to the TOML files in `fixtures/claims`, and to the functions that they name."""

import importlib
import tomllib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import nrsref_fixtures

FIXTURE_DIRECTORY = Path(nrsref_fixtures.__file__).with_name("claims")


@cache
def load_fixture(name: str) -> dict[str, Any]:
    """Parse `name`.toml. The result is cached, so callers must not modify it."""
    with open(FIXTURE_DIRECTORY / f"{name}.toml", "rb") as file:
        return tomllib.load(file)


def import_function(dotted_name: str) -> Callable[..., Any]:
    """Return the function at `dotted_name`, which is relative to `nrsref.claims`."""
    module_name, _, function_name = dotted_name.rpartition(".")
    module = importlib.import_module(f"nrsref.claims.{module_name}")
    function: Callable[..., Any] = getattr(module, function_name)
    return function
