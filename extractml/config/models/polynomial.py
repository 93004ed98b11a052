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

# What follows a name in a term: perhaps a power (^2, **2 or ²), and then a joining mark or the end.
_POWER_AND_JOIN = re.compile(r"\s*(?:(?:\^|\*\*)\s*([1-6])|([²³]))?\s*(?:[:*×]\s*(?=\S)|$)")
_SUPERSCRIPTS = {"²": 2, "³": 3}


def parse_term(text: str, names: Sequence[str]) -> Term:
    """Reads a term such as `a`, `a:b`, `a^2` or `a^2:b`, given the factors' names."""
    term: list[int] = []
    rest = text.strip()
    while rest or not term:
        leading = _leading_factor(rest, names)
        if leading is None:
            word = re.split(r"[:*^]", rest)[0].strip()
            raise InputError(f"cannot read the term '{text}'; write a, a:b or a^2 with factors. {nearest(word, names)}")
        name, power, rest = leading
        term += [names.index(name)] * power
    return tuple(sorted(term))


def _leading_factor(text: str, names: Sequence[str]) -> tuple[str, int, str] | None:
    """Splits text into the factor that it begins with, that factor's power, and the rest."""
    # Names are matched whole and longest first, since they may hold marks such as `:` themselves.
    for name in sorted(names, key=len, reverse=True):
        if not text.startswith(name):
            continue
        match = _POWER_AND_JOIN.match(text, len(name))
        if match:
            digit, superscript = match.groups()
            power = int(digit or _SUPERSCRIPTS.get(superscript, 1))
            return name, power, text[match.end() :]
    return None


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
    order: Order | Literal["supported", "auto"] = "supported"
    """`supported` is the quadratic, or as much of it as the settings can carry. `auto` takes the highest order that
    adds significantly and is not aliased."""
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
        """The terms that are listed for a response, or None where `order` decides."""
        if isinstance(self.terms, dict):
            return self.terms.get(response)
        return self.terms

    def without_factor(self, name: str, names: Sequence[str], response: str) -> Self:
        """The spec for one response, less the listed terms that hold the factor `name`, which is one of `names`."""
        listed = self.terms_for(response)
        if listed is None:
            return self
        kept = tuple(text for text in listed if names.index(name) not in parse_term(text, names))
        return self.model_copy(update={"terms": kept})

    def check_terms(self, factors: Mapping[str, FactorSpec], responses: Collection[str], *path: str) -> None:
        """Refuses listed terms that do not suit the study. `path` is the config key of the terms."""
        named_responses = self.terms if isinstance(self.terms, dict) else responses
        for response in named_responses:
            require(response, responses, "response", *path, response)
            for text in self.terms_for(response) or ():
                _check_term(text, factors, path)


def _check_term(text: str, factors: Mapping[str, FactorSpec], path: tuple[str, ...]) -> None:
    names = list(factors)
    try:
        term = parse_term(text, names)
    except InputError as error:
        raise KeyFault(str(error), *path) from None
    for index in term:
        if term.count(index) > 1 and factors[names[index]].type == "categorical":
            raise KeyFault(f"'{text}' raises a categorical factor to a power", *path)


PolynomialSpec = LinearSpec | StepwiseSpec | RsmSpec
