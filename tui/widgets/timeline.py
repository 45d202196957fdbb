"""The items of the timeline bar: playback buttons, and one marker for each position."""

from collections.abc import Sequence

from nrsref.rendering import Span
from nrsref.rendering.layout import truncate_line
from nrsref.walkthrough.history import SearchHistory, TimelineFrame
from nrsref.walkthrough.notation import TableNotation
from nrsref_tui.widgets.bars import BarItem, measure_items

_MAX_LABEL_WIDTH = 17
_MAX_CURRENT_LABEL_WIDTH = 26
_SEPARATOR = Span("─", "faint")
_ELLIPSIS = Span("…", "faint")
# An ellipsis on each side, and the separator before the right one.
_OVERFLOW_WIDTH = 3


def make_timeline_items(
    history: SearchHistory,
    frame_index: int,
    width: int,
    *,
    is_playing: bool,
) -> list[BarItem]:
    """Return the buttons, and as many markers around the one at `frame_index` as fit `width`."""
    frames = history.frames
    buttons = _make_buttons(is_playing)
    indices_by_position: dict[int, list[int]] = {}
    for index, frame in enumerate(frames):
        indices_by_position.setdefault(frame.position, []).append(index)
    markers = [
        _make_marker(history.notation, frames[indices[0]], indices, frame_index)
        for indices in indices_by_position.values()
    ]
    current_marker = list(indices_by_position).index(frames[frame_index].position)
    available_width = width - measure_items(buttons) - _OVERFLOW_WIDTH
    start, stop = _find_visible_range(markers, current_marker, available_width)

    items = buttons
    if start > 0:
        items.append(BarItem([_ELLIPSIS], markers[start - 1].action))
    items += markers[start:stop]
    # The last marker has no separator after it.
    items[-1] = items[-1]._replace(line=items[-1].line[:-1])
    if stop < len(markers) or history.result is None:
        items.append(BarItem([_SEPARATOR, _ELLIPSIS], "step(1)"))
    return items


def _make_buttons(is_playing: bool) -> list[BarItem]:
    actions = {
        "«": "go_to_frame(0)",
        "‹": "step(-1)",
        "pause" if is_playing else "play": "toggle_playback",
        "›": "step(1)",
        "»": "go_to_result",
    }
    buttons = [BarItem([Span(f" {label}", "key")], action) for label, action in actions.items()]
    return [*buttons, BarItem([Span("  ")])]


def _make_marker(
    notation: TableNotation, frame: TimelineFrame, indices: Sequence[int], current_index: int
) -> BarItem:
    """Return the marker of the consecutive frames at `indices`, of which `frame` is the first."""
    suffix = ""
    step = frame.scored_step
    if frame.kind == "step" and step:
        if step.forced:
            suffix += "*"
        if step.ties:
            suffix += f" (1 of {len(step.ties) + 1:,})"

    if current_index in indices:
        role = "chosen"
        max_width = _MAX_CURRENT_LABEL_WIDTH
        if len(indices) > 1:
            suffix += f" · {indices.index(current_index) + 1}/{len(indices)}"
    else:
        role = "" if indices[0] < current_index else "faint"
        max_width = _MAX_LABEL_WIDTH
    text = f" {frame.label}"
    if frame.kind in ("step", "prune") and len(text) > max_width:
        feature = step.feature if step else frame.feature
        prefix = text.removesuffix(notation.table.names[feature])
        text = prefix + notation.abbreviate_name(feature, max_width - len(prefix))
    label = truncate_line([Span(text, role)], max_width)
    return BarItem([*label, Span(f"{suffix} ", role), _SEPARATOR], f"go_to_frame({indices[0]})")


def _find_visible_range(markers: Sequence[BarItem], center: int, width: int) -> tuple[int, int]:
    """Return the start and stop of the widest slice around `markers[center]` within `width`."""

    def is_fitting(start: int, stop: int) -> bool:
        return start >= 0 and stop <= len(markers) and measure_items(markers[start:stop]) <= width

    start = center
    stop = center + 1
    while is_fitting(start, stop + 1) or is_fitting(start - 1, stop):
        if is_fitting(start, stop + 1):
            stop += 1
        if is_fitting(start - 1, stop):
            start -= 1
    return start, stop
