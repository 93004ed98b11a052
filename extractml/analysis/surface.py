"""Everything that is reported about a fitted polynomial."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from extractml.analysis import diagnostics
from extractml.analysis.anova import FULL_LEVERAGE, Anova
from extractml.analysis.canonical import Shape
from extractml.analysis.coefficients import coefficient_table, equations
from extractml.arrays import Columns, columns_of
from extractml.errors import listing, rows_named
from extractml.experiment.data import Data, Factor, numeric_columns
from extractml.experiment.design_structure import as_modelled
from extractml.experiment.factor_scale import RECIPROCAL, settings_from_scales
from extractml.experiment.recognition import curved_factors
from extractml.experiment.terms import form_of, terms_of
from extractml.findings import SIGNIFICANT, Finding
from extractml.models.model import Model
from extractml.models.polynomial.family import Polynomial, solve_on_observations
from extractml.models.polynomial.regression import Regression, Solution
from extractml.text import significant

# The Box-Cox powers worth suggesting, each as a config's `transform` writes it.
_USUAL_POWERS = {0.0: "log", 0.5: "sqrt", -1.0: "inverse", -0.5: "-0.5", 2.0: "2", -2.0: "-2", 1.0: "none"}
# Stricter than the usual level, because mild departures from normality do the tests little harm.
_NON_NORMAL_P = 0.01
# With no more degrees of freedom for the error than this, an F test misses even large effects.
_WEAK_TEST_DF = 2


def analyse_surface(model: Model, data: Data, summarize: bool) -> tuple[dict[str, Columns], list[Finding]]:
    """Analyses a fitted polynomial. Tests and residuals are on the transformed scale, where it was fitted.

    Args:
        model: A polynomial, fitted to all the rows.
        data: Those rows, before any transform.
        summarize: Whether to add what a response surface has: the fit summary, and findings on its shape.

    Returns:
        The tables by name, and the findings.
    """
    assert isinstance(model.predictor, Polynomial)
    regression, solution = solve_on_observations(_regression(model, data), model.predictor.terms)
    anova = Anova(regression, _p_before_selection(model))
    shape = Shape.of(regression, solution, model.without_limits(), data.factors)
    statistics = anova.statistics(solution) | _residual_checks(regression, solution, data)
    scale = model.transform.written(data.response)
    form = form_of(solution.terms, data.factors, regression.blend)
    selected = anova.p_before_selection is not None
    by_row: Columns = {
        "row": data.rows[regression.first_rows],
        **diagnostics.influence(solution),
        "observed": model.transform.back(regression.y),
        "predicted": model.transform.back(regression.y - solution.residuals),
    }
    tables = {
        "anova": anova.table(solution),
        "coefficients": coefficient_table(regression, solution),
        "statistics": columns_of([{**statistics, "scale": scale, "form": form, "selected": selected}]),
        "diagnostics": by_row,
        "equations": equations(regression, solution, scale),
        "coding": _coding(regression, data.factors),
    }
    findings = [
        *_about_the_fit(anova, solution, statistics),
        *_about_the_rows(by_row, statistics["outlier_limit"]),
        *_about_the_scale(statistics, model.transform.power),
    ]
    if summarize:
        tables["fit_summary"] = anova.fit_summary()
    if shape:
        # Without a curve along each factor, a stationary point would be the model's and not the data's.
        curved = curved_factors(anova.design, data.factors, data.x)
        is_mapped = not anova.design.is_screening and set(shape.active) <= set(curved)
        tables |= shape.tables(with_stationary_point=is_mapped)
        if is_mapped and summarize:
            findings += _about_the_shape(shape)
    return tables, findings


def _regression(model: Model, data: Data) -> Regression:
    """The rows as the model saw them. A factor's name shows its scale, so that each term says what it multiplies."""
    modelled = model.transform.of(as_modelled(data))
    factors = []
    for on_scale, factor in zip(modelled.factors, data.factors, strict=True):
        name = factor.name_on_scale()
        if factor.scale == RECIPROCAL:
            name = f"({name})"
        factors.append(replace(on_scale, name=name))
    return Regression.of(replace(modelled, factors=tuple(factors)))


