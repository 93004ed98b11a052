"""Splits runs into blocks that disturb the model's terms as little as possible."""

from collections.abc import Iterator

import numpy as np

from extractml.arrays import Floats, Ints
from extractml.config.models.polynomial import Order
from extractml.designs.space import DesignSpace
from extractml.errors import InputError
from extractml.experiment.data import settings_of
from extractml.experiment.terms import terms_of

_MOST_RUNS = 500
_TRIES = 100
_WORK = 1e8  # starts × runs³, which keeps a large design quick


def assign_blocks(space: DesignSpace, x: Floats, count: int, order: Order, generator: np.random.Generator) -> Ints:
    """Deals the centre runs out evenly, and swaps the others until each term averages the same in every block."""
    central = (np.abs(space.coded(x)[:, space.numeric]) < 1e-3).all(axis=1) & (space.numeric.size > 0)
    others = x[~central]
    if len(others) < 2 * count:
        raise InputError(f"design.blocks: {len(x)} runs are too few for so many blocks.")
    if len(x) > _MOST_RUNS:
        raise InputError(f"design.blocks: at most {_MOST_RUNS} runs can be split into blocks, and there are {len(x)}.")
    main, every = (_overlap(space, others, level) for level in ("linear", order))
    # Main effects matter most. Among equals, the cube of `main` prefers to spare three-factor interactions too.
    overlap = 20 * main + every + 1e-3 * main**3 / np.abs(main).max() ** 2
    tries = int(np.clip(_WORK / len(others) ** 3, 1, _TRIES))
    starts = _starts(space.coded(others)[:, space.numeric], count, tries, generator)
    _, best = min((_swap(overlap, start) for start in starts), key=lambda found: found[0])
    blocks = np.empty(len(x), int)
    blocks[~central], blocks[central] = best, np.arange(len(others), len(x)) % count
    return blocks


def _starts(coded: Floats, count: int, tries: int, generator: np.random.Generator) -> Iterator[Ints]:
    """Random splits, and the two kinds that the textbooks use, which single swaps seldom reach."""
    moved = settings_of(np.abs(coded).round())
    bits = (count - 1).bit_length()
    keys = []
    for _ in range(tries):
        interactions = generator.random((coded.shape[1], bits)) < 0.75
        keys.append((coded < 0).astype(int) @ interactions % 2 @ 2 ** np.arange(bits))  # by their signs
        keys.append(generator.permutation(moved.max() + 1)[moved])  # runs that move the same factors stay together
    for key in keys:
        blocks = np.empty(len(coded), int)
        blocks[np.lexsort([generator.random(len(coded)), key])] = np.sort(np.arange(len(coded)) % count)
        yield generator.permutation(blocks)
        yield blocks


def _overlap(space: DesignSpace, x: Floats, order: Order) -> Floats:
    """(n, n): how alike two runs are in the model's standardized columns."""
    columns = space.model_matrix(terms_of(order, space.factors, space.blend.tolist()), x)
    columns = columns[:, columns.std(axis=0) > 1e-9]
    columns = (columns - columns.mean(axis=0)) / columns.std(axis=0)
    return columns @ columns.T


def _swap(overlap: Floats, blocks: Ints) -> tuple[float, Ints]:
    """Makes the best swap of two runs until none lowers the squared sums of the columns within blocks."""
    own = np.diag(overlap)
    distance = own[:, None] + own - 2 * overlap
    pull = overlap @ (blocks[:, None] == np.arange(blocks.max() + 1))  # (runs, blocks)
    while True:
        within = pull[np.arange(len(blocks)), blocks]
        move = pull[:, blocks] - within[:, None]
        change = move + move.T + distance
        first, second = np.unravel_index(change.argmin(), change.shape)
        if change[first, second] > -1e-7:
            return round(float(within.sum()), 6), blocks
        pull[:, blocks[first]] += overlap[second] - overlap[first]
        pull[:, blocks[second]] -= overlap[second] - overlap[first]
        blocks[[first, second]] = blocks[[second, first]]
