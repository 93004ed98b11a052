"""Chooses terms: the order from a sequential fit summary, backward reduction, and stepwise regression."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from extractml.config.models.polynomial import Order, Term
from extractml.experiment.supported_terms import MOST_COLUMNS
from extractml.experiment.terms import ORDERS, contains, pair_count, terms_of
from extractml.findings import SIGNIFICANT
from extractml.models.polynomial.regression import INTERCEPT, Regression, Solution
from extractml.stats.significance import f_test

# The fit summary tries orders that nobody asked for, so it stops sooner.
_MOST_SUMMARY_COLUMNS = MOST_COLUMNS // 4
# A fit holds a few copies of its model matrix, each of 160 MB at this limit.
MOST_NUMBERS = 20_000_000
# A sum of squares below this share of Σy² is rounding.
_NEGLIGIBLE_SS = 1e-20


@dataclass(frozen=True)
class Step:
    """A term that entered or left, and the fit after it did."""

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
    f: float
    p: float


def column_count(regression: Regression, terms: Sequence[Term]) -> int:
    """Counts the terms' columns without building them."""
    factor_df = [width - 1 if width else 1 for width in regression.widths]
    return sum(math.prod(factor_df[index] for index in term) for term in terms)


def is_too_large(regression: Regression, terms: Sequence[Term], most_columns: int = MOST_COLUMNS) -> bool:
    """Whether the terms' model matrix has too many columns, or too many numbers in all."""
    count = column_count(regression, terms)
    return count > most_columns or count * len(regression.data.y) > MOST_NUMBERS


def sequential(regression: Regression) -> Iterator[SequentialTest]:
    """Tests the orders from linear up, as far as the first that is aliased."""
    factors = regression.data.factors
    below = regression.solve([INTERCEPT])
    for order in ORDERS:
        if order != "linear" and pair_count(factors) > _MOST_SUMMARY_COLUMNS:
            return
        terms = terms_of(order, factors, regression.blend)
        if order != "linear" and is_too_large(regression, terms, _MOST_SUMMARY_COLUMNS):
            return
        if terms == below.terms:
            continue
        # Scheffé's quadratic has no squares, and goes by that name.
        if regression.blend and order == "interactions" and terms == terms_of("quadratic", factors, regression.blend):
            continue
        solution = regression.solve(terms)
        ss = below.sse - solution.sse
        df = solution.rank - below.rank
        f, _ = regression.test_added(below, solution, solution)
        yield SequentialTest(order, solution, ss, df, f, _p_added(regression, below, solution))
        if not solution.estimable:
            return
        below = solution


def suggested_order(tests: Sequence[SequentialTest]) -> Order:
    """The highest order that adds significantly and is not aliased, or else linear."""
    for test in reversed(tests):
        if test.solution.estimable and test.p < SIGNIFICANT:
            return test.order
    return "linear"


def p_before_selection(regression: Regression, candidates: Sequence[Term], choices: int) -> float:
    """Tests whether any term matters, in a way that no choice among them can flatter.

    Args:
        regression: The observations.
        candidates: All the terms that were on offer. They are tested together.
        choices: The number of such sets from which the responses picked this one, for Bonferroni's correction.
    """
    if is_too_large(regression, candidates):
        return np.nan
    p = _p_added(regression, regression.solve([INTERCEPT]), regression.solve(candidates))
    return float(np.minimum(p * choices, 1))


def aicc(solution: Solution) -> float:
    """Akaike's corrected criterion, n·(ln(2π·SSE/n) + 1) + 2kn/(n − k − 1), where k also counts the error variance."""
    return _aicc(solution.sse, solution.rank, len(solution.residuals))


def _aicc(sse: float, rank: int, n: int) -> float:
    k = rank + 1
    if n - k - 1 <= 0:
        return np.inf
    sse = max(sse, 1e-300)  # an exact fit must have a logarithm
    return n * (np.log(2 * np.pi * sse / n) + 1) + 2 * k * n / (n - k - 1)


def finite_aicc(solution: Solution) -> float:
    """The AICc for a table: NaN for an exact fit, or where observations are too few."""
    criterion = aicc(solution)
    if solution.sse and np.isfinite(criterion):
        return criterion
    return np.nan


def backward(regression: Regression, solution: Solution, criterion: str, stay: float) -> list[Step]:
    """Removes terms one at a time, keeping hierarchy.

    Args:
        regression: The observations.
        solution: The fit to start from.
        criterion: `aicc` or `p-value`.
        stay: With `p-value`, a term leaves above this.

    Returns:
        The removals, in order.
    """
    steps: list[Step] = []
    while True:
        if criterion == "aicc":
            step = _removal_by_aicc(regression, solution)
        else:
            step = _removal_by_p_value(regression, solution, stay)
        if step is None:
            return steps
        steps.append(step)
        solution = step.after


