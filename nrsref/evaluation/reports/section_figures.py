"""The figures of an experiment section. Series differ in marker and line style, never in color."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import cycle
from typing import Any

import numpy as np

from nrsref.evaluation.comparison_data import ProtocolView, StoredRecord
from nrsref.evaluation.comparison_ranks import RankAnalysis
from nrsref.evaluation.grids import format_grid_value
from nrsref.evaluation.reports.plots import create_figure
from nrsref.evaluation.reports.section_tables import format_options
from nrsref.evaluation.scoring import METRIC_COLUMNS, METRIC_TITLES
from nrsref.files import StrPath
from nrsref.text import escape_control_characters

_WIDTH_INCHES = 8
_CURVE_HEIGHT_INCHES = 3
_ROW_HEIGHT_INCHES = 0.24
_MARKERS = ("o", "s", "^", "x", "D", "v", "+", "*", "<")
_LINE_STYLES = ("-", "--", ":", "-.")
_MAX_TICKS = 8
_MAX_LABEL_LENGTH = 40
_LEGEND_WIDTH_CHARACTERS = 90
# In the critical-difference diagram, the y axis counts rows of labels downward.
_CLIQUE_SPACING_ROWS = 0.5

type CurvePoints = Sequence[StoredRecord]
"""Stored points, each with a `setting`, a `size` and metrics."""


@dataclass(frozen=True)
class ReportFigure:
    """A figure of a report.

    Attributes
    ----------
    caption : str
        What the figure shows.
    heading : str
        A line inside the figure, which marks the optimistic protocol.
    height : float
        The height in inches.
    draw : callable
        Draws on the matplotlib `Figure` that it receives.
    """

    caption: str
    heading: str
    height: float
    draw: Callable[[Any], None] = field(repr=False)

    def save(self, path: StrPath) -> None:
        """Draw the figure and save it.

        Parameters
        ----------
        path : str or path
            A file whose name ends in .png, .svg or .pdf.
        """
        with create_figure(path, _WIDTH_INCHES, self.height) as figure:
            if self.heading:
                figure.suptitle(self.heading, fontsize=10)
            self.draw(figure)


def _make_figure(
    view: ProtocolView, caption: str, height: float, draw: Callable[[Any], None]
) -> ReportFigure:
    heading = "Optimistic: features selected on all rows" if view.is_optimistic else ""
    return ReportFigure(view.mark_title(caption), heading, height + 0.25 * bool(heading), draw)


def iter_curve_figures(view: ProtocolView) -> Iterator[tuple[str, ReportFigure]]:
    """Yield the key and the figure of each table's curves and heat maps."""
    metric = view.data["rank_by"]
    score_title = f"{view.name} {METRIC_TITLES[metric]} %"
    subject = f"{METRIC_TITLES[metric]} (mean of the classifiers)"
    key = METRIC_COLUMNS[metric]
    for name, table in view.tables.items():
        sweeps = _filter_curves(table.get("sweeps", {}), key)
        series_by_option: dict[str, dict[str, CurvePoints]] = {}
        for label, points in sweeps.items():
            if options := _list_varying_options(points):
                suffix, line = _slice_at_best(points, options[:1], key)
                series_by_option.setdefault(options[0], {})[label + suffix] = line
        for option, series in series_by_option.items():
            caption = f"{name}: {subject} and subset size against {option}"
            draw = partial(_draw_sweeps, series, option, key, score_title)
            yield f"{option}-{name}", _make_figure(view, caption, _get_height(series), draw)

        for label, points in sweeps.items():
            if len(options := _list_varying_options(points)[:2]) == 2:
                suffix, plane = _slice_at_best(points, options, key)
                caption = f"{name}: {subject} and subset size of {label}{suffix}; ★ is the best"
                draw = partial(_draw_heat_maps, plane, options, key, score_title)
                yield f"heat-map-{name}-{label}", _make_figure(view, caption, 3, draw)

        if curves := _filter_curves(table.get("ranking_curves", {}), key):
            caption = f"{name}: {subject} against the number of features of each ranking"
            draw = partial(_draw_rankings, curves, key, score_title)
            yield f"rankings-{name}", _make_figure(view, caption, _get_height(curves), draw)


