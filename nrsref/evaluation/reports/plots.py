"""Figures, drawn by matplotlib without a display."""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from nrsref.errors import ErrorKind, InputError, import_extra
from nrsref.evaluation.cross_validation import EvaluationResult
from nrsref.evaluation.grids import format_grid_value
from nrsref.evaluation.reports.tuning_charts import (
    format_score_title,
    format_setting,
    get_display_score,
    group_by_heat_map,
    list_varying_options,
)
from nrsref.evaluation.tuning_result import TuningResult, TuningTrial
from nrsref.files import StrPath, atomic_write, check_writable
from nrsref.text import escape_control_characters

# Without a date in its metadata, the same result gives the same file.
_METADATA_BY_FORMAT: dict[str, dict[str, None]] = {
    "png": {},
    "svg": {"Date": None},
    "pdf": {"CreationDate": None},
}
_RC_PARAMS: Any = {"text.parse_math": False, "text.usetex": False, "svg.hashsalt": "nrsref"}
# The first comes with matplotlib. The others supply Chinese characters.
_FONT_FAMILIES = ("DejaVu Sans", "Noto Sans CJK JP", "Microsoft YaHei", "Hiragino Sans GB")
_BEST_MARKER_STYLE = {"color": "red", "markersize": 14}
_MAX_TICKS = 12


def check_plot_path(path: StrPath) -> None:
    """Raise `InputError` if no figure can be saved as `path`, so that a job fails early."""
    if _get_file_format(path) not in _METADATA_BY_FORMAT:
        raise InputError(
            f"cannot save a figure as {path}: end its name with .png, .svg or .pdf",
            kind=ErrorKind.INVALID_VALUE,
            parameter="plot",
        )
    check_writable(path)
    require_matplotlib()


def require_matplotlib() -> None:
    """Raise `MissingExtraError` without matplotlib."""
    import_extra("matplotlib", "plot", "Saving a figure")


def _get_file_format(path: StrPath) -> str:
    return Path(path).suffix.lower().removeprefix(".")


@contextmanager
def create_figure(path: StrPath, width: float, height: float) -> Iterator[Any]:
    """Provide a figure of `width` by `height` inches, and save it as `path` afterwards."""
    check_plot_path(path)
    from matplotlib import rc_context
    from matplotlib.figure import Figure
    from matplotlib.font_manager import fontManager

    file_format = _get_file_format(path)
    installed_families = set(fontManager.get_font_names())
    families = [family for family in _FONT_FAMILIES if family in installed_families]
    with rc_context(_RC_PARAMS | {"font.family": families}):
        figure = Figure(figsize=(width, height), layout="constrained")
        yield figure
        with atomic_write(path, binary=True) as file:
            metadata = _METADATA_BY_FORMAT[file_format]
            figure.savefig(file, format=file_format, dpi=150, metadata=metadata)


def plot_tuning(tuning: TuningResult, path: StrPath) -> None:
    """Save the scores and the subset sizes of `tuning` as curves, or as heat maps."""
    title = escape_control_characters(
        f"{tuning.result.method.name}: recommended {format_setting(tuning.setting)}"
    )
    if len(list_varying_options(tuning)) == 1:
        with create_figure(path, 7, 5) as figure:
            figure.suptitle(title)
            _draw_curves(tuning, *figure.subplots(2, sharex=True, height_ratios=(2, 1)))
        return

    groups = group_by_heat_map(tuning)
    column_count = 3 if tuning.optimistic else 2
    with create_figure(path, 5 * column_count, 4 * len(groups)) as figure:
        figure.suptitle(title)
        axes_rows = figure.subplots(len(groups), column_count, squeeze=False)
        for axes_row, (suffix, indices) in zip(axes_rows, groups.items(), strict=True):
            _draw_heat_map_row(axes_row, tuning, suffix, indices)


