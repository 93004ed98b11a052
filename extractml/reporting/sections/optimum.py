"""The report's section on the optimum."""

from collections.abc import Iterator

from extractml.optimization.certainty import COVERAGE
from extractml.reporting.figure_blocks import figures
from extractml.reporting.inputs import ReportInputs
from extractml.reporting.prose.wording import names
from extractml.reporting.wording import models_note, symbols_note
from extractml.results import optimum_tables
from extractml.results.optimum import Recommendation
from extractml.typeset.blocks import Block, Column, NumberSheet, Place, Table
from extractml.typeset.frames import columns_of
from extractml.typeset.numbers import MINUS, fixed
from extractml.typeset.spans import Rich, Text, listed, rich

TRUE_BEST = f"true best ({COVERAGE:.0%} sure)"  # a column of `optimum_tables.conditions`


def optimum(inputs: ReportInputs) -> Iterator[Block]:
    """Sets each method's optimum side by side, and shows the alternatives and how the goals trade off."""
    found = inputs.optimum
    if not found:
        return
    place = Place.SUPPLEMENT if inputs.screening else Place.PAPER
    yield _optima_table(inputs, found, place)
    yield NumberSheet("Alternatives", found.table)
    if len(found.x) > 1:
        yield _alternatives_table(inputs, found)
    if len(inputs.compared_rivals) > 1:
        yield NumberSheet("Each model's optimum", optimum_tables.side_by_side(inputs.compared_rivals))
    if inputs.design.is_screening:
        return
    goals = found.landscape.goals
    if any(goal.limited for goal in goals.goals):
        yield from figures(inputs, "overlay", Place.PAPER, 3)
    if len(goals.aims) > 1:
        yield from figures(inputs, "desirability", Place.PAPER, 4)
    if inputs.run.config.optimize.combine == "pareto":
        yield from figures(inputs, "pareto-front", Place.PAPER, 3)
    elif len(goals.aims) == 2:  # of more goals, the front is slow to find and hard to read
        yield from figures(inputs, "pareto-front")
    if len(found.convergence):
        yield from figures(inputs, "optimum-search", Place.PAPER, 6)


def settings_of(found: Recommendation, rank: int = 0) -> list[str]:
    """Writes each factor's value at a recommended point."""
    region = found.landscape.region
    texts = []
    for factor, text in zip(region.factors, region.written(found.x[rank]), strict=True):
        if not factor.categorical:
            text = text.removesuffix(" (coded)").replace("-", MINUS)
        texts.append(text)
    return texts


def prediction_at(inputs: ReportInputs, found: Recommendation, response: str) -> tuple[Text, Text]:
    """Writes what a response is predicted to be at the best point, and its 95% interval if the model has one."""
    ends = found.landscape.models[response].forecast(found.x[:1])
    predicted, low, high = (inputs.written(response, ends[end][0]) for end in ("predicted", "low", "high"))
    if not low:
        return predicted, ""
    return predicted, rich(low, " to ", high)


def _optima_table(inputs: ReportInputs, found: Recommendation, place: Place) -> Table:
    """Gives each method a column: the conditions, and below them what it predicts there."""
    shown = inputs.shown
    factors = inputs.run.dataset.factors
    goals = {goal.name: goal for goal in found.landscape.goals.goals}
    responses = list(found.landscape.models)
    has_desirability = len(found.landscape.goals.aims) > 1
    # A lone response has room for its interval on a line of its own.
    is_lone = len(responses) == 1
    variables = [*(factor.name for factor in factors), *responses]
    below = ["95% prediction interval"] * is_lone + ["Desirability"] * has_desirability
    columns = [Column("Variable", [*map(shown.with_unit, variables), *below], "left")]
    if len(goals) > 1:
        wanted = [optimum_tables.describe(goals.get(name)).replace("-", MINUS) for name in variables]
        columns.append(Column("Goal", ["" if text == "none" else text for text in wanted] + [""] * len(below), "left"))
    for each in inputs.optima:
        cells: list[Text] = [*settings_of(each)]
        if is_lone:
            cells += prediction_at(inputs, each, responses[0])
        else:
            cells += [_with_interval(inputs, each, response) for response in responses]
        if has_desirability:
            cells.append(fixed(best_desirability(each), 3))
        columns.append(Column(inputs.models_named(each.choice.labels), cells, "centre", "Optimum by"))
    true_best = optimum_tables.conditions(found).get(TRUE_BEST)
    if true_best is not None:
        ranges = [
            text if factor.categorical else text.replace("-", MINUS)
            for factor, text in zip(factors, true_best, strict=True)
        ]
        padding = [""] * (len(responses) + len(below))
        columns.append(Column(f"True optimum ({COVERAGE:.0%}\u00a0range)", ranges + padding, "centre"))
    caption = "Optimal conditions, and the responses predicted there."
    if len(responses) == 1:
        caption = f"Optimal conditions, and the {shown.in_sentence(responses[0])} predicted there."
    notes = list(_notes(inputs, found, has_range=true_best is not None))
    return Table("optimum", caption, columns, notes, place, rules=[len(factors)], priority=1)


