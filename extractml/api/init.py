"""A first, commented config."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

from extractml.api.result import Result
from extractml.config.dataset import TABLE_ENDINGS
from extractml.config.loading import load_config, parse_config
from extractml.config.study import Config
from extractml.errors import InputError, argument_named
from extractml.experiment.recognition import design_of
from extractml.experiment.recognized_design import RecognizedDesign
from extractml.files import relative_path, replacing
from extractml.findings import Finding
from extractml.init_config.advice import other_commands, other_readings
from extractml.init_config.draft import Draft, flow
from extractml.init_config.from_design import design_draft
from extractml.init_config.from_table import table_draft
from extractml.init_config.grounds import Guess
from extractml.outputs import guarding, write
from extractml.tables.files.grid import MOST_BYTES
from extractml.tables.sheet import whole_sheet
from extractml.tables.study.reading import read_study

_WORKBOOK_START = b"PK\x03"  # that of a zip file
_DRAFT_NAME = "config.yaml"  # stands for the file in errors, until it is cut from them


@dataclass(frozen=True, kw_only=True)
class InitialConfig(Result):
    """A written config. `table` says what each column was taken for, and why.

    Attributes:
        path: The config's file.
        config: The config, as loaded from that file.
        guesses: For each column of a table, its `role`, its `grounds`, and those in words as its `reason`.
        design: The design that the table's settings follow, with its `kind` and its `phrase`.
    """

    path: Path
    config: Config
    guesses: tuple[Guess, ...] = ()
    design: RecognizedDesign | None = None


def init(
    table: str | Path | None = None,
    *,
    factors: Sequence[str] = (),
    responses: Sequence[str] = (),
    design: str | None = None,
    runs: int | None = None,
    batch: int | None = None,
    sheet: str | None = None,
    cells: str | None = None,
    output: str | Path | None = None,
    force: bool = False,
) -> InitialConfig:
    """Writes a first config, for a table or for a design that is yet to be run.

    Args:
        table: The file of a table of runs, or `-` for standard input.
        factors: The columns that were varied; guessed if not given. For a design, each factor with its range or
            levels, as in `time=10:30` or `solvent=water,ethanol`.
        responses: The columns that were measured; guessed if not given. For a design, their names.
        design: In place of a table, a type of design such as `box-behnken`.
        runs: The design's size; for an adaptive one, the whole budget.
        batch: For an adaptive design, how many runs are made together.
        sheet: The sheet of a workbook.
        cells: The table's rectangle with its headers, such as `A1:F18`, where a sheet holds several.
        output: The config to write. Default: the table's name with `.yaml`, or `study.yaml`.
        force: Replace a config that is in the way.

    Returns:
        The config and its path, with the role of each column.

    Raises:
        InputError: If a file is in the way, or no sound config can be made. Nothing is written then.
    """
    if (table is None) == (design is None):
        raise InputError(
            "Give either a table, as in `extractml init runs.xlsx`, or a design, as in "
            "`extractml init --design box-behnken --factor time=10:30 --response tpc`."
        )
    sizes = {key: size for key, size in (("runs", runs), ("batch", batch)) if size is not None}
    if sizes and design is None:
        raise InputError(f"it belongs to a design. Give {argument_named('design')} too.", argument=next(iter(sizes)))
    stem = "study"
    if table is not None and str(table) != "-":
        stem = Path(table).stem
    path = Path(output or f"{stem}.yaml")
    if path.suffix.lower() in TABLE_ENDINGS:
        raise InputError(f"{path} would be taken for a table. End the config's name in .yaml.")
    if output is None and not force:
        _unused(path)  # another study may have got the same default name
    with guarding("init", [path], force, [table] if table else []):
        if table is None:
            return _for_design(design or "", factors, responses, sizes, path)
        if str(table) == "-":
            return _for_standard_input(factors, responses, sheet, cells, path)
        return _for_table(Path(table), factors, responses, sheet, cells, path)


def _for_standard_input(
    factors: Sequence[str], responses: Sequence[str], sheet: str | None, cells: str | None, path: Path
) -> InitialConfig:
    """Saves the piped table beside the config, which has to name a file."""
    data = sys.stdin.buffer.read(MOST_BYTES + 1)
    ending = ".xlsx" if data.startswith(_WORKBOOK_START) else ".csv"
    copy = _unused(path.with_suffix(ending))
    with replacing(copy) as scratch:
        scratch.write_bytes(data)
    try:
        result = _for_table(copy, factors, responses, sheet, cells, path)
    except InputError as error:
        copy.unlink()
        raise error.reworded(str(error).replace(str(copy), "standard input")) from None
    return replace(result, notes=(f"Saved the table as {copy}.", *result.notes))


def _unused(path: Path) -> Path:
    """The path, provided that nothing is there, or an empty file."""
    if path.exists() and (path.is_dir() or path.stat().st_size):
        raise InputError(f"{path} exists. Choose another name for the config with {argument_named('output')}.")
    return path


def _for_design(
    design: str, factors: Sequence[str], responses: Sequence[str], sizes: dict[str, int], path: Path
) -> InitialConfig:
    """Writes the config of a study that is yet to be planned."""
    sheet = path.with_name(f"{path.stem}-runs.xlsx")
    draft = design_draft(design, factors, responses, sheet.name, sizes)
    config = _check(draft)
    if config.design and config.is_adaptive:  # spelled out, for the user to change
        draft.design = {"type": design, "runs": config.budget, "batch": config.design.batch}
    rows = []
    for role, entries in (("factor", draft.factors), ("response", draft.responses)):
        for name, (keys, _) in entries.items():
            rows.append((name, role, flow(keys)[1:-1]))  # without the braces
    note = f"Wrote {path}. Next: extractml design {_quoted(path)} -o {_quoted(sheet)}"
    table = pd.DataFrame(rows, columns=["name", "role", "settings"])
    return InitialConfig(title="The study", table=table, notes=(note,), path=path, config=_write(draft, path))


def _for_table(
    source: Path, factors: Sequence[str], responses: Sequence[str], sheet: str | None, cells: str | None, path: Path
) -> InitialConfig:
    """Writes the config for a table, by a guess at its columns."""
    table = whole_sheet(source, [*factors, *responses], sheet, cells=cells)
    written = relative_path(source.resolve(), path.parent.resolve())
    draft, guesses, names = table_draft(table, written, sheet, cells, factors, responses)
    config = _check(draft)
    findings: tuple[Finding, ...] = ()
    design = None
    notes = []
    if config.dataset and any(guess.column.levels for guess in guesses if guess.role == "response"):
        spec = config.dataset.model_copy(update={"path": str(source)})
        study = read_study(config.model_copy(update={"dataset": spec}))
        findings = study.findings
        design = design_of(study)
        notes.append(f"This is {design.phrase}.")
        notes += other_commands(guesses, design, _quoted(source))
    rows = []
    for guess in guesses:
        header = guess.column.header.text
        rows.append((header, guess.role, names.get(header), guess.column.unit, guess.reason))
    notes += other_readings(guesses)
    notes += _decisions(draft, config)
    notes.append(f"Wrote {path}. If the guess is wrong, edit it. Next: extractml report {_quoted(path)}")
    return InitialConfig(
        title="The columns, as guessed",
        table=pd.DataFrame(rows, columns=["column", "role", "name", "unit", "reason"]),
        notes=tuple(notes),
        findings=findings,
        path=path,
        config=_write(draft, path),
        guesses=tuple(guesses),
        design=design,
    )


def _decisions(draft: Draft, config: Config) -> list[str]:
    """What the config decides or proposes besides the roles, for the user to check."""
    notes = []
    for key, (value, why) in draft.dataset.items():
        if key != "path" and why:
            notes.append(f"dataset.{key}: {flow(value)} ({why})")
    for key, (value, why) in draft.proposals.items():
        notes.append(f"Consider dataset.{key}: {flow(value)} ({why})")
    for name, response in config.responses.items():
        if response.goal == "minimize":
            notes.append(f"{name}: lower is taken to be better.")
        elif response.goal == "none":
            notes.append(f"{name} may be wanted high or low, so it has no goal. To optimize it, set one in the config.")
        elif "check this" in draft.responses[name][1]:
            notes.append(f"{name}: higher is taken to be better. If it is not, change its goal in the config.")
    return notes


def _check(draft: Draft) -> Config:
    """Checks the very text that will be written, so that a faulty config is never left behind."""
    try:
        return parse_config(draft.text(), _DRAFT_NAME)
    except InputError as error:
        # The user has no such file yet, so its name and line would only mislead.
        fault = error.faults[0]
        _, _, problem = str(fault).splitlines()[0].partition(": ")
        raise InputError(problem, key=fault.key) from None


def _write(draft: Draft, path: Path) -> Config:
    write(path, draft.text().encode())
    return load_config(path)


def _quoted(path: Path) -> str:
    """A path as it is typed in a command."""
    if " " in str(path):
        return f'"{path}"'
    return str(path)
