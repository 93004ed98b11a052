"""The methods' account of the models, as they were really fitted, and of the tests."""

import math
import re
from collections.abc import Iterator

from extractml.models.gp.outliers import mistyped_replicate
from extractml.models.transform import Transform
from extractml.reporting.inputs import ReportInputs
from extractml.reporting.prose.families import describe_model
from extractml.reporting.prose.references import cite
from extractml.reporting.prose.wording import (
    agreeing,
    fitted_labels,
    for_responses,
    grouped,
    model_in_sentence,
    names,
    opening,
    paragraph,
    responses_named,
    the_model,
)
from extractml.reporting.wording import squares_type
from extractml.results.anova_tables import surface_form
from extractml.typeset.blocks import Block, Equation, Maths, Sum
from extractml.typeset.labels import quantity_text
from extractml.typeset.numbers import as_typed, setting
from extractml.typeset.spans import R2, F, P, Rich, Text, italic, listed, rich, sub, sup

_POWERS = {1: "", 0: "natural logarithm", 0.5: "square root", -1: "reciprocal"}
_PROBABLY_STRAY = 0.7  # above this probability, the Gaussian process names the row
_NAMED_ROW = re.compile(r"\b[Rr]ow (\d+) ")  # a stored finding has the row in its message only


def model_methods(inputs: ReportInputs) -> Iterator[Block]:
    """Describes the polynomials with their tests, then the other models, then the scales that they were fitted on."""
    labels = [label for label in fitted_labels(inputs) if not inputs.family(label).is_baseline]
    polynomials = [label for label in labels if inputs.family(label).is_polynomial]
    yield from paragraph(_screening(inputs))
    for label in polynomials:
        if _is_plain_quadratic(inputs, label) and label == polynomials[0]:
            yield from paragraph([*_described(inputs, label), "Its form was"])
            yield _quadratic()
            yield from paragraph([_meaning_of_symbols(inputs)])
        else:
            yield from paragraph(_described(inputs, label))
    yield from paragraph(_analysis_of_variance(inputs))
    for label in labels:
        if label not in polynomials:
            yield from paragraph(_described(inputs, label))
    yield from paragraph([*_response_scales(inputs, labels), *_discounted_rows(inputs, labels), *_limits(inputs)])


def _described(inputs: ReportInputs, label: str) -> Iterator[Text]:
    run = inputs.run
    yield from describe_model(run.config.models[label], run, label, model_in_sentence(inputs, label))
    responses = fitted_labels(inputs)[label]
    if len(responses) < len(inputs.responses):
        yield "It was fitted to " + responses_named(inputs, responses) + " only."


def _is_plain_quadratic(inputs: ReportInputs, label: str) -> bool:
    """Whether the textbook's second-order equation is this model's."""
    if not inputs.family(label).is_response_surface or surface_form(inputs.run, label) != "quadratic":
        return False
    if any(factor.categorical or factor.covariate for factor in inputs.run.dataset.factors):
        return False
    design = inputs.design
    return design.factors > 1 and not design.components


def _indexed(letter: str, index: str) -> Rich:
    return italic(letter) + sub(index, italic=not index.isdigit())


def _quadratic() -> Equation:
    x = _indexed("X", "i")
    first = italic("i") + " = 1"
    pieces: list[Maths] = [
        italic("Y") + " = " + _indexed("β", "0"),
        (" + ", Sum(_indexed("β", "i") + x, first, italic("k"))),
        (" + ", Sum(_indexed("β", "ii") + x + sup("2"), first, italic("k"))),
        (" + ", Sum(_indexed("β", "ij") + x + _indexed("X", "j"), italic("i") + " < " + italic("j"))),
    ]
    return Equation("quadratic", pieces)


def _meaning_of_symbols(inputs: ReportInputs) -> Rich:
    coefficients = listed(_indexed("β", index) for index in ("0", "i", "ii", "ij"))
    return rich(
        rich("where ", italic("Y"), " is the response, ", _indexed("X", "i"), " and ", _indexed("X", "j")),
        rich(" are the coded levels of the ", italic("k"), f" = {len(inputs.run.dataset.factors)} factors, and "),
        coefficients + " are the intercept and the linear, quadratic and interaction coefficients.",
    )


def _screening(inputs: ReportInputs) -> Iterator[Text]:
    effects = inputs.run.table("effects")
    if effects.empty or not inputs.design.is_screening:
        return
    estimate = "The effect of each factor was estimated as the difference between its mean responses at its two levels"
    if not inputs.design.is_two_level:
        estimate = "The effect of each factor was estimated from the mean responses at its levels"
    if (effects["error"] == "Lenth").any():
        yield f"{estimate}, and tested against Lenth’s pseudo standard error" + cite("lenth") + "."
    elif effects["p"].notna().any():
        yield f"{estimate}, and tested against the residual error."
    else:
        yield f"{estimate}. The design left no degrees of freedom for a test."


