"""The setting whose measurements best meet the goals. No model has a say in it."""

from dataclasses import dataclass

import numpy as np

from extractml.arrays import Bools, Floats
from extractml.experiment.data import settings_of
from extractml.experiment.dataset import Dataset
from extractml.optimization.goals import Goals
from extractml.optimization.region import SearchRegion


@dataclass(frozen=True)
class BestRun:
    """The best setting that was measured."""

    row: int  # the first table row that has it
    x: Floats
    count: int  # of rows that have it
    means: dict[str, float]  # by response; NaN for one that was not measured there

    @classmethod
    def of(cls, region: SearchRegion, goals: Goals, dataset: Dataset) -> "BestRun":
        """Compares the settings by their measured means.

        Those that lack more of the goals' responses than others are passed over. Those that the user's bounds and
        constraints rule out count only if all are ruled out.
        """
        settings = settings_of(dataset.x)
        responses = [response.name for response in dataset.responses]
        names = [goal.name for goal in goals.goals]
        means = dataset.frame()[list(dict.fromkeys([*responses, *names]))].groupby(settings).transform("mean")
        values = means[names]
        lacking = values.isna().sum(axis=1).to_numpy()
        eligible = lacking == lacking.min()
        allowed = _allowed(region, dataset.x)
        if (eligible & allowed).any():
            eligible &= allowed
        losses = goals.loss(values.fillna(values.mean()).to_numpy()[eligible])
        best = np.flatnonzero(eligible)[losses.argmin()]
        return cls(
            row=int(dataset.rows[best]),
            x=dataset.x[best],
            count=int((settings == settings[best]).sum()),
            means={response: float(means[response].iloc[best]) for response in responses},
        )


def _allowed(region: SearchRegion, x: Floats) -> Bools:
    """Marks the rows that lie in the region, whatever their covariates were."""
    allowed = region.holds(np.where(region.low == region.high, region.low, x))
    for column, factor in enumerate(region.factors):
        if not factor.covariate and region.low[column] == region.high[column]:
            allowed &= x[:, column] == region.low[column]
    return allowed
