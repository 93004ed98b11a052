"""`compare`: which model to believe."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Unpack

import pandas as pd

from extractml.api.fit import listed
from extractml.api.result import Result
from extractml.findings import Finding
from extractml.fitting.open_study import StudyOptions, StudySource, open_study
from extractml.results.comparison import basis, by_split, ranked, verdict_with_remark
from extractml.storage.run import Run
from extractml.validation import verdicts

_HELD_OUT = (
    "Unprefixed figures are held-out: each comes from models fitted without those runs. A design's centre point is "
    "never held out, so this R² is not the textbook predicted R², which `anova` shows."
)


@dataclass(frozen=True, kw_only=True)
class ModelComparison(Result):
    @property
    def shown(self) -> dict[str, pd.DataFrame]:
        table = self.table if self.table["run"].nunique() > 1 else self.table.drop(columns="run")
        if "verdict" not in table:
            return {self.title: table.drop(columns=["mse", "status"])}
        verdict = verdict_with_remark(table)
        main = table.filter(["run", "response", "model", "rank", "rmse", "r2", "train_r2", "seconds"])
        names = {"rmse": "held-out\nRMSE", "r2": "held-out\nR²", "train_r2": "training\nR²"}
        return {self.title: main.rename(columns=names).assign(seconds=table["seconds"].round(3), verdict=verdict)}


def compare(
    *studies: StudySource | Iterable[StudySource], splits: bool = False, **options: Unpack[StudyOptions]
) -> ModelComparison:
    """Held-out and training error per response and model, with a verdict; or, with `splits`, each split's metrics.

    Models of different runs are ranked together only where their data and folds are the same.
    """
    opened = [open_study(study, **options) for study in listed(studies)]
    runs = list({run.path.resolve(): run for run in opened}.values())
    findings = [finding for run in runs for finding in run.findings if finding.code in verdicts.FINDINGS]
    schemes = dict.fromkeys(scheme for run in runs for scheme in run.manifest["validation"].values())
    note = f"Validation: {'; '.join(schemes)}."
    if splits:
        table = pd.concat(map(by_split, runs), ignore_index=True)
        return ModelComparison(title="Error by split", table=table, notes=(note,), findings=tuple(findings))
    alike: dict[str, dict[tuple[str, str], list[Run]]] = defaultdict(lambda: defaultdict(list))
    for run in runs:
        for response in run.manifest["validation"]:
            alike[response][basis(run, response) if len(runs) > 1 else ("", "")].append(run)
    parts = [ranked(peers, response) for response, bases in alike.items() for peers in bases.values()]
    for response, bases in alike.items():
        if len(bases) > 1:
            what = "data" if len({data for data, _ in bases}) > 1 else "folds"
            apart = " | ".join(", ".join(run.path.name for run in peers) for peers in bases.values())
            message = (
                f"The runs' {what} differ, so their errors are not comparable, and they are ranked apart: {apart}."
            )
            findings.append(Finding(f"different-{what}", message, response))
    table = pd.concat(parts, ignore_index=True).astype({"rank": "Int64"})
    notes = (f"{note} {_HELD_OUT}", verdicts.METHOD) if table["rank"].notna().any() else (note,)
    return ModelComparison(title="Model comparison", table=table, notes=notes, findings=tuple(findings))
