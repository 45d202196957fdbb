"""The Curve panel: the score at each step."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from nrsref.rendering import PlotBlock, PlotSeries, Span, TextLine, VerbatimBlock
from nrsref.rendering.layout import truncate_line
from nrsref.scores import Score
from nrsref.search import Pruning
from nrsref.walkthrough.history import CandidatePreview, SearchHistory, get_scored_step
from nrsref.walkthrough.notation import format_fixed
from nrsref.walkthrough.panels.canvas import CellCanvas

_ACCEPTED_MARKER = Span("●", "accent")
_REJECTED_MARKER = Span("✗", "bad")
_PRUNED_MARKER = Span("▼", "accent")
_CURRENT_MARKER = Span("@", "chosen")
_MAX_POINT_SPACING = 12
# The legend, the horizontal axis and its labels.
_DECORATION_HEIGHT = 3


class _CurvePoint(NamedTuple):
    """The score of a subset of `subset_size` features, in the frame at `position`."""

    position: int
    subset_size: int
    score: float
    marker: Span


class _CurveCanvas(CellCanvas):
    """A canvas whose rows span the range of `scores`."""

    def __init__(self, scores: Sequence[float], width: int, height: int) -> None:
        self._min_score = min(scores)
        self._max_score = max(scores)
        self.label_width = max(len(format_fixed(score)) for score in (min(scores), max(scores)))
        super().__init__(width - self.label_width - 1, height)

    def to_row(self, score: float) -> int:
        score_range = self._max_score - self._min_score or 1
        return round((self._max_score - score) / score_range * (self.height - 1))

    def plot_marker(self, column: int, score: float, marker: Span) -> None:
        self.cells[self.to_row(score)][column] = marker

    def plot_points(self, columns: Sequence[int], points: Sequence[_CurvePoint]) -> None:
        """Plot `points` at `columns`, joined by dotted lines."""
        for (start, first), (end, second) in pairwise(zip(columns, points, strict=True)):
            for column in range(start, end):
                change = (second.score - first.score) * (column - start) / (end - start)
                self.plot_marker(column, first.score + change, Span("·", "faint"))
        for column, point in zip(columns, points, strict=True):
            self.plot_marker(column, point.score, point.marker)

    def render_lines(self) -> list[TextLine]:
        row_labels = {
            self.to_row(score): format_fixed(score) for score in (self._min_score, self._max_score)
        }
        return self.render_with_axes(row_labels, self.label_width)


def draw_curve(
    history: SearchHistory,
    preview: CandidatePreview | None,
    width: int,
    height: int,
    subset_score: Score | None = None,
) -> list[TextLine]:
    """Draw the scores and the target score. `preview` marks a frame and a candidate's score.

    `subset_score` is the score of a subset that the user chose.
    """
    points = _list_points(history)
    if not points:
        return [[Span("No step has a score.", "faint")]]
    target_score = None if history.target_score is None else float(history.target_score)
    current_index = _find_current_index(history, preview, points) if preview else None
    cursor_score = _get_cursor_score(preview) if preview else None

    scores = [point.score for point in points]
    scores += [score for score in (target_score, cursor_score) if score is not None]
    if subset_score is not None:
        scores.append(float(subset_score))
    canvas = _CurveCanvas(scores, width, height - _DECORATION_HEIGHT)
    spacing = min((canvas.width - 2) / max(len(points) - 1, 1), _MAX_POINT_SPACING)
    columns = [round(index * spacing) for index in range(len(points))]

    legend = [Span(f"{history.search.method.better} is better  ", "faint")]
    if target_score is not None:
        canvas.cells[canvas.to_row(target_score)] = [Span("╌", "good")] * canvas.width
        legend.insert(0, Span(f"╌ goal {format_fixed(target_score)}  ", "good"))
    if subset_score is not None:
        canvas.cells[canvas.to_row(float(subset_score))] = [Span("─", "strong")] * canvas.width
        legend.insert(0, Span("─ your subset  ", "strong"))
    canvas.plot_points(columns, points)
    if current_index is not None and subset_score is None:
        current_score = points[current_index].score
        if cursor_score is not None and cursor_score != current_score:
            canvas.plot_marker(columns[current_index], cursor_score, Span("○", "strong"))
            legend.insert(0, Span("○ cursor  ", "strong"))
        canvas.plot_marker(columns[current_index], current_score, _CURRENT_MARKER)
        legend = [_CURRENT_MARKER, Span(" now  "), *legend]

    sizes = {column: str(point.subset_size) for column, point in zip(columns, points, strict=True)}
    tick_labels = f"{'size':>{canvas.label_width}} {format_tick_labels(sizes)}"
    lines = [legend, *canvas.render_lines(), [Span(tick_labels, "faint")]]
    return [truncate_line(line, width) for line in lines]


def make_curve_figure(history: SearchHistory, width: int, height: int) -> PlotBlock:
    """Return the curve for a document. Its text form has `width` by `height` cells."""
    points = _list_points(history)

    def list_coordinates(is_rejected: bool) -> list[tuple[float, float]]:
        return [
            (point.subset_size, point.score)
            for point in points
            if (point.marker == _REJECTED_MARKER) == is_rejected
        ]

    series = [
        PlotSeries("accepted", list_coordinates(is_rejected=False), has_line=True),
        PlotSeries("refused", list_coordinates(is_rejected=True)),
    ]
    if history.target_score is not None:
        goal_points = [(point.subset_size, float(history.target_score)) for point in points]
        series.append(PlotSeries("goal", goal_points, has_line=True, has_markers=False))
    return PlotBlock(
        "The score after each step",
        "features",
        "score",
        [item for item in series if item.points],
        VerbatimBlock(draw_curve(history, None, width, height)),
    )


def _list_points(history: SearchHistory) -> list[_CurvePoint]:
    """List the start, each accepted or rejected step, and each feature that pruning drops."""
    points: list[_CurvePoint] = []
    for position, event in enumerate(history.events, 1):
        if step := get_scored_step(event):
            if not points and step.previous_score is not None:
                score = float(step.previous_score)
                points.append(_CurvePoint(0, len(step.subset), score, _ACCEPTED_MARKER))
            marker = _PRUNED_MARKER if step.action == "remove" else _ACCEPTED_MARKER
            if step is not event:
                marker = _REJECTED_MARKER
            points.append(_CurvePoint(position, len(step.next_subset), float(step.score), marker))
        elif isinstance(event, Pruning) and event.dropped:
            score = float(event.score_without)
            points.append(_CurvePoint(position, len(event.remaining), score, _PRUNED_MARKER))
    return points


def _find_current_index(
    history: SearchHistory, preview: CandidatePreview, points: Sequence[_CurvePoint]
) -> int | None:
    """Return the index of the point of the previewed frame, or of the last accepted one before."""
    frame = preview.frame
    if frame.kind == "result" and history.result and history.result.prefix_accuracies:
        return max(len(history.result.selected) - len(history.search.included) - 1, 0)
    indices = [
        index
        for index, point in enumerate(points)
        if point.position == frame.position
        or (point.position < frame.position and point.marker != _REJECTED_MARKER)
    ]
    return max(indices, default=None)


def _get_cursor_score(preview: CandidatePreview) -> float | None:
    step = preview.frame.scored_step
    if step is None or preview.feature not in step.features:
        return None
    return float(step.scores[step.features.index(preview.feature)])


def format_tick_labels(labels: Mapping[int, str]) -> str:
    """Format `labels` at their columns, except those that would touch the previous one."""
    text = ""
    for column, label in labels.items():
        if column > len(text) or not text:
            text = text.ljust(column) + label
    return text
