"""The answer to a screening design: which factors matter."""

from collections.abc import Iterator

import pandas as pd

from extractml.models.transform import Transform
from extractml.reporting.figure_blocks import figures
from extractml.reporting.inputs import ReportInputs
from extractml.reporting.sections.anova import squares
from extractml.reporting.wording import on_scale, symbols_note
from extractml.results.anova_tables import screening_tables
from extractml.results.screening_answer import ScreeningAnswer
from extractml.typeset.blocks import Block, Column, NumberSheet, Place, Table
from extractml.typeset.frames import header_text
from extractml.typeset.numbers import MINUS, STARS_NOTE, fixed, number, p_phrase, p_text, stars
from extractml.typeset.spans import R2, F, Rich, Text, italic, joined, rich, sub

_MOST_TABLES_OF_EFFECTS = 2  # in the paper; more responses share one table
_LENTH = "The runs leave too little for an error term, so effects are tested by Lenth’s method."


def screening(inputs: ReportInputs) -> Iterator[Block]:
    """Ranks the effects. Those of a design that also maps a surface go to the supplement."""
    answers = inputs.screening
    is_summarized = len(answers) > _MOST_TABLES_OF_EFFECTS
    if is_summarized:
        yield _effects_side_by_side(inputs)
    for response in inputs.responses:
        tables = screening_tables(inputs.run, response)
        for table in tables.values():
            yield NumberSheet(table.heading, table.rows, {"response": response})
        answer = answers.get(response)
        if "effects" in tables:
            place = Place.PAPER if answer and not is_summarized else Place.SUPPLEMENT
            yield _ranked_effects(inputs, response, tables["effects"].rows, answer, place)
        if "level_means" in tables:
            # Range analysis is what a paper on an orthogonal array prints.
            is_main = bool(answer) and not is_summarized and not inputs.design.is_two_level
            place = Place.PAPER if is_main else Place.SUPPLEMENT
            yield _range_analysis(inputs, response, tables["level_means"].rows, place)
        if answer:
            yield NumberSheet("Screening", answer.model, {"response": response})
            yield NumberSheet("Next ranges", answer.factors, {"response": response})
    if answers:
        yield from figures(inputs, "pareto", Place.PAPER, 1)
        yield from figures(inputs, "half-normal", Place.PAPER, 2)


def _ranked_effects(
    inputs: ReportInputs, response: str, effects: pd.DataFrame, answer: ScreeningAnswer | None, place: Place
) -> Table:
    shown = inputs.shown
    columns = [
        Column("Rank", list(map(str, effects["rank"]))),
        Column("Term", [_term_with_label(inputs, term) for term in effects["term"]], "left"),
        Column("Effect", [_written(inputs, response, effect, 1) for effect in effects["effect"]]),
    ]
    columns.append(Column(header_text("ss"), squares(effects, "ss")))
    columns.append(Column("df", list(map(str, effects["df"]))))
    columns.append(Column(header_text("contribution_pct"), [fixed(share, 1) for share in effects["contribution_pct"]]))
    if "p" in effects:
        columns.append(Column(header_text("f"), [fixed(f, 2) for f in effects["f"]]))
        columns.append(Column(header_text("p"), [p_text(p) + stars(p) for p in effects["p"]]))
    aliases = effects.get("aliases", pd.Series()).fillna("")
    if aliases.any():
        columns.append(
            Column("Aliases", [joined(", ", map(shown.term, names.split(", "))) for names in aliases], "left")
        )
    notes: list[Text] = [_meaning_of_effect(inputs)]
    if answer:
        notes.append(_model_note(answer.model.iloc[0]))
    if (effects["error"] == "Lenth").any():
        notes.append(_LENTH)
    caption = "Effects of the factors on " + _analysed(inputs, response, shown.in_sentence(response)) + ", ranked."
    return Table("screening", caption, columns, [*notes, STARS_NOTE], place, stub=2, priority=1)


