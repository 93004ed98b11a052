"""Choosing the models, and seeing which of them can be believed."""

import json
from typing import Any

import pandas as pd
from htmltools import Tag, TagChild, tags

from extractml.app import charts, edits, tasks
from extractml.app import widgets as w
from extractml.app.model_presets import FROM_PAPERS, FURTHER, PRESETS, USUAL, ModelPreset
from extractml.app.opened import OpenedStudy
from extractml.app.visit import Visit, action, choose
from extractml.findings.digest import Digest

_VALIDATION = {
    "auto": "Automatic",
    "leave-one-out": "Leave one out",
    "kfold": "k-fold",
    "holdout": "Training and test set",
    "none": "None",
}
_SCREENING_SECTIONS = ("Ranked effects", "Level means")


def render(visit: Visit) -> TagChild:
    tasks.require_readable_table(visit)
    opened = visit.opened()
    study = w.as_argument(opened.name)
    results = w.when_ready(visit, "fit", lambda: _results(visit, opened))
    return [
        w.heading("Models", "Each model is judged on runs that it has not seen.", w.next_step("Explore", "explore")),
        tags.div(results, _chooser(visit, opened), class_="with-right"),
        w.command_line(["compare", study], ["anova", study]),
    ]


def listed_models(opened: OpenedStudy) -> dict[str, dict[str, Any]]:
    """The settings of each model that will be fitted, as a config has them."""
    models = opened.view.models or opened.config.models
    return {label: spec.model_dump(mode="json", exclude_unset=True) for label, spec in models.items()}


def _chooser(visit: Visit, opened: OpenedStudy) -> Tag:
    listed = listed_models(opened)

    def boxes(presets: dict[str, ModelPreset]) -> list[Tag]:
        ticks = []
        for label, preset in presets.items():
            title: TagChild = [preset.title, tags.small(f"{label} · {preset.about}")]
            ticks.append(w.tick_box(title, label in listed, use_model, label))
        return ticks

    def fold(title: str, presets: dict[str, ModelPreset]) -> Tag:
        folded = w.folded(title, boxes(presets))
        folded.attrs.update(open=any(label in listed for label in presets))
        return folded

    known = sorted({*listed, *json.loads(visit.chosen("removed models", "{}"))} - set(PRESETS))
    own = {label: ModelPreset(label, "As the study sets it", {}) for label in known}
    scheme = opened.config.validation.scheme
    return w.card(
        "Models to fit",
        boxes(USUAL | own),
        fold("More models", FURTHER),
        fold("Methods from papers", FROM_PAPERS),
        w.labelled(w.menu("How they are tested", _VALIDATION, scheme, set_validation)),
    )


def _results(visit: Visit, opened: OpenedStudy) -> TagChild:
    fit = tasks.fitted(visit)
    responses = {name: opened.labels[name] for name in opened.config.responses}
    response = visit.chosen_among("response", responses)
    shown = next(iter(fit.comparison.details.values()))
    ranking = shown[shown["response"] == response].drop(columns="response")
    verdict = None
    if response in fit.chosen:
        reason = fit.reasons.get(response, "as you asked")
        verdict = tags.p("The answers use ", tags.b(_title(fit.chosen[response])), f", {reason}.")
    # A finding on the data, such as a typo, shows on every response's tab, since not every tab gets opened.
    findings = [
        finding for finding in fit.comparison.findings if finding.model is None or finding.response in (None, response)
    ]
    # Those on the data and on the model in use come before those on its rivals.
    bearing = [finding for finding in findings if finding.model in (None, fit.chosen.get(response))]
    on_rivals = [finding for finding in findings if finding not in bearing]
    return [
        w.tabs("response", responses, response) if len(responses) > 1 else None,
        w.card(
            "Which model predicts best",
            verdict,
            w.data_table(ranking, {}),
            w.notes_list(visit, fit.comparison.notes, names=opened.labels),
        ),
        w.findings_list(visit, bearing, opened.labels, on_rivals),
        _predictions(visit, opened, fit, response),
        _anova(visit, opened, fit, response),
    ]


def _title(label: str) -> str:
    if label in PRESETS:
        return f"{label} ({PRESETS[label].title})"
    return label


def _predictions(visit: Visit, opened: OpenedStudy, fit: tasks.FittedStudy, response: str) -> TagChild:
    held_out = fit.held_out.get(response)
    if held_out is None or held_out.empty:
        return None
    labels = {label: label for label in held_out["model"].unique()}
    label = visit.chosen_among("plotted model", labels, fit.chosen.get(response))
    figure = charts.observed_against_predicted(held_out[held_out["model"] == label], opened.titles[response])
    return w.card(
        "Observed against predicted",
        w.chart("predicted", figure, "Observed against predicted values"),
        w.hint("Each run is predicted by a fit that left it out. The closer to the line, the better."),
        aside=tags.div(w.labelled(w.menu("Model", labels, label, choose, "plotted model")), class_="toolbar"),
    )


def _anova(visit: Visit, opened: OpenedStudy, fit: tasks.FittedStudy, response: str) -> TagChild:
    title = "Analysis of variance"
    if fit.anova is None:
        return w.card(title, w.hint("It needs a polynomial that these runs can carry, such as the response surface."))
    analysed = fit.anova.table
    labels = {}
    if "model" in analysed:
        labels = {label: label for label in analysed.loc[analysed["response"] == response, "model"].unique()}
    endings = [f": {response}"]
    aside = None
    findings = []
    if labels:
        label = visit.chosen_among("analysed model", labels)
        endings.append(f": {response}, {label}")
        findings = [finding for finding in fit.anova.findings if (finding.response, finding.model) == (response, label)]
        aside = tags.div(w.labelled(w.menu("Model", labels, label, choose, "analysed model")), class_="toolbar")
    sections: dict[str, pd.DataFrame] = {}
    for heading, table in fit.anova.details.items():
        sections |= {heading.removesuffix(ending): table for ending in endings if heading.endswith(ending)}
    first: list[TagChild] = []
    rest = []
    for heading, table in sections.items():
        if heading == "ANOVA" or ("ANOVA" not in sections and heading in _SCREENING_SECTIONS):
            first += [None if heading == "ANOVA" else tags.h3(heading), w.data_table(table, opened.labels)]
        else:
            rest.append(w.folded(heading, w.data_table(table, opened.labels)))
    first.append(w.finding_lines(visit, Digest.of(findings).told, opened.labels))
    more = tags.div(rest, w.notes_list(visit, fit.anova.notes, names=opened.labels), class_="folds")
    return w.card(title, first, more, aside=aside)


@action
def use_model(visit: Visit, label: str, is_used: bool) -> None:
    opened = visit.opened()
    listed = listed_models(opened)
    if is_used == (label in listed):
        return
    # The settings of an unticked model are kept, so that ticking it again brings them back.
    removed = json.loads(visit.chosen("removed models", "{}"))
    spec = None
    if is_used:
        spec = removed.get(label) or PRESETS[label].spec
    else:
        visit.choose("removed models", json.dumps(removed | {label: listed[label]}))
    visit.edit(edits.model_changes(opened.config, listed, label, spec))


@action
def set_validation(visit: Visit, scheme: str) -> None:
    visit.edit({"validation.scheme": scheme})
