"""The tables and the character chart that summarize a comparison."""

from collections.abc import Callable, Sequence
from statistics import fmean
from typing import NamedTuple

from nrsref.evaluation.comparison_data import ProtocolView, StoredRecord, get_stored_metric
from nrsref.evaluation.comparison_ranks import RankAnalysis, RankTestResults
from nrsref.evaluation.config import CrossValidationConfig
from nrsref.evaluation.reports.cells import format_boolean, make_number_cell, make_percent_cell
from nrsref.evaluation.reports.tables import describe_config
from nrsref.evaluation.scoring import METRIC_TITLES
from nrsref.evaluation.specs import ALL_FEATURES
from nrsref.rendering import (
    Span,
    TableBlock,
    TableCell,
    ValueCell,
    VerbatimBlock,
    make_table,
    measure_width,
)
from nrsref.scores import is_close, is_greater

ABSENT_CELL = ValueCell("-")
_MIN_AXIS_WIDTH = 10
_MAX_AXIS_WIDTH = 50
# The width of a mean rank with the spaces around it.
_MEAN_RANK_WIDTH = 8


class _Tradeoff(NamedTuple):
    """A method against all features: percentage points gained, and the fraction that it keeps."""

    gain: float
    kept_fraction: float


_TRADEOFF_CONDITIONS: dict[str, Callable[[float, float], bool]] = {
    "no loss": lambda gain, kept_fraction: gain >= 0,
    "a quarter or fewer": lambda gain, kept_fraction: kept_fraction <= 0.25,
    "both": lambda gain, kept_fraction: gain >= 0 and kept_fraction <= 0.25,
    "both, within 1 point": lambda gain, kept_fraction: gain >= -1 and kept_fraction <= 0.25,
}


def make_summary_tables(view: ProtocolView) -> dict[str, TableBlock]:
    """Return the tables on the mean of the classifiers that apply to `view`, by key."""
    data = view.data
    rows = make_score_rows(view, data["rank_by"], None)
    title = format_score_title(view, data["rank_by"], ", ".join(data["classifiers"]))
    tables = {
        "scores": make_table(["table", *data["labels"]], rows, title=title),
        "sizes": _make_value_table(view, "Features kept", "size", ".1f"),
    }
    if not view.is_optimistic:
        tables["times"] = _make_value_table(view, "Seconds for one selection", "seconds", ".3f")
        tables["stability"] = _make_value_table(view, "Stability ratio", "stability", ".2f")
        if ALL_FEATURES in data["labels"]:
            tables["against-all"] = _make_tradeoff_table(view)
        if data["ranking_baseline_labels"]:
            tables["equal-sizes"] = _make_equal_size_table(view)
    if tests := view.analyze_ranks().tests:
        title = view.mark_title(f"Rank tests at level {data['level']:g}")
        tables["rank-tests"] = make_rank_test_table(tests, title)
    return tables


def format_score_title(view: ProtocolView, metric: str, classifiers: str) -> str:
    """Return the title of a table of `metric`, with the protocol and the conditions."""
    data = view.data
    split_count = max(
        len(result["fold_accuracies"])
        for table in data["tables"].values()
        for result in table["results"].values()
    )
    config = CrossValidationConfig({}, data["folds"], data["repeats"], data["seed"], data["noise"])
    title = f"{METRIC_TITLES[metric]}, % ({classifiers}; {describe_config(config, split_count)})"
    return view.mark_title(title) if view.is_optimistic else f"Held-out {title}"


def make_score_rows(
    view: ProtocolView, metric: str, classifier: str | None
) -> list[list[TableCell]]:
    """Return a row of `metric` for each table, with the best marked, and the means and ranks."""
    labels = view.data["labels"]
    rows: list[list[TableCell]] = []
    for name, scores in zip(view.tables, view.get_scores(metric, classifier), strict=True):
        best_mean = max((score.mean for score in scores.values()), default=0)
        cells = {
            label: make_percent_cell(score, is_close(score.mean, best_mean))
            for label, score in scores.items()
        }
        rows.append([name, *(cells.get(label, ABSENT_CELL) for label in labels)])

    analysis = view.analyze_ranks(classifier, metric)
    means = {label: 100 * fmean(column) for label, column in analysis.columns.items()}
    for name, values, format_spec, find_best in (
        ("mean", means, ".1f", max),
        ("mean rank", analysis.mean_ranks, ".2f", min),
    ):
        cells = {
            label: make_number_cell(value, format_spec, is_close(value, find_best(values.values())))
            for label, value in values.items()
        }
        rows.append([name, *(cells.get(label, ABSENT_CELL) for label in labels)])
    return rows


def format_win_counts(scores: Sequence[float], other_scores: Sequence[float]) -> str:
    """Return the wins, ties and losses of `scores` against `other_scores`, as in "3-0-1"."""
    win_count = sum(map(is_greater, scores, other_scores, strict=True))
    loss_count = sum(map(is_greater, other_scores, scores, strict=True))
    return f"{win_count}-{len(scores) - win_count - loss_count}-{loss_count}"


def _make_value_table(view: ProtocolView, title: str, key: str, format_spec: str) -> TableBlock:
    """Return the value under `key` of each result."""
    labels = view.data["labels"]
    rows: list[list[TableCell]] = []
    for name, table in view.tables.items():
        values = [table["results"].get(label, {}).get(key) for label in labels]
        rows.append([name, *(make_number_cell(value, format_spec) for value in values)])
    return make_table(["table", *labels], rows, title=view.mark_title(title))


