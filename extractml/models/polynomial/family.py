"""Fits `linear`, `stepwise` and `rsm`. Terms are chosen afresh for each task."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import stdtrit

from extractml.arrays import Bools, Columns, Floats
from extractml.config.models.polynomial import PolynomialSpec, RsmSpec, StepwiseSpec, Term, parse_term
from extractml.experiment.data import Data
from extractml.experiment.design_structure import as_modelled
from extractml.experiment.recognition import curved_factors, design_of
from extractml.experiment.supported_terms import MOST_COLUMNS, supported_terms
from extractml.experiment.terms import form_of, has_order, term_matrix, term_name, terms_of
from extractml.findings import Finding
from extractml.models.model import Failure, Model, Task
from extractml.models.polynomial import selection
from extractml.models.polynomial.aliases import describe_aliases
from extractml.models.polynomial.regression import INTERCEPT, Regression, Solution

# Training can miss a group only if the leverages of its rows add up to 1. This allows for rounding.
_FULL_GROUP_LEVERAGE = 1 - 1e-6
# Rows that hold less than this share of what is known in every direction can be spared, whatever the rounding.
_SAFE_JOINT_LEVERAGE = 0.999


@dataclass(frozen=True)
class Polynomial:
    """A fitted polynomial in coded units, as a run stores it."""

    terms: tuple[Term, ...]
    widths: tuple[int, ...]  # each factor's number of levels, or 0 for a numeric one
    coefficients: Floats
    root: Floats  # |x·root|² = x′(X′X)⁻¹x
    mse: float
    df: int
    scatter: float  # the variance that a single row has beyond a group's mean

    def predict(self, inputs: Floats) -> Floats:
        """The response at each row of coded inputs."""
        return term_matrix(self.terms, inputs, self.widths) @ self.coefficients

    def quantiles(self, inputs: Floats, probabilities: Floats, runs: int) -> Floats:
        """Quantiles of the mean of m = `runs` new rows: ŷ + t·s·√(1/m + x′(X′X)⁻¹x)."""
        matrix = term_matrix(self.terms, inputs, self.widths)
        predicted = matrix @ self.coefficients
        leverage = np.square(matrix @ self.root).sum(axis=1)
        variance = (self.mse + self.scatter) / runs + self.mse * leverage
        return predicted[:, None] + np.sqrt(variance)[:, None] * stdtrit(self.df, probabilities)


def fit(spec: PolynomialSpec, data: Data, tasks: Sequence[Task]) -> list[Model | Failure]:
    """Fits a polynomial to the training rows of each task.

    Args:
        spec: The model's part of the config.
        data: All the rows of one response.
        tasks: The fits to make.

    Returns:
        For each task, its model or why there is none.
    """
    whole = Regression.of(data)
    terms = _starting_terms(spec, whole)
    if selection.is_too_large(whole, terms):
        count = selection.column_count(whole, terms)
        limit = f"This model has {count:,} coefficients, and the limit is {MOST_COLUMNS:,}."
        if count <= MOST_COLUMNS:
            most = selection.MOST_NUMBERS // len(data.y)
            limit = f"This model has {count:,} coefficients, and with {len(data.y):,} rows the limit is {most:,}."
        return [Failure("too-large", f"{limit} Choose a lower `order`.")] * len(tasks)
    block_count = data.blocks.max() + 1
    reserve = _reserve_terms(spec, whole, terms)
    return [_fit_one(spec, whole.take(task.train), terms, reserve, task.details, block_count) for task in tasks]


@dataclass(frozen=True)
class SplitRequirements:
    """What a polynomial asks of a split."""

    whole: Regression
    terms: tuple[Term, ...]

    @classmethod
    def of(cls, spec: PolynomialSpec, data: Data) -> "SplitRequirements | None":
        """The needs of a model, or None where it cannot be fitted even to all the rows."""
        whole = Regression.of(as_modelled(data))
        terms = _starting_terms(spec, whole)
        if selection.is_too_large(whole, terms):
            return None
        needs = cls(whole, terms)
        if not needs._solution.estimable:
            return None
        return needs

    def can_spare(self, rows: Bools) -> bool:
        """Whether every coefficient can be estimated without these rows."""
        if rows.all():
            return False
        # The largest eigenvalue of the rows' block of the hat matrix settles most cases without a refit.
        if not rows.any() or np.linalg.norm(self._basis[rows], 2) ** 2 < _SAFE_JOINT_LEVERAGE:
            return True
        return self.whole.take(~rows).solve(self.terms).estimable

    def indispensable(self) -> Bools:
        """The rows of each group that the model cannot do without."""
        groups = self.whole.data.groups
        group_leverage = np.bincount(groups, self._solution.leverage)
        suspects = np.flatnonzero(group_leverage > _FULL_GROUP_LEVERAGE)
        needed = [group for group in suspects if not self.can_spare(groups == group)]
        return np.isin(groups, needed)

    @cached_property
    def _solution(self) -> Solution:
        return self.whole.solve(self.terms)

    @cached_property
    def _basis(self) -> Floats:
        return self._solution.basis


def solve_on_observations(rows: Regression, terms: Sequence[Term]) -> tuple[Regression, Solution]:
    """Fits the terms to the means of declared groups or, where the means cannot carry them, to the rows.

    Returns:
        The regression that was used, and its fit. Rows of declared groups allow no tests.
    """
    means = rows.on_means()
    solution = means.solve(terms)
    if solution.estimable or means is rows:
        return means, solution
    return rows, rows.solve(terms)


def _starting_terms(spec: PolynomialSpec, regression: Regression) -> tuple[Term, ...]:
    """The terms before any selection."""
    if isinstance(spec, StepwiseSpec):
        return regression.base
    if isinstance(spec, RsmSpec):
        listed = spec.terms_for(regression.data.response)
        if listed is not None:
            parsed = [parse_term(text, regression.names) for text in listed]
            return tuple(dict.fromkeys([*regression.base, *parsed]))
        if spec.order == "supported":
            return _supported_terms(regression)
        if spec.order != "auto":
            return terms_of(spec.order, regression.data.factors, regression.blend)
    return terms_of("linear", regression.data.factors, regression.blend)


def _supported_terms(regression: Regression, testable: bool = True) -> tuple[Term, ...]:
    """The quadratic, or as much of it as the settings can carry."""
    data = regression.data
    curved = curved_factors(design_of(data), data.factors, data.x)
    contrasts = regression.block_contrasts()
    return supported_terms(data.factors, regression.blend, curved, regression.columns, contrasts, testable)


def _is_default(spec: PolynomialSpec, response: str) -> bool:
    """Whether the settings, and not the config, choose the terms."""
    return isinstance(spec, RsmSpec) and spec.order == "supported" and spec.terms_for(response) is None


def _reserve_terms(spec: PolynomialSpec, regression: Regression, terms: tuple[Term, ...]) -> tuple[Term, ...]:
    """The terms that the default surface leaves out only to keep enough error. A strong one would swamp that error."""
    data = regression.data
    if not _is_default(spec, data.response) or has_order(terms, "quadratic", data.factors, regression.blend):
        return ()
    return tuple(term for term in _supported_terms(regression, testable=False) if term not in terms)


def _about_the_terms(spec: PolynomialSpec, regression: Regression, terms: tuple[Term, ...]) -> tuple[Finding, ...]:
    """Says what the default surface is, where it is not the whole quadratic."""
    data = regression.data
    if not _is_default(spec, data.response) or has_order(terms, "quadratic", data.factors, regression.blend):
        return ()
    form = form_of(terms, data.factors, regression.blend)
    message = f"The runs ({design_of(data).phrase}) cannot carry a full quadratic. The model is: {form}."
    return (Finding("not-quadratic", message),)


def _fit_one(
    spec: PolynomialSpec,
    rows: Regression,
    terms: tuple[Term, ...],
    reserve: tuple[Term, ...],
    details: bool,
    block_count: int,
) -> Model | Failure:
    """Selects and fits the terms on one task's training rows."""
    regression, solution = solve_on_observations(rows, terms)
    if not solution.estimable:
        return Failure("aliased-terms", describe_aliases(regression, solution))
    tables: dict[str, Columns] = {}
    if regression.independent:  # selection rests on tests
        solution, tables = _select_terms(spec, regression, solution, reserve, details)
        terms += tuple(term for term in reserve if term in solution.terms)
    findings = _about_the_terms(spec, rows, terms) if details else ()
    predictor = _predictor(rows, regression, solution)
    block_effects = _block_effects(rows, solution, block_count)
    return Model(rows.scaling, predictor, block_effects, tables=tables, findings=findings)