def _p_before_selection(model: Model) -> float | None:
    """The p-value that allows for the choice of terms, or None if the responses did not choose them."""
    if "selection" not in model.tables:
        return None
    return float(np.asarray(model.tables["selection"]["p"])[0])


def _residual_checks(regression: Regression, solution: Solution, data: Data) -> dict[str, float]:
    """The figures by which outliers, normality and the response's scale are judged."""
    shapiro_w, shapiro_p = diagnostics.shapiro_wilk(solution.residuals)
    if solution.df <= _WEAK_TEST_DF:  # the design, and not the noise, then sets the residuals' pattern
        shapiro_w = shapiro_p = np.nan
    power, low, high = diagnostics.box_cox(regression, solution, data.y)
    return {
        "outlier_limit": diagnostics.outlier_limit(solution),
        "shapiro_w": shapiro_w,
        "shapiro_p": shapiro_p,
        "box_cox_lambda": power,
        "box_cox_low": low,
        "box_cox_high": high,
    }


def _coding(regression: Regression, factors: tuple[Factor, ...]) -> Columns:
    """How each numeric factor is coded: a blend's components from 0 to 1, and the others from −1 to +1.

    `low` and `high` are the actual values at those two codes; `offset` and `scale` are on the factor's own scale.
    """
    numeric = numeric_columns(factors)
    offset = regression.scaling.offset[numeric]
    scale = regression.scaling.scale[numeric]
    blended = np.isin(numeric, regression.blend)
    ends = np.array([np.where(blended, offset, offset - scale), offset + scale])
    low, high = settings_from_scales([factors[index].scale for index in numeric], ends).round(12)
    return {
        "factor": [factors[index].name for index in numeric],
        "modelled_as": [factors[index].name_on_scale() for index in numeric],
        "coded_as": np.where(blended, "0 to 1", "−1 to +1"),
        "low": low,
        "high": high,
        "offset": offset,
        "scale": scale,
    }


def _about_the_fit(anova: Anova, solution: Solution, statistics: dict[str, float]) -> Iterator[Finding]:
    """Says if the model cannot be tested, predicts badly or lacks fit."""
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
    yield from _about_the_tests(anova, solution)
    yield from _about_lack_of_fit(anova, solution)


def _about_the_tests(anova: Anova, solution: Solution) -> Iterator[Finding]:
    """Says if the model is not significant, if the centre points show curvature, or if whole plots bar a test."""
    p = anova.model(solution).p
    if p >= SIGNIFICANT:
        message = f"The model is not significant (p = {p:.2g}): noise alone could give a fit this good."
        if solution.df <= _WEAK_TEST_DF:
            message += f" But the test is weak, with {solution.df} df for the error. {_stronger_test(anova)}"
        else:
            message += " Do not draw conclusions from its terms or its optimum."
        yield Finding("model-not-significant", message)
    curvature = anova.curvature(solution)
    if curvature and curvature.p < SIGNIFICANT:
        yield Finding(
            "curvature",
            f"The centre runs lie off the fit (curvature F = {significant(curvature.f)}, p = {curvature.p:.2g}), and "
            "two levels cannot say which factor bends. Do not predict between the levels; add axial runs.",
        )
    if anova.regression.is_split_plot and not anova.errors(solution)[0].df:
        untested = [effect.name for effect in anova.effects(solution) if np.isnan(effect.p)]
        if untested:
            yield Finding(
                "whole-plots-not-testable",
                f"{listing(untested)} cannot be tested: the whole plots are too few to leave a whole-plot error. "
                "Set up each whole plot a second time.",
            )


