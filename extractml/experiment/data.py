"""A study's rows as arrays. A categorical factor's column holds the index of its level."""

import math
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from extractml.arrays import Bools, Floats, Ints
from extractml.experiment import factor_scale


@dataclass(frozen=True)
class Factor:
    """A variable that the researcher sets: a number, or one of several named levels."""

    name: str
    levels: tuple[str, ...] = ()  # empty for a numeric factor
    low: float | None = None  # coded -1 and +1, where the config declares them
    high: float | None = None
    unit: str | None = None
    label: str | None = None  # for display, without the unit
    symbol: str | None = None  # for display, where the config or the table gives one
    scale: str = "linear"  # on which it is modelled: linear, log or reciprocal
    covariate: bool = False  # measured and not set, so it is never optimized
    only_coded: bool = False  # its values are coded levels, and the actual ones are not known
    rescaled: bool = False  # its values, `low` and `high` have been put on its scale, as a family sees them

    @property
    def categorical(self) -> bool:
        return bool(self.levels)

    def to_scale(self, values: ArrayLike) -> Floats:
        """Puts actual values on the factor's scale; NaN where it cannot take them. A reciprocal reverses the order."""
        return factor_scale.to_scale(self.scale, values)

    def from_scale(self, values: ArrayLike) -> Floats:
        """Turns values on the factor's scale into actual ones."""
        return factor_scale.from_scale(self.scale, values)

    def name_on_scale(self, name: str | None = None) -> str:
        """What an equation calls the factor, such as ln(ratio). A symbol or label may be given as its `name`."""
        return factor_scale.written_on_scale(self.scale, name or self.name)

    def on_its_scale(self) -> "Factor":
        """The factor as a family sees it. Its `low` stays below its `high`, so in a reciprocal they change places."""
        if self.rescaled or self.scale == factor_scale.LINEAR:
            return self
        if self.low is None or self.high is None:
            return replace(self, rescaled=True)
        low, high = sorted(self.to_scale([self.low, self.high]).tolist())
        return replace(self, low=low, high=high, rescaled=True)

    def written(self, value: float, span: float) -> str:
        """Writes a value for people: its level, or a number to about a thousandth of `span`, the factor's range."""
        if self.categorical:
            return self.levels[int(value)]
        decimals = 2 - math.floor(math.log10(span / 5))
        rounded = round(float(value), decimals) + 0.0  # adding 0 turns -0 into 0
        return f"{rounded:.12g}"


def numeric_columns(factors: tuple[Factor, ...]) -> Ints:
    """The positions of the numeric factors."""
    return np.flatnonzero([not factor.categorical for factor in factors])


def scales_of(factors: tuple[Factor, ...]) -> tuple[str, ...]:
    """The scale that each factor's values have yet to be put on."""
    return tuple(factor_scale.LINEAR if factor.rescaled else factor.scale for factor in factors)


def settings_of(x: Floats) -> Ints:
    """Numbers the distinct rows of `x` from 0, in sorted order. It is several times as quick as `np.unique` on rows."""
    order = np.lexsort([np.zeros(len(x)), *x.T[::-1]])  # the zeros stand in where there is no column
    in_order = x[order]
    settings = np.zeros(len(x), int)
    settings[order[1:]] = (in_order[1:] != in_order[:-1]).any(axis=1).cumsum()
    return settings


def in_order_of_appearance(labels: Ints) -> Ints:
    """The same grouping, numbered from 0 as the rows first meet each group."""
    _, first_rows, group_of_row = np.unique(labels, return_index=True, return_inverse=True)
    rank_of_group = np.argsort(np.argsort(first_rows))
    return rank_of_group[group_of_row]


@dataclass(frozen=True)
class Data:
    """The rows in which one response was measured."""

    response: str
    factors: tuple[Factor, ...]
    x: Floats  # (rows, factors), in actual units
    y: Floats  # (rows,)
    rows: Ints  # the table's data rows, counted from 1
    groups: Ints  # rows of one group share a fold
    blocks: Ints  # all 0 where there are no blocks
    declared_groups: bool = False  # the rows of a group are not independent
    whole_plots: Ints | None = None  # in a split-plot design, each row's whole plot
    limits: tuple[float | None, float | None] | None = None  # what the response can be, where that is declared
    share: bool = False  # whether its name or unit shows the response to be a percentage of a whole
    adaptive: bool = False  # the rows were chosen batch by batch, within the factors' declared ranges

    @classmethod
    def of(cls, x: Floats, y: Floats, factors: tuple[Factor, ...] | None = None, response: str = "y") -> "Data":
        """Wraps plain arrays, with no blocks. Rows with the same setting form a group."""
        factors = factors or tuple(Factor(f"x{column}") for column in range(x.shape[1]))
        rows = np.arange(1, len(y) + 1)
        return cls(response, factors, x, y, rows, groups=settings_of(x), blocks=np.zeros(len(y), int))

    @property
    def block_means(self) -> Floats:
        """For each row, the mean response of its block."""
        totals = np.bincount(self.blocks, self.y)
        counts = np.bincount(self.blocks).clip(1)  # a block may have no row here
        return (totals / counts)[self.blocks]

    def on_natural_scales(self) -> "Data":
        """The same rows, with each factor on its scale. Doing it twice changes nothing more."""
        x = factor_scale.settings_on_scales(scales_of(self.factors), self.x)
        return replace(self, factors=tuple(factor.on_its_scale() for factor in self.factors), x=x)

    def grouped_by(self, groups: Ints) -> "Data":
        """The same rows, in groups that the user declared."""
        return replace(self, groups=groups, declared_groups=True)

    def positions(self, rows: Ints) -> Ints:
        """Finds the table's data rows, by their numbers, in these arrays."""
        order = np.argsort(self.rows)
        return order[np.searchsorted(self.rows, rows, sorter=order)]

    def take(self, rows: Bools | Ints) -> "Data":
        """Selects rows by a mask or by their positions."""
        whole_plots = self.whole_plots
        if whole_plots is not None:
            whole_plots = whole_plots[rows]
        return replace(
            self,
            x=self.x[rows],
            y=self.y[rows],
            rows=self.rows[rows],
            groups=self.groups[rows],
            blocks=self.blocks[rows],
            whole_plots=whole_plots,
        )
