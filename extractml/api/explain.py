"""`explain`: which factors matter."""

from dataclasses import dataclass, replace
from typing import Unpack

import numpy as np
import pandas as pd

from extractml.analysis.sensitivity import connection_weights, sensitivity_ratio, sobol_indices, without_factor
from extractml.api.result import Result
from extractml.config.validation import ValidationSpec
from extractml.findings import Finding
from extractml.fitting.choice import choose, pairs_of
from extractml.fitting.studies import Study, StudyOptions, open_study
from extractml.fitting.trials import Subject, Trial
from extractml.scoring.folds import held_out_name
from extractml.storage.identity import digest
from extractml.storage.results import recall, remember
from extractml.storage.run import Run
from extractml.tables.structure import blend_columns
from extractml.threads import one_thread
from extractml.validation.batches import Batch
from extractml.workers import Workers

_NOTE = (
    "VSR is the held-out RMSE without a factor over that with all, on the same folds; at 1 or below the model does as "
    "well without it. Its limits come from redrawing the held-out settings. Sobol indices are shares of the predicted "
    "variance from coded −1 to +1."
)
_NO_RATIO = dict.fromkeys(("vsr", "vsr_sd", "vsr_low", "vsr_high"), np.nan)


@dataclass(frozen=True, kw_only=True)
class Explanation(Result):
    @property
    def shown(self) -> dict[str, pd.DataFrame]:
        return {self.title: self.table.drop(columns=["vsr_sd", "garson_sd", "olden_sd"]).dropna(axis=1, how="all")}


def explain(study: Study, model: str | None = None, **options: Unpack[StudyOptions]) -> Explanation:
    """Refits the model without each factor in turn. The result is kept with the run."""
    run = open_study(study, **options)
    choices = choose(run, model)
    workers = Workers(options.get("jobs"), options.get("scheduler"), options.get("progress"))
    table = importance(run, pairs_of(choices), workers)
    findings = [finding for finding in run.findings_on(pairs_of(choices)) if finding.code == "not-better-than-mean"]
    if len(blend_columns(run.dataset.factors, run.dataset.x)):
        message = "A blend's other components give away the one left out, so its VSR stays near 1. See `anova` instead."
        findings.append(Finding("blend", message))
    notes = (*choices[0].notes, _NOTE)
    return Explanation(title="Importance of the factors", table=table, notes=notes, findings=(*run.notices, *findings))


def importance(run: Run, pairs: list[tuple[str, str]], workers: Workers) -> pd.DataFrame:
    names = {pair: f"explain/{digest(*pair)[:16]}" for pair in pairs}
    tables = {pair: recall(run, name) for pair, name in names.items()}
    with one_thread():
        studies = {pair: _Refits.of(run, *pair) for pair, table in tables.items() if table is None}
        batches = [batch for refits in studies.values() for part in refits.batches for batch in part]
        outcomes = {id(batches[index]): outcome for index, outcome in workers.run(batches)}
        for pair, refits in studies.items():
            trials = [
                Trial.of([(batch, outcomes[id(batch)]) for batch in part]) if part else None for part in refits.batches
            ]
            tables[pair] = refits.table(trials)
            remember(run, names[pair], tables[pair])
    return pd.concat(tables.values(), ignore_index=True).astype({"rank": "Int64"})


@dataclass(frozen=True)
class _Refits:
    run: Run
    label: str
    subject: Subject
    batches: list[list[Batch]]  # without each factor, and last with them all, unless the run has those errors

    @classmethod
    def of(cls, run: Run, response: str, label: str) -> "_Refits":
        config = run.config
        if validated := config.validation.scheme != "none":
            subject = Subject.of(config, run.dataset, response)
        else:
            subject = Subject.of(config.model_copy(update={"validation": ValidationSpec()}), run.dataset, response)
        name = held_out_name({split.name for split in subject.plan.splits})
        splits = tuple(split for split in subject.plan.splits if split.name == name)
        subject = replace(subject, plan=replace(subject.plan, splits=splits), holdout=False)
        spec, data = subject.specs[label], subject.data
        problems = [without_factor(spec, data, column) for column in range(len(data.factors))]
        problems += [] if validated else [(spec, data)]
        batches = [list(replace(subject, data=rows).batches(label, used, final=False)) for used, rows in problems]
        return cls(run, label, subject, batches)

    def table(self, trials: list[Trial | None]) -> pd.DataFrame:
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
