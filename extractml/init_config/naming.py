"""Short names for a table's factors and responses, with the keys that each needs."""

import re
import unicodedata
from typing import Any

from extractml.init_config.assays import shared_stem
from extractml.init_config.columns import ReadColumn
from extractml.init_config.draft import Draft
from extractml.init_config.goals import guess_goal
from extractml.init_config.grounds import Grounds, Guess
from extractml.tables.layout.header_names import Header, key_of
from extractml.tables.sheet import Sheet
from extractml.tables.syntax.level_words import FARTHEST_CODE

_LONGEST_NAME = 60


def name_columns(draft: Draft, table: Sheet, varied: list[Guess], measured: list[Guess]) -> dict[str, str]:
    """Enters the factors and responses in the draft, and returns the name that each header was given."""
    names: dict[str, str] = {}
    for guess in varied:
        column = guess.column
        name, keys = _name_and_keys(draft, table, [column])
        if column.categorical:
            draft.factors[name] = (keys | {"type": "categorical"}, f"{column.levels} levels")
        elif guess.role == "covariate":
            draft.factors[name] = (keys | {"role": "covariate"}, "in the model, but never optimized")
        else:
            draft.factors[name] = (keys, _describe(column))
        names[column.header.text] = name
    for assays in _responses(measured):
        name, keys = _name_and_keys(draft, table, assays)
        goal, comment = guess_goal(assays[0].header.text)
        if len(assays) > 1:
            comment = f"assays side by side, which are averaged; {comment}".removesuffix("; ")
        draft.responses[name] = (keys | {"goal": goal}, comment)
        names |= {column.header.text: name for column in assays}
    return names


def _responses(measured: list[Guess]) -> list[list[ReadColumn]]:
    """The columns of each response: one, or its assays."""
    responses: dict[tuple[str, ...], list[ReadColumn]] = {}
    for guess in measured:
        key = guess.sources if guess.grounds is Grounds.ASSAY else (guess.column.name,)
        responses.setdefault(key, []).append(guess.column)
    return list(responses.values())


def _name_and_keys(draft: Draft, table: Sheet, columns: list[ReadColumn]) -> tuple[str, dict[str, Any]]:
    """A name for a column or a set of assays, with the key `column` unless the name finds it alone."""
    texts = [column.header.text for column in columns]
    header = _spelled_out(table, columns[0].header)
    name = _free_name(header, len(columns) > 1, {*draft.factors, *draft.responses})
    if len(texts) > 1:
        return name, {"column": texts}
    if header is not columns[0].header or [table.columns[place].text for place in table.places(name)] != texts:
        return name, {"column": texts[0]}
    return name, {}


def _spelled_out(table: Sheet, header: Header) -> Header:
    """The header, or for a mere symbol such as X1, the name that the table of levels gives it."""
    listed = table.levels.get(table.find(header.text))
    if listed and listed.symbol != listed.label and key_of(header.stem) == key_of(listed.symbol or ""):
        return Header(listed.label.lower())
    return header


def _describe(column: ReadColumn) -> str:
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


def _free_name(header: Header, of_assays: bool, taken: set[str]) -> str:
    """The plainest name for a header that is not taken. These names are for typing, so a clash gets a number."""
    if of_assays:
        choices = [_slug(shared_stem(header)) or "response"]
    elif re.fullmatch(rf"[^\W\d]\w{{0,{_LONGEST_NAME}}}", header.text) and _unaccented(header.text) == header.text:
        choices = [header.text]
    else:
        choices = [_slug(header.stem), _slug(header.text)]
    choices += [f"{choices[0] or 'column'}_{number}" for number in range(2, len(taken) + 3)]
    return next(name for name in choices if name and name not in taken)


def _slug(text: str) -> str:
    """Text in lower case with underscores: `Yield %` gives `yield_pct`."""
    plain = _unaccented(text).replace("%", " pct").lower()
    # `\w` leaves out the vowel signs of scripts such as Thai and Devanagari.
    spaced = "".join(letter if unicodedata.category(letter)[0] in "LMN" else " " for letter in plain)
    return "_".join(spaced.split())[:_LONGEST_NAME].strip("_")


def _unaccented(text: str) -> str:
    """Text that is easy to type: `Concentração` gives `Concentracao`, and `X₁` gives `X1`. Other scripts stay."""
    letters = unicodedata.normalize("NFKD", text)
    return unicodedata.normalize("NFC", re.sub("(?<=[A-Za-z])[\u0300-\u036f]+", "", letters))
