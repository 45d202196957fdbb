"""The scatter plot as a figure of a document."""

import numpy as np
from numpy.typing import NDArray

from nrsref.rendering import PlotBlock, PlotSeries, VerbatimBlock
from nrsref.walkthrough.axes import FeatureAxis, combine_gaps
from nrsref.walkthrough.granule_counts import SampleMask
from nrsref.walkthrough.panels.scatter import ScatterPlot

_MAX_DRAWN_SAMPLES = 600
_OUTLINE_POINT_COUNT = 121
_JITTER_FRACTION = 0.3


def make_scatter_figure(plot: ScatterPlot, width: int, height: int) -> PlotBlock:
    """Return `plot` with one series for each class or region. Its text has `width` by `height`."""
    table = plot.explainer.table
    center = plot.neighborhood.sample
    points = np.column_stack(
        [_compute_coordinates(axis, seed) for seed, axis in enumerate((plot.x_axis, plot.y_axis))]
    )
    is_drawn = np.isfinite(points).all(axis=1)
    stride = -(-table.n_samples // _MAX_DRAWN_SAMPLES)
    is_drawn &= np.arange(table.n_samples) % stride == center % stride

    def make_series(label: str, samples: SampleMask) -> PlotSeries:
        return PlotSeries(label, [(x, y) for x, y in points[samples & is_drawn].tolist()])

    subset_text = plot.explainer.notation.format_subset(plot.neighborhood.subset)
    if plot.positive_region is None:
        name = table.get_sample_name(center)
        caption = f"The samples by class, and the neighborhood of {name} on {subset_text}"
        series = [
            make_series(label, table.labels == index)
            for index, label in enumerate(table.class_names)
        ]
        series.append(make_series(name, np.arange(table.n_samples) == center))
        if is_drawn[center]:
            outline = _compute_outline(plot, points[center])
            series.append(PlotSeries("radius", outline, has_line=True, has_markers=False))
    else:
        caption = f"The positive region and the boundary on {subset_text}"
        series = [
            make_series("positive", plot.positive_region),
            make_series("boundary", ~plot.positive_region),
        ]
    if stride > 1:
        caption += f" (one sample in {stride:,})"
    return PlotBlock(
        caption,
        _format_axis_label(plot, plot.x_axis),
        _format_axis_label(plot, plot.y_axis),
        [item for item in series if item.points],
        VerbatimBlock(plot.draw(width, height)),
    )


def _compute_coordinates(axis: FeatureAxis, seed: int) -> NDArray[np.float64]:
    """Return the scaled values, or the levels numbered from 1 with jitter."""
    if not axis.is_nominal:
        return axis.scaled_values
    jitter = np.random.default_rng(seed).uniform(-1, 1, len(axis.coordinates)) * _JITTER_FRACTION
    return np.asarray(1 + axis.coordinates * (len(axis.tick_labels) - 1) + jitter)


def _format_axis_label(plot: ScatterPlot, axis: FeatureAxis) -> str:
    if axis.is_nominal:
        return f"{axis.name} (numbered from 1)"
    return axis.name if plot.explainer.parameters.scale == "none" else f"{axis.name} (scaled)"


def _compute_outline(plot: ScatterPlot, center: NDArray[np.float64]) -> list[tuple[float, float]]:
    """Return the edge of the ball around `center`, or no points if the axes cannot show it."""
    subset = plot.neighborhood.subset
    parameters = plot.explainer.parameters
    if not plot.explainer.is_ball or plot.x_axis.is_nominal or plot.x_axis.feature not in subset:
        return []
    if plot.y_axis.feature not in subset and plot.y_axis.is_nominal:
        left, right = center[0] - parameters.radius, center[0] + parameters.radius
        bottom, top = 0.5, len(plot.y_axis.tick_labels) + 0.5
        return [(left, bottom), (right, bottom), (right, top), (left, top), (left, bottom)]
    if plot.y_axis.is_nominal or plot.y_axis.feature not in subset:
        return []
    angles = np.linspace(0, 2 * np.pi, _OUTLINE_POINT_COUNT)
    directions = np.array([np.cos(angles), np.sin(angles)])
    lengths = combine_gaps(list(np.abs(directions)), parameters.power, angles.shape)
    return [(x, y) for x, y in (center + (parameters.radius * directions / lengths).T).tolist()]
