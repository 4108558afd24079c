import os
import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect, sync_playwright

PATIENCE = 120_000  # Milliseconds: without a graphics card, a 3-D scene is slow to start.
QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--no-first-run",
]


@pytest.fixture(scope="module")
def browser():
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    if path is None:
        stop = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        stop("There is no chromium on PATH to open the reports in.")
    expect.set_options(timeout=PATIENCE)
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=path, args=QUIET)
        yield chromium
        chromium.close()


@pytest.fixture
def opened(browser):
    """Open a report, once drawn. Leaving the block checks that nothing was raised or fetched."""

    @contextmanager
    def open_report(path, width=1100, **settings):
        url, trouble = path.resolve().as_uri(), []
        with browser.new_context(viewport={"width": width, "height": 900}, **settings) as context:
            page = context.new_page()
            page.set_default_timeout(PATIENCE)
            page.on("console", lambda line: line.type == "error" and trouble.append(line.text))
            page.on("pageerror", lambda error: trouble.append(error))
            page.on("request", lambda request: request.url == url or trouble.append(request.url))
            page.goto(url)
            page.wait_for_selector("figure:not([hidden], [data-drawn])", state="detached")
            yield page
        assert trouble == []

    return open_report
