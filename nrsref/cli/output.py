"""Output paths of commands. No command replaces an existing file without `--force`."""

import argparse
import os

from nrsref.errors import ErrorKind, InputError
from nrsref.files import StrPath, check_writable


def add_force_argument(parser: argparse.ArgumentParser) -> None:
    """Add `--force` to a command that writes files."""
    parser.add_argument("--force", action="store_true", help="replace existing output files")


def check_output_path(path: StrPath, force: bool) -> None:
    """Raise `InputError` unless `path` may be written. Call it before the work starts."""
    check_writable(path)
    if os.path.isfile(path) and not force:
        raise InputError(
            f"{path} already exists; give another name, or add --force to replace it",
            kind=ErrorKind.FILE_ACCESS,
            parameter="force",
        )
