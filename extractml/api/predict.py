"""`predict`: predictions for new conditions."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Unpack

import numpy as np
import pandas as pd

from extractml.api.result import Result
from extractml.arrays import Columns, Floats
from extractml.experiment.explored_region import ExploredRegion
from extractml.export.joining import join_columns
from extractml.findings import Finding
from extractml.fitting.open_study import StudyOptions, StudySource, open_study
from extractml.models.model import Model
from extractml.results.model_choice import ModelChoice, choose, load_model, pairs_of
from extractml.storage.run import Run
from extractml.tables.sheet import TableSource
from extractml.tables.study.new_conditions import read_conditions
from extractml.threads import by_rows, one_thread


@dataclass
class Predictions:
    """The table of `predict`, a part at a time, so that its size does not matter."""

    run: Run
    choices: list[ModelChoice]
    table: TableSource
    sheet: str | None
    named: bool  # whether a column says which model a row is from
    jobs: int | None
    outside: int = 0  # rows so far

    def __iter__(self) -> Iterator[pd.DataFrame]:
        dataset = self.run.dataset
        with one_thread():
            hull = ExploredRegion.of(dataset.factors, dataset.x)
            models = {pair: load_model(self.run, *pair) for pair in pairs_of(self.choices)}
        for cells, x in read_conditions(self.table, self.run.config, dataset, self.sheet):
            with one_thread():
                outside = ~hull.holds(x)
                parts = [self._columns(choice, models, x) | {"outside": outside} for choice in self.choices]
            self.outside += int(outside.sum())
            tables = [join_columns(cells, after=columns) for columns in parts]
            yield pd.concat(tables).sort_index(kind="stable") if self.named else tables[0]

    def _columns(self, choice: ModelChoice, models: dict[tuple[str, str], Model], x: Floats) -> Columns:
        columns: Columns = {"model": [choice.name] * len(x)} if self.named else {}
        covered = {response for response, _ in models}
        for response in filter(covered.__contains__, self.run.config.responses):
            model = models.get((response, choice.labels.get(response, "")))
            figures = by_rows(partial(_figures, model), x, self.jobs) if model else np.full((len(x), 3), np.nan)
            columns |= zip((f"{response}_{end}" for end in ("predicted", "low", "high")), figures.T, strict=True)
        return columns

    def result(self, table: pd.DataFrame) -> Result:
        message = (
            f"Rows outside the region that the runs explored: {self.outside:,}. Their predictions are extrapolations."
        )
        return Result(
            title="Predictions, with 95% prediction intervals",
            table=table,
            notes=self.choices[0].notes,
            findings=(*self.run.notices, *([Finding("outside", message)] if self.outside else [])),
        )


def _figures(model: Model, x: Floats) -> Floats:
    """The prediction and its interval. The prediction is the median, which comes at no cost where there is one."""
    figures = model.quantiles(x, np.array([0.5, 0.025, 0.975]))
    if np.isnan(figures[:, 0]).any():
        figures[:, 0] = model.predict(x)
    return figures


def predict_in_parts(
    study: StudySource,
    table: TableSource,
    model: str | None = None,
    sheet: str | None = None,
    **options: Unpack[StudyOptions],
) -> Predictions:
    run = open_study(study, **options)
    return Predictions(run, choose(run, model), table, sheet, model == "all", options.get("jobs"))


def predict(
    study: StudySource,
    table: TableSource,
    model: str | None = None,
    sheet: str | None = None,
    **options: Unpack[StudyOptions],
) -> Result:
    """`table` is a file or a DataFrame with a column for each factor."""
    parts = predict_in_parts(study, table, model, sheet, **options)
    return parts.result(pd.concat(list(parts), ignore_index=True))