def _analysis_of_variance(inputs: ReportInputs) -> Iterator[Text]:
    run = inputs.run
    dataset = run.dataset
    tables = [run.rows_of("anova", *pair) for pair in inputs.polynomials.items()]
    tested = {source for table in tables for source in table.loc[table["p"].notna(), "source"]}
    if not tested:
        return
    yield rich(
        "The regression terms were assessed by analysis of variance (ANOVA), with ",
        F + f" tests on Type {squares_type(inputs)} sums of squares, and were considered significant at ",
        P + " < 0.05.",
    )
    if dataset.declared_groups:
        yield "The fit and its tests used the mean of each group of runs."
    if dataset.whole_plots is not None:
        yield "Terms that changed only between whole plots were tested against the whole-plot error."
    if "curvature" in tested:
        yield "Curvature was tested by comparing the centre runs with the factorial runs."
    adequacy = "The fit was summarized by " + R2 + ", adjusted " + R2 + " and predicted " + R2
    if "lack of fit" in tested:
        adequacy += ", and lack of fit was tested against the pure error"
    yield adequacy + "."
    if any(run.rows_of("statistics", *pair).iloc[0].get("selected") for pair in inputs.polynomials.items()):
        yield rich(
            "Because the terms were selected on the same runs, the model’s ",
            P + "-value allows for that selection; those of the retained terms are not adjusted.",
        )


def _scale_of(inputs: ReportInputs, response: str, label: str) -> str:
    """Names the function of the response that a model was fitted to; empty for the response itself."""
    transform: Transform = inputs.run.model(response, label).transform
    scale = _POWERS.get(transform.power, f"power {setting(transform.power)}")
    if transform.power == 0 and transform.base == 10:
        scale = "decimal logarithm"
    tuning = inputs.run.rows_of("tuning", response, label)
    if len(tuning) and (tuning.loc[tuning["parameter"] == "log_scale", "value"].astype(float) > 0).any():
        return " of the ".join(filter(None, [_POWERS[0], scale]))
    return scale


def _response_scales(inputs: ReportInputs, labels: list[str]) -> Iterator[Text]:
    """Says which models were fitted to a function of which responses."""
    cases = []
    for response in inputs.responses:
        fitted = [label for label in labels if label in inputs.run.labels(response)]
        for scale, sharing in grouped((_scale_of(inputs, response, label), label) for label in fitted).items():
            if scale:
                cases.append(((scale, tuple(sharing)), response))
    for (scale, models), responses in grouped(cases).items():
        verb = agreeing(models, "was", "were")
        yield (
            opening(the_model(inputs, *models)) + f" {verb} fitted to the {scale} of " + names(inputs, responses) + "."
        )
    if cases:
        yield "Predictions and their intervals were transformed back to the original units."


def _discounted_rows(inputs: ReportInputs, labels: list[str]) -> Iterator[Text]:
    for label in labels:
        if not inputs.family(label).has_posterior:
            continue
        for response in fitted_labels(inputs)[label]:
            rows = _rows_given_little_weight(inputs, response, label)
            if rows:
                yield rich(
                    opening(the_model(inputs, label)) + " gave little weight to " + agreeing(rows, "run ", "runs "),
                    listed(map(str, rows)) + for_responses(inputs, [response]),
                    ", which the other runs contradicted.",
                )


def _rows_given_little_weight(inputs: ReportInputs, response: str, label: str) -> list[int]:
    """Finds the rows that a Gaussian process discounted. Its own finding may have given way to one on the table."""
    run = inputs.run
    data = run.dataset.data(response)
    rows = set()
    replicate = mistyped_replicate(run.model(response, label).transform.of(data))
    if replicate is not None:
        rows.add(int(data.rows[replicate]))
    tuning = run.rows_of("tuning", response, label).set_index("parameter")["value"]
    has_stray_row = float(tuning.get("stray_setting_probability", 0)) > _PROBABLY_STRAY
    for finding in run.findings_on([(response, label)]):
        row = _NAMED_ROW.search(finding.message)
        if row and finding.code in ("discounted-run", "outlier") and (has_stray_row or finding.model == label):
            rows.add(int(row[1]))
            break  # it discounts one row at most
    return sorted(rows)


def _limits(inputs: ReportInputs) -> Iterator[Text]:
    """Names the limits within which predictions were kept, but for a floor of 0 that no prediction came near."""
    cases = []
    for response, label in inputs.choice.labels.items():
        model = inputs.run.model(response, label)
        low, high = model.limits
        is_declared = inputs.run.config.responses[response].limits is not None
        x = inputs.run.dataset.x
        if is_declared or math.isfinite(high) or (model.without_limits().predict(x) < low).any():
            cases.append(((low, high, inputs.shown.unit(response)), response))
    for (low, high, unit), responses in grouped(cases).items():
        span = rich("between ", as_typed(low), " and ", as_typed(high))
        if not math.isfinite(high):
            span = rich("at or above ", as_typed(low))
        elif not math.isfinite(low):
            span = rich("at or below ", as_typed(high))
        if math.isfinite(low) or math.isfinite(high):
            span = quantity_text(span, unit)
            yield "Predictions of " + responses_named(inputs, responses) + " were constrained to lie " + span + "."
