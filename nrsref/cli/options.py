"""The command-line options of a search, generated from the parameter specs."""

import argparse
from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any

from nrsref.decimals import format_shortest
from nrsref.domains import BooleanDomain, ChoiceDomain
from nrsref.errors import ErrorKind, InputError
from nrsref.messages import format_flag
from nrsref.methods import DEFAULT_METHOD, METHODS, find_method
from nrsref.methods.granulations import find_granulation
from nrsref.parameters import PARAMETER_SPECS, ParameterSpec
from nrsref.selection import ENGINES

# A declared parameter must not overwrite an attribute of the namespace, such as `data`.
_DEST_PREFIX = "custom."


def _is_overridden(name: str) -> bool:
    """Return whether some built-in method has its own default for the option `name`."""
    return any(name in method.defaults for method in METHODS.values())


def _make_argument_settings(name: str, spec: ParameterSpec) -> dict[str, Any]:
    """Return the keywords of `add_argument` for the option `name`."""
    if isinstance(spec.domain, BooleanDomain):
        # A --no- form is needed only if some method turns the option on.
        action = argparse.BooleanOptionalAction if _is_overridden(name) else "store_true"
        return {"action": action, "help": spec.help}

    settings: dict[str, Any] = {"help": spec.help, "metavar": spec.metavar}
    if _is_overridden(name):
        settings["help"] += " (default: set by the method)"
    elif isinstance(spec.default, float):
        settings["help"] += f" (default: {format_shortest(spec.default)})"
    elif spec.default is not None:
        settings["help"] += f" (default: {spec.default})"
    if isinstance(spec.domain, ChoiceDomain):
        settings["choices"] = spec.domain.choices
    else:
        settings["type"] = spec.domain.parse
    return settings


_ARGUMENT_SETTINGS: dict[str, dict[str, Any]] = {
    "method": {
        "metavar": "M",
        "help": f"{', '.join(METHODS)}, or module:name for your own (default: {DEFAULT_METHOD})",
    },
    **{name: _make_argument_settings(name, spec) for name, spec in PARAMETER_SPECS.items()},
    "engine": {"choices": ENGINES, "help": "both give the same result (default: fast)"},
    "patient": {"action": "store_true", "help": "let the reference engine run for hours"},
}


def add_search_arguments(parser: argparse.ArgumentParser, without: Collection[str] = ()) -> None:
    """Add the method and its options to `parser`, except the Python keywords in `without`."""
    group = parser.add_argument_group("the search")
    for name, settings in _ARGUMENT_SETTINGS.items():
        if name not in without:
            group.add_argument(format_flag(name), default=None, **settings)
    # The parser of `cli.main` calls this before it parses.
    parser.set_defaults(extend_parser=_add_custom_arguments)


def _add_custom_arguments(parser: argparse.ArgumentParser, arguments: Sequence[str]) -> None:
    """Add a flag to `parser` for each parameter of the plug-ins that `arguments` name."""
    specs = _find_custom_specs(arguments)
    group = parser.add_argument_group("your own parameters")
    for name, spec in specs.items():
        settings = _make_argument_settings(name, replace(spec, help=spec.help.replace("%", "%%")))
        if isinstance(spec.domain, BooleanDomain):
            settings["action"] = argparse.BooleanOptionalAction
        elif "type" in settings:
            settings["metavar"] = spec.metavar or name.upper()
        try:
            group.add_argument(format_flag(name), dest=_DEST_PREFIX + name, **settings)
        except argparse.ArgumentError as error:
            raise InputError(
                f"the parameter {name!r} would be {format_flag(name)}, which `{parser.prog}` "
                "already has; give the parameter another name",
                kind=ErrorKind.USER_CODE,
                parameter="parameters",
            ) from error


def _find_custom_specs(arguments: Sequence[str]) -> dict[str, ParameterSpec]:
    """Import each `module:name` that `arguments` give as a method or granulation."""
    scanner = argparse.ArgumentParser(add_help=False, exit_on_error=False)
    # `compare` takes lists, in which a method can have options, as in nrs+granulation=module:name.
    scanner.add_argument("--method", "--methods", action="append", default=[])
    scanner.add_argument("--granulation", action="append", default=[])
    try:
        values, _ = scanner.parse_known_args(arguments)
    except argparse.ArgumentError:
        return {}  # The command's own parser reports it.

    specs: dict[str, ParameterSpec] = {}
    granulation_names = values.granulation
    for item in ",".join(values.method).split(","):
        method_name, *settings = item.strip().split("+")
        if ":" in method_name and "=" not in method_name:
            specs |= find_method(method_name).parameter_specs
        pairs = (setting.partition("=") for setting in settings)
        granulation_names += [value for name, _, value in pairs if name == "granulation"]
    for granulation_name in granulation_names:
        if ":" in granulation_name:
            specs |= find_granulation(granulation_name).parameters
    return {name: spec for name, spec in specs.items() if name not in PARAMETER_SPECS}


def get_search_options(args: argparse.Namespace) -> dict[str, Any]:
    """Return the search options that are set in `args`, as keywords for `select`."""
    options = {name: getattr(args, name, None) for name in _ARGUMENT_SETTINGS}
    for dest, value in vars(args).items():
        if dest.startswith(_DEST_PREFIX):
            options[dest.removeprefix(_DEST_PREFIX)] = value
    return {name: value for name, value in options.items() if value is not None}
