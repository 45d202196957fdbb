"""Opening a table, a golden vector, an example file or the tour, and running searches on it."""

import os
import shlex
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, NamedTuple

from nrsref.api import conclude, format_select_arguments, prepare
from nrsref.errors import ErrorKind, InputError
from nrsref.files import check_writable
from nrsref.messages import format_option
from nrsref.methods import DEFAULT_METHOD, find_method
from nrsref.parameters import PARAMETER_SPECS
from nrsref.progress import ActivityCallback
from nrsref.readers import format_load_arguments, format_path_argument, get_bundled_tables, load
from nrsref.table import DecisionTable
from nrsref.text import escape_control_characters
from nrsref.walkthrough.explainer import StepExplainer
from nrsref.walkthrough.history import SearchHistory, ValueCheck
from nrsref.walkthrough.tutorials import (
    EXAMPLE_TUTORIALS,
    GUIDED_EXAMPLES,
    Tutorial,
    apply_tutorial,
    example_file,
    tour,
)

OptionMapping = Mapping[str, Any]
"""Keyword arguments of `select` or of `load`."""

_STANDARD_INPUT = "-"


class SearchState(NamedTuple):
    """One search so far. `options` are the keywords of `select` that were requested."""

    history: SearchHistory
    explainer: StepExplainer
    options: OptionMapping


def merge_options(options: OptionMapping, changes: OptionMapping) -> dict[str, Any]:
    """Return `options` updated with the `changes` that are not None.

    An unchanged option is dropped if the resulting method does not take it.
    """
    changes = {name: value for name, value in changes.items() if value is not None}
    merged_options = {"method": DEFAULT_METHOD, **options, **changes}
    search_options = dict(merged_options)
    method = find_method(search_options.pop("method"))
    accepted_names = method.get_option_names(**search_options)
    return {
        name: value
        for name, value in merged_options.items()
        if name in changes or name in accepted_names or name not in PARAMETER_SPECS
    }


@dataclass(frozen=True)
class WalkthroughSource:
    """An opened table.

    Attributes
    ----------
    data : str
        The DATA argument: a path, the name of a bundled table, or "-".
    table : DecisionTable
    load_options : mapping
        The keywords with which it was loaded.
    options : mapping
        The keywords of `select` that come with a bundled table or a golden vector.
    tutorial : callable, optional
        It applies only to a search with exactly those `options`.
    is_tutorial_adaptive : bool
        Whether the tutorial also applies under another radius, and after an override.
    """

    data: str
    table: DecisionTable
    load_options: OptionMapping = field(default_factory=dict)
    options: OptionMapping = field(default_factory=dict)
    tutorial: Tutorial | None = None
    is_tutorial_adaptive: bool = False

    @property
    def name(self) -> str:
        """The name for titles."""
        return "standard input" if self.data == _STANDARD_INPUT else os.path.basename(self.data)

    def create_search(
        self, options: OptionMapping, progress: ActivityCallback | None = None
    ) -> SearchState:
        """Return a search with `options` that has no events yet."""
        search = prepare(self.table, progress=progress, **options)
        return SearchState(SearchHistory(search), StepExplainer(search), options)

    def resume_search(
        self, state: SearchState, progress: ActivityCallback | None = None
    ) -> Iterator[SearchState]:
        """Yield the state after each further event, and finally with the result and tutorial."""
        history = state.history
        search = history.search
        search.progress = progress
        for history in state.history.resume_search():
            yield state._replace(history=history)
        history = replace(history, result=conclude(search, history.events))
        if self.tutorial and self.matches_tutorial(history):
            history = apply_tutorial(history, state.explainer, self.tutorial)
        yield state._replace(history=history)

    def matches_tutorial(self, history: SearchHistory) -> bool:
        """Return whether there is a tutorial, and `history` is the search that it describes."""
        if self.tutorial is None or (history.overrides and not self.is_tutorial_adaptive):
            return False
        options = dict(self.options)
        method = find_method(options.pop("method"))
        search = history.search
        if self.is_tutorial_adaptive:
            options["radius"] = search.parameters.radius
        return search.method == method and search.parameters == method.make_parameters(**options)

    def format_commands(self, history: SearchHistory) -> list[str]:
        """Return the shell commands that repeat `history`. The last one repeats it exactly.

        `select` can neither open a vector or an example nor override a step: those need `explain`.
        """
        search = history.search
        arguments = [
            format_path_argument(self.data),
            *format_load_arguments(self.load_options),
            *format_select_arguments(search.method, search.parameters),
        ]
        overrides = [
            f"--take={step_number}={search.table.names[feature]}"
            for step_number, feature in history.overrides
        ]
        explain_command = _join_command(["nrsref", "explain", *arguments, *overrides])
        if is_vector_path(self.data) or is_example_path(self.data):
            return [explain_command]
        select_command = _join_command(["nrsref", "select", *arguments])
        if not overrides:
            return [select_command]
        return [f"{select_command}  # without your choices", explain_command]

    def check_output_path(self, path: str) -> None:
        """Raise `InputError` if `path` cannot be written, or is the table's own file."""
        if not path or "\0" in path:
            raise InputError(
                "give the name of a file", kind=ErrorKind.INVALID_VALUE, parameter="output"
            )
        check_writable(path)
        if os.path.exists(path) and os.path.exists(self.data) and os.path.samefile(path, self.data):
            raise InputError(
                f"{path} is the table itself; choose another name",
                kind=ErrorKind.FILE_ACCESS,
                parameter="output",
            )


