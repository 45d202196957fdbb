"""The dialog that displays the table."""

from typing import ClassVar

from textual.binding import Binding, BindingType
from textual.geometry import clamp

from nrsref.rendering import Span
from nrsref.walkthrough.explainer import StepExplainer
from nrsref.walkthrough.panels.data import VALUE_COLUMN_WIDTH, describe_columns, list_values
from nrsref.walkthrough.panels.listing import PanelReport
from nrsref_tui.dialogs.report import ReportDialog
from nrsref_tui.widgets.bars import KeyHint

# The dialog's decoration, the cursor mark and the sample names.
_RESERVED_WIDTH = 14
_MAX_DIALOG_WIDTH = 130


class DataDialog(ReportDialog[None]):
    """The values of the table of `explainer`, starting at `sample`, and what was read."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("D", "close"),
        Binding("left", "step_columns(-1)"),
        Binding("right", "step_columns(1)"),
    ]
    HEADING = "The data"
    PAGES = ("values", "columns")
    KEY_HINTS = (
        KeyHint("←→", "Features", "step_columns(1)"),
        KeyHint("Tab", "Next page", "step_page(1)"),
    )

    def __init__(self, explainer: StepExplainer, sample: int) -> None:
        super().__init__()
        self._explainer = explainer
        self._sample = sample
        self._first_feature = 0

    @property
    def _column_count(self) -> int:
        width = min(self.app.size.width, _MAX_DIALOG_WIDTH) - _RESERVED_WIDTH
        return max(width // (VALUE_COLUMN_WIDTH + 1), 1)

    def show_page(self) -> None:
        if self.page_index:
            self.compute_report(
                "reading the columns", lambda job: describe_columns(self._explainer)
            )
            return
        feature_count = self._explainer.table.n_features
        features = range(feature_count)[self._first_feature :][: self._column_count]
        summary = f"Features {features[0] + 1:,} to {features[-1] + 1:,} of {feature_count:,}. "
        listing = list_values(self._explainer, features)
        *first_lines, last_line = listing.caption
        listing = listing._replace(caption=[*first_lines, [Span(summary), *last_line]])
        self.show_report(PanelReport([], listing), self._sample)

    def action_step_columns(self, offset: int) -> None:
        if not self.page_index:
            last_start = max(self._explainer.table.n_features - self._column_count, 0)
            self._first_feature = clamp(
                self._first_feature + offset * self._column_count, 0, last_start
            )
            self._sample = self.listing_panel.cursor_index
            self.show_page()
