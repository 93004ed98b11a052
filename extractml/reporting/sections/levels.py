"""The table of the factors and their levels."""

from collections.abc import Iterator

import numpy as np

from extractml.experiment.factor_scale import LOG, RECIPROCAL
from extractml.reporting.coding import SAME_CODE, CodedFactor, coded_factors
from extractml.reporting.inputs import ReportInputs
from extractml.reporting.prose.wording import agreeing, names
from extractml.reporting.wording import signed
from extractml.typeset.blocks import Block, Column, Table
from extractml.typeset.spans import Text, listed

# The places of a classical design's levels, from the lower axial one to the upper.
_HEADERS = {-2: "−α", -1: "−1", 0: "0", 1: "+1", 2: "+α"}
_MOST_LISTED_LEVELS = 7
_MOST_NAMED_CATEGORIES = 15


def levels(inputs: ReportInputs) -> Iterator[Block]:
    """Lists each factor with its symbol, and with its actual value at each coded level."""
    factors = coded_factors(inputs)
    shown = inputs.shown
    columns = [
        Column("Factor", [shown.with_unit(each.factor.name) for each in factors], "left"),
        Column("Symbol", [shown.symbol(each.factor.name) for each in factors], "centre"),
    ]
    notes: list[Text] = []
    placed = [_placed_levels(each) for each in factors]
    columns += _coded_columns(inputs, factors, placed, notes)
    listed = [_listed_levels(each) * (not places) for each, places in zip(factors, placed, strict=True)]
    if any(listed):
        columns.append(Column("Levels", listed, "left"))
    notes += _notes(inputs, factors, placed)
    caption = "Factors and their coded and actual levels." if any(placed) else "Factors and their levels."
    yield Table("levels", caption, columns, notes, priority=2)


def _placed_levels(each: CodedFactor) -> dict[int, float]:
    """Gives each level its place from −α to +α. Empty unless they fit, one to a place."""
    if not each.is_planned_number:
        return {}
    codes = each.coded(each.levels)
    distance = np.where(np.isclose(np.abs(codes), 1, atol=1e-6), 1, 2 * (np.abs(codes) > 1))
    places = (np.sign(codes) * distance).astype(int).tolist()
    if len(set(places)) < len(places):
        return {}
    return dict(zip(places, each.levels.tolist(), strict=True))


def _coded_columns(
    inputs: ReportInputs, factors: list[CodedFactor], placed: list[dict[int, float]], notes: list[Text]
) -> Iterator[Column]:
    """Makes a column for each place that any factor has. A level that lies off its place shows its own code."""
    alpha = inputs.design.alpha
    is_uneven = False
    for place, header in _HEADERS.items():
        if not any(place in places for places in placed):
            continue
        usual = float(place)
        if abs(place) == 2:
            usual = np.sign(place) * (alpha or np.inf)
            header += f" ({signed(usual)})" if alpha else ""
        cells = []
        for each, places in zip(factors, placed, strict=True):
            if place not in places:
                cells.append("")
                continue
            cells.append(each.level(places[place]))
            code = each.coded(np.array(places[place])).item()
            if abs(code - usual) > SAME_CODE * max(abs(code), 1):
                cells[-1] += f" ({signed(code)})"
                is_uneven = True
        yield Column(header, cells, "centre", "Coded level")
    if is_uneven:
        notes.append("A level that is not evenly spaced has its own coded value in brackets.")


def _listed_levels(each: CodedFactor) -> str:
    values = each.levels
    if each.factor.categorical and len(values) > _MOST_NAMED_CATEGORIES:
        return f"{len(values)} categories"
    if each.factor.categorical or (len(values) <= _MOST_LISTED_LEVELS and not each.factor.covariate):
        return ", ".join(map(each.level, values))
    return f"{each.level(values[0])} to {each.level(values[-1])}"


def _notes(inputs: ReportInputs, factors: list[CodedFactor], placed: list[dict[int, float]]) -> Iterator[Text]:
    """Gives the coding that the columns do not show, and says which factors are of a special kind."""
    shown = inputs.shown
    covariates = [shown.symbol(each.factor.name) for each in factors if each.factor.covariate]
    if covariates:
        kind = agreeing(covariates, " is a covariate, which was", " are covariates, which were")
        yield listed(covariates) + kind + " measured and not set."
    for each, places in zip(factors, placed, strict=True):
        symbol = shown.symbol(each.factor.name)
        if each.factor.categorical or each.low == each.high:
            continue
        if each.is_component and inputs.polynomials:
            if (each.low, each.high) != (0, 1):
                yield symbol + f" is coded from 0 at {each.level(each.low)} to 1 at {each.level(each.high)}."
        elif not {-1, 1} <= places.keys() and inputs.polynomials:
            yield symbol + f" is coded −1 at {each.level(each.low)} and +1 at {each.level(each.high)}."
        scale = {LOG: "logarithmic", RECIPROCAL: "reciprocal"}.get(each.factor.scale)
        if scale:
            yield symbol + f" is coded on a {scale} scale."
    components = [each.factor.name for each in factors if each.is_component]
    if components:
        yield "The mixture’s components are " + names(inputs, components) + "."
