"""New measurements against a run's predictions."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from extractml.arrays import Bools, Columns, Floats, Ints
from extractml.experiment.data import Data, in_order_of_appearance, settings_of
from extractml.experiment.dataset import Dataset, factor_frame
from extractml.experiment.explored_region import ExploredRegion
from extractml.export.joining import join_columns
from extractml.findings import Finding
from extractml.models.model import Model
from extractml.results.model_choice import load_model
from extractml.stats.metrics import metrics
from extractml.stats.pure_error import PureError
from extractml.storage.confirmation_entries import NewRows
from extractml.storage.run import Run
from extractml.text import significant

_SUMMARY_COLUMNS = ("n", "predicted", "observed", "sd", "discrepancy_pct", "low", "high", "inside", "detectable_miss")
# A mean that misses its interval by less than this share of itself misses only by rounding.
_ROUNDING = 1e-9
# One setting in twenty falls outside its 95% interval by chance.
_MISS_RATE = 0.05
# The standard normal's one-sided 5% point: more misses than this many SDs above the usual are not chance.
_MISS_LIMIT_SDS = 1.645
# A miss counts as detectable if it would be noticed four times in five, the usual power of a test.
_POWER = 0.8


@dataclass(frozen=True)
class Confirmation:
    """How well a run's models predicted new measurements."""

    table: pd.DataFrame  # a row per response, model and setting
    metrics: pd.DataFrame  # a row per response and model
    summary: pd.DataFrame  # `table` for reading
    findings: tuple[Finding, ...]

    @property
    def power(self) -> list[str]:
        """For each response and model, a sentence on how large a miss could have been detected."""
        sentences = []
        # By position, since a factor may have taken any of these names.
        responses = self.summary.iloc[:, 0]
        models = self.summary.iloc[:, 1]
        for (response, label), misses in self.summary.iloc[:, -1].groupby([responses, models], sort=False):
            if misses.notna().any():
                sizes = " to ".join(dict.fromkeys(significant(size, 2) for size in (misses.min(), misses.max())))
                sentences.append(
                    f"{response}, {label}: these runs would detect a miss of {sizes} four times in five. "
                    "A smaller one may well pass."
                )
        return sentences

    def of(self, labels: dict[str, str]) -> "Confirmation":
        """Keeps one model for each response, given as a label by response."""

        def chosen(table: pd.DataFrame) -> pd.DataFrame:
            # By position, since a factor may have taken the name `response` or `model`.
            responses = table.iloc[:, 0]
            models = table.iloc[:, 1]
            return table[responses.map(labels) == models]

        findings = tuple(finding for finding in self.findings if labels.get(finding.response or "") == finding.model)
        return Confirmation(chosen(self.table), chosen(self.metrics), chosen(self.summary), findings)


def confirm_with(run: Run, measured: Dataset, pairs: list[tuple[str, str]]) -> Confirmation | None:
    """Compares new measurements with what a run's models predict.

    Args:
        run: The finished run.
        measured: The new rows. As `NewRows`, each may be the mean of several.
        pairs: The models, each as a response and a label.

    Returns:
        The comparison, or None if nothing that these models predict was measured.
    """
    explored = ExploredRegion.of(run.dataset.factors, run.dataset.x)
    runs_per_row = 1
    if isinstance(measured, NewRows):
        runs_per_row = measured.runs_per_row
    tables = []
    summaries = []
    scores = []
    findings: list[Finding] = []
    for response, label in _measured_pairs(measured, pairs):
        data = _new_rows(run, measured, response)
        model = load_model(run, response, label)
        x, columns = _by_setting(data, model, _assay_sd(measured, response), runs_per_row)
        keys: Columns = {"response": [response] * len(x), "model": [label] * len(x)}
        settings = factor_frame(data.factors, x)
        tables.append(join_columns(settings, keys, columns | {"outside": ~explored.holds(x)}))
        summaries.append(join_columns(settings, keys, {name: columns[name] for name in _SUMMARY_COLUMNS}))
        inside = np.asarray(columns["inside"], bool)
        scores.append(
            {"response": response, "model": label, "n": len(data.y) * runs_per_row, **_scores(data, model, inside)}
        )
        findings += _findings(run, data, label, inside)
    if not tables:
        return None
    return Confirmation(
        table=pd.concat(tables, ignore_index=True),
        metrics=pd.DataFrame(scores),
        summary=pd.concat(summaries, ignore_index=True),
        findings=tuple(findings),
    )


def _measured_pairs(measured: Dataset, pairs: list[tuple[str, str]]) -> Iterator[tuple[str, str]]:
    """The pairs whose response was measured, in the order of the new table's responses."""
    for response in measured.responses:
        if not len(measured.data(response.name).y):
            continue
        for name, label in pairs:
            if name == response.name:
                yield name, label


def _new_rows(run: Run, measured: Dataset, response: str) -> Data:
    """The new rows of one response. Unless they name their blocks, they are in none of the study's."""
    data = measured.data(response)
    if measured.block_names:
        return data
    new_block = len(run.dataset.block_names) + 1
    return replace(data, blocks=np.full(len(data.y), new_block))


