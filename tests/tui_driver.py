"""A test driver that operates the UI through Textual's pilot."""

import asyncio
from functools import partial, wraps

from nrsref.walkthrough.source import open_source
from nrsref_tui.app import WalkthroughApp
from nrsref_tui.dialogs.report import ReportDialog
from nrsref_tui.widgets.messages import ErrorLabel

SMALL_SIZE = (80, 24)
LARGE_SIZE = (200, 50)
TIMEOUT_SECONDS = 60


def run_async(test):
    """Decorate an `async def` test, so that it runs in a new event loop."""

    @wraps(test)
    def run_test(*args, **kwargs):
        asyncio.run(test(*args, **kwargs))

    return run_test


async def wait_until(condition):
    async with asyncio.timeout(TIMEOUT_SECONDS):
        while not condition():
            await asyncio.sleep(0.005)


class AppDriver:
    """`async with AppDriver("wine") as ui` opens a table. Each action waits for the jobs it starts.

    `data` is a path, a bundled table's name, a function that returns a source, or None.
    """

    waits_for_opening = True
    waits_for_search = True

    def __init__(self, data=None, size=SMALL_SIZE, **options):
        path = None if data is None or callable(data) else str(data)
        opener = partial(open_source, path, {}) if path else data
        self.app = WalkthroughApp(opener, options, path=path)
        self._context = self.app.run_test(size=size, notifications=False)

    async def __aenter__(self):
        self.pilot = await self._context.__aenter__()
        if self.waits_for_opening:
            await self.wait_until_idle()
        return self

    async def __aexit__(self, *exception_info):
        await self._context.__aexit__(*exception_info)

    @property
    def session(self):
        return self.app.walkthrough.session

    @property
    def grid(self):
        return self.app.walkthrough.grid

    @property
    def strips(self):
        return self.app.screen._compositor.render_strips()

    @property
    def lines(self):
        return [strip.text.rstrip() for strip in self.strips]

    @property
    def text(self):
        return "\n".join(self.lines)

    @property
    def unwrapped_text(self):
        """The screen's text on one line, without the borders of dialogs."""
        return " ".join(self.text.replace("│", " ").split())

    @property
    def error_text(self):
        label = self.app.screen.query_one(ErrorLabel)
        return label.content.plain if label.display else ""

    @property
    def notification_text(self):
        return " ".join(notification.message for notification in self.app._notifications)

    def get_panel_lines(self, name):
        region = self.grid.panels[name].scrollable_content_region
        strips = self.strips[region.y : region.bottom]
        return [strip.crop(region.x, region.right).text.rstrip() for strip in strips]

    def _is_idle(self):
        if isinstance(self.app.screen, ReportDialog) and self.app.screen.worker.is_running:
            return False
        if self.waits_for_search or not self.app.walkthrough:
            return not self.app.is_busy
        return not self.grid.is_busy

    async def wait_until_idle(self):
        # The result of one job can start another.
        await self.pilot.pause(0)
        while not self._is_idle():
            await wait_until(self._is_idle)
            await self.pilot.pause(0)
        if self.app.walkthrough:
            self.app.walkthrough.show_progress()
        await self.pilot.pause()

    async def press_keys(self, *keys):
        for key in keys:
            await self.pilot.press(key)
            await self.wait_until_idle()

    async def set_field(self, field_id, value):
        self.app.screen.query_one(f"#{field_id}").value = value
        await self.wait_until_idle()

    async def submit_text(self, text):
        """Put `text` in the focused field, and press Enter."""
        self.app.focused.value = text
        await self.wait_until_idle()
        await self.press_keys("enter")

    async def click_text(self, text):
        y, line = next((y, line) for y, line in enumerate(self.lines) if text in line)
        await self.pilot.click(offset=(line.index(text), y))
        await self.wait_until_idle()
