"""The grids over which surfaces, contours and overlays are drawn, and which factors get one."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd

from extractml.arrays import Bools, Floats
from extractml.experiment.dataset import factor_frame
from extractml.experiment.recognition import design_of
from extractml.figures.axis import Axis
from extractml.figures.maps import TRIANGLE, Ground
from extractml.figures.page import letter_of
from extractml.plots.captions import in_words
from extractml.plots.holding import Holding, column_named, fault
from extractml.plots.inputs import PlotInputs
from extractml.plots.plot import NothingToPlot, Request
from extractml.results.model_choice import load_model
from extractml.text import unused_name

FactorGroup = tuple[int, ...]  # the columns of two factors, or of three components of a blend

_POINTS = 41  # along an axis; the surfaces' mesh needs ten equal steps
_MOST_PAIRED_FACTORS = 6  # their 15 pairs fill a page
_MOST_MARKED_SETTINGS = 60  # more would hide the contours
# In ranges. A prediction that is less far outside the explored region is as good as one on its edge.
_NEAR_ENOUGH = 0.05
_IN_THE_PLANE = 0.011  # in ranges; allows for thirds that were typed as 0.33


@dataclass(frozen=True)
class Plane:
    """A grid of settings, with all but two factors or three components held."""

    holding: Holding
    columns: FactorGroup
    x: Floats
    possible: Bools
    ground: Ground

    @classmethod
    def of(cls, holding: Holding, columns: FactorGroup) -> "Plane":
        key = (holding.slices.point.tobytes(), holding.place, holding.whole_range, columns)
        grids = holding.inputs.grids
        if key not in grids:
            grids[key] = _triangle(holding, columns) if len(columns) == 3 else _square(holding, columns)
        return grids[key]

    def on_grid(self, values: Floats) -> Floats:
        """Shapes values like the grid; NaN where the setting cannot exist or the value is not finite."""
        return np.where(self.possible & np.isfinite(values), values, np.nan).reshape(_POINTS, _POINTS)

    def predicted(self, response: str, label: str) -> Floats:
        """A model's predictions on the grid."""
        inputs = self.holding.inputs
        key = (id(self), response, label)
        if key not in inputs.grids:
            inputs.grids[key] = self.on_grid(load_model(inputs.run, response, label).predict(self.x))
        return inputs.grids[key]

    @property
    def name(self) -> str:
        """Its factors, for a caption."""
        shown = self.holding.inputs.shown
        return in_words([shown.in_sentence(self.holding.slices.factors[column].name) for column in self.columns])

    def table(self, values: dict[str, Floats]) -> pd.DataFrame:
        """A row for each setting: the drawn factors, the values, the held factors, and whether it is outside."""
        slices = self.holding.slices
        settings = factor_frame(slices.factors, self.x)
        table = settings.iloc[:, list(self.columns)].copy()
        for name, column in values.items():
            table[unused_name(name, [*settings, *table])] = column.ravel()
        table = table.join(settings.drop(columns=settings.columns[list(self.columns)]))
        table[unused_name("outside", table)] = ~slices.explored.holds(self.x)
        return table[self.possible & ~settings.duplicated()].reset_index(drop=True)


def numbers_of(panels: list[tuple[Plane, dict[str, Floats]]]) -> pd.DataFrame:
    """The panels' grids as one table. If they lie in several planes, a last column gives each row's panel."""
    first = panels[0][0]
    if all(plane is first for plane, _ in panels):
        return first.table({name: column for _, values in panels for name, column in values.items()})
    tables = [plane.table(values) for plane, values in panels]
    table = pd.concat(tables, ignore_index=True)
    letters = [letter_of(index).strip("()") for index in range(len(panels))]
    table[unused_name("panel", table)] = np.repeat(letters, [len(part) for part in tables])
    return table


def notes_on(holding: Holding, planes: list[Plane]) -> str:
    """What a caption says of the held factors, and of settings that were not explored."""
    always_drawn = set.intersection(*(set(plane.columns) for plane in planes))
    text = holding.sentence(always_drawn)
    blend = set(holding.slices.blend.tolist())
    if any(len(plane.columns) == 2 and blend & set(plane.columns) for plane in planes):
        text += " As one component changes, the others keep their proportions."
    unexplored = [plane.ground.unexplored for plane in planes if plane.ground.unexplored is not None]
    if any((excess > 0).all() for excess in unexplored):
        text += " Where a whole panel is pale, it lies outside the explored region."
    elif unexplored:
        text += " Beyond the dashed line, predictions are extrapolations."
    return text


def refuse_screening(inputs: PlotInputs) -> None:
    """Refuses a surface for a design that cannot map one."""
    dataset = inputs.run.dataset
    design = design_of(dataset)
    if design.is_screening:
        raise NothingToPlot(f"this is {design.phrase}, which ranks factors and cannot map a surface. Try `pareto`.")