def _assay_sd(measured: Dataset, response: str) -> Floats:
    """The SD that the table gives for each row in which the response was measured."""
    column = [known.name for known in measured.responses].index(response)
    has_value = ~np.isnan(measured.y[:, column])
    return measured.sd[has_value, column]


def _by_setting(data: Data, model: Model, assay_sd: Floats, runs_per_row: int) -> tuple[Floats, Columns]:
    """Compares the mean at each setting with its prediction. Returns the settings, and the columns about them."""
    settings = in_order_of_appearance(settings_of(np.column_stack([data.x, data.blocks])))
    first_rows = np.unique(settings, return_index=True)[1]
    x = data.x[first_rows]
    blocks = data.blocks[first_rows]

    replicates = PureError.of(data.y, settings)
    counts = replicates.counts * runs_per_row
    observed = replicates.means
    squares = runs_per_row * np.bincount(settings, replicates.deviations**2)
    if runs_per_row > 1:
        squares += (runs_per_row - 1) * np.bincount(settings, assay_sd**2)
    replicate_sd = np.sqrt(squares / np.maximum(counts - 1, 1))

    predicted = model.predict(x, blocks)
    discrepancy = observed - predicted
    predicted_size = np.where((predicted != 0) & np.isfinite(predicted), np.abs(predicted), np.nan)
    ends = _intervals_of_means(model, x, blocks, counts)
    del ends["predicted"]
    low = ends.pop("low")
    high = ends.pop("high")
    # An assay may read 100.6%, where no interval goes. Further out than the scatter explains, it is a miss.
    is_within_scatter = (ends.pop("least_discrepancy") <= discrepancy) & (discrepancy <= ends.pop("most_discrepancy"))
    judged = np.where(is_within_scatter, model.within_limits(observed), observed)
    slack = _ROUNDING * np.abs(observed)
    return x, {
        "n": counts,
        "predicted": predicted,
        "observed": observed,
        "sd": np.where(counts > 1, replicate_sd, assay_sd[first_rows]),
        "discrepancy": discrepancy,
        "discrepancy_pct": 100 * discrepancy / predicted_size,
        "low": low,
        "high": high,
        "inside": (low - slack <= judged) & (judged <= high + slack),
        "detectable_miss": ends.pop("detectable_miss"),
        **ends,
    }


def _intervals_of_means(model: Model, x: Floats, blocks: Ints, counts: Ints) -> dict[str, Floats]:
    """The ends of each setting's intervals, which are narrower for the mean of more replicates."""
    ends: dict[str, Floats] = {}
    for count, block in np.unique([counts, blocks], axis=1).T.tolist():
        alike = (counts == count) & (blocks == block)
        in_block = model.in_block(block)
        columns = in_block.forecast(x[alike], count)
        columns["detectable_miss"] = _detectable_miss(in_block, x[alike], count)
        unlimited = in_block.without_limits().forecast(x[alike], count)
        columns["least_discrepancy"] = unlimited["low"] - unlimited["predicted"]
        columns["most_discrepancy"] = unlimited["high"] - unlimited["predicted"]
        for name, values in columns.items():
            if name not in ends:
                ends[name] = np.empty(len(x))
            ends[name][alike] = values
    return ends


def _detectable_miss(model: Model, x: Floats, count: int) -> Floats:
    """By how much results must be shifted, up or down, for the mean of `count` to leave its interval with `_POWER`."""
    probabilities = np.array([_MISS_RATE / 2, 1 - _POWER, _POWER, 1 - _MISS_RATE / 2])
    low, usually_above, usually_below, high = model.quantiles(x, probabilities, count).T
    return np.maximum(usually_below - low, high - usually_above)


def _scores(data: Data, model: Model, inside: Bools) -> dict[str, float]:
    """The error measures on the new rows, and the share of settings that are `inside` their interval."""
    errors = metrics(data.y, model.predict(data.x, data.blocks))
    if len(inside) <= 2:  # replicates of so few settings leave a model nothing to explain
        errors["r2"] = np.nan
        errors["r"] = np.nan
    return {**errors, "coverage": float(inside.mean())}


def _findings(run: Run, data: Data, label: str, inside: Bools) -> Iterator[Finding]:
    """Says if the rows are not new, or if too many settings miss their interval."""
    known = set(_as_tuples(run.dataset.data(data.response)))
    repeated = sum(row in known for row in _as_tuples(data))
    if repeated > len(data.y) / 2:
        message = f"{repeated} of these {len(data.y)} rows are in the study's own table, so they confirm nothing."
        yield Finding("not-new", message, data.response, label)

    count = len(inside)
    misses = int((~inside).sum())
    binomial_sd = (_MISS_RATE * (1 - _MISS_RATE) * count) ** 0.5
    if misses > _MISS_RATE * count + _MISS_LIMIT_SDS * binomial_sd:
        message = (
            f"At {misses} of {count} settings the observed mean lies outside its 95% interval. Check that the material "
            "and the method were the same; if they were, add these runs to the table and fit again."
        )
        if run.dataset.block_names:
            message += " A new block's shift is not in the interval."
        yield Finding("not-confirmed", message, data.response, label)


def _as_tuples(data: Data) -> list[tuple[float, ...]]:
    """Each row's factors and response."""
    return [tuple(row) for row in np.column_stack([data.x, data.y]).tolist()]
