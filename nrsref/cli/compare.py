"""`nrsref compare`: methods and baselines over several tables, with rank tests."""

import argparse
import os
import sys
from pathlib import Path
from typing import Any

from nrsref.cli.data import add_data_arguments, format_notes, get_reading_options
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
from nrsref.errors import ErrorKind, InputError
from nrsref.evaluation.arguments import parse_list
from nrsref.evaluation.cache import get_default_cache_directory
from nrsref.evaluation.comparison_result import ComparisonResult
from nrsref.evaluation.config import DEFAULT_FOLD_COUNT
from nrsref.evaluation.experiment import ExperimentPlan, load_experiment
from nrsref.evaluation.idle_cores import use_idle_cores
from nrsref.evaluation.rankers import RANKERS
from nrsref.evaluation.reports.comparison_report import (
    DATA_FILE_NAME,
    FIGURE_DIRECTORY_NAME,
    FILE_NAME_BY_FORMAT,
    RECORD_FILE_NAME,
    ComparisonReport,
    load_comparison,
)
from nrsref.evaluation.reports.comparison_tables import draw_rank_chart, make_summary_tables
from nrsref.evaluation.reports.plots import check_plot_path, require_matplotlib
from nrsref.evaluation.reports.section_figures import make_rank_figure
from nrsref.evaluation.scoring import METRIC_TITLES
from nrsref.evaluation.specs import DEFAULT_BASELINES, DEFAULT_METHODS
from nrsref.files import StrPath, atomic_write, check_writable
from nrsref.messages import format_flag
from nrsref.readers import summarize_table
from nrsref.rendering import Block, render_csv, render_latex, render_markdown, render_text
from nrsref.statistics.significance import DEFAULT_LEVEL
from nrsref.text import format_count

_REPORT_OPTIONS = ("rank_by", "level", "metrics", "control")
_LIST_OPTIONS = ("methods", "baselines", "metrics")
_FORMAT_BY_SUFFIX = {
    ".txt": "text",
    ".csv": "csv",
    ".md": "markdown",
    ".tex": "latex",
    ".json": "json",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--methods",
        "--method",
        metavar="NAMES",
        action="append",
        help="a list, in which a method can have its own options, as in hangi,hangi+ties=relevance "
        f"(default: {','.join(DEFAULT_METHODS)})",
    )
    parser.add_argument(
        "--baselines",
        metavar="NAMES",
        action="append",
        help=f"all (every feature), none, or, at the first method's size, {', '.join(RANKERS)} "
        f"or a ranking method (default: {','.join(DEFAULT_BASELINES)})",
    )
    parser.add_argument(
        "--folds", metavar="K", type=int, help=f"stratified folds (default: {DEFAULT_FOLD_COUNT})"
    )
    _add_report_arguments(parser.add_argument_group("the report"))
    _add_file_arguments(
        parser.add_argument_group(
            "experiment files",
            "In place of tables, DATA may be an experiment FILE.toml, whose keys the flags "
            "override, or a saved comparison FILE.json, which is rendered again.",
        )
    )
    _add_output_arguments(parser)
    add_search_arguments(parser, without=("method",))
    add_experiment_arguments(parser, without=("folds", "max_rows"))
    # Only a flag that was given may override an experiment file.
    parser.set_defaults(folds=None, optimistic=None)
    add_data_arguments(parser, many=True)


def _add_report_arguments(group: Any) -> None:
    group.add_argument(
        "--output-directory",
        metavar="DIR",
        help="write the whole experiment section there, as LaTeX, Markdown and CSV with figures",
    )
    group.add_argument(
        "--details",
        action="store_true",
        help="compute the curves and the subsets on all rows, as --output-directory does",
    )
    group.add_argument(
        "--curve-radii",
        metavar="GRID",
        help="the radii of the curve of a method without a grid, or none (default: 8 of its own)",
    )
    group.add_argument(
        "--metrics",
        metavar="NAMES",
        action="append",
        help=f"tabulate these for each classifier (default: {','.join(METRIC_TITLES)})",
    )
    group.add_argument(
        "--rank-by", choices=METRIC_TITLES, help="the metric that is ranked (default: accuracy)"
    )
    group.add_argument(
        "--level", type=float, help=f"the significance level of tests (default: {DEFAULT_LEVEL})"
    )
    group.add_argument(
        "--control", metavar="LABEL", help="test the others against this (default: the first)"
    )


