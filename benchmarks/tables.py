"""The table reader against pandas.read_csv, and its growth with size.

Usage: python benchmarks/tables.py
"""

import tempfile
from functools import partial
from pathlib import Path

from timing import best_of, verdict  # isort: split

import numpy as np
import pandas as pd

from extractml.config.study import Config
from extractml.tables.study.reading import read_study

FACTORS = ["temperature", "time", "ethanol", "ratio"]
RESPONSES = ["tpc", "tfc"]


def write_table(path: Path, rows: int, kind: str) -> Config:
    """Writes a simulated table of this kind, and gives the config that reads it."""
    generator = np.random.default_rng(0)
    table = pd.DataFrame(generator.uniform(10, 90, (rows, 6)).round(3), columns=FACTORS + RESPONSES)
    if kind == "five levels":
        table[FACTORS] = generator.integers(1, 6, (rows, 4)) * 10
    if kind == "mean ± SD":
        table["tpc"] = table["tpc"].astype(str) + " ± 0.4a"
    table.to_csv(path, index=False)
    return Config.model_validate({"dataset": str(path), "factors": FACTORS, "responses": RESPONSES})


def reading(folder: Path) -> None:
    """Times the reader against pandas, and on ten times the rows."""
    path = folder / "runs.csv"
    for kind in ("five levels", "all settings different"):
        config = write_table(path, 100_000, kind)
        ratio = best_of(partial(read_study, config), 9) / best_of(partial(pd.read_csv, path), 9)
        verdict(f"100,000 clean rows, {kind}", ratio, "x pandas.read_csv", at_most=3)
    for kind, rows in (("five levels", 100_000), ("mean ± SD", 10_000)):
        small = best_of(partial(read_study, write_table(path, rows, kind)), 3)
        large = best_of(partial(read_study, write_table(path, 10 * rows, kind)), 3)
        verdict(f"{rows:,} to {10 * rows:,} rows, {kind} ({large:.2f} s)", large / small, "x the time", at_most=15)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        reading(Path(scratch))
