"""How far a study has come on its way to the optimum, and what to do next."""

from dataclasses import dataclass, replace
from enum import StrEnum

import numpy as np
import pandas as pd

from extractml.arrays import Bools, Columns, Floats, seed_of
from extractml.config.study import Config
from extractml.designs.possible_levels import possible_range
from extractml.experiment.dataset import Dataset, factor_frame
from extractml.export.joining import join_columns
from extractml.optimization.certainty import probable_range
from extractml.optimization.goals import Goals
from extractml.optimization.landscape import Landscape
from extractml.optimization.outlook import Outlook, utility_of
from extractml.optimization.region import SearchRegion
from extractml.results.credible_values import credible_dataset
from extractml.results.optimum_certainty import model_with_posterior, stand_in_model
from extractml.stages import counted
from extractml.storage.run import Run
from extractml.threads import one_thread

# A shortfall below this share of the desirability scale is not worth a day in the lab.
LITTLE_GAIN = 0.01
_EDGE = 0.1  # of a factor's range: an optimum this near an end counts as being there
_SURE_OF_EDGE = 0.85  # the share of the drawn optima that must lie there
_MOST_STAGES = 20  # of a longer study, the history shows evenly spaced batches


class Advice(StrEnum):
    """What to do next."""

    GO_ON = "go on"
    CONFIRM = "confirm"
    WIDEN = "widen"


@dataclass(frozen=True)
class StudyProgress:
    """Where a study stands after its finished rows.

    Attributes:
        runs: How many are finished.
        runs_left: What remains of an adaptive study's budget after the finished, pending and excluded ones; else None.
        best: One row: the best conditions so far, and each response's `_predicted`, `_low` and `_high` there.
        probable: For each numeric factor that may move, the range that holds its true best value nine times in ten.
        shortfall: How far `best` is expected to fall short of the true optimum, as a share of the range seen so far.
        advice: Whether to go on, to stop and confirm, or to widen a range.
        widen: For each factor whose range holds the optimum back, `low` or `high`.
    """

    runs: int
    runs_left: int | None
    best: pd.DataFrame
    probable: dict[str, tuple[float, float]]
    shortfall: float
    advice: Advice
    widen: dict[str, str]

    @classmethod
    def of(cls, config: Config, dataset: Dataset, outlook: Outlook) -> "StudyProgress":
        """Reads the progress off the outlook from a study's rows."""
        region = outlook.landscape.region
        columns: Columns = {}
        for response, model in outlook.landscape.models.items():
            columns |= {f"{response}_{end}": values for end, values in model.forecast(outlook.best[None]).items()}
        best = join_columns(factor_frame(dataset.factors, region.tidy(outlook.best[None])), {}, columns)
        probable = {}
        ranges = probable_range(outlook.optima, outlook.best)
        for factor, (low, high), moves in zip(region.factors, ranges.T, region.movable, strict=True):
            if moves:
                probable[factor.name] = (float(low), float(high))

        left = runs_left(config, dataset)
        can_tell = len(dataset.x) > _fewest_to_tell(region)
        widen = {}
        if can_tell:
            widen = _held_back(config, outlook)
        advice = Advice.GO_ON
        if left == 0 and not len(dataset.pending):
            advice = Advice.CONFIRM
        elif widen:
            advice = Advice.WIDEN
        elif can_tell and outlook.shortfall < LITTLE_GAIN:
            advice = Advice.CONFIRM
        return cls(len(dataset.x), left, best, probable, outlook.shortfall, advice, widen)


def runs_left(config: Config, dataset: Dataset) -> int | None:
    """What remains of an adaptive study's budget. An excluded row has been paid for too."""
    if config.budget is None:
        return None
    excluded = set(config.dataset.exclude_rows) if config.dataset else set()
    return max(config.budget - len(dataset.x) - len(dataset.pending) - len(excluded), 0)


def guiding_landscape(run: Run, earlier: Dataset | None = None) -> Landscape:
    """The factors' ranges, the goals and the Gaussian processes by which runs are chosen.

    With some `earlier` rows, the models are fitted to those alone. The goals keep the whole study's scale.
    """
    config = run.config
    dataset = run.dataset
    region = SearchRegion.of(config, dataset.factors, dataset.x, "range", by_level=config.optimize.region != "range")
    goals = Goals.of(config, credible_dataset(run), region)
    responses = [goal.name for goal in goals.goals if goal.name in config.responses]
    if earlier is None:
        return Landscape(region, goals, {response: model_with_posterior(run, response) for response in responses})
    models = {response: stand_in_model(config, earlier.data(response)) for response in responses}
    return Landscape(region, goals, models)


