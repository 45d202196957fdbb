"""The state of one table's walkthrough: its runs, the current frame and the background search."""

import sys
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

from textual.dom import DOMNode

from nrsref.errors import InputError
from nrsref.scorer import Subset
from nrsref.walkthrough.history import SearchHistory, TimelineFrame, make_subset_frame
from nrsref.walkthrough.source import OptionMapping, SearchState, WalkthroughSource
from nrsref_tui.workers import BackgroundJob, ExclusiveWorker

LAST_FRAME = sys.maxsize


class UndoEntry(NamedTuple):
    """An earlier run, and the frame that was displayed when it was replaced."""

    state: SearchState
    frame_index: int


class WalkthroughSession:
    """The runs of one `source`. `on_change` is called when the run or the current frame changes.

    A frame can be requested before the search has produced it. The latest frame is current until
    it arrives. `on_notice` receives a message about something that a new run could not keep.

    Attributes
    ----------
    revealed_position : int or None
        In lecture mode, the position of the last frame whose winner may be displayed.
    subset_frame : TimelineFrame or None
        The subset that the user is choosing by hand. It replaces the timeline's frame.
    """

    def __init__(
        self,
        node: DOMNode,
        source: WalkthroughSource,
        state: SearchState,
        on_change: Callable[[], None],
        on_error: Callable[[InputError], None],
        on_notice: Callable[[str], None],
    ) -> None:
        self.source = source
        self.state = state
        self.undo_stack: list[UndoEntry] = []
        self.worker = ExclusiveWorker(node, on_error)
        self.revealed_position: int | None = None
        self.subset_frame: TimelineFrame | None = None
        self._requested_index = 0
        # Among a tutorial's frames with one position, the index of the one to return to.
        self._requested_offset = 0
        self._on_change = on_change
        self._on_notice = on_notice
        self._hide_steps = lru_cache(maxsize=1)(SearchHistory.hide_steps)

    @property
    def history(self) -> SearchHistory:
        return self.state.history

    @property
    def visible_history(self) -> SearchHistory:
        """The history without the steps that lecture mode hides."""
        if self.revealed_position is None:
            return self.history
        return self._hide_steps(self.history, self.revealed_position)

    @property
    def frame_index(self) -> int:
        return min(self._requested_index, len(self.visible_history.frames) - 1)

    @property
    def frame(self) -> TimelineFrame:
        return self.subset_frame or self.visible_history.frames[self.frame_index]

    @property
    def is_finished(self) -> bool:
        return self.history.result is not None

    @property
    def is_at_end(self) -> bool:
        return self.is_finished and self.frame is self.history.frames[-1]

    def go_to_frame(self, index: int) -> None:
        """Request the frame at `index`, and resume a paused search if that frame is missing."""
        if self.frame.kind == "guess" and index == self.frame_index + 1:
            self.reveal_step()
            return
        self.subset_frame = None
        self._requested_offset = 0
        self._requested_index = max(index, 0)
        if self._requested_index > self.frame_index and not self.worker.is_running:
            self.resume_search()
        self._on_change()

    def toggle_lecture(self) -> None:
        """Hide the steps after the current frame, or all of them if none follows; or show them."""
        self.subset_frame = None
        self._requested_index = self.frame_index
        if self.revealed_position is not None:
            self.revealed_position = None
        else:
            if self.frame.kind in ("stop", "prune", "result"):
                self._requested_index = 0
            self.revealed_position = self.frame.position
        self._on_change()

    def reveal_step(self) -> None:
        """Replace the current guess frame by its step."""
        self._requested_index = self.frame_index
        self.revealed_position = self.frame.position
        self._on_change()

    def show_subset(self, subset: Subset) -> None:
        """Display `subset` in place of the current frame, until another frame is requested."""
        self._requested_index = self.frame_index
        self.subset_frame = make_subset_frame(subset, self.frame.position)
        self._on_change()

    def resume_search(self) -> None:
        """Continue the search in the background, unless it has finished."""
        state = self.state
        if not self.is_finished:
            self.worker.start_job("searching", lambda job: self._run_search(job, state))

    def pause_search(self) -> None:
        """Cancel the background search, and stay on the current frame."""
        self.worker.cancel_job()
        self._requested_index = self.frame_index

    def override_step(self, feature: int) -> None:
        """Start a new run that selects `feature` in the current frame's step."""
        history = self.history.override_step(self.frame, feature)
        self._push_run(self.state._replace(history=history))
        self.resume_search()

    def restart_search(self, options: OptionMapping) -> None:
        """Start a new run with `options`. If they are rejected, the current run remains.

        The new run repeats the overrides of the current one, unless the method changes.
        """
        previous_history = self.history

        def create_and_run_search(job: BackgroundJob) -> None:
            state = self.source.create_search(options, job.report_progress)
            state = self._repeat_overrides(job, state, previous_history)
            if self.source.matches_tutorial(state.history):
                # A tutorial's frames exist only once its search has finished.
                *_, state = self.source.resume_search(state, job.report_progress)
            job.post_result(self._push_run, state)
            if state.history.result is None:
                self._run_search(job, state)

        self.worker.start_job("preparing", create_and_run_search)

    def _repeat_overrides(
        self, job: BackgroundJob, state: SearchState, previous_history: SearchHistory
    ) -> SearchState:
        """Apply the overrides of `previous_history` to `state`, and report any that are dropped."""
        history = state.history
        for override in previous_history.overrides:
            problem = "the method has changed"
            if history.search.method.name == previous_history.search.method.name:
                try:
                    history = history.apply_override(override)
                    continue
                except InputError as error:
                    if error.parameter != "take":
                        raise
                    problem = str(error)
            name = history.search.table.names[override.feature]
            job.post_result(self._on_notice, f"Your choice of {name} is dropped: {problem}.")
        return state._replace(history=history)

    def restore_previous_run(self) -> None:
        """Return to the run on top of `undo_stack`."""
        self.worker.cancel_job()
        self.state, self._requested_index = self.undo_stack.pop()
        self.subset_frame = None
        self.resume_search()
        self._on_change()

    def _run_search(self, job: BackgroundJob, state: SearchState) -> None:
        for next_state in self.source.resume_search(state, job.report_progress):
            job.post_result(self._set_state, next_state)

    def _push_run(self, state: SearchState) -> None:
        frames = self.visible_history.frames
        index = self.frame_index
        frame = frames[index]
        if self.history.tutorial_frames and not self.source.matches_tutorial(state.history):
            self._on_notice(
                "The guided text applies only to the example's own run. Press u for it."
            )
        self.undo_stack.append(UndoEntry(self.state, index))
        if self.subset_frame and not set(self.subset_frame.subset) <= set(
            state.history.search.features
        ):
            self.subset_frame = None
        self._requested_offset = sum(other.position == frame.position for other in frames[:index])
        self._requested_index = LAST_FRAME if frame.kind == "result" else frame.position
        self._set_state(state)

    def _set_state(self, state: SearchState) -> None:
        if state.history.tutorial_frames:
            # A tutorial has several frames for one position, so the indices shift.
            indices = [
                index
                for index, frame in enumerate(state.history.frames)
                if frame.position == self._requested_index
            ]
            self._requested_index = (
                indices[: self._requested_offset + 1][-1] if indices else LAST_FRAME
            )
        self.state = state
        self._on_change()
