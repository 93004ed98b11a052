"""The methods' account of the design, its replicates, and what was done to the table before fitting."""

from collections.abc import Iterator

import numpy as np

from extractml.analysis.off_design import off_design_cells
from extractml.experiment.data import Factor
from extractml.experiment.design_structure import blend_columns, blend_total
from extractml.experiment.factor_scale import LINEAR, LOG
from extractml.experiment.recognized_design import RecognizedDesign
from extractml.reporting.inputs import ReportInputs
from extractml.reporting.prose.references import cite
from extractml.reporting.prose.wording import agreeing, grouped, names, opening, paragraph
from extractml.text import counted, in_words
from extractml.typeset.blocks import Block
from extractml.typeset.numbers import as_typed, setting
from extractml.typeset.spans import Rich, Text, listed, rich, see

_SOURCES = {
    "box-behnken": "box-behnken",
    "central-composite": "box-wilson",
    "plackett-burman": "plackett-burman",
    "definitive-screening": "jones-nachtsheim",
    "mixture": "scheffe",
}
_MOST_NAMED_LEVELS = 5
_MOST_NAMED_COLUMNS = 15


def design_methods(inputs: ReportInputs) -> Iterator[Block]:
    """Names the design, its factors and responses, and the structure of its runs."""
    design = inputs.design
    sentences = [
        *_design(inputs, design),
        *_departures(inputs),
        *_replicates(inputs, design),
        *_structure(inputs, design),
        *_rows_left_out(inputs),
        *_factor_scales(inputs),
    ]
    yield from paragraph(sentences)


def _design(inputs: ReportInputs, design: RecognizedDesign) -> Iterator[Text]:
    dataset = inputs.run.dataset
    shown = inputs.shown
    if design.kind == "other":
        yield f"The study comprised {design.rows:,} runs" + see("design") + "."
    else:
        source = cite(_SOURCES[design.kind]) if design.kind in _SOURCES else ""
        phrase = design.phrase.replace("Box-Behnken", "Box–Behnken").replace("Plackett-Burman", "Plackett–Burman")
        yield rich("The experiments followed ", phrase, source, ".")

    varied = [factor for factor in dataset.factors if not factor.covariate]
    if len(varied) > _MOST_NAMED_COLUMNS:
        yield f"There were {len(varied)} factors" + see("levels") + "."
    elif varied:
        subject = agreeing(varied, "The factor", "The factors") + see("levels") + agreeing(varied, " was ", " were ")
        yield subject + listed(_factor(inputs, factor) for factor in varied) + "."
    blend = blend_columns(dataset.factors, dataset.x)
    if len(blend):
        components = [dataset.factors[column].name for column in blend]
        total = shown.quantity(components[0], setting(blend_total(dataset.x, blend)))
        yield "In every run, " + names(inputs, components) + " added up to " + total + "."
    covariates = [factor for factor in dataset.factors if factor.covariate]
    if covariates:
        role = agreeing(covariates, "was included as a measured covariate", "were included as measured covariates")
        yield opening(listed(_factor(inputs, factor) for factor in covariates)) + f" {role}."

    if len(inputs.responses) > _MOST_NAMED_COLUMNS:
        yield f"In all, {len(inputs.responses)} responses were measured."
        return
    units = {str(shown.unit(response)) for response in inputs.responses}
    shared_unit = rich()
    if len(inputs.responses) > 2 and len(units) == 1 and all(units):
        shared_unit = ", all in " + shown.unit(inputs.responses[0])
    responses = []
    for response in inputs.responses:
        unit = rich(", ", shown.unit(response)) if shown.unit(response) and not shared_unit else ""
        responses.append(rich(shown.in_sentence(response), " (", shown.symbol(response), unit, ")"))
    yield agreeing(responses, "The response was ", "The responses were ") + listed(responses) + shared_unit + "."


