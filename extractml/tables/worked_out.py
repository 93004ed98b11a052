"""Finds the weighings and instrument readings from which a later column was worked out."""

from collections.abc import Iterator, Sequence
from itertools import combinations, permutations

import numpy as np

from extractml.arrays import Floats
from extractml.tables.column_roles import RAW_READING
from extractml.tables.derived_columns import MOST_COMPARED_COLUMNS, is_copy
from extractml.tables.layout.header_names import Header

_MOST_READINGS = 8  # whose pairs and triples are tried
_FEWEST_ROWS = 6  # fewer correlate by chance, so they must agree to the last digit
_LEAST_CORRELATION = 0.9995  # with the formula: rounding leaves less, and two measurements never agree so well


def is_reading(header: Header) -> bool:
    """Whether a header names what a balance or an instrument shows."""
    return bool(RAW_READING.search(header.stem))


def find_readings(headers: Sequence[Header], columns: Sequence[Floats], stems: Sequence[str]) -> dict[int, int]:
    """Finds the columns that are named as raw readings, or are in grams, and that a formula turns into a later one.

    Args:
        headers: Those of the measured columns, in the table's order.
        columns: Their values.
        stems: Their headers without any replicate's number.

    Returns:
        For the index of each such reading, the index of its result.
    """
    if len(headers) > MOST_COMPARED_COLUMNS:
        return {}
    found: dict[int, int] = {}
    for result, header in enumerate(headers):
        earlier = [
            index for index in range(result) if is_reading(headers[index]) or headers[index].unit == "g" != header.unit
        ]
        readings = {index: columns[index] for index in earlier[-_MOST_READINGS:]}
        with np.errstate(all="ignore"):
            for values, sources in _formulas(readings, stems, is_reading(header)):
                if _agree(columns[result], values):
                    found |= dict.fromkeys(sources, result)
    return found


def _formulas(
    readings: dict[int, Floats], stems: Sequence[str], gives_reading: bool
) -> Iterator[tuple[Floats, Sequence[int]]]:
    """What is usually done with readings. A mean of readings is still a reading, whose assays are kept."""
    for gross, tare in combinations(readings, 2):
        yield readings[gross] - readings[tare], (gross, tare)
    if gives_reading:
        return
    for index, values in readings.items():
        assays = [other for other in readings if stems[other] == stems[index]]
        yield values, (index,)
        yield np.mean([readings[assay] for assay in assays], axis=0), assays
    for one, other in permutations(readings, 2):
        yield readings[one] / readings[other], (one, other)
        yield readings[one] * readings[other], (one, other)
    for gross, tare, sample in permutations(readings, 3):
        yield (readings[gross] - readings[tare]) / readings[sample], (gross, tare, sample)


def _agree(values: Floats, formula: Floats) -> bool:
    both = np.isfinite(values + formula)
    if both.sum() < _FEWEST_ROWS:
        return is_copy(values[both], formula[both])
    return bool(abs(np.corrcoef(values[both], formula[both])[0, 1]) > _LEAST_CORRELATION)
