"""Writes the text's numbers with the digits that the tables give them."""

from extractml.reporting.inputs import ReportInputs
from extractml.typeset.numbers import aligned, fixed
from extractml.typeset.spans import Text, joined


def r2(value: float) -> str:
    """Writes an R², or another share of a variance."""
    return fixed(value, 4)


def observed(inputs: ReportInputs, response: str, mean: float, sd: float, count: int) -> Text:
    """Writes the result of so many confirmation runs: a lone one as it was measured, or else their mean ± SD."""
    write = inputs.measured if count == 1 else inputs.written
    return joined(" ± ", (write(response, mean), write(response, sd)))


def rmse(inputs: ReportInputs, response: str) -> dict[str, Text]:
    """Writes each model's held-out RMSE, by its label, with the decimals that a response's models share."""
    rows = inputs.run.rows_of("comparison", response)
    return dict(zip(rows["model"], aligned(rows["rmse"], 3), strict=True))
