import io
import struct
import sys

import numpy as np
import pytest
import scipy.io
import scipy.sparse
from readers.samples import get_rows

from nrsref.errors import ErrorKind
from nrsref.readers.formats import matlab

X = np.array([[0.1, 2], [0.3, 4], [0.5, 0]])
EXPECTED_ROWS = [[0.1, 2, "1"], [0.3, 4, "2"], [0.5, 0, "1"]]
VERSION_7_3_HEADER = b"MATLAB 7.3 MAT-file".ljust(124) + b"\0\2IM"


def make_mat_file(version="5", **variables):
    stream = io.BytesIO()
    scipy.io.savemat(stream, variables, format=version)
    return stream.getvalue()


@pytest.fixture
def without_h5py(monkeypatch):
    monkeypatch.setitem(sys.modules, "h5py", None)


@pytest.mark.usefixtures("without_h5py")
@pytest.mark.parametrize(
    "variables",
    [
        {"X": X, "Y": [[1], [2], [1]]},
        {"ins": X.astype("f4"), "lab": [1, 2, 1], "k": 2},
        {"fea": scipy.sparse.csc_matrix(X), "gnd": [1.0, 2, 1], "fold": [0, 0, 1]},
        {"X": X.T, "anything": [1, 2, 1]},
        {"X": X, "Y": np.array(["1", "2", "1"], dtype=object)},
        {"X": X, "Y": ["1", "2", "1"]},
        {"data": {"X": X, "y": [1, 2, 1]}},
        {"data": np.c_[X, [1, 2, 1]]},
        {"version": "4", "X": X, "Y": [1.0, 2, 1]},
    ],
)
def test_versions_4_and_5_load_without_h5py(load_content, variables):
    assert get_rows(load_content(make_mat_file(**variables), "table.mat")) == EXPECTED_ROWS


@pytest.mark.parametrize("is_sparse", [False, True])
def test_version_7_3(load_content, tmp_path, is_sparse):
    h5py = pytest.importorskip("h5py")
    path = tmp_path / "hdf5.mat"
    with h5py.File(path, "w", userblock_size=512) as file:
        if is_sparse:
            matrix = scipy.sparse.csc_array(X)
            file["X/data"] = matrix.data
            file["X/ir"] = matrix.indices.astype("u8")
            file["X/jc"] = matrix.indptr.astype("u8")
            file["X"].attrs["MATLAB_sparse"] = len(X)
        else:
            file["X"] = X.T
        file["Y"] = [[1.0, 2, 1]]
    content = VERSION_7_3_HEADER + path.read_bytes()[len(VERSION_7_3_HEADER) :]
    assert get_rows(load_content(content)) == EXPECTED_ROWS


@pytest.mark.usefixtures("without_h5py")
def test_version_7_3_names_the_extra_if_it_provides_h5py(get_error, monkeypatch):
    monkeypatch.setattr(matlab, "_FIRST_PYTHON_WITHOUT_H5PY", (4, 0))
    error = get_error(VERSION_7_3_HEADER)
    assert error.kind is ErrorKind.MISSING_DEPENDENCY
    assert "nrsref[formats]" in str(error)
    assert "save the file with -v7" in str(error)


@pytest.mark.usefixtures("without_h5py")
def test_version_7_3_names_the_alternatives_if_h5py_has_no_build(get_error, monkeypatch):
    monkeypatch.setattr(matlab, "_FIRST_PYTHON_WITHOUT_H5PY", sys.version_info[:2])
    error = get_error(VERSION_7_3_HEADER)
    assert error.kind is ErrorKind.MISSING_DEPENDENCY
    assert f"h5py has no build for Python 3.{sys.version_info.minor} yet" in str(error)
    assert str(error).endswith("save the file with -v7 in MATLAB, or use Python 3.14")
    assert "pip install" not in str(error)


def test_text_vector_names_the_features(load_content):
    genes = np.array(["TP53", "MYC"], dtype=object)
    assert load_content(make_mat_file(X=X, Y=[1, 2, 1], genes=genes)).names == ("TP53", "MYC")


def test_two_matrices_are_ambiguous(load_content, get_error_message):
    content = make_mat_file(train=X, test=X + 1, Y=[1, 2, 1])
    assert "--sheet train" in get_error_message(content)
    assert load_content(content, sheet="test").values[0, 1] == 3


def test_two_label_vectors_are_ambiguous(load_content, get_error_message):
    content = make_mat_file(X=X, p=[1, 2, 1], q=[3, 3, 4])
    assert "--target" in get_error_message(content)
    assert load_content(content, target="q").class_names == ("3", "4")


def test_labels_of_another_length_are_rejected(get_error_message):
    assert "does not fit" in get_error_message(make_mat_file(X=X, Y=[1, 2, 1, 2]))


def test_truncated_file_is_rejected(get_error_message):
    assert "cannot be read" in get_error_message(make_mat_file(X=X, Y=[1, 2, 1])[:200])


def test_16_bit_characters_keep_both_bytes(load_content):
    # scipy writes UTF-8 (data type 16), where MATLAB may write 16-bit integers (data type 4).
    utf8_element = struct.pack("<II", 16, 6) + "éèé".encode()
    uint16_element = struct.pack("<II", 4, 6) + "良恶良".encode("utf-16-le")
    content = make_mat_file(X=X, Y=["é", "è", "é"])
    assert utf8_element in content
    table = load_content(content.replace(utf8_element, uint16_element))
    assert [row[-1] for row in get_rows(table)] == ["良", "恶", "良"]


@pytest.mark.parametrize("samples", [np.ones((6, 2, 2)), np.ones((6, 2)) * 1j])
def test_one_hot_labels_are_never_the_samples(get_error_message, samples):
    content = make_mat_file(X=samples, Y=np.eye(3)[[0, 1, 2] * 2])
    assert "holds no matrix" in get_error_message(content)
