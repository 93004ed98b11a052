"""Figures of single-factor trials, standard curves and kinetics."""

import textwrap
from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from extractml.arrays import Floats
from extractml.errors import InputError, argument_named
from extractml.figures.style import COLOURS, new_figure, shortened, styled
from extractml.tables.layout.header_names import Header
from extractml.text import with_unit
from extractml.typeset.labels import with_formulas

if TYPE_CHECKING:
    from extractml.lab.calibration.curve import Curve
    from extractml.lab.calibration.reading import Readings
    from extractml.lab.kinetics.curves import KineticFit
    from extractml.lab.kinetics.reading import TimeCourse
    from extractml.lab.single_factor.comparison import MeansComparison
    from extractml.lab.single_factor.reading import Trial

_MOST_PANELS = 26  # A to Z
# What fits across a panel.
_LEVELS_IN_A_THIRD = 8  # of the page's width
_LEVELS_IN_A_HALF = 16
_LEVELS_PER_INCH = 6
_LABEL_CHARACTERS = 32
_LETTER_CHARACTERS = 40
_MOST_WRAPPED_LABELS = 6  # more leave no room for a second line
_LONGEST_LABEL = 40
_DASHES = {"first-order": "--", "second-order": "-", "power-law": ":", "two-site": "-."}


def trials_figure(comparisons: Sequence["MeansComparison"]) -> Figure:
    """Draws a panel per trial, with those of one response together."""
    check_panels([comparison.trial.response for comparison in comparisons])
    responses = list(dict.fromkeys(comparison.trial.response for comparison in comparisons))
    comparisons = sorted(comparisons, key=lambda comparison: responses.index(comparison.trial.response))
    most_levels = max(len(comparison.trial.levels) for comparison in comparisons)
    longest_label = max(_longest_line(_slanted(comparison.trial.levels)) for comparison in comparisons)
    with styled():
        figure, panels = new_figure(len(comparisons), _panels_across(most_levels), height=2 + 0.04 * longest_label)
        if most_levels > _LEVELS_IN_A_HALF:
            figure.set_figwidth(max(figure.get_figwidth(), most_levels / _LEVELS_PER_INCH))
        for index, (axes, comparison) in enumerate(zip(panels, comparisons, strict=True)):
            _draw_trial(axes, comparison)
            title_panel(axes, index, len(panels), ", ".join(comparison.trial.by.values()))
        return figure


def _panels_across(levels: int) -> int:
    if levels <= _LEVELS_IN_A_THIRD:
        return 3
    if levels <= _LEVELS_IN_A_HALF:
        return 2
    return 1


def _longest_line(labels: list[str]) -> int:
    return max(len(line) for line in "\n".join(labels).split("\n"))


def _slanted(levels: list[str]) -> list[str]:
    """The labels to slant, if the levels do not fit side by side; else none."""
    if max(map(len, levels)) * len(levels) <= _LABEL_CHARACTERS:
        return []
    if len(levels) > _MOST_WRAPPED_LABELS:
        return [shortened(level, _LONGEST_LABEL) for level in levels]
    return [_wrapped(level) for level in levels]


def _wrapped(level: str) -> str:
    """A label on two lines at most. It may break after an underscore too."""
    return textwrap.fill(level.replace("_", "_ "), 22, max_lines=2, placeholder="…").replace("_ ", "_")


def _level_positions(trial: "Trial") -> Floats:
    """Where the levels stand: to scale, unless they are names or would crowd, as 1, 10 and 100 do."""
    x = trial.positions
    if x is None or np.diff(x).min(initial=np.inf) < np.ptp(x) / (3 * len(x)):
        return np.arange(len(trial.levels), dtype=float)
    return x


def _draw_trial(axes: Axes, comparison: "MeansComparison") -> None:
    """Draws the means, as bars for names and as a line for numbers, with their SDs and letters."""
    trial = comparison.trial
    mean = trial.groups.mean
    sd = np.nan_to_num(trial.groups.sd)
    x = _level_positions(trial)
    if trial.positions is None:
        axes.bar(x, mean, 0.65, color=COLOURS[5])
    else:
        axes.plot(x, mean, "o-")
    axes.errorbar(x, mean, sd, fmt="none", ecolor="black", elinewidth=0.6, capsize=2, capthick=0.6)
    upright = max(map(len, comparison.letters)) * len(x) <= _LETTER_CHARACTERS
    for position, top, letters in zip(x, mean + sd, comparison.letters, strict=True):
        mark = axes.annotate(letters, (position, top), (0, 2), textcoords="offset points", ha="center", va="bottom")
        mark.set(rotation=0 if upright else 90, in_layout=not upright)
    axes.margins(x=0.08 if len(x) < _LEVELS_IN_A_HALF else 0.01, y=0.14)
    slanted = _slanted(trial.levels)
    if slanted:
        axes.set_xticks(x, slanted, rotation=55, ha="right", va="center", rotation_mode="anchor")
    else:
        axes.set_xticks(x, trial.levels)
    axes.set(xlabel=header_label(trial.factor), ylabel=header_label(trial.response, trial.unit))