def _range_analysis(inputs: ReportInputs, response: str, level_means: pd.DataFrame, place: Place) -> Table:
    """Gives each factor a row: the sums and means at its levels, and the range of the means."""
    shown = inputs.shown
    by_factor = {str(name): rows for name, rows in level_means.groupby("factor", sort=False)}
    columns = [
        Column("Factor", [shown.with_unit(name) for name in by_factor], "left"),
        Column("Levels", [_levels(inputs, name, rows["level"]) for name, rows in by_factor.items()], "left"),
    ]
    for name, letter, group in (("sum", "K", "Sum"), ("mean", "k", "Mean")):
        for level in range(max(map(len, by_factor.values()))):
            values = [rows[name].iloc[level] if level < len(rows) else float("nan") for rows in by_factor.values()]
            cells = [_written(inputs, response, value) for value in values]
            columns.append(Column(italic(letter) + sub(str(level + 1)), cells, group=group))
    ranges = [_written(inputs, response, rows["range"].iloc[0]) for rows in by_factor.values()]
    columns.append(Column("Range, " + italic("R"), ranges))
    caption = "Range analysis of " + _analysed(inputs, response, shown.in_sentence(response)) + "."
    notes = ["The sums and means are those at each factor’s levels, in the order given."]
    return Table("level-means", caption, columns, notes, place, stub=2)


def _levels(inputs: ReportInputs, name: str, levels: pd.Series) -> str:
    text = ", ".join(map(str, levels))
    if any(factor.categorical for factor in inputs.run.dataset.factors if factor.name == name):
        return text
    return text.replace("-", MINUS)


def _scale(inputs: ReportInputs, response: str) -> str:
    """The scale on which a response's effects were worked out."""
    stored = inputs.run.rows_of("screening", response)
    if len(stored):
        return stored["scale"].iloc[0]
    # A run without that table has no automatic transform either, so its config names the scale.
    return Transform.named(inputs.run.config.responses[response].transform).written(response)


def _analysed(inputs: ReportInputs, response: str, name: str) -> Rich:
    """Names what the effects are of: the response with its unit, or a function of it."""
    scale = _scale(inputs, response)
    if scale == response:
        return name + inputs.shown.bracketed_unit(response)
    return on_scale(scale, response, name)


def _written(inputs: ReportInputs, response: str, value: float, more_decimals: int = 0) -> Text:
    if _scale(inputs, response) == response:
        return inputs.written(response, value, more_decimals)
    return number(value)


def _term_with_label(inputs: ReportInputs, term: str) -> Rich:
    shown = inputs.shown
    if shown.has(term):
        return shown.symbol(term) + ", " + shown.in_sentence(term)
    return shown.term(term)


def _meaning_of_effect(inputs: ReportInputs) -> str:
    if inputs.design.kind == "orthogonal-array" or max(inputs.design.levels, default=2) > 2:
        return "The effect of a factor with more than two levels is the range of its level means."
    return "An effect is the change in the mean response from the low level to the high one."


def _model_note(model: pd.Series) -> Rich:
    figures: list[Text] = []
    if pd.notna(model["p"]):
        figures += [F + f"({model['df']}, {model['error_df']}) = " + number(model["f"]), p_phrase(model["p"])]
    figures.append(R2 + f" = {fixed(model['r2'], 4)}")
    if pd.notna(model["adjusted_r2"]):
        figures.append("adjusted " + R2 + f" = {fixed(model['adjusted_r2'], 4)}")
    return rich(f"Model of {model['terms']}: ", joined(", ", figures), ".")


def _effects_side_by_side(inputs: ReportInputs) -> Table:
    """Gives each response a column of effects with stars, above the test of them all."""
    answers = inputs.screening
    terms = list(dict.fromkeys(term for answer in answers.values() for term in answer.effects["term"]))
    order = {factor.name: position for position, factor in enumerate(inputs.run.dataset.factors)}
    terms.sort(key=lambda term: order.get(term, len(order)))
    stub = [*map(inputs.shown.term, terms), R2, "Model " + header_text("f"), "Model " + header_text("p")]
    columns = [Column("Term", stub, "left")]
    for response, answer in answers.items():
        written = {
            row["term"]: _written(inputs, response, row["effect"], 1) + stars(row["p"])
            for row in answer.effects.to_dict("records")
        }
        model = answer.model.iloc[0]
        cells = [written.get(term, "–") for term in terms]
        cells += [fixed(model["r2"], 4), fixed(model["f"], 2), p_text(model["p"])]
        columns.append(Column(_analysed(inputs, response, inputs.shown.name(response)), cells))
    notes: list[Text] = [symbols_note(inputs), _meaning_of_effect(inputs), STARS_NOTE]
    return Table(
        "screening", "Effects of the factors on each response.", columns, notes, rules=[len(terms)], priority=1
    )