def has_progress(run: Run) -> bool:
    """Whether a study was made in batches on the way to an optimum."""
    config = run.config
    has_goal = any(spec.goal != "none" or name in config.optimize.goals for name, spec in config.responses.items())
    can_be_set = not all(factor.covariate for factor in run.dataset.factors)
    return (run.dataset.batched or config.is_adaptive) and has_goal and can_be_set


def progress_history(run: Run) -> pd.DataFrame:
    """What was known after each batch, each time from a fit to the rows up to it.

    Returns:
        A row for each batch: `batch`, `runs` so far, the columns of `StudyProgress.best`, and `shortfall`. Batches
        after which a factor had not yet varied have none.
    """
    dataset = run.dataset
    order = list(dict.fromkeys(dataset.blocks.tolist()))
    stages = np.unique(np.linspace(1, len(order), min(len(order), _MOST_STAGES)).round().astype(int))
    rows = []
    with one_thread():
        for stage in counted("Following the batches", stages.tolist()):
            earlier = _rows_of(dataset, np.isin(dataset.blocks, order[:stage]))
            is_last = stage == len(order)
            if not is_last and not _can_be_fitted(earlier):
                continue
            landscape = guiding_landscape(run, None if is_last else earlier)
            rng = np.random.default_rng(seed_of(run.config.seed, "suggest"))
            progress = StudyProgress.of(run.config, earlier, Outlook.of(landscape, dataset.x[:0], rng))
            name = (dataset.block_names or ("1",))[order[stage - 1]]
            leading: Columns = {"batch": [name], "runs": [progress.runs]}
            rows.append(join_columns(progress.best, leading, {"shortfall": [progress.shortfall]}))
    return pd.concat(rows, ignore_index=True)


def _fewest_to_tell(region: SearchRegion) -> int:
    """Until every slope, curvature and level can have shown itself, a model may be sure for no good reason."""
    further_levels = (region.high - region.low)[region.categorical].sum()
    return int(1 + 2 * region.movable.sum() + further_levels)


def _rows_of(dataset: Dataset, kept: Bools) -> Dataset:
    whole_plots = dataset.whole_plots
    if whole_plots is not None:
        whole_plots = whole_plots[kept]
    arrays = {name: getattr(dataset, name)[kept] for name in ("x", "y", "sd", "rows", "groups", "blocks")}
    return replace(dataset, **arrays, whole_plots=whole_plots)


def _can_be_fitted(dataset: Dataset) -> bool:
    """Whether each response has two values, and every factor varies."""
    return bool(np.isfinite(dataset.y).sum(axis=0).min() > 1 and np.ptp(dataset.x, axis=0).min() > 0)


def _held_back(config: Config, outlook: Outlook) -> dict[str, str]:
    """Finds the ends at which the optimum very probably lies, where the result still rises and the range could grow."""
    landscape = outlook.landscape
    region = landscape.region
    best = region.unit(outlook.best[None])[0]
    optima = region.unit(outlook.optima)
    ends = {}
    for column in np.flatnonzero(region.movable & ~region.tied).tolist():
        name = region.factors[column].name
        side = round(best[column])
        end = (region.low, region.high)[side][column]
        is_final = name in config.optimize.bounds or end in possible_range(name, config.factors[name])
        if is_final or np.mean(np.abs(optima[:, column] - side) < _EDGE) < _SURE_OF_EDGE:
            continue
        inward = best.copy()
        inward[column] += _EDGE * (1 - 2 * side)
        if _loss_at(landscape, outlook.best, inward) >= LITTLE_GAIN:
            ends[name] = ("low", "high")[side]
    return ends


def _loss_at(landscape: Landscape, best: Floats, unit: Floats) -> float:
    """How much less desirable than the best a point of the unit cube is predicted to be."""
    points = np.vstack([best, landscape.region.place(unit[None])])
    at_best, there = utility_of(landscape.goals, landscape.values(points))
    return float(at_best - there)