def _stronger_test(anova: Anova) -> str:
    """Points to the main effects where they are significant on their own, and otherwise to more runs."""
    regression = anova.regression
    linear = regression.solve(terms_of("linear", regression.data.factors, regression.blend))
    p = anova.model(linear).p
    if p < SIGNIFICANT:
        return f"The main effects alone (`order: linear`) give p = {p:.2g}."
    return "Repeating a few runs would settle it."


def _about_lack_of_fit(anova: Anova, solution: Solution) -> Iterator[Finding]:
    """Says if lack of fit is significant, or why it cannot be tested."""
    lack_of_fit = anova.lack_of_fit(solution)
    if np.isnan(lack_of_fit.p):
        if anova.design.is_screening:  # it is meant to rank factors, and not to fit a surface
            return
        if not anova.pure_error.df:
            place = " in one whole plot" if anova.regression.is_split_plot else ""
            reason = f"no setting was run twice{place}. Repeat one, such as the centre, three times"
        elif lack_of_fit.df <= 0:
            reason = "the model has a coefficient for every setting. Use fewer terms, or add settings"
        else:
            reason = "the replicates are identical. Check whether one result was copied, or rounded too far"
        yield Finding("lack-of-fit-not-testable", f"Lack of fit cannot be tested: {reason}.")
    elif lack_of_fit.p < SIGNIFICANT:
        residual_sd = anova.errors(solution)[-1].mean_square ** 0.5
        pure_error_sd = anova.pure_error.variance**0.5
        yield Finding(
            "lack-of-fit",
            f"Lack of fit is significant (F = {significant(lack_of_fit.f)}, p = {lack_of_fit.p:.2g}): "
            f"the residual SD is {significant(residual_sd, 3)} and the pure-error SD {significant(pure_error_sd, 3)}. "
            "Were the centre runs separate extractions? Repeated assays of one extract understate the error. "
            "If they were separate, try a transform or another model.",
        )


def _about_the_rows(by_row: Columns, outlier_limit: float) -> Iterator[Finding]:
    """Names the rows that the fit must pass through, and the outliers."""
    rows = np.asarray(by_row["row"])
    full_leverage = rows[np.asarray(by_row["leverage"]) >= FULL_LEVERAGE]
    if len(full_leverage):
        yield Finding(
            "leverage-one",
            f"The fit passes through {rows_named(full_leverage)} whatever was measured there (leverage 1), "
            "so PRESS and predicted R² do not exist. Repeat such a run, or use fewer terms.",
        )
    outliers = rows[np.abs(by_row["studentized"]) > outlier_limit]
    if len(outliers):
        yield Finding(
            "outlier",
            f"The studentized residual of {rows_named(outliers)} is past the limit of ±{outlier_limit:.2f}. "
            "Check the lab record; only if something went wrong, list the row in `exclude_rows`.",
        )


def _about_the_scale(statistics: dict[str, float], power_in_use: float) -> Iterator[Finding]:
    """Suggests a transform or, failing that, says if the residuals do not look normal."""
    best = statistics["box_cox_lambda"]
    low = statistics["box_cox_low"]
    high = statistics["box_cox_high"]
    plausible = [power for power in _USUAL_POWERS if low <= power <= high]
    if plausible and not low <= power_in_use <= high:
        nearest = min(plausible, key=lambda power: abs(power - best))
        yield Finding(
            "transform-suggested",
            f"Box-Cox λ is {best:.2f} (95% interval {low:.2f} to {high:.2f}), which leaves out the scale in use. "
            f"Try `transform: {_USUAL_POWERS[nearest]}`.",
        )
    elif statistics["shapiro_p"] < _NON_NORMAL_P:
        yield Finding(
            "non-normal-residuals",
            f"The residuals do not look normal (Shapiro-Wilk p = {statistics['shapiro_p']:.2g}), so p-values and "
            "intervals are rough. Look at the Q-Q plot for a stray run.",
        )


def _about_the_shape(shape: Shape) -> Iterator[Finding]:
    """Warns where the stationary point must not be taken for the optimum."""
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
