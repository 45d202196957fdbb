"""A conformance report as text, JSON or JUnit XML."""

import json
import shlex
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from nrsref.messages import format_flag
from nrsref.oracle.conformance import CASE_STATUSES, CaseOutcome, ConformanceReport
from nrsref.oracle.divergence import Divergence
from nrsref.oracle.schema import truncate_json
from nrsref.oracle.vector import list_import_paths
from nrsref.rendering import make_table, render_text
from nrsref.text import escape_control_characters, format_count

REPORT_FORMAT = "nrsref-conform/1"

_MAX_VALUE_LENGTH = 2000
_MAX_SKIP_REASONS = 5
_MAX_UNKNOWN_KEYS = 12
_MAX_KEY_LENGTH = 40
_JUNIT_TAGS_BY_COUNTER = {
    "tests": "testcase",
    "failures": "failure",
    "errors": "error",
    "skipped": "skipped",
}


def format_verdict(report: ConformanceReport) -> str:
    """Summarize `report` in one line that starts with PASS or FAIL."""
    counts = report.count_statuses()
    totals = ", ".join(
        f"{count} {_format_status(status)}" for status, count in counts.items() if count
    )
    subject = f"the {report.profile} profile"
    if report.seed is not None:
        subject += f", on generated tables of seed {report.seed}"
    totals += f", in vector set {report.vector_set}"
    if report.passed:
        return f"PASS {subject}: {totals}."
    if counts["skipped"] == len(report.outcomes):
        return f"FAIL {subject}: every case was skipped, so nothing was checked."

    errors = [outcome.divergence for outcome in report.failures if outcome.is_protocol_error]
    if kinds := dict.fromkeys(error.kind for error in (*errors, report.exit_error) if error):
        subject += f" ({' and '.join(kinds)})"
    verdict = f"FAIL {subject}: {totals}."
    if report.profile_passed:
        verdict += " The float profile passed: only cases that need exact arithmetic failed."
    return verdict


def format_failure(outcome: CaseOutcome) -> list[str]:
    """Return the lines that describe a failed `outcome`, and a command that explains it."""
    vector = outcome.vector
    lines = outcome.divergence.format_lines() if outcome.divergence else []
    lines.append(f"What this case catches: {vector.catches}")
    if vector.path:
        command = ["nrsref", "explain", _format_path_argument(vector.path)]
        for name, import_path in list_import_paths(vector.case).items():
            command += [format_flag(name), import_path]
        lines.append(f"Walk through it: {shlex.join(command)}")
    return [escape_control_characters(line) for line in lines]


def format_text_report(report: ConformanceReport, max_failures: int) -> str:
    """Return up to `max_failures` failures in full, the counts by method, and the verdict."""
    table = make_table(
        ["method", *map(_format_status, CASE_STATUSES)],
        [[method, *map(str, report.count_statuses(method).values())] for method in report.methods],
    )
    return (
        _join_lines(_iter_failure_lines(report, max_failures))
        + render_text([table], column_gap=3)
        + _join_lines(["", *_iter_summary_lines(report)])
    )


def format_json_report(report: ConformanceReport) -> str:
    """Return `report` in the format `nrsref-conform/1`."""
    document = {
        "format": REPORT_FORMAT,
        "ok": report.passed,
        "verdict": format_verdict(report),
        "profile": report.profile,
        "profile_passed": report.profile_passed,
        "vector_set": report.vector_set,
        "tolerance": asdict(report.tolerance),
        "seed": report.seed,
        **report.count_statuses(),
        "methods": {method: report.count_statuses(method) for method in report.methods},
        "checked": report.list_keys(is_checked=True),
        "not_checked": report.list_keys(is_checked=False),
        "ending": _serialize_divergence(report.exit_error),
        "cases": [
            {
                "id": outcome.vector.id,
                "method": outcome.vector.method,
                "status": outcome.status,
                "reason": outcome.skip_reason or None,
                "path": outcome.vector.path and str(outcome.vector.path),
                "divergence": _serialize_divergence(outcome.divergence),
            }
            for outcome in report.outcomes
        ],
    }
    return json.dumps(document, indent=1) + "\n"


