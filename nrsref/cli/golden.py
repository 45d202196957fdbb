"""`nrsref golden`: list, export, check and make golden vectors."""

import argparse
import json
import re
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

from nrsref.cli.data import add_data_arguments, read_table
from nrsref.cli.options import add_search_arguments, get_search_options
from nrsref.cli.output import add_force_argument, check_output_path
from nrsref.cli.progress import show_progress
from nrsref.errors import ErrorKind, InputError
from nrsref.files import atomic_write
from nrsref.methods import DEFAULT_METHOD
from nrsref.oracle import (
    GOLDEN_DIRECTORY,
    GoldenVector,
    compute_answer,
    load_vectors,
    make_vector,
    table_of,
)
from nrsref.oracle.cases import format_shape
from nrsref.oracle.generation import regenerate_vector
from nrsref.oracle.profiles import PROFILE_TOLERANCES
from nrsref.oracle.vector import MAX_ID_LENGTH, check_import_allowed
from nrsref.readers import check_destination
from nrsref.rendering import make_table, render_text
from nrsref.selection import ENGINES
from nrsref.text import escape_control_characters, format_count
from nrsref.vector_sets import LATEST_SET

_SUPPORT_FILE_NAMES = ("README.md", "vector.schema.json", "example.c")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the subcommands of `golden` to `parser`."""
    subparsers = parser.add_subparsers(metavar="ACTION", title="actions (default: list)")

    def add_subcommand(
        name: str, handler: Callable[[argparse.Namespace], int], summary: str
    ) -> argparse.ArgumentParser:
        subparser = subparsers.add_parser(
            name, help=summary, description=summary, allow_abbrev=False
        )
        subparser.set_defaults(handler=handler)
        return subparser

    list_parser = add_subcommand("list", _list_vectors, "List each vector and what it detects.")
    add_filter_arguments(list_parser)
    list_parser.add_argument("--json", action="store_true", help="print JSON, with tags and paths")
    parser.set_defaults(handler=lambda _: _list_vectors(list_parser.parse_args([])))

    cases_parser = add_subcommand(
        "cases", _print_cases, "Print the lines that conform sends, for a program or a debugger."
    )
    add_filter_arguments(cases_parser)

    export_parser = add_subcommand(
        "export", _export_vectors, "Copy the vectors, their schema and the C example."
    )
    add_filter_arguments(export_parser)
    export_parser.add_argument("directory", metavar="DIR", type=Path, help="the output directory")
    export_parser.add_argument("--force", action="store_true", help="replace files that differ")

    check_parser = add_subcommand(
        "check", _check_vectors, "Regenerate each vector, and compare the bytes."
    )
    add_filter_arguments(check_parser)
    check_parser.add_argument("--update", action="store_true", help="rewrite files that differ")

    make_parser = add_subcommand(
        "make", _make_table_vector, "Make a vector from your table, with the reference engine."
    )
    add_data_arguments(make_parser)
    add_search_arguments(make_parser, without=("engine",))
    make_parser.add_argument("--name", help="the vector's id (default: METHOD-TABLE)")
    make_parser.add_argument("--catches", metavar="TEXT", help="the defect that the vector detects")
    make_parser.add_argument("--output", metavar="FILE", help="default: standard output")
    add_force_argument(make_parser)

    answer_parser = add_subcommand(
        "answer", _answer_cases, "Answer the cases on standard input in full."
    )
    answer_parser.add_argument("--engine", choices=ENGINES, default="fast", help="default: fast")
    answer_parser.add_argument("--method", metavar="M", help="a module:name that cases may import")
    _add_granulation_argument(answer_parser)


def run(args: argparse.Namespace) -> int:
    """Run the subcommand in `args`, and return the exit status."""
    return int(args.handler(args))


def add_filter_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the options that filter the vectors to `parser`. `conform` shares them."""
    group = parser.add_argument_group("choosing vectors", "Each option can be repeated.")
    for flag, metavar, help_text in (
        ("--method", "M", "only the vectors of this method"),
        ("--tag", "TAG", "only the vectors with this tag"),
        ("--without", "TAG", "omit the vectors with this tag, such as large"),
        ("--vector", "V", "an id, a file or a directory, in place of the whole suite"),
    ):
        group.add_argument(flag, metavar=metavar, help=help_text, action="append", default=[])
    group.add_argument(
        "--profile",
        choices=PROFILE_TOLERANCES,
        default="exact",
        help="float omits the vectors on the radius or near a tie (default: exact)",
    )
    group.add_argument(
        "--vector-set",
        type=int,
        choices=range(1, LATEST_SET + 1),
        default=1,
        help="1 never changes; 2 adds the newer methods and options (default: 1)",
    )
    _add_granulation_argument(group)


def _add_granulation_argument(parser: argparse._ActionsContainer) -> None:
    parser.add_argument("--granulation", metavar="G", help="a module:name that cases may import")


def load_filtered_vectors(args: argparse.Namespace) -> list[GoldenVector]:
    """Load the vectors that match the filter options in `args`."""
    return load_vectors(
        args.method,
        args.tag,
        without=args.without,
        profile=args.profile,
        paths=args.vector,
        vector_set=args.vector_set,
        granulation=args.granulation,
    )


