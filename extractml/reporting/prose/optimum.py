"""The results' account of the optimum, of how sure it is, and of its confirmation."""

import math
from collections.abc import Iterator

import pandas as pd

from extractml.optimization.certainty import COVERAGE
from extractml.reporting.inputs import ReportInputs
from extractml.reporting.prose import digits
from extractml.reporting.prose.wording import agreeing, grouped, names, opening, paragraph, responses_named, the_model
from extractml.reporting.sections.optimum import TRUE_BEST, best_desirability, prediction_at, settings_of
from extractml.results.optimum import Recommendation
from extractml.results.optimum_tables import AT_EDGE, chance_text, conditions
from extractml.text import counted
from extractml.typeset.blocks import Paragraph
from extractml.typeset.numbers import MINUS, fixed, number
from extractml.typeset.spans import Rich, Text, joined, listed, ref, rich, see

_MOST_PREDICTIONS = 4  # more are left to the table
_MOST_NAMED_RUNS = 6
_MEASURES = ("n", "predicted", "observed", "sd", "discrepancy_pct", "low", "high", "inside", "detectable_miss")


def optimum(inputs: ReportInputs) -> Iterator[Paragraph]:
    """Gives the best conditions with their predictions, and says how far they can be trusted."""
    found = inputs.optimum
    if not found:
        yield from paragraph(_best_measured(inputs))
        return
    yield from paragraph([*_best(inputs, found), *_other_model(inputs)])
    yield from paragraph([*_sureness(inputs, found), *_cautions(inputs, found)])


def _best_measured(inputs: ReportInputs) -> Iterator[Text]:
    """Where the model is the mean, names the best measured setting, and says that it is no optimum."""
    found = inputs.recommendation
    if not found or not found.best_run:
        return
    yield "As the predictions were the same under all conditions, the data do not identify an optimum."
    runs = _runs_like(inputs, found.best_run.row)
    yield f"The best measured result was that of {runs} (" + _conditions(inputs, found) + "), which may be chance."


def _conditions(inputs: ReportInputs, found: Recommendation) -> Rich:
    """Lists the settings: "time, 40 min; ethanol, 60%"."""
    settings = []
    for factor, written in zip(found.landscape.region.factors, settings_of(found), strict=True):
        if factor.covariate:
            continue
        value: Text = written
        if factor.only_coded:
            value = value + " (coded)"
        elif not factor.categorical:
            value = inputs.shown.quantity(factor.name, value)
        settings.append(f"{inputs.shown.in_sentence(factor.name)}, " + value)
    return joined("; ", settings)


def _predictions(inputs: ReportInputs, found: Recommendation) -> Rich:
    """Gives the predictions at the best point, each with its interval, as a clause."""
    responses = [name for name in found.landscape.models if not inputs.family(found.choice.labels[name]).is_baseline]
    predictions: list[Text] = []
    for response in responses:
        predicted, interval = prediction_at(inputs, found, response)
        text = inputs.shown.quantity(response, predicted)
        if interval:
            text += rich(" (", "" if predictions else "95% prediction interval ", interval, ")")
        if len(responses) == 1:
            return "the predicted " + names(inputs, responses) + " was " + text
        predictions.append(text + " for " + names(inputs, [response]))
    return "the predicted values were " + listed(predictions)


def _best(inputs: ReportInputs, found: Recommendation) -> Iterator[Text]:
    labels = [label for label in found.choice.labels.values() if not inputs.family(label).is_baseline]
    is_compromise = len(found.landscape.goals.aims) > 1
    what = "the best compromise between the goals" if is_compromise else "the optimum"
    if inputs.design.is_screening:
        what = "the best conditions within the screened ranges"
    yield (
        opening(the_model(inputs, *labels))
        + f" gave {what}"
        + see("optimum")
        + " as follows: "
        + _conditions(inputs, found)
        + "."
    )
    if len(found.landscape.models) <= _MOST_PREDICTIONS:
        yield "Under these conditions, " + _predictions(inputs, found) + "."
    else:
        yield "The predictions under these conditions are given with their 95% intervals in " + ref("optimum") + "."
    if is_compromise and not found.landscape.goals.additive:
        yield f"The overall desirability was {fixed(best_desirability(found), 3)}."


def _other_model(inputs: ReportInputs) -> Iterator[Text]:
    """Gives the optimum of the printed equation too, where the answer follows another model."""
    surface = inputs.surface_optimum
    if not surface or not inputs.optimum:
        return
    subject = opening(the_model(inputs, surface.choice.name))
    if str(_conditions(inputs, surface)) == str(_conditions(inputs, inputs.optimum)):
        sentence = subject + " gave the same conditions"
    else:
        sentence = subject + " gave its own optimum (" + _conditions(inputs, surface) + ")"
    if len(surface.landscape.models) == 1:
        sentence += ", at which " + _predictions(inputs, surface)
    yield sentence + "."


