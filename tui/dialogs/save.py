"""The dialog that saves the trace, the walkthrough or the screen."""

import json
import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import ClassVar, NamedTuple

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.widgets import Input, Static

from nrsref.errors import ErrorKind, InputError
from nrsref.files import atomic_write
from nrsref.progress import ActivityCallback
from nrsref.rendering import Span, TableCell, make_table, render_latex, render_markdown
from nrsref.walkthrough.document import WalkthroughDocument
from nrsref.walkthrough.explainer import StepExplainer
from nrsref.walkthrough.panels.listing import PanelListing
from nrsref_tui.dialogs.base import BaseDialog
from nrsref_tui.session import WalkthroughSession
from nrsref_tui.widgets.bars import KeyHint
from nrsref_tui.widgets.field_row import FieldRow
from nrsref_tui.widgets.messages import notify_message, to_literal_content
from nrsref_tui.widgets.panels import TablePanel
from nrsref_tui.workers import BackgroundJob, ExclusiveWorker, to_input_error


class _SaveFormat(NamedTuple):
    suffix: str
    content: str
    description: str


_TRACE = _SaveFormat(".json", "The trace", "JSON, as from select --json")
_WALKTHROUGH = _SaveFormat(".md", "The walkthrough", "Markdown, as from explain")
_LATEX = _SaveFormat(".tex", "The walkthrough", "LaTeX, with figures")
_SCREEN = _SaveFormat(".svg", "The screen", "SVG")
_FORMATS = (_TRACE, _WALKTHROUGH, _LATEX, _SCREEN)
_SUFFIXES = [save_format.suffix for save_format in _FORMATS]


class OverwriteDialog(BaseDialog[bool]):
    """Asks whether to replace the file at `path`. Only `y` confirms, and Enter does not."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("y", "dismiss(True)"), Binding("n", "close")]
    HEADING = "Replace the file?"
    KEY_HINTS = (KeyHint("y", "Replace it", "dismiss(True)"), KeyHint("n", "Keep it", "close"))

    def __init__(self, path: str) -> None:
        super().__init__()
        self._path = path

    def compose_body(self) -> ComposeResult:
        yield Static(to_literal_content(f"{self._path} already exists."))


class SaveDialog(BaseDialog[None]):
    """Saves the current run of `session` on `worker`. The format and the suffix stay in sync."""

    AUTO_FOCUS = "Input"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up", "step_format(-1)"),
        Binding("down", "step_format(1)"),
        Binding("f2", "copy_command"),
    ]
    HEADING = "Save"
    KEY_HINTS = (
        KeyHint("↑↓", "Format", "step_format(1)"),
        KeyHint("Enter", "Save", "submit"),
        KeyHint("F2", "Copy command", "copy_command"),
    )

    def __init__(self, session: WalkthroughSession, worker: ExclusiveWorker) -> None:
        super().__init__()
        self._session = session
        self._worker = worker
        self._commands = session.source.format_commands(session.history)
        self._format_panel = TablePanel("formats")
        self._format_panel.can_focus = False
        stem = f"{Path(session.source.name).stem}-{session.history.search.method.name}"
        self._path_input = Input(re.sub(r"[^\w.-]+", "-", stem) + _TRACE.suffix, compact=True)

    @property
    def _selected_format(self) -> _SaveFormat:
        return _FORMATS[self._format_panel.cursor_index]

    def compose_body(self) -> ComposeResult:
        yield self._format_panel
        yield FieldRow("file", self._path_input)
        yield Static("To repeat this run:", classes="hint")
        for command in self._commands:
            yield Static(to_literal_content(command), classes="command")

    def on_mount(self) -> None:
        rows: list[list[TableCell]] = [
            [save_format.content, [Span(save_format.description, "faint")]]
            for save_format in _FORMATS
        ]
        table = make_table(["", ""], rows, left_aligned=(0, 1))
        self._format_panel.show_listing(PanelListing([], table, range(len(rows))))

    def action_step_format(self, offset: int) -> None:
        index = self._format_panel.cursor_index
        self._format_panel.move_cursor((index + offset) % len(_FORMATS) - index)

    def on_table_panel_cursor_moved(self) -> None:
        stem, suffix = os.path.splitext(self._path_input.value)
        if suffix.lower() in _SUFFIXES and suffix.lower() != self._selected_format.suffix:
            self._path_input.value = stem + self._selected_format.suffix

    def on_input_changed(self) -> None:
        suffix = os.path.splitext(self._path_input.value)[1].lower()
        if suffix in _SUFFIXES:
            self._format_panel.show_listing(self._format_panel.listing, _SUFFIXES.index(suffix))

    def action_copy_command(self) -> None:
        self.app.copy_to_clipboard(self._commands[-1])
        notify_message(self, "The command was sent to the terminal's clipboard.")

    def on_input_submitted(self) -> None:
        self.action_submit()

    def action_submit(self) -> None:
        path = os.path.expanduser(self._path_input.value.strip())
        try:
            self._check_can_save(path)
        except (InputError, OSError) as error:
            self.show_error(to_input_error(error))
            return

        def save_if_confirmed(is_confirmed: bool | None) -> None:
            if is_confirmed:
                self._close_and_save(path)

        if os.path.lexists(path):
            self.app.push_screen(OverwriteDialog(path), save_if_confirmed)
        else:
            self._close_and_save(path)

    def _check_can_save(self, path: str) -> None:
        """Raise `InputError` unless the selected format can be written to `path` now."""
        self._session.source.check_output_path(path)
        if self._selected_format is not _SCREEN and not self._session.is_finished:
            raise InputError(
                "the search has not finished; close this dialog, and press End",
                kind=ErrorKind.INCOMPATIBLE_OPTIONS,
            )
        if self._worker.is_running:
            raise InputError("the previous file is still being written", kind=ErrorKind.FILE_ACCESS)

    def _close_and_save(self, path: str) -> None:
        app = self.app
        history = self._session.history
        save_format = self._selected_format

        def render_trace(progress: ActivityCallback) -> str:
            assert history.result is not None
            return json.dumps(history.result.to_dict()) + "\n"

        def render_walkthrough(progress: ActivityCallback) -> str:
            # The session's explainer belongs to the panels' worker, and is not thread-safe.
            explainer = StepExplainer(history.search)
            document = WalkthroughDocument(
                history,
                explainer,
                self._session.source.name,
                self._commands,
                has_plots=save_format is _LATEX,
                progress=progress,
            )
            render = render_latex if save_format is _LATEX else render_markdown
            return render(document.iter_blocks())

        def start_writing(render_content: Callable[[ActivityCallback], str]) -> None:
            def write_file(job: BackgroundJob) -> None:
                with atomic_write(path) as file:
                    file.write(render_content(job.report_progress))
                    # A cancellation raises here, which leaves an existing file intact.
                    job.report_progress("saving", 1)
                job.post_result(lambda: notify_message(app.screen, f"Saved {path}"))

            self._worker.start_job("saving", write_file)

        def save_screenshot() -> None:
            svg = app.export_screenshot()
            start_writing(lambda progress: svg)

        self.dismiss(None)
        if save_format is _SCREEN:
            # The screenshot must not contain this dialog.
            app.screen.call_after_refresh(save_screenshot)
        else:
            start_writing(render_trace if save_format is _TRACE else render_walkthrough)
