"""A first config for a table."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from extractml.arrays import Bools, Floats
from extractml.errors import InputError, listing
from extractml.experiment.data import Factor
from extractml.init_config.columns import Role, read_column
from extractml.init_config.draft import Draft
from extractml.init_config.guess import Guess, guess_roles
from extractml.init_config.naming import name_columns
from extractml.tables.layout.header_names import Header
from extractml.tables.layout.summary_rows import summary_rows
from extractml.tables.sheet import Sheet
from extractml.tables.study.replicate_groups import hidden_replicates, number_rows


def table_draft(
    table: Sheet, path: str, sheet: str | None, factors: Sequence[str], responses: Sequence[str]
) -> tuple[Draft, list[Guess], dict[str, str]]:
    """The config, the guess at every column, and the name that the config gives each header that it reads."""
    draft = Draft(["Written by `extractml init`. Check the factors and responses, then run `extractml report`."])
    draft.dataset["path"] = (path, "relative to this file")
    if sheet:
        draft.dataset["sheet"] = (sheet, "")
    summaries = list(summary_rows(table, runs_only=True))
    excluded = dict.fromkeys(table.rows[summaries].tolist(), "summaries, not runs")
    table = table.take(~np.isin(table.rows, list(excluded)))
    if repeated := [text for text in table.headers if table.headers.count(text) > 1 and not Header(text).derived]:
        raise InputError(f"{table.name} has two columns named '{repeated[0]}'. Rename one.")
    table = replace(table, columns={at: h for at, h in table.columns.items() if table.headers.count(h.text) == 1})
    guesses = guess_roles([read_column(table, h) for h in table.columns.values()], _given(table, factors, responses))
    varied, measured = ([guess for guess in guesses if guess.role == role] for role in ("factor", "response"))
    for guess in (*varied, *measured):
        if guess.column.fault:
            raise guess.column.fault
    if not varied or not measured:
        raise InputError(
            f"{table.name}: cannot tell which of {listing(table.headers)} were varied and which were measured. "
            "Name them with --factor and --response."
        )
    names = name_columns(draft, table, varied, measured)
    x = np.column_stack([guess.column.values for guess in varied])
    done = ~np.isnan(np.array([guess.column.values for guess in measured])).all(axis=0)
    incomplete = np.isnan(x).any(axis=1) & (done | ~np.isnan(x).all(axis=1))
    excluded |= dict.fromkeys(table.rows[incomplete].tolist(), "a factor has no value")
    if excluded:
        draft.dataset["exclude_rows"] = (sorted(excluded), "; ".join(dict.fromkeys(excluded.values())))
    if marks := [mark for guess in (*varied, *measured) for mark in guess.column.marks]:
        draft.dataset["read_as"] = (
            dict.fromkeys(marks, "missing"),
            "check this: write a number, such as 0, to keep them",
        )
    for guess in guesses:
        if guess.role == "block":
            draft.dataset["block"] = (guess.column.header.text, "")
    keep = np.asarray(done & ~incomplete)
    _propose_grouping(draft, table.take(keep), guesses, x[keep], keep)
    return draft, guesses, names


def _given(table: Sheet, factors: Sequence[str], responses: Sequence[str]) -> dict[int, Role]:
    given: dict[int, Role] = {}
    roles: tuple[tuple[Role, Sequence[str]], ...] = (("factor", factors), ("response", responses))
    for role, names in roles:
        for name in names:
            if given.setdefault(list(table.columns).index(table.find(name)), role) != role:
                raise InputError(f"'{name}' is named as a factor and as a response. A column is one or the other.")
    return given


def _propose_grouping(draft: Draft, table: Sheet, guesses: list[Guess], x: Floats, keep: Bools) -> None:
    varied = [guess.column for guess in guesses if guess.role == "factor"]
    texts = [column.header.text for column in varied]
    used = {table.find(guess.column.header.text) for guess in guesses if guess.role in ("factor", "response")}
    factors = [Factor(text, ("any",) * column.categorical) for text, column in zip(texts, varied, strict=True)]
    if samples := hidden_replicates(table, factors, texts, x, used):
        draft.dataset["group"] = (samples, "replicates of one sample, which validation keeps together")
        return
    settings = number_rows(x.T, len(x))
    if not len(x) or (np.bincount(settings) > 1).mean() <= 0.5:
        return
    draft.proposals["group"] = (texts, "most settings are replicated; use this if their rows are not independent")
    for guess in guesses:
        runs = number_rows([np.nan_to_num(guess.column.values[keep])], len(x))
        nested = number_rows([runs, settings], len(x)).max() == runs.max() < len(x) - 1
        if guess.role == "ignored" and nested and not guess.reason.startswith("repeats"):
            header = [guess.column.header.text]
            draft.dataset["group"] = (header, "its replicates stay together in validation")
            draft.proposals = {"average_by": (header, "use this instead if they are assays of one extraction")}
            return
