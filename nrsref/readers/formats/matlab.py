"""MATLAB files: a matrix of samples and a vector of labels, under any variable names."""

import io
import sys
from collections.abc import Iterator
from dataclasses import replace
from types import ModuleType
from typing import Any

import numpy as np

from nrsref.errors import ErrorKind, InputError, MissingExtraError, import_extra
from nrsref.messages import format_option
from nrsref.readers import limits
from nrsref.readers.cells import TEXT_DTYPE, format_cell
from nrsref.readers.formats.file_format import FileFormat
from nrsref.readers.frames import append_target_column, convert_to_raw_table, read_matrix
from nrsref.readers.inference.column_names import NameRank, rank_class_name
from nrsref.readers.inference.target import could_be_class
from nrsref.readers.input_file import InputFile
from nrsref.readers.options import ColumnSelector, ReadingOptions
from nrsref.readers.raw_table import RawTable, convert_to_float64, make_ambiguous_target_error
from nrsref.text import join_truncated

# The header ends with a version and a byte order mark. Version 7.3 is HDF5.
_VERSION_OFFSET = 124
_CODEC_BY_VERSION_5_MARK = {b"\0\1IM": "utf-16-le", b"\1\0MI": "utf-16-be"}
_VERSION_7_3_MARK = b"\0\2IM"
_LABEL_VARIABLE_NAMES = ("y", "gnd", "lab", "gt", "truth")
# From this version on, the `formats` extra omits h5py. Keep it in step with pyproject.toml.
_FIRST_PYTHON_WITHOUT_H5PY = (3, 15)


def is_matlab(file: InputFile) -> bool:
    """Return whether `file` is a MATLAB file. Version 4 has no signature, so its name counts."""
    if file.data.startswith((*_CODEC_BY_VERSION_5_MARK, _VERSION_7_3_MARK), _VERSION_OFFSET):
        return True
    return file.name.lower().endswith(".mat") and b"\0\0" in file.data[:4]


def read_matlab(file: InputFile, options: ReadingOptions) -> RawTable:
    """Parse `file`. `options.sheet` names the matrix, and `options.target` may name the labels."""
    variables = _read_variables(file)
    matrix_name = _choose_matrix(file.name, variables, options.sheet)
    matrix = variables.pop(matrix_name)
    if options.transpose:
        matrix = matrix.T
    # The labels are fields of the matrix's own struct, or variables outside any struct.
    struct_prefix = matrix_name[: matrix_name.rfind(".") + 1]
    others = {name: value for name, value in variables.items() if "." not in name}
    others |= {
        name.removeprefix(struct_prefix): value
        for name, value in variables.items()
        if name.startswith(struct_prefix)
    }
    vectors = {
        name: items
        for name, value in others.items()
        # A single string is a title, unless its name says that its characters are labels.
        if (value.size > 1 or _is_label_name(name)) and len(items := _get_items(value)) > 1
    }
    labels_name = None
    if options.labels is None:
        target = options.target
        target = target.removeprefix(struct_prefix) if isinstance(target, str) else target
        labels_name = _choose_labels(file.name, others, vectors, matrix.shape, target)
    labels_match_columns = labels_name is not None and len(vectors[labels_name]) != matrix.shape[0]

    if labels_name is None and matrix.dtype.kind in "TU":  # A cell array may have a header row.
        table = read_matrix(matrix, options.header, file.name)
    else:
        table = convert_to_raw_table(matrix.T if labels_match_columns else matrix, file.name)
    if matrix.dtype.kind == "U":
        for index, column in enumerate(table.columns):
            if not column.has_fractions:
                table.declare_nominal(index)
    table.row_numbers += 1
    table.location_format = "sample {}"
    table.format_description = "MATLAB"
    for items in vectors.values():
        names = [item for item in items if isinstance(item, str)]
        if len(set(names)) == len(items) == len(table.columns) != table.row_count:
            table.set_names(names)
    if labels_name is None:
        if options.labels is None:
            table.add_note(f"no variable is taken as the labels, so the class is in {matrix_name}")
        return table
    is_inferred = options.target is None and not _is_label_name(labels_name)
    if is_inferred and could_be_class(table.columns[-1]):  # The vector may be fold numbers.
        raise make_ambiguous_target_error(
            file.name, {labels_name: labels_name, "last": f"the last column of {matrix_name}"}
        )
    append_target_column(table, vectors[labels_name])
    is_target = options.target == struct_prefix + labels_name
    table.columns[-1] = replace(
        table.columns[-1], name=struct_prefix + labels_name if is_target else labels_name
    )
    axis_name = "columns" if labels_match_columns else "rows"
    table.add_note(f"the samples are the {axis_name} of {matrix_name}")
    return table


