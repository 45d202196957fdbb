"""The application. It opens tables, and holds one walkthrough at a time."""

import re
import time
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, ClassVar

from textual import events
from textual.app import App, SystemCommand
from textual.binding import Binding, BindingType
from textual.screen import Screen

from nrsref.errors import ErrorKind, InputError
from nrsref.walkthrough.source import (
    OptionMapping,
    SearchState,
    WalkthroughSource,
    merge_options,
    open_source,
    open_tour,
)
from nrsref_tui.dialogs.base import BaseDialog
from nrsref_tui.dialogs.progress import ProgressDialog
from nrsref_tui.keys import KEY_GROUPS, KEYS
from nrsref_tui.screens.start import FILE_ENTRY, TOUR_ENTRY, StartScreen
from nrsref_tui.screens.walkthrough import WalkthroughScreen
from nrsref_tui.widgets.messages import notify_error
from nrsref_tui.workers import BackgroundJob, ExclusiveWorker

_PROGRESS_POLL_SECONDS = 0.2
_FONT_FACE_RULE = re.compile(r"\s*@font-face \{.*?\}", re.DOTALL)


class WalkthroughApp(App[None]):
    """The terminal UI.

    Parameters
    ----------
    open_initial_source : callable, optional
        Returns the table to start with. Without it, the app starts with the menu.
    search_options, load_options : mapping, optional
        Keywords of `select` and of `load`. If there is an initial source, they apply only to it.
        Otherwise they apply to every table that is opened from the menu.
    path : str, optional
        The file of the initial source. If it has several readings, the file picker asks for one.
    is_lecture : bool
        Whether the first walkthrough starts in lecture mode.

    Attributes
    ----------
    walkthrough : WalkthroughScreen or None
        The screen of the open table.
    startup_error : InputError or None
        Why the initial source could not be opened. It is cleared once another table opens.
    """

    TITLE = "nrsref"
    CSS_PATH = "app.tcss"
    BINDINGS: ClassVar[list[BindingType]] = [
        *(KEYS[key].to_binding() for key in ("d", "?", "q")),
        Binding("ctrl+c", "quit"),
    ]

    def __init__(
        self,
        open_initial_source: Callable[[], WalkthroughSource] | None = None,
        search_options: OptionMapping | None = None,
        load_options: OptionMapping | None = None,
        *,
        path: str | None = None,
        is_lecture: bool = False,
    ) -> None:
        super().__init__()
        self.animation_level = "none"
        self.walkthrough: WalkthroughScreen | None = None
        self.startup_error: InputError | None = None
        self._open_initial_source = open_initial_source
        self._search_options = search_options or {}
        self._load_options = load_options or {}
        self._initial_path = path
        self._is_lecture = is_lecture
        self._open_worker = ExclusiveWorker(self, self._show_open_error)

    @property
    def is_busy(self) -> bool:
        """Whether any background job is running."""
        return self._open_worker.is_running or bool(self.walkthrough and self.walkthrough.is_busy)

    def on_mount(self) -> None:
        if self._open_initial_source:
            self._start_opening(self._open_initial_source, self._search_options)
        else:
            self.action_show_start_screen()
        self.set_interval(_PROGRESS_POLL_SECONDS, self._show_progress_if_slow)

    def on_unmount(self) -> None:
        self._open_worker.cancel_job()

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.Key | events.MouseDown):
            BackgroundJob.last_input_time = time.monotonic()
        await super().on_event(event)

    def get_system_commands(self, screen: Screen[Any]) -> Iterable[SystemCommand]:
        """Yield the entries of the menu that `m` opens."""
        if isinstance(screen, WalkthroughScreen):
            # The menu sorts its entries by title, so each starts with the number of its group.
            for number, (task, keys) in enumerate(KEY_GROUPS.items(), 1):
                for key in keys:
                    if key.action != "app.command_palette":
                        title = f"{number} {task}: {key.description}"
                        run_action = partial(screen.run_action, key.action)
                        yield SystemCommand(title, f"key: {key.display}", run_action)
        yield SystemCommand("Choose a theme", "", self.action_change_theme)

    def export_screenshot(self, *, title: str | None = None, simplify: bool = False) -> str:
        """Return the screen as SVG, without the web fonts that a viewer would download."""
        return _FONT_FACE_RULE.sub("", super().export_screenshot(title=title, simplify=simplify))

    def action_show_help(self) -> None:
        from nrsref_tui.dialogs.help import HelpDialog

        self.push_screen(HelpDialog(self.focused.id if self.focused else None))

    def action_show_start_screen(self) -> None:
        self.push_screen(StartScreen(can_go_back=self.walkthrough is not None))

    def action_return_to_walkthrough(self) -> None:
        self._open_worker.cancel_job()
        if self.walkthrough:
            self.pop_screen()

    # Opening a table

    def on_start_screen_entry_opened(self, event: StartScreen.EntryOpened) -> None:
        if event.name == FILE_ENTRY:
            self._show_file_picker()
        elif event.name == TOUR_ENTRY:
            self._start_opening(open_tour, {})
        else:
            self._open_data(event.name, {})

    def _show_file_picker(self, path: str = "") -> None:
        from nrsref_tui.dialogs.file_picker import FilePickerDialog

        self.push_screen(FilePickerDialog(self._open_data, path), self._cancel_opening)

    def _forget_initial_options(self) -> None:
        """Keep the options that came with the initial source from applying to other tables."""
        if self._open_initial_source:
            self._search_options = {}
            self._load_options = {}

    def _open_data(self, data: str, load_options: OptionMapping) -> None:
        """Open the file or bundled table `data`. `load_options` override the app's."""
        load_options = {**self._load_options, **load_options}
        load_source = partial(open_source, data, load_options, self._search_options)
        self._start_opening(load_source, self._search_options)

    def _start_opening(
        self, load_source: Callable[[], WalkthroughSource], search_options: OptionMapping
    ) -> None:
        def prepare_walkthrough(job: BackgroundJob) -> None:
            source = load_source()
            job.report_progress("preparing the search", 0)
            options = merge_options(source.options, search_options)
            state = source.create_search(options, job.report_progress)
            if source.matches_tutorial(state.history):
                # A tutorial's frames exist only once its search has finished.
                *_, state = source.resume_search(state, job.report_progress)
            job.post_result(self._show_walkthrough, source, state)

        self._open_worker.start_job("reading the table", prepare_walkthrough)

    def _show_walkthrough(self, source: WalkthroughSource, state: SearchState) -> None:
        self._open_worker.cancel_job()
        while self._has_pushed_screen:
            self.pop_screen()
        self.startup_error = None
        self.walkthrough = WalkthroughScreen(source, state)
        if self._is_lecture:
            self.walkthrough.session.revealed_position = 0
        self._is_lecture = False
        self._forget_initial_options()
        self.push_screen(self.walkthrough)

    @property
    def _has_pushed_screen(self) -> bool:
        """Whether any screen covers Textual's blank default screen."""
        return len(self.screen_stack) > 1

    def _show_progress_if_slow(self) -> None:
        job = self._open_worker.slow_job
        if job and not isinstance(self.screen, ProgressDialog):
            self.push_screen(ProgressDialog(job), self._cancel_opening)

    def _cancel_opening(self, dialog_result: None) -> None:
        self._open_worker.cancel_job()
        if not self._has_pushed_screen:
            self._forget_initial_options()
            self.action_show_start_screen()

    def _show_open_error(self, error: InputError) -> None:
        if self._open_initial_source and not self.walkthrough and not self.startup_error:
            self.startup_error = error
        if isinstance(self.screen, ProgressDialog):
            self.pop_screen()
        if not self._has_pushed_screen:
            if error.kind is ErrorKind.AMBIGUOUS_DATA and self._initial_path:
                self._show_file_picker(self._initial_path)
            else:
                self._cancel_opening(None)
        screen = self.screen
        if isinstance(screen, StartScreen | BaseDialog):
            # The screen may not be composed yet.
            screen.call_later(screen.show_error, error)
        else:
            notify_error(screen, error)
