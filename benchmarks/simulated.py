"""Simulated studies and lab tables of any size, written to the working folder."""

import json
from pathlib import Path

import numpy as np
import pandas as pd

import extractml

FACTORS = ["time", "temperature", "ethanol", "ratio"]
COMPOUNDS = [
    f"{acid} acid in {part}"
    for acid in ("gallic", "ferulic", "caffeic", "vanillic", "ellagic")
    for part in ("peel", "seed", "leaf", "pulp")
]


def extraction(rows: int, seed: int = 0) -> pd.DataFrame:
    """Random settings of four factors, and a yield that saturates in one and peaks in two."""
    rng = np.random.default_rng(seed)
    x = rng.random((rows, 4)).round(3)
    y = 50 * (1 - np.exp(-3 * x[:, 0] - 0.5)) * np.exp(-2 * (x[:, 2] - 0.6) ** 2 - (x[:, 1] - 0.4) ** 2) + 5 * x[:, 3]
    return pd.DataFrame((20 + 60 * x).round(1), columns=FACTORS).assign(tpc=(y + rng.normal(0, 1, rows)).round(2))


def write_config(name: str, **settings: object) -> str:
    Path(f"{name}.yaml").write_text(json.dumps(settings))
    return f"{name}.yaml"


def write_table(name: str, table: pd.DataFrame) -> str:
    table.to_csv(f"{name}.csv", index=False)
    return f"{name}.csv"


def write_study(name: str, table: pd.DataFrame, **settings: object) -> str:
    """Writes a table and its config, which by default has the columns of `extraction`."""
    defaults = {"dataset": write_table(name, table), "factors": FACTORS, "responses": ["tpc"]}
    return write_config(name, **(defaults | settings))


def numbered(letter: str, count: int) -> list[str]:
    return [f"{letter}{number}" for number in range(1, count + 1)]


def plan(factors: int, **design: object) -> str:
    """Writes the config of a design whose factors all run from 20 to 80."""
    ranges = {name: {"low": 20, "high": 80} for name in numbered("x", factors)}
    return write_config("plan", factors=ranges, responses=["y1"], design=design)


def peaks(settings: pd.DataFrame, responses: int, **config: object) -> str:
    """Writes a study at these settings, from 20 to 80, with a skewed peak for each response."""
    factors = settings.shape[1]
    rng = np.random.default_rng(factors)
    coded = (settings.to_numpy() - 50) / 30
    table = settings.copy()
    for response in numbered("y", responses):
        distance = (coded - rng.uniform(-0.6, 0.6, factors)) * rng.uniform(0.1, 0.6, factors)
        peak = 50 * np.exp(-(distance**2).sum(axis=1)) + 3 * np.tanh(coded[:, 0] * coded[:, 1] + coded[:, 2])
        table[response] = (10 + peak + rng.normal(0, 1, len(table))).round(2)
    columns = {"factors": list(settings), "responses": numbered("y", responses)}
    return write_study(f"factors{factors}", table, **columns, **config)


def laid_out(factors: int, design: dict[str, object], responses: int) -> str:
    """Writes a study of `peaks` on one of extractml's designs."""
    sheet = extractml.design(plan(factors, **design)).table
    return peaks(sheet[numbered("x", factors)].astype(float), responses)


def scattered(rows: int, factors: int, responses: int = 1, **config: object) -> str:
    """Writes a study of `peaks` at random settings."""
    settings = np.random.default_rng(rows).uniform(20, 80, (rows, factors)).round(1)
    return peaks(pd.DataFrame(settings, columns=numbered("x", factors)), responses, **config)


def trial(levels: int, responses: int) -> str:
    """Writes a single-factor trial of `ethanol`, in triplicate."""
    rng = np.random.default_rng(levels)
    level = np.repeat(np.arange(levels), 3)
    measured = {name: rng.normal(10 + level, 1) for name in COMPOUNDS[:responses]}
    return write_table("trial", pd.DataFrame({"ethanol": 10 * level, **measured}))


def standards(replicates: int) -> str:
    """Writes a calibration curve of seven standards."""
    concentration = np.tile(np.arange(1, 8) * 8.0, replicates)
    absorbance = np.random.default_rng(replicates).normal(concentration / 70, 0.005)
    return write_table("standards", pd.DataFrame({"concentration": concentration, "absorbance": absorbance}))


def time_courses(count: int) -> str:
    """Writes first-order extraction curves of eight times each."""
    time = np.tile([0, 5, 10, 15, 20, 30, 45, 60], count)
    bath = np.repeat(np.arange(count), 8)
    tpc = (20 + bath) * (1 - np.exp(-time / 12)) * np.random.default_rng(count).normal(1, 0.02, len(time))
    return write_table("courses", pd.DataFrame({"bath": bath, "time": time, "tpc": tpc}))


def dilutions(samples: int) -> str:
    """Writes the inhibition by extracts at eight doses, in triplicate."""
    dose = np.tile(np.repeat(2.0 ** np.arange(8), 3), samples)
    sample = np.repeat(np.arange(samples), 24)
    inhibition = np.random.default_rng(samples).normal(100 * dose / (dose + 8 + sample % 30), 3)
    names = [f"extract {number}" for number in sample]
    return write_table("dilutions", pd.DataFrame({"sample": names, "dose": dose, "inhibition": inhibition}))
