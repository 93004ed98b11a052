"""The one reader: any table file as named columns of numbers or labels."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from extractml.arrays import Floats
from extractml.errors import InputError, nearest

TableSource: TypeAlias = str | Path | pd.DataFrame


@dataclass(frozen=True)
class Numbers:
    values: Floats
    sd: Floats
    unit: str | None = None


class Sheet:
    def __init__(self, name: str, cells: pd.DataFrame) -> None:
        self.name, self.cells = name, cells
        self.headers = tuple(map(str, cells.columns))
        self.rows = np.arange(1, len(cells) + 1)

    def has(self, name: str) -> bool:
        return name in self.headers

    def header(self, name: str) -> str:
        if not self.has(name):
            raise InputError(f"{self.name}: no column '{name}'. {nearest(name, self.headers)}")
        return name

    def numbers(self, name: str) -> Numbers:
        values = self.cells[self.header(name)].to_numpy(float)
        return Numbers(values, np.full(len(values), np.nan))

    def labels(self, name: str) -> NDArray[np.str_]:
        return np.array(["" if pd.isna(cell) else str(cell) for cell in self.cells[self.header(name)]])

    def place(self, position: int, name: str) -> str:
        return f"{self.name}, row {self.rows[position]}, column '{self.header(name)}'"


def read_sheet(source: TableSource, wanted: Sequence[str] = (), sheet: str | None = None) -> Sheet:
    if isinstance(source, pd.DataFrame):
        return Sheet("the table", source)
    return Sheet(str(source), pd.read_csv(sys.stdin if source == "-" else source))
