"""The report's sections, in order."""

from extractml.reporting.blocks import Report
from extractml.reporting.inputs import ReportInputs
from extractml.reporting.sections import answer, effects, methods, optimum, statistics, tuning_and_training

_SECTIONS = {
    "The answer": answer.answer,
    "Design and results": statistics.design,
    "Response surface": statistics.response_surface,
    "Comparison of the models": statistics.comparison,
    "Tuning and training": tuning_and_training.workings,
    "Effects of the factors": effects.effects,
    "The optimum": optimum.optimum,
    "Confirmation": optimum.confirmation,
    "Methods": methods.methods,
}


def describe(inputs: ReportInputs) -> Report:
    run = inputs.run
    sections = {title: blocks for title, section in _SECTIONS.items() if (blocks := list(section(inputs)))}
    subtitle = f"Run {run.path.resolve().name}, fitted on {run.manifest['created'][:10]}"
    return Report(run.config.name, subtitle, sections, frozenset([*run.config.factors, *run.config.responses]))
