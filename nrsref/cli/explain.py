"""`nrsref explain`: print the walkthrough of a search."""

import argparse
import shutil
import sys
from collections.abc import Callable, Iterable, Sequence
from contextlib import nullcontext
from functools import partial

from nrsref.cli.data import add_data_arguments, format_notes, get_reading_options
from nrsref.cli.options import add_search_arguments, get_search_options
from nrsref.cli.output import add_force_argument, check_output_path
from nrsref.cli.progress import show_progress
from nrsref.errors import ErrorKind, InputError
from nrsref.files import atomic_write
from nrsref.progress import ActivityCallback
from nrsref.readers import summarize_table
from nrsref.rendering import Block, render_latex, render_markdown, render_text
from nrsref.selection.included import resolve_features
from nrsref.table import DecisionTable
from nrsref.walkthrough.document import DEFAULT_MAX_ROWS, WalkthroughDocument
from nrsref.walkthrough.history import StepOverride
from nrsref.walkthrough.panels.listing import PanelReport
from nrsref.walkthrough.source import (
    SearchState,
    WalkthroughSource,
    merge_options,
    open_source,
    open_tour,
)

_FORMATS_BY_EXTENSION = {"md": "markdown", "tex": "latex"}
_ASSESSMENT_NAMES = ("radii", "methods", "reducts", "accuracy")
_FILE_TEXT_WIDTH = 80
_MAX_TERMINAL_TEXT_WIDTH = 100
_MAX_STEP_NUMBER_DIGITS = 9


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the arguments of `explain` to `parser`."""
    group = parser.add_argument_group("the walkthrough")
    group.add_argument(
        "--format", choices=("text", "markdown", "latex"), help="default: by --output, else text"
    )
    group.add_argument(
        "--output", metavar="FILE", help="write to this file, not to standard output"
    )
    group.add_argument(
        "--rows",
        metavar="N",
        type=int,
        help=f"rows in each list, or 0 for all (default: {DEFAULT_MAX_ROWS})",
    )
    group.add_argument(
        "--why-not",
        metavar="FEATURE",
        action="append",
        help="compare this candidate with each winner, and follow it through the search",
    )
    group.add_argument(
        "--sample", metavar="NAME", help="follow this sample, such as x7, and list its distances"
    )
    group.add_argument(
        "--pair", metavar="NAME,NAME", help="derive the distance between two samples in each step"
    )
    group.add_argument(
        "--subset",
        metavar="COLS",
        action="append",
        help="show the granules and score of this subset",
    )
    group.add_argument(
        "--assess",
        metavar="WHAT",
        action="append",
        choices=(*_ASSESSMENT_NAMES, "all"),
        help=f"judge the result by {', '.join(_ASSESSMENT_NAMES)} or all",
    )
    group.add_argument("--lecture", action="store_true", help="ask a question before each step")
    group.add_argument(
        "--take", metavar="STEP=FEATURE", action="append", help="override the search in that step"
    )
    group.add_argument(
        "--pictures",
        action="store_true",
        help="draw the scatter plots, the matrix and the curve, as LaTeX always does",
    )
    group.add_argument(
        "--tour", action="store_true", help="print the five-minute tour, in place of DATA"
    )
    add_force_argument(parser)
    add_search_arguments(parser)
    add_data_arguments(parser, optional=True)


def get_source_opener(args: argparse.Namespace) -> Callable[[], WalkthroughSource] | None:
    """Return a function that opens DATA or the tour, or None if `args` request neither."""
    load_options = get_reading_options(args)
    if args.tour and (args.data or load_options or get_search_options(args)):
        raise InputError(
            "the tour has its own table and options, so give it none",
            kind=ErrorKind.INCOMPATIBLE_OPTIONS,
            parameter="tour",
        )
    if args.data is None:
        return open_tour if args.tour else None
    return partial(open_source, args.data, load_options, get_search_options(args))


def run(args: argparse.Namespace) -> int:
    """Run the command, and return its exit status."""
    source_opener = get_source_opener(args)
    if source_opener is None:
        raise InputError(
            "give DATA, such as wine or bonje-example, or --tour",
            kind=ErrorKind.INVALID_VALUE,
            parameter="data",
        )
    if args.rows is not None and args.rows < 0:
        raise InputError(
            f"--rows must be 0 or more, not {args.rows}",
            kind=ErrorKind.INVALID_VALUE,
            parameter="rows",
        )
    output_format = _resolve_format(args)
    source = source_opener()
    if args.output is not None:
        source.check_output_path(args.output)
        check_output_path(args.output, args.force)

    # The text is complete before any is printed, or it would mix with the progress bar.
    text = _make_walkthrough(source, output_format, args)
    print(summarize_table(source.table), *format_notes(source.table), sep="\n", file=sys.stderr)
    with atomic_write(args.output) if args.output else nullcontext(sys.stdout) as file:
        file.write(text)
    return 0


def _resolve_format(args: argparse.Namespace) -> str:
    """Return `--format`, or else the format that the extension of `--output` implies."""
    extension = (args.output or "").lower().rpartition(".")[2]
    output_format: str = args.format or _FORMATS_BY_EXTENSION.get(extension, "text")
    return output_format


def _make_walkthrough(
    source: WalkthroughSource, output_format: str, args: argparse.Namespace
) -> str:
    """Run the search that `args` request on `source`, and render it in `output_format`."""
    compared_features = [source.table.get_feature_index(name) for name in args.why_not or ()]
    overrides = sorted(_parse_override(source.table, argument) for argument in args.take or ())
    subsets = [
        resolve_features(source.table, [argument], "subset") for argument in args.subset or ()
    ]
    options = merge_options(source.options, get_search_options(args))
    with show_progress() as progress:
        state = source.create_search(options, progress)
        sample, other_sample = _find_samples(state.explainer.table, args)
        for override in overrides:
            state = state._replace(history=state.history.apply_override(override))
        *_, state = source.resume_search(state, progress)
        document = WalkthroughDocument(
            state.history,
            state.explainer,
            source.name,
            source.format_commands(state.history),
            max_rows=args.rows,
            sample=sample,
            compared_features=compared_features,
            other_sample=other_sample,
            subsets=subsets,
            extra_reports=_assess_result(args.assess or (), source, state, progress),
            is_lecture=args.lecture,
            has_plots=args.pictures or args.tour or output_format == "latex",
            progress=progress,
        )
        return _render_blocks(document.iter_blocks(), output_format, is_file=bool(args.output))


def _assess_result(
    names: Sequence[str],
    source: WalkthroughSource,
    state: SearchState,
    progress: ActivityCallback | None,
) -> list[tuple[str, PanelReport]]:
    """Return a section for each assessment that `names` request."""
    if not names:
        return []
    from nrsref.walkthrough.assessment import make_assessment_section

    on_progress = progress or (lambda activity, fraction: None)
    return [
        make_assessment_section(name, source, state, on_progress)
        for name in _ASSESSMENT_NAMES
        if name in names or "all" in names
    ]


def _render_blocks(blocks: Iterable[Block], output_format: str, is_file: bool) -> str:
    if output_format == "markdown":
        return render_markdown(blocks)
    if output_format == "latex":
        return render_latex(blocks)
    terminal_width = min(shutil.get_terminal_size().columns, _MAX_TERMINAL_TEXT_WIDTH)
    return render_text(blocks, _FILE_TEXT_WIDTH if is_file else terminal_width)


def _parse_override(table: DecisionTable, argument: str) -> StepOverride:
    number, separator, name = argument.partition("=")
    if not (separator and number.isdecimal() and len(number) <= _MAX_STEP_NUMBER_DIGITS):
        raise InputError(
            f"--take needs a step's number and a feature, as in 2=ash, not {argument!r}",
            kind=ErrorKind.INVALID_VALUE,
            parameter="take",
        )
    return StepOverride(int(number), table.get_feature_index(name))


def _find_samples(table: DecisionTable, args: argparse.Namespace) -> tuple[int | None, int | None]:
    """Return the sample to follow and the other one of its pair, each if `args` name it."""
    if args.pair is None:
        return None if args.sample is None else _find_sample(table, args.sample, "sample"), None
    if args.sample is not None:
        raise InputError(
            "--pair follows its first sample, so give no --sample",
            kind=ErrorKind.INCOMPATIBLE_OPTIONS,
            parameter="pair",
        )
    first_name, separator, second_name = args.pair.partition(",")
    if not separator:
        raise InputError(
            f"--pair needs two samples, as in x1,x2, not {args.pair!r}",
            kind=ErrorKind.INVALID_VALUE,
            parameter="pair",
        )
    return _find_sample(table, first_name, "pair"), _find_sample(table, second_name.strip(), "pair")


def _find_sample(table: DecisionTable, name: str, parameter: str) -> int:
    names = [table.get_sample_name(sample) for sample in range(table.n_samples)]
    if name not in names:
        raise InputError(
            f"there is no sample {name!r}; they run from {names[0]} to {names[-1]}",
            kind=ErrorKind.UNKNOWN_NAME,
            parameter=parameter,
        )
    return names.index(name)
