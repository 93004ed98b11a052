"""Curves of yield against time."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from extractml.api.result import Result
from extractml.errors import InputError, argument_named, listing, nearest
from extractml.findings import Finding
from extractml.lab.columns import as_names
from extractml.lab.kinetics.curves import MODELS, KineticFit
from extractml.lab.kinetics.ranking import obstacle, ranked_fits
from extractml.lab.kinetics.reading import TimeCourse, read_courses
from extractml.lab.kinetics.results import curves_table, findings_of, parameters_table
from extractml.outputs import guarding
from extractml.tables.sheet import TableSource, read_sheet

_SYNONYMS = {"peleg": "second-order"}


@dataclass(frozen=True, kw_only=True)
class Kinetics(Result):
    """Fitted time courses. `table` has a row per curve, best first.

    Attributes:
        parameters: Each curve's parameters, with their 95% limits.
        courses: Each time course with its ranked curves, from which the tables are made.
    """

    parameters: pd.DataFrame
    courses: tuple[tuple[TimeCourse, list[KineticFit]], ...]

    def save_figure(self, path: str | Path, force: bool = False) -> tuple[Finding, ...]:
        """Draws the measurements with their curves, as PNG, SVG or PDF by the ending of `path`.

        Args:
            path: The file to write. An earlier, unedited figure of this function is replaced.
            force: Replace any other file too.

        Returns:
            A finding if a label has letters that no installed font can draw.
        """
        from extractml.figures.lab import save_kinetics

        with guarding("kinetics", [path], force):
            return save_kinetics(self.courses, Path(path))


def kinetics(
    table: TableSource,
    *,
    time: str | None = None,
    response: str | Sequence[str] = (),
    by: str | Sequence[str] = (),
    models: str | Sequence[str] = (),
    sheet: str | None = None,
) -> Kinetics:
    """Fits curves of yield against time for each condition, and ranks them by AICc.

    Args:
        table: A file or a DataFrame, with times and yields.
        time: The column of times. Guessed if not given.
        response: The columns of yields. Default: all.
        by: The columns of conditions, each with its own curves. Guessed if not given.
        models: Any of `first-order`, `second-order` (or `peleg`), `power-law` and `two-site`. Default: all.
        sheet: The sheet of a workbook.

    Returns:
        The ranked curves with their plateaus and equations, their parameters, and findings.

    Raises:
        InputError: If an argument or the table is faulty, or no curve can be fitted.
    """
    names = _model_names(models)
    responses = as_names(response)
    conditions = as_names(by)
    source = read_sheet(table, [*as_names(time or None), *responses, *conditions], sheet)
    courses = read_courses(source, time, responses, conditions)
    fitted = tuple((course, ranked_fits(course, names)) for course in courses)
    if not any(fits for _, fits in fitted):
        problem = obstacle(courses[0]) or f"There are too few times to fit the {listing(names)} curve."
        raise InputError(
            f"{source.name}: {courses[0].name}: {problem} If the columns are misread, "
            f"give {argument_named('time')}, {argument_named('response')} or {argument_named('by')}."
        )

    findings: list[Finding] = []
    for course, fits in fitted:
        findings += findings_of(course, fits, names)
    parameters = parameters_table(fitted)
    return Kinetics(
        title="Kinetic curves",
        table=curves_table(fitted),
        details={"Parameters": parameters},
        notes=_notes(courses),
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


def _notes(courses: list[TimeCourse]) -> tuple[str, ...]:
    responses = dict.fromkeys(course.response for course in courses)
    fitted = f"Fitted {listing(responses)} against {courses[0].time_name}"
    if courses[0].condition:
        fitted += f", for each {listing(courses[0].condition)}"
    return f"{fitted}.", "The lowest AICc ranks first. Limits are 95%; t95 is the time to 95% of the plateau."
