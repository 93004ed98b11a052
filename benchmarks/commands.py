"""Times every command and its Python function, at the usual size and at ten times it, with peak memory.

Usage: python benchmarks/commands.py [everything] [targets] [stream] [cores]

All tables are simulated, apart from the bundled pomelo-peel study.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from timing import ROOT, baseline, best_of, command, verdict  # isort: split

import numpy as np
import pandas as pd
import psutil

import extractml
from extractml.sklearn import Regressor

FACTORS = ["time", "temperature", "ethanol", "ratio"]
POMELO = ROOT / "configs" / "pomelo-peel.yaml"


def simulated(rows: int, seed: int = 0) -> pd.DataFrame:
    rng = np.random.default_rng(seed)
    x = rng.random((rows, 4)).round(3)
    y = 50 * (1 - np.exp(-3 * x[:, 0] - 0.5)) * np.exp(-2 * (x[:, 2] - 0.6) ** 2 - (x[:, 1] - 0.4) ** 2) + 5 * x[:, 3]
    return pd.DataFrame((20 + 60 * x).round(1), columns=FACTORS).assign(tpc=(y + rng.normal(0, 1, rows)).round(2))


def laid_out(factors: int, design: dict[str, object], responses: int) -> str:
    """Writes a simulated study on one of extractml's designs, with a skewed peak for each response."""
    rng = np.random.default_rng(factors)
    names = [f"x{number}" for number in range(1, factors + 1)]
    measured = [f"y{number}" for number in range(1, responses + 1)]
    plan = {"factors": {name: {"low": 20, "high": 80} for name in names}, "responses": measured, "design": design}
    Path("layout.yaml").write_text(json.dumps(plan))
    table = extractml.design("layout.yaml").table[names].astype(float)
    coded = (table.to_numpy() - 50) / 30
    for response in measured:
        distance = (coded - rng.uniform(-0.6, 0.6, factors)) * rng.uniform(0.1, 0.6, factors)
        peak = 50 * np.exp(-(distance**2).sum(axis=1)) + 3 * np.tanh(coded[:, 0] * coded[:, 1] + coded[:, 2])
        table[response] = (10 + peak + rng.normal(0, 1, len(table))).round(2)
    return write_study(f"factors{factors}", table, factors=names, responses=measured)


def write_study(name: str, table: pd.DataFrame, **settings: object) -> str:
    table.to_csv(f"{name}.csv", index=False)
    Path(f"{name}.yaml").write_text(
        json.dumps({"dataset": f"{name}.csv", "factors": FACTORS, "responses": ["tpc"], **settings})
    )
    return f"{name}.yaml"


def watched(*arguments: object) -> tuple[float, float]:
    """A Python process's seconds and, from a second go since watching takes time, its peak MB with its workers'."""
    figures = []
    for watching in (False, True):
        before = set(Path().iterdir())
        start, peak = time.perf_counter(), 0
        process = psutil.Popen(
            [sys.executable, *map(str, arguments)], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        )
        while watching and process.poll() is None:
            try:
                peak = max(peak, sum(part.memory_info().rss for part in (process, *process.children(recursive=True))))
            except psutil.NoSuchProcess:
                continue
            time.sleep(0.01)
        if process.wait():
            raise RuntimeError(f"failed: {arguments}")
        figures.append(peak / 1e6 if watching else time.perf_counter() - start)
        forget(before)
    return figures[0], figures[1]


def forget(before: set[Path]) -> None:
    """Removes whatever was written or remembered, so that the next go does all the work again."""
    for path in [*set(Path().iterdir()) - before, *Path().glob("runs/*/explain"), *Path().glob("runs/*/optimize")]:
        shutil.rmtree(path) if path.is_dir() else path.unlink()


