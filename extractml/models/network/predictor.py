"""Trained networks of one shape, whose outputs are averaged."""

from dataclasses import dataclass

import numpy as np

from extractml.arrays import Floats
from extractml.models.network.architecture import Architecture, first_feed

_NUMBERS_AT_ONCE = 1 << 20


@dataclass(frozen=True)
class Networks:
    sizes: tuple[int, ...]  # inputs, hidden..., 1
    activations: tuple[str, ...]  # one per layer after the inputs
    wiring: str
    weights: Floats  # (networks, weights): layer by layer and neuron by neuron, each neuron's bias first

    @classmethod
    def of(cls, architecture: Architecture, weights: Floats) -> "Networks":
        return cls(architecture.sizes, architecture.activations, architecture.wiring, weights)

    @property
    def architecture(self) -> Architecture:
        return Architecture(self.sizes, self.activations, self.wiring)

    def predict(self, inputs: Floats) -> Floats:
        return self.outputs(inputs).mean(axis=0)

    def outputs(self, inputs: Floats) -> Floats:
        """(networks, rows): what each network gives on its own."""
        architecture, feed = self.architecture, first_feed(inputs)
        height = max(_NUMBERS_AT_ONCE // (sum(self.sizes) * max(len(inputs), 1)), 1)
        parts = (self.weights[start : start + height] for start in range(0, len(self.weights), height))
        return np.vstack([architecture.forward(weights, feed[None]).outputs for weights in parts])

    def connection_importance(self) -> tuple[Floats, Floats]:
        """Garson's and Olden's weights, each (networks, inputs), summed over every path from an input to the output.

        Olden's is the sum of the products of the weights along each path. Garson's shares each
        neuron's absolute weights out among its sources, and counts hidden neurons by their weight to the output; a
        network's shares add up to 1.
        """
        layers = [layer[:, :, 1:] for layer in self.architecture.layers(self.weights)]
        totals = [np.abs(layer).sum(axis=2, keepdims=True) for layer in layers]
        shares: list[Floats] = [
            np.abs(layer) / np.where(total > 0, total, 1) for layer, total in zip(layers, totals, strict=True)
        ]
        return self._over_paths(shares), self._over_paths(layers)

    def _over_paths(self, layers: list[Floats]) -> Floats:
        inputs = self.sizes[0]
        sources = np.broadcast_to(np.eye(inputs), (len(self.weights), inputs, inputs))
        for layer in layers:
            reached = layer @ sources  # (networks, neurons, inputs)
            sources = np.concatenate([sources, reached], axis=1) if self.wiring == "cascade" else reached
        return reached[:, 0]
