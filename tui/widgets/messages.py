"""Display of users' text and of error messages, which must never be parsed as markup."""

from textual.content import Content
from textual.widget import Widget
from textual.widgets import Static

from nrsref.errors import InputError
from nrsref.messages import to_command_line
from nrsref.text import escape_control_characters

_ERROR_TIMEOUT_SECONDS = 12


def to_literal_content(text: str) -> Content:
    """Return `text` as content without markup, and with its control characters escaped."""
    return Content(escape_control_characters(text))


def notify_message(widget: Widget, message: str) -> None:
    """Display `message` in a notification of the app that contains `widget`."""
    widget.notify(escape_control_characters(to_command_line(message)), markup=False)


def notify_error(widget: Widget, error: InputError) -> None:
    """Display `error` in a notification of the app that contains `widget`."""
    message = escape_control_characters(to_command_line(error))
    widget.notify(message, severity="error", timeout=_ERROR_TIMEOUT_SECONDS, markup=False)


class ErrorLabel(Static):
    """An error message that takes no space until there is an error."""

    def show_error(self, error: InputError) -> None:
        """Display the message of `error`."""
        self.update(to_literal_content(to_command_line(error)))
        self.display = True

    def clear_error(self) -> None:
        """Hide the message."""
        self.display = False
