import pytest
from readers.samples import get_rows

ARFF = """% a comment
@RELATION 'our cellar'
@ATTRIBUTE 'size [cm]' REAL
@attribute code\t{ 1, 2,
   3 }
@attribute note {'a, b', "it's", NA, 'x\\'%'}
@attribute kind {red, white, unused}
@DATA
1.5, 2, 'a, b', red
% another
?,1,"it's",white % and one more
2.5\t3\tNA\tred
3.5 ? 'x\\'%' white
"""
KEEL = """@relation r
@attribute kind{1,2}
@attribute x real[0.0, 9.0]
@attribute spare integer [0, 9]
@attribute z integer [0, 9]
@inputs x, z
@outputs kind
@data
1.0, 0.5, 7, <null>
2, 1.5, 8, 3
"""
ARFF_HEADER = ARFF[: ARFF.index("@DATA")]


def test_dense_rows(load_content):
    table = load_content(ARFF.replace("\n", "\r\n").encode("utf-16"))
    assert table.names == ("size [cm]", "code", "note")
    assert table.class_names == ("red", "white")
    assert get_rows(table) == [
        [1.5, "2", "a, b", "red"],
        [None, "1", "it's", "white"],
        [2.5, "3", "NA", "red"],
        [3.5, None, "x'%", "white"],
    ]


def test_sparse_rows_omit_zeros_and_first_levels(load_content):
    data = "@data\n{}\n{0 2.5, 1 ?, 2 'x\\'%', 3 white}, {4}\n{2 'a, b'}\n"
    table = load_content(ARFF_HEADER + data)
    default_row = [0, "1", "a, b", "red"]
    assert get_rows(table) == [default_row, [2.5, None, "x'%", "white"], default_row]
    assert table.notes == ("the weights of 1 row are not used",)


def test_keel_declares_inputs_and_outputs(load_content, get_error_message):
    assert get_rows(load_content(KEEL)) == [[0.5, None, "1"], [1.5, 3, "2"]]
    multi_output = KEEL.replace("@outputs kind", "@outputs kind, spare")
    assert "several outputs" in get_error_message(multi_output)
    assert load_content(multi_output, target="spare").names == ("x", "z")


@pytest.mark.parametrize(
    ("label_count", "target", "expected_names"), [(2, "a", ("c", "d")), (-2, "d", ("a", "b"))]
)
def test_meka_declares_labels(load_content, get_error_message, label_count, target, expected_names):
    attributes = "".join(f"@attribute {name} {{0,1}}\n" for name in "abcd")
    content = f"@relation 'scene: -C {label_count}'\n{attributes}@data\n0,1,0,1\n1,0,1,0\n"
    assert "declares several outputs" in get_error_message(content)
    assert load_content(content, target=target).names == expected_names
    filtered_content = content.replace("'\n", "-weka.filters.Reorder'\n")
    assert "may have moved the labels" in get_error_message(filtered_content)
    assert load_content(filtered_content, target="d").names == ("a", "b", "c")


@pytest.mark.parametrize(
    ("content", "expected_message"),
    [
        (ARFF + "1,2,NA\n", "line 14: 3 cells"),
        (ARFF + "1,2,NA,rose\n", "line 14, column 4 ('kind'): 'rose' is not among"),
        (ARFF + "big,2,NA,red\n", "'big' is not a number"),
        (ARFF + "1,2,'NA,red\n", "line 14: a quote"),
        (ARFF + "{4 1}\n", "index below 4"),
        (ARFF + "{0 1\n", "closing brace"),
        (ARFF.replace("REAL", "relational"), "line 3: the attribute"),
        (ARFF_HEADER, "then @data"),
        (KEEL.replace("@outputs kind", "@outputs q"), "no attribute"),
    ],
)
def test_error_is_located(get_error_message, content, expected_message):
    assert expected_message in get_error_message(content)


def make_arff_file(attribute_type, data, roles=""):
    attributes = f"@attribute x real\n@attribute v {attribute_type}\n@attribute kind {{p,n}}\n"
    return f"@relation r\n{attributes}{roles}@data{data}"


@pytest.mark.parametrize(
    ("attribute_type", "data", "expected_cells"),
    [
        pytest.param("{a b,c}", "\n1 a,p\n2,b n\n", ["a", "b"], id="mixed separators"),
        pytest.param("{'a b' 'c'}", "\n1 'a b' p\n2 'c' n\n", ["a b", "c"], id="quotes and spaces"),
        pytest.param("{a b,c}", "\n1,a b,p\n2,c,n\n", ["a b", "c"], id="unquoted space"),
        pytest.param("string", "\n{0 1 1 a}\n{0 2 1 b 2 n}\n", ["a", "b"], id="sparse, no commas"),
        pytest.param("{a,'a '}", "\n1,a,p\n2,'a ',n\n", ["a", "a "], id="significant space"),
        pytest.param("{'',a}", "\n1,'',p\n2,a,n\n", ["''", "a"], id="empty value"),
        pytest.param("{'?',a}", "\n1,'?',p\n2,?,n\n", ["?", None], id="quoted question mark"),
        pytest.param("string", "\n1,'\\351',p\n2,'a\\fb',n\n", ["é", "a\fb"], id="escapes"),
        pytest.param("{a,b}", " 1,a,p\n2,b,n\n", ["a", "b"], id="row after @data"),
        pytest.param("{a,b}", " % rows\n1,a,p,{2} % it's\n2,b,n\n", ["a", "b"], id="comments"),
        pytest.param("string", "\n1,a's,p % it's\n2,b,n\n", ["a's", "b"], id="apostrophes"),
        pytest.param("date yyyy-MM-dd", "\n{0 1}\n2,1970-01-02,n\n", [0, 86_400], id="sparse date"),
        pytest.param(
            "date 'd MMMMM yyyy'",
            "\n1,'1 January 1970',p\n2,'2 January 1970',n\n",
            [0, 86_400],
            id="long month field",
        ),
    ],
)
def test_weka_syntax(load_content, attribute_type, data, expected_cells):
    first, second = expected_cells
    table = load_content(make_arff_file(attribute_type, data))
    assert get_rows(table) == [[1, first, "p"], [2, second, "n"]]


def test_keel_has_no_comments_within_a_line(load_content):
    data = "\n1, 5%, p\n2, 5% or more, 'n'\n3, <NULL>, p\n"
    table = load_content(make_arff_file("{5%, 5% or more}", data, roles="@outputs kind\n"))
    assert list(table.get_column(1)) == ["5%", "5% or more", None]
