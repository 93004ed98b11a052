"""Recognizes a study's table by its numbers, after columns were renamed, typos mended or rows added."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, replace

import numpy as np

from extractml.arrays import Bools, Floats
from extractml.experiment.data import settings_of
from extractml.experiment.dataset import Dataset

# Two tables are states of one study if more than this share of the shorter one's results stand in both, at the same
# settings. Mending changes a few results, while another material with the same design changes nearly all.
_SAME_STUDY = 0.5
# A value that fills more than this share of a column, such as 0 for "not detected", is common to unrelated studies.
_COMMON_VALUE = 1 / 3

Reading = tuple[tuple[float, ...], int, float]  # a setting, the position of a response, and its value there


class NotComparable(Exception):
    """Says why rows that were measured for one table cannot be set against a fit to another."""


@dataclass(frozen=True)
class Kinship:
    """Where the columns of a study's earlier table are in its present one."""

    earlier: Dataset
    present: Dataset
    factors: dict[int, int]  # for each present factor, the earlier one
    levels: dict[int, Floats]  # for each present categorical factor: what each earlier level is now; -1 if it is gone
    responses: dict[int, int]  # for each present response that has one, the earlier one

    @classmethod
    def of(cls, earlier: Dataset, present: Dataset) -> "Kinship":
        """Pairs the columns. Raises NotComparable unless the tables are of one study, with every factor paired."""
        by_values = _pair_responses(earlier, present, lambda table, response: _rounded(_telling(table, response)[1]))
        if not by_values:
            raise NotComparable("most results in the study's table have changed since then")
        new_response, old_response = next(iter(by_values.items()))
        old_x, old_y = _telling(earlier, old_response)
        new_x, new_y = _telling(present, new_response)

        def level_numbers(new: int, old: int) -> Floats:
            old_levels = {name: old_y[old_x[:, old] == at] for at, name in enumerate(earlier.factors[old].levels)}
            new_levels = {name: new_y[new_x[:, new] == at] for at, name in enumerate(present.factors[new].levels)}
            return _renumbered(old_levels, new_levels)

        def agreement(new: int, old: int) -> float:
            if present.factors[new].categorical != earlier.factors[old].categorical:
                return 0
            values = old_x[:, old]
            if present.factors[new].categorical:
                values = level_numbers(new, old)[values.astype(int)]
            return _share(_rows(values, old_y), _rows(new_x[:, new], new_y))

        factors = _pair([one.name for one in present.factors], [one.name for one in earlier.factors], agreement)
        for new, factor in enumerate(present.factors):
            if new not in factors:
                raise NotComparable(f"the factor {factor.name} is new, or its values have changed since then")
        levels = {new: level_numbers(new, old) for new, old in factors.items() if present.factors[new].categorical}
        kinship = cls(earlier, present, factors, levels, {})
        restated = replace(earlier, x=kinship._settings(earlier.x))
        responses = _pair_responses(restated, present, lambda table, response: _rows(*_telling(table, response)))
        if not responses:
            raise NotComparable("most runs in the study's table have changed since then")
        return replace(kinship, responses=responses)

    def restated(self, rows: Dataset) -> Dataset:
        """Rows that have the earlier table's columns, in those of the present one. A lost response is left empty."""
        y = np.full((len(rows.rows), len(self.present.responses)), np.nan)
        sd = y.copy()
        for new, old in self.responses.items():
            y[:, new] = rows.y[:, old]
            sd[:, new] = rows.sd[:, old]
        x = self._settings(rows.x)
        known = self.present.block_names
        block_names: tuple[str, ...] = ()
        blocks = np.zeros(len(x), int)
        if known and rows.block_names:
            block_names = (*known, "new")
            numbers = [known.index(name) if name in known else len(known) for name in rows.block_names]
            blocks = np.array(numbers)[rows.blocks]
        return Dataset(
            factors=self.present.factors,
            responses=self.present.responses,
            x=x,
            y=y,
            sd=sd,
            rows=rows.rows,
            groups=settings_of(x),
            blocks=blocks,
            block_names=block_names,
            declared_groups=False,
            pending=x[:0],
        )

    def out_of_reach(self, rows: Dataset) -> Bools:
        """Marks the rows at a level that the study has lost, or at another value of a factor that it now holds."""
        lost = np.asarray((self._settings(rows.x)[:, list(self.levels)] < 0).any(axis=1))
        dropped = set(range(len(self.earlier.factors))) - set(self.factors.values())
        if dropped:
            new, old = next(iter(self.responses.items()))
            present_rows = set(_rows(self.present.x, self.present.y[:, new]))
            kept = [row in present_rows for row in _rows(self._settings(self.earlier.x), self.earlier.y[:, old])]
            for factor in dropped:
                values = np.unique(self.earlier.x[kept, factor])
                if len(values) == 1:
                    lost |= rows.x[:, factor] != values[0]
        return lost

    def _settings(self, x: Floats) -> Floats:
        settings = np.ascontiguousarray(x[:, [self.factors[new] for new in range(len(self.factors))]])
        for new, numbers in self.levels.items():
            settings[:, new] = numbers[settings[:, new].astype(int)]
        return settings


