"""Regenerate api.md from the docstrings: python docs/generate_api.py"""

import inspect
import pkgutil
import re
import textwrap
from annotationlib import Format
from collections.abc import Iterator
from enum import EnumType
from functools import cache
from itertools import batched
from pathlib import Path
from typing import NamedTuple

import griffe

from nrsref.rendering import (
    Block,
    BulletList,
    Heading,
    Paragraph,
    Span,
    VerbatimBlock,
    make_paragraph,
    make_table,
    render_markdown,
)

PAGE_PATH = Path(__file__).with_name("api.md")
INTRODUCTION = [
    Span("This page is generated from the docstrings. The reference engine is listed under "),
    Span("equations", link="equations.md"),
    Span("."),
]

# Each section's module, and the names to list if these are not all of its `__all__`.
SECTIONS: dict[str, tuple[str, ...] | None] = {
    "nrsref": None,
    "nrsref.errors": ("MissingExtraError",),
    "nrsref.api": ("prepare", "conclude"),
    "nrsref.selection": ("Search",),
    "nrsref.search": None,
    "nrsref.reducts": None,
    "nrsref.methods": None,
    "nrsref.evaluation": None,
    "nrsref.sklearn": None,
    "nrsref.statistics": None,
    "nrsref.oracle": None,
    "nrsref.oracle.form_comparison": ("compare_forms", "FormComparison", "FormDisagreement"),
    "nrsref.strategies": None,
    "nrsref.examples": None,
    "nrsref.claims": ("verify",),
    "nrsref.fast": ("threads", "CountMeasure", "DenseNeighborhoodSystem", "RequiredCounts"),
}

TABLE_SECTIONS = ("Parameters", "Other Parameters", "Attributes")
_PARAGRAPH_SECTIONS = ("Returns", "Yields", "Raises", "Warns")
_MAX_SIGNATURE_WIDTH = 96
_LITERAL_TYPES = (str, bool, int, float, tuple, type(None))


class DocstringField(NamedTuple):
    """One entry of a numpydoc section. Several names may share a type and a description."""

    names: list[str]
    type_text: str
    description: str


def is_public(name: str) -> bool:
    """Return whether `name` has no leading underscore."""
    return not name.startswith("_")


@cache
def load_package() -> griffe.Module:
    """Parse the source of nrsref. Unlike `inspect`, this finds the docstrings of constants."""
    return griffe.load("nrsref", search_paths=[PAGE_PATH.parents[1]])


def get_definition(path: str) -> griffe.Object:
    """Return the object with the dotted `path`, following imports to its definition."""
    member = load_package()[path.removeprefix("nrsref.")] if "." in path else load_package()
    return member.final_target if member.is_alias else member


def list_entries() -> dict[str, list[str]]:
    """Return the dotted paths in each section. An object is listed only in the first one."""
    entries: dict[str, list[str]] = {}
    seen_paths = set()
    for module, names in SECTIONS.items():
        entries[module] = []
        for name in names or list_public_names(module):
            path = f"{module}.{name}"
            canonical_path = get_definition(path).path
            if canonical_path not in seen_paths:
                seen_paths.add(canonical_path)
                entries[module].append(path)
    return entries


def list_public_names(module: str) -> list[str]:
    """Return the exported names of `module`: functions first, then classes, then constants."""
    definition = get_definition(module)
    names = definition.exports or [
        name
        for name, member in definition.members.items()
        if not member.is_alias and is_public(name)
    ]
    kinds = [griffe.Kind.FUNCTION, griffe.Kind.CLASS, griffe.Kind.ATTRIBUTE, griffe.Kind.TYPE_ALIAS]
    return sorted(names, key=lambda name: kinds.index(get_definition(f"{module}.{name}").kind))


def list_members(path: str) -> list[griffe.Object]:
    """Return the public members of the class at `path` that have a docstring.

    Members of a private base class are included, because that class has no entry.
    """
    definition = get_definition(path)
    private_bases = [base for base in definition.mro() if not is_public(base.name)]
    members = {}
    for owner in (*reversed(private_bases), definition):
        members |= {
            name: member
            for name, member in owner.members.items()
            if is_public(name) and not member.is_alias and member.docstring
        }
    return list(members.values())


def get_signature(path: str) -> inspect.Signature | None:
    """Return the signature of the object at `path` without `self`, or None if it has none."""
    definition = get_definition(path)
    if not (definition.is_function or definition.is_class):
        return None
    value = pkgutil.resolve_name(path)
    if isinstance(value, EnumType):
        return None
    try:
        signature = inspect.signature(value, annotation_format=Format.STRING)
    except ValueError:  # An exception class that inherits a built-in constructor.
        return None
    parameters = [item for item in signature.parameters.values() if item.name != "self"]
    return signature.replace(parameters=parameters)


def split_sections(definition: griffe.Object) -> dict[str, str]:
    """Return the text of each numpydoc section of `definition`. The summary has the title ""."""
    text = definition.docstring.value if definition.docstring else ""
    parts = ["", *re.split(r"^(\w[\w ]*)\n-{3,}$", text, flags=re.MULTILINE)]
    return {title: body.strip("\n") for title, body in batched(parts, 2, strict=True)}


