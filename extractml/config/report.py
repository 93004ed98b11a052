"""What the report shows, and how. No fit depends on it."""

from typing import Literal

from pydantic import Field

from extractml.config.base import Spec
from extractml.config.figures import FiguresSpec
from extractml.config.include import IncludeSpec


class ReportSpec(Spec):
    title: str | None = None
    """The paper's title. Default: one made from the factors, the responses and the models."""
    symbols: Literal["X", "A"] | None = None
    """`X` calls the factors X1, X2, ...; `A` calls them A, B, ... Default: as the table does, or else `X`."""
    figures: FiguresSpec = Field(default_factory=FiguresSpec)
    """How the figures look."""
    include: tuple[IncludeSpec, ...] = ()
    """Lab steps that belong in the same paper, with their commands' options."""
