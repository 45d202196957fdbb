"""The tables of an experiment section, beyond those of the summary."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any

from nrsref import statistics
from nrsref.evaluation.comparison_data import ProtocolView, StoredRecord, get_stored_metric
from nrsref.evaluation.comparison_ranks import RankAnalysis
from nrsref.evaluation.grids import format_grid_value
from nrsref.evaluation.reports.cells import format_boolean, make_number_cell, make_percent_cell
from nrsref.evaluation.reports.comparison_tables import (
    ABSENT_CELL,
    format_score_title,
    format_win_counts,
    make_rank_test_table,
    make_score_rows,
)
from nrsref.evaluation.scoring import METRIC_TITLES
from nrsref.rendering import Span, TableBlock, TableCell, ValueCell, make_table
from nrsref.text import join_truncated

_DATA_SET_HEADERS = {
    "samples": "samples",
    "features": "features",
    "nominal_features": "nominal",
    "classes": "classes",
    "missing_cells": "missing cells",
}
# A table's row cannot break across pages, so a longer list is cut.
_MAX_LISTED_FEATURES = 40


def make_data_set_table(view: ProtocolView) -> TableBlock:
    """Return the size of each table."""
    rows: list[list[TableCell]] = [
        [name, *(make_number_cell(table.get(key), "d") for key in _DATA_SET_HEADERS)]
        for name, table in view.tables.items()
    ]
    return make_table(["table", *_DATA_SET_HEADERS.values()], rows, title="Data sets")


def make_subset_table(view: ProtocolView, is_complete: bool = False) -> TableBlock | None:
    """Return the features that each method selects on all rows, cut unless `is_complete`."""
    rows: list[list[TableCell]] = []
    for name, table in view.tables.items():
        for label, selection in table.get("selections", {}).items():
            names = selection["names"]
            text = join_truncated(names, len(names) if is_complete else _MAX_LISTED_FEATURES)
            rows.append([f"{name}, {label}", make_number_cell(len(names), "d"), text or "-"])
    title = view.mark_title("Selected subsets" + ("" if view.is_optimistic else ", on all rows"))
    headers = ["table, method", "size", "features, in order of selection"]
    return make_table(headers, rows, left_aligned=(0, 2), title=title) if rows else None


def make_setting_tables(view: ProtocolView) -> dict[str, TableBlock]:
    """Return the best value of the radius and of each other tuned option, by key."""
    options = dict.fromkeys(
        option
        for table in view.tables.values()
        for result in table["results"].values()
        for setting in result["settings"]
        for option in setting
    )
    return {
        f"best-{option}": _make_setting_table(view, option)
        for option in {"radius": None} | options
        if option in options
        or any(option in m["parameters"] for m in view.data["methods"].values())
    }


def _make_setting_table(view: ProtocolView, option: str) -> TableBlock:
    methods = view.data["methods"]
    rows: list[list[TableCell]] = []
    for name, table in view.tables.items():
        cells = [
            _make_setting_cell(table["results"].get(label), method, option)
            for label, method in methods.items()
        ]
        rows.append([name, *cells])
    title = f"Best {option}"
    if not view.is_optimistic:
        title += ": the training folds' commonest choice (and their range)"
    return make_table(["table", *methods], rows, title=view.mark_title(title))


def _make_setting_cell(result: StoredRecord | None, method: StoredRecord, option: str) -> ValueCell:
    if result is None or option not in method["parameters"]:
        return ABSENT_CELL
    values = sorted(
        (setting[option] for setting in result["settings"] if option in setting),
        key=lambda value: (isinstance(value, str), value),
    )
    if values:
        [(value, _)] = Counter(values).most_common(1)
        extremes = dict.fromkeys(map(format_grid_value, (values[0], values[-1])))
        suffix = f" ({'–'.join(extremes)})" if len(extremes) > 1 else ""
    else:
        value = method["parameters"][option]
        suffix = " (fixed)"
    return ValueCell(format_grid_value(value) + suffix, None if isinstance(value, str) else value)


def make_metric_table(view: ProtocolView, metric: str, classifier: str) -> TableBlock | None:
    """Return `metric` of `classifier` with the control's wins, or None if no result has it."""
    if not any(view.get_scores(metric, classifier)):
        return None
    labels = view.data["labels"]
    control = view.data["control"]
    rows = make_score_rows(view, metric, classifier)
    columns = view.analyze_ranks(classifier, metric).columns
    if control in columns and len(columns) > 1:
        counts = [
            format_win_counts(columns[control], columns[label])
            if label in columns and label != control
            else "-"
            for label in labels
        ]
        rows.append([f"{control} wins-ties-loses", *counts])
    return make_table(["table", *labels], rows, title=format_score_title(view, metric, classifier))


