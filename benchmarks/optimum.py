"""Whether `optimize` is as sure as it should be, on simulated extraction surfaces.

Usage: python benchmarks/optimum.py [--seeds 12]

Each trial runs a face-centred composite design, whose region is the whole box. It counts how often a factor's range
holds the true best value, and sets the chance of beating the best run against how often that was so.
"""

import argparse
import tempfile
from itertools import product

from timing import verdict  # isort: split

import numpy as np
import pandas as pd
from next_runs import SURFACES, peaked
from scipy.optimize import differential_evolution

import extractml
from extractml.optimization.certainty import COVERAGE

RAMP = (0, 200)  # wide enough for D to be the geometric mean of the responses


def quadratic(x):
    """A surface that the polynomial can fit exactly."""
    return 1 - 0.5 * (x[0] - 0.6) ** 2 - 0.3 * (x[1] - 0.8) ** 2 - 0.6 * (x[2] - 0.3 - 0.2 * x[0]) ** 2


def purity(x):
    """A second goal, which heat harms."""
    return (1 - 0.4 * x[1] ** 2) * peaked(x[2], 0.4, 0.7)


# name: factors, noise as a share of the response, each response's surface
CASES = {name: (*SURFACES[name][:2], [SURFACES[name][2]]) for name in ("mild", "fragile", "shifting solvent", "ratio")}
CASES["quadratic"] = (3, 0.03, [quadratic])
CASES["two goals"] = (3, 0.03, [SURFACES["mild"][2], purity])


def face_centred(count: int) -> np.ndarray:
    """The corners, the middle of each face, and three centre points."""
    axial = 0.5 + 0.5 * np.vstack([np.eye(count), -np.eye(count)])
    return np.vstack([list(product((0, 1), repeat=count)), axial, np.full((3, count), 0.5)])


def true_merit(x, name: str):
    """Ranks settings as the desirability does."""
    return np.prod([surface(x) for surface in CASES[name][2]], axis=0)


def trial(name: str, family: str, seed: int, true_best: np.ndarray, scratch: str) -> dict:
    """Simulates one study, and checks what `optimize` claims against the truth."""
    count, noise, surfaces = CASES[name]
    rng = np.random.default_rng([seed, list(CASES).index(name)])
    factors = list("abcde"[:count])
    x = face_centred(count)
    table = pd.DataFrame(x, columns=factors)
    responses = list("yz"[: len(surfaces)])
    for response, surface in zip(responses, surfaces, strict=True):
        table[response] = 100 * surface(x.T) * (1 + noise * rng.normal(size=len(x)))
    config = {
        "factors": factors,
        "responses": responses,
        "models": {family: {"family": family}},
        "validation": {"scheme": "none"},
        "optimize": {"goals": {response: {"ramp": RAMP} for response in responses}},
    }
    (found,) = extractml.optimize(extractml.Study(config, table), runs_dir=scratch, jobs=1).found
    certainty = found.sureness.certainty
    held = (certainty.low - 1e-4 <= true_best) & (true_best <= certainty.high + 1e-4)
    claimed = certainty.beats_best_row[0]
    beat = float(true_merit(found.x[0], name) > true_merit(x[certainty.best_row - 1], name))
    return {
        "model": family,
        "surface": name,
        "range holds": held.mean(),
        "range's width": (certainty.high - certainty.low).mean(),
        "chance claimed": claimed,
        "truly beat": np.nan if np.isnan(claimed) else beat,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=12)
    seeds = range(parser.parse_args().seeds)
    rows = []
    with tempfile.TemporaryDirectory() as scratch:
        for name, (count, _, _) in CASES.items():
            box = [(0, 1)] * count
            true_best = differential_evolution(lambda x, name=name: -true_merit(x, name), box, rng=0, tol=1e-6).x
            rows += [trial(name, family, seed, true_best, scratch) for family in ("gp", "rsm") for seed in seeds]
    trials = pd.DataFrame(rows)
    print(trials.groupby(["model", "surface"], sort=False).mean().round(2).to_string())
    overall = trials.drop(columns="surface").groupby("model").mean()
    print(overall.round(2).to_string())
    held = 100 * overall.loc["gp", "range holds"]
    verdict(f"The gp's {COVERAGE:.0%} ranges hold the true best value", held, "%", at_least=85)


if __name__ == "__main__":
    main()
