"""`nrsref noise`: the held-out accuracy at increasing levels of Gaussian noise."""

import argparse

from nrsref.cli.data import add_data_arguments, read_table
from nrsref.cli.experiment import (
    add_experiment_arguments,
    check_output_paths,
    format_json,
    get_experiment_options,
    get_terminal_width,
    print_notes,
)
from nrsref.cli.options import add_search_arguments
from nrsref.cli.output import add_force_argument
from nrsref.cli.progress import show_progress
from nrsref.evaluation.idle_cores import use_idle_cores
from nrsref.evaluation.reports.plots import check_plot_path, plot_noise
from nrsref.evaluation.reports.tables import describe_overlap, make_noise_table
from nrsref.evaluation.robustness import DEFAULT_NOISE_LEVELS, noise_sweep, serialize_noise_sweep
from nrsref.rendering import render_text


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--levels",
        metavar="GRID",
        default=",".join(f"{level:g}" for level in DEFAULT_NOISE_LEVELS),
        help="standard deviations, as fractions of each feature's range (default: %(default)s)",
    )
    parser.add_argument("--plot", metavar="FILE", help="save the curves as .png, .svg or .pdf")
    add_force_argument(parser)
    add_search_arguments(parser)
    add_experiment_arguments(parser, without=("noise", "optimistic", "max_rows"))
    add_data_arguments(parser)


def run(args: argparse.Namespace) -> int:
    if args.plot:
        check_plot_path(args.plot)
        check_output_paths([args.plot], [args.data], args.force)
    table = read_table(args)
    options = get_experiment_options(args)
    with show_progress() as progress, use_idle_cores():
        sweep = noise_sweep(table, levels=args.levels, progress=progress, **options)

    print_notes(sweep.notes)
    if args.json:
        print(format_json(serialize_noise_sweep(sweep)), end="")
    else:
        print(render_text([make_noise_table(sweep)], get_terminal_width()))
        print(describe_overlap(sweep))
    if args.plot:
        plot_noise(sweep, args.plot)
    return 0
