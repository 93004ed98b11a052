"""The answer that opens the HTML page and is told on the terminal, with the advice to the author."""

import re
from collections.abc import Iterator
from dataclasses import replace

import pandas as pd

from extractml.errors import listing
from extractml.findings import Finding
from extractml.optimization.windows import NEAR_THE_BEST
from extractml.reporting.inputs import ReportInputs
from extractml.reporting.prose.wording import names
from extractml.reporting.sections.optimum import prediction_at, settings_of
from extractml.results import optimum_tables
from extractml.results.optimum import Recommendation
from extractml.results.relevant_findings import relevant_findings
from extractml.storage.results import confirmations_left_behind
from extractml.text import with_labels
from extractml.typeset.blocks import Block, Bullets, Column, Heading, NumberSheet, Paragraph, Place, Table
from extractml.typeset.frames import columns_of
from extractml.typeset.numbers import MINUS, fixed
from extractml.typeset.spans import Q2, Rich, Text, joined, listed, rich

_MOST_NAMED_RESPONSES = 12  # in one sentence


def answer(inputs: ReportInputs) -> Iterator[Block]:
    """Gives the best conditions or the factors that matter, the models behind them, and the findings."""
    optimum = inputs.optimum
    if inputs.screening:
        yield from _screening(inputs)
    elif optimum:
        yield Paragraph(_headline(inputs, optimum) + _caution(inputs), Place.HTML, "lead")
        sureness = [_with_labels(inputs, note) for note in optimum_tables.sureness_notes(optimum)]
        yield Paragraph(joined(" ", [_why_these_models(inputs), *sureness]), Place.HTML)
        yield _conditions_table(inputs, optimum)
    elif inputs.recommendation:
        no_ground = optimum_tables.no_ground_note(inputs.recommendation)
        yield Paragraph(_with_labels(inputs, no_ground), Place.HTML, "lead")
        yield Paragraph(_why_these_models(inputs), Place.HTML)
    else:
        yield Paragraph(_why_these_models(inputs), Place.HTML, "lead")
    if optimum:
        optima = [found for found in (optimum, inputs.surface_optimum) if found]
        yield NumberSheet(
            "Best conditions", pd.concat([one.table[:1].assign(optimum_of=one.choice.name) for one in optima])
        )
        yield NumberSheet("Expected", _expected_numbers(optimum))
    findings = list(_merged(inputs, list(_relevant_findings(inputs))))
    if findings:
        yield Heading("Before you publish")
        yield Bullets([_with_labels(inputs, finding) for finding in findings])


def _with_labels(inputs: ReportInputs, message: str) -> str:
    """Shows a message with labels and real minus signs. What is to be typed, between backticks, stays."""
    dataset = inputs.run.dataset
    columns = [factor.name for factor in dataset.factors] + [response.name for response in dataset.responses]
    labels = {name: inputs.shown.in_sentence(name) for name in columns}
    parts = message.split("`")
    for index in range(0, len(parts), 2):
        parts[index] = re.sub(r"(?<=[ (])-(?=\d)", MINUS, with_labels(parts[index], labels))
    return "".join(parts)


def _screening(inputs: ReportInputs) -> Iterator[Block]:
    """Says which factors to keep, and how to plan the next design."""
    for response, found in inputs.screening.items():
        yield Paragraph(found.sentence, Place.HTML, "lead")
        if found.next_command:
            yield Paragraph(f"The next design: {found.next_command}", Place.HTML, "command")
        caption = f"What to do with each factor, for {inputs.shown.in_sentence(response)}."
        yield Table(f"advice-{response}", caption, columns_of(found.factors, inputs.shown), place=Place.HTML)


