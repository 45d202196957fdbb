"""The main screen: the timeline, the narration and the panels."""

from functools import partial
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.geometry import Size
from textual.screen import Screen
from textual.timer import Timer
from textual.widgets import Input

from nrsref.decimals import to_fraction
from nrsref.errors import InputError
from nrsref.rendering import Span, to_plain_text
from nrsref.rendering.layout import layout_blocks
from nrsref.scorer import Subset
from nrsref.search.events import remove_feature
from nrsref.walkthrough.descriptions import (
    describe_candidate_rank,
    describe_feature_status,
    describe_settings,
    make_narration,
)
from nrsref.walkthrough.history import NO_FEATURE
from nrsref.walkthrough.source import OptionMapping, SearchState, WalkthroughSource
from nrsref_tui.keys import KEYS, PANELS, TAB_NUMBERS
from nrsref_tui.session import LAST_FRAME, WalkthroughSession
from nrsref_tui.widgets.bars import (
    BarItem,
    KeyFooter,
    KeyHint,
    StatusBar,
    get_key_hints,
    make_header_items,
    make_tab_items,
)
from nrsref_tui.widgets.field_row import FieldRow
from nrsref_tui.widgets.messages import notify_error, notify_message
from nrsref_tui.widgets.panel_grid import PanelGrid
from nrsref_tui.widgets.panels import TextPanel
from nrsref_tui.widgets.timeline import make_timeline_items
from nrsref_tui.workers import BackgroundJob, ExclusiveWorker

SECONDS_PER_FRAME = 2.0
_PROGRESS_INTERVAL_SECONDS = 0.1
_MIN_GRID_SIZE = Size(170, 42)
# A fraction, so that repeated steps accumulate no rounding error.
_RADIUS_STEP = to_fraction(0.025)
# More spans than this never fit in the header, and a table may have thousands of classes.
_MAX_LEGEND_SPANS = 120
_KEYS_BY_FRAME_KIND = {"start": ("D",), "result": ("a",), "subset": ("b",), "guess": ("l",)}
_FURTHER_KEYS = ("Tab", "/", "h", "D", "b", "a", "s", "z", "Space", "l", "e", "d", "m", "?", "q")
_FIND_BAR_HINTS = (
    KeyHint("↑↓", "Choose"),
    KeyHint("Enter", "Keep", "close_find_bar"),
    KeyHint("Esc", "Clear", "cancel"),
)


