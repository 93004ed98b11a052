"""Extraction kinetics, as a paper prints them."""

import math
from collections.abc import Sequence

import pandas as pd

from extractml.lab.kinetics.curves import KineticFit
from extractml.lab.kinetics.reading import TimeCourse
from extractml.lab.wording import in_sentence, label_of, quantity, unit_of
from extractml.reporting.included.drawing import MOST_PANELS, LabPlot
from extractml.reporting.included.step import IncludedStep
from extractml.typeset.blocks import Column, Figure, Paragraph, Table
from extractml.typeset.numbers import fixed, number
from extractml.typeset.spans import R2, Rich, Text, italic, joined, listed, rich, see, sub, sup

_PLATEAU = italic("C") + sub("e")
_T = italic("t")
_K = italic("k")
_SYMBOLS = {
    "plateau": _PLATEAU,
    "k": _K,
    "B": italic("B"),
    "n": italic("n"),
    "f": italic("f"),
    "k_fast": _K + sub("1"),
    "k_slow": _K + sub("2"),
}
_FORMS = {
    "first-order": rich(_PLATEAU, "[1 − exp(−", _K, _T, ")]"),
    "second-order": rich(_PLATEAU, sup("2"), _K, _T, "/(1 + ", _PLATEAU, _K, _T, ")"),
    "power-law": rich(italic("B"), _T, sup("n", italic=True)),
    "two-site": rich(
        rich(_PLATEAU, "[1 − ", _SYMBOLS["f"], " exp(−", _SYMBOLS["k_fast"], _T, ")"),
        rich(" − (1 − ", _SYMBOLS["f"], ") exp(−", _SYMBOLS["k_slow"], _T, ")]"),
    ),
}


def kinetics_step(
    courses: Sequence[tuple[TimeCourse, list[KineticFit]]], curves: pd.DataFrame, fitting: str, key: str, plot: LabPlot
) -> IncludedStep:
    """Writes up fitted time courses. `curves` has a row for each course and fit, in their order.

    `fitting` says how they were fitted.
    """
    pairs = [(course, fit) for course, fits in courses for fit in fits]
    tried = {fit.name for _, fit in pairs}
    forms = listed(rich(f"{name} (", italic("C"), " = ", form, ")") for name, form in _FORMS.items() if name in tried)
    equations = "For the yield " + italic("C") + " at time " + _T + ", the forms were " + forms + "."
    methods = fitting + " " + equations
    if any(course.start for course, _ in courses):
        methods += " A yield measured at time 0 was taken as the curve’s starting value."

    begins = [fit is fits[0] for _, fits in courses for fit in fits]
    columns = [
        Column("Model", [fit.name.capitalize() for _, fit in pairs], "left"),
        Column("Parameters", [_parameters(fit) for _, fit in pairs], "left"),
        Column(R2, [fixed(r2, 4) for r2 in curves["r2"]]),
        Column("RMSE", [number(rmse, 3) for rmse in curves["rmse"]]),
        Column("AICc", [fixed(aicc, 1) or "–" for aicc in curves["aicc"]]),
    ]
    if len(courses) > 1:
        names = [_name(course, courses) if first else "" for (course, _), first in zip(pairs, begins, strict=True)]
        columns.insert(0, Column("Condition", names, "left"))
    responses = listed(dict.fromkeys(in_sentence(course.response) for course, _ in courses))
    rules = [at for at, first in enumerate(begins) if at and first]
    caption = "Kinetic models of " + responses + ", the best first."
    table = Table(key, caption, columns, _notes(courses[0][0], len(responses.parts) == 1), rules=rules, priority=4)
    figure = Figure(f"{key}-figure", key, "Time course of " + responses + ", with the fitted models.", plot, priority=4)
    figures = [figure] if len(courses) <= MOST_PANELS else []
    return IncludedStep("Extraction kinetics", methods, (_text(courses, key), table, *figures), follows_optimum=True)


def _parameters(fit: KineticFit) -> Rich:
    values = fit.parameters
    return joined(
        "; ", (symbol + " = " + number(values[name][0]) for name, symbol in _SYMBOLS.items() if name in values)
    )


def _name(course: TimeCourse, courses: Sequence[tuple[TimeCourse, list[KineticFit]]]) -> Rich:
    """Tells a course from the others: by its condition, and by its response if there are several."""
    parts: list[Text] = [quantity(value, header) for header, value in course.condition.items()]
    if len({other.response for other, _ in courses}) > 1:
        parts.insert(0, label_of(course.response))
    return joined(", ", parts)


def _notes(course: TimeCourse, has_one_response: bool) -> list[Text]:
    notes: list[Text] = [_PLATEAU + ", yield at equilibrium; " + _K + ", rate constant."]
    units = []
    if has_one_response and unit_of(course.response, course.unit):
        units.append("yields are in " + unit_of(course.response, course.unit))
    if unit_of(course.time_name, course.time_unit):
        units.append("time is in " + unit_of(course.time_name, course.time_unit))
    if units:
        notes.append("In the parameters, " + listed(units) + ".")
    return [*notes, "RMSE, root mean square error; AICc, corrected Akaike information criterion."]


def _text(courses: Sequence[tuple[TimeCourse, list[KineticFit]]], key: str) -> Paragraph:
    winners: dict[str, list[Text]] = {}
    for course, fits in courses:
        if len(fits) > 1 and not math.isnan(fits[1].aicc):
            winners.setdefault(fits[0].name, []).append(_name(course, courses))
    opening = "The fitted curves" + see(f"{key}-figure") + " are summarized by their parameters" + see(key) + "."
    if not winners:
        return Paragraph(opening)
    if len(winners) == 1 and sum(map(len, winners.values())) == len(courses):
        where = " under every condition" if len(courses) > 1 else ""
        best = f"The {next(iter(winners))} model had the lowest AICc{where}"
        return Paragraph(best + see(key) + ", and so described the time course best" + see(f"{key}-figure") + ".")
    wins = joined("; ", (f"the {name} model for " + listed(where) for name, where in winners.items()))
    return Paragraph(opening + " The lowest AICc was that of " + wins + ".")
