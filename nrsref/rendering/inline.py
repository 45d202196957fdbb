"""Inline markup, shared by the Markdown, LaTeX and HTML renderers."""

from collections.abc import Callable
from itertools import groupby
from typing import NamedTuple

from nrsref.rendering.blocks import Paragraph, Span, TextLine, to_plain_text


class InlineSyntax(NamedTuple):
    """A format's escape function, and its markup for bold text, code and links.

    `bold` and `link` receive escaped text. `code` receives unescaped text.
    """

    escape: Callable[[str], str]
    bold: Callable[[str], str]
    code: Callable[[str], str]
    link: Callable[[str, str], str]
    has_math: bool = False

    def render_line(self, line: TextLine) -> str:
        """Return `line` in this syntax."""
        parts: list[str] = []
        for is_marked, spans in groupby(line, _has_markup):
            if is_marked:
                parts += map(self._render_span, spans)
            else:
                # An escape can depend on its context, so adjacent spans are escaped together.
                parts.append(self.escape(to_plain_text(list(spans))))
        return "".join(parts)

    def render_paragraph(self, paragraph: Paragraph) -> str:
        """Return `paragraph` in this syntax, with a leading term in bold."""
        if not paragraph.defines_term:
            return self.render_line(paragraph.line).strip()
        term, *definition = paragraph.line
        return f"{self.bold(self.escape(term.text.strip()))} {self.render_line(definition).strip()}"

    def _render_span(self, span: Span) -> str:
        if span.latex and self.has_math:
            return f"${span.latex}$"
        text = self.code(span.text) if span.role == "code" else self.escape(span.text)
        if span.role == "bold":
            text = self.bold(text)
        return self.link(text, span.link) if span.link else text


def _has_markup(span: Span) -> bool:
    return span.role in ("bold", "code") or bool(span.link or span.latex)
