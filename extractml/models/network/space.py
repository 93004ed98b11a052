"""The topologies that a spec allows."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from extractml.arrays import Ints
from extractml.config.models.network import ActivationChoices, AnnSpec, HiddenRange
from extractml.models.network.architecture import Architecture
from extractml.models.network.sample import Topology

_DEFAULT_NEURONS = 10  # as in MATLAB


@dataclass(frozen=True)
class TopologySpace:
    """The choices that a spec leaves open, for a table with so many inputs."""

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
        names = given
        if len(names) < depth:
            # One name stands for every hidden layer.
            names = names * depth
        if len(names) == depth:
            names = (*names, "purelin")
        return [(name,) for name in names]

    def topology(self, wiring: str, training: str, hidden: list[int], activations: list[str]) -> Topology:
        return Topology(Architecture((self.inputs, *hidden, 1), tuple(activations), wiring), training)

    def smallest(self, wiring: str, training: str, depth: int) -> Topology:
        """Makes the smallest topology of a depth, with the first choice of activation in every layer."""
        hidden = [self.sizes(layer)[0] for layer in range(depth)]
        return self.topology(wiring, training, hidden, [names[0] for names in self.activations(depth)])

    @property
    def first(self) -> Topology:
        """The first topology, which is the only one where nothing is searched."""
        return self.smallest(self.spec.wiring[0], self.spec.trainings[0], self.spec.depths[0])

    @property
    def most_weights(self) -> int:
        """The number of weights in the largest topology."""
        wiring = "cascade" if "cascade" in self.spec.wiring else "feedforward"
        hidden = [self.sizes(layer)[-1] for layer in range(self.spec.depths[-1])]
        return Architecture((self.inputs, *hidden, 1), (), wiring).weight_count

    @cached_property
    def genes(self) -> Ints:
        """How many choices each gene has: wiring, training, depth, output; then each layer's size and activation."""
        spec = self.spec
        *hidden, output = self.activations(spec.depths[-1])
        counts = [len(spec.wiring), len(spec.trainings), len(spec.depths), len(output)]
        for layer, names in enumerate(hidden):
            counts += [len(self.sizes(layer)), len(names)]
        return np.array(counts)

    def decode(self, choices: tuple[int, ...]) -> Topology:
        """Makes the topology that has one choice for each of the `genes`. Genes of absent layers are ignored."""
        wiring, training, depth, output, *layer_genes = choices
        *hidden_names, output_names = self.activations(self.spec.depths[depth])
        sizes = []
        activations = []
        for layer, names in enumerate(hidden_names):
            size, activation = layer_genes[2 * layer : 2 * layer + 2]
            sizes.append(self.sizes(layer)[size])
            activations.append(names[activation])
        activations.append(output_names[output])
        return self.topology(self.spec.wiring[wiring], self.spec.trainings[training], sizes, activations)
