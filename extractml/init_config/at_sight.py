"""The columns whose role shows in their own header or values."""

from extractml.init_config.columns import ReadColumn
from extractml.init_config.design_evidence import may_be_planned
from extractml.init_config.grounds import Grounds, Guess
from extractml.tables import column_roles as words
from extractml.tables.derived_columns import is_counter
from extractml.tables.syntax.level_words import code_of


def guess_at_sight(column: ReadColumn) -> Guess | None:
    """The guess for a column whose role needs no look at the others."""
    header = column.header
    if column.levels == 0:
        return Guess(column, "ignored", Grounds.BOOKKEEPING if _is_aside_by_name(column) else Grounds.EMPTY)
    if column.levels == 1:
        return Guess(column, "ignored", Grounds.CONSTANT)
    if column.labels and all(words.FOLLOW_UP.fullmatch(label) for label in column.labels):
        return Guess(column, "ignored", Grounds.BOOKKEEPING)
    if _is_dummy(column):
        return Guess(column, "ignored", Grounds.DUMMY)
    if column.listed:
        return Guess(column, "factor", Grounds.LISTED)
    if words.BLOCK.fullmatch(header.stem):
        return Guess(column, "block", Grounds.ITS_NAME)
    if words.WHOLE_PLOT.fullmatch(header.stem) and (column.categorical or column.is_numbering):
        return Guess(column, "whole plot", Grounds.ITS_NAME)
    if column.counts_replicates:
        return Guess(column, "ignored", Grounds.REPLICATE_COUNTER)
    if _is_bookkeeping(column):
        return Guess(column, "ignored", Grounds.BOOKKEEPING)
    if _is_named_as_calculated(column):
        return Guess(column, "ignored", Grounds.CALCULATED)
    if column.categorical:
        is_sparse = len(column.known) < len(column.values) / 2
        if is_sparse or not may_be_planned(column):
            return Guess(column, "ignored", Grounds.FREE_TEXT)
    elif not column.unit and not column.named_as_setting and not column.fault and is_counter(column.values):
        return Guess(column, "ignored", Grounds.ROW_COUNTER)
    return None


def _is_dummy(column: ReadColumn) -> bool:
    """Whether a column is named as empty, and holds an array's codes or signs."""
    are_signs = column.categorical and all(code_of(label) is not None for label in column.labels)
    are_codes = not column.categorical and (column.is_numbering or set(column.known) <= {-1, 0, 1})
    return bool(words.DUMMY.search(column.name)) and (are_signs or are_codes)


def _is_aside_by_name(column: ReadColumn) -> bool:
    return _is_bookkeeping(column) or _is_named_as_calculated(column) or column.counts_replicates


def _is_bookkeeping(column: ReadColumn) -> bool:
    header = column.header
    if column.categorical and words.SAMPLE.fullmatch(header.stem) and column.levels <= len(column.known) / 3:
        return False
    whole_numbers = (column.known % 1 == 0).all()  # NO may be nitric oxide
    named = words.STUDY_BOOKKEEPING.fullmatch(header.stem) or words.STUDY_BOOKKEEPING.fullmatch(header.text)
    return bool(whole_numbers and named)


def _is_named_as_calculated(column: ReadColumn) -> bool:
    named = column.header.derived or words.CALCULATED.search(column.name)
    return bool(named) and "coded" not in column.name.lower()
