"""A study's table as understood. A run stores it, so its fields are part of the run format."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from extractml.arrays import Floats, Ints
from extractml.config.dataset import Brackets, RatioSide
from extractml.experiment.data import Data, Factor
from extractml.findings import Finding
from extractml.text import unused_name


@dataclass(frozen=True)
class Response:
    """A measured outcome, such as a yield."""

    name: str
    unit: str | None = None
    written_unit: str | None = None  # the table's own, which the config may have replaced
    label: str | None = None  # for display, without the unit
    limits: tuple[float | None, float | None] | None = None  # what it can be, where the config declares that
    share: bool = False  # whether its name or unit shows it to be a percentage of a whole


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
    """All rows of a study, with every response."""

    factors: tuple[Factor, ...]
    responses: tuple[Response, ...]
    x: Floats  # (rows, factors): the finished rows
    y: Floats  # (rows, responses); NaN where one is missing
    sd: Floats  # (rows, responses): the SD of a row's assays; NaN where it is unknown
    rows: Ints  # the table's data rows, counted from 1
    groups: Ints  # rows of one group share a fold
    blocks: Ints  # indices into `block_names`; all 0 where that is empty
    block_names: tuple[str, ...]
    declared_groups: bool  # the rows of a group are not independent
    pending: Floats  # (pending rows, factors): those with no response yet
    findings: tuple[Finding, ...] = ()
    notations: tuple[Notation, ...] = ()  # how the table wrote each factor
    whole_plots: Ints | None = None  # in a split-plot design, each row's whole plot
    adaptive: bool = False  # the rows were chosen batch by batch, within the factors' declared ranges
    batched: bool = False  # the blocks are the batches that run sheets named, and not a column that the config names
    block_labels: tuple[str, ...] = ()  # every block or batch in the table, even a lone, pending or excluded one
    pending_rows: tuple[int, ...] = ()  # the table's data rows that have no response yet
    summary_rows: tuple[int, ...] = ()  # the table's excluded rows that were never experiments, such as Mean

    def data(self, response: str) -> Data:
        """The rows in which this response was measured."""
        names = [known.name for known in self.responses]
        index = names.index(response)
        y = self.y[:, index]
        data = Data(
            response,
            self.factors,
            self.x,
            y,
            self.rows,
            self.groups,
            self.blocks,
            self.declared_groups,
            self.whole_plots,
            self.responses[index].limits,
            self.responses[index].share,
            self.adaptive,
        )
        return data.take(~np.isnan(y))

    def frame(self) -> pd.DataFrame:
        """The finished rows as a table, with the config's names as headers."""
        frame = factor_frame(self.factors, self.x)
        for response, values in zip(self.responses, self.y.T, strict=True):
            frame[response.name] = values
        for name, extra in self._extra_columns().items():
            frame[unused_name(name, frame)] = extra
        return frame

    def _extra_columns(self) -> dict[str, np.ndarray]:
        """The row numbers, and the SDs, blocks and groups where the study has them."""
        columns: dict[str, np.ndarray] = {"row": self.rows}
        for response, sd in zip(self.responses, self.sd.T, strict=True):
            if not np.isnan(sd).all():
                columns[f"{response.name}_sd"] = sd
        if self.block_names:
            columns["block"] = np.array(self.block_names)[self.blocks]
        if self.declared_groups:
            columns["group"] = self.groups + 1
        return columns


def factor_frame(factors: tuple[Factor, ...], x: Floats) -> pd.DataFrame:
    """Settings as people read them, with levels by name."""
    columns = {}
    for factor, values in zip(factors, x.T, strict=True):
        if factor.categorical:
            columns[factor.name] = np.array(factor.levels)[values.astype(int)]
        else:
            columns[factor.name] = values
    return pd.DataFrame(columns)
