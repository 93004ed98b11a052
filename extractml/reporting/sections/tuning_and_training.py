"""The report's section on how the models were tuned and trained, and on the networks' weights."""

from collections.abc import Iterator

import pandas as pd

from extractml.plots.inputs import TablesByModel, one_table
from extractml.reporting.figure_blocks import figures
from extractml.reporting.inputs import ReportInputs
from extractml.reporting.wording import TRAININGS, WIRINGS, symbols_note
from extractml.typeset.blocks import Block, Column, NumberSheet, Place, Table
from extractml.typeset.frames import columns_of, header_text
from extractml.typeset.labels import as_heading
from extractml.typeset.numbers import setting, tuned
from extractml.typeset.spans import Text, italic, sup

_SHOWN_TOPOLOGIES = 10  # the best; Excel has them all
_MOST_PRINTED_WEIGHTS = 150  # more would not be printed; Excel has them all
_MOST_WEIGHT_COLUMNS = 12  # more would not fit across the page
_ONLY_IN_EXCEL = ["r", "train_r", "train_mse"]  # with these, a table of topologies would not fit across the page
_SCALING_DIGITS = 5
_PARAMETERS: dict[str, Text] = {
    "gamma": italic("γ"),
    "sigma2": italic("σ") + sup("2"),
    "c": italic("C"),
    "epsilon": italic("ε"),
    "log_scale": "Logarithmic scale",
    "noise_sd": "Noise SD",
    "block_sd": "Block SD",
    "exact_quadratic_probability": "Probability of an exact quadratic",
    "stray_setting_probability": "Probability of a stray setting",
}
_WORDS = {"wiring": WIRINGS, "training": TRAININGS}
_NETWORK_COLUMNS = ["networks", "wiring", "training", "topology", "functions", "epochs", "stopped", "effective_weights"]


def tuning_and_training(inputs: ReportInputs) -> Iterator[Block]:
    """Shows whichever tables of tuning and training the models have."""
    yield from _tuned_values(inputs)
    yield from _topologies(inputs)
    trained = inputs.tables_by_model("training")
    if trained:
        yield NumberSheet("Networks", one_table(trained))
        yield _networks_table(inputs, trained)
        yield from _weights_and_scaling(inputs)
    for kind in ("convergence", "hidden-sizes"):
        yield from figures(inputs, kind)
    if trained and inputs.goes_into_each_model:
        yield from figures(inputs, "learning-curves")
        yield from figures(inputs, "networks")


def _tuned_values(inputs: ReportInputs) -> Iterator[Block]:
    tables = inputs.tables_by_model("tuning")
    if not tables:
        return
    rows = one_table(tables)
    numbers = pd.to_numeric(rows["value"], errors="coerce")
    is_word = numbers.isna()
    yield NumberSheet("Tuning", rows.assign(value=numbers.astype(object).mask(is_word, rows["value"])))
    rows = rows.assign(value=numbers)[~is_word]  # words describe a network, which has a table of its own
    if rows.empty:
        return
    written = list(map(_tuned_value, rows["parameter"], rows["value"]))
    columns = columns_of(rows[["response", "model"]], inputs.shown)
    columns.append(Column("Parameter", [_parameter(inputs, name) for name in rows["parameter"]], "left"))
    columns.append(Column("Value", written))
    caption = "Tuned parameters of the models fitted to all runs."
    yield Table("tuning", caption, columns, place=Place.SUPPLEMENT, stub=2)


def _tuned_value(parameter: str, value: float) -> Text:
    if parameter == "log_scale":
        return "yes" if value else "no"
    return tuned(value)


def _parameter(inputs: ReportInputs, name: str) -> Text:
    """Names a parameter of the table `tuning`, which may be about a factor, as `relevance[time]` is."""
    kind, _, factor = name.removesuffix("]").partition("[")
    if inputs.shown.has(factor):
        return f"{header_text(kind)} of {inputs.shown.in_sentence(factor)}"
    return _PARAMETERS.get(name) or as_heading(name)


