"""Project-wide rules that neither ruff nor mypy can check. Most inspect the syntax tree."""

import ast
import inspect
from annotationlib import Format
from collections import defaultdict
from pathlib import Path

import pytest

import nrsref
from nrsref.parameters import PARAMETER_SPECS
from nrsref.sklearn import NeighborhoodSelector, NeighborhoodSelectorCV

PROJECT_ROOT = Path(__file__).parents[1]

INPUT_ERROR_NAMES = {"InputError", "MissingExtraError"}
METHOD_AND_STRATEGY_NAMES = {
    *nrsref.METHODS,
    *(method.strategy.name for method in nrsref.METHODS.values()),
}
# methods/ defines the methods, and claims/ is about particular papers.
METHOD_AWARE_DIRECTORIES = ("nrsref/methods/", "nrsref/claims/")


def parse_modules(*directories):
    """Return the syntax tree of each module in `directories`, by its relative path."""
    return {
        path.relative_to(PROJECT_ROOT).as_posix(): ast.parse(path.read_bytes())
        for directory in directories
        for path in sorted((PROJECT_ROOT / directory).rglob("*.py"))
    }


@pytest.fixture(scope="module")
def source_modules():
    return parse_modules("nrsref", "tui")


def find_violations(modules, is_violation):
    """Return the location of each node in `modules` for which `is_violation` is true."""
    return [
        f"{path}:{node.lineno}"
        for path, tree in modules.items()
        for node in ast.walk(tree)
        if is_violation(node)
    ]


def is_input_error_without_kind(node):
    if not isinstance(node, ast.Call):
        return False
    callee_name = ast.unparse(node.func).rpartition(".")[2]
    return callee_name in INPUT_ERROR_NAMES and all(item.arg != "kind" for item in node.keywords)


def is_builtin_name(node):
    """Return whether `node` is a method's or strategy's name, or a collection that has one."""
    if isinstance(node, ast.Tuple | ast.List | ast.Set):
        return any(map(is_builtin_name, node.elts))
    return isinstance(node, ast.Constant) and node.value in METHOD_AND_STRATEGY_NAMES


def is_comparison_with_builtin_name(node):
    match node:
        case ast.Compare():
            return any(map(is_builtin_name, [node.left, *node.comparators]))
        case ast.MatchValue():
            return is_builtin_name(node.value)
        case ast.Call(func=ast.Attribute(attr="startswith" | "endswith")):
            return any(map(is_builtin_name, node.args))
    return False


def iter_type_names(tree):
    """Yield the names of a module's classes and type aliases, including implicit aliases."""
    for statement in tree.body:
        match statement:
            case ast.ClassDef(name=name) | ast.TypeAlias(name=ast.Name(id=name)):
                yield name
            case ast.Assign(targets=[ast.Name(id=name)]):
                if name.lstrip("_")[:1].isupper() and not name.isupper():
                    yield name


def get_parameter_names(function):
    return set(inspect.signature(function, annotation_format=Format.STRING).parameters)


def test_every_input_error_has_a_kind(source_modules):
    assert find_violations(source_modules, is_input_error_without_kind) == []


def test_only_methods_and_claims_compare_method_names(source_modules):
    modules = {
        path: tree
        for path, tree in source_modules.items()
        if not path.startswith(METHOD_AWARE_DIRECTORIES)
    }
    assert find_violations(modules, is_comparison_with_builtin_name) == []


def test_type_names_are_unique(source_modules):
    paths_by_name = defaultdict(set)
    for path, tree in (source_modules | parse_modules("tests", "benchmarks")).items():
        for name in iter_type_names(tree):
            paths_by_name[name.lstrip("_")].add(path)
    assert {name: paths for name, paths in paths_by_name.items() if len(paths) > 1} == {}


def test_select_has_a_keyword_for_each_option():
    other_names = {"table", "method", "engine", "progress", "patient", "other_options"}
    assert get_parameter_names(nrsref.select) - other_names == set(PARAMETER_SPECS)


def test_selector_has_a_keyword_for_each_option():
    other_names = {"method", "engine", "patient", "parameters", "nominal", "id", "split_copies"}
    assert get_parameter_names(NeighborhoodSelector) - other_names == set(PARAMETER_SPECS)


def test_tuning_selector_has_a_keyword_or_a_grid_for_each_option():
    keywords = get_parameter_names(NeighborhoodSelectorCV)
    missing_names = [
        name
        for name, spec in PARAMETER_SPECS.items()
        if keywords.isdisjoint({name, spec.grid_name})
    ]
    assert missing_names == []


@pytest.mark.parametrize(
    ("is_violation", "source"),
    [
        (is_input_error_without_kind, "raise InputError('message', parameter='radius')"),
        (is_input_error_without_kind, "raise errors.MissingExtraError('message')"),
        (is_comparison_with_builtin_name, "method.name == 'fnsije'"),
        (is_comparison_with_builtin_name, "strategy.name not in ('gain', 'other')"),
        (is_comparison_with_builtin_name, "method.name.startswith('fnsije')"),
        (is_comparison_with_builtin_name, "match name:\n    case 'rank': pass"),
    ],
)
def test_violation_is_detected(is_violation, source):
    assert len(find_violations({"example.py": ast.parse(source)}, is_violation)) == 1


def test_type_names_include_aliases_and_exclude_constants():
    tree = ast.parse("class Table: pass\ntype Row = list\n_Cell = str | None\nLIMIT = 1\ncount = 2")
    assert list(iter_type_names(tree)) == ["Table", "Row", "_Cell"]
