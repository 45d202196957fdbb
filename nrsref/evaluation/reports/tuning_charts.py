"""Tuning results as charts in plain characters, which need no color and survive redirection."""

from collections.abc import Sequence

from nrsref.evaluation.config import CRITERION_TITLES
from nrsref.evaluation.grids import GridSetting, format_grid_value
from nrsref.evaluation.reports.cells import make_number_cell, make_percent_cell
from nrsref.evaluation.scoring import ACCURACY_TITLES
from nrsref.evaluation.tuning_result import TuningResult, TuningTrial
from nrsref.rendering import TableBlock, TableCell, make_table, render_text
from nrsref.text import format_count

_SHADES = " ░▒▓█"
_BAR_WIDTH = 20
_BEST_MARKER = "*"


def get_display_score(trial: TuningTrial, criterion: str) -> float:
    """Return the score of `trial` as it is displayed: an accuracy in percent, h unchanged."""
    score = trial.get_score(criterion)
    return 100 * score if criterion in ACCURACY_TITLES else score


def format_score_title(criterion: str) -> str:
    """Return the name and unit of the display score of `criterion`."""
    title = CRITERION_TITLES[criterion]
    return f"{title} %" if criterion in ACCURACY_TITLES else title


def format_setting(setting: GridSetting) -> str:
    """Return a phrase such as "radius 0.1, alpha 0.9"."""
    return ", ".join(f"{option} {format_grid_value(value)}" for option, value in setting.items())


def list_varying_options(tuning: TuningResult) -> list[str]:
    """List the options that have several values in the grid, or else the first option."""
    options = [option for option, values in tuning.grid.items() if len(values) > 1]
    return options or [next(iter(tuning.grid))]


def group_by_heat_map(tuning: TuningResult) -> dict[str, list[int]]:
    """Return the trial indices of each heat map, keyed by the suffix of its title.

    A heat map has two axes, so there is one for each value of any further varying option.
    """
    further_options = list_varying_options(tuning)[2:]
    indices_by_suffix: dict[str, list[int]] = {}
    for index, trial in enumerate(tuning.trials):
        suffix = "".join(
            f", {format_setting({name: trial.setting[name]})}" for name in further_options
        )
        indices_by_suffix.setdefault(suffix, []).append(index)
    return indices_by_suffix


def make_tuning_tables(tuning: TuningResult) -> list[TableBlock]:
    """Return a bar chart, or heat maps if two or more options vary. A star marks the best trial."""
    if len(list_varying_options(tuning)) == 1:
        return [_make_bar_chart(tuning)]
    return _make_heat_maps(tuning)


def render_tuning_chart(tuning: TuningResult, width: int) -> str:
    """Return the tables of `tuning` as text, with narrow gaps in heat maps."""
    column_gap = 2 if len(list_varying_options(tuning)) == 1 else 1
    return render_text(make_tuning_tables(tuning), width, column_gap=column_gap)


def describe_recommendation(tuning: TuningResult) -> list[str]:
    """Return the best setting and its features, as sentences."""
    names = tuning.result.names
    if not names:
        return ["No setting selects anything, so none is recommended."]
    return [
        f"Recommended by {CRITERION_TITLES[tuning.by]} (*): {format_setting(tuning.setting)}",
        f"On all rows it keeps {format_count(len(names), 'feature')}: {', '.join(names)}",
    ]


def _format_score(trial: TuningTrial, criterion: str) -> str:
    format_spec = ".1f" if criterion in ACCURACY_TITLES else ".3f"
    return format(get_display_score(trial, criterion), format_spec)


def _normalize_scores(trials: Sequence[TuningTrial], criterion: str) -> list[float]:
    """Scale the scores of `trials` to [0, 1], over the range of those that select a feature."""
    scores = [trial.get_score(criterion) for trial in trials]
    nonempty_scores = [trial.get_score(criterion) for trial in trials if trial.mean_size > 0]
    minimum = min(nonempty_scores or scores)
    maximum = max(nonempty_scores or scores)
    if minimum == maximum:
        return [1 if score >= minimum else 0 for score in scores]
    return [min(max((score - minimum) / (maximum - minimum), 0), 1) for score in scores]


