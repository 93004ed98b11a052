"""The report's section on the measurements that were made to confirm the predictions."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from extractml.arrays import Floats
from extractml.reporting.inputs import ReportInputs
from extractml.reporting.prose import digits
from extractml.reporting.wording import models_note, symbols_note
from extractml.results.confirmation import Confirmation
from extractml.typeset.blocks import Block, Column, NumberSheet, Place, Table
from extractml.typeset.frames import columns_of
from extractml.typeset.numbers import as_typed, fixed
from extractml.typeset.spans import N, Text, rich

_MOST_PAPER_ROWS = 40  # a page
_ERROR_COLUMNS = ["response", "model", "n", "rmse", "mae", "mre_pct", "tic", "r2"]
# An optimum is rounded to what can be set. Within this share of each factor's range, a setting is still that optimum.
_SAME_OPTIMUM = 0.06


@dataclass(frozen=True)
class _Check:
    """One model's prediction of one response, at one setting that was measured."""

    response: str
    label: str
    x: Floats
    figures: pd.Series  # n, predicted, observed, sd, discrepancy_pct, low, high and inside
    is_its_optimum: bool


def confirmation(inputs: ReportInputs) -> Iterator[Block]:
    """Sets all new measurements against the predictions in one table, and gives every model's error on them."""
    checks = [check for _, confirmed in inputs.confirmations for check in _checks(inputs, confirmed)]
    if checks:
        yield _table(inputs, checks)
    for name, confirmed in inputs.confirmations:
        keys = {"measurements": name}
        yield NumberSheet("Confirmation", confirmed.table, keys)
        yield NumberSheet("Confirmation errors", confirmed.metrics, keys)
        columns = columns_of(confirmed.metrics[_ERROR_COLUMNS], inputs.shown)
        caption = f"Each model’s error on the confirmation runs ({name})."
        yield Table("confirmation-errors", caption, columns, place=Place.SUPPLEMENT, stub=2)


def _checks(inputs: ReportInputs, confirmed: Confirmation) -> list[_Check]:
    """Picks the models that each setting tests: those whose optimum it is, or else the answer's and the equation's."""
    factors = inputs.run.dataset.factors
    after_settings = 2 + len(factors)
    names = [name.rstrip("_") for name in confirmed.summary.columns[after_settings:]]
    by_setting: dict[tuple[float, ...], list[_Check]] = {}
    for response, label, *cells in confirmed.summary.itertuples(index=False):
        values = [
            factor.levels.index(value) if factor.categorical else value
            for factor, value in zip(factors, cells, strict=False)
        ]
        x = np.array(values, float)
        figures = pd.Series(cells[len(factors) :], names)
        owners = _models_whose_optimum(inputs, x, response)
        if label in (owners or {inputs.choice.labels[response], inputs.polynomials.get(response)}):
            by_setting.setdefault(tuple(values), []).append(_Check(response, label, x, figures, bool(owners)))
    return [check for checks in by_setting.values() for check in checks]


def _models_whose_optimum(inputs: ReportInputs, x: Floats, response: str) -> set[str | None]:
    dataset = inputs.run.dataset
    tolerance = _SAME_OPTIMUM * np.ptp(dataset.x, axis=0)
    tolerance[[factor.categorical for factor in dataset.factors]] = 0
    tolerance[[factor.covariate for factor in dataset.factors]] = np.inf
    near = [found for found in inputs.optima if (np.abs(found.x[0] - x) <= tolerance).all()]
    return {found.choice.labels.get(response) for found in near} & set(inputs.labels(response))


def _table(inputs: ReportInputs, checks: list[_Check]) -> Table:
    shown = inputs.shown
    is_new = [index == 0 or not np.array_equal(check.x, checks[index - 1].x) for index, check in enumerate(checks)]
    columns = []
    for position, factor in enumerate(inputs.run.dataset.factors):
        cells: list[Text] = []
        for check, begins in zip(checks, is_new, strict=True):
            value = check.x[position]
            text = factor.levels[int(value)] if factor.categorical else as_typed(value)
            cells.append(text if begins else "")
        columns.append(Column(shown.symbol(factor.name) + shown.bracketed_unit(factor.name), cells, "centre"))
    responses = list(dict.fromkeys(check.response for check in checks))
    group: Text = shown.with_unit(responses[0])
    if len(responses) > 1:
        columns.append(Column("Response", [shown.with_unit(check.response) for check in checks], "left"))
        group = ""
    written = [_written(inputs, check) for check in checks]
    columns += [
        Column("Model", [shown.model(check.label) + "†" * check.is_its_optimum for check in checks], "left"),
        Column("Predicted", [predicted for predicted, _, _ in written], group=group),
        Column("95% interval", [interval for _, interval, _ in written], "centre", group),
        Column("Observed", [observed for _, _, observed in written], group=group),
        Column(N, [fixed(check.figures["n"], 0) for check in checks]),
        Column("Error (%)", [fixed(check.figures["discrepancy_pct"], 1) for check in checks]),
    ]
    place = Place.PAPER if len(checks) <= _MOST_PAPER_ROWS else Place.SUPPLEMENT
    rules = [index for index, begins in enumerate(is_new) if index and begins and len(responses) > 1]
    caption = "New measurements against the models’ predictions."
    return Table("confirmation", caption, columns, list(_notes(inputs, checks)), place, rules=rules, priority=1)


def _written(inputs: ReportInputs, check: _Check) -> tuple[Text, Text, Text]:
    """Writes the prediction, its interval, and the observed mean with its SD."""
    texts = {name: inputs.written(check.response, check.figures[name]) for name in ("low", "high")}
    interval = rich(texts["low"], " to ", texts["high"]) if texts["low"] else ""
    observed = digits.observed(inputs, check.response, *check.figures[["observed", "sd", "n"]])
    return inputs.written(check.response, check.figures["predicted"]), interval, observed


def _notes(inputs: ReportInputs, checks: list[_Check]) -> Iterator[Text]:
    yield symbols_note(inputs)
    if any(check.is_its_optimum for check in checks):
        yield "† The conditions are this model’s optimum, or close to it."
    if any(pd.notna(check.figures["sd"]) for check in checks):
        yield "Observed values are means ± SD."
    yield rich("The interval is that predicted for the mean of ", N, " runs.")
    yield "Error = 100 × (observed − predicted)/predicted."
    yield models_note(inputs, [check.label for check in checks])
