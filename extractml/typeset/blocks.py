"""What a document is made of, in no format yet."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import Enum
from typing import Any, Literal

import pandas as pd

from extractml.typeset.spans import Text


class Place(Enum):
    """Which Word file a block goes into. The HTML page shows them all."""

    PAPER = "paper"
    SUPPLEMENT = "supplement"
    HTML = "html"  # neither: advice to the author


@dataclass(frozen=True)
class Heading:
    """A heading. It is left out of a file that has nothing below it."""

    text: Text
    level: Literal[1, 2] = 2


@dataclass(frozen=True)
class Paragraph:
    """Running text."""

    text: Text
    place: Place = Place.PAPER
    style: Literal["body", "lead", "reference", "command"] = "body"  # the lead is the answer itself


@dataclass(frozen=True)
class Bullets:
    """A list with a bullet before each item."""

    items: Sequence[Text]
    place: Place = Place.HTML


@dataclass(frozen=True)
class Column:
    """A table's column, with its cells written out."""

    header: Text
    cells: Sequence[Text]
    align: Literal["left", "centre", "decimal"] = "decimal"
    group: Text = ""  # a header that spans the neighbouring columns with the same group


@dataclass(frozen=True)
class Table:
    """A table for readers. Its numbers reach Excel through a `NumberSheet`."""

    key: str  # for references
    caption: Text
    columns: Sequence[Column]
    notes: Sequence[Text] = ()  # the footnote's sentences
    place: Place = Place.PAPER
    stub: int = 1  # how many columns name the rows, and so lead each part of a table that is too wide
    rules: Sequence[int] = ()  # the rows that begin a new part, and have a thin rule above them
    priority: int = 5  # a paper with too many tables keeps those with the lowest
    folded: bool = False  # whether HTML folds it away, as it does all those of the supplement

    @property
    def row_count(self) -> int:
        return len(self.columns[0].cells)


@dataclass(frozen=True)
class NumberSheet:
    """Numbers at full precision, which only the workbook holds."""

    name: str  # those with one name are stacked
    rows: pd.DataFrame
    keys: dict[str, str] = field(default_factory=dict)  # leading columns that tell stacked ones apart


@dataclass(frozen=True)
class Figure:
    """A figure that is still to be drawn."""

    key: str  # for references
    name: str  # the stem of its files
    caption: Text
    plot: Any  # what draws it
    place: Place = Place.PAPER
    priority: int = 5  # a paper with too many figures keeps those with the lowest


@dataclass(frozen=True)
class Fraction:
    """A fraction in an equation."""

    above: "Maths"
    below: "Maths"


@dataclass(frozen=True)
class Root:
    """A square root in an equation."""

    of: "Maths"


@dataclass(frozen=True)
class Sum:
    """A sum or product in an equation, with its limits."""

    of: "Maths"
    start: "Maths" = ""
    end: "Maths" = ""
    sign: Literal["∑", "∏"] = "∑"


# A subscript or superscript belongs to the span before it. A tuple is its members in a row.
Maths = Text | Fraction | Root | Sum | tuple["Maths", ...]


@dataclass(frozen=True)
class Equation:
    """A numbered equation on lines of its own."""

    key: str  # for references
    pieces: Sequence[Maths]  # a line may break before any piece, so each but the first begins with its sign
    place: Place = Place.PAPER


Block = Heading | Paragraph | Bullets | Table | NumberSheet | Figure | Equation
