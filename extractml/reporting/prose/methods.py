"""The paper's methods and its references, written from what was really done."""

from collections.abc import Iterator

from extractml.reporting.inputs import ReportInputs
from extractml.reporting.prose.adaptive_methods import adaptive_methods
from extractml.reporting.prose.design_methods import design_methods
from extractml.reporting.prose.model_methods import model_methods
from extractml.reporting.prose.optimum_methods import optimum_methods
from extractml.reporting.prose.references import with_numbers
from extractml.reporting.prose.validation_methods import validation_methods
from extractml.reporting.sections.levels import levels
from extractml.typeset.blocks import Block, Heading, Paragraph


def methods(inputs: ReportInputs) -> list[Block]:
    """Writes the methods, with numbered citations."""
    return with_numbers(_parts(inputs))[0]


def references(inputs: ReportInputs) -> list[Paragraph]:
    """Lists the works that the methods cite."""
    return with_numbers(_parts(inputs))[1]


def _parts(inputs: ReportInputs) -> Iterator[Block]:
    yield from _lab_steps(inputs, follow_optimum=False)
    parts = {
        "Experimental design": _design,
        "Modelling": model_methods,
        "Validation of the models": validation_methods,
        "Optimization": optimum_methods,
    }
    for heading, part in parts.items():
        blocks = list(part(inputs))
        if blocks:
            yield Heading(heading)
            yield from blocks
    yield from _lab_steps(inputs, follow_optimum=True)
    yield from _software(inputs)


def _design(inputs: ReportInputs) -> Iterator[Block]:
    yield from design_methods(inputs)
    yield from adaptive_methods(inputs)
    yield from levels(inputs)


def _lab_steps(inputs: ReportInputs, follow_optimum: bool) -> Iterator[Block]:
    for step in inputs.included:
        if step.follows_optimum == follow_optimum:
            yield Heading(step.heading)
            yield Paragraph(step.methods)


def _software(inputs: ReportInputs) -> Iterator[Block]:
    run = inputs.run
    yield Heading("Software")
    version = run.versions["extractml"]
    yield Paragraph(f"All calculations were made with extractml {version} (random seed {run.config.seed}).")
