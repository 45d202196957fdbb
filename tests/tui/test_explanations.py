"""The dialogs that explain and judge, a subset chosen by hand, lecture mode and the tour."""

import re
import threading

from tui_driver import LARGE_SIZE, TIMEOUT_SECONDS, AppDriver, run_async

import nrsref
from nrsref.walkthrough.explainer import StepExplainer
from nrsref.walkthrough.source import open_tour

IRIS = nrsref.load("iris")


@run_async
async def test_a_student_can_check_a_distance_and_the_reason_for_a_winner():
    async with AppDriver("bonje-example") as ui:
        await ui.press_keys("n", "D")
        assert re.search(r"x1 +0\.12 +0\.41", ui.text)
        await ui.press_keys("escape", "P", "up")
        assert "distance = 0.09 ≤ δ = 0.3" in ui.text
        await ui.press_keys("escape", "w")
        assert "c scores 0.1161 and a 0.0408" in ui.unwrapped_text
        await ui.press_keys("escape", "h", "down", "enter")
        assert ui.session.frame.step_number == 2


@run_async
async def test_every_panel_follows_a_subset_chosen_by_hand():
    search = nrsref.api.prepare(IRIS, "hangi")
    async with AppDriver("iris", LARGE_SIZE, method="hangi") as ui:
        await ui.press_keys("down", "b", "down", "b")
        assert f"It scores {search.score([0, 1]):.4f}" in ui.text
        await ui.press_keys("up", "b")
        assert f"It scores {search.score([1]):.4f}" in ui.text
        for name in ("granules", "classes", "sample", "formula", "scatter", "matrix"):
            text = "\n".join(ui.get_panel_lines(name))
            assert "sepal_width" in text, name
            assert "sepal_length" not in text, name
        assert "your subset" in ui.get_panel_lines("curve")[0]
        await ui.press_keys("escape")
        assert "Start." in ui.lines[2]


@run_async
async def test_lecture_mode_hides_each_winner_until_the_guess():
    first_step = nrsref.select(IRIS, "hangi").steps[0]
    async with AppDriver("iris", LARGE_SIZE, method="hangi") as ui:
        await ui.press_keys("l", "end", "G")
        assert "1 ? " in ui.lines[1]
        assert "petal" not in ui.lines[1] + ui.lines[2]
        assert "★" not in ui.text
        assert f"{first_step.score:.4f}" not in "".join(ui.get_panel_lines("curve"))
        await ui.press_keys("enter")
        assert "Right: petal_width" in ui.notification_text
        assert "1 petal_width ─ 2 ? " in ui.lines[1]
        await ui.press_keys("l")
        assert "Result" in ui.lines[1]


@run_async
async def test_the_radius_map_opens_a_run_and_a_reduct_opens_as_a_subset():
    async with AppDriver("iris", radius=0.15) as ui:
        await ui.press_keys("end", "a", "right")
        assert "The radius 0.2 selects" in ui.text
        await ui.press_keys("enter")
        assert ui.session.history.selected == nrsref.select(IRIS, radius=0.2).selected
        await ui.press_keys("a")
        await ui.click_text("Reducts")
        await ui.press_keys("enter")
        assert ui.session.frame.subset == nrsref.find_reducts(IRIS, "hangi-loo", radius=0.2)[0]


@run_async
async def test_a_forced_selection_survives_another_radius_and_its_loss_is_reported():
    async with AppDriver("wine", method="hangi") as ui:
        await ui.press_keys("n", "down", "t", "plus")
        assert "radius 0.175" in ui.lines[0]
        assert "Step 1: proline. Your choice" in ui.text
        await ui.press_keys("o")
        await ui.set_field("include", "proline")
        await ui.click_text("Enter Run")
        assert "Your choice of proline is dropped" in ui.notification_text


@run_async
async def test_find_says_why_a_feature_is_not_a_candidate():
    async with AppDriver("iris", method="hangi") as ui:
        await ui.press_keys("n", "n", "slash")
        await ui.submit_text("petal_w")
        assert "petal_width was selected in step 1." in " ".join(ui.get_panel_lines("candidates"))


@run_async
async def test_the_tour_follows_the_cursors_and_the_radius():
    async with AppDriver(open_tour) as ui:
        await ui.press_keys("n", "n", "down", "right_square_bracket")
        assert re.search(r"That of x88 holds .* So alcohol alone", ui.unwrapped_text)
        await ui.press_keys("plus")
        assert "radius 0.175" in ui.lines[0]
        assert ui.lines[2].startswith(" A granule.")


@run_async
async def test_a_papers_text_says_when_the_panels_display_something_else():
    async with AppDriver("bonje-example") as ui:
        await ui.press_keys("n", "down")
        assert "The panels have moved on" in ui.unwrapped_text
        await ui.press_keys("escape")
        assert "The panels have moved on" not in ui.unwrapped_text
        assert "x1 on {a}" in ui.text


@run_async
async def test_no_panel_displays_the_previous_candidate_while_the_next_is_computed(monkeypatch):
    can_continue = threading.Event()

    def delay_method(name):
        method = getattr(StepExplainer, name)

        def run_when_allowed(*arguments):
            can_continue.wait(TIMEOUT_SECONDS)
            return method(*arguments)

        monkeypatch.setattr(StepExplainer, name, run_when_allowed)

    async with AppDriver("iris", LARGE_SIZE, method="nsuncmi", max_features=1) as ui:
        await ui.press_keys("n")
        delay_method("explain_candidate")
        delay_method("compute_neighborhood")
        # The progress display must not be what hides the old content.
        monkeypatch.setattr(ui.grid, "show_progress", lambda: None)
        try:
            await ui.pilot.press("down")
            await ui.pilot.pause(0.1)
            names = ("granules", "classes", "sample", "formula", "scatter", "matrix")
            assert {"".join(ui.get_panel_lines(name)) for name in names} == {"…"}
        finally:
            can_continue.set()
        await ui.wait_until_idle()
        assert all("petal_length" in "".join(ui.get_panel_lines(name)) for name in names)
