"""Simulated laboratories: extraction mechanisms with random constants, in three to five factors from 0 to 1.

The adaptive method was tuned on the mechanisms in `TUNED_ON` alone, with seeds below 1000.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.stats import qmc

Surface = Callable[[np.ndarray], np.ndarray]  # of rows of settings
RUNS_A_DAY = 4


def bell(x, at, width):
    """A peak of 1 at `at`."""
    return np.exp(-(((x - at) / width) ** 2) / 2)


def diffusion(rng):
    """Diffusion from spheres, of a compound that heat destroys. Time, heat, solvent, ratio, particle size."""
    rate, warming, decay, polarity, width, partition = rng.uniform(
        [0.8, 0.6, 0.2, 0.2, 0.4, 0.2], [3, 2, 1.2, 0.85, 0.9, 0.9]
    )

    def surface(time, heat, solvent, ratio, size):
        progress = rate * (0.15 + time) * np.exp(warming * (heat - 0.5)) / (0.6 + 0.8 * size) ** 2
        released = 1 - sum(6 / (np.pi * n) ** 2 * np.exp(-(n**2) * progress) for n in (1, 2, 3))
        kept = np.exp(-decay * (0.15 + time) * np.exp(3 * (heat - 1)))
        clogging = 1 - 0.25 * np.exp(-5 * size)
        return released * kept * clogging * bell(solvent, polarity, width) * (0.3 + ratio) / (0.3 + ratio + partition)

    return surface


def microwave(rng):
    """Power and time heat the solvent, and the more of it the less. Power, time, solvent, ratio, pH."""
    heating, limit, polarity, width, acidity = rng.uniform([1.2, 0.8, 0.25, 0.35, 0.1], [3, 1.8, 0.8, 0.8, 0.9])

    def surface(power, time, solvent, ratio, ph):
        energy = (0.3 + power) * (0.25 + time) * (1.2 - 0.4 * solvent) / (0.7 + 0.6 * ratio)
        released = 1 - 0.75 * np.exp(-heating * energy - 0.6 * time)
        kept = 1 / (1 + (energy / limit) ** 3)
        return released * kept * bell(solvent, polarity, width) * (1 - 0.3 * np.exp(-3 * ratio)) * bell(ph, acidity, 1)

    return surface


def rough_quadratic(rng):
    """A quadratic as papers report them, mostly with a hill, under ripples that it misses."""
    relevance = rng.lognormal(0, 0.5, 5)
    slopes = relevance * rng.normal(size=5)
    second = np.triu(rng.normal(0, 0.45, (5, 5)), 1) + np.diag(rng.normal(rng.normal(-0.5, 0.6), 0.55, 5))
    second *= np.sqrt(np.outer(relevance, relevance))
    waves = rng.normal(size=(20, 5))
    phases = rng.uniform(0, 2 * np.pi, 20)
    ripples = rng.lognormal(-0.9, 0.5) * rng.normal(size=20) / np.sqrt(10)

    def surface(*settings):
        coded = 2 * np.column_stack(settings) - 1
        return 8 + coded @ slopes + ((coded @ second) * coded).sum(axis=1) + np.cos(coded @ waves.T + phases) @ ripples

    return surface


def enzyme(rng):
    """An enzyme opens the cells until heat denatures it. Temperature, pH, time, dose, ratio."""
    melting, best_ph, plateau, activity, half_dose = rng.uniform([0.5, 0.25, 0.4, 1, 0.2], [1, 0.75, 0.9, 3, 0.8])

    def surface(heat, ph, time, dose, ratio):
        active = 1 / (1 + 10 ** (2.5 * (best_ph - ph) - plateau) + 10 ** (2.5 * (ph - best_ph) - plateau))
        denaturing = np.exp(5 * (heat - melting))
        effective_time = (1 - np.exp(-denaturing * (0.2 + time))) / denaturing
        strength = (0.15 + dose) / (0.15 + dose + half_dose * (0.5 + ratio))
        opened = 1 - np.exp(-3 * activity * np.exp(1.2 * (heat - 0.5)) * active * strength * effective_time)
        return (0.25 + 0.75 * opened) * (1 - 0.12 * time**2) * (1 - 0.35 * np.exp(-3 * ratio))

    return surface


def supercritical(rng):
    """Solubility follows the density of CO₂, which also brings waxes. Pressure, heat, co-solvent, flow, size."""
    power, volatility, waxes, swelling, channelling = rng.uniform([2, 0.5, 0.1, 0.3, 0.2], [4, 1.6, 0.6, 0.9, 0.7])

    def surface(pressure, heat, cosolvent, flow, size):
        density = 1 - (0.3 + 0.3 * heat) * np.exp(-2.2 * pressure)
        solubility = density**power * np.exp(volatility * (heat - 0.5)) * (0.6 + cosolvent)
        contact = (0.4 + flow) * (1 - channelling * flow**2 * (1.2 - size)) / (0.7 + 0.6 * size)
        purity = 1 / (1 + waxes * (2 * pressure**2 * (0.5 + heat) + (cosolvent / swelling) ** 2 / 2))
        return (1 - np.exp(-2.5 * solubility * contact)) * purity

    return surface


def two_solvents(rng):
    """Two groups of compounds prefer different solvents, and one is fragile. Solvent, heat, time, ratio, amplitude."""
    first, second, share, decay, cavitation = rng.uniform([0.1, 0.6, 0.3, 0.4, 0.4], [0.4, 0.95, 0.7, 2, 0.9])

    def surface(solvent, heat, time, ratio, amplitude):
        progress = 3 * (0.2 + time) * np.exp(heat - 0.5) * bell(amplitude, cavitation - 0.2 * heat, 0.5)
        fragile = share * bell(solvent, first, 0.28) * np.exp(-decay * (0.2 + time) * heat**2)
        stable = (1 - share) * bell(solvent, second, 0.28)
        return (0.15 + fragile + stable) * progress / (0.5 + progress) * np.tanh(0.8 + 1.5 * ratio)

    return surface


TUNED_ON = (diffusion, microwave, rough_quadratic)
HELD_OUT = (enzyme, supercritical, two_solvents)


@dataclass(frozen=True)
class Laboratory:
    """A true surface, and how exactly it can be measured."""

    surface: Surface
    factors: int
    top: float
    median: float
    noise: float  # the SD of one run
    shift: float  # the SD of a day's shift

    @classmethod
    def of(cls, mechanism, factors: int, seed: int) -> "Laboratory":
        """Draws a mechanism's constants, and the order and direction of its factors. The others stay at the middle."""
        rng = np.random.default_rng([factors, seed, *mechanism.__name__.encode()])
        in_five = mechanism(rng)
        order = rng.permutation(factors)
        turned = rng.random(factors) < 0.5

        def surface(x: np.ndarray) -> np.ndarray:
            settings = np.where(turned, 1 - x, x)[:, order]
            return 100 * in_five(*settings.T, *np.full((5 - factors, len(x)), 0.5))

        best, median = maximum(surface, factors)
        top = float(surface(best[None])[0])
        noise = top * rng.uniform(0.012, 0.035)
        return cls(surface, factors, top, median, noise, noise * rng.uniform(0.3, 1.5))

    def measure(self, x: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Makes a sheet's runs, four a day."""
        days = np.arange(len(x)) // RUNS_A_DAY
        return self.surface(x) + rng.normal(0, self.noise, len(x)) + rng.normal(0, self.shift, len(x))[days]

    def shortfall(self, point: np.ndarray) -> float:
        """How far a point's true value is below the top, in percent of the way down to the surface's median."""
        return 100 * (self.top - self.surface(point[None].clip(0, 1))[0]) / (self.top - self.median)


def maximum(surface: Surface, factors: int) -> tuple[np.ndarray, float]:
    """Where a surface is highest, and its median."""
    points = qmc.Sobol(factors, seed=0).random(2048)
    values = surface(points)
    starts = points[np.argsort(-values)[:3]]
    climbs = [minimize(lambda x: -surface(x[None])[0], start, bounds=[(0, 1)] * factors) for start in starts]
    return min(climbs, key=lambda climb: climb.fun).x, float(np.median(values))
