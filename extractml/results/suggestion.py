"""The next experiments for a study, and their run sheet."""

import numpy as np
import pandas as pd

from extractml.arrays import Floats, seed_of
from extractml.config.dataset import DatasetSpec
from extractml.designs.run_sheet import run_sheet
from extractml.findings import Finding
from extractml.optimization.goals import Goals
from extractml.optimization.landscape import Landscape
from extractml.optimization.next_runs import next_runs
from extractml.optimization.region import SearchRegion
from extractml.results.optimum_certainty import label_with_posterior, model_with_posterior
from extractml.results.relevant_findings import relevant_findings
from extractml.storage.run import Run
from extractml.tables.study.coded_levels import coded_levels
from extractml.threads import one_thread

# A gain below this share of the desirability scale is not worth a day in the lab.
LITTLE_GAIN = 0.01


def suggest_rows(run: Run, count: int) -> tuple[pd.DataFrame, float, SearchRegion]:
    """A run sheet, its expected gain as a share of the range of desirability seen so far, and where it was sought."""
    config = run.config
    dataset = run.dataset
    with one_thread():
        region = SearchRegion.of(
            config, dataset.factors, dataset.x, "range", by_level=config.optimize.region != "range"
        )
        goals = Goals.of(config, dataset, region)
        responses = [goal.name for goal in goals.goals if goal.name in config.responses]
        models = {response: model_with_posterior(run, response) for response in responses}
        rng = np.random.default_rng(seed_of(config.seed, "suggest"))
        batch = next_runs(Landscape(region, goals, models), dataset.pending, count, rng)
    return _sheet(run, batch.x), batch.gain, region


def suggestion_findings(run: Run) -> list[Finding]:
    """The run's findings on its data, and on the stored models that suggestions rest on."""
    pairs = []
    for response, spec in run.config.responses.items():
        if spec.goal != "none" or response in run.config.optimize.goals:
            pairs += [(response, label) for label in run.labels(response)]
    return [
        finding
        for finding in relevant_findings(run, pairs)
        if not (finding.response and finding.model) or finding.model == label_with_posterior(run, finding.response)
    ]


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
