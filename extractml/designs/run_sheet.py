"""A sheet of runs to carry out, which the config reads as its table once it is filled in."""

from pathlib import Path

import numpy as np
import pandas as pd

from extractml.arrays import Floats, Ints
from extractml.config.design import DesignSpec
from extractml.config.study import Config
from extractml.designs.plan import DesignPlan
from extractml.experiment.data import Factor
from extractml.experiment.dataset import Dataset, factor_frame
from extractml.export.saving import save_tables
from extractml.tables.study.batches import batch_header, new_labels

SHEET_TITLE = "Runs"


def run_sheet(config: Config, factors: tuple[Factor, ...], x: Floats, first_run: int = 1) -> pd.DataFrame:
    """`run`, each factor in actual units, and an empty column per covariate, response or assay.

    The headers are the config's. `factors` and `x` need not hold the covariates.
    """
    settings = factor_frame(factors, x)
    sheet = pd.DataFrame(index=settings.index)
    for name, factor in config.factors.items():
        sheet[factor.column or name] = np.nan if factor.role == "covariate" else settings[name]
    for name, response in config.responses.items():
        for header in response.column or [name]:
            sheet[header] = np.nan
    sheet.insert(0, "run number" if "run" in sheet else "run", np.arange(first_run, first_run + len(x)))
    return sheet


def sheet_of_plan(config: Config, spec: DesignSpec, plan: DesignPlan, existing: Dataset | None) -> pd.DataFrame:
    """Makes a plan's run sheet. Its rows and blocks are numbered on from those of the `existing` table."""
    if existing:
        sheet = run_sheet(config, plan.space.factors, plan.x, next_row(config, existing))
        return with_batches(sheet, config, existing.block_labels, plan.blocks)
    sheet = run_sheet(config, plan.space.factors, plan.x)
    block_header = config.dataset.block if config.dataset else None
    if block_header or spec.blocks > 1:
        sheet.insert(1, block_header or "block", plan.blocks + 1)
    elif config.is_adaptive:
        sheet.insert(1, batch_header(config), plan.blocks + 1)
    return sheet


def next_row(config: Config, dataset: Dataset) -> int:
    """The number of the data row below the table's last."""
    excluded = config.dataset.exclude_rows if config.dataset else ()
    return max(int(dataset.rows.max()), *dataset.pending_rows, *excluded, len(dataset.x) + len(dataset.pending)) + 1


def with_batches(sheet: pd.DataFrame, config: Config, taken: tuple[str, ...], batches: Ints) -> pd.DataFrame:
    """Adds each row's batch, counted from 0, to a follow-up sheet. `taken` holds the labels that the table has."""
    labels = np.array(new_labels(config, taken, int(batches.max(initial=0)) + 1))
    header = batch_header(config)
    # Where the table may have no such column yet, it comes last, so that the others still stand under their headers.
    place = 1 if config.is_adaptive or (config.dataset and config.dataset.block) else sheet.shape[1]
    sheet = sheet.copy()
    sheet.insert(place, header, labels[batches])
    return sheet


def save_run_sheet(table: pd.DataFrame, path: Path) -> None:
    """Saves the sheet. Call it inside `outputs.guarding`."""
    save_tables({SHEET_TITLE: table}, path)
