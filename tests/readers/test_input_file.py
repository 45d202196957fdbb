"""Paths, streams and encodings. test_file_variants.py covers compression."""

import io

import pytest

from nrsref import InputError, load
from nrsref.errors import ErrorKind


def test_missing_file_lists_the_bundled_tables():
    with pytest.raises(InputError, match=r"no such file.*wine") as exception_info:
        load("wien")
    assert exception_info.value.kind is ErrorKind.FILE_ACCESS


def test_directory_is_rejected(tmp_path):
    with pytest.raises(InputError, match="is a directory"):
        load(tmp_path)


def test_file_shadows_a_bundled_table_but_directory_does_not(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "iris").write_text("x,class\n1,a\n2,b\n")
    (tmp_path / "wine").mkdir()
    assert (load("iris").n_samples, load("wine").n_samples) == (2, 178)


def test_text_and_binary_streams():
    text = "x,class\n1,é\n2,b\n"
    for stream in (io.StringIO(text), io.BytesIO(text.encode("utf-16"))):
        assert load(stream).class_names == ("b", "é")


def test_other_code_page_needs_the_encoding_option(load_content, get_error_message):
    data = "长度,宽度,类别\n1,2,好\n3,4,坏\n".encode("gbk")
    assert "--encoding" in load_content(data).notes[0].command_line
    assert load_content(data, encoding="gbk").names == ("长度", "宽度")
    assert "is not utf-8 text" in get_error_message(data, encoding="utf-8")
    assert "not an encoding" in get_error_message(data, encoding="rot13")


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_encoding_is_detected_from_the_whole_file(load_content, encoding):
    text = "a,class\n" + "1.000000000000000000000000000000,tea\n" * 8000 + "2,café\n"
    assert load_content(text.encode(encoding)).class_names == ("café", "tea")
