"""Diagrams of a network's layers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from extractml.figures.style import BLUE, GREEN, ORANGE, VERMILION, new_figure, shortened, wrapped

_MOST_NODES = 14  # that fit in a layer without touching; the rest are only counted

_Layer = list[tuple[int, float]]  # the place of each node


@dataclass(frozen=True)
class NetworkDiagram:
    """What is drawn of a network. `sizes` and `activations` are those of the layers after the input."""

    inputs: Sequence[str]
    sizes: Sequence[int]
    activations: Sequence[str]
    is_cascade: bool
    output: str


def network_diagrams(panels: Mapping[str, NetworkDiagram]) -> Figure:
    """Draws each network under its title, with the inputs on the left."""
    figure, axes = new_figure(len(panels), columns=2, height=2.2)
    for panel, (title, network) in zip(axes, panels.items(), strict=True):
        layers = _place_nodes([len(network.inputs), *network.sizes])
        _draw_links(panel, layers, network.is_cascade)
        _draw_nodes(panel, layers, network)
        for place, name in zip(layers[0], network.inputs, strict=False):
            _name_node(panel, name, place, ha="right", xytext=(-6, 0))
        _name_node(panel, network.output, layers[-1][0], ha="left", xytext=(6, 0))
        panel.set(xlim=(-0.1, len(network.sizes) + 0.1), ylim=(-0.72, 0.52), title=wrapped(title, 40))
        panel.axis("off")
    return figure


def _place_nodes(sizes: list[int]) -> list[_Layer]:
    """Puts each layer at its depth, with its nodes evenly spaced around height 0."""
    shown = [min(size, _MOST_NODES) for size in sizes]
    gap = 1 / max(*shown, 4)
    layers = []
    for depth, count in enumerate(shown):
        middle = (count - 1) / 2
        layers.append([(depth, (middle - node) * gap) for node in range(count)])
    return layers


def _draw_links(panel: Any, layers: list[_Layer], is_cascade: bool) -> None:
    def link(source: _Layer, target: _Layer, colour: str) -> None:
        lines = [(start, end) for start in source for end in target]
        panel.add_collection(LineCollection(lines, colors=colour, linewidths=0.35, zorder=1))

    for depth in range(1, len(layers)):
        if is_cascade:
            for earlier in layers[: depth - 1]:
                link(earlier, layers[depth], ORANGE)
        link(layers[depth - 1], layers[depth], "0.7")


def _draw_nodes(panel: Any, layers: list[_Layer], network: NetworkDiagram) -> None:
    """Draws the nodes, with each layer's activation and size below it."""
    colours = [BLUE, *[GREEN] * (len(layers) - 2), VERMILION]
    captions = ["input\n"]
    captions += [f"{activation}\n{size}" for activation, size in zip(network.activations, network.sizes, strict=True)]
    for depth, layer in enumerate(layers):
        panel.plot(*np.transpose(layer), "o", color=colours[depth], markersize=6.5, markeredgecolor="white", zorder=2)
        panel.text(depth, -0.56, captions[depth], ha="center", va="top", fontsize=6)


def _name_node(panel: Any, name: str, place: tuple[int, float], **side: Any) -> None:
    panel.annotate(shortened(name), place, textcoords="offset points", va="center", fontsize=6, **side)
