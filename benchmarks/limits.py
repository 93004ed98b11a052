"""Runs a command at, or just under, each limit that the manual states. All tables are simulated.

Usage: python benchmarks/limits.py [--patience SECONDS] [START OF A CASE'S NAME ...]
"""

import argparse
import contextlib
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
from simulated import (
    dilutions,
    extraction,
    laid_out,
    plan,
    scattered,
    time_courses,
    trial,
    write_study,
)
from watching import watched

Words = list[object]
LINEAR = {"linear": {"family": "linear"}}
NO_VALIDATION = {"scheme": "none"}
BOX_BEHNKEN = {"type": "box-behnken"}


def usual(**config: object) -> str:
    """A study of 30 runs."""
    return write_study("usual", extraction(30), **config)


def fit_of(model: dict[str, object], rows: int = 30, **config: object) -> Words:
    return ["fit", write_study("study", extraction(rows), models={"model": model}, **config)]


def network(**keys: object) -> Words:
    """One fit of a network to 30 runs; validation repeats it for each split."""
    return fit_of({"family": "ann", **keys}, validation=NO_VALIDATION)


def long_config() -> Words:
    config = Path(usual(models=LINEAR))
    config.write_text(config.read_text() + "\n# a remark" * 90_000)
    return ["fit", config]


def long_workbook() -> Words:
    extraction(1_000_000).to_excel("long.xlsx", index=False)
    return ["init", "long.xlsx"]


def many_cells() -> Words:
    digits = np.random.default_rng(0).integers(10, 99, (15_000, 1_990))
    table = pd.concat([extraction(15_000), pd.DataFrame(digits).add_prefix("peak")], axis=1)
    return ["fit", write_study("cells", table, models=LINEAR)]


def wide_table() -> Words:
    scattered(60, 1_990)
    return ["init", "factors1990.csv", "-o", "first.yaml"]


CASES: dict[str, Callable[[], Words]] = {
    "config of 1 MB": long_config,
    "table of 30,000,000 cells, fit": many_cells,
    "table of 1,000,000 rows, fit": lambda: ["fit", write_study("study", extraction(1_000_000))],
    "table of 1,000,000 rows in Excel, init": long_workbook,
    "table of 1,990 columns, init": wide_table,
    "factors: 100, report": lambda: ["report", scattered(60, 100)],
    "splits: 5,000": lambda: ["fit", usual(validation={"scheme": "kfold", "repeats": 1_000})],
    "polynomial of 1,953 coefficients": lambda: ["fit", scattered(2_500, 61, models={"rsm": {"family": "rsm"}})],
    "gp on 4,990 rows": lambda: fit_of({"family": "gp"}, 4_990),
    "lssvm on 4,990 rows": lambda: fit_of({"family": "lssvm"}, 4_990),
    "svr on 4,990 rows": lambda: fit_of({"family": "svr"}, 4_990),
    "tuner of 10,000,000 candidates": lambda: fit_of(
        {"family": "lssvm", "tuner": {"method": "ifoa", "population": 1_000, "generations": 10_000}},
        validation=NO_VALIDATION,
    ),
    "network on 250,000 rows": lambda: ["fit", write_study("study", extraction(250_000))],
    "network of 4,999 weights, br": lambda: network(hidden=[49, 93], training="br"),
    "network of 1,000,000 weights, gdm": lambda: network(hidden=[500] * 4, training="gdm"),
    "network of 10,000 restarts": lambda: network(restarts=10_000, training="lm"),
    "network of 100,000 epochs": lambda: network(epochs=100_000, restarts=200, training="gdm", early_stopping=0),
    "optimize by 10,000,000 candidates": lambda: [
        "optimize",
        usual(optimize={"method": "ga", "population": 1_000, "generations": 10_000}),
    ],
    "suggest 100 runs": lambda: ["suggest", usual(), "-n", 100],
    "report of 12 responses": lambda: ["report", laid_out(4, BOX_BEHNKEN, 12)],
    "report of 600 rows and 8 responses": lambda: ["report", scattered(600, 5, 8)],
    "report of 4,990 rows": lambda: ["report", write_study("study", extraction(4_990))],
    "plot at 1200 dpi": lambda: ["plot", laid_out(4, BOX_BEHNKEN, 1), "surface", "--dpi", 1200, "-o", "plot.tif"],
    "design of 1,944 runs": lambda: ["design", plan(5, type="full-factorial", levels=3, replicates=8)],
    "design of 486 runs in blocks": lambda: [
        "design",
        plan(5, type="full-factorial", levels=3, replicates=2, blocks=6),
    ],
    "design, I-optimal, 300 runs": lambda: ["design", plan(14, type="i-optimal", runs=300)],
    "design, space-filling, 500 runs": lambda: ["design", plan(40, type="space-filling", runs=500)],
    "design, Plackett-Burman, 47 factors": lambda: ["design", plan(47, type="plackett-burman")],
    "design, adaptive, 20 factors": lambda: ["design", plan(20, type="adaptive", runs=2_000, batch=100)],
    "single-factor, 100 levels": lambda: ["single-factor", trial(100, 12), "--factor", "ethanol"],
    "kinetics, 200 curves": lambda: ["kinetics", time_courses(200)],
    "dose-response, 200 samples": lambda: ["dose-response", dilutions(200)],
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=[""])
    parser.add_argument("--patience", type=float, default=600)
    arguments = parser.parse_args()
    print(f"{'':42} {'seconds':>8} {'MB':>6} {'silent':>7}")
    for name, prepare in CASES.items():
        if not name.startswith(tuple(arguments.names)):
            continue
        with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
            seen = watched("-m", "extractml", *prepare(), patience=arguments.patience)
        print(f"{name:42} {seen.seconds:8.1f} {seen.megabytes:6.0f} {seen.silence:7.1f} {seen.failure}", flush=True)


if __name__ == "__main__":
    main()
