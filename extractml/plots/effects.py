"""Which factors matter: the Pareto chart and the half-normal plot of effects, and each factor's importance."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import ndtri

from extractml.experiment.design_structure import blend_columns
from extractml.figures.axis import Axis
from extractml.figures.canvas import DASHED, Ink, solid
from extractml.figures.chart import GUIDE, LIMIT, POINT, Chart, bars, listed, series, strokes, upright_line
from extractml.figures.page import Page
from extractml.figures.palette import BLACK, BLUE, ORANGE, SKY_BLUE, VERMILION
from extractml.plots.captions import first_of, lettered, stacked, subject
from extractml.plots.inputs import PlotInputs
from extractml.plots.plot import MOST_PANELS, NothingToPlot, Plot, Request
from extractml.results.importance import importance as importance_of
from extractml.results.screening_answer import screening_answer

_MOST_BARS = 20  # in a panel
_MOST_BARS_ON_A_PAGE = 160
_MOST_TAGS = 6
_LARGEST_VSR = 1e6  # a larger ratio comes from a model with next to no error, and says nothing
_EFFECT_COLUMNS = ["term", "effect", "abs_t", "t_limit", "half_normal"]


def pareto_chart(inputs: PlotInputs, request: Request) -> Iterator[Plot]:
    """The standardized effects as bars, the largest first, against the limit of significance."""
    effects, named = _effects(inputs, request)
    room = min(_MOST_BARS, _MOST_BARS_ON_A_PAGE // len(effects))
    panels = []
    for response, table in effects.items():
        rows = table[:room]
        places = np.arange(len(rows))
        size = rows["abs_t"].to_numpy()
        is_negative = (rows["effect"] < 0).to_numpy()
        # In a split plot, each effect has the limit of its own error.
        steps = series(np.repeat(rows["t_limit"], 2), np.add.outer(places, [-0.5, 0.5]).ravel(), LIMIT, "p = 0.05")
        drawn = (
            bars(places[~is_negative], size[~is_negative], 0.65, solid(BLUE), "Positive effect"),
            bars(places[is_negative], size[is_negative], 0.65, solid(ORANGE), "Negative effect"),
            steps,
        )
        terms = listed([str(inputs.shown.term(term)) for term in rows["term"]])
        panels.append(Chart(inputs.shown.name(response), Axis("Standardized effect, |t|", low=0), terms, drawn))
    caption = f"Pareto chart of the standardized effects on {named}. Bars beyond the dashed line are significant."
    if max(map(len, effects.values())) > room:
        caption += f" The {room} largest are shown."
    yield Plot("pareto", caption + _symbols(inputs), Page(tuple(panels), 3), _by_response(effects).copy)


def half_normal(inputs: PlotInputs, request: Request) -> Iterator[Plot]:
    """The sizes of the standardized effects against half-normal quantiles. Those that are noise lie on a line."""
    effects, named = _effects(inputs, request)
    panels = []
    for response, rows in effects.items():
        is_significant = rows["abs_t"] > rows["t_limit"]
        large = rows[is_significant]
        small = rows[~is_significant]
        top = rows["half_normal"].max()
        drawn = (
            series([0, 2 * top], [0, 2 * top], GUIDE, "Noise alone", sets_range=False),
            series(small["abs_t"], small["half_normal"], replace(POINT, fill=None), "Not significant"),
            series(
                large["abs_t"], large["half_normal"], Ink(VERMILION, fill=VERMILION, marker="s", size=3), "p < 0.05"
            ),
        )
        tagged = large[["abs_t", "half_normal", "term"]][:_MOST_TAGS].to_numpy()
        tags = tuple((float(x), float(y), str(inputs.shown.term(term))) for x, y, term in tagged)
        axes = (Axis("Standardized effect, |t|", low=0), Axis("Half-normal quantile", low=0))
        panels.append(Chart(inputs.shown.name(response), *axes, drawn, tags=tags))
    caption = f"Half-normal plot of the standardized effects on {named}.{_symbols(inputs)}"
    yield Plot("half-normal", caption, Page(tuple(panels)), _by_response(effects).copy)


def importance(inputs: PlotInputs, request: Request) -> Iterator[Plot]:
    """Each factor's sensitivity ratio with its limits, or else its total Sobol index."""
    asked = [model for model in inputs.chosen_for(request) if not inputs.family(model[1]).is_baseline]
    if not asked:
        raise NothingToPlot("the model is the mean, on which no factor has an effect.")
    table = importance_of(inputs.run, asked, inputs.workers)
    tables = {key: rows.drop(columns=["response", "model"]) for key, rows in table.groupby(["response", "model"])}
    known = [model for model in asked if tables[model][["vsr", "sobol_total"]].notna().any(axis=None)]
    if not known:
        raise NothingToPlot("the importance of the factors cannot be measured for this model.")
    models = known[:MOST_PANELS]
    room = min(_MOST_BARS, _MOST_BARS_ON_A_PAGE // len(models))
    panels = [_importance_chart(inputs, response, tables[response, label][:room]) for response, label in models]
    caption = f"Importance of the factors for {subject(inputs, models)}."
    if any(panel.x.label == "Sensitivity ratio" for panel in panels):
        caption += (
            " The sensitivity ratio is the held-out error without a factor over that with it, and is shown with its "
            "95% limits; above 1, the model needs the factor."
        )
    if len(inputs.run.dataset.factors) > room:
        caption += f" The {room} most important factors are shown."
    caption += first_of(len(models), len(known))
    name = "-".join(["importance", *(["by-model"] if request.models else [])])
    yield Plot(
        name,
        caption,
        Page(tuple(panels), 3),
        stacked(models, [tables[m] for m in models]).copy,
    )


def _importance_chart(inputs: PlotInputs, response: str, rows: pd.DataFrame) -> Chart:
    has_ratios = rows["vsr"].astype(float).lt(_LARGEST_VSR).all()
    rows = rows.sort_values("vsr" if has_ratios else "sobol_total", ascending=False, kind="stable")
    places = np.arange(len(rows))
    title = inputs.shown.name(response)
    names = listed([inputs.shown.name(name) for name in rows["factor"]])
    ratios = rows[["vsr", "vsr_low", "vsr_high"]].astype(float)
    if not has_ratios:
        indices = bars(places, rows["sobol_total"].astype(float), 0.6, solid(SKY_BLUE))
        return Chart(title, Axis("Total Sobol index", low=0), names, (indices,))
    drawn = (
        bars(places, ratios["vsr"], 0.6, solid(SKY_BLUE)),
        strokes((ratios["vsr_low"], places), (ratios["vsr_high"], places), Ink(BLACK, 0.7)),
        upright_line(1, Ink("#666666", 0.7, dashes=DASHED)),
    )
    return Chart(title, Axis("Sensitivity ratio", low=0), names, drawn)


def _effects(inputs: PlotInputs, request: Request) -> tuple[dict[str, pd.DataFrame], str]:
    """Each response's effects, the largest first, and the words that name the responses and models.

    They are those of a screening design, or else the terms of the response's main polynomial.
    """
    effects = {}
    models = []
    polynomials = inputs.polynomials | {
        name: each for name, each in request.models if inputs.family(each).is_polynomial
    }
    for response in (request.responses or inputs.responses)[:MOST_PANELS]:
        answer = screening_answer(inputs.run, response)
        if answer:
            rows = answer.effects
        elif response in polynomials:
            rows = _terms(inputs, response, polynomials[response])
        else:
            continue
        rows = rows[np.isfinite(rows["abs_t"])].sort_values("abs_t", ascending=False, kind="stable")
        if rows.empty:
            continue
        quantiles = ndtri(1 - (np.arange(len(rows)) + 0.5) / (2 * len(rows)))
        effects[response] = rows.assign(half_normal=quantiles)[_EFFECT_COLUMNS]
        if not answer:
            models.append((response, polynomials[response]))
    if not effects:
        raise NothingToPlot("it takes a screening design, or a polynomial whose terms can be tested.")
    if len(models) == len(effects):
        return effects, subject(inputs, models)
    return effects, lettered([inputs.shown.in_sentence(response) for response in effects])


def _terms(inputs: PlotInputs, response: str, label: str) -> pd.DataFrame:
    """A polynomial's terms as effects. Each one's limit follows from its own confidence interval."""
    rows = inputs.run.rows_of("coefficients", response, label)
    dataset = inputs.run.dataset
    # A component's own coefficient is the response to that component alone, and no effect.
    components = [dataset.factors[column].name for column in blend_columns(dataset.factors, dataset.x)]
    is_effect = [bool(inputs.shown.term_parts(term)) and term not in components for term in rows["term"]]
    rows = rows[np.array(is_effect, bool) & rows["p"].notna()]
    limits = (rows["high"] - rows["low"]) / (2 * rows["se"])
    return rows.assign(effect=rows["coded"], abs_t=rows["t"].abs(), t_limit=limits)


def _symbols(inputs: PlotInputs) -> str:
    shown = inputs.shown
    meanings = [f"{shown.symbol(name)}, {shown.in_sentence(name)}" for name in inputs.run.config.factors]
    return f" {'; '.join(meanings)}."


def _by_response(effects: dict[str, pd.DataFrame]) -> pd.DataFrame:
    return pd.concat(effects, names=["response"]).reset_index(level=0).reset_index(drop=True)
