"""docs/api.md is current, and the docstrings behind it are complete."""

import importlib.util
import re

import pytest

from docs.pages import PROJECT_ROOT

GENERATOR_PATH = PROJECT_ROOT / "docs/generate_api.py"
PARAMETER_SECTIONS = ("Parameters", "Other Parameters")


@pytest.fixture(scope="module")
def generator():
    spec = importlib.util.spec_from_file_location("generate_api", GENERATOR_PATH)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


@pytest.fixture(scope="module")
def definitions(generator):
    """Return the definition of each listed name, by its dotted path."""
    paths = [path for paths in generator.list_entries().values() for path in paths]
    return {path: generator.get_definition(path) for path in paths}


def collect_entry_names(generator, definition, section_titles=PARAMETER_SECTIONS):
    """Return the names that have an entry under one of `section_titles` in a docstring."""
    return {
        name.lstrip("*")
        for title, text in generator.split_sections(definition).items()
        if title in section_titles
        for field in generator.parse_fields(text)
        for name in field.names
    }


def test_page_is_current(generator):
    is_current = generator.PAGE_PATH.read_text(encoding="utf-8") == generator.render_page()
    assert is_current, "run `python docs/generate_api.py`"


def test_every_name_has_a_docstring(definitions):
    assert [path for path, definition in definitions.items() if not definition.docstring] == []


def test_every_parameter_has_an_entry(generator, definitions):
    """A constructor's parameter may be documented as an attribute, or by a base class."""
    missing_names = {}
    for path, definition in definitions.items():
        if signature := generator.get_signature(path):
            documented = collect_entry_names(generator, definition)
            if definition.is_class:
                documented.update(member.name for member in generator.list_members(path))
                for owner in (definition, *definition.mro()):
                    documented |= collect_entry_names(generator, owner, generator.TABLE_SECTIONS)
            missing_names[path] = sorted(signature.parameters.keys() - documented)
    assert {path: names for path, names in missing_names.items() if names} == {}


def test_every_entry_is_a_parameter(generator, definitions):
    stale_names = {}
    for path, definition in definitions.items():
        signature = generator.get_signature(path)
        if signature and all(
            item.kind != item.VAR_KEYWORD for item in signature.parameters.values()
        ):
            documented = collect_entry_names(generator, definition)
            stale_names[path] = sorted(documented - signature.parameters.keys())
    assert {path: names for path, names in stale_names.items() if names} == {}


def test_every_method_parameter_is_documented(generator, definitions):
    """A method may name a parameter in its text, between backticks, instead of in an entry."""
    missing_names = {}
    class_paths = [path for path, definition in definitions.items() if definition.is_class]
    for class_path in class_paths:
        for member in generator.list_members(class_path):
            path = f"{class_path}.{member.name}"
            if signature := generator.get_signature(path):
                documented = collect_entry_names(generator, member)
                documented.update(re.findall(r"`(\w+)[^`]*`", member.docstring.value))
                missing_names[path] = sorted(signature.parameters.keys() - documented)
    assert {path: names for path, names in missing_names.items() if names} == {}
