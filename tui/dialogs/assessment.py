"""The dialog that judges a result."""

from typing import ClassVar

from textual.binding import Binding, BindingType
from textual.geometry import clamp

from nrsref.walkthrough.assessment import ASSESSORS, AssessmentTarget, AssessmentView
from nrsref.walkthrough.panels.listing import PanelReport
from nrsref.walkthrough.panels.radius_map import RadiusMap
from nrsref.walkthrough.source import SearchState, WalkthroughSource
from nrsref_tui.dialogs.report import ReportDialog
from nrsref_tui.widgets.bars import KeyHint
from nrsref_tui.workers import BackgroundJob

_EMPTY_VIEW = AssessmentView(PanelReport([]))


class AssessmentDialog(ReportDialog[AssessmentTarget]):
    """One page for each assessor, which runs in the background while its page is displayed.

    Its result is the options of the run, or the subset, that the user chose to open.
    """

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("a", "close"),
        Binding("left", "step_radius(-1)"),
        Binding("right", "step_radius(1)"),
        Binding("enter", "open_target", priority=True),
    ]
    HEADING = "Is the result any good?"
    PAGES = tuple(ASSESSORS)

    def __init__(self, source: WalkthroughSource, state: SearchState) -> None:
        super().__init__()
        self._source = source
        self._state = state
        self._view = _EMPTY_VIEW
        self._finished_views: dict[str, AssessmentView] = {}
        self._radius_index: int | None = None

    def get_key_hints(self) -> list[KeyHint]:
        hints = [KeyHint("Tab", "Next page", "step_page(1)")]
        if isinstance(self._view.report, RadiusMap):
            hints.append(KeyHint("←→", "Radius", "step_radius(1)"))
            hints.append(KeyHint("Enter", "Run at this radius", "open_target"))
        elif self._view.targets:
            hints += [KeyHint("↑↓", "Choose"), KeyHint("Enter", "Open", "open_target")]
        return hints

    def show_page(self) -> None:
        name = self.PAGES[self.page_index]

        def run_assessor(job: BackgroundJob) -> None:
            view = _EMPTY_VIEW
            for view in ASSESSORS[name](self._source, self._state, job.report_progress):
                job.post_result(self._show_view, view)
            job.post_result(self._finished_views.update, {name: view})

        self._view = _EMPTY_VIEW
        self._show_view(self._finished_views.get(name, _EMPTY_VIEW))
        if name not in self._finished_views:
            self.worker.start_job(name, run_assessor)

    def _show_view(self, view: AssessmentView) -> None:
        # A page that is still growing keeps its cursor.
        key = self.listing_panel.cursor_key if self._view.targets else None
        self._view = view
        report = view.report
        if isinstance(report, RadiusMap):
            if self._radius_index is None:
                self._radius_index = report.initial_column
            report = report.make_report(self._radius_index)
        self.show_report(report, key)

    def action_step_radius(self, offset: int) -> None:
        if isinstance(self._view.report, RadiusMap) and self._radius_index is not None:
            self._radius_index = clamp(self._radius_index + offset, 0, len(self._view.targets) - 1)
            self._show_view(self._view)

    def action_open_target(self) -> None:
        is_map = isinstance(self._view.report, RadiusMap)
        index = self._radius_index if is_map else self.listing_panel.cursor_key
        if self._view.targets and index is not None:
            self.dismiss(self._view.targets[index])

    def on_table_panel_row_opened(self) -> None:
        self.action_open_target()