def factor_groups(holding: Holding, request: Request, response: str | None, most: int) -> list[FactorGroup]:
    """The factors to draw against each other: as asked, else as the config says, else the most important.

    Args:
        holding: The held point.
        request: With `x` or `y`, only the pairs that have that factor there.
        response: Whose most important factors count; None for those of all.
        most: How many groups there is room for.
    """
    inputs = holding.inputs
    x = None if request.x is None else _drawable(holding, request.x, "x")
    y = None if request.y is None else _drawable(holding, request.y, "y")
    if x is not None and y is not None:
        return [_checked(holding, (x, y), "y")]
    if x is None and y is None and inputs.figure_spec.pairs:
        key = "report.figures.pairs"
        pairs = [tuple(_drawable(holding, name, key) for name in pair) for pair in inputs.figure_spec.pairs]
        return [_checked(holding, pair, key) for pair in pairs][:most]

    def groups_among(columns: list[int]) -> list[FactorGroup]:
        if x is not None:
            pairs = [(x, column) for column in columns if column != x]
        elif y is not None:
            pairs = [(column, y) for column in columns if column != y]
        else:
            pairs = [(min(pair), max(pair)) for pair in combinations(columns[:_MOST_PAIRED_FACTORS], 2)]
        distinct: dict[frozenset[int], FactorGroup] = {}
        for pair in pairs:
            group = _completed(holding, pair)
            distinct.setdefault(frozenset(group), group)
        return [group for group in distinct.values() if group]

    columns = _worth_pairing(holding)
    groups = groups_among(columns)
    if len(groups) > most or len(columns) > _MOST_PAIRED_FACTORS:
        groups = groups_among([column for column in inputs.ranked_columns(response) if column in columns])
    if not groups:
        raise NothingToPlot("it takes two numeric factors that vary independently. Try `profiles`.")
    return sorted(groups[:most])


def _worth_pairing(holding: Holding) -> list[int]:
    """The numeric factors that vary. Covariates and those with a given value count only if there are too few."""
    slices = holding.slices
    varies = np.ptp(slices.x, axis=0) > 0
    numeric = [column for column, factor in enumerate(slices.factors) if varies[column] and not factor.categorical]
    free = [column for column in numeric if column not in holding.fixed]
    settable = [column for column in free if not slices.factors[column].covariate]
    return next((columns for columns in (settable, free) if len(columns) > 1), numeric)


def _drawable(holding: Holding, name: str, argument: str) -> int:
    column = column_named(holding.inputs, name, argument)
    factor = holding.slices.factors[column]
    if factor.categorical:
        raise fault(f"{factor.name} is categorical. Hold it at a level, or draw its `profiles`.", argument)
    if not np.ptp(holding.slices.x[:, column]):
        raise fault(f"{factor.name} is the same in every run.", argument)
    return column


def _checked(holding: Holding, pair: FactorGroup, argument: str) -> FactorGroup:
    if pair[0] == pair[1]:
        raise fault("give two different factors.", argument)
    group = _completed(holding, pair)
    if not group:
        raise fault("these two components make up the whole blend, so each fixes the other.", argument)
    return group


def _completed(holding: Holding, pair: FactorGroup) -> FactorGroup:
    """Adds to two components a third, which makes way for them. Empty if the blend has no third."""
    blend = holding.slices.blend.tolist()
    if not set(pair) <= set(blend):
        return pair
    others = sorted(set(blend) - set(pair), key=lambda column: (column in holding.fixed, column))
    if not others:
        return ()
    return (*pair, others[0])


def _square(holding: Holding, columns: FactorGroup) -> Plane:
    axes = tuple(map(holding.axis, columns))
    x, possible = holding.slices.settings(columns, np.meshgrid(*(holding.values(each, _POINTS) for each in columns)))
    return _plane(holding, columns, axes, x, possible)


def _triangle(holding: Holding, columns: FactorGroup) -> Plane:
    """Lays the grid's rows from the triangle's base to its top, so that its edges are straight."""
    slices = holding.slices
    lowest = slices.lowest[list(columns)]
    side = slices.point[list(columns)].sum() - lowest.sum()
    if side <= 1e-9 * slices.point[slices.blend].sum():
        raise NothingToPlot("the held components leave nothing of the blend for the others.")
    across, up = (steps.ravel() for steps in np.meshgrid(*[np.linspace(0, 1, _POINTS)] * 2))
    x = np.tile(slices.point, (len(up), 1))
    x[:, list(columns)] = lowest + side * np.column_stack([(1 - across) * (1 - up), across * (1 - up), up])
    labels = [holding.inputs.axis_label(slices.factors[column].name) for column in columns]
    axes = tuple(Axis(label, float(low), float(low + side)) for label, low in zip(labels, lowest, strict=True))
    return _plane(holding, columns, axes, x, np.ones(len(x), bool))


def _plane(holding: Holding, columns: FactorGroup, axes: tuple[Axis, ...], x: Floats, possible: Bools) -> Plane:
    slices = holding.slices

    def places(settings: Floats) -> Floats:
        shares = np.column_stack([axis.share(settings[:, each]) for axis, each in zip(axes, columns, strict=True)])
        if len(columns) == 3:
            return shares @ TRIANGLE
        return shares

    excess = slices.explored.excess(x)
    unexplored = None
    if (excess[possible] > _NEAR_ENOUGH).any():
        unexplored = (excess - 1e-6).reshape(_POINTS, _POINTS)  # less than that is rounding on the edge
    rows = places(_settings_in_plane(holding, columns))
    rows = rows[(np.abs(rows - 0.5) <= 0.5 + _IN_THE_PLANE).all(axis=1)]
    optimum = places(slices.point[None])[: int(slices.at_optimum)]
    ground = Ground(axes, places(x).reshape(_POINTS, _POINTS, 2), unexplored, rows, optimum)
    return Plane(holding, columns, x, possible, ground)


def _settings_in_plane(holding: Holding, columns: FactorGroup) -> Floats:
    """The study's settings whose other factors are at the held values; none if they are too many to mark."""
    slices = holding.slices
    settings = np.unique(slices.x, axis=0)
    is_near = np.abs(settings - slices.point) <= _IN_THE_PLANE * np.ptp(settings, axis=0)
    is_near[:, list(columns)] = True
    settings = settings[is_near.all(axis=1)]
    if len(settings) > _MOST_MARKED_SETTINGS:
        return settings[:0]
    return settings
