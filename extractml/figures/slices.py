"""Cuts through a model at one point: surfaces and contours over two factors, and profiles along one."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from extractml.arrays import Bools, Floats
from extractml.figures.style import COLOURS, add_legend, axis_label, new_figure, shortened, thin_ticks
from extractml.models.model import Model
from extractml.optimization.hull import Hull
from extractml.optimization.landscape import Landscape
from extractml.optimization.outlook import intervals
from extractml.tables.data import Factor
from extractml.tables.structure import blend_columns

Pair = tuple[int, int]

_RUN = {"marker": "o", "markersize": 3, "markerfacecolor": "white", "markeredgecolor": "black", "markeredgewidth": 0.5}
_BEST = {
    "marker": "*",
    "markersize": 10,
    "markerfacecolor": COLOURS[1],
    "markeredgecolor": "white",
    "markeredgewidth": 0.5,
}
_LEGEND = {
    "runs": Line2D([], [], linestyle="", **_RUN),  # type: ignore[arg-type]
    "best conditions": Line2D([], [], linestyle="", **_BEST),  # type: ignore[arg-type]
    "not explored": Patch(facecolor="0.85", edgecolor="0.5", hatch="////", linewidth=0),
}


@dataclass(frozen=True)
class Cuts:
    """The factors that a cut leaves out are held at `point`; a blend's other components make up its total."""

    factors: tuple[Factor, ...]
    runs: Floats
    hull: Hull
    point: Floats
    best: bool  # whether `point` is an optimum, to be marked

    def axis(self, column: int, count: int) -> Floats:
        values = np.append(self.runs[:, column], self.point[column])
        return np.linspace(values.min(), values.max(), count)

    def label(self, column: int, width: int = 30) -> str:
        return axis_label(self.factors[column].name, self.factors[column].unit, width)

    def settings(self, columns: Sequence[int], values: Sequence[Floats]) -> tuple[Floats, Bools]:
        """The points, and which of them can exist."""
        x = np.tile(self.point, (values[0].size, 1))
        x[:, list(columns)] = np.column_stack([grid.ravel() for grid in values])
        blend = blend_columns(self.factors, self.runs)
        if len(rest := np.setdiff1d(blend, columns)):
            shares = self.point[rest] + 1e-9
            x[:, rest] += (self.point[blend].sum() - x[:, blend].sum(axis=1))[:, None] * shares / shares.sum()
        return x, x[:, blend].min(axis=1, initial=0) >= -1e-9

    def plane(self, pair: Pair, count: int) -> tuple[list[Floats], Floats, Bools]:
        grids = list(np.meshgrid(*(self.axis(column, count) for column in pair)))
        x, possible = self.settings(pair, grids)
        return grids, x, possible.reshape(count, count)


@dataclass(frozen=True)
class Response:
    label: str
    model: Model


def surfaces(cuts: Cuts, panels: Sequence[tuple[Response, Pair]], solid: bool) -> Figure:
    """A panel per response and pair: in three dimensions if `solid`, else as contours."""
    figure, axes = new_figure(len(panels), height=2.15, projection="3d" if solid else None)
    for panel, (response, pair) in zip(axes, panels, strict=True):
        if solid:
            _surface(panel, cuts, response, pair)
        else:
            _contours(panel, cuts, pair, response.label, response.model.predict)
    add_legend(figure, {name: handle for name, handle in _LEGEND.items() if cuts.best or name != "best conditions"})
    return figure


def overlay(cuts: Cuts, landscape: Landscape, pairs: Sequence[Pair]) -> Figure:
    """Desirability, greyed where a hard limit is broken."""
    figure, axes = new_figure(len(pairs), height=2.15)
    goals = landscape.goals
    for panel, pair in zip(axes, pairs, strict=True):
        _contours(panel, cuts, pair, "desirability", lambda x: goals.desirability(landscape.values(x)))
        grids, x, possible = cuts.plane(pair, 70)
        if (broken := (goals.violation(landscape.values(x)) > 0).reshape(possible.shape) & possible).any():
            panel.contourf(*grids, broken, [0.5, 1.5], colors=["0.35"], alpha=0.75)
    limits = {"breaks a limit": Patch(facecolor="0.45")} if any(goal.limited for goal in goals.goals) else {}
    add_legend(figure, _LEGEND | limits)
    return figure


