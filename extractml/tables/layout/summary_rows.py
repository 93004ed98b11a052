"""Rows such as Mean or Optimum, which would pass for runs."""

import re
from collections.abc import Collection

import numpy as np
import pandas as pd

from extractml.arrays import Bools, Ints
from extractml.tables.layout.table import RawTable
from extractml.tables.syntax.grammar import is_number
from extractml.tables.syntax.units import shortened, tidy

_STATISTIC = (
    r"(?:grand |overall |sub)?(?:mean|average|avg|total|sum)s?|median|s\.?d|st(?:an)?d(?:ard)?\.? ?dev(?:iation)?|rsd"
    r"|c\.?v|sem|min(?:imum)?|max(?:imum)?|range|r²|lsd|[pf][ -]value"
    r"|m[eé]dia|promedio|moyenne|mittelwert|summe|gesamt|среднее|итого|平均值?|合[计計]|均值|极差"
    r"|desv(?:iaci[oó]n|io)?\.?[ -]?(?:est(?:[aá]ndar)?|pad(?:r[aã]o)?)?|m[aá]ximo|m[ií]nimo|标准差|最[大小]值"
    r"|(?:main )?effects?|efe[ci]tos?|效应"
)
_OUTCOME = r"opt(?:im(?:um|al|i[sz]ed))?|predict(?:ed|ion)|validation|verification|confirmation|best"
_ENDING = r"(?: (?:conditions?|values?|points?|runs?|yield|\(?%\)?|± ?sd))?(?: ?\d| \(.{1,20}\))?[.:* ]*"
_ALWAYS = re.compile(rf"(?i)(?:mean|average|s\.?d|optimum){_ENDING}")
_STATISTICS = rf"(?i)(?:{_STATISTIC}){_ENDING}"
_STATISTICS_AND_OUTCOMES = rf"(?i)(?:{_STATISTIC}|{_OUTCOME}){_ENDING}"
# The lines and the columns of the output of Excel's Data Analysis, Design-Expert and Minitab.
_ANALYSIS_LINE = (
    r"anova.*|summary.*|resum(?:en|o)|source(?: of variation)?|(?:between|within) groups|regress(?:ion|ão|ión).*"
    r"|mode(?:l|lo)|residuals?|res[ií]duos?|(?:pure |standard )?error|erro|lack[ -]of[ -]fit|cor total"
    r"|intercept|constant|[ie]c ?(?:50|₅₀)"
    r"|multiple r|(?:adj(?:usted)?\.? |pred(?:icted)?\.? )?r(?:[ -]?sq(?:uared?)?|²|\^2)|observations|count|variance"
    r"|模型|残差|误差|失拟项?|总和"
)
_ANALYSIS_COLUMN = re.compile(
    r"(?i)d\.?f\.?|g\.?l\.?|(?:adj |seq )?(?:ss|ms)|s[cq]|cm|[mq][qm]|sums? of squares?|mean squares?|[fpt][ -]?value"
    r"|valor[ -][fp]|f crit|t stat|(?:se )?coef(?:ficients?|icientes?)?(?: estimate)?|standard error|significance f"
    r"|prob ?> ?f|count|sum|variance|observation|residuals|平方和|自由度|均方|[fp] ?值"
)
_LONGEST_WORD = 50  # characters; longer text is a remark
_MOST_LISTED = 50  # rows in a message


def names_statistic(text: str) -> bool:
    """Whether a cell names a statistic, or a line of an ANOVA or a regression."""
    return _is_word(text, re.compile(rf"(?i)(?:{_STATISTIC}|{_ANALYSIS_LINE}){_ENDING}"))


def heads_analysis(headers: Collection[str]) -> bool:
    """Whether headers are those of an ANOVA, of coefficients or of residuals."""
    named = [header for header in headers if header]
    found = sum(_ANALYSIS_COLUMN.fullmatch(header) is not None for header in named)
    return found > 1 and found >= len(named) / 3


def summary_rows(table: RawTable, runs_only: bool, levels: Collection[int] = ()) -> dict[int, tuple[int, str]]:
    """Finds the rows that sum up others.

    Args:
        table: The table to search.
        runs_only: Count a row such as Optimum too.
        levels: The places of columns of labels, which may hold such words.

    Returns:
        For the position of each such row, the place of the column and the word that give it away.
    """
    words = _STATISTICS_AND_OUTCOMES if runs_only else _STATISTICS
    found: dict[int, tuple[int, str]] = {}
    for place in table.columns:
        if table.holds_only_numbers(place):
            continue
        codes, entries = pd.factorize(table.entries(place))
        for position in np.flatnonzero(_summaries_in(codes, entries, re.compile(words), place in levels)):
            found.setdefault(int(position), (place, tidy(entries[codes[position]])))
    return dict(sorted(found.items()))


def _summaries_in(codes: Ints, entries: np.ndarray, words: re.Pattern[str], holds_levels: bool) -> Bools:
    """Marks the rows in which one column, given as codes into its distinct entries, names a summary."""
    marked = np.array([_is_word(entry, words) for entry in entries], bool)[codes]
    if not marked.any() or marked[0]:  # a summary never comes first
        return np.zeros(len(codes), bool)
    counts = np.bincount(codes)
    unlabelled = sum(counts[code] for code, entry in enumerate(entries) if _is_blank_or_number(entry))
    if unlabelled >= (~marked).sum() / 2:
        return marked
    # Among other labels, Total or Best may be a kind of sample, unless it stands alone at the end.
    alone_at_end = (counts[codes] == 1) & (np.arange(len(codes)) >= len(codes) - marked.sum())
    if holds_levels:
        return marked & alone_at_end
    never_a_sample = np.array([_is_word(entry, _ALWAYS) for entry in entries])[codes]
    return marked & (alone_at_end | never_a_sample)


def _is_blank_or_number(entry: str | float) -> bool:
    return not isinstance(entry, str) or not entry.strip() or is_number(entry)


def _is_word(entry: object, words: re.Pattern[str]) -> bool:
    if not isinstance(entry, str) or len(entry) >= _LONGEST_WORD or entry[:1].isdigit():
        return False
    return words.fullmatch(tidy(entry)) is not None


def refuse_summaries(table: RawTable, runs_only: bool, levels: Collection[int] = ()) -> None:
    """Refuses a table in which `summary_rows` finds any."""
    found = summary_rows(table, runs_only, levels)
    if not found:
        return
    position = min(found)
    place, word = found[position]
    header = table.columns[place].text
    rows = table.rows[list(found)][:_MOST_LISTED].tolist()
    way_out = f", or leave it out with `dataset.exclude_rows: {rows}`" if table.can_exclude_rows else ""
    message = (
        f"{table.name}, row {rows[0]}, column {shortened(header)}: '{word}' marks a summary, "
        f"not a run. Delete the row{way_out}. If it is a run, give it another label."
    )
    raise table.row_error(position, message, header)
