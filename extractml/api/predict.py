"""`predict`: predictions for new conditions."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Unpack

import numpy as np
import pandas as pd

from extractml.api.result import Result
from extractml.arrays import Columns
from extractml.export.joining import around
from extractml.findings import Finding
from extractml.fitting.choice import Choice, choose, load_model
from extractml.fitting.studies import Study, StudyOptions, open_study
from extractml.optimization.hull import Hull
from extractml.storage.run import Run
from extractml.tables.conditions import read_conditions
from extractml.tables.sheet import TableSource
from extractml.threads import one_thread


@dataclass
class Predictions:
    """The table of `predict`, a part at a time, so that its size does not matter."""

    run: Run
    choices: list[Choice]
    table: TableSource
    sheet: str | None
    named: bool  # whether a column says which model a row is from
    outside: int = 0  # rows so far

    def __iter__(self) -> Iterator[pd.DataFrame]:
        dataset = self.run.dataset
        with one_thread():
            hull = Hull.of(dataset.factors, dataset.x)
            models = {pair: load_model(self.run, *pair) for choice in self.choices for pair in choice.labels.items()}
        responses = [
            name for name in self.run.config.responses if any(name in choice.labels for choice in self.choices)
        ]
        for cells, x in read_conditions(self.table, self.run.config, dataset, self.sheet):
            parts = []
            with one_thread():
                outside = ~hull.holds(x)
                for choice in self.choices:
                    columns: Columns = {"model": [choice.name] * len(x)} if self.named else {}
                    for response in responses:
                        model = models.get((response, choice.labels.get(response, "")))
                        figures = (model.predict(x), *model.interval(x)) if model else np.full((3, len(x)), np.nan)
                        columns |= zip(
                            (f"{response}_{end}" for end in ("predicted", "low", "high")), figures, strict=True
                        )
                    parts.append(around(cells, after=columns | {"outside": outside}))
            self.outside += int(outside.sum())
            yield pd.concat(parts).sort_index(kind="stable") if len(parts) > 1 else parts[0]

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


def predict_in_parts(
    study: Study,
    table: TableSource,
    model: str | None = None,
    sheet: str | None = None,
    **options: Unpack[StudyOptions],
) -> Predictions:
    run = open_study(study, **options)
    return Predictions(run, choose(run, model), table, sheet, model == "all")


def predict(
    study: Study,
    table: TableSource,
    model: str | None = None,
    sheet: str | None = None,
    **options: Unpack[StudyOptions],
) -> Result:
    """`table` is a file or a DataFrame with a column for each factor."""
    parts = predict_in_parts(study, table, model, sheet, **options)
    return parts.result(pd.concat(list(parts), ignore_index=True))
