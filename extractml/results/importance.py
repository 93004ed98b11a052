"""Which factors matter to a run's models, from refitting without each."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from extractml.analysis.sensitivity import connection_weights, sensitivity_ratio, sobol_indices, without_factor
from extractml.config.validation import ValidationSpec
from extractml.fitting.fit_all import ModelFits, ResponseProblem
from extractml.stats.folds import held_out_name
from extractml.storage.identity import digest
from extractml.storage.results import recall, remember
from extractml.storage.run import Run
from extractml.threads import one_thread
from extractml.validation.batches import Batch
from extractml.workers import Workers

METHOD = (
    "VSR is the held-out RMSE without a factor over that with all, on the same folds; at 1 or below the model does as "
    "well without it. Its limits come from redrawing the held-out settings. Sobol indices are shares of the predicted "
    "variance from coded −1 to +1."
)
_NO_RATIO = dict.fromkeys(("vsr", "vsr_sd", "vsr_low", "vsr_high"), np.nan)


def for_reading(table: pd.DataFrame) -> pd.DataFrame:
    return table.drop(columns=["vsr_sd", "garson_sd", "olden_sd"]).dropna(axis=1, how="all")


def importance(run: Run, pairs: list[tuple[str, str]], workers: Workers) -> pd.DataFrame:
    names = {pair: f"explain/{digest(*pair)[:16]}" for pair in pairs}
    tables = {pair: recall(run, name) for pair, name in names.items()}
    with one_thread():
        studies = {pair: _Refits.of(run, *pair) for pair, table in tables.items() if table is None}
        batches = [batch for refits in studies.values() for part in refits.batches for batch in part]
        outcomes = {id(batches[index]): outcome for index, outcome in workers.run(batches)}
        for pair, refits in studies.items():
            trials = [
                ModelFits.of([(batch, outcomes[id(batch)]) for batch in part]) if part else None
                for part in refits.batches
            ]
            tables[pair] = refits.table(trials)
            remember(run, names[pair], tables[pair])
    return pd.concat(tables.values(), ignore_index=True).astype({"rank": "Int64"})


@dataclass(frozen=True)
class _Refits:
    run: Run
    label: str
    subject: ResponseProblem
    batches: list[list[Batch]]  # without each factor, and last with them all, unless the run has those errors

    @classmethod
    def of(cls, run: Run, response: str, label: str) -> "_Refits":
        config = run.config
        if validated := config.validation.scheme != "none":
            subject = ResponseProblem.of(config, run.dataset, response)
        else:
            subject = ResponseProblem.of(
                config.model_copy(update={"validation": ValidationSpec()}), run.dataset, response
            )
        name = held_out_name({split.name for split in subject.plan.splits})
        splits = tuple(split for split in subject.plan.splits if split.name == name)
        subject = replace(subject, plan=replace(subject.plan, splits=splits), holdout=False)
        spec, data = subject.specs[label], subject.data
        problems = [without_factor(spec, data, column) for column in range(len(data.factors))]
        problems += [] if validated else [(spec, data)]
        batches = [list(replace(subject, data=rows).batches(label, used, final=False)) for used, rows in problems]
        return cls(run, label, subject, batches)

    def table(self, trials: list[ModelFits | None]) -> pd.DataFrame:
        data = self.subject.data
        errors = [self.subject.held_out_errors(trial) if trial and not trial.failure else None for trial in trials]
        full = errors.pop() if len(errors) > len(data.factors) else self._stored_errors()
        groups = np.concatenate([data.groups[:0], *(data.groups[split.test] for split in self.subject.plan.splits)])
        ratios = pd.DataFrame(
            _NO_RATIO if full is None or reduced is None else sensitivity_ratio(full, reduced, groups)
            for reduced in errors
        )
        ratios.insert(1, "rank", ratios["vsr"].rank(ascending=False, method="first"))
        model = self.run.model(data.response, self.label)
        first, total = sobol_indices(model, data)
        keys = pd.DataFrame({"response": data.response, "model": self.label, "factor": [f.name for f in data.factors]})
        table = pd.concat([keys, ratios], axis=1).assign(
            sobol_first=first, sobol_total=total, **connection_weights(model)
        )
        return table.sort_values("rank", kind="stable")

    def _stored_errors(self) -> np.ndarray | None:
        rows = self.run.held_out(self.subject.data.response)
        rows = rows[rows["model"] == self.label]
        return (rows["predicted"] - rows["observed"]).to_numpy() if len(rows) else None
