"""The Matrix panel: the adjacency matrix in class order, without and with a candidate."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nrsref.rendering import Span, TextLine
from nrsref.rendering.layout import pad_line, truncate_line
from nrsref.text import format_count
from nrsref.walkthrough.explainer import StepExplainer
from nrsref.walkthrough.history import NO_FEATURE, CandidatePreview
from nrsref.walkthrough.notation import TableNotation
from nrsref.walkthrough.panels.canvas import CellCanvas

_MAX_DRAWN_SAMPLES = 400
_SHADES = " ·░▒▓█"
# The share of neighbor pairs in a cell at which each shade after the first begins.
_SHADE_THRESHOLDS = (1e-9, 0.08, 0.3, 0.6, 0.95)
# The title, the class symbols, the count of mixed pairs and the note.
_DECORATION_HEIGHT = 4
# The class symbols at the left, and the gap between two matrices.
_DECORATION_WIDTH = 3
_PREFERRED_TITLE_WIDTH = 28


@dataclass(frozen=True, eq=False)
class AdjacencyPlot:
    """Adjacency matrices side by side.

    Attributes
    ----------
    notation : TableNotation
    labels : integer array of shape (drawn_count,)
        The class index of each drawn sample, ascending.
    matrices : dict
        By title, a bool array of shape (drawn_count, drawn_count).
    """

    notation: TableNotation
    labels: NDArray[Any]
    matrices: dict[str, NDArray[np.bool_]]

    def draw(self, width: int, height: int) -> list[TextLine]:
        """Draw the matrices in a viewport of `width` by `height` cells."""
        drawn_count = len(self.labels)
        available_width = (width + 1) // len(self.matrices) - _DECORATION_WIDTH
        row_count = max(min(height - _DECORATION_HEIGHT, available_width * 2 // 3), 2)
        row_count = _round_to_multiple(row_count, drawn_count)
        # A terminal cell is about twice as high as it is wide.
        column_count = max(min(2 * row_count, _round_to_multiple(available_width, drawn_count)), 2)
        plot_width = available_width + 1
        if len(self.matrices) > 1:
            plot_width = max(column_count + 1, min(plot_width, _PREFERRED_TITLE_WIDTH))

        plots = [self._draw_matrix(title, column_count, row_count) for title in self.matrices]
        lines: list[TextLine] = [
            [span for part in parts for span in (*pad_line(part, plot_width), Span("  "))]
            for parts in zip(*plots, strict=True)
        ]
        sample_count = self.notation.table.n_samples
        note = "Shade: neighbors. Mixed: of two classes."
        if drawn_count < sample_count:
            note = f"Only {drawn_count} of the {sample_count:,} samples are here."
        return [*lines, truncate_line([Span(note, "faint")], width)]

    def _draw_matrix(self, title: str, column_count: int, row_count: int) -> list[TextLine]:
        is_neighbor = self.matrices[title]
        is_mixed = is_neighbor & (self.labels[:, None] != self.labels)
        canvas = self._shade_cells(is_neighbor, is_mixed, column_count, row_count)
        lines: list[TextLine] = [
            [Span(title, "strong")],
            [Span(" "), *self._format_edge_symbols(column_count)],
        ]
        for row, symbol in enumerate(self._format_edge_symbols(row_count)):
            lines.append([symbol, *canvas.render_row(row)])
        # A pair counts once, even if each sample is in the other's granule.
        mixed_count = int((is_mixed | is_mixed.T).sum()) // 2
        role = "bad" if mixed_count else "good"
        return [*lines, [Span(format_count(mixed_count, "mixed pair"), role)]]

    def _shade_cells(
        self,
        is_neighbor: NDArray[np.bool_],
        is_mixed: NDArray[np.bool_],
        column_count: int,
        row_count: int,
    ) -> CellCanvas:
        """Shade each cell by its density of neighbors, and highlight it if most are mixed."""
        row_starts = self._compute_bin_starts(row_count)
        column_starts = self._compute_bin_starts(column_count)
        canvas = CellCanvas(len(column_starts), len(row_starts))

        def count_in_bins(matrix: NDArray[np.bool_]) -> NDArray[Any]:
            row_sums = np.add.reduceat(matrix.astype(np.int32), row_starts, axis=0)
            return np.add.reduceat(row_sums, column_starts, axis=1)

        def compute_bin_sizes(starts: NDArray[Any]) -> NDArray[Any]:
            return np.maximum(np.diff(starts, append=len(self.labels)), 1)

        neighbor_counts = count_in_bins(is_neighbor)
        is_mostly_mixed = 2 * count_in_bins(is_mixed) > neighbor_counts
        pair_counts = np.outer(compute_bin_sizes(row_starts), compute_bin_sizes(column_starts))
        shade_indices = np.digitize(neighbor_counts / pair_counts, _SHADE_THRESHOLDS).tolist()
        for row, class_index in enumerate(self.labels[row_starts].tolist()):
            roles = np.where(is_mostly_mixed[row], "bad", f"class{class_index}").tolist()
            canvas.cells[row] = [
                Span(_SHADES[shade_index], role)
                for shade_index, role in zip(shade_indices[row], roles, strict=True)
            ]
        return canvas

    def _compute_bin_starts(self, cell_count: int) -> NDArray[Any]:
        """Return the index of the first drawn sample in each of `cell_count` cells.

        No cell spans two classes, unless there are more classes than cells.
        """
        _, class_starts, class_sizes = np.unique(self.labels, return_index=True, return_counts=True)
        if len(class_sizes) > cell_count:
            return np.arange(cell_count) * len(self.labels) // cell_count
        # Each class gets one cell, and each further cell goes to the class with the fullest cells.
        cell_counts = np.ones(len(class_sizes), dtype=int)
        for _ in range(cell_count - len(class_sizes)):
            cell_counts[np.argmax(class_sizes / cell_counts)] += 1
        return np.concatenate(
            [
                start + np.arange(count) * size // count
                for start, size, count in zip(class_starts, class_sizes, cell_counts, strict=True)
            ]
        )

    def _format_edge_symbols(self, cell_count: int) -> list[Span]:
        labels = self.labels[self._compute_bin_starts(cell_count)]
        return list(map(self.notation.format_class_symbol, labels.tolist()))


def _round_to_multiple(cell_count: int, sample_count: int) -> int:
    """Round `cell_count` down to a multiple of `sample_count`, unless that would give 0."""
    return cell_count // sample_count * sample_count or cell_count


def make_adjacency_plot(explainer: StepExplainer, preview: CandidatePreview) -> AdjacencyPlot:
    """Compute the matrices for `preview`. A large table is subsampled evenly in class order."""
    table = explainer.table
    samples = np.argsort(table.labels, kind="stable")
    if len(samples) > _MAX_DRAWN_SAMPLES:
        samples = samples[np.arange(_MAX_DRAWN_SAMPLES) * len(samples) // _MAX_DRAWN_SAMPLES]

    feature = preview.feature
    subset = preview.frame.subset
    if feature == NO_FEATURE:
        subsets_by_title = {explainer.notation.format_subset(subset): subset}
    else:
        subset_without = tuple(other for other in subset if other != feature)
        subsets_by_title = {
            "without it" if feature in subset else "before": subset_without,
            f"with {table.names[feature]}": (*subset_without, feature),
        }
    system = explainer.search.fast_system
    matrices = {
        title: system.compute_adjacency(samples, samples, drawn_subset)
        for title, drawn_subset in subsets_by_title.items()
    }
    return AdjacencyPlot(explainer.notation, table.labels[samples], matrices)
