"""The lab steps: a table in, and the paper's table and figure out."""

from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from htmltools import TagChild, tags

import extractml
from extractml.app import edits
from extractml.app import widgets as w
from extractml.app.folder import Stamp, stamp_of
from extractml.app.sheet_menu import sheet_menu
from extractml.app.visit import Visit, action, choose, result_of
from extractml.app.work import Bench
from extractml.config.dataset import TABLE_ENDINGS
from extractml.errors import InputError
from extractml.files import relative_path
from extractml.outputs import guarding, write
from extractml.stages import counted
from extractml.text import file_stem

if TYPE_CHECKING:
    from extractml.api.result import Result


@dataclass(frozen=True)
class LabOption:
    """An argument of a lab step. `kind` is `column`, `text`, `number`, `count` or `choice`."""

    argument: str
    title: str
    kind: str = "column"
    choices: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class LabStepForm:
    """What the screen says and asks for one command."""

    title: str
    about: str
    example: str
    options: tuple[LabOption, ...]


@dataclass(frozen=True)
class LabOutcome:
    """A step's result, and its files by ending. `faults` says why any of those was not written."""

    result: "Result"
    files: dict[str, str]
    faults: list[str]


_REPLICATES = LabOption("n", "Replicates behind each mean ± SD", "count")
_SHEET = LabOption("sheet", "Sheet of the workbook", "text")
_STEPS = {
    "single-factor": LabStepForm(
        "Single-factor trials",
        "Compares the levels of one factor at a time: means, SDs and significance letters.",
        "single-factor-simulated",
        (
            LabOption("factor", "Column of levels"),
            LabOption("response", "Column of measurements"),
            LabOption(
                "test", "Letters by", "choice", {"": "Duncan's test", "tukey": "Tukey's test", "lsd": "Fisher's LSD"}
            ),
            LabOption("block", "Column of days or batches"),
            _REPLICATES,
        ),
    ),
    "calibrate": LabStepForm(
        "Calibration",
        "Fits a standard curve, and reads your samples' concentrations and yields from it.",
        "calibration-simulated",
        (
            LabOption("concentration", "Column of concentrations"),
            LabOption("signal", "Column of readings"),
            LabOption("weight", "Weights", "choice", {"": "None", "1/x": "1/x", "1/x2": "1/x²"}),
            LabOption("unit", "Unit of concentration", "text"),
            LabOption("dilution", "Times diluted", "number"),
            LabOption("volume", "Volume of extract (mL)", "number"),
            LabOption("mass", "Mass extracted (g)", "number"),
        ),
    ),
    "kinetics": LabStepForm(
        "Kinetics",
        "Fits curves of yield against time, and ranks them.",
        "kinetics-simulated",
        (
            LabOption("time", "Column of times"),
            LabOption("response", "Column of yields"),
            LabOption("by", "One curve for each"),
        ),
    ),
    "dose-response": LabStepForm(
        "IC50",
        "Fits inhibition against dose, and gives each sample's IC50 with its limits.",
        "dose-response-simulated",
        (
            LabOption("dose", "Column of doses"),
            LabOption("response", "Column of percentages"),
            LabOption("sample", "Column of samples"),
            _REPLICATES,
        ),
    ),
}
_SOURCE = ("step", "table", "sheet")  # a step that is added again with these replaces the earlier one
_DOWNLOADS = {".docx": "Word", ".xlsx": "Excel", ".png": "PNG", ".svg": "SVG"}


def render(visit: Visit) -> TagChild:
    step = visit.chosen_among("lab.step", _STEPS)
    form = _STEPS[step]
    table = visit.chosen(f"lab.{step}.table")
    visit.watch(visit.folder.root)
    tables = {"": "Choose…"} | {name: name for name in visit.folder.tables(TABLE_ENDINGS)}
    from_folder = w.labelled(w.menu("Table", tables, table, use_lab_table))
    if table in tables and table:
        options = w.card(
            "Options", from_folder, w.row(w.file_button("Upload another", use_lab_table)), _fields(visit, step, table)
        )
        result = w.when_ready(visit, f"lab-{step}", lambda: _outcome(visit, step, table))
        body = tags.div(options, result, class_="with-side")
    else:
        others = w.row(from_folder if len(tables) > 1 else None, w.button("Try an example", use_lab_example))
        body = w.card(
            "Your measurements",
            w.drop_zone("Drop your spreadsheet here", use_lab_table),
            tags.div(others, class_="toolbar"),
        )
    titles = {name: known.title for name, known in _STEPS.items()}
    return [w.heading("Lab steps", form.about), w.tabs("lab.step", titles, step), body]


@lru_cache(maxsize=8)
def _headers(table: Path, sheet: str | None, stamp: Stamp) -> list[str]:
    try:
        return list(extractml.view_table(table, sheet).table.columns)
    except InputError:
        return []  # the step itself will say what is wrong


