"""Finds the columns of a bench table that the user has not named, and groups its rows."""

import re
from collections.abc import Collection, Sequence

import numpy as np
from numpy.typing import NDArray

from extractml.arrays import Bools, Floats, Ints
from extractml.errors import InputError, argument_named, listing
from extractml.tables.column_roles import NUMBERED_REPLICATE_WORDS, REPLICATE_WORDS
from extractml.tables.layout.header_names import Header, key_of
from extractml.tables.sheet import Sheet
from extractml.tables.syntax.grammar import is_censored, is_missing, is_number

_FOREIGN_REPLICATE_WORDS = "lectura|leitura|ensa[yi]o"
_REPLICATE_NUMBER = re.compile(
    rf"(?i)(?:(?:^|[\W_]+)(?:{NUMBERED_REPLICATE_WORDS}|{_FOREIGN_REPLICATE_WORDS})|\W*(?:重复|平行))[\W_]*\d+(?![^\W_])"
)
# `R1` is a replicate at the bench, but Design-Expert numbers a study's responses so.
_SHORT_REPLICATE_NUMBER = re.compile(r"(?i)(?:^|[\W_]+)r[\W_]*\d+(?![^\W_])")

# Patterns for a header's `words`.
CONCENTRATION = r"(.* )?conc(entra\w*)?( .*)?|.*浓度.*"
SIGNAL = (
    r"(.* )?(signal|absorb[aâ]nc\w*|abs|od|optical density|[aá]rea|height|response|intensity|a)( ?\d+)?( .*)?"
    r"|.*(吸光|峰面积).*"
)
SAMPLE = "sample|extract|fraction|compound|muestra|amostra|extracto|extrato|样品"
REPLICATE_COUNTER = rf"([^\W\d]+ )?({REPLICATE_WORDS})( no)?|{_FOREIGN_REPLICATE_WORDS}"

# Shorter than a study's list, as a trial may well compare samples or analysts.
_BENCH_BOOKKEEPING = (
    r"|(run|std|standard|row|test|exp|experiment) ?(no|order|number)|run|row|no|id|order|index|date|notes?"
    rf"|comments?|remarks?|{REPLICATE_COUNTER}|(.* )?n|序号|编号|备注|fecha|notas?|observaciones|observações|n[º°]"
)

# The summaries that stand beside a mean.
_SUMMARY_WORDS = {"sd": "sd|s d|std|stdev|std dev|standard deviation", "se": "se|s e|sem|standard error", "n": "n"}
_MEAN = re.compile(r"\b(mean|average|avg|prom|promedio|m[eé]dia|平均值?|均值)\b")

_LEAST_SPAN = 1.3  # highest over lowest: replicates lie closer together than levels do
_SHORTEST_WORD = 3  # letters; in shorter labels case may matter, as in CO and Co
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
    aside = {*taken, *named(sheet, _BENCH_BOOKKEEPING), *filter(is_calculated, sheet.headers)}
    return [header for header in sheet.headers if header not in aside and filled(sheet, header).any()]


def is_calculated(header: str) -> bool:
    """Whether a header names an SD, a prediction or the like."""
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
        by_stem.setdefault(replicate_stem(header, numbered), []).append(header)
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


def replicate_stem(header: str, numbered: bool) -> str:
    """What the replicates of one response share of their headers."""
    stem = _without_number(_without_number(header, _REPLICATE_NUMBER), _SHORT_REPLICATE_NUMBER)
    if stem != header or not numbered:
        return stem
    stem, numbers_removed = re.subn(r"(?:[^\w)\]%]|_)*\d+(?=\s*(\(.*\))?$)", "", header)
    if not numbers_removed:
        return ""
    return stem


