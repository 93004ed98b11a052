"""What the searches among network topologies found."""

from collections.abc import Iterator

import pandas as pd

from extractml.plots.inputs import one_table
from extractml.reporting.inputs import ReportInputs
from extractml.reporting.prose.wording import paragraph, the_model
from extractml.reporting.wording import TRAININGS, WIRINGS
from extractml.typeset.blocks import Block, Column, Table
from extractml.typeset.numbers import fixed, tuned
from extractml.typeset.spans import R2, Text, bold, italic, listed, see

_MOST_SIZES = 30  # rows of a table that lists every size
_FUNCTIONS = "Transfer functions are listed by layer: tansig, hyperbolic tangent; logsig, logistic; purelin, linear."
_INNER = (
    "The inner test runs were held out within the training data. As they guided the choice, their errors are "
    "smaller than those to be expected on new runs."
)


def topologies(inputs: ReportInputs) -> Iterator[Block]:
    """Lists every size, where only that was searched, and otherwise the best topology of each kind."""
    tables = inputs.tables_by_model("topologies")
    if not tables:
        return
    tried = one_table(tables)
    if len(inputs.responses) == 1:
        winners = tried[tried["rank"] == 1]
        chosen = [row["topology"] + " for " + the_model(inputs, row["model"]) for row in winners.to_dict("records")]
        yield from paragraph(["The best topology was " + listed(chosen) + see("sizes", "best-topologies") + "."])
    else:
        yield from paragraph(["A topology was chosen for each response separately" + see("best-topologies") + "."])
    kinds = tried.groupby(["response", "model"])[["wiring", "training", "functions"]].nunique()
    only_sizes_vary = (kinds == 1).all(axis=None) and (tried["topology"].str.count("-") == 2).all()
    if only_sizes_vary and len(inputs.responses) == 1 and len(tried) <= _MOST_SIZES and "r" in tried:
        yield _sizes_table(inputs, tried)
    else:
        yield _best_table(inputs, tried.drop_duplicates(["response", "model", "wiring", "training"]))


def _sizes_table(inputs: ReportInputs, tried: pd.DataFrame) -> Table:
    tried = tried.assign(size=tried["topology"].str.split("-").str[1].astype(int))
    rows = pd.concat(own.sort_values("size") for _, own in tried.groupby("model", sort=False))
    response = inputs.responses[0]
    again = rows.duplicated("model")
    sizes: list[Text] = [
        bold(str(size)) if rank == 1 else str(size) for size, rank in rows[["size", "rank"]].to_numpy()
    ]
    columns = [
        Column("Model", rows["model"].map(inputs.shown.model).mask(again, "").tolist(), "left"),
        Column("Hidden neurons", sizes, "centre"),
    ]
    for prefix, group in {"train_": "Training runs", "": "Inner test runs"}.items():
        columns.append(Column(italic("r"), [fixed(r, 4) or "–" for r in rows[f"{prefix}r"]], group=group))
        columns.append(
            Column(
                "Maximum error",
                [inputs.written(response, error, 1) for error in rows[f"{prefix}max_error"]],
                group=group,
            )
        )
    caption = f"Accuracy of the networks for {inputs.shown.in_sentence(response)} at each size of the hidden layer."
    notes: list[Text] = [
        "The chosen size is in bold.",
        italic("r") + ", correlation of predicted and observed values.",
        _INNER,
    ]
    if inputs.shown.unit(response):
        notes.insert(2, "Errors are in " + inputs.shown.unit(response) + ".")
    rules = [index for index, repeated in enumerate(again) if index and not repeated]
    return Table("sizes", caption, columns, notes, stub=2, rules=rules, priority=4)


def _best_table(inputs: ReportInputs, rows: pd.DataFrame) -> Table:
    """Lays out the best topologies. What all of them share is not given a column."""
    shown = inputs.shown
    again = rows.duplicated("response")
    described = {
        "Response": rows["response"].map(shown.name).mask(again, ""),
        "Model": rows["model"].map(shown.model),
        "Network": rows["wiring"].map(WIRINGS).str.capitalize(),
        "Training": rows["training"].str.upper(),
        "Transfer functions": rows["functions"],
    }
    if rows.groupby("wiring")["model"].nunique().max() == 1:  # the wiring names the model well enough
        del described["Model"]
    if len(inputs.responses) == 1:
        del described["Response"]
    columns = [Column(header, cells.tolist(), "left") for header, cells in described.items() if cells.nunique() > 1]
    columns += [
        Column("Topology", rows["topology"].tolist(), "centre"),
        Column("Epochs", [fixed(epochs, 0) for epochs in rows["epochs"]]),
        Column(R2, [fixed(r2, 4) or "–" for r2 in rows["r2"]], group="Inner test runs"),
        Column("MSE", [tuned(mse) for mse in rows["mse"]], group="Inner test runs"),
    ]
    notes = [
        "A topology gives the numbers of inputs, hidden neurons and outputs.",
        "MSE, mean squared error, on the scale on which the response was modelled.",
    ]
    if rows["training"].nunique() > 1:
        notes.append("; ".join(f"{name.upper()}, {TRAININGS[name]}" for name in rows["training"].unique()) + ".")
    if rows["functions"].nunique() > 1:
        notes.append(_FUNCTIONS)
    rules = [index for index, repeated in enumerate(again) if index and not repeated and again.any()]
    return Table("best-topologies", "The best network topologies.", columns, [*notes, _INNER], rules=rules, priority=4)
