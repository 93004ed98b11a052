"""The answer to a screening design. The terminal and the report both show it."""

import re
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from extractml.analysis.screening import INTERACTION_DIRECTION, level_name
from extractml.analysis.screening_advice import FactorAdvice, ScreeningAdvice, advise
from extractml.analysis.screening_designs import ScreeningDesign
from extractml.errors import rows_named
from extractml.findings import SIGNIFICANT
from extractml.storage.run import Run
from extractml.text import file_stem, p_statement, plain, significant, unused_name
from extractml.typeset.labels import Labels
from extractml.typeset.spans import listed

# Between double quotes, every shell leaves letters, digits and a few marks alone. A leading dash makes an option.
_UNSAFE_IN_A_COMMAND = re.compile(r"[^\w ()\[\]/.°+-]+|^-+")
_NEEDS_NO_QUOTES = re.compile(r"[\w=:.-]+")
# The design that maps a surface, for each number of factors. With more, they are screened again.
_NEXT_DESIGNS = {1: "i-optimal", 2: "central-composite", **dict.fromkeys(range(3, 8), "box-behnken")}
_RANGE_DIGITS = 3


@dataclass(frozen=True)
class ScreeningAnswer:
    """What a screening design tells about one response.

    Attributes:
        model: One row with the F test and R² of the effects together.
        effects: The effects, the largest first. A Pareto chart draws `abs_t` against the line `t_limit`, and a
            half-normal plot the size of `effect` against `half_normal`.
        factors: For each factor, whether to keep it, its best level, which way to move, and its next range.
        sentence: The same in words.
        next_command: The command that plans the next design, or None if no numeric factor is kept.
    """

    model: pd.DataFrame
    effects: pd.DataFrame
    factors: pd.DataFrame
    sentence: str
    next_command: str | None


def screening_answer(run: Run, response: str, labels: Labels | None = None) -> ScreeningAnswer | None:
    """Answers a screening design.

    Args:
        run: A fitted study.
        response: The response's name. Its goal says which way is better.
        labels: If given, the sentence uses these in place of the config's names.

    Returns:
        The answer, or None if the rows are no screening design, or the run was stored without these tables.
    """
    effects = run.rows_of("effects", response)
    if effects.empty or "abs_t" not in effects:
        return None
    data = run.dataset.data(response)
    screening = ScreeningDesign.of(data)
    if screening is None or not screening.design.is_screening:
        return None
    model = run.rows_of("screening", response)
    p_values = dict(zip(effects["term"], effects["p"], strict=True))
    can_test = not (effects["error"] == "Lenth").any() and bool(effects["p"].notna().any())
    sign = better_direction(run, response)
    advice = advise(screening, p_values, can_test, sign)
    sentences = [f"This is {screening.design.phrase}."]
    if labels:
        name = labels.in_sentence(response)
        summary = model.assign(scale=model["scale"].str.replace(response, name, regex=False))
        sentences += [_about_the_model(summary.iloc[0]), *_about_the_factors(_labelled(advice, labels), name, sign)]
    else:
        sentences += [_about_the_model(model.iloc[0]), *_about_the_factors(advice, response, sign)]
    interacts = (effects["direction"] == INTERACTION_DIRECTION) & (effects["p"] < SIGNIFICANT)
    if interacts.any() and model["terms"].iloc[0] == "main effects":
        sentences.insert(2, "That model leaves out an interaction that stands out among the ranked effects.")
    left_out = np.setdiff1d(data.rows, screening.data.rows)
    if len(left_out):
        sentences.append(f"The effects leave out {rows_named(left_out)}, as being off the design's levels.")
    if (effects["aliases"].fillna("") != "").any():
        sentences.append("Each effect is mixed with its aliases, which the next design tells apart.")
    command = _next_command(advice, response, list(run.config.responses))
    return ScreeningAnswer(model, effects, _factor_table(advice), " ".join(sentences), command)


def better_direction(run: Run, response: str) -> int:
    """+1 if a higher response is better, −1 if a lower one, else 0. A goal under `optimize` comes first."""
    override = run.config.optimize.goals.get(response)
    if override and override.target is not None:
        return int(np.sign(override.target - run.dataset.data(response).y.mean()))
    goal = (override and override.goal) or run.config.responses[response].goal
    return {"maximize": 1, "minimize": -1}.get(goal, 0)


def _labelled(advice: ScreeningAdvice, labels: Labels) -> ScreeningAdvice:
    """The same advice, with each factor under its label."""
    factors = []
    for each in advice.factors:
        name = each.factor.name
        factor = replace(each.factor, name=labels.in_sentence(name), unit=str(labels.unit(name)))
        factors.append(replace(each, factor=factor))
    untested = [labels.in_sentence(name) if labels.has(name) else name for name in advice.untested]
    return replace(advice, factors=factors, untested=untested)