def _make_bar_chart(tuning: TuningResult) -> TableBlock:
    [option] = list_varying_options(tuning)
    accuracy_kind = tuning.by if tuning.by in ACCURACY_TITLES else "accuracy"
    extra_criterion = "h" if tuning.by in ACCURACY_TITLES else tuning.by
    headers = [option, "features", f"{accuracy_kind} %", extra_criterion]
    if tuning.optimistic:
        headers.append("optimistic")
    headers.append(CRITERION_TITLES[tuning.by].ljust(_BAR_WIDTH))

    rows = []
    bar_fractions = _normalize_scores(tuning.trials, tuning.by)
    for index, trial in enumerate(tuning.trials):
        label = format_grid_value(trial.setting[option])
        row: list[TableCell] = [
            f"{label} {_BEST_MARKER}" if trial is tuning.best else label,
            make_number_cell(trial.mean_size, ".1f"),
            make_percent_cell(trial.scores.get_accuracy(accuracy_kind)),
            make_number_cell(trial.get_score(extra_criterion), ".3f"),
        ]
        if tuning.optimistic:
            row.append(_format_score(tuning.optimistic[index], tuning.by))
        bar_length = 1 + round(bar_fractions[index] * (_BAR_WIDTH - 1))
        row.append(("█" * bar_length).ljust(_BAR_WIDTH))
        rows.append(row)
    title = f"{tuning.result.method.name}, selected inside each of {tuning.fold_count} folds"
    return make_table(headers, rows, title=title)


def _make_heat_maps(tuning: TuningResult) -> list[TableBlock]:
    """Return maps of the held-out scores and the subset sizes, then of any optimistic scores."""
    score_title = format_score_title(tuning.by)
    score_cells = _format_shaded_scores(tuning, tuning.trials)
    size_cells = [f"{trial.mean_size:.1f}" for trial in tuning.trials]
    groups = group_by_heat_map(tuning)

    maps = []
    for suffix, indices in groups.items():
        maps.append(_make_heat_map(tuning, f"Held-out {score_title}", suffix, indices, score_cells))
        maps.append(_make_heat_map(tuning, "Features kept", suffix, indices, size_cells))
    if tuning.optimistic:
        optimistic_cells = _format_shaded_scores(tuning, tuning.optimistic)
        maps += [
            _make_heat_map(tuning, f"Optimistic {score_title}", suffix, indices, optimistic_cells)
            for suffix, indices in groups.items()
        ]
    return maps


def _format_shaded_scores(tuning: TuningResult, trials: Sequence[TuningTrial]) -> list[str]:
    """Return the score of each of `trials`, followed by its shade or by the star."""
    cells = []
    for trial, fraction in zip(trials, _normalize_scores(trials, tuning.by), strict=True):
        text = _format_score(trial, tuning.by)
        if tuning.by not in ACCURACY_TITLES:
            text = text.removeprefix("0")  # This makes h as narrow as a percentage.
        shade = _SHADES[round(fraction * (len(_SHADES) - 1))]
        cells.append(text + (_BEST_MARKER if trial is tuning.best else shade))
    return cells


def _make_heat_map(
    tuning: TuningResult, quantity: str, suffix: str, indices: Sequence[int], cells: Sequence[str]
) -> TableBlock:
    """Arrange the `cells` of the trials at `indices` by the first two varying options."""
    row_option, column_option = list_varying_options(tuning)[:2]
    rows_by_value: dict[object, list[str]] = {}
    for index in indices:
        value = tuning.trials[index].setting[row_option]
        rows_by_value.setdefault(value, [format_grid_value(value)]).append(cells[index])
    headers = [row_option, *map(format_grid_value, tuning.grid[column_option])]
    title = f"{quantity} by {row_option} (down) and {column_option} (across){suffix}"
    return make_table(headers, list(rows_by_value.values()), title=title)
