"""Finds a factor value that breaks an otherwise regular design, which is usually a typing error."""

from collections.abc import Iterator
from itertools import combinations, product

import numpy as np

from extractml.arrays import Floats, Ints
from extractml.experiment.data import Factor, numeric_columns
from extractml.experiment.design_structure import commonest
from extractml.findings import Finding

_MOST_FACTORS = 7
_MOST_STRAYS = 2  # more than this were put there on purpose


def off_design(factors: tuple[Factor, ...], x: Floats, rows: Ints) -> list[Finding]:
    numeric = numeric_columns(factors)
    x = x[:, numeric]
    if not 2 <= len(numeric) <= _MOST_FACTORS or len(x) > 1000:
        return []
    fits = []
    for name, plan in _regular_designs(x):
        # Axial levels are rounded when they are printed.
        differs = np.abs(x[:, None] - plan) > 0.02 * np.ptp(plan, axis=0)  # (runs, planned, factors)
        matches = ~differs.any(axis=2)
        strays, lacking = np.flatnonzero(~matches.any(axis=1)), ~matches.any(axis=0)
        if len(strays) <= _MOST_STRAYS and lacking.sum() <= min(_MOST_STRAYS, len(plan) // 8):
            fits.append((len(strays), name, plan, differs, strays, lacking))
    if not fits:
        return []
    _, name, plan, differs, strays, lacking = min(fits, key=lambda fit: fit[0])
    findings = []
    for stray in strays:
        # One cell away from a run that is missing, or else from the centre, which comes last and is repeated.
        meant = [point for point in [*np.flatnonzero(lacking), len(plan) - 1] if differs[stray, point].sum() == 1]
        if meant:
            column = differs[stray, meant[0]].argmax()
            message = (
                f"Row {rows[stray]} has {factors[numeric[column]].name} = {x[stray, column]:g}, where the {name} "
                f"design that the other runs follow has {plan[meant[0], column]:g}. It was fitted as it stands; "
                "check for a typo."
            )
            findings.append(Finding("off-design", message))
    return findings


def _regular_designs(x: Floats) -> Iterator[tuple[str, Floats]]:
    """Complete designs on each factor's commonest levels, with the centre last."""
    count = x.shape[1]
    centre = np.sort(x, axis=0)[len(x) // 2]
    if not ((x < centre).any(axis=0) & (x > centre).any(axis=0)).all():
        return
    sides = np.array([_sides(values, middle) for values, middle in zip(x.T, centre, strict=True)])  # (factors, 2)
    corners = np.array(list(product(*sides)))
    axial = np.tile(centre, (2 * count, 1))
    for column in range(count):
        alone = x[(np.delete(x, column, axis=1) == np.delete(centre, column)).all(axis=1), column] - centre[column]
        reaches = [np.abs(alone[alone * sign > 0]) for sign in (-1, 1)]
        for side, sign in enumerate((-1, 1)):
            mirror = reaches[1 - side].min() if len(reaches[1 - side]) else abs(sides[column, side] - centre[column])
            reach = min(reaches[side], key=lambda value: abs(value - mirror), default=mirror)
            axial[2 * column + side, column] += sign * reach
    yield "central composite", np.vstack([corners, axial, centre])
    edges = np.tile(centre, (2 * count * (count - 1), 1))
    for index, (pair, ends) in enumerate(product(combinations(range(count), 2), product((0, 1), repeat=2))):
        edges[index, pair] = sides[pair, ends]
    if count > 2:
        yield "Box-Behnken", np.vstack([edges, centre])
    if count <= 4:
        levels = np.column_stack([sides, centre])
        yield "factorial", np.array(list(product(*levels)))


def _sides(values: Floats, centre: float) -> list[float]:
    return [commonest(values[values < centre]), commonest(values[values > centre])]
