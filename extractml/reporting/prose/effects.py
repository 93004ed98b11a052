"""The results' account of which factors matter, and which way."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from extractml.arrays import Floats
from extractml.experiment.design_structure import blend_columns, blend_total, commonest
from extractml.findings import SIGNIFICANT
from extractml.reporting.inputs import ReportInputs
from extractml.reporting.prose.wording import (
    agreeing,
    grouped,
    in_series,
    names,
    opening,
    paragraph,
    responses_named,
    the_model,
)
from extractml.typeset.blocks import Paragraph
from extractml.typeset.numbers import p_phrase
from extractml.typeset.spans import P, Rich, Text, joined, listed, rich, see

_MOST_IN_FULL = 4  # with more responses, only each one's leading factor is told
_MOST_FACTORS = 6  # of one response
_LEAST_SHARE = 0.05  # of the predictions' variance; a factor with less hardly matters
# A curve that turns back by less than this share of its height is taken to level off, and not to have a peak.
_LEAST_TURN = 0.1
_CURVE_POINTS = 41


def screening(inputs: ReportInputs) -> Iterator[Paragraph]:
    """Says which effects of a screening design are significant, and which way they go."""
    sentences = [sentence for response in inputs.responses for sentence in _screened(inputs, response)]
    yield from paragraph(sentences)


def _screened(inputs: ReportInputs, response: str) -> Iterator[Text]:
    answer = inputs.screening.get(response)
    if answer is None:
        return
    name = inputs.shown.in_sentence(response)
    where = see("screening") if response == inputs.responses[0] else rich()
    significant = answer.effects[answer.effects["p"] < SIGNIFICANT]
    if significant.empty:
        verdict = "was significant" if answer.effects["p"].notna().any() else "could be tested"
        largest = _effect_name(inputs, answer.effects["term"].iloc[0])
        yield f"No effect on {name} {verdict}; the largest was that of " + largest + where + "."
        return
    effects = [
        _effect_name(inputs, term) + " (" + p_phrase(p) + ")" for term, p in significant[["term", "p"]].to_numpy()
    ]
    order = ", in order of decreasing effect" if len(effects) > 2 else ""
    yield "Significant effects on " + name + where + " were found for " + listed(effects) + order + "."
    if inputs.design.is_two_level:
        numeric = [factor.name for factor in inputs.run.dataset.factors if not factor.categorical]
        moves = []
        for term, effect in significant[["term", "effect"]].to_numpy():
            parts = inputs.shown.term_parts(term)
            if len(parts) == 1 and parts[0][0].name in numeric:
                moves.append(("increased with" if effect > 0 else "decreased with", parts[0][0].name))
        if moves:
            ways = [f"{way} " + names(inputs, factors) for way, factors in grouped(moves).items()]
            yield opening(name) + " " + in_series(ways) + "."
    if len(significant) < len(answer.effects) and len(inputs.responses) == 1:
        yield "No other effect was significant (" + P + " ≥ 0.05)."
    if (significant["aliases"].fillna("") != "").any():
        yield "In this design, these effects cannot be separated from the interactions with which they are aliased."


def _effect_name(inputs: ReportInputs, term: str) -> Rich:
    parts = inputs.shown.term_parts(term)
    if len(parts) == 1 and parts[0][2] == 1:
        return names(inputs, [parts[0][0].name])
    if not parts:
        return rich(term)
    return inputs.shown.term(term)


def effects(inputs: ReportInputs) -> Iterator[Paragraph]:
    """Ranks the factors, and describes each response's course along those that matter."""
    if inputs.design.is_screening:
        return
    weak = inputs.useless
    sound = [response for response in inputs.responses if response not in weak]
    sentences: list[Text] = []
    if len(inputs.responses) > _MOST_IN_FULL:
        sentences += _leading_factors(inputs, sound)
    elif sound:
        sentences += _ranking(inputs, sound)
        sentences += _courses(inputs, sound)
        sentences += _idle_factors(inputs, sound)
    if weak:
        sentences.append(
            "No conclusion is drawn about the effects on "
            + responses_named(inputs, weak)
            + ", for which the predictions were not clearly better than the mean."
        )
    yield from paragraph(sentences)


def _importance(inputs: ReportInputs, response: str) -> pd.DataFrame:
    """A response's factors, the most important first."""
    return inputs.importance[inputs.importance["response"] == response]


def _ranking(inputs: ReportInputs, responses: list[str]) -> Iterator[Text]:
    """Names the factor with the greatest influence on each response and, for a lone response, those that follow."""
    shares = {}
    for response in responses:
        rows = _importance(inputs, response).dropna(subset="sobol_total")
        if len(rows) > 1:
            shares[response] = rows.sort_values("sobol_total", ascending=False)
    leaders = grouped((rows["factor"].iloc[0], response) for response, rows in shares.items())
    clauses: list[Text] = []
    for factor, led in leaders.items():
        verb = " on " if clauses else " had the greatest influence on "
        clauses.append(names(inputs, [factor]) + verb + responses_named(inputs, led))
    if not clauses:
        return
    model = the_model(inputs, *(inputs.choice.labels[response] for response in shares))
    sentence = "By the total Sobol indices of " + model + see("importance-table") + ", " + in_series(clauses)
    if len(shares) == 1:
        (rows,) = shares.values()
        followers = rows.loc[rows["sobol_total"] >= _LEAST_SHARE, "factor"].tolist()[1:_MOST_FACTORS]
        if followers:
            sentence += ", followed by " + names(inputs, followers)
        if rows["rank"].notna().all() and rows["rank"].iloc[0] == rows["rank"].iloc[1]:
            sentence += ", although the data do not establish this order"
    yield sentence + "."