def _read_variables(file: InputFile) -> dict[str, Any]:
    """Return the arrays in `file` by name. A field of a scalar struct is named `struct.field`."""
    try:
        if file.data.startswith(_VERSION_7_3_MARK, _VERSION_OFFSET):
            return _read_hdf5_variables(file)
        return _read_classic_variables(file)
    except InputError:
        raise
    except Exception as error:  # The parsers' exceptions share no narrower base class.
        raise InputError(
            f"{file.name} cannot be read as a MATLAB file: {error}", kind=ErrorKind.INVALID_DATA
        ) from error


def _read_classic_variables(file: InputFile) -> dict[str, Any]:
    """Read a `file` of version 4 to 7."""
    scipy_io = import_extra("scipy.io", "formats", "Reading a MATLAB file")
    for _, shape, _ in scipy_io.whosmat(io.BytesIO(file.data)):
        _check_variable_shape(file, shape)

    def iter_variables(name: str, value: Any) -> Iterator[tuple[str, Any]]:
        if type(value).__name__ == "MatlabOpaque":
            raise _make_object_error(file)
        if value.dtype.names and value.size == 1:
            for field in value.dtype.names:
                yield from iter_variables(f"{name}.{field}", value[field].item())
        else:
            yield name, _unwrap_cells(value)

    # By default scipy keeps only the low byte of each 16-bit character.
    codec = _CODEC_BY_VERSION_5_MARK.get(file.data[_VERSION_OFFSET : _VERSION_OFFSET + 4])
    keywords = {"uint16_codec": codec} if codec else {}
    variables = scipy_io.loadmat(io.BytesIO(file.data), spmatrix=False, **keywords)
    return dict(
        variable
        for name, value in variables.items()
        if not name.startswith("__")
        for variable in iter_variables(name, value)
    )


def _read_hdf5_variables(file: InputFile) -> dict[str, Any]:
    """Read a `file` of version 7.3, without following references to other files."""
    h5py = _import_h5py(file)
    variables = {}

    def read_array(node: Any, is_cell_content: bool = False) -> Any:
        """Return the dataset `node` as scipy would. A nested container is an empty array."""
        is_dataset = isinstance(node, h5py.Dataset)
        if "MATLAB_object_decode" in node.attrs or (
            is_dataset and (node.external or node.is_virtual)
        ):
            raise _make_object_error(file)
        if not is_dataset or "MATLAB_empty" in node.attrs:
            return np.empty(0)
        _check_variable_shape(file, node.shape)
        array = node[()].T  # MATLAB stores its arrays in column-major order.
        if node.attrs.get("MATLAB_class") == b"char":
            return np.array([row.astype("<u2").tobytes().decode("utf-16-le") for row in array])
        if array.dtype.kind != "O":
            return array
        if is_cell_content:
            return np.empty(0)
        for index, reference in np.ndenumerate(array):
            array[index] = read_array(node.file[reference], is_cell_content=True)
        return _unwrap_cells(array)

    def read_sparse_matrix(group: Any) -> Any:
        """Return the compressed columns in `group`. A matrix of zeros has only `jc`."""
        sparse = import_extra("scipy.sparse", "formats", "Reading a MATLAB file")
        arrays = {
            name: read_array(group[name]).ravel()
            for name in group
            if isinstance(group.get(name, getlink=True), h5py.HardLink)
        }
        shape = (int(group.attrs["MATLAB_sparse"]), len(arrays["jc"]) - 1)
        _check_variable_shape(file, shape)
        matrix = sparse.csc_array(
            (arrays.get("data", []), arrays.get("ir", []), arrays["jc"]), shape
        )
        matrix.check_format()
        return matrix

    def visit_node(path: str, node: Any) -> None:
        if path.startswith("#") or "MATLAB_sparse" in node.parent.attrs:
            return
        if "MATLAB_sparse" in node.attrs:
            variables[path.replace("/", ".")] = read_sparse_matrix(node)
        elif isinstance(node, h5py.Dataset):
            variables[path.replace("/", ".")] = read_array(node)

    with h5py.File(io.BytesIO(file.data)) as root:
        root.visititems(visit_node)  # It follows only hard links.
    return variables