def _topologies(inputs: ReportInputs) -> Iterator[Block]:
    for (response, label), table in inputs.tables_by_model("topologies").items():
        yield NumberSheet("Topologies", table, {"response": response, "model": label})
        best = table[:_SHOWN_TOPOLOGIES].drop(columns=_ONLY_IN_EXCEL, errors="ignore").replace(_WORDS)
        shared = [name for name in ("wiring", "training", "functions") if best[name].nunique() == 1]
        which = "The topologies"
        if len(best) < len(table):
            which = f"The best {len(best)} of the {len(table)} topologies"
        caption = f"{which} tried for {_named(inputs, response, label)}, with their errors on inner splits."
        notes = ["In all of these: " + ", ".join(best[shared].iloc[0]) + "."] * bool(shared)
        yield Table("topologies", caption, columns_of(best.drop(columns=shared)), notes, Place.SUPPLEMENT)


def _named(inputs: ReportInputs, response: str, label: str) -> str:
    return f"the {inputs.shown.model(label)} model of {inputs.shown.in_sentence(response)}"


def _networks_table(inputs: ReportInputs, trained: TablesByModel) -> Table:
    first_kept = {}
    for pair, table in trained.items():
        kept = table[table["kept"].astype(bool)]
        first_kept[pair] = kept[:1].assign(networks=table["kept"].sum())
    columns = columns_of(one_table(first_kept)[["response", "model", *_NETWORK_COLUMNS]].replace(_WORDS), inputs.shown)
    caption = "Structure and training of the networks fitted to all runs."
    notes = ["Stopped, the criterion that ended the training."]
    if any(table["kept"].sum() > 1 for table in trained.values()):
        notes.append("Where several networks are averaged, the first is described.")
    return Table("networks-table", caption, columns, notes, Place.SUPPLEMENT, stub=2)


def _weights_and_scaling(inputs: ReportInputs) -> Iterator[Block]:
    """Gives what a reader needs to compute a network's predictions. Only a small network is printed."""
    scalings = inputs.tables_by_model("scaling")
    for (response, label), table in inputs.tables_by_model("weights").items():
        yield NumberSheet("Weights", table, {"response": response, "model": label})
        if len(table) > _MOST_PRINTED_WEIGHTS:
            continue
        named = _named(inputs, response, label)
        weights = _weights_by_neuron(table)
        notes: list[Text] = [symbols_note(inputs)]
        if weights is table:
            notes.append("Layer1[2] is the second neuron of the first layer, and so on.")
        columns = columns_of(weights, inputs.shown, with_units=False)
        yield Table("weights", f"Weights and biases of {named}.", columns, notes, Place.SUPPLEMENT)
        if (response, label) in scalings:
            caption = f"Scaling, as (actual − offset)/scale, of {named}."
            scaling = scalings[response, label]
            columns = columns_of(scaling.drop(columns=["offset", "scale"]), inputs.shown)
            for name in ("offset", "scale"):  # each variable has its own unit, so they cannot share their decimals
                columns.append(Column(header_text(name), [setting(value, _SCALING_DIGITS) for value in scaling[name]]))
            yield Table("scaling", caption, columns, place=Place.SUPPLEMENT)
    for (response, label), table in scalings.items():
        yield NumberSheet("Scaling", table, {"response": response, "model": label})


def _weights_by_neuron(weights: pd.DataFrame) -> pd.DataFrame:
    """Lays out one hidden layer as papers print it: a row for each neuron, with its weight to the output last.

    The weights of any other network are returned as they are.
    """
    hidden = weights[weights["layer"] == 1]
    output = weights[weights["layer"] > 1]
    sources = hidden["source"].unique()  # the bias comes first, here and in the output
    neurons = hidden["neuron"].max()
    is_one_plain_network = weights["network"].nunique() == 1 and len(output) == neurons + 1
    if not is_one_plain_network or len(sources) > _MOST_WEIGHT_COLUMNS:
        return weights
    table = pd.DataFrame(hidden["weight"].to_numpy().reshape(neurons, -1), columns=sources)
    table = table.reindex(range(neurons + 1))  # the last row is the output neuron, which shows only its bias
    table["to the output"] = [*output["weight"][1:], None]
    table.loc[neurons, sources[0]] = output["weight"].iloc[0]
    names = pd.DataFrame({"neuron": [*map(str, range(1, neurons + 1)), "Output"]})
    return pd.concat([names, table.astype(float)], axis=1)