def make_test_tables(view: ProtocolView, classifier: str) -> dict[str, TableBlock]:
    """Return the rank tests of `classifier` and the tests against the control, by key."""
    analysis = view.analyze_ranks(classifier)
    if not analysis.tests:
        return {}
    subject = f"{METRIC_TITLES[view.data['rank_by']]} of {classifier}, at level {analysis.level:g}"
    title = view.mark_title(f"Rank tests on the {subject}")
    tables = {f"rank-tests-{classifier}": make_rank_test_table(analysis.tests, title)}
    if (control := view.data["control"]) in analysis.labels:
        title = view.mark_title(f"Against {control}, on the {subject}")
        tables[f"control-tests-{classifier}"] = _make_control_table(analysis, control, title)
    return tables


def _make_control_table(analysis: RankAnalysis, control: str, title: str) -> TableBlock:
    labels = analysis.labels
    dunn = statistics.bonferroni_dunn(len(labels), len(analysis.scores), analysis.level)
    rows: list[list[TableCell]] = []
    for test in statistics.wilcoxon_holm(analysis.scores, labels.index(control), analysis.level):
        label = labels[test.second]
        difference = analysis.mean_ranks[label] - analysis.mean_ranks[control]
        rows.append(
            [
                label,
                make_number_cell(difference, "+.2f"),
                format_boolean(abs(difference) > dunn.critical_distance),
                make_number_cell(test.statistic, "g"),
                make_number_cell(test.p_value, ".3g"),
                make_number_cell(test.adjusted_p_value, ".3g"),
                format_boolean(test.significant),
            ]
        )
    headers = [
        *("method", "rank difference", "differs (Dunn)"),
        *("Wilcoxon T", "p", "Holm's p", "differs (Holm)"),
    ]
    title += f"; Bonferroni-Dunn's critical distance is {dunn.critical_distance:.3f}"
    return make_table(headers, rows, title=title)


def make_curve_table(view: ProtocolView, key: str, title: str) -> TableBlock | None:
    """Return the points of the figures that are stored under `key`."""
    metrics = view.data["metrics"]
    rows: list[list[TableCell]] = []
    for name, table in view.tables.items():
        for label, points in table.get(key, {}).items():
            for point in points:
                position = format_options(point["setting"] or {"size": point["size"]})
                scores = [get_stored_metric(point, metric) for metric in metrics]
                cells = [make_percent_cell(score) if score else ABSENT_CELL for score in scores]
                size = make_number_cell(point["size"], ".1f")
                rows.append([f"{name}, {label}, {position}", size, *cells])
    headers = ["point", "features", *(f"{METRIC_TITLES[metric]} %" for metric in metrics)]
    return make_table(headers, rows, title=view.mark_title(title)) if rows else None


def make_record_tables(data: StoredRecord) -> dict[str, TableBlock]:
    """Return the options, versions and data hashes that are stored, by key."""
    conditions = {key: data[key] for key in ("folds", "repeats", "seed", "noise")}
    hashes = {name: table["sha256"] for name, table in data["tables"].items() if "sha256" in table}
    tables = {
        "methods": _make_text_table(
            "Options of the methods",
            ["label", "options"],
            ((label, _describe_method(method)) for label, method in data["methods"].items()),
        ),
        "versions": _make_text_table(
            "Conditions and versions",
            ["item", "value"],
            ((key, str(value)) for key, value in (conditions | data["versions"]).items()),
        ),
        "hashes": _make_text_table(
            "SHA-256 of each table's values and classes",
            ["table", "hash"],
            ((name, [Span(digest, "code")]) for name, digest in hashes.items()),
        ),
    }
    return {key: table for key, table in tables.items() if table.row_count}


def _make_text_table(
    title: str, headers: list[str], rows: Iterable[tuple[str, TableCell]]
) -> TableBlock:
    return make_table(headers, list(rows), left_aligned=(0, 1), title=title)


def _describe_method(method: StoredRecord) -> str:
    description = f"{method['method']}: {format_options(method['parameters'])}"
    if tuning := method["tuning"]:
        description += f"; tuned by {tuning['by']} on {tuning['inner_folds']} inner folds"
        for option, values in tuning["grids"].items():
            texts = list(map(format_grid_value, values))
            grid = ", ".join(texts if len(texts) < 6 else [*texts[:2], "…", texts[-1]])
            description += f", {option} in {{{grid}}}"
    return description


def format_options(options: Mapping[str, Any]) -> str:
    """Return the options that are set, as in "radius 0.2, alpha 0.9"."""
    return ", ".join(
        f"{name} {format_grid_value(value)}"
        for name, value in options.items()
        if value is not None and value is not False
    )
