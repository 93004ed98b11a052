"""IC50 values, as a paper prints them."""

import re
from collections.abc import Sequence

import pandas as pd

from extractml.lab.dose_response.estimate import Potency
from extractml.lab.dose_response.results import sample_in_sentence, shared_response
from extractml.lab.wording import quantity
from extractml.reporting.included.drawing import LabPlot
from extractml.reporting.included.step import IncludedStep
from extractml.text import with_shared_decimals
from extractml.typeset.blocks import Block, Column, Figure, Paragraph, Table
from extractml.typeset.numbers import MINUS
from extractml.typeset.spans import R2, Rich, Text, joined, listed, rich, see, sub

_IC50 = "IC" + sub("50")
_SIDES = {">": "above the highest dose", "<": "below the lowest dose"}
_MOST_DRAWN = 100  # further samples' panels would not fit on a page
_MOST_TOLD = 8  # further samples are left to the table


def potency_step(
    potencies: Sequence[Potency], manuscript: pd.DataFrame, methods: str, key: str, plot: LabPlot
) -> IncludedStep:
    """Writes up dose-response curves, with their table: the sample, its IC50, and then the curve's figures."""
    samples, *figures = (list(map(str, cells)) for _, cells in manuscript.items())
    headers = [R2 if header == "R²" else _typeset(str(header)) for header in manuscript.columns]
    columns = [Column(headers[0], samples, "left")]
    for header, cells in zip(headers[1:], figures, strict=True):
        columns.append(Column(header, [re.sub(r"(?<!\w)-(?=\d)", MINUS, cell) or "–" for cell in cells], "centre"))
    response = shared_response(potencies)
    of_response = f" for {response}" if response else ""
    measure = _IC50 + of_response
    notes: list[Text] = [_IC50 + f", the dose that gives 50% {response or 'response'}; CI, confidence interval."]
    caption = f"Dose–response curves{of_response}. Points are means, and bars their SD."
    results: list[Block] = [
        Paragraph(_text(potencies, measure, key)),
        Table(key, "Each sample’s " + measure + ".", columns, notes, priority=4),
    ]
    if len(potencies) <= _MOST_DRAWN:
        results.append(Figure(f"{key}-figure", key, caption, plot, priority=5))
    return IncludedStep("Dose–response analysis", _typeset(methods), tuple(results), follows_optimum=True)


def _text(potencies: Sequence[Potency], measure: Rich, key: str) -> Rich:
    """Gives each IC50 with its unit, and then the samples that have none."""
    if len(potencies) > _MOST_TOLD:
        return "Each sample’s " + measure + " was read from its fitted curve" + see(f"{key}-figure") + see(key) + "."
    values = []
    bounds = []
    lacking = []
    for potency in potencies:
        series = potency.sample.series
        name = sample_in_sentence(potency, potencies)
        of_sample = f" for {name}" if name else ""
        if potency.curve:
            ic50, *_ = with_shared_decimals(potency.ic50, 3)
            values.append(quantity(ic50, series.x_name, series.x_unit) + of_sample)
        elif potency.bound:
            sign, dose = potency.bound.split()
            bounds.append(f"{_SIDES[sign]} (" + quantity(dose, series.x_name, series.x_unit) + ")" + of_sample)
        else:
            lacking.append(name or "the sample")
    statements = []
    if values:
        statements.append("was " + listed(values))
    if bounds:
        statements.append("lay " + listed(bounds))
    if lacking:
        statements.append("could not be determined for " + listed(lacking))
    opening = "From the dose–response curves" + see(f"{key}-figure") + ", the " + measure + " "
    return opening + joined(". It ", [statements[0] + see(key), *statements[1:]]) + "."


def _typeset(text: str) -> Rich:
    first, *others = text.split("IC50")
    return rich(first, joined("", (_IC50 + other for other in others)))
