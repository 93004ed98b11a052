"""What each column of a table holds, and what its header suggests."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from extractml.arrays import Floats, Ints
from extractml.errors import InputError
from extractml.tables.column_roles import OUTCOME, REPLICATE_COUNTER, SETTING
from extractml.tables.layout.header_names import Header
from extractml.tables.sheet import Sheet
from extractml.tables.study.listed_levels import listed_settings
from extractml.tables.syntax.grammar import is_censored, is_missing, parse

_MOST_REPLICATES = 12  # larger numbers under "assay" are its results


@dataclass(frozen=True, eq=False)
class ReadColumn:
    """A table's column, read as numbers. It equals only itself, so it can be a key."""

    header: Header
    values: Floats  # for labels, the index of each; NaN where missing
    categorical: bool = False
    unit: str | None = None
    marks: tuple[str, ...] = ()  # such as N.D.
    fault: InputError | None = None  # why a column that mostly holds numbers cannot be read
    listed: bool = False  # a table of levels describes it
    labels: tuple[str, ...] = ()  # those of a categorical column

    @property
    def name(self) -> str:
        """Its header, as written."""
        return self.header.text

    @cached_property
    def known(self) -> Floats:
        """The values that are not missing."""
        return self.values[~np.isnan(self.values)]

    @cached_property
    def levels(self) -> int:
        """The number of distinct values."""
        return len(pd.unique(self.known))

    @cached_property
    def counts(self) -> Ints:
        """How often each value occurs, from the lowest up."""
        return np.unique(self.known, return_counts=True)[1]

    @property
    def is_numbering(self) -> bool:
        """Whether its values are 1, 2, 3 and so on with no unit, as those of days, plots or runs are."""
        if self.categorical or self.unit or self.listed:
            return False
        return np.array_equal(np.unique(self.known), np.arange(1, self.levels + 1))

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


def read_column(table: Sheet, header: Header) -> ReadColumn:
    """Reads a column as numbers if most cells are, or else as labels. A fault is kept until the column is needed."""
    place = table.find(header.text)
    listed = place in table.levels
    settings = listed_settings(table, header.text) if listed else None
    if settings:
        return ReadColumn(header, settings.values, unit=settings.notation.unit, listed=True)
    marks: tuple[str, ...] = ()
    if not table.holds_only_numbers(place):
        codes, labels = pd.factorize(table.labels(header.text))
        written = [label for label in labels.tolist() if not is_missing(label)]
        marks = tuple(filter(is_censored, written))
        numeric = [label for label in written if parse(label) is not None or label in marks]
        if len(numeric) <= len(written) / 2:
            values = np.where(labels[codes] == "", np.nan, codes)
            return ReadColumn(header, values, categorical=True, listed=listed, labels=tuple(written))
    try:
        numbers = table.numbers(header.text, meanings=dict.fromkeys(marks, "missing"))
    except InputError as fault:
        codes = pd.factorize(table.labels(header.text))[0]
        return ReadColumn(header, codes.astype(float), fault=fault)
    return ReadColumn(header, numbers.values, unit=numbers.unit, marks=marks, listed=listed)
