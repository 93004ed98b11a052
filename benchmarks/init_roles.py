"""Counts the published studies whose factors and responses `init` finds, as published and in disguise.

Usage: python benchmarks/init_roles.py FOLDER... [--fit]

FOLDER has a folder per study, with data.csv and a meta.json that lists its factors and responses. With --fit, the
config of each table as published is also fitted, with the mean and the default polynomial.
"""

import argparse
import json
import tempfile
from collections import Counter
from itertools import combinations_with_replacement
from pathlib import Path

from timing import best_of, verdict  # isort: split

import numpy as np
import pandas as pd

import extractml
from extractml.errors import InputError

NO_STUDIES = ("kinetics", "calibration")
FOREIGN_FACTORS = ["Tiempo", "Potência", "温度", "Relación", "料液比", "Pressão", "Etanol", "酶用量"]
FOREIGN_RESPONSES = ["Fenoles", "Açúcares", "多糖", "Dureza", "Cor", "黄酮", "Sabor", "Umidade", "粒径"]
# What each trial does to a table: its headers, whether it is shuffled, and whether columns are added.
TRIALS = {
    "as published": ("own", False, False),
    "foreign headers": ("foreign", False, False),
    "meaningless headers": ("meaningless", False, False),
    "meaningless headers, shuffled": ("meaningless", True, False),
    "foreign headers, shuffled, columns added": ("foreign", True, True),
    "meaningless headers, shuffled, columns added": ("meaningless", True, True),
}


def with_added_columns(table: pd.DataFrame, factors: list[str], response: str, rng) -> tuple[pd.DataFrame, list[str]]:
    """Adds a run order, a quadratic's prediction, and three simulated assays of a response with their SD."""
    x = pd.get_dummies(table[factors], dtype=float).fillna(0).to_numpy()
    x = np.column_stack([np.ones(len(x)), (x - x.mean(axis=0)) / x.std(axis=0)])
    terms = np.column_stack([one * other for one, other in combinations_with_replacement(x.T, 2)])
    if np.linalg.matrix_rank(terms) > len(x) - 2:
        terms = x
    y = table[response].to_numpy(float)
    known = ~np.isnan(y)
    decimals = max(0, 2 - int(np.floor(np.log10(np.nanstd(y)))))
    noise = rng.normal(0, 0.1 * np.nanstd(y), (3, len(y)))
    assays = {f"assay {number}": (y + each).round(decimals) for number, each in enumerate(noise - noise.mean(axis=0))}
    added = {
        "order": rng.permutation(len(y)) + 1,
        "prediction": (terms @ np.linalg.lstsq(terms[known], y[known])[0]).round(decimals),
        "spread": np.std(list(assays.values()), axis=0, ddof=1).round(decimals),
    }
    return table.assign(**assays, **added), list(assays)


def disguised(study: Path, meta: dict, trial: str, rng) -> tuple[pd.DataFrame, set[str], set[str]]:
    """A study's table for a trial, with the headers of its factors and of its responses."""
    headers, shuffled, added = TRIALS[trial]
    table = pd.read_csv(study / "data.csv")
    factors = [factor["name"] for factor in meta["factors"]]
    responses = [response["name"] for response in meta["responses"]]
    names = {name: name for name in table}
    if headers == "foreign":
        names |= dict(zip(factors, FOREIGN_FACTORS, strict=False))
        names |= dict(zip(responses, FOREIGN_RESPONSES, strict=False))
    if added:
        table, assays = with_added_columns(table, factors, responses[0], rng)
        responses = [*assays, *responses[1:]]  # the response itself is now their mean
        names |= {name: f"Medida {number + 1}" for number, name in enumerate(assays)}
        names |= {"order": "Secuencia", "prediction": "Modelo", "spread": "Dispersão"}
    if headers == "meaningless":
        names = {name: "".join(rng.choice(list("bcdfgjkqvwxz"), 6)) for name in table}
    if shuffled:
        table = table.iloc[rng.permutation(len(table)), rng.permutation(table.shape[1])]
    return table.rename(columns=names), {names[name] for name in factors}, {names[name] for name in responses}


def guess_all(studies: list[Path], folder: Path, fit: bool) -> None:
    hits: Counter[str] = Counter()
    count = 0
    for study in studies:
        meta = json.loads((study / "meta.json").read_text(encoding="utf-8"))
        if meta["design"] in NO_STUDIES:
            continue
        count += 1
        for number, trial in enumerate(TRIALS):
            table, factors, responses = disguised(study, meta, trial, np.random.default_rng([count, number]))
            path = folder / f"{study.name}-{number}.csv"
            table.to_csv(path, index=False)
            try:
                result = extractml.init(path, output=path.with_suffix(".yaml"))
                if fit and trial == "as published":
                    models = ["models={mean: {family: mean}, rsm: {family: rsm}}"]
                    extractml.fit(result.path, overrides=models, runs_dir=folder / "runs", jobs=1)
                    hits["fitted"] += 1
            except InputError as error:
                print(f"{study.name}, {trial}: {error}")
                continue
            expected = dict.fromkeys(factors, "factor") | dict.fromkeys(responses, "response")
            wrong = [guess for guess in result.guesses if guess.role != expected.get(guess.column.name, "ignored")]
            hits[trial] += not wrong
            for guess in wrong:
                right = expected.get(guess.column.name, "ignored")
                print(f"{study.name}, {trial}: {guess.column.name} is {guess.role} ({guess.reason}), not {right}")
    for trial, right in hits.items():
        verdict(f"{trial}, of {count}", right, "studies", at_least=round(0.9 * count))


def long_table(folder: Path) -> None:
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.choice([10, 20, 30, 40, 50], (100_000, 4)), columns=list("abcd"))
    table = table.assign(
        **{name: (table.a + rng.normal(0, 9, len(table))).round(3) * len(name) for name in ("y", "zz")}
    )
    table.to_csv(folder / "long.csv", index=False)
    seconds = best_of(lambda: extractml.init(folder / "long.csv", output=folder / "long.yaml", force=True), 2)
    verdict("100,000 rows", seconds, "s", at_most=2)


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--fit", action="store_true")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        found = sorted(meta.parent for folder in arguments.folders for meta in folder.glob("*/meta.json"))
        guess_all(found, Path(scratch), arguments.fit)
        long_table(Path(scratch))
