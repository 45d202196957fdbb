import re
import textwrap

import pytest
from readers.samples import get_rows

from nrsref.readers import formats


def test_documented_example_adds_a_format(load_content, monkeypatch):
    example = re.search(r"::\n\n(.*?)\n\n(?=\S)", formats.__doc__, re.DOTALL)[1]
    namespace = {}
    exec(textwrap.dedent(example), namespace)
    monkeypatch.setattr(formats, "FILE_FORMATS", [*formats.FILE_FORMATS, namespace["GRID"]])
    table = load_content("#GRID\nid:size:class\np:1,5:a\nq:2,5:b\n")
    assert (get_rows(table), table.sample_names) == ([[1.5, "a"], [2.5, "b"]], ("p", "q"))
    assert table.origin.format_description == "GRID"


def test_input_format_overrides_detection(load_content):
    assert load_content("a 1:5\nb 1:6\n").origin.format_description == "LIBSVM"
    table = load_content("a 1:5\nb 1:6\n", input_format="csv", header=False)
    assert table.class_names == ("1:5", "1:6")


@pytest.mark.parametrize("content", ["@relation r\n@attribute a real\n@data\n", "a 1:5\nb 1:6\n"])
def test_transpose_is_rejected_if_the_format_fixes_the_orientation(get_error, content):
    assert get_error(content, transpose=True).parameter == "transpose"
