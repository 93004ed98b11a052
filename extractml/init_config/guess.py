"""Tells factors from responses by the structure of the design: a factor reuses a few levels, in a balanced way."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from extractml.experiment.data import Factor
from extractml.experiment.design_structure import blend_columns
from extractml.init_config.columns import OUTCOME, SETTING, SURE_SETTING, Column, Role, plain_role
from extractml.tables.cells.ratios_and_brackets import FARTHEST_CODE
from extractml.tables.study.replicate_groups import number_rows


@dataclass(frozen=True)
class Guess:
    column: Column
    role: Role
    reason: str


def guess_roles(columns: Sequence[Column], given: dict[int, Role]) -> list[Guess]:
    """`given` holds the roles that the user named, by index. No other column gets such a role."""
    roles = {index: (role, "you named it") for index, role in given.items()}
    for index, column in enumerate(columns):
        if index not in roles and (plain := plain_role(column)):
            roles[index] = plain
    rest = {index: column for index, column in enumerate(columns) if index not in roles}
    planned = {index: column for index, column in rest.items() if _is_planned(column)}
    factors = planned | {index: columns[index] for index, role in given.items() if role == "factor"}
    for index, column in rest.items():
        if twin := _twin(index, planned, factors):
            roles[index] = ("ignored", f"repeats {twin.header.text}")
        elif index in planned:
            odd = _breaks_design(column, [other for at, other in factors.items() if at != index])
            roles[index] = ("response", "varies between replicates") if odd else ("factor", f"{column.levels} levels")
        elif column.categorical:
            roles[index] = ("ignored", "is text that hardly repeats")
        else:
            roles[index] = ("response", f"{column.levels} different values")
    if "factor" not in given.values():
        measured = {index: rest[index] for index in rest if roles[index][0] == "response" and index not in planned}
        has_factor = any(role == "factor" for role, _ in roles.values())
        last_factor = max((index for index, (role, _) in roles.items() if role == "factor"), default=-1)
        roles |= _free_factors(measured, last_factor, has_factor, "response" in given.values())
    if not any(role == "response" for role, _ in roles.values()):
        empty = [index for index, (_, reason) in roles.items() if reason == "is empty"]
        last = [index for index in rest if roles[index][0] == "factor" and not columns[index].categorical][-1:]
        roles |= dict.fromkeys(empty or last, ("response", "is yet to be filled in" if empty else "stands last"))
    for index, (role, _) in roles.items():
        if index not in given and role in given.values():
            roles[index] = ("ignored", f"is not among the {role}s that you named")
    return [Guess(column, *roles[index]) for index, column in enumerate(columns)]


def _is_planned(column: Column) -> bool:
    count, levels = len(column.known), column.levels
    if column.categorical:
        return levels <= 0.7 * count
    stem = column.header.stem
    if OUTCOME.search(stem) and not SETTING.search(stem):
        return False
    if SETTING.search(stem) and not OUTCOME.search(stem) and levels <= 0.7 * count:
        return True
    counts = np.unique(column.known, return_counts=True)[1]
    # A compound that is mostly absent has few values too, but they are not reused.
    lopsided = counts.max() > count / 3 and counts.argmax() == 0 and (counts == 1).sum() > max(2, levels / 2)
    if lopsided or levels > max(3, count * 0.6):
        return False
    balanced = np.abs(counts - counts[::-1]).sum() <= count / 4
    return bool((balanced and levels <= 5) or levels <= min(count / 3, 7) or counts.min() >= 2)


def _twin(index: int, planned: dict[int, Column], factors: dict[int, Column]) -> Column | None:
    """The column with the actual levels, if this one holds the same factor coded, or once more."""

    def rank(at: int) -> tuple[bool, bool, int]:
        known = factors[at].known
        return at in planned, bool(known.min() < 0 < known.max() <= FARTHEST_CODE), at

    if index not in planned:
        return None
    for at in sorted(factors, key=rank):
        if rank(at) >= rank(index):
            break
        pair = [np.nan_to_num(column.values) for column in (factors[at], planned[index])]
        levels = [len(pd.unique(values)) for values in pair]
        if levels[0] == levels[1] == number_rows(pair, len(pair[0])).max() + 1 and len(pair[0]) > levels[0]:
            return factors[at]
    return None


def _breaks_design(column: Column, others: Sequence[Column]) -> bool:
    """A score with few values looks planned, but is neither balanced nor independent of the factors."""
    numeric = [other for other in others if not other.categorical]
    if column.categorical or len(numeric) < 2 or SETTING.search(column.header.stem):
        return False
    x = np.column_stack([known.values for known in (column, *numeric)])
    x = x[~np.isnan(x).any(axis=1)][:2000]
    if len(x) < 8 or (np.ptp(x, axis=0) == 0).any():
        return False
    if 0 in blend_columns(tuple(Factor(str(index)) for index in range(x.shape[1])), x):
        return False
    # At the centre of the other factors, a factor is at its own centre or at a pair of axial runs.
    central = x[(x[:, 1:] == np.median(x[:, 1:], axis=0)).all(axis=1), 0]
    counts = np.unique(x[:, 0], return_counts=True)[1]
    unbalanced = np.abs(counts - counts[::-1]).sum() > len(x) / 4
    off_centre = len(central) >= 3 and np.median(central) != np.median(x[:, 0])
    related = np.abs(pd.DataFrame(x).corr("spearman").to_numpy()[0, 1:]).max() > 0.3
    return bool(unbalanced and (off_centre or related) and len(counts) >= max(other.levels for other in numeric))


def _free_factors(
    measured: dict[int, Column], last_factor: int, has_factor: bool, has_response: bool
) -> dict[int, tuple[Role, str]]:
    """Factors that do not reuse their levels, as in a time course or a space-filling design."""
    named = [
        index
        for index, column in measured.items()
        if (SETTING.search(column.header.stem) or re.fullmatch(r"[Xx]_?\d+", column.header.tag or column.header.stem))
        and not OUTCOME.search(column.header.stem)
        and (has_response or index < max(measured))
    ]
    if has_factor:
        # Settings stand together, before the responses.
        leading = [index for index in named if index < last_factor or all(at in named for at in measured if at < index)]
        sure = [index for index in leading if index < last_factor or SURE_SETTING.search(measured[index].header.stem)]
        few = [index for index, column in measured.items() if column.levels <= len(column.known) / 3]
        sure += [index for index in few if index < last_factor < max(measured)]
        return dict.fromkeys(sure, ("factor", "its name or place"))
    outcomes = [index for index, column in measured.items() if OUTCOME.search(column.header.stem)]
    end = min(outcomes) if outcomes else max(named) + 1 if named else max(measured, default=0) + has_response
    return dict.fromkeys(
        [index for index in measured if index < end or index in named], ("factor", "its name or place")
    )
