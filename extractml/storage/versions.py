"""Tells a mended table of measurements from a new experiment, and finds the rows that have joined the study."""

from collections import Counter, defaultdict

import numpy as np

from extractml.arrays import Bools
from extractml.experiment.dataset import Dataset
from extractml.storage.confirmation_files import StoredSet
from extractml.storage.kinship import Reading, readings

UNNAMED = "measurements"  # the name of a set that came from no file

# A mean that was copied into the study's table differs from the exact one by its rounding, to three digits at worst.
_ROUNDING_OF_A_MEAN = 0.005


def replaces(later: StoredSet, later_rows: Dataset, earlier: StoredSet, earlier_rows: Dataset) -> bool:
    """Whether a set is a new version of an earlier one. The rows of both are given in the same columns."""
    old = list(readings(earlier_rows).values())
    new = list(readings(later_rows).values())
    shared = (Counter(old) & Counter(new)).total()
    if holds_all(later_rows, earlier_rows):
        return True
    if later["name"] != earlier["name"]:
        return False
    if later["part"] and earlier["part"] and later["part"] != earlier["part"]:
        return False
    only_settings_changed = [reading[1:] for reading in old] == [reading[1:] for reading in new]
    if shared > len(old) / 2 or (only_settings_changed and len(old) > 1):
        return True
    is_same_file = (
        later["name"] != UNNAMED and later["part"] == earlier["part"] and earlier["folder"] in (None, later["folder"])
    )
    if not is_same_file:
        return False
    return shared >= min(len(old) / 2, len(new)) or only_settings_changed or _is_rescaled(old, new)


def holds_all(whole: Dataset, part: Dataset) -> bool:
    """Whether one table repeats all the values of another. One value among several others may do so by chance."""
    whole_counts = Counter(readings(whole).values())
    counts = Counter(readings(part).values())
    return counts == whole_counts or (counts.total() > 1 and counts <= whole_counts)


def joined(measured: Dataset, earlier_table: Dataset, table: Dataset) -> Bools:
    """Marks the measured values that are now in the study's table, one by one or as their mean, (rows, responses).

    Only what the table has gained counts: a new run at the centre may well repeat the value of an old one.
    """
    if np.count_nonzero(~np.isnan(measured.y)) > 1 and holds_all(table, measured):
        return ~np.isnan(measured.y)
    gained = Counter(readings(table).values()) - Counter(readings(earlier_table).values())
    marks = np.zeros(measured.y.shape, bool)
    replicates = defaultdict(list)
    for (row, response), reading in readings(measured).items():
        replicates[reading[:2]].append(row)
        if gained[reading] > 0:
            gained[reading] -= 1
            marks[row, response] = True
    for setting, response, value in +gained:
        rows = replicates[setting, response]
        if rows and not marks[rows, response].any():
            marks[rows, response] = np.isclose(measured.y[rows, response].mean(), value, _ROUNDING_OF_A_MEAN, 0)
    return marks


def _is_rescaled(old: list[Reading], new: list[Reading]) -> bool:
    """Whether the settings stayed and all values changed by one factor, as a forgotten dilution or a lone typo does."""
    if [reading[:2] for reading in old] != [reading[:2] for reading in new]:
        return False
    old_values = np.array([reading[2] for reading in old])
    new_values = np.array([reading[2] for reading in new])
    return bool(np.allclose(old_values * new_values.sum(), new_values * old_values.sum(), rtol=1e-5, atol=0))