def _idle_factors(inputs: ReportInputs, responses: list[str]) -> Iterator[Text]:
    rows = inputs.importance[inputs.importance["response"].isin(responses)]
    largest = rows.groupby("factor")["sobol_total"].max()
    idle = [factor for factor in inputs.run.config.factors if largest[factor] < _LEAST_SHARE]
    if 0 < len(idle) <= _MOST_FACTORS:
        where = agreeing(responses, "", " on any of these responses")
        yield opening(names(inputs, idle)) + f" had little effect{where}."


def _courses(inputs: ReportInputs, responses: list[str]) -> Iterator[Text]:
    """Says how the responses change along the factors that matter. Those that behave alike share a sentence."""
    lead = rich()
    if inputs.components:
        lead = rich("With the other components in constant proportion, ")
    elif len(inputs.run.dataset.factors) > 1:
        lead = rich(_others_held(inputs), ", ")
    for course, alike in grouped((str(_courses_of(inputs, response)), response) for response in responses).items():
        if course:
            if len(alike) > 1:
                course = course.replace("was highest with", "were highest with")
            yield opening(lead + names(inputs, alike) + f" {course}.")
            lead = rich()


def _courses_of(inputs: ReportInputs, response: str) -> Text:
    """Describes one response along each factor that matters, to follow its name."""
    dataset = inputs.run.dataset
    shares = _importance(inputs, response).set_index("factor")["sobol_total"]
    told = [name for name, share in shares.items() if not share < _LEAST_SHARE][:_MOST_FACTORS]
    columns = [column for column, factor in enumerate(dataset.factors) if factor.name in told]
    courses = grouped((_course(inputs, response, column), dataset.factors[column].name) for column in columns)
    clauses = []
    for course, factors in courses.items():
        if course.startswith("was highest"):
            clauses.append(rich(course))
        elif course and set(factors) <= set(inputs.components):
            clauses.append(f"{course.removesuffix(' increasing')} the proportion of " + names(inputs, factors))
        elif course:
            clauses.append(f"{course} " + names(inputs, factors))
    if not clauses:
        return ""
    return in_series(clauses)


def _others_held(inputs: ReportInputs) -> str:
    if any(factor.categorical for factor in inputs.run.dataset.factors):
        return "With the other factors at their central or most common levels"
    return "With the other factors at their central levels"


def _course(inputs: ReportInputs, response: str, column: int) -> str:
    """Describes the predictions along one factor, in words that its name completes. Empty if they are flat."""
    factor = inputs.run.dataset.factors[column]
    line = _line(inputs, column)
    predicted = inputs.run.model(response, inputs.choice.labels[response]).predict(line)
    if not np.isfinite(predicted).all() or np.allclose(predicted, predicted[0], rtol=1e-9, atol=0):
        return ""
    if factor.categorical:
        level = factor.levels[int(line[predicted.argmax(), column])]
        return f"was highest with {level} as the {inputs.shown.in_sentence(factor.name)}"
    least_turn = _LEAST_TURN * np.ptp(predicted)
    ends = predicted[[0, -1]]
    if predicted.max() - ends.max() > least_turn:
        return "rose to a maximum and then fell with increasing"
    if ends.min() - predicted.min() > least_turn:
        return "fell to a minimum and then rose with increasing"
    if ends[1] > ends[0]:
        return "increased with"
    return "decreased with"


def _line(inputs: ReportInputs, column: int) -> Floats:
    """Settings along one factor's range, through the centre. A blend's other components keep their proportions."""
    factors = inputs.run.dataset.factors
    x = inputs.run.dataset.x
    blend = blend_columns(factors, x)
    centre = np.median(x, axis=0)
    centre[blend] = x[:, blend].mean(axis=0)
    for at, factor in enumerate(factors):
        if factor.categorical:
            centre[at] = commonest(x[:, at])
    values = np.unique(x[:, column])
    if not factors[column].categorical:
        values = np.linspace(values[0], values[-1], _CURVE_POINTS)
    line = np.tile(centre, (len(values), 1))
    line[:, column] = values
    if column in blend:
        others = blend[blend != column]
        line[:, others] = np.outer(blend_total(x, blend) - values, centre[others] / centre[others].sum())
    return line


def _leading_factors(inputs: ReportInputs, responses: list[str]) -> Iterator[Text]:
    """Names each response's most important factor, and its course along that.

    The sensitivity ratio comes first, where there is one: Sobol indices take measured covariates to be independent.
    """
    measure = "sobol_total"
    by_what = "By its total Sobol index" + see("importance-table")
    if inputs.importance["vsr"].notna().any():
        measure = "vsr"
        by_what = "By its sensitivity ratio" + see("sensitivity")
    factors = [factor.name for factor in inputs.run.dataset.factors]
    leaders = []
    for response in responses:
        rows = _importance(inputs, response).dropna(subset=measure)
        if len(rows) > 1:
            leaders.append((rows["factor"].iloc[rows[measure].argmax()], response))
    groups = sorted(grouped(leaders).items(), key=lambda group: -len(group[1]))
    if not groups:
        return
    leads = [names(inputs, [factor]) + " for " + responses_named(inputs, led) for factor, led in groups]
    yield by_what + ", the most important factor was " + in_series(leads) + "."
    clauses: list[Text] = []
    for factor, led in groups:
        for course, alike in grouped((_course(inputs, each, factors.index(factor)), each) for each in led).items():
            subject = responses_named(inputs, alike)
            if course.startswith("was highest"):
                clauses.append(subject + agreeing(alike, " was", " were") + course.removeprefix("was"))
            elif course:
                clauses.append(subject + f" {course} " + names(inputs, [factor]))
    if clauses:
        yield _others_held(inputs) + ", " + joined("; ", clauses) + "."
