"""Reads the words that stand in a column of concentrations, doses or times: Blank for 0, a name, or Slope."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from extractml.arrays import Bools, Floats
from extractml.lab import columns
from extractml.tables.layout.header_names import Header
from extractml.tables.layout.summary_rows import names_statistic
from extractml.tables.sheet import Sheet
from extractml.tables.syntax.grammar import is_censored, is_number

_WORD = re.compile(r"(?![lIoO][\dlIoO.,]*$)[^\W\d_]")  # l00 is a mistyped number
_STATES_AN_AMOUNT = re.compile(r"(?i)[1-9]|^inf")  # `about 12.5` is no word for 0
_NUMBERED_BLANK = re.compile(r"(?i)(.* )?(blank|blanco|branco|control\w*|ctrl|kontrol|空白|对照)[ _-]*\d")
_SLOPE = r"(slope|gradient|pendiente|斜率)( .*)?"
_LINE_FIGURES = rf"{_SLOPE}|(y )?(intercept\w*|截距)( .*)?|r( ?2|²| ?sq(uared?)?)?|lo[dq]( .*)?"
_FEWEST_LEVELS = 3  # that show which way a measurement runs
_STEADY = 0.8  # the correlation of a measurement with the levels' ranks
_NEAR_ZERO = 0.25  # of the lowest standard: at a half, the next twofold dilution would pass for 0
_SCATTER = 0.1  # of a measurement's range: how far the reading at 0 may lie on the wrong side of the next


def with_zero_for_word(sheet: Sheet, header: str, straight: bool) -> Sheet:
    """Writes 0 for a word that heads a column, if the measurements beside it lie where those at 0 would.

    Args:
        sheet: The table.
        header: Its column of concentrations, doses or times.
        straight: Whether the measurements follow a straight line, as those of standards do.
    """
    is_word = _words(sheet, header)
    labels = sheet.labels(header)
    leading = labels[np.logical_and.accumulate(is_word)]
    if not len(leading) or is_word.all():
        return sheet
    x = columns.values(sheet.take(~is_word), header)
    others = [other for other in columns.free_headers(sheet, [header]) if columns.holds_numbers(sheet, other)]
    measurements = [columns.values(sheet, other) for other in others]
    for word in set(leading):
        if _STATES_AN_AMOUNT.search(word) and not _NUMBERED_BLANK.fullmatch(word):
            continue
        verdicts = [_lies_at_zero(x, y[~is_word], y[labels == word], straight) for y in measurements]
        if any(verdicts) and False not in verdicts:
            sheet = rewritten(sheet, sheet.find(header), labels == word, "0")
    return sheet


def with_names_apart(sheet: Sheet, header: str) -> Sheet:
    """Moves the samples' names that stand below the standards' concentrations to a column of their own."""
    is_word = _words(sheet, header)
    is_name = np.logical_and.accumulate(is_word[::-1])[::-1]
    names = sheet.labels(header)[is_name]
    if not is_name.any() or is_name.all() or any(map(names_statistic, names)):
        return sheet
    place = len(sheet.block.cells.columns)
    sheet = rewritten(rewritten(sheet, sheet.find(header), is_name, ""), place, is_name, names.tolist())
    return replace(sheet, columns={**sheet.columns, place: Header("name")})


def without_line_figures(sheet: Sheet, header: str) -> Sheet:
    """Drops the slope, intercept, R² and limits that the researcher has worked out below the standards."""
    spelled = [columns.words(label) for label in sheet.labels(header)]
    if not any(re.fullmatch(_SLOPE, label) for label in spelled):  # on its own, R2 may be a sample
        return sheet
    return sheet.take(np.array([not re.fullmatch(_LINE_FIGURES, label) for label in spelled]))


def _words(sheet: Sheet, header: str) -> Bools:
    labels = sheet.labels(header).tolist()
    words = [label for label in set(labels) if _WORD.match(label) and not is_number(label) and not is_censored(label)]
    return np.isin(labels, words) & columns.filled(sheet, header)


def _lies_at_zero(x: Floats, y: Floats, readings: Floats, straight: bool) -> bool | None:
    """Whether some readings lie where y would at x = 0. None if there are none, or y does not follow x."""
    means = pd.Series(y[x > 0]).groupby(x[x > 0]).mean().dropna()
    if len(means) < _FEWEST_LEVELS or np.isnan(readings).all():
        return None
    trend = columns.correlation(np.arange(len(means), dtype=float), means.to_numpy())
    if abs(trend) < _STEADY:
        return None
    reading = np.nanmean(readings)
    if straight:
        slope, intercept = np.polyfit(means.index, means, 1)
        return bool(abs(reading - intercept) < max(_NEAR_ZERO * abs(slope) * means.index[0], _SCATTER * means.std()))
    return bool(np.sign(trend) * (reading - means.iloc[0]) < _SCATTER * np.ptp(means))


def rewritten(sheet: Sheet, place: int, rows: Bools, texts: str | list[str]) -> Sheet:
    """The table with other text in some rows of one column, which may be a new one."""
    cells = sheet.block.cells.copy()
    entries = np.full(len(cells), "", object)
    if place in cells:
        entries[:] = cells[place]
    entries[sheet.positions[rows]] = texts
    cells[place] = pd.Series(entries, index=cells.index, dtype=object)
    return replace(sheet, block=replace(sheet.block, cells=cells))
