"""The on-disk cache of a comparison. A cell holds the results of one selector on one fold.

A cell's file name is a digest of everything on which the results depend.
"""

import hashlib
import json
from importlib.metadata import version
from pathlib import Path
from typing import Any

from nrsref.errors import ErrorKind, InputError, import_extra
from nrsref.evaluation.results import FoldResult, FoldSelection
from nrsref.evaluation.scoring import FoldCounts
from nrsref.files import StrPath, atomic_write
from nrsref.messages import Message, format_option
from nrsref.table import DecisionTable

CELL_FORMAT = "nrsref-cell/2"
# It has only the counts from which accuracy and balanced accuracy follow.
_ACCURACY_CELL_FORMAT = "nrsref-cell/1"


def get_default_cache_directory() -> Path:
    """Return the directory for cells in the platform's user cache."""
    platformdirs = import_extra("platformdirs", "sklearn", "Caching results")
    return Path(platformdirs.user_cache_dir("nrsref", appauthor=False), "cells")


class ResultCache:
    """A `directory` of cells, which is created if it does not exist.

    If `needs_all_metrics`, a cell of version 1 counts as absent.
    """

    def __init__(self, directory: StrPath, needs_all_metrics: bool) -> None:
        self._needs_all_metrics = needs_all_metrics
        self.directory = Path(directory)
        try:
            self.directory.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            no_cache = Message("cache=None", "--no-cache")
            raise InputError(
                t"cannot create the cache directory {directory}: {error.strerror}; name another "
                t"with {format_option('cache')}, or use {no_cache}",
                kind=ErrorKind.FILE_ACCESS,
                parameter="cache",
            ) from error

    def read_cell(self, key: str) -> list[FoldResult] | None:
        """Return the results under `key`, or None if the cell is absent or corrupt."""
        path = self._get_path(key)
        try:
            cell = json.loads(path.read_bytes())
            cell_format = cell["format"]
            if cell_format == _ACCURACY_CELL_FORMAT and self._needs_all_metrics:
                return None
            if cell_format in (CELL_FORMAT, _ACCURACY_CELL_FORMAT):
                return [
                    FoldResult(
                        FoldSelection(tuple(features), setting, seconds), FoldCounts(*counts)
                    )
                    for (features, setting, seconds), counts in cell["outcomes"]
                ]
        except FileNotFoundError, ValueError, KeyError, TypeError:
            return None
        raise InputError(
            t"{path} has the format {cell_format!r}, and this version of nrsref reads "
            t"{CELL_FORMAT}; upgrade nrsref, or name another directory with "
            t"{format_option('cache')}",
            kind=ErrorKind.INVALID_DATA,
            parameter="cache",
        )

    def write_cell(self, key: str, results: list[FoldResult]) -> None:
        """Store `results` under `key`, atomically."""
        with atomic_write(self._get_path(key)) as file:
            json.dump({"format": CELL_FORMAT, "outcomes": results}, file)

    def _get_path(self, key: str) -> Path:
        return self.directory / f"{key}.json"


def get_package_versions(*other_packages: str) -> list[str]:
    """Return the versions of the packages on which every result depends, and `other_packages`."""
    return [version(name) for name in ("nrsref", "numpy", "scikit-learn", *other_packages)]


def compute_data_digest(table: DecisionTable) -> str:
    """Return a digest of the cells and classes of `table`, which is the same on every platform."""
    return _hash_table(table).hexdigest()


def compute_table_digest(table: DecisionTable) -> str:
    """Return a digest of the data of `table`, and of the rows that must share a fold."""
    digest = _hash_table(table)
    for name, groups in (("groups", table.groups), ("copies", table.copy_groups)):
        if groups is not None:
            digest.update(name.encode() + groups.tobytes())
    return digest.hexdigest()


def _hash_table(table: DecisionTable) -> hashlib._Hash:
    digest = hashlib.sha256(repr(table.values.shape).encode())
    for array in (table.values.astype("<f8"), table.is_nominal, table.labels.astype("<i8")):
        digest.update(array.tobytes())
    return digest


def compute_digest(*parts: Any) -> str:
    """Return a digest of `parts`, which are plain data."""
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()
