"""Judges one response's models against each other and against the mean, for a run's `comparison`."""

from collections.abc import Sequence
from dataclasses import asdict, replace

import numpy as np

from extractml.config.models.base import MeanSpec
from extractml.config.models.families import family_of
from extractml.findings import Finding
from extractml.fitting.fit_all import ModelFits, ResponseProblem
from extractml.stats.metrics import FORMULAS
from extractml.validation.alarms import alarms
from extractml.validation.error_ratios import ErrorRatio, ratio_to_mean
from extractml.validation.scores import Scores
from extractml.validation.suspect_rows import SuspectRow, with_expected_values
from extractml.validation.verdicts import FAILED, UNSCORED, Judgement, judge

NO_METRICS = {"n": 0, **dict.fromkeys(FORMULAS, np.nan)}


def compare_models(
    problem: ResponseProblem, scores: dict[str, Scores | None], ruled_out: Sequence[SuspectRow] = ()
) -> tuple[dict[str, dict[str, object]], list[Finding]]:
    """Ranks a response's models, and says what is doubtful about each.

    Args:
        problem: The response.
        scores: Each model's scores by its label; None for one that could not be fitted.
        ruled_out: The rows that the others rule out. They count in every figure and rank, but ring no alarm.

    Returns:
        Each model's row of `comparison`, by its label, and the findings.
    """
    of_mean = _scores_of_the_mean(problem)
    judgements, ratios = _judged(problem, scores, of_mean)
    if ruled_out:
        # A typo spoils the mean's predictions of all the other rows, which would flatter any model beside it.
        of_mean = _scores_of_the_mean(replace(problem, data=with_expected_values(problem.data, ruled_out)))
    rows = {}
    findings: list[Finding] = []
    for label, scored in scores.items():
        train = held_out = NO_METRICS
        q2 = np.nan
        unranked = Judgement(FAILED)
        if scored:
            train = scored.metrics("train")
            unranked = Judgement(UNSCORED)
            if scored.held_out:
                held_out = scored.metrics(scored.held_out)
                q2 = scored.q2(scored.held_out)

        remarks = {}
        if scored and label in ratios:
            remarks = dict(alarms(scored, of_mean, [suspect.row for suspect in ruled_out]))
        if label in problem.plan.beyond_holdout:
            message = (
                "The holdout leaves too few runs to estimate it, so it was cross-validated instead. "
                "All models are ranked by that cross-validation."
            )
            remarks["cross-validated only"] = Finding("cross-validated-instead", message)
        findings += (replace(finding, response=problem.data.response, model=label) for finding in remarks.values())

        judgement = judgements.get(label, unranked)
        to_mean = ratios.get(label, ErrorRatio(np.nan))
        rows[label] = _row(held_out, train, judgement, to_mean, "; ".join(remarks)) | {"q2": q2}
    return rows, findings


def _row(
    held_out: dict[str, float], train: dict[str, float], judgement: Judgement, to_mean: ErrorRatio, remark: str
) -> dict[str, object]:
    """One model's columns, in their order."""
    row: dict[str, object] = {"rank": judgement.rank, "rmse": held_out["rmse"], "r2": held_out["r2"], **held_out}
    row |= {"train_rmse": train["rmse"], "train_r2": train["r2"]}
    row |= {"p": judgement.p, "verdict": judgement.verdict, "remark": remark}
    row |= asdict(judgement)
    row |= {"ratio_to_mean": to_mean.ratio, "ratio_to_mean_low": to_mean.low, "ratio_to_mean_high": to_mean.high}
    row["p_against_mean"] = to_mean.p
    return row


def _judged(
    problem: ResponseProblem, scores: dict[str, Scores | None], of_mean: Scores
) -> tuple[dict[str, Judgement], dict[str, ErrorRatio]]:
    """The judgement of each model that has held-out errors and, but for the mean itself, its ratio to the mean."""
    errors = {label: scored.errors(scored.held_out) for label, scored in scores.items() if scored and scored.held_out}
    if not errors or not of_mean.held_out:
        return {}, {}
    groups = problem.data.groups[of_mean.parts[of_mean.held_out].positions]  # the same for every model
    is_baseline = {label: family_of(problem.specs[label]).is_baseline for label in errors}
    judgements = judge(list(errors.values()), groups, list(is_baseline.values()))
    mean_errors = of_mean.errors(of_mean.held_out)
    ratios = {label: ratio_to_mean(errors[label], mean_errors, groups) for label in errors if not is_baseline[label]}
    return dict(zip(errors, judgements, strict=True)), ratios


def _scores_of_the_mean(problem: ResponseProblem) -> Scores:
    """The scores of predicting the mean, whether or not the config lists that model."""
    batches = problem.batches("", MeanSpec(family="mean"))
    return problem.scores(ModelFits.of([(batch, batch()) for batch in batches]))
