"""Short names for a table's factors and responses, with the keys that each needs."""

import re
from typing import Any

import numpy as np

from extractml.arrays import Floats
from extractml.init_config.columns import goal_of
from extractml.init_config.draft import Draft
from extractml.init_config.guess import Guess
from extractml.tables.cells.ratios_and_brackets import FARTHEST_CODE
from extractml.tables.layout.header_names import Header, matches
from extractml.tables.sheet import Sheet

_ASSAY_ENDING = re.compile(r"(?i)[ _.(-]*(?<![^\W_])(?:rep(?:licate|etition|eat)?|assay|trial|reading)[ ._#-]*\d\d?\)?")
_NUMBER_ENDING = re.compile(r"(?i)[ _.-]+r?\d$")


def name_columns(draft: Draft, table: Sheet, varied: list[Guess], measured: list[Guess]) -> dict[str, str]:
    headers = list(table.columns.values())
    names: dict[str, str] = {}
    for members in [*([guess] for guess in varied), *_assays(measured)]:
        column, texts = members[0].column, [guess.column.header.text for guess in members]
        name = _free_name(column.header, texts, [*draft.factors, *draft.responses])
        keys: dict[str, Any] = {}
        if len(texts) > 1 or [headers[index].text for index in matches(name, headers)] != texts:
            keys["column"] = texts if len(texts) > 1 else texts[0]
        if members[0].role == "response":
            comment = "assays side by side, which are averaged" if len(texts) > 1 else ""
            draft.responses[name] = (keys | {"goal": goal_of(texts[0])}, comment)
        elif column.categorical:
            draft.factors[name] = (keys | {"type": "categorical"}, f"{column.levels} levels")
        else:
            draft.factors[name] = (keys, _describe(column.known, column.levels, column.unit))
        names |= dict.fromkeys(texts, name)
    return names


def _describe(values: Floats, levels: int, unit: str | None) -> str:
    low, high = (values.min(), values.max()) if levels else (0, 0)
    span = f"{levels} levels, {low:g} to {high:g} {unit or ''}".strip()
    if low == -high and 1 <= high <= FARTHEST_CODE:
        return f"{span}: coded? Add the actual low and high"
    return (
        f"{span}: if they only label kinds, add type: categorical" if (low, high) == (1, levels) and not unit else span
    )


def _assays(measured: list[Guess]) -> list[list[Guess]]:
    """Puts together the columns that are repeated assays of one response."""
    sets: dict[tuple[str, str | None], list[Guess]] = {}
    for guess in measured:
        stem = guess.column.header.stem
        shared = _ASSAY_ENDING.sub("", stem)
        shared = _NUMBER_ENDING.sub("", stem) if shared == stem else shared
        sets.setdefault((shared, guess.column.unit) if shared != stem else (guess.column.header.text, ""), []).append(
            guess
        )
    return [
        found
        for members in sets.values()
        for found in ([members] if _agree(members) else [[guess] for guess in members])
    ]


def _agree(members: list[Guess]) -> bool:
    """`Peak 1` and `Peak 2` are different things, unless they differ as little as assays do."""
    if len(members) == 1 or _ASSAY_ENDING.search(members[0].column.header.stem):
        return True
    y = np.array([guess.column.values for guess in members])
    y = y[:, ~np.isnan(y).any(axis=0)]
    return bool(y.size and y.std(axis=0, ddof=1).mean() < min(0.4 * y.mean(axis=0).std(), 0.15 * np.abs(y).mean()))


def _free_name(header: Header, texts: list[str], taken: list[str]) -> str:
    def slug(text: str) -> str:
        return re.sub(r"[\W_]+", "_", text.replace("%", " pct").lower())[:60].strip("_")

    if len(texts) > 1:
        choices = [slug(_NUMBER_ENDING.sub("", _ASSAY_ENDING.sub("", header.stem))) or "response"]
    elif re.fullmatch(r"[^\W\d]\w{0,60}", header.text):
        choices = [header.text]
    else:
        choices = [slug(header.stem), slug(header.text)]
    choices += [f"{choices[0] or 'column'}_{number}" for number in range(2, len(taken) + 3)]
    return next(name for name in choices if name and name not in taken)
