"""The range, mean and scatter of each measured column."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from extractml.reporting.inputs import ReportInputs
from extractml.typeset.blocks import Block, Column, NumberSheet, Place, Table
from extractml.typeset.numbers import decimals_for, fixed, typed_decimals
from extractml.typeset.spans import N, Text

_STATISTICS = {"min": "Minimum", "max": "Maximum", "mean": "Mean", "median": "Median", "std": "SD"}


def descriptive_statistics(inputs: ReportInputs) -> Iterator[Block]:
    """Describes the numeric factors and the responses, as papers do that split their rows into training and test."""
    if inputs.run.config.validation.scheme != "holdout":
        return
    dataset = inputs.run.dataset
    values = {factor.name: x for factor, x in zip(dataset.factors, dataset.x.T, strict=True) if not factor.categorical}
    factor_count = len(values)
    values |= {response: dataset.data(response).y for response in inputs.responses}
    statistics = pd.DataFrame({name: pd.Series(its).agg(["count", *_STATISTICS]) for name, its in values.items()}).T
    yield NumberSheet("Descriptive statistics", statistics.rename(columns={"std": "sd"}).reset_index(names="variable"))

    columns = [
        Column("Variable", list(map(inputs.shown.with_unit, values)), "left"),
        Column(N, [fixed(count, 0) for count in statistics["count"]]),
    ]
    for statistic, header in _STATISTICS.items():
        is_measured = statistic in ("min", "max")
        cells = [_written(inputs, name, values[name], statistics[statistic][name], is_measured) for name in values]
        columns.append(Column(header, cells))
    caption = "Descriptive statistics of the factors and responses."
    notes = ["SD, standard deviation."]
    yield Table("descriptives", caption, columns, notes, Place.PAPER, rules=[factor_count], priority=5)


def _written(inputs: ReportInputs, name: str, values: np.ndarray, statistic: float, is_measured: bool) -> Text:
    """Writes a statistic as its response is written, or with three digits of its factor's scatter."""
    if name in inputs.responses and is_measured:
        return inputs.measured(name, statistic)
    if name in inputs.responses:
        return inputs.written(name, statistic)
    return fixed(statistic, max(decimals_for(float(values.std()), 3), typed_decimals(values) or 0))
