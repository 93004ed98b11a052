"""The results of the lab steps that `report.include` names."""

from collections.abc import Iterator

from extractml.reporting.inputs import ReportInputs
from extractml.typeset.blocks import Block, Heading


def preliminary_steps(inputs: ReportInputs) -> Iterator[Block]:
    """Gives the steps that come before the design: calibration and single-factor trials."""
    return _steps(inputs, follow_optimum=False)


def later_steps(inputs: ReportInputs) -> Iterator[Block]:
    """Gives the steps that come after the optimum: a comparison of methods, kinetics and IC50."""
    return _steps(inputs, follow_optimum=True)


def _steps(inputs: ReportInputs, follow_optimum: bool) -> Iterator[Block]:
    for step in inputs.included:
        if step.follows_optimum == follow_optimum:
            yield Heading(step.heading)
            yield from step.results
