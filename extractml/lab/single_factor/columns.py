"""The roles of the columns in a sheet of single-factor trials."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from extractml.errors import InputError, argument_named, listing
from extractml.lab import columns
from extractml.lab.replicate_columns import differ_as_levels, replicate_groups
from extractml.lab.single_factor.numbering import numbering_columns
from extractml.lab.summaries import without_summaries, without_workings
from extractml.tables.sheet import Sheet

_BLOCKS = r"(blocks?|blk|bloques?|blocos?|区组)( no)?"
_LIKELY_BLOCKS = "day|batch|lot|d[ií]a|lote|批次"  # these may be factors too


@dataclass(frozen=True)
class TrialLayout:
    """The headers of a sheet, by role."""

    factors: list[str]
    responses: dict[str, list[str]]  # each with its column, or its replicates' columns
    by: list[str]
    average_by: list[str]
    stacked: bool  # the first of `by` names the factor that each row varies
    unused: list[str]  # columns with no role that look like settings
    block: str | None
    notes: list[str]  # on the columns that were joined or passed over

    @property
    def several_factors(self) -> bool:
        return self.stacked or len(self.factors) > 1


def trial_layout(
    sheet: Sheet,
    factor: Sequence[str],
    response: Sequence[str],
    by: Sequence[str],
    average_by: Sequence[str],
    side_by_side: bool,
    block: str | None,
) -> TrialLayout:
    """Finds the columns that the user named, and guesses the factors and responses if none are named."""
    factors = [sheet.header(name) for name in factor]
    responses = [sheet.header(name) for name in response]
    splits = [sheet.header(name) for name in by]
    extractions = [sheet.header(name) for name in average_by]
    if block:
        block = sheet.header(block)
    columns.distinct(sheet, factors, responses, splits, [block])
    block = block or _guess_block(sheet, [*factors, *responses, *splits, *extractions], factors)

    factor_names = columns.named(sheet, "factor|variable|parameter|fator|variável|因素")
    levels = columns.named(sheet, "levels?|value|setting|n[ií]vel|水平", responses)
    stacked = bool(factor_names and levels) and factors in ([], levels[:1])
    if stacked:
        factors = levels[:1]
        splits = [factor_names[0], *(header for header in splits if header != factor_names[0])]

    free = columns.free_headers(sheet, [*factors, *responses, *splits, *extractions, block])
    numeric = [header for header in free if columns.holds_numbers(sheet, header)]
    measurements = without_summaries(sheet, [*responses, *numeric])
    passed_over = [header for header in numeric if header not in measurements]
    free = [header for header in free if header not in passed_over]
    if not factors:
        has_sd = any(columns.companion(sheet, header, "sd", alone=True) or _has_sd(sheet, header) for header in free)
        passed_over += numbering_columns(sheet, [*free, *responses], has_sd)
        free = [header for header in free if header not in passed_over]
        factors = _guess_factors(sheet, free, responses_known=bool(responses))
    free = [header for header in free if header not in factors]
    if not responses:
        kept = without_workings(sheet, [header for header in free if header in numeric])
        passed_over += [header for header in free if header in numeric and header not in kept]
        free = [header for header in free if header not in passed_over]
        responses = _guess_responses(sheet, free, factors)
    unused = [header for header in free if header not in responses and columns.looks_set(sheet, header)]
    groups = replicate_groups(sheet, responses)
    if side_by_side:
        groups = columns.replicates(responses, numbered=True)
        _refuse_unlike_replicates(sheet, groups)
    notes = columns.usage_notes(groups, passed_over)
    return TrialLayout(factors, groups, splits, extractions, stacked, unused, block, notes)


def _guess_block(sheet: Sheet, taken: list[str], factors: list[str]) -> str | None:
    """A column that is named like a block, and is crossed with the factor."""
    sure = columns.named(sheet, _BLOCKS, taken)
    for header in sure or columns.named(sheet, _LIKELY_BLOCKS, taken):
        others = factors or columns.free_headers(sheet, [*taken, header])[:1]
        if not others:
            continue
        levels = columns.filled_down(columns.one_spelling(sheet.labels(others[0])))
        blocks = columns.filled_down(sheet.labels(header))
        pairs = len(set(zip(levels, blocks, strict=True)))
        is_crossed = len(set(blocks)) > 1 and pairs >= len(set(levels)) + len(set(blocks))
        if is_crossed and (sure or pairs == len(levels)):
            return header
    return None


def _refuse_unlike_replicates(sheet: Sheet, groups: dict[str, list[str]]) -> None:
    for headers in groups.values():
        if len(headers) > 1 and differ_as_levels(sheet, headers):
            raise InputError(
                f"{sheet.name}: {listing(headers)} differ from each other more than the rows do, so they are no "
                f"replicates. Leave out {argument_named('side_by_side')}."
            )


def _guess_responses(sheet: Sheet, free: list[str], factors: list[str]) -> list[str]:
    """The columns of numbers, without those that look like settings unless all do."""
    numeric = [header for header in free if columns.holds_numbers(sheet, header)]
    if not numeric:
        raise InputError(
            f"{sheet.name}: no column beside {listing(factors)} holds measurements. Give {argument_named('response')}."
        )
    return [header for header in numeric if not columns.looks_set(sheet, header)] or numeric


def _guess_factors(sheet: Sheet, free: list[str], responses_known: bool) -> list[str]:
    """The first column that has no SD; or the first few, if each row fills in just one of them."""
    free = [header for header in free if not _has_sd(sheet, header)]
    if not free:
        raise columns.which_column(sheet, sheet.headers, "the factor's levels", "factor")
    filled_so_far = np.cumsum([columns.filled(sheet, header) for header in free], axis=0)
    count = int((filled_so_far.max(axis=1) <= 1).sum())
    factors = free[:count]
    rivals = _rival_factors(sheet, free[0], free[count:], responses_known)
    if rivals:
        raise InputError(
            f"{sheet.name}: which of {listing(map(repr, factors + rivals))} is the factor? "
            f"Give {argument_named('factor')}, once for each factor that has a trial; "
            f"{argument_named('by')} for a column that splits the table; "
            f"and {argument_named('response')} for the measurements."
        )
    return factors


def _rival_factors(sheet: Sheet, first: str, later: list[str], responses_known: bool) -> list[str]:
    """The later columns that could be the factor as well as the first one."""
    varying = [header for header in later if len(set(sheet.labels(header))) > 1]
    settings = [header for header in varying if columns.looks_set(sheet, header)]
    texts = [header for header in varying if not columns.holds_numbers(sheet, header)]
    first_looks_set = columns.looks_set(sheet, first)
    if not first_looks_set and columns.holds_numbers(sheet, first):  # it may be a measurement
        return [header for header in varying if header in settings or header in texts]
    if first_looks_set and not responses_known and len(later) == 1:  # numbers that repeat are a coarse response
        return [header for header in settings if header in texts]
    return settings


def _has_sd(sheet: Sheet, header: str) -> bool:
    """Whether a column has an SD or SE, beside it or in its cells."""
    beside = any(columns.companion(sheet, header, kind, alone=False) for kind in ("sd", "se"))
    return beside or any("±" in cell for cell in sheet.labels(header))
