"""`suggest`: the next experiments to run."""

import os
from pathlib import Path
from typing import Unpack

import numpy as np
import pandas as pd

from extractml.api.result import Result
from extractml.arrays import Floats, seed_of
from extractml.config.models.gp import GpSpec
from extractml.designs.run_sheet import run_sheet, write_run_sheet
from extractml.errors import InputError
from extractml.findings import Finding
from extractml.fitting.open_study import StudyOptions, StudySource, open_study
from extractml.models.fitting import fit_models
from extractml.models.model import Failure, Model, Task
from extractml.models.transform import Transform
from extractml.optimization.goals import Goals
from extractml.optimization.landscape import Landscape
from extractml.optimization.next_runs import MOST_RUNS, next_runs
from extractml.optimization.region import SearchRegion
from extractml.storage.run import Run
from extractml.tables.study.coded_levels import coded_levels
from extractml.threads import one_thread

_LITTLE = 0.01  # of the desirability scale


def suggest(
    study: StudySource,
    n: int = 3,
    output: str | os.PathLike[str] | None = None,
    force: bool = False,
    **options: Unpack[StudyOptions],
) -> Result:
    """A run sheet of `n` new runs inside the factors' ranges, chosen by a Gaussian process for the config's goals."""
    if not 1 <= n <= MOST_RUNS:
        raise InputError(f"-n: suggest between 1 and {MOST_RUNS} runs, not {n}.")
    run = open_study(study, **options)
    config, dataset = run.config, run.dataset
    with one_thread():
        region = SearchRegion.of(config, dataset.factors, dataset.x, "range")
        goals = Goals.of(config, dataset, region)
        models = {goal.name: _gaussian_process(run, goal.name) for goal in goals.goals if goal.name in config.responses}
        rng = np.random.default_rng(seed_of(config.seed, "suggest"))
        batch = next_runs(Landscape(region, goals, models), dataset.pending, n, rng)
    table = _sheet(run, batch.x)
    if output is not None:
        write_run_sheet(table, Path(output), force)
    gain = f"{batch.gain:.1%} of the range of desirability seen so far"
    findings = []
    if batch.gain < _LITTLE:
        message = f"More runs are unlikely to gain anything: these should add only {gain}. Confirm the optimum."
        findings.append(Finding("little-to-gain", message))
    notes: tuple[str, ...] = () if findings else (f"These runs are expected to raise the best result by {gain}.",)
    notes += (
        "Append them to the table, each column under its own heading; leave out `run` if the table has no such column. "
        "A row with no responses counts as pending, and is not suggested again.",
    )
    return Result(title="Next runs", table=table, notes=notes, findings=(*run.notices, *findings))


def _sheet(run: Run, x: Floats) -> pd.DataFrame:
    """With whatever else the table needs of a new row: its block and group, and coded levels if it is in those."""
    config, dataset, spec = run.config, run.dataset, run.config.dataset
    assert spec is not None
    last = max(int(dataset.rows.max()), len(dataset.rows) + len(dataset.pending), *spec.exclude_rows)
    sheet = run_sheet(config, dataset.factors, x, last + 1)
    for (name, factor), notation, values in zip(config.factors.items(), dataset.notations, x.T, strict=True):
        if notation.coded:
            sheet[f"{name} (coded)"] = coded_levels(values, factor)
    for header in [
        *filter(None, [spec.block]),
        *(spec.group if isinstance(spec.group, tuple) else ()),
        *(spec.average_by or ()),
    ]:
        if header.casefold() not in {str(known).casefold() for known in sheet}:
            sheet[header] = np.nan
    return sheet


def _gaussian_process(run: Run, response: str) -> Model:
    """The run's own, or else one fitted now."""
    for label in run.labels(response):
        if run.config.models[label].family == "gp":
            return run.model(response, label)
    data, transform = run.dataset.data(response), Transform.named(run.config.responses[response].transform)
    task = Task(np.ones(len(data.y), bool), seed_of(run.config.seed, response, "gp"))
    (model,) = fit_models(GpSpec(family="gp"), data, [task], transform)
    if isinstance(model, Failure):
        raise InputError(f"suggest: {response}: {model.message}")
    return model