def make_rank_figure(view: ProtocolView, classifier: str | None) -> ReportFigure | None:
    """Return the critical-difference diagram of `classifier`, or of the mean, if it has tests."""
    analysis = view.analyze_ranks(classifier)
    if not analysis.tests:
        return None
    caption = (
        f"Mean ranks by the {METRIC_TITLES[view.data['rank_by']]} of "
        f"{classifier or 'the mean of the classifiers'}. Nemenyi's test finds no difference "
        "between those that a bar joins"
    )
    height = 0.7 + _ROW_HEIGHT_INCHES * (_get_label_rows(analysis)[1] + 2)
    draw = partial(_draw_ranks, analysis, analysis.tests.nemenyi.critical_distance)
    return _make_figure(view, caption, height, draw)


def _filter_curves(curves: Mapping[str, CurvePoints], key: str) -> dict[str, CurvePoints]:
    return {label: points for label, points in curves.items() if all(key in p for p in points)}


def _list_values(points: CurvePoints, option: str) -> list[Any]:
    return list(dict.fromkeys(point["setting"][option] for point in points))


def _list_varying_options(points: CurvePoints) -> list[str]:
    return [option for option in points[0]["setting"] if len(_list_values(points, option)) > 1]


def _slice_at_best(
    points: CurvePoints, free_options: list[str], key: str
) -> tuple[str, CurvePoints]:
    """Hold all but `free_options` at the best point. Return a suffix for a label, and the rest."""
    best_setting = max(points, key=lambda point: point[key])["setting"]
    held = {
        option: best_setting[option]
        for option in _list_varying_options(points)
        if option not in free_options
    }
    suffix = f" ({format_options(held)})" if held else ""
    return suffix, [point for point in points if held.items() <= point["setting"].items()]


def _format_label(label: str) -> str:
    """Escape `label`, and remove its middle if it is long. A legend hides a leading underscore."""
    text = escape_control_characters(label)
    half = _MAX_LABEL_LENGTH // 2
    return " " + (text if len(text) <= _MAX_LABEL_LENGTH else f"{text[:half]}…{text[-half:]}")


def _count_legend_columns(series: Mapping[str, CurvePoints]) -> int:
    return _LEGEND_WIDTH_CHARACTERS // (8 + max(len(_format_label(label)) for label in series))


def _get_height(series: Mapping[str, CurvePoints]) -> float:
    row_count = math.ceil(len(series) / _count_legend_columns(series))
    return _CURVE_HEIGHT_INCHES + _ROW_HEIGHT_INCHES * row_count


def _plot_series(
    axes: Any,
    series: Mapping[str, CurvePoints],
    get_coordinates: Callable[[StoredRecord], tuple[Any, float]],
) -> None:
    for (label, points), marker, style in zip(series.items(), cycle(_MARKERS), cycle(_LINE_STYLES)):
        axes.plot(
            *zip(*map(get_coordinates, points), strict=True),
            label=_format_label(label),
            color="black",
            linestyle=style,
            linewidth=0.9,
            marker=marker,
            markersize=5,
            markerfacecolor="none",
            markevery=math.ceil(len(points) / 20),
        )


def _add_legend(figure: Any, series: Mapping[str, CurvePoints]) -> None:
    handles, labels = figure.axes[0].get_legend_handles_labels()
    column_count = _count_legend_columns(series)
    figure.legend(
        handles,
        labels,
        loc="outside lower center",
        ncols=column_count,
        frameon=False,
        handlelength=3,
    )


def _draw_sweeps(
    series: Mapping[str, CurvePoints], option: str, key: str, score_title: str, figure: Any
) -> None:
    values = [value for points in series.values() for value in _list_values(points, option)]
    is_numeric = not any(isinstance(value, str | bool) for value in values)

    def get_x(point: StoredRecord) -> Any:
        value = point["setting"][option]
        return value if is_numeric else format_grid_value(value)

    score_axes, size_axes = figure.subplots(1, 2)
    _plot_series(score_axes, series, lambda point: (get_x(point), 100 * point[key]))
    _plot_series(size_axes, series, lambda point: (get_x(point), point["size"]))
    score_axes.set(xlabel=option, ylabel=score_title)
    size_axes.set(xlabel=option, ylabel="features")
    _add_legend(figure, series)


