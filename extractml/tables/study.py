"""A study's table, read as its config describes it."""

import numpy as np

from extractml.config.study import Config
from extractml.tables.data import Factor, settings_of
from extractml.tables.dataset import Dataset, Response
from extractml.tables.sheet import TableSource, read_sheet


def read_study(config: Config) -> Dataset:
    assert config.dataset
    return _read(config.dataset.path, config, {})


def read_measurements(source: TableSource, config: Config, dataset: Dataset, sheet: str | None = None) -> Dataset:
    return _read(source, config, {factor.name: factor.levels for factor in dataset.factors})


def _read(source: TableSource, config: Config, known: dict[str, tuple[str, ...]]) -> Dataset:
    table = read_sheet(source)
    factors, columns = [], []
    for name, spec in config.factors.items():
        levels: tuple[str, ...] = ()
        if spec.type == "categorical":
            labels = table.labels(spec.column or name).tolist()
            levels = known.get(name) or tuple(dict.fromkeys(labels))
            columns.append(np.array([levels.index(label) for label in labels], float))
        else:
            columns.append(table.numbers(spec.column or name).values)
        factors.append(Factor(name, levels, spec.low, spec.high, spec.unit))
    x = np.column_stack(columns)
    y = np.column_stack([table.numbers((spec.column or [name])[0]).values for name, spec in config.responses.items()])
    responses = tuple(Response(name, spec.unit) for name, spec in config.responses.items())
    done = ~np.isnan(y).all(axis=1)
    x, y, pending = x[done], y[done], x[~done]
    blocks = np.zeros(len(x), int)
    return Dataset(
        tuple(factors), responses, x, y, y * np.nan, table.rows[done], settings_of(x), blocks, (), False, pending
    )
