"""Every response's variable sensitivity ratios, in one table."""

from collections.abc import Iterator

import pandas as pd

from extractml.reporting.inputs import ReportInputs
from extractml.typeset.blocks import Block, Column, Table
from extractml.typeset.numbers import fixed


def sensitivity(inputs: ReportInputs) -> Iterator[Block]:
    """Gives each response a row and each factor a column, where the responses are too many for a figure each."""
    if not inputs.brief or inputs.design.is_screening:
        return
    shown = inputs.shown
    ratios = inputs.importance.pivot(index="response", columns="factor", values="vsr").reindex(inputs.responses)
    if ratios.isna().all(axis=None):
        return
    ranks = ratios.round(2).rank(axis=1, ascending=False, method="min")
    columns = [Column("Response", list(map(shown.name, inputs.responses)), "left")]
    if len(set(inputs.choice.labels.values())) > 1:
        columns.append(Column("Model", list(map(shown.model, inputs.choice.labels.values())), "left"))
    for factor in inputs.run.config.factors:
        columns.append(Column(shown.name(factor), list(map(_cell, ratios[factor], ranks[factor]))))
    caption = f"Variable sensitivity ratio (VSR) of each factor, by {inputs.models_named(inputs.choice.labels)}."
    notes = [
        "The VSR is the RMSE on unseen runs without the factor, divided by that with all factors; at 1 or below, the "
        "model does as well without it. Its rank within the row is in brackets."
    ]
    yield Table("sensitivity", caption, columns, notes, priority=3)


def _cell(ratio: float, rank: float) -> str:
    if pd.isna(ratio):
        return "–"
    return f"{fixed(ratio, 2)} ({rank:.0f})"
