"""Generated text that describes a search and each of its frames."""

import numpy as np

from nrsref.decimals import format_shortest
from nrsref.messages import to_command_line
from nrsref.methods import PREFILTERS, Granulation
from nrsref.methods.automatic import AutomaticOptions
from nrsref.rendering import (
    Block,
    Paragraph,
    Span,
    TableBlock,
    TableCell,
    make_paragraph,
    make_table,
)
from nrsref.scores import TOLERANCE, Score, compute_improvement, is_better, is_close, is_greater
from nrsref.search import STOP_REASONS, Pruning, Screening, Step, Stop, find_best_indices
from nrsref.search.guarded import MIN_GAIN, NOISE_GAIN
from nrsref.search.variants import BackwardSearch
from nrsref.selection import Result, Search
from nrsref.text import format_count
from nrsref.walkthrough.explainer import CandidateDetails, StepExplainer
from nrsref.walkthrough.history import (
    NO_FEATURE,
    CandidatePreview,
    FrameAnnotation,
    SearchHistory,
    TimelineFrame,
)
from nrsref.walkthrough.notation import format_fixed, join_abridged

_MAX_DOCUMENT_NAMES = 50
_MAX_NARRATION_NAMES = 8
_KEY_HINTS = {
    "guess": "Put the cursor on your guess, and press Enter to reveal the winner.",
    "subset": "b adds or removes the feature under the cursor. Esc returns to the search.",
    "result": "Is it any good? Press a.",
}


def describe_settings(search: Search) -> str:
    """Return the method, radius and metric of `search`, and each option that is not the default."""
    defaults = search.method.make_parameters()
    options = search.method.get_effective_options(search.parameters)
    parts = [search.method.name]
    if (radius := options.pop("radius", None)) is not None:
        parts.append(f"radius {format_shortest(radius)}")
    if metric := options.pop("metric", None):
        parts.append(metric if isinstance(metric, str) else f"p = {metric}")
    for name, value in options.items():
        if value != defaults.get_value(name):
            parts.append(_format_setting(name, value))
    return " · ".join(parts)


def _format_setting(name: str, value: object) -> str:
    label = name.replace("_", " ")
    if isinstance(value, bool):
        return label if value else f"no {label}"
    if isinstance(value, tuple):
        return f"{label} {', '.join(map(str, value))}"
    return f"{label} {value.name if isinstance(value, Granulation) else value}"


def describe_granulated_subset(explainer: StepExplainer, preview: CandidatePreview) -> str:
    """Return the name of the subset whose granules the panels display for `preview`."""
    text = explainer.notation.format_subset(preview.subset_after)
    if explainer.method.measure.scores_subsets or preview.feature == NO_FEATURE:
        return text
    return f"{text} alone"


def format_frame_title(history: SearchHistory, frame: TimelineFrame) -> str:
    """Return the heading of `frame`."""
    if frame.annotation:
        return frame.annotation.title
    names = history.search.table.names
    match frame.event:
        case Screening(filter=name):
            return f"{PREFILTERS[name].title} filter"
        case Step(action=action):
            verb = "remove " if action == "remove" else ""
            return f"Step {frame.step_number}: {verb}{names[frame.feature]}"
        case None if frame.kind == "guess":
            return f"Step {frame.step_number}"
        case Pruning(dropped=is_dropped):
            return f"Pruning: {'drop' if is_dropped else 'keep'} {names[frame.feature]}"
        case _:
            return frame.label


def describe_frame(
    history: SearchHistory, frame: TimelineFrame, max_names: int = _MAX_DOCUMENT_NAMES
) -> str:
    """Return the tutorial's text for `frame`, or else a description of its event.

    The result lists about `max_names` features at most.
    """
    if frame.annotation:
        return frame.annotation.text
    match frame.event:
        case Screening() as screening:
            return _describe_screening(history.search, screening)
        case Step() as step:
            return _describe_step(history, step)
        case Stop() as stop:
            return _describe_stop(history.search, stop)
        case Pruning() as trial:
            return _describe_pruning(history.search, trial)
    if frame.kind == "guess":
        if not frame.subset:
            return "Which feature comes first?"
        is_removal = set(frame.candidates) <= set(frame.subset)
        return (
            f"Which feature {'goes' if is_removal else 'comes'} next, with "
            f"{history.notation.format_subset(frame.subset)} selected?"
        )
    if frame.kind == "subset":
        names = [history.search.table.names[feature] for feature in frame.subset]
        return f"{join_abridged(names, max_names) or 'No feature'}."
    if frame.kind == "result" and history.result:
        return _describe_result(history, history.result, max_names)
    return _describe_start(history.search)


