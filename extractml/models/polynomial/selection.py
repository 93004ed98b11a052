"""Chooses terms: the order from a sequential fit summary, backward reduction, and stepwise regression."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from extractml.config.models.polynomial import Order, Term
from extractml.experiment.terms import ORDERS, contains, terms_of
from extractml.findings import SIGNIFICANT
from extractml.models.polynomial.regression import Regression, Solution
from extractml.stats.significance import f_test

MOST_COLUMNS = 2000


@dataclass(frozen=True)
class Step:
    action: str  # enter or remove
    term: Term
    p: float
    after: Solution


@dataclass(frozen=True)
class SequentialTest:
    """What one order adds to the order below it."""

    order: Order
    solution: Solution
    ss: float
    df: int
    p: float


def column_count(regression: Regression, terms: Sequence[Term]) -> int:
    contrasts = [width - 1 if width else 1 for width in regression.widths]
    return sum(int(np.prod([contrasts[index] for index in term])) for term in terms)


def sequential(regression: Regression) -> Iterator[SequentialTest]:
    """The orders from linear up, as far as the first that is aliased."""
    below = regression.solve([()])
    for order in ORDERS:
        terms = terms_of(order, regression.data.factors, regression.blend)
        if column_count(regression, terms) > MOST_COLUMNS / 4 and order != "linear":
            return
        # Scheffé's quadratic has no squares, and goes by that name.
        renamed = order == "interactions" and terms == terms_of("quadratic", regression.data.factors, regression.blend)
        if terms == below.terms or (renamed and regression.blend):
            continue
        solution = regression.solve(terms)
        ss, df = below.sse - solution.sse, solution.rank - below.rank
        yield SequentialTest(order, solution, ss, df, _p(regression, ss, df, solution))
        if not solution.estimable:
            return
        below = solution


def suggested_order(rungs: Sequence[SequentialTest]) -> Order:
    significant = [rung.order for rung in rungs if rung.solution.estimable and rung.p < SIGNIFICANT]
    return significant[-1] if significant else "linear"


def aicc(solution: Solution) -> float:
    """With the error variance counted as a parameter."""
    n, k = len(solution.residuals), solution.rank + 1
    if n - k - 1 <= 0:
        return np.inf
    return n * (np.log(2 * np.pi * max(solution.sse, 1e-300) / n) + 1) + 2 * k * n / (n - k - 1)


def finite_aicc(solution: Solution) -> float:
    return aicc(solution) if solution.sse and np.isfinite(aicc(solution)) else np.nan


def backward(regression: Regression, solution: Solution, criterion: str, stay: float) -> list[Step]:
    steps: list[Step] = []
    while weakest := _removable(regression, solution):
        if criterion == "aicc":
            options = [Step("remove", term, p, _without(regression, solution, term)) for p, term in weakest]
            step = min(options, key=lambda option: (aicc(option.after), option.after.sse))
            if aicc(step.after) > aicc(solution):
                break
        elif weakest[0][0] > stay:
            step = Step("remove", weakest[0][1], weakest[0][0], _without(regression, solution, weakest[0][1]))
        else:
            break
        steps.append(step)
        solution = step.after
    return steps


def stepwise(regression: Regression, candidates: Sequence[Term], enter: float, stay: float) -> list[Step]:
    """After each entry, tries every removal. Stops when nothing enters, or a set of terms comes round again."""
    steps: list[Step] = []
    solution = regression.solve(regression.base)
    visited: set[frozenset[Term]] = set()
    while frozenset(solution.terms) not in visited:
        visited.add(frozenset(solution.terms))
        waiting = [term for term in candidates if term not in solution.terms]
        options = []
        for term in waiting:
            if any(contains(term, part) for part in waiting):
                continue
            wider = regression.solve([known for known in candidates if known == term or known in solution.terms])
            p = _p(regression, solution.sse - wider.sse, wider.rank - solution.rank, wider)
            if wider.estimable and p < enter:
                options.append(Step("enter", term, p, wider))
        if not options:
            break
        steps.append(min(options, key=lambda option: (option.p, option.after.mse)))
        steps += backward(regression, steps[-1].after, "p-value", stay)
        solution = steps[-1].after
    return steps


def _without(regression: Regression, solution: Solution, term: Term) -> Solution:
    return regression.solve([known for known in solution.terms if known != term])


def _removable(regression: Regression, solution: Solution) -> list[tuple[float, Term]]:
    """The terms that hierarchy lets go, with their p-values, weakest first."""
    tested = [
        (_p(regression, solution.partial_ss(term), solution.width(term), solution), term)
        for term in solution.terms
        if term not in regression.base and solution.width(term)
        if not any(contains(other, term) for other in solution.terms)
    ]
    return sorted(tested, key=lambda pair: -pair[0])


def _p(regression: Regression, ss: float, df: int, within: Solution) -> float:
    """In an exact fit there is no error to test against, and a term either matters or is zero."""
    if within.sse == 0 and within.df > 0:
        return float(ss <= 1e-20 * (regression.y @ regression.y))
    return f_test(ss, df, within.sse, within.df)[1]
