"""The pieces that screens are made of. Text is only ever put in as text, and so is escaped."""

import json
import os
import re
import shlex
from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

from htmltools import Tag, TagAttrs, TagChild, tags

from extractml.app.transfers import UPLOAD_ENDINGS
from extractml.app.visit import NotReady, Visit, choose, go, try_again, without_key
from extractml.errors import InputError
from extractml.findings import Finding
from extractml.findings.digest import Digest, severity_of
from extractml.text import with_labels

if TYPE_CHECKING:
    import pandas as pd

Handler = Callable[..., None]

_SEVERITY_WORDS = ("Important", "Check", "Note")
_LONGEST_UNBROKEN = 24  # letters
_MOST_TABLE_ROWS = 300  # more would make the page slow; the downloads have them all


def html_of(tag: Tag) -> str:
    """A part of the page as text, with no space added between its elements."""
    return tag.get_html_string(eol="")


def on(handler: Handler, *arguments: object) -> TagAttrs:
    """The attribute that makes a control call an action. A field adds its value to the arguments."""
    return {"data-action": json.dumps([handler.__name__, *arguments])}


def heading(title: str, lead: TagChild = None, *actions: TagChild) -> Tag:
    """A screen's title, with a sentence about it and the next step."""
    text = tags.div(tags.h1(title, tabindex="-1"), lead and tags.p(lead, class_="lead"))
    return tags.header(text, tags.div(*actions, class_="row"))


def next_step(title: str, screen: str) -> Tag:
    return button(f"Next: {title} →", go, screen, kind="primary")


def card(title: str, *content: TagChild, aside: TagChild = None) -> Tag:
    """A titled box. Its title is also how the page knows it again."""
    return tags.section(tags.div(tags.h2(title), aside, class_="card-head"), *content, class_="card", data_key=title)


def hint(*text: TagChild) -> Tag:
    return tags.p(*text, class_="hint")


def row(*content: TagChild) -> Tag:
    return tags.div(*content, class_="row")


def folded(title: str, *content: TagChild) -> Tag:
    return tags.details(tags.summary(title), *content, data_key=title)


def empty_state(title: str, text: TagChild = None, *actions: TagChild) -> Tag:
    return tags.div(tags.h2(title), tags.p(text), row(*actions), class_="empty")


def button(title: str, handler: Handler, *arguments: object, kind: str | None = None, disabled: bool = False) -> Tag:
    return tags.button(title, on(handler, *arguments), class_=kind, disabled=disabled)


def text_field(name: str, value: object, handler: Handler, *arguments: object, placeholder: str = "") -> Tag:
    """A field that acts on Enter, or when it is left. `name` is for screen readers."""
    return tags.input(
        on(handler, *arguments),
        type="text",
        value=typed(value),
        placeholder=placeholder,
        aria_label=name,
        autocomplete="off",
        spellcheck="false",
    )


def menu(name: str, options: Mapping[str, str], value: str, handler: Handler, *arguments: object) -> Tag:
    """A list to choose one from. `options` has the title of each value."""
    entries = [tags.option(title, value=key, selected=key == value) for key, title in options.items()]
    return tags.select(entries, on(handler, *arguments), aria_label=name)


def labelled(control: Tag) -> Tag:
    """Shows a field's name above it."""
    return tags.label(tags.span(control.attrs["aria-label"]), control, class_="field")


def tick_box(title: TagChild, is_ticked: bool, handler: Handler, *arguments: object) -> Tag:
    box = tags.input(on(handler, *arguments), type="checkbox", checked=is_ticked)
    return tags.label(box, tags.span(title), class_="tick")


def tabs(key: str, options: Mapping[str, str], value: str) -> Tag:
    """Buttons of which one is chosen."""
    buttons = [
        tags.button(title, on(choose, key, option), aria_pressed=json.dumps(option == value))
        for option, title in options.items()
    ]
    return tags.div(buttons, class_="tabs", role="group", data_key=key)


def file_button(title: str, handler: Handler, *arguments: object, kind: str = "") -> Tag:
    """Uploads a table, and then calls the action with its name in the folder."""
    chooser = tags.input(on(handler, *arguments), type="file", accept=",".join(UPLOAD_ENDINGS), class_="unseen")
    return tags.label(chooser, title, class_=f"button {kind}")


def drop_zone(title: str, handler: Handler) -> Tag:
    """Takes a table that is dropped, chosen or pasted, and calls the action with its name in the folder."""
    pasted = tags.textarea(
        on(handler), rows=1, placeholder="or paste cells from Excel here", aria_label="Paste cells, with their headers"
    )
    chooser = file_button("Choose a file", handler, kind="primary")
    return tags.div(tags.p(title), hint("Excel, OpenDocument or CSV"), row(chooser, pasted), on(handler), class_="drop")


def file_address(name: str) -> str:
    return f"files/{quote(name)}"


def download_link(title: str, name: str, kind: str = "") -> Tag:
    return tags.a(title, href=file_address(name), download=True, class_=f"button {kind}")


def typed(value: object) -> str:
    """A value as a field shows it."""
    if value is None:
        return ""
    if isinstance(value, float):
        return f"{value:.12g}"
    return str(value)


def words(visit: Visit, message: object, names: Mapping[str, str] | None = None) -> list[TagChild]:
    """A message of the library's, without the folder's path, and with its `keys` set apart.

    `names` has the label of each factor and response.
    """
    text = re.sub(r"`(\w+)=`", r"`\1`", visit.folder.without_root(str(message)))
    parts: list[TagChild] = []
    for place, part in enumerate(text.split("`")):
        if place % 2:
            parts.append(tags.code(part))
        else:
            parts.append(with_labels(part, names or {}))
    return parts


