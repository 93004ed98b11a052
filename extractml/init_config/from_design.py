"""A first config for a study that has no table yet."""

from collections.abc import Sequence
from typing import Any

from extractml.config.design import SCREENING
from extractml.errors import InputError
from extractml.init_config.columns import goal_of
from extractml.init_config.draft import Draft

_FORMS = "time=10:30, ratio=1:20:1:40 or solvent=water,ethanol"
_ORDERS = {
    **dict.fromkeys(SCREENING, "linear"),
    "full-factorial": "interactions",
}


def design_draft(design: str, factors: Sequence[str], responses: Sequence[str], sheet: str) -> Draft:
    if not factors or not responses:
        raise InputError("A design needs its factors and responses, as in: --factor time=10:30 --response tpc")
    draft = Draft(["A study to be planned. Write its run sheet with `extractml design`, fill it in, and fit."])
    draft.dataset["path"] = (sheet, "the run sheet; relative to this file")
    draft.design = {"type": design}
    if design in _ORDERS:
        draft.models = {family: ({"family": family}, "") for family in ("mean", "rsm", "gp")}
        draft.models["rsm"] = ({"family": "rsm", "order": _ORDERS[design]}, "this design cannot carry a quadratic")
    names = [factor.partition("=")[0].strip() for factor in factors] + [response.strip() for response in responses]
    for name in names:
        if not name or names.count(name) > 1:
            raise InputError(f"Each factor and response needs a name of its own, which '{name}' is not.")
    draft.factors = {name: (_keys(factor), "") for name, factor in zip(names, factors, strict=False)}
    draft.responses = {name: ({"goal": goal_of(name)}, "") for name in names[len(factors) :]}
    return draft


def _keys(factor: str) -> dict[str, Any]:
    given = factor.partition("=")[2].strip()
    if ":" not in given and len(levels := [level.strip() for level in given.split(",")]) > 1 and all(levels):
        return {"type": "categorical", "levels": levels}
    try:
        match [float(part) for part in given.split(":")]:
            case [low, high]:
                return {"low": low, "high": high}
            case [a, b, c, d]:
                return {"low": f"{a:g}:{b:g}", "high": f"{c:g}:{d:g}"}
    except ValueError:
        pass
    raise InputError(f"--factor {factor}: give its low and high, with a decimal point, or its levels, as in {_FORMS}.")