def make_check_table(annotation: FrameAnnotation) -> TableBlock:
    """Return each printed value of `annotation` beside the computed one."""
    rows: list[list[TableCell]] = []
    for check in annotation.checks:
        status = Span("✓ agrees", "good") if check.agrees else Span("✗ differs", "bad")
        rows.append([check.quantity, check.printed, check.computed, [status]])
    headers = ["value", "printed", "computed", "check"]
    return make_table(headers, rows, left_aligned=range(len(headers)))


def make_narration(
    explainer: StepExplainer,
    history: SearchHistory,
    frame: TimelineFrame,
    details: CandidateDetails | None = None,
    sample: int = 0,
) -> list[Block]:
    """Return the UI's text for `frame`: its title, description and key hint, then any checks.

    `details` and `sample` are what the panels display, which a tutorial's text must follow.
    """
    annotation = frame.annotation
    text = describe_frame(history, frame, _MAX_NARRATION_NAMES)
    hint = annotation.hint if annotation else _KEY_HINTS.get(frame.kind, "")
    role = ""
    if (
        details
        and annotation
        and (details.preview.feature, sample) != (frame.feature, annotation.sample)
    ):
        if annotation.describe_cursor:
            text = annotation.describe_cursor(details.preview.feature, sample, details.counts_after)
        else:
            role = "faint"
            hint = "The panels have moved on from this text. Esc brings them back."
    elif details and frame.kind == "subset":
        text += f" {describe_subset_score(explainer, details)}"
    elif frame.kind == "result" and not frame.subset:
        hint = "Press o to change the options."
    line = [Span(f"{format_frame_title(history, frame)}. ", "accent"), Span(text, role)]
    if hint:
        line.append(Span(f" {hint}", "good"))
    blocks: list[Block] = [Paragraph(line)]
    if annotation and annotation.checks:
        blocks.append(make_check_table(annotation))
    return blocks


def compute_rank(step: Step, feature: int) -> int:
    """Return 1 plus the number of candidates of `step` that score better than `feature`."""
    scores = np.array(step.scores, dtype=float)
    score = scores[step.features.index(feature)]
    is_ahead = scores > score if step.better == "higher" else scores < score
    is_tied = np.isclose(scores, score, rtol=TOLERANCE, atol=TOLERANCE)
    return 1 + int((is_ahead & ~is_tied).sum())


def describe_feature_status(history: SearchHistory, frame: TimelineFrame, feature: int) -> str:
    """Return a sentence on what has happened to `feature` before `frame`."""
    search = history.search
    name = search.table.names[feature]
    if feature in search.included:
        return f"{name} is included by request."
    if reason := search.table.excluded_features.get(feature):
        return f"{name} is set aside: {reason}."
    if feature in search.constant_features:
        return f"{name} is set aside, as every gap is 0."
    if search.screening and feature in search.screening.dropped:
        return f"{name} was dropped by the {PREFILTERS[search.screening.filter].title} filter."
    status = "is selected" if feature in frame.subset else "is not selected"
    steps = (
        event for event in history.events[: max(frame.position - 1, 0)] if isinstance(event, Step)
    )
    for number, step in enumerate(steps, 1):
        if step.feature == feature:
            status = f"was {'selected' if step.action == 'add' else 'removed'} in step {number}"
            if step.action == "add" and feature not in frame.subset:
                status += ", and left out afterwards"
    return f"{name} {status}."


def describe_subset_score(explainer: StepExplainer, details: CandidateDetails) -> str:
    """Return the score and the positive region of the subset that `details` displays."""
    counts = details.counts_after
    text = f"{counts.is_pure.sum():,} of {counts.sample_count:,} granules are pure"
    if details.score_after is None:
        return f"{text}."
    better = explainer.method.better
    return f"It scores {format_fixed(details.score_after)} ({better} is better), and {text}."


def describe_candidate_rank(history: SearchHistory, step: Step, feature: int) -> Paragraph:
    """Return the rank of `feature` in `step`, and how far it is behind the best candidate."""
    scores = np.array(step.scores, dtype=float)
    best_indices = find_best_indices(scores, step.better).tolist()
    best_features = [step.features[index] for index in best_indices]
    if best_features == [feature]:
        return make_paragraph(f"The best of {format_count(len(scores), 'candidate')}.", "good")
    if feature in best_features:
        uses_relevance = history.search.parameters.ties == "relevance"
        rule = "the best alone" if uses_relevance else "the first in the table"
        return make_paragraph(f"1 of {len(best_features):,} equally good: {rule} wins.", "good")

    leader = step.feature if step.feature in best_features else best_features[0]
    score = step.scores[step.features.index(feature)]
    deficit = compute_improvement(score, step.scores[step.features.index(leader)], step.better)
    rank = compute_rank(step, feature)
    leader_name = history.search.table.names[leader]
    return make_paragraph(
        f"No. {rank:,} of {len(scores):,}: {format_fixed(deficit)} behind {leader_name}."
    )


