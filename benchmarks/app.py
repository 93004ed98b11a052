"""Times the app in Chromium: its first page, and the profiler after a drag.

    python benchmarks/app.py

It needs the extra `app`, Playwright, and `chromium` on PATH.
"""

import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from timing import ROOT, baseline, verdict

# isort: split
import numpy as np
import pandas as pd
from playwright.sync_api import Browser, sync_playwright

_STARTS = 5
_DRAGS = 30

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


def write_study(folder: Path) -> Path:
    """The pomelo-peel design, with its response and three simulated ones, and the default models."""
    table = pd.read_csv(ROOT / "data" / "pomelo-peel.csv").set_axis([*"abcd", "y1"], axis=1)
    coded = ((table - table.mean()) / table.std())[list("abcd")].to_numpy()
    generator = np.random.default_rng(0)
    for name in ("y2", "y3", "y4"):
        noise = generator.normal(0, 0.3, len(table))
        table[name] = (20 + coded @ generator.normal(size=4) - coded**2 @ generator.random(4) + noise).round(2)
    table.to_csv(folder / "study.csv", index=False)
    config = folder / "study.yaml"
    config.write_text("dataset: study.csv\nfactors: [a, b, c, d]\nresponses: [y1, y2, y3, y4]\n")
    return config


def first_page(browser: Browser, target: Path) -> float:
    """The least seconds from the command to a drawn first screen, in an open browser with nothing cached."""
    seconds = []
    for _ in range(_STARTS):
        page = browser.new_page(viewport={"width": 1366, "height": 768})
        start = time.perf_counter()
        with app_on(target) as address:
            page.goto(address, wait_until="commit")
            page.wait_for_function("() => document.querySelector('.screen .card')")
            seconds.append(time.perf_counter() - start)
        page.close()
    return min(seconds)


def redraw(browser: Browser, config: Path) -> float:
    """The median seconds in which the profiler follows a slider."""
    page = browser.new_page(viewport={"width": 1366, "height": 768})
    with app_on(config) as address:
        page.goto(f"{address}#screen=explore&study={config.name}")
        page.wait_for_selector("#profiler", timeout=300_000)
        assert page.locator(".curve").count() == 16
        shares = np.random.default_rng(0).random(_DRAGS).tolist()
        seconds = [page.evaluate(_DRAG, [index % 4, share]) for index, share in enumerate(shares)]
    page.close()
    return statistics.median(taken for taken in seconds if taken is not None)


def main() -> None:
    unit = baseline()
    print(f"One baseline: {unit:.2f} s")
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        config = write_study(Path(folder))
        verdict("First page, on a folder", first_page(browser, config.parent) / unit, "baselines", at_most=3)
        verdict("First page, on a config", first_page(browser, config) / unit, "baselines", at_most=3)
        verdict("Profiler of 4 factors and 4 responses", redraw(browser, config) / unit, "baselines", at_most=0.15)
        browser.close()


if __name__ == "__main__":
    main()
