"""The report's opening answer."""

from collections.abc import Iterator

import pandas as pd

from extractml.errors import listing
from extractml.findings import Finding
from extractml.optimization.windows import NEAR_THE_BEST
from extractml.reporting.blocks import Block, Bullets, Paragraph, Table
from extractml.reporting.inputs import ReportInputs
from extractml.results import optimum_tables
from extractml.results.optimum import Recommendation
from extractml.storage.results import confirmations_left_behind
from extractml.text import significant
from extractml.validation.verdicts import USELESS

_MOST_NAMED_RESPONSES = 12  # in one sentence


def answer(inputs: ReportInputs) -> Iterator[Block]:
    """Gives the best conditions, what to expect there, the models behind them, and the findings."""
    optimum = inputs.optimum
    if optimum:
        yield Paragraph(_headline(inputs, optimum) + _caution(inputs), lead=True)
    yield Paragraph(_why_these_models(inputs))
    if optimum:
        yield _conditions_table(optimum, inputs.surface_optimum)
        yield _expectations_table(inputs, optimum)
    findings = list(_merged(list(_relevant_findings(inputs))))
    if findings:
        yield Paragraph("Findings:")
        yield Bullets(tuple(finding.replace("`", "") for finding in findings))


def _headline(inputs: ReportInputs, optimum: Recommendation) -> str:
    """States the best conditions and, unless the responses are many, the predictions there."""
    dataset = inputs.run.dataset
    best = optimum.x[:1]
    values = optimum.landscape.region.written(best[0])
    settings = [
        _quantity(factor.name, value, None if factor.only_coded else factor.unit)
        for factor, value in zip(dataset.factors, values, strict=True)
        if not factor.covariate
    ]
    text = f"The best conditions are {', '.join(settings)}."
    if inputs.brief:
        return text
    predictions = []
    for response in dataset.responses:
        model = optimum.landscape.models.get(response.name)
        if not model:
            continue
        ends = model.forecast(best)
        interval = optimum_tables.interval_text(ends["low"][0], ends["high"][0])
        prediction = _quantity(response.name, significant(model.predict(best)[0]), response.unit)
        if interval:
            prediction += f" (95% interval {interval})"
        predictions.append(prediction)
    return f"{text} There, expect {'; '.join(predictions)}."


def _quantity(name: str, value: str, unit: str | None) -> str:
    return f"{name} {value} {unit or ''}".strip()


def _caution(inputs: ReportInputs) -> str:
    """Warns of the responses whose model is useless, as such an answer must not look like any other."""
    warned = {(finding.response, finding.model) for finding in inputs.run.findings if finding.code in USELESS}
    useless = [
        response
        for response, label in inputs.choice.labels.items()
        if (response, label) in warned or inputs.family(label).is_baseline
    ]
    if not useless:
        return ""
    reason = "on unseen runs the model does little or no better than the mean"
    return f" Do not rely on this for {listing(useless)}: {reason}."


def _why_these_models(inputs: ReportInputs) -> str:
    """Says which model each response has, with one sentence for those that share a model and a reason."""
    sharing: dict[tuple[str, str], list[str]] = {}
    for response, label in inputs.choice.labels.items():
        r2 = inputs.run.rows_of("comparison", response, label)["r2"].iloc[0]
        named = response
        if pd.notna(r2):
            named += f" (held-out R² {r2:.3f})"
        reason = inputs.choice.reasons.get(response, "as asked")
        sharing.setdefault((label, reason), []).append(named)
    return " ".join(
        f"For {listing(responses, _MOST_NAMED_RESPONSES)} the model is {label}, {reason}."
        for (label, reason), responses in sharing.items()
    )


def _conditions_table(optimum: Recommendation, surface_optimum: Recommendation | None) -> Table:
    shown = optimum_tables.conditions(optimum)
    optima = [optimum]
    if surface_optimum:
        shown["response surface's optimum"] = optimum_tables.conditions(surface_optimum)["setting"]
        optima.append(surface_optimum)
    numbers = pd.concat([found.table[:1].assign(optimum_of=found.choice.name) for found in optima])
    window = f"Within its window a factor may move alone while desirability keeps {NEAR_THE_BEST:.0%} of its value."
    return Table("Best conditions", f"The best conditions. {window}", shown, numbers)


def _expectations_table(inputs: ReportInputs, optimum: Recommendation) -> Table:
    shown = optimum_tables.expectations(inputs.run, optimum)
    if inputs.surface_optimum:
        by_surface = optimum_tables.expectations(inputs.run, inputs.surface_optimum).set_index("response")
        predicted = by_surface["predicted"]
        if "95% interval" in by_surface:
            predicted = predicted + " (" + by_surface["95% interval"] + ")"
        shown["response surface, at its optimum"] = shown["response"].map(predicted)
    caption = "What to expect there. Intervals are for one new run."
    return Table("Expected", caption, shown, _expected_numbers(optimum))


def _expected_numbers(optimum: Recommendation) -> pd.DataFrame:
    """Gives the predictions and the ends of their intervals as numbers, for Excel."""
    best = optimum.x[:1]
    rows = []
    for response, model in optimum.landscape.models.items():
        row = {"response": response, "model": optimum.choice.labels[response], "predicted": model.predict(best)[0]}
        ends = {end: values[0] for end, values in model.forecast(best).items()}
        rows.append(row | ends)
    return pd.DataFrame(rows)


def _relevant_findings(inputs: ReportInputs) -> Iterator[Finding]:
    """Picks the findings on the table, the models that the answer rests on, failed fits, confirmation and optimum."""
    run = inputs.run
    yield from run.findings_on({*inputs.choice.labels.items(), *inputs.polynomials.items()})
    for finding in run.findings:
        if finding.model and finding.response and finding.model not in run.labels(finding.response):
            yield finding
    for _, confirmed in inputs.confirmations:
        yield from confirmed.of(inputs.choice.labels).findings
    yield from confirmations_left_behind(run)
    if inputs.optimum:
        yield from inputs.optimum.findings


def _merged(findings: list[Finding]) -> Iterator[str]:
    """Words the findings. One that three or more responses share is told once."""
    alike: dict[tuple[str, str | None], list[Finding]] = {}
    for finding in findings:
        alike.setdefault((finding.code, finding.model), []).append(finding)
    for group in alike.values():
        others = dict.fromkeys(finding.response for finding in group[1:] if finding.response)
        if len(others) >= 2:
            yield f"{group[0]} The same holds, with other figures, for {listing(others, _MOST_NAMED_RESPONSES)}."
        else:
            yield from map(str, group)
