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
from simulated import FACTORS, dilutions, extraction, laid_out, standards, time_courses, trial, write_study
from watching import Watched, watched

import extractml
from extractml.sklearn import Regressor

POMELO = ROOT / "configs" / "pomelo-peel.yaml"


def finished(*arguments: object) -> Watched:
    """Watches a Python process that must succeed, and removes what it wrote."""
    before = set(Path().iterdir())
    seen = watched(*arguments)
    if seen.failure:
        raise RuntimeError(f"{arguments}: {seen.failure}")
    forget(before)
    return seen


def forget(before: set[Path]) -> None:
    """Removes whatever was written or remembered, so that the next go does all the work again."""
    for path in [*set(Path().iterdir()) - before, *Path().glob("runs/*/explain"), *Path().glob("runs/*/optimize")]:
        shutil.rmtree(path) if path.is_dir() else path.unlink()


def cases(scale: int) -> dict[str, tuple[list[object], Callable[[], object]]]:
    study = write_study("study", extraction(30 * scale, scale))
    extraction(100 * scale, 1).to_csv("new.csv", index=False)
    extraction(5 * scale, 2).to_csv("check.csv", index=False)
    levels = trial(6, 2 * scale)
    curve = standards(3 * scale)
    courses = time_courses(3 * scale)
    doses = dilutions(3 * scale)
    design = {
        "factors": {name: {"low": 20, "high": 80} for name in FACTORS},
        "design": {"type": "d-optimal", "runs": 20 * scale},
    }
    Path("plan.yaml").write_text(json.dumps({"responses": ["tpc"], **design}))
    adaptive = {**design, "design": {"type": "adaptive", "runs": 40 * scale, "batch": 4}}
    Path("adaptive.yaml").write_text(json.dumps({"responses": ["tpc"], **adaptive}))
    under_way = write_study("under-way", extraction(12 * scale, 3), **adaptive)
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
            [levels, "--factor", "ethanol"],
            partial(extractml.single_factor, levels, "ethanol"),
        ),
        "calibrate": ([curve], partial(extractml.calibrate, curve)),
        "kinetics": ([courses], partial(extractml.kinetics, courses)),
        "dose-response": ([doses], partial(extractml.dose_response, doses)),
        "runs": ([], extractml.runs),
        "example": (["pomelo-peel"], partial(extractml.example, "pomelo-peel")),
        "schema": ([], extractml.schema),
    }


def everything() -> None:
    for scale in (1, 10):
        print(f"{f'{scale} times the usual size':26} {'command':>8} {'Python':>7} {'MB':>5} {'silent':>7}")
        for name, (arguments, function) in cases(scale).items():
            seen = finished("-m", "extractml", name.split()[0], *arguments)
            calls = []
            for _ in range(2 if scale == 1 else 1):  # a function's first call also imports
                before = set(Path().iterdir())
                calls.append(best_of(function, 1))
                forget(before)
            figures = f"{seen.seconds:8.2f} {min(calls):7.2f} {seen.megabytes:5.0f} {seen.silence:7.1f}"
            print(f"{name:26} {figures}", flush=True)
        table = extraction(30 * scale, scale)
        for family in ("rsm", "gp", "lssvm", "svr", "ann"):
            fit = partial(Regressor({"family": family}, 0).fit, table[FACTORS], table["tpc"])
            print(f"{'Regressor ' + family:26} {'':8} {best_of(fit, 2):7.3f}", flush=True)
        shutil.rmtree("runs")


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
    seconds = min(finished("-m", "extractml", "report", run, "--to", "html").seconds for _ in range(2))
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
    floor = finished("-c", "import pandas as pd; pd.read_csv('many.csv').to_csv('copy.csv', index=False)").seconds
    print(f"pandas reads and writes a million rows in {floor:.2f} s")
    for model in ("rsm", "gp", "ifoa-lssvm", "ann"):
        seen = finished("-m", "extractml", "predict", run, "many.csv", "--model", model, "-o", "out.csv")
        verdict(f"predict by {model}", seen.seconds / floor, "x pandas", at_most=3)
        verdict(f"predict by {model}", seen.megabytes, "MB", at_most=500)


def cores() -> None:
    """The same work by one command on two cores, and by two independent commands that each do half of it."""
    tuner = {"method": "ga", "target": "weights"}
    heavy = {"models": {"ann": {"family": "ann", "hidden": [6], "tuner": tuner}}}
    long = [
        write_study(f"long{half}", extraction(60, half), validation={"scheme": "kfold", "repeats": 25}, **heavy)
        for half in (0, 1)
    ]
    whole = write_study("long", extraction(60), validation={"scheme": "kfold", "repeats": 50}, **heavy)
    many = [write_study(f"s{number}", extraction(20, number)) for number in range(200)]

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
