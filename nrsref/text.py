"""Escaping of users' text for each output format, and formatting of message fragments."""

import html
import re
from collections.abc import Iterable

# Controls, line separators, direction overrides, and the code points that XML forbids.
_UNPRINTABLE = re.compile(
    r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)
_MARKDOWN_SYNTAX = re.compile(r"[\\`*\[\]<>|&~$#!@]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.")
_MARKDOWN_LIST_MARKER = re.compile(r"^(\s*\d+(?=[.)])|\s*\d*(?=[-+=]))([-+=.)])(?=[-=\s]|$)")
_LATEX_ESCAPES = str.maketrans(
    {symbol: "\\" + symbol for symbol in "&%$#_{}"}
    # After a row's \\, a bare [ or * would be read as its argument.
    | {symbol: "{" + symbol + "}" for symbol in "[]*"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "`": r"\textasciigrave{}",
    }
)
# A signed number, or a sign alone, is not a formula.
_SPREADSHEET_FORMULA = re.compile(
    r"'*\s*(?![-+](?:(?:\d++\.?\d*+|\.\d+)(?:[eE][-+]?\d+)?)?\Z)[-+=@]"
)


def escape_control_characters(text: str) -> str:
    r"""Escape `text` for a terminal: the result is one line, with control codes made visible.

    rich and Textual also parse markup, so pass them the result inside a `Text`.

    >>> print(escape_control_characters("red\x1b[31m\nwine"))
    red\x1b[31m\nwine
    """
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], text)


def escape_markdown(text: str) -> str:
    r"""Escape `text` for a Markdown paragraph or table cell.

    >>> print(escape_markdown("a|b *c* petal_width"))
    a\|b \*c\* petal_width
    """
    return _MARKDOWN_LIST_MARKER.sub(
        r"\1\\\2", _MARKDOWN_SYNTAX.sub(r"\\\g<0>", escape_control_characters(text))
    )


def escape_latex(text: str) -> str:
    r"""Escape `text` for LaTeX's text mode.

    >>> print(escape_latex("50% of a_1"))
    50\% of a\_1
    """
    return re.sub("-(?=-)", "-{}", escape_control_characters(text).translate(_LATEX_ESCAPES))


def escape_xml(text: str) -> str:
    """Escape `text` for the content or a quoted attribute of an XML, SVG or HTML element.

    >>> escape_xml('<a b="c">')
    '&lt;a b=&quot;c&quot;&gt;'
    """
    return html.escape(escape_control_characters(text))


def escape_csv_formula(text: str) -> str:
    """Prefix an apostrophe if a spreadsheet would evaluate `text` as a formula.

    Quoting is left to the `csv` module.

    >>> escape_csv_formula("=1+1"), escape_csv_formula("-0.5")
    ("'=1+1", '-0.5')
    """
    return "'" + text if _SPREADSHEET_FORMULA.match(text) else text


def unescape_csv_formula(cell: str) -> str:
    """Invert `escape_csv_formula`.

    >>> unescape_csv_formula("'=1+1"), unescape_csv_formula("'tis")
    ('=1+1', "'tis")
    """
    return cell[1:] if cell.startswith("'") and _SPREADSHEET_FORMULA.match(cell) else cell


def format_count(count: int, noun: str, plural: str = "") -> str:
    """Format `count` with `noun`, or with `plural` (default: `noun` + "s") unless it is 1.

    >>> format_count(1, "row"), format_count(2000, "class", "classes")
    ('1 row', '2,000 classes')
    """
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def quote_truncated(text: str) -> str:
    """Quote a cell or name for a message, truncated to 40 characters."""
    return repr(text if len(text) <= 40 else text[:37] + "...")


def join_truncated(items: Iterable[str], max_items: int = 5) -> str:
    """Join the first `max_items` of `items` with commas, and count the omitted ones.

    >>> join_truncated("abcd", 2)
    'a, b and 2 more'
    """
    items = list(items)
    suffix = f" and {len(items) - max_items:,} more" if len(items) > max_items else ""
    return ", ".join(items[:max_items]) + suffix
