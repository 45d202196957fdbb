"""The dialogs that explain a distance, a candidate's defeat, and a feature's history."""

from functools import partial
from typing import ClassVar

from textual.binding import Binding, BindingType

from nrsref.walkthrough.explainer import StepExplainer
from nrsref.walkthrough.history import CandidatePreview, SearchHistory, TimelineFrame
from nrsref.walkthrough.neighborhood import SampleNeighborhood
from nrsref.walkthrough.panels.candidates import list_candidates
from nrsref.walkthrough.panels.challenger import compare_candidates
from nrsref.walkthrough.panels.distances import list_distances
from nrsref.walkthrough.panels.feature import trace_feature
from nrsref.walkthrough.panels.listing import PanelListing, PanelReport
from nrsref.walkthrough.panels.pair import describe_pair
from nrsref_tui.dialogs.report import ReportDialog
from nrsref_tui.widgets.bars import KeyHint
from nrsref_tui.widgets.panels import TablePanel
from nrsref_tui.workers import BackgroundJob


class PairDialog(ReportDialog[None]):
    """The distance from `sample` to `other_sample` under `preview`, above a list of the others."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("P", "close"),
        Binding("right,right_square_bracket", "step_sample(1)"),
        Binding("left,left_square_bracket", "step_sample(-1)"),
    ]
    HEADING = "Two samples"
    KEY_HINTS = (KeyHint("←→", "First sample", "step_sample(1)"), KeyHint("↑↓", "Second sample"))

    def __init__(
        self,
        explainer: StepExplainer,
        preview: CandidatePreview,
        sample: int,
        other_sample: int | None,
    ) -> None:
        super().__init__()
        self._explainer = explainer
        self._preview = preview
        self._sample = sample
        self._other_sample = other_sample
        self._neighborhood: SampleNeighborhood | None = None

    def show_page(self) -> None:
        sample = self._sample

        def compute_neighborhood(job: BackgroundJob) -> None:
            on_progress = partial(job.report_progress, job.activity)
            neighborhood = self._explainer.compute_neighborhood(self._preview, sample, on_progress)
            listing = list_distances(self._explainer, neighborhood)._replace(caption=[])
            job.post_result(self._show_pair, neighborhood, listing)

        self._neighborhood = None
        self.text_panel.show_placeholder("…")
        self.listing_panel.show_placeholder("…")
        self.worker.start_job("measuring distances", compute_neighborhood)

    def _show_pair(self, neighborhood: SampleNeighborhood, listing: PanelListing) -> None:
        is_new_sample = neighborhood is not self._neighborhood
        self._neighborhood = neighborhood
        if self._other_sample is None or (is_new_sample and self._other_sample == self._sample):
            self._other_sample = listing.keys[1]
        blocks = describe_pair(self._explainer, neighborhood, self._other_sample)
        self.show_report(PanelReport(blocks, listing), self._other_sample)

    def on_table_panel_cursor_moved(self, event: TablePanel.CursorMoved) -> None:
        if self._neighborhood and event.key == event.panel.cursor_key:
            self._other_sample = event.key
            self._show_pair(self._neighborhood, event.panel.listing)

    def action_step_sample(self, offset: int) -> None:
        self._sample = (self._sample + offset) % self._explainer.table.n_samples
        self.show_page()


class ChallengerDialog(ReportDialog[None]):
    """The winner of `frame` against `feature`, or against the next best if that is the winner."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("w", "close"),
        Binding("right", "step_challenger(1)"),
        Binding("left", "step_challenger(-1)"),
    ]
    HEADING = "Winner against challenger"
    KEY_HINTS = (KeyHint("←→", "Challenger", "step_challenger(1)"), KeyHint("↑↓", "Samples"))

    def __init__(self, history: SearchHistory, frame: TimelineFrame, feature: int) -> None:
        super().__init__()
        assert frame.scored_step is not None
        self._history = history
        self._frame = frame
        self._winner = frame.scored_step.feature
        # The session's explainer belongs to the panels' worker, and is not thread-safe.
        self._explainer = StepExplainer(history.search)
        self._challengers = [
            key for key in list_candidates(history, frame).keys if key != self._winner
        ]
        self._index = self._challengers.index(feature) if feature in self._challengers else 0

    def show_page(self) -> None:
        features = (self._winner, self._challengers[self._index])
        previews = [self._history.make_preview(self._frame, feature) for feature in features]

        def make_report(job: BackgroundJob) -> PanelReport:
            pair = [
                self._explainer.explain_candidate(item, job.report_progress) for item in previews
            ]
            return compare_candidates(self._history, self._explainer, *pair)

        self.compute_report("counting granules", make_report)

    def action_step_challenger(self, offset: int) -> None:
        self._index = (self._index + offset) % len(self._challengers)
        self.show_page()


class FeatureDialog(ReportDialog[int]):
    """`feature` in each step of `history`. Its result is the position of the step to go to."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("h", "close")]
    HEADING = "One feature through the search"
    KEY_HINTS = (KeyHint("↑↓", "Choose"), KeyHint("Enter", "Go to the step"))

    def __init__(self, history: SearchHistory, feature: int) -> None:
        super().__init__()
        self._history = history
        self._feature = feature

    def show_page(self) -> None:
        self.show_report(trace_feature(self._history, self._feature))

    def on_table_panel_row_opened(self, event: TablePanel.RowOpened) -> None:
        self.dismiss(event.key)
