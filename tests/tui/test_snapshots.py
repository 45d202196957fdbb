"""Snapshots of the screen's text. After a deliberate change: pytest tests/tui --snapshot-update"""

import pytest
from tui_driver import LARGE_SIZE, SMALL_SIZE, AppDriver, run_async

from nrsref.walkthrough.source import open_tour


@pytest.mark.parametrize("size", [SMALL_SIZE, LARGE_SIZE], ids=["80x24", "200x50"])
@pytest.mark.parametrize(
    ("data", "options", "key_sequences"),
    [
        (None, {}, ["", "question_mark right"]),
        (open_tour, {}, ["n", "end"]),
        ("bonje-example", {}, ["n n", "o"]),
        ("iris", {"method": "fnsije"}, ["n n 7", "down t c"]),
    ],
    ids=["start", "tour", "bonje", "fuzzy"],
)
@run_async
async def test_screen_matches_its_snapshot(snapshot, data, options, key_sequences, size):
    async with AppDriver(data, size, **options) as ui:
        for key_sequence in key_sequences:
            await ui.press_keys(*key_sequence.split())
            assert ui.text == snapshot
