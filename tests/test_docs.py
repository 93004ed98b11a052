"""The manual's commands run, its links lead somewhere, and it names every key."""

import re
import shlex
from pathlib import Path

import pytest

import extractml

ROOT = Path(__file__).parents[1]
PAGES = {path: path.read_text(encoding="utf-8") for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}
BLOCK = re.compile(r'^```(\w+)(?: title="(.+?)")?\n(.*?)^```', re.M | re.S)


def runnable(text):
    return any(kind == "python" or (kind == "sh" and "extractml " in body) for kind, _, body in BLOCK.findall(text))


@pytest.mark.parametrize("page", [path for path, text in PAGES.items() if runnable(text)], ids=lambda path: path.name)
def test_the_commands_of_a_page_run_in_order(page, cli):
    namespace = {}
    for kind, title, body in BLOCK.findall(PAGES[page]):
        if title:
            Path(title).write_text(body, encoding="utf-8")
        elif kind == "python":
            exec(body, namespace)
        for line in re.split(r"\n| && ", body) if kind == "sh" else ():
            line, piped = line.removeprefix("python -m "), ""
            for stage in line.split(" | ") if line.startswith("extractml ") else ():
                words = shlex.split(stage, comments=True)
                arguments = [*words[2:], *piped.split()] if words[0] == "xargs" else words[1:]
                done = cli(*arguments, stdin=piped.encode())
                assert done.status == 0, f"{line}\n{done.err}"
                piped = done.out
    assert any(Path().iterdir())


def test_links_lead_to_a_file_and_a_heading():
    for page, text in PAGES.items():
        for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
            target = (page.parent / file).resolve() if file else page
            assert target.exists(), (page.name, file)
            headings = re.findall(r"^#+ (.+)", PAGES.get(target, ""), re.M)
            assert anchor in ["", *(re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings)]


def test_every_config_key_is_documented():
    schema, manual = extractml.schema(), " ".join(PAGES.values())
    keys = {key for part in (schema, *schema["$defs"].values()) for key in part.get("properties", ())}
    assert {key for key in keys if not re.search(rf"[`{{ .]{key}[`:,}}]", manual)} == set()
