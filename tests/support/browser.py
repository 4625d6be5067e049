"""The system's Chromium, driven by Playwright. A missing browser fails the test; it never skips.

Use `async with open_page(url) as page`, or import the `page` fixture and call `page.goto`.
"""

import contextlib
import shutil

import pytest
from playwright.async_api import async_playwright, expect

DESKTOP = {"width": 1280, "height": 800}
PHONE = {"width": 390, "height": 844}

# The default of 5 s is too short on a machine that runs other tests beside the browser.
expect.set_options(timeout=20_000)

_NAMES = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable")
_FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
]


@contextlib.asynccontextmanager
async def open_page(url=None, *, viewport=DESKTOP, **context_options):
    """A page in a new browser. On leaving, any uncaught error of the page's scripts fails."""
    # Without one on PATH, Playwright tries its own copy, and says how to install it.
    executable = next(filter(None, map(shutil.which, _NAMES)), None)
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=executable, args=_FLAGS)
        try:
            options = {"locale": "en-US", "timezone_id": "UTC"} | context_options
            context = await browser.new_context(viewport=viewport, **options)
            context.set_default_timeout(20_000)
            errors = []
            context.on("weberror", lambda raised: errors.append(raised.error))
            opened = await context.new_page()
            if url:
                await opened.goto(url)
            yield opened
            assert not errors, f"The page's scripts raised: {errors}"
        finally:
            await browser.close()


@pytest.fixture
async def page():
    async with open_page() as opened:
        yield opened
