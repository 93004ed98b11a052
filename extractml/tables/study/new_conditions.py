"""New conditions to predict, read as the study's table was."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from extractml.arrays import Floats
from extractml.config.study import Config
from extractml.errors import InputError
from extractml.experiment.dataset import Dataset
from extractml.tables.files.grid import HEAD_ROWS, is_numeric, text_of
from extractml.tables.sheet import Sheet, TableSource, read_pieces
from extractml.tables.study.factors import factor_columns, missing_settings, new_settings
from extractml.text import unescape_formula


def read_conditions(
    source: TableSource, config: Config, dataset: Dataset, sheet: str | None = None
) -> Iterator[tuple[pd.DataFrame, Floats]]:
    """Piece by piece: the input's own columns, and their settings as in `Dataset.x`."""
    wanted = [*config.factors, *(spec.column for spec in config.factors.values() if spec.column)]
    coded, verbatim, places = None, None, None
    for table in read_pieces(source, wanted, sheet):
        x, coded = new_settings(table, config, dataset, coded)
        columns = factor_columns(table, config)
        if fault := missing_settings(table, columns, np.isnan(x)):
            raise InputError(fault)
        if isinstance(source, pd.DataFrame):
            yield source.reset_index(drop=True), x
            continue
        if verbatim is None or places is None:
            numeric = {
                table.find(c) for c, factor in zip(columns, dataset.factors, strict=True) if not factor.categorical
            }
            places = {place: header.text for place, header in table.columns.items()}
            verbatim = {place for place in places if place not in numeric and not _survives_as_number(table, place)}
        echo = pd.DataFrame({place: _echo(table, place, place in verbatim) for place in places})
        yield echo.set_axis(list(places.values()), axis=1), x


def _survives_as_number(table: Sheet, place: int) -> bool:
    """Not so for sample names such as 007 or 1.10."""
    if not is_numeric(table.block.cells[place]):
        return False
    positions = table.positions[: 100 * HEAD_ROWS]
    numbers = table.block.cells[place].to_numpy()[positions]
    texts = (text_of(entry).strip() for entry in table.block.as_typed()[place].to_numpy()[positions])
    return all(text.removesuffix(".0") == text_of(number) for text, number in zip(texts, numbers, strict=True))


def _echo(table: Sheet, place: int, verbatim: bool) -> pd.Series:
    column = table.block.cells[place]
    if is_numeric(column) and not verbatim:
        values = column.to_numpy()[table.positions]
        # An empty line has made floats of whole numbers.
        whole = len(values) < len(column) and (np.abs(values) < 2**53).all() and not (values % 1).any()
        return pd.Series(values.astype(int) if whole else values)
    column = table.block.as_typed()[place] if is_numeric(column) else column
    codes, entries = pd.factorize(column.to_numpy()[table.positions], use_na_sentinel=False)
    return pd.Series(np.array([unescape_formula(text_of(entry)) or None for entry in entries], object)[codes])
