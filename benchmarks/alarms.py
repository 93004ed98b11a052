"""How often the alarms ring on simulated studies, and how much they detect in published ones.

Usage: python benchmarks/alarms.py [FOLDER] [--repeats N]

Each simulated response is pure noise, or a peak at the design's centre with noise of 5% of its height, or that peak
with one value typed ten times too large. FOLDER is laid out as for studies.py.
"""

import argparse
import json
from itertools import combinations, product
from pathlib import Path

import numpy as np
import pandas as pd

from extractml import Study
from extractml.fitting.fit_all import ModelFits, ResponseProblem
from extractml.fitting.model_ranking import compare_models
from extractml.threads import one_thread
from extractml.validation.suspect_rows import suspect_rows
from extractml.validation.verdicts import USELESS, WORSE

MODELS = {family: {"family": family} for family in ("mean", "rsm", "gp")}
# A response counts as well predicted if its best model has this held-out R².
WELL_PREDICTED = 0.7


def box_behnken(factors: int) -> np.ndarray:
    """With three centre rows."""
    rows = []
    for pair, signs in product(combinations(range(factors), 2), product((-1, 1), repeat=2)):
        row = np.zeros(factors)
        row[list(pair)] = signs
        rows.append(row)
    return np.vstack([rows, np.zeros((3, factors))])


def central_composite(factors: int) -> np.ndarray:
    """Rotatable, with five centre rows."""
    axial = round(2 ** (factors / 4), 3) * np.eye(factors)
    return np.vstack([list(product((-1, 1), repeat=factors)), axial, -axial, np.zeros((5, factors))])


DESIGNS = {"Box-Behnken, 3": box_behnken(3), "composite, 2": central_composite(2), "composite, 3": central_composite(3)}


def judged(problem: ResponseProblem) -> dict[str, object]:
    """What is said of one response."""
    scores = {}
    for label, spec in problem.specs.items():
        fits = ModelFits.of([(batch, batch()) for batch in problem.batches(label, spec)])
        scores[label] = None
        if fits.final:
            scores[label] = problem.scores(fits)
    rows, findings = compare_models(problem, scores)
    suspects = list(suspect_rows(problem.data, problem.transform))
    doubted = {finding.model for finding in findings if finding.code in USELESS}
    return {
        "rsm doubted": "rsm" in doubted,
        "gp doubted": "gp" in doubted,
        "gp overfits": any(finding.code == "overfits" and finding.model == "gp" for finding in findings),
        "mean is worse": rows["mean"]["verdict"] == WORSE,
        "row named": bool(suspects),
        "as outlier": any(suspect.ruled_out for suspect in suspects),
        "best R²": pd.DataFrame(rows.values())["r2"].max(),
    }


def problem_of(x: np.ndarray, y: np.ndarray) -> ResponseProblem:
    table = pd.DataFrame(x).add_prefix("x")
    study = Study({"factors": list(table), "responses": ["y"], "models": MODELS}, table.assign(y=y))
    return ResponseProblem.of(study.config, study.read_dataset(), "y")


def simulate(repeats: int) -> None:
    """Prints the share of simulated responses of which each thing is said."""
    rng = np.random.default_rng(0)
    rows = []
    typos_named = []
    for (design, x), _ in product(DESIGNS.items(), range(repeats)):
        squared_radius = (x**2).sum(axis=1)
        peak = 20 - 6 * squared_radius / squared_radius.max() + rng.normal(0, 0.3, len(x))
        noise = rng.normal(20, 1, len(x))
        for truth, y in {"noise": noise, "peak": peak}.items():
            rows.append({"truth": truth, "design": design, **judged(problem_of(x, y))})

        position = rng.integers(len(x))
        peak[position] *= 10
        problem = problem_of(x, peak)
        named = [suspect.row for suspect in suspect_rows(problem.data, problem.transform)]
        typos_named.append(position + 1 in named)
    table = pd.DataFrame(rows).drop(columns="best R²")
    print(table.groupby(["truth", "design"]).mean().round(2).to_string())
    print(table.groupby("truth").mean(numeric_only=True).round(3).to_string())
    print(f"Typos named: {sum(typos_named)} of {len(typos_named)}")


def published(folder: Path) -> None:
    """Prints the power of the test against the mean, and the responses in which a row is named."""
    rows = []
    for path in sorted(folder.glob("*/meta.json")):
        meta = json.loads(path.read_text(encoding="utf-8"))
        config = {
            "dataset": {"path": str(path.with_name("data.csv")), "group": meta.get("group_columns")},
            "factors": [factor["name"] for factor in meta["factors"]],
            "responses": [response["name"] for response in meta["responses"]],
            "models": MODELS,
        }
        study = Study(config)
        dataset = study.read_dataset()
        for response in study.config.responses:
            problem = ResponseProblem.of(study.config, dataset, response)
            rows.append({"name": f"{path.parent.name}/{response}", **judged(problem)})
    table = pd.DataFrame(rows)
    good = table[table["best R²"] >= WELL_PREDICTED]
    print(f"The mean is worse in {good['mean is worse'].sum()} of {len(good)} well-predicted responses.")
    print(f"gp is doubted in {table['gp doubted'].sum()} of all {len(table)}.")
    named = table.loc[table["row named"], "name"]
    print(f"A row is named in {len(named)}, as an outlier in {table['as outlier'].sum()}: {', '.join(named)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, nargs="?")
    parser.add_argument("--repeats", type=int, default=50, help="simulated responses for each design and truth")
    arguments = parser.parse_args()
    with one_thread():
        if arguments.repeats:
            simulate(arguments.repeats)
        if arguments.folder:
            published(arguments.folder.resolve())


if __name__ == "__main__":
    main()
