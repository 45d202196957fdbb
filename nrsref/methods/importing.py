"""Import of a user's object from a `module:name` path."""

import pkgutil
import sys
from pathlib import Path

from nrsref.errors import ErrorKind, InputError


def import_object(import_path: str, parameter: str) -> object:
    """Import `import_path`, the value of `parameter`, from `sys.path` or the current directory."""
    # An installed command does not have the current directory on sys.path.
    current_directory = str(Path.cwd())
    if current_directory not in sys.path:
        sys.path.append(current_directory)
    try:
        return pkgutil.resolve_name(import_path)
    except InputError:
        raise
    except Exception as error:
        raise InputError(
            f"cannot load the {parameter} {import_path}: {error}",
            kind=ErrorKind.USER_CODE,
            parameter=parameter,
        ) from error
