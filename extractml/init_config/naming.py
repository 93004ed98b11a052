"""Short names for a table's factors and responses, with the keys that each needs."""

import re
from typing import Any

import numpy as np

from extractml.init_config.columns import Column, goal_of
from extractml.init_config.draft import Draft
from extractml.init_config.guess import Guess
from extractml.tables.cells.ratios_and_brackets import FARTHEST_CODE
from extractml.tables.column_roles import NUMBERED_REPLICATE_WORDS
from extractml.tables.layout.header_names import Header, matches
from extractml.tables.sheet import Sheet

_ASSAY_ENDING = re.compile(rf"(?i)[ _.(-]*(?<![^\W_])(?:{NUMBERED_REPLICATE_WORDS})[ ._#-]*\d\d?\)?")
_NUMBER_ENDING = re.compile(r"(?i)[ _.-]+r?\d$")
# Assays of one response scatter little: against the differences between rows, and against the values themselves.
_MOST_SCATTER_OF_SPREAD = 0.4
_MOST_SCATTER_OF_MEAN = 0.15
_LONGEST_NAME = 60


def name_columns(draft: Draft, table: Sheet, varied: list[Guess], measured: list[Guess]) -> dict[str, str]:
    """Enters the factors and responses in the draft, and returns the name that each header was given."""
    names: dict[str, str] = {}
    for guess in varied:
        column = guess.column
        name, keys = _name_and_keys(draft, table, [column])
        if column.categorical:
            draft.factors[name] = (keys | {"type": "categorical"}, f"{column.levels} levels")
        else:
            draft.factors[name] = (keys, _describe(column))
        names[column.header.text] = name
    for assays in _assays([guess.column for guess in measured]):
        name, keys = _name_and_keys(draft, table, assays)
        comment = ""
        if len(assays) > 1:
            comment = "assays side by side, which are averaged"
        draft.responses[name] = (keys | {"goal": goal_of(assays[0].header.text)}, comment)
        names |= {column.header.text: name for column in assays}
    return names


def _name_and_keys(draft: Draft, table: Sheet, columns: list[Column]) -> tuple[str, dict[str, Any]]:
    """A name for a column or a set of assays, with the key `column` unless the name finds it alone."""
    texts = [column.header.text for column in columns]
    name = _free_name(columns[0].header, len(columns) > 1, [*draft.factors, *draft.responses])
    if len(texts) > 1:
        return name, {"column": texts}
    headers = list(table.columns.values())
    if [headers[index].text for index in matches(name, headers)] != texts:
        return name, {"column": texts[0]}
    return name, {}


def _describe(column: Column) -> str:
    """The comment on a numeric factor: its levels, and any doubt about them."""
    low = high = 0
    if column.levels:
        low = column.known.min()
        high = column.known.max()
    span = f"{column.levels} levels, {low:g} to {high:g} {column.unit or ''}".strip()
    if low == -high and 1 <= high <= FARTHEST_CODE:
        return f"{span}: coded? Add the actual low and high"
    if low == 1 and high == column.levels and not column.unit:
        return f"{span}: if they only label kinds, add type: categorical"
    return span


def _assays(measured: list[Column]) -> list[list[Column]]:
    """Puts together the columns that are repeated assays of one response."""
    candidates: dict[tuple[str, str | None], list[Column]] = {}
    for column in measured:
        candidates.setdefault(_response_key(column), []).append(column)
    responses = []
    for members in candidates.values():
        if _agree(members):
            responses.append(members)
        else:
            responses += [[column] for column in members]
    return responses


def _response_key(column: Column) -> tuple[str, str | None]:
    """What assays of one response share: the header without its number, and the unit."""
    for ending in (_ASSAY_ENDING, _NUMBER_ENDING):
        if ending.search(column.header.stem):
            return ending.sub("", column.header.stem), column.unit
    return column.header.text, ""


def _agree(members: list[Column]) -> bool:
    """Whether columns are assays. `Peak 1` and `Peak 2` are not, unless they differ as little as assays do."""
    if len(members) == 1 or _ASSAY_ENDING.search(members[0].header.stem):
        return True
    y = np.array([column.values for column in members])
    y = y[:, ~np.isnan(y).any(axis=0)]
    if not y.size:
        return False
    scatter = y.std(axis=0, ddof=1).mean()
    spread = y.mean(axis=0).std()
    return bool(scatter < min(_MOST_SCATTER_OF_SPREAD * spread, _MOST_SCATTER_OF_MEAN * np.abs(y).mean()))


def _free_name(header: Header, of_assays: bool, taken: list[str]) -> str:
    """The plainest name for a header that is not taken. These names are for typing, so a clash gets a number."""
    if of_assays:
        shared = _NUMBER_ENDING.sub("", _ASSAY_ENDING.sub("", header.stem))
        choices = [_slug(shared) or "response"]
    elif re.fullmatch(rf"[^\W\d]\w{{0,{_LONGEST_NAME}}}", header.text):
        choices = [header.text]
    else:
        choices = [_slug(header.stem), _slug(header.text)]
    choices += [f"{choices[0] or 'column'}_{number}" for number in range(2, len(taken) + 3)]
    return next(name for name in choices if name and name not in taken)


def _slug(text: str) -> str:
    """Text in lower case with underscores: `Yield %` gives `yield_pct`."""
    return re.sub(r"[\W_]+", "_", text.replace("%", " pct").lower())[:_LONGEST_NAME].strip("_")
