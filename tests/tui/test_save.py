"""The save dialog."""

import json
from pathlib import Path
from xml.etree import ElementTree

import pytest
from tui_driver import AppDriver, run_async, wait_until

import nrsref

RELEASED_TRACE = Path(__file__).parent / "released" / "bonje-example-bonje.json"


async def save_file(ui, path):
    """Save to `path` through the dialog, and return the file's text."""
    await ui.press_keys("s")
    await ui.submit_text(path.name)
    await wait_until(path.exists)
    return path.read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("path", "expected_error"),
    [("[b]odd.csv", "the table itself"), ("no/trace.json", "does not exist")],
    ids=["input-file", "missing-directory"],
)
@run_async
async def test_invalid_path_is_refused(working_directory, path, expected_error):
    table_bytes = (working_directory / "[b]odd.csv").read_bytes()
    async with AppDriver("[b]odd.csv") as ui:
        await ui.press_keys("s")
        await ui.submit_text(path)
        assert expected_error in ui.unwrapped_text
    assert (working_directory / "[b]odd.csv").read_bytes() == table_bytes


@run_async
async def test_existing_file_is_replaced_only_after_confirmation(working_directory):
    expected_trace = nrsref.select(nrsref.load("[b]odd.csv")).to_dict()
    path = working_directory / "trace.json"
    path.write_text("previous content")
    async with AppDriver("[b]odd.csv") as ui:
        await ui.press_keys("n", "s")
        await ui.submit_text(path.name)
        await ui.press_keys("enter", "n")
        assert path.read_text() == "previous content"
        await ui.press_keys("enter", "y")
        assert json.loads(path.read_text()) == expected_trace


@run_async
async def test_suffix_selects_the_format(working_directory):
    async with AppDriver("[b]odd.csv") as ui:
        await ui.press_keys("n")
        markdown = await save_file(ui, working_directory / "walkthrough.md")
        svg = await save_file(ui, working_directory / "screen.svg")
    assert r"## Step 1: width \[cm\]" in markdown
    svg_text = "".join(ElementTree.fromstring(svg).itertext()).replace("\xa0", " ")
    assert "Step 1: width [cm]" in svg_text
    assert "To repeat" not in svg_text
    assert 'url("http' not in svg


@run_async
async def test_default_name_and_trace_match_the_release(working_directory):
    async with AppDriver("bonje-example") as ui:
        await ui.press_keys("s", "up")
        assert ui.app.focused.value == "bonje-example-bonje.svg"
        await ui.press_keys("down", "enter")
    trace = json.loads((working_directory / RELEASED_TRACE.name).read_text())
    assert trace == json.loads(RELEASED_TRACE.read_text())


@run_async
async def test_latex_is_saved_with_its_figures(working_directory):
    async with AppDriver("bonje-example") as ui:
        await ui.press_keys("s")
        await ui.submit_text("notes.tex")
    text = (working_directory / "notes.tex").read_text(encoding="utf-8")
    assert text.startswith(r"\documentclass")
    assert r"\begin{tikzpicture}" in text
