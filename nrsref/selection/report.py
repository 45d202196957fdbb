"""The steps of a result as a table, for the terminal and for a notebook."""

from collections.abc import Sequence

from nrsref.rendering import TableBlock, make_table
from nrsref.scores import Score, is_close
from nrsref.search import Pruning, Step

_MIN_FIXED_POINT_VALUE = 1e-5


def make_step_table(
    rounds: Sequence[Step], step_count: int, pruning: Sequence[Pruning], names: Sequence[str]
) -> TableBlock:
    """Return a row for each of `rounds`, of which the first `step_count` were accepted."""
    has_removals = any(step.action == "remove" for step in rounds)
    pruned_features = {trial.feature for trial in pruning if trial.dropped}
    rows = []
    for number, step in enumerate(rounds, start=1):
        annotations = [step.tie_note] if step.ties and not step.planned else []
        if number > step_count:
            annotations.append("not taken")
        elif step.action == "add" and step.feature in pruned_features:
            annotations.append("pruned")
        rows.append(
            [
                "-" if number > step_count else str(number),
                step.action if has_removals else "",
                names[step.feature],
                format_score(step.score),
                format_score(step.significance),
                "; ".join(annotations),
            ]
        )
    # A column without text is left out, as "action" is if no step is a removal.
    headers = ["step", "action", "feature", "score", "significance", ""]
    return make_table(headers, rows, left_aligned=(1, 2, 5))


def format_score(score: Score | None) -> str:
    """Format `score` with six decimals, or with an exponent if those would hide it."""
    if score is None:
        return "-"
    value = 0.0 if is_close(score, 0) else float(score)
    return f"{value:.2e}" if 0 < abs(value) < _MIN_FIXED_POINT_VALUE else f"{value:.6f}"