def format_junit_report(report: ConformanceReport) -> str:
    """Return JUnit XML with a suite for each method, and one that fails whenever `report` does."""
    root = ElementTree.Element("testsuites", name=f"nrsref conform, {report.profile} profile")
    for method in report.methods:
        suite = ElementTree.SubElement(root, "testsuite", name=escape_control_characters(method))
        for outcome in report.outcomes:
            if outcome.vector.method == method:
                _add_testcase(suite, outcome)
    _add_run_suite(root, report)
    for element in (root, *root):
        for counter, tag in _JUNIT_TAGS_BY_COUNTER.items():
            element.set(counter, str(len(list(element.iter(tag)))))
    ElementTree.indent(root)
    document: bytes = ElementTree.tostring(root, "us-ascii", xml_declaration=True)
    return document.decode() + "\n"


def _format_path_argument(path: Path) -> str:
    """Return `path` in a form that a command cannot take for an option."""
    return f"./{path}" if str(path).startswith("-") else str(path)


def _format_status(status: str) -> str:
    return status.replace("_", " ")


def _join_lines(lines: Iterable[str]) -> str:
    return "".join(f"{escape_control_characters(line)}\n" for line in lines)


def _iter_failure_lines(report: ConformanceReport, max_failures: int) -> Iterator[str]:
    failures = sorted(report.failures, key=lambda outcome: not outcome.is_protocol_error)
    for outcome in failures[:max_failures]:
        yield f"FAILED {outcome.vector.id} ({outcome.vector.method})"
        yield from (f"  {line}" for line in format_failure(outcome))
        yield ""
    if len(failures) > max_failures:
        omitted = format_count(len(failures) - max_failures, "more failure")
        yield f"{omitted}: --show N prints N in full."
        yield ""
    if report.exit_error:
        yield from report.exit_error.format_lines()
        yield ""


def _iter_summary_lines(report: ConformanceReport) -> Iterator[str]:
    reasons = Counter(outcome.skip_reason for outcome in report.outcomes if outcome.skip_reason)
    for reason, count in reasons.most_common(_MAX_SKIP_REASONS):
        yield f"Skipped {count}: {reason}"

    divergences = [outcome.divergence for outcome in report.failures if outcome.divergence]
    causes = Counter(divergence.cause for divergence in divergences if divergence.cause)
    if causes and len(divergences) > 1:
        ((cause, count),) = causes.most_common(1)
        yield f"Likely cause of {count} of the {len(divergences)} failures: {cause}"

    if checked_keys := report.list_keys(is_checked=True):
        yield f"Checked: {', '.join(checked_keys)}"
    if unknown_keys := report.list_keys(is_checked=False):
        names = ", ".join(key[:_MAX_KEY_LENGTH] for key in unknown_keys[:_MAX_UNKNOWN_KEYS])
        yield f"Not checked, as the protocol has no such key: {names}"
    yield format_verdict(report)


def _serialize_divergence(divergence: Divergence | None) -> dict[str, Any] | None:
    if divergence is None:
        return None
    is_too_long = len(json.dumps(divergence.actual)) > _MAX_VALUE_LENGTH
    return {
        "kind": divergence.kind,
        "detail": divergence.detail,
        "expected": divergence.expected,
        "got": truncate_json(divergence.actual) if is_too_long else divergence.actual,
        "step": divergence.step,
        "candidate": divergence.candidate,
        "samples": divergence.samples,
        "subset": divergence.subset,
        "working": divergence.derivation,
        "cause": divergence.cause,
        "other_causes": divergence.other_causes,
    }


def _add_testcase(suite: ElementTree.Element, outcome: CaseOutcome) -> None:
    testcase = ElementTree.SubElement(
        suite, "testcase", classname=suite.attrib["name"], name=outcome.vector.id
    )
    if divergence := outcome.divergence:
        element = ElementTree.SubElement(
            testcase,
            "error" if outcome.is_protocol_error else "failure",
            type=divergence.kind,
            message=escape_control_characters(divergence.headline),
        )
        element.text = "\n".join(format_failure(outcome))
    elif outcome.status != "passed":
        reason = outcome.skip_reason or "not run, as the program had failed"
        ElementTree.SubElement(testcase, "skipped", message=escape_control_characters(reason))


def _add_run_suite(root: ElementTree.Element, report: ConformanceReport) -> None:
    suite = ElementTree.SubElement(root, "testsuite", name="run")
    testcase = ElementTree.SubElement(
        suite, "testcase", classname="run", name=f"{report.profile} profile"
    )
    if not report.passed:
        failure = ElementTree.SubElement(testcase, "failure", message=format_verdict(report))
        lines = report.exit_error.format_lines() if report.exit_error else []
        failure.text = "\n".join(map(escape_control_characters, lines))
