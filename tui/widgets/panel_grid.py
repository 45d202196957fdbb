"""The panels of one frame, synchronized with the selected candidate and sample."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache, partial
from typing import Any

from textual.app import ComposeResult
from textual.containers import Container
from textual.message import Message

from nrsref.errors import InputError
from nrsref.messages import to_command_line
from nrsref.rendering import Span
from nrsref.walkthrough.descriptions import describe_candidate_rank
from nrsref.walkthrough.explainer import CandidateDetails
from nrsref.walkthrough.history import NO_FEATURE, CandidatePreview, TimelineFrame
from nrsref.walkthrough.panels.approximations import list_approximations
from nrsref.walkthrough.panels.candidates import describe_unlisted_matches, list_candidates
from nrsref.walkthrough.panels.curve import draw_curve
from nrsref.walkthrough.panels.distances import list_distances
from nrsref.walkthrough.panels.formula import make_formula_blocks
from nrsref.walkthrough.panels.granules import REGIONS, SAMPLE_ORDERS, SampleFilter, list_granules
from nrsref.walkthrough.panels.listing import PanelListing
from nrsref.walkthrough.panels.matrix import AdjacencyPlot, make_adjacency_plot
from nrsref.walkthrough.panels.scatter import ScatterPlot, choose_axes
from nrsref.walkthrough.source import SearchState
from nrsref_tui.keys import PANELS, TAB_NUMBERS
from nrsref_tui.widgets.panels import BasePanel, TablePanel, TextPanel
from nrsref_tui.workers import BackgroundJob, ExclusiveWorker

_PENDING_PLACEHOLDER = "…"
_CANCELLED_PLACEHOLDER = "Cancelled. Move the cursor in Candidates to try again."


class PanelGrid(Container):
    """Displays all panels if `is_large`, and otherwise the candidates beside the active tab."""

    class TabChanged(Message):
        """`active_tab` has a new value."""

    class CursorChanged(Message):
        """`details` or `sample` has a new value."""

    class GuessMade(Message):
        """The user pressed Enter on a candidate of a guess frame."""

    def __init__(self, state: SearchState) -> None:
        super().__init__()
        self.candidates_panel = TablePanel("candidates", note_height=2)
        self._granules_panel = TablePanel("granules")
        self._sample_panel = TablePanel("sample")
        self._classes_panel = TablePanel("classes")
        self._formula_panel = TextPanel("formula")
        self._scatter_panel = TextPanel("scatter")
        self._curve_panel = TextPanel("curve")
        self._matrix_panel = TextPanel("matrix")
        # The order in which the panels fill the cells of the grid in app.tcss.
        panels = (
            self.candidates_panel,
            self._granules_panel,
            self._scatter_panel,
            self._formula_panel,
            self._sample_panel,
            self._matrix_panel,
            self._curve_panel,
            self._classes_panel,
        )
        self.panels: dict[str, BasePanel] = {str(panel.id): panel for panel in panels}

        self.panels_by_worker: dict[ExclusiveWorker, Sequence[BasePanel]] = {}
        self._candidate_worker = self._add_worker(
            self._granules_panel, self._classes_panel, self._formula_panel
        )
        self._sample_worker = self._add_worker(
            self._sample_panel, self._scatter_panel, self._matrix_panel
        )

        self.is_large = False
        self.active_tab = "granules"
        self.zoomed_name: str | None = None

        self._state = state
        self._frame = state.history.frames[0]
        self._preview = state.history.make_preview(self._frame, NO_FEATURE)
        self.name_filter = ""
        self._sample = 0
        self._sample_filter = SampleFilter()
        self._pinned_features: dict[str, int | None] = {"x": None, "y": None}
        self._details: CandidateDetails | None = None
        self._scatter_plot: ScatterPlot | None = None
        self._shows_regions = False
        # The matrix does not depend on the sample, so it is reused when only the sample changes.
        self._get_adjacency_plot = lru_cache(maxsize=1)(make_adjacency_plot)

    def _add_worker(self, *panels: BasePanel) -> ExclusiveWorker:
        """Return a new worker for the content of `panels`, which also display its errors."""

        def show_error(error: InputError) -> None:
            self._show_placeholder(worker, to_command_line(error))

        worker = ExclusiveWorker(self, show_error)
        self.panels_by_worker[worker] = panels
        return worker

    def compose(self) -> ComposeResult:
        yield from self.panels.values()

    @property
    def details(self) -> CandidateDetails | None:
        """What the panels display for the previewed candidate, once it has been computed."""
        return self._details

    @property
    def sample(self) -> int:
        """The index of the selected sample."""
        return self._sample

    @property
    def preview(self) -> CandidatePreview:
        """The change that the candidate under the cursor makes."""
        return self._preview

    @property
    def other_sample(self) -> int | None:
        """The sample under the cursor of the Sample panel, if that panel is current."""
        return None if self._sample_panel.placeholder else self._sample_panel.cursor_key

    def on_unmount(self) -> None:
        self.cancel_jobs()

    # Layout

    @property
    def primary_panel(self) -> BasePanel:
        """The panel that has the focus by default: the zoomed one, or else the candidates."""
        return self.panels[self.zoomed_name or "candidates"]

    def arrange_panels(self) -> None:
        """Apply `is_large`, `active_tab` and `zoomed_name`, and keep a visible panel focused."""
        is_grid = self.is_large and not self.zoomed_name
        self.set_class(is_grid, "grid")
        self.set_class(bool(self.zoomed_name), "zoomed")
        visible_names = [self.zoomed_name] if self.zoomed_name else ["candidates", self.active_tab]
        for name, panel in self.panels.items():
            panel.display = is_grid or name in visible_names
            prefix = f"{TAB_NUMBERS[name]} " if is_grid and name in TAB_NUMBERS else ""
            panel.border_title = prefix + PANELS[name].title

        focused = self.screen.focused
        if focused is None:
            self.primary_panel.focus()
        elif not focused.display:
            self.panels[self.zoomed_name or self.active_tab].focus()

    def activate_tab(self, name: str, *, should_focus: bool = False) -> None:
        """Make the panel `name` visible. It replaces a zoomed panel."""
        if name != self.active_tab or self.zoomed_name:
            self.active_tab = name
            if self.zoomed_name:
                self.zoomed_name = name
            self.arrange_panels()
            self.post_message(self.TabChanged())
        if should_focus:
            self.panels[name].focus()

    def toggle_zoom(self) -> None:
        """Maximize the focused panel, or restore the layout."""
        focused = self.screen.focused
        if self.zoomed_name:
            self.zoomed_name = None
        elif isinstance(focused, BasePanel):
            self.zoomed_name = focused.id
        else:
            self.zoomed_name = self.active_tab
        self.arrange_panels()

    # The frame and its candidates

    def show_frame(self, state: SearchState, frame: TimelineFrame) -> None:
        """Display `frame` of `state`, with the cursor on the frame's feature."""
        # An option such as missing="drop" changes the rows, which invalidates the sample index.
        if state.explainer.table is not self._state.explainer.table:
            self._sample = 0
            self._sample_filter = SampleFilter()
        cursor_feature = (
            self.candidates_panel.cursor_key if frame.kind == "subset" else frame.feature
        )
        self._state = state
        self._frame = frame
        if frame.annotation:
            self._sample = frame.annotation.sample
            self._sample_filter = SampleFilter()
            self.name_filter = ""
            self._shows_regions = frame.annotation.shows_regions
            self.activate_tab(frame.annotation.panel)
            self.primary_panel.focus()
        self._show_candidates(cursor_feature)

    def update_history(self, state: SearchState) -> None:
        """Update what depends on later events of `state`, without changing the frame."""
        self._state = state
        self.set_class(state.history.has_terms, "with-terms")
        subset_score = None
        if self._frame.kind == "subset" and self._details:
            subset_score = self._details.score_after
        self._curve_panel.show_drawing(
            partial(draw_curve, state.history, self._preview, subset_score=subset_score)
        )

    def set_name_filter(self, text: str) -> None:
        """List only the candidates whose names contain `text`."""
        self.name_filter = text
        self._show_candidates(None)

    def clear_name_filter(self) -> None:
        """List all candidates, and keep the cursor on the previewed one."""
        self.name_filter = ""
        self._show_candidates(self._preview.feature)

    def _show_candidates(self, cursor_feature: int | None) -> None:
        listing = list_candidates(self._state.history, self._frame, self.name_filter)
        self.candidates_panel.show_listing(listing, cursor_feature)
        feature = self.candidates_panel.cursor_key
        self._preview_candidate(self._frame.feature if feature is None else feature)

    def _preview_candidate(self, feature: int) -> None:
        history = self._state.history
        explainer = self._state.explainer
        sample_filter = self._sample_filter
        step = self._frame.scored_step
        preview = history.make_preview(self._frame, feature)

        self._preview = preview
        self._details = None
        note = describe_candidate_rank(history, step, feature).line if step else []
        if self.name_filter:
            listed_features = self.candidates_panel.listing.keys
            sentences = describe_unlisted_matches(
                history, self._frame, self.name_filter, listed_features
            )
            note = [*note, Span(" ")] if listed_features and note else []
            if sentences or not listed_features:
                note.append(Span(" ".join(sentences) or "No column has such a name.", "accent"))
        self.candidates_panel.show_note(note)
        self.update_history(self._state)

        def compute_details(job: BackgroundJob) -> None:
            details = explainer.explain_candidate(preview, job.report_progress)
            granules = list_granules(explainer, details, sample_filter)
            approximations = list_approximations(explainer, details)
            job.post_result(self._show_details, details, sample_filter, granules, approximations)

        self._clear_panels(self._candidate_worker, *self.panels_by_worker[self._candidate_worker])
        self._clear_panels(self._sample_worker, self._matrix_panel)
        self._candidate_worker.start_job("counting granules", compute_details)
        self._select_sample(self._sample)

    def _show_details(
        self,
        details: CandidateDetails,
        sample_filter: SampleFilter,
        granules: PanelListing,
        approximations: PanelListing,
    ) -> None:
        # End the job now, so that a progress placeholder cannot cover its result.
        self._candidate_worker.cancel_job()
        self._details = details
        explainer = self._state.explainer
        if sample_filter != self._sample_filter:
            granules = list_granules(explainer, details, self._sample_filter)
        self._granules_panel.show_listing(granules, self._sample)
        self._classes_panel.show_listing(approximations, self._classes_panel.cursor_key)
        self._formula_panel.show_blocks(make_formula_blocks(explainer, details, self._sample))
        self._show_scatter_plot()
        if self._frame.kind == "subset":
            self.update_history(self._state)
        self.post_message(self.CursorChanged())

    # The selected sample

    def step_sample(self, offset: int) -> None:
        """Select the sample `offset` rows away in the list of granules, wrapping around."""
        samples = self._granules_panel.listing.keys
        if not self._details or self._sample not in samples:
            samples = range(self._state.explainer.table.n_samples)
        index = (samples.index(self._sample) + offset) % len(samples)
        self._select_sample(samples[index])

    def cycle_filter(self, field: str) -> None:
        """Advance the `field` of the `SampleFilter` to its next value."""
        class_indices = (None, *range(len(self._state.explainer.table.class_names)))
        values_by_field: dict[str, Sequence[Any]] = {
            "order": SAMPLE_ORDERS,
            "region": (None, *REGIONS),
            "class_index": class_indices,
            "target_class": class_indices,
        }
        values = values_by_field[field]
        index = (values.index(getattr(self._sample_filter, field)) + 1) % len(values)
        self._set_sample_filter(self._sample_filter._replace(**{field: values[index]}))

    def toggle_pin(self, axis: str) -> None:
        """Pin the previewed candidate to the scatter plot's `axis` ("x" or "y"), or unpin it."""
        feature = self._preview.feature
        should_unpin = feature in (self._pinned_features[axis], NO_FEATURE)
        self._pinned_features[axis] = None if should_unpin else feature
        self.activate_tab("scatter")
        self._select_sample(self._sample)

    def toggle_regions(self) -> None:
        """Color the scatter plot by region, or by class again."""
        self._shows_regions = not self._shows_regions
        self.activate_tab("scatter")
        self._show_scatter_plot()

    def _set_sample_filter(self, sample_filter: SampleFilter) -> None:
        self._sample_filter = sample_filter
        self.activate_tab("granules")
        if self._details:
            listing = list_granules(self._state.explainer, self._details, sample_filter)
            self._granules_panel.show_listing(listing)
            sample = self._granules_panel.cursor_key
            self._select_sample(self._sample if sample is None else sample)

    def _select_sample(self, sample: int) -> None:
        explainer = self._state.explainer
        preview = self._preview
        x_feature = self._pinned_features["x"]
        y_feature = self._pinned_features["y"]

        self._sample = sample
        self._scatter_plot = None
        self._clear_panels(self._sample_worker, self._sample_panel, self._scatter_panel)
        if self._details:
            self._granules_panel.show_listing(self._granules_panel.listing, sample)
            self._formula_panel.show_blocks(make_formula_blocks(explainer, self._details, sample))

        def compute_neighborhood(job: BackgroundJob) -> None:
            on_progress = partial(job.report_progress, job.activity)
            neighborhood = explainer.compute_neighborhood(preview, sample, on_progress)
            axes = choose_axes(explainer, preview, x_feature, y_feature)
            job.post_result(
                self._show_neighborhood,
                list_distances(explainer, neighborhood),
                ScatterPlot(explainer, neighborhood, *axes),
                self._get_adjacency_plot(explainer, preview),
            )

        self._sample_worker.start_job("measuring distances", compute_neighborhood)

    def _show_neighborhood(
        self, distances: PanelListing, scatter_plot: ScatterPlot, adjacency_plot: AdjacencyPlot
    ) -> None:
        self._sample_worker.cancel_job()
        self._scatter_plot = scatter_plot
        self._sample_panel.show_listing(distances)
        self._show_scatter_plot()
        self._matrix_panel.show_drawing(adjacency_plot.draw)
        self.post_message(self.CursorChanged())

    def _show_scatter_plot(self) -> None:
        """Draw the plot, once both workers have delivered what it needs."""
        if self._scatter_plot is None or (self._shows_regions and self._details is None):
            return
        region = self._details.positive_region if self._shows_regions and self._details else None
        self._scatter_plot = replace(self._scatter_plot, positive_region=region)
        self._scatter_panel.show_drawing(self._scatter_plot.draw)

    def _clear_panels(self, worker: ExclusiveWorker, *panels: BasePanel) -> None:
        """Remove the content of `panels`, which `worker` computed for another cursor position."""
        for panel in panels:
            # Replacing the progress of a running job would only cost a repaint.
            if not (worker.is_running and panel.placeholder):
                panel.show_placeholder(_PENDING_PLACEHOLDER)

    # Messages from the panels

    def on_table_panel_cursor_moved(self, event: TablePanel.CursorMoved) -> None:
        # While a key is held, the cursor can move again before this message is handled.
        if event.key != event.panel.cursor_key:
            return
        if event.panel is self.candidates_panel:
            self._preview_candidate(event.key)
        elif event.panel is self._granules_panel:
            self._select_sample(event.key)

    def on_table_panel_row_opened(self, event: TablePanel.RowOpened) -> None:
        if event.panel in (self._granules_panel, self._sample_panel):
            self._select_sample(event.key)
            self.activate_tab("sample", should_focus=True)
            return
        if event.panel is self.candidates_panel and self._frame.kind == "guess":
            self.post_message(self.GuessMade())
            return
        if event.panel is self._classes_panel:
            self._set_sample_filter(SampleFilter(self._sample_filter.order, target_class=event.key))
        self.activate_tab("granules", should_focus=True)

    def on_text_panel_clicked(self, event: TextPanel.Clicked) -> None:
        panel = event.panel
        if panel is self._scatter_panel and self._scatter_plot and not panel.placeholder:
            width, height = panel.viewport_size
            sample = self._scatter_plot.find_nearest_sample(event.column, event.line, width, height)
            self._select_sample(sample)

    # Background jobs

    @property
    def is_busy(self) -> bool:
        return any(worker.is_running for worker in self.panels_by_worker)

    def show_progress(self) -> None:
        """Replace the stale content of each slow job's panels with its progress."""
        for worker in self.panels_by_worker:
            if job := worker.slow_job:
                self._show_placeholder(worker, f"{job.activity.capitalize()}… {job.fraction:.0%}")

    def cancel_jobs(self) -> None:
        """Cancel the running jobs, and say so in their panels."""
        for worker in self.panels_by_worker:
            if worker.is_running:
                worker.cancel_job()
                self._show_placeholder(worker, _CANCELLED_PLACEHOLDER)

    def _show_placeholder(self, worker: ExclusiveWorker, text: str) -> None:
        for panel in self.panels_by_worker[worker]:
            panel.show_placeholder(text)