class WalkthroughScreen(Screen[None]):
    """The walkthrough of `source`, starting from the run `state`."""

    AUTO_FOCUS = "#candidates"
    BINDINGS: ClassVar[list[BindingType]] = [
        *(key.to_binding() for key in KEYS.values()),
        *(Binding(str(number), f"show_panel({name!r})") for name, number in TAB_NUMBERS.items()),
        # The panels bind these keys too, so these apply only while the find bar has the focus.
        Binding("up", "step_candidate(-1)"),
        Binding("down", "step_candidate(1)"),
    ]

    def __init__(self, source: WalkthroughSource, state: SearchState) -> None:
        super().__init__()
        self.session = WalkthroughSession(
            self, source, state, self._show_session, self.show_error, partial(notify_message, self)
        )
        self.grid = PanelGrid(state)
        self._save_worker = ExclusiveWorker(self, self.show_error)
        self._all_workers = (self._save_worker, self.session.worker, *self.grid.panels_by_worker)

        self._header = StatusBar("header", self._make_header_items)
        self._timeline = StatusBar("timeline", self._make_timeline_items)
        self._narration = TextPanel("narration")
        self._narration.can_focus = False
        self._tabs = StatusBar("tabs", lambda width: make_tab_items(self.grid.active_tab))
        self._find_input = Input(placeholder="part of a feature's name", compact=True)
        self._find_bar = FieldRow("Find", self._find_input, id="find-bar")
        self._footer = KeyFooter(self._get_key_hints, pinned_count=3)

        self._playback_timer: Timer | None = None
        self._displayed_frame_key: object = None
        self._is_progress_displayed = False

    @property
    def is_busy(self) -> bool:
        """Whether any background job is running."""
        return any(worker.is_running for worker in self._all_workers)

    def compose(self) -> ComposeResult:
        yield self._header
        yield self._timeline
        yield self._narration
        yield self._tabs
        yield self.grid
        yield self._find_bar
        yield self._footer

    def on_mount(self) -> None:
        self._arrange_widgets()
        self._show_session()
        self.session.resume_search()
        self.set_interval(_PROGRESS_INTERVAL_SECONDS, self.show_progress)
        for note in self.session.source.table.notes:
            notify_message(self, note)

    def on_unmount(self) -> None:
        self.session.pause_search()
        self._save_worker.cancel_job()

    def on_resize(self) -> None:
        self._arrange_widgets()

    def on_descendant_focus(self) -> None:
        self._footer.refresh()

    # Display

    def show_error(self, error: InputError) -> None:
        """Stop the playback, and display `error` in a notification."""
        self._stop_playback()
        notify_error(self, error)

    def show_progress(self) -> None:
        """Update the progress of slow jobs, in the header and in their panels."""
        self.grid.show_progress()
        if self._find_slow_job() or self._is_progress_displayed:
            self._header.refresh()

    def _find_slow_job(self) -> BackgroundJob | None:
        return next((job for worker in self._all_workers if (job := worker.slow_job)), None)

    def _arrange_widgets(self) -> None:
        width, height = self.app.size
        self.grid.is_large = width >= _MIN_GRID_SIZE.width and height >= _MIN_GRID_SIZE.height
        self._tabs.display = not self.grid.is_large
        self.grid.arrange_panels()
        self._show_narration()

    def _show_session(self) -> None:
        state = self.session.state._replace(history=self.session.visible_history)
        frame = self.session.frame
        # Each new event rebuilds all frames, so they are compared by what they refer to.
        key = (state.explainer, frame.kind, id(frame.event), id(frame.annotation), frame.subset)
        if key == self._displayed_frame_key:
            self.grid.update_history(state)
        else:
            self._displayed_frame_key = key
            self.grid.show_frame(state, frame)
            self._show_narration()
            self._header.refresh()
            self._footer.refresh()
        self._timeline.refresh()

    def _show_narration(self) -> None:
        session = self.session
        details = self.grid.details
        blocks = make_narration(
            session.state.explainer,
            session.visible_history,
            session.frame,
            details,
            self.grid.sample,
        )
        width, height = self.app.size
        # The left padding and the scrollbar take one cell each.
        line_count = len(list(layout_blocks(blocks, width - 2)))
        # A minimum height keeps the panels from moving between most frames.
        min_height = 2 if self.grid.is_large else 3
        self._narration.styles.height = min(max(line_count, min_height), height // 3)
        self._narration.show_blocks(blocks)

    def on_panel_grid_cursor_changed(self) -> None:
        frame = self.session.frame
        if self.grid.details and (frame.annotation or frame.kind == "subset"):
            self._show_narration()

    def _make_header_items(self, width: int) -> list[BarItem]:
        history = self.session.history
        title = [
            Span(f" {self.session.source.name}", "strong"),
            Span("" if self.session.revealed_position is None else " · lecture", "good"),
            Span(f" · {describe_settings(history.search)}   "),
            *history.notation.format_legend()[:_MAX_LEGEND_SPANS],
        ]
        slow_job = self._find_slow_job()
        # Any repaint may draw the progress, which `show_progress` then has to clear.
        self._is_progress_displayed = slow_job is not None
        return make_header_items(title, slow_job, width)

    def _make_timeline_items(self, width: int) -> list[BarItem]:
        return make_timeline_items(
            self.session.visible_history,
            self.session.frame_index,
            width,
            is_playing=self._playback_timer is not None,
        )

    def _get_key_hints(self) -> list[KeyHint]:
        if self.focused is self._find_input:
            return list(_FIND_BAR_HINTS)
        frame = self.session.frame
        keys = ["n", "p"]
        if "radius" in self.session.history.search.method.granulation.options:
            keys += ["+", "-"]
        panel_name = self.focused.id if self.focused else None
        if panel_name == "candidates" and not frame.scored_step:
            keys += _KEYS_BY_FRAME_KIND.get(frame.kind, ())
        elif panel_name in PANELS:
            keys += PANELS[panel_name].keys
        keys.append("o")
        if self.session.undo_stack:
            keys += ["c", "u"]
        return get_key_hints(*dict.fromkeys([*keys, *_FURTHER_KEYS]))

    # The timeline

    def action_go_to_frame(self, index: int) -> None:
        self._stop_playback()
        self.session.go_to_frame(index)

    def action_step(self, offset: int) -> None:
        self.action_go_to_frame(self.session.frame_index + offset)

    def action_toggle_lecture(self) -> None:
        self.session.toggle_lecture()
        self._header.refresh()

    def on_panel_grid_guess_made(self) -> None:
        guess = self.grid.preview.feature
        self.session.reveal_step()
        history = self.session.history
        step = self.session.frame.scored_step
        if step and guess != NO_FEATURE:
            name = history.search.table.names[guess]
            rank = to_plain_text(describe_candidate_rank(history, step, guess).line)
            notify_message(
                self, f"{'Right' if guess == step.feature else 'Your guess'}: {name}. {rank}"
            )

    def action_go_to_result(self) -> None:
        self.action_go_to_frame(LAST_FRAME)

    def action_toggle_playback(self) -> None:
        if self._playback_timer:
            self._stop_playback()
            return
        self._playback_timer = self.set_interval(SECONDS_PER_FRAME, self._advance_playback)
        self.session.go_to_frame(0 if self.session.is_at_end else self.session.frame_index + 1)

    def _advance_playback(self) -> None:
        if self.is_active and not self.grid.is_busy:
            self.session.go_to_frame(self.session.frame_index + 1)
        if self.session.is_at_end:
            self._stop_playback()

    def _stop_playback(self) -> None:
        if self._playback_timer:
            self._playback_timer.stop()
            self._playback_timer = None
            self._timeline.refresh()

    def action_cancel(self) -> None:
        """Undo the first that applies: a filter, a job, the zoom, a subset, a moved cursor."""
        self._stop_playback()
        if self._find_bar.display or self.grid.name_filter:
            self.action_close_find_bar()
            self.grid.clear_name_filter()
        elif self._find_slow_job() or self.session.worker.is_running:
            if self.session.worker.is_running:
                notify_message(self, "The search is paused. Step past its last frame to resume it.")
            self._save_worker.cancel_job()
            self.session.pause_search()
            self.grid.cancel_jobs()
        elif self.grid.zoomed_name:
            self.grid.toggle_zoom()
        elif self.session.subset_frame or self.session.frame.annotation:
            self._displayed_frame_key = None
            self.session.go_to_frame(self.session.frame_index)

    # The panels

    def action_show_panel(self, name: str) -> None:
        self.grid.activate_tab(name, should_focus=self.grid.is_large)

    def on_panel_grid_tab_changed(self) -> None:
        self._tabs.refresh()

    def action_toggle_zoom(self) -> None:
        self.grid.toggle_zoom()

    def action_step_candidate(self, offset: int) -> None:
        self.grid.candidates_panel.move_cursor(offset)

    def action_step_sample(self, offset: int) -> None:
        self.grid.step_sample(offset)

    def action_cycle_filter(self, field: str) -> None:
        self.grid.cycle_filter(field)

    def action_toggle_pin(self, axis: str) -> None:
        self.grid.toggle_pin(axis)

    def action_toggle_regions(self) -> None:
        self.grid.toggle_regions()

    # Explanations

    def _get_cursor_feature(self) -> int | None:
        """Return the feature under the cursor. If there is none, tell the user."""
        feature = self.grid.candidates_panel.cursor_key
        if feature is None or feature == NO_FEATURE:
            notify_message(self, "Move the cursor in Candidates to a feature first.")
            return None
        return feature

    def action_show_data(self) -> None:
        from nrsref_tui.dialogs.data import DataDialog

        self.app.push_screen(DataDialog(self.session.state.explainer, self.grid.sample))

    def action_show_pair(self) -> None:
        from nrsref_tui.dialogs.explanations import PairDialog

        grid = self.grid
        explainer = self.session.state.explainer
        self.app.push_screen(PairDialog(explainer, grid.preview, grid.sample, grid.other_sample))

    def action_show_challenger(self) -> None:
        from nrsref_tui.dialogs.explanations import ChallengerDialog

        frame = self.session.frame
        if frame.scored_step is None or len(frame.scored_step.features) < 2:
            notify_message(self, "Go to a step with several candidates, and put the cursor on one.")
        else:
            feature = self.grid.preview.feature
            self.app.push_screen(ChallengerDialog(self.session.visible_history, frame, feature))

    def action_show_feature(self) -> None:
        from nrsref_tui.dialogs.explanations import FeatureDialog

        history = self.session.visible_history

        def go_to_position(position: int | None) -> None:
            positions = [frame.position for frame in self.session.visible_history.frames]
            if position in positions:
                self.action_go_to_frame(positions.index(position))

        if (feature := self._get_cursor_feature()) is not None:
            self.app.push_screen(FeatureDialog(history, feature), go_to_position)

    def action_assess_result(self) -> None:
        from nrsref_tui.dialogs.assessment import AssessmentDialog

        def open_target(target: OptionMapping | Subset | None) -> None:
            if isinstance(target, tuple):
                self.session.show_subset(target)
            else:
                self._restart_search(target)

        if self.session.is_finished:
            self._stop_playback()
            self.app.push_screen(
                AssessmentDialog(self.session.source, self.session.state), open_target
            )
        else:
            notify_message(self, "The search has not finished. Press End, and wait for its result.")

    # The find bar

    def action_open_find_bar(self) -> None:
        with self._find_input.prevent(Input.Changed):
            self._find_input.value = self.grid.name_filter
        self._find_bar.display = True
        self.set_focus(self._find_input)

    def action_close_find_bar(self) -> None:
        self.set_focus(self.grid.primary_panel)
        self._find_bar.display = False

    def on_input_changed(self, event: Input.Changed) -> None:
        if self._find_bar.display:
            self.grid.set_name_filter(event.value)

    def on_input_submitted(self) -> None:
        self.action_close_find_bar()

    # Alternative runs

    def action_take_candidate(self) -> None:
        self._stop_playback()
        frame = self.session.frame
        feature = self.grid.candidates_panel.cursor_key
        if frame.scored_step is None or feature is None or feature == NO_FEATURE:
            notify_message(self, "A candidate can be taken only in a step that scores candidates.")
        elif frame.kind == "step" and feature == frame.scored_step.feature:
            notify_message(self, "This candidate is already taken. Move the cursor to another.")
        else:
            self.session.override_step(feature)

    def action_toggle_feature(self) -> None:
        self._stop_playback()
        if (feature := self._get_cursor_feature()) is None:
            return
        history = self.session.visible_history
        frame = self.session.frame
        if feature in frame.subset:
            self.session.show_subset(remove_feature(frame.subset, feature))
        elif feature in history.search.features:
            self.session.show_subset((*frame.subset, feature))
        else:
            notify_message(self, describe_feature_status(history, frame, feature))

    def action_edit_options(self) -> None:
        from nrsref_tui.dialogs.options import OptionsDialog

        self.app.push_screen(OptionsDialog(self.session.state), self._restart_search)

    def action_step_radius(self, step_count: int) -> None:
        search = self.session.history.search
        radius = float(to_fraction(search.parameters.radius) + step_count * _RADIUS_STEP)
        try:
            search.method.make_parameters(radius=radius)
        except InputError as error:
            self.show_error(error)
        else:
            self._restart_search({**self.session.state.options, "radius": radius})

    def _restart_search(self, options: OptionMapping | None) -> None:
        """Search with `options`. None is the result of a cancelled dialog."""
        if options is not None:
            self._stop_playback()
            self.session.restart_search(options)

    def action_undo(self) -> None:
        if self.session.undo_stack:
            self.session.restore_previous_run()
        else:
            notify_message(self, "There is no change to undo.")

    def action_compare_runs(self) -> None:
        from nrsref_tui.dialogs.comparison import ComparisonDialog

        if self.session.undo_stack:
            self.app.push_screen(ComparisonDialog(self.session))
        else:
            message = "First make a second run: t takes another candidate, o changes the options."
            notify_message(self, message)

    def action_save(self) -> None:
        from nrsref_tui.dialogs.save import SaveDialog

        self._stop_playback()
        self.app.push_screen(SaveDialog(self.session, self._save_worker))