def print_status(message: str) -> None:
    """Print one line to standard error, with the control characters of `message` escaped."""
    print(escape_control_characters(message), file=sys.stderr)


def _list_vectors(args: argparse.Namespace) -> int:
    vectors = sorted(load_filtered_vectors(args), key=lambda vector: (vector.method, vector.id))
    if args.json:
        records = [
            {
                "id": vector.id,
                "method": vector.method,
                "tags": vector.tags,
                "catches": vector.catches,
                "path": vector.path and str(vector.path),
            }
            for vector in vectors
        ]
        print(json.dumps(records, indent=1))
        return 0

    table = make_table(
        ["id", "method", "shape", "catches"],
        [
            [vector.id, vector.method, format_shape(vector.case), vector.catches]
            for vector in vectors
        ],
        left_aligned=(0, 1, 3),
        has_header=False,
    )
    sys.stdout.write(render_text([table]))
    tags = sorted({tag for vector in vectors for tag in vector.tags})
    print_status(f"{format_count(len(vectors), 'vector')}; tags: {', '.join(tags)}")
    return 0


def _print_cases(args: argparse.Namespace) -> int:
    for vector in load_filtered_vectors(args):
        print(json.dumps(vector.case))
    return 0


def _export_vectors(args: argparse.Namespace) -> int:
    vectors = load_filtered_vectors(args)
    contents = _collect_export_files(vectors, args.directory)
    # Every file is checked first, so that a conflict leaves the directory unchanged.
    for path, content in contents.items():
        if not args.force and path.exists() and path.read_bytes() != content.encode():
            raise InputError(
                f"{path} exists and differs, so nothing was written; --force replaces it",
                kind=ErrorKind.FILE_ACCESS,
                parameter="force",
            )
    for path, content in contents.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        with atomic_write(path) as file:
            file.write(content)
    print_status(f"wrote {format_count(len(vectors), 'vector')} to {args.directory}")
    return 0


def _collect_export_files(vectors: Sequence[GoldenVector], directory: Path) -> dict[Path, str]:
    """Return the content of each file that an export of `vectors` to `directory` writes."""
    contents = {
        directory / name: (GOLDEN_DIRECTORY / name).read_text("utf-8")
        for name in _SUPPORT_FILE_NAMES
    }
    for vector in vectors:
        path = directory / _make_slug(vector.method) / f"{vector.id}.json"
        content = vector.to_json()
        if contents.setdefault(path, content) != content:
            raise InputError(
                f"two different vectors have the id {vector.id}; export one of them",
                kind=ErrorKind.INVALID_DATA,
            )
    return contents


def _check_vectors(args: argparse.Namespace) -> int:
    vectors = {vector.path: vector for vector in load_filtered_vectors(args) if vector.path}
    if not vectors:
        raise InputError(
            "those vectors are generated on each run, so name their files with --vector",
            kind=ErrorKind.INCOMPATIBLE_OPTIONS,
            parameter="vector",
        )
    stale_paths = []
    with show_progress() as progress:
        for index, (path, vector) in enumerate(vectors.items()):
            progress(vector.id, index / len(vectors))
            regenerated = regenerate_vector(vector)
            if path.read_bytes() != regenerated.to_json().encode():
                stale_paths.append(path)
                if args.update:
                    regenerated.save(path)
    for path in stale_paths:
        print(escape_control_characters(f"{'rewrote' if args.update else 'differs:'} {path}"))
    unchanged_count = len(vectors) - len(stale_paths)
    print(f"{unchanged_count} of {format_count(len(vectors), 'vector')} gave the same bytes")
    return 1 if stale_paths and not args.update else 0


def _make_table_vector(args: argparse.Namespace) -> int:
    table = read_table(args)
    if args.output:
        check_destination(table, args.output)
        check_output_path(args.output, args.force)
    default_name = _make_slug(f"{args.method or DEFAULT_METHOD}-{Path(table.source).stem}")
    with show_progress() as progress:
        vector = make_vector(
            args.name or default_name,
            table,
            catches=args.catches,
            metadata={"names": list(table.names)},
            progress=progress,
            **get_search_options(args),
        )
    if args.output:
        vector.save(args.output)
        print_status(f"wrote {args.output}: it selects {vector.expected['selected']}")
    else:
        sys.stdout.write(vector.to_json())
    return 0


def _answer_cases(args: argparse.Namespace) -> int:
    for line_number, line in enumerate(sys.stdin.buffer, 1):
        if line.isspace():
            continue
        try:
            case = json.loads(line)
            # This validates the case before its method is read.
            table_of(case)
            check_import_allowed(case, args.method, args.granulation)
            answer = compute_answer(case, args.engine)
        except (ValueError, RecursionError) as error:
            raise InputError(
                t"line {line_number} is not a case: {error}",
                kind=getattr(error, "kind", ErrorKind.INVALID_DATA),
                parameter=getattr(error, "parameter", None),
            ) from None
        print(json.dumps({"id": case["id"], **answer}), flush=True)
    return 0


def _make_slug(text: str) -> str:
    """Reduce `text` to a valid vector id, which is also a safe file name."""
    return re.sub(r"[^A-Za-z0-9]+", "-", text).strip("-")[:MAX_ID_LENGTH] or "vector"
