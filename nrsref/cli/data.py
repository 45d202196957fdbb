"""The DATA argument and the reading options, which the commands share."""

import argparse
import sys
from typing import Any

from nrsref.domains import BooleanDomain, ChoiceDomain
from nrsref.messages import format_flag, to_command_line
from nrsref.parameters import ParameterSpec
from nrsref.readers import READING_OPTION_SPECS, load, summarize_table
from nrsref.readers.options import RepeatableDomain
from nrsref.table import DecisionTable
from nrsref.text import escape_control_characters


def add_data_arguments(
    parser: argparse.ArgumentParser, *, optional: bool = False, many: bool = False
) -> None:
    """Add DATA and every reading option to `parser`.

    `args.data` is a list if `many` is true, and may be None or empty if `optional` is true.
    """
    nargs: str | None = "?" if optional else None
    if many:
        nargs = "*" if optional else "+"
    parser.add_argument(
        "data",
        metavar="DATA",
        nargs=nargs,
        help="a file, - for standard input, or a bundled table (`nrsref info` lists them)",
    )
    group = parser.add_argument_group(
        "reading the table",
        "COL is a name, or a column number from 1. COLS is a list such as age,3,10-20,probe_*",
    )
    for name, spec in READING_OPTION_SPECS.items():
        group.add_argument(
            format_flag(name), default=None, help=spec.help, **_make_argument_settings(spec)
        )


def get_reading_options(args: argparse.Namespace) -> dict[str, Any]:
    """Return the reading options that are set in `args`, as keywords for `load`."""
    options = {name: getattr(args, name) for name in READING_OPTION_SPECS}
    return {name: value for name, value in options.items() if value is not None}


def read_table(args: argparse.Namespace, source: str | None = None) -> DecisionTable:
    """Load `source`, by default `args.data`, and print its summary and notes to standard error."""
    table = load(args.data if source is None else source, **get_reading_options(args))
    print(summarize_table(table), *format_notes(table), sep="\n", file=sys.stderr)
    return table


def format_notes(table: DecisionTable) -> list[str]:
    """Return a line for each of the notes of `table`, in the syntax of the command line."""
    return [f"note: {escape_control_characters(to_command_line(note))}" for note in table.notes]


def _make_argument_settings(spec: ParameterSpec) -> dict[str, Any]:
    """Return the keywords of `add_argument` that depend on the domain of `spec`."""
    match spec.domain:
        case BooleanDomain():
            # An option that is inferred by default also needs its --no- form.
            is_inferred = spec.default is None
            return {"action": argparse.BooleanOptionalAction if is_inferred else "store_true"}
        case ChoiceDomain(choices):
            return {"choices": choices}
        case RepeatableDomain():
            return {"action": "append", "metavar": spec.metavar}
        case _:
            return {"metavar": spec.metavar}
