"""What a fit tells the researcher: its `tuning` table and its findings."""

import numpy as np

from extractml.arrays import Columns, Ints
from extractml.experiment.data import Data, Factor
from extractml.findings import Finding
from extractml.models.gp.posterior import Posterior
from extractml.models.gp.prior import Draws
from extractml.models.gp.response_scale import ScaledResponse
from extractml.models.model import Model


def tuning_table(
    posterior: Posterior, draws: Draws, response: ScaledResponse, factors: tuple[Factor, ...], factor_of_input: Ints
) -> Columns:
    """The posterior means that `tuning.csv` reports. `factor_of_input` is each input column's factor."""
    weights = response.evidence.weights
    draw_weights = weights.sum(axis=(0, 1))
    values = {"log_scale": response.logarithmic, "noise_sd": posterior.noise_sd * response.half_range}
    if posterior.basis.blocked:
        values["block_sd"] = posterior.block_sd * response.half_range
    values |= {
        "exact_quadratic_probability": float(draw_weights @ draws.exact_quadratic),
        "stray_setting_probability": weights[:, 1:].sum(),
        "response_warp": float(posterior.surface.probabilities @ posterior.surface.warps),
    }

    basis = posterior.basis
    assert basis.arrangement is not None
    arranged_shares = draw_weights @ (draws.relevance / draws.relevance.sum(axis=1, keepdims=True))
    shares = np.empty(len(factors))
    shares[factor_of_input[basis.arrangement.columns]] = arranged_shares[basis.factor_of_column]
    for factor, share in zip(factors, shares, strict=True):
        values[f"relevance[{factor.name}]"] = share
    return {"parameter": list(values), "value": [float(value) for value in values.values()]}


def scale_findings(response: ScaledResponse, training: Data) -> list[Finding]:
    """Says so if the logarithm was taken."""
    if not response.logarithmic:
        return []
    message = (
        f"The largest value is {training.y.max() / training.y.min():,.0f} times the smallest, and the logarithm fits "
        "the runs better, so that was modelled. Predictions and intervals are transformed back."
    )
    return [Finding("log-scale", message)]


def outlier_finding(row: Data, others: Model) -> Finding:
    """Names a row, with its response and what the model of the `others` expects of it."""
    expected = others.predict(row.x, row.blocks)[0]
    message = (
        f"Row {row.rows[0]} reads {row.y[0]:.4g} where the other runs lead one to expect {expected:.4g}, so the model "
        "gives it little weight. Check it for a typing error; if it is right, repeat that run."
    )
    return Finding("discounted-run", message)