def _about_the_model(model: pd.Series) -> str:
    if model["error_df"] == 0:  # its R² is 1 whatever was measured
        return f"For {model['scale']}, the {model['terms']} use up all the runs, so none is left to test the fit."
    test = ""
    if pd.notna(model["p"]):
        test = f"F = {significant(model['f'])}, {p_statement(model['p'])} and "
    return f"For {model['scale']}, the model of {model['terms']} has {test}R² = {model['r2']:.3f}."


def _about_the_factors(advice: ScreeningAdvice, response: str, sign: int) -> list[str]:
    """Says which factors to keep, which way to move them, and where to hold the others."""
    kept = [each for each in advice.factors if each.keep]
    sentences = []
    if advice.is_curved:
        ending = ", and are better than any corner: stay around the centre" if advice.centre_is_best else ""
        sentences.append(f"The centre runs show curvature{ending}.")
    if not kept:
        return [*sentences, "No factor stands out from the noise: widen the ranges or repeat runs before dropping any."]
    names = listed([each.factor.name for each in kept])
    if advice.untested:
        sentences.append(f"These runs cannot test {listed(advice.untested)}.")
    if advice.is_tentative:
        sentences.append(f"No effect is significant, but so few runs can hardly tell. For now, keep {names}.")
    else:
        sentences.append(f"Keep {names}.")
    if sign and not advice.centre_is_best:
        sentences.append(f"For {'higher' if sign > 0 else 'lower'} {response}, {'; '.join(_moves(kept))}.")
    others = [each for each in advice.factors if not each.keep]
    if others and sign:
        held = listed([f"{each.factor.name} at {_best(each)}" for each in others])
        sentences.append(f"Hold {held}, or at whichever tried level is cheapest.")
    elif others:
        sentences.append(f"Hold {listed([each.factor.name for each in others])} at any level that was tried.")
    return sentences


def _moves(kept: list[FactorAdvice]) -> list[str]:
    """Says what to do with the kept factors, grouped by the way that they move."""
    moves = []
    for move, verb in {"up": "raise", "down": "lower"}.items():
        names = [each.factor.name for each in kept if each.move == move]
        if names:
            moves.append(f"{verb} {listed(names)}")
    staying = [f"{each.factor.name} at {_best(each)}" for each in kept if each.move == "stay"]
    if staying:
        moves.append(f"set {listed(staying)}")
    return moves


def _best(advice: FactorAdvice) -> str:
    if advice.best is None:
        return ""
    factor = advice.factor
    level = level_name(factor, advice.best)
    if factor.only_coded:
        return f"{level} (coded)"
    if factor.unit and not factor.categorical:
        return f"{level} {factor.unit}"
    return level


def _factor_table(advice: ScreeningAdvice) -> pd.DataFrame:
    rows = []
    for each in advice.factors:
        low, high = _rounded_range(each) or (np.nan, np.nan)
        action = "keep" if each.keep else "hold"
        rows.append((each.factor.name, action, _best(each), each.move, float(low), float(high)))
    return pd.DataFrame(rows, columns=["factor", "action", "best_level", "move", "next_low", "next_high"])


def _rounded_range(advice: FactorAdvice) -> tuple[str, str] | None:
    """The next range, with enough digits to keep its width."""
    if advice.next_range is None:
        return None
    low, high = advice.next_range
    digits = _RANGE_DIGITS + int(np.log10(max(abs(low), abs(high), high - low) / (high - low)))
    return plain(low, digits), plain(high, digits)


def _next_command(advice: ScreeningAdvice, response: str, responses: list[str]) -> str | None:
    """The `init` command for a design on the kept numeric factors. It is the same in every shell."""
    taken: list[str] = []

    def harmless(name: str) -> str:
        """The name for the new config, less whatever a shell would act on."""
        taken.append(unused_name(_UNSAFE_IN_A_COMMAND.sub("_", name).strip() or "_", taken))
        return taken[-1]

    factors = []
    for each in advice.factors:
        ends = _rounded_range(each)
        if ends:
            factors += ["--factor", f"{harmless(each.factor.name)}={ends[0]}:{ends[1]}"]
    if not factors:
        return None
    words = ["extractml", "init", "--design", _NEXT_DESIGNS.get(len(taken), "definitive-screening"), *factors]
    for name in responses:
        words += ["--response", harmless(name)]
    words += ["-o", f"next-{file_stem(response)}.yaml"]
    return " ".join(word if _NEEDS_NO_QUOTES.fullmatch(word) else f'"{word}"' for word in words)
