"""A study's table as understood. A run stores it, so its fields are part of the run format."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from extractml.arrays import Floats, Ints
from extractml.config.dataset import Brackets, RatioSide
from extractml.experiment.data import Data, Factor
from extractml.findings import Finding


@dataclass(frozen=True)
class Response:
    name: str
    unit: str | None = None
    written_unit: str | None = None  # the table's own, which the config may have replaced


@dataclass(frozen=True)
class Notation:
    """How a column is written. A run keeps its study's, so that even one new row is read in the same way."""

    ratio: RatioSide | None = None
    other_side: float | None = None  # the constant side of the ratios
    brackets: Brackets | None = None
    coded: bool = False
    unit: str | None = None


@dataclass(frozen=True)
class Dataset:
    factors: tuple[Factor, ...]
    responses: tuple[Response, ...]
    x: Floats  # (n, factors): the finished runs
    y: Floats  # (n, responses); NaN where one is missing
    sd: Floats  # (n, responses): the SD of a run's assays; NaN where it is unknown
    rows: Ints  # the table's data rows, counted from 1
    groups: Ints
    blocks: Ints  # indices into `block_names`; all 0 where that is empty
    block_names: tuple[str, ...]
    declared_groups: bool
    pending: Floats  # (m, factors): runs with no response yet
    findings: tuple[Finding, ...] = ()
    notations: tuple[Notation, ...] = ()  # how the table wrote each factor

    def data(self, response: str) -> Data:
        y = self.y[:, [known.name for known in self.responses].index(response)]
        data = Data(response, self.factors, self.x, y, self.rows, self.groups, self.blocks, self.declared_groups)
        return data.take(~np.isnan(y))

    def frame(self) -> pd.DataFrame:
        """The finished runs, with the config's names as headers."""
        frame = factor_frame(self.factors, self.x)
        extras = {"row": self.rows}
        for column, response in enumerate(self.responses):
            frame[response.name] = self.y[:, column]
            if not np.isnan(self.sd[:, column]).all():
                extras[f"{response.name}_sd"] = self.sd[:, column]  # type: ignore[assignment]
        if self.block_names:
            extras["block"] = np.array(self.block_names)[self.blocks]
        if self.declared_groups:
            extras["group"] = self.groups + 1
        for name, values in extras.items():
            frame[f"{name}_" if name in frame else name] = values
        return frame


def factor_frame(factors: tuple[Factor, ...], x: Floats) -> pd.DataFrame:
    """Settings as people read them, with levels by name."""
    return pd.DataFrame(
        {
            factor.name: np.array(factor.levels)[column.astype(int)] if factor.categorical else column
            for factor, column in zip(factors, x.T, strict=True)
        }
    )
