"""What each column of a table holds, and what its header suggests."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np
import pandas as pd

from extractml.arrays import Floats
from extractml.errors import InputError
from extractml.tables.column_roles import LESS_IS_BETTER, OUTCOME, REPLICATE_COUNTER, SETTING
from extractml.tables.files.grid import is_numeric
from extractml.tables.layout.header_names import Header
from extractml.tables.sheet import Sheet
from extractml.tables.syntax.grammar import is_censored, is_missing, parse

Role: TypeAlias = Literal["factor", "response", "block", "ignored"]

_MOST_REPLICATES = 12  # larger numbers under "assay" are its results


@dataclass(frozen=True)
class Column:
    """A table's column, read as numbers."""

    header: Header
    values: Floats  # for labels, the index of each; NaN where missing
    categorical: bool = False
    unit: str | None = None
    marks: tuple[str, ...] = ()  # such as N.D.
    fault: InputError | None = None  # why a column that mostly holds numbers cannot be read

    @property
    def known(self) -> Floats:
        """The values that are not missing."""
        return self.values[~np.isnan(self.values)]

    @property
    def levels(self) -> int:
        """The number of distinct values."""
        return len(pd.unique(self.known))

    @property
    def counts_replicates(self) -> bool:
        """Whether the column only labels the replicates, as 1, 2, 3 or a, b, c."""
        labels = self.categorical or np.isin(self.known, np.arange(1, _MOST_REPLICATES + 1)).all()
        return bool(labels and REPLICATE_COUNTER.search(self.header.stem))

    @property
    def named_as_setting(self) -> bool:
        return bool(SETTING.search(self.header.stem))

    @property
    def named_as_outcome(self) -> bool:
        return bool(OUTCOME.search(self.header.stem))


def goal_of(response: str) -> str:
    """The goal that a response's name suggests."""
    if LESS_IS_BETTER.search(response):
        return "minimize"
    return "maximize"


def read_column(table: Sheet, header: Header) -> Column:
    """Reads a column as numbers if most cells are, or else as labels. A fault is kept until the column is needed."""
    marks: tuple[str, ...] = ()
    if not is_numeric(table.block.cells[table.find(header.text)]):
        codes, labels = pd.factorize(table.labels(header.text))
        written = [label for label in labels.tolist() if not is_missing(label)]
        marks = tuple(filter(is_censored, written))
        numeric = [label for label in written if parse(label) is not None or label in marks]
        if len(numeric) <= len(written) / 2:
            return Column(header, np.where(labels[codes] == "", np.nan, codes), categorical=True)
    try:
        numbers = table.numbers(header.text, meanings=dict.fromkeys(marks, "missing"))
    except InputError as fault:
        codes = pd.factorize(table.labels(header.text))[0]
        return Column(header, codes.astype(float), fault=fault)
    return Column(header, numbers.values, unit=numbers.unit, marks=marks)
