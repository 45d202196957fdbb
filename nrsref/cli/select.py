"""`nrsref select`."""

import argparse
import json
import sys
from collections.abc import Iterator

from nrsref.api import format_select_arguments, select
from nrsref.cli.data import add_data_arguments, read_table
from nrsref.cli.options import add_search_arguments, get_search_options
from nrsref.cli.output import add_force_argument, check_output_path
from nrsref.cli.progress import show_progress
from nrsref.evaluation.idle_cores import use_idle_cores
from nrsref.messages import to_command_line
from nrsref.readers import check_output, write_reduced_table
from nrsref.rendering import render_text
from nrsref.selection import Result
from nrsref.text import escape_control_characters


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_search_arguments(parser)
    add_data_arguments(parser)
    parser.add_argument("--output", metavar="FILE", help="write the reduced table as CSV")
    add_force_argument(parser)
    parser.add_argument("--json", action="store_true", help="print the whole trace as JSON")


def run(args: argparse.Namespace) -> int:
    table = read_table(args)
    if args.output:
        check_output(table, args.output)
        check_output_path(args.output, args.force)
    with show_progress() as progress, use_idle_cores():
        result = select(table, progress=progress, **get_search_options(args))

    result_notes = [to_command_line(note) for note in result.notes]
    output_notes = []
    if args.output and not result.selected:
        output_notes.append(f"With no feature to keep, {args.output} was not written.")
    elif args.output:
        warning = write_reduced_table(table, result.selected, args.output)
        output_notes.append(f"Wrote {args.output}.")
        if warning:
            output_notes.append(to_command_line(warning))

    if args.json:
        print(json.dumps(result.to_dict() | {"notes": result_notes}))
    else:
        print("\n".join(map(escape_control_characters, _iter_report_lines(result))))
    sys.stdout.flush()
    for note in result_notes + output_notes:
        print(f"note: {escape_control_characters(note)}", file=sys.stderr)
    return 0


def _iter_report_lines(result: Result) -> Iterator[str]:
    method = result.method
    yield f"{method.name}: {method.title}; {method.better} is better"
    _flag, _name, *option_arguments = format_select_arguments(method, result.parameters)
    yield " ".join(option_arguments)
    if result.rounds:
        yield ""
        yield from render_text([result.make_step_table()]).splitlines()

    yield ""
    yield from result.describe_outcome()
