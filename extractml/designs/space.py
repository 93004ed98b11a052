"""The factors of a study that has yet to be run: their ranges, and what the apparatus can set."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from extractml.arrays import Floats, Ints
from extractml.config.design import MOST_RUNS, DesignSpec
from extractml.config.models.polynomial import Term
from extractml.config.study import Config
from extractml.errors import InputError, listing, nearest
from extractml.experiment.data import Factor, numeric_columns
from extractml.experiment.dataset import Dataset
from extractml.experiment.design_structure import coding
from extractml.experiment.terms import term_matrix

_MOST_FACTORS = 47


@dataclass(frozen=True)
class DesignSpace:
    """A categorical factor's column holds the index of its level, coded or not."""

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
    def grid(self) -> Floats:
        """Settings are multiples of this: the step, or else a round number near a two-thousandth of the range."""
        tidy = 10.0 ** np.floor(np.log10((self.high - self.low) / 2000) + 1e-9)
        grid = np.where(self.steps > 0, self.steps, tidy)
        grid[self.categorical] = 1
        if self.blend.size:
            grid[self.blend] = self.steps[self.blend].max() or tidy[self.blend].min()
        return grid

    def coded(self, x: Floats) -> Floats:
        coded = 2 * (x - self.low) / (self.high - self.low) - 1
        coded[:, self.categorical] = x[:, self.categorical]
        return coded

    def exact(self, coded: Floats) -> Floats:
        x = self.low + (coded + 1) / 2 * (self.high - self.low)
        x[:, self.categorical] = coded[:, self.categorical]
        return x

    def snap(self, x: Floats) -> Floats:
        """The nearest settings that can be made. A mixture keeps its total."""
        units = (x / self.grid).round(6)
        whole = units.round()
        if self.blend.size:
            parts = units[:, self.blend]
            short = round(self.total / self.grid[self.blend[0]]) - np.floor(parts).sum(axis=1, keepdims=True)
            largest_remainders = (-(parts % 1)).argsort(axis=1, kind="stable").argsort(axis=1) < short
            whole[:, self.blend] = np.floor(parts) + largest_remainders
        snapped = (whole * self.grid).round(12) + 0.0
        for typed in (self.low, self.high):
            kept = (np.abs(x - typed) < 1e-6 * self.grid) & (self.steps == 0)
            kept[:, self.blend] = False
            snapped = np.where(kept, typed, snapped)
        return snapped

    def actual(self, coded: Floats) -> Floats:
        """A classical design in actual units, which needs its levels to stay apart."""
        x = self.snap(self.exact(coded))
        for column in np.setdiff1d(self.numeric, self.blend):
            if len(np.unique(x[:, column])) < (wanted := len(np.unique(coded[:, column].round(2)))):
                raise InputError(
                    f"factors.{self.factors[column].name}: in steps of {self.steps[column]:g}, this range has no room "
                    f"for the design's {wanted} levels. Widen low and high, or choose a design with fewer levels."
                )
        return x

    def crossed(self, numeric: Floats) -> Floats:
        """Coded runs of the numeric factors, repeated at every combination of the categorical ones."""
        counts = [len(self.factors[column].levels) for column in self.categorical]
        check_size(len(numeric) * math.prod(counts))
        combinations = np.array(list(product(*map(range, counts))))
        coded = np.empty((len(combinations) * len(numeric), len(self.factors)))
        coded[:, self.numeric] = np.tile(numeric, (len(combinations), 1))
        coded[:, self.categorical] = np.repeat(combinations, len(numeric), axis=0)
        return coded

    def model_matrix(self, terms: Sequence[Term], x: Floats) -> Floats:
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
    if runs > MOST_RUNS:
        raise InputError(
            f"design: this takes {runs:,} runs, and the limit is {MOST_RUNS:,}. Use fewer factors or levels, "
            "or a smaller design, such as fractional-factorial or d-optimal."
        )


def space_of(config: Config, spec: DesignSpec, existing: Dataset | None) -> DesignSpace:
    """Ranges and levels come from the config, or else from the runs that are added to."""
    if len(config.factors) > _MOST_FACTORS:
        raise InputError(f"factors: a design takes at most {_MOST_FACTORS}, not {len(config.factors)}.")
    numeric = [name for name, factor in config.factors.items() if factor.type == "numeric"]
    named = {
        "components": spec.components,
        "levels": spec.levels if isinstance(spec.levels, dict) else (),
        "constraints": [name for rule in spec.constraints for name in rule.terms],
    }
    for key, name in ((key, name) for key, names in named.items() for name in names if name not in numeric):
        raise InputError(f"design.{key}: there is no numeric factor '{name}'. {nearest(name, numeric)}")
    components = spec.components or (numeric if spec.type.startswith("simplex") else ())
    total = _total(config, spec, components)
    known = coding(existing.factors, np.vstack([existing.x, existing.pending])) if existing else None
    factors, ranges = [], []
    for column, (name, factor) in enumerate(config.factors.items()):
        found = existing.factors[column] if existing else Factor(name)
        levels = tuple(dict.fromkeys((*found.levels, *(factor.levels or ()))))
        values = spec.levels.get(name) if isinstance(spec.levels, dict) else None
        if factor.type == "categorical":
            if len(levels) < 2:
                raise InputError(
                    f"factors.{name}: a design needs two or more levels, as in `levels: [water, acetone]`."
                )
            ranges.append((0.0, len(levels) - 1.0))
        elif factor.low is not None and factor.high is not None:
            ranges.append((factor.low, factor.high))
        elif isinstance(values, tuple):
            ranges.append((min(values), max(values)))
        elif known:
            ranges.append((known[0][column], known[1][column]))
        elif name in components:
            ranges.append((0.0, total))
        else:
            raise InputError(f"factors.{name}: a design needs its range, as in `{name}: {{low: 10, high: 30}}`.")
        factors.append(Factor(name, levels, unit=factor.unit or found.unit))
    low, high = np.array(ranges).T
    blend = np.flatnonzero([name in components for name in config.factors])
    if blend.size and not low[blend].sum() < total < high[blend].sum():
        raise InputError(
            f"design.total: within their ranges, {listing(components)} leave no choice of blends that add up to "
            f"{total:g}. A mixture needs two or more components; change their ranges, or the total."
        )
    steps = np.array([factor.step or 0.0 for factor in config.factors.values()])
    space = DesignSpace(tuple(factors), low, high, steps, blend, total)
    if blend.size and steps[blend].any() and round(total / steps[blend].max(), 6) % 1:
        raise InputError(f"design.total: components in steps of {steps[blend].max():g} cannot add up to {total:g}.")
    return space


def _total(config: Config, spec: DesignSpec, components: Sequence[str]) -> float:
    highest = max((config.factors[name].high or 0 for name in components), default=0)
    return spec.total or (100.0 if highest > 1 else 1.0)
