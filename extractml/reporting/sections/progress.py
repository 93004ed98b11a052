"""The report's section on a study that was made in batches: what was known after each."""

from collections.abc import Iterator

import pandas as pd

from extractml.reporting.figure_blocks import figures
from extractml.reporting.inputs import ReportInputs
from extractml.reporting.wording import symbols_note
from extractml.results.progress import LITTLE_GAIN
from extractml.results.progress_notes import share_text
from extractml.typeset.blocks import Block, Column, NumberSheet, Paragraph, Place, Table
from extractml.typeset.numbers import fixed, setting
from extractml.typeset.spans import Text, rich, see


def progress(inputs: ReportInputs) -> Iterator[Block]:
    """Says how the expected shortfall fell, and gives the best conditions after each batch."""
    history = inputs.history
    if history.empty:
        return
    yield Paragraph(_account(history))
    yield _table(inputs, history)
    yield NumberSheet("Progress", history)
    yield from figures(inputs, "progress", Place.PAPER, priority=3)


def _account(history: pd.DataFrame) -> Text:
    first = history.iloc[0]
    last = history.iloc[-1]
    text = rich(
        f"After {last['runs']} runs, the best conditions were expected to fall short of the true optimum by ",
        f"{share_text(last['shortfall'])} of the observed range",
    )
    if len(history) > 1:
        text += f", against {share_text(first['shortfall'])} after the first {first['runs']}"
    text = text + see("progress-by-batch") + "."
    if last["shortfall"] < LITTLE_GAIN:
        return text + " Further runs within these ranges were therefore unlikely to improve on them."
    return text


def _table(inputs: ReportInputs, history: pd.DataFrame) -> Table:
    shown = inputs.shown
    dataset = inputs.run.dataset
    # The factors keep their names in the history, so the other columns are taken by their places.
    columns = [
        Column("Batch", history.iloc[:, 0].tolist(), "left"),
        Column("Runs", history.iloc[:, 1].astype(str).tolist()),
    ]
    for factor in dataset.factors:
        if factor.covariate:
            continue
        cells = [value if factor.categorical else setting(value, 3) for value in history[factor.name]]
        header = shown.symbol(factor.name) + shown.bracketed_unit(factor.name)
        columns.append(Column(header, cells, "centre", "Best conditions so far"))
    for response in inputs.run.config.responses:
        if f"{response}_predicted" in history:
            cells = [inputs.written(response, value) for value in history[f"{response}_predicted"]]
            columns.append(Column(shown.with_unit(response), cells, group="Predicted there"))
    columns.append(Column("Shortfall (%)", [fixed(100 * share, 1) for share in history["shortfall"]]))
    notes: list[Text] = [
        symbols_note(inputs),
        "Each row comes from a Gaussian process fitted to the runs up to that batch, within the factors’ ranges.",
        "Shortfall: the expected distance from the true optimum, as a share of the observed range.",
    ]
    return Table("progress-by-batch", "The best conditions after each batch.", columns, notes, priority=4)