def _get_mean_score(view: ProtocolView, result: StoredRecord | None) -> float | None:
    score = get_stored_metric(result or {}, view.data["rank_by"])
    return score.mean if score else None


def _make_tradeoff_table(view: ProtocolView) -> TableBlock:
    """Return each method against all features, and on how many tables each condition holds."""
    methods = view.data["method_labels"]
    rows: list[list[TableCell]] = []
    tradeoffs_by_method: dict[str, list[_Tradeoff]] = {method: [] for method in methods}
    for name, table in view.tables.items():
        row: list[TableCell] = [name]
        for method in methods:
            if tradeoff := _compute_tradeoff(view, table, method):
                gain, fraction = tradeoff
                row.append(ValueCell(f"{gain:+.1f} ({fraction:.1%})", gain))
                tradeoffs_by_method[method].append(tradeoff)
            else:
                row.append(ABSENT_CELL)
        rows.append(row)

    for label, condition in _TRADEOFF_CONDITIONS.items():
        table_counts = [
            sum(condition(*tradeoff) for tradeoff in tradeoffs)
            for tradeoffs in tradeoffs_by_method.values()
        ]
        rows.append([label, *(make_number_cell(count, "d") for count in table_counts)])
    title = "Against all features: points gained (share kept), then counts of tables"
    return make_table(["table", *methods], rows, title=title)


def _compute_tradeoff(view: ProtocolView, table: StoredRecord, method: str) -> _Tradeoff | None:
    score = _get_mean_score(view, table["results"].get(method))
    full_score = _get_mean_score(view, table["results"].get(ALL_FEATURES))
    if score is None or full_score is None:
        return None
    gain = 0.0 if is_close(score, full_score) else 100 * (score - full_score)
    return _Tradeoff(gain, table["results"][method]["size"] / table["features"])


def _make_equal_size_table(view: ProtocolView) -> TableBlock:
    """Return each method against the ranking baselines, truncated to that method's sizes."""
    baselines = view.data["ranking_baseline_labels"]
    rows = []
    for method in view.data["method_labels"]:
        scores = []
        for table in view.tables.values():
            results = table["at_equal_sizes"].get(method, {})
            if method in table["results"]:
                results = {method: table["results"][method], **results}
            means = {label: _get_mean_score(view, result) for label, result in results.items()}
            scores.append({label: mean for label, mean in means.items() if mean is not None})
        columns = RankAnalysis(scores, [method, *baselines], view.data["level"]).columns
        cells = {}
        for label, column in columns.items():
            mean = 100 * fmean(column)
            counts = "" if label == method else f" ({format_win_counts(columns[method], column)})"
            cells[label] = ValueCell(f"{mean:.1f}{counts}", mean)
        row: list[TableCell] = [cells.get(label, ABSENT_CELL) for label in (method, *baselines)]
        rows.append([method, *row])
    title = "At each method's own sizes: mean %, and the tables it wins-ties-loses"
    return make_table(["method", "itself", *baselines], rows, title=title)


def make_rank_test_table(tests: RankTestResults, title: str) -> TableBlock:
    """Return the tests of Friedman, Iman-Davenport and Nemenyi."""
    rows: list[list[TableCell]] = [
        [
            f"{name} ({', '.join(map(str, test.degrees_of_freedom))} df)",
            make_number_cell(test.statistic, ".3f"),
            make_number_cell(test.critical_value, ".3f"),
            make_number_cell(test.p_value, ".3g"),
            format_boolean(test.significant),
        ]
        for name, test in (("Friedman", tests.friedman), ("Iman-Davenport", tests.iman_davenport))
    ]
    rows.append(
        [
            "Nemenyi's critical distance",
            make_number_cell(tests.nemenyi.critical_distance, ".3f"),
            make_number_cell(tests.nemenyi.critical_value, ".3f"),
            "",
            "",
        ]
    )
    headers = ["test", "statistic", "critical value", "p", "ranks differ"]
    return make_table(headers, rows, title=title)


def draw_rank_chart(analysis: RankAnalysis, width: int) -> VerbatimBlock | None:
    """Return the critical-difference diagram in `width` columns, or None without rank tests.

    Each label has a line with its mean rank on an axis, and each clique has a vertical bar.
    """
    if not analysis.tests:
        return None
    mean_ranks = analysis.mean_ranks
    cliques = analysis.cliques
    label_count = len(mean_ranks)
    label_width = max(map(measure_width, mean_ranks))
    axis_start = label_width + _MEAN_RANK_WIDTH
    available_width = width - axis_start - 2 * (len(cliques) + 1)
    axis_width = max(_MIN_AXIS_WIDTH, min(_MAX_AXIS_WIDTH, available_width))

    lines = [
        f"Mean ranks, with a critical distance of {analysis.tests.nemenyi.critical_distance:.2f}",
        " " * axis_start + "1" + str(label_count).rjust(axis_width - 1),
    ]
    for label in analysis.labels_by_rank:
        marker_index = round((mean_ranks[label] - 1) / (label_count - 1) * (axis_width - 1))
        axis = ("·" * marker_index + "●").ljust(axis_width, "·")
        bars = " ".join("┃" if label in clique else " " for clique in cliques)
        padding = " " * (label_width - measure_width(label))
        lines.append(f"{label}{padding} {mean_ranks[label]:5.2f}  {axis}  {bars}")
    lines.append("Nemenyi's test finds no difference between those that a bar joins.")
    return VerbatimBlock([[Span(line)] for line in lines])
