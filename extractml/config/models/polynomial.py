"""Specs of the least-squares families."""

import re
from collections.abc import Collection, Mapping, Sequence
from typing import Literal, Self

from pydantic import Field, model_validator

from extractml.config.base import KeyFault, require
from extractml.config.dataset import FactorSpec
from extractml.config.models.base import FamilySpec
from extractml.errors import InputError, nearest

Order = Literal["linear", "interactions", "quadratic", "cubic"]
# A product of factors, by their sorted positions: (0, 0, 1) is a²·b, and () is the intercept.
Term = tuple[int, ...]

_POWER_AND_JOIN = re.compile(r"\s*(?:(?:\^|\*\*)\s*([1-6])|([²³]))?\s*(?:[:*×]\s*(?=\S)|$)")


def parse_term(text: str, names: Sequence[str]) -> Term:
    """Reads `a`, `a:b`, `a^2` or `a^2:b`. The names are matched whole, since they may hold such marks themselves."""
    term: list[int] = []
    rest = text.strip()
    while rest or not term:
        for name in sorted(names, key=len, reverse=True):
            if rest.startswith(name) and (after := _POWER_AND_JOIN.match(rest, len(name))):
                term += [names.index(name)] * int(after[1] or {"²": 2, "³": 3, None: 1}[after[2]])
                rest = rest[after.end() :]
                break
        else:
            word = re.split(r"[:*^]", rest)[0].strip()
            raise InputError(f"cannot read the term '{text}'; write a, a:b or a^2 with factors. {nearest(word, names)}")
    return tuple(sorted(term))


class LinearSpec(FamilySpec):
    """Multiple linear regression."""

    family: Literal["linear"]


class StepwiseSpec(FamilySpec):
    family: Literal["stepwise"]
    order: Order = "linear"
    """The terms that may enter."""
    enter: float = Field(0.05, gt=0, le=1)
    """A term enters below this p-value."""
    stay: float = Field(0.05, gt=0, le=1)
    """A term leaves above this p-value."""


class RsmSpec(FamilySpec):
    """A response surface. Factors that add up to a constant get Scheffé's mixture terms."""

    family: Literal["rsm"]
    order: Order | Literal["auto"] = "quadratic"
    """`auto` takes the highest order that adds significantly and is not aliased."""
    terms: tuple[str, ...] | dict[str, tuple[str, ...]] | None = None
    """Terms such as a, a:b and a^2 in place of `order`, for all responses or per response."""
    reduce: Literal["none", "p-value", "aicc"] = "none"
    """Backward elimination that keeps hierarchy."""
    stay: float = Field(0.05, gt=0, le=1)
    """With `reduce: p-value`, a term leaves above this p-value."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.stay != 0.05 and self.reduce != "p-value":
            raise ValueError("stay needs `reduce: p-value`")
        return self

    def terms_for(self, response: str) -> tuple[str, ...] | None:
        return self.terms.get(response) if isinstance(self.terms, dict) else self.terms

    def check_terms(self, factors: Mapping[str, FactorSpec], responses: Collection[str], *path: str) -> None:
        names = list(factors)
        for response in self.terms if isinstance(self.terms, dict) else responses:
            require(response, responses, "response", *path, response)
            for text in self.terms_for(response) or ():
                try:
                    term = parse_term(text, names)
                except InputError as error:
                    raise KeyFault(str(error), *path) from None
                if any(term.count(index) > 1 and factors[names[index]].type == "categorical" for index in term):
                    raise KeyFault(f"'{text}' raises a categorical factor to a power", *path)


PolynomialSpec = LinearSpec | StepwiseSpec | RsmSpec
