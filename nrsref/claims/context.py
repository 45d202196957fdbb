"""The inputs of a computation: its claim, the paper's printed tables and the data sets."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from nrsref.claims.fixtures import load_fixture
from nrsref.claims.model import Claim
from nrsref.claims.printed_tables import PrintedTable, load_printed_table
from nrsref.errors import ErrorKind, InputError
from nrsref.files import StrPath
from nrsref.messages import format_option
from nrsref.progress import ProgressCallback
from nrsref.readers import get_bundled_tables, load
from nrsref.table import DecisionTable


class DatasetMismatchError(Exception):
    """A data set does not have the shape that the claims expect."""


class DatasetCache:
    """The bundled data sets, those in `directory`, and results that several claims share."""

    def __init__(self, directory: StrPath | None = None) -> None:
        self.directory = None if directory is None else Path(directory).expanduser()
        if self.directory and not self.directory.is_dir():
            option = format_option("data_dir")
            raise InputError(
                t"{directory} is not a directory; {option} takes a directory of CSV files",
                kind=ErrorKind.FILE_ACCESS,
                parameter="data_dir",
            )
        self._tables: dict[str, DecisionTable] = {}
        self._results: dict[Hashable, Any] = {}

    def list_missing_files(self, names: Sequence[str]) -> list[str]:
        """Return the file names of the data sets in `names` that are not available."""
        file_names = [f"{name}.csv" for name in names if name not in get_bundled_tables()]
        if self.directory is None:
            return file_names
        return [name for name in file_names if not (self.directory / name).is_file()]

    def load_table(self, name: str) -> DecisionTable:
        """Return the data set `name`, reading it on first use."""
        if name not in self._tables:
            bundled = get_bundled_tables().get(name)
            path = bundled.path if bundled else Path(self.directory or "", f"{name}.csv")
            self._tables[name] = load(path)
        return self._tables[name]

    def get_or_compute[Value](self, key: Hashable, compute: Callable[[], Value]) -> Value:
        """Return the result cached under `key`, calling `compute` on first use."""
        if key not in self._results:
            self._results[key] = compute()
        result: Value = self._results[key]
        return result


@dataclass(frozen=True)
class ClaimContext:
    """The first argument of every computation. `slow` is whether slow checks were requested."""

    claim: Claim
    cache: DatasetCache
    on_progress: ProgressCallback
    slow: bool

    def get_printed_table(self, table_number: int) -> PrintedTable:
        """Return the table that has `table_number` in the claim's paper."""
        return load_printed_table(self.claim.paper, table_number)

    def load_dataset(self, name: str) -> DecisionTable:
        """Return the data set `name`, or raise `DatasetMismatchError` if its shape is wrong.

        The papers refer to features by number, so another version of a data set is unusable.
        """
        table = self.cache.load_table(name)
        expected_shape = load_fixture("data").get(name, {}).get("shape")
        if expected_shape and expected_shape != [table.n_samples, table.n_features]:
            sample_count, feature_count = expected_shape
            raise DatasetMismatchError(
                f"{name}.csv with {sample_count} samples and {feature_count} features; "
                f"this one has {table.n_samples} and {table.n_features}"
            )
        return table

    def load_only_dataset(self) -> DecisionTable:
        """Return the data set of a claim that names exactly one."""
        (name,) = self.claim.datasets
        return self.load_dataset(name)

    def iter_datasets(self) -> Iterator[tuple[str, DecisionTable]]:
        """Yield each of the claim's data sets, with its title in the printed tables."""
        for name in self.track_progress(self.claim.datasets):
            yield load_fixture("data")[name]["title"], self.load_dataset(name)

    def track_progress[Item](self, items: Sequence[Item]) -> Iterator[Item]:
        """Yield `items`, reporting the completed fraction before each one."""
        for index, item in enumerate(items):
            self.on_progress(index / len(items))
            yield item
