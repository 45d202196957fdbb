"""A form field, generated from an option's value domain."""

from collections.abc import Sequence
from typing import Any

from textual.markup import escape
from textual.widgets import Input, Select

from nrsref.decimals import format_shortest
from nrsref.domains import BooleanDomain, ChoiceDomain, ValueDomain
from nrsref.methods import Granulation
from nrsref.text import escape_control_characters
from nrsref_tui.widgets.field_row import FieldRow
from nrsref_tui.widgets.messages import to_literal_content


def format_field_value(value: object) -> str:
    """Return the text of an option's `value` in a form. None is the empty text."""
    match value:
        case None:
            return ""
        case bool():
            return "yes" if value else "no"
        case float():
            return format_shortest(value)
        case tuple() | list():
            return ",".join(map(str, value))
        case Granulation():
            return value.name
        case _:
            return str(value)


class OptionField(FieldRow):
    """The field of the option `name`: a drop-down list if `domain` is finite, or a text input.

    The control has `name` as its ID. `choices` limit any domain to a list. A blank field stands
    for the option's default.
    """

    def __init__(
        self, name: str, domain: ValueDomain, value: object = None, choices: Sequence[str] = ()
    ) -> None:
        control = _make_control(name, domain, format_field_value(value), choices)
        super().__init__(name.replace("_", " "), control)
        self.control = control
        self._domain = domain

    @property
    def value(self) -> Any:
        """The parsed but unvalidated value, or None if the field is blank."""
        text = self.control.value
        if not isinstance(text, str) or not text.strip():
            return None
        return self._domain.parse(text.strip())

    def set_placeholder(self, text: str) -> None:
        """Display `text` while the field is blank."""
        if isinstance(self.control, Select):
            self.control.prompt = escape(escape_control_characters(text))
        else:
            self.control.placeholder = text


def _make_control(
    name: str, domain: ValueDomain, text: str, choices: Sequence[str]
) -> Input | Select[str]:
    match domain:
        case _ if choices:
            pass
        case BooleanDomain():
            choices = ("yes", "no")
        case ChoiceDomain():
            choices = domain.choices
        case _:
            return Input(text, compact=True, id=name)
    choice = next((item for item in choices if item.lower() == text.lower()), Select.NULL)
    options = [(to_literal_content(item), item) for item in choices]
    return Select(options, value=choice, compact=True, id=name)
