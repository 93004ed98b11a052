"""Fits the Gaussian process to a batch of tasks. Those that leave out one setting share their matrix inverses."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from extractml.arrays import Bools, Floats
from extractml.config.models.gp import GpSpec
from extractml.experiment.data import Data
from extractml.models.gp.bend import bend_slope
from extractml.models.gp.covariance import CovarianceSystem
from extractml.models.gp.design import CodedDesign, SharedSystems
from extractml.models.gp.details import outlier_finding, scale_findings, tuning_table
from extractml.models.gp.ensemble import Members
from extractml.models.gp.evidence import WARP_WIDTH
from extractml.models.gp.mode import posterior_mode
from extractml.models.gp.outliers import discounted_row, is_unexpected, mistyped_replicate
from extractml.models.gp.posterior import Posterior
from extractml.models.gp.response_scale import ScaledResponse, on_likeliest_scale
from extractml.models.gp.settings import Observations, number_settings
from extractml.models.gp.surface import MeanSurface
from extractml.models.model import Failure, Model, Task

# Time grows with the cube of the settings, and memory with the square.
MOST_SETTINGS = 5000
# The likeliest hyperparameters of a wide table can explain all noise away. So intervals take at least this multiple of
# the median squared leave-one-out error for noise, which is about three quarters of the mean one.
_LEAST_NOISE_PER_HELD_OUT_ERROR = 1.65


def fit(spec: GpSpec, data: Data, tasks: Sequence[Task]) -> list[Model | Failure]:
    """Fits a model to each task's training rows, or says why it cannot."""
    # The whole table is judged, so that no fold is fitted for a model that is then refused.
    _, first_rows = number_settings(data, data.x)
    if len(first_rows) > MOST_SETTINGS:
        message = f"gp takes at most {MOST_SETTINGS:,} distinct settings, not {len(first_rows):,}."
        return [Failure("too-large", f"{message} Use ann or rsm, or fewer rows.")] * len(tasks)
    systems = SharedSystems()
    return [_fit_task(data, task, systems) for task in tasks]


def _fit_task(data: Data, task: Task, systems: SharedSystems) -> Model:
    """Fits a task's training rows, without a replicate that is plainly mistyped."""
    position = mistyped_replicate(data.take(task.train))
    if position is None:
        return _fit_rows(data, task.train, systems, task.details)
    row, others = _set_apart(data, task.train, position)
    model = _fit_rows(data, others, systems, task.details)
    if task.details:
        return replace(model, findings=(*model.findings, outlier_finding(row, model)))
    return model


def _set_apart(data: Data, train: Bools, position: int) -> tuple[Data, Bools]:
    """The row at this position among the training rows, and a mask of the other training rows."""
    chosen = np.flatnonzero(train)[[position]]
    others = train.copy()
    others[chosen] = False
    return data.take(chosen), others


def _fit_rows(data: Data, train: Bools, systems: SharedSystems, details: bool) -> Model:
    """Fits the rows that `train` marks. Of the others, only the settings are looked at."""
    training = data.take(train)
    design = CodedDesign.of(training)
    basis = design.basis
    if design.is_small:
        settings, kept = design.with_rows_held_out(data, train)
        system = systems.get(basis, settings)
        response = on_likeliest_scale(training.y, design.setting_of_row, system, kept)
    else:
        kept = np.ones(len(design.settings), bool)
        system, response = _at_posterior_mode(design, training.y)
        basis = system.basis

    evidence = response.evidence
    surface = MeanSurface.of(system, kept, evidence, response.warps)
    members = Members.pick(system.draws, kept, evidence, response.warps)
    posterior = Posterior(basis, design.settings, response.observed, surface, members, response.logarithm)
    block_effects = np.zeros(data.blocks.max() + 1)
    if basis.blocked:
        block_effects[np.unique(training.blocks)] = _block_effects(system, response)
    scaling = design.scaling
    if not response.logarithm:
        scaling = replace(scaling, y_offset=response.middle, y_scale=response.half_range)
    model = Model(scaling, posterior, block_effects, relative_blocks=bool(response.logarithm))
    if not details:
        return model

    findings = scale_findings(response, training)
    position = discounted_row(evidence, kept, design.setting_of_row)
    if position is not None:
        row, others = _set_apart(data, train, position)
        without_it = _fit_rows(data, others, systems, details=False)
        if is_unexpected(row, without_it):
            findings.append(outlier_finding(row, without_it))
    tuning = tuning_table(posterior, system.draws, response, data.factors, scaling.owners)
    return replace(model, tables={"tuning": tuning}, findings=tuple(findings))


def _at_posterior_mode(design: CodedDesign, y: Floats) -> tuple[CovarianceSystem, ScaledResponse]:
    """The covariance under the likeliest hyperparameters, which are sought again if they call for the logarithm."""
    everything = np.ones(len(design.settings), bool)

    def system_for(values: Floats) -> CovarianceSystem:
        means = np.bincount(design.setting_of_row, values) / design.settings.counts
        basis, draw = posterior_mode(design.basis, design.settings, means - means.mean())
        return CovarianceSystem.of(basis, draw, design.settings)

    system = system_for(y)
    response = on_likeliest_scale(y, design.setting_of_row, system, everything)
    if response.logarithm:
        system = system_for(np.log(y))
        response = ScaledResponse.of(y, design.setting_of_row, system, everything, logarithmic=True)
    return system, replace(response, observed=_with_least_noise(response.observed, system))


def _with_least_noise(observed: Observations, system: CovarianceSystem) -> Observations:
    """Raises the pure error, below which no interval's noise goes, to what the leave-one-out errors call for."""
    precision = system.inverse.precision[0]
    if len(precision) < 2:
        return observed
    errors = precision @ observed.means / precision.diagonal()
    least = _LEAST_NOISE_PER_HELD_OUT_ERROR * float(np.median(errors**2))
    return replace(observed, pure_error=max(observed.pure_error, least))


def _block_effects(system: CovarianceSystem, response: ScaledResponse) -> Floats:
    """Each block's expected shift from the average block: in the response's units, or as a share on the log scale."""
    dual = response.evidence.cleaned @ system.inverse.precision  # Pz times the weights: (draws, warps, settings)
    warped_shifts = np.tensordot(system.draws.block_variance, dual, axes=1) @ system.settings.block_contrasts.T
    # A shift of the warped response moves the rows by this much on average.
    stretch = (1 / bend_slope(response.observed.means, response.warps[:, None], WARP_WIDTH)).mean(axis=1)
    shifts = response.half_range * stretch @ warped_shifts
    if response.logarithm:
        return np.expm1(shifts)
    return shifts
