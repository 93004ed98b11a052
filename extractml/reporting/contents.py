"""The report's sections, in order."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from extractml.reporting.included.section import later_steps, preliminary_steps
from extractml.reporting.inputs import ReportInputs
from extractml.reporting.prose import draft
from extractml.reporting.prose.methods import methods, references
from extractml.reporting.prose.pointers import with_pointers
from extractml.reporting.prose.title import title
from extractml.reporting.sections.answer import answer
from extractml.reporting.sections.comparison import comparison
from extractml.reporting.sections.confirmation import confirmation
from extractml.reporting.sections.correlations import correlations
from extractml.reporting.sections.descriptive_statistics import descriptive_statistics
from extractml.reporting.sections.design import design
from extractml.reporting.sections.effects import effects
from extractml.reporting.sections.model_checks import model_checks
from extractml.reporting.sections.optimum import optimum
from extractml.reporting.sections.progress import progress
from extractml.reporting.sections.response_surface import response_surface
from extractml.reporting.sections.screening import screening
from extractml.reporting.sections.sensitivity import sensitivity
from extractml.reporting.sections.topologies import topologies
from extractml.reporting.sections.training_times import training_times
from extractml.reporting.sections.tuning_and_training import tuning_and_training
from extractml.stages import stage
from extractml.typeset.blocks import Block, Heading
from extractml.typeset.numbering import within_limit

Section = Callable[[ReportInputs], Iterable[Block]]

_MOST_IN_A_PAPER = 8  # tables, and as many figures

# Each heading with what stands below it. A file leaves out a heading that has nothing below it.
_CONTENTS: list[tuple[Heading, list[Section]]] = [
    (Heading("The answer", 1), [answer]),
    (Heading("Materials and methods", 1), [methods]),
    (Heading("Results and discussion", 1), [preliminary_steps]),
    (Heading("Experimental results"), [draft.observed, design, descriptive_statistics, correlations]),
    (Heading("Progress by batch"), [progress]),
    (Heading("Screening of the factors"), [draft.screening, screening]),
    (Heading("Model fitting"), [draft.fit, response_surface]),
    (Heading("Comparison of the models"), [draft.comparison, comparison, training_times, model_checks]),
    (Heading("Tuning and training"), [topologies, tuning_and_training]),
    (Heading("Effects of the factors"), [draft.effects, effects, sensitivity]),
    (Heading("Optimization"), [draft.optimum, optimum]),
    (Heading("Confirmation"), [draft.confirmation, confirmation, later_steps]),
    (Heading("References", 1), [references]),
]


@dataclass(frozen=True)
class Report:
    """A whole report, in no format yet."""

    title: str
    subtitle: str
    blocks: list[Block]


@stage("Writing the report")
def describe(inputs: ReportInputs) -> Report:
    """Puts the report together."""
    blocks: list[Block] = []
    for heading, sections in _CONTENTS:
        blocks.append(heading)
        for section in sections:
            blocks += section(inputs)
    run = inputs.run
    subtitle = f"{run.config.name}: run {run.path.resolve().name}, fitted on {run.created[:10]}"
    return Report(title(inputs), subtitle, with_pointers(within_limit(blocks, _MOST_IN_A_PAPER)))
