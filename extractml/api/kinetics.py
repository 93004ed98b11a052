"""Curves of yield against time."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import pandas as pd

from extractml.api.lab_result import LabResult
from extractml.errors import InputError, argument_named, listing, nearest
from extractml.lab.columns import as_names
from extractml.lab.kinetics.carried_errors import error_notes
from extractml.lab.kinetics.curves import MODELS, KineticFit
from extractml.lab.kinetics.ranking import obstacle, ranked_fits
from extractml.lab.kinetics.reading import TIME, TimeCourse
from extractml.lab.kinetics.results import curves_table, findings_of, manuscript_table, methods, parameters_table
from extractml.lab.series import read_series
from extractml.tables.sheet import TableSource

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_SYNONYMS = {"peleg": "second-order"}


@dataclass(frozen=True, kw_only=True)
class Kinetics(LabResult):
    """Fitted time courses. `table` has a row per curve, best first.

    Attributes:
        parameters: Each curve's parameters, with their 95% limits.
        courses: Each time course with its ranked curves, from which the tables are made.
    """

    command = "kinetics"

    parameters: pd.DataFrame
    courses: tuple[tuple[TimeCourse, list[KineticFit]], ...]

    def figure(self) -> "Figure":
        """Draws the measurements with their curves."""
        from extractml.figures.lab import kinetics_figure

        return kinetics_figure(self.courses)


def kinetics(
    table: TableSource,
    *,
    time: str | None = None,
    response: str | Sequence[str] = (),
    by: str | Sequence[str] = (),
    models: str | Sequence[str] = (),
    cumulative: bool | None = None,
    sheet: str | None = None,
    cells: str | None = None,
) -> Kinetics:
    """Fits curves of yield against time for each condition, and ranks them by AICc.

    Args:
        table: A file or a DataFrame, with times and yields.
        time: The column of times. Guessed if not given.
        response: The columns of yields. Default: all.
        by: The columns of conditions, each with its own curves. Guessed if not given.
        models: Any of `first-order`, `second-order` (or `peleg`), `power-law` and `two-site`. Default: all.
        cumulative: Whether each yield is a running total of fractions. By default the limits allow for that
            wherever the table leaves it open.
        sheet: The sheet of a workbook.
        cells: The cells of one table, such as `A1:F18`, where the sheet holds several.

    Returns:
        The ranked curves with their plateaus and equations, their parameters, and findings.

    Raises:
        InputError: If an argument or the table is faulty, or no curve can be fitted.
    """
    names = _model_names(models)
    read = read_series(table, TIME, time, as_names(response), as_names(by), sheet=sheet, cells=cells)
    courses = [TimeCourse.of(series) for series in read.series]
    fitted = tuple(zip(courses, ranked_fits(courses, names, cumulative), strict=True))
    if not any(fits for _, fits in fitted):
        problem = obstacle(courses[0]) or f"There are too few times to fit the {listing(names)} curve."
        raise InputError(
            f"{read.source}: {courses[0].name}: {problem} If the columns are misread, "
            f"give {argument_named('time')}, {argument_named('response')} or {argument_named('by')}."
        )

    findings = list(read.findings)
    for course, fits in fitted:
        findings += findings_of(course, fits, names)
    parameters = parameters_table(fitted)
    return Kinetics(
        title="Kinetic curves",
        table=curves_table(fitted),
        details={"Parameters": parameters},
        notes=(
            read.fitted,
            "The lowest AICc ranks first. Limits are 95%; t95 is the time to 95% of the plateau.",
            *read.notes,
            *error_notes(fitted, cumulative),
        ),
        manuscript=manuscript_table(fitted),
        methods=methods(fitted, cumulative),
        findings=tuple(findings),
        parameters=parameters,
        courses=fitted,
    )


def _model_names(models: str | Sequence[str]) -> list[str]:
    """The curves that were asked for, each once and by its own name."""
    names = [_SYNONYMS.get(name, name) for name in as_names(models) or MODELS]
    for name in names:
        if name not in MODELS:
            raise InputError(f"there is no curve '{name}'. {nearest(name, MODELS)}", argument="models")
    return list(dict.fromkeys(names))
