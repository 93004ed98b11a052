"""How close an adaptive study gets to the true optimum, beside a Box-Behnken design and beside BoTorch.

Usage: python benchmarks/adaptive.py [--seeds 5] [--first-seed 1000] [--factors 3 4 5] [--shares 0.5 0.67 1]
                                     [--tuned-on] [--botorch]

The laboratories are simulated (see laboratories.py), and by default have mechanisms on which nothing was tuned. A share
is of the Box-Behnken design's 17, 29 or 46 runs. `--botorch` needs torch and botorch, which extractml does not use.
Times are CPU seconds for one batch, on one thread; extractml's include reading the table and storing the run.
"""

import argparse
import itertools
import tempfile
import time

from timing import verdict  # isort: split

import numpy as np
import pandas as pd
from laboratories import HELD_OUT, RUNS_A_DAY, TUNED_ON, Laboratory, maximum

import extractml
from extractml.results.progress import LITTLE_GAIN, Advice

CLASSICAL_TRIALS = 5


def box_behnken(factors: int) -> np.ndarray:
    """Every pair of factors at its four corners, and five or six centre points."""
    rows = np.full((2 * factors * (factors - 1) + 5 + (factors > 4), factors), 0.5)
    corners = itertools.product(itertools.combinations(range(factors), 2), itertools.product((0, 1), repeat=2))
    for row, (pair, ends) in enumerate(corners):
        rows[row, list(pair)] = ends
    return rows


def quadratic(x: np.ndarray) -> np.ndarray:
    products = [first * second for first, second in itertools.combinations_with_replacement(x.T, 2)]
    return np.column_stack([np.ones(len(x)), x, *products])


def classical(lab: Laboratory, rng: np.random.Generator) -> float:
    """The shortfall of the best point of a Box-Behnken design's quadratic."""
    x = rng.permutation(box_behnken(lab.factors))
    coefficients = np.linalg.lstsq(quadratic(x), lab.measure(x, rng))[0]
    return lab.shortfall(maximum(lambda points: quadratic(points) @ coefficients, lab.factors)[0])


def with_extractml(lab: Laboratory, runs: int, rng: np.random.Generator) -> dict:
    """Makes an adaptive study. Also gives the true shortfall where it first expected to miss by under 1%."""
    names = list("abcde"[: lab.factors])
    config = {
        "factors": {name: {"low": 0, "high": 1} for name in names},
        "responses": ["y"],
        "design": {"type": "adaptive", "runs": runs, "batch": RUNS_A_DAY},
        "models": {"gp": {"family": "gp"}},
        "validation": {"scheme": "none"},
        "seed": int(rng.integers(10**6)),
    }
    sheet = extractml.design(extractml.Study(config)).table
    sheets = []
    seconds = []
    at_stop = []
    with tempfile.TemporaryDirectory() as scratch:
        while True:
            sheets.append(sheet.assign(y=lab.measure(sheet[names].to_numpy(), rng)))
            study = extractml.Study(config, table=pd.concat(sheets))
            if sum(map(len, sheets)) == runs:
                break
            start = time.process_time()
            suggestion = extractml.suggest(study, runs_dir=scratch, jobs=1)
            seconds.append(time.process_time() - start)
            sheet = suggestion.table
            if suggestion.progress.advice != Advice.GO_ON and suggestion.progress.shortfall < LITTLE_GAIN:
                at_stop.append(lab.shortfall(suggestion.progress.best[names].to_numpy()[0]))
        best = extractml.optimize(study, how_sure=False, runs_dir=scratch, jobs=1).table[names].to_numpy()[0]
    return {
        "extractml": lab.shortfall(best),
        "extractml s": np.mean(seconds),
        "told to stop": next(iter(at_stop), np.nan),
        "first": len(sheets[0]),
    }


def with_botorch(lab: Laboratory, runs: int, first: int, rng: np.random.Generator) -> dict:
    """BoTorch's usual loop, from as many Sobol points as extractml's first sheet has. It recommends the best mean."""
    import torch
    from botorch.acquisition import PosteriorMean, qLogNoisyExpectedImprovement
    from botorch.fit import fit_gpytorch_mll
    from botorch.models import SingleTaskGP
    from botorch.optim import optimize_acqf
    from gpytorch.mlls import ExactMarginalLogLikelihood

    torch.set_num_threads(1)
    torch.manual_seed(int(rng.integers(10**6)))
    search = {
        "bounds": torch.tensor([[0.0], [1.0]]).double().expand(2, lab.factors),
        "num_restarts": 10,
        "raw_samples": 512,
    }
    x = torch.quasirandom.SobolEngine(lab.factors, scramble=True).draw(first, dtype=torch.double)
    y = lab.measure(x.numpy(), rng)
    seconds = []
    while True:
        start = time.process_time()
        model = SingleTaskGP(x, torch.tensor(y)[:, None])
        fit_gpytorch_mll(ExactMarginalLogLikelihood(model.likelihood, model))
        if len(x) == runs:
            break
        new, _ = optimize_acqf(qLogNoisyExpectedImprovement(model, x), q=min(RUNS_A_DAY, runs - len(x)), **search)
        seconds.append(time.process_time() - start)
        x = torch.cat([x, new])
        y = np.append(y, lab.measure(new.numpy(), rng))
    best, _ = optimize_acqf(PosteriorMean(model), q=1, **search)
    return {"botorch": lab.shortfall(best[0].numpy()), "botorch s": np.mean(seconds)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--first-seed", type=int, default=1000)
    parser.add_argument("--factors", type=int, nargs="+", default=[3, 4, 5])
    parser.add_argument("--shares", type=float, nargs="+", default=[0.5, 0.67, 1.0])
    parser.add_argument("--tuned-on", action="store_true")
    parser.add_argument("--botorch", action="store_true")
    arguments = parser.parse_args()
    mechanisms = TUNED_ON if arguments.tuned_on else HELD_OUT
    seeds = range(arguments.first_seed, arguments.first_seed + arguments.seeds)
    rows = []
    for seed, mechanism, factors in itertools.product(seeds, mechanisms, arguments.factors):
        lab = Laboratory.of(mechanism, factors, seed)
        rng = np.random.default_rng([seed, factors, mechanisms.index(mechanism)])
        baseline = np.mean([classical(lab, rng) for _ in range(CLASSICAL_TRIALS)])
        for share in arguments.shares:
            runs = int(np.ceil(share * len(box_behnken(factors))))
            row = {"share": share, "factors": factors, "box-behnken": baseline, **with_extractml(lab, runs, rng)}
            first = row.pop("first")
            if arguments.botorch:
                row |= with_botorch(lab, runs, first, rng)
            rows.append(row)

    trials = pd.DataFrame(rows)
    print(f"Mean shortfall in %, over {len(trials) // len(arguments.shares)} laboratories")
    print(trials.groupby(["share", "factors"]).mean().round(2).to_string())
    for share, its_trials in trials.groupby("share"):
        means = its_trials.mean()
        error = its_trials["extractml"].sem() / means["box-behnken"]
        print(
            f"{share:.0%} of the runs: {means['extractml'] / means['box-behnken']:.2f} ± {error:.2f} of its shortfall"
        )
        if arguments.botorch:
            verdict("  Shortfall over BoTorch's", means["extractml"] / means["botorch"], "x", at_most=0.5)
            verdict("  A batch, faster than BoTorch", means["botorch s"] / means["extractml s"], "x", at_least=2)
    stopped = trials["told to stop"].dropna()
    print(f"Told to stop early: {len(stopped)} of {len(trials)}, at a mean shortfall of {stopped.mean():.1f}%")


if __name__ == "__main__":
    main()
