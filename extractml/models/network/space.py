"""The topologies that a spec allows."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from extractml.arrays import Ints
from extractml.config.models.network import ActivationChoices, AnnSpec, HiddenRange
from extractml.models.network.architecture import Architecture
from extractml.models.network.sample import Topology

_DEFAULT_NEURONS = 10


@dataclass(frozen=True)
class TopologySpace:
    spec: AnnSpec
    inputs: int

    def sizes(self, layer: int) -> range:
        """The sizes that a hidden layer may have."""
        hidden = self.spec.hidden
        if isinstance(hidden, HiddenRange):
            return range(hidden.min, hidden.max + 1)
        size = hidden[layer] if hidden else _DEFAULT_NEURONS
        return range(size, size + 1)

    def activations(self, depth: int) -> list[tuple[str, ...]]:
        """The choices for each of `depth` hidden layers, and for the output."""
        given = self.spec.activations
        if isinstance(given, ActivationChoices):
            return [*[given.hidden] * depth, given.output]
        names = given if len(given) > depth else (*(given if len(given) == depth else given * depth), "purelin")
        return [(name,) for name in names]

    def topology(self, wiring: str, training: str, hidden: list[int], activations: list[str]) -> Topology:
        return Topology(Architecture((self.inputs, *hidden, 1), tuple(activations), wiring), training)

    def smallest(self, wiring: str, training: str, depth: int) -> Topology:
        """With the first choice of activation in every layer."""
        hidden = [self.sizes(layer)[0] for layer in range(depth)]
        return self.topology(wiring, training, hidden, [names[0] for names in self.activations(depth)])

    @property
    def first(self) -> Topology:
        """The only one, where nothing is searched."""
        return self.smallest(self.spec.wiring[0], self.spec.trainings[0], self.spec.depths[0])

    @property
    def most_weights(self) -> int:
        depth, wiring = self.spec.depths[-1], "cascade" if "cascade" in self.spec.wiring else "feedforward"
        return Architecture((self.inputs, *(self.sizes(n)[-1] for n in range(depth)), 1), (), wiring).weight_count

    @cached_property
    def genes(self) -> Ints:
        """How many choices each gene has: wiring, training, depth, output; then each layer's size and activation."""
        spec = self.spec
        *hidden, output = self.activations(spec.depths[-1])
        layers = [len(choices) for layer, names in enumerate(hidden) for choices in (self.sizes(layer), names)]
        return np.array([len(spec.wiring), len(spec.trainings), len(spec.depths), len(output), *layers])

    def decode(self, choices: tuple[int, ...]) -> Topology:
        wiring, training, depth, output, *layers = choices
        *hidden, outputs = self.activations(self.spec.depths[depth])
        sizes = [self.sizes(layer)[layers[2 * layer]] for layer in range(len(hidden))]
        activations = [*(names[layers[2 * layer + 1]] for layer, names in enumerate(hidden)), outputs[output]]
        return self.topology(self.spec.wiring[wiring], self.spec.trainings[training], sizes, activations)
