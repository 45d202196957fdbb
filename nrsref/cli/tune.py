"""`nrsref tune`: a grid search that recommends a setting."""

import argparse
import shlex

from nrsref.api import format_select_arguments
from nrsref.cli.data import add_data_arguments, get_reading_options, read_table
from nrsref.cli.experiment import (
    add_experiment_arguments,
    check_output_paths,
    format_json,
    get_experiment_options,
    get_terminal_width,
    print_lines,
    print_notes,
)
from nrsref.cli.options import add_search_arguments
from nrsref.cli.output import add_force_argument
from nrsref.cli.progress import show_progress
from nrsref.evaluation.config import DEFAULT_TUNING_FOLD_COUNT
from nrsref.evaluation.idle_cores import use_idle_cores
from nrsref.evaluation.reports.plots import check_plot_path, plot_tuning
from nrsref.evaluation.reports.tables import OPTIMISTIC_WARNING
from nrsref.evaluation.reports.tuning_charts import describe_recommendation, render_tuning_chart
from nrsref.evaluation.tuning import tune
from nrsref.readers import format_load_arguments, format_path_argument
from nrsref.selection import Result

_SELECTION_BIAS_NOTE = (
    "The best of many settings scores a little too well. `nrsref evaluate` with the same grid "
    "measures the tuning too."
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--plot", metavar="FILE", help="save the chart as .png, .svg or .pdf")
    add_force_argument(parser)
    add_search_arguments(parser)
    add_experiment_arguments(
        parser,
        default_fold_count=DEFAULT_TUNING_FOLD_COUNT,
        without=("repeats", "noise", "inner_folds"),
    )
    add_data_arguments(parser)


def run(args: argparse.Namespace) -> int:
    if args.plot:
        check_plot_path(args.plot)
        check_output_paths([args.plot], [args.data], args.force)
    table = read_table(args)
    with show_progress() as progress, use_idle_cores():
        tuning = tune(table, progress=progress, **get_experiment_options(args))

    print_notes(tuning.notes)
    if len(tuning.trials) > 1:
        print_notes([_SELECTION_BIAS_NOTE])
    if args.json:
        print(format_json(tuning.to_dict()), end="")
    else:
        print(render_tuning_chart(tuning, get_terminal_width()))
        if tuning.optimistic:
            print(OPTIMISTIC_WARNING)
        print_lines(describe_recommendation(tuning))
        if tuning.result.selected:
            print_lines([_format_select_command(tuning.result, args)])
    if args.plot:
        plot_tuning(tuning, args.plot)
    return 0


def _format_select_command(result: Result, args: argparse.Namespace) -> str:
    """Return the command that gives `result`."""
    arguments = [
        *format_select_arguments(result.method, result.parameters),
        *format_load_arguments(get_reading_options(args)),
    ]
    return shlex.join(["nrsref", "select", format_path_argument(args.data), *arguments])
