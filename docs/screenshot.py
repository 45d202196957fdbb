"""Regenerate walkthrough.svg, the README's screenshot: python docs/screenshot.py"""

import asyncio
from functools import partial
from pathlib import Path

from nrsref.walkthrough.source import open_source
from nrsref_tui.app import WalkthroughApp

OUTPUT_PATH = Path(__file__).with_name("walkthrough.svg")
TERMINAL_SIZE = (172, 44)
# Go to step 2, and sort the granules by impurity.
KEY_SEQUENCE = ("home", "n", "n", "i")


async def take_screenshot() -> str:
    """Return the screen after `KEY_SEQUENCE` on the Wine table, as SVG."""
    app = WalkthroughApp(partial(open_source, "wine", {}), {"method": "hangi"})
    async with app.run_test(size=TERMINAL_SIZE) as pilot:

        async def wait_until_idle() -> None:
            await pilot.pause(0.5)
            while app.is_busy:
                await pilot.pause(0.5)

        for key in KEY_SEQUENCE:
            await wait_until_idle()
            await pilot.press(key)
        await wait_until_idle()
        return app.export_screenshot()


if __name__ == "__main__":
    OUTPUT_PATH.write_text(asyncio.run(take_screenshot()), encoding="utf-8")
