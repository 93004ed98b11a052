"""The tables and findings of fitted time courses."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from extractml.errors import listing
from extractml.findings import Finding
from extractml.lab.kinetics.curves import MODELS, KineticFit
from extractml.lab.kinetics.ranking import akaike_weights, obstacle
from extractml.lab.kinetics.reading import TimeCourse
from extractml.text import significant, unused_name, with_shared_decimals

_ALL_BUT_COMPLETE = 0.95  # of the plateau
_CLOSE_AICC = 2  # Burnham and Anderson's limit for curves with much the same support
_VISIBLE_FALL = 0.05  # of the rise: precise readings make even a harmless dip exceed their scatter


def curves_table(courses: Sequence[tuple[TimeCourse, list[KineticFit]]]) -> pd.DataFrame:
    """A row per course and curve, best first."""
    rows = []
    for course, fits in courses:
        weights = akaike_weights(fits)
        for index, fit in enumerate(fits):
            plateau, plateau_low, plateau_high = fit.plateau()
            cells = {
                "model": fit.name,
                "rank": index + 1,
                "n": fit.n,
                "aicc": fit.aicc,
                "weight": weights[index],
                "r2": _r2(course, fit),
                "rmse": np.sqrt(_mean_square(course, fit)),
                "plateau": plateau,
                "plateau_low": plateau_low,
                "plateau_high": plateau_high,
                "t95": fit.time_to(_ALL_BUT_COMPLETE),
                "equation": _equation(fit),
            }
            rows.append(_with_course(course, cells))
    return pd.DataFrame(rows)


def parameters_table(courses: Sequence[tuple[TimeCourse, list[KineticFit]]]) -> pd.DataFrame:
    """A row per course, curve and parameter, with its 95% limits."""
    rows = []
    for course, fits in courses:
        for fit in fits:
            for name, (estimate, low, high) in fit.parameters.items():
                cells = {"model": fit.name, "parameter": name, "estimate": estimate, "low": low, "high": high}
                rows.append(_with_course(course, cells))
    return pd.DataFrame(rows)


def manuscript_table(courses: Sequence[tuple[TimeCourse, list[KineticFit]]]) -> pd.DataFrame:
    """A row per course and curve, as a paper prints it."""
    rows = []
    for course, fits in courses:
        for fit in fits:
            plateau, low, high = with_shared_decimals(fit.plateau())
            cells = {
                "Model": fit.name,
                "Equation": _equation(fit),
                "Plateau (95% CI)": f"{plateau} ({low} to {high})" if plateau else "",
                "R²": f"{_r2(course, fit):.4f}",
                "RMSE": significant(np.sqrt(_mean_square(course, fit)), 3),
                "AICc": "" if np.isnan(fit.aicc) else f"{fit.aicc:.1f}",
            }
            rows.append(_with_course(course, cells))
    return pd.DataFrame(rows)


def methods(courses: Sequence[tuple[TimeCourse, list[KineticFit]]], cumulative: bool | None) -> str:
    """What was done, for a paper."""
    fits = [fit for _, of_course in courses for fit in of_course]
    names = [name for name in MODELS if any(fit.name == name for fit in fits)]
    target = "the successive fractions of the cumulative yields" if cumulative else "the yields"
    text = f"Kinetic curves ({', '.join(names)}) were fitted to {target} by nonlinear least squares"
    if len(names) > 1 and not all(np.isnan(fit.aicc) for fit in fits):
        text += " and ranked by the corrected Akaike information criterion (AICc)"
    text += ". Confidence intervals (95%) are Wald intervals on the logarithmic scale"
    if cumulative:
        text += ", allowing for unequal errors of the fractions"
    elif any(fit.other_reading for fit in fits):
        text += ", widened where errors may have accumulated from one time to the next"
    return f"{text}."


def _with_course(course: TimeCourse, cells: dict[str, Any]) -> dict[str, Any]:
    """The cells, after those that say which course they belong to. The user's columns are kept apart from ours."""
    ours = {"response", *cells}
    condition = {unused_name(header, ours): value for header, value in course.condition.items()}
    return {"response": course.response, **condition, **cells}


def _r2(course: TimeCourse, fit: KineticFit) -> float:
    _, y = course.later
    if not np.ptp(y):
        return np.nan
    return 1 - _mean_square(course, fit) / y.var()


def _mean_square(course: TimeCourse, fit: KineticFit) -> float:
    """That of the yields about the curve, also where their fractions were fitted."""
    time, y = course.later
    return float(((y - fit.predict(time)) ** 2).mean())


def _equation(fit: KineticFit) -> str:
    values = {name: limits[0] for name, limits in fit.parameters.items()}
    values["rise"] = values.get("plateau", 0) - fit.start
    values["slow"] = 1 - values.get("f", 0)
    curve = MODELS[fit.name].equation.format_map({name: significant(value) for name, value in values.items()})
    if fit.start:
        return f"y = {significant(fit.start)} + {curve}"
    return f"y = {curve}"


def findings_of(course: TimeCourse, fits: list[KineticFit], models: Sequence[str]) -> list[Finding]:
    """What to beware of in one course, given its ranked fits and the curves that were asked for."""
    problem = obstacle(course)
    if problem:
        return [Finding("not-fitted", problem, course.name)]
    fitted = [fit.name for fit in fits]
    skipped = [name for name in models if name not in fitted]
    unranked = [fit.name for fit in fits if np.isnan(fit.aicc)]
    findings = []
    if skipped:
        message = f"There are too few times to fit the {listing(skipped)} curve."
        findings.append(Finding("too-few-points", message, course.name))
    elif unranked:
        message = f"There are too few points to rank by AICc: {listing(unranked)}."
        findings.append(Finding("too-few-points", message, course.name))
    if fits:
        findings += _about_best(course, fits[0], fits[1:])
    return findings


def _about_best(course: TimeCourse, best: KineticFit, others: list[KineticFit]) -> list[Finding]:
    """The doubts about a course's best curve."""
    findings = []
    rivals = [fit.name for fit in others if fit.aicc - best.aicc < _CLOSE_AICC]
    if rivals:
        message = f"The data hardly tell {best.name} from {listing(rivals)} (AICc within {_CLOSE_AICC})."
        findings.append(Finding("close-models", message, course.name))

    undetermined = [name for name, (_, low, _) in best.parameters.items() if np.isnan(low)]
    if undetermined:
        message = f"The data do not pin down {listing(undetermined)} of the {best.name} curve."
        findings.append(Finding("undetermined-parameters", message, course.name))

    reached = best.time_to(_ALL_BUT_COMPLETE)
    if np.isnan(reached):
        message = f"The best curve, {best.name}, shows no plateau. Sample for longer to find one."
        findings.append(Finding("no-plateau", message, course.name))
    elif reached > best.duration:
        message = (
            f"By the {best.name} curve, 95% of the plateau takes until {reached:.4g}, past the last sample at "
            f"{best.duration:g}. Both are extrapolations."
        )
        findings.append(Finding("plateau-not-reached", message, course.name))

    times, means = course.later_means
    scatter = 2 * np.sqrt(_mean_square(course, best))
    if means.max() - means[-1] > max(_VISIBLE_FALL * best.span, scatter):
        message = (
            f"The yield peaks at time {times[means.argmax()]:g} and then falls, which none of these curves can follow. "
            "The compound may be degrading."
        )
        findings.append(Finding("yield-falls", message, course.name))
    return findings
