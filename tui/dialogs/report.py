"""The base class of the dialogs that display a `PanelReport`, on one page or on several."""

from collections.abc import Callable, Sequence
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from nrsref.rendering import Span
from nrsref.rendering.layout import layout_blocks
from nrsref.walkthrough.panels.listing import PanelReport
from nrsref_tui.dialogs.base import BaseDialog
from nrsref_tui.widgets.bars import BarItem, KeyFooter, StatusBar, format_job_progress
from nrsref_tui.widgets.messages import ErrorLabel
from nrsref_tui.widgets.panels import TablePanel, TextPanel
from nrsref_tui.workers import BackgroundJob, ExclusiveWorker

_PROGRESS_INTERVAL_SECONDS = 0.1
# The dialog's border, its padding and a scrollbar.
_DECORATION_WIDTH = 5
# The border, the footer, the bar, and a listing's header with a few rows.
_RESERVED_HEIGHT = 11


class ReportDialog[ResultType](BaseDialog[ResultType]):
    """Text above a listing. A subclass defines `show_page`, and `PAGES` if it has several."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("tab", "step_page(1)", priority=True),
        Binding("shift+tab", "step_page(-1)", priority=True),
    ]
    PAGES: ClassVar[Sequence[str]] = ()

    def __init__(self) -> None:
        super().__init__()
        self.page_index = 0
        self.worker = ExclusiveWorker(self, self.show_error)
        self.listing_panel = TablePanel("listing")
        self.text_panel = TextPanel("text")
        self._bar = StatusBar("pages", self._make_bar_items)
        self._report = PanelReport([])

    def compose_body(self) -> ComposeResult:
        yield self._bar
        yield self.text_panel
        yield self.listing_panel

    def on_mount(self) -> None:
        self.action_go_to_page(0)
        self.set_interval(_PROGRESS_INTERVAL_SECONDS, self._bar.refresh)

    def on_unmount(self) -> None:
        self.worker.cancel_job()

    def on_resize(self) -> None:
        self._arrange_panels()

    def show_page(self) -> None:
        """Display the page at `page_index`, or start the job that will."""
        raise NotImplementedError

    def show_report(self, report: PanelReport, key: int | None = None) -> None:
        """Display `report`, with the cursor on the row with `key` if there is one."""
        self._report = report
        self.text_panel.show_blocks(report.blocks)
        if report.listing:
            self.listing_panel.show_listing(report.listing, key)
        self._arrange_panels()
        self.query_one(KeyFooter).refresh()

    def compute_report(
        self, activity: str, make_report: Callable[[BackgroundJob], PanelReport]
    ) -> None:
        """Clear the page, and display what `make_report` returns in the background."""
        self.show_report(PanelReport([]))
        self.worker.start_job(
            activity, lambda job: job.post_result(self.show_report, make_report(job))
        )

    def action_go_to_page(self, index: int) -> None:
        self.page_index = index
        self.worker.cancel_job()
        self.query_one(ErrorLabel).clear_error()
        self.show_page()
        self._bar.refresh()

    def action_step_page(self, offset: int) -> None:
        if self.PAGES:
            self.action_go_to_page((self.page_index + offset) % len(self.PAGES))
        else:
            self.focus_next()

    def _arrange_panels(self) -> None:
        has_listing = self._report.listing is not None
        self.listing_panel.display = has_listing
        self.text_panel.styles.height = "1fr"
        if has_listing:
            width = (
                self.query_one("#box").outer_size.width or self.app.size.width
            ) - _DECORATION_WIDTH
            line_count = len(list(layout_blocks(self._report.blocks, width)))
            # One more line separates the text from the listing.
            height = min(line_count + 1, self.app.size.height - _RESERVED_HEIGHT)
            self.text_panel.styles.height = height if line_count else 0
        self.set_focus(self.listing_panel if has_listing else self.text_panel)

    def _make_bar_items(self, width: int) -> list[BarItem]:
        items = [
            BarItem(
                [Span(f" {name.capitalize()} ", "chosen" if index == self.page_index else "")],
                f"go_to_page({index})",
            )
            for index, name in enumerate(self.PAGES)
        ]
        job = self.worker.slow_job
        return [*items, BarItem(format_job_progress(job))] if job else items
