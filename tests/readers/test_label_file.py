"""Classes in a second file, and GCT, which needs them."""

import pytest
from readers.samples import get_rows

MATRIX = "5 0.5 \n3 1.5 \n4 2.5 \n"
GCT = "#1.2\n2\t3\nName\tDescription\ts1\ts2\ts3\nTP53\tna\t5\t3\t4\nMYC\t\t0.5\t1.5\t2.5\n"
GCT_1_3 = "#1.3\n2\t3\t0\t1\nid\ts1\ts2\ts3\nkind\tb\ta\tb\nTP53\t5\t3\t4\nMYC\t0.5\t1.5\t2.5\n"
EXPECTED_ROWS = [[5, 0.5, "b"], [3, 1.5, "a"], [4, 2.5, "b"]]


@pytest.fixture
def write_labels(tmp_path):
    def write_file(text):
        path = tmp_path / "labels.txt"
        path.write_text(text)
        return path

    return write_file


@pytest.mark.parametrize("content", [MATRIX, GCT, GCT_1_3])
@pytest.mark.parametrize(
    "labels",
    [
        *("b\na\nb\n", "kind\r\nb\r\na\r\nb\r\n\r\n", "b a b", '"b","a","b"\n'),
        *("3 2 1\n# a b\n1 0 1\n", "3 2 1\n#a b\nb a b\n", "3 2 1\n# b a\nx y x\n"),
    ],
)
def test_labels_are_the_class(load_content, write_labels, content, labels):
    assert get_rows(load_content(content, labels=write_labels(labels))) == EXPECTED_ROWS


def test_named_labels_are_matched_to_the_samples(load_content, write_labels):
    table = load_content(GCT, labels=write_labels(",kind\ns2,a\ns3,b\ns1,b\n"))
    assert get_rows(table) == EXPECTED_ROWS
    assert (table.names, table.sample_names) == (("TP53", "MYC"), ("s1", "s2", "s3"))


@pytest.mark.parametrize(
    ("labels", "expected_message"),
    [
        ("a\nb\n", "has 2 labels, but"),
        ("a\nb\na\nb\n", "has 4 labels, but"),
        ("3 2 1\n# a b\n1 0\n", "declares 3 samples"),
        ("#numeric\n#dose\n1 2 3\n", "continuous"),
        ("s1,a\ns2,b\ns9,a\n", "one label on each line"),
    ],
)
def test_invalid_labels_are_rejected(get_error, write_labels, labels, expected_message):
    error = get_error(GCT, labels=write_labels(labels))
    assert (expected_message in str(error), error.parameter) == (True, "labels")


def test_labels_exclude_another_class(get_error_message, write_labels):
    assert "not both" in get_error_message(MATRIX, labels=write_labels("b a b"), target=1)


def test_gct_needs_labels_or_an_annotation(load_content, get_error_message):
    assert "--labels" in get_error_message(GCT)
    assert get_rows(load_content(GCT_1_3, target="kind")) == EXPECTED_ROWS


def test_damaged_gct_is_rejected(get_error_message):
    assert "declares 3 genes, but 2 follow" in get_error_message(GCT.replace("2\t3", "3\t3"))
    assert "line 4 must have 5" in get_error_message(GCT.replace("\t4\n", "\n"))


def test_gct_1_3_marks_missing_values_with_666(load_content, write_labels):
    content = GCT_1_3.replace("\t5\t", "\t-666\t").replace("a\tb\n", "a\t-666\n")
    assert get_rows(load_content(content, target="kind")) == [[None, 0.5, "b"], [3, 1.5, "a"]]
    table = load_content(GCT.replace("\t5\t", "\t-666\t"), labels=write_labels("b a b"))
    assert table.values[0, 0] == -666


def test_gct_cells_may_be_quoted(load_content, write_labels):
    content = GCT.replace("TP53\tna", '"TP53"\t"a\tb"').replace("s1", '"s1"')
    table = load_content(content, labels=write_labels("s2,a\ns3,b\ns1,b\n"))
    assert (table.names, get_rows(table)) == (("TP53", "MYC"), EXPECTED_ROWS)