def stepwise(regression: Regression, candidates: Sequence[Term], enter: float, stay: float) -> list[Step]:
    """Enters terms one at a time, and after each entry tries every removal.

    It stops when nothing enters, or when a set of terms comes round again.

    Args:
        regression: The observations.
        candidates: The terms that may enter.
        enter: A term enters below this p-value.
        stay: A term leaves above this p-value.

    Returns:
        The entries and removals, in order.
    """
    steps: list[Step] = []
    solution = regression.solve(regression.base)
    visited: set[frozenset[Term]] = set()
    while frozenset(solution.terms) not in visited:
        visited.add(frozenset(solution.terms))
        entry = _best_entry(regression, solution, candidates, enter)
        if entry is None:
            break
        steps.append(entry)
        steps += backward(regression, entry.after, "p-value", stay)
        solution = steps[-1].after
    return steps


def clear_entries(regression: Regression, solution: Solution, reserve: Sequence[Term]) -> list[Step]:
    """Enters those terms of the `reserve` that are significant even by Bonferroni's limit, the strongest first."""
    candidates = [*solution.terms, *reserve]
    steps: list[Step] = []
    while True:
        entry = _best_entry(regression, solution, candidates, SIGNIFICANT / len(reserve))
        if entry is None:
            return steps
        steps.append(entry)
        solution = entry.after


def _best_entry(regression: Regression, solution: Solution, candidates: Sequence[Term], enter: float) -> Step | None:
    """The entry with the lowest p-value, among the terms whose parts are already in."""
    waiting = [term for term in candidates if term not in solution.terms]
    entries = []
    for term in waiting:
        if any(contains(term, part) for part in waiting):
            continue
        wider = regression.solve([known for known in candidates if known == term or known in solution.terms])
        p = _p_added(regression, solution, wider)
        if wider.estimable and p < enter:
            entries.append(Step("enter", term, p, wider))
    return min(entries, key=lambda entry: (entry.p, entry.after.mse), default=None)


def _removal_by_aicc(regression: Regression, solution: Solution) -> Step | None:
    """The removal that gives the lowest AICc, unless even that raises it."""
    p_values = {term: p for p, term in _removable(regression, solution)}
    if not p_values:
        return None

    def aicc_and_sse_without(term: Term) -> tuple[float, float]:
        sse = solution.sse + solution.partial_ss(term)
        return _aicc(sse, solution.rank - solution.width(term), len(solution.residuals)), sse

    term = min(p_values, key=aicc_and_sse_without)
    best = _removal(regression, solution, term, p_values[term])
    if aicc(best.after) > aicc(solution):
        return None
    return best


def _removal_by_p_value(regression: Regression, solution: Solution, stay: float) -> Step | None:
    """The removal of the weakest term, if its p-value is above `stay`."""
    removable = _removable(regression, solution)
    if not removable:
        return None
    p, term = removable[0]
    if p > stay:
        return _removal(regression, solution, term, p)
    return None


def _removal(regression: Regression, solution: Solution, term: Term, p: float) -> Step:
    return Step("remove", term, p, regression.without(solution, term))


def _removable(regression: Regression, solution: Solution) -> list[tuple[float, Term]]:
    """The terms that hierarchy lets go, with their p-values, weakest first."""
    tested = []
    for term in solution.terms:
        if term in regression.base or not solution.width(term):
            continue
        if any(contains(other, term) for other in solution.terms if len(other) > len(term)):
            continue
        if regression.is_split_plot:
            p = _p_added(regression, regression.without(solution, term), solution)
            if np.isnan(p):  # a term that cannot be tested stays
                continue
        else:
            p = _p_value(regression, solution.partial_ss(term), solution.width(term), solution)
        tested.append((p, term))
    return sorted(tested, key=lambda pair: -pair[0])


def _p_added(regression: Regression, narrower: Solution, wider: Solution) -> float:
    """Tests what one fit adds to another."""
    if regression.is_split_plot:
        _, p = regression.test_added(narrower, wider, wider)
        return p
    return _p_value(regression, narrower.sse - wider.sse, wider.rank - narrower.rank, wider)


def _p_value(regression: Regression, ss: float, df: int, within: Solution) -> float:
    """Tests a sum of squares against the residual of the fit that it lies within."""
    if within.sse == 0 and within.df > 0:
        # An exact fit has no error to test against: a term either matters (0) or is zero (1).
        return float(ss <= _NEGLIGIBLE_SS * (regression.y @ regression.y))
    _, p = f_test(ss, df, within.sse, within.df)
    return p
