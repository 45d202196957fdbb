import datetime
import io
import re
import sys
import zipfile

import openpyxl
import pytest
from readers.samples import get_rows

from nrsref.errors import ErrorKind

ROWS = [[0.1, 2, "1"], [0.3, 4, "2"], [0.5, 0, "1"]]


def serialize_workbook(workbook):
    stream = io.BytesIO()
    workbook.save(stream)
    return stream.getvalue()


def make_xlsx_file(**rows_by_sheet):
    workbook = openpyxl.Workbook()
    workbook.remove(workbook.active)
    for name, rows in rows_by_sheet.items():
        worksheet = workbook.create_sheet(name)
        for row in rows:
            worksheet.append(row)
    return serialize_workbook(workbook)


def test_table_with_title_and_margin(load_content):
    date = datetime.date(2020, 1, 2)
    rows = [
        ["Our cellar"],
        [],
        [None, "x", "z", "day", "class"],
        [None, 0.1, "2,5", date, 1],
        [None, "#N/A", "3,5", date, 2],
    ]
    table = load_content(make_xlsx_file(about=[["Notes"]], data=rows), "cellar.xlsx")
    seconds = (date - datetime.date(1970, 1, 1)).total_seconds()
    assert get_rows(table) == [[0.1, 2.5, seconds, "1"], [None, 3.5, seconds, "2"]]
    assert table.origin.column_numbers["x"] == 2


def test_formula_error_is_located(get_error_message):
    content = make_xlsx_file(data=[*ROWS, ["#DIV/0!", 1, "2"]])
    assert "row 4, column 1: '#DIV/0!'" in get_error_message(content)


def test_first_sheet_is_read_if_it_is_the_largest(load_content):
    table = load_content(make_xlsx_file(large=ROWS, small=ROWS[:2]))
    assert "first of the sheets" in table.notes[0]


def test_larger_later_sheet_is_ambiguous(load_content, get_error_message):
    content = make_xlsx_file(small=ROWS[:2], large=ROWS)
    assert "--sheet" in get_error_message(content)
    assert load_content(content, sheet="large").n_samples == 3
    assert load_content(content, sheet=1).n_samples == 2
    assert "no sheet 'x'" in get_error_message(content, sheet="x")


def test_empty_sheet_is_rejected(get_error_message):
    assert "is empty" in get_error_message(make_xlsx_file(data=[]))


def test_distant_cell_exceeds_the_limit(get_error):
    workbook = openpyxl.Workbook()
    workbook.active["A1"] = 1
    workbook.active["XFD9000"] = 1
    error = get_error(serialize_workbook(workbook))
    assert "more than the limit" in str(error)
    assert error.kind is ErrorKind.LIMIT_EXCEEDED


def test_missing_extra_is_named(get_error_message, monkeypatch):
    monkeypatch.setitem(sys.modules, "python_calamine", None)
    assert "nrsref[formats]" in get_error_message(make_xlsx_file(data=ROWS))


def test_stored_number_has_no_thousands_mark(load_content):
    content = make_xlsx_file(data=[["x", "z", "class"], [1.234, "0,5", "a"], [2.345, "1,5", "b"]])
    assert load_content(content).values.tolist() == [[1.234, 0.5], [2.345, 1.5]]


@pytest.mark.parametrize("options", [{}, {"decimal": "comma"}])
def test_stored_number_keeps_its_spelling(load_content, options):
    rows = [["id", "x", "class"], [3.456, "0,5", 1.234], [4.567, "1,5", 2.345]]
    table = load_content(make_xlsx_file(data=rows), **options)
    assert (table.class_names, table.sample_names) == (("1.234", "2.345"), ("3.456", "4.567"))


def make_formula_file(cell_xml, *, has_prefix=False, is_stale=True):
    """Return a workbook whose cell B3 is `cell_xml`. `is_stale` requests a recalculation."""
    content = make_xlsx_file(data=[["x", "z", "class"], [1, 5, "a"], [2, 6, "b"], [3, 7, "a"]])
    stream = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as source, zipfile.ZipFile(stream, "w") as copy:
        for name in source.namelist():
            xml = source.read(name).decode()
            if name.endswith("sheet1.xml"):
                xml = re.sub(r'<c r="B3".*?</c>', cell_xml, xml)
                if has_prefix:
                    xml = re.sub("<(/?)(?=[a-z])", r"<\1x:", xml).replace("xmlns=", "xmlns:x=")
            copy.writestr(name, xml if is_stale else xml.replace('fullCalcOnLoad="1"', ""))
    return stream.getvalue()


@pytest.mark.parametrize("has_prefix", [False, True])
@pytest.mark.parametrize(
    "cell_xml",
    [
        '<c r="B3"><f>A3*3</f></c>',
        '<c r="B3">\n  <f t="shared" si="0"/>\n  <v/>\n</c>',
        '<c r="B3" t="str"><f>A3*3</f></c>',
        '<c r="B3"><f>A3*3</f><v>0</v></c>',
    ],
)
def test_uncomputed_formula_is_refused(get_error_message, cell_xml, has_prefix):
    content = make_formula_file(cell_xml, has_prefix=has_prefix)
    assert "B3 have no stored values" in get_error_message(content)


@pytest.mark.parametrize(
    ("cell_xml", "is_stale", "expected_value"),
    [
        ('<c r="B3"><f>A3*3</f><v>6</v></c>', True, 6),
        ('<c r="B3"><f>A3*0</f><v>0</v></c>', False, 0),
        ('<c r="B3" t="str"><f>""</f><v></v></c>', False, None),
    ],
)
def test_computed_formula_is_read(load_content, cell_xml, is_stale, expected_value):
    table = load_content(make_formula_file(cell_xml, is_stale=is_stale))
    assert table.get_column(1)[1] == expected_value


def test_uncomputed_formula_matters_only_within_the_table(load_content, get_error_message):
    content = make_xlsx_file(data=[*ROWS, ["Total", "=SUM(B1:B3)"]], other=[["=1+1"]])
    assert get_rows(load_content(content)) == ROWS
    last_row = ["=A3", "=B3", "=C3"]
    assert "A4, B4, C4 have no stored" in get_error_message(make_xlsx_file(data=[*ROWS, last_row]))
