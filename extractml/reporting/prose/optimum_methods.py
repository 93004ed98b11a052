"""The methods' account of how the optimum and its intervals were found."""

from collections.abc import Iterator

import numpy as np

from extractml.config.optimize import Constraint
from extractml.optimization.goals import Goal
from extractml.reporting.inputs import ReportInputs
from extractml.reporting.prose.families import describe_search
from extractml.reporting.prose.references import cite
from extractml.reporting.prose.wording import agreeing, grouped, names, opening, paragraph, responses_named, the_model
from extractml.results.optimum import Recommendation
from extractml.typeset.blocks import Block
from extractml.typeset.numbers import MINUS, as_typed, typed_decimals
from extractml.typeset.spans import Rich, Text, joined, listed, rich

_REGIONS = {
    "explored": "within the region covered by the design",
    "factorial": "between the coded levels −1 and +1",
    "range": "over the whole range of each factor",
}


def optimum_methods(inputs: ReportInputs) -> Iterator[Block]:
    """Says what was optimized, how and where, and how the uncertainty and the confirmation were handled."""
    optimum = inputs.optimum
    if optimum:
        yield from paragraph([*_search(inputs, optimum), *_restrictions(inputs, optimum)])
        yield from paragraph([*_intervals(inputs, optimum), *_sureness(optimum), *_confirmation(inputs)])
    else:
        yield from paragraph(_confirmation(inputs))


def _search(inputs: ReportInputs, optimum: Recommendation) -> Iterator[Text]:
    spec = inputs.run.config.optimize
    goals = optimum.landscape.goals
    aims: list[Text] = []
    for direction, columns in grouped((goal.direction, goal.name) for goal in goals.goals).items():
        if direction in ("maximize", "minimize"):
            aims.append(f"{direction} " + names(inputs, columns))
    for goal in goals.goals:
        if goal.direction == "target":
            aims.append(f"bring {inputs.shown.in_sentence(goal.name)} to " + _amount(inputs, goal.name, goal.target))
    search: Text = "a quasi-random search with local refinement"
    if spec.method != "auto":
        search = describe_search(spec)
    wanted = joined(" and to ", aims) or "meet the limits"
    yield rich("Conditions to ", wanted, f" were sought {_REGIONS[spec.region]}, by ", search, ".")
    if len(goals.aims) < 2:
        return
    if goals.additive:
        yield "The goals were combined as a sum of their min–max normalized values, with entropy weights."
        return
    yield "The goals were combined by the desirability function of Derringer and Suich" + cite("derringer-suich") + "."
    yield from _desirabilities(inputs, [goal for goal in goals.goals if goal.direction != "none"])
    if spec.combine == "pareto":
        yield "The trade-off between the goals was mapped as a Pareto front."


def _desirabilities(inputs: ReportInputs, goals: list[Goal]) -> Iterator[Text]:
    """Gives what a reader needs to calculate the desirability: each goal's ramp, exponent and importance."""
    is_even = len({goal.importance for goal in goals}) == 1
    ramps = []
    for goal in goals:
        ends = joined(" to ", (_ramp_end(inputs, goal.name, end) for end in (goal.low, goal.high)))
        ramp = inputs.shown.quantity(goal.name, ends) + f" for {inputs.shown.in_sentence(goal.name)}"
        extras = []
        if goal.weight != 1:
            extras.append(f"exponent {goal.weight:g}")
        if not is_even:
            extras.append(f"importance {goal.importance:g}")
        if extras:
            ramp += f" ({', '.join(extras)})"
        ramps.append(ramp)
    ending = ", and the goals were equally important." if is_even else "."
    yield "The individual desirabilities spanned " + listed(ramps) + ending


def _ramp_end(inputs: ReportInputs, name: str, value: float) -> Text:
    """Writes an end of a ramp with the digits that it has elsewhere: it was measured, predicted or typed."""
    if name in inputs.responses:
        if value in inputs.run.dataset.data(name).y:
            return inputs.measured(name, value)
        if typed_decimals([value]) is None:
            return inputs.written(name, value)
    return as_typed(value)


