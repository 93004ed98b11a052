"""The best conditions, laid out for reading. The terminal and the report both show these."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from extractml.arrays import Columns, Floats
from extractml.errors import listing
from extractml.experiment.data import Factor
from extractml.experiment.dataset import factor_frame
from extractml.export.joining import join_columns
from extractml.models.model import Model
from extractml.optimization.certainty import COVERAGE
from extractml.optimization.edge import is_at_edge
from extractml.optimization.goals import Goal
from extractml.optimization.region import SearchRegion
from extractml.results.optimum import Recommendation
from extractml.storage.run import Run
from extractml.text import interval_text, significant, with_shared_decimals

REGIONS = {
    "explored": "the region that the runs explored",
    "factorial": "the coded ±1 box",
    "range": "the factors' whole ranges",
}
AT_EDGE = "at the edge"  # said of a true best whose range has no width, because the region ends there
# Each kind of interval: its header, and the prefix of its ends in `Model.forecast`.
_INTERVALS = {"95% interval": "", "textbook": "textbook_", "cross-validated": "cv_"}
_NARROWEST_WINDOW = 1e-3  # of a factor's range; no one can set it more finely
_MOST_NAMED_LEVELS = 4


def conditions(found: Recommendation) -> pd.DataFrame:
    """Lays out the best point, with a row for each factor, its window, and where its true best value probably lies."""
    region = found.landscape.region
    rows = []
    for column, (factor, setting) in enumerate(zip(region.factors, region.written(found.x[0]), strict=True)):
        row = {"factor": factor.name, "setting": setting, "unit": _unit(factor)}
        row["nearly as good within"] = _window_text(found, column)
        row[f"true best ({COVERAGE:.0%} sure)"] = _true_best_text(found, column)
        rows.append(row)
    return _without_empty_columns(pd.DataFrame(rows))


def best_run(run: Run, found: Recommendation) -> pd.DataFrame:
    """Lays out the best measured run of flat models, with a row for each factor and then each response."""
    assert found.best_run is not None
    rows = []
    for factor, setting in zip(run.dataset.factors, found.landscape.region.written(found.x[0]), strict=True):
        rows.append({"name": factor.name, "value": setting, "unit": _unit(factor)})
    for response in run.dataset.responses:
        mean = found.best_run.means[response.name]
        rows.append({"name": response.name, "value": significant(mean), "unit": response.unit or ""})
    return _without_empty_columns(pd.DataFrame(rows))


def no_ground_note(found: Recommendation) -> str:
    """Says why flat models have no optimum, and what the best measured run is worth."""
    assert found.best_run is not None
    flat = listing(finding.response for finding in found.findings)
    best = f"Row {found.best_run.row} gave the best result"
    if found.best_run.count > 1:
        best = f"The {found.best_run.count} runs at the conditions of row {found.best_run.row} had the best mean"
    return (
        f"These runs give no ground for choosing conditions: the model of {flat} is the mean, which predicts the same "
        f"everywhere. {best}, but that may be chance: it is not an optimum."
    )


def sureness_notes(found: Recommendation) -> Iterator[str]:
    """Says whether the best conditions beat the best row so far, and on whose word."""
    certainty = found.sureness.certainty
    stand_ins = listing(found.sureness.stand_ins)
    if certainty is None:
        if stand_ins:
            yield f"The model of {stand_ins} cannot say how sure the optimum is. A `gp` among the models would."
        return
    if certainty.best_row is not None:
        beats = certainty.beats_best_row[0]
        best_run = f"the best run so far (row {certainty.best_row})"
        if np.isnan(beats):
            yield f"These are the conditions of {best_run}."
        else:
            yield f"The chance that these conditions truly beat {best_run} is {chance_text(beats)}."
    if stand_ins:
        yield f"Where the model cannot say how sure the optimum is ({stand_ins}), a Gaussian process was asked."


def factor_notes(region: SearchRegion) -> Iterator[str]:
    """Says at which values the covariates are held, and which factors are only known in coded levels."""
    written = zip(region.factors, region.written(region.low), strict=True)
    held = [f"{factor.name} at {text}" for factor, text in written if factor.covariate]
    if held:
        yield f"Covariates are not optimized, but held: {', '.join(held)}. `optimize.fixed` sets other values."
    coded = [factor.name for factor in region.factors if factor.only_coded]
    if coded:
        yield f"Settings of {', '.join(coded)} are coded levels, and not actual amounts."


def chance_text(chance: float) -> str:
    """Writes a probability in whole percent. Draws cannot show that anything is certain."""
    if np.isnan(chance):
        return ""
    if chance > 0.99:
        return "over 99%"
    if chance < 0.01:
        return "under 1%"
    return f"{chance:.0%}"


def expectations(run: Run, found: Recommendation) -> pd.DataFrame:
    """Lays out what to expect at the best point, with a row for each response."""
    best = found.x[:1]
    goals = {goal.name: goal for goal in found.landscape.goals.goals}
    units = {response.name: response.unit or "" for response in run.dataset.responses}
    rows = []
    for response, model in found.landscape.models.items():
        forecast = model.forecast(best)
        ends = dict(zip(forecast, with_shared_decimals(values[0] for values in forecast.values()), strict=True))
        row = {
            "response": response,
            "goal": describe(goals.get(response)),
            "model": found.choice.labels[response],
            "predicted": ends["predicted"],
            "unit": units[response],
        }
        for header, prefix in _INTERVALS.items():
            row[header] = interval_text(ends.get(f"{prefix}low", ""), ends.get(f"{prefix}high", ""))
        rows.append(row)
    return _without_empty_columns(pd.DataFrame(rows))


def alternatives(found: Recommendation) -> pd.DataFrame:
    """Lays out every recommended point, the best first, with its predictions and its desirability."""
    landscape = found.landscape
    outcomes: Columns = {response: model.predict(found.x) for response, model in landscape.models.items()}
    outcomes["desirability"] = landscape.goals.desirability(landscape.values(found.x))
    if not np.isnan(found.chance).all():
        outcomes["chance of limits"] = [chance_text(chance) for chance in found.chance]
    certainty = found.sureness.certainty
    if certainty and not np.isnan(certainty.beats_best_row).all():
        outcomes["beats best run"] = [chance_text(chance) for chance in certainty.beats_best_row]
    settings = _settings(landscape.region.factors, found.x)
    ranks = np.arange(1, len(found.table) + 1)
    return join_columns(settings, {"rank": ranks}, outcomes)


def side_by_side(optima: Sequence[Recommendation]) -> pd.DataFrame:
    """Lays out each model's optimum, and what every model predicts there."""
    x = np.array([optimum.x[0] for optimum in optima])
    settings = _settings(optima[0].landscape.region.factors, x)
    names = [optimum.choice.name for optimum in optima]
    return join_columns(settings, {"optimum of": names}, dict(rival_predictions(optima, x, " by ")))


