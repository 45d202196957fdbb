import html
from xml.etree import ElementTree

from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from helpers import scale_examples
from nrsref.text import (
    escape_control_characters,
    escape_csv_formula,
    escape_latex,
    escape_markdown,
    escape_xml,
    unescape_csv_formula,
)

SPECIAL_TEXT = st.text("a1 \n\x1b\0\u202e\\`*_[]()<>|&~$#!@-+=.:/'\"%{}^;", max_size=12)


@scale_examples(150)
@given(SPECIAL_TEXT)
def test_escaped_text_is_literal_in_every_format(text):
    visible_text = escape_control_characters(text)
    assert visible_text.isprintable()

    element = ElementTree.fromstring(f'<t a="{escape_xml(text)}">{escape_xml(text)}</t>')
    assert (element.get("a"), element.text or "") == (visible_text, visible_text)

    parser = MarkdownIt("gfm-like", {"linkify": False})
    page = parser.render(f"|h|\n|-|\n| {escape_markdown(text)} |")
    cell = page.partition("<td>")[2].partition("</td>")[0]
    assert "<" not in cell
    assert html.unescape(cell) == visible_text.strip()

    assert unescape_csv_formula(escape_csv_formula(text)) == text
    assert not escape_csv_formula(text).lstrip().startswith(("=", "@"))


def test_latex_commands_are_escaped():
    assert escape_latex(r"\input{x} & $5--6%") == r"\textbackslash{}input\{x\} \& \$5-{}-6\%"
