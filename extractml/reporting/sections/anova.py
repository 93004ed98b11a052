"""The ANOVA of one polynomial, and the coefficients of several side by side."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from extractml.reporting.inputs import ReportInputs
from extractml.reporting.sections.equations import coded_texts
from extractml.reporting.wording import on_fitted_scale, squares_type, symbols_note
from extractml.typeset.blocks import Column, Place, Table
from extractml.typeset.frames import header_text
from extractml.typeset.numbers import STARS_NOTE, decimals_for, fixed, number, p_text, stars
from extractml.typeset.spans import R2, P, Rich, Text, joined, listed, rich

_ABSENT = "–"
_SMALLER = 0.1  # the quantile of the mean squares at which, as a rule, the error's lies
_MOST_DECIMALS = 7  # with more, powers of ten are easier to read
_LARGEST_WRITTEN_OUT = 1e9
_SELECTED = rich(
    "The terms were selected on these runs; the model’s ", P, "-value allows for that, and those of the terms do not."
)


def anova_table(inputs: ReportInputs, response: str, label: str, key: str, place: Place) -> Table:
    """Lays out an ANOVA with stars, and with the statistics of the fit in its footnote."""
    anova = inputs.run.rows_of("anova", response, label)
    statistics = inputs.run.rows_of("statistics", response, label).iloc[0]
    columns = [
        Column("Source", list(_sources(inputs, list(anova["source"]))), "left"),
        Column(header_text("ss"), squares(anova, "ss")),
        Column("df", [fixed(df, 0) for df in anova["df"]]),
        Column(header_text("ms"), squares(anova, "ms")),
        Column(header_text("f"), [number(f, 3) if f >= _LARGEST_WRITTEN_OUT else fixed(f, 2) for f in anova["f"]]),
        Column(header_text("p"), [p_text(p) + stars(p) for p in anova["p"]]),
    ]
    notes = [_statistics_note(statistics), *_method_notes(inputs, [statistics]), STARS_NOTE]
    caption = rich("Analysis of variance of ", model_of(inputs, response, label), ".")
    return Table(key, caption, columns, notes, place, priority=1)


def squares(anova: pd.DataFrame, column: str) -> list[Text]:
    """Writes sums of squares or mean squares with the decimals that give the smaller mean squares three digits."""
    decimals = decimals_for((anova["ss"] / anova["df"]).quantile(_SMALLER), 3)
    if decimals > _MOST_DECIMALS or anova["ss"].max() >= _LARGEST_WRITTEN_OUT:
        return [number(value, 3) for value in anova[column]]
    return [fixed(value, decimals) for value in anova[column]]


def model_of(inputs: ReportInputs, response: str, label: str) -> Rich:
    """Names a polynomial for a caption: "the quadratic model (RSM) of TPC"."""
    form = inputs.run.rows_of("statistics", response, label).iloc[0].get("form", "")
    name = inputs.shown.model(label)
    what = on_fitted_scale(inputs, response, label, inputs.shown.in_sentence(response))
    if form and "+" not in form and form != name.lower():
        return rich(f"the {form} model ({name}) of ", what)
    return rich(f"the {name} model of ", what)


def coefficients_table(inputs: ReportInputs, place: Place) -> Table:
    """Gives each response a column: its coded coefficients with stars, above the statistics of its fit."""
    run = inputs.run
    shown = inputs.shown
    by_response = {}
    for response, label in inputs.polynomials.items():
        table = run.rows_of("coefficients", response, label).dropna(subset="coded")
        marks = [
            stars(p) if _has_a_meaningful_test(inputs, term) else "" for term, p in table[["term", "p"]].to_numpy()
        ]
        cells = [text + mark for text, mark in zip(coded_texts(table), marks, strict=True)]
        by_response[response] = dict(zip(table["term"], cells, strict=True))
    terms = list(dict.fromkeys(term for cells in by_response.values() for term in cells))
    terms.sort(key=lambda term: _term_order(inputs, term))
    summaries = {response: _summary(inputs, response, label) for response, label in inputs.polynomials.items()}
    headings = list(next(iter(summaries.values())))

    labels = list(dict.fromkeys(inputs.polynomials.values()))
    columns = [Column("Term", [*map(shown.term, terms), *headings], "left")]
    for response, label in inputs.polynomials.items():
        header = on_fitted_scale(inputs, response, label, shown.with_unit(response))
        if len(labels) > 1:
            header += f", {shown.model(label)}"
        cells = [by_response[response].get(term, _ABSENT) for term in terms]
        columns.append(Column(header, [*cells, *summaries[response].values()]))
    statistics = [run.rows_of("statistics", *pair).iloc[0] for pair in inputs.polynomials.items()]
    notes: list[Text] = [symbols_note(inputs), "CV, coefficient of variation."]
    if any(_ABSENT in column.cells for column in columns):
        notes.append(f"{_ABSENT}, not in the model, or not estimable.")
    if inputs.design.components:
        notes.append("The linear terms of a mixture are not tested against 0.")
    notes += [*_method_notes(inputs, statistics, with_type=False), STARS_NOTE]
    models = listed(map(shown.model, labels))
    caption = f"Regression coefficients (in coded factors) and fit statistics of the {models} models."
    return Table("coefficients", caption, columns, notes, place, rules=[len(terms)], priority=1)


def _has_a_meaningful_test(inputs: ReportInputs, term: str) -> bool:
    """A mixture's linear coefficient is the response to the pure component, which no one expects to be 0."""
    parts = inputs.shown.term_parts(term)
    return not (len(parts) == 1 and parts[0][0].name in inputs.components)


