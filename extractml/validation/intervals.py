"""Cross-validates a model only for the sake of its prediction intervals."""

from dataclasses import replace

import numpy as np

from extractml.arrays import seed_of
from extractml.config.models.base import FamilySpec
from extractml.experiment.data import Data
from extractml.experiment.design_structure import centre_rows
from extractml.models.fitting import fit_models
from extractml.models.held_out import HeldOutErrors
from extractml.models.model import Model, Task
from extractml.stats.folds import deal_folds

# Fewer groups leave too little to train on.
_FEWEST_GROUPS = 3
# Up to this many groups each is left out alone; more are dealt into folds, to bound the number of fits.
_LEAVE_ONE_OUT_UP_TO = 30
_FOLDS = 10


def with_held_out_errors(model: Model, spec: FamilySpec, data: Data, seed: int) -> Model:
    """Gives a model the errors of a cross-validation, if its own validation gave too few.

    Args:
        model: The fit to all rows.
        spec: What to refit in each fold.
        data: The model's rows, with the response in its own units.
        seed: Decides the folds and seeds their fits.

    Returns:
        The model, unchanged if it has held-out errors already or if no fold can be fitted.
    """
    group_count = len(np.unique(data.groups))
    if model.held_out or group_count < _FEWEST_GROUPS:
        return model
    fold_count = group_count if group_count <= _LEAVE_ONE_OUT_UP_TO else _FOLDS
    folds = deal_folds(data.groups, ~centre_rows(data), fold_count, np.random.default_rng(seed))
    tasks = [Task(~test, seed_of(seed, "interval", number)) for number, test in enumerate(folds)]

    positions = []
    predictions = []
    for test, refit in zip(folds, fit_models(spec, data, tasks, model.transform), strict=True):
        if isinstance(refit, Model):
            positions.append(np.flatnonzero(test))
            predictions.append(refit.transformed(data.x[test], data.blocks[test]))
    if not positions:
        return model

    transformed = model.transform.of(data)
    rows = np.concatenate(positions)
    errors = np.concatenate(predictions) - transformed.y[rows]
    return replace(model, held_out=HeldOutErrors.of(transformed, rows, errors))
