"""The colors of the span roles, and the base class of the widgets that draw spans."""

from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from rich.segment import Segment
from rich.style import Style
from textual.geometry import Region, Size
from textual.strip import Strip
from textual.widget import Widget

from nrsref.rendering import TextLine


class _ThemedStyle(NamedTuple):
    dark: str
    light: str


_ROLE_STYLES = {
    "": _ThemedStyle("none", "none"),
    "code": _ThemedStyle("none", "none"),
    "bold": _ThemedStyle("bold", "bold"),
    "strong": _ThemedStyle("bold", "bold"),
    "title": _ThemedStyle("bold #a8b1bd", "bold #454d57"),
    "faint": _ThemedStyle("#9299a3", "#5c636d"),
    "shade": _ThemedStyle("#9aa7bd on #2a3344", "#55627a on #c9d4e6"),
    "accent": _ThemedStyle("bold #79b8ff", "bold #0a56b3"),
    "good": _ThemedStyle("#6fd08c", "#116329"),
    "bad": _ThemedStyle("#ff8078", "#b3202c"),
    "chosen": _ThemedStyle("bold reverse", "bold reverse"),
    "key": _ThemedStyle("bold #ffb454", "bold #8a4b00"),
    "cursor": _ThemedStyle("on #1f4673", "on #b4d2f5"),
    "blurred_cursor": _ThemedStyle("on #2c3139", "on #cfd2d6"),
}
# The role "class3" has the fourth style. The styles repeat if there are more classes.
_CLASS_STYLES = (
    _ThemedStyle("#56b4e9", "#0068a3"),
    _ThemedStyle("#f0a830", "#9c5700"),
    _ThemedStyle("#d99ad0", "#9c3d8f"),
    _ThemedStyle("#4fd1b5", "#00705a"),
    _ThemedStyle("#e8df6a", "#6b6400"),
    _ThemedStyle("#a5a0ff", "#5146c9"),
    _ThemedStyle("#d8b08c", "#7a4f2a"),
)


@lru_cache(maxsize=1024)
def _resolve_style(base_style: Style, line_role: str, span_role: str, is_dark: bool) -> Style:
    """Apply `line_role`, and then each of the space-separated roles in `span_role`."""
    style = base_style
    for role in (line_role, *span_role.split()):
        if role.startswith("class"):
            themed_style = _CLASS_STYLES[int(role.removeprefix("class")) % len(_CLASS_STYLES)]
        else:
            themed_style = _ROLE_STYLES[role]
        style += Style.parse(themed_style.dark if is_dark else themed_style.light)
    return style


class StyledWidget(Widget):
    """Draws lines of spans. It looks up its theme and size once per repaint, not once per line."""

    ALLOW_SELECT = False
    viewport_size = Size(0, 0)
    _is_dark = True
    _base_style = Style()

    def render_lines(self, crop: Region) -> list[Strip]:
        self._is_dark = self.app.current_theme.dark
        self._base_style = self.rich_style
        self.update_viewport_size()
        return super().render_lines(crop)

    def update_viewport_size(self) -> None:
        """Store the size of the content area, without border and scrollbar, in `viewport_size`."""
        self.viewport_size = self.scrollable_content_region.size

    def make_strip(self, line: TextLine, line_role: str = "") -> Strip:
        """Return the escaped `line` at the viewport's width, with `line_role` as its background."""

        def get_style(span_role: str) -> Style:
            return _resolve_style(self._base_style, line_role, span_role, self._is_dark)

        segments = [
            Segment("".join(span.text for span in spans), get_style(role))
            for role, spans in groupby(line, lambda span: span.role)
        ]
        return Strip(segments).adjust_cell_length(self.viewport_size.width, get_style(""))
