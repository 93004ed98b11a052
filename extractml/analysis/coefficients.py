"""A polynomial's coefficients and equations, in coded and in actual units."""

import math
from collections import defaultdict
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


def coefficient_table(regression: Regression, solution: Solution) -> Columns:
    """Every level has its row, so a categorical factor's coefficients add up to 0."""
    coded = _coded(regression, solution)
    actual = _actual(regression, coded)
    entries = list(coded | actual)
    mse = (solution.mse or np.nan) if regression.independent else np.nan
    missing = np.full(len(solution.coefficients), np.nan)

    def estimates(combinations: Combinations) -> tuple[Floats, Floats, Floats]:
        weights = np.array([combinations.get(entry, missing) for entry in entries])
        values, se = weights @ solution.coefficients, np.sqrt(mse * np.square(weights @ solution.root).sum(axis=1))
        return values, se, 2 * stdtr(solution.df, -np.abs(values / se))

    values, se, p = estimates(coded)
    reach = stdtrit(solution.df, 0.975) * se
    inflation = np.square(solution.root).sum(axis=1) * solution.matrix.var(axis=0) * len(solution.matrix)
    fitted = {entry: weights.argmax() for entry, weights in coded.items() if weights.min() == 0 < weights.max()}
    vif = [
        inflation[fitted[entry]] if entry in fitted and entry[0] not in regression.base else np.nan for entry in entries
    ]
    return {
        "term": [_name(regression, entry) for entry in entries],
        **{"coded": values, "se": se, "low": values - reach, "high": values + reach, "vif": vif},
        **dict(zip(("actual", "actual_se", "actual_p"), estimates(actual), strict=True)),
        **{"t": values / se, "p": p},
    }


def equations(regression: Regression, solution: Solution, left: str) -> Columns:
    """The one in actual units has as many digits as it takes to predict as the model does."""
    coded = _coded(regression, solution)
    actual = _actual(regression, coded)
    values = np.array(list(actual.values())) @ solution.coefficients
    largest = np.abs(regression.data.x).max(axis=0)
    sizes = [math.prod(largest[index] for index in term if not regression.widths[index]) for term, _ in actual]
    allowed = 1e-7 * np.abs(regression.y).max()
    digits = next(
        (d for d in range(6, 17) if np.abs(values - [float(f"{value:.{d}g}") for value in values]) @ sizes <= allowed),
        17,
    )
    written = [_equation(regression, solution, left, *form) for form in ((coded, 5), (actual, digits))]
    return {"units": ["coded", "actual"], "equation": written}


def _equation(regression: Regression, solution: Solution, left: str, entries: Combinations, digits: int) -> str:
    text = ""
    noise = 1e-12 * np.abs(solution.coefficients).max()
    for entry, weights in entries.items():
        value = weights @ solution.coefficients
        if abs(value) > noise * np.abs(weights).sum():
            factors = f"*{_name(regression, entry, '*')}" if entry[0] else ""
            text += f" {'-' if value < 0 else '+'} {abs(value):.{digits}g}{factors}"
    return f"{left} = {text[1].strip('+') + text[3:] if text else 0}"


def _name(regression: Regression, entry: Entry, join: str = ":") -> str:
    factors, levels = regression.data.factors, dict(entry[1])
    names = [
        f"{factor.name}[{factor.levels[levels[index]]}]" if index in levels else factor.name
        for index, factor in enumerate(factors)
    ]
    return term_name(entry[0], names, join)


def _coded(regression: Regression, solution: Solution) -> Combinations:
    entries: Combinations = {}
    for term, span in solution.spans.items():
        categorical = [index for index in term if regression.widths[index]]
        contrasts: Floats = np.ones((1, 1))
        for index in categorical:
            count = regression.widths[index] - 1
            contrasts = np.kron(contrasts, np.vstack([np.eye(count), -np.ones(count)]))
        levels = product(
            *([(index, level) for level in regression.scaling.seen[index].tolist()] for index in categorical)
        )
        for at, contrast in zip(levels, contrasts, strict=True):
            if contrast.any():
                entries[term, at] = np.zeros(len(solution.coefficients))
                entries[term, at][span] = contrast
    return entries


def _actual(regression: Regression, coded: Combinations) -> Combinations:
    """Expands each product of (x - offset) / scale."""
    offset, scale, blend = regression.scaling.offset, regression.scaling.scale, regression.blend
    entries: Combinations = defaultdict(lambda: np.zeros(1))
    for (term, levels), weights in coded.items():
        choices = [
            [((index,), 1.0)]
            if regression.widths[index]
            else [((index,), 1 / scale[index]), ((), -offset[index] / scale[index])]
            for index in term
        ]
        for picked in product(*choices):
            part, factor = sum((kept for kept, _ in picked), ()), math.prod(number for _, number in picked)
            if factor and blend and not set(part) & set(blend) and (part, levels) not in coded:
                # Scheffé's form has no such term: spread it over the components, which add up to a constant.
                total = scale[blend[0]] + offset[list(blend)].sum()
                for component in blend:
                    entry = (tuple(sorted((*part, component))), levels)
                    entries[entry] = entries[entry] + weights * factor / total
            elif factor:
                entries[part, levels] = entries[part, levels] + weights * factor
    return {entry: entries[entry] for entry in coded | entries}
