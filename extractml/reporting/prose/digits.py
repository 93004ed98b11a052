"""Writes the text's numbers with the digits that the tables give them."""

from extractml.reporting.inputs import ReportInputs
from extractml.typeset.numbers import aligned, fixed
from extractml.typeset.spans import Text


def r2(value: float) -> str:
    """Writes an R², or another share of a variance."""
    return fixed(value, 4)


def rmse(inputs: ReportInputs, response: str) -> dict[str, Text]:
    """Writes each model's held-out RMSE, by its label, with the decimals that a response's models share."""
    rows = inputs.run.rows_of("comparison", response)
    return dict(zip(rows["model"], aligned(rows["rmse"], 3), strict=True))