def _describe_start(search: Search) -> str:
    table = search.table
    method = search.method
    sentences = [
        f"{format_count(table.n_samples, 'sample')}, {format_count(table.n_features, 'feature')}, "
        f"{len(table.class_names)} classes. The granule of x holds "
        f"{method.granulation.description}. {method.name} scores {method.measure.description}: "
        f"{method.better} is better. {method.strategy.description}"
    ]
    if search.included:
        names = [table.names[feature] for feature in search.included]
        sentences.append(f"Included by request: {join_abridged(names, _MAX_NARRATION_NAMES)}.")
    if search.is_radius_automatic and method.automatic_options:
        sentences.append(_describe_radius_choice(search, method.automatic_options))
    return " ".join(sentences)


def _describe_radius_choice(search: Search, options: AutomaticOptions) -> str:
    rows = f" on {options.max_rows:,} rows" if search.table.n_samples > options.max_rows else ""
    return (
        f"Of the radii {', '.join(map(format_shortest, options.radii))}, it chose "
        f"{format_shortest(search.parameters.radius)}{rows}: the run that scored best for its size."
    )


def _describe_screening(search: Search, screening: Screening) -> str:
    prefilter = PREFILTERS[screening.filter]
    condition = "reaches the critical value"
    if prefilter.cutoff_is_statistic:
        condition = "is among the largest"
    settings = [
        _format_setting(name, getattr(search.parameters, name)) for name in prefilter.options
    ]
    if settings:
        condition += f" ({', '.join(settings)})"
    feature_count = len(screening.kept) + len(screening.dropped)
    return (
        f"A numeric feature stays if its {prefilter.title} statistic {condition}. "
        f"{len(screening.kept):,} of {feature_count:,} stay, and from here on they count as all "
        "features."
    )


def _describe_score_change(before: Score, after: Score) -> str:
    if is_close(before, after):
        return f"leaves the score at {format_fixed(after)}"
    verb = "raises" if after > before else "lowers"
    return f"{verb} the score from {format_fixed(before)} to {format_fixed(after)}"


def _describe_step(history: SearchHistory, step: Step) -> str:
    score_sentence = _describe_winner_score(step)
    if step.forced:
        tie_sentence = f"It is {step.tie_note}." if step.ties else ""
        sentences = ["Your choice.", score_sentence, tie_sentence, "The search goes on from here."]
    elif step.planned:
        sentences = [
            "Every subset has been scored, and this feature is in the best one.",
            score_sentence,
        ]
    elif step.partner is not None:
        partner = history.search.table.names[step.partner]
        sentences = [
            "No feature clearly improves the score alone, so every pair was scored. This one and "
            f"{partner} are the best pair.",
            score_sentence,
        ]
    else:
        sentences = [
            score_sentence,
            _describe_competitors(history.search, step),
            _describe_acceptance(history, step),
        ]
    return " ".join(filter(None, sentences))


def _describe_winner_score(step: Step) -> str:
    if step.previous_score is not None and step.significance is not None:
        change = _describe_score_change(step.previous_score, step.score)
        if step.action == "remove":
            return f"Removing it {change}."
        return f"Adding it {change}, a significance of {format_fixed(step.significance)}."
    text = f"It scores {format_fixed(step.score)}"
    if step.terms and step.subset:
        terms = step.get_candidate(step.features.index(step.feature)).terms
        text += ": " + ", ".join(f"{name} {format_fixed(value)}" for name, value in terms.items())
    return f"{text}."


def _describe_competitors(search: Search, step: Step) -> str:
    """Describe how a tie was broken, or else the second best candidate of `step`."""
    if step.ties:
        is_by_position = search.parameters.ties == "position"
        rule = "comes first in the table" if is_by_position else "wins by its score alone"
        return f"It is {step.tie_note}, and {rule}."
    if len(step.features) < 2:
        return ""
    scores = np.array(step.scores, dtype=float)
    other_indices = np.delete(np.arange(len(scores)), step.features.index(step.feature))
    index = other_indices[find_best_indices(scores[other_indices], step.better)[0]]
    return (
        f"That is the best of {len(scores):,}; next comes "
        f"{search.table.names[step.features[index]]}, at {format_fixed(step.scores[index])}."
    )


