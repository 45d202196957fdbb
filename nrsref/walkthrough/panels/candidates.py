"""The Candidates panel: the features of one frame."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nrsref.rendering import BarCell, Span, TableCell, TableColumn, TextLine, measure_width
from nrsref.scores import TOLERANCE, Score
from nrsref.search import Pruning, Screening, Step, Stop, find_best_indices
from nrsref.walkthrough.descriptions import describe_feature_status
from nrsref.walkthrough.history import NO_FEATURE, SearchHistory, TimelineFrame
from nrsref.walkthrough.notation import format_fixed, format_tie_count
from nrsref.walkthrough.panels.data import format_value_range
from nrsref.walkthrough.panels.listing import ListingColumn, PanelListing, make_listing

_BAR_COLUMN = TableColumn("", 4, 24, drop_priority=1)
_MEASURED_NAME_COUNT = 200
_MAX_EXPLAINED_FEATURES = 4
_KEPT_MARK = Span("✓", "good")
_DROPPED_MARK = Span("✗", "bad")


class _FrameContent(NamedTuple):
    """The part of the listing that depends on the kind of frame."""

    caption: TextLine
    features: list[int]
    format_mark: Callable[[int], TableCell]
    value_columns: list[ListingColumn]


def list_candidates(history: SearchHistory, frame: TimelineFrame, query: str = "") -> PanelListing:
    """List the features of `frame`, best first. `query` keeps only the names that contain it."""
    caption, features, format_mark, value_columns = _make_content(history, frame)
    names = history.search.table.names
    if query:
        folded_query = query.casefold()
        listed_features = set(features) - {NO_FEATURE}
        matches = {index for index, name in enumerate(names) if folded_query in name.casefold()}
        features = [feature for feature in features if feature in matches]
        summary = f"“{query}” matches {len(features):,} of {len(listed_features):,}"
        caption = [Span(summary, "accent")]

    def format_name(feature: int) -> str:
        if feature != NO_FEATURE:
            return names[feature]
        return "(together)" if frame.subset else "(no feature)"

    measured_names = ["feature", *map(format_name, features[:_MEASURED_NAME_COUNT])]
    name_width = max(map(measure_width, measured_names))
    columns = [
        ListingColumn(TableColumn("", 1, 1), format_mark),
        ListingColumn(TableColumn("feature", min(name_width, 9), min(name_width, 40)), format_name),
        *value_columns,
    ]

    def abbreviate_name(feature: int, width: int) -> str:
        if feature == NO_FEATURE:
            return format_name(feature)
        return history.notation.abbreviate_name(feature, width)

    return make_listing([caption], columns, features)._replace(abbreviate_name=abbreviate_name)


def describe_unlisted_matches(
    history: SearchHistory, frame: TimelineFrame, query: str, listed_features: Sequence[int]
) -> list[str]:
    """Say why each column whose name contains `query` is not among `listed_features`."""
    table = history.search.table
    folded_query = query.casefold()
    listed = set(listed_features)
    features = [
        feature
        for feature, name in enumerate(table.names)
        if folded_query in name.casefold() and feature not in listed
    ]
    sentences = [
        describe_feature_status(history, frame, feature)
        for feature in features[:_MAX_EXPLAINED_FEATURES]
    ]
    if len(features) > _MAX_EXPLAINED_FEATURES:
        sentences.append(f"{len(features) - _MAX_EXPLAINED_FEATURES:,} more are not listed here.")
    excluded_columns = table.origin.excluded_columns if table.origin else {}
    return sentences + [
        f"{name} is set aside: {reason}."
        for name, reason in excluded_columns.items()
        if folded_query in name.casefold()
    ]


def _make_content(history: SearchHistory, frame: TimelineFrame) -> _FrameContent:
    if step := frame.scored_step:
        return _make_step_content(step, is_accepted=frame.kind == "step")
    if isinstance(frame.event, Screening):
        return _make_screening_content(frame.event)
    if frame.kind in ("start", "guess", "subset"):
        return _make_unscored_content(history, frame)
    if frame.kind == "prune":
        return _make_pruning_content(history, frame)
    return _make_selection_content(history, frame)


def _make_number_layout(
    title: str, values: NDArray[np.float64], short_title: str = "", decimal_places: int = 4
) -> TableColumn:
    """Return a column that is wide enough for any of `values`, without formatting them all."""
    numbers = values if len(values) else np.zeros(1)
    magnitudes = np.abs(numbers)
    tiny_numbers = numbers[(magnitudes > TOLERANCE) & (magnitudes < 10**-decimal_places)]
    widest_numbers = [numbers.min(), numbers.max(), tiny_numbers.min(initial=1)]
    width = max(len(format_fixed(number, decimal_places)) for number in widest_numbers)
    return TableColumn(title, width, width, is_right_aligned=True, short_title=short_title)


def _make_number_column(
    title: str, values: Mapping[int, Score], short_title: str, placeholder: str = ""
) -> ListingColumn:
    """Return a column of `values` by feature. Other features get `placeholder`."""

    def format_cell(feature: int) -> str:
        return format_fixed(values[feature]) if feature in values else placeholder

    numbers = np.array(list(values.values()), dtype=float)
    return ListingColumn(_make_number_layout(title, numbers, short_title), format_cell)


def _make_step_content(step: Step, is_accepted: bool) -> _FrameContent:
    """List the candidates of `step` with their scores, significances and terms."""
    scores = np.array(step.scores, dtype=float)
    features = np.array(step.features)
    best_indices = find_best_indices(scores, step.better)
    best_features = set(features[best_indices].tolist())
    sort_keys = -scores if step.better == "higher" else scores.copy()
    sort_keys[best_indices] = sort_keys.min()
    # Among equal scores, the winner comes first and the rest keep the table's order.
    order = np.lexsort((features != step.feature, sort_keys.round(12)))
    winner_mark = Span("★", "good") if is_accepted else _DROPPED_MARK

    def format_mark(feature: int) -> TableCell:
        if feature == step.feature:
            return [winner_mark]
        if feature in step.ties:
            return [Span("=", "good")]
        return [Span("☆" if feature in best_features else " ", "good")]

    outcome = "removed" if step.action == "remove" else "taken"
    legend = [f"{winner_mark.text} {outcome if is_accepted else 'refused'}"]
    if step.ties:
        legend.append("= tied")
    if step.feature not in best_features:
        legend.append("☆ best")
    caption = [Span("  ".join(legend), "faint"), Span(f"  {step.better} is better", "faint")]
    columns = _make_step_columns(step, scores, best_features)
    return _FrameContent(caption, features[order].tolist(), format_mark, columns)


def _make_step_columns(
    step: Step, scores: NDArray[np.float64], best_features: set[int]
) -> list[ListingColumn]:
    index_by_feature = {feature: index for index, feature in enumerate(step.features)}

    def make_column(
        title: str, values: NDArray[np.float64], short_title: str = "", decimal_places: int = 4
    ) -> ListingColumn:
        return ListingColumn(
            _make_number_layout(title, values, short_title, decimal_places),
            lambda feature: format_fixed(values[index_by_feature[feature]], decimal_places),
        )

    bar_values = scores
    is_removal = step.action == "remove"
    columns = [
        make_column("without" if is_removal else "score", scores, "w/o" if is_removal else "")
    ]
    if step.previous_score is not None:
        changes = scores - float(step.previous_score)
        bar_values = changes if step.better == "higher" else -changes
        # A member's significance is what the subset loses without it.
        columns.append(
            make_column("significance", -bar_values if is_removal else bar_values, "sig.")
        )
    for name, values in step.terms.items():
        term_values = np.array(values, dtype=float)
        columns.append(make_column(name, term_values, f"{name[:3]}.", decimal_places=3))

    max_magnitude = float(np.abs(bar_values).max())
    bar_scale = max_magnitude if max_magnitude > TOLERANCE else 1.0

    def format_bar(feature: int) -> BarCell:
        fraction = bar_values[index_by_feature[feature]] / bar_scale
        if fraction < 0:
            return BarCell(-fraction, "bad")
        return BarCell(fraction, "good" if feature in best_features else "accent")

    return [*columns, ListingColumn(_BAR_COLUMN, format_bar)]


def _make_screening_content(screening: Screening) -> _FrameContent:
    """List the tested features by their margin over the critical value, then the nominal ones."""
    statistics = dict(zip(screening.tested, screening.statistics, strict=True))
    critical_values = dict(zip(screening.tested, screening.critical_values, strict=True))
    kept_features = set(screening.kept)
    shortfalls = np.array(screening.critical_values) - np.array(screening.statistics)
    tested_features = np.array(screening.tested, dtype=int)[np.argsort(shortfalls, kind="stable")]

    def format_mark(feature: int) -> TableCell:
        return [_KEPT_MARK if feature in kept_features else _DROPPED_MARK]

    def format_bar(feature: int) -> TableCell:
        if feature not in statistics:
            return ""
        return BarCell(statistics[feature], "good" if feature in kept_features else "faint")

    columns = [
        _make_number_column("statistic", statistics, "stat.", placeholder="–"),
        _make_number_column("critical", critical_values, "crit.", placeholder="–"),
        ListingColumn(_BAR_COLUMN, format_bar),
    ]
    features = [*tested_features.tolist(), *sorted(kept_features - statistics.keys())]
    return _FrameContent([Span("✓ stays  ✗ dropped", "faint")], features, format_mark, columns)


def _make_unscored_content(history: SearchHistory, frame: TimelineFrame) -> _FrameContent:
    """List the features in the table's order, with their ranges or levels."""
    search = history.search
    selected = set(frame.subset)

    def format_values(feature: int) -> str:
        return "" if feature == NO_FEATURE else format_value_range(search.table, feature)

    features = list(frame.candidates or search.features)
    if frame.kind == "start" and (screening := search.screening):
        features = sorted([*screening.kept, *screening.dropped])
    captions = {
        "start": "Nothing is scored yet.",
        "guess": "The scores are hidden.",
        "subset": "✓ in your subset",
    }
    return _FrameContent(
        [Span(captions[frame.kind], "faint")],
        [NO_FEATURE, *features],
        lambda feature: [_KEPT_MARK] if feature in selected else " ",
        [ListingColumn(TableColumn("values", 12, 16), format_values)],
    )


