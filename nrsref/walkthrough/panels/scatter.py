"""The Scatter panel: two features by class with one sample's granule, or by region."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from nrsref.rendering import Span, TextLine, measure_width, to_plain_text
from nrsref.rendering.layout import truncate_line
from nrsref.walkthrough.axes import FeatureAxis, combine_gaps, make_class_axis
from nrsref.walkthrough.explainer import StepExplainer
from nrsref.walkthrough.granule_counts import SampleMask
from nrsref.walkthrough.history import NO_FEATURE, CandidatePreview
from nrsref.walkthrough.neighborhood import SampleNeighborhood
from nrsref.walkthrough.panels.canvas import CellCanvas

_LABEL_WIDTH = 5
_LEFT_MARGIN = _LABEL_WIDTH + 1
_TOP_MARGIN = 2
_BOTTOM_MARGIN = 2
_MAX_TICK_LABEL_WIDTH = 12
_MIN_BAND_SIZE = 3
_MISSING_LABEL = "?"
_CENTER_MARKER = Span("@", "chosen")


def choose_axes(
    explainer: StepExplainer,
    preview: CandidatePreview,
    x_feature: int | None = None,
    y_feature: int | None = None,
) -> tuple[FeatureAxis, FeatureAxis]:
    """Return the axes of `x_feature` and `y_feature`, with defaults for those that are None.

    A lone feature is drawn against the classes. Otherwise the latest selected feature stays
    horizontal, and the previewed candidate is vertical.
    """
    candidates = [] if preview.feature == NO_FEATURE else [preview.feature]
    subset = (
        preview.frame.subset if explainer.method.measure.scores_subsets or not candidates else ()
    )
    others = [feature for feature in reversed(subset) if feature not in candidates]
    features = [*others[:1], *candidates, *others[1:]] if candidates else [*others[1:2], *others]
    if not features:
        features = list(explainer.search.features[:2]) or [0]
    defaults = (item for item in dict.fromkeys(features) if item not in (x_feature, y_feature))
    if x_feature is None:
        x_feature = next(defaults, y_feature or 0)
    if y_feature is None:
        y_feature = next(defaults, x_feature)
    x_axis = explainer.get_axis(x_feature)
    if y_feature == x_feature:
        return x_axis, make_class_axis(explainer.table)
    return x_axis, explainer.get_axis(y_feature)


class _AxisGrid(NamedTuple):
    """An axis divided into terminal cells.

    Attributes
    ----------
    sample_cells : integer array of shape (sample_count,)
        The index of each sample's cell.
    cell_coordinates : float64 array of shape (cell_count,)
        NaN for the cells of missing values, and inf for separators, which are never shaded.
    labels : dict
        Tick labels by cell index.
    """

    sample_cells: NDArray[Any]
    cell_coordinates: NDArray[np.float64]
    labels: dict[int, str]

    def reverse_direction(self) -> _AxisGrid:
        last_cell = len(self.cell_coordinates) - 1
        labels = {last_cell - cell: label for cell, label in self.labels.items()}
        return _AxisGrid(last_cell - self.sample_cells, self.cell_coordinates[::-1], labels)


def _make_grid(axis: FeatureAxis, cell_count: int, seed: int) -> _AxisGrid:
    """Divide `axis` into `cell_count` cells. Missing values come first."""
    has_missing = bool(np.isnan(axis.coordinates).any())
    band_labels = [_MISSING_LABEL, *axis.tick_labels] if has_missing else list(axis.tick_labels)
    band_size = (cell_count + 1) // len(band_labels)
    if axis.is_nominal and band_size >= _MIN_BAND_SIZE:
        return _make_banded_grid(axis, cell_count, band_labels, band_size, seed)
    return _make_linear_grid(axis, cell_count, has_missing)


def _make_banded_grid(
    axis: FeatureAxis, cell_count: int, band_labels: list[str], band_size: int, seed: int
) -> _AxisGrid:
    """Give each level a band of cells that ends in a separator, and jitter its samples in it."""
    first_level_band = len(band_labels) - len(axis.tick_labels)
    interval_count = max(len(axis.tick_labels) - 1, 1)
    cell_coordinates = np.full(cell_count, np.inf)
    labels = {}
    for band, label in enumerate(band_labels):
        start = band * band_size
        level = band - first_level_band
        coordinate = level / interval_count if level >= 0 else np.nan
        cell_coordinates[start : start + band_size - 1] = coordinate
        labels[start + (band_size - 2) // 2] = label

    level_bands = np.rint(axis.coordinates * interval_count) + first_level_band
    sample_bands = np.nan_to_num(level_bands).astype(int)
    jitter = np.random.default_rng(seed).integers(band_size - 1, size=len(sample_bands))
    return _AxisGrid(sample_bands * band_size + jitter, cell_coordinates, labels)


def _make_linear_grid(axis: FeatureAxis, cell_count: int, has_missing: bool) -> _AxisGrid:
    """Spread the values over the cells, after one for missing values and a separator if needed."""
    reserved_coordinates = [np.nan, np.inf] if has_missing and cell_count > 3 else []
    first_cell = len(reserved_coordinates)
    value_cell_count = cell_count - first_cell
    value_cells = np.rint(axis.coordinates * (value_cell_count - 1)) + first_cell
    labels = {0: _MISSING_LABEL} if reserved_coordinates else {}
    labels[first_cell] = axis.tick_labels[0]
    labels[cell_count - 1] = axis.tick_labels[-1]
    return _AxisGrid(
        sample_cells=np.nan_to_num(value_cells).astype(int),
        cell_coordinates=np.concatenate(
            [reserved_coordinates, np.linspace(0, 1, value_cell_count)]
        ),
        labels=labels,
    )


@dataclass(frozen=True, eq=False)
class ScatterPlot:
    """All samples on two axes. The members of `neighborhood` are filled, and the others hollow.

    Dots shade a ball's extent on these two features. The subset's other features can only narrow
    it. With `positive_region`, its samples are filled instead, and those of the boundary hollow.
    """

    explainer: StepExplainer
    neighborhood: SampleNeighborhood
    x_axis: FeatureAxis
    y_axis: FeatureAxis
    positive_region: SampleMask | None = None

    def draw(self, width: int, height: int) -> list[TextLine]:
        """Draw the plot in a viewport of `width` by `height` cells."""
        canvas, x_grid, y_grid = self._make_layout(width, height)
        if self.explainer.is_ball and self.positive_region is None:
            self._shade_ball(canvas, x_grid, y_grid)
        self._plot_samples(canvas, x_grid, y_grid)

        x_title_width = max(width // 2 - 1, width - measure_width(self.y_axis.name) - 4)
        titles = [
            *truncate_line([Span(f"→ {self.x_axis.name}", "strong")], x_title_width),
            Span(f"  ↑ {self.y_axis.name}", "strong"),
        ]
        tick_labels = " " * _LEFT_MARGIN + _format_tick_labels(x_grid.labels, canvas.width)
        lines = [
            self._format_legend(),
            titles,
            *canvas.render_with_axes(y_grid.labels, _LABEL_WIDTH),
            [Span(tick_labels, "faint")],
        ]
        return [truncate_line(line, width) for line in lines]

    def find_nearest_sample(self, column: int, line: int, width: int, height: int) -> int:
        """Return the sample nearest to the cell at `column` and `line` of `draw(width, height)`."""
        _, x_grid, y_grid = self._make_layout(width, height)
        column_offsets = x_grid.sample_cells + _LEFT_MARGIN - column
        row_offsets = y_grid.sample_cells + _TOP_MARGIN - line
        # A terminal cell is about twice as high as it is wide.
        squared_distances = column_offsets**2 + (2 * row_offsets) ** 2
        samples = self._sort_by_visibility()
        return int(samples[np.argmin(squared_distances[samples])])

    def _make_layout(self, width: int, height: int) -> tuple[CellCanvas, _AxisGrid, _AxisGrid]:
        canvas = CellCanvas(width - _LEFT_MARGIN, height - _TOP_MARGIN - _BOTTOM_MARGIN)
        x_grid = _make_grid(self.x_axis, canvas.width, seed=0)
        y_grid = _make_grid(self.y_axis, canvas.height, seed=1).reverse_direction()
        return canvas, x_grid, y_grid

    def _sort_by_visibility(self) -> NDArray[np.intp]:
        """Sort the samples by who wins a shared cell: members of other classes, then members."""
        if self.positive_region is not None:
            # A cell with any sample of the boundary must not look settled.
            return np.argsort(self.positive_region, kind="stable")
        labels = self.explainer.table.labels
        is_member = self.neighborhood.is_member
        is_other_class_member = is_member & (labels != labels[self.neighborhood.sample])
        return np.lexsort((~is_member, ~is_other_class_member))

    def _shade_ball(self, canvas: CellCanvas, x_grid: _AxisGrid, y_grid: _AxisGrid) -> None:
        center = self.neighborhood.sample
        subset = self.neighborhood.subset
        gaps = []
        if self.x_axis.feature in subset:
            gaps.append(self.x_axis.compute_gaps(center, x_grid.cell_coordinates)[None, :])
        if self.y_axis.feature in subset and self.y_axis.feature != self.x_axis.feature:
            gaps.append(self.y_axis.compute_gaps(center, y_grid.cell_coordinates)[:, None])
        if not gaps:
            return
        parameters = self.explainer.parameters
        distances = combine_gaps(gaps, parameters.power, (canvas.height, canvas.width))
        for row, column in np.argwhere(distances <= parameters.radius).tolist():
            canvas.cells[row][column] = Span("·", "shade")

    def _plot_samples(self, canvas: CellCanvas, x_grid: _AxisGrid, y_grid: _AxisGrid) -> None:
        notation = self.explainer.notation
        rows = y_grid.sample_cells
        columns = x_grid.sample_cells
        samples = self._sort_by_visibility()
        _, first_indices = np.unique((rows * canvas.width + columns)[samples], return_index=True)
        visible_samples = samples[first_indices]
        is_by_region = self.positive_region is not None
        filled = (
            self.neighborhood.is_member if self.positive_region is None else self.positive_region
        )
        for row, column, class_index, is_filled in zip(
            rows[visible_samples].tolist(),
            columns[visible_samples].tolist(),
            notation.table.labels[visible_samples].tolist(),
            filled[visible_samples].tolist(),
            strict=True,
        ):
            symbols = notation.filled_symbols if is_filled else notation.hollow_symbols
            # The class's role is added to that of any shading.
            role = f"{canvas.cells[row][column].role} class{class_index}".strip()
            if is_by_region:
                role = "good" if is_filled else "bad"
            canvas.cells[row][column] = Span(symbols[class_index], role)
        center = self.neighborhood.sample
        canvas.cells[rows[center]][columns[center]] = _CENTER_MARKER

    def _format_legend(self) -> TextLine:
        notation = self.explainer.notation
        center = self.neighborhood.sample
        legend = [_CENTER_MARKER, Span(f" {notation.table.get_sample_name(center)}  ")]
        if self.positive_region is not None:
            positive_count = int(self.positive_region.sum())
            boundary_count = len(self.positive_region) - positive_count
            return [
                *legend,
                Span(f"{notation.filled_symbols[0]} positive {positive_count:,}  ", "good"),
                Span(f"{notation.hollow_symbols[0]} boundary {boundary_count:,}", "bad"),
            ]
        if not self.neighborhood.subset:
            return [*legend, *notation.format_legend()]
        class_index = int(notation.table.labels[center])
        filled_symbol = notation.format_class_symbol(class_index)
        hollow_symbol = Span(notation.hollow_symbols[class_index], filled_symbol.role)
        legend += [filled_symbol, Span(" member  "), hollow_symbol, Span(" not  ")]
        if self.explainer.is_ball:
            legend += [Span("··", "shade"), Span(" radius")]
        return legend


def _format_tick_labels(labels: Mapping[int, str], width: int) -> str:
    """Format `labels` at their cells, each truncated before the next and within `width`."""
    next_cells = [*labels, width + 1][1:]
    text = ""
    for (cell, label), next_cell in zip(labels.items(), next_cells, strict=True):
        max_width = _MAX_TICK_LABEL_WIDTH
        # The label of the last cell extends to the left instead.
        if cell < width - 1:
            max_width = min(next_cell - cell - 1, max_width)
        truncated_label = to_plain_text(truncate_line([Span(label)], max_width))
        start = min(cell, width - measure_width(truncated_label))
        min_padding = 1 if text else 0
        text += " " * max(start - measure_width(text), min_padding) + truncated_label
    return text
