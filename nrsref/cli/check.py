"""`nrsref check`: compare the set form of a measure or granulation with its numpy form."""

import argparse
import sys
from collections.abc import Iterator

from nrsref.cli.conform import make_number_parser, use_temporary_hypothesis_home
from nrsref.cli.progress import show_progress
from nrsref.decimals import format_shortest
from nrsref.messages import format_option
from nrsref.oracle.form_comparison import DEFAULT_TABLE_COUNT, FormDisagreement, compare_forms
from nrsref.rendering import make_table, render_text
from nrsref.scores import TOLERANCE
from nrsref.table import CellValue
from nrsref.text import escape_control_characters, format_count


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "plugin", metavar="MODULE:NAME", help="a measure or granulation, or a built-in method"
    )
    parser.add_argument(
        "other", nargs="?", metavar="OTHER", help="take the numpy form from this one instead"
    )
    parser.add_argument(
        "--examples",
        type=make_number_parser(1, int),
        default=DEFAULT_TABLE_COUNT,
        metavar="N",
        help="the number of tables (default: %(default)s)",
    )
    parser.add_argument(
        "--seed", type=make_number_parser(0, int), default=0, help="default: %(default)s"
    )
    parser.add_argument(
        "--tolerance",
        type=make_number_parser(0),
        default=TOLERANCE,
        metavar="T",
        help="on scores and memberships, relative and absolute (default: %(default)s)",
    )


def run(args: argparse.Namespace) -> int:
    with use_temporary_hypothesis_home(), show_progress() as progress:
        comparison = compare_forms(
            args.plugin,
            args.other,
            seed=args.seed,
            table_count=args.examples,
            tolerance=args.tolerance,
            progress=progress,
        )
    if comparison.disagreement:
        print("\n".join(map(escape_control_characters, _iter_lines(comparison.disagreement))))
        return 1
    print(f"The two forms agree on {format_count(comparison.agreement_count, 'table')}.")
    if errors := comparison.shared_errors:
        note = f"Both fail on {format_count(len(errors), 'other table')}. The first: {errors[0]}"
        print(f"note: {escape_control_characters(note)}", file=sys.stderr)
    return 0


def _iter_lines(disagreement: FormDisagreement) -> Iterator[str]:
    yield f"The two forms disagree on {disagreement.quantity}."
    yield f"  set form:   {disagreement.set_result}"
    yield f"  numpy form: {disagreement.numpy_result}"
    flags = [format_option(*item).command_line for item in disagreement.options.items()]
    yield f"The smallest table found, with {' '.join(flags) or 'the default options'}:"
    table = disagreement.table
    columns = [table.get_column(feature) for feature in range(table.n_features)]
    headers = ["sample", *(f"feature {feature}" for feature in range(len(columns))), "class"]
    rows = [
        [
            table.get_sample_name(row).removeprefix("x"),
            *(_format_cell(column[row]) for column in columns),
            table.class_names[label],
        ]
        for row, label in enumerate(table.labels)
    ]
    yield from render_text([make_table(headers, rows)]).splitlines()


def _format_cell(cell: CellValue) -> str:
    return format_shortest(cell) if isinstance(cell, float) else cell or "?"
