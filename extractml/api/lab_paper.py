"""A lab command's result as a part of a paper, and as a Word file of its own."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from extractml.config.figures import FiguresSpec
from extractml.config.include import CalibrateSpec, KineticsSpec, LabStepSpec, SingleFactorSpec
from extractml.reporting.included.calibration import calibration_step
from extractml.reporting.included.drawing import LabPlot
from extractml.reporting.included.kinetics import kinetics_step
from extractml.reporting.included.potency import potency_step
from extractml.reporting.included.step import IncludedStep
from extractml.reporting.included.trials import trials_step
from extractml.reporting.prose.references import with_numbers
from extractml.typeset.blocks import Block, Figure, Heading, NumberSheet, Paragraph, Table
from extractml.typeset.frames import columns_of
from extractml.typeset.word import Picture, word_file

# What a command's own Word file has beyond a paper's needs, by the result's attribute.
_FURTHER_TABLES = {
    "anova": "Analysis of variance of each trial.",
    "standards": "The standards, read back from the line.",
    "parameters": "The parameters with their 95% confidence limits.",
}
_SPECS: dict[str, type[LabStepSpec]] = {
    "single-factor": SingleFactorSpec,
    "calibrate": CalibrateSpec,
    "kinetics": KineticsSpec,
}


def written_up(result: Any, spec: LabStepSpec, key: str) -> IncludedStep:
    """Gives a result its methods, text, table and figure.

    Args:
        result: What the command that the spec names returned.
        spec: The options that the command was given.
        key: Tells its tables and figures from those of other steps, and names its figure's file.
    """
    plot = LabPlot(result.figure)
    if isinstance(spec, SingleFactorSpec):
        step = trials_step(result.comparisons, spec, key, plot)
    elif isinstance(spec, CalibrateSpec):
        step = calibration_step(
            (result.curve, result.checks, result.samples), result.readings, result.methods, key, plot
        )
    elif isinstance(spec, KineticsSpec):
        step = kinetics_step(result.courses, result.table, result.methods, key, plot)
    else:
        step = potency_step(result.potencies, result.manuscript, result.methods, key, plot)
    sheets = [NumberSheet(f"{key} {title}", table) for title, table in result.tables.items()]
    return replace(step, heading=spec.title or step.heading, results=(*step.results, *sheets))


def lab_word_file(result: Any, command: str, arguments: Mapping[str, Any]) -> bytes:
    """Makes a Word file of what a command gave for these arguments: its methods, its results and any references."""
    spec_type = _SPECS.get(command, LabStepSpec)
    # The command has checked its arguments already.
    spec = spec_type.model_construct(**{key: value for key, value in arguments.items() if value is not None})
    step = written_up(result, spec, command)
    methods, references = with_numbers([Paragraph(step.methods)])
    blocks: list[Block] = [Heading("Methods", 1), *methods, Heading("Results", 1), *step.results]
    for name, caption in _FURTHER_TABLES.items():
        if hasattr(result, name):
            blocks.append(Table(name, caption, columns_of(getattr(result, name))))
    blocks += [Heading("References", 1), *references]
    pictures = {}
    for block in blocks:
        if isinstance(block, Figure):
            image = block.plot.rendered(FiguresSpec(), ["png"])
            pictures[block.name] = Picture(image.files["png"], image.inches)
    return word_file(blocks, step.heading, pictures=pictures)
