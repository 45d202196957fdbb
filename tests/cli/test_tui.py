"""`nrsref tui`, up to the point where the app takes over the terminal."""

import os

import pytest

from nrsref.cli import tui
from nrsref.cli.tui import _get_keyboard_path
from nrsref_tui.app import WalkthroughApp


def test_missing_terminal_is_an_error_that_suggests_explain(run_cli):
    status, stdout, stderr = run_cli("tui", "wine")
    assert (status, stdout) == (2, "")
    assert "needs a terminal" in stderr
    assert "nrsref explain" in stderr


@pytest.mark.parametrize(("data", "expected_status"), [("iris", 0), ("missing.csv", 2)])
def test_status_tells_whether_the_initial_table_opened(run_cli, monkeypatch, data, expected_status):
    async def quit_when_idle(pilot):
        await pilot.pause()
        while pilot.app.is_busy:
            await pilot.pause(0.01)
        await pilot.press("q")

    run_app = WalkthroughApp.run
    monkeypatch.setattr(
        WalkthroughApp, "run", lambda app: run_app(app, headless=True, auto_pilot=quit_when_idle)
    )
    monkeypatch.setattr(tui, "_check_terminal", lambda needs_stdin: None)
    # These would affect the rest of the test process.
    monkeypatch.setattr("gc.freeze", lambda: None)
    monkeypatch.setattr("sys.setswitchinterval", lambda seconds: None)
    status, _, stderr = run_cli("tui", data)
    assert status == expected_status
    assert ("missing.csv" in stderr) == (expected_status == 2)


def test_the_keyboard_is_found_without_ttyname(monkeypatch):
    monkeypatch.delattr(os, "ttyname")
    assert _get_keyboard_path() == "CONIN$"
