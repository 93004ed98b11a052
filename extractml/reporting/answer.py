"""The report's opening answer, and its sections on the optimum and its confirmation."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from extractml.arrays import seed_of
from extractml.errors import listing
from extractml.figures import fits, slices, training
from extractml.findings import Finding
from extractml.fitting import optimum_tables
from extractml.fitting.confirmation import confirm_with
from extractml.fitting.recommendation import Recommendation
from extractml.optimization.outlook import NEAR_THE_BEST, intervals
from extractml.optimization.pareto import pareto_front
from extractml.reporting.blocks import Block, Bullets, Figure, Paragraph, Table
from extractml.reporting.effects import factor_pairs
from extractml.reporting.material import Material
from extractml.storage.results import confirmations
from extractml.text import significant


def answer(material: Material) -> Iterator[Block]:
    found, surface = material.found, material.by_surface
    if found:
        yield Paragraph(_headline(material, found) + _caution(material), lead=True)
    yield Paragraph(_why(material))
    if found:
        conditions, expected = optimum_tables.conditions(found), optimum_tables.expectations(material.run, found)
        if surface:
            conditions["response surface's optimum"] = optimum_tables.conditions(surface)["setting"]
            rival = optimum_tables.expectations(material.run, surface).set_index("response")
            promise = rival["predicted"] + (" (" + rival["95% interval"] + ")" if "95% interval" in rival else "")
            expected["response surface, at its optimum"] = expected["response"].map(promise)
        window = f"Within its window a factor may move alone while desirability keeps {NEAR_THE_BEST:.0%} of its value."
        both = pd.concat([one.table[:1].assign(optimum_of=one.choice.name) for one in (found, surface) if one])
        yield Table("Best conditions", f"The best conditions. {window}", conditions, both)
        caption = "What to expect there. Intervals are for one new run."
        yield Table("Expected", caption, expected, _expected_numbers(found))
    if findings := list(_merged([*_relevant(material), *(found.findings if found else ())])):
        yield Paragraph("Findings:")
        yield Bullets(tuple(findings))


def _headline(material: Material, found: Recommendation) -> str:
    dataset, x = material.run.dataset, found.x[:1]
    settings = (
        f"{f.name} {f.written(value)} {f.unit or ''}".strip() for f, value in zip(dataset.factors, x[0], strict=True)
    )
    text = f"The best conditions are {listing(settings, 12)}."
    if material.brief:
        return text
    results = []
    for response in dataset.responses:
        if model := found.landscape.models.get(response.name):
            low, high = (intervals(model, x)[end][0] for end in ("low", "high"))
            span = "" if np.isnan(low) else f" (95% interval {significant(low)} to {significant(high)})"
            results.append(f"{response.name} {significant(model.predict(x)[0])} {response.unit or ''}".strip() + span)
    return f"{text} There, expect {'; '.join(results)}."


def _caution(material: Material) -> str:
    """An answer that rests on a useless model must not look like any other."""
    run = material.run
    warned = {(finding.response, finding.model) for finding in run.findings if finding.code == "not-better-than-mean"}
    useless = [
        name
        for name, label in material.choice.labels.items()
        if (name, label) in warned or run.config.models[label].family == "mean"
    ]
    return (
        f" Do not rely on this for {listing(useless)}: on unseen runs the model does no better than the mean."
        if useless
        else ""
    )


def _why(material: Material) -> str:
    responses: dict[tuple[str, str], list[str]] = {}
    for response, label in material.choice.labels.items():
        r2 = material.run.rows_of("comparison", response, label)["r2"].iloc[0]
        reason = material.choice.reasons.get(response, "as asked")
        responses.setdefault((label, reason), []).append(
            response if pd.isna(r2) else f"{response} (held-out R² {r2:.3f})"
        )
    return " ".join(
        f"For {listing(names, 12)} the model is {label}, {reason}." for (label, reason), names in responses.items()
    )


def _expected_numbers(found: Recommendation) -> pd.DataFrame:
    return pd.DataFrame(
        {"response": response, "model": found.choice.labels[response], "predicted": model.predict(found.x[:1])[0]}
        | {end: values[0] for end, values in intervals(model, found.x[:1]).items()}
        for response, model in found.landscape.models.items()
    )


def _relevant(material: Material) -> Iterator[Finding]:
    """On the table, on the models that the answer rests on, on failures, and on the confirmation."""
    run, pairs = material.run, {*material.choice.labels.items(), *material.surfaces.items()}
    yield from run.findings_on(pairs)
    for finding in run.findings:
        if finding.model and finding.response and finding.model not in run.labels(finding.response):
            yield finding
    for _, measured in confirmations(run):
        yield from confirm_with(run, measured, list(material.choice.labels.items())).findings


def _merged(findings: list[Finding]) -> Iterator[str]:
    """A finding that many responses share is told once."""
    alike: dict[tuple[str, str | None], list[Finding]] = {}
    for finding in findings:
        alike.setdefault((finding.code, finding.model), []).append(finding)
    for group in alike.values():
        others = dict.fromkeys(finding.response for finding in group[1:] if finding.response)
        if len(others) >= 2:
            yield f"{group[0]} The same holds, with other figures, for {listing(others, 12)}."
        else:
            yield from map(str, group)


def optimum(material: Material) -> Iterator[Block]:
    if not (found := material.found):
        return
    landscape, spec = found.landscape, material.run.config.optimize
    aims = [landscape.goals.goals[index] for index in landscape.goals.aims]
    listed = "The Pareto front" if spec.combine == "pareto" else "The best conditions, and distinct alternatives"
    yield Table("Alternatives", f"{listed}.", optimum_tables.alternatives(found), found.table, appendix=material.brief)
    if len(material.rivals) > 1:
        caption = "Each model's optimum, and what every model predicts there."
        yield Table(
            "Each model's optimum", caption, optimum_tables.side_by_side(material.rivals), appendix=len(aims) > 2
        )
    searched = [one for one in material.rivals or [found] if len(one.convergence)]
    if searched:
        column, measure = (
            ("desirability",) * 2 if len(aims) != 1 else (f"{aims[0].name}_predicted", material.with_unit(aims[0].name))
        )
        panels = {one.choice.name: (one.convergence[column], measure) for one in searched}
        caption = f"The {spec.method.upper()} search for the best conditions: the best point after each generation."
        yield Figure("optimum-search", caption, training.convergence, (panels,))
    if (len(aims) > 1 or any(goal.limited for goal in landscape.goals.goals)) and (pairs := factor_pairs(material)[:3]):
        caption = "Desirability, with the other factors at the best conditions."
        yield Figure("desirability", caption, slices.overlay, (material.cuts, landscape, pairs))
    if 1 < len(aims) <= 5:
        rng = np.random.default_rng(seed_of(material.run.config.seed, "front"))
        front = (
            found.x
            if spec.combine == "pareto"
            else pareto_front(landscape, replace(found.best, points=found.x), 25, rng)
        )
        values = pd.DataFrame(
            landscape.values(front)[:, landscape.goals.aims], columns=[material.with_unit(aim.name) for aim in aims]
        )
        if len(front) > 1:
            yield Figure(
                "pareto-front",
                "The Pareto front: no goal can gain there without another losing.",
                fits.pareto,
                (values,),
            )


def confirmation(material: Material) -> Iterator[Block]:
    pairs = [(response, label) for response in material.responses for label in material.labels(response)]
    for name, measured in confirmations(material.run):
        chosen = confirm_with(material.run, measured, list(material.choice.labels.items()))
        caption = f"New measurements ({name}) against the predictions, with 95% limits for the mean of n runs."
        yield Table(
            "Confirmation", caption, chosen.summary, chosen.table, {"measurements": name}, len(chosen.table) > 40
        )
        scores = confirm_with(material.run, measured, pairs).metrics
        shown = scores[["response", "model", "n", "rmse", "mae", "mre_pct", "tic", "r2"]].dropna(axis=1, how="all")
        yield Table(
            "Confirmation errors",
            f"Each model's error on {name}.",
            shown,
            scores,
            {"measurements": name},
            len(scores) > 40,
        )
