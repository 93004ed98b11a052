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
from extractml.stats.error_strata import ErrorStrata
from extractml.stats.least_squares import LeastSquares, least_squares
from extractml.stats.significance import f_test

INTERCEPT: Term = ()


@dataclass(frozen=True)
class Solution(LeastSquares):
    """The fit of a set of terms. Its arrays run over the terms' columns, and then over the block contrasts."""

    terms: tuple[Term, ...]
    spans: dict[Term, slice]  # each term's columns

    @property
    def first_block_column(self) -> int:
        """Where the terms' columns end and the block contrasts begin."""
        return self.spans[self.terms[-1]].stop

    def partial_ss(self, term: Term) -> float:
        """What the residual sum of squares would gain if this term alone left."""
        return self.added_ss(self.spans[term])

    def width(self, term: Term) -> int:
        """The number of a term's columns, which is its degrees of freedom."""
        return self.spans[term].stop - self.spans[term].start


@dataclass(frozen=True)
class Regression:
    """Training rows in coded units. Its observations are the rows or, after `on_means`, the groups' means."""

    data: Data
    scaling: Scaling
    blend: tuple[int, ...]  # the factors that add up to a constant, as in a mixture
    observation: Ints | None = None  # each row's observation, where rows are averaged
    _columns: dict[Term, Floats] = field(default_factory=dict, init=False)

    @classmethod
    def of(cls, data: Data) -> "Regression":
        """Codes the factors from −1 to +1, and a blend's components from 0 to 1."""
        low, high = coding(data.factors, data.x)
        offset = (low + high) / 2
        scale = np.where(high > low, (high - low) / 2, 1.0)
        blend = blend_columns(data.factors, data.x)
        if len(blend):
            # Pseudo-components: each runs from its lowest share, and together they make 1.
            offset[blend] = low[blend]
            scale[blend] = np.median(data.x[:, blend].sum(axis=1)) - low[blend].sum()
        scaling = replace(Scaling.learn(data, "none"), offset=offset, scale=scale)
        return cls(data, scaling, tuple(blend.tolist()))

    def take(self, rows: Bools) -> "Regression":
        """Keeps some of the rows.

        The coding stays: it is part of the design, and of what a term such as a² means.
        """
        data = self.data.take(rows)
        levels_seen = Scaling.learn(data, "none").seen
        return Regression(data, replace(self.scaling, seen=levels_seen), self.blend)

    def on_means(self) -> "Regression":
        """Makes each declared group's mean one observation, since the group's rows are not independent."""
        if not self.data.declared_groups:
            return self
        return replace(self, observation=in_order_of_appearance(self.data.groups))

    def averaged(self, values: Floats) -> Floats:
        """Turns values for each row into values for each observation."""
        if self.observation is None:
            return values
        counts = np.bincount(self.observation)
        starts = np.cumsum(counts) - counts
        by_observation = values[np.argsort(self.observation, kind="stable")]
        sums = np.add.reduceat(by_observation, starts)
        return (sums.T / counts).T

    @property
    def y(self) -> Floats:
        """The response of each observation."""
        return self.averaged(self.data.y)

    @property
    def first_rows(self) -> Ints:
        """For each observation, the position of its first row."""
        if self.observation is None:
            return np.arange(len(self.data.y))
        return np.unique(self.observation, return_index=True)[1]

    @property
    def independent(self) -> bool:
        """Whether the observations are independent, as every test assumes."""
        return self.observation is not None or not self.data.declared_groups

    @property
    def is_split_plot(self) -> bool:
        """Whether the observations are rows within whole plots."""
        return self.data.whole_plots is not None and not self.data.declared_groups

    def strata(self, solution: LeastSquares) -> ErrorStrata:
        """A split-plot fit's two errors."""
        assert self.data.whole_plots is not None
        return ErrorStrata.of(solution, self.data.whole_plots)

    def test_added(self, narrower: LeastSquares, wider: LeastSquares, within: LeastSquares) -> tuple[float, float]:
        """F and p for what one fit adds to another, against the error that suits it in the fit `within`."""
        ss = narrower.sse - wider.sse
        df = wider.rank - narrower.rank
        if not self.is_split_plot or df <= 0:
            return f_test(ss, df, within.sse, within.df)
        strata = self.strata(within)
        exposure = (strata.exposure(wider.basis) - strata.exposure(narrower.basis)) / df
        mean_square, error_df = strata.error(exposure)
        return f_test(ss, df, mean_square * error_df, error_df)

    def without(self, solution: Solution, term: Term) -> Solution:
        """The fit of all the other terms."""
        return self.solve([other for other in solution.terms if other != term])

    @property
    def names(self) -> list[str]:
        """The factors' names."""
        return [factor.name for factor in self.data.factors]

    @property
    def widths(self) -> tuple[int, ...]:
        """Each factor's number of levels among these rows, or 0 for a numeric factor."""
        return tuple(map(len, self.scaling.seen))

    @property
    def base(self) -> tuple[Term, ...]:
        """The terms that every model has: the intercept or, in its place, a blend's components."""
        if self.blend:
            return tuple((index,) for index in self.blend)
        return (INTERCEPT,)

    def block_contrasts(self) -> Floats:
        """The model matrix's columns for the blocks."""
        return self.averaged(sum_contrasts(self.data.blocks))

    def columns(self, terms: Sequence[Term]) -> list[Floats]:
        """Each term's columns of the model matrix. They are kept, because selection asks for them many times."""
        new_terms = [term for term in terms if term not in self._columns]
        if new_terms:
            new_columns = term_columns(new_terms, self.scaling.inputs(self.data.x), self.widths)
            for term, columns in zip(new_terms, new_columns, strict=True):
                self._columns[term] = self.averaged(columns)
        return [self._columns[term] for term in terms]

    def matrix(self, terms: Sequence[Term]) -> Floats:
        """The model matrix: the terms' columns, and then the block contrasts."""
        return np.hstack([*self.columns(terms), self.block_contrasts()])

    def solve(self, terms: Sequence[Term]) -> Solution:
        """Fits these terms, beside the blocks."""
        spans = {}
        start = 0
        for term, columns in zip(terms, self.columns(terms), strict=True):
            stop = start + columns.shape[1]
            spans[term] = slice(start, stop)
            start = stop
        fit = least_squares(self.matrix(terms), self.y)
        return Solution(**vars(fit), terms=tuple(terms), spans=spans)
