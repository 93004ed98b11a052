"""A methods paragraph, written from the settings that were used, and the formula of each metric."""

from collections.abc import Iterator

import pandas as pd

from extractml.errors import listing
from extractml.experiment.design_structure import centre_rows
from extractml.export.headers import header_of
from extractml.models.transform import Transform
from extractml.reporting.blocks import Block, Paragraph, Table
from extractml.reporting.inputs import ReportInputs
from extractml.reporting.model_wording import describe_model, describe_search
from extractml.results.optimum_tables import REGIONS, describe
from extractml.stats.metrics import FORMULAS
from extractml.storage.run import Run


def methods(inputs: ReportInputs) -> Iterator[Block]:
    """Says what was done, in a paragraph that can go into a paper."""
    run = inputs.run
    sentences = [_software(run), *_preparation(run), _models(run), *_validation(inputs), *_optimization(inputs)]
    yield Paragraph(" ".join(sentences))
    table = pd.DataFrame({"metric": [header_of(name) for name in FORMULAS], "formula": FORMULAS.values()})
    yield Table("Formulas", "The metrics, for observed values y and predictions ŷ.", table)


def _software(run: Run) -> str:
    versions = dict(run.versions)
    own_version = versions.pop("extractml")
    libraries = ", ".join(f"{name} {version}" for name, version in versions.items())
    return (
        f"The {len(run.dataset.rows):,} runs were analysed with extractml {own_version} ({libraries}), "
        f"with random seed {run.config.seed}."
    )


def _preparation(run: Run) -> Iterator[str]:
    """Says what was done to the table before fitting."""
    table = run.config.dataset
    if table and table.exclude_rows:
        yield f"Rows {listing(table.exclude_rows, 1000)} were excluded."
    if table and table.average_by:
        yield f"Assays with the same {listing(table.average_by)} were averaged."
    if table and table.block:
        yield f"Blocks ({table.block}) were fitted as additive effects, and predictions average over them."
    responses = run.config.responses
    scales = [Transform.named(spec.transform).written(name) for name, spec in responses.items()]
    transformed = [scale for scale in scales if scale not in responses]
    if transformed:
        yield f"Models were fitted to {listing(transformed, 50)}, and their predictions transformed back."


def _models(run: Run) -> str:
    """Lists the models that could be fitted to any response."""
    descriptions = []
    for label, spec in run.config.models.items():
        if any(label in run.labels(response) for response in run.config.responses):
            descriptions.append(f"{describe_model(spec, run, label)} ({label})")
    return f"The models were: {'; '.join(descriptions)}."


def _validation(inputs: ReportInputs) -> Iterator[str]:
    """Says how the models were tested on rows that they had not seen."""
    run = inputs.run
    schemes = [scheme for scheme in dict.fromkeys(run.validation.values()) if scheme != "none"]
    if not schemes:
        yield "The models were not validated on held-out runs."
        return
    yield (
        f"They were compared on the same splits by {listing(schemes)}, with all scaling, term selection and tuning "
        "repeated inside the training rows, and then fitted to all runs."
    )
    group = run.config.dataset.group if run.config.dataset else None
    if not group:
        yield "Rows with the same settings shared a fold."
    elif group != "none":
        yield f"Rows with the same {listing(group)} shared a fold."
    if centre_rows(run.dataset.data(inputs.responses[0])).any():
        yield "The centre point always stayed in training."


def _optimization(inputs: ReportInputs) -> Iterator[str]:
    """Says what was optimized, how, where, and with which models."""
    optimum = inputs.optimum
    if not optimum:
        return
    spec = inputs.run.config.optimize
    goals = optimum.landscape.goals
    wanted = [f"{goal.name}: {describe(goal)}" for goal in goals.goals]
    if len(goals.aims) > 1:
        combination = "entropy weights" if goals.additive else "Derringer and Suich's desirability"
        wanted.append(f"combined by {combination}")
    search = "a quasi-random scan with local refinement"
    if spec.method != "auto":
        search = describe_search(spec)
    text = f"Conditions were optimized ({'; '.join(wanted)}) by {search} within {REGIONS[spec.region]}"
    restrictions = list(_restrictions(inputs.run))
    if restrictions:
        text += f", with {listing(restrictions)}"
    yield f"{text}, using {listing(dict.fromkeys(optimum.choice.labels.values()))}."


def _restrictions(run: Run) -> Iterator[str]:
    """Names what the config holds the factors to in the search."""
    spec = run.config.optimize
    for name, value in spec.fixed.items():
        yield f"{name} = {value}"
    for name, (low, high) in spec.bounds.items():
        yield f"{name} from {low:g} to {high:g}"
    if len(spec.constraints) == 1:
        yield "1 linear constraint"
    elif spec.constraints:
        yield f"{len(spec.constraints)} linear constraints"
