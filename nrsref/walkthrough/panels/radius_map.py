"""The selection at every radius of a grid, as a map of features against radii."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from nrsref.decimals import format_shortest
from nrsref.rendering import Span, TableCell, TableColumn, make_paragraph
from nrsref.scorer import Subset
from nrsref.text import format_count
from nrsref.walkthrough.notation import TableNotation, join_abridged
from nrsref.walkthrough.panels.curve import format_tick_labels
from nrsref.walkthrough.panels.listing import ListingColumn, PanelReport, make_listing

_MAP_WIDTH = 50
_NAME_WIDTH = 20
_MAX_CELL_WIDTH = 5
_MAX_LISTED_NAMES = 4


@dataclass(frozen=True)
class RadiusMap:
    """`selections` has the result for each of the first `radii` that have been searched."""

    notation: TableNotation
    radii: Sequence[float]
    selections: Sequence[Subset]
    current_radius: float

    @property
    def initial_column(self) -> int:
        """The index of `current_radius`."""
        return self.radii.index(self.current_radius)

    def make_report(self, column: int) -> PanelReport:
        """Return the map, with the radius at the index `column` highlighted and described."""
        names = self.notation.table.names
        cell_width = min(max(_MAP_WIDTH // len(self.radii), 1), _MAX_CELL_WIDTH)
        counts = Counter(feature for selection in self.selections for feature in selection)

        def draw_row(feature: int) -> TableCell:
            spans = []
            for index, selection in enumerate(self.selections):
                symbol, role = ("●", "accent") if feature in selection else ("·", "faint")
                spans += [
                    Span(symbol, "chosen" if index == column else role),
                    Span(" " * (cell_width - 1)),
                ]
            return spans

        def format_name(feature: int) -> str:
            return self.notation.abbreviate_name(feature, _NAME_WIDTH)

        ticks = format_tick_labels(
            {index * cell_width: format_shortest(radius) for index, radius in enumerate(self.radii)}
        )
        map_width = max(cell_width * len(self.radii), len(ticks))
        columns = [
            ListingColumn(TableColumn("radius", _NAME_WIDTH, _NAME_WIDTH), format_name),
            ListingColumn(TableColumn(ticks, map_width, map_width), draw_row),
        ]
        summary = f"The radius {format_shortest(self.radii[column])} "
        if column < len(self.selections):
            selected_names = [names[feature] for feature in self.selections[column]]
            summary += f"selects {format_count(len(selected_names), 'feature')}"
            summary += (
                f": {join_abridged(selected_names, _MAX_LISTED_NAMES)}." if selected_names else "."
            )
        else:
            summary += "has not been searched yet."
        caption = [Span("● selected at that radius. The most often selected come first.", "faint")]
        features = [feature for feature, _ in counts.most_common()]
        return PanelReport([make_paragraph(summary)], make_listing([caption], columns, features))
