"""Experiments: the tables and the arguments of a comparison, as one file."""

import os
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import nrsref_fixtures
from nrsref.errors import ErrorKind, InputError
from nrsref.evaluation.arguments import index_by_label, parse_list
from nrsref.evaluation.cache import compute_data_digest
from nrsref.evaluation.comparison import compare, derive_table_names, get_recorded_versions
from nrsref.evaluation.comparison_result import ComparisonResult
from nrsref.evaluation.experiment_format import (
    COMPARISON_KEYS,
    PATH_KEYS,
    format_experiment,
    iter_import_paths,
    read_experiment_file,
)
from nrsref.evaluation.specs import DEFAULT_METHODS
from nrsref.files import StrPath, atomic_write
from nrsref.messages import Message, format_option
from nrsref.progress import ActivityCallback
from nrsref.readers import READING_OPTION_SPECS, get_bundled_tables, load
from nrsref.table import DecisionTable

BUNDLED_EXPERIMENT_DIRECTORY = Path(nrsref_fixtures.__file__).with_name("experiments")


@dataclass(frozen=True)
class ExperimentPlan:
    """What `load_experiment` returns.

    Attributes
    ----------
    content : mapping
        The keys of the file. Each of its `tables` is a mapping with a `path`.
    source : str
        The path of the file, or "" if the command line gave the content.
    notes : tuple of str
        Sentences for the user.
    """

    content: Mapping[str, Any]
    source: str = ""
    notes: tuple[str, ...] = ()

    def override(self, **options: Any) -> ExperimentPlan:
        """Return the experiment with other values.

        Parameters
        ----------
        **options
            Keys of the file, or parameters that a user's code declares.

        Returns
        -------
        ExperimentPlan
        """
        content = dict(self.content)
        for name, value in options.items():
            if name in COMPARISON_KEYS or name in READING_OPTION_SPECS:
                content[name] = value
            else:
                content["parameters"] = {**content.get("parameters", {}), name: value}
        return replace(self, content=content)

    @cached_property
    def tables(self) -> dict[str, DecisionTable]:
        """The loaded tables, by name. One that does not have its recorded hash is an error."""
        entries = self.content["tables"]
        tables: dict[str, DecisionTable] = {}
        with _locate_errors(self.source):
            loaded_tables = list(map(self._load_table, entries))
            pairs = list(zip(entries, loaded_tables, strict=True))
            sources = [table.source for entry, table in pairs if "name" not in entry]
            default_names = iter(derive_table_names(sources))
            for entry, table in pairs:
                name = entry["name"] if "name" in entry else next(default_names)
                if tables.setdefault(name, table) is not table:
                    raise InputError(
                        f"two tables have the name {name!r}",
                        kind=ErrorKind.INVALID_VALUE,
                        parameter="tables",
                    )
        return tables

    def run(
        self,
        *,
        details: bool = True,
        cache: StrPath | None = None,
        jobs: int | None = None,
        dask: Any = None,
        progress: ActivityCallback | None = None,
    ) -> ComparisonResult:
        """Run the comparison.

        Parameters
        ----------
        details, cache, jobs, dask, progress : optional
            As for `compare`, but `details` is on by default.

        Returns
        -------
        ComparisonResult
        """
        tables = self.tables
        options = {key: value for key, value in self.content.items() if key in COMPARISON_KEYS}
        with _locate_errors(self.source):
            for key in options.keys() & {"methods", "baselines"}:
                options[key] = _index_entries(options[key], key)
            comparison = compare(
                tables,
                **options,
                **self.content.get("parameters", {}),
                details=details,
                cache=cache,
                jobs=jobs,
                dask=dask,
                progress=progress,
            )
        notes = (*self.notes, *comparison.general_notes)
        return replace(comparison, experiment=self._make_record(comparison), general_notes=notes)

    def save(self, path: StrPath) -> None:
        """Write the experiment file.

        Parameters
        ----------
        path : str or path
            The file to create or replace. The paths of the tables become relative to it.
        """
        content = {**self.content, "tables": self._list_absolute_entries()}
        with atomic_write(path) as file:
            file.write(format_experiment(_remove_reading_paths(content), Path(path).parent))

    def _get_reading_options(self, entry: Mapping[str, Any]) -> dict[str, Any]:
        return {
            key: value
            for key, value in {**self.content, **entry}.items()
            if key in READING_OPTION_SPECS
        }

    def _load_table(self, entry: Mapping[str, Any]) -> DecisionTable:
        table = load(entry["path"], **self._get_reading_options(entry))
        if "sha256" in entry and entry["sha256"] != compute_data_digest(table):
            raise InputError(
                f"the values or classes in {entry['path']} differ from those that were recorded; "
                "remove its sha256 to use it anyway",
                kind=ErrorKind.INVALID_DATA,
                parameter="tables",
            )
        return table

    def _list_absolute_entries(self) -> list[dict[str, Any]]:
        """Return the entries of the tables, with the absolute path of each file that they read."""
        entries = []
        for entry in self.content["tables"]:
            values = {**self.content, **entry}
            paths = {key: values[key] for key in PATH_KEYS if os.path.isfile(values.get(key, ""))}
            entries.append(entry | {key: os.path.abspath(path) for key, path in paths.items()})
        return entries

    def _make_record(self, comparison: ComparisonResult) -> dict[str, Any]:
        """Return the content of a file that repeats `comparison`, with the defaults spelled out."""
        entries = [
            {key: value for key, value in entry.items() if key != "optional"}
            | {"name": name, "sha256": table.source_digest}
            for entry, (name, table) in zip(
                self._list_absolute_entries(), comparison.tables.items(), strict=True
            )
        ]
        defaults = {
            "methods": list(DEFAULT_METHODS),
            "baselines": list(comparison.labels[len(comparison.method_labels) :]),
            "classifiers": list(comparison.config.classifiers),
            **comparison.config.to_dict(),
        }
        record = {**defaults, **self.content, "versions": dict(comparison.versions)}
        return _remove_reading_paths(record | {"tables": entries})


