"""Reads a table's columns as numbers or labels."""

import re
from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from extractml.experiment.dataset import Notation
from extractml.tables.cells.column_numbers import NO_STORED_VALUE, Numbers, read_numbers
from extractml.tables.cells.ratios_and_brackets import CellError
from extractml.tables.files.grid import UNCALCULATED, Entry, text_of
from extractml.tables.layout.table import RawTable
from extractml.tables.syntax.decimal_marks import Decimals, marks_shown, readings
from extractml.tables.syntax.grammar import is_number, parse
from extractml.tables.syntax.units import shortened, tidy

# `none`, `-` and `Na` can all be levels.
_NO_LABEL = {"NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL"}
_LONGEST_LABEL = 500  # characters; an array of labels gives each the room of the longest
_LARGEST_FRACTION = 2  # a recovery of 102% is stored as 1.02
_ONES = str.maketrans("23456789", "1" * 8)


def decimal_marks_in(rows: list[list[Entry]], separator: str | None) -> frozenset[str]:
    """The decimal marks that a file's first rows of data show."""
    texts = {entry for row in rows for entry in row if isinstance(entry, str) and re.search("[.,]", entry)}
    tokens = []
    # Numbers of one shape, such as 21.8 and 59.2, all tell the same.
    for shape in {text.translate(_ONES) for text in texts}:
        cell = parse(shape)
        if cell and is_number(shape):
            tokens += cell.tokens
    marks = marks_shown(map(readings, tokens))
    if not marks and separator == ";":  # Excel separates by semicolons only where the comma is the decimal mark
        return frozenset(",")
    return marks


def numbers_in(
    table: RawTable, name: str, decimals: Decimals, notation: Notation, meanings: Mapping[str, float | str]
) -> Numbers:
    """Reads a column as numbers, and refuses the first cell that is none."""
    place = table.find(name)
    header = table.columns[place]
    if table.holds_only_numbers(place) and not any(map(is_number, meanings)):
        values = table.entries(place).astype(float, copy=False)
        numbers = Numbers(values, np.full(len(values), np.nan), header.unit, notation)
    else:
        codes, entries = pd.factorize(table.entries(place), use_na_sentinel=False)
        try:
            distinct = read_numbers(entries.tolist(), header, decimals, notation, meanings)
        except CellError as error:
            position = int((codes == error.index).argmax())
            cell = shortened(text_of(entries[error.index]).strip())
            way_out = ", or leave out the row with `dataset.exclude_rows`" if table.can_exclude_rows else ""
            raise table.cell_error(position, name, f": {cell} {error.reason}{way_out}.") from None
        numbers = replace(distinct, values=distinct.values[codes], sd=distinct.sd[codes])
    if table.hides_percents and "%" in header.text:
        sizes = np.abs(numbers.values[~np.isnan(numbers.values)])
        if sizes.any() and np.median(sizes) <= _LARGEST_FRACTION:
            fault = ": this kind of workbook does not tell 0.4 from a cell that shows 40%. Save it as .xlsx or CSV."
            raise table.column_error(name, fault)
    return numbers


def labels_in(table: RawTable, name: str) -> NDArray[np.str_]:
    """Reads a column as labels, with "" where one is missing."""
    codes, entries = pd.factorize(table.typed_entries(table.find(name)), use_na_sentinel=False)
    labels = [label_of(text_of(entry)) for entry in entries]
    for code, label in enumerate(labels):
        if label == UNCALCULATED:
            raise table.cell_error(int((codes == code).argmax()), name, f" {NO_STORED_VALUE}.")
        if len(label) > _LONGEST_LABEL:
            fault = f": {shortened(label)} is past the limit of {_LONGEST_LABEL} characters. Shorten it."
            raise table.cell_error(int((codes == code).argmax()), name, fault)
    return np.array(labels, str)[codes]


def label_of(text: str) -> str:
    """A cell's label, which is equal for cells that differ only in spacing, width, or as 1 and 1.0 do."""
    label = tidy(text)
    if label in _NO_LABEL:
        return ""
    if re.fullmatch(r"-?\d+\.0+", label):
        return label.partition(".")[0]
    return label