def _add_file_arguments(group: Any) -> None:
    group.add_argument(
        "--save-experiment", metavar="FILE", help="also write this comparison as an experiment file"
    )
    group.add_argument(
        "--data-directory", metavar="DIR", help="where the file's tables are (default: beside it)"
    )
    group.add_argument(
        "--allow-import",
        metavar="MODULE",
        action="append",
        default=[],
        help="let the file run your code in this module; may be repeated",
    )


def _add_output_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--format",
        choices=_FORMAT_BY_SUFFIX.values(),
        default="text",
        help="the format of standard output (default: %(default)s)",
    )
    parser.add_argument(
        "--output",
        metavar="FILE",
        action="append",
        default=[],
        help=f"also save the report as {', '.join(_FORMAT_BY_SUFFIX)}",
    )
    parser.add_argument(
        "--plot", metavar="FILE", help="save the critical-difference diagram as .png, .svg or .pdf"
    )
    add_force_argument(parser)
    cache_group = parser.add_mutually_exclusive_group()
    cache_group.add_argument(
        "--cache", metavar="DIR", help="where finished cells are cached (default: your user cache)"
    )
    cache_group.add_argument(
        "--no-cache", action="store_true", help="neither store nor reuse finished cells"
    )


def run(args: argparse.Namespace) -> int:
    input_suffix = _get_input_suffix(args)
    options = _get_comparison_options(args)
    execution_options = {name: options.pop(name, None) for name in ("jobs", "dask")}
    if input_suffix == ".json":
        _write_outputs(args, _open_saved_comparison(args, options))
        return 0

    if input_suffix == ".toml":
        experiment = load_experiment(
            args.data[0],
            data_directory=args.data_directory,
            allow_import=",".join(args.allow_import),
        )
    else:
        experiment = ExperimentPlan({"tables": [{"path": source} for source in args.data]})
    experiment = experiment.override(**options)
    _check_outputs(args, [entry["path"] for entry in experiment.content["tables"]])
    for table in experiment.tables.values():
        print(summarize_table(table), *format_notes(table), sep="\n", file=sys.stderr)
    if args.plot and len(experiment.tables) < 2:
        raise _make_diagram_error()

    cache_directory = None if args.no_cache else args.cache or get_default_cache_directory()
    with show_progress() as progress, use_idle_cores():
        comparison = experiment.run(
            details=args.details or args.output_directory is not None,
            cache=cache_directory,
            progress=progress,
            **execution_options,
        )
    print_notes(_list_notes(comparison, cache_directory))
    if args.save_experiment:
        experiment.save(args.save_experiment)
    _write_outputs(args, comparison.report, has_metrics="metrics" in experiment.content)
    return 1 if comparison.failure_notes else 0


def _get_input_suffix(args: argparse.Namespace) -> str:
    """Return ".toml" for an experiment file, ".json" for a saved comparison, and "" for tables."""
    suffixes = {Path(source).suffix.lower() for source in args.data} & {".toml", ".json"}
    if args.input_format:
        suffixes.discard(".json")
    if suffixes and len(args.data) > 1:
        raise InputError(
            "an experiment file or a saved comparison must be the only DATA",
            kind=ErrorKind.INCOMPATIBLE_OPTIONS,
            parameter="tables",
        )
    for name in ("data_directory", "allow_import"):
        if getattr(args, name) and ".toml" not in suffixes:
            raise InputError(
                f"{format_flag(name)} applies only to an experiment file",
                kind=ErrorKind.INCOMPATIBLE_OPTIONS,
                parameter=name,
            )
    return min(suffixes, default="")


def _get_comparison_options(args: argparse.Namespace) -> dict[str, Any]:
    """Return the flags that were given, under their keys in an experiment file."""
    options = get_experiment_options(args) | get_reading_options(args)
    for name in (*_LIST_OPTIONS, *_REPORT_OPTIONS, "curve_radii"):
        if (value := getattr(args, name)) is not None:
            options[name] = parse_list(",".join(value)) if name in _LIST_OPTIONS else value
    return options


