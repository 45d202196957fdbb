"""`nrsref`: dispatches to a command, and maps errors to exit statuses."""

import argparse
import importlib
import sys
from collections.abc import Sequence
from typing import Any, NoReturn

from nrsref.cli.process import Terminated, discard_output, prepare_streams, raise_on_sigterm
from nrsref.errors import ErrorKind, InputError
from nrsref.messages import to_command_line
from nrsref.text import escape_control_characters

COMMANDS = {
    "select": "select features from a table",
    "reducts": "list the core and all reducts",
    "tui": "step through a selection, and see why each feature won",
    "explain": "print that walkthrough, for the terminal, Markdown or LaTeX",
    "info": "show what is read from a table, or list the bundled tables",
    "evaluate": "measure the held-out accuracy of a selection",
    "tune": "search for the best radius",
    "stability": "see how the selection changes from fold to fold",
    "noise": "measure the accuracy under Gaussian noise",
    "compare": "compare methods over several tables",
    "inspect": "print the granules, approximations and measures of a subset",
    "verify": "check the five papers' claims, or any worked example",
    "golden": "list, export and make golden vectors",
    "conform": "test another implementation against the golden vectors",
    "check": "compare the two forms of your own measure or granulation",
}


class _CommandParser(argparse.ArgumentParser):
    """Raises `InputError` on bad arguments, where argparse would exit."""

    def parse_known_args(self, args: Any = None, namespace: Any = None) -> Any:
        # The flags of a plug-in's parameters are known only once `args` name the plug-in.
        if extend_parser := self.get_default("extend_parser"):
            extend_parser(self, args)
        return super().parse_known_args(args, namespace)

    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message} (see `{self.prog} --help`)", kind=ErrorKind.INVALID_VALUE)


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command. The status is 0 when done, 1 if a check failed, and 2 on bad input."""
    with prepare_streams(), raise_on_sigterm():
        return _run_command(list(sys.argv[1:] if arguments is None else arguments))


def _run_command(arguments: list[str]) -> int:
    try:
        status = _dispatch_command(arguments)
        sys.stdout.flush()
        return status
    except Terminated:
        print("nrsref: terminated", file=sys.stderr)
        return 143
    except KeyboardInterrupt:
        print("nrsref: interrupted", file=sys.stderr)
        return 130
    except BrokenPipeError:
        discard_output(sys.stdout)
        return 141
    except (InputError, OSError) as error:
        print(
            "nrsref:",
            "\n".join(map(escape_control_characters, to_command_line(error).split("\n"))),
            file=sys.stderr,
        )
        return 2


def _dispatch_command(arguments: list[str]) -> int:
    parser = _CommandParser(
        prog="nrsref", description="Feature selection with neighborhood rough sets."
    )
    parser.add_argument("--version", action="store_true", help="show the version and exit")
    commands = parser.add_subparsers(metavar="COMMAND")
    for name, summary in COMMANDS.items():
        description = f"{summary[0].upper()}{summary[1:]}."
        command = commands.add_parser(name, help=summary, description=description)
        # Only the command that runs is imported, so that it starts quickly.
        if arguments[:1] == [name]:
            module = importlib.import_module(f"nrsref.cli.{name}")
            module.add_arguments(command)
            return int(module.run(command.parse_args(arguments[1:])))
    if parser.parse_args(arguments).version:
        from importlib.metadata import version

        print("nrsref", version("nrsref"))
    else:
        parser.print_help()
    return 0