def _with_interval(inputs: ReportInputs, found: Recommendation, response: str) -> Text:
    if response not in found.landscape.models:
        return "–"
    predicted, interval = prediction_at(inputs, found, response)
    if not interval:
        return predicted
    return rich(predicted, " (", interval, ")")


def best_desirability(found: Recommendation) -> float:
    """The overall desirability at the best point."""
    return float(found.landscape.goals.desirability(found.landscape.values(found.x))[0])


def _notes(inputs: ReportInputs, found: Recommendation, has_range: bool) -> Iterator[Text]:
    name = inputs.models_named(found.choice.labels)
    if len(found.landscape.models) > 1:
        yield "Brackets hold the 95% prediction interval for one new run."
    else:
        yield "The prediction interval is for one new run."
    if len(inputs.optima) > 1:
        yield f"The optimum by {name} is the recommended one."
    if len(set(found.choice.labels.values())) > 1:
        yield _models_by_response(inputs, found)
    if has_range:
        by_whom = "Gaussian process" if found.sureness.stand_ins else name
        yield f"Each factor’s true optimum lies in its range with a probability of {COVERAGE:.0%} ({by_whom})."
        if any(text.startswith(optimum_tables.AT_EDGE) for text in optimum_tables.conditions(found)[TRUE_BEST]):
            yield "At the edge, the range has no width because the region studied ends there."
    covariates = [factor.name for factor in inputs.run.dataset.factors if factor.covariate]
    if covariates:
        yield "Held, and not optimized: " + names(inputs, covariates) + "."
    if inputs.useless:
        yield ("For " + names(inputs, inputs.useless) + ", the model predicts little or no better than the mean.")
    yield models_note(inputs, [label for each in inputs.optima for label in each.choice.labels.values()])


def _models_by_response(inputs: ReportInputs, found: Recommendation) -> Rich:
    sharing: dict[str, list[str]] = {}
    for response, label in found.choice.labels.items():
        sharing.setdefault(label, []).append(response)
    *rarer, commonest = sorted(sharing, key=lambda label: len(sharing[label]))
    clauses = [rich(inputs.shown.model(label), " for ", names(inputs, sharing[label])) for label in rarer]
    rest = "the other responses" if len(sharing[commonest]) > 1 else names(inputs, sharing[commonest])
    return rich("The models are ", listed([*clauses, rich(inputs.shown.model(commonest), " for ", rest)]), ".")


def _alternatives_table(inputs: ReportInputs, found: Recommendation) -> Table:
    shown = inputs.shown
    count = len(found.x)
    settings = [settings_of(found, rank) for rank in range(count)]
    columns = [Column("Rank", [str(rank + 1) for rank in range(count)])]
    for position, factor in enumerate(inputs.run.dataset.factors):
        header = shown.symbol(factor.name) + shown.bracketed_unit(factor.name)
        columns.append(Column(header, [row[position] for row in settings], "left" if factor.categorical else "decimal"))
    for response, model in found.landscape.models.items():
        columns.append(Column(shown.with_unit(response), [inputs.written(response, y) for y in model.predict(found.x)]))
    # The desirability and the chances come after the factors that can be set, and the responses.
    settable = sum(not factor.covariate for factor in inputs.run.dataset.factors)
    columns += columns_of(optimum_tables.alternatives(found).iloc[:, 1 + settable + len(found.landscape.models) :])
    what = "The best conditions and distinct alternatives"
    if inputs.run.config.optimize.combine == "pareto":
        what = "The Pareto front"
    caption = f"{what}, by {inputs.models_named(found.choice.labels)}."
    notes: list[Text] = [symbols_note(inputs)]
    if columns[-1].header == "Beats best run":
        notes.append("Beats best run, the probability that the conditions are truly better than the best ones tried.")
    return Table("alternatives", caption, columns, notes, Place.SUPPLEMENT)
