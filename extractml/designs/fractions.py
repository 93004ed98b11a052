"""Regular two-level fractions. A column is a product of base factors, kept as a bit mask."""

import re
from collections.abc import Sequence
from string import ascii_uppercase

import numpy as np

from extractml.arrays import Floats, Ints
from extractml.errors import InputError

MOST_BASE_FACTORS = 8
_LONGEST_WORD = 9  # of the defining relation; longer ones are not counted
_BEAM = 12  # how many designs the search keeps at each step


def cube(count: int) -> Floats:
    """All corners, in standard order: the first factor changes fastest."""
    return 2.0 * (np.arange(2**count)[:, None] >> np.arange(count) & 1) - 1


def fraction(count: int, base: int) -> tuple[Floats, float]:
    """A design of least aberration in 2^base runs, and its resolution (infinite for the whole cube)."""
    if base >= count:
        return cube(count), np.inf
    products = [mask for mask in range(1, 2**base) if mask.bit_count() > 1]
    # Only odd products reach resolution IV with many factors, which a search that looks one step ahead misses.
    odd = [mask for mask in products if mask.bit_count() % 2]
    added = count - base
    word_counts, masks = min(_search(pool, base, added) for pool in (products, odd) if len(pool) >= added)
    word_lengths = [length for length, found in enumerate(word_counts, 1) if found]
    return _columns(base, masks), float(min(word_lengths, default=_LONGEST_WORD))


def from_generators(count: int, generators: Sequence[str]) -> Floats:
    """Builds the fraction whose last factors are the given products, such as ABC or E=-BCD."""
    base = count - len(generators)
    if not 2 <= base <= MOST_BASE_FACTORS:
        raise InputError(
            f"design.generators: these must leave 2 to {MOST_BASE_FACTORS} of the {count} factors free.",
            key="design.generators",
        )
    letters = ascii_uppercase[:base]
    masks = []
    signs = []
    for generator in generators:
        match = re.fullmatch(rf"(?:\w=)?([+-]?)([{letters}]{{2,}})", generator.upper().replace(" ", ""))
        word = match[2] if match else ""
        mask = sum(1 << letters.index(letter) for letter in word)
        if not match or len(set(word)) < len(word) or mask in masks:
            raise InputError(
                f"design.generators: '{generator}' is not a new product of two or more of the letters {letters}, "
                f"which stand for the first {base} factors.",
                key="design.generators",
            )
        masks.append(mask)
        signs.append(-1 if match[1] == "-" else 1)
    return _columns(base, masks) * ([1] * base + signs)


def _columns(base: int, masks: Sequence[int]) -> Floats:
    """Builds the cube of the base factors, and a column for each of their products in `masks`."""
    corners = cube(base)
    added = [corners[:, (mask >> np.arange(base) & 1) == 1].prod(axis=1) for mask in masks]
    return np.column_stack([corners, *added])


def _search(pool: list[int], base: int, added: int) -> tuple[tuple[int, ...], tuple[int, ...]]:
    """Adds columns one by one, keeping the designs with the fewest short words. Gives (words by length, masks)."""
    ways = np.zeros((_LONGEST_WORD + 1, 2**base), np.int64)  # [j, v]: sets of j columns whose product is v
    ways[0, 0] = 1
    for factor in range(base):
        ways = _with_column(ways, 1 << factor)
    beam: list[tuple[tuple[int, ...], Ints]] = [((), ways)]
    for _ in range(added):
        options = {}
        for masks, counts in reversed(beam):  # backwards, so that the first of equal designs is kept
            for mask in reversed(pool):
                if mask not in masks:
                    word_counts = tuple((counts[1:, 0] + counts[:-1, mask]).tolist())
                    options[word_counts] = (masks, mask, counts)
        best = [options[words] for words in sorted(options)[:_BEAM]]
        beam = [((*masks, mask), _with_column(counts, mask)) for masks, mask, counts in best]
    masks, counts = beam[0]
    return tuple(counts[1:, 0].tolist()), masks


def _with_column(ways: Ints, mask: int) -> Ints:
    """Updates the counts of products for one more column."""
    more = ways.copy()
    more[1:] += ways[:-1, np.arange(ways.shape[1]) ^ mask]
    return more
