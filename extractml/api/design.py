"""A run sheet for a config's factors and design."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from extractml.api.result import Result
from extractml.arrays import seed_of
from extractml.config.design import DesignSpec
from extractml.config.loading import load_config
from extractml.config.study import Config
from extractml.designs.assess import Assessment, assess
from extractml.designs.plan import DesignPlan, plan_runs
from extractml.designs.run_sheet import run_sheet
from extractml.errors import InputError, listing
from extractml.experiment.dataset import Dataset
from extractml.findings import Finding
from extractml.tables.study.reading import read_study

_MOST_LEVELS_LISTED = 9


@dataclass(frozen=True, kw_only=True)
class Design(Result):
    """`table` is the run sheet."""

    levels: pd.DataFrame  # factor, unit, coded, actual, runs
    degrees_of_freedom: dict[str, int]
    aliases: list[list[str]]  # chains of effects that cannot be told apart


def design(config: str | Path, *, overrides: Sequence[str] = (), seed: int | None = None) -> Design:
    """The runs to make, in actual units and random order, with an empty column for each measurement."""
    study = load_config(Path(config), overrides, seed)
    if (spec := study.design) is None:
        raise InputError(f"{config}: there is no design. Add a line such as `design: {{type: box-behnken}}`.")
    if spec.augment and study.dataset is None:
        raise InputError(f"{config}: design.augment adds to a table of runs. Name it under `dataset`.")
    dataset = read_study(study) if spec.augment else None
    try:
        plan = plan_runs(study, spec, dataset, np.random.default_rng(seed_of("design", study.seed)))
    except InputError as error:
        raise InputError(f"{config}: {error}") from None
    assessment = assess(plan, levels_as_categories=spec.type == "orthogonal-array")
    levels = _levels(plan)
    return Design(
        title=f"Run sheet ({spec.type}, {len(plan.x)} runs)",
        table=_sheet(study, spec, plan, dataset),
        notes=(*_describe_levels(levels), *_describe(spec, plan, assessment)),
        findings=tuple(_findings(study, spec, plan, assessment)),
        levels=levels,
        degrees_of_freedom=assessment.freedom,
        aliases=assessment.chains,
    )


def _sheet(study: Config, spec: DesignSpec, plan: DesignPlan, dataset: Dataset | None) -> pd.DataFrame:
    left_out = len(study.dataset.exclude_rows) if dataset and study.dataset else 0
    sheet = run_sheet(study, plan.space.factors, plan.x, first_run=len(plan.existing) + left_out + 1)
    header = study.dataset.block if study.dataset else None
    if header or spec.blocks > 1:
        sheet.insert(1, header or "block", plan.blocks + 1 + (len(dataset.block_names) if dataset else 0))
    return sheet


def _levels(plan: DesignPlan) -> pd.DataFrame:
    rows: list[tuple[object, ...]] = []
    for factor, actual, coded in zip(plan.space.factors, plan.x.T, plan.space.coded(plan.x).T, strict=True):
        for value, first, count in zip(*np.unique(actual, return_index=True, return_counts=True), strict=True):
            level = (np.nan, factor.levels[int(value)]) if factor.categorical else (coded[first].round(3) + 0.0, value)
            rows.append((factor.name, factor.unit, *level, count))
    return pd.DataFrame(rows, columns=["factor", "unit", "coded", "actual", "runs"])


def _describe_levels(levels: pd.DataFrame) -> list[str]:
    lines = ["Levels, actual (coded):"]
    for name, rows in levels.groupby("factor", sort=False):
        cells = [
            str(row.actual) if pd.isna(row.coded) else f"{row.actual:.10g} ({row.coded:+g})".replace("(+0)", "(0)")
            for row in rows.itertuples()
        ]
        many = len(cells) > _MOST_LEVELS_LISTED and rows.coded.notna().all()
        unit = f" [{rows.unit.iloc[0]}]" if rows.unit.notna().all() else ""
        lines.append(f"  {name}{unit}: {f'{len(cells)} from {cells[0]} to {cells[-1]}' if many else ', '.join(cells)}")
    return lines


def _describe(spec: DesignSpec, plan: DesignPlan, assessment: Assessment) -> list[str]:
    model = "level means" if spec.type == "orthogonal-array" else f"the {plan.order} model"
    added = f", added to {len(plan.existing)}" if len(plan.existing) else ""
    freedom = ", ".join(f"{source} {df}" for source, df in assessment.freedom.items() if df or source != "blocks")
    lines = [f"{len(plan.x)} runs{added}. Degrees of freedom for {model}: {freedom}."]
    if assessment.chains:
        lines += ["Aliased (these effects cannot be told apart):"]
        lines += [f"  {chain[0]} = {listing(chain[1:]).replace(', ', ' = ')}" for chain in assessment.chains]
    if plan.order == "linear" and assessment.overlap > 0.01 and not plan.space.blend.size:
        lines.append(f"Main effects are partly aliased with interactions (correlation up to {assessment.overlap:.2f}).")
    elif not assessment.chains and not assessment.inestimable:
        lines.append("No aliasing among the model's terms and the two-factor interactions.")
    if spec.blocks > 1:
        lines.append(f"The blocks are {'' if assessment.orthogonal_blocks else 'not fully '}orthogonal to the model.")
    return lines


def _findings(study: Config, spec: DesignSpec, plan: DesignPlan, assessment: Assessment) -> list[Finding]:
    findings, freedom = [], assessment.freedom
    if assessment.inestimable:
        message = (
            f"These runs give only {assessment.coefficients - assessment.inestimable} of the "
            f"{assessment.coefficients} coefficients of the {plan.order} model. "
            "If you need them all, add centre points or runs, or use fewer blocks or constraints."
        )
        findings.append(Finding("aliased-terms", message))
    if (
        plan.order != "linear"
        and spec.type != "space-filling"
        and not (freedom["pure error"] and freedom["lack of fit"])
    ):
        cause = "no setting is repeated: add centre_points or replicates"
        if freedom["pure error"]:
            cause = "the model has as many coefficients as there are settings"
        findings.append(Finding("lack-of-fit-not-testable", f"Lack of fit cannot be tested, as {cause}."))
    for (name, factor), values in zip(study.factors.items(), plan.x.T, strict=True):
        share = "%" in f"{name} {factor.unit}" or (factor.high or 0) > 80
        below, above = values.min() < 0 <= (factor.low or 0), share and values.max() > 100 >= (factor.high or 101)
        if factor.limits is None and (below or above):
            message = (
                f"Some runs have {name} = {values.min() if below else values.max():g}. If that cannot be set, give the "
                "factor its `limits`, and use `alpha: face-centred` or `inscribed`, or a narrower range."
            )
            findings.append(Finding("doubtful-level", message))
    return findings
