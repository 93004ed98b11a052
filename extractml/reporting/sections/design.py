"""The report's section on the design and what was measured."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from extractml.errors import listing
from extractml.experiment.dataset import factor_frame
from extractml.export.joining import join_columns
from extractml.reporting.blocks import LONG_TABLE, Block, Paragraph, Table
from extractml.reporting.inputs import ReportInputs
from extractml.results.anova_tables import screening_tables
from extractml.storage.run import Run


def design(inputs: ReportInputs) -> Iterator[Block]:
    """Shows every row with its predictions, and the effects if the design is one for screening."""
    yield Paragraph(_summary(inputs.run))
    table = _design_table(inputs)
    caption = "The design, with observed values and the predictions of the models fitted to all runs."
    yield Table("Design", caption, table, appendix=len(table) > LONG_TABLE or inputs.brief)
    for response in inputs.responses:
        for screening in screening_tables(inputs.run, response).values():
            caption = f"{screening.title} for {response}."
            yield Table(screening.heading, caption, screening.rows, keys={"response": response}, appendix=inputs.brief)


def _summary(run: Run) -> str:
    dataset = run.dataset
    settings = np.unique(dataset.x, axis=0)
    text = f"The study has {len(dataset.x):,} runs at {len(settings):,} different settings."
    if run.config.dataset and run.config.dataset.exclude_rows:
        text += f" These rows of the table were excluded: {listing(run.config.dataset.exclude_rows, 1000)}."
    if len(dataset.pending):
        text += f" Runs still pending: {len(dataset.pending)}."
    return text


def _design_table(inputs: ReportInputs) -> pd.DataFrame:
    """Lays out each row's number, block and setting, and then each response as observed and as predicted."""
    dataset = inputs.run.dataset
    settings = factor_frame(dataset.factors, dataset.x).rename(columns=inputs.with_unit)
    outcomes = {}
    for column, response in enumerate(dataset.responses):
        outcomes[f"{response.name} observed"] = dataset.y[:, column]
        if not np.isnan(dataset.sd[:, column]).all():
            outcomes[f"{response.name} SD"] = dataset.sd[:, column]
        if response.name in inputs.plotted:
            model = inputs.plotted[response.name].model
            outcomes[f"{response.name} predicted"] = model.predict(dataset.x, dataset.blocks)
    blocks = {}
    if dataset.block_names:
        blocks["block"] = np.array(dataset.block_names)[dataset.blocks]
    return join_columns(settings, {"row": dataset.rows, **blocks}, dict(outcomes))
