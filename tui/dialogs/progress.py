"""The dialog that is displayed while a table is slow to open."""

from textual.app import ComposeResult

from nrsref_tui.dialogs.base import BaseDialog
from nrsref_tui.widgets.bars import BarItem, StatusBar, format_job_progress
from nrsref_tui.workers import BackgroundJob

_REFRESH_INTERVAL_SECONDS = 0.1


class ProgressDialog(BaseDialog[None]):
    """The progress of `job`. The app closes it when the job ends, and cancels the job on Esc."""

    HEADING = "Opening"
    CLOSE_LABEL = "Cancel"

    def __init__(self, job: BackgroundJob) -> None:
        super().__init__()
        self._bar = StatusBar("progress", lambda width: [BarItem(format_job_progress(job))])

    def compose_body(self) -> ComposeResult:
        yield self._bar

    def on_mount(self) -> None:
        self.set_interval(_REFRESH_INTERVAL_SECONDS, self._bar.refresh)
