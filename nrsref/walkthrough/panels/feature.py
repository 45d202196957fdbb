"""One feature through a search: its rank and significance in each step."""

from itertools import pairwise
from typing import NamedTuple

from nrsref.rendering import Span, TableCell, make_paragraph, make_table
from nrsref.scores import Score, is_greater
from nrsref.search import Step
from nrsref.walkthrough.descriptions import compute_rank, describe_feature_status
from nrsref.walkthrough.history import SearchHistory, TimelineFrame
from nrsref.walkthrough.notation import format_fixed
from nrsref.walkthrough.panels.listing import PanelListing, PanelReport


class _FeatureRound(NamedTuple):
    """A frame that scored the feature. `criterion` is its significance, or a ranking's score."""

    frame: TimelineFrame
    step: Step
    score: Score
    criterion: Score | None


def trace_feature(history: SearchHistory, feature: int) -> PanelReport:
    """Describe `feature` in every step that scored it. A row's key is the frame's position."""
    names = history.search.table.names
    is_ranking = not history.search.method.measure.scores_subsets
    rounds = []
    rows: list[list[TableCell]] = []
    for frame in {frame.position: frame for frame in history.frames}.values():
        step = frame.scored_step
        if step is None or feature not in step.features:
            continue
        candidate = step.get_candidate(step.features.index(feature))
        significance = candidate.significance
        if step.action == "remove" and significance is not None:
            significance = -significance
        criterion = candidate.score if is_ranking else significance
        rounds.append(_FeatureRound(frame, step, candidate.score, criterion))
        outcome = {"add": "taken", "remove": "removed"}[step.action]
        if frame.kind != "step":
            outcome = "refused"
        rows.append(
            [
                str(frame.step_number),
                f"{compute_rank(step, feature):,} of {len(step.features):,}",
                format_fixed(candidate.score),
                "–" if significance is None else format_fixed(significance),
                [
                    Span(
                        f"{names[step.feature]} {outcome}",
                        "good" if step.feature == feature else "",
                    )
                ],
            ]
        )

    sentences = [describe_feature_status(history, history.frames[-1], feature)]
    if cause := _describe_decline(history, rounds, "score" if is_ranking else "significance"):
        sentences.append(cause)
    blocks = [make_paragraph(" ".join(sentences))]
    if not rows:
        return PanelReport(blocks)
    table = make_table(
        ["step", "rank", "score", "significance", "the step's winner"], rows, left_aligned=(4,)
    )
    return PanelReport(blocks, PanelListing([], table, [item.frame.position for item in rounds]))


def _describe_decline(history: SearchHistory, rounds: list[_FeatureRound], quantity: str) -> str:
    """Name the selection after which the feature improves nothing, or else its largest decline."""
    additions = [item for item in rounds if item.step.action == "add"]
    declines = [
        (before, before.criterion, after.criterion)
        for before, after in pairwise(additions)
        if before.criterion is not None
        and after.criterion is not None
        and is_greater(before.criterion, after.criterion)
    ]
    criteria = [item.criterion for item in additions if item.criterion is not None]
    if criteria and not any(is_greater(criterion, 0) for criterion in criteria):
        return f"Its {quantity} is never above 0."
    if not declines:
        return ""
    final_declines = [
        item for item in declines if is_greater(item[1], 0) and not is_greater(item[2], 0)
    ]
    is_redundant = bool(final_declines) and not is_greater(criteria[-1], 0)
    before, first, second = (
        final_declines[-1] if is_redundant else max(declines, key=lambda item: item[1] - item[2])
    )
    name = history.search.table.names[before.step.feature]
    selection = f"Selecting {name} in step {before.frame.step_number}"
    change = f"from {format_fixed(first)} to {format_fixed(second)}"
    if is_redundant:
        return f"{selection} made it redundant: its {quantity} fell {change}."
    return f"{selection} cost it most: its {quantity} fell {change}."
