"""The roles of the columns in a sheet of single-factor trials."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from extractml.errors import InputError, listing
from extractml.tables import column_roles as columns
from extractml.tables.sheet import Sheet


@dataclass(frozen=True)
class TrialLayout:
    factors: list[str]
    responses: dict[str, list[str]]  # each with its column, or its replicates' columns
    by: list[str]
    average_by: list[str]
    stacked: bool  # the first of `by` names the factor that each row varies
    unused: list[str]  # columns with no role that look like settings


def trial_layout(
    sheet: Sheet,
    factor: Sequence[str],
    response: Sequence[str],
    by: Sequence[str],
    average_by: Sequence[str],
    side_by_side: bool,
) -> TrialLayout:
    factors, responses, splits, extractions = (
        [sheet.header(name) for name in names] for names in (factor, response, by, average_by)
    )
    columns.distinct(sheet, factors, responses, splits)
    naming = columns.named(sheet, "factor|variable|parameter")
    levels = columns.named(sheet, "levels?|value|setting", responses)
    stacked = bool(naming and levels) and factors in ([], levels[:1])
    if stacked:
        factors, splits = levels[:1], [naming[0], *(header for header in splits if header != naming[0])]
    free = columns.free_headers(sheet, [*factors, *responses, *splits, *extractions])
    if not factors:
        factors = _guess_factors(sheet, free, responses_known=bool(responses))
    free = [header for header in free if header not in factors]
    if not responses:
        numeric = [header for header in free if columns.holds_numbers(sheet, header)]
        responses = [header for header in numeric if not columns.looks_set(sheet, header)] or numeric
    if not responses:
        raise InputError(f"{sheet.name}: no column beside {listing(factors)} holds measurements. Give --response.")
    unused = [header for header in free if header not in responses and columns.looks_set(sheet, header)]
    return TrialLayout(factors, columns.replicates(responses, side_by_side), splits, extractions, stacked, unused)


def _guess_factors(sheet: Sheet, free: list[str], responses_known: bool) -> list[str]:
    """The first column that has no SD; or the first few, if each row fills in just one of them."""
    free = [header for header in free if not _has_sd(sheet, header)]
    if not free:
        columns.only(sheet, (), "the factor's levels", "--factor")
    filled = np.cumsum([columns.filled(sheet, header) for header in free], axis=0)
    count = int((filled.max(axis=1) <= 1).sum())
    rest = [header for header in free[count:] if len(set(sheet.labels(header))) > 1]
    settings = [header for header in rest if columns.looks_set(sheet, header)]
    if columns.holds_numbers(sheet, free[0]) and not columns.looks_set(sheet, free[0]):  # it may be a measurement
        settings = [header for header in rest if header in settings or not columns.holds_numbers(sheet, header)]
    elif not responses_known and len(free) == count + 1 and columns.looks_set(sheet, free[0]):
        settings = [header for header in settings if not columns.holds_numbers(sheet, header)]  # a coarse response
    if settings:
        raise InputError(
            f"{sheet.name}: which of {listing(f'{header!r}' for header in [*free[:count], *settings])} is the factor? "
            "Give --factor, once for each factor that has a trial; --by for a column that splits the table; "
            "and --response for the measurements."
        )
    return free[:count]


def _has_sd(sheet: Sheet, header: str) -> bool:
    beside = any(columns.companion(sheet, header, kind, alone=False) for kind in ("sd", "se"))
    return beside or any("±" in cell for cell in sheet.labels(header))
