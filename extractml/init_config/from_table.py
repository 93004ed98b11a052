"""A first config for a table."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from extractml.arrays import Bools, Floats, Ints
from extractml.errors import InputError, argument_named, listing
from extractml.experiment.data import Factor
from extractml.init_config.columns import read_column
from extractml.init_config.draft import Draft
from extractml.init_config.grounds import Grounds, Guess, Role
from extractml.init_config.guess import guess_roles
from extractml.init_config.naming import name_columns
from extractml.tables.column_roles import CALCULATED
from extractml.tables.layout.header_names import Header
from extractml.tables.layout.summary_rows import summary_rows
from extractml.tables.sheet import Sheet
from extractml.tables.study.replicate_groups import hidden_replicates, number_rows
from extractml.tables.syntax.grammar import is_number

_MOST_INCOMPLETE_SHARE = 1 / 3  # more rows without a factor's value are no slip, and reading the study says why


def table_draft(
    table: Sheet, path: str, sheet: str | None, cells: str | None, factors: Sequence[str], responses: Sequence[str]
) -> tuple[Draft, list[Guess], dict[str, str]]:
    """The config, the guess at every column, and the name that the config gives each header that it reads."""
    draft = Draft(["Written by `extractml init`. Check the factors and responses, then run `extractml report`."])
    draft.dataset["path"] = (path, "relative to this file")
    if sheet or table.title:
        draft.dataset["sheet"] = (sheet or table.title, "")
    if cells:
        draft.dataset["cells"] = (cells, "")
    _refuse_runs_in_columns(table)
    summaries = table.rows[list(summary_rows(table, runs_only=True))]
    table = _without_repeated_headers(table.take(~np.isin(table.rows, summaries)))

    columns = [read_column(table, header) for header in table.columns.values()]
    guesses = guess_roles(columns, _given(table, factors, responses))
    varied = [guess for guess in guesses if guess.role in ("factor", "covariate")]
    measured = [guess for guess in guesses if guess.role == "response"]
    _check_guesses(table, varied, measured)
    _refuse_two_way_table(table, varied, measured)
    names = name_columns(draft, table, varied, measured)

    x = np.column_stack([guess.column.values for guess in varied])
    y = np.column_stack([guess.column.values for guess in measured])
    has_response = ~np.isnan(y).all(axis=1)
    has_factor = ~np.isnan(x).all(axis=1)
    incomplete = np.isnan(x).any(axis=1) & (has_response | has_factor)
    if incomplete.mean() > _MOST_INCOMPLETE_SHARE:
        incomplete = np.zeros(len(x), bool)
    _exclude(draft, {"summaries, not runs": summaries, "a factor has no value": table.rows[incomplete]})
    _read_marks_as_missing(draft, [*varied, *measured])
    for guess in guesses:
        if guess.role == "block":
            draft.dataset["block"] = (guess.column.header.text, "")
        elif guess.role == "whole plot":
            draft.dataset["whole_plot"] = (guess.column.header.text, "")
    keep = np.asarray(has_response & ~np.isnan(x).any(axis=1))
    _propose_grouping(draft, table.take(keep), guesses, x[keep], keep)
    return draft, guesses, names


def _refuse_runs_in_columns(table: Sheet) -> None:
    """Refuses a table whose header numbers the runs, and whose rows repeat levels as factors do."""
    places = list(table.columns)[1:]
    numbers = [re.sub(r"\D", "", header) for header in table.headers[1:]]
    if len(places) <= len(table.rows) or numbers != [str(number + 1) for number in range(len(places))]:
        return
    rows = np.array([table.entries(place) for place in places], object).T
    if sum(len(set(row)) <= len(places) / 2 for row in rows) > 1:
        raise InputError(
            f"{table.name} has a column for each run, and needs a row for each. "
            "Copy the table to a new sheet with Paste Special, Transpose."
        )


def _without_repeated_headers(table: Sheet) -> Sheet:
    """Drops calculated columns that share a header, such as an SD after each response, and refuses any others."""
    repeated = [text for text, count in Counter(table.headers).items() if count > 1]
    for text in repeated:
        if not (Header(text).derived or CALCULATED.search(text)):
            raise InputError(f"{table.name} has two columns named '{text}'. Rename one.", column=text)
    kept = {place: header for place, header in table.columns.items() if header.text not in repeated}
    return replace(table, columns=kept)


def _given(table: Sheet, factors: Sequence[str], responses: Sequence[str]) -> dict[int, Role]:
    """The roles that the user named, by the index of the column."""
    places = list(table.columns)
    given: dict[int, Role] = {places.index(table.find(name)): "factor" for name in factors}
    for name in responses:
        index = places.index(table.find(name))
        if given.get(index) == "factor":
            raise InputError(
                f"'{name}' is named as a factor and as a response. A column is one or the other.",
                column=table.header(name),
            )
        given[index] = "response"
    return given


def _check_guesses(table: Sheet, varied: list[Guess], measured: list[Guess]) -> None:
    """Refuses a table that lacks factors or responses, or where one of them cannot be read."""
    for guess in (*varied, *measured):
        if guess.column.fault:
            raise guess.column.fault
    if not varied or not measured:
        raise InputError(
            f"{table.name}: cannot tell which of {listing(table.headers)} were varied and which were measured. "
            f"Name them with {argument_named('factors')} and {argument_named('responses')}. "
            "A table with a column for each level is for `extractml single-factor`, curves over time are for "
            "`extractml kinetics`, and standards are for `extractml calibrate`."
        )


def _refuse_two_way_table(table: Sheet, varied: list[Guess], measured: list[Guess]) -> None:
    """Refuses a table with one factor down its side, and the levels of another for headers."""
    headers = [guess.column.name for guess in measured if guess.grounds is Grounds.MANY_VALUES]
    if len(varied) == 1 and len(headers) == len(measured) > 1 and all(map(is_number, headers)):
        raise InputError(
            f"{table.name}: the headers {listing(headers)} look like the levels of a second factor. Give each run a "
            f"row, with a column for each factor. If they are responses, name them with {argument_named('responses')}. "
            "Curves over time are for `extractml kinetics`."
        )


def _exclude(draft: Draft, rows_by_reason: dict[str, Ints]) -> None:
    """Enters the rows to leave out, if there are any, with the reasons that apply."""
    reasons = [reason for reason, rows in rows_by_reason.items() if len(rows)]
    if reasons:
        excluded = np.unique(np.concatenate(list(rows_by_reason.values())))
        draft.dataset["exclude_rows"] = (excluded.tolist(), "; ".join(reasons))


def _read_marks_as_missing(draft: Draft, guesses: list[Guess]) -> None:
    """Enters a meaning for marks such as N.D., for the user to check."""
    meanings = {mark: "missing" for guess in guesses for mark in guess.column.marks}
    if meanings:
        draft.dataset["read_as"] = (meanings, "check this: write a number, such as 0, to keep them")


def _propose_grouping(draft: Draft, table: Sheet, guesses: list[Guess], x: Floats, keep: Bools) -> None:
    """Enters or proposes `dataset.group` where rows look like replicates. `table` and `x` hold the rows to `keep`."""
    varied = [guess.column for guess in guesses if guess.role in ("factor", "covariate")]
    headers = [column.header.text for column in varied]
    used = {
        table.find(guess.column.header.text) for guess in guesses if guess.role in ("factor", "covariate", "response")
    }
    # Only whether a factor has levels matters here, not which.
    factors = [Factor(column.header.text, ("any",) if column.categorical else ()) for column in varied]
    samples = hidden_replicates(table, factors, headers, x, used)
    if samples:
        draft.dataset["group"] = (samples, "replicates of one sample, which validation keeps together")
        return

    # A setting that was run again in another block or whole plot is a new extraction.
    apart = [np.nan_to_num(guess.column.values[keep]) for guess in guesses if guess.role in ("block", "whole plot")]
    settings = number_rows([*x.T, *apart], len(x))
    mostly_replicated = len(x) > 0 and (np.bincount(settings) > 1).mean() > 0.5
    if not mostly_replicated:
        return
    for guess in guesses:
        may_label = guess.grounds in (Grounds.BOOKKEEPING, Grounds.SETTING_LABEL, Grounds.FREE_TEXT)
        if may_label and _labels_extractions(guess.column.values[keep], settings):
            header = [guess.column.header.text]
            draft.dataset["group"] = (header, "its replicates stay together in validation")
            draft.proposals["average_by"] = (header, "use this instead if they are assays of one extraction")
            return
    draft.proposals["group"] = (headers, "most settings are replicated; use this if their rows are not independent")


def _labels_extractions(values: Floats, settings: Ints) -> bool:
    """Whether a column's values repeat, and each stays within one setting."""
    rows = len(values)
    labels = number_rows([np.nan_to_num(values)], rows)
    within_settings = number_rows([labels, settings], rows).max() == labels.max()
    return bool(within_settings and labels.max() + 1 < rows)
