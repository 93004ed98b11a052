"""The report's section on how the models were tuned and trained, and on the networks' weights."""

from collections.abc import Iterator

import pandas as pd

from extractml.config.models.kernel import KernelSpec
from extractml.config.models.network import AnnSpec
from extractml.figures import training
from extractml.reporting.blocks import MOST_PANELS, Block, Figure, Table
from extractml.reporting.inputs import ReportInputs
from extractml.text import significant

_TOP = 10  # topologies


def workings(inputs: ReportInputs) -> Iterator[Block]:
    run, specs = inputs.run, inputs.run.config.models
    pairs = [(response, label) for response in inputs.responses for label in inputs.labels(response)]

    def rows(name: str) -> dict[tuple[str, str], pd.DataFrame]:
        return {pair: table for pair in pairs if len(table := run.rows_of(name, *pair))}

    tuned = {pair: table for pair, table in rows("tuning").items() if isinstance(specs[pair[1]], KernelSpec)}
    if tuned:
        numbers = _stacked(tuned).assign(value=lambda table: pd.to_numeric(table["value"]))
        values = [
            "; ".join(f"{name} {significant(float(value))}" for name, value in table[["parameter", "value"]].to_numpy())
            for table in tuned.values()
        ]
        shown = pd.DataFrame(list(tuned), columns=["response", "model"]).assign(values=values)
        yield Table(
            "Tuning", "The kernel machines' values, for the fit to all runs.", shown, numbers, appendix=inputs.brief
        )
    searches = {}
    for (response, label), table in rows("convergence").items():
        spec = specs[label]
        if isinstance(spec, KernelSpec | AnnSpec) and spec.tuner.method in ("ga", "foa", "ifoa"):
            fitness = getattr(spec.tuner, "target", None) == "weights"
            measure = "maximum error" if fitness else f"inner held-out {'MSE' if isinstance(spec, AnnSpec) else 'RMSE'}"
            searches[f"{label}: {response}"] = table["best"], measure
    if searches:
        caption = "Convergence of the tuners: the best score so far, which is flat if the first generation held it."
        yield Figure("convergence", caption, training.convergence, (dict(list(searches.items())[:MOST_PANELS]),))
    for (response, label), table in rows("topologies").items():
        caption = f"The best of the {len(table)} topologies tried for {response}, model {label}, on inner splits."
        yield Table("Topologies", caption, table[:_TOP], table, {"response": response, "model": label}, inputs.brief)
    if trained := rows("training"):
        yield from _networks(inputs, trained, rows("learning_curves"))
        for name, caption in (("weights", "Weights and biases"), ("scaling", "Scaling, as (actual − offset) / scale,")):
            for (response, label), table in rows(name).items():
                shown = _by_source(table) if name == "weights" else table
                small = len(trained) == 1 and len(rows("weights")[response, label]) <= 100
                yield Table(
                    name.capitalize(),
                    f"{caption} of {label} for {response}.",
                    shown,
                    table,
                    {"response": response, "model": label},
                    not small,
                )


def _networks(
    inputs: ReportInputs, trained: dict[tuple[str, str], pd.DataFrame], curves: dict[tuple[str, str], pd.DataFrame]
) -> Iterator[Block]:
    first = {
        pair: table[table["kept"].astype(bool)][:1].assign(networks=table["kept"].sum())
        for pair, table in trained.items()
    }
    columns = [
        "response",
        "model",
        "networks",
        "wiring",
        "training",
        "topology",
        "functions",
        "epochs",
        "stopped",
        "effective_weights",
    ]
    caption = "The networks fitted to all runs, and why training stopped; of an average of networks, the first."
    yield Table("Networks", caption, _stacked(first)[columns].dropna(axis=1, how="all"), _stacked(trained))
    panels = {f"{label}: {response}": table for (response, label), table in list(curves.items())[:MOST_PANELS]}
    yield Figure("learning-curves", "Learning curves of the networks.", training.learning_curves, (panels,))
    diagrams: dict[str, tuple[object, ...]] = {}
    for response, label in trained:
        network = inputs.run.model(response, label).predictor
        sizes, activations, wiring = (getattr(network, name) for name in ("sizes", "activations", "wiring"))
        title = f"{label}: {'-'.join(map(str, sizes))}"
        input_names = [
            f"{f.name} ({len(f.levels)} levels)" if f.categorical else f.name for f in inputs.run.dataset.factors
        ]
        diagrams.setdefault(title, (input_names, sizes[1:], activations, wiring == "cascade", response))
    caption = "The networks' layers. A cascade's links that skip a layer are orange."
    yield Figure("networks", caption, training.networks, (dict(list(diagrams.items())[:4]),))


def _stacked(tables: dict[tuple[str, str], pd.DataFrame]) -> pd.DataFrame:
    return pd.concat(tables, names=["response", "model"]).reset_index(level=[0, 1]).reset_index(drop=True)


def _by_source(weights: pd.DataFrame) -> pd.DataFrame:
    """For one hidden layer, as papers print it: a row per neuron, with its weight to the output last."""
    hidden, output = weights[weights["layer"] == 1], weights[weights["layer"] > 1]
    sources, neurons = hidden["source"].unique(), hidden["neuron"].max()
    if weights["network"].nunique() > 1 or len(output) != neurons + 1 or len(sources) > 12:
        return weights
    table = pd.DataFrame(hidden["weight"].to_numpy().reshape(neurons, -1), columns=sources)
    table = table.reindex(range(neurons + 1)).assign(**{"to the output": [*output["weight"][1:], None]})
    table.loc[neurons, sources[0]] = output["weight"].iloc[0]
    return pd.concat(
        [pd.DataFrame({"neuron": [*map(str, range(1, neurons + 1)), "output"]}), table.astype(float)], axis=1
    )
