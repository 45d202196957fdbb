"""Messages that name an option in the syntax of the caller's interface."""

import json
import shlex
from string.templatelib import Template, convert
from typing import Self


class Message(str):
    """A string for Python callers that also carries its spelling for the command line.

    Build one from a template string. Interpolated messages and errors keep both spellings, which
    an f-string, `+` or `join` would lose.

    >>> message = Message(t"use {format_option('missing', 'match')}")
    >>> print(message)
    use missing="match"
    >>> print(message.command_line)
    use --missing match
    """

    command_line: str

    def __new__(cls, text: str | Template, command_line: str | None = None) -> Self:
        if isinstance(text, Template):
            text, default_command_line = _render_template(text)
        else:
            default_command_line = to_command_line(text)
        message = super().__new__(cls, text)
        message.command_line = default_command_line if command_line is None else command_line
        return message


def to_command_line(message: object) -> str:
    """Return the command-line spelling of a message or error, and `str(message)` otherwise."""
    return str(getattr(message, "command_line", message))


def format_flag(name: str) -> str:
    """Return the command-line flag for the Python keyword `name`."""
    return "--" + name.replace("_", "-")


def format_option(name: str, value: object = None) -> Message:
    """Refer to the option with the Python keyword `name`, optionally set to `value`.

    >>> option = format_option("header", False)
    >>> option, option.command_line
    ('header=False', '--no-header')
    """
    flag = format_flag(name)
    if value is None:
        return Message(name, flag)
    if isinstance(value, bool):
        return Message(f"{name}={value}", flag if value else format_flag(f"no_{name}"))
    literal = json.dumps(value, ensure_ascii=False) if isinstance(value, str) else repr(value)
    return Message(f"{name}={literal}", f"{flag} {shlex.quote(str(value))}")


def join_messages(separator: str, messages: list[str]) -> Message:
    """Join `messages` as `str.join` does, in both spellings."""
    return Message(separator.join(messages), separator.join(map(to_command_line, messages)))


def _render_template(template: Template) -> tuple[str, str]:
    """Return the Python and the command-line spelling of `template`."""
    parts: list[str] = []
    for part in template:
        if isinstance(part, str):
            parts.append(part)
        elif hasattr(part.value, "command_line"):
            parts.append(Message(str(part.value), to_command_line(part.value)))
        else:
            parts.append(format(convert(part.value, part.conversion), part.format_spec))
    return "".join(parts), "".join(map(to_command_line, parts))
