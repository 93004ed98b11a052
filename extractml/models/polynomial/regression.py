"""Least squares for any set of terms on one set of rows."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from extractml.arrays import Bools, Floats, Ints
from extractml.config.models.polynomial import Term
from extractml.experiment.data import Data, in_order_of_appearance
from extractml.experiment.design_structure import blend_columns, coding
from extractml.experiment.terms import term_columns
from extractml.models.scaling import Scaling, sum_contrasts

# Singular values below this share of the largest are rounding, as of ⅓ to 0.333333: the columns are aliased.
ALIASED = 1e-7


@dataclass(frozen=True)
class Solution:
    """Arrays run over the terms' columns, and then the block contrasts."""

    terms: tuple[Term, ...]
    spans: dict[Term, slice]
    matrix: Floats
    coefficients: Floats
    root: Floats  # root @ root.T = (XᵀX)⁻¹
    residuals: Floats
    sse: float
    rank: int

    @property
    def estimable(self) -> bool:
        return self.rank == self.matrix.shape[1]

    @property
    def df(self) -> int:
        return len(self.residuals) - self.rank

    @property
    def mse(self) -> float:
        return self.sse / self.df if self.df else np.nan

    @property
    def leverage(self) -> Floats:
        return np.square(self.matrix @ self.root).sum(axis=1)

    def partial_ss(self, term: Term) -> float:
        """What the residual sum of squares would gain if this term alone left."""
        coefficients, root = self.coefficients[self.spans[term]], self.root[self.spans[term]]
        return float(coefficients @ np.linalg.solve(root @ root.T, coefficients))

    def width(self, term: Term) -> int:
        return self.spans[term].stop - self.spans[term].start


@dataclass(frozen=True)
class Regression:
    """Training rows in coded units. Its observations are the rows or, after `on_means`, the groups' means."""

    data: Data
    scaling: Scaling
    blend: tuple[int, ...]
    observation: Ints | None = None  # each row's observation, where rows are averaged
    _columns: dict[Term, Floats] = field(default_factory=dict, init=False)

    @classmethod
    def of(cls, data: Data) -> "Regression":
        low, high = coding(data.factors, data.x)
        offset, scale = (low + high) / 2, np.where(high > low, (high - low) / 2, 1.0)
        if len(blend := blend_columns(data.factors, data.x)):
            # Pseudo-components: each runs from its lowest share, and together they make 1.
            offset[blend] = low[blend]
            scale[blend] = np.median(data.x[:, blend].sum(axis=1)) - low[blend].sum()
        scaling = replace(Scaling.learn(data, "none"), offset=offset, scale=scale)
        return cls(data, scaling, tuple(blend.tolist()))

    def take(self, rows: Bools) -> "Regression":
        """The coding stays: it is part of the design, and of what a term such as a² means."""
        data = self.data.take(rows)
        return Regression(data, replace(self.scaling, seen=Scaling.learn(data, "none").seen), self.blend)

    def on_means(self) -> "Regression":
        """Rows of a declared group are not independent, so only their mean counts as an observation."""
        if not self.data.declared_groups:
            return self
        return replace(self, observation=in_order_of_appearance(self.data.groups))

    def averaged(self, values: Floats) -> Floats:
        if self.observation is None:
            return values
        counts = np.bincount(self.observation)
        sums = np.add.reduceat(values[np.argsort(self.observation, kind="stable")], np.cumsum(counts) - counts)
        return (sums.T / counts).T

    @property
    def y(self) -> Floats:
        return self.averaged(self.data.y)

    @property
    def first_rows(self) -> Ints:
        """For each observation, the position of its first row."""
        if self.observation is None:
            return np.arange(len(self.data.y))
        return np.unique(self.observation, return_index=True)[1]

    @property
    def independent(self) -> bool:
        return self.observation is not None or not self.data.declared_groups

    @property
    def names(self) -> list[str]:
        return [factor.name for factor in self.data.factors]

    @property
    def widths(self) -> tuple[int, ...]:
        return tuple(map(len, self.scaling.seen))

    @property
    def base(self) -> tuple[Term, ...]:
        """The terms that every model has."""
        return tuple((index,) for index in self.blend) or ((),)

    def block_contrasts(self) -> Floats:
        return self.averaged(sum_contrasts(self.data.blocks))

    def columns(self, terms: Sequence[Term]) -> list[Floats]:
        if new := [term for term in terms if term not in self._columns]:
            made = term_columns(new, self.scaling.inputs(self.data.x), self.widths)
            self._columns.update(zip(new, map(self.averaged, made), strict=True))
        return [self._columns[term] for term in terms]

    def solve(self, terms: Sequence[Term]) -> Solution:
        columns, y = self.columns(terms), self.y
        ends = np.cumsum([0, *(part.shape[1] for part in columns)]).tolist()
        matrix = np.hstack([*columns, self.block_contrasts()])
        left, singular, right = np.linalg.svd(matrix, full_matrices=False)
        kept = singular > ALIASED * singular[0]
        root, projection = right[kept].T / singular[kept], y @ left[:, kept]
        residuals = y - left[:, kept] @ projection
        if np.abs(residuals).max() <= 1e-12 * np.abs(y).max():  # an exact fit, but for rounding
            residuals = np.zeros_like(y)
        spans = {term: slice(*ends[index : index + 2]) for index, term in enumerate(terms)}
        sse = float(residuals @ residuals)
        return Solution(tuple(terms), spans, matrix, root @ projection, root, residuals, sse, int(kept.sum()))
