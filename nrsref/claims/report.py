"""The report of `nrsref verify`, as JSON data and as lines for a terminal."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import Any

from nrsref.claims.model import ClaimVerdict, Finding
from nrsref.examples.comparison import ValueComparison, select_listed
from nrsref.messages import to_command_line
from nrsref.methods import PAPERS
from nrsref.rendering import Span, TextLine, make_table, measure_width, render_text
from nrsref.rendering.layout import wrap_line
from nrsref.text import format_count

REPORT_FORMAT = "nrsref-verify/1"

_DETAIL_LABELS = {
    ClaimVerdict.HOLDS: "note",
    ClaimVerdict.MISPRINT: "correction",
    ClaimVerdict.FALSE: "counterexample",
    ClaimVerdict.NOT_REPRODUCED: "difference",
    ClaimVerdict.UNCHECKABLE: "missing",
    ClaimVerdict.SKIPPED: "needs",
}
_LABEL_WIDTH = max(map(len, _DETAIL_LABELS.values()))
_INDENT = "  "


def count_verdicts(findings: Iterable[Finding]) -> dict[ClaimVerdict, int]:
    """Return the number of `findings` with each verdict, including zeros."""
    counts = Counter(finding.verdict for finding in findings)
    return {verdict: counts[verdict] for verdict in ClaimVerdict}


def collect_fields(finding: Finding, *, include_summaries: bool) -> dict[str, str]:
    """Return the non-empty texts of `finding` by label.

    `include_summaries` adds the printed and computed values, for a report that has no value table.
    """
    fields = {"printed": finding.printed, "computed": finding.computed} if include_summaries else {}
    fields[_DETAIL_LABELS[finding.verdict]] = to_command_line(finding.detail)
    fields["note"] = f"{fields.get('note', '')} {finding.note}".strip()
    return {label: text for label, text in fields.items() if text}


def serialize_report(findings: Sequence[Finding], listed: Iterable[Finding]) -> dict[str, Any]:
    """Return the JSON report, which has totals over `findings` and entries for `listed`."""
    return {
        "format": REPORT_FORMAT,
        "counts": count_verdicts(findings),
        "unexpected": [finding.claim.id for finding in findings if finding.is_unexpected],
        "claims": [_serialize_finding(finding) for finding in listed],
    }


def _serialize_finding(finding: Finding) -> dict[str, Any]:
    claim = finding.claim
    return {
        "id": claim.id,
        "paper": claim.paper,
        "kind": claim.kind,
        "place": claim.location,
        "claim": claim.summary,
        "verdict": finding.verdict,
        "recorded": claim.verdict,
        "computed": claim.is_computed,
        "printed": finding.printed,
        "ours": finding.computed,
        "detail": to_command_line(finding.detail),
        "note": finding.note,
        "values": [_serialize_comparison(comparison) for comparison in finding.values],
        "working": list(finding.derivation),
    }


def _serialize_comparison(comparison: ValueComparison) -> dict[str, Any]:
    return {
        "label": comparison.label,
        "printed": comparison.printed,
        "ours": comparison.computed,
        "agrees": comparison.agrees,
        "how": comparison.derivation,
    }


def layout_report(
    findings: Sequence[Finding], listed: Iterable[Finding], width: int
) -> list[TextLine]:
    """Return the lines of the text report on `listed`, for a terminal of `width` cells.

    It ends with the derivation if `findings` has one entry, and otherwise with their totals. A
    span's role is "strong" or a verdict.
    """
    sections: list[Iterable[TextLine]] = []
    for paper_key, paper_findings in groupby(listed, lambda finding: finding.claim.paper):
        paper = PAPERS[paper_key]
        title = wrap_line([Span(paper.title, "strong")], width, len(_INDENT))
        sections.append(title + wrap_line([Span(str(paper))], width, len(_INDENT)))
        for finding in paper_findings:
            sections.append(_layout_finding(finding, width))
            if len(findings) == 1 and (finding.values or finding.derivation):
                sections.append(_layout_derivation(finding, width))
    if len(findings) > 1:
        sections.append(_layout_totals(findings))

    lines: list[TextLine] = []
    for section in sections:
        lines += [*section, []]
    return lines[:-1]


def _wrap_with_prefix(prefix: str, text: str, width: int) -> list[TextLine]:
    """Wrap `text` after `prefix`, and align the continuation lines with its start."""
    return wrap_line([Span(prefix), Span(text)], width, len(prefix))


def _layout_finding(finding: Finding, width: int) -> Iterator[TextLine]:
    claim = finding.claim
    heading = Span(f"{claim.id} ({claim.location}): ", "strong")
    yield from wrap_line([heading, Span(finding.verdict, finding.verdict)], width, len(_INDENT))
    yield from _wrap_with_prefix(_INDENT, claim.summary, width)
    value_table = _layout_value_table(finding.values, width)
    yield from value_table
    fields = collect_fields(finding, include_summaries=not value_table)
    if finding.is_unexpected:
        fields["RECORDED AS"] = claim.verdict
    for label, text in fields.items():
        yield from _wrap_with_prefix(f"{_INDENT}{label:{_LABEL_WIDTH}}  ", text, width)


def _layout_value_table(comparisons: Sequence[ValueComparison], width: int) -> list[TextLine]:
    """Return the table of the listed `comparisons`, or no lines if it is empty or too wide."""
    listed = select_listed(comparisons)
    if not listed:
        return []
    rows = [
        [label, printed, computed, "" if agrees else "differs"]
        for label, printed, computed, agrees, _ in listed
    ]
    # The blank header aligns the printed values with the texts below the table.
    headers = [" " * _LABEL_WIDTH, "printed", "computed", ""]
    texts = render_text([make_table(headers, rows, left_aligned=range(len(headers)))]).splitlines()
    if omitted_count := len(comparisons) - len(listed):
        texts.append(f"and {format_count(omitted_count, 'value')} in agreement")
    lines: list[TextLine] = [[Span(_INDENT + text)] for text in texts]
    return lines if max(map(measure_width, lines)) <= width else []


def _layout_derivation(finding: Finding, width: int) -> Iterator[TextLine]:
    yield [Span("Derivation", "strong")]
    for label, printed, computed, agrees, derivation in finding.values:
        text = f"{label}: printed {printed}, computed {computed}"
        if derivation:
            text += f"  [{derivation}]"
        yield from _wrap_with_prefix(f"{_INDENT}{'ok' if agrees else 'differs':9}", text, width)
    steps = list(finding.derivation)
    if finding.claim.computation:
        steps.append(f"Computed by nrsref.claims.{finding.claim.computation}")
    for step in steps:
        yield from wrap_line([Span(_INDENT), Span(step)], width, 2 * len(_INDENT))


def _layout_totals(findings: Sequence[Finding]) -> list[TextLine]:
    """Return a table of counts, with a row for each verdict and a column for each paper."""
    groups: dict[str, list[Finding]] = {}
    for finding in findings:
        groups.setdefault(finding.claim.paper, []).append(finding)
    if len(groups) > 1:
        groups["all"] = list(findings)
    columns = [count_verdicts(group) for group in groups.values()]
    rows = [[verdict, *(str(counts[verdict]) for counts in columns)] for verdict in ClaimVerdict]
    rows.append(["claims", *(str(len(group)) for group in groups.values())])
    return [[Span(text)] for text in render_text([make_table(["", *groups], rows)]).splitlines()]
