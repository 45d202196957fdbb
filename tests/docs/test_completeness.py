"""The manual mentions every method, option, key and tag that the code defines."""

import argparse
import re

import pytest

from docs.pages import PROJECT_ROOT, MarkdownPage, read_page
from nrsref import METHODS, load, select
from nrsref.cli.data import add_data_arguments
from nrsref.cli.options import add_search_arguments
from nrsref.oracle import load_vectors
from nrsref.search import STOP_REASONS
from nrsref_tui.keys import KEYS


def iter_trace_keys(value):
    """Yield the keys of a trace at every depth, except the option names under `parameters`."""
    if isinstance(value, dict):
        for key, item in value.items():
            yield key
            if key != "parameters":
                yield from iter_trace_keys(item)
    elif isinstance(value, list):
        for item in value:
            yield from iter_trace_keys(item)


def test_every_method_and_stop_reason_is_documented():
    assert {*METHODS, *STOP_REASONS} <= read_page("docs/methods.md").code_spans


@pytest.mark.parametrize(
    ("path", "add_arguments"),
    [("docs/select.md", add_search_arguments), ("docs/data.md", add_data_arguments)],
)
def test_every_flag_is_documented(path, add_arguments):
    parser = argparse.ArgumentParser(add_help=False)
    add_arguments(parser)
    assert set(re.findall(r"--[a-z-]+", parser.format_usage())) <= read_page(path).code_spans


def test_every_key_binding_is_documented():
    assert set(KEYS) <= read_page("docs/walkthrough.md").code_spans


def test_vector_count_and_tags_are_documented():
    page = read_page("docs/vectors.md")
    bundled_vectors = load_vectors(vector_set=2)
    tags = {tag for vector in bundled_vectors for tag in vector.tags if not tag.startswith("stop-")}
    assert tags <= page.code_spans
    assert f"| 2 | {len(bundled_vectors)} |" in page.text


def test_every_trace_key_is_documented():
    _, _, section_text = read_page("docs/select.md").text.partition("## The trace")
    iris = load("iris")
    traces = [select(iris, method, max_features=2).to_dict() for method in ("fnsije-ks", "nsuncmi")]
    assert set(iter_trace_keys(traces)) <= MarkdownPage.parse(section_text).code_spans


def test_ci_runs_the_test_command_of_the_readme():
    blocks = read_page("README.md").code_blocks
    (test_command,) = [block.source for block in blocks if "pytest" in block.source]
    assert test_command in (PROJECT_ROOT / ".ci/run").read_text(encoding="utf-8")
