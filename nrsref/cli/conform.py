"""`nrsref conform`: test an external program on the golden vectors, or on generated tables."""

import argparse
import math
import random
import sys
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

from nrsref.cli.golden import add_filter_arguments, load_filtered_vectors, print_status
from nrsref.cli.progress import show_progress
from nrsref.errors import ErrorKind, InputError, import_extra
from nrsref.files import check_writable
from nrsref.messages import format_flag
from nrsref.oracle import GoldenVector, reports
from nrsref.oracle.cases import format_shape
from nrsref.oracle.conformance import ConformanceReport, check_answers
from nrsref.oracle.fuzzing import DEFAULT_FUZZ_EXAMPLE_COUNT, fuzz_implementation
from nrsref.oracle.profiles import ScoreTolerance, get_profile_tolerance
from nrsref.oracle.program import (
    DEFAULT_ANSWER_TIMEOUT,
    ExternalProgram,
    terminate_descendants_on_exit,
)
from nrsref.progress import ActivityCallback

_VECTOR_ONLY_OPTIONS = ("tag", "without", "vector")
_FUZZ_ONLY_OPTIONS = ("seed", "examples", "save")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the arguments of `conform` to `parser`."""
    parser.usage = "%(prog)s [options] -- PROGRAM [ARG]..."
    parser.add_argument(
        "program",
        nargs=argparse.REMAINDER,
        metavar="PROGRAM",
        help="reads one JSON case from each line, and writes one answer on each line",
    )
    add_filter_arguments(parser)
    _add_checking_arguments(parser)
    _add_report_arguments(parser)
    _add_fuzzing_arguments(parser)


def run(args: argparse.Namespace) -> int:
    """Test the program in `args`. Return 0 if it passed, and 1 if not."""
    command = args.program[1:] if args.program[:1] == ["--"] else args.program
    if not command:
        raise InputError(
            "name the program to test, as in: nrsref conform -- ./my-program",
            kind=ErrorKind.INVALID_VALUE,
            parameter="program",
        )
    _check_mode_options(args)

    program = ExternalProgram(command, args.timeout)
    test_program = _fuzz_program if args.fuzz else _run_vectors
    with terminate_descendants_on_exit(), closing(program), show_progress() as progress:
        report = test_program(program, args, progress)
    if args.json or args.junit:
        format_report = reports.format_json_report if args.json else reports.format_junit_report
        sys.stdout.write(format_report(report))
        print_status(reports.format_verdict(report))
    else:
        sys.stdout.write(reports.format_text_report(report, args.show))
    return 0 if report.passed else 1


def _add_checking_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("checking")
    group.add_argument(
        "--tolerance",
        type=make_number_parser(0),
        metavar="T",
        help="the relative tolerance on scores (default: 1e-12, or 1e-9 in the float profile)",
    )
    group.add_argument(
        "--absolute-tolerance",
        type=make_number_parser(0),
        metavar="T",
        help="the absolute tolerance on scores (default: the relative one)",
    )
    group.add_argument(
        "--timeout",
        type=make_number_parser(0.01),
        default=DEFAULT_ANSWER_TIMEOUT,
        metavar="S",
        help="the seconds to wait for each answer (default: %(default)g)",
    )


def _add_report_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("the report")
    formats = group.add_mutually_exclusive_group()
    formats.add_argument("--json", action="store_true", help="print JSON")
    formats.add_argument("--junit", action="store_true", help="print JUnit XML")
    group.add_argument(
        "--show",
        type=make_number_parser(0, int),
        default=3,
        metavar="N",
        help="the number of failures that the text report prints in full (default: %(default)s)",
    )


def _add_fuzzing_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("fuzzing")
    group.add_argument(
        "--fuzz", action="store_true", help="test generated tables, and shrink the first failure"
    )
    group.add_argument(
        "--seed", type=make_number_parser(0, int), help="default: random, and named in the report"
    )
    group.add_argument(
        "--examples",
        type=make_number_parser(1, int),
        metavar="N",
        help=f"the number of tables, over all methods (default: {DEFAULT_FUZZ_EXAMPLE_COUNT})",
    )
    group.add_argument(
        "--save",
        type=Path,
        metavar="DIR",
        help="the directory for the failing vector (default: the current one)",
    )


def make_number_parser(
    minimum: float, convert: Callable[[str], float] = float
) -> Callable[[str], float]:
    """Return an argparse `type` for finite numbers that are at least `minimum`."""

    def parse_number(text: str) -> float:
        try:
            number = convert(text)
        except ValueError:
            noun = "an integer" if convert is int else "a number"
            raise argparse.ArgumentTypeError(f"must be {noun}, not {text}") from None
        if not minimum <= number < math.inf:
            raise argparse.ArgumentTypeError(f"must be {minimum:g} or more, not {text}")
        return number

    return parse_number


def _check_mode_options(args: argparse.Namespace) -> None:
    """Raise `InputError` if an option in `args` has no effect with, or without, `--fuzz`."""
    for name in _VECTOR_ONLY_OPTIONS if args.fuzz else _FUZZ_ONLY_OPTIONS:
        if getattr(args, name) not in (None, []):
            relation = "cannot be combined with" if args.fuzz else "applies only with"
            raise InputError(
                f"{format_flag(name)} {relation} --fuzz",
                kind=ErrorKind.INCOMPATIBLE_OPTIONS,
                parameter=name,
            )


def _get_tolerance(args: argparse.Namespace) -> ScoreTolerance:
    default = get_profile_tolerance(args.profile).relative
    relative = default if args.tolerance is None else args.tolerance
    absolute = relative if args.absolute_tolerance is None else args.absolute_tolerance
    return ScoreTolerance(relative, absolute)


def _run_vectors(
    program: ExternalProgram, args: argparse.Namespace, progress: ActivityCallback
) -> ConformanceReport:
    vectors = load_filtered_vectors(args)
    with closing(program.iter_answers([vector.case for vector in vectors])) as answers:
        return check_answers(vectors, answers, args.profile, _get_tolerance(args), progress)


def _fuzz_program(
    program: ExternalProgram, args: argparse.Namespace, progress: ActivityCallback
) -> ConformanceReport:
    output_directory = args.save or Path()
    output_directory.mkdir(parents=True, exist_ok=True)
    check_writable(output_directory / "fuzz.json")
    with use_temporary_hypothesis_home():
        report = fuzz_implementation(
            program.request_answer,
            args.method,
            seed=random.randrange(10**6) if args.seed is None else args.seed,
            example_count=args.examples or DEFAULT_FUZZ_EXAMPLE_COUNT,
            profile=args.profile,
            tolerance=_get_tolerance(args),
            vector_set=args.vector_set,
            progress=progress,
        )
    if not report.failures:
        return report
    *earlier_outcomes, failure = report.outcomes
    vector = failure.vector.save(_choose_output_path(failure.vector, output_directory))
    shape = format_shape(vector.case)
    print_status(f"saved the disagreement, shrunk to a {shape} table, as {vector.path}")
    return replace(report, outcomes=(*earlier_outcomes, replace(failure, vector=vector)))


@contextmanager
def use_temporary_hypothesis_home() -> Iterator[None]:
    """Keep Hypothesis from creating its cache in the current directory."""
    configuration = import_extra("hypothesis.configuration", "fuzz", "fuzzing")
    with TemporaryDirectory() as directory:
        configuration.set_hypothesis_home_dir(directory)
        try:
            yield
        finally:
            configuration.set_hypothesis_home_dir(None)


def _choose_output_path(vector: GoldenVector, directory: Path) -> Path:
    """Return a path for `vector` that does not overwrite another failure of the same seed."""
    content = vector.to_json().encode()
    path = directory / f"{vector.id}.json"
    suffixes = count(2)
    while path.exists() and path.read_bytes() != content:
        path = directory / f"{vector.id}-{next(suffixes)}.json"
    return path
