"""Which column of a bench table is which, where the user has not said."""

import re
from collections.abc import Collection, Sequence

import numpy as np
from numpy.typing import NDArray

from extractml.arrays import Bools, Floats, Ints
from extractml.errors import InputError, listing
from extractml.tables.sheet import Sheet

_BOOKKEEPING = re.compile(
    r"|(run|std|standard|row|test|exp|experiment) ?(no|order|number)|run|row|no|id|order|index|unnamed \d+|date|notes?"
    r"|comments?|remarks?|(\w+ )?(rep|replicate|replication|repeat)( no)?|(.* )?letters?"
)
_SD_WORDS = r"(sd|s d|std|stdev|std dev|standard deviation)"
_NUMBER = re.compile(r"[\s<>≤≥~+\-−–]*[.,]?\d")
_MISSING = {"", "-", "–", "—", "na", "n/a", "nan", "#n/a"}


def words(header: str) -> str:
    """`Time (min)` and `time_min` both give `time min`."""
    return " ".join(re.findall(r"[^\W_]+", header.casefold()))


def named(sheet: Sheet, pattern: str, taken: Collection[str | None] = ()) -> list[str]:
    """The free headers whose words match a pattern."""
    return [header for header in sheet.headers if header not in taken and re.fullmatch(pattern, words(header))]


def free_headers(sheet: Sheet, taken: Collection[str | None]) -> list[str]:
    """What is left besides run numbers, notes, group sizes, SDs, letters and empty columns."""
    aside = {*taken, *named(sheet, _BOOKKEEPING.pattern), *named(sheet, rf"(.* )?{_SD_WORDS}( .*)?|(.* )?n")}
    return [header for header in sheet.headers if header not in aside and filled(sheet, header).any()]


def companion(sheet: Sheet, response: str, kind: str, alone: bool) -> str | None:
    """A response's `sd` or `n` column: one that bears its name, or a plain one if that is `alone` in question."""
    mark = _SD_WORDS if kind == "sd" else kind
    stem = re.escape(re.sub(r"^mean | mean$", "", words(response)))
    bare = re.escape(re.sub(r"^mean | mean$", "", words(re.sub(r"[(\[].*", "", response))))
    found = named(sheet, rf"({stem}|{bare}) {mark}( .*)?|{mark} ({stem}|{bare})", [response])
    if not found and alone:
        found = named(sheet, rf"{mark}( .*)?" if kind == "sd" else mark, [response])
    return found[0] if len(found) == 1 else None


def filled(sheet: Sheet, header: str) -> Bools:
    return np.array([cell.strip().casefold() not in _MISSING for cell in sheet.labels(header)], bool)


def holds_numbers(sheet: Sheet, header: str) -> bool:
    """By most of its cells, so that a typo is reported rather than its column passed over."""
    cells = sheet.labels(header)[filled(sheet, header)]
    return 2 * sum(bool(_NUMBER.match(cell)) for cell in cells) > len(cells)


def looks_set(sheet: Sheet, header: str) -> bool:
    """Settings repeat, where measurements differ."""
    cells = sheet.labels(header)[filled(sheet, header)]
    return not holds_numbers(sheet, header) or 2 * len(set(cells)) <= len(cells)


def only(sheet: Sheet, headers: Sequence[str], what: str, option: str) -> str:
    if len(headers) != 1:
        choice = listing(f"'{header}'" for header in headers or sheet.headers)
        raise InputError(f"{sheet.name}: which column holds {what}? Give {option} with one of: {choice}.")
    return headers[0]


def require(sheet: Sheet, header: str, faulty: Bools, problem: str) -> None:
    if faulty.any():
        raise InputError(f"{sheet.place(int(faulty.argmax()), header)}: {problem}")


def keys(sheet: Sheet, headers: Sequence[str], needed: Bools) -> NDArray[np.str_]:
    """(rows, headers) of labels. One written only where it changes (merged cells) counts for those below."""
    columns = []
    for header in headers:
        labels = sheet.labels(header)
        written = labels[labels != ""]
        if (written[1:] != written[:-1]).all():
            labels = labels[np.maximum.accumulate(np.where(labels != "", np.arange(len(labels)), 0))]
        require(sheet, header, needed & (labels == ""), "this is empty, but the row holds a measurement. Fill it in.")
        columns.append(labels)
    return np.array(columns, str).reshape(len(headers), len(needed)).T


def split(labels: NDArray[np.str_], rows: Ints) -> dict[tuple[str, ...], Ints]:
    """The given rows, grouped by their labels in order of appearance."""
    groups: dict[tuple[str, ...], list[int]] = {}
    for row, key in zip(rows.tolist(), labels[rows].tolist(), strict=True):
        groups.setdefault(tuple(key), []).append(row)
    return {key: np.array(members) for key, members in groups.items()}


def values_or_none(sheet: Sheet, header: str) -> Floats | None:
    """A column of levels as numbers, unless it also holds names such as `control`."""
    try:
        return sheet.numbers(header).values
    except InputError:
        return None


def distinct(sheet: Sheet, *roles: Sequence[str | None]) -> None:
    headers = [header for role in roles for header in role if header]
    for header in (header for header in headers if headers.count(header) > 1):
        raise InputError(f"{sheet.name}: the column '{header}' is given twice. Each column has one role.")


def as_names(names: str | Sequence[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(names)
