import os
import shutil
from itertools import count

import pytest

from workbench.core.report.exporting import export


# Playwright keeps an event loop running in this thread, so it must stop before other tests start theirs.
@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if chromium is None:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("Chromium is not installed")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture(scope="module")
def tab(browser):
    return browser.new_context(offline=True).new_page()


@pytest.fixture
def calculator(tab, tmp_path):
    """Export a model and open its page. The test fails if the page asks for anything, or logs an error."""
    numbers, faults = count(), []
    listeners = {
        "pageerror": lambda error: faults.append(error),
        "console": lambda message: faults.append(message.text),
        "request": lambda request: request.is_navigation_request() or faults.append(request.url),
    }

    def open_page(model, width=1366):
        path = tmp_path / f"calculator-{next(numbers)}.html"
        export(model, path)
        tab.set_viewport_size({"width": width, "height": 768})
        tab.emulate_media(media="screen")
        tab.goto(path.as_uri())
        return tab

    for event, listener in listeners.items():
        tab.on(event, listener)
    yield open_page
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    assert not faults
