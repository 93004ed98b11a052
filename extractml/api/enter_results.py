"""`enter_results`: types measurements into a study's table, if that is plain text."""

import codecs
import csv
import io
import os
import shutil
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from extractml.api.view_table import TableView, view_table
from extractml.errors import InputError, nearest
from extractml.files import is_open_in_a_spreadsheet, replacing
from extractml.fitting.study import Study, as_study
from extractml.text import escape_formula


@dataclass(frozen=True)
class _PlainTable:
    """A UTF-8 text file with one line of headers and then one line for each row."""

    lines: list[str]  # with their ends
    separator: str
    encoding: str

    @classmethod
    def of(cls, path: Path, view: TableView) -> "_PlainTable | None":
        content = path.read_bytes()
        encoding = "utf-8-sig" if content.startswith(codecs.BOM_UTF8) else "utf-8"
        try:
            lines = io.StringIO(content.decode(encoding), newline="").readlines()
            if list(view.lines.values()) != list(range(2, len(view.lines) + 2)):
                return None
            for separator in ",;\t":
                records = list(csv.reader(lines, delimiter=separator))
                has_our_headers = [header.strip() for header in records[0]] == list(view.table.columns)
                if has_our_headers and len(records) == len(lines):
                    return cls(lines, separator, encoding)
        except (UnicodeDecodeError, csv.Error):
            pass
        return None

    def set_cell(self, row: int, place: int, text: str) -> None:
        line = self.lines[row]
        cells = next(csv.reader([line], delimiter=self.separator))
        cells += [""] * (place + 1 - len(cells))
        cells[place] = text
        written = io.StringIO()
        csv.writer(written, delimiter=self.separator, lineterminator="").writerow(cells)
        self.lines[row] = written.getvalue() + line[len(line.rstrip("\r\n")) :]


def takes_results(study: Study, view: TableView) -> bool:
    """Tells whether `enter_results` can write into this study's table, of which `view` is the `view_table`."""
    return _PlainTable.of(_table_path(study), view) is not None


def enter_results(study: Study | str | os.PathLike[str], results: Mapping[int, Mapping[str, float | str]]) -> None:
    """Writes measurements into a study's table. Every other line of the file stays exactly as it is.

    Only a plain CSV or TSV file is written to. For a workbook, use `copy_table` first.

    Args:
        study: A config file, or a `Study` whose table is a file.
        results: For each data row, counted from 1, the values by the header of their response. "" empties a cell.

    Raises:
        InputError: If the table is no plain text, or has no such row or response. Nothing is written then.
    """
    study = as_study(study)
    view = view_table(study)
    path = _table_path(study)
    table = _PlainTable.of(path, view)
    if table is None:
        raise InputError(f"{path} is not a plain CSV file, so it is never rewritten. Type into it, or into a copy.")
    if not os.access(path, os.W_OK):
        raise InputError(f"{path} is read-only.")
    if is_open_in_a_spreadsheet(path):
        raise InputError(
            f"{path} is open in a spreadsheet program, which would save over this. Type there, or close it."
        )
    for row, values in results.items():
        if row not in view.lines:
            raise InputError(f"{path} has the data rows 1 to {len(view.lines)}, and no row {row}.", row=row)
        for header, value in values.items():
            if header not in view.result_headers:
                hint = nearest(header, view.result_headers)
                raise InputError(f"{path} has no response under '{header}'. {hint}", column=header)
            text = " ".join(str(value).split())
            table.set_cell(row, list(view.table.columns).index(header), escape_formula(text))
    with replacing(path) as scratch:
        scratch.write_bytes("".join(table.lines).encode(table.encoding))
        shutil.copymode(path, scratch)


def _table_path(study: Study) -> Path:
    assert study.config.dataset is not None  # `view_table` has refused a study without one
    return Path(study.config.dataset.path)
