"""A polynomial's stored tables, laid out for reading. The terminal and the report both show these."""

from collections.abc import Iterator
from dataclasses import dataclass

import pandas as pd

from extractml.config.models.families import family_of
from extractml.errors import listing
from extractml.results.screening_answer import better_direction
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
_FOR_FIGURES = ["abs_t", "t_limit", "half_normal"]
_DIAGNOSTICS = ["row", "observed", "predicted", "residual", "leverage", "studentized", "cooks_distance", "dffits"]


@dataclass(frozen=True)
class TitledTable:
    """A table with the words that readers see above it. Code finds it by its key, and never by these."""

    heading: str  # short enough to name a sheet
    rows: pd.DataFrame
    remark: str = ""

    @property
    def title(self) -> str:
        if self.remark:
            return f"{self.heading} ({self.remark})"
        return self.heading


def surface_tables(run: Run, response: str, label: str) -> dict[str, TitledTable]:
    """Lays out a polynomial's tables, in the order of reading.

    Returns:
        Each table under the name of the run's table that it comes from, such as `anova` or `stationary_point`.
        Those that the model does not have are left out.
    """

    def stored(name: str) -> pd.DataFrame:
        return run.rows_of(name, response, label)

    coefficient_columns = ["term", "coded", "se", "low", "high", "p", "vif", "actual"]
    if not family_of(run.config.models[label]).is_response_surface:
        coefficient_columns += ["actual_se", "actual_p"]
    tables = {
        "coding": TitledTable("Coding", _coding(stored("coding"))),
        "fit_summary": TitledTable("Fit summary", stored("fit_summary")),
        "steps": TitledTable("Steps", stored("steps")),
        "anova": TitledTable("ANOVA", stored("anova")),
        "statistics": TitledTable("Statistics", _one_statistic_a_row(stored("statistics"))),
        "coefficients": TitledTable("Coefficients", stored("coefficients")[coefficient_columns]),
        "equations": TitledTable("Equations", stored("equations")),
        "diagnostics": TitledTable("Diagnostics", stored("diagnostics").filter(_DIAGNOSTICS)),
    }
    coded = {factor.name: f"{factor.name} (coded)" for factor in run.dataset.factors if factor.only_coded}
    point = stored("stationary_point")
    if len(point):
        tables["stationary_point"] = _stationary_point(point.replace({"factor": coded}))
        axes = _by_factor(stored("eigenvalues"), ["axis", "eigenvalue"], "loading")
        tables["eigenvalues"] = TitledTable("Eigenvalues and their axes", axes)
    path = stored("steepest_path")
    if len(path):
        direction = "descent" if better_direction(run, response) < 0 else "ascent"
        path = path.replace({"factor": coded})
        steps = _by_factor(path[path["direction"] == direction], ["distance", "predicted"], "actual")
        tables["steepest_path"] = TitledTable(f"Path of steepest {direction}", steps)
    return {key: table for key, table in tables.items() if len(table.rows)}


def screening_tables(run: Run, response: str) -> dict[str, TitledTable]:
    """Lays out a screening design's tables, under the keys `effects` and `level_means`, if the run has them."""
    tables = {}
    for key, heading in {"effects": "Ranked effects", "level_means": "Level means"}.items():
        rows = run.rows_of(key, response)
        if len(rows):
            tables[key] = TitledTable(
                heading, rows.drop(columns=_FOR_FIGURES, errors="ignore").dropna(axis=1, how="all")
            )
    return tables


def surface_form(run: Run, label: str) -> str:
    """Names the terms that a polynomial has, as in `quadratic`, or each form if they differ between responses."""
    statistics = run.table("statistics")
    forms = statistics[statistics["model"] == label].get("form", pd.Series()).unique()
    return " or ".join(forms) or "quadratic"


def surface_notes(run: Run, response: str, label: str) -> Iterator[str]:
    """Says what a reader must know to read a polynomial's tables rightly."""
    dataset = run.dataset
    has_many_levels = any(len(factor.levels) > 2 for factor in dataset.factors)
    squares_type = "II" if has_many_levels else "III"
    yield f"Sums of squares are Type {squares_type}; coded = (actual − centre) / half-range."
    if any(factor.categorical for factor in dataset.factors):
        yield "factor[level] is 1 at that level and 0 elsewhere. Stationary points are for the average level."
    if dataset.declared_groups:
        yield "Rows of one group are not independent, so the fit and its tests use each group's mean."
    if dataset.whole_plots is not None:
        yield "Terms that change only between whole plots are tested against the whole-plot error."
    coded = [factor.name for factor in dataset.factors if factor.only_coded]
    if coded:
        yield f"The table gives only coded levels of {listing(coded)}, so their “actual” values are coded too."
    covariates = [factor.name for factor in dataset.factors if factor.covariate]
    if covariates:
        yield f"Stationary points and paths are for the mean of {listing(covariates)}."
    statistics = run.rows_of("statistics", response, label).iloc[0]
    if statistics.get("selected"):
        yield (
            f"The terms of {label} were chosen on these runs. Its model p-value allows for that; "
            "the p-values of single terms do not, and are too small."
        )
    scale = statistics["scale"]
    if scale != response:
        yield f"The ANOVA, coefficients and residuals of {response} are those of {scale}."


def _one_statistic_a_row(statistics: pd.DataFrame) -> pd.DataFrame:
    values = statistics.iloc[0][list(STATISTICS)].to_numpy(float)
    return pd.DataFrame({"statistic": STATISTICS.values(), "value": values}).dropna()


def _stationary_point(point: pd.DataFrame) -> TitledTable:
    """Lays out the point's coordinates. What holds for the whole point goes into the title."""
    first = point.iloc[0]
    remark = str(first["kind"])
    if pd.notna(first["predicted"]):
        remark += f"; predicted {significant(first['predicted'])}"
        if not first["inside"]:
            remark += "; outside the runs"
    return TitledTable("Stationary point", point[["factor", "coded", "actual"]], remark)


def _coding(coding: pd.DataFrame) -> pd.DataFrame:
    """Lays out the coding, with each factor's scale only if some factor is not modelled as typed."""
    columns = ["factor", "coded_as", "low", "high"]
    if "modelled_as" in coding and (coding["modelled_as"] != coding["factor"]).any():
        columns.insert(1, "modelled_as")
    return coding.filter(columns)


def _by_factor(table: pd.DataFrame, keys: list[str], value: str) -> pd.DataFrame:
    """Gives each factor a column, from rows that go through the factors again and again."""
    factors = table["factor"].unique()
    leading = table[keys].iloc[:: len(factors)].reset_index(drop=True)
    wide = pd.DataFrame(table[value].to_numpy().reshape(-1, len(factors)), columns=factors)
    return pd.concat([leading, wide], axis=1)
