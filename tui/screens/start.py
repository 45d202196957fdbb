"""The start menu: the tour, the file picker, the papers' examples and the bundled tables."""

from dataclasses import dataclass
from typing import ClassVar, NamedTuple

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.message import Message
from textual.screen import Screen
from textual.widgets import Static

from nrsref.errors import InputError
from nrsref.readers import get_bundled_tables
from nrsref.rendering import Span, TableCell, make_table
from nrsref.walkthrough.panels.listing import PanelListing
from nrsref.walkthrough.tutorials import GUIDED_EXAMPLES
from nrsref_tui.widgets.bars import BarItem, KeyFooter, KeyHint, StatusBar, get_key_hints
from nrsref_tui.widgets.messages import ErrorLabel
from nrsref_tui.widgets.panels import TablePanel

TOUR_ENTRY = "tour"
FILE_ENTRY = "open a file"
_INTRODUCTION = (
    "Which features of a table tell its classes apart? Watch a neighborhood rough set choose "
    "them, one at a time, and see why each one wins."
)


class _MenuEntry(NamedTuple):
    category: str
    name: str
    title: str
    note: str

    def to_row(self) -> list[TableCell]:
        return [[Span(f"{self.category} ", "faint")], [Span(f"{self.name} ", "accent")], self.title]


def _list_entries() -> list[_MenuEntry]:
    """Return the entries of the menu. The tables that come with options are papers' examples."""
    entries = [
        _MenuEntry(
            "New here?",
            TOUR_ENTRY,
            "A neighborhood rough set in five minutes",
            "On the Wine table.",
        ),
        _MenuEntry(
            "Your data",
            FILE_ENTRY,
            "A table, a golden vector or an example file",
            "CSV, ARFF, Excel and others.",
        ),
    ]
    for table in sorted(get_bundled_tables().values(), key=lambda table: not table.options):
        category = "Example" if table.options else "Table"
        entries.append(_MenuEntry(category, table.name, table.title, table.credit))
    index = next(index for index, entry in enumerate(entries) if entry.category == "Table")
    entries[index:index] = [
        _MenuEntry("Example", name, guide.title, "our own guide: the paper has no worked example")
        for name, guide in GUIDED_EXAMPLES.items()
    ]
    return entries


class StartScreen(Screen[None]):
    """The menu. If `can_go_back`, a walkthrough is open below it, and Esc returns there."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "app.return_to_walkthrough")]

    @dataclass
    class EntryOpened(Message):
        """The user chose `TOUR_ENTRY`, `FILE_ENTRY` or the `name` of a bundled table."""

        name: str

    def __init__(self, *, can_go_back: bool) -> None:
        super().__init__()
        self._can_go_back = can_go_back
        self._entries = _list_entries()
        self._menu = TablePanel("menu", note_height=1)

    def compose(self) -> ComposeResult:
        yield StatusBar("header", lambda width: [BarItem([Span(" nrsref", "strong")])])
        yield Static(_INTRODUCTION, id="introduction")
        yield self._menu
        yield ErrorLabel()
        yield KeyFooter(self._get_key_hints, pinned_count=2)

    def _get_key_hints(self) -> list[KeyHint]:
        hints = [KeyHint("↑↓", "Choose"), KeyHint("Enter", "Open", "open_entry")]
        if self._can_go_back:
            hints.append(KeyHint("Esc", "Back", "app.return_to_walkthrough"))
        return hints + get_key_hints("d", "?", "q")

    def on_mount(self) -> None:
        rows = [entry.to_row() for entry in self._entries]
        table = make_table(["", "", ""], rows, left_aligned=range(3))
        self._menu.show_listing(PanelListing([], table, range(len(rows))))
        self._show_entry_note()

    def on_table_panel_cursor_moved(self) -> None:
        self._show_entry_note()

    def on_table_panel_row_opened(self) -> None:
        self.action_open_entry()

    def _show_entry_note(self) -> None:
        self._menu.show_note([Span(self._entries[self._menu.cursor_index].note, "faint")])

    def action_open_entry(self) -> None:
        self.post_message(self.EntryOpened(self._entries[self._menu.cursor_index].name))

    def show_error(self, error: InputError) -> None:
        """Display `error` below the menu."""
        self.query_one(ErrorLabel).show_error(error)
