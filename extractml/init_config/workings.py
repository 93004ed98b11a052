"""Finds the weighings and instrument readings from which a response was worked out."""

from collections.abc import Iterator, Sequence
from itertools import combinations, permutations

import numpy as np

from extractml.arrays import Floats
from extractml.init_config.assays import shared_stem
from extractml.init_config.columns import Column
from extractml.init_config.grounds import Grounds, Guess
from extractml.tables.column_roles import RAW_READING

_MOST_READINGS = 8  # whose pairs and triples are tried
_FEWEST_ROWS = 6  # fewer agree by chance
_LEAST_CORRELATION = 0.9995  # with the formula: rounding leaves less, and two measurements never agree so well


def find_workings(measured: Sequence[Column]) -> list[Guess]:
    """The columns that are named as raw readings, and that a formula turns into a later column."""
    guesses: dict[Column, Guess] = {}
    for place, result in enumerate(measured):
        readings = [column for column in measured[:place] if _is_reading(column)][-_MOST_READINGS:]
        with np.errstate(all="ignore"):
            for values, sources in _formulas(readings, _is_reading(result)):
                if _agree(result.values, values):
                    guesses |= {source: Guess(source, "ignored", Grounds.WORKING, (result.name,)) for source in sources}
    return list(guesses.values())


def _is_reading(column: Column) -> bool:
    return bool(RAW_READING.search(column.header.stem))


def _formulas(readings: Sequence[Column], gives_reading: bool) -> Iterator[tuple[Floats, Sequence[Column]]]:
    """What is usually done with readings. A mean of readings is still a reading, whose assays are kept."""
    for gross, tare in combinations(readings, 2):
        yield gross.values - tare.values, (gross, tare)
    if gives_reading:
        return
    for reading in readings:
        assays = [other for other in readings if shared_stem(other.header) == shared_stem(reading.header)]
        yield reading.values, (reading,)
        yield np.mean([assay.values for assay in assays], axis=0), assays
    for one, other in permutations(readings, 2):
        yield one.values / other.values, (one, other)
        yield one.values * other.values, (one, other)
    for gross, tare, sample in permutations(readings, 3):
        yield (gross.values - tare.values) / sample.values, (gross, tare, sample)


def _agree(values: Floats, formula: Floats) -> bool:
    both = np.isfinite(values + formula)
    return bool(both.sum() >= _FEWEST_ROWS and abs(np.corrcoef(values[both], formula[both])[0, 1]) > _LEAST_CORRELATION)
