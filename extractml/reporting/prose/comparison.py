"""The results' account of how the models did on runs that they had not seen."""

from collections.abc import Iterator

import pandas as pd

from extractml.reporting.inputs import ReportInputs
from extractml.reporting.prose import digits
from extractml.reporting.prose.wording import (
    agreeing,
    grouped,
    in_series,
    names,
    opening,
    paragraph,
    responses_named,
    see_also,
    the_model,
)
from extractml.typeset.blocks import Paragraph
from extractml.typeset.numbers import fixed
from extractml.typeset.spans import Q2, R2, Text, listed, rich, see
from extractml.validation.alarms import beats_the_mean
from extractml.validation.verdicts import TIED, TOO_FEW, WORSE


def comparison(inputs: ReportInputs) -> Iterator[Paragraph]:
    """Ranks the models by their errors on unseen rows, and says plainly which are weak."""
    rankings = {}
    for response in inputs.responses:
        rows = inputs.run.rows_of("comparison", response).dropna(subset="rank").sort_values("rank")
        fitted = rows.loc[[not inputs.family(label).is_baseline for label in rows["model"]]]
        if len(fitted):
            rankings[response] = fitted.set_index("model")
    if not rankings:
        return
    if len(inputs.responses) == 1:
        sentences = _one_response(inputs, *rankings.popitem())
    else:
        sentences = _several_responses(inputs, rankings)
    yield from paragraph([*sentences, *_weakness(inputs)])


def _lead(inputs: ReportInputs) -> str:
    if inputs.ranked_beside_a_holdout:
        return "In cross-validation, "
    return "On runs left out of the fit, "


def _on_the_test_set(inputs: ReportInputs, response: str, ranking: pd.DataFrame) -> Iterator[Text]:
    """Names the model that leads on the test set, if that is another than the one that leads the ranking."""
    metrics = inputs.run.rows_of("metrics", response)
    tested = metrics[(metrics["split"] == "test") & metrics["model"].isin(ranking.index)].dropna(subset="rmse")
    order = tested.sort_values("rmse")["model"].tolist()
    if ranking.index[0] in order[1:]:
        yield "On the test set alone, " + the_model(inputs, order[0]) + " had the lowest RMSE" + see("splits") + "."


def _one_response(inputs: ReportInputs, response: str, ranking: pd.DataFrame) -> Iterator[Text]:
    shown = inputs.shown
    leader = str(ranking.index[0])
    best = ranking.iloc[0]
    errors = digits.rmse(inputs, response)
    rmse = shown.quantity(response, errors[leader])
    q2 = Q2 + " = " + digits.r2(best["q2"]) if pd.notna(best["q2"]) else rich()
    figures = " (" + rmse + (", " + q2 if q2 else "") + see_also("comparison") + ")"
    if len(ranking) == 1:
        yield _lead(inputs) + the_model(inputs, leader) + " had an RMSE of " + rmse + see("comparison") + "."
    elif best["rank"] > 1:
        yield (
            _lead(inputs)
            + "the mean had the lowest RMSE, and "
            + the_model(inputs, leader)
            + " came next"
            + figures
            + "."
        )
    else:
        yield _lead(inputs) + the_model(inputs, leader) + " had the lowest RMSE" + figures + "."
    if pd.notna(best.get("ratio_to_mean_low")):
        ratio, low, high = (fixed(best[f"ratio_to_mean{end}"], 2) for end in ("", "_low", "_high"))
        yield f"This is {ratio} times the RMSE of simply predicting the mean (95% confidence interval {low} to {high})."
    rivals = ranking.iloc[1:]
    endings = {
        TIED: "did not differ significantly from it",
        WORSE: "{} significantly less accurate",
        TOO_FEW: "could not be tested against it on so few runs",
    }
    if best["rank"] > 1:  # the verdicts are against the mean
        endings = {WORSE: "{} significantly less accurate than the mean"}
    for verdict, ending in endings.items():
        alike = rivals[rivals["verdict"] == verdict]
        if len(alike):
            theirs = listed(errors[label] for label in alike.index)
            ending = ending.format(agreeing(alike, "was", "were"))
            yield (
                opening(the_model(inputs, *alike.index)) + " (RMSE " + shown.quantity(response, theirs) + f") {ending}."
            )
    if inputs.ranked_beside_a_holdout:
        yield from _on_the_test_set(inputs, response, ranking)
    overfitted = ranking[ranking["remark"].str.contains("overfits")]
    if len(overfitted):
        fits = listed(map(digits.r2, overfitted["train_r2"]))
        yield rich(
            opening(the_model(inputs, *overfitted.index)),
            " fitted the training runs ("
            + R2
            + " = "
            + fits
            + ") far better than the unseen ones, a sign of overfitting.",
        )
    chosen = inputs.choice.labels[response]
    if len(ranking) > 1 and not inputs.family(chosen).is_baseline:
        subject = the_model(inputs, chosen)
        if chosen != leader and not inputs.follows_one_model and ranking["verdict"].get(chosen) == TIED:
            yield (
                "As it was not significantly less accurate than the best, " + subject + " was retained for prediction."
            )
        else:
            yield opening(subject) + " was used for the predictions that follow."


