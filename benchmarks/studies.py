"""Runs the product on published studies: each must fit and report, and no brute-force search may beat its optimum.

Usage: python benchmarks/studies.py FOLDER [--reports DIR]

FOLDER has a folder per study, with data.csv and a meta.json that lists its factors, responses and published figures.
"""

import argparse
import json
import tempfile
from functools import partial
from pathlib import Path

from timing import best_of, verdict  # isort: split

import numpy as np
import pygad
from scipy.stats import qmc

import extractml
from extractml.optimization.best import find_best
from extractml.optimization.landscape import Landscape


def config_for(study: Path, meta: dict, scratch: Path) -> Path:
    config = {
        "dataset": {"path": str(study / "data.csv"), "group": meta.get("group_columns")},
        "factors": {
            factor["name"]: {key: factor[key] for key in ("unit", "type") if factor.get(key)}
            for factor in meta["factors"]
        },
        "responses": {
            response["name"]: {key: response[key] for key in ("goal", "unit") if response.get(key)}
            for response in meta["responses"]
        },
    }
    path = scratch / f"{study.name}.yaml"
    path.write_text(json.dumps(config, ensure_ascii=False), encoding="utf-8")
    return path


def sobol_points(landscape: Landscape) -> np.ndarray:
    """100,000 Sobol points that lie in the region."""
    region, kept = landscape.region, []
    sampler = qmc.Sobol(len(region.low), rng=0)
    while sum(map(len, kept)) < 100_000:
        points = qmc.scale(sampler.random(2**17), region.low, region.high)
        kept.append(points[region.holds(points)])
    return np.vstack(kept)[:100_000]


def by_pygad(landscape: Landscape) -> None:
    """With its batch fitness, so that it calls the model once a generation."""
    region = landscape.region
    pygad.GA(
        num_generations=500,
        sol_per_pop=50,
        num_parents_mating=25,
        num_genes=len(region.low),
        init_range_low=0,
        init_range_high=1,
        fitness_func=lambda _, unit, __: -landscape.loss(region.place(np.clip(unit, 0, 1))),
        fitness_batch_size=50,
        mutation_num_genes=1,
        random_seed=0,
        suppress_warnings=True,
    ).run()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--reports", type=Path, help="also write each study's report here")
    arguments = parser.parse_args()
    beaten, searches, speedups, whole, published = 0, 0, [], [], []
    with tempfile.TemporaryDirectory() as scratch:
        for path in sorted(arguments.folder.resolve().glob("*/meta.json")):
            name, meta = path.parent.name, json.loads(path.read_text(encoding="utf-8"))
            (run,) = extractml.fit(config_for(path.parent, meta, Path(scratch)), runs_dir=scratch, jobs=1).runs
            for row in run.table("statistics").itertuples():
                if theirs := meta.get("published", {}).get(row.response, {}).get("r2"):
                    published.append(abs(row.r2 - theirs) <= 5e-4)
                    if not published[-1]:
                        print(f"{name}, {row.response}: R² {row.r2:.4f}, published {theirs}")
            for found in extractml.optimize(run, "all").found:
                landscape, searches = found.landscape, searches + 1
                if (gap := landscape.loss(found.x[:1])[0] - landscape.loss(sobol_points(landscape)).min()) > 1e-9:
                    beaten += 1
                    print(f"{name}, {found.choice.name}: beaten by {gap:.2g} in log desirability")
                if (label := found.choice.name) in ("rsm", "gp"):
                    theirs = best_of(partial(by_pygad, landscape), 1)
                    search = partial(find_best, landscape, run.config.optimize, np.random.default_rng(0))
                    speedups.append(theirs / best_of(search, 2))
                    if speedups[-1] < 5:
                        print(f"{name}, {label}: only {speedups[-1]:.1f} times as fast as PyGAD")
                    whole.append(theirs / best_of(partial(extractml.optimize, run.path, label), 2))
            if arguments.reports:
                extractml.report(run, output=arguments.reports / name)
    print(f"Published R² reproduced to 0.0005: {sum(published)} of {len(published)}")
    verdict(f"Of {searches} searches, beaten by 100,000 Sobol points", beaten, "searches", at_most=0)
    verdict("The search against PyGAD, worst study", min(speedups), "x", at_least=5)
    print(
        f"Median {np.median(speedups):.1f}x; all of optimize: worst {min(whole):.1f}x, median {np.median(whole):.1f}x"
    )


if __name__ == "__main__":
    main()
