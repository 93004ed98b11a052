"""A polynomial's stored tables, laid out for reading. The terminal and the report both show these."""

from collections.abc import Iterator

import pandas as pd

from extractml.storage.run import Run
from extractml.text import significant

STATISTICS = {
    "r2": "R²",
    "adjusted_r2": "Adjusted R²",
    "predicted_r2": "Predicted R² (from PRESS)",
    "press": "PRESS",
    "sd": "Residual SD",
    "mean": "Mean",
    "cv_pct": "CV %",
    "adequate_precision": "Adequate precision",
    "aicc": "AICc",
    "outlier_limit": "Outlier limit",
    "shapiro_w": "Shapiro-Wilk W",
    "shapiro_p": "Shapiro-Wilk p",
    "box_cox_lambda": "Box-Cox λ",
    "box_cox_low": "Box-Cox λ, 95% low",
    "box_cox_high": "Box-Cox λ, 95% high",
}


def surface_sections(run: Run, response: str, label: str) -> dict[str, pd.DataFrame]:
    """By title; those that the model does not have are left out."""

    def rows(name: str) -> pd.DataFrame:
        return run.rows_of(name, response, label)

    statistics = rows("statistics").iloc[0]
    values = statistics[list(STATISTICS)].to_numpy(float)
    coefficients = ["term", "coded", "se", "low", "high", "p", "vif", "actual"]
    if run.config.models[label].family != "rsm":
        coefficients += ["actual_se", "actual_p"]
    sections = {
        "Coding": rows("coding").filter(["factor", "coded_as", "low", "high"]),
        "Fit summary": rows("fit_summary"),
        "Steps": rows("steps"),
        "ANOVA": rows("anova"),
        "Statistics": pd.DataFrame({"statistic": STATISTICS.values(), "value": values}).dropna(),
        "Coefficients": rows("coefficients")[coefficients],
        "Equations": rows("equations"),
        "Diagnostics": rows("diagnostics").filter(
            ["row", "observed", "predicted", "residual", "leverage", "studentized", "cooks_distance", "dffits"]
        ),
    }
    if len(point := rows("stationary_point")):
        first = point.iloc[0]
        predicted = "" if pd.isna(first["predicted"]) else f"; predicted {significant(first['predicted'])}"
        where = "" if first["inside"] or not predicted else "; outside the runs"
        sections[f"Stationary point ({first['kind']}{predicted}{where})"] = point[["factor", "coded", "actual"]]
        sections["Eigenvalues and their axes"] = _by_factor(rows("eigenvalues"), ["axis", "eigenvalue"], "loading")
    if len(path := rows("steepest_path")):
        goal = run.config.optimize.goals.get(response)
        direction = (
            "descent" if ((goal and goal.goal) or run.config.responses[response].goal) == "minimize" else "ascent"
        )
        steps = path[path["direction"] == direction]
        sections[f"Path of steepest {direction}"] = _by_factor(steps, ["distance", "predicted"], "actual")
    return {title: table for title, table in sections.items() if len(table)}


def screening_sections(run: Run, response: str) -> dict[str, pd.DataFrame]:
    sections = {"Ranked effects": run.rows_of("effects", response), "Level means": run.rows_of("level_means", response)}
    return {title: table.dropna(axis=1, how="all") for title, table in sections.items() if len(table)}


def surface_notes(run: Run, response: str, label: str) -> Iterator[str]:
    dataset, scale = run.dataset, run.rows_of("statistics", response, label)["scale"].iloc[0]
    many_levels = any(len(factor.levels) > 2 for factor in dataset.factors)
    yield f"Sums of squares are Type {'II' if many_levels else 'III'}; coded = (actual − centre) / half-range."
    if any(factor.categorical for factor in dataset.factors):
        yield "factor[level] is 1 at that level and 0 elsewhere. Stationary points are for the average level."
    if dataset.declared_groups:
        yield "Rows of one group are not independent, so the fit and its tests use each group's mean."
    if scale != response:
        yield f"The ANOVA, coefficients and residuals of {response} are those of {scale}."


def _by_factor(table: pd.DataFrame, keys: list[str], value: str) -> pd.DataFrame:
    """A column for each factor, from rows that go through the factors again and again."""
    factors = table["factor"].unique()
    wide = pd.DataFrame(table[value].to_numpy().reshape(-1, len(factors)), columns=factors)
    return pd.concat([table[keys].iloc[:: len(factors)].reset_index(drop=True), wide], axis=1)