def _sureness(inputs: ReportInputs, found: Recommendation) -> Iterator[Text]:
    certainty = found.sureness.certainty
    if certainty is None:
        return
    ranges = []
    pinned = []  # a range of no width is put into words
    true_best = conditions(found).get(TRUE_BEST, [])
    for column, factor in enumerate(found.landscape.region.factors):
        if math.isnan(certainty.low[column]):
            continue
        span = true_best[column].replace("-", MINUS)
        if span.startswith(AT_EDGE):
            value = inputs.shown.quantity(factor.name, settings_of(found)[column])
            pinned.append("at its edge for " + names(inputs, [factor.name]) + " (" + value + ")")
        elif " to " not in span:
            pinned.append(inputs.shown.quantity(factor.name, span) + " for " + names(inputs, [factor.name]))
        else:
            ranges.append(inputs.shown.quantity(factor.name, span) + " for " + names(inputs, [factor.name]))
    if ranges:
        intervals = agreeing(ranges, "interval for the true optimum was", "intervals for the true optimum were")
        yield f"The {COVERAGE:.0%} {intervals} " + listed(ranges) + "."
    if pinned:
        sure = agreeing(pinned, "with", "each with") + f" a probability of at least {COVERAGE:.0%}"
        yield "The best conditions within the region studied lay " + listed(pinned) + f", {sure}."
    for column, chances in certainty.level_chances.items():
        factor = found.landscape.region.factors[column]
        level = int(found.x[0, column])
        best = f"{factor.levels[level]} is the best {inputs.shown.in_sentence(factor.name)}"
        yield f"The probability that {best} was {chance_text(chances[level])}."
    if certainty.best_row is None:
        return
    beats = certainty.beats_best_row[0]
    runs = _runs_like(inputs, certainty.best_row)
    if math.isnan(beats):
        yield f"The proposed conditions are those of {runs}, the best of the design."
    else:
        tried = f"the best ones tried ({runs})"
        yield f"The probability that the proposed conditions are truly better than {tried} was {chance_text(beats)}."


def _runs_like(inputs: ReportInputs, row: int) -> str:
    """Names a row with the others at its setting, since one of those may have the highest single value."""
    dataset = inputs.run.dataset
    setting = dataset.x[dataset.rows == row][0]
    rows = dataset.rows[(dataset.x == setting).all(axis=1)].tolist()
    if len(rows) > _MOST_NAMED_RUNS:
        return f"run {row} and its replicates"
    return agreeing(rows, "run ", "runs ") + str(listed(map(str, rows)))


def _cautions(inputs: ReportInputs, found: Recommendation) -> Iterator[Text]:
    codes = {finding.code for finding in found.findings}
    if not math.isnan(found.chance[0]):
        yield f"The probability that a single run there meets all the limits was {chance_text(found.chance[0])}."
    if "outside" in codes:
        yield "The optimum lies outside the region covered by the runs, so its prediction is an extrapolation."
    elif "on-edge" in codes:
        yield "The optimum lies on the boundary of the region studied, so better conditions may exist beyond it."
    capped = [finding.response for finding in found.findings if finding.code == "at-limit" and finding.response]
    if capped:
        yield "For " + names(inputs, capped) + ", the prediction was truncated at the limit of what is possible."
    if "zero-desirability" in codes:
        yield "No conditions satisfied all the goals at once; those given come nearest."
    weak = inputs.useless
    if weak:
        which = responses_named(inputs, weak)
        yield "Because " + which + " could not be predicted reliably, these conditions are only tentative."
    if not inputs.confirmations:
        yield "The predictions have not been confirmed by further runs."


def confirmation(inputs: ReportInputs) -> Iterator[Paragraph]:
    """Compares each set of new measurements with the predictions."""
    for _, confirmed in inputs.confirmations:
        chosen = confirmed.of(inputs.choice.labels)
        # By position, since a factor may have taken any of these names.
        columns = [0, 1, *range(-len(_MEASURES), 0)]
        rows = chosen.summary.iloc[:, columns].set_axis(["response", "model", *_MEASURES], axis=1)
        if rows.empty:
            continue
        sentences = list(_agreement(inputs, rows))
        if any(finding.code == "not-new" for finding in chosen.findings):
            sentences.append("Most of these runs were also used in the fit, so they are not an independent check.")
        yield from paragraph(sentences)


def _agreement(inputs: ReportInputs, rows: pd.DataFrame) -> Iterator[Text]:
    rows = rows.assign(inside=rows["inside"].astype(bool))
    if len(rows) > _MOST_PREDICTIONS or rows["response"].duplicated().any():
        inside = f"{rows['inside'].sum()} of the {len(rows)} observed means"
        yield (
            f"In the confirmation runs, {inside} lay within their 95% prediction intervals" + see("confirmation") + "."
        )
        missed = list(dict.fromkeys(rows.loc[~rows["inside"], "response"]))
        if missed and len(inputs.responses) > 1:
            yield "Those outside were of " + names(inputs, missed) + "."
        return
    results = []
    for row in rows.to_dict("records"):
        response = row["response"]
        mean = digits.observed(inputs, response, row["observed"], row["sd"], row["n"])
        observed = inputs.shown.quantity(response, mean)
        predicted = inputs.written(response, row["predicted"])
        results.append(names(inputs, [response]) + " of " + observed + " (predicted " + predicted + ")")
    runs = opening(counted(int(rows["n"].max()), "confirmation run"))
    yield runs + " gave " + listed(results) + see("confirmation") + "."
    for inside, responses in grouped(zip(rows["inside"], rows["response"], strict=True)).items():
        subject = rich(agreeing(responses, "The result", "The results"))
        if len(responses) < len(rows):
            subject += " for " + names(inputs, responses)
        interval = agreeing(responses, "its 95% prediction interval", "their 95% prediction intervals")
        if inside:
            yield subject + f" lay within {interval}."
        else:
            yield subject + f" lay outside {interval}, so the prediction was not confirmed."
    first = rows.iloc[0]
    if len(rows) == 1 and first["inside"] and pd.notna(first["detectable_miss"]):
        miss = inputs.shown.quantity(first["response"], number(first["detectable_miss"], 2))
        yield "This check had 80% power to detect a discrepancy of " + miss + "."
