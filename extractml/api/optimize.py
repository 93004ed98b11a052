"""`optimize`: the best conditions, with predictions and intervals."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Unpack

import numpy as np
import pandas as pd

from extractml.api.result import Result
from extractml.export.joining import join_columns
from extractml.findings import Finding
from extractml.fitting.open_study import StudyOptions, StudySource, open_study
from extractml.optimization.windows import NEAR_THE_BEST
from extractml.results import optimum_tables
from extractml.results.model_choice import choose_models, pairs_of
from extractml.results.optimum import Recommendation, recommend, recommend_all
from extractml.results.relevant_findings import relevant_findings
from extractml.storage.results import result_name, save_table
from extractml.storage.run import Run
from extractml.threads import one_thread


@dataclass(frozen=True, kw_only=True)
class Optimum(Result):
    """The result of `optimize`: the first row of `table` holds the best conditions.

    Attributes:
        run: The run whose models were searched.
        found: The recommendation of each model that was asked for.
        convergence: The history of a GA, FOA or IFOA search; otherwise empty.
    """

    run: Run
    found: tuple[Recommendation, ...]
    convergence: pd.DataFrame

    @property
    def shown(self) -> dict[str, pd.DataFrame]:
        if len(self.found) > 1:
            return {self.title: optimum_tables.side_by_side(self.found)}
        (found,) = self.found
        if found.is_flat:
            return {self.title: optimum_tables.best_run(self.run, found)}
        tables = {
            self.title: optimum_tables.conditions(found),
            "Expected there": optimum_tables.expectations(self.run, found),
        }
        title = "The best, and distinct alternatives"
        if self.run.config.optimize.combine == "pareto":
            title = "Pareto front"
        return tables | {title: optimum_tables.alternatives(found)}


def optimize(
    study: StudySource, model: str | None = None, how_sure: bool = True, **options: Unpack[StudyOptions]
) -> Optimum:
    """Finds the conditions that best meet the config's goals, with predictions and intervals.

    Args:
        study: A config file, a `Study`, or a run or its folder. It is fitted first if it has no run yet.
        model: A model's label, `best` or `all`. Default: what the config's `optimize.model` says.
            `all` gives each model's optimum, and the other models' predictions there.
        how_sure: Whether to say where the true best conditions probably lie, and whether these beat the best run.
            It is quicker without.
        **options: `runs_dir`, `overrides` (such as `["validation.scheme=kfold"]`), `seed`, `jobs`, `scheduler`
            and `progress`.

    Returns:
        An `Optimum`. The first row of its `table` holds the best conditions, and any others are alternatives.
        Where the model of every goal is the mean there is no optimum, and its one row is the best measured run.
    """
    run = open_study(study, **options)
    with one_thread():
        if model == "all":
            title = "Each model's optimum"
            found, refusals = recommend_all(run, how_sure)
            table = _all_models(found)
        else:
            title = "Best conditions"
            found = [recommend(run, choose_models(run, model)[0], how_sure)]
            refusals = []
            table = found[0].table
    if found[0].is_flat:
        title = "Best measured run"
    name = f"optimize/{result_name(run, model or found[0].choice.name)}"
    save_table(run, name, table)

    convergence = pd.DataFrame()
    details = {}
    histories = [one.convergence.assign(model=one.choice.name) for one in found if len(one.convergence)]
    if histories:
        convergence = pd.concat(histories, ignore_index=True)
        details["Convergence"] = convergence
        save_table(run, f"{name}-convergence", convergence)
    return Optimum(
        title=title,
        table=table,
        details=details,
        notes=tuple(_notes(run, found)),
        findings=(*_findings(run, found, name_the_model=model == "all"), *refusals),
        run=run,
        found=tuple(found),
        convergence=convergence,
    )


def _findings(run: Run, found: list[Recommendation], name_the_model: bool) -> Iterator[Finding]:
    """The run's warnings about the models that were used, and then the findings of each search."""
    yield from relevant_findings(run, pairs_of([one.choice for one in found]))
    for one in found:
        for finding in one.findings:
            if name_the_model and not finding.model:
                yield replace(finding, model=one.choice.name)
            else:
                yield finding


def _all_models(found: list[Recommendation]) -> pd.DataFrame:
    """A row for each model's optimum, with what the other models predict there."""
    table = pd.concat([one.table[:1] for one in found], ignore_index=True)
    rivals = optimum_tables.rival_predictions(found, np.array([one.x[0] for one in found]), "_by_")
    return join_columns(table, {"model": [one.choice.name for one in found]}, dict(rivals))


def _notes(run: Run, found: list[Recommendation]) -> Iterator[str]:
    """Which models were used, how the goals were weighed, and where the optimum was sought."""
    spec = run.config.optimize
    goals = found[0].landscape.goals
    if found[0].is_flat:
        yield optimum_tables.no_ground_note(found[0])
        yield from found[0].choice.notes
        return
    if len(found) == 1:
        yield from optimum_tables.sureness_notes(found[0])
        yield from found[0].choice.notes
    yield from optimum_tables.factor_notes(found[0].landscape.region)
    aims = [goals.goals[index] for index in goals.aims]
    if goals.additive:
        weights = (f"{aim.name} {share:.3f}" for aim, share in zip(aims, goals.shares, strict=True))
        yield f"Entropy weights: {', '.join(weights)}."
    yield (
        f"Sought in {optimum_tables.REGIONS[spec.region]}. Intervals are for one new run. "
        f"A factor's window is how far it may move alone while desirability keeps {NEAR_THE_BEST:.0%} of its value; "
        "at an end marked (edge), its range or a constraint stops it first."
    )