def rival_predictions(optima: Sequence[Recommendation], x: Floats, join: str) -> dict[str, Floats]:
    """Predicts at `x` with every model behind the optima. A column's name is the response, `join` and the label."""
    responses = dict.fromkeys(response for optimum in optima for response in optimum.landscape.models)
    models: dict[str, Model] = {}
    for response in responses:
        for optimum in optima:
            if response in optimum.landscape.models:
                label = optimum.choice.labels[response]
                models[f"{response}{join}{label}"] = optimum.landscape.models[response]
    return {name: model.predict(x) for name, model in models.items()}


def describe(goal: Goal | None) -> str:
    """Puts a goal and its limits into words."""
    if goal is None:
        return "none"
    parts = []
    if goal.direction == "target":
        parts.append(f"target {goal.target:g}")
    elif goal.direction != "none":
        parts.append(goal.direction)
    if goal.limits_text:
        parts.append(goal.limits_text)
    return ", ".join(parts)


def _settings(factors: tuple[Factor, ...], x: Floats) -> pd.DataFrame:
    """The settings of the factors that can be set, under headers that mark coded levels."""
    covariates = [factor.name for factor in factors if factor.covariate]
    coded = {factor.name: f"{factor.name} (coded)" for factor in factors if factor.only_coded}
    return factor_frame(factors, x).drop(columns=covariates).rename(columns=coded)


def _unit(factor: Factor) -> str:
    if factor.only_coded:
        return ""
    return factor.unit or ""


def _window_text(found: Recommendation, column: int) -> str:
    region = found.landscape.region
    factor = region.factors[column]
    if factor.covariate:
        return "held (covariate)"
    if not region.movable[column]:
        return ""
    ends = found.windows.ends[:, 0, column]
    if ends[1] - ends[0] <= _NARROWEST_WINDOW * region.span[column]:
        return "no room to move alone"
    texts = []
    for end, at_edge in zip(ends, found.windows.at_edge[:, 0, column], strict=True):
        if at_edge:
            texts.append(f"{factor.written(end, region.span[column])} (edge)")
        else:
            texts.append(_roughly(region, column, end))
    return " to ".join(texts)


def _true_best_text(found: Recommendation, column: int) -> str:
    region = found.landscape.region
    certainty = found.sureness.certainty
    if certainty is None:
        return ""
    if column in certainty.level_chances:
        chances = certainty.level_chances[column]
        likeliest = np.argsort(-chances, kind="stable")
        enough = int(np.searchsorted(chances[likeliest].cumsum(), COVERAGE)) + 1
        levels = region.factors[column].levels
        named = [f"{levels[level]} ({chance_text(chances[level])})" for level in likeliest[:enough]]
        return listing(named, _MOST_NAMED_LEVELS)
    if not region.movable[column]:
        return ""
    low, high = (_roughly(region, column, end[column]) for end in (certainty.low, certainty.high))
    if low != high:
        return f"{low} to {high}"
    if is_at_edge(region, found.x[0], column):
        return f"{AT_EDGE} ({low})"
    return f"at {low}"


def _roughly(region: SearchRegion, column: int, value: float) -> str:
    """Writes the end of a range, which gets one digit fewer than a setting."""
    factor = region.factors[column]
    if value in (region.low[column], region.high[column]):
        return factor.written(value, region.span[column])
    return factor.written(value, 10 * region.size_at(column, value))


def _without_empty_columns(table: pd.DataFrame) -> pd.DataFrame:
    return table.loc[:, (table != "").any()]