def calibration_figure(curve: "Curve", readings: "Readings", equation: str) -> Figure:
    """Draws the standard curve beside its residuals."""
    with styled():
        figure, (line, residuals) = new_figure(2, height=2.5)
        _draw_curve(line, curve, equation)
        line.set_ylabel(header_label(readings.signal))
        residuals.axhline(0, color=COLOURS[0])
        residuals.plot(curve.x, curve.y - curve.signal(curve.x), "o", color="black", markersize=3)
        residuals.set_ylabel("Residual")
        for index, axes in enumerate((line, residuals)):
            axes.set_xlabel(header_label(readings.concentration, readings.unit))
            title_panel(axes, index, 2, "")
        return figure


def _draw_curve(axes: Axes, curve: "Curve", equation: str) -> None:
    """Draws the standards and their line, with its 95% band, and its equation in the free corner."""
    x = np.linspace(curve.x.min(), curve.x.max(), 100)
    signal = curve.signal(x)
    margin = curve.t * np.sqrt(curve.line_variance(x))
    axes.fill_between(x, signal - margin, signal + margin, alpha=0.2, linewidth=0)
    axes.plot(x, signal, color=COLOURS[0])
    axes.plot(curve.x, curve.y, "o", color="black", markersize=3)
    text = f"{equation}\nR² = {curve.r2:.4f}"
    if curve.slope > 0:
        axes.text(0.04, 0.96, text, transform=axes.transAxes, ha="left", va="top")
    else:
        axes.text(0.96, 0.96, text, transform=axes.transAxes, ha="right", va="top")


def kinetics_figure(courses: Sequence[tuple["TimeCourse", list["KineticFit"]]]) -> Figure:
    """Draws a panel per time course. Those of one response share their scale."""
    check_panels([course.response for course, _ in courses])
    with styled():
        figure, panels = new_figure(len(courses), height=2.3)
        first_panel: dict[str, Axes] = {}
        for index, (axes, (course, fits)) in enumerate(zip(panels, courses, strict=True)):
            _draw_course(axes, course, fits)
            if course.response in first_panel:
                axes.sharey(first_panel[course.response])
            else:
                first_panel[course.response] = axes
            title_panel(
                axes, index, len(panels), ", ".join(f"{name}: {value}" for name, value in course.condition.items())
            )
        return figure


def _draw_course(axes: Axes, course: "TimeCourse", fits: list["KineticFit"]) -> None:
    """Draws the measurements and their curves, the best in bold."""
    time = np.linspace(0, 1, 200) ** 2 * course.time.max()  # densest early on, where the curves bend
    for fit in fits:
        colour = COLOURS[list(_DASHES).index(fit.name)]
        best = fit is fits[0]
        label = fit.name
        if best and len(fits) > 1:
            label += " (best)"
        axes.plot(time, fit.predict(time), _DASHES[fit.name], color=colour, lw=1.5 if best else 0.7, label=label)
    axes.plot(course.time, course.y, "o", color="black", markersize=2.8)
    if fits:
        axes.legend(loc="lower right", fontsize=6)
    axes.set(xlabel=header_label(course.time_name, course.time_unit), ylabel=header_label(course.response, course.unit))


def header_label(header: str, unit: str | None = None) -> str:
    """An axis label in lines that fit a panel, in which `time_min` becomes `time (min)`."""
    parts = Header(header)
    if parts.unit and header.startswith(f"{parts.stem}_"):
        header = parts.stem
        unit = parts.unit
    return textwrap.fill(with_formulas(with_unit(header, unit)), _LABEL_CHARACTERS)


def title_panel(axes: Axes, index: int, count: int, text: str) -> None:
    """Titles a panel. One of several gets a capital, as small letters mark the groups."""
    if count > 1:
        text = f"({chr(ord('A') + index)}) {text}"
    axes.set_title(textwrap.fill(text, 36), y=1)  # a given height spares matplotlib from measuring the axes


def check_panels(responses: Sequence[str]) -> None:
    """Refuses more panels than there are letters. `responses` names that of each panel."""
    if len(responses) <= _MOST_PANELS:
        return
    advice = "Split the table, and draw each part."
    if max(Counter(responses).values()) <= _MOST_PANELS:
        advice = f"Choose fewer with {argument_named('response')}."
    raise InputError(f"{len(responses)} panels are too many for a figure ({_MOST_PANELS}). {advice}")
