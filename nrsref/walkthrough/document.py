"""A whole search as one document."""

from collections.abc import Iterator, Sequence
from dataclasses import KW_ONLY, dataclass
from itertools import batched

from nrsref.progress import ActivityCallback
from nrsref.rendering import Block, Heading, Paragraph, Span, VerbatimBlock, make_paragraph
from nrsref.scorer import Subset
from nrsref.search import Screening, Step
from nrsref.walkthrough.descriptions import (
    describe_frame,
    describe_settings,
    describe_subset_score,
    format_frame_title,
    make_check_table,
)
from nrsref.walkthrough.explainer import CandidateDetails, StepExplainer
from nrsref.walkthrough.glossary import GLOSSARY, describe_symbols
from nrsref.walkthrough.history import (
    NO_FEATURE,
    FrameAnnotation,
    SearchHistory,
    TimelineFrame,
    make_subset_frame,
)
from nrsref.walkthrough.notation import MAX_SMALL_TABLE_SAMPLES
from nrsref.walkthrough.panels.approximations import list_approximations
from nrsref.walkthrough.panels.candidates import list_candidates
from nrsref.walkthrough.panels.challenger import compare_candidates
from nrsref.walkthrough.panels.curve import make_curve_figure
from nrsref.walkthrough.panels.data import describe_columns, list_values
from nrsref.walkthrough.panels.distances import list_distances
from nrsref.walkthrough.panels.feature import trace_feature
from nrsref.walkthrough.panels.formula import (
    make_calculation_blocks,
    make_equation_blocks,
    make_prefilter_blocks,
    make_term_blocks,
)
from nrsref.walkthrough.panels.granules import (
    IMPURITY_ORDER,
    TABLE_ORDER,
    SampleFilter,
    list_granules,
)
from nrsref.walkthrough.panels.listing import PanelListing, PanelReport
from nrsref.walkthrough.panels.matrix import make_adjacency_plot
from nrsref.walkthrough.panels.pair import describe_pair
from nrsref.walkthrough.panels.scatter import ScatterPlot, choose_axes
from nrsref.walkthrough.panels.scatter_figure import make_scatter_figure

DEFAULT_MAX_ROWS = 8
_PLOT_WIDTH = 72
_PLOT_HEIGHT = 18
_DISPLAYED_FEATURE_COUNT = 3
_RADIUS_TERM = "radius, δ"
_INTRODUCED_TERMS = (
    "feature, attribute",
    "class, decision",
    _RADIUS_TERM,
    "granule, N(x)",
    "lower approximation",
    "upper approximation",
    "positive region, POS",
    "boundary, BND",
    "dependency degree, γ",
    "significance",
    "reduct",
    "core",
)


