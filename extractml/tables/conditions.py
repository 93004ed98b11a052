"""New conditions to predict, read as the study's table was."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from extractml.arrays import Floats
from extractml.config.study import Config
from extractml.tables.dataset import Dataset
from extractml.tables.sheet import TableSource, read_sheet


def read_conditions(
    source: TableSource, config: Config, dataset: Dataset, sheet: str | None = None
) -> Iterator[tuple[pd.DataFrame, Floats]]:
    table = read_sheet(source, list(config.factors), sheet)
    columns = [
        [factor.levels.index(label) for label in table.labels(factor.name)]
        if factor.categorical
        else table.numbers(factor.name).values
        for factor in dataset.factors
    ]
    yield table.cells, np.array(columns, float).T
