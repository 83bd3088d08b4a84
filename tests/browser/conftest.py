"""Chromium drives the web pages. A plain `pytest` leaves these tests out; `.ci/run` runs them.

They need `pip install playwright`, and chromium on PATH or a browser's path in PYKNN_CHROMIUM.
"""

import os
import shutil

import pytest
from playwright.sync_api import sync_playwright

QUIET = "gpu quic background-networking component-update sync".split()


@pytest.fixture(scope="session")
def browser():
    path = os.environ.get("PYKNN_CHROMIUM") or shutil.which("chromium")
    assert path, "install chromium, or set PYKNN_CHROMIUM"
    with sync_playwright() as playwright:
        flags = ["--no-first-run", *(f"--disable-{name}" for name in QUIET)]
        yield playwright.chromium.launch(executable_path=path, args=flags)


@pytest.fixture
def visit(browser, tmp_path):
    """Open HTML from a file. The page must raise no error, and ask for no other file."""
    file, events = tmp_path / "page.html", []

    def open_page(html, width=1366, height=800, **options):
        file.write_text(html, "utf-8")
        page = browser.new_page(viewport={"width": width, "height": height}, **options)
        page.set_default_timeout(10_000)
        page.on("pageerror", events.append)
        page.on("request", lambda request: events.append(request.url))
        page.goto(file.as_uri())
        return page

    yield open_page
    for context in browser.contexts:
        context.close()
    assert set(events) == {file.as_uri()}
