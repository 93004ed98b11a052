"""Rows such as Mean or Optimum, which would pass for runs."""

import re
from collections.abc import Collection
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from extractml.errors import InputError
from extractml.tables.grid import is_numeric
from extractml.tables.spelling import shortened, tidy

if TYPE_CHECKING:
    from extractml.tables.sheet import Sheet

_STATISTIC = (
    r"(?:grand |overall |sub)?(?:mean|average|avg|total|sum)s?|median|s\.?d|st(?:an)?d(?:ard)?\.? ?dev(?:iation)?|rsd"
    r"|c\.?v|sem|min(?:imum)?|max(?:imum)?|range|r[2²]|lsd|[pf][ -]value"
    r"|m[eé]dia|promedio|moyenne|mittelwert|summe|gesamt|среднее|итого|平均值?|合[计計]|均值|极差"
)
_OUTCOME = r"opt(?:im(?:um|al|i[sz]ed))?|predict(?:ed|ion)|validation|verification|confirmation|best"
_ENDING = r"(?: (?:conditions?|values?|points?|runs?|yield|\(?%\)?|± ?sd))?(?: ?\d| \(.{1,20}\))?[.:* ]*"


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
        # A word on most rows, or on the first, is a kind of run. So is a level that is used more than once.
        if marked.any() and not marked[0] and marked.sum() <= max(1, len(marked) / 2):
            lone = np.bincount(codes)[codes] == 1
            for position in np.flatnonzero(marked & lone if place in levels else marked):
                found.setdefault(int(position), (place, tidy(entries[codes[position]])))
    return dict(sorted(found.items()))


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
