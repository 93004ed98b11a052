"""Which rows speak for a combination of categorical levels, and where a level's ranges stop short of the study's."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from extractml.arrays import Bools, Floats, Ints
from extractml.experiment.data import Factor
from extractml.experiment.design_structure import level_counts
from extractml.experiment.recognition import recognize_design
from extractml.experiment.recognized_design import RecognizedDesign

# Optimal designs give a level about as many settings as a quadratic has terms, or fewer; classical ones give it more.
_SETTINGS_PER_TERM = 1.25
# A classical design reuses its values: no factor has more of them than this share of the settings.
_MOST_VALUES_PER_SETTING = 0.7
# A narrower range is on purpose if dealing the settings at random gives it so seldom. Many ranges are tested.
_BY_CHANCE = 0.005
# A design that levels share gives each about as many settings. One with less than this share of the most was added on.
_FAIR_SHARE = 0.6


@dataclass(frozen=True)
class LevelDesign:
    """What was run at one combination of levels."""

    rows: Bools  # those whose hull is its region: its own, or all where it shares a design
    is_box: bool  # these rows stand for every corner of their ranges
    low: Floats  # for each factor; infinite where it goes as far as the study does
    high: Floats


@dataclass(frozen=True)
class LevelDesigns:
    """Tells the levels that have a design or a range of their own from those that share the study's."""

    factors: tuple[Factor, ...]
    x: Floats

    @cached_property
    def numeric(self) -> Ints:
        """The numeric factors that were set."""
        return np.flatnonzero([not factor.categorical and not factor.covariate for factor in self.factors])

    @cached_property
    def categorical(self) -> Ints:
        """The categorical factors that were set."""
        return np.flatnonzero([factor.categorical and not factor.covariate for factor in self.factors])

    @cached_property
    def deciding(self) -> Ints:
        """The factors on whose level the region depends."""
        if self._own_designs or self._only_run_combinations:
            return self.categorical
        return np.unique([column for column, _ in self._narrowed_levels]).astype(int)

    def at(self, point: Floats) -> LevelDesign | None:
        """Finds the design at a point's levels. None if the study left that combination out."""
        combination = tuple(point[self.categorical])
        if self._only_run_combinations and combination not in self._rows_by_combination:
            return None
        if combination in self._own_designs:
            rows = self._rows_by_combination[combination]
            return LevelDesign(rows, self._own_designs[combination], *self._shorter_ends(rows, self.numeric))
        low = self.shared.low
        high = self.shared.high
        for column in self.deciding:
            level_low, level_high = self._narrowed_levels.get((column, point[column]), (low, high))
            low = np.maximum(low, level_low)
            high = np.minimum(high, level_high)
        if (low > high).any():
            return None
        return replace(self.shared, low=low, high=high)

    @cached_property
    def shared(self) -> LevelDesign:
        """The design of the whole study, whatever the levels."""
        unbounded = np.full(len(self.factors), np.inf)
        return LevelDesign(np.ones(len(self.x), bool), self._recognized.region_is_box, -unbounded, unbounded)

    @cached_property
    def _recognized(self) -> RecognizedDesign:
        return recognize_design(self.factors, self.x)

    @property
    def _is_one_array(self) -> bool:
        """Whether one fraction or array holds all factors, so that its gaps are meant to be filled by the model."""
        return self._recognized.array_size is not None

    @cached_property
    def _rows_by_combination(self) -> dict[tuple[float, ...], Bools]:
        if not len(self.categorical):
            return {}
        combinations, of_row = np.unique(self.x[:, self.categorical], axis=0, return_inverse=True)
        return {tuple(levels): of_row.ravel() == index for index, levels in enumerate(combinations)}

    @cached_property
    def _own_designs(self) -> dict[tuple[float, ...], bool]:
        """The combinations that have a whole design to themselves, and whether it is a box."""
        if not len(self.numeric) or not len(self.categorical):
            return {}
        designs = {}
        for combination, rows in self._rows_by_combination.items():
            if self._is_whole_design(rows):
                designs[combination] = self._fills_box(rows)
        return designs

    @cached_property
    def _only_run_combinations(self) -> bool:
        """Whether combinations were left out on purpose, and not to save runs: most of the others were run in full."""
        run = self._rows_by_combination
        possible = math.prod(level_counts(self.x[:, self.categorical]).tolist())
        if len(run) in (0, possible) or self._is_one_array:
            return False
        if len(self.numeric):
            return 2 * len(self._own_designs) > len(run)
        replicated = sum(rows.sum() > 1 for rows in run.values())
        return bool(2 * replicated > possible)

    @cached_property
    def _narrowed_levels(self) -> dict[tuple[int, float], tuple[Floats, Floats]]:
        """The ends of each level that stops short on purpose, by its column and its index."""
        narrowed = {}
        for column in self.categorical:
            for level in np.unique(self.x[:, column]):
                rows = self.x[:, column] == level
                short = self.numeric[np.ptp(self.x[rows], axis=0)[self.numeric] < self._ranges[self.numeric]]
                on_purpose = [factor for factor in short if self._stops_on_purpose(column, level, factor)]
                if on_purpose:
                    narrowed[column, level] = self._shorter_ends(rows, np.array(on_purpose))
        return narrowed

    @cached_property
    def _ranges(self) -> Floats:
        return np.ptp(self.x, axis=0)

    @cached_property
    def _settings(self) -> Floats:
        """One row for each distinct setting of the factors that were set."""
        _, firsts = np.unique(self.x[:, [*self.numeric, *self.categorical]], axis=0, return_index=True)
        return self.x[firsts]

    def _stops_on_purpose(self, column: int, level: float, factor: int) -> bool:
        """Tells whether a level's shorter range of a numeric factor is more than the luck of a shared design."""
        at_level = self._settings[:, column] == level
        values = self._settings[:, factor]
        within = (values >= values[at_level].min()) & (values <= values[at_level].max())
        count = int(at_level.sum())
        chance = math.comb(int(within.sum()), count) / math.comb(len(values), count)
        _, counts = np.unique(self._settings[:, column], return_counts=True)
        shared_with_none = not within[~at_level].any()
        if chance < _BY_CHANCE or shared_with_none or count < _FAIR_SHARE * counts.max():
            return True
        return self._is_whole_design(self.x[:, column] == level)

    def _is_whole_design(self, rows: Bools) -> bool:
        """Tells whether these rows are a grid, or a planned design that could map a surface by itself."""
        settings = np.unique(self.x[rows][:, self.numeric], axis=0)
        count, dimensions = settings.shape
        if count <= dimensions:
            return False
        values = level_counts(settings)
        if dimensions == 1:
            # Any values are a grid, so they must be those of a plan: other rows reuse them, or they are evenly spaced.
            gaps = np.diff(settings[:, 0])
            reused = np.isin(settings, self.x[~rows][:, self.numeric]).all()
            return bool(reused or (count > 2 and np.allclose(gaps, gaps[0])))
        if count >= 2**dimensions and count == math.prod(values.tolist()):
            return True
        if values.max() > _MOST_VALUES_PER_SETTING * count:
            return False
        terms = math.comb(dimensions + 2, 2)
        return count >= _SETTINGS_PER_TERM * terms or (not self._is_one_array and self._fills_box(rows))

    def _fills_box(self, rows: Bools) -> bool:
        return self._is_one_array or recognize_design(self.factors, self.x[rows]).region_is_box

    def _shorter_ends(self, rows: Bools, columns: Ints) -> tuple[Floats, Floats]:
        """Gives these rows' lowest and highest values in the columns where they stop short of the study's."""
        chosen = np.isin(np.arange(self.x.shape[1]), columns)
        low = self.x[rows].min(axis=0)
        high = self.x[rows].max(axis=0)
        return (
            np.where(chosen & (low > self.x.min(axis=0)), low, -np.inf),
            np.where(chosen & (high < self.x.max(axis=0)), high, np.inf),
        )
