"""The dialog that opens a file."""

import os
from collections.abc import Callable, Iterable, Sequence
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.widgets import Input, Select

from nrsref.errors import ErrorKind, InputError
from nrsref.readers import READING_OPTION_SPECS
from nrsref.rendering import Span, TableBlock, TableCell, TableColumn
from nrsref.walkthrough.panels.listing import PanelListing
from nrsref.walkthrough.source import OptionMapping
from nrsref_tui.dialogs.base import BaseDialog
from nrsref_tui.widgets.bars import KeyHint
from nrsref_tui.widgets.field_row import FieldRow
from nrsref_tui.widgets.messages import ErrorLabel
from nrsref_tui.widgets.option_field import OptionField
from nrsref_tui.widgets.panels import TablePanel

_INITIAL_OPTIONS = ("target", "ignore")
_NAME_COLUMN = TableColumn("", min_width=8, max_width=200)


def _list_completions(directory: str, prefix: str) -> list[str]:
    """Return the names in `directory` that start with `prefix`. Directories end in a separator.

    An exact match comes first, then directories. Hidden names are listed only with a prefix.
    """
    try:
        with os.scandir(directory or os.curdir) as entries:
            names = [
                entry.name + os.sep if entry.is_dir() else entry.name
                for entry in entries
                if entry.name.startswith(prefix)
            ]
    except OSError, ValueError:
        names = []
    names.sort(
        key=lambda name: (name.rstrip(os.sep) != prefix, not _is_directory(name), name.casefold())
    )
    if prefix:
        return names
    return [os.pardir + os.sep, *(name for name in names if not name.startswith("."))]


def _is_directory(name: str) -> bool:
    return name.endswith(os.sep)


# Textual's DirectoryTree cannot complete a typed path without rebuilding a node for every file.
class FilePickerDialog(BaseDialog[None]):
    """A path with its completions, and the options of `load`.

    It passes the path and the options to `open_file`, and stays open until a table has loaded.
    """

    AUTO_FOCUS = "#path"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up", "step_completion(-1)"),
        Binding("down", "step_completion(1)"),
        Binding("f2", "show_all_options"),
    ]
    HEADING = "Open a file"
    KEY_HINTS = (
        KeyHint("↑↓", "Choose", "step_completion(1)"),
        KeyHint("Enter", "Open", "submit"),
        KeyHint("Tab", "Next field", "app.focus_next"),
        KeyHint("F2", "All options", "show_all_options"),
    )

    def __init__(self, open_file: Callable[[str, OptionMapping], None], path: str = "") -> None:
        super().__init__()
        self._open_file = open_file
        self._directory = ""
        self._asked_name = ""
        self._completions: list[str] = []
        self._fields: dict[str, OptionField] = {}
        self._path_input = Input(
            path,
            placeholder="type a path, or choose below",
            compact=True,
            select_on_focus=False,
            id="path",
        )
        self._completion_panel = TablePanel("files")
        self._completion_panel.can_focus = False

    def compose_body(self) -> ComposeResult:
        yield FieldRow("file", self._path_input)
        yield self._completion_panel
        yield VerticalScroll(*self._create_fields(_INITIAL_OPTIONS), id="fields", can_focus=False)

    def _create_fields(self, names: Iterable[str]) -> list[OptionField]:
        """Return a new field for each of the options `names` that has none yet."""
        new_fields = []
        for name in names:
            if name not in self._fields:
                spec = READING_OPTION_SPECS[name]
                self._fields[name] = OptionField(name, spec.domain)
                self._fields[name].set_placeholder(spec.help)
                new_fields.append(self._fields[name])
        return new_fields

    def on_mount(self) -> None:
        self._show_completions()

    def on_input_changed(self, event: Input.Changed) -> None:
        if event.input is self._path_input:
            self._show_completions()

    def on_input_submitted(self) -> None:
        self.action_submit()

    def on_table_panel_row_opened(self) -> None:
        self.action_submit()

    def _show_completions(self) -> None:
        self._directory, prefix = os.path.split(os.path.expanduser(self._path_input.value))
        names = _list_completions(self._directory, prefix)
        self._completions = names

        def get_row(index: int) -> list[TableCell]:
            return [[Span(names[index], "accent" if _is_directory(names[index]) else "")]]

        caption = [] if names else [[Span("No file or directory has this prefix.", "faint")]]
        table = TableBlock([_NAME_COLUMN], len(names), get_row)
        self._completion_panel.show_listing(PanelListing(caption, table, range(len(names))))

    def action_step_completion(self, offset: int) -> None:
        self._completion_panel.move_cursor(offset)

    def action_show_all_options(self) -> None:
        self.query_one("#fields").mount_all(self._create_fields(READING_OPTION_SPECS))

    def action_submit(self) -> None:
        """Enter the highlighted directory, or open the highlighted or typed file."""
        index = self._completion_panel.cursor_key
        if index is None:
            path = os.path.expanduser(self._path_input.value)
        else:
            path = os.path.join(self._directory, self._completions[index])
        self.query_one(ErrorLabel).clear_error()

        if os.path.isdir(path):
            self._path_input.value = os.path.join(os.path.normpath(path), "")
            self._path_input.cursor_position = len(self._path_input.value)
        elif path == "-":
            message = "standard input is the keyboard here; give the name of a file"
            self.show_error(InputError(message, kind=ErrorKind.FILE_ACCESS))
        else:
            values = {name: field.value for name, field in self._fields.items()}
            options = {name: value for name, value in values.items() if value is not None}
            self._open_file(path, options)

    def show_error(self, error: InputError) -> None:
        """Display `error`, and add and focus the field of its parameter."""
        super().show_error(error)
        if error.parameter in READING_OPTION_SPECS:
            self.call_later(self._focus_field, error.parameter, error.choices)

    async def _focus_field(self, name: str, choices: Sequence[str]) -> None:
        """Focus the field of the option `name`, as a list of `choices` if there are any."""
        fields = self.query_one("#fields")
        if choices:
            if name in self._fields:
                await self._fields[name].remove()
            self._fields[name] = OptionField(
                name, READING_OPTION_SPECS[name].domain, choices=choices
            )
            self._fields[name].set_placeholder(" or ".join(choices))
            await fields.mount(self._fields[name], before=0)
        # A new field can take the focus only once it is mounted.
        await fields.mount_all(self._create_fields([name]))
        self.set_focus(self._fields[name].control)
        self._asked_name = name if choices else ""

    def on_select_changed(self, event: Select.Changed) -> None:
        """Open the file as soon as the user answers the question of an error."""
        if event.select.id == self._asked_name and event.value is not Select.NULL:
            self._asked_name = ""
            self.action_submit()
