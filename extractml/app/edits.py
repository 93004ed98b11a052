"""What a form's entry means for the config. Each function gives the changes, for `edit_config`."""

import math
import re
from collections.abc import Mapping, Sequence

from extractml.app.visit import Changes
from extractml.config.study import Config
from extractml.errors import InputError
from extractml.text import unused_name

ROLES = {
    "factor": "Factor (a number)",
    "category": "Factor (a category)",
    "covariate": "Measured, not set",
    "response": "Response",
    "block": "Day or batch",
    "group": "Sample (kept together)",
    "average_by": "Sample (assays averaged)",
    "unused": "Not used",
}
GOALS = {"maximize": "As high as possible", "minimize": "As low as possible", "target": "A target", "none": "No goal"}

_FACTOR_ROLES = ("factor", "category", "covariate")
_KEYS_OF_NUMBERS = ("low", "high", "step", "limits", "coded", "ratio", "brackets", "scale")
_THOUSANDS_OR_DECIMALS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")


def number_in(text: str) -> float | None:
    """Reads a field's number, with a decimal point or comma. None if the field is empty."""
    text = text.strip().replace("−", "-")
    if not text:
        return None
    if _THOUSANDS_OR_DECIMALS.fullmatch(text):
        raise InputError(f"'{text}' can be read in two ways. Type it with a decimal point, or with no comma.")
    try:
        number = float(text.replace(",", "."))
    except ValueError:
        number = math.nan
    if not math.isfinite(number):
        raise InputError(f"'{text}' is not a number.")
    return number


def whole_number_in(text: str) -> int | None:
    """Reads a field's whole number. None if the field is empty."""
    number = number_in(text)
    if number is None:
        return None
    if not number.is_integer():
        raise InputError(f"'{text.strip()}' is not a whole number.")
    return int(number)


def section_of(config: Config, name: str) -> str:
    """Where the config has a name. Another tab may have removed it meanwhile."""
    if name in config.factors:
        return "factors"
    if name in config.responses:
        return "responses"
    raise InputError(f"The study no longer has '{name}'.")


def role_of(config: Config, name: str | None, header: str) -> str:
    """The key in `ROLES` of a column, which is read by the factor or response `name`, if any."""
    if name in config.responses:
        return "response"
    if name in config.factors:
        if config.factors[name].role == "covariate":
            return "covariate"
        return "category" if config.factors[name].type == "categorical" else "factor"
    for role in ("block", "group", "average_by"):
        if header in _headers_with(config, role):
            return role
    return "unused"


def role_changes(config: Config, name: str | None, headers: Sequence[str], role: str) -> Changes:
    """Gives a column, or a response's columns of assays, another role. Its label and unit go with it."""
    header = headers[0]
    old_role = role_of(config, name, header)
    if role == old_role:
        return {}
    if len(headers) > 1 and role != "unused":
        raise InputError("These columns are assays of one response. Choose “Not used” first, and then each one's role.")
    if name and old_role in _FACTOR_ROLES and role in _FACTOR_ROLES:
        return _without_goals(config, name) | _factor_kind(name, role)

    changes: Changes = {}
    keys: dict[str, object] = {"column": header}
    if name:
        section = section_of(config, name)
        specs = getattr(config, section)
        if len(specs) == 1:
            raise InputError(f"A study needs at least one {section[:-1]}. Choose the new one first.")
        changes = _without_goals(config, name) | {(section, name): None}
        keys |= specs[name].model_dump(include={"label", "unit"}, exclude_none=True)
    elif old_role != "unused":
        others = [known for known in _headers_with(config, old_role) if known != header]
        changes["dataset", old_role] = others or None

    name = name or unused_name(
        re.sub(r"\W+", "_", header).strip("_").lower() or "column", {*config.factors, *config.responses}
    )
    if role == "response":
        changes["responses", name] = keys
    elif role in _FACTOR_ROLES:
        changes["factors", name] = keys
        changes |= _factor_kind(name, role)
    elif role == "block":
        changes["dataset", "block"] = header
    elif role != "unused":
        changes["dataset", role] = [*_headers_with(config, role), header]
    return changes


def goal_of(config: Config, response: str) -> str:
    """The key in `GOALS` of what is asked of a response."""
    spec = config.optimize.goals.get(response)
    if spec and spec.target is not None:
        return "target"
    if spec and spec.goal:
        return "none" if spec.goal == "range" else spec.goal
    return config.responses[response].goal


def goal_changes(response: str, goal: str, target: float | None = None) -> Changes:
    """Sets a response's goal in one place, and keeps its limits."""
    changes: Changes = {("optimize", "goals", response, "goal"): None}
    if goal == "target":
        return changes | {("optimize", "goals", response, "target"): target}
    return changes | {("optimize", "goals", response, "target"): None, ("responses", response, "goal"): goal}


def exclusion_changes(config: Config, row: int, is_used: bool) -> Changes:
    """Leaves a data row out, or takes it in again."""
    assert config.dataset is not None
    rows = set(config.dataset.exclude_rows) - {row}
    if not is_used:
        rows.add(row)
    return {"dataset.exclude_rows": sorted(rows) or None}


def model_changes(config: Config, listed: Mapping[str, object], label: str, spec: object | None) -> Changes:
    """Adds a model, or removes it if `spec` is None. `listed` has those that a config without `models` gets."""
    changes: Changes = {}
    if "models" not in config.model_fields_set:
        changes["models"] = dict(listed)
    changes["models", label] = spec
    if spec is None:
        if list(listed) == [label]:
            raise InputError("A study needs at least one model. Tick another one first.")
        followed = config.optimize.model
        if followed == label:
            changes["optimize.model"] = None
        elif isinstance(followed, dict):
            changes |= {("optimize", "model", response): None for response in followed if followed[response] == label}
    return changes


def _factor_kind(name: str, role: str) -> Changes:
    changes: Changes = {("factors", name, "role"): "covariate" if role == "covariate" else None}
    if role == "category":
        changes["factors", name, "type"] = "categorical"
        changes |= {("factors", name, key): None for key in _KEYS_OF_NUMBERS}
    elif role == "factor":
        changes |= {("factors", name, "type"): None, ("factors", name, "levels"): None}
    return changes


def _without_goals(config: Config, name: str) -> Changes:
    changes: Changes = {("optimize", key, name): None for key in ("goals", "bounds", "fixed")}
    if isinstance(config.optimize.model, dict):
        changes["optimize", "model", name] = None
    return changes


def _headers_with(config: Config, role: str) -> list[str]:
    """The columns that `dataset.block`, `dataset.group` or `dataset.average_by` names."""
    named = getattr(config.dataset, role)
    if named is None or (role, named) == ("group", "none"):
        return []
    return [named] if isinstance(named, str) else list(named)
