"""The report's section on how the models were tuned and trained, and on the networks' weights."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from extractml.figures import training
from extractml.figures.networks import NetworkDiagram, network_diagrams
from extractml.reporting.blocks import MOST_PANELS, Block, Figure, Table
from extractml.reporting.inputs import ReportInputs
from extractml.reporting.model_wording import is_kernel_machine, tuner_score
from extractml.text import significant

_TablesByModel = dict[tuple[str, str], pd.DataFrame]  # by response and label

_SHOWN_TOPOLOGIES = 10  # the best; Excel has them all
_MOST_DIAGRAMS = 4  # two rows of two
_MOST_MAIN_WEIGHTS = 100  # more would not be printed in a paper
_MOST_WEIGHT_COLUMNS = 12  # more would not fit across the page
_NETWORK_COLUMNS = ["networks", "wiring", "training", "topology", "functions", "epochs", "stopped", "effective_weights"]


def tuning_and_training(inputs: ReportInputs) -> Iterator[Block]:
    """Shows whichever tables of tuning and training the models have."""
    yield from _tuned_values(inputs)
    yield from _convergence(inputs)
    yield from _topologies(inputs)
    trained = _tables(inputs, "training")
    if trained:
        yield _networks_table(trained)
        yield _learning_curves(inputs)
        yield _network_diagrams(inputs, trained)
        yield from _weights_and_scaling(inputs, is_only_network=len(trained) == 1)


def _tables(inputs: ReportInputs, name: str) -> _TablesByModel:
    """Splits one of the run's tables by model, for the shown models that have rows in it."""
    tables = {pair: inputs.run.rows_of(name, *pair) for pair in inputs.shown_models}
    return {pair: table for pair, table in tables.items() if len(table)}


def _stacked(tables: _TablesByModel) -> pd.DataFrame:
    """Joins the tables again, led by the columns `response` and `model`."""
    return pd.concat(tables, names=["response", "model"]).reset_index(level=[0, 1]).reset_index(drop=True)


def _tuned_values(inputs: ReportInputs) -> Iterator[Table]:
    specs = inputs.run.config.models
    tuned = {}
    rows = []
    for (response, label), table in _tables(inputs, "tuning").items():
        if is_kernel_machine(specs[label]):
            tuned[response, label] = table
            values = [f"{name} {significant(float(value))}" for name, value in table[["parameter", "value"]].to_numpy()]
            rows.append({"response": response, "model": label, "values": "; ".join(values)})
    if not tuned:
        return
    numbers = _stacked(tuned)
    numbers["value"] = pd.to_numeric(numbers["value"])
    caption = "The kernel machines' values, for the fit to all runs."
    yield Table("Tuning", caption, pd.DataFrame(rows), numbers, appendix=inputs.brief)


def _convergence(inputs: ReportInputs) -> Iterator[Figure]:
    panels: dict[str, tuple[pd.Series, str]] = {}
    for (response, label), table in _tables(inputs, "convergence").items():
        score = tuner_score(inputs.run.config.models[label])
        if score and len(panels) < MOST_PANELS:
            panels[f"{label}: {response}"] = (table["best"], score)
    if panels:
        caption = "Convergence of the tuners: the best score so far, which is flat if the first generation held it."
        yield Figure("convergence", caption, training.convergence, (panels,))


def _topologies(inputs: ReportInputs) -> Iterator[Table]:
    for (response, label), table in _tables(inputs, "topologies").items():
        caption = f"The best of the {len(table)} topologies tried for {response}, model {label}, on inner splits."
        keys = {"response": response, "model": label}
        yield Table("Topologies", caption, table[:_SHOWN_TOPOLOGIES], table, keys, appendix=inputs.brief)


def _networks_table(trained: _TablesByModel) -> Table:
    first_kept = {}
    for pair, table in trained.items():
        kept = table[table["kept"].astype(bool)]
        first_kept[pair] = kept[:1].assign(networks=table["kept"].sum())
    shown = _stacked(first_kept)[["response", "model", *_NETWORK_COLUMNS]].dropna(axis=1, how="all")
    caption = "The networks fitted to all runs, and why training stopped; of an average of networks, the first."
    return Table("Networks", caption, shown, _stacked(trained))


def _learning_curves(inputs: ReportInputs) -> Figure:
    curves = list(_tables(inputs, "learning_curves").items())[:MOST_PANELS]
    panels = {f"{label}: {response}": table for (response, label), table in curves}
    return Figure("learning-curves", "Learning curves of the networks.", training.learning_curves, (panels,))


def _network_diagrams(inputs: ReportInputs, trained: _TablesByModel) -> Figure:
    """Draws each model's layers, once for all the responses that gave it the same sizes."""
    input_names = []
    for factor in inputs.run.dataset.factors:
        if factor.categorical:
            input_names.append(f"{factor.name} ({len(factor.levels)} levels)")
        else:
            input_names.append(factor.name)
    diagrams: dict[str, NetworkDiagram] = {}
    for response, label in trained:
        network: Any = inputs.run.model(response, label).predictor
        title = f"{label}: {'-'.join(map(str, network.sizes))}"
        if title not in diagrams and len(diagrams) < _MOST_DIAGRAMS:
            is_cascade = network.wiring == "cascade"
            diagrams[title] = NetworkDiagram(input_names, network.sizes[1:], network.activations, is_cascade, response)
    caption = "The networks' layers. A cascade's links that skip a layer are orange."
    return Figure("networks", caption, network_diagrams, (diagrams,))


def _weights_and_scaling(inputs: ReportInputs, is_only_network: bool) -> Iterator[Table]:
    """Gives what a reader needs to compute a network's predictions. Only a lone, small network stands in the text."""
    weights = _tables(inputs, "weights")
    is_main = is_only_network and all(len(table) <= _MOST_MAIN_WEIGHTS for table in weights.values())
    for (response, label), table in weights.items():
        caption = f"Weights and biases of {label} for {response}."
        keys = {"response": response, "model": label}
        yield Table("Weights", caption, _weights_by_neuron(table), table, keys, appendix=not is_main)
    for (response, label), table in _tables(inputs, "scaling").items():
        caption = f"Scaling, as (actual − offset) / scale, of {label} for {response}."
        keys = {"response": response, "model": label}
        yield Table("Scaling", caption, table, table, keys, appendix=not is_main)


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
    names = pd.DataFrame({"neuron": [*map(str, range(1, neurons + 1)), "output"]})
    return pd.concat([names, table.astype(float)], axis=1)
