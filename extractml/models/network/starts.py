"""Starting weights."""

import numpy as np

from extractml.arrays import Floats
from extractml.models.network.architecture import Architecture

# What a neuron puts out, where that is bounded, and the half-width of the net inputs to which it responds.
OUTPUT_RANGE = {"tansig": (-1.0, 1.0), "logsig": (0.0, 1.0)}
_ACTIVE = {"tansig": 2.0, "logsig": 4.0}


def nguyen_widrow(architecture: Architecture, inputs: Floats, count: int, rng: np.random.Generator) -> Floats:
    """(count, weights). A sigmoid layer's neurons share out the range of its sources; a linear layer is uniform.

    Each neuron gets a random direction of length 0.7·neurons^(1/sources), and the biases are evenly spaced.
    """
    weights = rng.uniform(-1, 1, (count, architecture.weight_count))
    ranges = np.array([inputs.min(axis=0), inputs.max(axis=0)])  # (2, sources)
    for layer, activation in zip(architecture.layers(weights), architecture.activations, strict=True):
        biases, slopes = layer[:, :, 0], layer[:, :, 1:]
        neurons, sources = slopes.shape[1:]
        if activation in _ACTIVE:
            length = 0.7 * neurons ** (1 / sources) * _ACTIVE[activation]
            slopes *= length / np.linalg.norm(slopes, axis=2, keepdims=True)
            biases[:] = length * np.linspace(-1, 1, neurons) * np.sign(slopes[:, :, 0]) if neurons > 1 else 0
            half = (ranges[1] - ranges[0]) / 2
            slopes /= np.where(half > 0, half, 1)
            biases -= slopes @ ranges.mean(axis=0)
        own = np.repeat(np.array(OUTPUT_RANGE.get(activation, (-1.0, 1.0)))[:, None], neurons, axis=1)
        ranges = np.hstack([ranges, own]) if architecture.wiring == "cascade" else own
    return weights
