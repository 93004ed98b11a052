"""The models of one run, or of runs with the same data and folds, side by side."""

from dataclasses import asdict

import numpy as np
import pandas as pd

from extractml.config.models.families import family_of
from extractml.experiment.data import Data
from extractml.stats.metrics import metrics
from extractml.storage.identity import digest
from extractml.storage.run import Run
from extractml.validation import verdicts
from extractml.validation.held_out_units import grouped_for_validation

_SPLIT_ORDER = ("train", "validation", "test", "all", "cross-validation")
# Runs that were stored without these columns give them empty.
_RATIO_COLUMNS = (
    *("ratio_to_best", "ratio_to_best_low", "ratio_to_best_high"),
    *("ratio_to_mean", "ratio_to_mean_low", "ratio_to_mean_high", "p_against_mean"),
)


def pairing_digests(run: Run, response: str) -> tuple[str, str]:
    """Digests of a response's data and of its folds. Both must be equal for two runs' errors to be paired.

    The factors may differ: that is a choice of model.
    """
    data = run.dataset.data(response)
    folds = run.held_out(response)[["repeat", "fold", "row"]].drop_duplicates().to_numpy()
    return digest(data.rows, data.y), digest(folds, data.blocks)


def ranked(runs: list[Run], response: str) -> pd.DataFrame:
    """The models of one response, best first. Those of several runs are judged afresh against each other."""
    table = pd.concat([_stored_comparison(run, response) for run in runs], ignore_index=True)
    scored = table["rank"].notna()
    if len(runs) > 1 and scored.any():
        judged = pd.DataFrame(map(asdict, _judge_together(runs, response)))
        for column, values in judged.items():
            table.loc[scored, column] = values.to_numpy()
    return table.sort_values("rank", kind="stable")


def by_split(run: Run) -> pd.DataFrame:
    """The stored metrics, and those of the split `all`: one fitted model's predictions of every row."""
    overall = []
    for (response, label), predictions in run.table("predictions").groupby(["response", "model"], sort=False):
        scores = _metrics_of_all_rows(run.dataset.data(response), predictions)
        overall.append({"response": response, "model": label, "split": "all", **scores, "status": "ok"})
    table = pd.concat([run.table("metrics"), pd.DataFrame(overall)], ignore_index=True)
    model_order = table.groupby(["response", "model"], sort=False).ngroup()
    split_order = table["split"].map(_SPLIT_ORDER.index)
    table = table.iloc[np.lexsort((split_order, model_order))]
    table.insert(0, "run", run.path.resolve().name)
    return table


def verdict_with_remark(table: pd.DataFrame) -> pd.Series:
    """Joins each model's verdict and its remark, if it has one."""
    # Scripts rely on the stored words, but a reader would take "barely better" for a gain that was shown.
    remarks = table["remark"].str.replace("barely better", "not clearly better")
    return (table["verdict"] + "; " + remarks).str.removesuffix("; ")


def _stored_comparison(run: Run, response: str) -> pd.DataFrame:
    """A run's own comparison of its models, with its name and the time of each fit."""
    table = run.rows_of("comparison", response)
    table.insert(0, "response", response)
    table.insert(0, "run", run.path.resolve().name)
    seconds = table["model"].map(run.seconds_per_fit(response))
    table.insert(table.columns.get_loc("train_r2") + 1, "seconds", seconds)
    return table.assign(**{column: np.nan for column in _RATIO_COLUMNS if column not in table})


def _judge_together(runs: list[Run], response: str) -> list[verdicts.Judgement]:
    """The judgement of every model that has held-out errors, in the order of the runs."""
    held_out = []
    baselines = []
    for run in runs:
        for label, rows in run.held_out(response).groupby("model", sort=False):
            held_out.append(rows)
            baselines.append(family_of(run.config.models[label]).is_baseline)
    errors = [(rows["predicted"] - rows["observed"]).to_numpy() for rows in held_out]
    data = grouped_for_validation(runs[0].dataset.data(response))
    positions = data.positions(held_out[0]["row"].to_numpy())
    return verdicts.judge(errors, data.groups[positions], baselines)


def _metrics_of_all_rows(data: Data, predictions: pd.DataFrame) -> dict[str, float]:
    """Scores one fit on every row. Under a holdout, its predictions are spread over three splits."""
    rows = predictions[predictions["split"] == "train"]
    is_holdout = (rows["fold"] > 0).any()
    if is_holdout:
        rows = predictions[predictions["split"].isin(["train", "validation", "test"])]
    block_means = data.block_means[data.positions(rows["row"].to_numpy())]
    scores = metrics(rows["observed"].to_numpy(float), rows["predicted"].to_numpy(float), block_means)
    return {"n": len(data.y), **scores}
