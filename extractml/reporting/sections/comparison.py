"""The report's section that compares the models on rows that they had not seen."""

from collections.abc import Iterator
from dataclasses import replace

import pandas as pd

from extractml.plots.plot import Request
from extractml.reporting.figure_blocks import figures
from extractml.reporting.inputs import ReportInputs
from extractml.reporting.wording import models_note
from extractml.results.comparison import by_split, ranked
from extractml.typeset.blocks import Block, Column, NumberSheet, Place, Table
from extractml.typeset.frames import header_text
from extractml.typeset.numbers import aligned, fixed, p_text
from extractml.typeset.spans import Q2, R2, N, P, Text, bold, rich
from extractml.validation import verdicts

_MOST_PAPER_ROWS = 30
_VERDICTS = {verdicts.BEST: "Lowest RMSE", verdicts.TIED: "Not detectably worse"}
_TEST = "Paired test"
_SPLITS = {"train": "Training"}
_HELD_OUT_NOTE = rich(
    "Held-out runs were predicted by models that had been fitted without them. ",
    Q2,
    ", share of their variation that was predicted; near or below 0, a model is of no use for prediction.",
)
_METRICS_NOTE = "RMSE, root mean square error; MAE, mean absolute error; MRE, mean relative error"


def comparison(inputs: ReportInputs) -> Iterator[Block]:
    """Sets the models' errors side by side, and draws their predictions against the observations."""
    run = inputs.run
    ranking = pd.concat([ranked([run], response) for response in inputs.responses], ignore_index=True)
    splits = by_split(run).drop(columns=["run", "status"])
    yield NumberSheet("Comparison", ranking)
    yield NumberSheet("Errors by split", splits)
    place = Place.SUPPLEMENT if inputs.screening else Place.PAPER
    if len(ranking) <= _MOST_PAPER_ROWS and not inputs.brief:
        yield _ranking_table(inputs, ranking, place)
    else:
        yield _held_out_side_by_side(inputs, ranking, place)
        yield replace(_ranking_table(inputs, ranking, Place.SUPPLEMENT), key="ranking")

    # Papers that hold out one test set print this table; with folds it repeats the one above.
    splits = splits[[label in inputs.labels(response) for response, label in splits[["response", "model"]].to_numpy()]]
    splits = splits[[not inputs.family(label).is_baseline for label in splits["model"]]]
    is_holdout = run.config.validation.scheme == "holdout"
    if not is_holdout:  # training then takes all the runs, and each is held out in its turn
        splits = splits[splits["split"] != "all"].replace({"split": {"test": "held out"}})
    if len(splits):
        is_main = is_holdout and len(splits) <= _MOST_PAPER_ROWS
        yield _errors_by_split(inputs, splits, place if is_main else Place.SUPPLEMENT)

    yield from figures(inputs, "predicted", place, 3, Request(models=_models_to_plot(inputs), summary=True))
    if len(inputs.responses) == 1 and not inputs.screening:
        networks = tuple(pair for pair in inputs.shown_models if len(run.rows_of("training", *pair)))
        if networks:
            # With folds, it mostly repeats a panel of the figure above.
            is_main = is_holdout or any(pair in inputs.choice.labels.items() for pair in networks)
            yield from figures(
                inputs, "regression", place if is_main else Place.SUPPLEMENT, 4, Request(models=networks)
            )
        yield from figures(inputs, "comparison")


def _models_to_plot(inputs: ReportInputs) -> tuple[tuple[str, str], ...]:
    """Picks each response's chosen model. A lone response has room for its rivals too, but for the baseline."""
    chosen = tuple(inputs.choice.labels.items())
    if len(chosen) > 1:
        return chosen
    return tuple(pair for pair in inputs.shown_models if pair in chosen or not inputs.family(pair[1]).is_baseline)


def _ranking_table(inputs: ReportInputs, ranking: pd.DataFrame, place: Place) -> Table:
    columns = [*_stub(inputs, ranking, marks_chosen=True)]
    stub = len(columns)
    training = "Training"
    held_out = "Cross-validation" if inputs.ranked_beside_a_holdout else "Held-out runs"
    columns.append(Column(R2, [fixed(r2, 4) for r2 in ranking["train_r2"]], group=training))
    if "train_rmse" in ranking:
        columns.append(Column("RMSE", _errors(ranking, "train_rmse"), group=training))
    if ranking["rank"].notna().any():
        columns.append(Column(Q2, [fixed(q2, 4) for q2 in ranking["q2"]], group=held_out))
        columns += [replace(column, group=held_out) for column in _metrics(ranking, ["rmse", "mae", "mre_pct"])]
        notes: list[Text] = [_HELD_OUT_NOTE, f"{_METRICS_NOTE}."]
    else:
        notes = ["The models were not validated on held-out runs.", "RMSE, root mean square error."]
    if ranking["model"].nunique() > 1:
        words = [_VERDICTS.get(verdict, verdict.capitalize()) for verdict in ranking["verdict"]]
        if ranking["p"].notna().any():
            columns.append(Column(P, list(map(p_text, ranking["p"])), group=_TEST))
        columns.append(Column("Verdict", words, "left", _TEST))
        notes += _notes_on_the_test(inputs, ranking)
        notes.append("The model in bold is the one that was used.")
    of_what = f" of {inputs.shown.in_sentence(inputs.responses[0])}" if len(inputs.responses) == 1 else ""
    caption = f"Fit and predictive accuracy of the models{of_what}."
    footnote = [*notes, models_note(inputs, ranking["model"])]
    return Table("comparison", caption, columns, footnote, place, stub, _first_rows(ranking), priority=3)


