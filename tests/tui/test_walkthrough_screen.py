"""The main screen displays the library's values, and each key does what the help says."""

import re
import threading

import pytest
from tui_driver import LARGE_SIZE, TIMEOUT_SECONDS, AppDriver, run_async, wait_until

import nrsref
from nrsref.reference import NeighborhoodSystem, gini, neighborhood
from nrsref_tui.keys import KEYS
from nrsref_tui.screens import walkthrough
from nrsref_tui.workers import BackgroundJob

WINE = nrsref.load("wine")


def find_decimals(line):
    return re.findall(r"-?\d+\.\d+", line)


@run_async
async def test_every_key_names_an_existing_action():
    async with AppDriver("bonje-example") as ui:
        for key in KEYS.values():
            namespace, _, name = key.action.partition("(")[0].rpartition(".")
            assert hasattr(ui.app if namespace else ui.app.screen, f"action_{name}"), key


@pytest.mark.parametrize("method", ["hangi", "fnsije-ks", "nsuncmi"])
@run_async
async def test_candidates_match_those_of_select(method):
    result = nrsref.select(WINE, method, max_features=2)
    async with AppDriver("wine", method=method, max_features=2) as ui:
        if result.screening:
            await ui.press_keys("n")
        for step in result.steps:
            await ui.press_keys("n")
            candidates = sorted(step.candidates, key=lambda candidate: candidate.score)
            if result.method.better == "higher":
                candidates.reverse()
            rows = ui.get_panel_lines("candidates")[2:12]
            assert "★" in rows[0]
            for row, candidate in zip(rows, candidates[:10], strict=True):
                values = (candidate.score, candidate.significance)
                expected = [f"{value:.4f}" for value in values if value is not None]
                expected += [f"{term:.3f}" for term in candidate.terms.values()]
                assert find_decimals(row) == expected
                assert WINE.names[candidate.feature][:7] in row
        await ui.press_keys("end")
        assert f": {', '.join(result.names)}." in ui.unwrapped_text


@run_async
async def test_cursor_previews_a_candidate_in_every_panel():
    system = NeighborhoodSystem(WINE)
    granules = system.granules(["flavanoids", "color_intensity"])
    impurities = [gini.granule_impurity(granules, system.classes, x) for x in sorted(granules)]
    async with AppDriver("wine", LARGE_SIZE, method="hangi") as ui:
        await ui.press_keys("n", "n", "down")
        for name in ("granules", "classes", "sample", "formula", "scatter", "matrix"):
            assert "color_intensity" in "\n".join(ui.get_panel_lines(name)), name
        assert "○ cursor" in ui.get_panel_lines("curve")[0]
        assert f"= {float(gini.neighborhood_gini(granules, system.classes)):.6g}" in ui.text
        assert f"POS {len(neighborhood.positive_region(granules, system.classes))} " in ui.text
        for sample, row in enumerate(ui.get_panel_lines("granules")[3:]):
            assert find_decimals(row) == [f"{float(impurities[sample]):.4f}"]

        await ui.press_keys("i")
        most_impure_sample = impurities.index(max(impurities))
        assert f"x{most_impure_sample + 1} on " in ui.get_panel_lines("sample")[0]
        assert f"{len(granules[most_impure_sample])} members" in ui.get_panel_lines("sample")[1]


@run_async
async def test_timeline_responds_to_keys_and_clicks(monkeypatch):
    monkeypatch.setattr(walkthrough, "SECONDS_PER_FRAME", 0.01)
    titles_by_key = [("p", "Start."), ("n", "Kolmogorov"), ("end", "Result."), ("n", "Result.")]
    async with AppDriver("iris", method="fnsije-ks") as ui:
        kinds = [frame.kind for frame in ui.session.history.frames]
        assert list(dict.fromkeys(kinds)) == ["start", "filter", "step", "stop", "prune", "result"]
        for key, expected_title in titles_by_key:
            await ui.press_keys(key)
            assert expected_title in ui.lines[2]
        await ui.click_text("‹")
        assert "Pruning" in ui.lines[2]
        await ui.press_keys("home")
        await ui.click_text("1 petal")
        assert "Step 1" in ui.lines[2]
        await ui.click_text("6 Curve")
        assert "goal" in ui.get_panel_lines("curve")[0]
        await ui.click_text("play")
        await wait_until(lambda: "Result." in ui.lines[2] and "play" in ui.lines[1])


