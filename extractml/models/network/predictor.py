"""Trained networks of one shape, whose outputs are averaged."""

from dataclasses import dataclass

import numpy as np

from extractml.arrays import Floats
from extractml.models.network.architecture import Architecture, first_feed

# Networks predict in stacks whose signals hold about this many numbers (8 MB), to bound memory.
_NUMBERS_AT_ONCE = 1 << 20


@dataclass(frozen=True)
class Networks:
    """The predictor that a run stores for an `ann` model."""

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
        """Averages the networks' outputs for (rows, inputs), on the scaled response."""
        return self.outputs(inputs).mean(axis=0)

    def outputs(self, inputs: Floats) -> Floats:
        """Computes what each network gives on its own: (networks, rows)."""
        architecture = self.architecture
        feed = first_feed(inputs)[None]
        numbers_per_network = sum(self.sizes) * max(len(inputs), 1)
        stack_size = max(_NUMBERS_AT_ONCE // numbers_per_network, 1)
        outputs = []
        for start in range(0, len(self.weights), stack_size):
            weights = self.weights[start : start + stack_size]
            outputs.append(architecture.forward(weights, feed).outputs)
        return np.vstack(outputs)

    def connection_importance(self) -> tuple[Floats, Floats]:
        """Computes Garson's and Olden's importance of the inputs, each as (networks, inputs).

        Olden's is the sum of the products of the weights along each path to the output. Garson's shares each
        neuron's absolute weights out among its sources, and counts hidden neurons by their weight to the output; a
        network's shares add up to 1.
        """
        layers = [layer[:, :, 1:] for layer in self.architecture.layers(self.weights)]
        shares: list[Floats] = []
        for layer in layers:
            total = np.abs(layer).sum(axis=2, keepdims=True)
            shares.append(np.abs(layer) / np.where(total > 0, total, 1))
        return self._sum_over_paths(shares), self._sum_over_paths(layers)

    def _sum_over_paths(self, layers: list[Floats]) -> Floats:
        """Sums, for each input, the products of the weights along every path from it to the output."""
        inputs = self.sizes[0]
        sources = np.broadcast_to(np.eye(inputs), (len(self.weights), inputs, inputs))
        for layer in layers:
            reached = layer @ sources  # (networks, neurons, inputs)
            sources = np.concatenate([sources, reached], axis=1) if self.wiring == "cascade" else reached
        return reached[:, 0]