def cases(scale: int) -> dict[str, tuple[list[object], Callable[[], object]]]:
    rng = np.random.default_rng(scale)
    study = write_study("study", simulated(30 * scale, scale))
    simulated(100 * scale, 1).to_csv("new.csv", index=False)
    simulated(5 * scale, 2).to_csv("check.csv", index=False)
    levels = np.repeat(np.arange(6) * 10, 3)
    pd.DataFrame({"ethanol": levels, **{f"y{i}": rng.normal(levels / 10, 1) for i in range(2 * scale)}}).to_csv(
        "trial.csv", index=False
    )
    standards = np.tile(np.arange(1, 8) * 8.0, 3 * scale)
    pd.DataFrame({"concentration": standards, "absorbance": rng.normal(standards / 70, 0.005)}).to_csv(
        "curve.csv", index=False
    )
    times, baths = np.tile([0, 5, 10, 15, 20, 30, 45, 60], 3 * scale), np.repeat(np.arange(3 * scale), 8)
    yields = (20 + baths) * (1 - np.exp(-times / 12)) * rng.normal(1, 0.02, len(times))
    pd.DataFrame({"bath": baths, "time": times, "tpc": yields}).to_csv("course.csv", index=False)
    doses = np.tile(np.repeat(2.0 ** np.arange(8), 3), 3 * scale)
    samples = np.repeat(np.arange(3 * scale), 24)
    inhibition = rng.normal(100 * doses / (doses + 8 + samples), 3)
    pd.DataFrame({"sample": [f"extract {n}" for n in samples], "dose": doses, "inhibition": inhibition}).to_csv(
        "doses.csv", index=False
    )
    design = {
        "factors": {name: {"low": 20, "high": 80} for name in FACTORS},
        "design": {"type": "d-optimal", "runs": 20 * scale},
    }
    Path("plan.yaml").write_text(json.dumps({"responses": ["tpc"], **design}))
    adaptive = {**design, "design": {"type": "adaptive", "runs": 40 * scale, "batch": 4}}
    Path("adaptive.yaml").write_text(json.dumps({"responses": ["tpc"], **adaptive}))
    under_way = write_study("under-way", simulated(12 * scale, 3), **adaptive)
    conditions = dict.fromkeys(FACTORS, 50)
    at = [word for name, value in conditions.items() for word in ("--at", f"{name}={value}")]
    extractml.fit(study)
    extractml.fit(under_way)
    return {
        "fit": ([study, "--runs-dir", "anew"], partial(extractml.fit, study, runs_dir="anew")),
        **{
            name: ([study], partial(getattr(extractml, name), study))
            for name in ("compare", "anova", "optimize", "explain", "suggest", "report")
        },
        "predict": ([study, "new.csv"], partial(extractml.predict, study, "new.csv")),
        "predict --at": ([study, *at], partial(extractml.predict, study, at=conditions)),
        "plot": ([study, "surface", "-o", "plot.png"], partial(extractml.plot, study, "surface", "plot.png")),
        "confirm": ([study, "check.csv"], partial(extractml.confirm, study, "check.csv")),
        "confirmations": ([study], partial(extractml.confirmations, study)),
        "init": (["study.csv", "-o", "first.yaml"], partial(extractml.init, "study.csv", output="first.yaml")),
        "design": (["plan.yaml"], partial(extractml.design, "plan.yaml")),
        "design (adaptive)": (["adaptive.yaml"], partial(extractml.design, "adaptive.yaml")),
        "suggest (adaptive)": ([under_way], partial(extractml.suggest, under_way)),
        "single-factor": (
            ["trial.csv", "--factor", "ethanol"],
            partial(extractml.single_factor, "trial.csv", "ethanol"),
        ),
        "calibrate": (["curve.csv"], partial(extractml.calibrate, "curve.csv")),
        "kinetics": (["course.csv"], partial(extractml.kinetics, "course.csv")),
        "dose-response": (["doses.csv"], partial(extractml.dose_response, "doses.csv")),
        "runs": ([], extractml.runs),
        "example": (["pomelo-peel"], partial(extractml.example, "pomelo-peel")),
        "schema": ([], extractml.schema),
    }


def everything() -> None:
    rows: dict[str, dict[str, float]] = {}
    for scale in (1, 10):
        for name, (arguments, function) in cases(scale).items():
            seconds, megabytes = watched("-m", "extractml", name.split()[0], *arguments)
            calls = []
            for _ in range(2):  # the first call also imports
                before = set(Path().iterdir())
                calls.append(best_of(function, 1))
                forget(before)
            rows.setdefault(name, {}).update(
                {f"command {scale}x": seconds, f"Python {scale}x": min(calls), f"MB {scale}x": round(megabytes)}
            )
        table = simulated(30 * scale, scale)
        for family in ("rsm", "gp", "lssvm", "svr", "ann"):
            fit = partial(Regressor({"family": family}, 0).fit, table[FACTORS], table["tpc"])
            rows.setdefault(f"Regressor {family}", {})[f"Python {scale}x"] = best_of(fit, 2)
        shutil.rmtree("runs")
    print(pd.DataFrame(rows).T.round(3).to_string(na_rep=""))


