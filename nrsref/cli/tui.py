"""The `nrsref tui` command."""

import argparse
import gc
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from nrsref.cli.data import add_data_arguments, get_reading_options
from nrsref.cli.explain import get_source_opener
from nrsref.cli.options import add_search_arguments, get_search_options
from nrsref.errors import ErrorKind, InputError
from nrsref.walkthrough.source import WalkthroughSource

_THREAD_SWITCH_SECONDS = 0.0005
_WINDOWS_CONSOLE_INPUT = "CONIN$"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the command's arguments to `parser`."""
    parser.add_argument("--tour", action="store_true", help="begin with the five-minute tour")
    parser.add_argument(
        "--lecture", action="store_true", help="hide each winner until the audience has guessed"
    )
    add_search_arguments(parser)
    add_data_arguments(parser, optional=True)


def run(args: argparse.Namespace) -> int:
    """Run the UI until the user quits, and return the exit status."""
    is_piped = args.data == "-"
    _check_terminal(needs_stdin=not is_piped)
    open_initial_source = get_source_opener(args)
    if is_piped and open_initial_source:
        open_initial_source = _consume_standard_input(open_initial_source)

    # Textual is slow to import, and neither --help nor a usage error needs it.
    with _freeze_allocations():
        from nrsref_tui.app import WalkthroughApp

    # A shorter interval bounds the time for which a key press waits for a worker's GIL.
    sys.setswitchinterval(_THREAD_SWITCH_SECONDS)
    app = WalkthroughApp(
        open_initial_source,
        get_search_options(args),
        get_reading_options(args),
        path=None if is_piped else args.data,
        is_lecture=args.lecture,
    )
    app.run()
    if app.startup_error:
        raise app.startup_error
    return app.return_code or 0


def _check_terminal(*, needs_stdin: bool) -> None:
    """Raise `InputError` unless standard output, and input if `needs_stdin`, is a terminal."""
    has_keyboard = not needs_stdin or sys.stdin.isatty()
    if not (sys.stdout.isatty() and has_keyboard) or os.getenv("TERM") == "dumb":
        raise InputError(
            "tui needs a terminal; `nrsref explain DATA` prints the same walkthrough without one",
            kind=ErrorKind.FILE_ACCESS,
        )


def _consume_standard_input(
    open_piped_source: Callable[[], WalkthroughSource],
) -> Callable[[], WalkthroughSource]:
    """Read the piped table now, and reconnect standard input to the terminal for the keys."""
    source = open_piped_source()
    with open(_get_keyboard_path(), "r+b", buffering=0) as terminal:
        os.dup2(terminal.fileno(), 0)
    return lambda: source


def _get_keyboard_path() -> str:
    """Return the device that has the terminal's keys. Windows has no `os.ttyname`."""
    return os.ttyname(sys.stdout.fileno()) if hasattr(os, "ttyname") else _WINDOWS_CONSOLE_INPUT


@contextmanager
def _freeze_allocations() -> Iterator[None]:
    """Suspend garbage collection in the block, and exempt all existing objects from it afterwards.

    Imported modules are never garbage, and scanning them delays the start and some key presses.
    """
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()
