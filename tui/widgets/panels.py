"""Scrollable panels for text and tables. Both render only their visible lines."""

import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import ClassVar

from textual import events
from textual.binding import Binding, BindingType
from textual.geometry import Size, clamp
from textual.message import Message
from textual.scroll_view import ScrollView
from textual.strip import Strip

from nrsref.rendering import Block, Span, TextLine, make_table
from nrsref.rendering.layout import (
    ColumnLayout,
    fit_columns,
    layout_blocks,
    layout_header,
    layout_row,
    truncate_line,
    wrap_line,
)
from nrsref.walkthrough.panels.listing import NAME_COLUMN_INDEX, PanelListing
from nrsref_tui.widgets.styled import StyledWidget

DrawFunction = Callable[[int, int], Sequence[TextLine]]
"""Returns the lines of a panel for a width and a height."""

_PAGE_OVERLAP_LINES = 4
_EMPTY_LISTING = PanelListing([], make_table([], []), [])


def _get_line(lines: Sequence[TextLine], index: int) -> TextLine:
    """Return `lines[index]`, or an empty line if `index` is out of range."""
    return lines[index] if 0 <= index < len(lines) else []


class BasePanel(StyledWidget, ScrollView, can_focus=True, inherit_bindings=False):
    """A panel whose stale content can be replaced by a placeholder until new content is shown."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up,k", "move_lines(-1)"),
        Binding("down,j", "move_lines(1)"),
        Binding("pageup", "move_pages(-1)"),
        Binding("pagedown", "move_pages(1)"),
        Binding("g", f"move_lines(-{sys.maxsize})"),
        Binding("G", f"move_lines({sys.maxsize})"),
    ]

    def __init__(self, id: str, title: str = "") -> None:
        super().__init__(id=id)
        self.border_title = title
        self.placeholder = ""
        self._placeholder_width = -1
        self._placeholder_strips: list[Strip] = []

    def show_placeholder(self, text: str) -> None:
        """Display `text` instead of the content."""
        if text != self.placeholder:
            self.placeholder = text
            self._placeholder_width = -1
            self.refresh()

    def render_content_line(self, y: int) -> Strip:
        """Return line `y` of the viewport."""
        raise NotImplementedError

    def render_line(self, y: int) -> Strip:
        if not self.placeholder:
            return self.render_content_line(y)
        if y == 0 or self._placeholder_width != self.viewport_size.width:
            # Every key press draws placeholders, so their blank lines share one strip.
            self._placeholder_width = self.viewport_size.width
            lines = wrap_line([Span(self.placeholder, "faint")], self._placeholder_width)
            self._placeholder_strips = list(map(self.make_strip, [*lines, []]))
        return self._placeholder_strips[min(y, len(self._placeholder_strips) - 1)]

    def action_move_lines(self, offset: int) -> None:
        self.scroll_to(y=self.scroll_y + offset, animate=False, immediate=True)

    def action_move_pages(self, offset: int) -> None:
        page_height = max(self.viewport_size.height - _PAGE_OVERLAP_LINES, 1)
        self.action_move_lines(offset * page_height)


class TextPanel(BasePanel):
    """Text or a plot. It is laid out when it is first visible, and again after a resize."""

    @dataclass
    class Clicked(Message):
        """A click at `column` and `line` of the content."""

        panel: TextPanel
        column: int
        line: int

    def __init__(self, id: str, title: str = "") -> None:
        super().__init__(id, title)
        self._draw: DrawFunction = lambda width, height: []
        self._lines: Sequence[TextLine] = []
        self._drawn_size: Size | None = None

    def show_drawing(self, draw: DrawFunction) -> None:
        """Display the lines that `draw` returns for the size of the viewport."""
        self._draw = draw
        self._drawn_size = None
        self.placeholder = ""
        self.refresh()

    def show_blocks(self, blocks: Sequence[Block]) -> None:
        """Display `blocks`, wrapped to the width of the viewport."""
        self.show_drawing(lambda width, height: list(layout_blocks(blocks, width)))

    def render_content_line(self, y: int) -> Strip:
        width, height = self.viewport_size
        if self._drawn_size != self.viewport_size:
            self._lines = self._draw(width, height)
            self._drawn_size = self.viewport_size
            self.virtual_size = Size(0, max(len(self._lines), height))
        first_index = min(self.scroll_offset.y, max(len(self._lines) - height, 0))
        return self.make_strip(_get_line(self._lines, first_index + y))

    def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        if offset is not None:
            self.post_message(self.Clicked(self, offset.x, offset.y + self.scroll_offset.y))


class TablePanel(BasePanel):
    """A table with a cursor, a fixed header, and a note of `note_height` lines or more below.

    Textual's DataTable builds every row in advance, which is too slow for a table that has one
    row for each sample and changes on each key press.
    """

    BINDINGS: ClassVar[list[BindingType]] = [Binding("enter", "open_row")]

    @dataclass
    class CursorMoved(Message):
        """The user moved the cursor to the row with `key`."""

        panel: TablePanel
        key: int

    @dataclass
    class RowOpened(Message):
        """The user pressed Enter on the row with `key`, or clicked it under the cursor."""

        panel: TablePanel
        key: int

    def __init__(self, id: str, title: str = "", note_height: int = 0) -> None:
        super().__init__(id, title)
        self.listing = _EMPTY_LISTING
        self.cursor_index = 0
        self._should_center_cursor = False
        self._column_layout = ColumnLayout({}, 1)
        self._min_note_height = note_height
        self._note: TextLine = []
        self._note_lines: Sequence[TextLine] = []

    @property
    def cursor_key(self) -> int | None:
        """The key of the row under the cursor, or None if there are no rows."""
        return self.listing.keys[self.cursor_index] if self.listing.keys else None

    @property
    def _header_height(self) -> int:
        has_titles = any(column.title for column in self.listing.table.columns)
        return len(self.listing.caption) + int(has_titles)

    @property
    def _note_height(self) -> int:
        return max(self._min_note_height, len(self._note_lines)) if self._note else 0

    @property
    def _visible_row_count(self) -> int:
        return max(self.viewport_size.height - self._header_height - self._note_height, 1)

    def show_listing(self, listing: PanelListing, key: int | None = None) -> None:
        """Display `listing`, with the cursor on the row with `key`, or else on the initial row."""
        self.listing = listing
        self.placeholder = ""
        if key is not None and key in listing.keys:
            self.cursor_index = listing.keys.index(key)
            is_visible = 0 <= self.cursor_index - self.scroll_offset.y < self._visible_row_count
            self._should_center_cursor = not is_visible
        else:
            self.cursor_index = listing.initial_row
            self._should_center_cursor = True
        self._update_layout()

    def show_note(self, note: TextLine) -> None:
        """Display `note` below the rows. An empty note takes no space."""
        previous_height = self._note_height
        self._note = note
        self._note_lines = self._wrap_note()
        if self._note_height != previous_height:
            self._update_layout()
        self.refresh()

    def _wrap_note(self) -> Sequence[TextLine]:
        width, height = self.viewport_size
        return wrap_line(self._note, width)[: height // 2]

    def on_resize(self) -> None:
        self._update_layout()

    def _update_layout(self) -> None:
        self.virtual_size = Size(
            0, self._header_height + len(self.listing.keys) + self._note_height
        )
        self.update_viewport_size()
        width, height = self.viewport_size
        # The first cell of each line holds the cursor mark.
        self._column_layout = fit_columns(self.listing.table.columns, width - 1)
        self._note_lines = self._wrap_note()
        if height:
            self._scroll_to_cursor()
        self.refresh()

    def _scroll_to_cursor(self) -> None:
        row_count = self._visible_row_count
        first_index = self.scroll_offset.y
        if self._should_center_cursor:
            first_index = self.cursor_index - (row_count - 1) // 2
        first_index = clamp(first_index, self.cursor_index - row_count + 1, self.cursor_index)
        first_index = clamp(first_index, 0, max(len(self.listing.keys) - row_count, 0))
        # scroll_to would clamp to the scroll range of the previous listing.
        self.set_scroll(None, first_index)
        self.scroll_target_y = first_index
        self.vertical_scrollbar.position = first_index

    def render_content_line(self, y: int) -> Strip:
        caption = self.listing.caption
        if y < len(caption):
            return self.make_strip(truncate_line(caption[y], self.viewport_size.width))
        row_offset = y - self._header_height
        if row_offset < 0:
            titles = layout_header(self.listing.table.columns, self._column_layout)
            return self.make_strip([Span(" "), *titles])
        if row_offset < self._visible_row_count:
            return self._render_row(self.scroll_offset.y + row_offset)
        blank_count = max(self._note_height - len(self._note_lines), 0)
        note_index = row_offset - self._visible_row_count - blank_count
        return self.make_strip(_get_line(self._note_lines, note_index))

    def _render_row(self, index: int) -> Strip:
        if index >= len(self.listing.keys):
            return self.make_strip([])
        table = self.listing.table
        row = list(table.get_row(index))
        if abbreviate_name := self.listing.abbreviate_name:
            width = self._column_layout.widths[NAME_COLUMN_INDEX]
            row[NAME_COLUMN_INDEX] = abbreviate_name(self.listing.keys[index], width)
        cells = layout_row(row, table.columns, self._column_layout)
        if index != self.cursor_index:
            return self.make_strip([Span(" "), *cells])
        line_role = "cursor" if self.has_focus else "blurred_cursor"
        return self.make_strip([Span("›", "strong"), *cells], line_role)

    def move_cursor(self, offset: int) -> None:
        """Move the cursor by `offset` rows, stopping at the first or last row."""
        index = clamp(self.cursor_index + offset, 0, max(len(self.listing.keys) - 1, 0))
        if index != self.cursor_index:
            self.cursor_index = index
            self._should_center_cursor = False
            self._scroll_to_cursor()
            self.refresh()
            self.post_message(self.CursorMoved(self, self.listing.keys[index]))

    def action_move_lines(self, offset: int) -> None:
        self.move_cursor(offset)

    def action_open_row(self) -> None:
        if self.cursor_key is not None and not self.placeholder:
            self.post_message(self.RowOpened(self, self.cursor_key))

    def on_click(self, event: events.Click) -> None:
        """Move the cursor to the clicked row, or open the row if the cursor is already on it."""
        offset = event.get_content_offset(self)
        if offset is None:
            return
        row_offset = offset.y - self._header_height
        if not 0 <= row_offset < self._visible_row_count:
            return
        index = self.scroll_offset.y + row_offset
        if index == self.cursor_index:
            self.action_open_row()
        elif index < len(self.listing.keys):
            self.move_cursor(index - self.cursor_index)
