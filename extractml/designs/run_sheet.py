"""A sheet of runs to carry out, which the config reads as its table once it is filled in."""

from pathlib import Path

import numpy as np
import pandas as pd

from extractml.arrays import Floats
from extractml.config.design import DesignSpec
from extractml.config.study import Config
from extractml.designs.plan import DesignPlan
from extractml.experiment.data import Factor
from extractml.experiment.dataset import Dataset, factor_frame
from extractml.export.saving import save_tables


def run_sheet(config: Config, factors: tuple[Factor, ...], x: Floats, first_run: int = 1) -> pd.DataFrame:
    """`run`, each factor in actual units, and an empty column per response or assay, under the config's headers."""
    headers = {name: spec.column or name for name, spec in config.factors.items()}
    sheet = factor_frame(factors, x).rename(columns=headers)
    for name, response in config.responses.items():
        for header in response.column or [name]:
            sheet[header] = np.nan
    sheet.insert(0, "run number" if "run" in sheet else "run", np.arange(first_run, first_run + len(x)))
    return sheet


def sheet_of_plan(config: Config, spec: DesignSpec, plan: DesignPlan, existing: Dataset | None) -> pd.DataFrame:
    """Makes a plan's run sheet. Its rows and blocks are numbered on from those of the `existing` table."""
    earlier_rows = len(plan.existing)
    earlier_blocks = 0
    if existing and config.dataset:
        earlier_rows += len(config.dataset.exclude_rows)
        earlier_blocks = len(existing.block_names)
    sheet = run_sheet(config, plan.space.factors, plan.x, first_run=earlier_rows + 1)
    block_header = config.dataset.block if config.dataset else None
    if block_header or spec.blocks > 1:
        sheet.insert(1, block_header or "block", plan.blocks + earlier_blocks + 1)
    return sheet


def save_run_sheet(table: pd.DataFrame, path: Path) -> None:
    """Saves the sheet. Call it inside `outputs.guarding`."""
    save_tables({"Runs": table}, path)