def _headline(inputs: ReportInputs, optimum: Recommendation) -> Rich:
    """States the best conditions and, unless the responses are many, the predictions there."""
    shown = inputs.shown
    settings = [
        shown.in_sentence(factor.name) + " " + shown.quantity(factor.name, value) + " (coded)" * factor.only_coded
        for factor, value in zip(inputs.run.dataset.factors, settings_of(optimum), strict=True)
        if not factor.covariate
    ]
    text = rich("The best conditions are ", joined(", ", settings), ".")
    if inputs.brief:
        return text
    predictions = []
    for response in optimum.landscape.models:
        predicted, interval = prediction_at(inputs, optimum, response)
        prediction = shown.in_sentence(response) + " " + shown.quantity(response, predicted)
        if interval:
            prediction += rich(" (95% interval ", interval, ")")
        predictions.append(prediction)
    return rich(text, " There, expect ", joined("; ", predictions), ".")


def _caution(inputs: ReportInputs) -> Text:
    """Warns of the responses whose model is useless, as such an answer must not look like any other."""
    if not inputs.useless:
        return ""
    reason = "on unseen runs the model does little or no better than the mean"
    return rich(" Do not rely on this for ", names(inputs, inputs.useless), f": {reason}.")


def _why_these_models(inputs: ReportInputs) -> Rich:
    """Says which model each response has, with one sentence for those that share a model and a reason."""
    sharing: dict[tuple[str, str], list[Text]] = {}
    for response, label in inputs.choice.labels.items():
        q2 = inputs.run.rows_of("comparison", response, label)["q2"].iloc[0]
        named: Text = inputs.shown.in_sentence(response)
        if pd.notna(q2):
            named = rich(named, " (held-out ", Q2, f" {fixed(q2, 3)})")
        reason = inputs.choice.reasons.get(response, "as asked")
        sharing.setdefault((label, reason), []).append(named)
    sentences = [
        rich("For ", listed(responses), f" the model is {inputs.shown.model(label)}, {reason}.")
        for (label, reason), responses in sharing.items()
    ]
    return joined(" ", sentences)


def _conditions_table(inputs: ReportInputs, optimum: Recommendation) -> Table:
    factors = inputs.run.dataset.factors
    columns = [
        Column("Factor", [inputs.shown.with_unit(factor.name) for factor in factors], "left"),
        Column("Setting", settings_of(optimum), "centre"),
    ]
    ranges = optimum_tables.conditions(optimum).drop(columns=["factor", "setting", "unit"], errors="ignore")
    for name, texts in ranges.items():
        cells = [
            text if factor.categorical else text.replace("-", MINUS)
            for factor, text in zip(factors, texts, strict=True)
        ]
        columns.append(Column(str(name).capitalize(), cells, "centre"))
    if inputs.surface_optimum:
        name = inputs.models_named(inputs.polynomials)
        columns.append(Column(f"Optimum by {name}", settings_of(inputs.surface_optimum), "centre"))
    window = f"Within its window a factor may move alone while desirability keeps {NEAR_THE_BEST:.0%} of its value."
    caption = f"The best conditions, by {inputs.models_named(optimum.choice.labels)}. {window}"
    return Table("best-conditions", caption, columns, place=Place.HTML)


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
    yield from relevant_findings(run, {*inputs.choice.labels.items(), *inputs.polynomials.items()})
    for finding in run.findings:
        if finding.model and finding.response and finding.model not in run.labels(finding.response):
            yield finding
    for _, confirmed in inputs.confirmations:
        yield from confirmed.of(inputs.choice.labels).findings
    yield from confirmations_left_behind(run)
    if inputs.optimum:
        yield from inputs.optimum.findings


def _merged(inputs: ReportInputs, findings: list[Finding]) -> Iterator[str]:
    """Words the findings. One that three or more responses share is told once."""
    shown = inputs.shown
    alike: dict[tuple[str, str | None], list[Finding]] = {}
    for finding in findings:
        response = finding.response and shown.has(finding.response) and shown.name(finding.response)
        labelled = replace(
            finding, response=response or finding.response, model=finding.model and shown.model(finding.model)
        )
        alike.setdefault((finding.code, finding.model), []).append(labelled)
    for group in alike.values():
        others = dict.fromkeys(finding.response for finding in group[1:] if finding.response)
        if len(others) >= 2:
            yield f"{group[0]} The same holds, with other figures, for {listing(others, _MOST_NAMED_RESPONSES)}."
        else:
            yield from map(str, group)
