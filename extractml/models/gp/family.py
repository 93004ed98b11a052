"""Fits the Gaussian process to a batch of tasks. Those that leave out one setting share their matrix inverses."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from extractml.arrays import Bools, Columns, Ints
from extractml.config.models.gp import GpSpec
from extractml.models.gp.basis import Basis
from extractml.models.gp.covariance import System
from extractml.models.gp.ensemble import Members
from extractml.models.gp.evidence import Evidence, warp_strengths, weigh
from extractml.models.gp.mode import likeliest
from extractml.models.gp.posterior import Posterior
from extractml.models.gp.prior import Draws, prior_draws
from extractml.models.gp.settings import Observations, Settings, centred, merge, number_settings
from extractml.models.gp.surface import Surface
from extractml.models.model import Failure, Model, Task
from extractml.models.problem import Problem
from extractml.models.scaling import Scaling
from extractml.tables.data import Data

# Up to this size the hyperparameters are averaged over; beyond it the likeliest are found.
_AVERAGED_SETTINGS, _AVERAGED_COLUMNS = 64, 20
MOST_SETTINGS = 5000


def fit(spec: GpSpec, data: Data, tasks: Sequence[Task]) -> list[Model | Failure]:
    table = _Table(data)
    return [_fit(table, task) for task in tasks]


class _Table:
    """All the rows' settings. Nothing here depends on a response."""

    def __init__(self, data: Data) -> None:
        self.data = data
        self.numbers = number_settings(data)
        self.counts = np.bincount(self.numbers)

    @cached_property
    def scaling(self) -> Scaling:
        return centred(Scaling.learn(self.data, "none"), self.data)

    @cached_property
    def system(self) -> System:
        basis, settings = _layout(self.data, self.numbers, self.scaling)
        return System.of(basis, prior_draws(basis), settings)

    def serves(self, counts: Ints, scaling: Scaling) -> bool:
        """Whether a task with these runs per setting is the table less one whole setting at most, coded alike."""
        return (
            _averaged(len(counts), scaling)
            and (counts != self.counts).sum() == (counts == 0).sum() <= 1
            and np.array_equal(scaling.offset, self.scaling.offset)
            and np.array_equal(scaling.scale, self.scaling.scale)
            and all(map(np.array_equal, scaling.seen, self.scaling.seen))
        )


def _fit(table: _Table, task: Task) -> Model | Failure:
    numbers = table.numbers[task.train]
    counts = np.bincount(numbers, minlength=len(table.counts))
    if (size := np.count_nonzero(counts)) > MOST_SETTINGS:
        advice = "Use ann or rsm, or fewer rows."
        return Failure("too-large", f"gp takes at most {MOST_SETTINGS:,} distinct settings, not {size:,}. {advice}")
    problem = Problem.of(table.data, task, "minmax")
    training = problem.training
    scaling = centred(problem.scaling, training)
    observed = Observations.of(problem.targets, numbers, training.blocks)
    basis, settings = _layout(training, numbers, scaling)

    kept: Bools = np.ones(size, bool)
    if table.serves(counts, scaling):
        system, kept = table.system, counts > 0
    elif _averaged(size, scaling):
        system = System.of(basis, prior_draws(basis), settings)
    else:
        system = System.of(*likeliest(basis, settings, observed.means), settings)

    warps = warp_strengths(scaling.y_offset, scaling.y_scale)
    evidence = weigh(system, kept, observed, warps)
    surface, members = Surface.of(system, kept, evidence, warps), Members.pick(system.draws, kept, evidence, warps)
    posterior = Posterior(system.basis, settings, observed, surface, members)
    tables = {"tuning": _tuning(posterior, system.draws, evidence, training, scaling)} if task.details else {}
    return replace(problem.model(posterior, tables), scaling=scaling)


def _averaged(settings: int, scaling: Scaling) -> bool:
    return settings <= _AVERAGED_SETTINGS and len(scaling.owners) <= _AVERAGED_COLUMNS


def _layout(data: Data, numbers: Ints, scaling: Scaling) -> tuple[Basis, Settings]:
    owners = scaling.owners
    numeric = np.array([not factor.categorical for factor in data.factors])[owners]
    # Distances grow with the number of factors, and so must the joint kernels' lengths.
    stretch = np.full(len(owners), min(2 / np.sqrt(len(data.factors)), 1.0))
    basis = Basis(owners, numeric, stretch, saturating=True)
    return basis, merge(data, numbers, basis.coded(scaling.inputs(data.x)))


def _tuning(posterior: Posterior, draws: Draws, evidence: Evidence, training: Data, scaling: Scaling) -> Columns:
    weights = evidence.weights.sum(axis=(0, 1))
    relevance = weights @ (draws.relevance / draws.relevance.sum(axis=1, keepdims=True))
    values = {
        "noise_sd": posterior.noise_sd * scaling.y_scale,
        "exact_quadratic_probability": weights @ draws.exact,
        "stray_setting_probability": evidence.weights[:, 1:].sum(),
        "response_warp": posterior.surface.chances @ posterior.surface.warps,
        **{f"relevance[{factor.name}]": share for factor, share in zip(training.factors, relevance, strict=True)},
    }
    return {"parameter": list(values), "value": [float(value) for value in values.values()]}
