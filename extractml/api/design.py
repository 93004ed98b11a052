"""A run sheet for a config's factors and design."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from extractml.api.result import Result
from extractml.arrays import seed_of
from extractml.designs.assess import assess
from extractml.designs.checks import plan_findings
from extractml.designs.plan import plan_runs
from extractml.designs.power import describe_detectable, detectable_effects
from extractml.designs.run_sheet import sheet_of_plan
from extractml.designs.summary import describe_assessment, describe_levels, describe_start, level_table
from extractml.errors import InputError
from extractml.experiment.dataset import Dataset
from extractml.fitting.study import Study, as_study
from extractml.stages import stage
from extractml.tables.study.batches import WHY_BATCHES, batch_header


@dataclass(frozen=True, kw_only=True)
class Design(Result):
    """The result of `design`: `table` is the run sheet.

    Attributes:
        levels: Each factor's levels, with the columns `factor`, `unit`, `coded`, `actual` and `runs`.
        degrees_of_freedom: How the runs divide among the model and the errors.
        aliases: The chains of effects that cannot be told apart.
        detectable: The smallest effect of each `term` that is likely to be detected, in `sds`, and in the units of
            each response that has a `design.sd`.
    """

    levels: pd.DataFrame
    degrees_of_freedom: dict[str, int]
    aliases: list[list[str]]
    detectable: pd.DataFrame


def design(config: str | Path | Study, *, overrides: Sequence[str] = (), seed: int | None = None) -> Design:
    """Plans the runs to make, in actual units and random order.

    Args:
        config: A config file or a `Study`, with factors and a `design`. Only `design.augment` needs a table.
        overrides: Changes to the config, such as `design.blocks=2`.
        seed: Replaces the config's seed, which decides the order of the runs.

    Returns:
        The run sheet, with an empty column for each measurement, and what the design can estimate.
    """
    study = as_study(config, overrides, seed)
    spec = study.config.design
    if spec is None:
        message = "there is no design. Add a line such as `design: {type: box-behnken}`."
        raise InputError(message, key="design").within(study.source)
    existing = _rows_to_augment(study) if spec.augment else None
    generator = np.random.default_rng(seed_of("design", study.config.seed))
    try:
        with stage("Planning the runs"):
            plan = plan_runs(study.config, spec, existing, generator)
        detectable = detectable_effects(study.config, spec, plan)
    except InputError as error:
        raise error.within(study.source) from None
    assessment = assess(plan, levels_as_categories=spec.design_type.uses_level_means)
    levels = level_table(plan)
    notes = describe_levels(levels)
    if study.config.budget:
        notes += describe_start(plan, study.config.budget)
    else:
        notes += describe_assessment(spec, plan, assessment)
        notes += describe_detectable(study.config, detectable)
    if existing:
        notes.append(f"Paste them under the table, with the column `{batch_header(study.config)}`: {WHY_BATCHES}")
    return Design(
        title=f"Run sheet ({spec.type}, {len(plan.x)} runs)",
        table=sheet_of_plan(study.config, spec, plan, existing),
        notes=tuple(notes),
        findings=tuple(plan_findings(study.config, spec, plan, assessment)),
        levels=levels,
        degrees_of_freedom=assessment.freedom,
        aliases=assessment.chains,
        detectable=detectable,
    )


def _rows_to_augment(study: Study) -> Dataset:
    if study.config.dataset is None:
        message = "design.augment adds to a table of runs. Name it under `dataset`."
        raise InputError(message, key="design.augment").within(study.source)
    return study.read_dataset()
