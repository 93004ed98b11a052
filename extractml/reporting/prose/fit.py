"""The results' account of the polynomials: how well they fit, and which terms are significant."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import pandas as pd

from extractml.findings import SIGNIFICANT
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
from extractml.typeset.numbers import fixed, p_phrase
from extractml.typeset.spans import R2, F, P, Rich, Text, listed, rich, see

# The usual rule: a predicted R² more than this below the adjusted one is a sign of overfitting.
_LARGEST_GAP = 0.2
_MOST_WITH_TERMS = 4  # with more responses, their terms are left to the table
_TERM_KINDS = ("linear", "interaction", "quadratic", "cubic")


@dataclass(frozen=True)
class _Fit:
    """One response's polynomial, with its stored tables."""

    response: str
    label: str
    anova: pd.DataFrame  # indexed by source
    whole_model: pd.Series  # its line of the ANOVA, which is kept apart since a factor may be called `model`
    statistics: pd.Series

    def p(self, source: str) -> float:
        """The p-value of a line of the ANOVA; NaN if it has no test."""
        if source == "model":
            return float(self.whole_model["p"])
        return float(self.anova["p"].get(source, math.nan))

    @property
    def predicts_poorly(self) -> bool:
        predicted = self.statistics["predicted_r2"]
        return bool(predicted < 0 or self.statistics["adjusted_r2"] - predicted > _LARGEST_GAP)


def fit(inputs: ReportInputs) -> Iterator[Paragraph]:
    """Reports the fit, the lack of fit and the significant terms."""
    if inputs.screening:  # its effects have told all this
        return
    run = inputs.run
    fits = []
    for response, label in inputs.polynomials.items():
        lines = run.rows_of("anova", response, label)
        if len(lines):
            anova = lines.drop_duplicates("source", keep="last").set_index("source")
            whole_model = lines[lines["source"] == "model"].iloc[0]
            fits.append(_Fit(response, label, anova, whole_model, run.rows_of("statistics", response, label).iloc[0]))
    if len(fits) == 1:
        yield from paragraph([*_one_fit(inputs, fits[0]), *_terms(inputs, fits[0], named=False)])
    elif fits:
        yield from paragraph(_several_fits(inputs, fits))
        if len(fits) <= _MOST_WITH_TERMS:
            yield from paragraph(sentence for each in fits for sentence in _terms(inputs, each, named=True))
        else:
            yield from paragraph(_commonest_terms(inputs, fits))


def _one_fit(inputs: ReportInputs, fit: _Fit) -> Iterator[Text]:
    subject = opening(the_model(inputs, fit.label)) + " for " + names(inputs, [fit.response])
    statistics = fit.statistics
    p = fit.p("model")
    tables = ("anova", f"anova-{fit.response}", "coefficients")
    if math.isnan(p):
        yield subject + " could not be tested as a whole" + see(*tables) + "."
    else:
        test = rich(" (", F, " = ", fixed(fit.whole_model["f"], 2), ", ", p_phrase(p))
        yield rich(subject, f" was {_verdict(p)}", test, see_also(*tables), ").")
    figures = [R2 + " was " + digits.r2(statistics["r2"])]
    for word in ("adjusted", "predicted"):
        if math.isfinite(statistics[f"{word}_r2"]):
            figures.append(f"the {word} " + R2 + " " + digits.r2(statistics[f"{word}_r2"]))
    yield "Its " + listed(figures) + "."
    if statistics["predicted_r2"] < 0:
        yield "The negative predicted " + R2 + " shows that it predicts new runs less well than their mean would."
    elif fit.predicts_poorly:
        yield "The gap between the last two shows that it describes these runs better than it predicts new ones."
    lack_of_fit = fit.p("lack of fit")
    if lack_of_fit < SIGNIFICANT:
        yield "The lack of fit was significant (" + p_phrase(lack_of_fit) + "), so the model is not adequate."
    elif math.isfinite(lack_of_fit):
        yield "The lack of fit was not significant (" + p_phrase(lack_of_fit) + ")."
    else:
        yield "Lack of fit could not be tested."


def _verdict(p: float) -> str:
    if p < SIGNIFICANT:
        return "significant"
    return "not significant"


