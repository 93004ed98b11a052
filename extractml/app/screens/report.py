"""The report's options, and its files."""

from pathlib import Path
from typing import Any, get_args

from htmltools import Tag, TagChild, tags

import extractml
from extractml.app import edits, tasks
from extractml.app import widgets as w
from extractml.app.folder import stamp_of
from extractml.app.opened import OpenedStudy, included_tables
from extractml.app.visit import Visit, action, go
from extractml.app.work import Bench
from extractml.config.figures import FigureFormat
from extractml.errors import InputError
from extractml.text import file_stem

_WRITING = "Writing the report"
_FILES = {
    "report.docx": ("Word file", "Methods, results, tables and figures for the manuscript"),
    "supplement.docx": ("Supplement", "The further tables and figures"),
    "report.xlsx": ("Excel file", "Every number, at full precision"),
}
_SYMBOLS = {"": "As in the table", "X": "X₁, X₂, X₃", "A": "A, B, C"}
_HOLD = {"centre": "At the centre", "optimum": "At the best conditions"}
_FORMATS = get_args(FigureFormat)
_MOST_FIGURES = 60


def render(visit: Visit) -> TagChild:
    tasks.require_readable_table(visit)
    opened = visit.opened()
    folder = _folder(visit, opened)
    visit.watch(folder)
    is_busy = visit.is_busy_with(_WRITING)
    written = [name for name in _FILES if (folder / name).is_file()]
    if not written:
        write = w.button("Write the report", write_report, kind="primary", disabled=is_busy)
        text = "You get a Word file to build your manuscript on, an Excel file, and every figure on its own."
        files: TagChild = w.empty_state(f"{_WRITING}…" if is_busy else "No report yet", text, write)
    else:
        files = [_downloads(visit, opened, folder, written, is_busy), _figures(visit, folder)]
    return [
        w.heading("Report", "The methods, tables and figures for your paper."),
        tags.div(_options(opened), tags.div(files, class_="stack"), class_="with-side"),
        w.command_line(["report", w.as_argument(opened.name)]),
    ]


def _folder(visit: Visit, opened: OpenedStudy) -> Path:
    return visit.folder.inside(f"{file_stem(opened.config.name)}-report")


def _options(opened: OpenedStudy) -> Tag:
    spec = opened.config.report
    figures = spec.figures
    holds = _HOLD if isinstance(figures.hold, str) else {"": "As the study sets them"} | _HOLD
    hold = figures.hold if isinstance(figures.hold, str) else ""
    formats = [w.tick_box(name.upper(), name in figures.formats, use_format, name) for name in _FORMATS]
    steps: list[TagChild] = []
    for entry in opened.included_steps():
        remove = w.button("Remove", drop_step, _step_title(entry), kind="quiet")
        steps.append(tags.div(tags.span(_step_title(entry)), remove, class_="row spread"))
    return w.card(
        "Options",
        w.labelled(w.menu("Symbols of the factors", _SYMBOLS, spec.symbols or "", set_symbols)),
        w.labelled(w.menu("In figures, hold the other factors", holds, hold, set_hold)),
        w.row(
            w.labelled(w.text_field("Font", figures.font, set_font, placeholder="Arial")),
            w.labelled(w.text_field("Resolution (dpi)", figures.dpi, set_dpi)),
        ),
        w.row(
            w.labelled(w.text_field("Width of figures (mm)", figures.width, set_width, placeholder="by their panels")),
        ),
        tags.div(tags.span("Files of each figure"), w.row(formats), class_="field", role="group"),
        tags.div(
            tags.h3("Lab steps in the same paper"),
            steps or w.hint("None."),
            w.row(w.button("+ Add one", go, "lab", kind="quiet")),
            class_="goal",
        ),
    )


