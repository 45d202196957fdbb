"""The dialog that explains the keys, the terms and the panels."""

from collections.abc import Iterator
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.widgets import Tab, Tabs

from nrsref.rendering import Block, Heading, Paragraph, Span, make_paragraph
from nrsref.walkthrough.glossary import GLOSSARY
from nrsref_tui.dialogs.base import BaseDialog
from nrsref_tui.keys import KEY_GROUPS, PANEL_GROUP, PANELS, TAB_NUMBERS
from nrsref_tui.widgets.bars import KeyHint
from nrsref_tui.widgets.panels import TextPanel

# These keys are not in KEY_GROUPS, because they are not actions of the menu.
_NAVIGATION_KEYS = {
    "↑ ↓": "Move the cursor (also j, k, PgUp, PgDn; g and G for the ends)",
    "Enter": "Open the row under the cursor, as a second click does",
    f"1 to {len(TAB_NUMBERS)}": "Show a panel",
}


def _format_key(key: str, description: str) -> Paragraph:
    return Paragraph([Span(f"{key:<7}", "key"), Span(description)])


def _format_definition(term: str, definition: str) -> Paragraph:
    return Paragraph([Span(f"{term}: ", "accent"), Span(definition)])


def _iter_key_blocks(focused_id: str | None) -> Iterator[Block]:
    """Yield the description of the panel `focused_id`, if it is one, and then of every key."""
    if focused_id in PANELS:
        yield _format_definition(PANELS[focused_id].title, PANELS[focused_id].description)
        yield make_paragraph("")
    for title, keys in KEY_GROUPS.items():
        yield Heading(title, 1)
        if title == PANEL_GROUP:
            yield from (_format_key(*entry) for entry in _NAVIGATION_KEYS.items())
        yield from (_format_key(key.display, key.description) for key in keys)
        yield make_paragraph("")


class HelpDialog(BaseDialog[None]):
    """Three pages of help. The first starts with the panel whose ID is `focused_id`."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("question_mark,q", "close"),
        Binding("right,n", "next_page"),
        Binding("left,p", "previous_page"),
        Binding("tab", "next_page", priority=True),
    ]
    HEADING = "Help"
    KEY_HINTS = (KeyHint("→", "Next page", "next_page"), KeyHint("↑↓", "Scroll", "scroll_page"))

    def __init__(self, focused_id: str | None) -> None:
        super().__init__()
        self._pages: dict[str, list[Block]] = {
            "keys": list(_iter_key_blocks(focused_id)),
            "terms": [_format_definition(*entry) for entry in GLOSSARY.items()],
            "panels": [
                _format_definition(spec.title, spec.description) for spec in PANELS.values()
            ],
        }
        self._tabs = Tabs(*(Tab(name.capitalize(), id=name) for name in self._pages))
        self._tabs.can_focus = False
        self._page_panel = TextPanel("help")

    def compose_body(self) -> ComposeResult:
        yield self._tabs
        yield self._page_panel

    def on_tabs_tab_activated(self) -> None:
        self._page_panel.show_blocks(self._pages[self._tabs.active])
        self._page_panel.scroll_to(y=0, animate=False, immediate=True)

    def action_next_page(self) -> None:
        self._tabs.action_next_tab()

    def action_previous_page(self) -> None:
        self._tabs.action_previous_tab()

    def action_scroll_page(self) -> None:
        self._page_panel.action_move_pages(1)