def _open_saved_comparison(args: argparse.Namespace, options: dict[str, Any]) -> ComparisonReport:
    names = [name for name in options if name not in _REPORT_OPTIONS]
    names += [name for name in ("save_experiment", "details") if getattr(args, name)]
    if names:
        raise InputError(
            f"{format_flag(names[0])} does not apply to a saved comparison, which is not run again",
            kind=ErrorKind.INCOMPATIBLE_OPTIONS,
            parameter=names[0],
        )
    report = load_comparison(args.data[0], **options)
    _check_outputs(args, [])
    print_notes([*report.to_dict()["notes"], *report.omissions])
    return report


def _write_outputs(
    args: argparse.Namespace, report: ComparisonReport, has_metrics: bool = False
) -> None:
    """Save the files first: a closed standard output must not lose them."""
    has_metrics = (has_metrics or bool(args.metrics)) and args.output_directory is None
    for path in args.output:
        with atomic_write(path) as file:
            file.write(_render_summary(report, _get_output_format(path), has_metrics))
    if args.output_directory is not None:
        report.save(args.output_directory)
        print_notes([f"Wrote the report to {args.output_directory}."])
    figure = make_rank_figure(report.held_out, None) if args.plot else None
    if figure:
        figure.save(args.plot)
    print(_render_summary(report, "json" if args.json else args.format, has_metrics), end="")
    if args.plot and not figure:
        raise _make_diagram_error()


def _render_summary(report: ComparisonReport, output_format: str, has_metrics: bool) -> str:
    if output_format == "json":
        return format_json(report.to_dict())
    blocks: list[Block] = [*report.summary_tables, *(report.metric_tables if has_metrics else ())]
    if output_format == "latex":
        return render_latex(blocks, is_standalone=False)
    if output_format != "text":
        return render_csv(blocks) if output_format == "csv" else render_markdown(blocks)
    width = get_terminal_width()
    if rank_chart := draw_rank_chart(report.held_out.analyze_ranks(), width):
        # With two protocols, the chart must follow the tables of its own.
        blocks.insert(len(make_summary_tables(report.held_out)), rank_chart)
    return render_text(blocks, width)


def _make_diagram_error() -> InputError:
    return InputError(
        "a critical-difference diagram needs two or more tables, and two or more methods or "
        "baselines",
        kind=ErrorKind.INCOMPATIBLE_OPTIONS,
        parameter="plot",
    )


def _list_notes(comparison: ComparisonResult, cache_directory: StrPath | None) -> list[str]:
    notes = list(comparison.notes)
    if comparison.reused_cell_count:
        cell_count = format_count(comparison.reused_cell_count, "finished cell")
        notes.append(f"Reused {cell_count} from {cache_directory}.")
    return notes


def _get_output_format(path: str) -> str:
    """Return the format that the suffix of `path` names, or raise `InputError`."""
    suffix = Path(path).suffix.lower()
    if suffix not in _FORMAT_BY_SUFFIX:
        raise InputError(
            f"cannot tell the format of {path}: end it with {', '.join(_FORMAT_BY_SUFFIX)}",
            kind=ErrorKind.INVALID_VALUE,
            parameter="output",
        )
    return _FORMAT_BY_SUFFIX[suffix]


def _check_outputs(args: argparse.Namespace, table_paths: list[str]) -> None:
    """Raise `InputError`, before any work, if a file could not or may not be saved."""
    for path in args.output:
        _get_output_format(path)
    if args.plot:
        check_plot_path(args.plot)
    paths = [*args.output, *filter(None, (args.plot, args.save_experiment))]
    if args.output_directory is not None:
        paths += _list_report_paths(Path(args.output_directory), args.data[0])
    check_output_paths(paths, [*args.data, *table_paths], args.force)


def _list_report_paths(directory: Path, source: str) -> list[str]:
    """Check that `directory` can be created. Return the paths in it that a report can replace."""
    require_matplotlib()
    figure_directory = directory / FIGURE_DIRECTORY_NAME
    ancestor = next(path for path in (figure_directory, *figure_directory.parents) if path.exists())
    check_writable(ancestor / DATA_FILE_NAME)
    if not directory.exists():
        return []
    paths = [directory / name for name in FILE_NAME_BY_FORMAT.values()]
    # A report may be made again from its own saved comparison or record.
    for path in (directory / DATA_FILE_NAME, directory / RECORD_FILE_NAME):
        if os.path.realpath(path) != os.path.realpath(source):
            paths.append(path)
    return list(map(str, [*paths, *figure_directory.glob("[0-9]*-*.p[dn][fg]")]))
