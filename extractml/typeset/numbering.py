"""Numbers a document's tables, figures and equations, and picks what each file shows."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace

from extractml.typeset.blocks import Block, Equation, Figure, Heading, NumberSheet, Place, Table
from extractml.typeset.spans import Reference, Span, Text, parts_of
from extractml.typeset.table_layout import laid_out


@dataclass(frozen=True)
class Number:
    """What a table, figure or equation is called."""

    kind: str  # Table, Figure or Equation
    place: Place
    count: int

    @property
    def prefix(self) -> str:
        return "S" if self.place is Place.SUPPLEMENT else ""

    @property
    def anchor(self) -> str:
        """The name of its bookmark in Word, and its id in HTML."""
        return f"{self.kind}_{self.prefix}{self.count}"

    def __str__(self) -> str:
        if self.kind == "Equation":
            return f"({self.prefix}{self.count})"
        return f"{self.kind} {self.prefix}{self.count}"


class Numbering:
    """The numbers of a document's blocks, which are the same in HTML and in Word."""

    def __init__(self, blocks: Sequence[Block]) -> None:
        self._of_block: dict[int, Number] = {}
        self._of_key: dict[str, Number] = {}
        counts: Counter[tuple[str, Place]] = Counter()
        for block in blocks:
            if not isinstance(block, Table | Figure | Equation) or block.place is Place.HTML:
                continue
            kind = type(block).__name__
            counts[kind, block.place] += 1
            number = Number(kind, block.place, counts[kind, block.place])
            self._of_block[id(block)] = number
            self._of_key[number.anchor] = number  # for one among several blocks with the same key
            known = self._of_key.get(block.key)
            if known is None or (known.place is Place.SUPPLEMENT and block.place is Place.PAPER):
                self._of_key[block.key] = number

    def of(self, block: Block) -> Number | None:
        """A block's number. One that only the HTML shows has none."""
        return self._of_block.get(id(block))

    def resolved(self, text: Text) -> Iterator[Span | Number]:
        """Goes through a text, with a number in place of each reference."""
        for part in parts_of(text):
            if not isinstance(part, Reference):
                yield part
                continue
            number = next((self._of_key[key] for key in part.keys if key in self._of_key), None)
            if number is None:
                continue
            yield Span(part.before + "Eq.\u00a0" * (number.kind == "Equation"))
            yield number
            yield Span(part.after)


def shown_in(blocks: Sequence[Block], places: Collection[Place]) -> list[Block]:
    """Picks the blocks of these places, each under its headings."""
    shown: list[Block] = []
    waiting: list[Heading] = []
    for block in blocks:
        if isinstance(block, Heading):
            waiting = [*(heading for heading in waiting if heading.level < block.level), block]
        elif not isinstance(block, NumberSheet) and block.place in places:
            shown += [*waiting, block]
            waiting = []
    return shown


def within_limit(blocks: Sequence[Block], most: int) -> list[Block]:
    """Moves tables and figures to the supplement, the least needed first, until the paper has `most` of each.

    A table that is cut into parts counts once for each.
    """
    candidates = {
        index: block
        for index, block in enumerate(blocks)
        if isinstance(block, Table | Figure) and block.place is Place.PAPER
    }
    fitted = list(blocks)
    room = {Table: most, Figure: most}
    for index, block in sorted(candidates.items(), key=lambda entry: entry[1].priority):
        size = len(laid_out(block)) if isinstance(block, Table) else 1
        if size <= room[type(block)]:
            room[type(block)] -= size
        else:
            fitted[index] = replace(block, place=Place.SUPPLEMENT)
    return fitted
