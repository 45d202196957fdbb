"""Loading and filtering of golden vectors."""

import json
from collections.abc import Iterable, Sequence
from pathlib import Path

from nrsref.domains import to_list
from nrsref.errors import ErrorKind, InputError
from nrsref.files import StrPath
from nrsref.methods import Method, find_method, is_builtin
from nrsref.oracle.generation import adapt_vectors
from nrsref.oracle.profiles import get_profile_tolerance, is_in_profile
from nrsref.oracle.schema import GOLDEN_DIRECTORY, SET_DIRECTORIES
from nrsref.oracle.vector import (
    VECTOR_ID_PATTERN,
    GoldenVector,
    check_import_allowed,
    deserialize_vector,
    read_vector,
)
from nrsref.vector_sets import LATEST_SET, list_set_methods, validate_vector_set

# The small vectors in this directory cover the options that most methods share.
_TEMPLATE_DIRECTORY = GOLDEN_DIRECTORY / "nrs"


def load_vectors(
    methods: Iterable[str | Method] = (),
    tags: Iterable[str] = (),
    *,
    without: Iterable[str] = (),
    profile: str = "exact",
    paths: Iterable[StrPath] = (),
    vector_set: int = 1,
    granulation: str | None = None,
) -> list[GoldenVector]:
    """Load the golden vectors that match every filter.

    Parameters
    ----------
    methods : iterable of str or Method
        Keep the vectors of these methods. The default is all. For a method that is not built in,
        vectors are generated from the small cases of `nrs`, unless `paths` is set.
    tags : iterable of str
        Keep the vectors that have all of these tags.
    without : iterable of str
        Omit the vectors that have any of these tags.
    profile : {"exact", "float"}
        `"float"` omits the cases that float64 rounding could change.
    paths : iterable of path-like
        Files, directories or ids of bundled vectors, to read in place of the whole suite.
    vector_set : {1, 2}
        Set 1 never changes. Set 2 adds the methods and options that it lacks. Naming such a method
        or vector also selects it.
    granulation : str, optional
        The `module:name` of a granulation that the vectors in `paths` may import.

    Returns
    -------
    list of GoldenVector
        Sorted by cell count, then by id.

    Raises
    ------
    InputError
        If a name is unknown, a file is malformed, or no vector matches.

    Examples
    --------
    >>> load_vectors(["nrs"], ["on-radius"], paths=["on-the-radius-1"])[0].expected["selected"]
    []
    """
    get_profile_tolerance(profile)
    resolved_methods = [find_method(method) for method in to_list(methods)]
    method_names = [method.name for method in resolved_methods]
    required_tags = set(to_list(tags))
    excluded_tags = set(to_list(without))
    if path_list := to_list(paths):
        vectors = [read_vector(file) for file in _list_files(path_list)]
    else:
        vectors = _load_suite(resolved_methods, validate_vector_set(vector_set))
    _check_tags_exist(required_tags | excluded_tags, vectors)

    vectors = [
        vector
        for vector in vectors
        if (not method_names or vector.method in method_names)
        and required_tags.issubset(vector.tags)
        and excluded_tags.isdisjoint(vector.tags)
    ]
    # This must precede is_in_profile, which imports each vector's method.
    for vector in vectors:
        check_import_allowed(vector.case, granulation, *method_names)
    vectors = [vector for vector in vectors if is_in_profile(vector, profile)]
    if not vectors:
        raise InputError(
            "no vector matches that choice of methods, tags and profile",
            kind=ErrorKind.INCOMPATIBLE_OPTIONS,
        )
    return sorted(vectors, key=lambda vector: (vector.cell_count, vector.id))


def _load_suite(methods: Sequence[Method], vector_set: int) -> list[GoldenVector]:
    """Return the bundled or generated vectors of `methods`, or else all of `vector_set`."""
    if not methods:
        return _read_set(vector_set)
    vectors: list[GoldenVector] = []
    for method in dict.fromkeys(methods):
        if is_builtin(method):
            is_in_set = method.name in list_set_methods(vector_set)
            vectors += _read_set(vector_set if is_in_set else LATEST_SET, method.name)
        else:
            templates = _read_bundled_vectors(_TEMPLATE_DIRECTORY)
            vectors += adapt_vectors(
                (vector for vector in templates if "small" in vector.tags), method
            )
    return vectors


def _read_set(vector_set: int, method_name: str = "") -> list[GoldenVector]:
    """Read the bundled vectors of `vector_set`: those of `method_name`, or else all."""
    directories = (SET_DIRECTORIES[number] / method_name for number in range(1, vector_set + 1))
    return [
        vector
        for directory in directories
        if directory.is_dir()
        for vector in _read_bundled_vectors(directory)
    ]


def _read_bundled_vectors(directory: Path) -> list[GoldenVector]:
    """Read the vectors in `directory` without validation, which the project's tests do."""
    return [
        deserialize_vector(json.loads(file.read_bytes()), file) for file in _list_files([directory])
    ]


def _check_tags_exist(tags: set[str], vectors: Sequence[GoldenVector]) -> None:
    """Raise `InputError` if one of `tags` is neither on `vectors` nor on any bundled vector."""
    known_tags = {tag for vector in vectors for tag in vector.tags}
    if not tags <= known_tags:
        known_tags.update(*(vector.tags for vector in _read_set(LATEST_SET)))
    if unknown_tags := sorted(tags - known_tags):
        raise InputError(
            f"no vector has the tag {unknown_tags[0]!r}; the tags are "
            f"{', '.join(sorted(known_tags))}",
            kind=ErrorKind.UNKNOWN_NAME,
            parameter="tags",
        )


def _list_files(paths: Iterable[StrPath]) -> list[Path]:
    """Expand files, directories and bundled ids to distinct files."""
    files: list[Path] = []
    for path in map(Path, paths):
        matches = _expand_path(path)
        if not matches:
            raise InputError(
                f"{path} is not a vector's file or id, nor a directory of vectors",
                kind=ErrorKind.FILE_ACCESS,
                parameter="paths",
            )
        files += matches
    return list(dict.fromkeys(files))


def _expand_path(path: Path) -> list[Path]:
    if path.is_dir():
        files = path.rglob("*.json")
        return sorted(file for file in files if not file.name.endswith(".schema.json"))
    if path.exists():
        return [path]
    if VECTOR_ID_PATTERN.fullmatch(str(path)):
        return [file for root in SET_DIRECTORIES.values() for file in root.glob(f"*/{path}.json")]
    return []
