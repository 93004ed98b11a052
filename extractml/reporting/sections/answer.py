"""The report's opening answer."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from extractml.errors import listing
from extractml.findings import Finding
from extractml.optimization.uncertainty import NEAR_THE_BEST, intervals
from extractml.reporting.blocks import Block, Bullets, Paragraph, Table
from extractml.reporting.inputs import ReportInputs
from extractml.results import optimum_tables
from extractml.results.optimum import Recommendation
from extractml.storage.results import confirmations_left_behind
from extractml.text import significant
from extractml.validation.verdicts import USELESS


def answer(inputs: ReportInputs) -> Iterator[Block]:
    found, surface = inputs.found, inputs.by_surface
    if found:
        yield Paragraph(_headline(inputs, found) + _caution(inputs), lead=True)
    yield Paragraph(_why(inputs))
    if found:
        conditions, expected = optimum_tables.conditions(found), optimum_tables.expectations(inputs.run, found)
        if surface:
            conditions["response surface's optimum"] = optimum_tables.conditions(surface)["setting"]
            rival = optimum_tables.expectations(inputs.run, surface).set_index("response")
            promise = rival["predicted"] + (" (" + rival["95% interval"] + ")" if "95% interval" in rival else "")
            expected["response surface, at its optimum"] = expected["response"].map(promise)
        window = f"Within its window a factor may move alone while desirability keeps {NEAR_THE_BEST:.0%} of its value."
        both = pd.concat([one.table[:1].assign(optimum_of=one.choice.name) for one in (found, surface) if one])
        yield Table("Best conditions", f"The best conditions. {window}", conditions, both)
        caption = "What to expect there. Intervals are for one new run."
        yield Table("Expected", caption, expected, _expected_numbers(found))
    if findings := list(_merged([*_relevant(inputs), *(found.findings if found else ())])):
        yield Paragraph("Findings:")
        yield Bullets(tuple(finding.replace("`", "") for finding in findings))


def _headline(inputs: ReportInputs, found: Recommendation) -> str:
    dataset, x = inputs.run.dataset, found.x[:1]
    written = zip(dataset.factors, found.landscape.region.written(x[0]), strict=True)
    settings = (f"{factor.name} {value} {factor.unit or ''}".strip() for factor, value in written)
    text = f"The best conditions are {', '.join(settings)}."
    if inputs.brief:
        return text
    results = []
    for response in dataset.responses:
        if model := found.landscape.models.get(response.name):
            low, high = (intervals(model, x)[end][0] for end in ("low", "high"))
            span = "" if np.isnan(low) else f" (95% interval {significant(low)} to {significant(high)})"
            results.append(f"{response.name} {significant(model.predict(x)[0])} {response.unit or ''}".strip() + span)
    return f"{text} There, expect {'; '.join(results)}."


def _caution(inputs: ReportInputs) -> str:
    """An answer that rests on a useless model must not look like any other."""
    run = inputs.run
    warned = {(finding.response, finding.model) for finding in run.findings if finding.code in USELESS}
    useless = [
        name
        for name, label in inputs.choice.labels.items()
        if (name, label) in warned or run.config.models[label].family == "mean"
    ]
    return (
        f" Do not rely on this for {listing(useless)}: on unseen runs the model does little or no better than the mean."
        if useless
        else ""
    )


def _why(inputs: ReportInputs) -> str:
    responses: dict[tuple[str, str], list[str]] = {}
    for response, label in inputs.choice.labels.items():
        r2 = inputs.run.rows_of("comparison", response, label)["r2"].iloc[0]
        reason = inputs.choice.reasons.get(response, "as asked")
        responses.setdefault((label, reason), []).append(
            response if pd.isna(r2) else f"{response} (held-out R² {r2:.3f})"
        )
    return " ".join(
        f"For {listing(names, 12)} the model is {label}, {reason}." for (label, reason), names in responses.items()
    )


def _expected_numbers(found: Recommendation) -> pd.DataFrame:
    return pd.DataFrame(
        {"response": response, "model": found.choice.labels[response], "predicted": model.predict(found.x[:1])[0]}
        | {end: values[0] for end, values in intervals(model, found.x[:1]).items()}
        for response, model in found.landscape.models.items()
    )


def _relevant(inputs: ReportInputs) -> Iterator[Finding]:
    """On the table, on the models that the answer rests on, on failures, and on the confirmation."""
    run, pairs = inputs.run, {*inputs.choice.labels.items(), *inputs.surfaces.items()}
    yield from run.findings_on(pairs)
    for finding in run.findings:
        if finding.model and finding.response and finding.model not in run.labels(finding.response):
            yield finding
    for _, confirmed in inputs.confirmations:
        yield from confirmed.of(inputs.choice.labels).findings
    yield from confirmations_left_behind(run)


def _merged(findings: list[Finding]) -> Iterator[str]:
    """A finding that many responses share is told once."""
    alike: dict[tuple[str, str | None], list[Finding]] = {}
    for finding in findings:
        alike.setdefault((finding.code, finding.model), []).append(finding)
    for group in alike.values():
        others = dict.fromkeys(finding.response for finding in group[1:] if finding.response)
        if len(others) >= 2:
            yield f"{group[0]} The same holds, with other figures, for {listing(others, 12)}."
        else:
            yield from map(str, group)