def _join_command(arguments: Iterable[str]) -> str:
    return " ".join(map(_quote_argument, arguments))


def _quote_argument(argument: str) -> str:
    r"""Quote `argument` for a shell, with ANSI-C quoting if it holds control characters.

    >>> print(_quote_argument("a b"), _quote_argument("it's\n"))
    'a b' $'it\x27s\x0a'
    """
    if escape_control_characters(argument) == argument:
        return shlex.quote(argument)
    parts = []
    for character in argument:
        if character in "'\\" or escape_control_characters(character) != character:
            parts += [f"\\x{byte:02x}" for byte in os.fsencode(character)]
        else:
            parts.append(character)
    return f"$'{''.join(parts)}'"


def is_vector_path(data: str) -> bool:
    """Return whether the DATA argument `data` names a golden vector."""
    return data.lower().endswith(".json")


def is_example_path(data: str) -> bool:
    """Return whether the DATA argument `data` names an example file of `verify`."""
    return data.lower().endswith(".toml")


def open_source(
    data: str, load_options: OptionMapping, search_options: OptionMapping | None = None
) -> WalkthroughSource:
    """Open the file, bundled table, golden vector or example file `data`.

    A vector or an example imports only a method and a granulation that `search_options` request.
    """
    if is_vector_path(data) or is_example_path(data):
        return _open_case_source(data, load_options, search_options or {})
    if data in GUIDED_EXAMPLES and not os.path.isfile(data):
        guide = GUIDED_EXAMPLES[data]
        table = _load_bundled_table(guide.table_name, load_options)
        tutorial = None if load_options else guide.tutorial
        return WalkthroughSource(guide.table_name, table, load_options, guide.options, tutorial)
    table = load(data, **load_options)
    if os.path.isfile(data) or data not in get_bundled_tables():
        return WalkthroughSource(data, table, load_options)
    tutorial = None if load_options else EXAMPLE_TUTORIALS.get(data)
    return WalkthroughSource(
        data, table, load_options, get_bundled_tables()[data].options, tutorial
    )


def _open_case_source(
    path: str, load_options: OptionMapping, search_options: OptionMapping
) -> WalkthroughSource:
    """Open a golden vector or an example file, each of which holds a table and its options."""
    if load_options:
        name, value = next(iter(load_options.items()))
        option = format_option(name, value if isinstance(value, bool) else None)
        content = "a golden vector" if is_vector_path(path) else "an example file"
        raise InputError(
            t"{path} is {content}, which takes no {option}",
            kind=ErrorKind.INCOMPATIBLE_OPTIONS,
            parameter=name,
        )
    method = search_options.get("method")
    granulation = search_options.get("granulation")
    # These packages are imported only when needed, because they slow the start of a command.
    if is_vector_path(path):
        from nrsref.oracle import open_vector

        table, options = open_vector(path, method, granulation)
        return WalkthroughSource(path, table, options=options)
    from nrsref.examples import load_example, verify_example

    example = load_example(path, method, granulation)
    tutorial = None
    if any(entry.printed is not None for entry in example.values):
        checks = [
            ValueCheck(
                _format_quantity(value.entry.quantity, value.entry.label),
                value.printed,
                value.computed,
                value.agrees,
            )
            for value in verify_example(example).values
        ]
        tutorial = partial(example_file.iter_frames, checks)
    return WalkthroughSource(path, example.table, options=example.options, tutorial=tutorial)


def _format_quantity(quantity: str, label: str) -> str:
    return label if label.startswith(quantity) else f"{quantity}: {label}"


def open_tour() -> WalkthroughSource:
    """Open the tour."""
    table = _load_bundled_table(tour.TABLE_NAME, {})
    return WalkthroughSource(
        tour.TABLE_NAME, table, {}, tour.OPTIONS, tour.iter_frames, is_tutorial_adaptive=True
    )


def _load_bundled_table(name: str, load_options: OptionMapping) -> DecisionTable:
    """Load the bundled table `name`, even if a file in the current directory has that name."""
    return replace(load(str(get_bundled_tables()[name].path), **load_options), source=name)