def readings(table: Dataset) -> dict[tuple[int, int], Reading]:
    """Every measured value of a table, by the positions of its row and its response."""
    settings = _rows(table.x)
    values = _rounded(table.y)
    places = np.argwhere(~np.isnan(table.y)).tolist()
    return {(row, response): (settings[row], response, values[row][response]) for row, response in places}


def _telling(table: Dataset, response: int) -> tuple[Floats, Floats]:
    """The settings and the values of a response, in the rows by which a study can be recognized."""
    y = table.y[:, response]
    values, counts = np.unique(y, return_counts=True)
    common = values[counts > max(1, _COMMON_VALUE * len(y))]
    telling = ~np.isnan(y)
    if len(common) == 1 and len(values) > 1:
        telling &= y != common[0]
    return table.x[telling], y[telling]


def _pair_responses(earlier: Dataset, present: Dataset, marks: Callable[[Dataset, int], list]) -> dict[int, int]:
    """Pairs the responses that have most of their `marks` in common."""
    old_marks = [marks(earlier, response) for response in range(len(earlier.responses))]
    new_marks = [marks(present, response) for response in range(len(present.responses))]
    old_names = [response.name for response in earlier.responses]
    new_names = [response.name for response in present.responses]
    return _pair(new_names, old_names, lambda new, old: _share(old_marks[old], new_marks[new]))


def _pair(new_names: list[str], old_names: list[str], agreement: Callable[[int, int], float]) -> dict[int, int]:
    """Gives each new position the old one that agrees best with it, the surest first. Names only settle ties."""
    candidates = [
        (agreement(new, old), new_name == old_name, new == old, new, old)
        for new, new_name in enumerate(new_names)
        for old, old_name in enumerate(old_names)
    ]
    pairs: dict[int, int] = {}
    for share, _, _, new, old in sorted(candidates, reverse=True):
        if share > _SAME_STUDY and new not in pairs and old not in pairs.values():
            pairs[new] = old
    return pairs


def _renumbered(old_levels: dict[str, Floats], new_levels: dict[str, Floats]) -> Floats:
    """Each old level's new number: that of its name or, if it was respelt, of the level that has its results."""
    numbers = []
    for name, results in old_levels.items():
        shares = [_share(_rounded(results), _rounded(other)) for other in new_levels.values()]
        if name in new_levels:
            numbers.append(list(new_levels).index(name))
        elif max(shares) > _SAME_STUDY:
            numbers.append(shares.index(max(shares)))
        else:
            numbers.append(-1)
    return np.array(numbers, float)


def _share(one: Iterable[Hashable], other: Iterable[Hashable]) -> float:
    """The share of the shorter list's items that the other has too."""
    counts = Counter(one)
    other_counts = Counter(other)
    return (counts & other_counts).total() / max(min(counts.total(), other_counts.total()), 1)


def _rows(*columns: Floats) -> list[tuple[float, ...]]:
    return list(map(tuple, _rounded(np.column_stack(columns))))


def _rounded(values: Floats) -> list:
    """To about seven digits, since saving a table in another format may change the last ones."""
    with np.errstate(over="ignore"):
        return values.astype(np.float32).tolist()
