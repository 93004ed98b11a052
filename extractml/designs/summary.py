"""Describes a plan to the researcher: its levels, degrees of freedom and aliases."""

import numpy as np
import pandas as pd

from extractml.config.design import DesignSpec
from extractml.designs.assess import NEGLIGIBLE_CORRELATION, Assessment
from extractml.designs.plan import DesignPlan
from extractml.errors import listing

_MOST_LEVELS_LISTED = 9  # more would not fit on a line


def level_table(plan: DesignPlan) -> pd.DataFrame:
    """Tabulates each factor's levels, coded and actual, and how often each is used."""
    rows: list[tuple[object, ...]] = []
    for factor, actual, coded in zip(plan.space.factors, plan.x.T, plan.space.coded(plan.x).T, strict=True):
        values, first_rows, counts = np.unique(actual, return_index=True, return_counts=True)
        for value, first_row, count in zip(values, first_rows, counts, strict=True):
            if factor.categorical:
                rows.append((factor.name, factor.unit, np.nan, factor.levels[int(value)], count))
            else:
                rows.append((factor.name, factor.unit, coded[first_row].round(3) + 0.0, value, count))
    return pd.DataFrame(rows, columns=["factor", "unit", "coded", "actual", "runs"])


def describe_levels(levels: pd.DataFrame) -> list[str]:
    """Writes the table of levels as a line for each factor."""
    lines = ["Levels, actual (coded):"]
    for name, rows in levels.groupby("factor", sort=False):
        cells = [_level_text(actual, coded) for actual, coded in zip(rows.actual, rows.coded, strict=True)]
        listed = ", ".join(cells)
        if len(cells) > _MOST_LEVELS_LISTED and rows.coded.notna().all():
            listed = f"{len(cells)} from {cells[0]} to {cells[-1]}"
        unit = f" [{rows.unit.iloc[0]}]" if rows.unit.notna().all() else ""
        lines.append(f"  {name}{unit}: {listed}")
    return lines


def _level_text(actual: float | str, coded: float) -> str:
    if pd.isna(coded):
        return str(actual)
    return f"{actual:.10g} ({coded:+g})".replace("(+0)", "(0)")


def describe_start(plan: DesignPlan, budget: int) -> list[str]:
    """Says how an adaptive study goes on from its first runs."""
    lines = [f"These are the first {len(plan.x)} of at most {budget} runs."]
    if plan.blocks.any():
        lines.append("Make each batch's runs together. Batches may differ, as days do, and the models allow for that.")
    lines.append("Fill in the results, save the sheet, and `suggest` gives the next batch.")
    return lines


def describe_assessment(spec: DesignSpec, plan: DesignPlan, assessment: Assessment) -> list[str]:
    """Says what the plan can estimate, and which effects it mixes up."""
    model = f"the {plan.order} model"
    if spec.design_type.uses_level_means:
        model = "level means"
    size = f"{len(plan.x)} runs"
    if len(plan.existing):
        size += f", added to {len(plan.existing)}"
    freedom = ", ".join(f"{source} {df}" for source, df in assessment.freedom.items() if df or source != "blocks")
    lines = [f"{size}. Degrees of freedom for {model}: {freedom}."]
    if assessment.chains:
        lines.append("Aliased (these effects cannot be told apart):")
        lines += [f"  {chain[0]} = {listing(chain[1:]).replace(', ', ' = ')}" for chain in assessment.chains]
    if plan.order == "linear" and assessment.overlap > NEGLIGIBLE_CORRELATION and not plan.space.blend.size:
        lines.append(f"Main effects are partly aliased with interactions (correlation up to {assessment.overlap:.2f}).")
    elif not assessment.chains and not assessment.inestimable:
        lines.append("No aliasing among the model's terms and the two-factor interactions.")
    if spec.blocks > 1:
        orthogonal = "orthogonal" if assessment.orthogonal_blocks else "not fully orthogonal"
        lines.append(f"The blocks are {orthogonal} to the model.")
    return lines
