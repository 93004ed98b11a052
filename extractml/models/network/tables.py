"""What a run records of trained networks."""

import math

import numpy as np

from extractml.arrays import Columns, Ints
from extractml.experiment.data import Data
from extractml.findings import Finding
from extractml.models.network.architecture import Architecture
from extractml.models.network.sample import Sample, Topology
from extractml.models.network.stack import Stop, Trained
from extractml.models.scaling import Scaling

_REASONS = np.array([reason.name.lower() for reason in Stop])
# Longer learning curves are thinned to about this many rows, which Excel can still open.
_MOST_CURVE_ROWS = 500_000


def network_tables(sample: Sample, topology: Topology, trained: Trained, kept: Ints) -> dict[str, Columns]:
    """Makes the tables of a fit. `kept` are the networks that make the predictions."""
    scaling = sample.scaling(topology.architecture)
    data = sample.problem.training
    # Errors are shown in the response's own units.
    squared_scale = scaling.y_scale * scaling.y_scale
    return {
        "training": _training_table(topology, trained, kept, squared_scale),
        "learning_curves": _learning_curves(trained, squared_scale),
        "weights": _weights_table(topology.architecture, scaling.input_names(data.factors), trained, kept),
        "scaling": _scaling_table(scaling, data),
    }


def _training_table(topology: Topology, trained: Trained, kept: Ints, squared_scale: float) -> Columns:
    """Lists each network's shape, and how its training went."""
    architecture = topology.architecture
    count = len(trained.weights)
    numbers = np.arange(1, count + 1)
    errors = trained.errors * squared_scale
    return {
        "network": numbers,
        "wiring": np.full(count, architecture.wiring),
        "training": np.full(count, topology.training),
        "topology": np.full(count, str(architecture)),
        "functions": np.full(count, architecture.functions),
        "weights": np.full(count, architecture.weight_count),
        "rows": trained.fitted_rows,
        "epochs": trained.epochs,
        "best_epoch": trained.kept_epoch,
        "stopped": _REASONS[trained.stopped],
        "mse": errors[:, 0],
        "validation_mse": errors[:, 1],
        "effective_weights": trained.effective_weights,
        "kept": np.isin(numbers, kept + 1),
    }


def _learning_curves(trained: Trained, squared_scale: float) -> Columns:
    """Lists each network's errors at every epoch from 0; if those are too many, at evenly spaced ones."""
    lengths = trained.epochs + 1
    spacing = math.ceil(lengths.sum() / _MOST_CURVE_ROWS)
    first_rows = np.cumsum(lengths) - lengths
    is_listed = np.zeros(lengths.sum(), bool)
    is_listed[::spacing] = True
    for epochs in (0, trained.kept_epoch, trained.epochs):
        is_listed[first_rows + epochs] = True
    rows = np.flatnonzero(is_listed)
    networks = np.searchsorted(first_rows, rows, side="right")
    curves = np.concatenate(list(trained.curves))[rows] * squared_scale
    return {
        "network": networks,
        "epoch": rows - first_rows[networks - 1],
        "train": curves[:, 0],
        "validation": curves[:, 1],
    }


def tuning_table(topology: Topology) -> Columns:
    """Lists what a search chose."""
    architecture = topology.architecture
    chosen = {
        "wiring": architecture.wiring,
        "training": topology.training,
        "topology": str(architecture),
        "functions": architecture.functions,
    }
    return {"parameter": np.array(list(chosen)), "value": np.array(list(chosen.values()))}


def _weights_table(architecture: Architecture, inputs: list[str], trained: Trained, kept: Ints) -> Columns:
    """Lists every weight of the kept networks. Neuron 2 of layer 1 is the source `layer1[2]` of later layers."""
    labels = []
    sources = inputs
    for layer, (size, activation) in enumerate(zip(architecture.sizes[1:], architecture.activations, strict=True), 1):
        neurons = range(1, size + 1)
        for neuron in neurons:
            labels += [(layer, neuron, source, activation) for source in ["(bias)", *sources]]
        own = [f"layer{layer}[{neuron}]" for neuron in neurons]
        sources = sources + own if architecture.wiring == "cascade" else own
    layers, numbers, names, activations = (np.tile(column, len(kept)) for column in zip(*labels, strict=True))
    return {
        "network": np.repeat(kept + 1, len(labels)),
        "layer": layers,
        "neuron": numbers,
        "source": names,
        "weight": trained.weights[kept].ravel(),
        "activation": activations,
    }


def _scaling_table(scaling: Scaling, data: Data) -> Columns:
    """Lists scaled = (actual − offset) / scale for each input, then the response. A level's actual value is 1 or 0."""
    owners = scaling.owners
    is_level = np.array([factor.categorical for factor in data.factors])[owners]
    return {
        "variable": np.array([*scaling.input_names(data.factors), data.response]),
        "offset": np.append(np.where(is_level, 0, scaling.offset[owners]), scaling.y_offset),
        "scale": np.append(np.where(is_level, 1, scaling.scale[owners]), scaling.y_scale),
    }


def network_findings(sample: Sample, topology: Topology, trained: Trained) -> tuple[Finding, ...]:
    """Warns of overfitting and divergence in the networks that make the predictions."""
    findings = []
    weights = topology.architecture.weight_count
    rows = len(sample.problem.inputs)
    if weights > rows:
        message = (
            f"The {topology.architecture} network has {weights} weights for {rows} runs ({sample.settings} settings)"
        )
        if topology.training == "br":
            message += (
                f". Bayesian regularization holds them to about {trained.effective_weights.mean():.0f} effective "
                "weights, which guards against overfitting; still, judge it by its held-out error, not its training R²."
            )
        else:
            message += (
                ", so it can fit noise, and its training R² says little. Judge it by its held-out error; to steady "
                "it, use fewer neurons, or remove `training` to get an average of regularized networks."
            )
        findings.append(Finding("more-weights-than-runs", message))
    if (trained.stopped == Stop.DIVERGED).any():
        message = (
            "Training diverged, so the network keeps its best weights from before that. "
            "Use `normalization: minmax` and, with gdm, a lower `learning_rate`."
        )
        findings.append(Finding("training-diverged", message))
    return tuple(findings)
