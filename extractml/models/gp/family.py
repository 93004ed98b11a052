"""Fits the Gaussian process to a batch of tasks. Those that leave out one setting share their matrix inverses."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from extractml.arrays import Bools, Columns, Floats, Ints
from extractml.config.models.gp import GpSpec
from extractml.experiment.data import Data, numeric_columns
from extractml.models.gp.basis import Basis
from extractml.models.gp.covariance import CovarianceSystem
from extractml.models.gp.ensemble import Members
from extractml.models.gp.evidence import Evidence, warp_strengths, weigh
from extractml.models.gp.mode import posterior_mode
from extractml.models.gp.posterior import Posterior
from extractml.models.gp.prior import Draws, prior_draws
from extractml.models.gp.settings import Observations, Settings, centred, number_settings
from extractml.models.gp.surface import MeanSurface
from extractml.models.model import Failure, Model, Task
from extractml.models.problem import Problem
from extractml.models.scaling import Scaling

# Up to this size the hyperparameters are averaged over; beyond it the likeliest are found.
_MOST_AVERAGED_SETTINGS = 64
_MOST_AVERAGED_COLUMNS = 16
# Time grows with the cube of the settings, and memory with the square.
MOST_SETTINGS = 5000


def fit(spec: GpSpec, data: Data, tasks: Sequence[Task]) -> list[Model | Failure]:
    """Fits a model to each task's training rows, or says why it cannot."""
    setting_of_row = number_settings(data)
    # Of this scaling only the factors' part is used, so no response reaches the shared work.
    whole = _CodedDesign.of(data, setting_of_row, Scaling.learn(data, "none"))
    return [_fit_task(data, setting_of_row, whole, task) for task in tasks]


@dataclass(frozen=True)
class _CodedDesign:
    """A set of rows as the kernels see them."""

    scaling: Scaling
    basis: Basis
    settings: Settings

    @classmethod
    def of(cls, data: Data, setting_of_row: Ints, scaling: Scaling) -> "_CodedDesign":
        scaling = centred(scaling, data)
        inputs = scaling.inputs(data.x)
        numeric = np.isin(scaling.owners, numeric_columns(data.factors))
        basis = Basis.of(inputs, scaling.owners, numeric, data.declared_groups)
        return cls(scaling, basis, Settings.of(data, setting_of_row, basis.coded(inputs)))

    @property
    def is_small(self) -> bool:
        """Whether the hyperparameters can be averaged over."""
        return len(self.settings) <= _MOST_AVERAGED_SETTINGS and self.basis.column_count <= _MOST_AVERAGED_COLUMNS

    @cached_property
    def system(self) -> CovarianceSystem:
        """The covariance under every draw from the prior."""
        return CovarianceSystem.of(self.basis, prior_draws(self.basis), self.settings)

    def can_share_system(self, part: "_CodedDesign", counts: Ints) -> bool:
        """Whether our system serves `part`, which has `counts` rows at each of our settings.

        It does if `part` lacks one whole setting at most, and is coded alike.
        """
        changed = np.count_nonzero(counts != self.settings.counts)
        left_out = np.count_nonzero(counts == 0)
        if not self.is_small or changed != left_out or left_out > 1:
            return False
        return all(map(np.array_equal, self._coding, part._coding))

    @property
    def _coding(self) -> tuple[Floats | Bools | Ints, ...]:
        """Everything that the coding and the basis learned from the rows."""
        return (self.scaling.offset, self.scaling.scale, self.basis.many_levels, *self.scaling.seen)


def _fit_task(data: Data, setting_of_row: Ints, whole: _CodedDesign, task: Task) -> Model | Failure:
    """Fits one task, with the whole table's system where that gives the same answer."""
    training_settings = setting_of_row[task.train]
    counts = np.bincount(training_settings, minlength=len(whole.settings))
    size = int(np.count_nonzero(counts))
    if size > MOST_SETTINGS:
        advice = "Use ann or rsm, or fewer rows."
        return Failure("too-large", f"gp takes at most {MOST_SETTINGS:,} distinct settings, not {size:,}. {advice}")

    problem = Problem.of(data, task, "minmax")
    design = _CodedDesign.of(problem.training, training_settings, problem.scaling)
    observed = Observations.of(problem.targets, training_settings, problem.training.blocks)

    kept: Bools = np.ones(size, bool)
    if whole.can_share_system(design, counts):
        system = whole.system
        kept = counts > 0
    elif design.is_small:
        system = design.system
    else:
        basis, draw = posterior_mode(design.basis, design.settings, observed.means)
        system = CovarianceSystem.of(basis, draw, design.settings)

    warps = warp_strengths(design.scaling.y_offset, design.scaling.y_scale)
    evidence = weigh(system, kept, observed, warps)
    surface = MeanSurface.of(system, kept, evidence, warps)
    members = Members.pick(system.draws, kept, evidence, warps)
    posterior = Posterior(system.basis, design.settings, observed, surface, members)

    tables = {}
    if task.details:
        tables["tuning"] = _tuning_table(posterior, system.draws, evidence, data, design.scaling)
    return replace(problem.model(posterior, tables), scaling=design.scaling)


def _tuning_table(posterior: Posterior, draws: Draws, evidence: Evidence, data: Data, scaling: Scaling) -> Columns:
    """The posterior means that `tuning.csv` reports."""
    draw_weights = evidence.weights.sum(axis=(0, 1))
    values = {
        "noise_sd": posterior.noise_sd * scaling.y_scale,
        "exact_quadratic_probability": draw_weights @ draws.exact_quadratic,
        "stray_setting_probability": evidence.weights[:, 1:].sum(),
        "response_warp": posterior.surface.probabilities @ posterior.surface.warps,
    }
    relevance_shares = draws.relevance / draws.relevance.sum(axis=1, keepdims=True)
    for factor, share in zip(data.factors, draw_weights @ relevance_shares, strict=True):
        values[f"relevance[{factor.name}]"] = share
    return {"parameter": list(values), "value": [float(value) for value in values.values()]}
