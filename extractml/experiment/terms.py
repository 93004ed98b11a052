"""The terms of a polynomial, and their columns."""

import math
from collections import Counter
from collections.abc import Collection, Sequence
from itertools import combinations, combinations_with_replacement

import numpy as np

from extractml.arrays import Floats
from extractml.config.models.polynomial import Order, Term
from extractml.experiment.data import Factor

ORDERS: tuple[Order, ...] = ("linear", "interactions", "quadratic", "cubic")


def terms_of(order: Order, factors: Sequence[Factor], blend: Collection[int] = ()) -> tuple[Term, ...]:
    """Every term up to an order, led by the intercept `()`.

    The components of a `blend` get Scheffé's terms: no intercept and no powers. From the second order on, their
    products with another factor take the place of that factor's main effect. A covariate has its main effect alone.
    """
    unpowered = set(blend)
    unpowered.update(index for index, factor in enumerate(factors) if factor.categorical)
    terms = [term for term in _full_polynomial(order, len(factors)) if not _has_power_of(term, unpowered)]
    terms = [term for term in terms if len(term) < 2 or not any(factors[index].covariate for index in term)]
    if len(blend):
        return _scheffe_terms(terms, blend)
    return tuple(terms)


def pair_count(factors: Sequence[Factor]) -> int:
    """Counts the two-factor interactions without listing them, as a wide table has millions."""
    return math.comb(sum(not factor.covariate for factor in factors), 2)


def has_order(terms: Collection[Term], order: Order, factors: Sequence[Factor], blend: Collection[int] = ()) -> bool:
    """Whether some terms include every term up to an order."""
    if order != "linear" and len(terms) < pair_count(factors):
        return False
    return set(terms_of(order, factors, blend)) <= set(terms)


def _full_polynomial(order: Order, factor_count: int) -> list[Term]:
    """Every term up to an order, as if all factors were numeric and free."""
    factors = range(factor_count)
    terms: list[Term] = [(), *combinations(factors, 1)]
    if order != "linear":
        terms += combinations(factors, 2)
    if order in ("quadratic", "cubic"):
        terms += [(index, index) for index in factors]
    if order == "cubic":
        # a:b:c comes first, then a^2:b, then a^3.
        terms += sorted(combinations_with_replacement(factors, 3), key=lambda term: -len(set(term)))
    return terms


def _has_power_of(term: Term, factors: set[int]) -> bool:
    return any(term.count(index) > 1 for index in factors.intersection(term))


def _scheffe_terms(terms: list[Term], blend: Collection[int]) -> tuple[Term, ...]:
    """Drops each term that is the sum of its products with the components, which add up to one."""
    present = set(terms)
    kept = []
    for term in terms:
        has_component = bool(set(term) & set(blend))
        times_component = tuple(sorted((*term, min(blend))))
        if has_component or times_component not in present:
            kept.append(term)
    return tuple(kept)


def term_name(term: Term, names: Sequence[str], join: str = ":") -> str:
    """Writes a term with the factors' names, as in `time^2:ethanol`."""
    parts = []
    for index, power in Counter(term).items():
        if power > 1:
            parts.append(f"{names[index]}^{power}")
        else:
            parts.append(names[index])
    return join.join(parts) or "intercept"


def form_of(terms: Collection[Term], factors: Sequence[Factor], blend: Collection[int] = ()) -> str:
    """Names a set of terms for people, as in `quadratic` or `main effects + 2 squares`."""
    squares = sum(map(is_square, terms))
    has_curves = squares > 0 or len(blend) > 0
    highest_degree = max(map(len, terms), default=0)
    for order in ORDERS[: highest_degree + 1]:
        if set(terms) == set(terms_of(order, factors, blend)):
            if order != "interactions":
                return order
            return "quadratic" if has_curves else "two-factor interaction"
    products = sum(len(term) > 1 for term in terms) - squares
    parts = ["main effects"]
    for count, noun in ((products, "interaction"), (squares, "square")):
        if count:
            parts.append(f"{count} {noun}{'s' * (count > 1)}")
    return " + ".join(parts)


def is_square(term: Term) -> bool:
    return len(term) == 2 and term[0] == term[1]


def contains(term: Term, part: Term) -> bool:
    """Whether hierarchy keeps `part` for the sake of `term`."""
    return term != part and all(part.count(index) <= term.count(index) for index in part)


def term_columns(terms: Sequence[Term], inputs: Floats, widths: Sequence[int]) -> list[Floats]:
    """Each term's (n, df) columns, with sum contrasts for categorical factors.

    `inputs` has one coded column for a numeric factor (width 0), and a 0/1 column per level for a categorical one.
    """
    # Columns are kept as rows here, so that each product runs over adjacent memory.
    transposed = np.ascontiguousarray(inputs.T)
    known: dict[Term, Floats] = {(): np.ones((1, len(inputs)))}
    start = 0
    for index, width in enumerate(widths):
        stop = start + max(width, 1)
        own = transposed[start:stop]
        if width:
            own = own[:-1] - own[-1]  # each level against the last
        known[(index,)] = own
        start = stop

    # A product grows by one factor at a time, so a:b:c reuses a:b.
    for term in terms:
        for length in range(2, len(term) + 1):
            part = term[:length]
            if part not in known:
                left = known[part[:-1]]
                right = known[part[-1:]]
                known[part] = (left[:, None] * right).reshape(len(left) * len(right), len(inputs))
    return [known[term].T for term in terms]


def term_matrix(terms: Sequence[Term], inputs: Floats, widths: Sequence[int] | None = None) -> Floats:
    """The model matrix. Without `widths`, all factors are numeric."""
    if widths is None:
        widths = [0] * inputs.shape[1]
    columns = term_columns(terms, inputs, widths)
    return np.vstack([part.T for part in columns]).T
