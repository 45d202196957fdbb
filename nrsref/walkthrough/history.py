"""A search's events as a timeline of frames."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, NamedTuple

from nrsref.errors import ErrorKind, InputError
from nrsref.scorer import Subset
from nrsref.scores import Score
from nrsref.search import Event, Pruning, Screening, Step, Stop
from nrsref.search.events import remove_feature
from nrsref.search.variants import SearchVariant
from nrsref.selection import Result, Search
from nrsref.table import DecisionTable
from nrsref.walkthrough.granule_counts import GranuleCounts
from nrsref.walkthrough.notation import TableNotation

NO_FEATURE = -1
"""A sentinel feature index that stands for a frame's subset without any change."""

FrameKind = Literal["start", "filter", "step", "stop", "prune", "result", "guess", "subset"]

CursorDescriber = Callable[[int, int, GranuleCounts], str]
"""Returns a text about a previewed feature, a sample, and the granules with that feature."""


class ValueCheck(NamedTuple):
    """The value of `quantity` as a paper prints it, and as nrsref computes it."""

    quantity: str
    printed: str
    computed: str
    agrees: bool


class StepOverride(NamedTuple):
    """A `feature` that the user makes the winner of a step. Steps are numbered from 1."""

    step_number: int
    feature: int


class FrameAnnotation(NamedTuple):
    """A tutorial's text for one frame, with the `panel` and the `sample` to display.

    `hint` refers to keys, so only the UI displays it. `describe_cursor` rewrites `text` for another
    candidate or sample. `shows_regions` colors the scatter plot by region.
    """

    title: str
    text: str
    panel: str
    sample: int = 0
    checks: Sequence[ValueCheck] = ()
    hint: str = ""
    describe_cursor: CursorDescriber | None = None
    shows_regions: bool = False


@dataclass(frozen=True, eq=False)
class TimelineFrame:
    """One entry of the timeline.

    Attributes
    ----------
    kind : {"start", "filter", "step", "stop", "prune", "result", "guess", "subset"}
        A guess stands in for a step whose winner is hidden. A subset is one that the user chose.
    position : int
        0 for the start, then one more for each event. A tutorial's frames can share a position.
    label : str
        A short name for the timeline.
    subset : tuple of int
        The selected features when the frame begins.
    feature : int
        The feature that the frame adds, removes, rejects or tries to prune, or `NO_FEATURE`.
    event : Event or None
        None for the start and the result.
    step_number : int
        The number of the frame's accepted or rejected step, from 1, or 0 if it has none.
    candidates : tuple of int
        In a guess frame, the features that the hidden step scored.
    annotation : FrameAnnotation or None
    """

    kind: FrameKind
    position: int
    label: str
    subset: Subset
    feature: int = NO_FEATURE
    event: Event | None = None
    step_number: int = 0
    candidates: Subset = ()
    annotation: FrameAnnotation | None = None

    @property
    def scored_step(self) -> Step | None:
        """The accepted or rejected step in which this frame's candidates were scored, if any."""
        return get_scored_step(self.event)


class CandidatePreview(NamedTuple):
    """The change that `feature` makes in `frame`. `scored_step` is the step that scored it."""

    frame: TimelineFrame
    feature: int
    subset_before: Subset
    subset_after: Subset
    scored_step: Step | None

    @property
    def is_removal(self) -> bool:
        """Whether the change takes `feature` out of the subset."""
        return len(self.subset_after) < len(self.subset_before)


def make_subset_frame(subset: Subset, position: int = 0) -> TimelineFrame:
    """Return the frame of a `subset` that the user chose, starting from the frame at `position`."""
    return TimelineFrame("subset", position, "Your subset", subset)


def format_step_label(table: DecisionTable, step: Step, number: int) -> str:
    """Format the `number` and the winner of `step`, with a minus sign if it is removed."""
    return f"{number} {'−' if step.action == 'remove' else ''}{table.names[step.feature]}"


