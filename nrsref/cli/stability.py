"""`nrsref stability`: the agreement between the selections of the training folds."""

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
from nrsref.evaluation.idle_cores import use_idle_cores
from nrsref.evaluation.reports.tables import describe_stability, make_votes_table
from nrsref.evaluation.robustness import serialize_stability, stability
from nrsref.rendering import render_text


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_search_arguments(parser)
    add_experiment_arguments(parser, without=("noise", "optimistic", "max_rows"))
    add_data_arguments(parser)


def run(args: argparse.Namespace) -> int:
    table = read_table(args)
    with show_progress() as progress, use_idle_cores():
        result = stability(table, progress=progress, **get_experiment_options(args))
    print_notes(result.notes)
    if args.json:
        print(format_json(serialize_stability(result)), end="")
        return 0

    blocks = [make_votes_table(result)] if result.votes else []
    print(render_text(blocks, get_terminal_width()))
    print_lines([describe_stability(result)])
    return 0
