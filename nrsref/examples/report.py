"""The report of `nrsref verify FILE.toml`, as blocks."""

import json
from collections.abc import Iterator

from nrsref.examples.conventions import describe_changes
from nrsref.examples.diagnosis import MAX_SEARCH_SECONDS
from nrsref.examples.verification import ExampleReport, ValueVerdict
from nrsref.rendering import Block, Heading, Span, VerbatimBlock, make_paragraph, make_table
from nrsref.text import format_count, join_truncated

_MAX_CELL_LENGTH = 32
_MAX_LISTED_NUMBERS = 12


def make_report_blocks(report: ExampleReport) -> list[Block]:
    """Return the table of verdicts, the derivations of the differing values, and a conclusion."""
    rows = [
        [
            str(value.entry.number),
            value.entry.label,
            _truncate_cell(value.printed),
            _truncate_cell(value.computed),
            _describe_verdict(value),
        ]
        for value in report.values
    ]
    blocks: list[Block] = [
        Heading(report.example.title, 1),
        make_table(["", "value", "printed", "computed", "verdict"], rows, left_aligned=range(1, 5)),
    ]
    for value in report.values:
        if value.derivation:
            blocks.append(Heading(f"Value {value.entry.number}: {value.entry.label}", 2))
            blocks += map(make_paragraph, (*value.derivation, f"Printed: {value.printed}"))
    return [*blocks, Heading("Conclusion", 2), *_make_conclusion(report)]


def _truncate_cell(text: str) -> str:
    return text if len(text) <= _MAX_CELL_LENGTH else text[: _MAX_CELL_LENGTH - 3] + "..."


def _describe_verdict(value: ValueVerdict) -> str:
    cause = f"inherits {value.inherited_from}" if value.inherited_from else value.verdict
    if value.agrees:
        return cause if value.verdict == "agrees" else f"agrees only as stated ({cause})"
    return f"differs ({cause})"


def _make_conclusion(report: ExampleReport) -> Iterator[Block]:
    diagnosis = report.diagnosis
    agreeing_count = sum(value.agrees for value in report.values)
    yield make_paragraph(f"Values that agree: {agreeing_count} of {len(report.values)}.")
    if diagnosis.changes and not diagnosis.slips:
        yield make_paragraph(f"All agree with {describe_changes(diagnosis.changes)}.")
    elif diagnosis.changes:
        yield make_paragraph(
            f"No conventions explain them all. The nearest: {describe_changes(diagnosis.changes)}. "
            f"That leaves {format_count(len(report.still_differing), 'value')}."
        )
    elif diagnosis.slips:
        yield make_paragraph("No change of conventions explains the others.")
    for changes in diagnosis.alternatives:
        yield make_paragraph(f"They also agree with {describe_changes(changes)}.")
    if slip := diagnosis.possible_slip:
        yield make_paragraph(f"A single slip in value {slip.number} would explain them as well.")
    for slip, inheritors in sorted(diagnosis.slips.items(), key=lambda item: item[0].number):
        numbers = map(str, sorted(entry.number for entry in inheritors))
        suffix = f" Inherited by: {join_truncated(numbers, _MAX_LISTED_NUMBERS)}."
        yield make_paragraph(f"Slip: value {slip.number}, {slip.label}.{suffix * bool(inheritors)}")
    if not diagnosis.is_complete:
        yield make_paragraph(
            f"The search stopped after {MAX_SEARCH_SECONDS} s, before it had tried all conventions."
        )
    if diagnosis.changes:
        conventions = {**report.example.conventions, **diagnosis.changes}
        items = (f"{k} = {json.dumps(v)}" for k, v in conventions.items() if v is not None)
        yield make_paragraph(
            "To check the example under these conventions, put this above its values:"
        )
        yield VerbatimBlock([[Span(f"conventions = {{ {', '.join(items)} }}")]])
