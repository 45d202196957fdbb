"""Any input gives a valid table or an `InputError`, and any reduced table round-trips."""

import io

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from readers.samples import get_rows

from nrsref import DecisionTable, InputError, load
from nrsref.readers import summarize_table, write_reduced_table
from nrsref.text import escape_control_characters

many_examples = settings(max_examples=max(150, settings().max_examples))

VALID_FILES = [
    "id,a,b,class\np,1.5,u,x\nq,2.5,v,y\nr,?,u,x\n",
    "Title\n\n1,5;2.000,5;x\n2,5;3,5;y\n4;5;x\n",
    '# a b class\n1 "u v" x\n2 w y\n3 w x\n',
    "a\tb\nx\t1\t2.5\ny\t3\t4.5\nx\t5\t6.5\n",
    "@relation r\n@attribute 'a b' real\n@attribute c {x,y}\n@data\n1,x\n{0 2,1 y}\n?,'y'\n",
    "@relation r\n@attribute a real[0,1]\n@attribute c{1,2}\n@outputs c\n@data\n1,1\n0,2",
    "+1 1:0.5 2:1\n-1 2:3\n+1 1:1\n",
]
FRAGMENTS = [
    *",;|\t \n\r\"'\\{}#%@:?-.0\0\xa0²٣é",
    *["1e999", "1e308", "-1e308", "nan", "1,234", "1.234", "9" * 30, "class", "id", "Total"],
    *["@data\n", "@attribute ", "sep=;\n", "---", ",,,\n", "5 kg", "5%"],
]
OPTIONS = st.just({}) | st.fixed_dictionaries(
    {},
    optional={
        "header": st.booleans(),
        "transpose": st.booleans(),
        "target": st.integers(1, 3),
        "id": st.sampled_from(["none", 1]),
        "nominal": st.just("1-2"),
        "na": st.just("1"),
        "decimal": st.sampled_from(["point", "comma"]),
    },
)
TEXTS = st.text("ab ,;\t\"'=+@#%{}\\|é", max_size=5).map(lambda text: f"{text}q".strip())
NAMES = TEXTS.map(lambda text: " ".join(text.split()))
NUMBERS = st.none() | st.floats(allow_nan=False, allow_infinity=False)


@st.composite
def mutate_file(draw):
    content = draw(st.sampled_from(VALID_FILES))
    for _ in range(draw(st.integers(1, 4))):
        start = draw(st.integers(0, len(content)))
        stop = start + draw(st.sampled_from([0, 0, 1, 3, 12]))
        content = content[:start] + draw(st.sampled_from(["", *FRAGMENTS])) + content[stop:]
    return content.encode()


def assert_valid_or_rejected(content, **options):
    try:
        table = load(io.BytesIO(content), **options)
    except InputError:
        return
    assert table.values.shape == (table.n_samples, len(set(table.names)))
    assert not np.isinf(table.values).any()
    assert set(table.labels) == set(range(len(table.class_names))) != {0}
    summary = summarize_table(table)
    assert escape_control_characters(summary) == summary


@pytest.mark.filterwarnings("error")
@many_examples
@given(mutate_file(), OPTIONS)
def test_mutated_file_is_valid_or_rejected(content, options):
    assert_valid_or_rejected(content, **options)


@pytest.mark.filterwarnings("error")
@many_examples
@given(
    st.lists(st.sampled_from(FRAGMENTS), max_size=30).map("".join).map(str.encode) | st.binary(),
    st.sampled_from([None, "csv", "arff", "libsvm"]),
    OPTIONS,
)
def test_random_content_is_valid_or_rejected(content, input_format, options):
    assert_valid_or_rejected(content, input_format=input_format, **options)


@many_examples
@given(
    st.lists(st.tuples(TEXTS, NUMBERS, st.integers(0, 3)), min_size=2, max_size=3),
    st.lists(NAMES, min_size=3, max_size=3, unique=True),
    st.sampled_from(["out.csv", "out.tsv", "out.arff"]),
)
def test_reduced_table_round_trips(tmp_path_factory, rows, names, file_name):
    table = DecisionTable.from_arrays(rows, ["x", "y", "x"][: len(rows)], names=names, nominal=[2])
    path = tmp_path_factory.getbasetemp() / file_name
    assert write_reduced_table(table, range(3), path) is None
    loaded = load(path)
    assert (get_rows(loaded), loaded.names) == (get_rows(table), table.names)
