"""The next experiments for a study, and their run sheet."""

import numpy as np
import pandas as pd

from extractml.arrays import Floats, seed_of
from extractml.config.dataset import DatasetSpec
from extractml.config.models.families import family_of
from extractml.config.models.gp import GpSpec
from extractml.designs.run_sheet import run_sheet
from extractml.errors import InputError
from extractml.models.fitting import fit_models
from extractml.models.model import Failure, Model, Task
from extractml.models.transform import Transform
from extractml.optimization.goals import Goals
from extractml.optimization.landscape import Landscape
from extractml.optimization.next_runs import next_runs
from extractml.optimization.region import SearchRegion
from extractml.storage.run import Run
from extractml.tables.study.coded_levels import coded_levels
from extractml.threads import one_thread

# A gain below this share of the desirability scale is not worth a day in the lab.
LITTLE_GAIN = 0.01


def suggest_rows(run: Run, count: int) -> tuple[pd.DataFrame, float]:
    """A run sheet of new rows, and their expected gain as a share of the range of desirability seen so far."""
    config = run.config
    dataset = run.dataset
    with one_thread():
        region = SearchRegion.of(config, dataset.factors, dataset.x, "range")
        goals = Goals.of(config, dataset, region)
        responses = [goal.name for goal in goals.goals if goal.name in config.responses]
        models = {response: _model_with_posterior(run, response) for response in responses}
        rng = np.random.default_rng(seed_of(config.seed, "suggest"))
        batch = next_runs(Landscape(region, goals, models), dataset.pending, count, rng)
    return _sheet(run, batch.x), batch.gain


def _model_with_posterior(run: Run, response: str) -> Model:
    """The run's own, or else a Gaussian process fitted now."""
    for label in run.labels(response):
        if family_of(run.config.models[label]).has_posterior:
            return run.model(response, label)
    data = run.dataset.data(response)
    transform = Transform.named(run.config.responses[response].transform)
    task = Task(np.ones(len(data.y), bool), seed_of(run.config.seed, response, "gp"))
    (model,) = fit_models(GpSpec(family="gp"), data, [task], transform)
    if isinstance(model, Failure):
        raise InputError(f"suggest: {response}: {model.message}")
    return model


def _sheet(run: Run, x: Floats) -> pd.DataFrame:
    """The run sheet, with what else the table needs of a new row: its block and group, and any coded levels."""
    config = run.config
    dataset = run.dataset
    assert config.dataset is not None
    last_row = max(int(dataset.rows.max()), len(dataset.rows) + len(dataset.pending), *config.dataset.exclude_rows)
    sheet = run_sheet(config, dataset.factors, x, last_row + 1)
    for (name, factor), notation, values in zip(config.factors.items(), dataset.notations, x.T, strict=True):
        if notation.coded:
            sheet[f"{name} (coded)"] = coded_levels(values, factor)
    for header in _label_columns(config.dataset):
        if header.casefold() not in {str(known).casefold() for known in sheet}:
            sheet[header] = np.nan
    return sheet


def _label_columns(spec: DatasetSpec) -> list[str]:
    """The columns that say to which block, group or extraction a row belongs."""
    headers = []
    if spec.block:
        headers.append(spec.block)
    if isinstance(spec.group, tuple):
        headers += spec.group
    headers += spec.average_by or ()
    return headers