def _several_fits(inputs: ReportInputs, fits: list[_Fit]) -> Iterator[Text]:
    subject = opening(the_model(inputs, *(each.label for each in fits)))
    verb = agreeing({each.label for each in fits}, "was", "were")
    significant = [each.response for each in fits if each.p("model") < SIGNIFICANT]
    failing = [each for each in fits if each.p("model") >= SIGNIFICANT]
    table = see("coefficients")
    if significant:
        sentence = subject + f" {verb} significant (" + P + " < 0.05) for " + responses_named(inputs, significant)
        if failing:
            sentence += ", but not for " + _with_p(inputs, failing, "model")
        yield sentence + table + "."
    elif failing:
        yield subject + f" {verb} not significant for " + _with_p(inputs, failing, "model") + table + "."
    ordered = sorted(fits, key=lambda each: each.statistics["r2"])
    ends = [digits.r2(each.statistics["r2"]) + " for " + names(inputs, [each.response]) for each in ordered]
    yield R2 + " ranged from " + ends[0] + " to " + ends[-1] + "."

    lacking = [each for each in fits if each.p("lack of fit") < SIGNIFICANT]
    tested = [each for each in fits if math.isfinite(each.p("lack of fit"))]
    if len(lacking) > _MOST_WITH_TERMS:
        which = responses_named(inputs, [each.response for each in lacking])
        yield "The lack of fit was significant (" + P + " < 0.05) for " + which + "."
    elif lacking:
        yield "The lack of fit was significant for " + _with_p(inputs, lacking, "lack of fit") + "."
    elif len(tested) == len(fits):
        yield "No response showed a significant lack of fit."
    elif tested:
        yield "The lack of fit was not significant wherever it could be tested."
    else:
        yield "Lack of fit could not be tested."
    poor = [
        rich(names(inputs, [each.response]), " (", digits.r2(each.statistics["predicted_r2"]), ")")
        for each in fits
        if each.predicts_poorly
    ]
    if poor:
        equations = agreeing(poor, "that equation", "those equations")
        yield "The predicted " + R2 + " was low for " + listed(poor) + f", so {equations} may predict new runs poorly."


def _with_p(inputs: ReportInputs, fits: list[_Fit], source: str) -> Rich:
    return listed(names(inputs, [each.response]) + " (" + p_phrase(each.p(source)) + ")" for each in fits)


def _significant_terms(inputs: ReportInputs, fit: _Fit) -> list[str]:
    significant = fit.anova.index[fit.anova["p"] < SIGNIFICANT]
    return [term for term in significant if inputs.shown.term_parts(term)]


def _kind(inputs: ReportInputs, term: str) -> str:
    powers = [power for _, _, power in inputs.shown.term_parts(term)]
    if len(powers) > 1:
        return "interaction"
    return {1: "linear", 2: "quadratic"}.get(powers[0], "cubic")


def _terms(inputs: ReportInputs, fit: _Fit, named: bool) -> Iterator[Text]:
    """Lists a polynomial's significant terms by kind. A mixture's are told as the blending of its components."""
    if fit.anova["p"].isna().all():
        return
    lead = "For " + names(inputs, [fit.response]) + ", " if named else rich()
    terms = _significant_terms(inputs, fit)
    by_kind = grouped((_kind(inputs, term), term) for term in terms)
    parts: list[Text] = []
    if fit.p("linear mixture") < SIGNIFICANT:
        parts.append("the linear blending terms")
    for kind in _TERM_KINDS:
        if kind in by_kind:
            noun = "interaction" if kind == "interaction" else f"{kind} term"
            plural = agreeing(by_kind[kind], "", "s")
            parts.append(f"the {noun}{plural} " + listed(map(inputs.shown.term, by_kind[kind])))
    if not parts:
        yield opening(lead + "no single term was significant.")
        return
    verb = "was" if len(terms) == len(parts) == 1 else "were"
    subject = listed(parts) if len(parts) < 3 else in_series(parts)
    yield opening(lead + subject + f" {verb} significant") + ("." if named else " (" + P + " < 0.05).")
    if "linear mixture" in fit.anova.index:
        yield from _blending(inputs, fit, terms)
    if fit.p("curvature") < SIGNIFICANT:
        yield "The centre runs showed significant curvature (" + p_phrase(fit.p("curvature")) + ")."


def _blending(inputs: ReportInputs, fit: _Fit, terms: list[str]) -> Iterator[Text]:
    """Says which pairs of components give more, or less, than their linear blend."""
    if fit.statistics["scale"] != fit.response:  # additivity on another scale is not the reader's
        return
    coefficients = inputs.run.rows_of("coefficients", fit.response, fit.label).set_index("term")["coded"]
    for term in terms:
        pair = [factor.name for factor, _, _ in inputs.shown.term_parts(term)]
        if len(pair) == 2 and set(pair) <= set(inputs.components):
            word = "higher" if coefficients[term] > 0 else "lower"
            response = names(inputs, [fit.response])
            yield "Blends of " + names(inputs, pair) + f" gave {word} " + response + " than linear blending would."


def _commonest_terms(inputs: ReportInputs, fits: list[_Fit]) -> Iterator[Text]:
    responses = grouped((term, each.response) for each in fits for term in _significant_terms(inputs, each))
    most = max(map(len, responses.values()), default=0)
    if most < 2:
        return
    terms = [term for term, its_own in responses.items() if len(its_own) == most]
    subject = agreeing(terms, "The term most often significant was ", "The terms most often significant were ")
    how_many = "all" if most == len(fits) else f"{most} of the"
    yield subject + listed(map(inputs.shown.term, terms)) + f" (for {how_many} {len(fits)} responses)."
