"""The report's section on the polynomials: their equations, ANOVA, coefficients and residuals."""

from collections.abc import Iterator

import pandas as pd

from extractml.plots.plot import Request
from extractml.reporting.figure_blocks import figures
from extractml.reporting.inputs import ReportInputs
from extractml.reporting.sections.anova import anova_table, coefficients_table, model_of
from extractml.reporting.sections.equations import coded_texts, equations
from extractml.results.anova_tables import STATISTICS, TitledTable, surface_tables
from extractml.results.model_choice import polynomials_of
from extractml.typeset.blocks import Block, Column, NumberSheet, Place, Table
from extractml.typeset.frames import columns_of, header_text
from extractml.typeset.numbers import STARS_NOTE, fixed, number, p_text, stars
from extractml.typeset.spans import Text, rich

_MOST_PAPER_ROWS = 70  # a longer table would break up the text
_IN_THE_SUPPLEMENT = ("fit_summary", "steps", "stationary_point")  # the other details are for the author
_IN_A_LAYOUT_OF_ITS_OWN = ("coding", "equations", "anova", "coefficients")
_TITLES = {"fit_summary": "Sequential tests of the polynomial’s order", "steps": "Steps in the selection of terms"}


def response_surface(inputs: ReportInputs) -> Iterator[Block]:
    """Shows the equations with one ANOVA, or with one table of coefficients. The supplement has the details."""
    pairs = list(inputs.polynomials.items())
    if not pairs:
        return
    run = inputs.run
    place = Place.SUPPLEMENT if inputs.screening else Place.PAPER
    yield from equations(inputs, place)
    if max(len(run.rows_of("coefficients", *pair)) for pair in pairs) > _MOST_PAPER_ROWS:
        place = Place.SUPPLEMENT
    if len(pairs) == 1:
        response, label = pairs[0]
        yield anova_table(inputs, response, label, "anova", place)
    else:
        yield coefficients_table(inputs, place)
    statistics = [run.rows_of("statistics", *pair).assign(response=pair[0], model=pair[1]) for pair in pairs]
    yield NumberSheet("Fit statistics", pd.concat(statistics)[["response", "model", *STATISTICS]])
    for response, main_label in pairs:
        others = [label for label in polynomials_of(run, response) if label in inputs.labels(response)]
        for label in dict.fromkeys([main_label, *others]):
            yield from _details(inputs, response, label)
    request = Request(models=tuple(pairs), summary=True)
    yield from figures(inputs, "residuals", place if len(pairs) == 1 else Place.SUPPLEMENT, 6, request)


def _details(inputs: ReportInputs, response: str, label: str) -> Iterator[Block]:
    """Gives one polynomial's tables, for Excel and for reading."""
    tables = surface_tables(inputs.run, response, label)
    is_first = (response, label) == next(iter(inputs.polynomials.items()))
    if len(inputs.polynomials) > 1 or not is_first:
        yield anova_table(inputs, response, label, f"anova-{response}", Place.SUPPLEMENT)
    yield _coefficients(inputs, response, label, tables["coefficients"].rows)
    for key, table in tables.items():
        if key != "coding":
            yield NumberSheet(table.heading, table.rows, {"response": response, "model": label})
        elif is_first:  # it is the same for every polynomial
            yield NumberSheet(table.heading, table.rows)
        if key not in _IN_A_LAYOUT_OF_ITS_OWN:
            yield _detail(inputs, response, label, key, table)


def _detail(inputs: ReportInputs, response: str, label: str, key: str, table: TitledTable) -> Table:
    caption = rich(_TITLES.get(key, table.heading), " for ", model_of(inputs, response, label))
    columns = columns_of(table.rows, inputs.shown)
    if key == "stationary_point":
        if table.rows["actual"].notna().any():  # each factor has its own unit, so they cannot share their decimals
            columns[-1] = Column("Actual", [number(value) for value in table.rows["actual"]])
        point = inputs.run.rows_of(key, response, label).iloc[0]
        caption += f": a {point['kind']}"
        if pd.notna(point["predicted"]):
            caption += " outside the runs" * (not point["inside"])
            caption += ", at " + inputs.shown.quantity(response, inputs.written(response, point["predicted"]))
    caption += "."
    place = Place.SUPPLEMENT if key in _IN_THE_SUPPLEMENT and not inputs.brief else Place.HTML
    return Table(f"{key}-{response}", caption, columns, place=place, folded=True)


def _coefficients(inputs: ReportInputs, response: str, label: str, rows: pd.DataFrame) -> Table:
    rows = rows.dropna(subset="coded")
    columns = [
        Column("Term", [inputs.shown.term(term) for term in rows["term"]], "left"),
        Column("Coefficient", coded_texts(rows)),
        Column("SE", coded_texts(rows, "se")),
        Column("Lower", coded_texts(rows, "low"), group="95% confidence limits"),
        Column("Upper", coded_texts(rows, "high"), group="95% confidence limits"),
        Column(header_text("p"), [p_text(p) + stars(p) for p in rows["p"]]),
        Column("VIF", [fixed(vif, 2) for vif in rows["vif"]]),
    ]
    caption = rich("Coefficients, in coded factors, of ", model_of(inputs, response, label), ".")
    notes: list[Text] = ["SE, standard error; VIF, variance inflation factor.", STARS_NOTE]
    return Table(f"coefficients-{response}", caption, columns, notes, Place.SUPPLEMENT)
