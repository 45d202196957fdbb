"""The dialog that compares the current run with an earlier one."""

from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal
from textual.geometry import clamp

from nrsref.walkthrough.panels.comparison import describe_selection, summarize_comparison
from nrsref_tui.dialogs.base import BaseDialog
from nrsref_tui.session import WalkthroughSession
from nrsref_tui.widgets.bars import KeyHint
from nrsref_tui.widgets.panels import TextPanel

_REFRESH_INTERVAL_SECONDS = 0.25


class ComparisonDialog(BaseDialog[None]):
    """Two runs of `session` side by side. It is updated while the search is running."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("c", "close"),
        Binding("left,p", "step_run(-1)"),
        Binding("right,n", "step_run(1)"),
    ]
    HEADING = "Two runs"
    KEY_HINTS = (
        KeyHint("←", "Older", "step_run(-1)"),
        KeyHint("→", "Newer", "step_run(1)"),
        KeyHint("Tab", "Side", "app.focus_next"),
    )

    def __init__(self, session: WalkthroughSession) -> None:
        super().__init__()
        self._session = session
        self._run_index = len(session.undo_stack) - 1
        self._earlier_panel = TextPanel("earlier")
        self._current_panel = TextPanel("current", "Now")
        self._summary_panel = TextPanel("summary")
        self._summary_panel.can_focus = False

    def compose_body(self) -> ComposeResult:
        yield Horizontal(self._earlier_panel, self._current_panel)
        yield self._summary_panel

    def on_mount(self) -> None:
        self._show_runs()
        self.set_interval(_REFRESH_INTERVAL_SECONDS, self._show_runs)

    def action_step_run(self, offset: int) -> None:
        self._run_index = clamp(self._run_index + offset, 0, len(self._session.undo_stack) - 1)
        self._show_runs()

    def _show_runs(self) -> None:
        undo_stack = self._session.undo_stack
        earlier = undo_stack[self._run_index].state.history
        current = self._session.history
        self._earlier_panel.border_title = f"Earlier ({self._run_index + 1} of {len(undo_stack)})"
        self._earlier_panel.show_blocks(describe_selection(earlier, current))
        self._current_panel.show_blocks(describe_selection(current, earlier))
        self._summary_panel.show_blocks(summarize_comparison(earlier, current))
