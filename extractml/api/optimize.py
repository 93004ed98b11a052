"""`optimize`: the best conditions, with predictions and intervals."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Unpack

import numpy as np
import pandas as pd

from extractml.api.result import Result
from extractml.export.joining import join_columns
from extractml.findings import Finding
from extractml.fitting.open_study import StudyOptions, StudySource, open_study
from extractml.optimization.uncertainty import NEAR_THE_BEST
from extractml.results import optimum_tables
from extractml.results.model_choice import choose, pairs_of
from extractml.results.optimum import Recommendation, recommend, recommend_all
from extractml.storage.results import result_name, save_table
from extractml.storage.run import Run
from extractml.threads import one_thread
from extractml.validation.verdicts import USELESS

# Of a run's findings, those that bear on whether to trust an optimum.
_WARNINGS = (*USELESS, "overfits", "negative-predicted-r2", "saddle", "off-design", "damaged-run")


@dataclass(frozen=True, kw_only=True)
class Optimum(Result):
    run: Run
    found: tuple[Recommendation, ...]
    convergence: pd.DataFrame  # of a GA, FOA or IFOA search

    @property
    def shown(self) -> dict[str, pd.DataFrame]:
        if len(self.found) > 1:
            return {self.title: optimum_tables.side_by_side(self.found)}
        (found,) = self.found
        tables = {
            self.title: optimum_tables.conditions(found),
            "Expected there": optimum_tables.expectations(self.run, found),
        }
        title = (
            "Pareto front" if self.run.config.optimize.combine == "pareto" else "The best, and distinct alternatives"
        )
        return tables | {title: optimum_tables.alternatives(found)}


def optimize(study: StudySource, model: str | None = None, **options: Unpack[StudyOptions]) -> Optimum:
    """By the config's goals. With `model="all"`, each model's optimum and the others' predictions there."""
    run = open_study(study, **options)
    with one_thread():
        found, refusals = recommend_all(run) if model == "all" else ([recommend(run, choose(run, model)[0])], [])
        table = _all_models(found) if model == "all" else found[0].table
    histories = [one.convergence.assign(model=one.choice.name) for one in found if len(one.convergence)]
    convergence = pd.concat(histories, ignore_index=True) if histories else pd.DataFrame()
    name = f"optimize/{result_name(run, model or found[0].choice.name)}"
    save_table(run, name, table)
    if histories:
        save_table(run, f"{name}-convergence", convergence)
    warnings = [
        finding for finding in run.findings_on(pairs_of([one.choice for one in found])) if finding.code in _WARNINGS
    ]
    own = [
        Finding(
            finding.code,
            finding.message,
            finding.response,
            finding.model or (one.choice.name if model == "all" else None),
        )
        for one in found
        for finding in one.findings
    ]
    return Optimum(
        title="Each model's optimum" if model == "all" else "Best conditions",
        table=table,
        details={"Convergence": convergence} if histories else {},
        notes=tuple(_notes(run, found)),
        findings=(*warnings, *own, *refusals),
        run=run,
        found=tuple(found),
        convergence=convergence,
    )


def _all_models(found: list[Recommendation]) -> pd.DataFrame:
    table = pd.concat([one.table[:1] for one in found], ignore_index=True)
    rivals = optimum_tables.rival_predictions(found, np.array([one.x[0] for one in found]), "_by_")
    return join_columns(table, {"model": [one.choice.name for one in found]}, dict(rivals))


def _notes(run: Run, found: list[Recommendation]) -> Iterator[str]:
    spec, goals = run.config.optimize, found[0].landscape.goals
    yield from found[0].choice.notes if len(found) == 1 else ()
    aims = [goals.goals[index] for index in goals.aims]
    if goals.additive:
        weights = (f"{aim.name} {share:.3f}" for aim, share in zip(aims, goals.shares, strict=True))
        yield f"Entropy weights: {', '.join(weights)}."
    yield (
        f"Sought in {optimum_tables.REGIONS[spec.region]}. Intervals are for one new run. "
        f"A factor's window is how far it may move alone while desirability keeps {NEAR_THE_BEST:.0%} of its value."
    )
