"""Text in LaTeX: escapes, symbols, line breaks, and characters that the default fonts lack."""

import re

from nrsref.rendering.inline import InlineSyntax
from nrsref.text import escape_latex

_SYMBOL_TABLE = r"""
    … \ldots   − -   × \times   · \cdot   ≈ \approx   ≤ \le   ≥ \ge   ≠ \ne   ² ^2   ³ ^3
    ½ \tfrac12   √ \surd   ∞ \infty   ∩ \cap   ∪ \cup   ∈ \in   ∉ \notin   ⊂ \subset   ⊆ \subseteq
    ⊇ \supseteq   ∅ \emptyset   ∑ \Sigma   ∧ \wedge   ∨ \vee   ∀ \forall   ∃ \exists   ′ {}'
    ← \leftarrow   ↑ \uparrow   → \rightarrow   ↓ \downarrow   ⇒ \Rightarrow
    ★ \bigstar   ☆ \star   ✓ \checkmark   ✗ \times   ● \bullet   ○ \circ   ■ \blacksquare
    □ \square   ▲ \blacktriangle   △ \vartriangle   ▼ \blacktriangledown   ▽ \triangledown
    ◆ \blacklozenge   ◇ \lozenge   ♠ \spadesuit   ♤ \heartsuit   ♣ \clubsuit   ♧ \diamondsuit
    α \alpha   β \beta   γ \gamma   δ \delta   ε \varepsilon   ζ \zeta   η \eta   θ \theta   ι \iota
    κ \kappa   λ \lambda   μ \mu   µ \mu   ν \nu   ξ \xi   ο o   π \pi   ρ \rho   ς \varsigma
    σ \sigma   τ \tau   υ \upsilon   φ \varphi   χ \chi   ψ \psi   ω \omega
    ά \acute\alpha   έ \acute\varepsilon   ή \acute\eta   ί \acute\iota   ό \acute{o}
    ύ \acute\upsilon   ώ \acute\omega   ϊ \ddot\iota   ϋ \ddot\upsilon
    Γ \Gamma   Δ \Delta   Θ \Theta   Λ \Lambda   Ξ \Xi   Π \Pi   Σ \Sigma   Υ \Upsilon   Φ \Phi
    Ψ \Psi   Ω \Omega   Ώ {}'\Omega   Ύ {}'\Upsilon
"""
_SYMBOL_MACROS = (
    dict(re.findall(r"(\S) (\S+)", _SYMBOL_TABLE))
    | {
        greek: rf"\mathrm{{{latin}}}"
        for greek, latin in zip("ΑΒΕΖΗΙΚΜΝΟΡΤΧ", "ABEZHIKMNOPTX", strict=True)
    }
    | {greek: rf"{{}}'\mathrm{{{latin}}}" for greek, latin in zip("ΆΈΉΊΌ", "AEHIO", strict=True)}
    | {digit: f"{{}}_{value}" for value, digit in enumerate("₀₁₂₃₄₅₆₇₈₉")}
)
_GRAPHIC_CHARACTERS = (
    dict.fromkeys("─╌╸━", r"\rule[0.5ex]{0.53em}{0.4pt}")
    | dict.fromkeys("│┃┤└", r"\smash{\rule[-0.3em]{0.4pt}{1.1em}}")
    | {
        shade: rf"\textcolor{{black!{percent}}}{{\smash{{\rule[-0.3em]{{0.53em}}{{1.1em}}}}}}"
        for shade, percent in {"░": 20, "▒": 45, "▓": 70, "█": 100}.items()
    }
)
BREAK_POINT = "\N{ZERO WIDTH SPACE}"
SHRINK_TO_LINE = r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}"

MATH_MODE_SYMBOLS = str.maketrans(
    {symbol: f"{macro} " for symbol, macro in _SYMBOL_MACROS.items()} | {"±": r"\pm "}
)
_TEXT_MODE_SYMBOLS = str.maketrans(
    {symbol: f"${{{macro}}}$" for symbol, macro in _SYMBOL_MACROS.items()}
    | _GRAPHIC_CHARACTERS
    | {"–": "--", "±": r"$\pm$", BREAK_POINT: r"\allowbreak{}"}
)

