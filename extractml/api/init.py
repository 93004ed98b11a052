"""A first, commented config."""

import os
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

from extractml.api.result import Result
from extractml.config.loading import load_config
from extractml.config.study import Config
from extractml.errors import InputError
from extractml.files import replacing
from extractml.findings import Finding
from extractml.init_config.draft import Draft, flow
from extractml.init_config.from_design import design_draft
from extractml.init_config.from_table import table_draft
from extractml.tables.files.grid import MOST_BYTES
from extractml.tables.sheet import whole_sheet
from extractml.tables.study.reading import read_study


@dataclass(frozen=True, kw_only=True)
class Starter(Result):
    """`table` says what each column was taken for, and why."""

    path: Path
    config: Config


def init(
    table: str | Path | None = None,
    *,
    factors: Sequence[str] = (),
    responses: Sequence[str] = (),
    design: str | None = None,
    sheet: str | None = None,
    output: str | Path | None = None,
) -> Starter:
    """Writes a config for a table, or for a design whose factors are given as `time=10:30`. It never overwrites."""
    if (table is None) == (design is None):
        raise InputError(
            "Give either a table, as in `extractml init runs.xlsx`, or a design, as in "
            "`extractml init --design box-behnken --factor time=10:30 --response tpc`."
        )
    stem = "study" if table is None or str(table) == "-" else Path(table).stem
    path = _unused(Path(output or f"{stem}.yaml"))
    if path.suffix.lower() in (".csv", ".tsv", ".xlsx", ".xls", ".ods"):
        raise InputError(f"{path} would be taken for a table. End the config's name in .yaml.")
    if table is None:
        return _for_design(design or "", factors, responses, path)
    if str(table) != "-":
        return _for_table(Path(table), factors, responses, sheet, path)
    # A config has to name a file, so standard input is kept beside it.
    data = sys.stdin.buffer.read(MOST_BYTES + 1)
    with replacing(copy := _unused(path.with_suffix(".xlsx" if data.startswith(b"PK\x03") else ".csv"))) as scratch:
        scratch.write_bytes(data)
    try:
        result = _for_table(copy, factors, responses, sheet, path)
    except InputError as error:
        copy.unlink()
        raise InputError(str(error).replace(str(copy), "standard input")) from None
    return replace(result, notes=(f"Saved the table as {copy}.", *result.notes))


def _unused(path: Path) -> Path:
    if os.path.lexists(path):
        raise InputError(f"{path} exists, and init never overwrites a file. Choose another name with -o.")
    return path


def _for_design(design: str, factors: Sequence[str], responses: Sequence[str], path: Path) -> Starter:
    sheet = path.with_name(f"{path.stem}-runs.csv")
    draft = design_draft(design, factors, responses, sheet.name)
    _check(draft)
    rows = [
        (name, role, flow(keys)[1:-1])
        for role, entries in (("factor", draft.factors), ("response", draft.responses))
        for name, (keys, _) in entries.items()
    ]
    note = f"Wrote {path}. Next: extractml design {_quoted(path)} -o {_quoted(sheet)}"
    table = pd.DataFrame(rows, columns=["name", "role", "settings"])
    return Starter(title="The study", table=table, notes=(note,), path=path, config=_write(draft, path))


def _for_table(
    source: Path, factors: Sequence[str], responses: Sequence[str], sheet: str | None, path: Path
) -> Starter:
    table = whole_sheet(source, [*factors, *responses], sheet)
    draft, guesses, names = table_draft(table, _relative(source, path.parent), sheet, factors, responses)
    config = _check(draft)
    findings: tuple[Finding, ...] = ()
    if config.dataset and any(guess.column.levels for guess in guesses if guess.role == "response"):
        spec = config.dataset.model_copy(update={"path": str(source)})
        findings = read_study(config.model_copy(update={"dataset": spec})).findings
    rows = [
        (header := guess.column.header.text, guess.role, names.get(header), guess.column.unit, guess.reason)
        for guess in guesses
    ]
    notes = [
        f"dataset.{key}: {flow(value)} ({why})" for key, (value, why) in draft.dataset.items() if key != "path" and why
    ]
    notes += [f"Consider dataset.{key}: {flow(value)} ({why})" for key, (value, why) in draft.proposals.items()]
    notes += [
        f"{name}: lower is taken to be better." for name, spec in config.responses.items() if spec.goal == "minimize"
    ]
    notes.append(f"Wrote {path}. If the guess is wrong, edit it. Next: extractml report {_quoted(path)}")
    return Starter(
        title="The columns, as guessed",
        table=pd.DataFrame(rows, columns=["column", "role", "name", "unit", "reason"]),
        notes=tuple(notes),
        findings=findings,
        path=path,
        config=_write(draft, path),
    )


def _check(draft: Draft) -> Config:
    """Loads the very text that will be written, so that a faulty config is never left behind."""
    with tempfile.TemporaryDirectory() as folder:
        trial = Path(folder) / "config.yaml"
        trial.write_text(draft.text(), encoding="utf-8")
        try:
            return load_config(trial)
        except InputError as error:
            raise InputError(str(error).splitlines()[0].removeprefix(str(trial)).partition(": ")[2]) from None


def _write(draft: Draft, path: Path) -> Config:
    with replacing(path) as scratch:
        scratch.write_text(draft.text(), encoding="utf-8")
    return load_config(path)


def _relative(source: Path, folder: Path) -> str:
    try:
        path = Path(os.path.relpath(source.resolve(), folder.resolve())).as_posix()
    except ValueError:  # on another drive
        return source.resolve().as_posix()
    return f"./{path}" if path.startswith("~") else path


def _quoted(path: Path) -> str:
    return f'"{path}"' if " " in str(path) else str(path)
