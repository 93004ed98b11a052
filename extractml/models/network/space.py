"""The topologies that a spec allows."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeVar

from extractml.arrays import Floats
from extractml.config.models.network import ActivationChoices, AnnSpec, HiddenRange
from extractml.models.network.architecture import Architecture
from extractml.models.network.sample import Topology

Choice = TypeVar("Choice")

_DEFAULT_NEURONS = 10


@dataclass(frozen=True)
class Space:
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

    @property
    def genes(self) -> int:
        """Wiring, training, depth and the output's activation; then a size and an activation per hidden layer."""
        return 4 + 2 * self.spec.depths[-1]

    def decode(self, genes: Floats) -> Topology:
        """The topology at a point of the unit cube."""
        remaining = iter(genes.tolist())

        def pick(choices: Sequence[Choice]) -> Choice:
            return choices[min(int(next(remaining) * len(choices)), len(choices) - 1)]

        wiring, training, depth = pick(self.spec.wiring), pick(self.spec.trainings), pick(self.spec.depths)
        *choices, outputs = self.activations(depth)
        output = pick(outputs)
        layers = [(pick(self.sizes(layer)), pick(names)) for layer, names in enumerate(choices)]
        return self.topology(wiring, training, [size for size, _ in layers], [*(name for _, name in layers), output])