def _make_object_error(file: InputFile) -> InputError:
    return InputError(
        f"{file.name} holds a MATLAB object, such as a table or a categorical array; "
        "export it with writetable, or save plain matrices",
        kind=ErrorKind.INVALID_DATA,
    )


def _unwrap_cells(value: Any) -> Any:
    """Return a cell array of single numbers and strings as text, and any other `value` as it is.

    The dtype is that of a character array if the cells hold only strings, and else `TEXT_DTYPE`.
    """
    if value.dtype.kind != "O" or not all(
        isinstance(item, np.ndarray) and item.size <= 1 and item.dtype.kind in "fiubU"
        for item in value.flat
    ):
        return value
    texts = [format_cell(item.flat[0]) if item.size else "" for item in value.flat]
    has_numbers = any(item.size and item.dtype.kind != "U" for item in value.flat)
    return np.array(texts, dtype=TEXT_DTYPE if has_numbers else str).reshape(value.shape)


def _import_h5py(file: InputFile) -> ModuleType:
    """Import h5py, or raise `MissingExtraError` with the ways to read `file` on this Python."""
    try:
        return import_extra(
            "h5py", "formats", "Reading a MATLAB 7.3 file", "or save the file with -v7 in MATLAB"
        )
    except MissingExtraError as error:
        major, minor = sys.version_info[:2]
        if (major, minor) < _FIRST_PYTHON_WITHOUT_H5PY:
            raise
        raise MissingExtraError(
            f"{file.name} is a MATLAB 7.3 file, which needs h5py, and h5py has no build for "
            f"Python {major}.{minor} yet; save the file with -v7 in MATLAB, or use Python 3.14",
            kind=ErrorKind.MISSING_DEPENDENCY,
        ) from error


def _check_variable_shape(file: InputFile, shape: tuple[int, ...]) -> None:
    """Check the size limits, with the longest axis of `shape` as the rows."""
    limits.check_shape(file.name, max(shape, default=0), int(np.prod(sorted(shape)[:-1])))


def _count_long_axes(value: Any) -> int:
    """Return the number of axes of the array `value` that have more than one item."""
    return sum(length > 1 for length in value.shape)


def _is_label_name(name: str) -> bool:
    name = name.rpartition(".")[2]
    return name.lower() in _LABEL_VARIABLE_NAMES or rank_class_name(name) >= NameRank.LIKELY


