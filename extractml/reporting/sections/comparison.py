"""The report's section that compares the models on rows that they had not seen."""

from collections.abc import Iterator

import pandas as pd

from extractml.errors import listing
from extractml.figures import fits
from extractml.reporting.blocks import LONG_TABLE, MOST_PANELS, Block, Figure, Table
from extractml.reporting.inputs import ReportInputs
from extractml.results.comparison import by_split, ranked, verdict_with_remark
from extractml.storage.run import Run
from extractml.validation.verdicts import METHOD

_RANKING_COLUMNS = ["response", "model", "rmse", "r2", "mae", "mre_pct", "tic", "train_r2", "verdict"]
_SPLIT_COLUMNS = ["response", "model", "split", "n", "r2", "rmse", "mae", "max_error", "mre_pct", "sep_pct"]


def comparison(inputs: ReportInputs) -> Iterator[Block]:
    """Ranks the models of each response, and draws their errors and their predictions."""
    run = inputs.run
    ranking = pd.concat([ranked([run], response) for response in inputs.responses], ignore_index=True)
    yield _ranking_table(run, ranking)
    yield _errors_by_split(run)
    yield from _error_bars(inputs, ranking)
    panels = {
        (inputs.with_unit(response), label): run.rows_of("predictions", response, label)
        for response, label in _models_to_plot(inputs, ranking)[:MOST_PANELS]
    }
    yield Figure("predicted-observed", "Predicted against observed values.", fits.parity, (panels,))


def _ranking_table(run: Run, ranking: pd.DataFrame) -> Table:
    if ranking["rank"].notna().any():
        schemes = listing(dict.fromkeys(run.validation.values()))
        caption = f"The models' errors on runs that they had not seen ({schemes}), and their training R². {METHOD}"
    else:
        caption = "The models' training fit; none was validated."
    shown = ranking[_RANKING_COLUMNS].assign(verdict=verdict_with_remark(ranking))
    return Table("Comparison", caption, shown.dropna(axis=1, how="all"), ranking)


def _errors_by_split(run: Run) -> Table:
    splits = by_split(run).drop(columns=["run", "status"])
    # Papers that hold out one test set print this table; with folds it is a detail.
    is_main = run.config.validation.scheme == "holdout" and len(splits) <= LONG_TABLE / 2
    return Table("Errors by split", "Errors on each split.", splits[_SPLIT_COLUMNS], splits, appendix=not is_main)


def _error_bars(inputs: ReportInputs, ranking: pd.DataFrame) -> Iterator[Figure]:
    """Draws the errors for each response that has several validated models."""
    panels = {}
    for response in ranking["response"].unique()[:MOST_PANELS]:
        validated = ranking[ranking["response"] == response].dropna(subset="rank")
        if len(validated) > 1:
            panels[inputs.with_unit(response)] = validated
    if panels:
        caption = "Held-out and training error. A short training bar beside a long held-out one means overfitting."
        yield Figure("comparison", caption, fits.comparison, (panels,))


def _models_to_plot(inputs: ReportInputs, ranking: pd.DataFrame) -> list[tuple[str, str]]:
    """Picks each response's chosen model. A lone response has room for its rivals too, but for the baseline."""
    chosen = list(inputs.choice.labels.items())
    if len(chosen) != 1 or inputs.follows_one_model:
        return chosen
    response, chosen_label = chosen[0]
    fitted = [label for label in ranking["model"] if label in inputs.run.labels(response)]
    return [(response, label) for label in fitted if label == chosen_label or not inputs.family(label).is_baseline]
