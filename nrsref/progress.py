"""Progress callbacks. Any callback may raise `nrsref.Cancelled` to abort the computation."""

from collections.abc import Callable
from functools import partial

ProgressCallback = Callable[[float], None]
"""Receives the completed fraction of one computation, from 0 to 1."""

ActivityCallback = Callable[[str, float], None]
"""The public `progress` argument. Receives an activity, such as "step 3", and its completed
fraction. It is called on the thread that started the computation."""


def ignore_progress(fraction: float) -> None:
    """Do nothing. This is the default `ProgressCallback`."""


def bind_activity(progress: ActivityCallback | None, activity: str) -> ProgressCallback:
    """Return a callback that forwards each fraction to `progress` under the name `activity`."""
    return partial(progress, activity) if progress else ignore_progress


def scale_progress(on_progress: ProgressCallback, index: int, count: int) -> ProgressCallback:
    """Return the callback for subtask `index` of `count` equally long subtasks."""
    return lambda fraction: on_progress((index + fraction) / count)


def make_monotone(on_progress: ProgressCallback) -> ProgressCallback:
    """Return a callback that forwards the largest fraction so far to `on_progress`."""
    max_fraction = 0.0

    def report_progress(fraction: float) -> None:
        nonlocal max_fraction
        max_fraction = max(max_fraction, fraction)
        on_progress(max_fraction)

    return report_progress