# \declarecharacter{CHARACTER}{CODE POINT}{pdfLaTeX's font family}{its subfont}{the slot in that}
_CHARACTER_MACROS = r"""\makeatletter
\protected\def\missingcharacter#1{\resizebox{1.6em}{1.2ex}{[U+#1]}}
\ifPDFTeX
  \protected\def\subfontcharacter#1#2#3{{\font\subfont=#1u#2 at \f@size pt\subfont\char"#3}}
  \def\declarecharacter#1#2#3#4#5{\@ifundefined{u8:\detokenize{#1}}{\IfFileExists{c70#3.fd}
    {\DeclareUnicodeCharacter{#2}{\leavevmode\subfontcharacter{#3}{#4}{#5}\allowbreak}}
    {\DeclareUnicodeCharacter{#2}{\missingcharacter{#2}\allowbreak}}}{}}
\else
  \usepackage{fontspec}
  \def\findfont#1#2{\ifdefined#1\else\IfFontExistsTF{#2}{\newfontfamily#1{#2}}{}\fi}
  \findfont\cjkfont{Noto Serif CJK SC}\findfont\cjkfont{FandolSong-Regular.otf}
  \findfont\otherfont{DejaVu Sans}\providecommand\cjkfont{}\providecommand\otherfont{}
  \def\trycharacter#1#2{\iffontchar\font"#1 \char"#1 \else#2\fi}
  \protected\def\findcharacter#1{\leavevmode{\trycharacter{#1}{\otherfont\trycharacter{#1}%
    {\cjkfont\trycharacter{#1}{\missingcharacter{#1}}\allowbreak}}}}
  \def\declarecharacter#1#2#3#4#5{\AtBeginDocument{\catcode"#2=\active
    \begingroup\lccode`\~="#2 \lowercase{\endgroup\protected\def~}{\findcharacter{#2}}}}
\fi
\makeatother
"""
# The families of the CJK package, by the encoding whose characters they have.
_FONT_FAMILY_BY_ENCODING = {"gb2312": "gbsn", "big5": "bsmi"}
_MAX_WORD_LENGTH = 30


def escape_text(text: str) -> str:
    """Escape `text` for text mode. A word that could exceed the line gets break points."""
    return escape_latex(insert_break_points(text, _MAX_WORD_LENGTH)).translate(_TEXT_MODE_SYMBOLS)


def format_code(text: str) -> str:
    """Escape `text`, and set it in a monospaced font."""
    return rf"\texttt{{{escape_text(text)}}}".replace("'", r"\textquotesingle{}")


def insert_break_points(text: str, max_word_length: int) -> str:
    """Let a line break inside each word of `text` that is longer than `max_word_length`.

    It breaks after a separator, or else after every `max_word_length` characters.
    """
    part_pattern = re.compile(rf"[^-+_=/,]{{0,{max_word_length - 1}}}.")
    return re.sub(
        rf"[^\s{BREAK_POINT}]{{{max_word_length + 1},}}",
        lambda word: BREAK_POINT.join(part_pattern.findall(word[0])),
        text,
    )


LATEX_SYNTAX = InlineSyntax(
    escape=escape_text,
    bold=lambda text: rf"\textbf{{{text}}}",
    code=format_code,
    link=lambda text, target: text,
    has_math=True,
)


def declare_characters(latex: str) -> str:
    """Return the lines of a preamble with which every character in `latex` compiles."""
    characters = sorted({character for character in latex if not character.isascii()})
    if not characters:
        return ""
    return _CHARACTER_MACROS + "".join(map(_declare_character, characters))


def _declare_character(character: str) -> str:
    code_point = f"{ord(character):04X}"
    families = [
        family
        for encoding, family in _FONT_FAMILY_BY_ENCODING.items()
        if character.encode(encoding, "ignore")
    ]
    family = families[0] if families else "none"
    arguments = (character, code_point, family, code_point[:-2].lower(), code_point[-2:])
    return rf"\declarecharacter{{{'}{'.join(arguments)}}}" + "\n"