def _describe_acceptance(history: SearchHistory, step: Step) -> str:
    """Give the rule under which `step` was accepted."""
    search = history.search
    method = search.method
    target_score = history.target_score
    if step.action == "remove":
        return _describe_removal(history, step)
    threshold = search.get_threshold(step.previous_score)
    if step.significance is None or is_greater(step.significance, threshold or 0):
        if target_score is not None:
            return f"The goal is {format_fixed(target_score)}, the score of all features."
        return f"The threshold is {format_fixed(threshold)}." if threshold else ""
    if target_score is not None:
        return "The goal is not reached yet, so the best is taken although it improves nothing."
    if search.parameters.as_printed and method.strategy.has_printed_variant:
        return "The algorithm, as printed, takes this last feature whatever its significance."
    if not step.subset:
        return f"{method.name} takes its first feature whatever the significance."
    return f"{method.name} takes it whatever the significance. {method.strategy.description}"


def _describe_removal(history: SearchHistory, step: Step) -> str:
    search = history.search
    if not isinstance(search.method.strategy, BackwardSearch):
        size = format_count(len(step.next_subset), "feature")
        return f"No earlier subset of {size} scored as well, so the search steps back."
    if history.target_score is not None and is_better(
        history.target_score, step.score, step.better
    ):
        return f"That is worse than all features, but at most {search.limit} may stay."
    return "The rest score at least as well as all features."


def _describe_stop(search: Search, stop: Stop) -> str:
    # A strategy from outside the package can have stop reasons of its own.
    sentences = [f"The search ends: {STOP_REASONS.get(stop.reason, stop.reason)}."]
    if stop.rejected_step:
        sentences.append(_describe_rejected_step(search, stop.rejected_step, stop.reason))
    elif stop.score is not None and stop.target_score is not None:
        sentences.append(
            f"Its score is {format_fixed(stop.score)}, and the goal "
            f"{format_fixed(stop.target_score)}."
        )
    if stop.diagnosis:
        sentences.append(f"Nothing is selected: {to_command_line(stop.diagnosis)}.")
    return " ".join(sentences)


def _describe_rejected_step(search: Search, step: Step, stop_reason: str) -> str:
    method = search.method
    winner = _format_winner(search, step)
    if stop_reason == "no_gain":
        significance = format_fixed(step.significance or 0)
        return (
            f"The best, {winner}, has {significance} and needs over "
            f"{_describe_threshold(search, step)}."
        )
    if step.action == "remove":
        return f"The best removal, of {winner}, would leave a score of {format_fixed(step.score)}."
    text = f"The best, {winner}, scores {format_fixed(step.score)}."
    if step.subset and not method.measure.scores_subsets:
        text += f" {method.name} scores {method.measure.description}."
    return text


def _describe_threshold(search: Search, step: Step) -> str:
    if search.parameters.threshold is not None:
        return format_shortest(search.parameters.threshold)
    return (
        f"{format_fixed(search.get_threshold(step.previous_score) or 0)}. That default threshold, "
        f"the larger of {MIN_GAIN} × the score of no feature and {NOISE_GAIN} × the current score "
        "/ √n, is about what noise achieves by chance"
    )


def _format_winner(search: Search, step: Step) -> str:
    name = search.table.names[step.feature]
    return f"{name} ({step.tie_note})" if step.ties else name


def _describe_pruning(search: Search, trial: Pruning) -> str:
    change = _describe_score_change(trial.score, trial.score_without)
    decision = "no worse, so it is dropped" if trial.dropped else "worse, so it stays"
    return (
        "Each selected feature is tested again, last to first. "
        f"Leaving out {search.table.names[trial.feature]} {change}. That is {decision}."
    )


def _describe_result(history: SearchHistory, result: Result, max_names: int) -> str:
    names = []
    for feature in result.selected:
        step = history.find_step(feature)
        names.append(_format_winner(history.search, step) if step else result.table.names[feature])

    sentences = []
    if names:
        summary = f"{len(names)} of {format_count(result.table.n_features, 'feature')}"
        if result.score is not None:
            summary += f", with a score of {format_fixed(result.score)}"
        sentences.append(f"{summary}: {join_abridged(names, max_names)}.")
    if ranked_count := len(result.prefix_accuracies):
        sentences.append(
            f"Of the {ranked_count} ranked, an SVM does best on the first {len(names)}. Its "
            "accuracy is optimistic, as the ranking has seen every sample."
        )
    return " ".join([*sentences, *map(to_command_line, result.notes)])
