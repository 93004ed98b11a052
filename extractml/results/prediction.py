"""A run's predictions for a table of new conditions."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from extractml.arrays import Columns, Floats
from extractml.experiment.explored_region import ExploredRegion
from extractml.export.joining import join_columns
from extractml.models.model import Model
from extractml.results.model_choice import ModelChoice, load_model, pairs_of
from extractml.storage.run import Run
from extractml.tables.sheet import TableSource
from extractml.tables.study.new_conditions import read_conditions
from extractml.threads import by_rows, one_thread

# Each column's ending and its quantile: the median, and the 95% prediction interval.
_QUANTILES = {"predicted": 0.5, "low": 0.025, "high": 0.975}


@dataclass
class Predictions:
    """The table of `predict`, a part at a time, so that its size does not matter."""

    run: Run
    choices: list[ModelChoice]
    table: TableSource
    sheet: str | None
    names_the_model: bool  # whether a column says which model a row is from
    jobs: int | None
    rows_outside: int = 0  # of the explored region, in the parts so far

    def __iter__(self) -> Iterator[pd.DataFrame]:
        dataset = self.run.dataset
        with one_thread():
            explored = ExploredRegion.of(dataset.factors, dataset.x)
            models = {pair: load_model(self.run, *pair) for pair in pairs_of(self.choices)}
        for cells, x in read_conditions(self.table, self.run.config, dataset, self.sheet):
            with one_thread():
                outside = ~explored.holds(x)
                by_choice = [self._columns(choice, models, x) | {"outside": outside} for choice in self.choices]
            self.rows_outside += int(outside.sum())
            tables = [join_columns(cells, after=columns) for columns in by_choice]
            if self.names_the_model:
                yield pd.concat(tables).sort_index(kind="stable")
            else:
                yield tables[0]

    def _columns(self, choice: ModelChoice, models: dict[tuple[str, str], Model], x: Floats) -> Columns:
        """One choice's figures. They are blank for a response that only other choices cover."""
        columns: Columns = {}
        if self.names_the_model:
            columns["model"] = [choice.name] * len(x)
        covered = {response for response, _ in models}
        for response in self.run.config.responses:
            if response not in covered:
                continue
            if response in choice.labels:
                model = models[response, choice.labels[response]]
                figures = by_rows(partial(_figures, model), x, self.jobs)
            else:
                figures = np.full((len(x), len(_QUANTILES)), np.nan)
            for ending, values in zip(_QUANTILES, figures.T, strict=True):
                columns[f"{response}_{ending}"] = values
        return columns


def _figures(model: Model, x: Floats) -> Floats:
    """The prediction and its interval. The prediction is the median, which comes at no cost where there is one."""
    forecast = model.forecast(x)
    if model.has_textbook_interval and model.predicts_textbook_interval:
        return np.column_stack([forecast[name] for name in ("predicted", "textbook_low", "textbook_high")])
    return np.column_stack([forecast[name] for name in _QUANTILES])
