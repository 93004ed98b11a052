"""New conditions to predict, read as the study's table was."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from extractml.arrays import Floats
from extractml.config.study import Config
from extractml.experiment.dataset import Dataset
from extractml.tables.files.grid import text_of
from extractml.tables.layout.summary_rows import refuse_summaries
from extractml.tables.sheet import Sheet, TableSource, read_pieces
from extractml.tables.study.checks import refuse_missing_values
from extractml.tables.study.column_names import factor_columns, with_labels_as_columns
from extractml.tables.study.factors import new_settings
from extractml.text import unescape_formula

_ROWS_TO_TELL_NAMES = 10_000  # that show whether a column of digits holds names; comparing all would be slow
_ROUNDING_OF_TOTALS = 0.01  # as a share
_LARGEST_EXACT_INTEGER = 2**53  # in a float


def read_conditions(
    source: TableSource, config: Config, dataset: Dataset, sheet: str | None = None, *, cells: str | None = None
) -> Iterator[tuple[pd.DataFrame, Floats]]:
    """Reads new conditions piece by piece.

    Args:
        source: A file, "-" for standard input, or a DataFrame.
        config: The study's config.
        dataset: The study's own table, which shows how each factor is written.
        sheet: The title of a workbook's sheet.
        cells: The table's rectangle, such as A1:F18.

    Yields:
        The input's own columns, and their settings as in `Dataset.x`.
    """
    wanted = [*config.factors, *(spec.column for spec in config.factors.values() if spec.column)]
    # The first piece settles these for all.
    coded = None
    headers: dict[int, str] = {}
    verbatim: set[int] = set()
    for table in read_pieces(source, wanted, sheet, cells=cells):
        config = with_labels_as_columns(table, config, dataset)
        x, coded = new_settings(table, config, dataset, coded)
        columns = factor_columns(table, config)
        refuse_missing_values(table, columns, np.isnan(x))
        if _ends_with_totals(x):  # a row such as Mean or Maximum is a setting like any other
            refuse_summaries(table, runs_only=False)
        if isinstance(source, pd.DataFrame):
            yield source.reset_index(drop=True), x
            continue
        if not headers:
            headers = {place: header.text for place, header in table.columns.items()}
            verbatim = _verbatim_places(table, columns, dataset)
        echo = pd.DataFrame({place: _echo(table, place, place in verbatim) for place in headers})
        yield echo.set_axis(list(headers.values()), axis=1), x


def _ends_with_totals(x: Floats) -> bool:
    """Whether the last of several settings is the sum of the others."""
    return len(x) > 2 and np.allclose(x[-1], x[:-1].sum(axis=0), rtol=_ROUNDING_OF_TOTALS)


def _verbatim_places(table: Sheet, columns: list[str], dataset: Dataset) -> set[int]:
    """The places of the columns that must be given back as they were typed."""
    pairs = zip(columns, dataset.factors, strict=True)
    continuous = {table.find(column) for column, factor in pairs if not factor.categorical}
    return {place for place in table.columns if place not in continuous and not _survives_as_number(table, place)}


def _survives_as_number(table: Sheet, place: int) -> bool:
    """Whether a column's numbers are written back as they were typed. Sample names such as 007 or 1.10 are not."""
    if not table.holds_only_numbers(place):
        return False
    numbers = table.entries(place)[:_ROWS_TO_TELL_NAMES]
    texts = (text_of(entry).strip() for entry in table.typed_entries(place)[:_ROWS_TO_TELL_NAMES])
    return all(text.removesuffix(".0") == text_of(number) for text, number in zip(texts, numbers, strict=True))


def _echo(table: Sheet, place: int, verbatim: bool) -> pd.Series:
    """One of the input's columns, to stand beside the predictions."""
    if verbatim or not table.holds_only_numbers(place):
        codes, entries = pd.factorize(table.typed_entries(place), use_na_sentinel=False)
        texts = [unescape_formula(text_of(entry)) or None for entry in entries]
        return pd.Series(np.array(texts, object)[codes])
    values = table.entries(place)
    # An empty line has made floats of whole numbers.
    has_dropped_lines = len(values) < len(table.block.cells)
    if has_dropped_lines and (np.abs(values) < _LARGEST_EXACT_INTEGER).all() and not (values % 1).any():
        values = values.astype(int)
    return pd.Series(values)
