"""A sheet's cells as numbers, words and gaps, which is all that finding its tables needs."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from extractml.arrays import Bools, Floats, Ints
from extractml.tables.files.grid import Entry, text_of
from extractml.tables.files.rectangle import Rectangle
from extractml.tables.layout.summary_rows import names_statistic
from extractml.tables.syntax.grammar import is_censored, is_missing, is_number, leading_number
from extractml.tables.syntax.level_words import FARTHEST_CODE
from extractml.tables.syntax.units import tidy

_EMPTY, _NUMBER, _WORD, _DASH = range(4)


@dataclass(frozen=True)
class CellKinds:
    """Each array has the shape (rows, columns)."""

    texts: np.ndarray
    filled: Bools
    numbers: Bools  # with what stands in for one, such as N.D. or #DIV/0!
    words: Bools  # neither numbers nor marks for a missing value
    widths: Ints  # (rows,): how many cells each line of a text file has, the empty ones included

    def within(self, box: Rectangle) -> "CellKinds":
        at = (box.rows, box.columns)
        return CellKinds(self.texts[at], self.filled[at], self.numbers[at], self.words[at], self.widths[box.rows])

    def values(self, rows: Ints | Bools, column: int) -> Floats:
        """The rough values of some cells of a column, with NaN where there is none."""
        return np.array([leading_number(text) for text in self.texts[rows, column]], float)

    @property
    def data_rows(self) -> Ints:
        """The rows with numbers, but for a header such as `Run, Time, 1, 2, 3`."""
        has_numbers = np.asarray(self.numbers.any(axis=1))
        starts = np.flatnonzero(has_numbers & ~np.r_[False, has_numbers[:-1]])
        for row in starts[starts + 2 < len(has_numbers)]:
            heads = self.words[row] & self.numbers[row + 1] & self.numbers[row + 2]
            leads = not self.numbers[row, : heads.argmax()].any()
            if leads and len(set(self.texts[row, heads])) > 1:
                has_numbers[row] = False
        return np.flatnonzero(has_numbers)


def cell_kinds(rows: Sequence[Sequence[Entry]]) -> CellKinds:
    """Sorts a grid's cells into their kinds."""
    widths = np.array([len(row) for row in rows], int)
    texts = np.full((len(rows), widths.max(initial=0)), "", object)
    kinds = np.zeros(texts.shape, int)
    known: dict[Entry, tuple[str, int]] = {"": ("", _EMPTY)}
    for index, row in enumerate(rows):
        for entry in set(row).difference(known):
            known[entry] = _text_and_kind(entry)
        texts[index, : len(row)] = [known[entry][0] for entry in row]
        kinds[index, : len(row)] = [known[entry][1] for entry in row]
    _mark_code_headers(texts, kinds)
    return CellKinds(texts, kinds != _EMPTY, kinds == _NUMBER, kinds == _WORD, widths)


def _text_and_kind(entry: Entry) -> tuple[str, int]:
    if not isinstance(entry, str):
        return text_of(entry), _NUMBER
    text = tidy(entry)
    if not text:
        return text, _EMPTY
    if is_number(text) or is_censored(text) or re.match("#[A-Z]{3}", text):
        return text, _NUMBER
    if is_missing(text):
        return text, _DASH
    return text, _WORD


def _mark_code_headers(texts: np.ndarray, kinds: np.ndarray) -> None:
    """Counts the -1, 0, +1 that head a table of levels as words."""
    numbers = kinds == _NUMBER
    opens_row = numbers.copy()
    opens_row[:, 1:] &= ~numbers[:, :-1]
    opens_row[1:] &= ~numbers[:-1]
    for row, left in np.argwhere(opens_row[:-1]):
        count = np.r_[numbers[row, left:], False].argmin()
        columns = slice(left, left + count)
        codes = [leading_number(text) for text in texts[row, columns]]
        if not (-1 in codes and 1 in codes and _rises(codes)) and codes not in ([1, 2, 3], [1, 2, 3, 4]):
            continue
        below = [leading_number(text) for text in texts[row + 1, columns]]
        is_named = left > 0 and kinds[row + 1, :left].any() and not numbers[row + 1, left - 1]
        looks_coded = all(abs(value) <= FARTHEST_CODE for value in below) and min(below) <= 0
        if is_named and not looks_coded and (_rises(below) or -1 in codes):
            kinds[row, columns] = _WORD


def _rises(values: Iterable[float]) -> bool:
    return all(earlier < later for earlier, later in pairwise(values))


def is_monotonic(values: Floats) -> bool:
    """Whether values rise or fall throughout, as the levels of a trial or the numbers of runs do."""
    return len(values) > 2 and (_rises(values) or _rises(-values))


def count_statistics(texts: Iterable[str]) -> int:
    """Counts the distinct cells that name a statistic, or a line of an ANOVA."""
    return sum(map(names_statistic, set(texts)))
