"""The factors of a study that has yet to be run: their ranges, and what the apparatus can set."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from extractml.arrays import Bools, Floats, Ints
from extractml.config.dataset import FactorSpec
from extractml.config.design import MOST_RUNS, DesignSpec
from extractml.config.models.polynomial import Order, Term
from extractml.config.study import Config
from extractml.errors import InputError, listing, nearest
from extractml.experiment.data import Factor, numeric_columns, scales_of
from extractml.experiment.dataset import Dataset
from extractml.experiment.design_structure import coding
from extractml.experiment.factor_scale import LINEAR, settings_from_scales, settings_on_scales
from extractml.experiment.steps import from_step_counts, round_step, steps_of
from extractml.experiment.terms import term_matrix, terms_of

_MOST_FACTORS = 47  # what the largest Plackett-Burman design holds
_STEPS_PER_RANGE = 2000  # at least, for a factor without a step: rounding then hardly disturbs a design
_WIDEST_FOR_ROUNDING = 20  # times low: on a scale that spans decades, the low end needs the finer grid


@dataclass(frozen=True)
class DesignSpace:
    """The factors and their ranges. A categorical factor's column holds the index of its level, coded or not."""

    factors: tuple[Factor, ...]
    low: Floats
    high: Floats
    steps: Floats  # what the apparatus can set; 0 where the config does not say
    blend: Ints  # the components of a mixture
    total: float  # what they add up to

    @property
    def numeric(self) -> Ints:
        return numeric_columns(self.factors)

    @property
    def categorical(self) -> Ints:
        return np.flatnonzero([factor.categorical for factor in self.factors])

    @property
    def process(self) -> Ints:
        """The numeric factors that are not components of a mixture."""
        return np.setdiff1d(self.numeric, self.blend)

    @property
    def curved(self) -> Bools:
        """Which factors have their levels spaced on a log or reciprocal scale."""
        return np.array([factor.scale != LINEAR for factor in self.factors])

    @property
    def grid(self) -> Floats:
        """Settings are multiples of this: the step, or else a round number near a two-thousandth of the range."""
        width = self.high - self.low
        width = np.where(self.curved, np.minimum(width, _WIDEST_FOR_ROUNDING * self.low), width)
        tidy = round_step(width / _STEPS_PER_RANGE, tolerance=1e-9)
        grid = np.where(self.steps > 0, self.steps, tidy)
        grid[self.categorical] = 1
        if self.blend.size:
            grid[self.blend] = self.steps[self.blend].max() or tidy[self.blend].min()
        return grid

    def coded(self, x: Floats) -> Floats:
        """Maps actual units to coded ones, in which low is -1 and high is +1 on the factor's scale."""
        scales = scales_of(self.factors)
        low, high = settings_on_scales(scales, np.array([self.low, self.high]))
        coded = 2 * (settings_on_scales(scales, x) - low) / (high - low) - 1
        coded[:, self.categorical] = x[:, self.categorical]
        return coded

    def exact(self, coded: Floats) -> Floats:
        """Maps coded units to actual ones, without rounding."""
        scales = scales_of(self.factors)
        low, high = settings_on_scales(scales, np.array([self.low, self.high]))
        x = settings_from_scales(scales, low + (coded + 1) / 2 * (high - low))
        x[:, self.categorical] = coded[:, self.categorical]
        return x

    def snap(self, x: Floats) -> Floats:
        """The nearest settings that can be made. A mixture keeps its total."""
        units = (x / self.grid).round(6)
        whole = units.round()
        if self.blend.size:
            parts = units[:, self.blend]
            # Each component is rounded down, and the missing steps go to those with the largest remainders.
            missing = round(self.total / self.grid[self.blend[0]]) - np.floor(parts).sum(axis=1, keepdims=True)
            remainder_ranks = (-(parts % 1)).argsort(axis=1, kind="stable").argsort(axis=1)
            whole[:, self.blend] = np.floor(parts) + (remainder_ranks < missing)
        snapped = from_step_counts(whole, self.grid)
        # Without a step, low and high keep all the digits that they were typed with.
        for typed in (self.low, self.high):
            kept = (np.abs(x - typed) < 1e-6 * self.grid) & (self.steps == 0)
            kept[:, self.blend] = False
            snapped = np.where(kept, typed, snapped)
        return snapped

    def actual(self, coded: Floats) -> Floats:
        """A classical design in actual units, which needs its levels to stay apart."""
        x = self.snap(self.exact(coded))
        for column in self.process:
            if not np.isfinite(self.coded(x)[:, column]).all():
                factor = self.factors[column]
                raise InputError(
                    f"factors.{factor.name}: on its {factor.scale} scale, the design's outer levels cannot be set. "
                    "Set design.alpha to inscribed or face-centred, or narrow its low and high.",
                    key=f"factors.{factor.name}",
                )
            wanted = len(np.unique(coded[:, column].round(2)))
            if len(np.unique(x[:, column])) < wanted:
                raise InputError(
                    f"factors.{self.factors[column].name}: in steps of {self.steps[column]:g}, this range has no room "
                    f"for the design's {wanted} levels. Widen low and high, or choose a design with fewer levels.",
                    key=f"factors.{self.factors[column].name}",
                )
        return x

    def crossed(self, numeric: Floats) -> Floats:
        """Repeats coded rows of the numeric factors at every combination of the categorical ones."""
        counts = [len(self.factors[column].levels) for column in self.categorical]
        check_size(len(numeric) * math.prod(counts))
        combinations = np.array(list(product(*map(range, counts))))
        coded = np.empty((len(combinations) * len(numeric), len(self.factors)))
        coded[:, self.numeric] = np.tile(numeric, (len(combinations), 1))
        coded[:, self.categorical] = np.repeat(combinations, len(numeric), axis=0)
        return coded

    def terms(self, order: Order) -> Sequence[Term]:
        """Lists the terms of a polynomial in these factors."""
        return terms_of(order, self.factors, self.blend.tolist())

    def model_matrix(self, terms: Sequence[Term], x: Floats) -> Floats:
        """Evaluates the terms at `x`: in coded units, or in pseudo-components for a mixture."""
        coded = self.coded(x)
        if self.blend.size:
            floor = self.low[self.blend]
            coded[:, self.blend] = (x[:, self.blend] - floor) / (self.total - floor.sum())
        inputs = [
            column[:, None] == np.arange(len(factor.levels)) if factor.categorical else column
            for factor, column in zip(self.factors, coded.T, strict=True)
        ]
        return term_matrix(terms, np.column_stack(inputs).astype(float), [len(f.levels) for f in self.factors])