def _select_terms(
    spec: PolynomialSpec, regression: Regression, solution: Solution, reserve: tuple[Term, ...], details: bool
) -> tuple[Solution, dict[str, Columns]]:
    """Chooses terms as the spec asks. Returns the final fit and, with `details`, the record of the choice."""
    factors = regression.data.factors
    steps: list[selection.Step] = []
    candidates = None
    sets_tried = 1
    if isinstance(spec, StepwiseSpec):
        candidates = terms_of(spec.order, factors, regression.blend)
        steps = selection.stepwise(regression, candidates, spec.enter, spec.stay)
    elif isinstance(spec, RsmSpec):
        if spec.order == "auto" and spec.terms_for(regression.data.response) is None:
            tests = list(selection.sequential(regression))
            sets_tried = max(sum(test.solution.estimable for test in tests), 1)
            candidates = terms_of(selection.suggested_order(tests), factors, regression.blend)
            solution = regression.solve(candidates)
        if reserve:
            steps = selection.clear_entries(regression, solution, reserve)
        if steps:
            solution = steps[-1].after
            candidates = solution.terms
            sets_tried = (len(reserve) + 1) ** len(steps)
        if spec.reduce != "none":
            candidates = solution.terms
            steps += selection.backward(regression, solution, spec.reduce, spec.stay)
    if steps:
        solution = steps[-1].after

    tables: dict[str, Columns] = {}
    if details and steps:
        tables["steps"] = _steps_table(regression, steps)
    if details and candidates is not None:
        p = selection.p_before_selection(regression, candidates, sets_tried)
        tables["selection"] = {"candidates": [len(set(candidates) - {INTERCEPT})], "orders": [sets_tried], "p": [p]}
    return solution, tables