def problem(visit: Visit, error: object, *actions: TagChild, names: Mapping[str, str] | None = None) -> Tag:
    text = tags.p(words(visit, error, names))
    return tags.div(text, row(*actions), class_="problem", role="alert", data_key="problem")


def when_ready(visit: Visit, key: str, draw: Callable[[], TagChild], names: Mapping[str, str] | None = None) -> Tag:
    """A part of a screen that rests on long work. Meanwhile the page dims what it last showed under this key."""
    try:
        return tags.div(draw(), id=key, class_="stack")
    except InputError as error:
        return tags.div(problem(visit, error), id=key, class_="stack")
    except NotReady as waiting:
        work = waiting.work
    if work.state == "running":
        note = empty_state(f"{work.label}…", "You can go on working meanwhile. To stop it, use Cancel below.")
        return tags.div(note, id=key, class_="stack", aria_busy="true")
    if work.state == "cancelled":
        again = button("Start again", try_again, work.number, kind="primary")
        return tags.div(empty_state("Cancelled", "Nothing is lost.", again), id=key, class_="stack")
    if isinstance(work.error, InputError) and work.error.key:  # which only another setting can mend
        return tags.div(problem(visit, without_key(work.error), names=names), id=key, class_="stack")
    return tags.div(problem(visit, work.error, button("Try again", try_again, work.number)), id=key, class_="stack")


def data_table(frame: "pd.DataFrame", names: Mapping[str, str], *, turned: bool = False) -> Tag:
    """A result's table, with the digits that the commands print. `names` has the label of each factor and response.

    A table of numbers with few rows and many columns fits the page when it is `turned`, so that its rows are columns.
    """
    from extractml.api.presenting import as_text

    headers, rows, are_numbers = as_text(frame[:_MOST_TABLE_ROWS], names)
    if turned:
        are_numbers = [False] + [True] * len(rows)
        headers, *rows = map(list, zip(headers, *rows, strict=True))
    styles = ["number" if is_number else None for is_number in are_numbers]
    head = [tags.th(header, class_=style, scope="col") for header, style in zip(headers, styles, strict=True)]
    body = []
    for cells in rows:
        line = zip(cells, styles, strict=True)
        body.append(tags.tr([tags.td(cell, class_=style or _brief(cell)) for cell, style in line]))
    more = None
    if len(frame) > _MOST_TABLE_ROWS:
        more = hint(f"The first {_MOST_TABLE_ROWS} of {len(frame):,} rows.")
    return tags.div(tags.table(tags.thead(tags.tr(head)), tags.tbody(body)), more, class_="scroll")


def _brief(cell: str) -> str | None:
    """The style that keeps a short text on one line."""
    return "brief" if len(cell) <= _LONGEST_UNBROKEN else None


def findings_list(
    visit: Visit, findings: Iterable[Finding], names: Mapping[str, str], lesser: Iterable[Finding] = ()
) -> TagChild:
    """The findings that matter most, with the rest and the `lesser` ones folded away."""
    digest = Digest.of(findings)
    rest = [*digest.folded, *sorted(dict.fromkeys(lesser), key=severity_of)]
    if not digest.told and not rest:
        return None
    first = finding_lines(visit, digest.told, names) or hint("Nothing stands against the model in use.")
    return card("What to know", first, folded(f"{len(rest)} more", finding_lines(visit, rest, names)) if rest else None)


def finding_lines(visit: Visit, findings: Iterable[Finding], names: Mapping[str, str]) -> TagChild:
    lines = []
    for finding in findings:
        severity = _SEVERITY_WORDS[severity_of(finding)]
        subject = ", ".join(filter(None, (names.get(finding.response or "", finding.response), finding.model)))
        text = tags.span(subject and tags.b(f"{subject}: "), words(visit, finding.message, names))
        lines.append(tags.li(tags.span(severity, class_=f"badge {severity.lower()}", title=finding.code), text))
    return tags.ul(lines, class_="findings") if lines else None


def notes_list(
    visit: Visit, notes: Iterable[str], title: str = "About these numbers", names: Mapping[str, str] | None = None
) -> TagChild:
    paragraphs = [hint(words(visit, note, names)) for note in notes]
    return folded(title, paragraphs) if paragraphs else None


def chart(key: str, figure: Mapping[str, Any], description: str) -> Tag:
    """A Plotly figure. The page updates it in place, so a surface stays turned as it was."""
    written = json.dumps(figure, separators=(",", ":"), allow_nan=False)
    return tags.div(id=key, class_="chart", data_figure=written, role="img", aria_label=description)


def command_line(*commands: Iterable[object]) -> Tag:
    """The commands that do the same as a screen, as they are typed in the folder."""
    lines = [tags.code(" ".join(["extractml", *map(_shell_word, command)])) for command in commands]
    return tags.footer(tags.span("The same in a terminal"), lines, data_key="commands")


def as_argument(name: str) -> str:
    """A file's name, so that no command takes it for an option."""
    return f"./{name}" if name.startswith("-") else name


def _shell_word(word: object) -> str:
    text = str(word)
    if os.name == "nt" and shlex.quote(text) != text:
        return "'" + text.replace("'", "''") + "'"  # for PowerShell
    return shlex.quote(text)
