"""Figures of single-factor trials, standard curves and kinetics."""

import textwrap
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes

from extractml.errors import InputError
from extractml.figures.style import COLOURS, axis_label, new_figure, save_figure, styled
from extractml.tables.layout.header_names import Header

if TYPE_CHECKING:
    from extractml.lab.calibration.curve import Curve
    from extractml.lab.calibration.reading import Readings
    from extractml.lab.kinetics.curves import Fit
    from extractml.lab.kinetics.reading import Course
    from extractml.lab.single_factor.comparison import MeansComparison

_MOST_PANELS = 26
_DASHES = {"first-order": "--", "second-order": "-", "power-law": ":", "two-site": "-."}


def save_trials(comparisons: Sequence["MeansComparison"], path: Path) -> None:
    _check_panels(len(comparisons), path)
    responses = list(dict.fromkeys(found.trial.response for found in comparisons))
    comparisons = sorted(comparisons, key=lambda found: responses.index(found.trial.response))
    most = max(len(found.trial.levels) for found in comparisons)
    longest = max(
        len(line)
        for found in comparisons
        for label in _slanted(found.trial.levels) or [""]
        for line in label.split("\n")
    )
    with styled():
        columns = 3 if most <= 8 else 2 if most <= 16 else 1
        figure, panels = new_figure(len(comparisons), columns, height=2 + 0.04 * longest)
        if most > 16:
            figure.set_figwidth(max(figure.get_figwidth(), most / 6))
        for index, (axes, found) in enumerate(zip(panels, comparisons, strict=True)):
            _draw_trial(axes, found)
            _title(axes, index, len(panels), ", ".join(found.trial.by.values()))
        save_figure(figure, path)


def _slanted(levels: list[str]) -> list[str]:
    """The labels of levels that do not fit side by side; else none."""
    if max(map(len, levels)) * len(levels) <= 32:
        return []
    if len(levels) > 6:
        return [level if len(level) <= 40 else f"{level[:39]}…" for level in levels]
    # Names may break after an underscore too.
    return [
        textwrap.fill(level.replace("_", "_ "), 22, max_lines=2, placeholder="…").replace("_ ", "_") for level in levels
    ]


def _draw_trial(axes: Axes, found: "MeansComparison") -> None:
    trial, mean, sd = found.trial, found.trial.groups.mean, np.nan_to_num(found.trial.groups.sd)
    x = trial.positions
    if x is None or np.diff(x).min(initial=np.inf) < np.ptp(x) / (3 * len(x)):  # such as 1, 10 and 100
        x = np.arange(len(mean), dtype=float)
    if trial.positions is None:
        axes.bar(x, mean, 0.65, color=COLOURS[5])
    else:
        axes.plot(x, mean, "o-")
    axes.errorbar(x, mean, sd, fmt="none", ecolor="black", elinewidth=0.6, capsize=2, capthick=0.6)
    upright = max(map(len, found.letters)) * len(x) <= 40
    for position, top, letters in zip(x, mean + sd, found.letters, strict=True):
        mark = axes.annotate(letters, (position, top), (0, 2), textcoords="offset points", ha="center", va="bottom")
        mark.set(rotation=0 if upright else 90, in_layout=not upright)
    axes.margins(x=0.08 if len(x) < 16 else 0.01, y=0.14)
    if labels := _slanted(trial.levels):
        axes.set_xticks(x, labels, rotation=55, ha="right", va="center", rotation_mode="anchor")
    else:
        axes.set_xticks(x, trial.levels)
    axes.set(xlabel=_label(trial.factor), ylabel=_label(trial.response, trial.unit))


def save_calibration(curve: "Curve", readings: "Readings", equation: str, path: Path) -> None:
    with styled():
        figure, (line, residuals) = new_figure(2, height=2.5)
        x = np.linspace(curve.x.min(), curve.x.max(), 100)
        margin = curve.t * np.sqrt(curve.line_variance(x))
        line.fill_between(x, curve.signal(x) - margin, curve.signal(x) + margin, alpha=0.2, linewidth=0)
        line.plot(x, curve.signal(x), color=COLOURS[0])
        line.plot(curve.x, curve.y, "o", color="black", markersize=3)
        left, side = (0.04, "left") if curve.slope > 0 else (0.96, "right")
        line.text(left, 0.96, f"{equation}\nR² = {curve.r2:.4f}", transform=line.transAxes, ha=side, va="top")
        line.set_ylabel(_label(readings.signal))
        residuals.axhline(0, color=COLOURS[0])
        residuals.plot(curve.x, curve.y - curve.signal(curve.x), "o", color="black", markersize=3)
        residuals.set_ylabel("Residual")
        for index, axes in enumerate((line, residuals)):
            axes.set_xlabel(_label(readings.concentration, readings.unit))
            _title(axes, index, 2, "")
        save_figure(figure, path)


def save_kinetics(courses: Sequence[tuple["Course", list["Fit"]]], path: Path) -> None:
    """A panel per time course. The best curve is bold."""
    _check_panels(len(courses), path)
    with styled():
        figure, panels = new_figure(len(courses), height=2.3)
        first_of: dict[str, Axes] = {}
        for index, (axes, (course, fits)) in enumerate(zip(panels, courses, strict=True)):
            time = np.linspace(0, 1, 200) ** 2 * course.time.max()
            for fit in fits:
                colour = COLOURS[list(_DASHES).index(fit.name)]
                best = fit is fits[0]
                label = f"{fit.name} (best)" if best and len(fits) > 1 else fit.name
                axes.plot(
                    time, fit.predict(time), _DASHES[fit.name], color=colour, lw=1.5 if best else 0.7, label=label
                )
            axes.plot(course.time, course.y, "o", color="black", markersize=2.8)
            if fits:
                axes.legend(loc="lower right", fontsize=6)
            if first_of.setdefault(course.response, axes) is not axes:
                axes.sharey(first_of[course.response])
            axes.set(xlabel=_label(course.time_name, course.time_unit), ylabel=_label(course.response, course.unit))
            _title(axes, index, len(panels), ", ".join(f"{name}: {value}" for name, value in course.condition.items()))
        save_figure(figure, path)


def _label(header: str, unit: str | None = None) -> str:
    """`time_min` becomes `time (min)`."""
    parts = Header(header)
    joined = parts.unit and header.startswith(f"{parts.stem}_")
    return axis_label(parts.stem, parts.unit) if joined else axis_label(header, unit)


def _title(axes: Axes, index: int, count: int, text: str) -> None:
    # Capitals, as small letters mark the groups. A given height spares matplotlib from measuring the axes for it.
    axes.set_title(textwrap.fill(f"({chr(ord('A') + index)}) {text}" if count > 1 else text, 36), y=1)


def _check_panels(count: int, path: Path) -> None:
    if count > _MOST_PANELS:
        raise InputError(
            f"{path}: {count} panels are too many for a figure ({_MOST_PANELS}). Choose fewer with --response."
        )