def _fields(visit: Visit, step: str, table: str) -> list[TagChild]:
    path = visit.folder.inside(table)
    sheet = visit.chosen(f"lab.{step}.option.sheet") or None
    headers = _headers(path, sheet, stamp_of(path))
    fields: list[TagChild] = [sheet_menu(path, sheet, use_lab_sheet, step)]
    for option in _STEPS[step].options:
        key = f"lab.{step}.option.{option.argument}"
        choices = option.choices
        if option.kind == "column" and headers:
            choices = {"": "None" if option.argument == "block" else "Find it for me"} | {
                header: header for header in headers
            }
        if choices:
            fields.append(w.labelled(w.menu(option.title, choices, visit.chosen(key), choose, key)))
        else:
            fields.append(w.labelled(w.text_field(option.title, visit.chosen(key), choose, key)))
    return fields


def _arguments(visit: Visit, step: str) -> dict[str, Any]:
    readers = {"number": edits.number_in, "count": edits.whole_number_in}
    arguments = {}
    for option in (*_STEPS[step].options, _SHEET):
        text = visit.chosen(f"lab.{step}.option.{option.argument}").strip()
        if text:
            arguments[option.argument] = readers[option.kind](text) if option.kind in readers else text
    return arguments


def _outcome(visit: Visit, step: str, table: str) -> TagChild:
    path = visit.folder.inside(table)
    arguments = _arguments(visit, step)
    # One slot for each table, as its files always have the same names.
    inputs = (visit.watch(path), tuple(arguments.items()))
    outcome: LabOutcome = result_of(
        visit.pool.want((step, path), inputs, "Analysing the table", _analyse, step, path, arguments)
    )
    result = outcome.result
    picture = None
    if ".png" in outcome.files:
        version = hash(stamp_of(visit.folder.inside(outcome.files[".png"])))
        picture = tags.img(src=f"{w.file_address(outcome.files['.png'])}?{version}", alt="The figure", class_="figure")
    downloads = [w.download_link(_DOWNLOADS[ending], name) for ending, name in outcome.files.items()]
    if visit.study_name:
        downloads.append(w.button("Add to the report", include_step, kind="primary"))
    (title, first), *rest = result.details.items()
    command = [step, w.as_argument(table)]
    for argument, value in arguments.items():
        command += [f"--{argument}", w.typed(value)]
    return [
        [w.problem(visit, fault) for fault in outcome.faults],
        w.card("For your paper", picture, aside=w.row(downloads)),
        w.findings_list(visit, result.findings, {}),
        w.card(
            title,
            w.data_table(first, {}),
            [w.folded(heading, w.data_table(frame, {})) for heading, frame in rest],
            w.notes_list(visit, result.notes),
        ),
        w.command_line(command),
    ]


def _analyse(bench: Bench, step: str, table: Path, arguments: dict[str, Any]) -> LabOutcome:
    from extractml.api.lab_paper import lab_word_file
    from extractml.api.presenting import save
    from extractml.app.tasks import without_models

    result = getattr(extractml, step.replace("-", "_"))(table, **arguments)
    files = {}
    faults = []
    for ending in counted("Writing the figure and the tables", _DOWNLOADS):
        path = bench.folder.inside(f"{file_stem(table.stem)}-results/{step}{ending}")
        if not _may_be_replaced(path, step):
            faults.append(f"{path} has been edited, so it was not replaced. Rename it to get a new one.")
            continue
        try:
            if ending in (".png", ".svg"):
                result.save_figure(path)
            elif ending == ".docx":
                with guarding(step, [path]):
                    write(path, lab_word_file(result, step, arguments))
            else:
                save(result.tables, path, step)
            files[ending] = bench.folder.name_of(path)
        except InputError as error:  # such as a figure of too many panels
            faults.append(str(error))
        except OSError as error:
            faults.append(f"{path} could not be written ({error.strerror}). Close it, if it is open.")
    return LabOutcome(without_models(result), files, list(dict.fromkeys(faults)))


def _may_be_replaced(path: Path, step: str) -> bool:
    try:
        with guarding(step, [path]):
            return True
    except (InputError, OSError):
        return False


@action
def use_lab_table(visit: Visit, table: str) -> None:
    step = visit.chosen_among("lab.step", _STEPS)
    visit.forget(f"lab.{step}.")
    visit.choose(f"lab.{step}.table", table)


@action
def use_lab_sheet(visit: Visit, step: str, sheet: str) -> None:
    visit.choose(f"lab.{step}.option.sheet", sheet)
    for option in _STEPS[step].options:
        if option.kind == "column":  # it was chosen from the other sheet's headers
            visit.choose(f"lab.{step}.option.{option.argument}", "")


@action
def use_lab_example(visit: Visit) -> None:
    name = _STEPS[visit.chosen_among("lab.step", _STEPS)].example
    path = visit.folder.inside(f"{name}.csv")
    if not path.exists():
        extractml.example(name, visit.folder.root)
    use_lab_table(visit, path.name)


@action
def include_step(visit: Visit) -> None:
    opened = visit.opened()
    step = visit.chosen_among("lab.step", _STEPS)
    table = visit.folder.inside(visit.chosen(f"lab.{step}.table"))
    relative = relative_path(table, opened.path.parent)
    entry = {"step": step, "table": relative, **_arguments(visit, step)}
    others = [known for known in opened.included_steps() if any(known.get(key) != entry.get(key) for key in _SOURCE)]
    visit.edit({"report.include": [*others, entry]})
    visit.message = ("done", f"The report of {opened.path.stem} will have this step.")