def _downloads(visit: Visit, opened: OpenedStudy, folder: Path, written: list[str], is_busy: bool) -> Tag:
    name = visit.folder.name_of(folder)
    sources = [opened.path, opened.table_path, *included_tables(visit.folder, opened.path, opened.config)]
    changed = max(visit.watch(source) or (0,) for source in sources)
    is_outdated = changed > max(stamp_of(folder / file) or (0,) for file in written)
    lines = []
    for file in written:
        title, about = _FILES[file]
        is_next_step = file == written[0] and not is_outdated
        link = w.download_link(f"Download {file}", f"{name}/{file}", "primary" if is_next_step else "")
        lines.append(tags.div(tags.div(tags.h3(title), w.hint(about)), link, class_="row spread"))
    if (folder / "report.html").is_file():
        link = tags.a(
            "Read it in a new tab", href=w.file_address(f"{name}/report.html"), target="_blank", class_="button"
        )
        lines.append(
            tags.div(tags.div(tags.h3("Web page"), w.hint("All of it on one page")), link, class_="row spread")
        )
    note = None
    if is_outdated:
        note = tags.p("The study has changed since these files were written.", class_="region outside")
    again = w.button("Write it again", write_report, kind="primary" if is_outdated else None, disabled=is_busy)
    return w.card("Your files", note, lines, w.hint(f"They are also in the folder {name}."), aside=again)


def _figures(visit: Visit, folder: Path) -> TagChild:
    by_stem: dict[str, dict[str, str]] = {}
    for path in sorted(visit.folder.inside(folder / "figures").glob("*.*")):
        if path.suffix[1:] in _FORMATS and not path.name.startswith("."):
            by_stem.setdefault(path.stem, {})[path.suffix[1:]] = visit.folder.name_of(path)
    pictures = []
    for stem, files in list(by_stem.items())[:_MOST_FIGURES]:
        picture = None
        if "png" in files:
            version = hash(stamp_of(visit.folder.root / files["png"]))
            picture = tags.img(src=f"{w.file_address(files['png'])}?{version}", alt=stem, loading="lazy")
        links = [w.download_link(ending.upper(), name, "quiet") for ending, name in files.items()]
        pictures.append(tags.div(picture, tags.h3(stem), w.row(links)))
    return w.card("Figures", tags.div(pictures, class_="gallery")) if pictures else None


@action
def write_report(visit: Visit) -> None:
    def show(remarks: list[str]) -> None:
        visit.message = ("done", "\n".join(["The report is ready.", *remarks]))

    opened = visit.opened()
    visit.start(_WRITING, _write, opened.study, _folder(visit, opened), then=show)


def _write(bench: Bench, study: "extractml.Study", folder: Path) -> list[str]:
    reported = extractml.report(study, output=bench.folder.sealed(folder), **bench.options())
    return [str(finding) for finding in reported.findings]


@action
def set_symbols(visit: Visit, symbols: str) -> None:
    visit.edit({"report.symbols": symbols or None})


@action
def set_hold(visit: Visit, hold: str) -> None:
    if hold:
        visit.edit({"report.figures.hold": hold})


@action
def set_font(visit: Visit, font: str) -> None:
    visit.edit({"report.figures.font": font.strip() or None})


@action
def set_dpi(visit: Visit, text: str) -> None:
    visit.edit({"report.figures.dpi": edits.whole_number_in(text)})


@action
def set_width(visit: Visit, text: str) -> None:
    visit.edit({"report.figures.width": edits.number_in(text)})


@action
def use_format(visit: Visit, name: str, is_used: bool) -> None:
    formats: list[str] = [known for known in visit.opened().config.report.figures.formats if known != name]
    if is_used:
        formats.append(name)
    if not formats:
        raise InputError("Keep at least one kind of file for the figures.")
    visit.edit({"report.figures.formats": formats})


def _step_title(entry: dict[str, Any]) -> str:
    source = [str(entry[key]) for key in ("table", "sheet", "cells") if entry.get(key)]
    return f"{entry['step']}: {', '.join(source)}"


@action
def drop_step(visit: Visit, title: str) -> None:
    others = [known for known in visit.opened().included_steps() if _step_title(known) != title]
    visit.edit({"report.include": others or None})
