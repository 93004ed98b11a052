"""How far recommended conditions fall short of the true optimum, on simulated extraction surfaces.

Usage: python benchmarks/next_runs.py [--seeds 20] [--first-seed 0] [--jobs N]

Each trial starts from a Box-Behnken design with three centre runs. Factors run from 0 to 1, and the shortfall is a
share of the true maximum over that box.
"""

import argparse
import json
import tempfile
from itertools import combinations, product
from pathlib import Path

from timing import verdict  # isort: split

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from scipy.optimize import differential_evolution

import extractml


def saturating(x, rate):
    """Rises towards 1, as a yield does with time."""
    return 1 - np.exp(-rate * (0.15 + x))


def peaked(x, at, width):
    """A bell with its top of 1 at `at`."""
    return np.exp(-(((x - at) / width) ** 2) / 2)


def heated(time, heat, rate, decay):
    """Heat speeds up the extraction, and its product's decay even more."""
    return saturating(time, rate * np.exp(1.2 * heat)) * np.exp(-decay * np.exp(3 * (heat - 1)) * (0.15 + time))


# name: factors, noise as a share of the response, surface
SURFACES = {
    "mild": (3, 0.02, lambda x: heated(x[0], x[1], 1.5, 0.6) * peaked(x[2], 0.6, 0.6)),
    "fragile": (3, 0.03, lambda x: heated(x[0], x[1], 2.5, 1.8) * peaked(x[2], 0.7, 0.35)),
    "shifting solvent": (3, 0.05, lambda x: heated(x[0], x[1], 2, 1) * peaked(x[2], 0.25 + 0.3 * x[1], 0.4)),
    "ratio": (4, 0.03, lambda x: heated(x[0], x[1], 2, 1.2) * peaked(x[2], 0.65, 0.45) * (0.4 + x[3]) / (0.7 + x[3])),
    "ultrasound": (
        4,
        0.04,
        lambda x: heated(x[0], x[1], 1 + 2 * x[3], 0.5 + 1.5 * x[3] ** 2) * peaked(x[2], 0.35, 0.4),
    ),
    "acid": (
        5,
        0.02,
        lambda x: heated(x[0], x[1], 2, 1) * peaked(x[2], 0.7, 0.5) * saturating(x[3], 4) * peaked(x[4], 0.3, 0.7),
    ),
}


def box_behnken(count: int) -> np.ndarray:
    """Every pair of factors at its four corners, and three centre points."""
    rows = np.full((2 * count * (count - 1) + 3, count), 0.5)
    for row, (pair, ends) in enumerate(product(combinations(range(count), 2), product((0, 1), repeat=2))):
        rows[row, list(pair)] = ends
    return rows


def trial(name: str, seed: int, top: float) -> dict:
    """Simulates one study, and gives each strategy's shortfall from the true maximum `top`, in percent."""
    count, noise, surface = SURFACES[name]
    rng = np.random.default_rng([seed, list(SURFACES).index(name)])
    factors = list("abcde"[:count])

    def measured(x: np.ndarray) -> pd.DataFrame:
        return pd.DataFrame(x, columns=factors).assign(y=100 * surface(x.T) * (1 + noise * rng.normal(size=len(x))))

    with tempfile.TemporaryDirectory() as scratch:
        config = Path(scratch) / "study.yaml"
        options = {"runs_dir": scratch, "jobs": 1}

        def study(table: pd.DataFrame, family: str) -> Path:
            table.to_csv(config.with_suffix(".csv"), index=False)
            models = {"models": {family: {"family": family}}, "validation": {"scheme": "none"}}
            config.write_text(json.dumps({"dataset": "study.csv", "factors": factors, "responses": ["y"], **models}))
            return config

        def shortfall(table: pd.DataFrame, family: str) -> float:
            best = (
                extractml.optimize(study(table, family), how_sure=False, **options)
                .table.loc[0, factors]
                .to_numpy(float)
            )
            return 100 * (1 - surface(best) / top)

        start = grown = measured(box_behnken(count))
        at_random = pd.concat([start, measured(rng.random((6, count)))])
        for _ in range(2):
            suggested = extractml.suggest(study(grown, "gp"), 3, **options).table
            grown = pd.concat([grown, measured(suggested[factors].to_numpy()).assign(batch=suggested["batch"])])
        # The same first three suggestions, as they were measured and as if their batch had read low.
        once = grown[: len(start) + 3]
        low = once.assign(y=once["y"] * np.where(np.arange(len(once)) < len(start), 1, 0.95))
        return {
            "surface": name,
            "quadratic": shortfall(start, "rsm"),
            "gp": shortfall(start, "gp"),
            "random + quadratic": shortfall(at_random, "rsm"),
            "suggested + gp": shortfall(grown, "gp"),
            "3 suggested": shortfall(once, "gp"),
            "3 that read 5% low": shortfall(low, "gp"),
        }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--jobs", type=int, default=-1)
    arguments = parser.parse_args()
    tops = {
        name: -differential_evolution(lambda x, surface=surface: -surface(x), [(0, 1)] * count, rng=0, tol=1e-9).fun
        for name, (count, _, surface) in SURFACES.items()
    }
    seeds = range(arguments.first_seed, arguments.first_seed + arguments.seeds)
    trials = pd.DataFrame(
        Parallel(arguments.jobs)(delayed(trial)(name, seed, tops[name]) for name in SURFACES for seed in seeds)
    )
    medians = trials.drop(columns="surface").median()
    print("Median shortfall, % of the true maximum")
    print(pd.concat([trials.groupby("surface", sort=False).median(), medians.to_frame("all").T]).round(2).to_string())
    verdict("gp over the quadratic", medians["gp"] / medians["quadratic"], "x", at_most=1)
    verdict(
        "Suggested runs over random ones", medians["suggested + gp"] / medians["random + quadratic"], "x", at_most=0.5
    )


if __name__ == "__main__":
    main()
