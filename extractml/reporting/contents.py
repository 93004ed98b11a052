"""The report's sections, in order."""

from extractml.reporting.blocks import Report
from extractml.reporting.inputs import ReportInputs
from extractml.reporting.sections.answer import answer
from extractml.reporting.sections.comparison import comparison
from extractml.reporting.sections.confirmation import confirmation
from extractml.reporting.sections.design import design
from extractml.reporting.sections.effects import effects
from extractml.reporting.sections.methods import methods
from extractml.reporting.sections.optimum import optimum
from extractml.reporting.sections.response_surface import response_surface
from extractml.reporting.sections.tuning_and_training import tuning_and_training

_SECTIONS = {
    "The answer": answer,
    "Design and results": design,
    "Response surface": response_surface,
    "Comparison of the models": comparison,
    "Tuning and training": tuning_and_training,
    "Effects of the factors": effects,
    "The optimum": optimum,
    "Confirmation": confirmation,
    "Methods": methods,
}


def describe(inputs: ReportInputs) -> Report:
    """Puts the report together. A section that has nothing to say is left out."""
    sections = {}
    for title, section in _SECTIONS.items():
        blocks = list(section(inputs))
        if blocks:
            sections[title] = blocks
    run = inputs.run
    date = run.created[:10]
    subtitle = f"Run {run.path.resolve().name}, fitted on {date}"
    users_names = frozenset([*run.config.factors, *run.config.responses])
    return Report(run.config.name, subtitle, sections, users_names)
