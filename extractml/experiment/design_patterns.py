"""The patterns that classical designs leave in their settings. Each test allows for a slip or two."""

import math
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from extractml.arrays import Bools, Floats, Ints

# One setting in this many may have been lost, added or misprinted.
_SETTINGS_PER_SLIP = 8
# The usual factorials and orthogonal arrays have no more levels than this.
_MOST_LEVELS = 21
# Box-Behnken designs: for each number of factors, how many of them a setting moves, and the settings off the centre.
_BOX_BEHNKEN = {3: [(2, 12)], 4: [(2, 24)], 5: [(2, 40)], 6: [(3, 48), (2, 60)], 7: [(3, 56), (2, 84)]}
# Definitive screening designs begin at four factors, which they leave nearly uncorrelated.
_FEWEST_DEFINITIVE_FACTORS = 4
_MOST_CORRELATION = 0.35
# A product of factors that is this close to constant is a word of the defining relation, but for a slip.
_LEAST_WORD_AGREEMENT = 0.7
# Bounds the search for the shortest word.
_MOST_WORDS = 50_000


def allowed_slips(settings: int) -> int:
    """How many of a design's settings may be lost, and how many added, while it is still that design."""
    return max(1, settings // _SETTINGS_PER_SLIP)


def middle_setting(settings: Floats) -> Floats:
    """Each factor's median among the distinct settings, which in a symmetric design is the centre."""
    return np.sort(settings, axis=0)[len(settings) // 2]


def axial_distance(settings: Floats) -> float | None:
    """The α of a central composite design, or None if these distinct numeric settings are not one."""
    count = settings.shape[1]
    offsets = settings - middle_setting(settings)
    moved = (offsets != 0).sum(axis=1)
    axial = offsets[moved == 1]
    corners = offsets[moved == count]
    arms = (axial > 0).any(axis=0).sum() + (axial < 0).any(axis=0).sum()
    corner_count = len(np.unique(corners > 0, axis=0))
    slips = allowed_slips(len(settings))
    strays = len(settings) - corner_count - arms - 1
    if count < 2 or arms < 2 * count - min(slips, count - 1) or strays > slips + 1 or corner_count <= count:
        return None
    distances = []
    for column in range(count):
        for side in (-1, 1):
            on_cube = side * corners[:, column]
            on_axis = side * axial[:, column]
            if on_cube.max() <= 0:
                return None
            if on_axis.max() > 0:
                distances.append(on_axis.max() / np.median(on_cube[on_cube > 0]))
    return float(np.median(distances))


def is_box_behnken(settings: Floats) -> bool:
    """Whether these distinct numeric settings are a Box-Behnken design."""
    signs = np.unique(np.sign(settings - middle_setting(settings)), axis=0)
    moved = (signs != 0).sum(axis=1)
    for moved_at_once, planned in _BOX_BEHNKEN.get(settings.shape[1], []):
        found = (moved == moved_at_once).sum()
        strays = len(settings) - found - 1
        slips = allowed_slips(planned) + 1
        if abs(planned - found) <= slips and strays <= slips:
            return True
    return False


def is_definitive(settings: Floats) -> bool:
    """Whether each numeric factor is at its middle level in just two of these distinct settings, besides the centre."""
    levels = [np.unique(column, return_inverse=True, return_counts=True) for column in settings.T]
    is_stray = np.any([counts[level] == 1 for _, level, counts in levels], axis=0)
    if is_stray.sum() > allowed_slips(len(settings)):
        return False
    settings = settings[~is_stray]
    if any(len(np.unique(column)) != 3 for column in settings.T):
        return False
    signs = np.sign(settings - [np.unique(column)[1] for column in settings.T])
    signs = signs[signs.any(axis=1)]
    if len(signs) < 2 * _FEWEST_DEFINITIVE_FACTORS - 1:
        return False
    slips = np.abs((signs == 0).sum(axis=0) - 2).sum()
    correlations = np.corrcoef(signs.T) - np.eye(signs.shape[1])
    return bool(slips <= 2 and np.abs(correlations).max() <= _MOST_CORRELATION)


@dataclass(frozen=True)
class LevelGrid:
    """The levels that each factor takes again and again, and where the distinct settings lie on them."""

    levels: list[Floats]  # for each factor, in ascending order
    on_grid: Bools  # (settings,)
    at_centre: Bools  # (settings,) the centre points of a two-level design
    indices: Ints  # (settings on the grid, factors)

    @classmethod
    def of(cls, settings: Floats, numeric: Ints, two_level: bool) -> "LevelGrid | None":
        """Lays the settings on a grid, or gives None if more than a few are off it."""
        levels = [_planned_levels(column, two_level) for column in settings.T]
        if not all(2 <= len(values) <= _MOST_LEVELS for values in levels):
            return None
        on_grid = np.all([np.isin(column, values) for column, values in zip(settings.T, levels, strict=True)], axis=0)
        at_centre = np.zeros(len(settings), bool)
        if len(numeric):
            between = [(settings[:, at] > levels[at][0]) & (settings[:, at] < levels[at][-1]) for at in numeric]
            at_centre = np.all(between, axis=0) & ~on_grid
        centres = len(np.unique(settings[at_centre][:, numeric], axis=0))
        strays = (~on_grid & ~at_centre).sum() + max(centres - 1, 0)
        if strays > allowed_slips(len(settings)) or not on_grid.any():
            return None
        indices = [np.searchsorted(values, column) for column, values in zip(settings[on_grid].T, levels, strict=True)]
        return cls(levels, on_grid, at_centre, np.column_stack(indices))

    @property
    def level_counts(self) -> tuple[int, ...]:
        return tuple(len(values) for values in self.levels)

    @property
    def is_full(self) -> bool:
        """Whether all combinations of the levels were run, or nearly all."""
        planned = math.prod(self.level_counts)
        return planned - len(self.indices) <= allowed_slips(planned)

    def array_size(self, repeats: Ints) -> int | None:
        """The rows of the orthogonal array that the grid holds, or None. `repeats` counts each setting's rows."""
        repeats = repeats[self.on_grid]
        # An array may hold a setting twice, and a researcher may have repeated any.
        for weights in (np.ones_like(repeats), repeats / repeats.min()):
            size = self._balanced_size(weights)
            if size is not None:
                return size
        return None

    def resolution(self) -> int | None:
        """The length of the shortest word of a two-level fraction, or None if it has none."""
        signs = (2 * self.indices - 1).astype(np.int8).T
        for length in range(3, len(signs) + 1):
            if math.comb(len(signs), length) > _MOST_WORDS:
                break
            words = np.array(list(combinations(range(len(signs)), length)))
            products = signs[words].prod(axis=1, dtype=np.int8)
            if np.abs(products.mean(axis=1)).max() > _LEAST_WORD_AGREEMENT:
                return length
        return None

    def _balanced_size(self, weights: Floats | Ints) -> int | None:
        """The number of rows in which every two factors would meet evenly at all their levels."""
        counts = self.level_counts
        meetings = []
        for first, second in combinations(range(len(counts)), 2):
            pairs = self.indices[:, first] * counts[second] + self.indices[:, second]
            met = np.bincount(pairs, weights, counts[first] * counts[second])
            meetings.append(met.reshape(counts[first], counts[second]))
        total = round(float(weights.sum()))
        # A factor that repeats a level (a dummy level) meets the others in proportion.
        if all(met.all() and np.allclose(met * total, np.outer(met.sum(1), met.sum(0))) for met in meetings):
            return total
        step = math.lcm(*(met.size for met in meetings))
        size = step * max(round(total / step), 1)
        # A lost or added row upsets one meeting, and a misprinted one two.
        allowed = min(2, size // 4)
        if all(np.abs(met - size / met.size).sum() <= allowed for met in meetings):
            return size
        return None


def _planned_levels(values: Floats, two_level: bool) -> Floats:
    """A factor's two commonest values, or else all that recur about as often as the commonest."""
    levels, counts = np.unique(values, return_counts=True)
    if two_level:
        return np.sort(levels[np.argsort(-counts, kind="stable")[:2]])
    planned = counts > counts.max() / 3
    if (counts > 1).sum() >= 2:
        planned &= counts > 1
    return levels[planned]
