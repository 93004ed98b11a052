"""Everything that is reported about a fitted polynomial."""

from collections.abc import Iterator

import numpy as np

from extractml.analysis import diagnostics
from extractml.analysis.anova import FULL_LEVERAGE, Anova
from extractml.analysis.canonical import Shape
from extractml.analysis.coefficients import coefficient_table, equations
from extractml.arrays import Columns, columns_of
from extractml.errors import rows_named
from extractml.experiment.data import Data, numeric_columns
from extractml.findings import SIGNIFICANT, Finding
from extractml.models.model import Model
from extractml.models.polynomial.family import Polynomial, solve_on_observations
from extractml.models.polynomial.regression import Regression, Solution
from extractml.text import significant

_USUAL_POWERS = {0.0: "log", 0.5: "sqrt", -1.0: "inverse", -0.5: "-0.5", 2.0: "2", -2.0: "-2", 1.0: "none"}


def analyse_surface(model: Model, data: Data, summarize: bool) -> tuple[dict[str, Columns], list[Finding]]:
    """Tests and residuals are on the transformed scale, where the model was fitted."""
    assert isinstance(model.predictor, Polynomial)
    regression, solution = solve_on_observations(Regression.of(model.transform.of(data)), model.predictor.terms)
    anova, shape = Anova(regression), Shape.of(regression, solution, model)
    statistics = anova.statistics(solution)
    statistics["outlier_limit"] = diagnostics.outlier_limit(solution)
    statistics["shapiro_w"], statistics["shapiro_p"] = diagnostics.shapiro_wilk(solution.residuals)
    box_cox = diagnostics.box_cox(regression, solution, data.y)
    statistics |= zip(("box_cox_lambda", "box_cox_low", "box_cox_high"), box_cox, strict=True)
    left = model.transform.written(data.response)
    runs: Columns = {
        "row": data.rows[regression.first_rows],
        **diagnostics.influence(solution),
        "observed": model.transform.back(regression.y),
        "predicted": model.transform.back(regression.y - solution.residuals),
    }
    tables = {
        "anova": anova.table(solution),
        "coefficients": coefficient_table(regression, solution),
        "statistics": columns_of([{**statistics, "scale": left}]),
        "diagnostics": runs,
        "equations": equations(regression, solution, left),
        "coding": _coding(regression),
        **({"fit_summary": anova.fit_summary()} if summarize else {}),
        **(shape.tables() if shape else {}),
    }
    findings = [
        *_about_the_fit(anova, solution, statistics),
        *_about_the_runs(runs, statistics, model.transform.power),
        *(_about_the_shape(shape) if shape and summarize else ()),
    ]
    return tables, findings


def _coding(regression: Regression) -> Columns:
    """A blend's components are coded from 0 to 1, and other factors from -1 to +1."""
    numeric = numeric_columns(regression.data.factors)
    offset, scale = regression.scaling.offset[numeric], regression.scaling.scale[numeric]
    blended = np.isin(numeric, regression.blend)
    return {
        "factor": [regression.data.factors[index].name for index in numeric],
        "coded_as": np.where(blended, "0 to 1", "−1 to +1"),
        "low": np.where(blended, offset, offset - scale).round(12),
        "high": (offset + scale).round(12),
        "offset": offset,
        "scale": scale,
    }


def _about_the_fit(anova: Anova, solution: Solution, statistics: dict[str, float]) -> Iterator[Finding]:
    if not anova.regression.independent:
        yield Finding(
            "too-few-groups",
            "Rows of one group are not independent, and the groups' means cannot estimate this model, so it has no "
            "p-values and no terms were selected. If `group` marks days or batches, call it `block`.",
        )
        return
    if statistics["predicted_r2"] < 0 and solution.terms != anova.regression.base:
        yield Finding(
            "negative-predicted-r2",
            f"Predicted R² is {statistics['predicted_r2']:.3f} although R² is {statistics['r2']:.3f}: the surface "
            "predicts new runs worse than the mean does. Try fewer terms (`reduce: p-value`) or another model.",
        )
    (pure, pure_df), (_, df, f, p) = anova.pure_error, anova.lack_of_fit(solution)
    if np.isnan(p):
        reason = (
            "no setting was run twice. Repeat one, such as the centre, three times"
            if not pure_df
            else "the model has a coefficient for every setting. Use fewer terms, or add settings"
            if df <= 0
            else "the replicates are identical. Check whether one result was copied, or rounded too far"
        )
        yield Finding("lack-of-fit-not-testable", f"Lack of fit cannot be tested: {reason}.")
    elif p < SIGNIFICANT:
        yield Finding(
            "lack-of-fit",
            f"Lack of fit is significant (F = {significant(f)}, p = {p:.2g}): the residual SD is "
            f"{significant(statistics['sd'], 3)} and the pure-error SD {significant((pure / pure_df) ** 0.5, 3)}. "
            "Were the centre runs separate extractions? Repeated assays of one extract understate the error. "
            "If they were separate, try a transform or another model.",
        )


def _about_the_runs(runs: Columns, statistics: dict[str, float], power: float) -> Iterator[Finding]:
    rows = np.asarray(runs["row"])
    if len(pinned := rows[np.asarray(runs["leverage"]) >= FULL_LEVERAGE]):
        yield Finding(
            "leverage-one",
            f"The fit passes through {rows_named(pinned)} whatever was measured there (leverage 1), "
            "so PRESS and predicted R² do not exist. Repeat such a run, or use fewer terms.",
        )
    if len(outliers := rows[np.abs(runs["studentized"]) > statistics["outlier_limit"]]):
        yield Finding(
            "outlier",
            f"The studentized residual of {rows_named(outliers)} is past the limit of "
            f"±{statistics['outlier_limit']:.2f}. "
            "Check the lab record; only if something went wrong, list the row in `exclude_rows`.",
        )
    best, low, high = (statistics[f"box_cox_{name}"] for name in ("lambda", "low", "high"))
    better = [usual for usual in _USUAL_POWERS if low <= usual <= high]
    if better and not low <= power <= high:
        yield Finding(
            "transform-suggested",
            f"Box-Cox λ is {best:.2f} (95% interval {low:.2f} to {high:.2f}), which leaves out the scale in use. "
            f"Try `transform: {_USUAL_POWERS[min(better, key=lambda usual: abs(usual - best))]}`.",
        )
    elif statistics["shapiro_p"] < 0.01:
        yield Finding(
            "non-normal-residuals",
            f"The residuals do not look normal (Shapiro-Wilk p = {statistics['shapiro_p']:.2g}), so p-values and "
            "intervals are rough. Look at the Q-Q plot for a stray run.",
        )


def _about_the_shape(shape: Shape) -> Iterator[Finding]:
    if shape.kind == "saddle":
        yield Finding(
            "saddle",
            "The surface is a saddle: its stationary point is neither a maximum nor a minimum, so do not report it as "
            "the optimum. The best conditions lie on the edge of the region; `optimize` finds them.",
        )
    elif shape.kind == "ridge":
        yield Finding(
            "ridge",
            "The surface is a ridge: along one direction it hardly curves, so its stationary point is ill-determined. "
            "`optimize` finds the best conditions among the runs, and how far each factor may move.",
        )
    elif shape.kind != "plane" and not shape.inside():
        yield Finding(
            "stationary-point-outside",
            f"The surface's {shape.kind} lies outside the range of the runs, where it cannot be trusted. "
            "Use `optimize`, and follow the path of steepest ascent or descent with new runs.",
        )
