"""The HTML report in a real browser."""

import html
import json
import os
import re
import shutil
import subprocess

import pytest

import extractml

BROWSER = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")

# A frame can be as narrow as a phone, which a headless window cannot.
PROBE = """<!doctype html><body><script>
function measure(frame) {
  const page = frame.contentDocument, all = selector => [...page.querySelectorAll(selector)];
  all("details").forEach(part => part.open = true);
  const result = document.createElement("pre");
  result.textContent = JSON.stringify({
    overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
    figures: all("img").map(image => image.naturalWidth),
    clipped: all("td, th").filter(cell => cell.scrollWidth > cell.clientWidth + 1).length,
    answerTop: page.querySelector(".lead").getBoundingClientRect().top,
    title: page.querySelector("h1").innerText,
    fetched: frame.contentWindow.performance.getEntriesByType("resource").length,
  });
  document.body.append(result);
}
</script>
<iframe src="report.html" width="1280" height="800" onload="measure(this)"></iframe>
<iframe src="report.html" width="360" height="700" onload="measure(this)"></iframe>"""


@pytest.mark.skipif(not BROWSER, reason="Chromium is not installed")
def test_the_page_fits_a_desktop_and_a_phone(study, pomelo, tmp_path):
    name = "<script>document.title = 1</script>"
    folder = extractml.report(study(pomelo, name=name, report={"title": name}), to="html", jobs=1).folder.resolve()
    (folder / "probe.html").write_text(PROBE)
    flags = "headless disable-gpu disable-quic no-first-run disable-background-networking"
    flags += " disable-component-update disable-sync"
    flags += " allow-file-access-from-files dump-dom" + " no-sandbox" * (hasattr(os, "geteuid") and os.geteuid() == 0)
    command = [BROWSER, *(f"--{flag}" for flag in flags.split()), f"--user-data-dir={tmp_path / 'profile'}"]
    page = subprocess.run(
        [*command, (folder / "probe.html").as_uri()], capture_output=True, text=True, timeout=120
    ).stdout
    results = [json.loads(html.unescape(text)) for text in re.findall(r"<pre>(.*?)</pre>", page)]
    assert len(results) == 2
    for result in results:
        assert (result["overflow"], result["clipped"], result["fetched"], result["title"]) == (0, 0, 0, name)
        assert len(result["figures"]) >= 5 and all(result["figures"]) and result["answerTop"] < 600