def _draw_rankings(
    series: Mapping[str, CurvePoints], key: str, score_title: str, figure: Any
) -> None:
    axes = figure.subplots()
    _plot_series(axes, series, lambda point: (point["size"], 100 * point[key]))
    axes.set(xlabel="features", ylabel=score_title)
    axes.locator_params("x", integer=True)
    _add_legend(figure, series)


def _draw_heat_maps(
    points: CurvePoints, options: list[str], key: str, score_title: str, figure: Any
) -> None:
    """Draw the scores and the sizes of `points`, in which the first option varies fastest."""
    x_values, y_values = (_list_values(points, option) for option in options)
    scores = [100 * point[key] for point in points]
    best_row, best_column = divmod(int(np.argmax(scores)), len(x_values))
    panels = {score_title: scores, "features": [point["size"] for point in points]}
    for axes, (title, values) in zip(figure.subplots(1, 2), panels.items(), strict=True):
        matrix = np.reshape(values, (len(y_values), len(x_values)))
        mesh = axes.pcolormesh(range(len(x_values)), range(len(y_values)), matrix, cmap="Greys")
        figure.colorbar(mesh, ax=axes)
        if len(x_values) <= _MAX_TICKS and len(y_values) <= _MAX_TICKS:
            for (row, column), value in np.ndenumerate(matrix):
                color = "white" if mesh.norm(value) > 0.6 else "black"
                axes.text(
                    column,
                    row - 0.45,
                    f"{value:.1f}",
                    color=color,
                    size=7,
                    ha="center",
                    va="bottom",
                )
        axes.plot(best_column, best_row, "w*", markeredgecolor="black", markersize=13)
        for axis, ticks in ((axes.xaxis, x_values), (axes.yaxis, y_values)):
            indices = range(0, len(ticks), math.ceil(len(ticks) / _MAX_TICKS))
            axis.set_ticks(indices, [format_grid_value(ticks[i]) for i in indices], fontsize=8)
        axes.set(xlabel=options[0], ylabel=options[1])
        axes.set_title(title, fontsize=10)


def _get_label_rows(analysis: RankAnalysis) -> tuple[float, float]:
    """Return the first row of labels, which is below the cliques' bars, and the end of the rows."""
    first_row = 1 + _CLIQUE_SPACING_ROWS * len(analysis.cliques)
    return first_row, first_row + math.ceil(len(analysis.labels) / 2)


def _draw_ranks(analysis: RankAnalysis, critical_distance: float, figure: Any) -> None:
    """Draw a leader line from each mean rank to its label. The better half is on the left."""
    mean_ranks = analysis.mean_ranks
    label_count = len(mean_ranks)
    first_row, end_row = _get_label_rows(analysis)
    axes = figure.subplots()
    axes.set(
        xlim=(1, max(label_count, 1 + critical_distance)),
        ylim=(end_row + 1, 0),
        xticks=range(1, label_count + 1),
        yticks=(),
    )
    axes.xaxis.tick_top()
    axes.spines[["left", "right", "bottom"]].set_visible(False)
    axes.spines["top"].set_bounds(1, label_count)
    axes.set_title("mean rank", fontsize=10)

    for index, label in enumerate(analysis.labels_by_rank):
        is_left = index < label_count / 2
        edge = 1 if is_left else label_count
        row = first_row + (index if is_left else label_count - 1 - index)
        rank = mean_ranks[label]
        axes.plot([rank, rank, edge], [0, row, row], "k", lw=0.8, clip_on=False)
        text = f"{_format_label(label)} ({rank:.2f}) "
        font_size = 10 if len(text) < 30 else 7
        axes.text(edge, row, text, ha="right" if is_left else "left", va="center", size=font_size)
    for clique_number, clique in enumerate(analysis.cliques, 1):
        row = _CLIQUE_SPACING_ROWS * clique_number
        axes.plot([mean_ranks[clique[0]], mean_ranks[clique[-1]]], [row, row], "k", lw=4)

    scale_row = end_row + 0.8
    axes.plot([1, 1 + critical_distance], [scale_row, scale_row], "k|-", lw=1.2)
    axes.text(1, scale_row - 0.25, f" critical distance {critical_distance:.2f}", va="bottom")
