"""A run sheet's rows as the study's own table would write them: under its headers, in its order and notation."""

from dataclasses import replace
from typing import TypeAlias

import numpy as np
import pandas as pd

from extractml.arrays import Floats
from extractml.config.dataset import FactorSpec
from extractml.config.study import Config
from extractml.experiment.data import Factor
from extractml.experiment.dataset import Dataset, Notation
from extractml.tables.files.grid import text_of
from extractml.tables.layout.header_names import key_of
from extractml.tables.sheet import Sheet
from extractml.tables.study.batches import batch_header
from extractml.tables.study.coded_levels import coded_levels
from extractml.tables.study.column_names import factor_columns
from extractml.tables.study.factors import FactorColumn, study_settings
from extractml.tables.syntax.grammar import is_number, parse
from extractml.tables.syntax.level_words import code_of

Cell: TypeAlias = str | float | None

_CODE_DECIMALS = 6


def decimal_mark(table: Sheet) -> str:
    """The mark with which the table writes its decimals."""
    if table.decimals.declared:
        return table.decimals.declared
    if table.decimals.seen == {","}:
        return ","
    return "."


def table_rows(table: Sheet, config: Config, dataset: Dataset, x: Floats, batch: int | str) -> pd.DataFrame:
    """Writes new settings as rows of the table.

    Args:
        table: The study's table, whole.
        config: The study's config.
        dataset: The table as it was understood.
        x: The new settings, in actual units.
        batch: The label of their batch.

    Returns:
        A column for each of the table's, from its first to its last, and one more if it has none for the batch.
    """
    places = range(min(table.columns), max(table.columns) + 1)
    cells: dict[int, list[Cell]] = {place: [None] * len(x) for place in places}
    headers = {place: table.columns[place].text if place in table.columns else "" for place in places}
    read = study_settings(table, config)
    used = set()
    for index, column in enumerate(factor_columns(table, config)):
        factor = dataset.factors[index]
        used.add(table.find(column))
        if not factor.covariate:
            spec = config.factors[factor.name]
            cells[table.find(column)] = _settings(table, column, read[index], factor, spec, x[:, index])

    batch_place = _batch_place(table, config, used)
    if batch_place is None:
        batch_place = places[-1] + 1
        headers[batch_place] = batch_header(config)
    cells[batch_place] = [batch] * len(x)
    for place in set(table.columns) - used - {batch_place}:
        last = _last_count(table, place)
        if last is not None:
            cells[place] = [float(last + step) for step in range(1, len(x) + 1)]
    rows = pd.DataFrame({place: _column(values) for place, values in cells.items()})
    return rows.set_axis(list(headers.values()), axis=1)


def _column(cells: list[Cell]) -> pd.Series:
    """Whole numbers stay whole, as they are typed."""
    if all(isinstance(cell, float) and cell.is_integer() for cell in cells):
        return pd.Series(cells).astype(int)
    if all(cell is None for cell in cells):
        return pd.Series(np.full(len(cells), np.nan))
    return pd.Series(cells)


def _batch_place(table: Sheet, config: Config, used: set[int]) -> int | None:
    """The column that holds the blocks or batches, if there is one."""
    if config.dataset and config.dataset.block:
        return table.find(config.dataset.block)
    for place, header in table.columns.items():
        if place not in used and key_of(header.text) == key_of(batch_header(config)):
            return place
    return None


def _last_count(table: Sheet, place: int) -> int | None:
    """The highest number in a column that counts the rows from 1, in any order."""
    texts = {text_of(entry).strip().removesuffix(".0") for entry in table.entries(place)}
    if texts == {str(row) for row in table.rows.tolist()}:
        return len(texts)
    return None


def _settings(
    table: Sheet, column: str, read: FactorColumn, factor: Factor, spec: FactorSpec, values: Floats
) -> list[Cell]:
    """One factor's cells. A value that the column already holds is spelled as it is there."""
    entries = table.typed_entries(table.find(column))
    if factor.categorical:
        levels = [read.factor.levels.index(factor.levels[int(value)]) for value in values]
        return [_plain(entries[(read.values == level).argmax()]) for level in levels]
    mark = decimal_mark(table)
    notation = read.notation
    parsed = [parse(text_of(entry).strip()) for entry in entries]
    if not any(cell.joint for cell in parsed if cell):
        # The config may give a range as 1:10 to 1:30 for a column that holds plain numbers, as a run sheet does.
        notation = replace(notation, ratio=None)
    cells: list[Cell] = []
    for value in values.tolist():
        same = entries[read.values == value]
        if len(same) and not is_number(text_of(same[0])):
            cells.append(text_of(same[0]).strip())
        elif read.decoded_by:
            cells.append(_code_by_levels(table, column, read, value))
        else:
            cells.append(_written(value, notation, spec, mark))
    return cells


def _plain(entry: str | float) -> Cell:
    if isinstance(entry, str):
        return entry.strip()
    return float(entry)


def _code_by_levels(table: Sheet, column: str, read: FactorColumn, value: float) -> float:
    """The code that a table of levels gives a value, between the codes that the column holds."""
    codes = [code_of(label) if label else None for label in table.labels(column).tolist()]
    known = sorted({(actual, code) for actual, code in zip(read.values, codes, strict=True) if code is not None})
    return round(float(np.interp(value, *np.transpose(known))), _CODE_DECIMALS) + 0.0


def _written(value: float, notation: Notation, spec: FactorSpec, mark: str) -> Cell:
    """A number in a column's notation: coded, or as a ratio."""

    def text(number: float) -> str:
        return f"{number:.12g}".replace(".", mark)

    if notation.coded:
        return float(coded_levels(np.array(value), spec))
    other = text(notation.other_side or 1)
    if notation.ratio == "right":
        return f"{other}:{text(value)}"
    if notation.ratio == "left":
        return f"{text(value)}:{other}"
    if notation.ratio:
        return f"{text(value)}:1"
    return value
