"""How the errors of several responses go together. A good extraction often raises all of them at once."""

import numpy as np
import pandas as pd

from extractml.arrays import Floats
from extractml.experiment.dataset import Dataset
from extractml.models.model import Model

_FEWEST_SHARED_ROWS = 4  # fewer say nothing of a correlation


def correlated_errors(models: dict[str, Model], dataset: Dataset, count: int, rng: np.random.Generator) -> Floats:
    """Draws standard normal errors, (count, responses), which are correlated as the models' residuals are."""
    variances, axes = np.linalg.eigh(_residual_correlations(models, dataset))
    # Correlations from different rows, where some are missing, need not fit together.
    root = axes * np.sqrt(variances.clip(0))
    root /= np.linalg.norm(root, axis=1, keepdims=True)
    return rng.standard_normal((count, len(root))) @ root.T


def _residual_correlations(models: dict[str, Model], dataset: Dataset) -> Floats:
    """Correlates the responses' residuals, on the scales on which they were fitted; 0 where that cannot be told."""
    residuals = {}
    for response, model in models.items():
        data = dataset.data(response)
        errors = model.transform.forward(data.y) - model.transformed(data.x, data.blocks)
        if model.transform.power < 0:  # it reverses the responses' order
            errors = -errors
        residuals[response] = pd.Series(errors, index=data.rows)
    correlations = pd.DataFrame(residuals).corr(min_periods=_FEWEST_SHARED_ROWS).fillna(0).to_numpy(copy=True)
    np.fill_diagonal(correlations, 1)
    return correlations
