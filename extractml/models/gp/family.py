"""Fits the Gaussian process to a batch of tasks. Those that leave out one setting share their matrix inverses."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from extractml.arrays import Bools, Columns, Ints
from extractml.config.models.gp import GpSpec
from extractml.experiment.data import Data, numeric_columns
from extractml.models.gp.basis import Basis
from extractml.models.gp.covariance import CovarianceSystem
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

# Up to this size the hyperparameters are averaged over; beyond it the likeliest are found.
_AVERAGED_SETTINGS, _AVERAGED_COLUMNS = 64, 16
MOST_SETTINGS = 5000


def fit(spec: GpSpec, data: Data, tasks: Sequence[Task]) -> list[Model | Failure]:
    numbers = number_settings(data)
    # Of this scaling only the factors' part is used, so no response reaches the shared work.
    whole = _Layout.of(data, numbers, Scaling.learn(data, "none"))
    return [_fit(data, numbers, whole, task) for task in tasks]


@dataclass(frozen=True)
class _Layout:
    """Rows as the kernels see them."""

    scaling: Scaling
    basis: Basis
    settings: Settings

    @classmethod
    def of(cls, data: Data, numbers: Ints, scaling: Scaling) -> "_Layout":
        scaling = centred(scaling, data)
        inputs, owners = scaling.inputs(data.x), scaling.owners
        basis = Basis.of(inputs, owners, np.isin(owners, numeric_columns(data.factors)), data.declared_groups)
        return cls(scaling, basis, merge(data, numbers, basis.coded(inputs)))

    @property
    def averaged(self) -> bool:
        return len(self.settings.counts) <= _AVERAGED_SETTINGS and len(self.basis.owners) <= _AVERAGED_COLUMNS

    @cached_property
    def system(self) -> CovarianceSystem:
        return CovarianceSystem.of(self.basis, prior_draws(self.basis), self.settings)

    def serves(self, part: "_Layout", counts: Ints) -> bool:
        """Whether `part`, with these runs at our settings, lacks one whole setting at most and is coded alike."""
        ours, theirs = (
            (each.scaling.offset, each.scaling.scale, each.basis.many_levels, *each.scaling.seen)
            for each in (self, part)
        )
        whole_settings = (counts != self.settings.counts).sum() == (counts == 0).sum() <= 1
        return self.averaged and bool(whole_settings) and all(map(np.array_equal, ours, theirs))


def _fit(data: Data, numbers: Ints, whole: _Layout, task: Task) -> Model | Failure:
    counts = np.bincount(numbers[task.train], minlength=len(whole.settings.counts))
    if (size := int(np.count_nonzero(counts))) > MOST_SETTINGS:
        advice = "Use ann or rsm, or fewer rows."
        return Failure("too-large", f"gp takes at most {MOST_SETTINGS:,} distinct settings, not {size:,}. {advice}")
    problem = Problem.of(data, task, "minmax")
    layout = _Layout.of(problem.training, numbers[task.train], problem.scaling)
    observed = Observations.of(problem.targets, numbers[task.train], problem.training.blocks)

    kept: Bools = np.ones(size, bool)
    if whole.serves(layout, counts):
        system, kept = whole.system, counts > 0
    elif layout.averaged:
        system = layout.system
    else:
        system = CovarianceSystem.of(*likeliest(layout.basis, layout.settings, observed.means), layout.settings)

    warps = warp_strengths(layout.scaling.y_offset, layout.scaling.y_scale)
    evidence = weigh(system, kept, observed, warps)
    surface, members = Surface.of(system, kept, evidence, warps), Members.pick(system.draws, kept, evidence, warps)
    posterior = Posterior(system.basis, layout.settings, observed, surface, members)
    tables = {"tuning": _tuning(posterior, system.draws, evidence, data, layout.scaling)} if task.details else {}
    return replace(problem.model(posterior, tables), scaling=layout.scaling)


def _tuning(posterior: Posterior, draws: Draws, evidence: Evidence, data: Data, scaling: Scaling) -> Columns:
    weights = evidence.weights.sum(axis=(0, 1))
    relevance = weights @ (draws.relevance / draws.relevance.sum(axis=1, keepdims=True))
    values = {
        "noise_sd": posterior.noise_sd * scaling.y_scale,
        "exact_quadratic_probability": weights @ draws.exact,
        "stray_setting_probability": evidence.weights[:, 1:].sum(),
        "response_warp": posterior.surface.chances @ posterior.surface.warps,
        **{f"relevance[{factor.name}]": share for factor, share in zip(data.factors, relevance, strict=True)},
    }
    return {"parameter": list(values), "value": [float(value) for value in values.values()]}
