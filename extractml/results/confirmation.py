"""New measurements against a run's predictions."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from extractml.arrays import Columns
from extractml.experiment.data import Data, in_order_of_appearance, settings_of
from extractml.experiment.dataset import Dataset, factor_frame
from extractml.experiment.explored_region import ExploredRegion
from extractml.export.joining import join_columns
from extractml.findings import Finding
from extractml.models.model import Model
from extractml.optimization.uncertainty import intervals
from extractml.results.model_choice import load_model
from extractml.stats.metrics import metrics
from extractml.storage.run import Run


@dataclass(frozen=True)
class Confirmation:
    table: pd.DataFrame  # a row per response, model and setting
    metrics: pd.DataFrame  # a row per response and model
    summary: pd.DataFrame  # `table` for reading
    findings: tuple[Finding, ...]

    def of(self, labels: dict[str, str]) -> "Confirmation":
        """With one model for each response."""

        def chosen(table: pd.DataFrame) -> pd.DataFrame:
            return table[table.iloc[:, 0].map(labels) == table.iloc[:, 1]]

        findings = tuple(finding for finding in self.findings if labels.get(finding.response or "") == finding.model)
        return Confirmation(chosen(self.table), chosen(self.metrics), chosen(self.summary), findings)


def confirm_with(run: Run, measured: Dataset, pairs: list[tuple[str, str]]) -> Confirmation | None:
    """None if nothing that these models predict was measured."""
    hull = ExploredRegion.of(run.dataset.factors, run.dataset.x)
    present = [response.name for response in measured.responses if len(measured.data(response.name).y)]
    tables, summaries, scores, findings = [], [], [], []
    for response, label in (pair for name in present for pair in pairs if pair[0] == name):
        data, model = measured.data(response), load_model(run, response, label, checked=True)
        if not measured.block_names:
            data = replace(data, blocks=np.full(len(data.y), len(run.dataset.block_names) + 1))  # none of the study's
        x, columns = _by_setting(data, model, _assay_sd(measured, response))
        keys: Columns = {"response": [response] * len(x), "model": [label] * len(x)}
        settings = factor_frame(data.factors, x)
        tables.append(join_columns(settings, keys, columns | {"outside": ~hull.holds(x)}))
        brief = ("n", "predicted", "observed", "sd", "discrepancy_pct", "low", "high", "inside")
        summaries.append(join_columns(settings, keys, {name: columns[name] for name in brief}))
        inside, errors = np.asarray(columns["inside"], bool), metrics(data.y, model.predict(data.x, data.blocks))
        errors |= {} if len(x) > 2 else {"r2": np.nan, "r": np.nan}  # replicates leave a model nothing to explain
        scores.append({"response": response, "model": label, "n": len(data.y), **errors, "coverage": inside.mean()})
        findings += [Finding(code, message, response, label) for code, message in _findings(run, data, inside)]
    if not tables:
        return None
    table, summary = pd.concat(tables, ignore_index=True), pd.concat(summaries, ignore_index=True)
    return Confirmation(table, pd.DataFrame(scores), summary, tuple(findings))


def _assay_sd(measured: Dataset, response: str) -> np.ndarray:
    column = [known.name for known in measured.responses].index(response)
    return measured.sd[~np.isnan(measured.y[:, column]), column]


def _by_setting(data: Data, model: Model, assay_sd: np.ndarray) -> tuple[np.ndarray, Columns]:
    """Rows with equal settings are replicates, and their mean has the narrower interval of that many runs."""
    setting = in_order_of_appearance(settings_of(np.column_stack([data.x, data.blocks])))
    first, runs = np.unique(setting, return_index=True)[1], np.bincount(setting)
    x, blocks = data.x[first], data.blocks[first]
    observed, predicted = np.bincount(setting, data.y) / runs, model.predict(x, blocks)
    squares = np.bincount(setting, (data.y - observed[setting]) ** 2)
    ends: dict[str, np.ndarray] = {}
    for count, block in np.unique([runs, blocks], axis=1).T.tolist():
        alike = (runs == count) & (blocks == block)
        for name, values in intervals(model.in_block(block), x[alike], count).items():
            ends.setdefault(name, np.empty(len(x)))[alike] = values
    low, high, slack = ends.pop("low"), ends.pop("high"), 1e-9 * np.abs(observed)
    return x, {
        "n": runs,
        "predicted": predicted,
        "observed": observed,
        "sd": np.where(runs > 1, np.sqrt(squares / np.maximum(runs - 1, 1)), assay_sd[first]),
        "discrepancy": observed - predicted,
        "discrepancy_pct": 100
        * (observed - predicted)
        / np.where((predicted != 0) & np.isfinite(predicted), np.abs(predicted), np.nan),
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
            "and the method were the same; if they were, add these runs to the table and fit again."
            + " A new block's shift is not in the interval."
            * bool(run.dataset.block_names),
        )
