"""The generator of `docs/papers`: `python -m nrsref.claims.pages docs/papers [--data-dir DIR]`."""

import argparse
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from nrsref.claims.catalog import find_claims
from nrsref.claims.context import DatasetCache
from nrsref.claims.measurements import is_measured, load_measurements, save_measurements
from nrsref.claims.model import KIND_TITLES, Claim, Finding
from nrsref.claims.report import collect_fields, count_verdicts
from nrsref.claims.verification import verify_claim
from nrsref.errors import ErrorKind, InputError
from nrsref.examples.comparison import select_listed
from nrsref.examples.notation import format_boolean
from nrsref.files import atomic_write
from nrsref.messages import format_option, to_command_line
from nrsref.methods import PAPERS
from nrsref.rendering import (
    Block,
    BulletList,
    Heading,
    Paragraph,
    Span,
    TableCell,
    make_paragraph,
    make_table,
    render_markdown,
)
from nrsref.text import format_count


def render_page(paper_key: str, measurements: Mapping[str, Finding]) -> str:
    """Return the Markdown page of a paper, taking its experiments from `measurements`."""
    cache = DatasetCache()
    findings = [
        _get_measurement(claim, measurements)
        if is_measured(claim)
        else _verify_recorded_verdict(claim, cache)
        for claim in find_claims(paper_key)
    ]
    blocks = list(_make_overview(paper_key, findings))
    for kind, title in KIND_TITLES.items():
        if section_findings := [finding for finding in findings if finding.claim.kind == kind]:
            blocks.append(Heading(title, 2))
            for finding in section_findings:
                blocks += _make_claim_section(finding, cache)
    comment = f"<!-- Generated from fixtures/claims/{paper_key}.toml; see docs/verify.md. -->"
    return f"{comment}\n\n{render_markdown(blocks)}"


def _verify_recorded_verdict(claim: Claim, cache: DatasetCache) -> Finding:
    """Check `claim`, and raise `InputError` unless it has its recorded verdict."""
    finding = verify_claim(claim, cache)
    if finding.verdict != claim.verdict:
        raise InputError(
            t"{claim.id} has the verdict '{finding.verdict}', but '{claim.verdict}' is recorded. "
            t"{finding.detail}",
            kind=ErrorKind.INVALID_DATA,
        )
    return finding


def _get_measurement(claim: Claim, measurements: Mapping[str, Finding]) -> Finding:
    finding = measurements.get(claim.id)
    if finding is None or finding.verdict != claim.verdict:
        raise InputError(
            t"{claim.id} has no measurement with its recorded verdict; "
            t"set {format_option('data_dir')} to run the experiments",
            kind=ErrorKind.INVALID_DATA,
            parameter="data_dir",
        )
    return finding


def _parse_code_spans(text: str) -> list[Span]:
    """Split `text` into spans, in which the parts between backticks are code."""
    return [Span(part, "code" if index % 2 else "") for index, part in enumerate(text.split("`"))]


def _make_overview(paper_key: str, findings: Sequence[Finding]) -> Iterator[Block]:
    paper = PAPERS[paper_key]
    yield Heading(paper.title, 1)
    yield make_paragraph(str(paper))
    introduction = (
        f"These are the findings of `nrsref verify {paper_key} --slow --data-dir DIR`, and "
        f"`nrsref verify {paper_key}/CLAIM` shows the derivation of one claim. The claims are "
        "paraphrased from a text copy of the paper, so an error of notation may be the copy's. "
    )
    link = Span("Verifying the papers", link="../verify.md")
    yield Paragraph(
        [*_parse_code_spans(introduction), link, Span(" explains the verdicts and their limits.")]
    )
    counts = " ".join(
        f"{verdict.capitalize()}: {count}."
        for verdict, count in count_verdicts(findings).items()
        if count
    )
    yield make_paragraph(f"{len(findings)} claims. {counts}")
    rows: list[list[TableCell]] = []
    for finding in findings:
        claim = finding.claim
        rows.append([[Span(claim.name, link=f"#{claim.name}")], claim.location, finding.verdict])
    yield make_table(["Claim", "Location", "Verdict"], rows, left_aligned=range(3))


def _make_claim_section(finding: Finding, cache: DatasetCache) -> Iterator[Block]:
    claim = finding.claim
    yield Heading(claim.name, 3)
    verdict = Span(f"{finding.verdict}.", "bold")
    yield Paragraph([Span(f"{claim.location}: "), verdict, *_parse_code_spans(f" {claim.summary}")])

    listed = select_listed(finding.values)
    if listed:
        rows = [
            [label, printed, computed, format_boolean(agrees)]
            for label, printed, computed, agrees, _ in listed
        ]
        yield make_table(["Value", "Printed", "Computed", "Agrees"], rows, left_aligned=range(4))
        if omitted_count := len(finding.values) - len(listed):
            yield make_paragraph(f"Not shown: {format_count(omitted_count, 'value')} in agreement.")

    fields = collect_fields(finding, include_summaries=not listed)
    if cache.list_missing_files(claim.datasets):
        fields["command"] = f"`nrsref verify {claim.id} --data-dir DIR`"
    if fields:
        items = (f"{label.capitalize()}: {text}" for label, text in fields.items())
        yield BulletList([_parse_code_spans(item) for item in items])


def main() -> None:
    """Write the pages into the directory that the command line names."""
    parser = argparse.ArgumentParser(description="Write one Markdown page for each paper.")
    parser.add_argument("output_directory", type=Path)
    parser.add_argument(
        "--data-dir",
        metavar="DIR",
        help="first run the experiments on the data sets in DIR, and update measured.json",
    )
    args = parser.parse_args()
    try:
        if args.data_dir:
            cache = DatasetCache(args.data_dir)
            experiments = filter(is_measured, find_claims())
            save_measurements(_verify_recorded_verdict(claim, cache) for claim in experiments)
        measurements = load_measurements()
        for paper_key in PAPERS:
            with atomic_write(args.output_directory / f"{paper_key}.md") as file:
                file.write(render_page(paper_key, measurements))
    except InputError as error:
        parser.error(to_command_line(error))


if __name__ == "__main__":
    main()
