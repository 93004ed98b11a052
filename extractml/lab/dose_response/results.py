"""The tables, findings and methods sentence of dose-response curves."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from extractml.errors import listing
from extractml.findings import Finding
from extractml.lab.dose_response.curve import DOSES_FOR_PLATEAUS, Logistic
from extractml.lab.dose_response.estimate import Potency
from extractml.lab.wording import in_sentence, name_in_sentence, quantity
from extractml.tables.layout.header_names import Header
from extractml.tables.syntax.grammar import is_number
from extractml.text import with_shared_decimals, with_unit

_USUAL_R2 = 0.9  # a curve that explains less does not describe the data
_WIDE_LIMITS = 10  # high over low
_COLUMNS = ("sample", "ic50", "low", "high", "unit", "midpoint", "slope", "bottom", "top", "r2", "n", "note")


def ic50_table(potencies: Sequence[Potency]) -> pd.DataFrame:
    """A row per sample, with its IC50, the 95% limits and the curve."""
    rows = []
    for potency in potencies:
        sample = potency.sample
        ic50, low, high = potency.ic50
        row = {
            "sample": sample.sample,
            "ic50": ic50,
            "low": low,
            "high": high,
            "unit": sample.series.x_unit,
            "n": int(sample.groups.n.sum()),
            "note": f"IC50 {potency.bound}" if potency.bound else "no IC50",
        }
        if potency.curve:
            bottom, top = sorted(potency.curve.parameters[:2])
            row |= {"midpoint": potency.curve.midpoint, "slope": potency.curve.slope, "bottom": bottom, "top": top}
            row |= {"r2": potency.r2, "note": _held(potency.curve)}
        rows.append(row)
    return pd.DataFrame(rows, columns=_COLUMNS)


def manuscript_table(potencies: Sequence[Potency]) -> pd.DataFrame:
    """A row per sample, as a paper prints it."""
    rows = []
    for potency in potencies:
        ic50, low, high = with_shared_decimals(potency.ic50, 3)
        curve = potency.curve
        row = {
            "Sample": potency.sample.sample,
            with_unit("IC50", potency.sample.series.x_unit): ic50 or potency.bound or "not determined",
            "95% CI": f"{low} to {high}" if curve else "",
            "Hill slope": f"{curve.slope:.2f}" if curve else "",
            "R²": f"{potency.r2:.3f}" if curve else "",
        }
        rows.append(row)
    return pd.DataFrame(rows).fillna("")


def _held(curve: Logistic) -> str:
    """Names the plateaus that were not fitted, as in `top held at 100%`."""
    levels = sorted(curve.parameters[list(curve.held)])
    return " and ".join(f"{'top' if level else 'bottom'} held at {level:g}%" for level in levels)


def shared_response(potencies: Sequence[Potency]) -> str | None:
    """What was measured, as it stands in a sentence. None where the columns are named after samples or assays."""
    responses = {potency.sample.series.response for potency in potencies}
    if len(responses) > 1 or responses == {"response"}:
        return None
    return in_sentence(responses.pop())


def sample_in_sentence(potency: Potency, potencies: Sequence[Potency]) -> str:
    """What tells a sample from the others, as it stands in a sentence. Empty for a lone one that has no name."""
    series = potency.sample.series
    names = []
    for header, value in series.condition.items():
        if not is_number(value):
            names.append(name_in_sentence(value))
        elif Header(header).unit:
            names.append(str(quantity(value, header)))
        else:
            names.append(f"{in_sentence(header)} {value}")
    if len({other.sample.series.response for other in potencies}) > 1:
        names.append(name_in_sentence(Header(series.response).label.lstrip("% ")))
    if len(names) > 1:
        return f"{names[0]} ({', '.join(names[1:])})"
    return "".join(names)


def methods(potencies: Sequence[Potency]) -> str:
    """What was done, for a paper."""
    sentences = []
    if any(potency.curve for potency in potencies):
        response = shared_response(potencies) or "response"
        sentences.append(
            f"For each sample, a four-parameter logistic curve was fitted to the {response} by least squares. The IC50 "
            "is the dose at which the curve passes 50%, and its 95% confidence interval was calculated on the "
            "logarithmic scale by the delta method."
        )
    constrained = []
    for potency in potencies:
        if potency.curve and potency.curve.held:
            name = sample_in_sentence(potency, potencies)
            constrained.append(" for ".join(filter(None, [_held(potency.curve), name])))
    if constrained:
        sentences.append(f"Plateaus that the doses did not define were fixed ({'; '.join(constrained)}).")
    if not all(potency.curve for potency in potencies):
        sentences.append("No IC50 was calculated where the tested doses did not enclose it.")
    return " ".join(sentences)


def findings_of(potency: Potency) -> list[Finding]:
    """What to beware of in one sample."""
    name = potency.sample.sample
    curve = potency.curve
    if curve is None:
        return [Finding("no-ic50", potency.reason, name)]
    findings = []
    if curve.held:
        cause = "The doses do not show where the curve levels off"
        if len(potency.sample.doses) < DOSES_FOR_PLATEAUS:
            cause = f"Fewer than {DOSES_FOR_PLATEAUS} doses cannot give the plateaus"
        findings.append(Finding("plateau-held", f"{cause}, so it was fitted with its {_held(curve)}.", name))
    _, low, high = potency.ic50
    doubts = []
    if potency.r2 < _USUAL_R2:
        doubts.append(f"the curve's R² is only {potency.r2:.2f}")
    if not np.isfinite(high) or high > _WIDE_LIMITS * low:
        doubts.append(f"its limits are more than {_WIDE_LIMITS}-fold apart")
    if doubts:
        findings.append(Finding("uncertain-ic50", f"The IC50 is rough: {listing(doubts)}.", name))
    if curve.misfits:
        message = "The means lie farther from the curve than their replicates explain, so the limits rest on the means."
        findings.append(Finding("doses-scatter", message, name))
    return findings
