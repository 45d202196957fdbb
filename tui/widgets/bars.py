"""One-line bars of clickable items: the header, the tabs, the footer and a job's progress."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from textual import events
from textual.strip import Strip

from nrsref.rendering import Span, TextLine, measure_width
from nrsref.rendering.layout import pad_line, truncate_line
from nrsref_tui.keys import KEYS, PANELS, TAB_NUMBERS
from nrsref_tui.widgets.styled import StyledWidget
from nrsref_tui.workers import BackgroundJob

_PROGRESS_BAR_WIDTH = 8


class BarItem(NamedTuple):
    """A part of a `StatusBar`, and the screen's action that a click on it runs."""

    line: TextLine
    action: str = ""


def measure_items(items: Iterable[BarItem]) -> int:
    """Return the total width of `items` in terminal cells."""
    return sum(measure_width(item.line) for item in items)


class StatusBar(StyledWidget):
    """Displays the items that `make_items` returns for its width. Call `refresh` to update it."""

    def __init__(self, id: str, make_items: Callable[[int], Sequence[BarItem]]) -> None:
        super().__init__(id=id)
        self._make_items = make_items

    def render_line(self, y: int) -> Strip:
        width = self.size.width
        line = [span for item in self._make_items(width) for span in item.line]
        return self.make_strip(truncate_line(line, width))

    async def on_click(self, event: events.Click) -> None:
        right_edge = self.gutter.left
        for item in self._make_items(self.size.width):
            right_edge += measure_width(item.line)
            if event.x < right_edge:
                if item.action:
                    await self.screen.run_action(item.action)
                return


class KeyHint(NamedTuple):
    """A key and its label in a `KeyFooter`, and the screen's action that a click on it runs."""

    key: str
    label: str
    action: str = ""


def get_key_hints(*keys: str) -> list[KeyHint]:
    """Return the hints for `keys`, which are keys of `KEYS`."""
    return [KeyHint(key, KEYS[key].label, KEYS[key].action) for key in keys]


# Textual's Footer remounts its keys on each focus change, which makes Tab about six times slower.
class KeyFooter(StatusBar):
    """Displays the hints from `get_hints` that fit. The last `pinned_count` are never dropped."""

    def __init__(self, get_hints: Callable[[], Sequence[KeyHint]], pinned_count: int) -> None:
        super().__init__("footer", self._fit_hints)
        self._get_hints = get_hints
        self._pinned_count = pinned_count

    def _fit_hints(self, width: int) -> list[BarItem]:
        items = [
            BarItem(
                [Span(f" {hint.key}", "key"), Span(f" {hint.label} " if hint.label else "")],
                hint.action,
            )
            for hint in self._get_hints()
        ]
        while len(items) > self._pinned_count and measure_items(items) > width:
            del items[-self._pinned_count - 1]
        return items


# Textual's Tabs mounts and restyles a dozen widgets, which slows the first screen and these keys.
def make_tab_items(active_name: str) -> list[BarItem]:
    """Return one tab for each numbered panel, with that of `active_name` highlighted."""
    items = []
    for name, number in TAB_NUMBERS.items():
        number_role, title_role = ("chosen", "chosen") if name == active_name else ("key", "")
        line = [Span(f" {number}", number_role), Span(f" {PANELS[name].title} ", title_role)]
        items.append(BarItem(line, f"show_panel({name!r})"))
    return items


def format_job_progress(job: BackgroundJob) -> TextLine:
    """Return the activity of `job`, with its completed fraction as a bar and a percentage."""
    filled_width = round(job.fraction * _PROGRESS_BAR_WIDTH)
    return [
        Span(f" {job.activity} "),
        Span("━" * filled_width, "accent"),
        Span("┈" * (_PROGRESS_BAR_WIDTH - filled_width), "faint"),
        Span(f" {job.fraction:4.0%} "),
    ]


def make_header_items(title: TextLine, job: BackgroundJob | None, width: int) -> list[BarItem]:
    """Return `title`, followed by the progress of `job` at the right edge of `width` cells."""
    if job is None:
        return [BarItem(title, "edit_options")]
    progress = [*format_job_progress(job), Span("Esc", "key"), Span(" cancels ")]
    title_width = max(width - measure_width(progress), 1)
    return [BarItem(pad_line(title, title_width), "edit_options"), BarItem(progress, "cancel")]
