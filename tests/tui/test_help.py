"""The help dialog."""

from tui_driver import AppDriver, run_async


@run_async
async def test_help_starts_with_the_focused_panel_and_has_three_pages():
    async with AppDriver("iris") as ui:
        await ui.press_keys("tab", "question_mark")
        assert "Granules: One row for each sample" in ui.text
        await ui.press_keys("tab")
        assert "sample, U: A row" in ui.text
        await ui.click_text("Panels")
        assert "Candidates: Every candidate" in ui.text
        await ui.press_keys("right")
        assert "Go to the next step" in ui.text
        await ui.press_keys("q")
        assert ui.app.screen is ui.app.walkthrough
