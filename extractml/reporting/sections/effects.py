"""The report's section on what the factors do."""

from collections.abc import Iterator
from dataclasses import replace

import pandas as pd

from extractml.plots.plot import Request
from extractml.reporting.figure_blocks import figures
from extractml.reporting.inputs import ReportInputs
from extractml.results.importance import METHOD, importance_summary
from extractml.typeset.blocks import Block, NumberSheet, Place, Table
from extractml.typeset.frames import columns_of

_FACTORS_WITH_THREE_PAIRS = 3


def effects(inputs: ReportInputs) -> Iterator[Block]:
    """Ranks the factors by importance, and draws the predictions over pairs of them and along each one."""
    if inputs.design.is_screening:
        return
    useful = tuple(response for response in inputs.responses if response not in inputs.useless)
    yield NumberSheet("Importance", inputs.importance)
    if inputs.importance[["vsr", "sobol_total"]].notna().any(axis=None):
        yield _importance_table(inputs, inputs.importance)
    if inputs.goes_into_each_model:
        place = Place.PAPER if useful and not inputs.brief else Place.SUPPLEMENT
        yield from figures(inputs, "importance", place, 7)
    if useful:
        yield from _surfaces(inputs, Request(responses=useful))


def _surfaces(inputs: ReportInputs, each: Request) -> Iterator[Block]:
    """Draws every pair of factors for a lone response. Several responses share one figure of each kind."""
    is_lone = len(each.responses) == 1
    main = replace(each, summary=not is_lone)
    numeric_count = sum(not (factor.categorical or factor.covariate) for factor in inputs.run.dataset.factors)
    if numeric_count < 2:  # a surface over covariates would lie mostly where nothing was measured
        yield from figures(inputs, "profiles", Place.PAPER if numeric_count else Place.SUPPLEMENT, 1, main)
        return
    yield from figures(inputs, "surface", Place.PAPER, 1, main)
    # A shared figure has room for three pairs of factors, so beyond three factors it leaves some pairs out.
    if is_lone or inputs.brief or numeric_count <= _FACTORS_WITH_THREE_PAIRS:
        yield from figures(inputs, "contour", Place.PAPER, 2, main)
    else:
        yield from figures(inputs, "contour", Place.SUPPLEMENT, request=each)
    yield from figures(inputs, "profiles", Place.PAPER if is_lone else Place.SUPPLEMENT, 5, main)


def _importance_table(inputs: ReportInputs, importance: pd.DataFrame) -> Table:
    columns = columns_of(importance_summary(importance), inputs.shown)
    caption = f"Importance of the factors, by {inputs.models_named(inputs.choice.labels)}."
    notes = [METHOD.replace("VSR is", "The variable sensitivity ratio (VSR) is", 1)]
    if importance["vsr"].isna().all():
        notes = ["Sobol indices are shares of the predicted variance from coded −1 to +1."]
    if "garson" in importance_summary(importance):
        notes.append("Garson’s and Olden’s measures are computed from a network’s connection weights.")
    return Table("importance-table", caption, columns, notes, Place.SUPPLEMENT, stub=3)