def _predictor(rows: Regression, regression: Regression, solution: Solution) -> Polynomial:
    """The part of a fit that predicts for the average block."""
    term_columns = slice(solution.first_block_column)
    return Polynomial(
        terms=solution.terms,
        widths=rows.widths,
        coefficients=solution.coefficients[term_columns],
        root=solution.root[term_columns],
        mse=solution.mse if regression.independent else np.nan,
        df=solution.df,
        scatter=_scatter(rows, regression, solution),
    )


def _block_effects(rows: Regression, solution: Solution, block_count: int) -> Floats:
    """Each block's shift from the average block. The shifts add up to 0, and a block not seen has none."""
    shifts = solution.coefficients[solution.first_block_column :]
    effects = np.zeros(block_count)
    effects[np.unique(rows.data.blocks)] = [*shifts, -shifts.sum()]
    return effects


def _scatter(rows: Regression, regression: Regression, solution: Solution) -> float:
    """The variance of the rows' residuals about the residual of their group's mean."""
    if regression.observation is None:
        return 0.0
    residuals = rows.y - rows.matrix(solution.terms) @ solution.coefficients
    within_groups = residuals - solution.residuals[regression.observation]
    return float(np.mean(within_groups**2))


def _steps_table(regression: Regression, steps: list[selection.Step]) -> Columns:
    """The record of which terms entered and left."""
    total_ss = regression.solve([INTERCEPT]).sse or np.nan
    return {
        "step": np.arange(1, len(steps) + 1),
        "action": [step.action for step in steps],
        "term": [term_name(step.term, regression.names) for step in steps],
        "p": [step.p for step in steps],
        "r2": [1 - step.after.sse / total_ss for step in steps],
        "aicc": [selection.finite_aicc(step.after) for step in steps],
    }
