"""Deals groups of rows into folds. No group is ever split."""

from collections.abc import Callable, Collection

import numpy as np

from extractml.arrays import Bools, Ints


def deal_folds(groups: Ints, free: Bools, folds: int, rng: np.random.Generator) -> Bools:
    """(folds, n) masks of held-out rows, with fewer folds where groups are few. Only `free` rows are held out."""
    order = rng.permutation(np.unique(groups[free]))
    folds = min(folds, len(order))
    fold_of = np.full(groups.max() + 1, -1)
    fold_of[order] = np.arange(len(order)) % max(folds, 1)
    return (fold_of[groups] == np.arange(folds)[:, None]) & free


def draw_rows(
    groups: Ints, free: Bools, count: int, rng: np.random.Generator, spare: Callable[[Bools], bool] | None = None
) -> Bools:
    """A mask of random whole groups among the `free` rows: at least one, and as near to `count` rows as they allow.

    A group is passed over if `spare` says that training cannot do without the rows drawn.
    """
    labels, sizes = (values.tolist() for values in np.unique(groups[free], return_counts=True))
    chosen: list[int] = []
    for index in rng.permutation(len(labels)):
        fits = not chosen or sizes[index] < 2 * count
        if fits and (spare is None or spare(np.isin(groups, [*chosen, labels[index]]))):
            chosen.append(labels[index])
            count -= sizes[index]
    return np.isin(groups, chosen) & free


def held_out_name(names: Collection[str]) -> str | None:
    """The split by which models are judged."""
    return next((name for name in ("cross-validation", "test") if name in names), None)
