"""A labeled control."""

from textual.containers import Horizontal
from textual.widget import Widget
from textual.widgets import Label


class FieldRow(Horizontal):
    """One line of a form: a `label` and a `control`."""

    def __init__(self, label: str, control: Widget, id: str | None = None) -> None:
        super().__init__(Label(label), control, id=id)
