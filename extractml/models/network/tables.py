"""What a run records of trained networks."""

import numpy as np

from extractml.arrays import Columns, Ints
from extractml.experiment.data import Data
from extractml.findings import Finding
from extractml.models.network.architecture import Architecture
from extractml.models.network.sample import Sample, Topology
from extractml.models.network.stack import Stop, Trained
from extractml.models.scaling import Scaling

_REASONS = np.array([reason.name.lower() for reason in Stop])


def network_tables(sample: Sample, topology: Topology, trained: Trained, kept: Ints) -> dict[str, Columns]:
    """`kept` are the networks that make the predictions. Errors are in the response's units."""
    architecture, count = topology.architecture, len(trained.weights)
    scaling, data = sample.scaling(architecture), sample.problem.training
    numbers = np.arange(1, count + 1)
    squared_scale = scaling.y_scale * scaling.y_scale
    errors, curves = trained.errors * squared_scale, np.concatenate(list(trained.curves)) * squared_scale
    lengths = trained.epochs + 1
    return {
        "training": {
            "network": numbers,
            "wiring": np.full(count, architecture.wiring),
            "training": np.full(count, topology.training),
            "topology": np.full(count, str(architecture)),
            "functions": np.full(count, "-".join(architecture.activations)),
            "weights": np.full(count, architecture.weight_count),
            "rows": trained.fitted_rows,
            "epochs": trained.epochs,
            "best_epoch": trained.kept_epoch,
            "stopped": _REASONS[trained.stopped],
            "mse": errors[:, 0],
            "validation_mse": errors[:, 1],
            "effective_weights": trained.effective_weights,
            "kept": np.isin(numbers, kept + 1),
        },
        "learning_curves": {
            "network": np.repeat(numbers, lengths),
            "epoch": np.arange(len(curves)) - np.repeat(np.cumsum(lengths) - lengths, lengths),
            "train": curves[:, 0],
            "validation": curves[:, 1],
        },
        "weights": _weights(architecture, scaling.input_names(data.factors), trained, kept),
        "scaling": _scaling(scaling, data),
    }


def tuning_table(topology: Topology) -> Columns:
    architecture = topology.architecture
    chosen = {
        "wiring": architecture.wiring,
        "training": topology.training,
        "topology": str(architecture),
        "functions": "-".join(architecture.activations),
    }
    return {"parameter": np.array(list(chosen)), "value": np.array(list(chosen.values()))}


def _weights(architecture: Architecture, inputs: list[str], trained: Trained, kept: Ints) -> Columns:
    """Neuron 2 of layer 1 is the source `layer1[2]` of later layers."""
    labels, sources = [], inputs
    for layer, (size, activation) in enumerate(zip(architecture.sizes[1:], architecture.activations, strict=True), 1):
        neurons = range(1, size + 1)
        labels += [(layer, neuron, source, activation) for neuron in neurons for source in ["(bias)", *sources]]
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


def _scaling(scaling: Scaling, data: Data) -> Columns:
    """scaled = (actual − offset) / scale, where a level's actual value is 1 or 0. The response comes last."""
    owners = scaling.owners
    is_level = np.array([factor.categorical for factor in data.factors])[owners]
    return {
        "variable": np.array([*scaling.input_names(data.factors), data.response]),
        "offset": np.append(np.where(is_level, 0, scaling.offset[owners]), scaling.y_offset),
        "scale": np.append(np.where(is_level, 1, scaling.scale[owners]), scaling.y_scale),
    }


def network_findings(sample: Sample, topology: Topology, trained: Trained) -> tuple[Finding, ...]:
    """Of the networks that make the predictions."""
    findings = []
    weights, runs = topology.architecture.weight_count, len(sample.problem.inputs)
    if weights > runs:
        message = (
            f"The {topology.architecture} network has {weights} weights for {runs} runs ({sample.settings} settings)"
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
