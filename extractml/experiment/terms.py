"""The terms of a polynomial, and their columns."""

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
    products with another factor take the place of that factor's main effect.
    """
    every = range(len(factors))
    terms: list[Term] = [(), *combinations(every, 1)]
    if order != "linear":
        terms += combinations(every, 2)
    if order in ("quadratic", "cubic"):
        terms += [(index, index) for index in every]
    if order == "cubic":
        terms += sorted(combinations_with_replacement(every, 3), key=lambda term: -len(set(term)))
    unpowered = {*blend, *(index for index in every if factors[index].categorical)}
    terms = [term for term in terms if all(term.count(index) == 1 for index in unpowered.intersection(term))]
    if not len(blend):
        return tuple(terms)
    # Components add up to one, so a term is the sum of its products with them.
    present, first = set(terms), min(blend)
    return tuple(term for term in terms if set(term) & set(blend) or tuple(sorted((*term, first))) not in present)


def term_name(term: Term, names: Sequence[str], join: str = ":") -> str:
    parts = (names[index] + (f"^{power}" if power > 1 else "") for index, power in Counter(term).items())
    return join.join(parts) or "intercept"


def contains(term: Term, part: Term) -> bool:
    """Whether hierarchy keeps `part` for the sake of `term`."""
    return term != part and all(part.count(index) <= term.count(index) for index in part)


def term_columns(terms: Sequence[Term], inputs: Floats, widths: Sequence[int]) -> list[Floats]:
    """Each term's (n, df) columns, with sum contrasts for categorical factors.

    `inputs` has one coded column for a numeric factor (width 0), and a 0/1 column per level for a categorical one.
    """
    ends = np.cumsum([max(width, 1) for width in widths])
    across = np.ascontiguousarray(inputs.T)
    known: dict[Term, Floats] = {(): np.ones((1, len(inputs)))}
    for index, (width, end) in enumerate(zip(widths, ends, strict=True)):
        known[index,] = across[end - width : end - 1] - across[end - 1] if width else across[end - 1 : end]

    for term in terms:
        for part in (term[:length] for length in range(2, len(term) + 1) if term[:length] not in known):
            left, right = known[part[:-1]], known[part[-1:]]
            known[part] = (left[:, None] * right).reshape(len(left) * len(right), len(inputs))
    return [known[term].T for term in terms]


def term_matrix(terms: Sequence[Term], inputs: Floats, widths: Sequence[int] | None = None) -> Floats:
    """The model matrix. Without `widths`, all factors are numeric."""
    columns = term_columns(terms, inputs, [0] * inputs.shape[1] if widths is None else widths)
    return np.vstack([part.T for part in columns]).T
