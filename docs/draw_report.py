"""Redraw docs/report.png, the top of the demo's report: `python docs/draw_report.py`."""

import shutil
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

from undula.report.pages.tour import tour_page
from undula.studies.tour import take_tour

WIDTH = 1040
QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--no-first-run",
]

chromium = shutil.which("chromium") or sys.exit("There is no chromium on PATH.")
with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
    report = Path(folder, "report.html")
    tour_page(take_tour()).write(report)
    browser = playwright.chromium.launch(executable_path=chromium, args=QUIET)
    page = browser.new_page(viewport={"width": WIDTH, "height": 1200})
    page.goto(report.as_uri())
    page.wait_for_selector("figure:not([data-drawn])", state="detached")
    bottom = page.evaluate("document.querySelector('section').getBoundingClientRect().bottom")
    top = {"x": 0, "y": 0, "width": WIDTH, "height": bottom + 12}
    page.screenshot(path=Path(__file__).with_name("report.png"), clip=top)
