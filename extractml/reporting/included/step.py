"""A lab step's parts of a paper."""

from dataclasses import dataclass

from extractml.typeset.blocks import Block
from extractml.typeset.spans import Text


@dataclass(frozen=True)
class IncludedStep:
    """What one lab step adds to the methods and to the results."""

    heading: str
    methods: Text  # its citations are not numbered yet
    results: tuple[Block, ...]
    follows_optimum: bool = False  # whether a paper tells it after the optimization, and not before the design
