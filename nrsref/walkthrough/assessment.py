"""Whether a result is any good: other radii, other methods, reducts and held-out accuracy.

Each function runs searches of its own, so it may run beside the walkthrough's search.
"""

from collections import Counter, deque
from collections.abc import Callable, Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

from nrsref.api import prepare, select
from nrsref.decimals import format_shortest
from nrsref.errors import InputError
from nrsref.messages import to_command_line
from nrsref.methods import METHODS
from nrsref.progress import ActivityCallback
from nrsref.reducts import ReductList, is_reduct, list_reducts
from nrsref.rendering import Block, Span, TableCell, VerbatimBlock, make_paragraph, make_table
from nrsref.rendering.layout import layout_blocks
from nrsref.scorer import Subset
from nrsref.scores import is_better
from nrsref.selection import Search
from nrsref.text import format_count
from nrsref.walkthrough.history import SearchHistory
from nrsref.walkthrough.notation import format_fixed, join_abridged
from nrsref.walkthrough.panels.listing import PanelListing, PanelReport
from nrsref.walkthrough.panels.radius_map import RadiusMap
from nrsref.walkthrough.source import OptionMapping, SearchState, WalkthroughSource, merge_options

REDUCT_TIMEOUT_SECONDS = 20
_MAX_LISTED_NAMES = 12
_MAX_DOCUMENT_REDUCTS = 20
_DOCUMENT_WIDTH = 80

AssessmentTarget = OptionMapping | Subset
"""What a row or column leads to: the options of another run, or a subset to display."""


class AssessmentView(NamedTuple):
    """A finished or partial assessment.

    Attributes
    ----------
    report : PanelReport or RadiusMap
    targets : sequence
        An `AssessmentTarget` for each column of a map, or else for each row of the listing.
    """

    report: PanelReport | RadiusMap
    targets: Sequence[AssessmentTarget] = ()


Assessor = Callable[[WalkthroughSource, SearchState, ActivityCallback], Iterator[AssessmentView]]
"""Yields views of a finished search, each more complete than the last."""


def _make_note_view(text: str) -> AssessmentView:
    return AssessmentView(PanelReport([make_paragraph(text)]))


def _join_names(history: SearchHistory, features: Sequence[int]) -> str:
    names = [history.search.table.names[feature] for feature in features]
    return join_abridged(names, _MAX_LISTED_NAMES) or "none"


def _bind_run(progress: ActivityCallback, activity: str, fraction: float) -> ActivityCallback:
    """Return a callback that reports `activity` and `fraction`, whatever a single run reports."""
    return lambda *run_progress: progress(activity, fraction)


def assess_radii(
    source: WalkthroughSource, state: SearchState, progress: ActivityCallback
) -> Iterator[AssessmentView]:
    """Select at every radius of the method's tuning grid."""
    # nrsref.evaluation is imported only when needed, because it slows the start of a command.
    from nrsref.evaluation.grids import get_default_values

    search = state.history.search
    if "radius" not in search.method.granulation.options:
        yield _make_note_view(f"The {search.method.granulation.name} granules have no radius.")
        return
    grid = get_default_values("radius", search.method, search.parameters, search.table)
    radii = sorted({*grid, search.parameters.radius})
    targets = [{**state.options, "radius": radius} for radius in radii]
    selections: list[Subset] = []
    for options in targets:
        activity = f"radius {format_shortest(options['radius'])}"
        run_progress = _bind_run(progress, activity, len(selections) / len(radii))
        selections.append(select(source.table, progress=run_progress, **options).selected)
        radius_map = RadiusMap(
            state.history.notation, radii, tuple(selections), search.parameters.radius
        )
        yield AssessmentView(radius_map, targets)


def assess_methods(
    source: WalkthroughSource, state: SearchState, progress: ActivityCallback
) -> Iterator[AssessmentView]:
    """Select with every built-in method, under those requested options that it takes."""
    history = state.history
    rows: list[list[TableCell]] = []
    targets: list[AssessmentTarget] = []
    votes: Counter[int] = Counter()
    for index, name in enumerate(METHODS):
        options = {**state.options, "method": name}
        try:
            options = merge_options(state.options, {"method": name})
            run_progress = _bind_run(progress, name, index / len(METHODS))
            selected = select(source.table, progress=run_progress, **options).selected
        except InputError as error:
            rows.append([name, "–", "–", [Span(to_command_line(error), "faint")]])
        else:
            votes.update(selected)
            shared_count = len(set(selected).intersection(history.selected))
            rows.append(
                [name, str(len(selected)), str(shared_count), _join_names(history, selected)]
            )
        targets.append(options)

        leaders = ", ".join(
            f"{history.search.table.names[feature]} ({count})"
            for feature, count in votes.most_common(4)
        )
        summary = (
            f"This run: {_join_names(history, history.selected)}. "
            f"Most often selected: {leaders or 'none'}."
        )
        table = make_table(
            ["method", "size", "shared", "selection"], list(rows), left_aligned=(0, 3)
        )
        listing = PanelListing([], table, range(len(rows)))
        yield AssessmentView(PanelReport([make_paragraph(summary)], listing), tuple(targets))


