"""Says when a model is not to be relied on. It is judged against the mean, on the same held-out rows."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from extractml.errors import rows_named
from extractml.experiment.data import Data
from extractml.findings import Finding
from extractml.validation.error_ratios import ErrorRatio, ratio_to_mean
from extractml.validation.scores import Scores

# A model that removes less than this share of the mean's squared error has an optimum that is mostly noise.
_WEAK_GAIN = 0.2
# Chance alone seldom removes more than this share, so above it a model is not doubted for want of significance.
_CLEAR_GAIN = 0.5
# A model overfits if it loses this share on unseen rows, both of the mean's squared error and of the response's
# variance, and its error there is this many times its training error. The first alone would flag any poor model, and
# the second alone any that nearly interpolates.
_OVERFIT_LOSS = 0.3
_OVERFIT_RMSE_RATIO = 2
# A model that has shrunk to the mean differs from it by rounding only, which must not count as better.
_ROUNDING = 1e-9


def beats_the_mean(ratio: float) -> bool:
    """Whether a held-out RMSE, as a share of the mean's, is lower by more than rounding."""
    return ratio < 1 - _ROUNDING


def alarms(scores: Scores, of_mean: Scores, ruled_out: Sequence[int]) -> Iterator[tuple[str, Finding]]:
    """Finds what is doubtful about a model's errors.

    Args:
        scores: The model's, with a held-out part.
        of_mean: Those of the mean on the same splits. The `ruled_out` values must not have reached them.
        ruled_out: The table's rows that the others rule out. No model could predict them, so none is judged on them.

    Yields:
        A few words for the table, and the finding.
    """
    held_out = scores.held_out
    assert held_out is not None
    data = of_mean.data
    is_ruled_out = np.isin(data.rows, ruled_out)
    scores = replace(scores, data=data).without(is_ruled_out)
    groups = data.groups[scores.parts[held_out].positions]
    to_mean = ratio_to_mean(scores.errors(held_out), of_mean.without(is_ruled_out).errors(held_out), groups)
    for remark, finding in _alarms(to_mean, scores.metrics(held_out)["rmse"], scores.metrics("train"), data):
        if ruled_out:
            apart = f"These figures leave out {rows_named(ruled_out)}, which the model was still fitted to."
            finding = replace(finding, message=f"{finding.message} {apart}")
        yield remark, finding


def _alarms(to_mean: ErrorRatio, rmse: float, train: dict[str, float], data: Data) -> Iterator[tuple[str, Finding]]:
    """Rings on a model's held-out RMSE, as it is and over the mean's, and on its training metrics."""
    gain = 1 - to_mean.ratio**2
    figures = f"its RMSE of {rmse:.3g} is {to_mean.ratio:.2f} times the mean's"
    if to_mean.low < to_mean.high:
        figures += f", 95% limits {to_mean.low:.2f} to {to_mean.high:.2f}"

    if not beats_the_mean(to_mean.ratio):
        message = (
            f"On unseen runs it is no better than the mean ({figures}). "
            "Do not use it to choose conditions; if no model does better, give the response `goal: none`."
        )
        yield "no better than the mean", Finding("not-better-than-mean", message)
    elif gain < _WEAK_GAIN or (gain < _CLEAR_GAIN and not to_mean.high < 1):
        message = (
            f"On unseen runs it is not clearly better than the mean ({figures}), "
            "so conditions chosen by it are doubtful."
        )
        yield "barely better than the mean", Finding("barely-better-than-mean", message)

    variance = np.var(data.y - data.block_means)
    loses_much = train["r2"] - gain > _OVERFIT_LOSS and rmse**2 - train["rmse"] ** 2 > _OVERFIT_LOSS * variance
    if loses_much and rmse > _OVERFIT_RMSE_RATIO * train["rmse"]:
        message = (
            f"It overfits: its RMSE is {train['rmse']:.3g} on its training runs, but {rmse:.3g} on unseen ones. "
            "Report the second figure."
        )
        yield "overfits", Finding("overfits", message)
