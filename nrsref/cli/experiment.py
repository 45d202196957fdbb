"""The options and the output that evaluate, tune, stability, noise and compare share."""

import argparse
import json
import os
import shutil
import sys
from collections.abc import Collection, Iterable
from typing import Any

from nrsref.cli.options import get_search_options
from nrsref.cli.output import check_output_path
from nrsref.errors import ErrorKind, InputError
from nrsref.evaluation.classifiers import CLASSIFIER_NAMES, DEFAULT_CLASSIFIERS
from nrsref.evaluation.config import (
    CRITERION_TITLES,
    DEFAULT_CRITERION,
    DEFAULT_FOLD_COUNT,
    DEFAULT_TUNING_FOLD_COUNT,
)
from nrsref.evaluation.grids import OPTION_BY_GRID_NAME
from nrsref.evaluation.splits import MAX_TUNING_ROWS
from nrsref.messages import format_flag, to_command_line
from nrsref.text import escape_control_characters

# Each mapping holds the keywords of `add_argument`, by the Python keyword of the option.
_CROSS_VALIDATION_ARGUMENTS: dict[str, dict[str, Any]] = {
    "classifiers": {
        "metavar": "NAMES",
        "help": f"any of {', '.join(CLASSIFIER_NAMES)} (default: {','.join(DEFAULT_CLASSIFIERS)})",
    },
    "folds": {"metavar": "K", "type": int, "help": "stratified folds (default: %(default)s)"},
    "repeats": {
        "metavar": "N",
        "type": int,
        "help": "shuffle and split the rows this many times (default: 1)",
    },
    "seed": {"metavar": "N", "type": int, "help": "for folds, classifiers and noise (default: 0)"},
    "noise": {
        "metavar": "LEVEL",
        "type": float,
        "help": "Gaussian noise, as a fraction of each feature's range",
    },
    "optimistic": {
        "action": "store_true",
        "help": "also select on all rows first, as published tables often do",
    },
}
_TUNING_ARGUMENTS: dict[str, dict[str, Any]] = {
    **{
        grid_name: {"metavar": "GRID", "help": f"the values of {format_flag(option)} to try"}
        for grid_name, option in OPTION_BY_GRID_NAME.items()
    },
    "grid": {
        "metavar": "NAME=GRID",
        "action": "append",
        "help": "the values to try for any option or declared parameter; may be repeated",
    },
    "by": {
        "choices": CRITERION_TITLES,
        "help": f"what tuning maximizes (default: {DEFAULT_CRITERION})",
    },
    "inner_folds": {
        "metavar": "K",
        "type": int,
        "help": f"folds for tuning inside a fold (default: {DEFAULT_TUNING_FOLD_COUNT})",
    },
    "max_rows": {
        "metavar": "N",
        "type": int,
        "help": f"tune on a sample of this many rows (default: {MAX_TUNING_ROWS})",
    },
}
_WORKER_ARGUMENTS: dict[str, dict[str, Any]] = {
    "jobs": {
        "metavar": "N",
        "type": int,
        "help": "processes to use; -1 is one for each core (default: up to 4, for long work)",
    },
    "dask": {"metavar": "ADDRESS", "help": "run on the Dask cluster that has this scheduler"},
}
_GRID_HELP = (
    "GRID is a list such as 0.1,0.2,0.4, or FIRST:LAST:STEP such as 0.05:0.5:0.05. "
    "It replaces the method's own grid."
)


def add_experiment_arguments(
    parser: argparse.ArgumentParser,
    *,
    default_fold_count: int = DEFAULT_FOLD_COUNT,
    without: Collection[str] = (),
) -> None:
    """Add the options of an experiment to `parser`, except the Python keywords in `without`."""
    for title, description, arguments in (
        ("cross-validation", None, _CROSS_VALIDATION_ARGUMENTS),
        ("tuning", _GRID_HELP, _TUNING_ARGUMENTS),
        ("workers", None, _WORKER_ARGUMENTS),
    ):
        group = parser.add_argument_group(title, description)
        for name, settings in arguments.items():
            if name not in without:
                group.add_argument(format_flag(name), **settings)
    parser.set_defaults(folds=default_fold_count)
    parser.add_argument("--json", action="store_true", help="print the result as one JSON object")


def get_experiment_options(args: argparse.Namespace) -> dict[str, Any]:
    """Return the search and experiment options that are set in `args`, as keywords."""
    names = (*_CROSS_VALIDATION_ARGUMENTS, *_TUNING_ARGUMENTS, *_WORKER_ARGUMENTS)
    options = {name: value for name in names if (value := getattr(args, name, None)) is not None}
    if assignments := options.pop("grid", None):
        options["grids"] = _parse_grid_assignments(assignments)
    return get_search_options(args) | options


def _parse_grid_assignments(assignments: Iterable[str]) -> dict[str, str]:
    """Convert the values of `--grid` to the Python argument `grids`."""
    grids = {}
    for assignment in assignments:
        name, equals_sign, values = assignment.partition("=")
        option = name.strip().replace("-", "_")
        if not equals_sign or option in grids:
            raise InputError(
                f"--grid takes NAME=GRID, once for each name, as in threshold=0,0.01; not "
                f"{assignment!r}",
                kind=ErrorKind.INVALID_VALUE,
                parameter="grids",
            )
        grids[option] = values
    return grids


def check_output_paths(
    output_paths: Iterable[str], sources: Iterable[str], force: bool = False
) -> None:
    """Raise `InputError` unless all `output_paths` may be written. None may be among `sources`."""
    input_stats = []
    for source in sources:
        if source == "-":
            input_stats.append(os.fstat(0))
        elif os.path.exists(source):
            input_stats.append(os.stat(source))

    for path in output_paths:
        if os.path.isfile(path) and any(
            os.path.samestat(os.stat(path), input_stat) for input_stat in input_stats
        ):
            raise InputError(
                f"{path} is an input; write to another file", kind=ErrorKind.FILE_ACCESS
            )
        check_output_path(path, force)


def get_terminal_width() -> int:
    """Return the number of columns that a text report may use."""
    return shutil.get_terminal_size().columns


def format_json(data: dict[str, Any]) -> str:
    """Return `data` as one line of JSON. Its notes, if any, get their command-line spelling."""
    if "notes" in data:
        data = data | {"notes": [to_command_line(note) for note in data["notes"]]}
    return json.dumps(data, allow_nan=False) + "\n"


def print_lines(lines: Iterable[str]) -> None:
    """Print `lines` to standard output, escaped and not wrapped."""
    for line in lines:
        print(escape_control_characters(line))


def print_notes(notes: Iterable[str]) -> None:
    """Print `notes` to standard error."""
    for note in notes:
        print(f"note: {escape_control_characters(to_command_line(note))}", file=sys.stderr)
