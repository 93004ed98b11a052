"""A study's measurements without its typos, for the steps that take single values at their word."""

from dataclasses import replace

from extractml.experiment.dataset import Dataset
from extractml.storage.run import Run


def credible_dataset(run: Run) -> Dataset:
    """The run's table, with each value that the other rows rule out replaced by what they lead one to expect.

    A desirability ramp ends at the best and the worst value, so one typo would otherwise set its whole scale.
    """
    dataset = run.dataset
    y = dataset.y.copy()
    suspects = run.table("suspect_rows")
    for column, response in enumerate(dataset.responses):
        for suspect in suspects[suspects["response"] == response.name].itertuples():
            y[dataset.rows == suspect.row, column] = suspect.expected
    return replace(dataset, y=y)
