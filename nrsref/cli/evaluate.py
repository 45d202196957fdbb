"""`nrsref evaluate`: the held-out accuracy of a selection."""

import argparse

from nrsref.cli.data import add_data_arguments, read_table
from nrsref.cli.experiment import (
    add_experiment_arguments,
    format_json,
    get_experiment_options,
    get_terminal_width,
    print_lines,
    print_notes,
)
from nrsref.cli.options import add_search_arguments
from nrsref.cli.progress import show_progress
from nrsref.evaluation.cross_validation import evaluate
from nrsref.evaluation.idle_cores import use_idle_cores
from nrsref.evaluation.reports.tables import describe_evaluation, make_evaluation_table
from nrsref.rendering import render_text


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_search_arguments(parser)
    add_experiment_arguments(parser, without=("max_rows",))
    add_data_arguments(parser)


def run(args: argparse.Namespace) -> int:
    table = read_table(args)
    with show_progress() as progress, use_idle_cores():
        evaluation = evaluate(table, progress=progress, **get_experiment_options(args))
    print_notes(evaluation.notes)
    if args.json:
        print(format_json(evaluation.to_dict()), end="")
        return 0

    print(render_text([make_evaluation_table(evaluation)], get_terminal_width()))
    print_lines(describe_evaluation(evaluation))
    return 0
