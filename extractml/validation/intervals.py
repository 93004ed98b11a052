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


def with_held_out_errors(model: Model, spec: FamilySpec, data: Data, seed: int) -> Model:
    """The model, with the errors of a cross-validation if its own validation gave too few."""
    if model.held_out or len(np.unique(data.groups)) < 3:
        return model
    count = len(np.unique(data.groups))
    folds = deal_folds(data.groups, ~centre_rows(data), count if count <= 30 else 10, np.random.default_rng(seed))
    tasks = [Task(~out, seed_of(seed, "interval", fold)) for fold, out in enumerate(folds)]
    fitted = zip(folds, fit_models(spec, data, tasks, model.transform), strict=True)
    usable = [(out, fold) for out, fold in fitted if isinstance(fold, Model)]
    if not usable:
        return model
    data = model.transform.of(data)
    rows = np.concatenate([np.flatnonzero(out) for out, _ in usable])
    predicted = np.concatenate([fold.transformed(data.x[out], data.blocks[out]) for out, fold in usable])
    return replace(model, held_out=HeldOutErrors.of(data, rows, predicted - data.y[rows]))
