"""Progress on standard error, for computations that turn out to be long."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from nrsref.progress import ActivityCallback
from nrsref.text import escape_control_characters

if TYPE_CHECKING:
    from rich.progress import Progress

_TERMINAL_DELAY_SECONDS = 0.5
_TERMINAL_INTERVAL_SECONDS = 0.1
_LOG_INTERVAL_SECONDS = 5.0


class _ProgressDisplay:
    """Draws a bar on a terminal, or prints a line every few seconds to a redirected stream."""

    def __init__(self) -> None:
        self._is_terminal = sys.stderr.isatty()
        self._start_time = time.monotonic()
        delay = _TERMINAL_DELAY_SECONDS if self._is_terminal else _LOG_INTERVAL_SECONDS
        self._next_update_time = self._start_time + delay
        self._bar: Progress | None = None

    def update(self, activity: str, fraction: float) -> None:
        now = time.monotonic()
        if now < self._next_update_time:
            return
        elapsed_seconds = now - self._start_time
        text = f"{fraction:4.0%} {elapsed_seconds:4.0f} s  {escape_control_characters(activity)}"
        if self._is_terminal:
            self._next_update_time = now + _TERMINAL_INTERVAL_SECONDS
            self._bar = self._bar or _start_bar()
            task_id = self._bar.task_ids[0]
            self._bar.update(task_id, completed=fraction, description=text, refresh=True)
        else:
            self._next_update_time = now + _LOG_INTERVAL_SECONDS
            print(text, file=sys.stderr, flush=True)

    def close(self) -> None:
        if self._bar:
            self._bar.stop()


def _start_bar() -> Progress:
    # Imported here, so that a short command does not pay for it.
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn

    bar = Progress(
        BarColumn(bar_width=20),
        TextColumn("{task.description}", markup=False),
        console=Console(stderr=True),
        auto_refresh=False,
        transient=True,
        redirect_stdout=False,
    )
    bar.add_task("", total=1)
    bar.start()
    return bar


@contextmanager
def show_progress() -> Iterator[ActivityCallback]:
    """Yield a `progress` callback that writes to standard error, and erase its bar on exit."""
    display = _ProgressDisplay()
    try:
        yield display.update
    finally:
        display.close()
