"""Curves of yield against time."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from extractml.api.result import Result
from extractml.errors import InputError, listing, nearest
from extractml.lab.kinetics.curves import MODELS, Fit
from extractml.lab.kinetics.reading import Course, findings_of, obstacle, ranked_fits, read_courses
from extractml.tables.column_roles import as_names
from extractml.tables.sheet import TableSource, read_sheet
from extractml.text import significant

_EQUATIONS = {
    "first-order": "{rise}*(1 - exp(-{k}*t))",
    "second-order": "t/({peleg_k1} + {peleg_k2}*t)",
    "power-law": "{B}*t^{n}",
    "two-site": "{rise}*(1 - {f}*exp(-{k_fast}*t) - {slow}*exp(-{k_slow}*t))",
}


@dataclass(frozen=True, kw_only=True)
class Kinetics(Result):
    """`table` has a row per curve, best first."""

    parameters: pd.DataFrame
    courses: tuple[tuple[Course, list[Fit]], ...]

    def save_figure(self, path: str | Path) -> None:
        """The measurements with their curves, as PNG, SVG or PDF."""
        from extractml.figures.lab import save_kinetics

        save_kinetics(self.courses, Path(path))


def kinetics(
    table: TableSource,
    *,
    time: str | None = None,
    response: str | Sequence[str] = (),
    by: str | Sequence[str] = (),
    models: str | Sequence[str] = (),
    sheet: str | None = None,
) -> Kinetics:
    """First-order, second-order (Peleg), power-law and two-site curves for each condition, ranked by AICc."""
    names = list(dict.fromkeys("second-order" if name == "peleg" else name for name in as_names(models) or MODELS))
    for name in (name for name in names if name not in MODELS):
        raise InputError(f"--model: there is no curve '{name}'. {nearest(name, MODELS)}")
    responses, conditions = as_names(response), as_names(by)
    source = read_sheet(table, [*as_names(time or ()), *responses, *conditions], sheet)
    courses = tuple(
        (course, ranked_fits(course, names)) for course in read_courses(source, time, responses, conditions)
    )
    first = courses[0][0]
    if not any(fits for _, fits in courses):
        problem = obstacle(first) or f"There are too few times to fit the {listing(names)} curve."
        raise InputError(
            f"{source.name}: {first.name}: {problem} If the columns are misread, give --time, --response or --by."
        )
    parameters = pd.DataFrame(
        _keyed(course, {"model": fit.name, "parameter": name, "estimate": estimate, "low": low, "high": high})
        for course, fits in courses
        for fit in fits
        for name, (estimate, low, high) in fit.parameters().items()
    )
    each = f", for each {listing(first.condition)}" if first.condition else ""
    return Kinetics(
        title="Kinetic curves",
        table=pd.DataFrame(_keyed(course, row) for course, fits in courses for row in _rows(course, fits)),
        details={"Parameters": parameters},
        notes=(
            f"Fitted {listing({course.response: 0 for course, _ in courses})} against {first.time_name}{each}.",
            "The lowest AICc ranks first. Limits are 95%; t95 is the time to 95% of the plateau.",
        ),
        findings=tuple(finding for course, fits in courses for finding in findings_of(course, fits, names)),
        parameters=parameters,
        courses=courses,
    )


def _keyed(course: Course, row: dict[str, Any]) -> dict[str, Any]:
    condition = {f"{name}_" if name in (*row, "response") else name: value for name, value in course.condition.items()}
    return {"response": course.response, **condition, **row}


def _rows(course: Course, fits: list[Fit]) -> list[dict[str, Any]]:
    y = course.y[course.time > 0]
    support = np.array([np.exp((fits[0].aicc - fit.aicc) / 2) for fit in fits])
    return [
        {
            "model": fit.name,
            "rank": rank + 1,
            "n": fit.n,
            "aicc": fit.aicc,
            "weight": support[rank] / (np.nansum(support) or 1),
        }
        | {"r2": 1 - fit.sse / (fit.n * y.var()) if np.ptp(y) else np.nan, "rmse": np.sqrt(fit.sse / fit.n)}
        | dict(zip(("plateau", "plateau_low", "plateau_high"), fit.plateau(), strict=True))
        | {"t95": fit.time_to(0.95), "equation": _equation(fit)}
        for rank, fit in enumerate(fits)
    ]


def _equation(fit: Fit) -> str:
    values = {name: limits[0] for name, limits in fit.parameters().items()}
    values |= {"rise": values.get("plateau", 0) - fit.start, "slow": 1 - values.get("f", 0)}
    curve = _EQUATIONS[fit.name].format_map({name: significant(value) for name, value in values.items()})
    return f"y = {significant(fit.start)} + {curve}" if fit.start else f"y = {curve}"