def get_scored_step(event: Event | None) -> Step | None:
    """Return `event` if it is a step, and its rejected step if it is a stop event."""
    if isinstance(event, Stop):
        return event.rejected_step
    return event if isinstance(event, Step) else None


@dataclass(frozen=True, eq=False)
class SearchHistory:
    """An immutable snapshot of a search.

    Attributes
    ----------
    search : Search
    events : tuple of Event
        The events so far.
    target_score : float, Fraction or None
        The score that the strategy aims at, once it is known.
    result : Result or None
        None until the search has ended.
    tutorial_frames : tuple of TimelineFrame
        If not empty, these replace the frames that `events` would give.
    """

    search: Search
    events: tuple[Event, ...] = ()
    target_score: Score | None = None
    result: Result | None = None
    tutorial_frames: tuple[TimelineFrame, ...] = ()

    @cached_property
    def notation(self) -> TableNotation:
        """The notation of the search's table."""
        return TableNotation(self.search.table)

    @cached_property
    def steps(self) -> tuple[Step, ...]:
        """The accepted steps."""
        return tuple(event for event in self.events if isinstance(event, Step))

    @property
    def overrides(self) -> list[StepOverride]:
        """The steps whose winners the user chose."""
        numbered_steps = enumerate(self.steps, 1)
        return [
            StepOverride(number, step.feature) for number, step in numbered_steps if step.forced
        ]

    @property
    def selected(self) -> Subset:
        """The result, or the subset after the latest step."""
        if self.result:
            return self.result.selected
        return self.steps[-1].next_subset if self.steps else self.search.resolve_start()

    @cached_property
    def has_terms(self) -> bool:
        """Whether the candidates of any step so far have named terms."""
        return any(step.terms for step in map(get_scored_step, self.events) if step)

    @cached_property
    def frames(self) -> tuple[TimelineFrame, ...]:
        """The start, one frame for each event, and the result once there is one."""
        if self.tutorial_frames:
            return self.tutorial_frames
        frames = [TimelineFrame("start", 0, "Start", self.search.resolve_start())]
        for position, event in enumerate(self.events, 1):
            frames.append(self._make_frame(position, event))
        if self.result:
            frames.append(TimelineFrame("result", len(frames), "Result", self.result.selected))
        return tuple(frames)

    def _make_frame(self, position: int, event: Event) -> TimelineFrame:
        names = self.search.table.names
        number = position - isinstance(self.events[0], Screening)
        match event:
            case Screening():
                return TimelineFrame(
                    "filter", position, "Filter", self.search.included, event=event
                )
            case Step(subset=subset, feature=feature):
                label = format_step_label(self.search.table, event, number)
                return TimelineFrame("step", position, label, subset, feature, event, number)
            case Pruning():
                label = f"{'Drop' if event.dropped else 'Keep'} {names[event.feature]}"
                return TimelineFrame("prune", position, label, event.subset, event.feature, event)
            case Stop(rejected_step=Step(subset=subset, feature=feature)):
                return TimelineFrame("stop", position, "Stop", subset, feature, event, number)
            case _:
                subset = self.steps[-1].next_subset if self.steps else event.subset
                return TimelineFrame("stop", position, "Stop", subset, event=event)

    def find_step(self, feature: int) -> Step | None:
        """Return the latest step that added `feature`, if there is one."""
        additions = (step for step in reversed(self.steps) if step.action == "add")
        return next((step for step in additions if step.feature == feature), None)

    def _find_first_step(self, candidate: int) -> Step | None:
        """Return the first step, if it has been taken and scored `candidate`."""
        return self.steps[0] if self.steps and candidate in self.steps[0].features else None

    def make_preview(self, frame: TimelineFrame, feature: int) -> CandidatePreview:
        """Return the subsets to compare for `feature` in `frame`.

        Pruning and a removal step take the feature out. Every other frame compares the subset
        without and with it.
        """
        subset = frame.subset
        step = frame.scored_step
        measure = self.search.method.measure
        # A subset that the user chose is displayed as it is, whichever row has the cursor.
        if frame.kind == "subset" and not (feature in subset and measure.scores_subsets):
            feature = NO_FEATURE
        if feature == NO_FEATURE:
            return CandidatePreview(frame, feature, subset, subset, None)
        if not measure.scores_subsets:
            if step is None:
                is_after_steps = frame.kind in ("stop", "result")
                step = self.find_step(feature) if is_after_steps else self._find_first_step(feature)
            candidate_subset = measure.get_candidate_subset(subset, feature)
            return CandidatePreview(frame, feature, (), candidate_subset, step)

        subset_without = remove_feature(subset, feature)
        if frame.kind == "prune" or (step and step.action == "remove"):
            return CandidatePreview(frame, feature, subset, subset_without, step)
        subset_with = subset if feature in subset else (*subset, feature)
        return CandidatePreview(frame, feature, subset_without, subset_with, step)

    def hide_steps(self, revealed_position: int) -> SearchHistory:
        """Return the history up to the first step after `revealed_position`, as a guess frame."""
        hidden_frames = (frame for frame in self.frames if frame.position > revealed_position)
        step_frame = next((frame for frame in hidden_frames if frame.kind == "step"), None)
        if step_frame is None:
            return self
        position = step_frame.position
        number = step_frame.step_number
        assert step_frame.scored_step is not None
        guess_frame = TimelineFrame(
            "guess",
            position,
            f"{number} ?",
            step_frame.subset,
            step_number=number,
            candidates=step_frame.scored_step.features,
        )
        frames = [frame for frame in self.frames if frame.position < position]
        events = self.events[: position - 1]
        return SearchHistory(self.search, events, self.target_score, None, (*frames, guess_frame))

    def override_step(self, frame: TimelineFrame, feature: int) -> SearchHistory:
        """Return the history up to `frame`, with `feature` as the winner of its `scored_step`."""
        assert frame.scored_step is not None
        events = (*self.events[: frame.position - 1], frame.scored_step.instead(feature))
        return SearchHistory(self.search, events, self.target_score)

    def apply_override(self, override: StepOverride) -> SearchHistory:
        """Resume the search up to the step of `override`, and make its feature the winner."""
        step_number, feature = override
        problem = f"the search has no step {step_number}"
        for history in self.resume_search():
            frame = history.frames[-1]
            if frame.scored_step is None or frame.step_number != step_number:
                continue
            if feature in frame.scored_step.features:
                return history.override_step(frame, feature)
            name = self.search.table.names[feature]
            problem = f"{name!r} is not a candidate in step {step_number}"
            break
        raise InputError(problem, kind=ErrorKind.INVALID_VALUE, parameter="take")

    def resume_search(self) -> Iterator[SearchHistory]:
        """Continue the search after its last step, and yield the history after each event."""
        events = tuple(event for event in self.events if isinstance(event, Screening | Step))
        history = SearchHistory(self.search, events, self.target_score)
        resumed_count = len(self.steps)
        if isinstance(self.search.method.strategy, SearchVariant):
            # Such a search has more state than its subset, so it restarts at the last override.
            resumed_count = max((override.step_number for override in self.overrides), default=0)
        start = self.steps[resumed_count - 1].next_subset if resumed_count else ()
        repeated_count = len(self.steps) - resumed_count
        for event in self.search.run(start, scores_all=True):
            if isinstance(event, Step) and repeated_count:
                repeated_count -= 1
                continue
            if not isinstance(event, Screening):
                history = replace(
                    history, events=(*history.events, event), target_score=self.search.target_score
                )
            elif not events:
                # Every run from the beginning repeats the screening, which is recorded once.
                history = replace(history, events=(event,))
            yield history