@run_async
async def test_filters_and_opening_a_row():
    async with AppDriver("bonje-example", method="hangi") as ui:
        await ui.press_keys("n", "slash", "A", "enter")
        assert "matches 1 of 3" in ui.text
        await ui.press_keys("r")
        assert [line.split()[1] for line in ui.get_panel_lines("granules")[4:] if line] == ["x4"]
        await ui.press_keys("r", "f", "tab", "enter")
        assert "x3 on {a}" in ui.text
        assert re.search(r"x4 +0\.3000 += on radius", ui.text)
        await ui.press_keys("escape")
        assert "matches" not in ui.text
        await ui.press_keys("3", "tab", "down", "enter", "r", "r", "r")
        assert "NEG" in ui.get_panel_lines("granules")[4]
        await ui.press_keys("z")
        assert "Candidates" not in ui.text


@run_async
async def test_stepping_through_samples_and_pinning_an_axis():
    async with AppDriver("bonje-example", method="hangi") as ui:
        await ui.press_keys("n", "2", "right_square_bracket")
        assert "x2 on " in ui.get_panel_lines("sample")[0]
        await ui.press_keys("left_square_bracket", "left_square_bracket")
        assert "x4 on " in ui.get_panel_lines("sample")[0]
        await ui.press_keys("slash", "b", "enter", "y", "escape", "g")
        assert "↑ b" in ui.get_panel_lines("scatter")[1]


@run_async
async def test_override_compare_and_undo():
    search = nrsref.api.prepare(WINE, "hangi")
    overridden_result = search.make_result(search.run(["proline"]))
    async with AppDriver("wine", method="hangi") as ui:
        initial_state = ui.session.state
        await ui.press_keys("n", "down", "t")
        assert ui.session.history.result.selected == overridden_result.selected
        assert "Your choice" in ui.text
        await ui.press_keys("c")
        assert re.search(r"1 flavanoids.*1 proline.*your choice", ui.text)

        await ui.press_keys("escape", "o")
        await ui.submit_text("wide")
        assert "radius must be" in ui.text
        await ui.set_field("method", "nrs")
        await ui.set_field("metric", "chebyshev")
        await ui.submit_text("0.1")
        await ui.press_keys("plus")
        assert "nrs · radius 0.125 · chebyshev" in ui.lines[0]
        expected = nrsref.select(WINE, "nrs", radius=0.125, metric="chebyshev")
        assert ui.session.history.result.to_dict() == expected.to_dict()

        await ui.press_keys("u", "u", "u")
        assert ui.session.state is initial_state
        assert "Step 1: flavanoids" in ui.text


@run_async
async def test_running_search_accepts_keys_and_can_be_paused_and_resumed():
    is_blocked = threading.Event()
    can_continue = threading.Event()

    @nrsref.measure(better="lower")
    def count_pairs(granules, classes):
        pair_count = sum(map(len, granules.values()))
        # Only a subset of two features has so few pairs, so this blocks in step 2.
        if pair_count < 8:
            is_blocked.set()
            can_continue.wait(TIMEOUT_SECONDS)
        return pair_count

    ui = AppDriver("bonje-example", method=count_pairs)
    ui.waits_for_search = False
    async with ui:
        try:
            await wait_until(is_blocked.is_set)
            await ui.press_keys("n", "down")
            assert "No. 2 of 3" in ui.text
            await wait_until(lambda: "step 2" in ui.lines[0] and "Esc cancels" in ui.lines[0])
            await ui.press_keys("escape")
            assert not ui.session.worker.is_running
        finally:
            can_continue.set()
        assert not ui.session.is_finished

        ui.waits_for_search = True
        await ui.press_keys("end")
        table = nrsref.load("bonje-example")
        expected = nrsref.select(table, count_pairs, radius=0.3, scale="none")
        assert ui.session.history.result.to_dict() == expected.to_dict()


@run_async
async def test_failing_measure_gives_an_error_and_keeps_the_earlier_run():
    @nrsref.measure(better="lower")
    def divide_by_neighbor_count(granules, classes):
        return 1 / (sum(map(len, granules.values())) - len(granules))

    async with AppDriver("bonje-example", method=divide_by_neighbor_count) as ui:
        initial_state = ui.session.state
        await ui.press_keys("o")
        await ui.submit_text("0")
        assert "ZeroDivisionError" in ui.notification_text
        await ui.press_keys("u")
        assert ui.session.state is initial_state


@run_async
async def test_progress_is_cleared_if_its_job_ends_before_the_next_update(monkeypatch):
    monkeypatch.setattr(walkthrough, "_PROGRESS_INTERVAL_SECONDS", TIMEOUT_SECONDS)
    async with AppDriver("bonje-example") as ui:
        screen = ui.app.walkthrough
        job = BackgroundJob(screen, "counting granules")
        with monkeypatch.context() as patch:
            patch.setattr(screen, "_find_slow_job", lambda: job)
            screen._header.refresh()
            await wait_until(lambda: "Esc cancels" in ui.lines[0])
        await ui.wait_until_idle()
        assert "Esc cancels" not in ui.lines[0]
