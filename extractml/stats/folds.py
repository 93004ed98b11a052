"""Deals groups of rows into folds. No group is ever split."""

from collections.abc import Callable, Collection

import numpy as np

from extractml.arrays import Bools, Ints


def deal_folds(groups: Ints, free: Bools, folds: int, rng: np.random.Generator) -> Bools:
    """Deals the groups at random into folds, as cards are dealt.

    Args:
        groups: Each row's group.
        free: The rows that may be held out.
        folds: How many folds to make. There are fewer where groups are few.
        rng: The source of the shuffle.

    Returns:
        A (folds, rows) mask of the rows that each fold holds out.
    """
    order = rng.permutation(np.unique(groups[free]))
    folds = min(folds, len(order))
    fold_of = np.full(groups.max() + 1, -1)
    fold_of[order] = np.arange(len(order)) % max(folds, 1)
    return (fold_of[groups] == np.arange(folds)[:, None]) & free


def draw_rows(
    groups: Ints, free: Bools, count: int, rng: np.random.Generator, spare: Callable[[Bools], bool] | None = None
) -> Bools:
    """Draws whole groups at random: at least one, and as near to `count` rows as they allow.

    Args:
        groups: Each row's group.
        free: The rows that may be drawn.
        count: How many rows are wanted.
        rng: The source of the shuffle.
        spare: Says whether training can do without some rows. A group that it cannot spare is passed over.

    Returns:
        A mask of the rows drawn.
    """
    labels, sizes = np.unique(groups[free], return_counts=True)
    chosen: list[int] = []
    wanted = count
    for index in rng.permutation(len(labels)):
        label = int(labels[index])
        size = int(sizes[index])
        if chosen and size >= 2 * wanted:  # it would bring the draw no nearer to the count
            continue
        if spare is None or spare(np.isin(groups, [*chosen, label])):
            chosen.append(label)
            wanted -= size
    return np.isin(groups, chosen) & free


def held_out_name(names: Collection[str]) -> str | None:
    """Picks, from the names of a run's splits, the one by which models are judged."""
    for name in ("cross-validation", "test"):
        if name in names:
            return name
    return None
