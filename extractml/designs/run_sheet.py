"""A sheet of runs to carry out, which the config reads as its table once it is filled in."""

from pathlib import Path

import numpy as np
import pandas as pd

from extractml.arrays import Floats
from extractml.config.study import Config
from extractml.errors import InputError
from extractml.experiment.data import Factor
from extractml.experiment.dataset import factor_frame
from extractml.export.saving import save_tables


def run_sheet(config: Config, factors: tuple[Factor, ...], x: Floats, first_run: int = 1) -> pd.DataFrame:
    """`run`, each factor in actual units, and an empty column per response or assay, under the config's headers."""
    sheet = factor_frame(factors, x).rename(
        columns={name: spec.column or name for name, spec in config.factors.items()}
    )
    for name, response in config.responses.items():
        for header in response.column or [name]:
            sheet[header] = np.nan
    sheet.insert(0, "run number" if "run" in sheet else "run", np.arange(first_run, first_run + len(x)))
    return sheet


def write_run_sheet(table: pd.DataFrame, path: Path, force: bool = False) -> None:
    if path.exists() and not force:
        raise InputError(
            f"{path} exists, and may hold measurements. Choose another name, or overwrite it with --force."
        )
    save_tables({"Runs": table}, path)
