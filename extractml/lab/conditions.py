"""Finds the columns that tell a table's curves apart."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from extractml.arrays import Floats, Ints
from extractml.lab import columns
from extractml.tables.sheet import Sheet

_MOST_HEADING_ROWS = 0.3  # the share of rows that can each head a series
_FEWEST_POINTS = 3  # of any curve
_NEARLY_ALL = 0.75  # a curve may lack a few points, and a few curves may have been broken off
_FITTED = r"(.* )?[iel]c ?(50|₅₀)( .*)?"


def condition_columns(sheet: Sheet, free: Sequence[str], x: Floats) -> list[str]:
    """The columns among the free ones that look like settings, each value of which has several times or doses."""
    settings = []
    x_repeats = len(set(x.tolist())) < len(x)
    for header in free:
        if not columns.filled(sheet, header)[0]:
            continue
        if columns.holds_numbers(sheet, header) and not _repeats_as_a_setting(sheet, header):
            continue
        labels = columns.filled_down(sheet.labels(header))
        spans = [len(set(x[labels == label])) for label in set(labels)]
        if np.median(spans) < 2:
            continue
        # With each x once there is one condition, and numbers that repeat are a measurement on its plateau.
        if x_repeats or not columns.holds_numbers(sheet, header):
            settings.append(header)
    return settings


def fitted_columns(sheet: Sheet, x: Floats) -> list[str]:
    """The columns that give each curve's IC50, as the researcher worked it out."""
    return condition_columns(sheet, columns.named(sheet, _FITTED), x)


def splitting_columns(sheet: Sheet, candidates: Sequence[str], known: Sequence[str], x: Floats) -> list[str]:
    """The candidates that split the rows of the `known` conditions further, into curves that are each complete."""
    x = columns.numbers_filled_down(x)
    groups = np.zeros(len(x), int)
    for header in known:
        groups = _refined(groups, _label_numbers(sheet, header))
    found = []
    for header in candidates:
        labels = _label_numbers(sheet, header)
        rows = pd.DataFrame({"group": groups, "curve": _refined(groups, labels), "x": x})[labels >= 0].dropna()
        if _are_whole_curves(rows):
            found.append(header)
            groups = _refined(groups, labels)
    return found


def _repeats_as_a_setting(sheet: Sheet, header: str) -> bool:
    """Whether a column of numbers repeats a few of them, or has one at the head of each long run of rows."""
    return columns.looks_set(sheet, header) or columns.filled(sheet, header).mean() < _MOST_HEADING_ROWS


def _label_numbers(sheet: Sheet, header: str) -> Ints:
    """A number for each row's label, or −1 where it has none."""
    labels = columns.one_spelling(sheet.labels(header))
    if labels[0]:
        labels = columns.filled_down(labels)
    return np.where(labels == "", -1, pd.factorize(labels)[0])


def _refined(groups: Ints, labels: Ints) -> Ints:
    return pd.factorize(groups * (labels.max() + 2) + labels)[0]


def _are_whole_curves(rows: pd.DataFrame) -> bool:
    """Whether groups of rows hold several curves: each with the group's times or doses, or with a series of its own."""
    curves = rows.groupby("curve")
    points = curves.x.nunique()
    if len(points) <= rows.group.nunique() or (points >= _FEWEST_POINTS).mean() < _NEARLY_ALL:
        return False
    points_of_group = curves.group.first().map(rows.groupby("group").x.nunique())
    if (points >= _NEARLY_ALL * points_of_group).mean() >= _NEARLY_ALL:
        return True
    # A series of its own starts afresh, which a setting that is raised during one extraction does not.
    steps = rows.groupby("group")[["curve", "x"]].diff().dropna()
    begins = steps.curve != 0
    stand_together = begins.sum() == len(points) - rows.group.nunique()
    return bool(stand_together and (steps.x[begins] * np.sign(steps.x[~begins]).sum() < 0).all())
