"""Real Chromium, kept from calling anywhere."""

import os
import shutil
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

CHROMIUM = os.environ.get("FIELDLORE_TEST_CHROMIUM") or shutil.which("chromium") or shutil.which("google-chrome")
QUIET = ["--disable-quic", "--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET)
        try:
            yield browser
        finally:
            browser.close()


def signed_in(browser, client, **options):
    """Its `faults` are the script errors and the refusals of the content security policy."""
    page = browser.new_context(**{"viewport": {"width": 1280, "height": 800}} | options).new_page()
    page.faults = []
    page.on("pageerror", lambda error: page.faults.append(str(error)))
    page.on("console", lambda said: "Content Security Policy" in said.text and page.faults.append(said.text))
    page.goto(client.console_link())
    page.get_by_role("heading", name="Monitor").wait_for()
    return page


def visit(page, place):
    page.goto(f"{page.url.partition('#')[0]}#{place}")
    page.locator(f'main[data-address="#{place}"]').wait_for()
    page.locator(".loading").first.wait_for(state="detached")