def _remove_reading_paths(content: Mapping[str, Any]) -> dict[str, Any]:
    """Drop the shared paths, which `_list_absolute_entries` has copied to each table."""
    return {key: value for key, value in content.items() if key not in PATH_KEYS}


def _index_entries(entries: Any, parameter: str) -> dict[str, Any]:
    """Return the methods or baselines in `entries`, by label."""
    labels = []
    specs = []
    for entry in parse_list(entries):
        spec = dict(entry) if isinstance(entry, Mapping) else {"method": entry}
        labels.append(spec.pop("label", spec["method"]))
        specs.append(spec if len(spec) > 1 else spec["method"])
    return dict(zip(index_by_label(labels, parameter), specs, strict=True))


@contextmanager
def _locate_errors(source: str) -> Iterator[None]:
    """Prefix `source`, if there is one, to an `InputError`, which then names keys and not flags."""
    try:
        yield
    except InputError as error:
        if not source or error.kind is ErrorKind.MISSING_DEPENDENCY:
            raise
        message = str(error)
        if error.parameter not in (*COMPARISON_KEYS, *READING_OPTION_SPECS):
            message = Message(t"{error}")
        raise InputError(
            t"{source}: {message}", kind=error.kind, parameter=error.parameter
        ) from error


def load_experiment(
    path: StrPath,
    *,
    data_directory: StrPath | None = None,
    allow_import: str | Iterable[str] = (),
) -> ExperimentPlan:
    """Read an experiment file.

    Parameters
    ----------
    path : str or path
        A TOML file of the format `nrsref-experiment/1`. If there is no such file, it may be the
        name of a bundled one, such as `"quick.toml"`.
    data_directory : str or path, optional
        The directory to which the tables' paths are relative. The default is that of the file, or
        the current directory for a bundled file.
    allow_import : str or iterable of str
        The modules that the file may import through a `module:name`. They are also looked for
        beside the file.

    Returns
    -------
    ExperimentPlan

    Raises
    ------
    InputError
        If the file is malformed, a table is missing, or a module is not in `allow_import`.
    """
    source = os.fspath(path)
    file_path = Path(source).expanduser()
    directory = file_path.parent
    if not file_path.exists() and source in os.listdir(BUNDLED_EXPERIMENT_DIRECTORY):
        file_path = BUNDLED_EXPERIMENT_DIRECTORY / source
    if data_directory is not None and not os.path.isdir(data_directory):
        raise InputError(
            f"{data_directory} is not a directory",
            kind=ErrorKind.FILE_ACCESS,
            parameter="data_directory",
        )
    with _locate_errors(source):
        content = read_experiment_file(file_path)
        _allow_imports(content, parse_list(allow_import), directory)
        notes = _locate_tables(content, Path(data_directory or directory))
    return ExperimentPlan(
        content, source, (*notes, *_compare_versions(content.pop("versions", {})))
    )


def _allow_imports(content: Mapping[str, Any], modules: list[str], directory: Path) -> None:
    """Reject any import that is not of `modules`, and make those importable from `directory`."""
    import_paths = list(iter_import_paths(content))
    for import_path in import_paths:
        module = import_path.partition(":")[0]
        if module not in modules:
            raise InputError(
                t"{import_path} would run the code of the module {module}; if you trust it, add "
                t"{format_option('allow_import', module)}",
                kind=ErrorKind.USER_CODE,
                parameter="allow_import",
            )
    if import_paths and str(directory.resolve()) not in sys.path:
        sys.path.append(str(directory.resolve()))


def _locate_tables(content: dict[str, Any], directory: Path) -> list[str]:
    """Resolve the paths in `content` against `directory`. Return notes on skipped tables."""
    entries = []
    skipped_paths = []
    for entry in (content, *content["tables"]):
        for key in entry.keys() & PATH_KEYS:
            path = directory / Path(entry[key]).expanduser()
            if path.is_file() or entry[key] not in get_bundled_tables():
                entry[key] = str(path) if str(path) != "-" else "./-"
    for entry in content["tables"]:
        is_present = entry["path"] in get_bundled_tables() or os.path.exists(entry["path"])
        if entry.get("optional") and not is_present:
            skipped_paths.append(entry["path"])
        else:
            entries.append(entry)
    content["tables"] = entries
    if not skipped_paths:
        return []
    return [
        Message(
            t"Skipped the optional tables that were not found: {', '.join(skipped_paths)}. "
            t"{format_option('data_directory')} names their directory."
        )
    ]


def _compare_versions(recorded_versions: Mapping[str, Any]) -> list[str]:
    return [
        f"The experiment was recorded with {name} {recorded_versions[name]}, and this is {version}."
        for name, version in get_recorded_versions().items()
        if recorded_versions.get(name, version) != version
    ]
