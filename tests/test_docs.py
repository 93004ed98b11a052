"""The manual's commands run and print what it shows, its links lead somewhere, and it names every key.

A page's blocks are taken in order, in one empty folder:

- a block with a `title` is saved under that name;
- `python` blocks are run, and so are the `extractml` commands of `sh` blocks;
- an `output` block is what the command before it prints on a terminal. A line `...` stands for lines left out.
"""

import re
import shlex
from pathlib import Path

import pytest
import typer

import extractml
from extractml.cli.main import app

ROOT = Path(__file__).parents[1]
PAGES = {path: path.read_text(encoding="utf-8") for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}
BLOCK = re.compile(r'^```(\w+)(?: title="(.+?)")?\n(.*?)^```', re.M | re.S)
NUMBER = re.compile(r"-?\d+(?:\.\d+)?")
WORD = re.compile(rf"{NUMBER.pattern}|[^\W\d]+|[<>%]")
TOLERANCE = 0.03  # random surfaces and networks differ a little between systems and libraries


def runnable(text):
    return any(kind == "python" or (kind == "sh" and "extractml " in body) for kind, _, body in BLOCK.findall(text))


def commands(body):
    lines = [line.removeprefix("python -m ") for line in re.split(r"\n| && ", body)]
    return [line for line in lines if line.startswith("extractml ")]


def run_pipeline(line, cli):
    piped = ""
    for stage in line.split(" | "):
        words = shlex.split(stage, comments=True)
        arguments = words[1:]
        if words[0] == "xargs":
            arguments = [*words[2:], *piped.split()]
        done = cli(*arguments, stdin=piped.encode())
        assert done.status == 0, f"{line}\n{done.err}"
        piped = done.out
    return done.out + done.err


def same_word(shown, printed):
    if NUMBER.fullmatch(shown) and NUMBER.fullmatch(printed):
        return float(printed) == pytest.approx(float(shown), rel=TOLERANCE, abs=1e-4)
    return shown == printed


def shows(shown, printed):
    """Whether the words and numbers agree. Spacing and rules do not count, as they depend on the terminal."""
    words = WORD.findall(printed)
    starts = [0]
    for passage in re.split(r"^\.\.\.$", shown, flags=re.M):
        wanted = WORD.findall(passage)
        ends = [
            start + len(wanted)
            for start in starts
            if start + len(wanted) <= len(words) and all(map(same_word, wanted, words[start:]))
        ]
        if not ends:
            return False
        starts = range(ends[0], len(words) + 1)
    return len(words) in ends


def run_page(text, cli):
    namespace = {}
    blocks = BLOCK.findall(text)
    following_kinds = [kind for kind, _, _ in blocks[1:]] + [None]
    printed = ""
    for (kind, title, body), following in zip(blocks, following_kinds, strict=True):
        if title:
            Path(title).write_text(body, encoding="utf-8")
        elif kind == "python":
            exec(body, namespace)
        elif kind == "output":
            assert shows(body, printed), f"The page shows:\n{body}\nThe command prints:\n{printed}"
        elif kind == "sh":
            with pytest.MonkeyPatch.context() as patch:
                if following == "output":
                    patch.setenv("COLUMNS", "100")
                    patch.setattr("extractml.cli.output.default_format", lambda: "table")
                for line in commands(body):
                    printed = run_pipeline(line, cli)


@pytest.mark.parametrize("page", [path for path, text in PAGES.items() if runnable(text)], ids=lambda path: path.name)
def test_the_commands_of_a_page_run_in_order_and_print_what_it_shows(page, cli):
    run_page(PAGES[page], cli)
    assert any(Path().iterdir())


@pytest.mark.parametrize(
    ("shown", "agrees"),
    [
        ("model  rmse\n───\ngp  4.51\nmean  14.5\n", True),
        ("...\ngp 4.5\n...\n", True),
        ("model rmse\n...\nmean 14.5\n", True),
        ("...\ngp 5.4\n...\n", False),
        ("...\nrsm 4.5\n...\n", False),
        ("...\nmean 14.5\n...\ngp 4.5\n...\n", False),
        ("model rmse\nmean 14.5\n", False),
        ("gp 4.5\n...\n", False),
        ("...\ngp 4.5\n", False),
    ],
)
def test_shown_output_is_held_to_its_words_numbers_and_order(shown, agrees):
    assert shows(shown, "model rmse\n-----\ngp 4.52\nmean 14.55\n") == agrees


def test_commands_that_are_shown_but_not_run_have_real_options():
    known = typer.main.get_command(app).commands
    blocks = [body for text in PAGES.values() for kind, _, body in BLOCK.findall(text) if kind == "text"]
    for line in commands("\n".join(blocks)):
        _, name, *words = shlex.split(line, comments=True)
        options = {option for parameter in known[name].params for option in parameter.opts + parameter.secondary_opts}
        assert {word for word in words if re.match(r"--?[a-z]", word)} <= options, line


def test_links_lead_to_a_file_and_a_heading():
    broken = []
    for page, text in PAGES.items():
        for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
            target = (page.parent / (file or page.name)).resolve()
            headings = re.findall(r"^#+ (.+)", PAGES.get(target, ""), re.M)
            anchors = [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
            if not target.exists() or anchor not in ["", *anchors]:
                broken.append(f"{page.name}: {file}#{anchor}")
    assert broken == []


def test_every_config_key_is_documented():
    schema = extractml.schema()
    manual = " ".join(text for page, text in PAGES.items() if page.name != "python.md")
    keys = {key for part in (schema, *schema["$defs"].values()) for key in part.get("properties", ())}
    assert {key for key in keys if not re.search(rf"[`{{ .]{key}[`:,}}]", manual)} == set()