def _several_responses(inputs: ReportInputs, rankings: dict[str, pd.DataFrame]) -> Iterator[Text]:
    if any(len(ranking) > 1 for ranking in rankings.values()):
        leaders = grouped((_leader(inputs, response), response) for response in rankings)
        wins = [the_model(inputs, label) + " for " + responses_named(inputs, won) for label, won in leaders.items()]
        yield _lead(inputs) + "the lowest RMSE was that of " + in_series(wins) + see("comparison") + "."
        used = grouped((label, response) for response, label in inputs.choice.labels.items())
        if used == leaders:
            yield agreeing(used, "This model was", "These models were") + " used for the predictions that follow."
        else:
            uses = [the_model(inputs, label) + " for " + responses_named(inputs, its) for label, its in used.items()]
            tied = all(
                label in rankings[response].index and rankings[response].loc[label, "verdict"] != WORSE
                for response, label in inputs.choice.labels.items()
                if response in rankings
            )
            yield "The predictions that follow use " + in_series(uses) + "."
            if tied:
                yield "In no case was another model significantly more accurate."
    scores = {}
    for response, ranking in rankings.items():
        q2 = ranking["q2"].get(inputs.choice.labels[response])
        if pd.notna(q2):
            scores[response] = q2
    if len(scores) > 1:
        lowest, *_, highest = sorted(scores, key=scores.__getitem__)
        ends = [digits.r2(scores[response]) + " for " + names(inputs, [response]) for response in (lowest, highest)]
        yield "On the unseen runs, " + Q2 + " ranged from " + ends[0] + " to " + ends[1] + "."


def _leader(inputs: ReportInputs, response: str) -> str:
    """The label of the model with the lowest RMSE, which may be the mean."""
    return str(inputs.run.rows_of("comparison", response).set_index("model")["rank"].idxmin())


def _weakness(inputs: ReportInputs) -> Iterator[Text]:
    """States without softening which responses cannot be predicted."""
    cases: list[tuple[tuple[str | None, str], str]] = []
    for response in inputs.useless:
        label = inputs.choice.labels[response]
        ratio = inputs.run.rows_of("comparison", response, label).iloc[0].get("ratio_to_mean", 1)
        if inputs.family(label).is_baseline:
            cases.append(((None, "no model predicted the unseen runs better than their mean"), response))
        elif beats_the_mean(ratio):
            cases.append(((label, "was not clearly better than the mean"), response))
        else:
            cases.append(((label, "predicted the unseen runs no better than the mean"), response))
    for (model, verdict), responses in grouped(cases).items():
        subject = the_model(inputs, model) + " " if model else rich()
        yield "For " + responses_named(inputs, responses) + ", " + subject + verdict + "."
    if cases:
        which = agreeing(cases, "this response", "these responses")
        yield f"The data therefore do not support reliable predictions of {which}."
