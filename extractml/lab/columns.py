"""Finds the columns of a bench table that the user has not named, and groups its rows."""

import re
from collections.abc import Collection, Sequence

import numpy as np
from numpy.typing import NDArray

from extractml.arrays import Bools, Ints
from extractml.errors import InputError, argument_named, listing
from extractml.tables.column_roles import NUMBERED_REPLICATE_WORDS, REPLICATE_WORDS
from extractml.tables.layout.header_names import Header
from extractml.tables.sheet import Sheet
from extractml.tables.syntax.grammar import is_censored, is_missing, is_number

_REPLICATE_NUMBER = re.compile(rf"(?i)(?:^|[\W_]+)(?:{NUMBERED_REPLICATE_WORDS})[\W_]*\d+\b")
# `R1` is a replicate at the bench, but Design-Expert numbers a study's responses so.
_SHORT_REPLICATE_NUMBER = re.compile(r"(?i)(?:^|[\W_]+)r[\W_]*\d+\b")

# Shorter than a study's list, as a trial may well compare samples or analysts.
_BENCH_BOOKKEEPING = (
    r"|(run|std|standard|row|test|exp|experiment) ?(no|order|number)|run|row|no|id|order|index|date|notes?"
    rf"|comments?|remarks?|(\w+ )?({REPLICATE_WORDS})( no)?|(.* )?n"
)

# The summaries that stand beside a mean.
_SUMMARY_WORDS = {"sd": "sd|s d|std|stdev|std dev|standard deviation", "se": "se|s e|sem|standard error", "n": "n"}
_MEAN = re.compile(r"\b(mean|average|avg)\b")

_CELLS_TO_JUDGE = 200  # enough to tell numbers from text, however long the table
_MOST_SETTINGS = 30  # a column with more distinct numbers is taken for a rounded measurement


def words(header: str) -> str:
    """A header's words in lower case: `Time (min)` and `time_min` both give `time min`."""
    return " ".join(re.findall(r"[^\W_]+", header.casefold()))


def named(sheet: Sheet, pattern: str, taken: Collection[str | None] = ()) -> list[str]:
    """The headers, other than those taken, whose `words` match a pattern."""
    return [header for header in sheet.headers if header not in taken and re.fullmatch(pattern, words(header))]


def free_headers(sheet: Sheet, taken: Collection[str | None]) -> list[str]:
    """The headers left besides row numbers, notes, group sizes, SDs, letters, predictions and empty columns."""
    aside = {*taken, *named(sheet, _BENCH_BOOKKEEPING), *filter(_is_calculated, sheet.headers)}
    return [header for header in sheet.headers if header not in aside and filled(sheet, header).any()]


def _is_calculated(header: str) -> bool:
    return Header(header).derived or words(header).split()[-1:] == ["std"]


def companion(sheet: Sheet, response: str, kind: str, alone: bool) -> str | None:
    """A response's `sd`, `se` or `n` column: one that bears its name, or a plain one if the response is `alone`."""
    summary = f"({_SUMMARY_WORDS[kind]})"
    spellings = [re.sub(r"^mean | mean$", "", words(name)) for name in (response, Header(response).stem)]
    own = "|".join(spellings)
    found = named(sheet, rf"({own}) {summary}( .*)?|{summary} ({own})( .*)?", [response])
    if not found and alone:
        unit = "" if kind == "n" else "( .*)?"
        found = named(sheet, summary + unit, [response])
    if len(found) != 1:
        return None
    return found[0]


def replicates(headers: Sequence[str], numbered: bool) -> dict[str, list[str]]:
    """Groups columns by response. `TPC rep 1` and `TPC rep 2` are one; if `numbered`, so are `TPC 1` and `TPC 2`."""
    by_stem: dict[str, list[str]] = {}
    for header in headers:
        by_stem.setdefault(_replicate_stem(header, numbered), []).append(header)
    groups = {}
    for stem, members in by_stem.items():
        if len(members) == 1:
            groups[members[0]] = members
        else:
            groups[stem or "response"] = members
    if len(groups) == len(headers):
        return groups
    # A mean beside its replicates is no further response.
    return {name: members for name, members in groups.items() if not _MEAN.search(words(name))}


