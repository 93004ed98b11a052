"""Rows such as Mean or Optimum, which would pass for runs."""

import re
from collections.abc import Collection
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from extractml.errors import InputError
from extractml.tables.cells.grammar import is_number
from extractml.tables.cells.units import shortened, tidy
from extractml.tables.files.grid import is_numeric

if TYPE_CHECKING:
    from extractml.tables.sheet import Sheet

_STATISTIC = (
    r"(?:grand |overall |sub)?(?:mean|average|avg|total|sum)s?|median|s\.?d|st(?:an)?d(?:ard)?\.? ?dev(?:iation)?|rsd"
    r"|c\.?v|sem|min(?:imum)?|max(?:imum)?|range|r²|lsd|[pf][ -]value"
    r"|m[eé]dia|promedio|moyenne|mittelwert|summe|gesamt|среднее|итого|平均值?|合[计計]|均值|极差"
)
_OUTCOME = r"opt(?:im(?:um|al|i[sz]ed))?|predict(?:ed|ion)|validation|verification|confirmation|best"
_ENDING = r"(?: (?:conditions?|values?|points?|runs?|yield|\(?%\)?|± ?sd))?(?: ?\d| \(.{1,20}\))?[.:* ]*"
_ALWAYS = re.compile(rf"(?i)(?:mean|average|s\.?d|optimum){_ENDING}")


def summary_rows(sheet: "Sheet", runs_only: bool, levels: Collection[int] = ()) -> dict[int, tuple[int, str]]:
    """Their positions, each with the column and the word that give it away.

    With `runs_only`, an Optimum row counts too. The columns in `levels` may hold such words.
    """
    words = re.compile(rf"(?i)(?:{_STATISTIC}{f'|{_OUTCOME}' if runs_only else ''}){_ENDING}")
    found: dict[int, tuple[int, str]] = {}
    for place in sheet.columns:
        if is_numeric(column := sheet.block.cells[place]):
            continue
        codes, entries = pd.factorize(column.to_numpy()[sheet.positions])
        marked = np.array([_is_word(entry, words) for entry in entries], bool)[codes]
        if marked.any() and not marked[0]:
            counts = np.bincount(codes)
            numbered = sum(counts[code] for code, entry in enumerate(entries) if _is_blank_or_number(entry))
            if numbered < (~marked).sum() / 2:
                # Among other labels, Total or Best may be a kind of sample, unless it stands alone at the end.
                last = (counts[codes] == 1) & (np.arange(len(codes)) >= len(codes) - marked.sum())
                marked &= last | (
                    np.array([_is_word(entry, _ALWAYS) for entry in entries])[codes] & (place not in levels)
                )
            for position in np.flatnonzero(marked):
                found.setdefault(int(position), (place, tidy(entries[codes[position]])))
    return dict(sorted(found.items()))


def _is_blank_or_number(entry: str | float) -> bool:
    return not isinstance(entry, str) or not entry.strip() or is_number(entry)


def _is_word(entry: object, words: re.Pattern[str]) -> bool:
    return isinstance(entry, str) and len(entry) < 50 and not entry[:1].isdigit() and bool(words.fullmatch(tidy(entry)))


def refuse_summaries(sheet: "Sheet", runs_only: bool, levels: Collection[int] = ()) -> None:
    if found := summary_rows(sheet, runs_only, levels):
        place, word = next(iter(found.values()))
        rows = sheet.rows[list(found)][:50].tolist()
        way_out = f", or leave it out with `dataset.exclude_rows: {rows}`" if sheet.way_out else ""
        raise InputError(
            f"{sheet.name}, row {rows[0]}, column {shortened(sheet.columns[place].text)}: '{word}' marks a summary, "
            f"not a run. Delete the row{way_out}. If it is a run, give it another label."
        )
