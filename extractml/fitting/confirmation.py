"""New measurements against a run's predictions."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from extractml.arrays import Columns
from extractml.errors import InputError, listing
from extractml.export.joining import around
from extractml.findings import Finding
from extractml.fitting.choice import load_model
from extractml.models.model import Model
from extractml.optimization.hull import Hull
from extractml.optimization.outlook import intervals
from extractml.scoring.metrics import metrics
from extractml.storage.run import Run
from extractml.tables.data import Data, settings_of
from extractml.tables.dataset import Dataset, factor_frame


@dataclass(frozen=True)
class Confirmation:
    table: pd.DataFrame  # a row per response, model and setting
    metrics: pd.DataFrame  # a row per response and model
    summary: pd.DataFrame  # `table` for reading
    findings: tuple[Finding, ...]


def confirm_with(run: Run, measured: Dataset, pairs: list[tuple[str, str]]) -> Confirmation:
    hull = Hull.of(run.dataset.factors, run.dataset.x)
    present = {
        response.name for response, y in zip(measured.responses, measured.y.T, strict=True) if not np.isnan(y).all()
    }
    order = list(run.config.responses)
    tables, summaries, scores, findings = [], [], [], []
    for response, label in sorted(
        (pair for pair in pairs if pair[0] in present), key=lambda pair: order.index(pair[0])
    ):
        data, model = measured.data(response), load_model(run, response, label, checked=True)
        x, columns = _by_setting(data, model, _assay_sd(measured, response))
        keys: Columns = {"response": [response] * len(x), "model": [label] * len(x)}
        settings = factor_frame(data.factors, x)
        tables.append(around(settings, keys, columns | {"outside": ~hull.holds(x)}))
        brief = ("n", "predicted", "observed", "sd", "discrepancy_pct", "low", "high", "inside")
        summaries.append(around(settings, keys, {name: columns[name] for name in brief}))
        inside = np.asarray(columns["inside"], bool)
        scores.append(
            {"response": response, "model": label, "n": len(data.y), **metrics(data.y, model.predict(data.x))}
        )
        scores[-1]["coverage"] = inside.mean()
        findings += [Finding(code, message, response, label) for code, message in _findings(run, data, inside)]
    if not tables:
        raise InputError(
            f"The table has no measurements of {listing(dict.fromkeys(response for response, _ in pairs))}."
        )
    table, summary = pd.concat(tables, ignore_index=True), pd.concat(summaries, ignore_index=True)
    return Confirmation(table, pd.DataFrame(scores), summary, tuple(findings))


def _assay_sd(measured: Dataset, response: str) -> np.ndarray:
    column = [known.name for known in measured.responses].index(response)
    return measured.sd[~np.isnan(measured.y[:, column]), column]


def _by_setting(data: Data, model: Model, assay_sd: np.ndarray) -> tuple[np.ndarray, Columns]:
    """Rows with equal settings are replicates, and their mean has the narrower interval of that many runs."""
    _, first, setting = np.unique(settings_of(data.x), return_index=True, return_inverse=True)
    setting, first = np.argsort(np.argsort(first))[setting], np.sort(first)
    x, runs = data.x[first], np.bincount(setting)
    observed, predicted = np.bincount(setting, data.y) / runs, model.predict(x)
    squares = np.bincount(setting, (data.y - observed[setting]) ** 2)
    ends: dict[str, np.ndarray] = {}
    for count in np.unique(runs).tolist():
        for name, values in intervals(model, x[runs == count], count).items():
            ends.setdefault(name, np.empty(len(x)))[runs == count] = values
    low, high, slack = ends.pop("low"), ends.pop("high"), 1e-9 * np.abs(predicted)
    return x, {
        "n": runs,
        "predicted": predicted,
        "observed": observed,
        "sd": np.where(runs > 1, np.sqrt(squares / np.maximum(runs - 1, 1)), assay_sd[first]),
        "discrepancy": observed - predicted,
        "discrepancy_pct": 100 * (observed - predicted) / np.where(predicted != 0, np.abs(predicted), np.nan),
        "low": low,
        "high": high,
        "inside": (low - slack <= observed) & (observed <= high + slack),
    } | ends


def _findings(run: Run, data: Data, inside: np.ndarray) -> Iterator[tuple[str, str]]:
    known = run.dataset.data(data.response)
    runs = {tuple(row) for row in np.column_stack([known.x, known.y]).tolist()}
    repeated = sum(tuple(row) in runs for row in np.column_stack([data.x, data.y]).tolist())
    if repeated > len(data.y) / 2:
        yield (
            "not-new",
            f"{repeated} of these {len(data.y)} rows are in the study's own table, so they confirm nothing.",
        )
    misses, count = int((~inside).sum()), len(inside)
    # One setting in twenty falls outside by chance.
    if misses > 0.05 * count + 1.645 * (0.05 * 0.95 * count) ** 0.5:
        yield (
            "not-confirmed",
            f"At {misses} of {count} settings the observed mean lies outside its 95% interval. Check that the material "
            "and the method were the same; if they were, add these runs to the table and fit again.",
        )
