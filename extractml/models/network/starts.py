"""Starting weights by the method of Nguyen and Widrow."""

import numpy as np

from extractml.arrays import Floats
from extractml.models.network.architecture import Architecture

OUTPUT_RANGE = {"tansig": (-1.0, 1.0), "logsig": (0.0, 1.0)}
# logsig is a tansig of twice the width.
WIDTH = {"tansig": 1.0, "logsig": 2.0, "purelin": 1.0}
# The output starts nearly flat, so that the first steps need not undo a random surface.
_OUTPUT_REACH = 0.1
# Nguyen and Widrow's factor: below 1, so that the active regions of neighbouring neurons overlap.
_OVERLAP = 0.7


def nguyen_widrow(architecture: Architecture, inputs: Floats, count: int, rng: np.random.Generator) -> Floats:
    """Draws (count, weights) such that a hidden layer's neurons share out the range of its sources.

    On sources in [-1, 1], each gets a random direction of length 0.7·neurons^(1/sources), and evenly spaced biases.
    """
    weights = rng.uniform(-1, 1, (count, architecture.weight_count))
    *hidden, output = architecture.layers(weights)
    output *= _OUTPUT_REACH
    ranges = np.array([inputs.min(axis=0), inputs.max(axis=0)])  # (2, sources)
    for layer, activation in zip(hidden, architecture.activations, strict=False):
        _spread_neurons(layer, activation, ranges)
        neurons = layer.shape[1]
        output_range = np.array(OUTPUT_RANGE.get(activation, (-1.0, 1.0)))
        own_ranges = np.repeat(output_range[:, None], neurons, axis=1)
        ranges = np.hstack([ranges, own_ranges]) if architecture.wiring == "cascade" else own_ranges
    return weights


def _spread_neurons(layer: Floats, activation: str, ranges: Floats) -> None:
    """Rescales a layer's random weights in place, for sources with the given lows and highs."""
    biases = layer[:, :, 0]
    slopes = layer[:, :, 1:]
    neurons, sources = slopes.shape[1:]
    length = _OVERLAP * neurons ** (1 / sources) * WIDTH[activation]
    slopes *= length / np.linalg.norm(slopes, axis=2, keepdims=True)
    if neurons > 1:
        biases[:] = length * np.linspace(-1, 1, neurons) * np.sign(slopes[:, :, 0])
    else:
        biases[:] = 0
    # From sources in [-1, 1] to their actual ranges.
    half_range = (ranges[1] - ranges[0]) / 2
    slopes /= np.where(half_range > 0, half_range, 1)
    biases -= slopes @ ranges.mean(axis=0)
