"""The comparison of two searches on one table."""

from nrsref.rendering import Block, Span, TableCell, make_paragraph, make_table
from nrsref.search import Step
from nrsref.text import format_count
from nrsref.walkthrough.descriptions import describe_settings
from nrsref.walkthrough.history import SearchHistory, format_step_label
from nrsref.walkthrough.notation import format_fixed, format_tie_count

_LEGEND = "+ only in this result   ✗ left out   1 of n: equally good"


def describe_selection(history: SearchHistory, other: SearchHistory) -> list[Block]:
    """Return the settings, steps and result of `history`, with its differences from `other`."""
    selected = history.selected
    other_selected = other.selected
    rows: list[list[TableCell]] = []
    for index, step in enumerate(history.steps):
        if step.feature not in selected:
            mark = Span("✗ ", "faint")
        else:
            mark = Span("  " if step.feature in other_selected else "+ ", "good")
        is_same_step = index < len(other.steps) and other.steps[index].feature == step.feature
        label = format_step_label(history.search.table, step, index + 1)
        name_cell = [mark, Span(label, "" if is_same_step else "strong")]
        rows.append([name_cell, format_fixed(step.score), _format_step_notes(step)])
    return [
        make_paragraph(describe_settings(history.search), "accent"),
        make_table(["  step", "score", ""], rows),
        make_paragraph(""),
        make_paragraph(_describe_outcome(history)),
    ]


def summarize_comparison(first: SearchHistory, second: SearchHistory) -> list[Block]:
    """Return how many features both searches select, and a warning if their settings differ."""
    common_features = set(first.selected) & set(second.selected)
    text = f"{format_count(len(common_features), 'feature')} in common."
    if describe_settings(first.search) != describe_settings(second.search):
        text += " A score depends on the settings, so compare the features, not the scores."
    return [make_paragraph(text), make_paragraph(_LEGEND, "faint")]


def _format_step_notes(step: Step) -> str:
    notes = []
    if step.forced:
        notes.append("your choice")
    if step.ties:
        notes.append(format_tie_count(step))
    return ", ".join(notes)


def _describe_outcome(history: SearchHistory) -> str:
    result = history.result
    if result is None:
        return "The search has not finished."
    text = format_count(len(result.selected), "feature")
    if result.score is not None:
        text += f", scoring {format_fixed(result.score)}"
    return f"{text}. Stopped: {result.stop_message}."
