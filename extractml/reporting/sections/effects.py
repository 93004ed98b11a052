"""The report's section on what the factors do."""

from collections.abc import Iterator
from itertools import combinations, product

import numpy as np

from extractml.errors import listing
from extractml.experiment.design_structure import blend_columns
from extractml.figures import fits
from extractml.figures.contours import contours
from extractml.figures.profiles import profiles
from extractml.figures.slices import Pair
from extractml.figures.surfaces import surfaces
from extractml.reporting.blocks import MOST_PANELS, Block, Figure, Table
from extractml.reporting.inputs import ReportInputs
from extractml.results.importance import METHOD, for_reading
from extractml.text import file_stem

_MOST_FACTORS = 6  # whose every pair is drawn


def factor_pairs(inputs: ReportInputs, response: str | None = None) -> list[Pair]:
    """Pairs of numeric factors, the most important first."""
    dataset = inputs.run.dataset
    numeric = [column for column in inputs.ranked_columns(response) if not dataset.factors[column].categorical]
    blend = set(blend_columns(dataset.factors, dataset.x).tolist())
    pairs = [(min(pair), max(pair)) for pair in combinations(numeric[:_MOST_FACTORS], 2) if set(pair) != blend]
    # Any two components of three show the whole triangle.
    inner = [pair for pair in pairs if len(blend) == 3 and set(pair) < blend]
    return [pair for pair in pairs if pair not in inner[1:]]


def effects(inputs: ReportInputs) -> Iterator[Block]:
    cuts, curves = inputs.cuts, inputs.curves
    settings = [
        f"{f.name} {f.written(*at)}" for f, *at in zip(cuts.factors, cuts.point, np.ptp(cuts.runs, axis=0), strict=True)
    ]
    loose = [setting for column, setting in enumerate(settings) if column not in cuts.blend]
    held = f"Factors that are not shown are held at {listing(loose)}." if len(settings) > 2 and loose else ""
    held += " The blend keeps its total." if len(cuts.blend) else ""
    yield from _surfaces(inputs, held)
    count = min(len(cuts.factors), 8)
    each = 1 if inputs.brief else min(count, 8 if len(curves) <= 2 else 4)
    panels = [
        (curve, column) for name, curve in curves.items() for column in sorted(inputs.ranked_columns(name)[:each])
    ]
    which = "each factor" if each == len(cuts.factors) else f"the most important factor{'s' * (each > 1)}"
    caption = f"Predictions along {which}, with 95% prediction intervals; dotted outside the explored region. {held}"
    yield Figure("profiles", caption, profiles, (cuts, panels, 4 if each in (1, 4, 7, 8) else 3 if each > 2 else 2))
    table = inputs.importance
    yield Table("Importance", f"Importance of the factors. {METHOD}", for_reading(table), table, appendix=inputs.brief)
    rows = {inputs.with_unit(name): part for name, part in table.groupby("response", sort=False)}
    if rows := {label: part for label, part in rows.items() if part[["vsr", "sobol_total"]].notna().any(axis=None)}:
        caption = "Importance of the factors. Above the dashed line, the model predicts worse without the factor."
        yield Figure("importance", caption, fits.importance, (rows,))


def _surfaces(inputs: ReportInputs, held: str) -> Iterator[Figure]:
    cuts, curves = inputs.cuts, inputs.curves
    if not factor_pairs(inputs):
        return
    if inputs.brief:
        panels = [(curve, factor_pairs(inputs, name)[0]) for name, curve in curves.items()][:MOST_PANELS]
        caption = f"Each response over its two most important numeric factors. {held}"
        yield Figure("contours", caption, contours, (cuts, panels))
        return
    for number, (name, curve) in enumerate(curves.items(), 1):
        panels = [(curve, pair) for pair in sorted(factor_pairs(inputs, name))]
        parts = {"": panels} if len(panels) <= MOST_PANELS else {"": panels[:9], "-continued": panels[9:]}
        for kind, (ending, part) in product(("surfaces", "contours"), parts.items()):
            caption = f"{kind.capitalize()} of {name}, by the model {inputs.choice.labels[name]}. {held}"
            stem = f"{kind}-{number}-{file_stem(name)}{ending}"
            yield Figure(stem, caption, surfaces if kind == "surfaces" else contours, (cuts, part))
