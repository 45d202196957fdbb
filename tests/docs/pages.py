"""The Markdown pages of the project, parsed into code blocks, links and anchors."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

import pytest
from markdown_it import MarkdownIt
from markdown_it.token import Token

PROJECT_ROOT = Path(__file__).parents[2]
MANUAL_PATHS = [PROJECT_ROOT / "README.md", *sorted(PROJECT_ROOT.glob("docs/*.md"))]
SKIP_MARKER = "# Not run in the tests: "

_FILE_INTRODUCTION = re.compile(r"\bas\s+`([\w./-]+\.\w+)`:$")


class CodeBlock(NamedTuple):
    """A fenced block. `file_name` is set if the sentence before it ends in "as `NAME.ext`:"."""

    language: str
    source: str
    line_number: int
    file_name: str | None

    @property
    def is_skipped(self):
        return self.source.startswith(SKIP_MARKER)


@dataclass(frozen=True)
class MarkdownPage:
    text: str
    tokens: list[Token]

    @classmethod
    def parse(cls, text):
        return cls(text, MarkdownIt("commonmark").enable("table").parse(text))

    @property
    def code_blocks(self):
        blocks = []
        preceding_text = ""
        for token in self.tokens:
            if token.type == "inline":
                preceding_text = token.content
            elif token.type == "fence":
                match = _FILE_INTRODUCTION.search(preceding_text)
                file_name = match[1] if match else None
                blocks.append(CodeBlock(token.info, token.content, token.map[0] + 1, file_name))
                preceding_text = ""
        return blocks

    @property
    def code_spans(self):
        return {token.content for token in self._inline_tokens if token.type == "code_inline"}

    @property
    def link_targets(self):
        links = [token for token in self._inline_tokens if token.type in ("link_open", "image")]
        return [link.attrGet("href") or link.attrGet("src") for link in links]

    @property
    def anchors(self):
        """The anchors that GitHub derives from the headings. A repeated one gets a suffix."""
        anchors = set()
        occurrences = Counter()
        for index, token in enumerate(self.tokens):
            if token.type == "heading_open":
                title = "".join(child.content for child in self.tokens[index + 1].children)
                slug = re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-")
                anchors.add(f"{slug}-{occurrences[slug]}" if occurrences[slug] else slug)
                occurrences[slug] += 1
        return anchors

    @property
    def _inline_tokens(self):
        return [child for token in self.tokens for child in token.children or ()]


@cache
def read_page(path):
    """Return the page at `path`, which may be relative to the project root."""
    return MarkdownPage.parse((PROJECT_ROOT / path).read_text(encoding="utf-8"))


def parametrize_paths(paths):
    """Return a decorator that runs a test once for each of `paths`, as the argument `path`."""
    ids = [path.relative_to(PROJECT_ROOT).as_posix() for path in paths]
    return pytest.mark.parametrize("path", paths, ids=ids)