def _choose_matrix(source: str, variables: dict[str, Any], requested: str | int | None) -> str:
    """Return the name of the matrix of samples: `requested`, or the only one among `variables`.

    `requested` may also be the name of its struct, or of its field.
    """
    arrays = [name for name, value in variables.items() if _count_long_axes(value) > 1]
    names = [
        name
        for name in arrays
        if variables[name].ndim == 2 and variables[name].dtype.kind in "fiubTU"
    ]
    if requested in names:
        return str(requested)
    if not all(map(_is_label_name, arrays)):  # Otherwise Y is the name of the samples.
        names = [name for name in names if not _is_label_name(name)]
    matches = [name for name in names if requested is None or requested in name.split(".")]
    if len(matches) == 1:
        return matches[0]
    if not names:
        raise InputError(
            f"{source} holds no matrix of numbers; it has {_describe_variables(variables)}",
            kind=ErrorKind.INVALID_DATA,
        )
    raise InputError(
        t"{source} holds {_describe_variables(variables)}; name the matrix of samples, as in "
        t"{format_option('sheet', (matches or names)[0])}",
        kind=ErrorKind.AMBIGUOUS_DATA if matches else ErrorKind.UNKNOWN_NAME,
        parameter="sheet",
        choices=matches or names,
    )


def _choose_labels(
    source: str,
    variables: dict[str, Any],
    vectors: dict[str, list[Any]],
    matrix_shape: tuple[int, int],
    target: ColumnSelector | None,
) -> str | None:
    """Return the name of the label vector, which matches an axis of `matrix_shape`, or None.

    It is `target`, else the vector with a conventional name, else the one with repeated values.
    `vectors` holds the items of those `variables` that could be labels.
    """
    matching_names = [name for name, items in vectors.items() if len(items) in matrix_shape]
    if target in vectors:
        if target not in matching_names:
            raise InputError(
                f"{source}: {target} does not have a label for each sample",
                kind=ErrorKind.INVALID_DATA,
                parameter="target",
            )
        return str(target)

    conventional_names = [
        name for name, value in variables.items() if _is_label_name(name) and value.size
    ]
    candidates = [name for name in matching_names if name in conventional_names]
    if not candidates and target is None:
        candidates = [
            name for name in matching_names if len(set(vectors[name])) < len(vectors[name])
        ]
    if len(candidates) > 1:
        raise make_ambiguous_target_error(source, {name: name for name in candidates})
    if conventional_names and not candidates and target is None:
        name = conventional_names[0]
        raise InputError(
            t"{source}: {_describe_variables({name: variables[name]})} does not fit a matrix of "
            t"{matrix_shape[0]:,} x {matrix_shape[1]:,} as one label for each sample; name the "
            t"class with {format_option('target')}",
            kind=ErrorKind.INVALID_DATA,
            parameter="target",
        )
    return candidates[0] if candidates else None


def _get_items(value: Any) -> list[str | float]:
    """Return the items of a vector, a character matrix or a one-hot matrix, and [] for the rest."""
    if value.dtype.kind not in "fiubUT":
        return []
    if value.dtype.kind == "U" and value.size == 1:  # A row of characters.
        return list(value.item())
    if hasattr(value, "toarray"):
        value = value.toarray()
    if value.ndim == 2 and min(value.shape) > 1 and value.dtype.kind in "fiub":
        rows = value if value.shape[0] >= value.shape[1] else value.T
        is_one_hot = ((rows == 1).sum(axis=1) == 1).all() and np.isin(rows, (-1, 0, 1)).all()
        return list(map(float, rows.argmax(axis=1) + 1)) if is_one_hot else []
    if _count_long_axes(value) != 1:
        return []
    if value.dtype.kind in "UT":
        return [item.strip() for item in value.ravel().tolist()]
    return list(convert_to_float64(value.ravel()).tolist())


def _describe_variables(variables: dict[str, Any]) -> str:
    descriptions = (
        f"{name} ({' x '.join(map(str, value.shape))})" for name, value in variables.items()
    )
    return join_truncated(descriptions, 8) or "no variables"


MATLAB = FileFormat(
    name="mat", read=read_matlab, detect=is_matlab, is_binary=True, supports_transpose=True
)