def _amount(inputs: ReportInputs, name: str, *values: float) -> Rich:
    """Writes a value, or a range, with its unit."""
    return inputs.shown.quantity(name, joined(" to ", map(as_typed, values)))


def _restrictions(inputs: ReportInputs, optimum: Recommendation) -> Iterator[Text]:
    config = inputs.run.config
    shown = inputs.shown
    region = optimum.landscape.region
    limits: list[Text] = []
    for goal in optimum.landscape.goals.goals:
        for sign, limit in (("≥", goal.at_least), ("≤", goal.at_most)):
            if np.isfinite(limit):
                limits.append(f"{shown.in_sentence(goal.name)} {sign} " + _amount(inputs, goal.name, limit))
    for name, ends in config.optimize.bounds.items():
        limits.append(f"{shown.in_sentence(name)} from " + _amount(inputs, name, *ends))
    planned = config.design.constraints if config.design else ()
    limits += [_constraint(inputs, constraint) for constraint in (*config.optimize.constraints, *planned)]
    if limits:
        yield "The search was restricted to " + listed(limits) + "."
    held = []
    for factor, value in zip(region.factors, region.written(optimum.x[0]), strict=True):
        if factor.covariate or factor.name in config.optimize.fixed:
            level = value if factor.categorical else shown.quantity(factor.name, value.replace("-", MINUS))
            held.append((shown.in_sentence(factor.name), level))
    if held:
        (first, level), *others = held
        yield opening(listed([f"{first} was held at " + level, *(f"{name} at " + at for name, at in others)])) + "."


def _constraint(inputs: ReportInputs, constraint: Constraint) -> Rich:
    total = rich()
    for name, weight in constraint.terms.items():
        if weight < 0:
            total += f" {MINUS} " if total else MINUS
        elif total:
            total += " + "
        if abs(weight) != 1:
            total += as_typed(abs(weight))
        total += inputs.shown.symbol(name)
    if constraint.equals is not None:
        return total + " = " + as_typed(constraint.equals)
    if constraint.at_most is None:
        return total + " ≥ " + as_typed(constraint.at_least or 0)
    if constraint.at_least is not None:
        total = as_typed(constraint.at_least) + " ≤ " + total
    return total + " ≤ " + as_typed(constraint.at_most)


def _intervals(inputs: ReportInputs, optimum: Recommendation) -> Iterator[Text]:
    """Says where each kind of model's prediction interval comes from."""
    sources = []
    for response, model in optimum.landscape.models.items():
        if np.isnan(model.forecast(optimum.x[:1])["low"][0]):
            continue
        source = "were based on the errors on unseen runs"
        if model.has_own_interval:
            source = "were taken from the posterior predictive distribution"
        elif model.has_textbook_interval:
            source = "were the wider of the least-squares interval and one based on the cross-validation errors"
        sources.append((source, optimum.choice.labels[response]))
    for source, labels in grouped(sources).items():
        yield "The 95% prediction intervals of " + the_model(inputs, *labels) + f" {source}."
    stand_ins = optimum.sureness.stand_ins
    if optimum.sureness.certainty and stand_ins:
        which = responses_named(inputs, stand_ins)
        yield "The uncertainty of the optimum was assessed with a Gaussian process fitted to " + which + "."


def _sureness(optimum: Recommendation) -> Iterator[Text]:
    if optimum.sureness.certainty:
        yield (
            "To find how well the optimum was located, response surfaces consistent with the data were drawn at random "
            "and each was optimized."
        )


def _confirmation(inputs: ReportInputs) -> Iterator[Text]:
    if inputs.confirmations:
        sets = agreeing(inputs.confirmations, "further runs", "further sets of runs")
        yield (
            f"The predictions were checked against {sets} that took no part in the fit, by comparing the observed mean "
            "with the 95% prediction interval for a mean of that many runs."
        )
