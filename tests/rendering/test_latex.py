import pytest
from latex_compiler import compile_latex

from nrsref.rendering import (
    Heading,
    MathBlock,
    PlotBlock,
    PlotSeries,
    Span,
    ValueCell,
    VerbatimBlock,
    make_paragraph,
    make_table,
    render_latex,
)

GREEK = "αβγδεζηθικλμνξοπρςστυφχψω ΑΒΓΔΕΖΗΘΙΚΛΜΝΞΟΠΡΣΤΥΦΧΨΩ Ηλικία βάρος"
SYMBOLS = "±²³·½×…↑→↓∈−√∩∪≈≤≥─━│┃└┤╌╸█░▒▓■□▲△▼▽◆◇○●★☆♠♣♤♧✓✗"
NAMES = "Größe TNF-α 年龄 體重 ą þ « ℃ класс 🧪 \U0010fffd [x] 50% a_b $ \\def"


def make_blocks():
    labels = [f"hangi+radius=0.{index}+ties=relevance" for index in range(14)]
    results = [["W" * 60, *[ValueCell("100.0 ± 10.0", is_best=True)] * 14]] * 3
    subsets = [[f"table{index}", "probe_1, " * 30 + "x" * 200] for index in range(30)]
    series = [PlotSeries(NAMES, [(0, 1), (1, 2)], has_line=True), PlotSeries("", [(0.5, 1e-7)])]
    return [
        Heading(NAMES, 1),
        make_paragraph(f"{GREEK} {SYMBOLS} {NAMES} {'f' * 300}"),
        MathBlock("δ ≤ √2 · λ", label=NAMES),
        MathBlock("long", latex=" + ".join(["x_i"] * 80)),
        make_table(["table", *labels], results, title=NAMES),
        make_table(["table", NAMES], subsets, left_aligned=(0, 1), title="Subsets"),
        make_table(["name", "n"], [[NAMES, "1"]]),
        VerbatimBlock([[Span(SYMBOLS)], [], [Span(NAMES)], [Span("nrsref select " * 30)]]),
        PlotBlock(NAMES, "年龄", "δ", series),
    ]


@pytest.mark.parametrize("engine", ["pdflatex", "xelatex"])
def test_document_compiles_and_fits_the_page(tmp_path, engine):
    path = tmp_path / "document.tex"
    path.write_text(render_latex(make_blocks()), encoding="utf-8")
    text = compile_latex(path, engine)
    for expected in ("Größe", "Table 2: Subsets", "Figure 1", "U+10FFFD", "table29", "λ"):
        assert expected in text
    assert "年龄" in text or "U+5E74" in text


def test_greek_letters_and_symbols_need_no_font():
    assert render_latex([make_paragraph(GREEK + SYMBOLS)]).isascii()


def test_wide_table_continues_with_its_label_column():
    table = make_table(["name", *"abcdefghijkl"], [["iris", *["100.0 ± 10.0"] * 12]], title="T")
    lines = render_latex([table]).splitlines()
    assert [line.count("100.0") for line in lines if line.startswith("iris")] == [6, 6]
