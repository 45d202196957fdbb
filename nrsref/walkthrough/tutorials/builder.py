"""The helpers with which a tutorial annotates a search and checks a paper's printed values."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction

from nrsref.scorer import Subset
from nrsref.scores import Score
from nrsref.walkthrough.explainer import StepExplainer
from nrsref.walkthrough.history import (
    CursorDescriber,
    FrameAnnotation,
    SearchHistory,
    TimelineFrame,
    ValueCheck,
)
from nrsref.walkthrough.notation import format_number

_EXACT_TOLERANCE = Fraction(1, 10**12)


class TutorialBuilder:
    """Gives a tutorial the values of a finished search, and creates its frames."""

    def __init__(self, history: SearchHistory, explainer: StepExplainer) -> None:
        self.history = history
        self.engine = explainer.engine
        self.notation = explainer.notation
        self.table = explainer.table
        self.reference_system = history.search.reference_system

    def get_subset(self, names: Iterable[str]) -> Subset:
        """Return the indices of the features with these `names`."""
        return tuple(map(self.table.get_feature_index, names))

    def annotate_frame(
        self,
        position: int,
        title: str,
        text: str | CursorDescriber,
        *,
        panel: str,
        cursor: str | None = None,
        sample: int = 0,
        checks: Sequence[ValueCheck] = (),
        hint: str = "",
        shows_regions: bool = False,
    ) -> TimelineFrame:
        """Return the frame at `position` with a `FrameAnnotation` of the other arguments.

        `cursor` names the feature to preview. The default is the frame's own. If `text` is a
        function, the text follows the cursor.
        """
        frame = self.history.frames[position]
        feature = frame.feature if cursor is None else self.table.get_feature_index(cursor)
        describe_cursor = None
        if not isinstance(text, str):
            describe_cursor = text
            subset = self.history.make_preview(frame, feature).subset_after
            text = describe_cursor(feature, sample, self.engine.count_granules(subset))
        annotation = FrameAnnotation(
            title, text, panel, sample, checks, hint, describe_cursor, shows_regions
        )
        return replace(frame, feature=feature, annotation=annotation)

    def check_samples(self, quantity: str, printed: str, samples: Iterable[int]) -> ValueCheck:
        """Compare the set `samples` with its `printed` form."""
        return check_text(quantity, printed, self.notation.format_sample_set(sorted(samples)))


Tutorial = Callable[[TutorialBuilder], Iterator[TimelineFrame]]
"""Yields annotated frames, in the order of their positions."""


def check_text(quantity: str, printed: str, computed: str) -> ValueCheck:
    """Compare the texts `printed` and `computed`."""
    return ValueCheck(quantity, printed, computed, printed == computed)


def check_number(quantity: str, printed: str, computed: Score) -> ValueCheck:
    """Compare `computed` with `printed`: a fraction exactly, and a decimal to its last digit."""
    decimal_places = len(printed.partition(".")[2])
    tolerance = Fraction(1, 2 * 10**decimal_places) if decimal_places else _EXACT_TOLERANCE
    agrees = abs(Fraction(computed) - Fraction(printed)) <= tolerance
    return ValueCheck(quantity, printed, format_number(computed, "/" in printed), agrees)


def apply_tutorial(
    history: SearchHistory, explainer: StepExplainer, tutorial: Tutorial
) -> SearchHistory:
    """Return the finished `history` with the frames of `tutorial` at the positions it covers."""
    frames = list(tutorial(TutorialBuilder(history, explainer)))
    covered_positions = {frame.position for frame in frames}
    frames += [frame for frame in history.frames if frame.position not in covered_positions]
    frames.sort(key=lambda frame: frame.position)
    return replace(history, tutorial_frames=tuple(frames))