def _replicate_stem(header: str, numbered: bool) -> str:
    """What the replicates of one response share of their headers."""
    stem = _SHORT_REPLICATE_NUMBER.sub("", _REPLICATE_NUMBER.sub("", header)).strip()
    if stem != header or not numbered:
        return stem
    stem, numbers_removed = re.subn(r"[\W_]*\d+(?=\s*(\(.*\))?$)", "", header)
    if not numbers_removed:
        return ""
    return stem


def filled(sheet: Sheet, header: str) -> Bools:
    """Which rows have a value in this column."""
    cells, cell_of_row = np.unique(sheet.labels(header), return_inverse=True)
    return ~np.array([is_missing(cell) for cell in cells])[cell_of_row]


def holds_numbers(sheet: Sheet, header: str) -> bool:
    """Whether most cells are numbers, so that a typo is reported rather than its column passed over."""
    cells = sheet.labels(header)[filled(sheet, header)][:_CELLS_TO_JUDGE]
    numbers = sum(is_number(cell) or is_censored(cell) for cell in cells)
    return numbers > len(cells) / 2


def looks_set(sheet: Sheet, header: str) -> bool:
    """Whether a column looks set by the researcher: settings repeat, where measurements differ."""
    cells = sheet.labels(header)[filled(sheet, header)]
    distinct_cells = len(set(cells))
    if distinct_cells <= min(len(cells) / 2, _MOST_SETTINGS):
        return True
    return distinct_cells < len(cells) and not holds_numbers(sheet, header)


def only(sheet: Sheet, candidates: Sequence[str], what: str, argument: str) -> str:
    """The one candidate for a role. If there are none or several, the user is asked."""
    if len(candidates) != 1:
        raise which_column(sheet, candidates or sheet.headers, what, argument)
    return candidates[0]


def which_column(sheet: Sheet, candidates: Sequence[str], what: str, argument: str) -> InputError:
    """The error that asks for the column of `what`, to be given as this Python argument."""
    choice = listing(f"'{header}'" for header in candidates)
    return InputError(
        f"{sheet.name}: which column holds {what}? Give {argument_named(argument)} with one of: {choice}."
    )


def require(sheet: Sheet, header: str, faulty: Bools, problem: str) -> None:
    """Reports the problem at the column's first faulty cell, if there is one."""
    if faulty.any():
        raise sheet.cell_error(int(faulty.argmax()), header, f": {problem}")


def keys(sheet: Sheet, headers: Sequence[str], needed: Bools) -> NDArray[np.str_]:
    """The labels that group the rows, as (rows, headers). Each `needed` row must have them."""
    columns = []
    for header in headers:
        labels = _filled_down(sheet.labels(header))
        require(sheet, header, needed & (labels == ""), "this is empty, but the row holds a measurement. Fill it in.")
        columns.append(labels)
    return np.array(columns, str).reshape(len(headers), len(needed)).T


def _filled_down(labels: NDArray[np.str_]) -> NDArray[np.str_]:
    """Repeats each label in the gaps below it, if labels are written only where they change (merged cells)."""
    written = labels[labels != ""]
    if (written[1:] == written[:-1]).any():
        return labels
    last_written = np.maximum.accumulate(np.where(labels != "", np.arange(len(labels)), 0))
    return labels[last_written]


def split(labels: NDArray[np.str_], rows: Ints) -> dict[tuple[str, ...], Ints]:
    """The given rows, grouped by their labels in order of appearance."""
    groups: dict[tuple[str, ...], list[int]] = {}
    for row, key in zip(rows.tolist(), labels[rows].tolist(), strict=True):
        groups.setdefault(tuple(key), []).append(row)
    return {key: np.array(members) for key, members in groups.items()}


def distinct(sheet: Sheet, *roles: Sequence[str | None]) -> None:
    """Refuses a column that is given twice, in one role or in two."""
    headers = [header for role in roles for header in role if header]
    for header in headers:
        if headers.count(header) > 1:
            raise InputError(
                f"{sheet.name}: the column '{header}' is given twice. Each column has one role.", column=header
            )


def as_names(names: str | Sequence[str] | None) -> list[str]:
    """An argument that takes no name, one or several, as a list."""
    if isinstance(names, str):
        return [names]
    return list(names or ())
