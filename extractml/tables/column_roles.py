"""Which column of a bench table is which, where the user has not said."""

import re
from collections.abc import Collection, Sequence

import numpy as np
from numpy.typing import NDArray

from extractml.arrays import Bools, Ints
from extractml.errors import InputError, listing
from extractml.tables.cells.grammar import is_censored, is_missing, is_number
from extractml.tables.layout.header_names import Header
from extractml.tables.sheet import Sheet

_BOOKKEEPING = (
    r"|(run|std|standard|row|test|exp|experiment) ?(no|order|number)|run|row|no|id|order|index|date|notes?"
    r"|comments?|remarks?|(\w+ )?(rep|replicate|replication|repeat)( no)?|(.* )?n"
)
_MARKS = {"sd": "sd|s d|std|stdev|std dev|standard deviation", "se": "se|s e|sem|standard error", "n": "n"}
_REPLICATE = r"(?i)(^|[\W_]+)(rep(licate|eat)?|r|trial|run|reading)[\W_]*\d+\b"


def words(header: str) -> str:
    """`Time (min)` and `time_min` both give `time min`."""
    return " ".join(re.findall(r"[^\W_]+", header.casefold()))


def named(sheet: Sheet, pattern: str, taken: Collection[str | None] = ()) -> list[str]:
    """The free headers whose words match a pattern."""
    return [header for header in sheet.headers if header not in taken and re.fullmatch(pattern, words(header))]


def free_headers(sheet: Sheet, taken: Collection[str | None]) -> list[str]:
    """What is left besides run numbers, notes, group sizes, SDs, letters, predictions and empty columns."""
    aside = {*taken, *named(sheet, _BOOKKEEPING), *(header for header in sheet.headers if _is_scatter(header))}
    return [header for header in sheet.headers if header not in aside and filled(sheet, header).any()]


def _is_scatter(header: str) -> bool:
    return Header(header).derived or words(header).split()[-1:] == ["std"]


def companion(sheet: Sheet, response: str, kind: str, alone: bool) -> str | None:
    """A response's `sd`, `se` or `n` column: one that bears its name, or a plain one if it is `alone` in question."""
    mark = f"({_MARKS[kind]})"
    own = "|".join(re.sub(r"^mean | mean$", "", words(name)) for name in (response, Header(response).stem))
    found = named(sheet, rf"({own}) {mark}( .*)?|{mark} ({own})( .*)?", [response])
    if not found and alone:
        found = named(sheet, mark if kind == "n" else rf"{mark}( .*)?", [response])
    return found[0] if len(found) == 1 else None


def replicates(headers: Sequence[str], numbered: bool) -> dict[str, list[str]]:
    """Columns by response. `TPC rep 1` and `TPC rep 2` are one; if `numbered`, so are `TPC 1` and `TPC 2`."""
    stems: dict[str, list[str]] = {}
    for header in headers:
        stem = re.sub(_REPLICATE, "", header).strip()
        if numbered and stem == header:
            stem, count = re.subn(r"[\W_]*\d+(?=\s*(\(.*\))?$)", "", header)
            stem = stem if count else ""
        stems.setdefault(stem, []).append(header)
    groups = {(stem or "response") if len(group) > 1 else group[0]: group for stem, group in stems.items()}
    if len(groups) == len(headers):
        return groups
    return {name: group for name, group in groups.items() if not re.search(r"\b(mean|average|avg)\b", words(name))}


def filled(sheet: Sheet, header: str) -> Bools:
    cells, where = np.unique(sheet.labels(header), return_inverse=True)
    return ~np.array([is_missing(cell) for cell in cells])[where]


def holds_numbers(sheet: Sheet, header: str) -> bool:
    """By most of its cells, so that a typo is reported rather than its column passed over."""
    cells = sheet.labels(header)[filled(sheet, header)][:200]
    return 2 * sum(is_number(cell) or is_censored(cell) for cell in cells) > len(cells)


def looks_set(sheet: Sheet, header: str) -> bool:
    """Settings repeat, where measurements differ."""
    cells = sheet.labels(header)[filled(sheet, header)]
    return len(set(cells)) <= min(len(cells) / 2, 30) or (
        len(set(cells)) < len(cells) and not holds_numbers(sheet, header)
    )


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


def distinct(sheet: Sheet, *roles: Sequence[str | None]) -> None:
    headers = [header for role in roles for header in role if header]
    for header in (header for header in headers if headers.count(header) > 1):
        raise InputError(f"{sheet.name}: the column '{header}' is given twice. Each column has one role.")


def as_names(names: str | Sequence[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(names)
