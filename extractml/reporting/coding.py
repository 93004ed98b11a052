"""How the report's equations and tables code each factor."""

from dataclasses import dataclass

import numpy as np

from extractml.arrays import Floats
from extractml.experiment.data import Factor
from extractml.experiment.design_structure import blend_columns, coding
from extractml.reporting.inputs import ReportInputs
from extractml.typeset.numbers import as_typed

SAME_CODE = 0.03  # levels are rounded to what can be set, which moves their codes by up to this share


@dataclass(frozen=True)
class CodedFactor:
    """A factor with its column of the table, and the actual values at its two codes."""

    factor: Factor
    values: Floats
    low: float  # coded −1, or 0 for a component of a blend
    high: float  # coded +1
    is_component: bool

    @property
    def levels(self) -> Floats:
        return np.unique(self.values)

    @property
    def is_planned_number(self) -> bool:
        """Whether it is a number that was set freely, so that it has coded levels around 0."""
        factor = self.factor
        return not (factor.categorical or factor.covariate or self.is_component) and self.low != self.high

    def coded(self, values: Floats) -> Floats:
        """Codes actual values, on the factor's own scale."""
        low, high = self.factor.to_scale([self.low, self.high])
        return 2 * (self.factor.to_scale(values) - low) / (high - low) - 1

    def nominal(self, values: Floats) -> Floats:
        """Codes actual values, and gives a level that was only rounded the whole code that it was planned at."""
        codes = self.coded(values)
        return np.where(np.abs(codes - codes.round()) <= SAME_CODE, codes.round(), codes)

    def level(self, value: float) -> str:
        """Writes one of its levels."""
        if self.factor.categorical:
            return self.factor.levels[int(value)]
        return str(as_typed(value))


def coded_factors(inputs: ReportInputs) -> list[CodedFactor]:
    """Gives each factor the coding of the printed equations, or the design's own if there are none."""
    dataset = inputs.run.dataset
    names = [factor.name for factor in dataset.factors]
    ends = dict(zip(names, zip(*coding(dataset.factors, dataset.x), strict=True), strict=True))
    if inputs.polynomials:
        stored = inputs.run.rows_of("coding", *next(iter(inputs.polynomials.items())))
        ends |= {row["factor"]: (row["low"], row["high"]) for row in stored.to_dict("records")}
    blend = blend_columns(dataset.factors, dataset.x)
    coded = []
    for column, factor in enumerate(dataset.factors):
        low, high = ends[factor.name]
        coded.append(CodedFactor(factor, dataset.x[:, column], low, high, column in blend))
    return coded