def _make_pruning_content(history: SearchHistory, frame: TimelineFrame) -> _FrameContent:
    """List the subset of `frame`, with both scores of each feature that has been tried."""
    events = history.events[: frame.position]
    trials = {event.feature: event for event in events if isinstance(event, Pruning)}

    def format_mark(feature: int) -> TableCell:
        if feature not in trials:
            return " "
        return [_DROPPED_MARK if trials[feature].dropped else _KEPT_MARK]

    scores_with = {feature: trial.score for feature, trial in trials.items()}
    scores_without = {feature: trial.score_without for feature, trial in trials.items()}
    columns = [
        _make_number_column("with it", scores_with, "with"),
        _make_number_column("without", scores_without, "w/o"),
    ]
    caption = [Span("Last to first: ✓ stays  ✗ dropped", "faint")]
    return _FrameContent(caption, list(frame.subset), format_mark, columns)


def _make_selection_content(history: SearchHistory, frame: TimelineFrame) -> _FrameContent:
    """List the final score, then each step's winner with its score in that step."""
    steps = history.steps
    result = history.result if frame.kind == "result" else None
    final_score = frame.event.score if isinstance(frame.event, Stop) else None
    if result:
        final_score = result.score

    def format_mark(feature: int) -> TableCell:
        if feature == NO_FEATURE:
            return " "
        return [_KEPT_MARK if feature in frame.subset else _DROPPED_MARK]

    scores = {step.feature: step.score for step in steps}
    initial_features = [feature for feature in frame.subset if feature not in scores]
    features = [NO_FEATURE, *initial_features, *scores]
    if final_score is not None:
        scores[NO_FEATURE] = final_score
    columns = [_make_number_column("score after its step", scores, "score")]
    if result and result.prefix_accuracies:
        accuracies = {step.feature: result.prefix_accuracies[len(step.subset)] for step in steps}
        columns.append(_make_number_column("accuracy", accuracies, "acc."))
    if tie_counts := {step.feature: format_tie_count(step) for step in steps if step.ties}:
        width = max(map(len, tie_counts.values()))
        layout = TableColumn("equally good", width, width, drop_priority=1, short_title="tie")
        columns.append(ListingColumn(layout, lambda feature: tie_counts.get(feature, "")))
    caption = [Span("✓ selected  ✗ left out", "faint")]
    return _FrameContent(caption, features, format_mark, columns)
