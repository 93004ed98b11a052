"""Finds a factor value that breaks an otherwise regular design, which is usually a typing error."""

from dataclasses import dataclass
from itertools import combinations, product

import numpy as np

from extractml.arrays import Bools, Floats, Ints
from extractml.experiment.data import Factor
from extractml.experiment.design_structure import commonest
from extractml.experiment.factor_scale import settings_on_scales
from extractml.experiment.recognition import planned_columns, recognize_design
from extractml.experiment.recognized_design import DesignKind
from extractml.findings import Finding

# Beyond these sizes a complete regular design is unlikely, and comparing every row with it is slow.
_MOST_FACTORS = 7
_MOST_ROWS = 1000
_MOST_FACTORIAL_FACTORS = 4  # 81 settings, at three levels
# More rows off the design than this were put there on purpose.
_MOST_OFF_DESIGN = 2
# A table that lacks more than one in this many of a design's settings is not that design.
_SETTINGS_PER_MISSING = 8
# Axial levels are rounded when they are printed, so values within this share of a factor's range are equal.
_TOLERANCE = 0.02


@dataclass(frozen=True)
class _DesignMatch:
    """A regular design, laid over the table's rows."""

    name: str
    settings: Floats  # with the centre last
    differs: Bools  # (rows, settings, factors)
    off_design_rows: Ints  # the rows that match no setting
    missing_settings: Ints  # the settings that no row matches

    @classmethod
    def of(cls, name: str, settings: Floats, x: Floats) -> "_DesignMatch":
        differs = np.abs(x[:, None] - settings) > _TOLERANCE * np.ptp(settings, axis=0)
        matches = ~differs.any(axis=2)
        return cls(name, settings, differs, np.flatnonzero(~matches.any(axis=1)), np.flatnonzero(~matches.any(axis=0)))

    @property
    def is_close(self) -> bool:
        """Whether the table is this design but for a slip or two."""
        most_missing = min(_MOST_OFF_DESIGN, len(self.settings) // _SETTINGS_PER_MISSING)
        return len(self.off_design_rows) <= _MOST_OFF_DESIGN and len(self.missing_settings) <= most_missing

    def intended_setting(self, row: int) -> int | None:
        """The setting one cell away from a row: a missing one, or else the centre, which is repeated."""
        centre = len(self.settings) - 1
        for setting in [*self.missing_settings, centre]:
            if self.differs[row, setting].sum() == 1:
                return setting
        return None


@dataclass(frozen=True)
class OffDesignCell:
    """A factor's value in one row, and the value that the design has there."""

    row: int
    factor: str
    value: float
    intended: float
    design: str


def off_design(factors: tuple[Factor, ...], x: Floats, rows: Ints) -> list[Finding]:
    """Gives a finding for each of the `off_design_cells`."""
    findings = []
    for cell in off_design_cells(factors, x, rows):
        message = (
            f"Row {cell.row} has {cell.factor} = {cell.value:g}, where the {cell.design} "
            f"design that the other runs follow has {cell.intended:g}. It was fitted as it stands; "
            "check for a typo."
        )
        findings.append(Finding("off-design", message))
    return findings


def off_design_cells(factors: tuple[Factor, ...], x: Floats, rows: Ints) -> list[OffDesignCell]:
    """Finds the rows that are one cell away from the design that the others follow.

    Args:
        factors: The study's factors.
        x: Each row's setting, in actual units.
        rows: Each row's number in the table.

    Returns:
        That cell of each such row.
    """
    numeric = [at for at in planned_columns(factors, x) if not factors[at].categorical]
    if not 2 <= len(numeric) <= _MOST_FACTORS or len(x) > _MOST_ROWS:
        return []
    kind = recognize_design(factors, x).kind
    x = x[:, numeric]
    on_scales = settings_on_scales([factors[at].scale for at in numeric], x)
    design = _complete_design(on_scales, kind)
    if design is None or not design.is_close:
        return []
    cells = []
    for row in design.off_design_rows:
        setting = design.intended_setting(row)
        if setting is None:
            continue
        column = design.differs[row, setting].argmax()
        factor = factors[numeric[column]]
        intended = float(factor.from_scale(design.settings[setting, column]))
        cells.append(OffDesignCell(int(rows[row]), factor.name, float(x[row, column]), intended, design.name))
    return cells


def _complete_design(x: Floats, kind: DesignKind) -> _DesignMatch | None:
    """Builds the complete design of this kind on each factor's commonest levels, and lays it over the rows."""
    centre = np.sort(x, axis=0)[len(x) // 2]
    has_both_sides = (x < centre).any(axis=0) & (x > centre).any(axis=0)
    if not has_both_sides.all():
        return None
    sides = np.array([_sides(values, middle) for values, middle in zip(x.T, centre, strict=True)])  # (factors, 2)
    if kind == "central-composite":
        corners = np.array(list(product(*sides)))
        return _DesignMatch.of("central composite", np.vstack([corners, _axial_points(x, centre, sides), centre]), x)
    if kind == "box-behnken":
        return _DesignMatch.of("Box-Behnken", np.vstack([_edge_midpoints(centre, sides), centre]), x)
    if kind == "full-factorial" and len(centre) <= _MOST_FACTORIAL_FACTORS:
        levels = np.column_stack([sides, centre])
        return _DesignMatch.of("factorial", np.array(list(product(*levels))), x)
    return None


def _sides(values: Floats, centre: float) -> list[float]:
    """A factor's commonest level below its centre, and its commonest above."""
    return [commonest(values[values < centre]), commonest(values[values > centre])]


def _axial_points(x: Floats, centre: Floats, sides: Floats) -> Floats:
    """A central composite design's axial points, each as far out as the table's rows suggest."""
    points = []
    for column in range(len(centre)):
        others_at_centre = (np.delete(x, column, axis=1) == np.delete(centre, column)).all(axis=1)
        offsets = x[others_at_centre, column] - centre[column]
        for sign, side in zip((-1, 1), sides[column], strict=True):
            distances = np.abs(offsets[offsets * sign > 0])
            opposite = np.abs(offsets[offsets * sign < 0])
            # The design is symmetric, so expect the opposite point's distance, or else a face-centred design.
            expected = min(opposite, default=abs(side - centre[column]))
            distance = min(distances, key=lambda found: abs(found - expected), default=expected)
            point = centre.copy()
            point[column] += sign * distance
            points.append(point)
    return np.array(points)


def _edge_midpoints(centre: Floats, sides: Floats) -> Floats:
    """A Box-Behnken design's points: each pair of factors at its four corners, with the others at their centre."""
    points = []
    for first, second in combinations(range(len(centre)), 2):
        for corner in product(sides[first], sides[second]):
            point = centre.copy()
            point[[first, second]] = corner
            points.append(point)
    return np.array(points)