def targets() -> None:
    unit = baseline()
    print(f"One baseline: {unit:.2f} s; --help: {command('--help'):.2f} s")
    verdict(
        "An RSM-only fit",
        command("fit", POMELO, "--set", "models={rsm: {family: rsm}}") / unit,
        "baselines",
        at_most=0.75,
    )
    default = write_study("default", pd.read_csv(ROOT / "data" / "pomelo-peel.csv").set_axis([*FACTORS, "tpc"], axis=1))
    verdict("A fit of the default models", command("fit", Path(default).resolve()) / unit, "baselines", at_most=2.5)
    verdict(
        "quercetin-ifoa-lssvm",
        command("fit", ROOT / "configs" / "quercetin-ifoa-lssvm.yaml", repeats=2) / unit,
        "baselines",
        at_most=15,
    )
    run = extractml.fit(POMELO).paths[0]
    seconds = min(watched("-m", "extractml", "report", run, "--to", "html")[0] for _ in range(2))
    verdict("The HTML report of a finished run", seconds / unit, "baselines", at_most=5)
    whole_studies(unit)


def whole_studies(unit: float) -> None:
    """Studies of the sizes that people have, with the default models and an empty runs directory."""
    small = Path(laid_out(4, {"type": "box-behnken", "centre_points": 5}, 4)).resolve()
    large = Path(laid_out(6, {"type": "box-behnken", "centre_points": 6}, 4)).resolve()
    wide = Path(laid_out(12, {"type": "space-filling", "runs": 60}, 1)).resolve()
    for name, words, target in (
        ("A report on 29 runs, 4 factors and 4 responses", ["report", small], 6),
        ("A report on 54 runs, 6 factors and 4 responses", ["report", large], 14),
        ("explain on 60 runs and 12 factors", ["explain", wide], 6),
    ):
        verdict(name, command(*words, repeats=3) / unit, "baselines", at_most=target)
    extractml.report(small)
    # Each go has a goal of its own, so that none finds the answer of the one before.
    goals = iter([f"responses.y{number}.goal=minimize" for number in (2, 3, 4)])

    def again() -> None:
        words = [sys.executable, "-m", "extractml", "report", str(small), "--set", next(goals)]
        subprocess.run(words, check=True, capture_output=True)

    verdict("The first report again, after a goal has changed", best_of(again, 3) / unit, "baselines", at_most=4)


def stream() -> None:
    table = pd.read_csv(ROOT / "data" / "pomelo-peel.csv").drop(columns="tfc")
    many = np.random.default_rng(0).uniform(table.min(), table.max(), (1_000_000, 4)).round(2)
    pd.DataFrame(many, columns=table.columns).to_csv("many.csv", index=False)
    run = extractml.fit(POMELO).paths[0]
    floor = watched("-c", "import pandas as pd; pd.read_csv('many.csv').to_csv('copy.csv', index=False)")[0]
    print(f"pandas reads and writes a million rows in {floor:.2f} s")
    for model in ("rsm", "gp", "ifoa-lssvm", "ann"):
        seconds, megabytes = watched("-m", "extractml", "predict", run, "many.csv", "--model", model, "-o", "out.csv")
        verdict(f"predict by {model}", seconds / floor, "x pandas", at_most=3)
        verdict(f"predict by {model}", megabytes, "MB", at_most=500)


def cores() -> None:
    """The same work by one command on two cores, and by two independent commands that each do half of it."""
    tuner = {"method": "ga", "target": "weights"}
    heavy = {"models": {"ann": {"family": "ann", "hidden": [6], "tuner": tuner}}}
    long = [
        write_study(f"long{half}", simulated(60, half), validation={"scheme": "kfold", "repeats": 25}, **heavy)
        for half in (0, 1)
    ]
    whole = write_study("long", simulated(60), validation={"scheme": "kfold", "repeats": 50}, **heavy)
    many = [write_study(f"s{number}", simulated(20, number)) for number in range(200)]

    def together(*commands: list[object]) -> float:
        with tempfile.TemporaryDirectory() as runs:
            fit = [sys.executable, "-m", "extractml", "fit", "--quiet", "--runs-dir", runs]
            start = time.perf_counter()
            processes = [subprocess.Popen([*fit, *map(str, words)], stdout=subprocess.DEVNULL) for words in commands]
            assert not any([process.wait() for process in processes])  # noqa: C419
            return time.perf_counter() - start

    for name, one, halves in (
        ("One long fit", [whole], [long[:1], long[1:]]),
        ("200 configs", many, [many[::2], many[1::2]]),
    ):
        pooled, apart = together([*one, "--jobs", 2]), together(*([*half, "--jobs", 1] for half in halves))
        verdict(f"{name} in {pooled:.1f} s, against two processes", 100 * apart / pooled, "%", at_least=85)


if __name__ == "__main__":
    for part in sys.argv[1:] or ["everything", "targets", "stream", "cores"]:
        with tempfile.TemporaryDirectory() as folder:
            os.chdir(folder)
            globals()[part]()
            os.chdir(ROOT)
