"""A diagram of a network's layers."""

from dataclasses import dataclass

import numpy as np

from extractml.arrays import Floats
from extractml.figures.canvas import Box, Canvas, Ink, pieces
from extractml.figures.lettering import SMALL_SIZE
from extractml.figures.page import Room
from extractml.figures.palette import BLUE, GREEN, ORANGE, VERMILION, WHITE

_MOST_NODES = 14  # that fit in a layer without touching; the rest are only counted
_LINK = Ink("#B3B3B3", 0.35)
_SKIPPING_LINK = Ink(ORANGE, 0.35)
_INPUT_ROOM = 0.34  # of the panel's width
_OUTPUT_ROOM = 0.2


@dataclass(frozen=True)
class LayerDiagram:
    """A network, with the inputs on the left. `sizes` and `activations` are those of the layers after the input."""

    title: str
    inputs: tuple[str, ...]
    sizes: tuple[int, ...]
    activations: tuple[str, ...]
    is_cascade: bool
    output: str

    @property
    def legend(self) -> dict[str, Ink]:
        if self.is_cascade:
            return {"Link that skips a layer": _SKIPPING_LINK}
        return {}

    def room(self, canvas: Canvas, width: float) -> Room:
        widest = max(canvas.width_of(name, SMALL_SIZE) for name in self.inputs)
        return Room(min(widest, _INPUT_ROOM * width) + 8, _OUTPUT_ROOM * width + 8, 20, 0.8, 100)

    def draw(self, canvas: Canvas, box: Box, width: float) -> None:
        layers = [box.at(shares) for shares in self._nodes()]
        for depth, layer in enumerate(layers[1:], 1):
            if self.is_cascade:
                for earlier in layers[: depth - 1]:
                    canvas.draw(_links(earlier, layer), _SKIPPING_LINK)
            canvas.draw(_links(layers[depth - 1], layer), _LINK)
        colours = [BLUE, *[GREEN] * (len(layers) - 2), VERMILION]
        sizes = [len(self.inputs), *self.sizes]
        for layer, colour, name, size in zip(layers, colours, ["input", *self.activations], sizes, strict=True):
            canvas.draw(layer, Ink(WHITE, 0.5, colour, marker="o", size=7))
            canvas.write([name, str(size)], (layer[0, 0], box.bottom - 4), SMALL_SIZE, (0.5, 1))
        most_lines = 2 if len(self.inputs) < 7 else 1
        for place, name in zip(layers[0], self.inputs, strict=False):
            lines = canvas.lines(name, _INPUT_ROOM * width, SMALL_SIZE, most_lines)
            canvas.write(lines, place - (6, 0), SMALL_SIZE, (1, 0.5))
        output = canvas.lines(self.output, _OUTPUT_ROOM * width, SMALL_SIZE, most=4)
        canvas.write(output, layers[-1][0] + (6, 0), SMALL_SIZE, (0, 0.5))

    def _nodes(self) -> list[Floats]:
        """Each layer's nodes, evenly spaced about the middle, in shares of the panel."""
        counts = [min(size, _MOST_NODES) for size in (len(self.inputs), *self.sizes)]
        layers = []
        for depth, count in enumerate(counts):
            heights = 0.5 + ((count - 1) / 2 - np.arange(count)) / max(*counts, 4)
            layers.append(np.column_stack([np.full(count, depth / len(self.sizes)), heights]))
        return layers


def _links(sources: Floats, targets: Floats) -> Floats:
    return pieces(np.repeat(sources, len(targets), axis=0), np.tile(targets, (len(sources), 1)))