def _list_scores(trials: Sequence[TuningTrial], criterion: str) -> list[float]:
    return [get_display_score(trial, criterion) for trial in trials]


def _draw_curves(tuning: TuningResult, score_axes: Any, size_axes: Any) -> None:
    [option] = list_varying_options(tuning)
    values = tuning.grid[option]
    if any(isinstance(value, str | bool) for value in values):
        values = tuple(map(format_grid_value, values))
    score_axes.plot(values, _list_scores(tuning.trials, tuning.by), ".-", label="held out")
    if tuning.optimistic:
        optimistic_scores = _list_scores(tuning.optimistic, tuning.by)
        score_axes.plot(values, optimistic_scores, "--", label="optimistic")
    best_score = get_display_score(tuning.best, tuning.by)
    best_value = values[tuning.grid[option].index(tuning.setting[option])]
    score_axes.plot(best_value, best_score, "*", label="recommended", **_BEST_MARKER_STYLE)
    score_axes.set_ylabel(format_score_title(tuning.by))
    score_axes.legend()

    size_axes.plot(values, [trial.mean_size for trial in tuning.trials], ".-")
    size_axes.set(xlabel=option, ylabel="features")


def _draw_heat_map_row(
    axes_row: Any, tuning: TuningResult, suffix: str, indices: Sequence[int]
) -> None:
    """Draw the scores, the sizes and any optimistic scores of the trials at `indices`."""
    score_title = format_score_title(tuning.by) + suffix
    trials = [tuning.trials[index] for index in indices]
    _draw_heat_map(axes_row[0], tuning, _list_scores(trials, tuning.by), f"held-out {score_title}")
    _draw_heat_map(axes_row[1], tuning, [trial.mean_size for trial in trials], f"features{suffix}")
    if tuning.optimistic:
        scores = _list_scores([tuning.optimistic[index] for index in indices], tuning.by)
        _draw_heat_map(axes_row[2], tuning, scores, f"optimistic {score_title}")
    if any(trial is tuning.best for trial in trials):
        coordinates = [
            tuning.grid[option].index(tuning.setting[option])
            for option in list_varying_options(tuning)[:2]
        ]
        axes_row[0].plot(*coordinates, "*", **_BEST_MARKER_STYLE)


def _draw_heat_map(axes: Any, tuning: TuningResult, values: Sequence[float], title: str) -> None:
    x_option, y_option = list_varying_options(tuning)[:2]
    matrix = np.reshape(values, (len(tuning.grid[y_option]), len(tuning.grid[x_option])))
    axes.figure.colorbar(axes.imshow(matrix, origin="lower", aspect="auto"), ax=axes)
    for axis, option in ((axes.xaxis, x_option), (axes.yaxis, y_option)):
        tick_values = tuning.grid[option]
        tick_indices = range(0, len(tick_values), math.ceil(len(tick_values) / _MAX_TICKS))
        tick_labels = [format_grid_value(tick_values[index]) for index in tick_indices]
        axis.set_ticks(tick_indices, tick_labels, fontsize=8)
    axes.set(xlabel=x_option, ylabel=y_option, title=title)


def plot_noise(sweep: Mapping[float, EvaluationResult], path: StrPath) -> None:
    """Save the held-out accuracy in `sweep` against the level of noise."""
    evaluations = list(sweep.values())
    curves = [
        (evaluations[0].method.name, [evaluation.selected for evaluation in evaluations]),
        ("all features", [evaluation.all_features for evaluation in evaluations]),
    ]
    with create_figure(path, 7, 4) as figure:
        axes = figure.subplots()
        for name, results in curves:
            means, stds = 100 * np.transpose([result.scores.accuracy() for result in results])
            label = escape_control_characters(name)
            axes.errorbar(list(sweep), means, stds, marker=".", capsize=3, label=label)
        axes.set(xlabel="noise, as a share of each feature's range", ylabel="held-out accuracy %")
        axes.legend()
