"""`nrsref verify`: check the claims of the five papers, or the worked example in a file."""

import argparse
import json
import sys
from collections.abc import Sequence

from rich.console import Console
from rich.text import Text

from nrsref.claims import Finding, verify
from nrsref.claims.model import ClaimVerdict
from nrsref.claims.report import layout_report, serialize_report
from nrsref.cli.progress import show_progress
from nrsref.errors import ErrorKind, InputError
from nrsref.examples import is_example_path, verify_example
from nrsref.examples.report import make_report_blocks
from nrsref.messages import format_option
from nrsref.methods import PAPERS
from nrsref.rendering import render_text
from nrsref.text import format_count

_STYLES_BY_ROLE = {
    "strong": "bold",
    ClaimVerdict.HOLDS: "bold green",
    ClaimVerdict.MISPRINT: "bold yellow",
    ClaimVerdict.FALSE: "bold red",
    ClaimVerdict.NOT_REPRODUCED: "bold magenta",
    ClaimVerdict.UNCHECKABLE: "bold dim",
    ClaimVerdict.SKIPPED: "bold dim",
}
_MIN_WIDTH = 40
_MAX_WIDTH = 110


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the command's arguments to `parser`."""
    parser.add_argument(
        "query",
        nargs="?",
        metavar="PAPER[/CLAIM]|FILE.toml",
        help=f"one of {', '.join(PAPERS)} (default: all), one claim with its derivation, or an "
        "example file, such as `nrsref inspect --format toml` writes",
    )
    parser.add_argument("--slow", action="store_true", help="also run the slow experiments")
    parser.add_argument(
        "--data-dir", metavar="DIR", help="the directory of the data sets that are not bundled"
    )
    parser.add_argument(
        "--verdict",
        action="append",
        type=_normalize_verdict,
        choices=[_normalize_verdict(verdict) for verdict in ClaimVerdict],
        help="list only the claims with this verdict; can be repeated",
    )
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    group = parser.add_argument_group("with an example file")
    group.add_argument("--method", metavar="M", help="replace its method; module:name for your own")
    group.add_argument(
        "--granulation", metavar="G", help="replace its granulation; module:name for your own"
    )


def run(args: argparse.Namespace) -> int:
    """Print the report that `args` requests. Return 1 if a check fails."""
    if args.query and is_example_path(args.query):
        _reject_options(args, ["slow", "data_dir", "verdict"], "the five papers' claims")
        return _verify_file(args)
    _reject_options(args, ["method", "granulation"], "an example file, FILE.toml")
    return _verify_claims(args)


def _reject_options(args: argparse.Namespace, names: Sequence[str], subject: str) -> None:
    for name in names:
        if getattr(args, name):
            raise InputError(
                t"{format_option(name)} applies only to {subject}",
                kind=ErrorKind.INCOMPATIBLE_OPTIONS,
                parameter=name,
            )


def _verify_file(args: argparse.Namespace) -> int:
    """Print the report on an example file. Return 1 if a value differs."""
    report = verify_example(args.query, args.method, args.granulation)
    if args.json:
        print(json.dumps(report.to_dict(), indent=2))
    else:
        print(render_text(make_report_blocks(report), _get_line_width(Console())), end="")
    return 0 if report.agrees else 1


def _verify_claims(args: argparse.Namespace) -> int:
    """Print the report on the papers' claims. Return 1 if a verdict is not the recorded one."""
    with show_progress() as progress:
        findings = list(
            verify(args.query, slow=args.slow, data_dir=args.data_dir, progress=progress)
        )
    listed = [finding for finding in findings if _is_listed(finding, args.verdict)]
    if args.json:
        print(json.dumps(serialize_report(findings, listed), indent=2))
    else:
        _print_report(findings, listed)

    unexpected_ids = [finding.claim.id for finding in findings if finding.is_unexpected]
    if not unexpected_ids:
        return 0
    count = format_count(len(unexpected_ids), "verdict")
    print(f"{count} not as recorded: {', '.join(unexpected_ids)}", file=sys.stderr)
    return 1


def _normalize_verdict(verdict: str) -> str:
    return verdict.lower().replace(" ", "-")


def _is_listed(finding: Finding, verdicts: Sequence[str] | None) -> bool:
    """Return whether `finding` passes the filter `verdicts`. An unexpected verdict always does."""
    return not verdicts or finding.is_unexpected or _normalize_verdict(finding.verdict) in verdicts


def _get_line_width(console: Console) -> int:
    return max(_MIN_WIDTH, min(console.width, _MAX_WIDTH))


def _print_report(findings: Sequence[Finding], listed: Sequence[Finding]) -> None:
    console = Console(highlight=False, markup=False, emoji=False, soft_wrap=True)
    lines = []
    for spans in layout_report(findings, listed, _get_line_width(console)):
        line = Text.assemble(*((span.text, _STYLES_BY_ROLE.get(span.role, "")) for span in spans))
        line.rstrip()
        lines.append(line)
    if lines:
        console.print(Text("\n").join(lines))
    if listed and len(findings) > 1:
        print(f"To see a claim's derivation: nrsref verify {listed[0].claim.id}", file=sys.stderr)