def parse_fields(section_text: str) -> list[DocstringField]:
    """Return the entries of a numpydoc section, each a header and its indented description.

    griffe's parser is not used, because it drops parts of a type such as `{"a", "b"} or int`.
    """
    fields = []
    for entry in re.split(r"\n(?=\S)", section_text):
        header, _, description = entry.partition("\n")
        names, _, type_text = header.partition(" : ")
        fields.append(DocstringField(names.split(", "), type_text, description))
    return fields


def format_signature(path: str, signature: inspect.Signature) -> list[str]:
    """Return the lines of `signature` without annotations. A complex default appears as `...`."""
    parameters = []
    for parameter in signature.parameters.values():
        default = parameter.default
        if default is not parameter.empty and type(default) not in _LITERAL_TYPES:
            default = ...
        parameters.append(parameter.replace(annotation=parameter.empty, default=default))
    text = str(inspect.Signature(parameters)).replace("=Ellipsis", "=...")
    name = path.rpartition(".")[2]
    return textwrap.wrap(name + text, _MAX_SIGNATURE_WIDTH, subsequent_indent="    ")


def parse_inline(text: str) -> list[Span]:
    """Return `text` on one line, with the parts between backticks as code."""
    parts = re.split(r"`([^`]+)`", " ".join(text.split()))
    return [Span(part, "code" if index % 2 else "") for index, part in enumerate(parts) if part]


def make_verbatim(lines: list[str]) -> VerbatimBlock:
    """Return a code block of `lines`."""
    return VerbatimBlock([[Span(line)] for line in lines])


def iter_text_blocks(text: str) -> Iterator[Block]:
    """Yield the paragraphs, bullet lists and code blocks of a docstring's free `text`."""
    for chunk in text.split("\n\n"):
        if chunk.startswith((">>>", " ")):
            yield make_verbatim(textwrap.dedent(chunk).splitlines())
        elif chunk.startswith("- "):
            items = re.split(r"^- ", chunk, flags=re.MULTILINE)[1:]
            yield BulletList([parse_inline(item) for item in items])
        else:
            yield Paragraph(parse_inline(chunk))


def make_field_table(title: str, fields: list[DocstringField]) -> Block:
    """Return a table of `fields`, whose first column has the header `title`."""
    rows = []
    for field in fields:
        names = ", ".join(f"`{name}`" for name in field.names)
        rows.append([parse_inline(text) for text in (names, field.type_text, field.description)])
    return make_table([title, "Type", "Description"], rows, left_aligned=range(3))


def iter_section_blocks(title: str, text: str) -> Iterator[Block]:
    """Yield the blocks of the numpydoc section with this `title` and `text`."""
    if title in TABLE_SECTIONS:
        yield make_field_table(title, parse_fields(text))
    elif title in _PARAGRAPH_SECTIONS:
        for field in parse_fields(text):
            type_text = field.type_text or ", ".join(field.names)
            spans = parse_inline(f"`{type_text}`. {field.description}")
            yield Paragraph([Span(title, "bold"), Span(" "), *spans])
    elif text:
        if title:
            yield make_paragraph(title, "bold")
        yield from iter_text_blocks(text)


def iter_entry_blocks(path: str, level: int = 3) -> Iterator[Block]:
    """Yield the heading, signature and docstring of the object at `path`, then its members."""
    definition = get_definition(path)
    yield Heading(path, level)
    if signature := get_signature(path):
        yield make_verbatim(format_signature(path, signature))
    for title, text in split_sections(definition).items():
        yield from iter_section_blocks(title, text)
    if definition.is_class:
        yield from iter_class_blocks(path)


def iter_class_blocks(path: str) -> Iterator[Block]:
    """Yield the nearest public base, the properties and the methods of the class at `path`."""
    base_names = [base.name for base in get_definition(path).mro() if is_public(base.name)]
    if base_names:
        yield Paragraph(parse_inline(f"A subclass of `{base_names[0]}`."))
    members = list_members(path)
    fields = [
        DocstringField([member.name], str(member.annotation or ""), member.docstring.value)
        for member in members
        if member.is_attribute
    ]
    if fields:
        yield make_field_table("Members", fields)
    for member in members:
        if member.is_function:
            yield from iter_entry_blocks(f"{path}.{member.name}", level=4)


def make_link(path: str) -> Span:
    """Return a link to the heading of `path`, which shows its last component."""
    return Span(path.rpartition(".")[2], "code", "#" + path.lower().replace(".", ""))


def make_index(entries: dict[str, list[str]]) -> Block:
    """Return a table that links to each of `entries`."""
    rows = []
    for module, paths in entries.items():
        spans = [span for path in paths for span in (make_link(path), Span(", "))]
        rows.append([[make_link(module)._replace(text=module)], spans[:-1]])
    return make_table(["Module", "Names"], rows, left_aligned=range(2))


def render_page() -> str:
    """Return the text of api.md."""
    entries = list_entries()
    blocks = [Heading("API reference", 1), Paragraph(INTRODUCTION), make_index(entries)]
    for module, paths in entries.items():
        blocks.append(Heading(module, 2))
        for path in paths:
            blocks += iter_entry_blocks(path)
    return render_markdown(blocks)


if __name__ == "__main__":
    PAGE_PATH.write_text(render_page(), encoding="utf-8")
