"""`nrsref inspect`: print what a paper would print for some subsets."""

import argparse
import json
import shutil
import sys
from contextlib import nullcontext

from nrsref.cli.data import add_data_arguments, get_reading_options, read_table
from nrsref.cli.options import add_search_arguments, get_search_options
from nrsref.cli.output import add_force_argument, check_output_path
from nrsref.cli.progress import show_progress
from nrsref.errors import ErrorKind, InputError
from nrsref.examples import (
    TableInspection,
    inspect_subsets,
    is_example_path,
    load_example,
    make_inspection_blocks,
    make_template,
)
from nrsref.examples.inspection import DEFAULT_LISTED_SAMPLES
from nrsref.examples.settings import PLAIN_METHOD
from nrsref.examples.tables import check_example_size
from nrsref.files import atomic_write
from nrsref.readers.writing import check_destination
from nrsref.rendering import render_latex, render_markdown, render_text

_FORMATS = ("text", "markdown", "latex", "latex-fragment", "json", "toml")
_FORMATS_BY_EXTENSION = {"md": "markdown", "tex": "latex", "json": "json", "toml": "toml"}
_FILE_TEXT_WIDTH = 100
# These options decide which subsets a search scores, and not what a subset scores.
_SEARCH_ONLY_OPTIONS = (
    *("threshold", "beta", "max_features", "prune", "ties", "search", "include"),
    *("prefilter", "ks_level", "fisher_keep", "relieff_keep", "engine", "patient"),
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the command's arguments to `parser`."""
    group = parser.add_argument_group("the worked example")
    group.add_argument(
        "--subset", metavar="COLS", action="append", help="can be repeated (default: all features)"
    )
    group.add_argument(
        "--method",
        metavar="M",
        help="use this method's granules and defaults, and derive its score (default: Euclidean "
        "balls of radius 0.15 after min-max scaling)",
    )
    group.add_argument(
        "--rows",
        metavar="N",
        type=int,
        help=f"samples to list, or 0 for all (default: {DEFAULT_LISTED_SAMPLES} of a large table)",
    )
    formats = group.add_mutually_exclusive_group()
    formats.add_argument(
        "--format",
        choices=_FORMATS,
        help="latex-fragment is for pasting into a paper, and toml is a template for "
        "`nrsref verify` (default: by --output, else text)",
    )
    formats.add_argument(
        "--json", dest="format", action="store_const", const="json", help="same as --format json"
    )
    group.add_argument("--output", metavar="FILE", help="write to this file")
    add_force_argument(parser)
    add_search_arguments(parser, without=("method", *_SEARCH_ONLY_OPTIONS))
    add_data_arguments(parser)


def run(args: argparse.Namespace) -> int:
    """Run the command, and return its exit status."""
    extension = (args.output or "").lower().rpartition(".")[2]
    output_format = args.format or _FORMATS_BY_EXTENSION.get(extension, "text")
    if args.output:
        check_output_path(args.output, args.force)
    options = get_search_options(args)
    if is_example_path(args.data):
        if get_reading_options(args):
            raise InputError(
                "an example file declares its table, so it takes no reading options",
                kind=ErrorKind.INCOMPATIBLE_OPTIONS,
            )
        example = load_example(args.data, args.method, args.granulation)
        table = example.table
        options = {
            k: v for k, v in example.options.items() if k not in _SEARCH_ONLY_OPTIONS
        } | options
        if args.method is None and options["method"] == PLAIN_METHOD.name:
            del options["method"]
    else:
        table = read_table(args)
    if args.output:
        check_destination(table, args.output)
    if output_format == "toml":
        check_example_size(table.n_samples, table.n_features)

    with show_progress() as progress:
        inspection = inspect_subsets(
            table, args.subset, rows=args.rows, progress=progress, **options
        )
    width = _FILE_TEXT_WIDTH if args.output else shutil.get_terminal_size().columns
    text = _render_inspection(inspection, output_format, min(width, _FILE_TEXT_WIDTH))
    with atomic_write(args.output) if args.output else nullcontext(sys.stdout) as file:
        file.write(text)
    return 0


def _render_inspection(inspection: TableInspection, output_format: str, width: int) -> str:
    match output_format:
        case "json":
            return json.dumps(inspection.to_dict()) + "\n"
        case "toml":
            return make_template(inspection)
        case "markdown":
            return render_markdown(make_inspection_blocks(inspection))
        case "latex":
            return render_latex(make_inspection_blocks(inspection))
        case "latex-fragment":
            return render_latex(make_inspection_blocks(inspection), is_standalone=False)
        case _:
            return render_text(make_inspection_blocks(inspection), width).lstrip("\n")
