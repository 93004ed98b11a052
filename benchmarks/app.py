"""Times the app in Chromium: its first page, each screen from the click until it is drawn, and the profiler's drag.

    python benchmarks/app.py [--pictures FOLDER] [START OF A STUDY'S NAME]

It needs the extra `app`, Playwright, and `chromium` on PATH. The studies are simulated, and have the default models.
Screens are opened once each, in order, so Models pays for the fit, and Best conditions for the search.
"""

import argparse
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from pathlib import Path

from timing import baseline, verdict

# isort: split
import numpy as np
import simulated
from playwright.sync_api import Browser, Page, sync_playwright

_STARTS = 3
_DRAGS = 20
_WINDOW = {"width": 1366, "height": 768}
_PATIENCE_MS = 600_000

# Each has four factors. The last number multiplies the size of the lab steps' tables; 0 leaves those steps out.
_STUDIES = {
    "29 runs, 4 responses": (lambda: simulated.laid_out(4, {"type": "box-behnken"}, 4), 1),
    "300 runs, 2 responses": (lambda: simulated.scattered(300, 4, 2), 10),
    "12 responses, 29 runs": (lambda: simulated.laid_out(4, {"type": "box-behnken"}, 12), 0),
}
# The button that is clicked, and what the page shows once it has answered.
_CLICKS = {
    "Table": "#screen-table .runs",
    "Models": "#predicted .point",
    "Explore": "#profiler",
    "Surface": "#surface-0 canvas",
    "Contours": "#contours-0 .contourlevel",
    "Limits": "#limits-0 .point",
    "Best conditions": "#best-answer .tile",
    "Trade-offs": "#front .point",
    "Next runs": "#best-next .card",
    "Confirm in the lab": "#best-confirm .entry",
    "Report": "#screen-report",
    "Write the report": ".gallery img",
    "Start": "#screen-start",
    "Plan a new study": "#screen-plan",
    "Lab steps": "#screen-lab",
}

# Whether the page has answered, with a fault or with what was asked for, and has no work left.
_IS_DRAWN = """(selector) => document.querySelector(`${selector}, .problem, .toast.error`)
  && !document.querySelector("[aria-busy], .toast.work")
  && [...document.querySelectorAll("img.figure")].every((picture) => picture.complete)"""
_NEXT_FRAME = "() => new Promise((done) => requestAnimationFrame(() => setTimeout(done)))"

# From the slider's event until the frame with the new curves has been painted.
_DRAG = """async ([factor, share]) => {
  const slider = document.querySelectorAll("#profiler input[type=range]")[factor];
  const curves = () => [...document.querySelectorAll(".curve")].map((curve) => curve.getAttribute("d")).join();
  const before = curves();
  const drawn = new Promise((done) => document.addEventListener("profiler-drawn", done, { once: true }));
  const start = performance.now();
  slider.value = +slider.min + share * (slider.max - slider.min);
  slider.dispatchEvent(new Event("input", { bubbles: true }));
  await drawn;
  await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  const seconds = (performance.now() - start) / 1000;
  return curves() === before ? null : seconds;
}"""


@contextmanager
def app_on(target: Path) -> Iterator[str]:
    """Runs the command, and gives the address that it prints."""
    command = [sys.executable, "-m", "extractml", "app", str(target), "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as process:
        try:
            yield process.stdout.readline().strip()
        finally:
            process.kill()


def first_page(browser: Browser, target: Path) -> float:
    """The least seconds from the command to a drawn first screen, in an open browser with nothing cached."""
    seconds = []
    for _ in range(_STARTS):
        page = browser.new_page(viewport=_WINDOW)
        start = time.perf_counter()
        with app_on(target) as address:
            page.goto(address, wait_until="commit")
            page.wait_for_function("() => document.querySelector('.screen .card')")
            seconds.append(time.perf_counter() - start)
        page.close()
    return min(seconds)


def lab_tables(size: int) -> dict[str, str]:
    """Writes a table for each lab step, and gives their names by the step's button."""
    if not size:
        return {}
    return {
        "Single-factor trials": simulated.trial(5, size),
        "Calibration": simulated.standards(3 * size),
        "Kinetics": simulated.time_courses(2 * size),
        "IC50": simulated.dilutions(3 * size),
    }


def until_drawn(page: Page, selector: str, start: float) -> float:
    """The seconds from `start` until the page has painted what the selector finds."""
    page.wait_for_function(_IS_DRAWN, arg=selector, polling=20)
    page.evaluate(_NEXT_FRAME)
    seconds = time.perf_counter() - start
    faults = page.locator(".problem, .toast.error").all_inner_texts()
    if faults:
        raise RuntimeError(faults)
    return seconds


def screens(page: Page, tables: dict[str, str]) -> Iterator[tuple[str, float]]:
    """Opens each screen of the study and each lab step, and gives its name and its seconds while it is shown."""
    for title, selector in _CLICKS.items():
        button = page.get_by_role("button", name=title, exact=True).element_handle()
        start = time.perf_counter()
        button.dispatch_event("click")
        yield title, until_drawn(page, selector, start)
        if title == "Explore":
            yield "Drag", redraw(page)
    for title, table in tables.items():
        page.get_by_role("button", name=title, exact=True).click()
        page.wait_for_selector(".drop")
        start = time.perf_counter()
        page.get_by_role("combobox", name="Table").select_option(table)
        yield title, until_drawn(page, "img.figure", start)


def redraw(page: Page) -> float:
    """The median seconds in which the profiler follows a slider."""
    shares = np.random.default_rng(0).random(_DRAGS).tolist()
    seconds = [page.evaluate(_DRAG, [index % 4, share]) for index, share in enumerate(shares)]
    return statistics.median(taken for taken in seconds if taken is not None)


def time_study(browser: Browser, name: str, unit: float, pictures: Path | None) -> None:
    """Writes a study into the working folder, and prints the time of each of its screens."""
    write_study, lab_size = _STUDIES[name]
    config = Path(write_study()).resolve()
    tables = lab_tables(lab_size)
    is_usual = name == next(iter(_STUDIES))
    if is_usual:
        verdict("First page, on a folder", first_page(browser, config.parent) / unit, "baselines", at_most=3)
        verdict("First page, on a config", first_page(browser, config) / unit, "baselines", at_most=3)
    page = browser.new_page(viewport=_WINDOW)
    page.set_default_timeout(_PATIENCE_MS)
    with app_on(config) as address:
        page.goto(f"{address}#screen=start")
        for title, seconds in screens(page, tables):
            if is_usual and title == "Drag":
                verdict(f"{name}: {title}", seconds / unit, "baselines", at_most=0.15)
            else:
                print(f"{name}: {title}: {seconds / unit:,.2f} baselines", flush=True)
            if pictures:
                page.screenshot(path=pictures / f"{name}, {title}.png", full_page=True)
    page.close()


def main() -> None:
    parser = argparse.ArgumentParser(description="Times the app's screens.")
    parser.add_argument("study", nargs="?", default="", help="the start of a study's name; by default all are timed")
    parser.add_argument("--pictures", type=lambda name: Path(name).resolve(), help="a folder for screenshots")
    arguments = parser.parse_args()
    unit = baseline()
    print(f"One baseline: {unit:.2f} s", flush=True)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"),
            args=["--enable-unsafe-swiftshader"],  # draws the surface where there is no graphics card
        )
        for name in _STUDIES:
            if name.startswith(arguments.study):
                with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder, chdir(folder):
                    time_study(browser, name, unit, arguments.pictures)
        browser.close()


if __name__ == "__main__":
    main()
