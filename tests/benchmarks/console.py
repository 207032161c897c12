"""The console in Chromium, with 13,000 assets and a million scores."""

import tempfile
import time
from pathlib import Path
from statistics import median

from tests.benchmarks.figure import Figure, progress
from tests.benchmarks.large_library import LargeLibrary
from tests.benchmarks.replay import add_scores
from tests.browser import CHROMIUM, chromium, signed_in, visit
from tests.conftest import SHARED
from tests.system.running import Running

ASSETS, SCORES, KEYS = 13_000, 1_000_000, 60
PLACES = "monitor review libraries libraries?match=student records records?tab=interview ask audit learning"
# From the key to the first frame after the one that shows another candidate.
NEXT_ITEM = """() => new Promise((resolve) => {
  const [shown, began] = [() => document.querySelector("[data-asset]")?.dataset.asset, performance.now()];
  const before = shown();
  document.body.dispatchEvent(new KeyboardEvent("keydown", { key: "a", bubbles: true }));
  const done = () => resolve(performance.now() - began);
  const look = () => requestAnimationFrame(shown() && shown() !== before ? done : look);
  look();
})"""


def figures():
    if not (SHARED.is_dir() and CHROMIUM):
        progress("Skipped: it needs the public data sets in ../shared, and Chromium")
        return
    with tempfile.TemporaryDirectory() as folder, Running(Path(folder, "home")) as system:
        LargeLibrary(system).grow_to(ASSETS)
        add_scores(system, Path(folder, "scores.csv"), SCORES)
        system.client.review("reopen", [each["asset_id"] for each in system.client.assets(limit=ASSETS // 2)])
        with chromium() as browser:  # only now, since it holds this thread's event loop
            yield from _timings(system, browser)


def _timings(system, browser):
    page = signed_in(browser, system.client)
    for place in PLACES.split():
        took = round(median(_loading(page, place) for _ in range(3)))
        yield Figure(f"console: ms to load {place} afresh", took, None, "<= 1000", took <= 1000)
    visit(page, "review")
    times = sorted(page.wait_for_timeout(300) or page.evaluate(NEXT_ITEM) for _ in range(KEYS))
    worst = round(times[KEYS * 95 // 100])
    yield Figure("console: ms from a key to the next candidate, at p95", worst, None, "<= 100", worst <= 100)


def _loading(page, place):
    address = f"{page.url.partition('#')[0]}#{place}"
    page.goto("about:blank")
    began = time.perf_counter()
    page.goto(address)
    page.wait_for_function("() => document.querySelector('main[data-address]') && !document.querySelector('.loading')")
    return 1000 * (time.perf_counter() - began)
