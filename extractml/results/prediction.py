"""A run's predictions for a table of new conditions."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property, partial

import numpy as np
import pandas as pd

from extractml.arrays import Columns, Floats
from extractml.errors import InputError, listing
from extractml.experiment.explored_region import ExploredRegion
from extractml.experiment.impossible_settings import refuse_impossible_settings
from extractml.export.joining import join_columns
from extractml.findings import Finding
from extractml.models.model import Model
from extractml.results.model_choice import ModelChoice, load_model, pairs_of
from extractml.results.relevant_findings import relevant_findings
from extractml.stages import stage
from extractml.storage.run import Run
from extractml.tables.files.opening import source_name
from extractml.tables.sheet import TableSource
from extractml.tables.study.new_conditions import read_conditions
from extractml.threads import by_rows, one_thread

# The endings of a response's columns.
_LEADING = ("predicted", "low", "high")
_TEXTBOOK = ("textbook_low", "textbook_high")


@dataclass
class Predictions:
    """The table of `predict`, a part at a time, so that its size does not matter."""

    run: Run
    choices: list[ModelChoice]
    table: TableSource
    sheet: str | None
    names_the_model: bool  # whether a column says which model a row is from
    jobs: int | None
    cells: str | None = None  # the table's rectangle in its sheet
    is_one_setting: bool = False  # whether the table was made from `at`
    table_notes: tuple[str, ...] = ()
    # These count the rows of the parts so far.
    rows_outside: int = 0  # of the explored region
    rows_at_limit: Counter[tuple[str, str, float]] = field(default_factory=Counter)  # by response, label and limit

    def __iter__(self) -> Iterator[pd.DataFrame]:
        dataset = self.run.dataset
        with one_thread():
            explored = ExploredRegion.of(dataset.factors, dataset.x)
        for cells, x in self._conditions():
            with one_thread(), stage("Predicting"):
                outside = ~explored.holds(x)
                by_choice = [self._columns(choice, x) | {"outside": outside} for choice in self.choices]
            self.rows_outside += int(outside.sum())
            tables = [join_columns(cells, after=columns) for columns in by_choice]
            part = tables[0]
            if self.names_the_model:
                part = pd.concat(tables).sort_index(kind="stable")
            if isinstance(self.table, pd.DataFrame):
                part.index = self.table.index[part.index]
            yield part

    @property
    def notes(self) -> tuple[str, ...]:
        """What helps to read the table."""
        notes = [*self.choices[0].notes, *self.table_notes]
        coded = [factor.name for factor in self.run.dataset.factors if factor.only_coded]
        if coded:
            notes.append(f"These are in coded levels, as in the study's table: {listing(coded, most=20)}.")
        polynomials = [model for model in self._models.values() if model.has_textbook_interval]
        if any(model.predicts_textbook_interval for model in polynomials):
            notes.append(
                "An earlier version stored this run, so its polynomials give the textbook interval, "
                "which is often too narrow. Fit the study again for one that allows for the errors on unseen runs."
            )
        elif polynomials:
            notes.append("A polynomial's low and high are the wider of its textbook and its cross-validated interval.")
        return tuple(notes)

    @property
    def findings(self) -> tuple[Finding, ...]:
        """What bears on these predictions, once all the parts have been read."""
        findings = [*self.run.notices, *relevant_findings(self.run, pairs_of(self.choices))]
        if self.rows_outside:
            message = (
                f"Rows outside the region that the runs explored: {self.rows_outside:,}. "
                "Their predictions are extrapolations."
            )
            findings.append(Finding("outside", message))
        for (response, label, limit), count in (+self.rows_at_limit).items():
            message = f"Rows in which the model would pass {limit:g}, and which are given that limit: {count:,}."
            findings.append(Finding("beyond-limit", message, response, label))
        return tuple(dict.fromkeys(findings))

    @cached_property
    def _models(self) -> dict[tuple[str, str], Model]:
        """The chosen models, by response and label."""
        return {pair: load_model(self.run, *pair) for pair in pairs_of(self.choices)}

    def _conditions(self) -> Iterator[tuple[pd.DataFrame, Floats]]:
        """Yields each part's own cells and its settings, and refuses settings that no model can speak for."""
        dataset = self.run.dataset
        rows_so_far = 0
        try:
            for cells, x in read_conditions(self.table, self.run.config, dataset, self.sheet, cells=self.cells):
                self._refuse_impossible(x, rows_so_far)
                rows_so_far += len(x)
                yield cells, x
        except InputError as error:
            if self.is_one_setting:
                raise _about_one_setting(error) from None
            raise

    def _refuse_impossible(self, x: Floats, rows_before: int) -> None:
        dataset = self.run.dataset
        rows = None
        if not self.is_one_setting:
            rows = rows_before + np.arange(1, len(x) + 1)
        try:
            refuse_impossible_settings(dataset.factors, dataset.x, x, rows)
        except InputError as error:
            if isinstance(self.table, pd.DataFrame):
                raise
            raise error.within(source_name(self.table)) from None

    def _columns(self, choice: ModelChoice, x: Floats) -> Columns:
        """One choice's figures. They are blank where only other choices have them."""
        columns: Columns = {}
        blank = np.full(len(x), np.nan)
        if self.names_the_model:
            columns["model"] = [choice.name] * len(x)
        for response in self.run.config.responses:
            for (modelled, _), model in self._models.items():
                if modelled == response:
                    columns |= {f"{response}_{ending}": blank for ending in _endings(model)}
            if response not in choice.labels:
                continue
            label = choice.labels[response]
            model = self._models[response, label]
            figures = by_rows(partial(_figures, model), x, self.jobs)
            for ending, values in zip(_endings(model), figures.T, strict=True):
                columns[f"{response}_{ending}"] = values
            for limit in filter(np.isfinite, model.limits):
                self.rows_at_limit[response, label, limit] += int((figures[:, 0] == limit).sum())
        return columns


def _endings(model: Model) -> tuple[str, ...]:
    """The endings of a model's columns."""
    if model.has_textbook_interval and not model.predicts_textbook_interval:
        return (*_LEADING, *_TEXTBOOK)
    return _LEADING


def _figures(model: Model, x: Floats) -> Floats:
    """The prediction and its intervals, a column for each of the model's endings."""
    names = _endings(model)
    if model.has_textbook_interval and model.predicts_textbook_interval:
        names = ("predicted", *_TEXTBOOK)
    forecast = model.forecast(x)
    return np.column_stack([forecast[name] for name in names])


def _about_one_setting(error: InputError) -> InputError:
    """The same fault, laid to `at` and not to the row of a table that the user never made."""
    message = str(error)
    if error.column and "column " in message:
        message = message.partition("column ")[2]
    return InputError(message, key=error.key, column=error.column, argument="at")
