"""Fits `linear`, `stepwise` and `rsm`. Terms are chosen afresh for each task."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from extractml.arrays import Bools, Columns, Floats
from extractml.config.models.polynomial import PolynomialSpec, RsmSpec, StepwiseSpec, Term, parse_term
from extractml.experiment.data import Data
from extractml.experiment.terms import term_matrix, term_name, terms_of
from extractml.models.model import Failure, Model, Task
from extractml.models.polynomial import selection
from extractml.models.polynomial.aliases import describe_aliases
from extractml.models.polynomial.regression import Regression, Solution


@dataclass(frozen=True)
class Polynomial:
    terms: tuple[Term, ...]
    widths: tuple[int, ...]
    coefficients: Floats
    root: Floats  # |x·root|² = x′(X′X)⁻¹x
    mse: float
    df: int
    scatter: float  # the variance that a single row has beyond a group's mean

    def predict(self, inputs: Floats) -> Floats:
        return term_matrix(self.terms, inputs, self.widths) @ self.coefficients

    def quantiles(self, inputs: Floats, probabilities: Floats, runs: int) -> Floats:
        """The textbook interval, ŷ ± t·s·√(1/m + x′(X′X)⁻¹x)."""
        matrix = term_matrix(self.terms, inputs, self.widths)
        variance = (self.mse + self.scatter) / runs + self.mse * np.square(matrix @ self.root).sum(axis=1)
        return (matrix @ self.coefficients)[:, None] + np.sqrt(variance)[:, None] * stdtrit(self.df, probabilities)


def fit(spec: PolynomialSpec, data: Data, tasks: Sequence[Task]) -> list[Model | Failure]:
    whole = Regression.of(data)
    terms = _starting_terms(spec, whole)
    if (count := selection.column_count(whole, terms)) > selection.MOST_COLUMNS:
        limit = f"This model has {count:,} coefficients, and the limit is {selection.MOST_COLUMNS:,}."
        return [Failure("too-large", f"{limit} Choose a lower `order`.")] * len(tasks)
    return [_fit_one(spec, whole.take(task.train), terms, task.details, data.blocks.max() + 1) for task in tasks]


@dataclass(frozen=True)
class Needs:
    """What a polynomial asks of a split."""

    whole: Regression
    terms: tuple[Term, ...]

    @classmethod
    def of(cls, spec: PolynomialSpec, data: Data) -> "Needs | None":
        """None where the model cannot be fitted even to all the rows."""
        whole = Regression.of(data)
        needs = cls(whole, _starting_terms(spec, whole))
        small = selection.column_count(whole, needs.terms) <= selection.MOST_COLUMNS
        return needs if small and needs.can_spare(np.zeros(len(data.y), bool)) else None

    def can_spare(self, rows: Bools) -> bool:
        return not rows.all() and self.whole.take(~rows).solve(self.terms).estimable

    def indispensable(self) -> Bools:
        """The rows of each group that the model cannot do without. Only leverages that add up to 1 can be such."""
        groups = self.whole.data.groups
        suspects = np.flatnonzero(np.bincount(groups, self.whole.solve(self.terms).leverage) > 1 - 1e-6)
        return np.isin(groups, [group for group in suspects if not self.can_spare(groups == group)])


def solve_on_observations(rows: Regression, terms: Sequence[Term]) -> tuple[Regression, Solution]:
    """On the means of declared groups; but on the rows, with no tests, where the means cannot carry the model."""
    means = rows.on_means()
    solution = means.solve(terms)
    return (means, solution) if solution.estimable or means is rows else (rows, rows.solve(terms))


def _starting_terms(spec: PolynomialSpec, regression: Regression) -> tuple[Term, ...]:
    factors = regression.data.factors
    if isinstance(spec, StepwiseSpec):
        return regression.base
    if isinstance(spec, RsmSpec) and (listed := spec.terms_for(regression.data.response)) is not None:
        return tuple(dict.fromkeys([*regression.base, *(parse_term(text, regression.names) for text in listed)]))
    order = spec.order if isinstance(spec, RsmSpec) and spec.order != "auto" else "linear"
    return terms_of(order, factors, regression.blend)


def _fit_one(
    spec: PolynomialSpec, rows: Regression, terms: tuple[Term, ...], details: bool, blocks: int
) -> Model | Failure:
    regression, solution = solve_on_observations(rows, terms)
    if not solution.estimable:
        return Failure("aliased-terms", describe_aliases(regression, solution))
    steps: list[selection.Step] = []
    factors = rows.data.factors
    if isinstance(spec, StepwiseSpec) and regression.independent:
        steps = selection.stepwise(regression, terms_of(spec.order, factors, rows.blend), spec.enter, spec.stay)
    elif isinstance(spec, RsmSpec) and regression.independent:
        if spec.order == "auto" and spec.terms_for(rows.data.response) is None:
            order = selection.suggested_order(list(selection.sequential(regression)))
            solution = regression.solve(terms_of(order, factors, rows.blend))
        if spec.reduce != "none":
            steps = selection.backward(regression, solution, spec.reduce, spec.stay)
    solution = steps[-1].after if steps else solution

    count = solution.spans[solution.terms[-1]].stop
    effects = np.zeros(blocks)
    effects[np.unique(rows.data.blocks)] = [*solution.coefficients[count:], -solution.coefficients[count:].sum()]
    predictor = Polynomial(
        solution.terms,
        rows.widths,
        solution.coefficients[:count],
        solution.root[:count],
        solution.mse if regression.independent else np.nan,
        solution.df,
        _scatter(rows, regression, solution),
    )
    return Model(
        rows.scaling, predictor, effects, tables={"steps": _history(regression, steps)} if details and steps else {}
    )


def _scatter(rows: Regression, regression: Regression, solution: Solution) -> float:
    if regression.observation is None:
        return 0.0
    residuals = rows.y - np.hstack([*rows.columns(solution.terms), rows.block_contrasts()]) @ solution.coefficients
    return float(np.mean((residuals - solution.residuals[regression.observation]) ** 2))


def _history(regression: Regression, steps: list[selection.Step]) -> Columns:
    total = regression.solve([()]).sse or np.nan
    return {
        "step": np.arange(1, len(steps) + 1),
        "action": [step.action for step in steps],
        "term": [term_name(step.term, regression.names) for step in steps],
        "p": [step.p for step in steps],
        "r2": [1 - step.after.sse / total for step in steps],
        "aicc": [selection.finite_aicc(step.after) for step in steps],
    }
