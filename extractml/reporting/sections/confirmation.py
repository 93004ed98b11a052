"""The report's section on the measurements that were made to confirm the predictions."""

from collections.abc import Iterator

from extractml.reporting.blocks import Block, Table
from extractml.reporting.inputs import ReportInputs

_MOST_MAIN_ROWS = 40  # a page; a longer table goes to the appendix
_ERROR_COLUMNS = ["response", "model", "n", "rmse", "mae", "mre_pct", "tic", "r2"]


def confirmation(inputs: ReportInputs) -> Iterator[Block]:
    """Sets each set of new measurements against the chosen models' predictions, and gives every model's error."""
    for name, confirmed in inputs.confirmations:
        keys = {"measurements": name}
        chosen = confirmed.of(inputs.choice.labels)
        caption = f"New measurements ({name}) against the predictions, with 95% limits for the mean of n runs."
        is_long = len(chosen.table) > _MOST_MAIN_ROWS
        yield Table("Confirmation", caption, chosen.summary, chosen.table, keys, appendix=is_long)

        errors = confirmed.metrics
        shown = errors[_ERROR_COLUMNS].dropna(axis=1, how="all")
        is_long = len(errors) > _MOST_MAIN_ROWS
        yield Table("Confirmation errors", f"Each model's error on {name}.", shown, errors, keys, appendix=is_long)
