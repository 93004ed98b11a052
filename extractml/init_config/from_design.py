"""A first config for a study that has no table yet."""

from collections.abc import Sequence
from typing import Any

from pydantic import ValidationError

from extractml.config.dataset import FactorSpec
from extractml.config.design_types import DESIGN_TYPES
from extractml.designs.possible_levels import has_room_for_axial_runs
from extractml.designs.surface import rotatable_alpha
from extractml.errors import InputError, argument_named
from extractml.init_config.draft import Draft
from extractml.init_config.goals import guess_goal

_FORMS = "time=10:30, ratio=1:20:1:40 or solvent=water,ethanol"


def design_draft(
    design: str, factors: Sequence[str], responses: Sequence[str], sheet: str, sizes: dict[str, int]
) -> Draft:
    """Drafts the config for a type of design, factors such as `time=10:30`, and the run sheet's file name.

    `sizes` holds the design's `runs` and `batch`, where they were given.
    """
    if not factors or not responses:
        example = f"{argument_named('factors')} time=10:30 {argument_named('responses')} tpc"
        raise InputError(f"A design needs its factors and responses, as in: {example}")
    draft = Draft(["A study to be planned. Write its run sheet with `extractml design`, fill it in, and fit."])
    draft.dataset["path"] = (sheet, "the run sheet; relative to this file")
    draft.design = {"type": design, **sizes}
    design_type = DESIGN_TYPES.get(design)  # an unknown type is refused when the draft is loaded
    factor_names = [factor.partition("=")[0].strip() for factor in factors]
    response_names = [response.strip() for response in responses]
    names = factor_names + response_names
    for name in names:
        if not name or names.count(name) > 1:
            raise InputError(f"Each factor and response needs a name of its own, which '{name}' is not.")
    draft.factors = {name: (_factor_keys(factor), "") for name, factor in zip(factor_names, factors, strict=True)}
    for name in response_names:
        goal, comment = guess_goal(name)
        draft.responses[name] = ({"goal": goal}, comment)
    if design_type and design_type.has_axial_runs and not _can_be_rotatable(draft):
        draft.design["alpha"] = "face-centred"
    return draft


def _can_be_rotatable(draft: Draft) -> bool:
    """Whether every factor has room for the axial runs of a rotatable design."""
    try:
        factors = {name: FactorSpec(**keys) for name, (keys, _) in draft.factors.items()}
    except ValidationError:
        return True  # the fault is reported when the draft is loaded
    corners = 2 ** sum(factor.type == "numeric" for factor in factors.values())
    return all(has_room_for_axial_runs(name, factor, rotatable_alpha(corners)) for name, factor in factors.items())


def _factor_keys(factor: str) -> dict[str, Any]:
    """Reads a factor's range or levels from the text after its `=`."""
    given = factor.partition("=")[2].strip()
    levels = [level.strip() for level in given.split(",")]
    if ":" not in given and len(levels) > 1 and all(levels):
        return {"type": "categorical", "levels": levels}
    try:
        match [float(part) for part in given.split(":")]:
            case [low, high]:
                return {"low": low, "high": high}
            case [low_left, low_right, high_left, high_right]:
                return {"low": f"{low_left:g}:{low_right:g}", "high": f"{high_left:g}:{high_right:g}"}
    except ValueError:
        pass
    error = InputError(f"give its low and high, with a decimal point, or its levels, as in {_FORMS}.")
    error.argument = "factors"
    raise error.within(f"{argument_named('factors')} {factor}")
