"""A polynomial's coefficients and equations, in coded and in actual units."""

import math
from collections import defaultdict
from collections.abc import Iterator
from itertools import product

import numpy as np
from scipy.special import stdtr, stdtrit

from extractml.arrays import Columns, Floats
from extractml.config.models.polynomial import Term
from extractml.experiment.terms import term_name
from extractml.models.polynomial.regression import Regression, Solution

# A term at one level of each of its categorical factors, as (factor, level) pairs.
Entry = tuple[Term, tuple[tuple[int, int], ...]]
# Each entry's coefficient as a combination of the fitted ones, which also gives its standard error.
Combinations = dict[Entry, Floats]

# Coded coefficients are all on the response's scale, so few digits do.
_CODED_DIGITS = 5
# In actual units large terms cancel. Digits are added until rounding costs less than this share of the response.
_ALLOWED_ERROR = 1e-7
_FEWEST_ACTUAL_DIGITS = 6
_EXACT_DIGITS = 17
# A coefficient below this share of the largest is rounding, and is left out of an equation.
_ROUNDING = 1e-12


def coefficient_table(regression: Regression, solution: Solution) -> Columns:
    """Lists the coefficients in coded and actual units, with their errors and tests.

    Every level has its row, so a categorical factor's coefficients add up to 0.
    """
    coded = _coded(regression, solution)
    actual = _actual(regression, coded)
    entries = list(coded | actual)
    values, se, df = _estimates(regression, solution, coded, entries)
    actual_values, actual_se, actual_df = _estimates(regression, solution, actual, entries)
    margin = stdtrit(df, 0.975) * se
    return {
        "term": [_name(regression, entry) for entry in entries],
        "coded": values,
        "se": se,
        "low": values - margin,
        "high": values + margin,
        "vif": _variance_inflation(regression, solution, coded, entries),
        "actual": actual_values,
        "actual_se": actual_se,
        "actual_p": 2 * stdtr(actual_df, -np.abs(actual_values / actual_se)),
        "t": values / se,
        "p": 2 * stdtr(df, -np.abs(values / se)),
    }


def equations(regression: Regression, solution: Solution, left: str) -> Columns:
    """Writes the equation in coded and in actual units, with `left` as its left-hand side."""
    coded = _coded(regression, solution)
    actual = _actual(regression, coded)
    in_coded = _equation(regression, solution, left, coded, _CODED_DIGITS)
    in_actual = _equation(regression, solution, left, actual, _digits_needed(regression, solution, actual))
    return {"units": ["coded", "actual"], "equation": [in_coded, in_actual]}


def _estimates(
    regression: Regression, solution: Solution, combinations: Combinations, entries: list[Entry]
) -> tuple[Floats, Floats, Floats]:
    """Each entry's value w′b, standard error √(MSE·w′(X′X)⁻¹w) and degrees of freedom; NaN if these units lack it."""
    missing = np.full(len(solution.coefficients), np.nan)
    weights = np.array([combinations.get(entry, missing) for entry in entries])
    values = weights @ solution.coefficients
    directions = weights @ solution.root
    sizes = np.square(directions).sum(axis=1)
    mse = np.full(len(entries), solution.mse if regression.independent else np.nan)
    df = np.full(len(entries), float(solution.df))
    if regression.is_split_plot:
        strata = regression.strata(solution)
        for index in np.flatnonzero(sizes > 0):
            exposure = strata.exposure(solution.basis @ directions[index, :, None]) / sizes[index]
            mse[index], df[index] = strata.error(exposure)
    se = np.sqrt(np.where(mse > 0, mse, np.nan) * sizes)
    return values, se, df


def _variance_inflation(
    regression: Regression, solution: Solution, coded: Combinations, entries: list[Entry]
) -> list[float]:
    """The VIF, (X′X)⁻¹ⱼⱼ·Σ(xⱼ − x̄ⱼ)², of each entry that has a column of its own; NaN for the others."""
    by_column = np.square(solution.root).sum(axis=1) * solution.matrix.var(axis=0) * len(solution.matrix)
    by_entry = {}
    for entry, weights in coded.items():
        term, _ = entry
        has_own_column = weights.min() == 0 < weights.max()
        if has_own_column and term not in regression.base:
            by_entry[entry] = by_column[weights.argmax()]
    return [by_entry.get(entry, np.nan) for entry in entries]