def _notes_on_the_test(inputs: ReportInputs, ranking: pd.DataFrame) -> Iterator[Text]:
    """Says what the verdicts rest on, and why they may seem to disagree with the errors beside them."""
    if ranking["rank"].isna().all():
        return
    yield "Each model’s held-out errors are tested, run by run, against those of the best model, at the 5% level."
    if inputs.ranked_beside_a_holdout:
        yield "The ranks and tests rest on the cross-validation; the test set alone may order the models otherwise."
    least_worse = ranking[ranking["verdict"] == verdicts.WORSE].groupby("response")["rmse"].min()
    tied = ranking[ranking["verdict"] == verdicts.TIED]
    if (tied["rmse"] > tied["response"].map(least_worse)).any():
        yield "A small but steady loss can be significant where a larger one, which comes from a few runs, is not."


def _held_out_side_by_side(inputs: ReportInputs, ranking: pd.DataFrame, place: Place) -> Table:
    """Gives each response one row, and each model a column."""
    shown = inputs.shown
    is_validated = ranking["rank"].notna().any()
    measure = "q2" if is_validated else "train_r2"
    scores = ranking.set_index(["response", "model"])[measure]
    columns = [Column("Response", [shown.name(response) for response in inputs.responses], "left")]
    labels = [label for label in inputs.run.config.models if label in set(ranking["model"])]
    group = "Held-out " + Q2 if is_validated else "Training " + R2
    for label in labels:
        cells = [fixed(scores.get((response, label), float("nan")), 4) or "–" for response in inputs.responses]
        columns.append(Column(shown.model(label), cells, group=group))
    columns.append(Column("Model used", [shown.model(label) for label in inputs.choice.labels.values()], "centre"))
    notes = [models_note(inputs, labels)]
    if is_validated:
        notes.insert(0, _HELD_OUT_NOTE)
    return Table("comparison", "Accuracy of the models of each response.", columns, notes, place, priority=3)


def _errors_by_split(inputs: ReportInputs, splits: pd.DataFrame, place: Place) -> Table:
    columns = [*_stub(inputs, splits, marks_chosen=False)]
    columns.append(Column("Set", [_SPLITS.get(split, split.capitalize()) for split in splits["split"]], "left"))
    stub = len(columns)
    columns.append(Column(N, [fixed(count, 0) for count in splits["n"]]))
    columns.append(Column(R2, [fixed(r2, 4) for r2 in splits["r2"]]))
    columns += _metrics(splits, ["rmse", "mae", "max_error", "mre_pct", "sep_pct", "tic"])
    notes: list[Text] = [
        f"{_METRICS_NOTE}; SEP, standard error of prediction; TIC, Theil’s inequality coefficient.",
        R2 + " is taken about each set’s own mean.",
        models_note(inputs, splits["model"]),
    ]
    if inputs.ranked_beside_a_holdout:
        notes.insert(2, "The models were ranked by the cross-validation.")
    caption = "Errors of each model on each set of runs."
    return Table("splits", caption, columns, notes, place, stub, _first_rows(splits), priority=4)


def _stub(inputs: ReportInputs, rows: pd.DataFrame, marks_chosen: bool) -> Iterator[Column]:
    """Names each response, if there are several, and each model, in the first of their rows."""
    shown = inputs.shown
    if rows["response"].nunique() > 1:
        names = [shown.with_unit(name) for name in rows["response"]]
        repeats = rows.duplicated("response")
        yield Column("Response", ["" if again else name for name, again in zip(names, repeats, strict=True)], "left")
    models: list[Text] = []
    repeats = rows.duplicated(["response", "model"])
    for response, label, again in zip(rows["response"], rows["model"], repeats, strict=True):
        is_marked = marks_chosen and inputs.choice.labels[response] == label and rows["model"].nunique() > 1
        name = shown.model(label) * (not again)
        models.append(bold(name) if is_marked else rich(name))
    yield Column("Model", models, "left")


def _first_rows(rows: pd.DataFrame) -> list[int]:
    """The rows at which a further response begins."""
    return [index for index, again in enumerate(rows.duplicated("response")) if index and not again]


def _metrics(rows: pd.DataFrame, errors: list[str]) -> Iterator[Column]:
    for name in errors:
        if rows[name].isna().all():
            continue
        if name.endswith("_pct"):
            yield Column(header_text(name), [fixed(share, 2) for share in rows[name]])
        elif name == "tic":
            yield Column(header_text(name), [fixed(tic, 4) for tic in rows[name]])
        else:
            yield Column(header_text(name), _errors(rows, name))


def _errors(rows: pd.DataFrame, name: str) -> list[Text]:
    """Writes errors with the same decimals within each response, whose unit they have."""
    cells: list[Text] = []
    for _, own in rows.groupby("response", sort=False):
        cells += aligned([*own[name], *own["rmse"], *own["rmse"]], 3)[: len(own)]
    return cells
