"""IC50 values, as a paper prints them."""

import re

import pandas as pd

from extractml.reporting.included.drawing import LabPlot
from extractml.reporting.included.step import IncludedStep
from extractml.typeset.blocks import Column, Figure, Paragraph, Table
from extractml.typeset.numbers import MINUS
from extractml.typeset.spans import R2, Rich, Text, joined, listed, rich, see, sub

_IC50 = "IC" + sub("50")
_MOST_TOLD = 8  # further samples are left to the table


def potency_step(manuscript: pd.DataFrame, methods: str, key: str, plot: LabPlot) -> IncludedStep:
    """Writes up dose-response curves, from their table: the sample, its IC50, and then the curve's figures."""
    samples, *figures = (list(map(str, cells)) for _, cells in manuscript.items())
    headers = [R2 if header == "R²" else _typeset(str(header)) for header in manuscript.columns]
    columns = [Column(headers[0], samples, "left")]
    for header, cells in zip(headers[1:], figures, strict=True):
        columns.append(Column(header, [re.sub(r"(?<!\w)-(?=\d)", MINUS, cell) or "–" for cell in cells], "centre"))
    notes: list[Text] = [_IC50 + ", the dose that gives a response of 50%; CI, confidence interval."]
    text = "The " + _IC50 + " of each sample was read from its fitted curve" + see(f"{key}-figure") + see(key) + "."
    if len(samples) <= _MOST_TOLD:
        values = listed(f"{value} for {sample}" for sample, value in zip(samples, figures[0], strict=True))
        text = (
            "From the fitted curves" + see(f"{key}-figure") + ", the " + headers[1] + " was " + values + see(key) + "."
        )
    results = (
        Paragraph(text),
        Table(key, _IC50 + " of each sample.", columns, notes, priority=4),
        Figure(f"{key}-figure", key, "Dose–response curves. Points are means, and bars their SD.", plot, priority=5),
    )
    return IncludedStep("Dose–response analysis", _typeset(methods), results, follows_optimum=True)


def _typeset(text: str) -> Rich:
    first, *others = text.split("IC50")
    return rich(first, joined("", (_IC50 + other for other in others)))