def _term_order(inputs: ReportInputs, term: str) -> tuple[int, int, list[int]]:
    """The intercept comes first, and then within each degree the products before the powers."""
    parts = inputs.shown.term_parts(term)
    positions = [inputs.run.dataset.factors.index(factor) for factor, _, _ in parts]
    return sum(power for _, _, power in parts), -len(parts), positions


def _summary(inputs: ReportInputs, response: str, label: str) -> dict[Text, Text]:
    statistics = inputs.run.rows_of("statistics", response, label).iloc[0]
    anova = inputs.run.rows_of("anova", response, label)
    # A factor may be called `model`, and its line comes after the model's own.
    model_p = anova.loc[anova["source"] == "model", "p"].iloc[0]
    lack_of_fit_p = next(iter(anova.loc[anova["source"] == "lack of fit", "p"]), np.nan)
    cells = {header_text(name): fixed(statistics[name], 4) for name in ("r2", "adjusted_r2", "predicted_r2")}
    cells["CV (%)"] = fixed(statistics["cv_pct"], 2)
    cells[P + " (model)"] = p_text(model_p)
    cells[P + " (lack of fit)"] = p_text(lack_of_fit_p)
    return {heading: cell or _ABSENT for heading, cell in cells.items()}


def _sources(inputs: ReportInputs, sources: list[str]) -> Iterator[Text]:
    """Names an ANOVA's lines. A factor may be called `block` or `total`, so the terms are known by their place."""
    shown = inputs.shown
    residual = max(index for index, source in enumerate(sources) if source == "residual")
    terms = range(sources.index("model") + 1, residual)
    for index, source in enumerate(sources):
        parts = shown.term_parts(source)
        if index not in terms:
            yield "Corrected total" if source == "total" else source.capitalize()
        elif len(parts) == 1 and parts[0][2] == 1:
            yield shown.term(source) + ", " + shown.in_sentence(parts[0][0].name)
        else:
            yield shown.term(source)


def _statistics_note(statistics: pd.Series) -> Text:
    figures: list[tuple[Text, Text]] = [
        (R2, fixed(statistics["r2"], 4)),
        ("adjusted " + R2, fixed(statistics["adjusted_r2"], 4)),
        ("predicted " + R2, fixed(statistics["predicted_r2"], 4)),
        ("coefficient of variation", fixed(statistics["cv_pct"], 2) + "%" * pd.notna(statistics["cv_pct"])),
        ("adequate precision", fixed(statistics["adequate_precision"], 1)),
    ]
    known = [rich(name, " = ", value) for name, value in figures if value]
    return joined("; ", known) + "." * bool(known)


def _method_notes(inputs: ReportInputs, statistics: list[pd.Series], with_type: bool = True) -> Iterator[Text]:
    """Says what a reader must know to read the tests rightly."""
    dataset = inputs.run.dataset
    if with_type:
        yield f"Sums of squares are Type {squares_type(inputs)}; df, degrees of freedom."
    if dataset.declared_groups:
        yield "Runs of one group are not independent, so the fit and its tests use each group’s mean."
    if dataset.whole_plots is not None:
        yield "Terms that change only between whole plots are tested against the whole-plot error."
    if dataset.block_names:
        yield R2 + " is measured from the blocks’ means."
    if any(row.get("selected") for row in statistics):
        yield _SELECTED
