"""A grid of terminal cells for character plots."""

from collections.abc import Mapping
from itertools import groupby

from nrsref.rendering import Span, TextLine
from nrsref.rendering.layout import pad_line


class CellCanvas:
    """`cells[row][column]` holds one narrow character. Row 0 is at the top."""

    def __init__(self, width: int, height: int) -> None:
        self.width = max(width, 2)
        self.height = max(height, 2)
        self.cells = [[Span(" ")] * self.width for _ in range(self.height)]

    def render_row(self, row: int) -> list[Span]:
        """Return the cells of `row`, merging adjacent ones that have the same role."""
        groups = groupby(self.cells[row], lambda span: span.role)
        return [Span("".join(span.text for span in spans), role) for role, spans in groups]

    def render_with_axes(self, row_labels: Mapping[int, str], label_width: int) -> list[TextLine]:
        """Return all rows after a vertical axis with `row_labels`, then a horizontal axis."""
        lines: list[TextLine] = []
        for row in range(self.height):
            label = Span(row_labels.get(row, ""), "faint")
            axis = Span("┤" if row in row_labels else "│", "faint")
            padded_label = pad_line([label], label_width, is_right_aligned=True)
            lines.append([*padded_label, axis, *self.render_row(row)])
        return [*lines, [Span(f"{' ' * label_width}└{'─' * self.width}", "faint")]]
