"""The next experiments for a study, and their run sheet."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from extractml.arrays import Floats, seed_of
from extractml.config.dataset import DatasetSpec
from extractml.designs.run_sheet import next_row, run_sheet, with_batches
from extractml.findings import Finding
from extractml.optimization.next_runs import NextRuns, next_runs
from extractml.results.optimum_certainty import label_with_posterior
from extractml.results.progress import StudyProgress, guiding_landscape, runs_left
from extractml.results.relevant_findings import relevant_findings
from extractml.stages import stage
from extractml.storage.run import Run
from extractml.tables.study.coded_levels import coded_levels
from extractml.threads import one_thread

_USUAL_COUNT = 3  # for a study that is not adaptive


@dataclass(frozen=True)
class NextBatch:
    """The rows to make next, and where the study stands before them."""

    chosen: NextRuns
    sheet: pd.DataFrame
    progress: StudyProgress


def usual_count(run: Run) -> int:
    """How many rows a batch has unless the user says: for an adaptive study, its `batch` or what is left."""
    left = runs_left(run.config, run.dataset)
    if left is None:
        return _USUAL_COUNT
    assert run.config.design is not None
    return min(run.config.design.batch, left)


def next_batch(run: Run, count: int) -> NextBatch:
    """Chooses the next rows. With a `count` of 0, it only tells the progress."""
    config = run.config
    dataset = run.dataset
    spent = None
    left = runs_left(config, dataset)
    if config.budget and left is not None:
        spent = 1 - max(left - count, 0) / config.budget
    with one_thread(), stage("Choosing the next runs"):
        rng = np.random.default_rng(seed_of(config.seed, "suggest"))
        chosen = next_runs(guiding_landscape(run), dataset.pending, count, spent, rng)
        progress = StudyProgress.of(config, dataset, chosen.outlook)
    return NextBatch(chosen, _sheet(run, chosen.x), progress)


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
    """The run sheet, with what else the table needs of a new row: its batch and group, and any coded levels."""
    config = run.config
    dataset = run.dataset
    assert config.dataset is not None
    sheet = run_sheet(config, dataset.factors, x, next_row(config, dataset))
    for (name, factor), notation, values in zip(config.factors.items(), dataset.notations, x.T, strict=True):
        if notation.coded and factor.role == "factor":
            sheet[f"{name} (coded)"] = coded_levels(values, factor)
    sheet = with_batches(sheet, config, dataset.block_labels or dataset.block_names, np.zeros(len(x), int))
    for header in _label_columns(config.dataset):
        if header.casefold() not in {str(known).casefold() for known in sheet}:
            sheet[header] = np.nan
    return sheet


def _label_columns(spec: DatasetSpec) -> list[str]:
    """The columns that say to which group or extraction a row belongs."""
    headers: list[str] = []
    if isinstance(spec.group, tuple):
        headers += spec.group
    headers += spec.average_by or ()
    return headers