def _without_number(header: str, number: re.Pattern[str]) -> str:
    """Takes a replicate's number out of a header, and keeps its brackets paired."""
    found = number.search(header)
    if not found:
        return header
    # The match may begin with the end of a unit, as in `Yield (%) R1`.
    unit_end = re.match(r".*[%)\]]|", found[0])
    cut = found.start() + (unit_end.end() if unit_end else 0)
    before = header[:cut]
    after = header[found.end() :].strip()
    opened = re.search(r"[(\[]", header[cut : found.end()])
    if opened and after.startswith((")", "]")):
        after = after[1:]
    elif opened:
        after = opened[0] + after.lstrip(",; ")
    gap = "" if after.startswith((")", "]", "_")) else " "
    return f"{before}{gap}{after.strip()}".strip()


def usage_notes(groups: dict[str, list[str]], passed_over: Sequence[str]) -> list[str]:
    """Says which columns were joined as replicates, and which were not used."""
    notes = [f"{listing(headers)} are taken as replicates." for headers in groups.values() if len(headers) > 1]
    if passed_over:
        notes.append(f"Not taken as measurements: {listing(passed_over)}.")
    return notes


def values(sheet: Sheet, header: str) -> Floats:
    """A column's numbers, to judge its role by. All are NaN if it cannot be read, which is reported if it is used."""
    try:
        return sheet.numbers(header).values
    except InputError:
        return np.full(len(sheet.rows), np.nan)


def correlation(first: Floats, second: Floats) -> float:
    """Pearson's r where both are known, or 0 if either stands still."""
    both = ~np.isnan(first + second)
    if not both.any() or not np.ptp(first[both]) or not np.ptp(second[both]):
        return 0.0
    return float(np.corrcoef(first[both], second[both])[0, 1])


def looks_chosen(numbers: Floats) -> bool:
    """Whether numbers look chosen, not measured: in order, and round or in equal steps or ratios."""
    distinct_numbers = np.array(list(dict.fromkeys(numbers[numbers > 0].tolist())))
    steps = np.diff(distinct_numbers)
    if len(steps) < 1 or not ((steps > 0).all() or (steps < 0).all()):
        return False
    ratios = distinct_numbers[1:] / distinct_numbers[:-1]
    is_wide = distinct_numbers.max() >= _LEAST_SPAN * distinct_numbers.min()
    is_round = all(float(f"{number:.2g}") == number or number % 5 == 0 for number in distinct_numbers)
    is_regular = np.allclose(steps, steps[0]) or np.allclose(ratios, ratios[0], rtol=0.01)
    return bool(is_wide and (is_round or is_regular))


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
    cells = one_spelling(sheet.labels(header)[filled(sheet, header)])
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
        labels = filled_down(one_spelling(sheet.labels(header)))
        require(sheet, header, needed & (labels == ""), "this is empty, but the row holds a measurement. Fill it in.")
        columns.append(labels)
    return np.array(columns, str).reshape(len(headers), len(needed)).T


def one_spelling(labels: NDArray[np.str_]) -> NDArray[np.str_]:
    """Gives labels that differ only in case, accents, spaces or a full stop the spelling that comes first."""
    first_spellings: dict[tuple[str, ...], str] = {}
    spelling = {}
    for label in dict.fromkeys(labels.tolist()):
        key: tuple[str, ...] = (label,)
        if sum(map(str.isalpha, label)) >= _SHORTEST_WORD:
            # Signs and numbers stay as they are: 1.5 is not 15, nor (+)-catechin (-)-catechin.
            key = (key_of(label), *re.findall(r"\d+|[^\w\s]", label.removesuffix(".")))
        spelling[label] = first_spellings.setdefault(key, label)
    return np.array([spelling[label] for label in labels.tolist()], str)


def numbers_filled_down(numbers: Floats) -> Floats:
    """Repeats each number in the gaps below it, if every one heads a group of replicates (merged cells)."""
    written = np.flatnonzero(~np.isnan(numbers))
    sizes = np.diff(written, append=len(numbers))
    if len(written) < 2 or written[0] or np.median(sizes) < 2:
        return numbers
    return np.repeat(numbers[written], sizes)


def filled_down(labels: NDArray[np.str_]) -> NDArray[np.str_]:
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