def _contours(panel: Any, cuts: Cuts, pair: Pair, title: str, predict: Any) -> None:
    grids, x, possible = cuts.plane(pair, 60)
    heights = np.ma.masked_where(~possible, np.ma.masked_invalid(predict(x).reshape(possible.shape)))
    if heights.count() and np.ma.ptp(heights) > 1e-9 * np.abs(heights).max():
        filled = panel.contourf(*grids, heights, 10, cmap="viridis")
        bar = panel.figure.colorbar(filled, cax=panel.inset_axes((1.03, 0, 0.05, 1)), ticks=MaxNLocator(5))
        bar.outline.set_visible(False)
    else:
        panel.set_facecolor("#21918c")
        title = f"{title}: {heights.mean():.4g} throughout"
    grids, x, possible = cuts.plane(pair, 90)
    if (unexplored := (cuts.hull.excess(x).reshape(possible.shape))).max() > 1e-6:
        shade = panel.contourf(
            *grids, np.ma.masked_where(~possible, unexplored), [1e-6, 1e9], colors=[(1, 1, 1, 0.5)], hatches=["////"]
        )
        shade.set(edgecolor="0.5", linewidth=0)
    runs = np.unique(cuts.runs[:, list(pair)], axis=0)
    panel.plot(
        *runs.T,
        linestyle="",
        clip_on=False,
        zorder=3,
        **(_RUN if len(runs) <= 150 else _RUN | {"markersize": 1, "markeredgewidth": 0}),
    )
    if cuts.best:
        panel.plot(*cuts.point[list(pair)], clip_on=False, zorder=4, **_BEST)
    panel.set(
        xlabel=cuts.label(pair[0]), ylabel=cuts.label(pair[1]), xlim=grids[0][0, [0, -1]], ylim=grids[1][[0, -1], 0]
    )
    panel.set_title(title)
    thin_ticks(panel)


def _surface(panel: Any, cuts: Cuts, response: Response, pair: Pair) -> None:
    from matplotlib import colormaps

    grids, x, possible = cuts.plane(pair, 21)
    heights = response.model.predict(x).reshape(possible.shape)
    heights = np.where(possible & np.isfinite(heights), heights, np.nan)
    low, high = float(np.nanmin(heights)), float(np.nanmax(heights))
    margin = max(0.05 * (high - low), 1e-3 * abs(high), 1e-9)
    colours = colormaps["viridis"](np.nan_to_num((heights - low) / (high - low + margin)))
    # A facet takes the colour of its first corner, and is explored if its middle is.
    cells = x.reshape(*possible.shape, -1)
    explored = cuts.hull.holds(((cells[:-1, :-1] + cells[1:, 1:]) / 2).reshape(-1, x.shape[1])).reshape(20, 20)
    colours[:-1, :-1][~explored, :3] = 0.3 * colours[:-1, :-1][~explored, :3] + 0.6
    panel.computed_zorder = False
    floor = low - 6 * margin
    runs = np.unique(cuts.runs[:, list(pair)], axis=0)[:150]
    panel.plot(*runs.T, floor, linestyle="", zorder=1, **_RUN | {"markersize": 2})
    panel.plot_surface(
        *grids, heights, facecolors=colours, rstride=1, cstride=1, shade=False, linewidth=0, antialiased=False, zorder=2
    )
    if cuts.best:
        panel.plot(*cuts.point[list(pair)], response.model.predict(cuts.point[None])[0], zorder=3, **_BEST)
    panel.set_zlim(floor, high + margin)
    panel.set_xlabel(cuts.label(pair[0], 22), labelpad=-6, fontsize=6)
    panel.set_ylabel(cuts.label(pair[1], 22), labelpad=-5, fontsize=6)
    panel.set_title(response.label, y=0.95)
    panel.locator_params(nbins=3)
    panel.tick_params(pad=-3, labelsize=5.5)
    panel.tick_params(axis="z", pad=0)
    panel.view_init(24, -130)
    panel.set_box_aspect((1, 1, 0.8), zoom=0.86)


def profiles(cuts: Cuts, panels: Sequence[tuple[Response, int]], columns: int) -> Figure:
    figure, axes = new_figure(len(panels), columns, 1.7 + 0.3 * any(cuts.factors[at].categorical for _, at in panels))
    first: dict[str, Any] = {}
    for panel, (response, column) in zip(axes, panels, strict=True):
        factor = cuts.factors[column]
        values = np.arange(len(factor.levels), dtype=float) if factor.categorical else cuts.axis(column, 60)
        x, possible = cuts.settings([column], [values])
        x, values = x[possible], values[possible]
        ends, predicted = intervals(response.model, x), response.model.predict(x)
        low, high = (np.where(np.isfinite(ends[end]), ends[end], np.nan) for end in ("low", "high"))
        if factor.categorical:
            panel.vlines(values, low, high, color=COLOURS[5], linewidth=2 if len(values) < 20 else 0.6)
            panel.plot(values, predicted, "o", markersize=3 if len(values) < 20 else 1)
            shown = slice(None, None, -(-len(values) // 8))
            names = [shortened(level, 14) for level in factor.levels[shown]]
            slant = {"rotation": 35, "ha": "right"} if sum(map(len, names)) > 18 else {}
            panel.set_xticks(values[shown], names, **slant)
            panel.set_xlim(-0.5, len(values) - 0.5)
        else:
            panel.fill_between(values, low, high, color=COLOURS[5], alpha=0.35, linewidth=0)
            panel.plot(values, predicted, ":", color=COLOURS[0])
            panel.plot(values, np.where(cuts.hull.holds(x), predicted, np.nan), color=COLOURS[0])
            thin_ticks(panel, 4)
        if cuts.best:
            panel.plot(
                cuts.point[column], response.model.predict(cuts.point[None])[0], clip_on=False, zorder=3, **_BEST
            )
        panel.set_xlabel(cuts.label(column, 24))
        if first.setdefault(response.label, panel) is not panel:
            panel.sharey(first[response.label])
        if first[response.label] is panel or panel.get_subplotspec().is_first_col():
            panel.set_ylabel(axis_label(response.label, None, 18))
    return figure
