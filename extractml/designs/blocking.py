"""Splits rows into blocks that disturb the model's terms as little as possible."""

from collections.abc import Iterator

import numpy as np

from extractml.arrays import Floats, Ints
from extractml.config.models.polynomial import Order
from extractml.designs.space import DesignSpace
from extractml.errors import InputError
from extractml.experiment.data import settings_of

_MOST_RUNS = 500
_TRIES = 100
_WORK = 1e8  # starts × rows³, which keeps a large design quick
_MAIN_EFFECT_WEIGHT = 20  # main effects matter most
_TIE_BREAK_WEIGHT = 1e-3  # among equals, prefer to spare three-factor interactions too
_LEAST_GAIN = 1e-7  # less is rounding error


def assign_blocks(space: DesignSpace, x: Floats, count: int, order: Order, generator: np.random.Generator) -> Ints:
    """Deals the centre points out evenly, and swaps the others until each term averages the same in every block."""
    central = (np.abs(space.coded(x)[:, space.numeric]) < 1e-3).all(axis=1) & (space.numeric.size > 0)
    others = x[~central]
    if len(others) < 2 * count:
        raise InputError(f"design.blocks: {len(x)} runs are too few for so many blocks.", key="design.blocks")
    if len(x) > _MOST_RUNS:
        raise InputError(
            f"design.blocks: at most {_MOST_RUNS} runs can be split into blocks, and there are {len(x)}.",
            key="design.blocks",
        )
    main = _overlap(space, others, "linear")
    every = _overlap(space, others, order)
    # The cube of `main` holds the products of three factors.
    overlap = _MAIN_EFFECT_WEIGHT * main + every + _TIE_BREAK_WEIGHT * main**3 / np.abs(main).max() ** 2
    tries = int(np.clip(_WORK / len(others) ** 3, 1, _TRIES))
    starts = _starts(space.coded(others)[:, space.numeric], count, tries, generator)
    _, best = min((_swap(overlap, start) for start in starts), key=lambda found: found[0])
    blocks = np.empty(len(x), int)
    blocks[~central] = best
    blocks[central] = np.arange(len(others), len(x)) % count
    return blocks


def _starts(coded: Floats, count: int, tries: int, generator: np.random.Generator) -> Iterator[Ints]:
    """Random splits, and the two kinds that the textbooks use, which single swaps seldom reach."""
    moved = settings_of(np.abs(coded).round())
    bits = (count - 1).bit_length()
    keys = []
    for _ in range(tries):
        interactions = generator.random((coded.shape[1], bits)) < 0.75
        signs = (coded < 0).astype(int) @ interactions % 2
        keys.append(signs @ 2 ** np.arange(bits))  # rows with the same signs of some interactions stay together
        keys.append(generator.permutation(moved.max() + 1)[moved])  # rows that move the same factors stay together
    for key in keys:
        blocks = np.empty(len(coded), int)
        blocks[np.lexsort([generator.random(len(coded)), key])] = np.sort(np.arange(len(coded)) % count)
        yield generator.permutation(blocks)
        yield blocks


def _overlap(space: DesignSpace, x: Floats, order: Order) -> Floats:
    """(n, n): how alike two rows are in the model's standardized columns."""
    columns = space.model_matrix(space.terms(order), x)
    columns = columns[:, columns.std(axis=0) > 1e-9]
    columns = (columns - columns.mean(axis=0)) / columns.std(axis=0)
    return columns @ columns.T


def _swap(overlap: Floats, blocks: Ints) -> tuple[float, Ints]:
    """Makes the best swap of two rows until none lowers the squared sums of the columns within blocks."""
    own = np.diag(overlap)
    distance = own[:, None] + own - 2 * overlap
    block_overlap = overlap @ (blocks[:, None] == np.arange(blocks.max() + 1))  # (rows, blocks)
    while True:
        within = block_overlap[np.arange(len(blocks)), blocks]
        move = block_overlap[:, blocks] - within[:, None]
        change = move + move.T + distance
        first, second = np.unravel_index(change.argmin(), change.shape)
        if change[first, second] > -_LEAST_GAIN:
            return round(float(within.sum()), 6), blocks
        block_overlap[:, blocks[first]] += overlap[second] - overlap[first]
        block_overlap[:, blocks[second]] -= overlap[second] - overlap[first]
        blocks[[first, second]] = blocks[[second, first]]