def _factor(inputs: ReportInputs, factor: Factor) -> Rich:
    """Writes a factor with its symbol and its range: "time (X₁, 20 to 60 min)"."""
    shown = inputs.shown
    dataset = inputs.run.dataset
    values = dataset.x[:, dataset.factors.index(factor)]
    if dataset.adaptive and factor.low is not None and factor.high is not None:  # the range that was searched
        values = np.append(values, [factor.low, factor.high])
    levels: Text
    if len(factor.levels) > _MOST_NAMED_LEVELS:
        levels = f"{len(factor.levels)} levels"
    elif factor.categorical:
        levels = ", ".join(factor.levels[:-1]) + f" or {factor.levels[-1]}"
    else:
        levels = shown.quantity(factor.name, rich(as_typed(values.min()), " to ", as_typed(values.max())))
    if factor.only_coded:
        levels = levels + " in coded units"
    return rich(shown.in_sentence(factor.name), " (", shown.symbol(factor.name), ", ", levels, ")")


def _departures(inputs: ReportInputs) -> Iterator[Text]:
    """Names each run that does not follow the design."""
    dataset = inputs.run.dataset
    for cell in off_design_cells(dataset.factors, dataset.x, dataset.rows):
        value = inputs.shown.quantity(cell.factor, as_typed(cell.value))
        intended = inputs.shown.quantity(cell.factor, as_typed(cell.intended))
        change = rich(names(inputs, [cell.factor]), " at ", value, " instead of ", intended)
        yield f"Run {cell.row} departed from the design, with " + change + "."


def _replicates(inputs: ReportInputs, design: RecognizedDesign) -> Iterator[Text]:
    run = inputs.run
    repeats = design.rows - design.settings
    if not repeats:
        yield "No run was replicated."
    elif run.dataset.declared_groups:
        groups = len(np.unique(run.dataset.groups))
        yield f"The runs formed {groups:,} groups, within which they were not treated as independent."
    elif not inputs.polynomials:  # no test uses the pure error
        yield f"The runs covered {design.settings:,} distinct conditions."
    elif repeats == design.centre_points - 1:
        yield "The replicates at the centre gave the estimate of pure error."
    else:
        yield f"The runs covered {design.settings:,} distinct conditions, whose replicates gave the pure error."

    table = run.config.dataset
    if table and table.average_by:
        yield "Repeated determinations on one run were averaged before modelling."
    assays = grouped((len(run.config.responses[response].column or ()), response) for response in inputs.responses)
    incomplete = {finding.response for finding in run.findings if finding.code == "missing-assays"}
    for count, responses in assays.items():
        if count < 2:
            continue
        how_many = in_words(count)
        if incomplete.intersection(responses):
            how_many = f"up to {how_many}"
        yield "Each value of " + names(inputs, responses) + f" is the mean of {how_many} determinations."


def _structure(inputs: ReportInputs, design: RecognizedDesign) -> Iterator[Text]:
    if design.blocks > 1 and not inputs.run.dataset.batched:
        yield (
            f"Differences between the {in_words(design.blocks)} blocks were included in the models, "
            "and predictions refer to the average block."
        )
    if design.whole_plots:
        yield f"Hard-to-change factors were set once for each of {counted(design.whole_plots, 'whole plot')}."


def _rows_left_out(inputs: ReportInputs) -> Iterator[Text]:
    run = inputs.run
    table = run.config.dataset
    excluded = table.exclude_rows if table else ()
    rows = [row for row in excluded if row not in run.dataset.summary_rows]
    if rows:
        yield agreeing(rows, "Run ", "Runs ") + listed(map(str, rows)) + agreeing(rows, " was", " were") + " excluded."
    sizes = grouped((len(run.dataset.data(response).y), response) for response in inputs.responses)
    for size, responses in sizes.items():
        if size < len(run.dataset.rows):
            verb = agreeing(responses, "was", "were")
            yield opening(names(inputs, responses)) + f" {verb} measured in {size:,} of the runs."


def _factor_scales(inputs: ReportInputs) -> Iterator[Text]:
    for scale, factors in grouped((factor.scale, factor.name) for factor in inputs.run.dataset.factors).items():
        if scale != LINEAR:
            word = "logarithmic" if scale == LOG else "reciprocal"
            yield opening(names(inputs, factors)) + f" entered all models on a {word} scale."
