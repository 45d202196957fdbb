"""The exceptions that nrsref raises deliberately."""

import importlib
from collections.abc import Sequence
from enum import StrEnum, auto
from string.templatelib import Template
from types import ModuleType

from nrsref.messages import Message


class ErrorKind(StrEnum):
    """The category of an `InputError`. Branch on this, never on the message."""

    INVALID_VALUE = auto()
    """An argument has the wrong type, or is out of range."""
    UNKNOWN_NAME = auto()
    """No method, option, column, table or other item has this name."""
    INCOMPATIBLE_OPTIONS = auto()
    """Arguments that are valid alone cannot be combined."""
    INVALID_DATA = auto()
    """The content of a table or file is malformed, or unsuitable for the request."""
    AMBIGUOUS_DATA = auto()
    """The input has several readings, and `parameter` chooses one."""
    FILE_ACCESS = auto()
    """A path cannot be read or written, or a program cannot be started."""
    LIMIT_EXCEEDED = auto()
    """The input exceeds a documented limit on size or time."""
    MISSING_DEPENDENCY = auto()
    """An optional package is not installed."""
    USER_CODE = auto()
    """A user-supplied function or estimator failed, or returned an invalid value."""


class InputError(ValueError):
    """A file, table or option cannot be used. The message gives the cause and the correction.

    Parameters
    ----------
    message : str or Template
        The message. Use a template string if it refers to an option (see `Message`).
    kind : ErrorKind
        The category of the error.
    parameter : str, optional
        The Python keyword of the argument that caused the error, or that resolves it.
    choices : sequence of str
        The values of `parameter` that would resolve an ambiguity, as a user would type them.

    Attributes
    ----------
    kind : ErrorKind
    parameter : str or None
    choices : tuple of str
    command_line : str
        The message with command-line flags in place of Python keywords.
    """

    def __init__(
        self,
        message: str | Template,
        *,
        kind: ErrorKind = ErrorKind.INVALID_VALUE,
        parameter: str | None = None,
        choices: Sequence[str] = (),
    ) -> None:
        rendered = Message(message)
        super().__init__(str(rendered))
        self.kind = kind
        self.parameter = parameter
        self.choices = tuple(choices)
        self.command_line = rendered.command_line


class MissingExtraError(InputError, ImportError):
    """An optional package is not installed. The message has the install command."""


class Cancelled(Exception):
    """Raise this from a progress callback to abort the running computation."""


def import_extra(module: str, extra: str, purpose: str, alternative: str = "") -> ModuleType:
    """Import the optional `module`, or raise `MissingExtraError` naming its `extra`.

    `purpose` is the subject of the message, and `alternative` a clause that ends it.
    """
    try:
        return importlib.import_module(module)
    except ImportError as error:
        message = (
            f"{purpose} needs the '{extra}' extra (nrsref[{extra}]): "
            f'run `pip install ".[{extra}]"` in the nrsref checkout'
        )
        if alternative:
            message = Message(t"{message}, {alternative}")
        raise MissingExtraError(message, kind=ErrorKind.MISSING_DEPENDENCY) from error
