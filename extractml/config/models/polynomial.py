"""Specs of the least-squares families."""

from typing import Literal

from extractml.config.models.base import FamilySpec


class LinearSpec(FamilySpec):
    family: Literal["linear"]


class StepwiseSpec(FamilySpec):
    family: Literal["stepwise"]


class RsmSpec(FamilySpec):
    family: Literal["rsm"]
    order: Literal["linear", "interactions", "quadratic", "cubic", "auto"] = "quadratic"


PolynomialSpec = LinearSpec | StepwiseSpec | RsmSpec
