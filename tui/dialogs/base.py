"""The base class of the dialogs."""

from collections.abc import Sequence
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.screen import ModalScreen

from nrsref.errors import InputError
from nrsref_tui.widgets.bars import KeyFooter, KeyHint
from nrsref_tui.widgets.messages import ErrorLabel


class BaseDialog[ResultType](ModalScreen[ResultType | None]):
    """A titled box with a body, an error message and a footer. Esc closes it with None."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "close"), Binding("q", "app.quit")]
    HEADING: ClassVar[str]
    KEY_HINTS: ClassVar[Sequence[KeyHint]] = ()
    CLOSE_LABEL: ClassVar[str] = "Close"

    def compose_body(self) -> ComposeResult:
        """Yield the widgets above the error message."""
        raise NotImplementedError

    def get_key_hints(self) -> Sequence[KeyHint]:
        """Return the footer's keys, other than Esc."""
        return self.KEY_HINTS

    def compose(self) -> ComposeResult:
        close_hint = KeyHint("Esc", self.CLOSE_LABEL, "close")
        with Vertical(id="box") as box:
            box.border_title = self.HEADING
            yield from self.compose_body()
            yield ErrorLabel()
            yield KeyFooter(lambda: [*self.get_key_hints(), close_hint], pinned_count=1)

    def show_error(self, error: InputError) -> None:
        """Display `error` below the body."""
        self.query_one(ErrorLabel).show_error(error)

    def action_close(self) -> None:
        self.dismiss(None)