@dataclass(frozen=True)
class WalkthroughDocument:
    """The content of `nrsref explain`.

    Attributes
    ----------
    history : SearchHistory
    explainer : StepExplainer
    source_name : str
        The table's name, for the title.
    commands : sequence of str
        The shell commands that repeat the search.
    max_rows : int, optional
        The limit on each listing, or 0 for none. The default is `DEFAULT_MAX_ROWS`, or
        `MAX_SMALL_TABLE_SAMPLES` on a small table.
    sample : int, optional
        The sample whose term and distances each step displays.
    compared_features : sequence of int
        The candidates to compare with each winner, and to follow through the search.
    other_sample : int, optional
        The sample whose distance from `sample` each step derives.
    subsets : sequence of tuple of int
        Further subsets to display, each in a section of its own.
    extra_reports : sequence of (str, PanelReport)
        Sections that follow the result, with their titles.
    is_lecture : bool
        Whether a question precedes each step.
    has_plots : bool
        Whether to draw the scatter plot, the matrix and the curve.
    progress : callable, optional
    """

    history: SearchHistory
    explainer: StepExplainer
    source_name: str
    commands: Sequence[str] = ()
    _: KW_ONLY
    max_rows: int | None = None
    sample: int | None = None
    compared_features: Sequence[int] = ()
    other_sample: int | None = None
    subsets: Sequence[Subset] = ()
    extra_reports: Sequence[tuple[str, PanelReport]] = ()
    is_lecture: bool = False
    has_plots: bool = False
    progress: ActivityCallback | None = None

    def iter_blocks(self) -> Iterator[Block]:
        """Yield the introduction, one section for each frame, and the commands."""
        yield from self._iter_introduction()
        yield from self._iter_data()
        previous_position = None
        for frame in self.history.frames:
            if self.is_lecture and frame.kind == "step" and frame.position != previous_position:
                yield from self._iter_question(frame)
            yield Heading(format_frame_title(self.history, frame), 2)
            yield make_paragraph(describe_frame(self.history, frame))
            if frame.annotation:
                is_new_event = frame.position != previous_position
                yield from self._iter_annotated_frame(frame, frame.annotation, is_new_event)
            else:
                yield from self._iter_frame(frame)
            previous_position = frame.position
        for feature in self.compared_features:
            title = f"{self.explainer.table.names[feature]} through the search"
            yield from self._iter_report(title, trace_feature(self.history, feature), 2)
        for subset in self.subsets:
            yield from self._iter_subset(make_subset_frame(subset))
        for title, report in self.extra_reports:
            yield from self._iter_report(title, report, 2, is_complete=True)
        if self.commands:
            yield Heading("To repeat this run", 2)
            yield VerbatimBlock([[Span(command)] for command in self.commands])

    def _iter_introduction(self) -> Iterator[Block]:
        method = self.history.search.method
        yield Heading(f"{method.name} on {self.source_name}", 1)
        yield make_paragraph(describe_settings(self.history.search))
        if method.paper:
            yield make_paragraph(f"From {method.paper}.")
        yield Paragraph([Span("Classes: "), *self.explainer.notation.format_legend()])
        terms = [
            term for term in _INTRODUCED_TERMS if self.explainer.is_ball or term != _RADIUS_TERM
        ]
        for term in terms:
            yield Paragraph([Span(f"{term}: ", "strong"), Span(GLOSSARY[term])])
        yield from make_equation_blocks(method)
        if symbol_definitions := describe_symbols(method.measure):
            yield make_paragraph(symbol_definitions)

    def _iter_data(self) -> Iterator[Block]:
        """Yield what was read, and the values of the selected features or of the first ones."""
        yield from self._iter_report("The data", describe_columns(self.explainer), 2)
        features = list(range(self.explainer.table.n_features))
        if self.max_rows != 0 and not self.explainer.notation.is_small:
            selected = () if self.is_lecture else self.history.selected
            features = list(selected or features)[:_DISPLAYED_FEATURE_COUNT]
        for group in batched(features, _DISPLAYED_FEATURE_COUNT, strict=False):
            yield from self._iter_listing("Values", list_values(self.explainer, group))

    def _iter_question(self, frame: TimelineFrame) -> Iterator[Block]:
        history = self.history.hide_steps(frame.position - 1)
        guess_frame = history.frames[-1]
        yield Heading(f"Question {frame.step_number}", 2)
        yield make_paragraph(describe_frame(history, guess_frame))
        yield from self._iter_listing("Candidates", list_candidates(history, guess_frame))

    def _iter_subset(self, frame: TimelineFrame) -> Iterator[Block]:
        details = self._explain_candidate(frame, NO_FEATURE)
        yield Heading(format_frame_title(self.history, frame), 2)
        summary = describe_subset_score(self.explainer, details)
        yield make_paragraph(f"{describe_frame(self.history, frame)} {summary}")
        yield from self._iter_details(details)

    def _iter_frame(self, frame: TimelineFrame) -> Iterator[Block]:
        if isinstance(frame.event, Screening):
            yield from self._iter_screening(frame, frame.event)
        elif frame.scored_step:
            yield from self._iter_step(frame, frame.scored_step)
        elif frame.kind == "result":
            yield from self._iter_listing("Features", list_candidates(self.history, frame))
            if self.has_plots:
                yield make_curve_figure(self.history, _PLOT_WIDTH, _PLOT_HEIGHT)
        elif frame.kind in ("start", "prune"):
            yield from self._iter_calculation(frame, frame.feature)

    def _iter_screening(self, frame: TimelineFrame, screening: Screening) -> Iterator[Block]:
        listing = list_candidates(self.history, frame)
        yield from self._iter_listing("Features", listing)
        requested = [feature for feature in self.compared_features if feature in listing.keys]
        for feature in dict.fromkeys([*listing.keys[:1], *requested]):
            yield from make_prefilter_blocks(self.explainer.table, screening, feature)

    def _iter_step(self, frame: TimelineFrame, step: Step) -> Iterator[Block]:
        """Yield the candidates of `step`, the details of its winner, and the compared features."""
        yield from self._iter_listing("Candidates", list_candidates(self.history, frame))
        if frame.kind == "step":
            yield from self._iter_details(self._explain_candidate(frame, frame.feature))
        else:
            yield from self._iter_calculation(frame, frame.feature)
        yield from self._iter_challengers(frame, step)

    def _iter_challengers(self, frame: TimelineFrame, step: Step) -> Iterator[Block]:
        for feature in self.compared_features:
            if feature in step.features and feature != step.feature:
                pair = (self._explain_candidate(frame, item) for item in (step.feature, feature))
                report = compare_candidates(self.history, self.explainer, *pair)
                yield from self._iter_report(
                    f"Why not {self.explainer.table.names[feature]}?", report, 3
                )
                yield from self._iter_calculation(frame, feature)

    def _iter_details(self, details: CandidateDetails) -> Iterator[Block]:
        panels = ["granules", "classes", "formula"]
        if self.sample is None:
            sample = int(details.counts_after.impurities.argmax())
        else:
            sample = self.sample
            panels.append("sample")
        for panel in [*panels, "scatter", "regions", "matrix"]:
            yield from self._iter_panel(panel, details, sample)

    def _iter_annotated_frame(
        self, frame: TimelineFrame, annotation: FrameAnnotation, is_new_event: bool
    ) -> Iterator[Block]:
        if annotation.checks:
            yield make_check_table(annotation)
        if frame.scored_step and is_new_event:
            yield from self._iter_listing("Candidates", list_candidates(self.history, frame))
        sample = annotation.sample if self.sample is None else self.sample
        details = self._explain_candidate(frame, frame.feature)
        panel = "regions" if annotation.shows_regions else annotation.panel
        yield from self._iter_panel(panel, details, sample)
        if frame.scored_step and is_new_event:
            yield from self._iter_challengers(frame, frame.scored_step)

    def _explain_candidate(self, frame: TimelineFrame, feature: int) -> CandidateDetails:
        preview = self.history.make_preview(frame, feature)
        return self.explainer.explain_candidate(preview, self.progress)

    def _iter_calculation(self, frame: TimelineFrame, feature: int) -> Iterator[Block]:
        yield from make_calculation_blocks(self.explainer, self._explain_candidate(frame, feature))

    def _iter_panel(self, panel: str, details: CandidateDetails, sample: int) -> Iterator[Block]:
        explainer = self.explainer
        match panel:
            case "granules":
                order = TABLE_ORDER if explainer.notation.is_small else IMPURITY_ORDER
                listing = list_granules(explainer, details, SampleFilter(order))
                yield from self._iter_listing("Granules", listing)
            case "classes":
                listing = list_approximations(explainer, details)
                yield from self._iter_listing("Approximations", listing)
            case "sample":
                neighborhood = explainer.compute_neighborhood(details.preview, sample)
                yield from self._iter_listing("Distances", list_distances(explainer, neighborhood))
                other_sample = self.other_sample
                if other_sample is None:
                    other_sample = int(neighborhood.sorted_samples[1])
                yield from describe_pair(explainer, neighborhood, other_sample)
            case "formula":
                yield Heading("Formula", 3)
                yield from make_calculation_blocks(explainer, details)
                yield from make_term_blocks(explainer, details, sample)
            case _ if self.has_plots:
                yield self._draw_plot(panel, details, sample)

    def _iter_report(
        self, title: str, report: PanelReport, level: int, *, is_complete: bool = False
    ) -> Iterator[Block]:
        yield Heading(title, level)
        yield from report.blocks
        if report.listing:
            yield from self._iter_rows(report.listing, 0 if is_complete else self.max_rows)

    def _iter_listing(self, title: str, listing: PanelListing) -> Iterator[Block]:
        return self._iter_report(title, PanelReport([], listing), 3)

    def _iter_rows(self, listing: PanelListing, max_rows: int | None) -> Iterator[Block]:
        """Yield the rows of `listing` around its initial row, up to `max_rows`."""
        table = listing.table
        if max_rows is None:
            is_small = self.explainer.notation.is_small
            max_rows = MAX_SMALL_TABLE_SAMPLES if is_small else DEFAULT_MAX_ROWS
        row_count = min(table.row_count, max_rows or table.row_count)
        centered_start = listing.initial_row - (row_count - 1) // 2
        start = max(min(centered_start, table.row_count - row_count), 0)

        yield from map(Paragraph, listing.caption)
        yield table._replace(row_count=row_count, get_row=lambda row: table.get_row(start + row))
        if row_count < table.row_count:
            note = f"Rows {start + 1:,} to {start + row_count:,} of {table.row_count:,} are shown."
            yield make_paragraph(note, "faint")

    def _draw_plot(self, panel: str, details: CandidateDetails, sample: int) -> Block:
        explainer = self.explainer
        preview = details.preview
        if panel == "curve":
            return make_curve_figure(self.history, _PLOT_WIDTH, _PLOT_HEIGHT)
        if panel == "matrix":
            return VerbatimBlock(
                make_adjacency_plot(explainer, preview).draw(_PLOT_WIDTH, _PLOT_HEIGHT)
            )
        plot = ScatterPlot(
            explainer,
            explainer.compute_neighborhood(preview, sample),
            *choose_axes(explainer, preview),
            details.positive_region if panel == "regions" else None,
        )
        return make_scatter_figure(plot, _PLOT_WIDTH, _PLOT_HEIGHT)
