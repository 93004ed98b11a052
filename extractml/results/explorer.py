"""Quick what-if predictions from models that stay loaded."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from extractml.arrays import Bools, Columns, Floats
from extractml.errors import InputError, nearest
from extractml.experiment.data import Factor
from extractml.experiment.dataset import factor_frame
from extractml.experiment.design_structure import blend_columns
from extractml.experiment.explored_region import ExploredRegion
from extractml.experiment.hull import TOLERANCE
from extractml.experiment.impossible_settings import refuse_impossible_settings
from extractml.experiment.slices import Slices, centre_of
from extractml.models.model import Model
from extractml.results.model_choice import ModelChoice
from extractml.storage.run import Run

_SHARE_DECIMALS = 7  # of a blend's components; beyond them is only the noise of sharing out the total

Setting = dict[str, float | str]  # each factor's value in actual units, or its level
GivenSetting = Mapping[str, float | str]


@dataclass(frozen=True)
class Forecast:
    """Predictions at some settings. Every array has one entry for each setting.

    Attributes:
        settings: Each factor's values. A categorical factor has its levels.
        predicted: By response; NaN for a blend that cannot exist.
        low: The lower end of the 95% prediction interval, likewise.
        high: Its upper end.
        outside: Which settings lie outside the region that the runs explored.
        excess: How far outside they lie, in shares of the factors' ranges; negative inside.
        margin: By how much the nearest `at_least` or `at_most` of the config's goals is met, in shares of what was
            measured; negative where one is missed, and 1 at most.
    """

    settings: Columns
    predicted: dict[str, Floats]
    low: dict[str, Floats]
    high: dict[str, Floats]
    outside: Bools
    excess: Floats
    margin: Floats


@dataclass(frozen=True)
class Explorer:
    """A run's models, ready to answer many questions in milliseconds. The numbers are those of `predict`.

    Each method takes `at`, a mapping from factors to values. A factor that it leaves out is at the `centre`.

    Attributes:
        run: The fitted run.
        choice: The label of each response's model in `labels`, and why it was chosen in `notes`.
        models: Those models, by response.
    """

    run: Run
    choice: ModelChoice
    models: dict[str, Model]

    @property
    def factors(self) -> tuple[Factor, ...]:
        """The factors, with their labels, units and levels."""
        return self.run.dataset.factors

    @cached_property
    def ranges(self) -> dict[str, tuple[float, float]]:
        """The lowest and highest value that was run, of each numeric factor."""
        ranges = {}
        for factor, values in zip(self.factors, self.run.dataset.x.T, strict=True):
            if not factor.categorical:
                ranges[factor.name] = (float(values.min()), float(values.max()))
        return ranges

    @cached_property
    def components(self) -> list[str]:
        """The factors that add up to a constant, if the study is a mixture."""
        return [self.factors[column].name for column in blend_columns(self.factors, self.run.dataset.x)]

    @cached_property
    def centre(self) -> Setting:
        """The centre of the design, at which the report's figures hold the factors too."""
        return factor_frame(self.factors, centre_of(self.factors, self.run.dataset.x)[None]).to_dict("records")[0]

    def moved(self, at: GivenSetting, factor: str, value: float | str) -> Setting:
        """Changes one factor. In a mixture, the other components make up the total in their present proportions."""
        column = self._column(factor)
        x, possible = self._slices(at).settings([column], [np.array([self._number(column, value)])])
        if not possible[0]:
            raise InputError(f"No blend of this study can have {factor} at {value}.", argument="at")
        blend = blend_columns(self.factors, self.run.dataset.x)
        x[:, blend] = x[:, blend].round(_SHARE_DECIMALS) + 0.0  # adding 0 turns -0 into 0
        setting = factor_frame(self.factors, x).to_dict("records")[0]
        self.check(setting)
        return setting

    def check(self, at: GivenSetting) -> None:
        """Refuses an unknown factor or level, a value that its scale cannot take, or a blend with another total."""
        self._point(at)

    def predict(self, at: GivenSetting) -> Forecast:
        """Predicts at one setting."""
        return self._forecast(self._point(at)[None], np.ones(1, bool))

    def profiles(self, at: GivenSetting, points: int = 41) -> dict[str, Forecast]:
        """Moves each factor alone through its range or levels, in so many points. The forecasts are by factor."""
        slices = self._slices(at)
        lines = []
        for column, factor in enumerate(self.factors):
            values = np.arange(len(factor.levels), dtype=float)
            if not factor.categorical:
                ends = [*self.ranges[factor.name], slices.point[column]]
                values = np.linspace(min(ends), max(ends), points)
            lines.append(slices.settings([column], [values]))
        # One call of each model costs little more than a call for one factor would.
        whole = self._forecast(np.vstack([x for x, _ in lines]), np.concatenate([possible for _, possible in lines]))
        profiles = {}
        start = 0
        for factor, (x, _) in zip(self.factors, lines, strict=True):
            profiles[factor.name] = _part(whole, slice(start, start + len(x)))
            start += len(x)
        return profiles

    def grid(self, x: str, y: str, at: GivenSetting, points: int = 41) -> Forecast:
        """Moves two numeric factors over a square grid, with so many points a side. `x` changes fastest."""
        pair = (self._column(x), self._column(y))
        if x == y or not {x, y} <= self.ranges.keys():
            raise InputError("A grid takes two different numeric factors.")
        if {x, y} == set(self.components):
            raise InputError(f"{x} and {y} add up to a constant, so they cannot be moved apart.")
        _, settings, possible = self._slices(at).plane(pair, points)
        return self._forecast(settings, possible.ravel())

    def rows(self) -> pd.DataFrame:
        """The runs that the models were fitted to."""
        return self.run.table("data")

    @cached_property
    def _explored(self) -> ExploredRegion:
        return ExploredRegion.of(self.factors, self.run.dataset.x)

    def _slices(self, at: GivenSetting) -> Slices:
        return Slices(self.factors, self.run.dataset.x, self._explored, self._point(at), at_optimum=False)

    def _point(self, at: GivenSetting) -> Floats:
        """A setting as numbers. One at which the models mean nothing is refused."""
        point = np.zeros(len(self.factors))
        for name, value in {**self.centre, **at}.items():
            column = self._column(name)
            point[column] = self._number(column, value)
        refuse_impossible_settings(self.factors, self.run.dataset.x, point[None], None)
        return point

    def _column(self, name: str) -> int:
        names = [factor.name for factor in self.factors]
        if name not in names:
            raise InputError(f"there is no factor '{name}'. {nearest(name, names)}", argument="at")
        return names.index(name)

    def _number(self, column: int, value: float | str) -> float:
        factor = self.factors[column]
        if factor.categorical:
            if value not in factor.levels:
                hint = nearest(str(value), factor.levels)
                raise InputError(f"{factor.name} has no level '{value}'. {hint}", argument="at")
            return factor.levels.index(str(value))
        if isinstance(value, str) or not np.isfinite(value):
            raise InputError(f"{factor.name} takes a number, not {value!r}.", argument="at")
        return float(value)

    def _forecast(self, x: Floats, possible: Bools) -> Forecast:
        ends: dict[str, dict[str, Floats]] = {"predicted": {}, "low": {}, "high": {}}
        for response, model in self.models.items():
            forecast = model.forecast(x[possible])
            for end, by_response in ends.items():
                by_response[response] = np.full(len(x), np.nan)
                by_response[response][possible] = forecast[end]
        settings: Columns = {name: column.to_numpy() for name, column in factor_frame(self.factors, x).items()}
        excess = self._explored.excess(x)
        margin = np.where(possible, self._margin({**settings, **ends["predicted"]}), np.nan)
        return Forecast(settings, **ends, outside=excess > TOLERANCE, excess=excess, margin=margin)

    def _margin(self, outcomes: Columns) -> Floats:
        margin = np.ones(1)
        for name, goal in self.run.config.optimize.goals.items():
            if name not in outcomes:
                continue
            values = np.asarray(outcomes[name])
            span = np.ptp(self.rows()[name].dropna()) or 1.0
            if goal.at_least is not None:
                margin = np.minimum(margin, (values - goal.at_least) / span)
            if goal.at_most is not None:
                margin = np.minimum(margin, (goal.at_most - values) / span)
        return margin


def _part(forecast: Forecast, rows: slice) -> Forecast:
    return Forecast(
        {name: values[rows] for name, values in forecast.settings.items()},
        {name: values[rows] for name, values in forecast.predicted.items()},
        {name: values[rows] for name, values in forecast.low.items()},
        {name: values[rows] for name, values in forecast.high.items()},
        forecast.outside[rows],
        forecast.excess[rows],
        forecast.margin[rows],
    )
