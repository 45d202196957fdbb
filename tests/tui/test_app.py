"""Opening tables, and the app's own keys."""

import threading

import pytest
from tui_driver import LARGE_SIZE, TIMEOUT_SECONDS, AppDriver, run_async, wait_until

from nrsref.errors import ErrorKind
from nrsref.oracle import GOLDEN_DIRECTORY
from nrsref.walkthrough.source import open_source

pytestmark = pytest.mark.usefixtures("working_directory")


@run_async
async def test_names_are_displayed_literally():
    async with AppDriver("[b]odd.csv", LARGE_SIZE, method="hangi") as ui:
        await ui.press_keys("n")
        for name in ("[b]odd.csv", "width [cm]", "[/b]", "宽度", "r\\x1b[31m", "[red]", "[/]"):
            assert name in ui.text
        for key in ("G", "up", "t", "c", "escape", "s"):
            await ui.press_keys(key)
            assert "\x1b" not in ui.text
        assert "nrsref select '[b]odd.csv'" in ui.text
        assert r"$'--take=1=r\x1b[31m'" in ui.text


@run_async
async def test_missing_initial_file_leads_to_the_start_screen():
    async with AppDriver("missing.csv") as ui:
        assert "no such file" in ui.text
        assert "missing.csv" in str(ui.app.startup_error)
        assert ui.app.startup_error.kind is ErrorKind.FILE_ACCESS
        await ui.click_text("bonje-example")
        await ui.press_keys("enter")
        assert "Example 1 of bonje" in ui.text
        assert ui.app.startup_error is None


@run_async
async def test_options_of_the_initial_table_do_not_apply_to_the_next():
    async with AppDriver("iris", method="nrs", radius=0.2) as ui:
        await ui.press_keys("e")
        await ui.click_text("bonje-example")
        await ui.press_keys("enter")
        assert "bonje · radius 0.3" in ui.lines[0]


@pytest.mark.parametrize(
    ("data", "keys", "expected_text"),
    [("iris", [], "Start."), ("empty.csv", [], "empty.csv"), ("iris", ["escape"], "New here?")],
    ids=["completed", "failed", "cancelled"],
)
@run_async
async def test_slow_table_displays_its_progress(data, keys, expected_text):
    can_open = threading.Event()

    def open_slowly():
        can_open.wait(TIMEOUT_SECONDS)
        return open_source(data, {})

    ui = AppDriver(open_slowly)
    ui.waits_for_opening = False
    async with ui:
        try:
            await wait_until(lambda: "reading the table" in ui.text)
            await ui.pilot.press(*keys)
        finally:
            can_open.set()
        await ui.wait_until_idle()
        assert expected_text in ui.text
        assert "Opening" not in ui.text


@run_async
async def test_golden_vector_opens():
    async with AppDriver(GOLDEN_DIRECTORY / "nrs" / "on-the-radius-1.json") as ui:
        assert "on-the-radius-1.json · nrs" in ui.lines[0]
        assert ui.session.is_finished


def get_class_colors(ui):
    """Return the colors of the second class's symbol on the screen."""
    segments = [segment for strip in ui.strips for segment in strip if "▲" in segment.text]
    assert segments
    return {segment.style.color.get_truecolor() for segment in segments}


@run_async
async def test_light_theme_has_darker_class_colors():
    async with AppDriver("iris") as ui:
        dark_theme_colors = get_class_colors(ui)
        await ui.press_keys("d")
        assert max(map(sum, get_class_colors(ui))) < min(map(sum, dark_theme_colors))


@run_async
async def test_symbols_cursor_and_active_tab_are_visible_without_color(monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    async with AppDriver("wine", method="hangi") as ui:
        await ui.press_keys("n", "5")
        assert all(red == green == blue for red, green, blue in get_class_colors(ui))
        assert set("●▲○△□@") <= set("".join(ui.get_panel_lines("scatter")[2:]))
        assert ui.get_panel_lines("candidates")[2].startswith("›★")
        tab_strip = next(strip for strip in ui.strips if "1 Granules" in strip.text)
        reversed_text = "".join(segment.text for segment in tab_strip if segment.style.reverse)
        assert reversed_text.strip() == "5 Scatter"