def assess_reducts(
    source: WalkthroughSource, state: SearchState, progress: ActivityCallback
) -> Iterator[AssessmentView]:
    """Say whether the result is a reduct, and then list the core and the reducts."""
    history = state.history
    method = history.search.method
    if not method.measure.scores_subsets:
        yield _make_note_view(
            f"{method.name} ranks features and scores no subset, so it has no reducts."
        )
        return
    options = dict(state.options)
    if "radius" in method.granulation.options:
        options["radius"] = history.search.parameters.radius
    search = prepare(source.table, progress=progress, **options)
    verdict = _describe_verdict(search, history.selected)
    yield _make_note_view(verdict)

    reducts = list_reducts(search, timeout=REDUCT_TIMEOUT_SECONDS)
    blocks: list[Block] = [
        make_paragraph(verdict),
        make_paragraph(_describe_reducts(history, reducts)),
    ]
    rows: list[list[TableCell]] = [
        [str(len(reduct)), _join_names(history, reduct)] for reduct in reducts
    ]
    table = make_table(["size", "reduct"], rows, left_aligned=(1,))
    listing = PanelListing([], table, range(len(rows))) if rows else None
    yield AssessmentView(PanelReport(blocks, listing), reducts.reducts)


def _describe_verdict(search: Search, selected: Subset) -> str:
    answer = is_reduct(search, selected)
    if answer:
        return "The result is a reduct: it scores as well as all features, and no part of it does."
    score = search.score(selected)
    full_score = search.score(search.features)
    if score is None or full_score is None:
        return "The result is not a reduct, as it has no score."
    scores = f"It scores {format_fixed(score)}, and all features {format_fixed(full_score)}"
    if is_better(full_score, score, search.method.better):
        return f"The result is not a reduct. {scores}, which is better."
    if answer is None:
        return f"The result has too many parts to test whether it is a reduct. {scores}."
    parts = combinations(selected, len(selected) - 1) if selected else ()
    for part in parts:
        part_score = search.score(part)
        is_sufficient = part_score is not None and not is_better(
            full_score, part_score, search.method.better
        )
        if is_sufficient and set(search.included).issubset(part):
            (feature,) = set(selected).difference(part)
            name = search.table.names[feature]
            return f"The result is not a reduct, as {name} is redundant in it. {scores}."
    return f"The result is not a reduct under the method's definition. {scores}."


def _describe_reducts(history: SearchHistory, reducts: ReductList) -> str:
    if reducts.core is None:
        core = "The core is unknown."
    else:
        core = (
            f"The core: {_join_names(history, reducts.core)}."
            if reducts.core
            else "The core is empty."
        )
    count = f"{format_count(len(reducts), 'reduct')}{' in all' if reducts.complete else ' found'}."
    return " ".join([core, count, *map(to_command_line, reducts.notes)])


def assess_accuracy(
    source: WalkthroughSource, state: SearchState, progress: ActivityCallback
) -> Iterator[AssessmentView]:
    """Cross-validate the method, as `nrsref evaluate` does."""
    from nrsref.evaluation import evaluate

    result = evaluate(source.table, jobs=1, progress=progress, **state.options)
    classifiers = result.selected.scores.classifiers
    rows: list[list[TableCell]] = []
    for label, outcome in (
        ("selected", result.selected),
        ("all features", result.all_features),
        ("majority class", result.majority),
    ):
        accuracies = [
            outcome.scores.accuracy(classifier).mean for classifier in (*classifiers, None)
        ]
        rows.append([label, f"{outcome.size.mean:.1f}", *(f"{value:.1%}" for value in accuracies)])
    sentences = [
        f"Held-out accuracy over {len(result.selected.selections)} folds. Each fold selects its "
        "own features without its test samples, so this judges the method and its options, not one "
        "subset.",
        *map(to_command_line, result.notes),
    ]
    if state.history.overrides:
        sentences.append("The folds do not follow your own choices of winners.")
    table = make_table(["", "features", *classifiers, "mean"], rows)
    yield AssessmentView(
        PanelReport([make_paragraph(" ".join(sentences)), make_paragraph(""), table])
    )


ASSESSORS: dict[str, Assessor] = {
    "radii": assess_radii,
    "methods": assess_methods,
    "reducts": assess_reducts,
    "accuracy": assess_accuracy,
}
"""By the name of a page in the UI, which is also a value of `explain --assess`."""


def make_assessment_section(
    name: str, source: WalkthroughSource, state: SearchState, progress: ActivityCallback
) -> tuple[str, PanelReport]:
    """Run the assessor `name` to its end, and return a title and a report for a document."""
    (view,) = deque(ASSESSORS[name](source, state, progress), maxlen=1)
    report = view.report
    if isinstance(report, RadiusMap):
        blocks, listing = report.make_report(report.initial_column)
        assert listing is not None
        # The map's cells must stay aligned, in a proportional font too.
        lines = [*listing.caption, *layout_blocks([listing.table], _DOCUMENT_WIDTH)]
        report = PanelReport([*blocks, VerbatimBlock(lines)])
    elif report.listing and name == "reducts" and len(report.listing.keys) > _MAX_DOCUMENT_REDUCTS:
        table = report.listing.table._replace(row_count=_MAX_DOCUMENT_REDUCTS)
        note = make_paragraph(
            f"These are the first {_MAX_DOCUMENT_REDUCTS}; nrsref reducts lists all.", "faint"
        )
        report = PanelReport([*report.blocks, table, note])
    return f"Is it any good? {name.capitalize()}", report
