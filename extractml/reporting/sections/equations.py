"""The polynomials as equations, in coded and in actual units."""

import math
from collections.abc import Iterator

import numpy as np
import pandas as pd

from extractml.reporting.inputs import ReportInputs
from extractml.reporting.prose.wording import model_in_sentence
from extractml.reporting.wording import on_fitted_scale
from extractml.typeset.blocks import Block, Equation, Paragraph, Place
from extractml.typeset.numbers import MINUS, decimals_for, fixed, number
from extractml.typeset.spans import Rich, Text, joined, listed, rich, see

_MOST_PAPER_TERMS = 130  # of all the equations together; about a page
_MOST_TERMS = 70  # of one equation; a longer one is read more easily from its table
_MOST_DECIMALS = 5  # with more, powers of ten are easier to read
_ROUNDING = 1e-10  # a coefficient below this share of the largest is 0
# In actual units large terms cancel. Digits are added until rounding costs less than this share of the residual SD.
_ALLOWED_ERROR = 0.01
_DIGITS = range(4, 16)


def equations(inputs: ReportInputs, place: Place) -> Iterator[Block]:
    """Gives the main polynomials in coded factors and, in the supplement, in actual units."""
    tables = {}
    for response, label in inputs.polynomials.items():
        coefficients = inputs.run.rows_of("coefficients", response, label)
        if len(coefficients) <= _MOST_TERMS:
            tables[response] = coefficients
    if not tables:
        return
    if sum(map(len, tables.values())) > _MOST_PAPER_TERMS:
        place = Place.SUPPLEMENT
    models = listed(dict.fromkeys(model_in_sentence(inputs, inputs.polynomials[response]) for response in tables))
    subject = f"the fitted {models} equations are" if len(tables) > 1 else f"the fitted {models} equation is"
    coded = "pseudo-components" if inputs.components else "coded factors"
    yield Paragraph(f"In {coded}, {subject}", place)
    for response, table in tables.items():
        yield _equation(inputs, response, "equation", _coded_terms(inputs, table), place)
    yield Paragraph(_legend(inputs, list(tables), actual=False), place)
    if all(factor.only_coded or factor.categorical for factor in inputs.run.dataset.factors):
        return
    yield Paragraph(f"In actual units, {subject}", Place.SUPPLEMENT)
    for response, table in tables.items():
        yield _equation(inputs, response, "actual", _actual_terms(inputs, response, table), Place.SUPPLEMENT)
    yield Paragraph(_legend(inputs, list(tables), actual=True), Place.SUPPLEMENT)


def coded_texts(coefficients: pd.DataFrame, column: str = "coded") -> list[Text]:
    """Writes coded coefficients to four digits of the largest, or two of the least standard error."""
    least_error = coefficients["se"].min()
    decimals = decimals_for(coefficients["coded"].abs().max(), 4)
    if least_error > 0:
        decimals = int(np.clip(decimals_for(least_error, 2), decimals, decimals + 2))
    if decimals > _MOST_DECIMALS:
        return [number(value, 3) for value in coefficients[column]]
    return [fixed(value, decimals) for value in coefficients[column]]


def _coded_terms(inputs: ReportInputs, coefficients: pd.DataFrame) -> Iterator[tuple[float, Rich]]:
    """Each term's coefficient, with the term as written but for its sign."""
    sizes = coded_texts(coefficients.assign(size=coefficients["coded"].abs()), "size")
    noise = _ROUNDING * coefficients["coded"].abs().max()
    for term, value, size in zip(coefficients["term"], coefficients["coded"], sizes, strict=True):
        if not abs(value) > noise:
            continue
        if not str(size).strip("0."):
            size = number(abs(value), 1)
        yield value, rich(size, _factors_of(inputs, term, actual=False))


def _actual_terms(inputs: ReportInputs, response: str, coefficients: pd.DataFrame) -> Iterator[tuple[float, Rich]]:
    known = coefficients.dropna(subset="actual")
    values = known["actual"].to_numpy(float)
    reach = np.array([_largest_value(inputs, term) for term in known["term"]])
    largest = np.abs(values * reach).max(initial=0)
    statistics = inputs.run.rows_of("statistics", response, inputs.polynomials[response]).iloc[0]
    allowed = np.fmax(_ALLOWED_ERROR * statistics["sd"], _ROUNDING * largest)
    for digits in _DIGITS:
        rounded = [float(f"{value:.{digits}g}") for value in values]
        if np.abs(values - rounded) @ reach <= allowed:
            break
    for term, value, term_reach in zip(known["term"], values, reach, strict=True):
        if abs(value) * term_reach > _ROUNDING * largest:
            yield value, rich(number(abs(value), digits), _factors_of(inputs, term, actual=True))


def _largest_value(inputs: ReportInputs, term: str) -> float:
    """How large a term's product of factors can be among the rows, in actual units."""
    dataset = inputs.run.dataset
    sizes = []
    for factor, level, power in inputs.shown.term_parts(term):
        if not level:
            values = factor.to_scale(dataset.x[:, dataset.factors.index(factor)])
            sizes.append(float(np.abs(values).max()) ** power)
    return math.prod(sizes)


def _factors_of(inputs: ReportInputs, term: str, actual: bool) -> Text:
    if not inputs.shown.term_parts(term):  # the intercept
        return ""
    return inputs.shown.term(term, actual)


def _equation(
    inputs: ReportInputs, response: str, kind: str, terms: Iterator[tuple[float, Rich]], place: Place
) -> Equation:
    left = on_fitted_scale(inputs, response, inputs.polynomials[response], inputs.shown.symbol(response))
    pieces: list[Text] = []
    for value, term in terms:
        if pieces:
            pieces.append((f" {MINUS} " if value < 0 else " + ") + term)
        else:
            pieces.append(rich(left, " = ", MINUS * bool(value < 0), term))
    return Equation(f"{kind}-{response}", pieces or [left + " = 0"], place)


def _legend(inputs: ReportInputs, responses: list[str], actual: bool) -> Rich:
    """Says what the symbols of the equations stand for."""
    shown = inputs.shown
    factors = inputs.run.dataset.factors

    def defined(name: str) -> Rich:
        return rich(shown.symbol(name), " is ", shown.in_sentence(name), shown.bracketed_unit(name))

    clauses = [joined(", ", map(defined, responses))]
    numeric = [factor.name for factor in factors if not factor.categorical]
    if actual:
        clauses.append(joined(", ", map(defined, numeric)))
    elif numeric:
        verb = " are the coded values of " if len(numeric) > 1 else " is the coded value of "
        names = listed(map(shown.in_sentence, numeric))
        clauses.append(rich(listed(map(shown.symbol, numeric)), verb, names, see("levels")))
    for factor in factors:
        if factor.categorical:
            meaning = f"[level] is 1 if the {shown.in_sentence(factor.name)} is that level, and 0 otherwise"
            clauses.append(shown.symbol(factor.name) + meaning)
    return rich("where ", joined("; ", clauses), ".")
