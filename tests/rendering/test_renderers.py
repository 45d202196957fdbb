import csv
from xml.etree import ElementTree

import pytest

from nrsref.rendering import (
    BarCell,
    BulletList,
    Heading,
    ImageBlock,
    MathBlock,
    Paragraph,
    PlotBlock,
    Span,
    ValueCell,
    VerbatimBlock,
    make_paragraph,
    make_table,
    render_csv,
    render_html,
    render_latex,
    render_markdown,
    render_text,
)

RESULTS = make_table(
    ["table", "first", "second"],
    [
        ["iris", ValueCell("96.0 ± 1.5", 96.04, 1.53, is_best=True), ValueCell("-")],
        ["=cmd", ValueCell("7", 7.25), "@text"],
    ],
    title="Accuracy, %",
)
UNSAFE_TEXT = "a|b_\x1b[31m $x$ \\def"


def test_text_continues_a_wide_titled_table_below():
    assert render_text([RESULTS], width=20).splitlines() == [
        "Accuracy, %",
        "table       first",
        "iris   96.0 ± 1.5",
        "=cmd            7",
        "",
        "table  second",
        "iris        -",
        "=cmd    @text",
    ]


def test_text_aligns_double_width_characters():
    table = make_table(["name", "n"], [["花瓣", "1"], ["petal", "10"]])
    assert render_text([table]) == "name    n\n花瓣    1\npetal  10\n"


def test_an_untitled_table_omits_columns_without_text():
    table = make_table(["name", "bar", "n"], [["a", BarCell(0.5), "1"]], has_header=False)
    assert render_text([table]) == "a  1\n"


def test_markdown_marks_the_best_value():
    assert render_markdown([RESULTS]).splitlines()[:5] == [
        "### Accuracy, %",
        "",
        "| table | first | second |",
        "| --- | ---: | ---: |",
        r"| iris | **96.0 ± 1.5** | \- |",
    ]


def test_markdown_inline_markup():
    line = [Span("see "), Span("x", link="#x"), Span(" and "), Span("a`b", "code")]
    assert render_markdown([BulletList([line])]) == "- see [x](#x) and `` a`b ``\n"


def test_latex_fragment_is_a_captioned_float():
    lines = render_latex([RESULTS], is_standalone=False).splitlines()
    assert lines[:4] == [
        r"\begin{table}",
        r"\centering",
        r"\caption{Accuracy, \%}",
        r"\begin{tabular}{lrr}",
    ]
    assert r"iris & \textbf{96.0 $\pm$ 1.5} & - \\" in lines


def test_csv_has_full_precision_and_no_formula():
    assert list(csv.reader(render_csv([make_paragraph("skipped"), RESULTS]).splitlines()))[1:] == [
        ["Accuracy, %", "iris", "first", "96.04", "1.53"],
        ["Accuracy, %", "'=cmd", "first", "7.25", ""],
        ["Accuracy, %", "'=cmd", "second", "'@text", ""],
    ]


@pytest.mark.parametrize(
    "block",
    [
        Heading(UNSAFE_TEXT, 1),
        make_paragraph(UNSAFE_TEXT),
        Paragraph([Span(UNSAFE_TEXT, "strong"), Span(UNSAFE_TEXT)]),
        BulletList([[Span(UNSAFE_TEXT, "bold")]]),
        MathBlock("1 + 1", label=UNSAFE_TEXT),
        make_table([UNSAFE_TEXT], [[UNSAFE_TEXT]], title=UNSAFE_TEXT),
        PlotBlock(UNSAFE_TEXT, "x", "y", []),
        ImageBlock(UNSAFE_TEXT, "figure"),
    ],
    ids=lambda block: type(block).__name__,
)
def test_user_text_is_escaped_in_every_block(block):
    assert r"a|b_\x1b[31m $x$ \def" in render_text([block])
    assert r"a\|b\_\\x1b\[31m \$x\$ \\def" in render_markdown([block])
    assert r"\$x\$ \textbackslash{}def" in render_latex([block])
    for render in (render_text, render_markdown, render_latex, render_html):
        assert "\x1b" not in render([block])


def test_verbatim_lines_are_not_wrapped():
    assert render_text([VerbatimBlock([[Span("a b " * 10)]])], width=10) == "a b " * 9 + "a b\n"


def test_html_keeps_markup_in_names_as_text():
    name = "<script>&"
    table = make_table([name], [[ValueCell(name, is_best=True)]], title=name)
    root = ElementTree.fromstring(render_html([table, make_paragraph(name)]))
    assert [root.findtext(f".//{tag}") for tag in ("caption", "th", "strong", "p")] == [name] * 4