def _digits_needed(regression: Regression, solution: Solution, actual: Combinations) -> int:
    """The significant digits with which the equation in actual units predicts as the model does."""
    values = np.array(list(actual.values())) @ solution.coefficients
    largest = np.abs(regression.data.x).max(axis=0)
    term_sizes = [math.prod(largest[index] for index in term if not regression.widths[index]) for term, _ in actual]
    allowed = _ALLOWED_ERROR * np.abs(regression.y).max()
    for digits in range(_FEWEST_ACTUAL_DIGITS, _EXACT_DIGITS):
        rounded = [float(f"{value:.{digits}g}") for value in values]
        if np.abs(values - rounded) @ term_sizes <= allowed:
            return digits
    return _EXACT_DIGITS


def _equation(regression: Regression, solution: Solution, left: str, entries: Combinations, digits: int) -> str:
    """Writes one equation, as in `yield = 3.2 - 0.5*time`."""
    right = ""
    noise = _ROUNDING * np.abs(solution.coefficients).max()
    for entry, weights in entries.items():
        term, _ = entry
        value = weights @ solution.coefficients
        if abs(value) > noise * np.abs(weights).sum():
            if right:
                right += " - " if value < 0 else " + "
            elif value < 0:
                right = "-"
            right += f"{abs(value):.{digits}g}"
            if term:
                right += "*" + _name(regression, entry, join="*")
    return f"{left} = {right or 0}"


def _name(regression: Regression, entry: Entry, join: str = ":") -> str:
    """Writes an entry with its levels, as in `time:solvent[water]`."""
    term, levels = entry
    names = list(regression.names)
    for index, level in levels:
        factor = regression.data.factors[index]
        names[index] = f"{factor.name}[{factor.levels[level]}]"
    return term_name(term, names, join)


def _coded(regression: Regression, solution: Solution) -> Combinations:
    """The entries in coded units. A factor's last level has no column: it is minus the sum of the others."""
    entries: Combinations = {}
    for term, span in solution.spans.items():
        contrasts: Floats = np.ones((1, 1))
        levels_by_factor = []
        for index in term:
            if regression.widths[index]:
                df = regression.widths[index] - 1
                contrasts = np.kron(contrasts, np.vstack([np.eye(df), -np.ones(df)]))
                levels_by_factor.append([(index, level) for level in regression.scaling.seen[index].tolist()])
        for levels, contrast in zip(product(*levels_by_factor), contrasts, strict=True):
            if contrast.any():
                weights = np.zeros(len(solution.coefficients))
                weights[span] = contrast
                entries[term, levels] = weights
    return entries


def _actual(regression: Regression, coded: Combinations) -> Combinations:
    """The entries in actual units: first those that the coded form has too, and then any new ones."""
    blend = regression.blend
    entries: Combinations = defaultdict(lambda: np.zeros(1))
    for (term, levels), weights in coded.items():
        for part, multiplier in _multiplied_out(regression, term):
            if not multiplier:
                continue
            if blend and not set(part) & set(blend) and (part, levels) not in coded:
                # Scheffé's form has no such term: spread it over the components, which add up to a constant.
                total = regression.scaling.scale[blend[0]] + regression.scaling.offset[list(blend)].sum()
                for component in blend:
                    entry = (tuple(sorted((*part, component))), levels)
                    entries[entry] = entries[entry] + weights * multiplier / total
            else:
                entries[part, levels] = entries[part, levels] + weights * multiplier
    return {entry: entries[entry] for entry in coded | entries}


def _multiplied_out(regression: Regression, term: Term) -> Iterator[tuple[Term, float]]:
    """Expands a product of coded factors, (x − offset) / scale, into terms in x with their multipliers."""
    summands_by_factor: list[list[tuple[Term, float]]] = []
    for index in term:
        if regression.widths[index]:
            summands_by_factor.append([((index,), 1.0)])
        else:
            offset = regression.scaling.offset[index]
            scale = regression.scaling.scale[index]
            summands_by_factor.append([((index,), 1 / scale), ((), -offset / scale)])
    for summands in product(*summands_by_factor):
        part: Term = ()
        multiplier = 1.0
        for factors, number in summands:
            part += factors
            multiplier *= number
        yield part, multiplier
