"""A study's runs as arrays. A categorical factor's column holds the index of its level."""

import math
from dataclasses import dataclass, replace

import numpy as np

from extractml.arrays import Bools, Floats, Ints


@dataclass(frozen=True)
class Factor:
    name: str
    levels: tuple[str, ...] = ()  # empty for a numeric factor
    low: float | None = None  # coded -1 and +1, where the config declares them
    high: float | None = None
    unit: str | None = None

    @property
    def categorical(self) -> bool:
        return bool(self.levels)

    def written(self, value: float, span: float) -> str:
        """To about a thousandth of `span`, the factor's range."""
        if self.categorical:
            return self.levels[int(value)]
        return f"{round(float(value), 2 - math.floor(math.log10(span / 5))) + 0.0:.12g}"


def numeric_columns(factors: tuple[Factor, ...]) -> Ints:
    return np.flatnonzero([not factor.categorical for factor in factors])


def settings_of(x: Floats) -> Ints:
    """Numbers the distinct rows of `x` from 0."""
    return np.unique(x, axis=0, return_inverse=True)[1].ravel()


def in_order_of_appearance(labels: Ints) -> Ints:
    """The same grouping, numbered from 0 as the rows first meet each group."""
    _, first, numbers = np.unique(labels, return_index=True, return_inverse=True)
    return np.argsort(np.argsort(first))[numbers]


@dataclass(frozen=True)
class Data:
    """The runs in which one response was measured."""

    response: str
    factors: tuple[Factor, ...]
    x: Floats  # (n, factors), in actual units
    y: Floats  # (n,)
    rows: Ints  # the table's data rows, counted from 1
    groups: Ints  # rows of one group share a fold
    blocks: Ints  # all 0 where there are no blocks
    declared_groups: bool = False  # the rows of a group are not independent

    @classmethod
    def of(cls, x: Floats, y: Floats, factors: tuple[Factor, ...] | None = None, response: str = "y") -> "Data":
        """Plain arrays, with no blocks, grouped by setting."""
        factors = factors or tuple(Factor(f"x{column}") for column in range(x.shape[1]))
        return cls(response, factors, x, y, np.arange(1, len(y) + 1), settings_of(x), np.zeros(len(y), int))

    @property
    def block_means(self) -> Floats:
        """For each row, the mean response of its block."""
        return (np.bincount(self.blocks, self.y) / np.bincount(self.blocks).clip(1))[self.blocks]

    def grouped_by(self, groups: Ints) -> "Data":
        return replace(self, groups=groups, declared_groups=True)

    def positions(self, rows: Ints) -> Ints:
        """Where these data rows of the table stand here."""
        order = np.argsort(self.rows)
        return order[np.searchsorted(self.rows, rows, sorter=order)]

    def take(self, rows: Bools | Ints) -> "Data":
        return replace(
            self,
            x=self.x[rows],
            y=self.y[rows],
            rows=self.rows[rows],
            groups=self.groups[rows],
            blocks=self.blocks[rows],
        )
