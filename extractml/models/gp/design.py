"""A task's rows as the kernels see them, and the covariances that the tasks of a batch share."""

from dataclasses import dataclass, replace

import numpy as np

from extractml.arrays import Bools, Floats, Ints
from extractml.experiment.data import Data, in_order_of_appearance
from extractml.experiment.design_structure import NEAR_CENTRE, coding, level_counts
from extractml.models.gp.arrangement import Arrangement
from extractml.models.gp.basis import Basis, centre_levels
from extractml.models.gp.covariance import CovarianceSystem
from extractml.models.gp.prior import prior_draws
from extractml.models.gp.settings import Settings
from extractml.models.scaling import Scaling

# Up to this size the hyperparameters are averaged over; beyond it the likeliest are found.
_MOST_AVERAGED_SETTINGS = 64
_MOST_AVERAGED_COLUMNS = 16
# Coded values are rounded, so that a symmetric design is the very same in every arrangement.
_DECIMALS = 11
# A system takes up to 30 MB, so a batch keeps only its latest few.
_MOST_KEPT_SYSTEMS = 6


@dataclass(frozen=True)
class CodedDesign:
    """The distinct settings of some rows, coded and arranged."""

    scaling: Scaling  # of the factors alone
    basis: Basis
    settings: Settings
    setting_of_row: Ints

    @classmethod
    def of(cls, training: Data) -> "CodedDesign":
        """Learns the coding and the arrangement from these rows."""
        scaling = _centred_scaling(training)
        inputs = scaling.inputs(training.x)
        numeric = np.array([not factor.categorical for factor in training.factors])[scaling.owners]
        coded = centre_levels(inputs, scaling.owners, numeric)
        arrangement = Arrangement.of(coded, training.y, scaling.owners, numeric)
        coded = _rounded(arrangement.apply(coded))
        settings, setting_of_row = Settings.of(training, coded)
        factor_of_column = in_order_of_appearance(scaling.owners[arrangement.columns])
        basis = Basis.of(settings.coded, factor_of_column, numeric[arrangement.columns], training.declared_groups)
        blocked = settings.blocks is not None
        screening = _is_screening(basis, settings) and not training.adaptive
        basis = replace(
            basis, arrangement=arrangement, blocked=blocked, screening=screening, adaptive=training.adaptive
        )
        return cls(scaling, basis, settings, setting_of_row)

    @property
    def is_small(self) -> bool:
        """Whether the hyperparameters can be averaged over."""
        return len(self.settings) <= _MOST_AVERAGED_SETTINGS and self.basis.column_count <= _MOST_AVERAGED_COLUMNS

    def with_rows_held_out(self, data: Data, train: Bools) -> tuple[Settings, Bools]:
        """The settings of all of `data` in our coding, and which of them are ours, if ours can be had from those.

        They can if whole settings of one group are held out, and no whole block. Otherwise it gives our own settings.
        No response is looked at.
        """
        own = (self.settings, np.ones(len(self.settings), bool))
        if len(np.unique(data.groups[~train])) != 1 or len(np.unique(data.blocks[train])) < len(np.unique(data.blocks)):
            return own
        coded = _rounded(self.basis.coded(self.scaling.inputs(data.x)))
        settings, setting_of_row = Settings.of(data, coded)
        counts = np.bincount(setting_of_row[train], minlength=len(settings))
        kept = counts > 0
        if len(settings) > _MOST_AVERAGED_SETTINGS + 1 or (counts != settings.counts)[kept].any():
            return own
        return settings, kept


class SharedSystems:
    """The covariances of a batch. Tasks whose settings and basis are the same get the same one."""

    def __init__(self) -> None:
        self._systems: dict[bytes, CovarianceSystem] = {}

    def get(self, basis: Basis, settings: Settings) -> CovarianceSystem:
        """The covariance of these settings under every draw from the prior."""
        parts = [basis.factor_of_column, basis.numeric, basis.many_levels, basis.screening]
        parts += [settings.coded, settings.counts, settings.groups, settings.block_contrasts]
        key = b"|".join(np.asarray(part).tobytes() for part in parts)
        system = self._systems.pop(key, None)
        if system is None:
            system = CovarianceSystem.of(basis, prior_draws(basis), settings)
        self._systems[key] = system
        if len(self._systems) > _MOST_KEPT_SYSTEMS:
            del self._systems[next(iter(self._systems))]
        return system


def _centred_scaling(training: Data) -> Scaling:
    """The scaling that puts the design's centre at 0 and its farthest row at ±1.

    Unlike the range, this stays the same when a central composite design loses an axial point. An adaptive study's rows
    drift towards the optimum, so there the declared ranges decide.
    """
    factors = training.factors
    if not training.adaptive:
        factors = tuple(replace(factor, low=None, high=None) for factor in factors)
    ends = np.array(coding(factors, training.x))
    centre = ends.mean(axis=0)
    reach = np.abs(np.vstack([training.x, ends]) - centre).max(axis=0)
    return replace(Scaling.learn(training, "none"), offset=centre, scale=np.where(reach > 0, reach, 1.0))


def _is_screening(basis: Basis, settings: Settings) -> bool:
    """Whether every factor has two levels, apart from a centre point, and one setting at most has replicates."""
    if np.count_nonzero(settings.counts > 1) > 1 or np.bincount(basis.factor_of_column).max() > 2:
        return False
    numeric = settings.coded[:, basis.numeric]
    off_centre = np.abs(numeric).max(axis=1, initial=0) > NEAR_CENTRE
    return bool((level_counts(numeric[off_centre]) <= 2).all())


def _rounded(coded: Floats) -> Floats:
    return coded.round(_DECIMALS) + 0.0  # adding 0 turns -0 into 0