def check_size(runs: int) -> None:
    """Refuses a design that is too large."""
    if runs > MOST_RUNS:
        raise InputError(
            f"design: this takes {runs:,} runs, and the limit is {MOST_RUNS:,}. Use fewer factors or levels, "
            "or a smaller design, such as fractional-factorial or d-optimal.",
            key="design",
        )


def level_values(space: DesignSpace, spec: DesignSpec, usual: int) -> list[Floats]:
    """Gives each factor's levels in actual units: its own values, or so many evenly spaced ones."""
    if isinstance(spec.levels, int):
        usual = spec.levels
    levels = []
    for column, factor in enumerate(space.factors):
        asked = spec.levels_by_factor.get(factor.name, usual)
        if factor.categorical:
            levels.append(np.arange(len(factor.levels), dtype=float))
        elif isinstance(asked, tuple):
            levels.append(np.array(asked))
        else:
            even = space.exact(np.linspace(-np.ones(len(space.factors)), 1, asked))
            if column not in space.blend:  # components are rounded later, together
                even = space.snap(even)
            levels.append(np.unique(even[:, column]))
    return levels


def space_of(config: Config, spec: DesignSpec, existing: Dataset | None) -> DesignSpace:
    """Collects the ranges and levels from the config, or else from the rows that are added to."""
    if len(config.factors) > _MOST_FACTORS:
        raise InputError(f"factors: a design takes at most {_MOST_FACTORS}, not {len(config.factors)}.", key="factors")
    numeric = [name for name, factor in config.factors.items() if factor.type == "numeric"]
    _check_names(spec, numeric)
    components = config.components
    total = config.mixture_total

    default_ranges = dict.fromkeys(components, (0.0, total))
    if existing:
        lows, highs = coding(existing.factors, np.vstack([existing.x, existing.pending]))
        default_ranges = dict(zip(config.factors, zip(lows, highs, strict=True), strict=True))
    for name, values in spec.levels_by_factor.items():
        if isinstance(values, tuple):
            default_ranges[name] = (min(values), max(values))

    factors = []
    ranges = []
    for column, (name, factor) in enumerate(config.factors.items()):
        found = existing.factors[column] if existing else Factor(name)
        levels = tuple(dict.fromkeys((*found.levels, *(factor.levels or ()))))
        ranges.append(_range(name, factor, levels, default_ranges.get(name)))
        scale = found.scale if factor.scale == "auto" else factor.scale
        if name in components:  # they add up as typed
            scale = LINEAR
        if scale != LINEAR and ranges[-1][0] <= 0:
            raise InputError(f"factors.{name}: a {scale} scale takes only levels above 0.", key=f"factors.{name}")
        factors.append(Factor(name, levels, unit=factor.unit or found.unit, scale=scale))
    low, high = np.array(ranges).T
    blend = np.flatnonzero([name in components for name in config.factors])
    space = DesignSpace(tuple(factors), low, high, steps_of(config.factors), blend, total)
    if blend.size:
        _check_total(space, components)
    return space


def _check_names(spec: DesignSpec, numeric: list[str]) -> None:
    """Refuses a name in the design that is no numeric factor."""
    names_by_key = {
        "components": list(spec.components),
        "levels": list(spec.levels_by_factor),
        "constraints": [name for rule in spec.constraints for name in rule.terms],
    }
    for key, names in names_by_key.items():
        for name in names:
            if name not in numeric:
                raise InputError(
                    f"design.{key}: there is no numeric factor '{name}'. {nearest(name, numeric)}", key=f"design.{key}"
                )


def _range(
    name: str, factor: FactorSpec, levels: tuple[str, ...], default: tuple[float, float] | None
) -> tuple[float, float]:
    """Gives a factor's low and high, or the indices of its first and last level."""
    if factor.type == "categorical":
        if len(levels) < 2:
            raise InputError(
                f"factors.{name}: a design needs two or more levels, as in `levels: [water, acetone]`.",
                key=f"factors.{name}",
            )
        return 0.0, len(levels) - 1.0
    if factor.low is not None and factor.high is not None:
        return factor.low, factor.high
    if default is None:
        raise InputError(
            f"factors.{name}: a design needs its range, as in `{name}: {{low: 10, high: 30}}`.", key=f"factors.{name}"
        )
    return default


def _check_total(space: DesignSpace, components: Sequence[str]) -> None:
    """Refuses a mixture whose ranges or steps cannot make its total."""
    if not space.low[space.blend].sum() < space.total < space.high[space.blend].sum():
        raise InputError(
            f"design.total: within their ranges, {listing(components)} leave no choice of blends that add up to "
            f"{space.total:g}. A mixture needs two or more components; change their ranges, or the total.",
            key="design.total",
        )
    step = space.steps[space.blend].max()
    if step and round(space.total / step, 6) % 1:
        raise InputError(
            f"design.total: components in steps of {step:g} cannot add up to {space.total:g}.", key="design.total"
        )
