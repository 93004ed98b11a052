"""The models of one run, or of runs with the same data and folds, side by side."""

import numpy as np
import pandas as pd

from extractml.stats.metrics import metrics
from extractml.storage.identity import digest
from extractml.storage.run import Run
from extractml.validation import verdicts


def basis(run: Run, response: str) -> tuple[str, str]:
    """What must be equal for errors to be paired. The factors may differ: that is a choice of model."""
    data, held_out = run.dataset.data(response), run.held_out(response)
    folds = held_out[["repeat", "fold", "row"]].drop_duplicates().to_numpy()
    return digest(data.rows, data.y), digest(folds, data.blocks)


def ranked(runs: list[Run], response: str) -> pd.DataFrame:
    parts = []
    for run in runs:
        part = run.rows_of("comparison", response)
        part.insert(0, "response", response)
        part.insert(0, "run", run.path.resolve().name)
        seconds = part["model"].map(run.manifest["timings"]["seconds_per_fit"][response])
        part.insert(part.columns.get_loc("train_r2") + 1, "seconds", seconds)
        parts.append(part)
    table = pd.concat(parts, ignore_index=True)
    if len(runs) > 1 and table["rank"].notna().any():
        held_out = [rows for run in runs for _, rows in run.held_out(response).groupby("model", sort=False)]
        data = runs[0].dataset.data(response)
        errors = [(rows["predicted"] - rows["observed"]).to_numpy() for rows in held_out]
        judged = verdicts.judge(errors, data.groups[data.positions(held_out[0]["row"].to_numpy())])
        scored = table["rank"].notna()
        for column, values in zip(("rank", "p", "verdict"), zip(*judged, strict=True), strict=True):
            table.loc[scored, column] = list(values)
    return table.sort_values("rank", kind="stable")


def by_split(run: Run) -> pd.DataFrame:
    """The stored metrics, and `all`: one fitted model's predictions of every row."""
    stored, extra = run.table("metrics"), []
    for (response, label), rows in run.table("predictions").groupby(["response", "model"], sort=False):
        holdout = (rows.loc[rows["split"] == "train", "fold"] > 0).any()
        rows = rows[rows["split"].isin(["train", "validation", "test"] if holdout else ["train"])]
        data = run.dataset.data(response)
        means = data.block_means[data.positions(rows["row"].to_numpy())]
        scores = metrics(rows["observed"].to_numpy(float), rows["predicted"].to_numpy(float), means)
        extra.append({"response": response, "model": label, "split": "all", "n": len(data.y), **scores, "status": "ok"})
    table = pd.concat([stored, pd.DataFrame(extra)], ignore_index=True)
    split = table["split"].map(["train", "validation", "test", "all", "cross-validation"].index)
    table = table.iloc[np.lexsort((split, table.groupby(["response", "model"], sort=False).ngroup()))]
    table.insert(0, "run", run.path.resolve().name)
    return table


def verdict_with_remark(table: pd.DataFrame) -> pd.Series:
    return (table["verdict"] + "; " + table["remark"]).str.removesuffix("; ")
