"""Names a batch whose rows clearly read higher or lower than the others."""

import numpy as np

from extractml.config.models.families import family_of
from extractml.config.models.gp import GpSpec
from extractml.experiment.dataset import Dataset
from extractml.findings import Finding
from extractml.fitting.fit_all import ResponseProblem
from extractml.models.fitting import fit_models
from extractml.models.model import Model, Task
from extractml.text import plain

# In standard errors that the rows' own noise would give. The estimate is already drawn towards 0 where it is unsure.
_CLEAR_SHIFT = 3.0
_MOST_ROWS_FOR_A_STAND_IN = 150  # to more, a Gaussian process is not fitted in a moment


def batch_shift_findings(dataset: Dataset, problem: ResponseProblem, models: dict[str, Model]) -> list[Finding]:
    """Finds the batch that stands out most, if one clearly does. `models` are the response's, by label."""
    data = problem.data
    batches, counts = np.unique(data.blocks, return_counts=True)
    if not dataset.batched or len(batches) < 2:
        return []
    model = _judge(problem, models)
    if model is None:
        return []
    typical = data.x[np.argsort(data.y)[len(data.y) // 2]]
    levels = model.without_limits().predict(np.tile(typical, (len(batches), 1)), batches)
    other_counts = counts.sum() - counts
    other_levels = (levels @ counts - levels * counts) / other_counts
    shifts = levels - other_levels
    clearness = np.abs(shifts) / np.sqrt(1 / counts + 1 / other_counts)
    if len(batches) == 2:
        clearness[0] = 0  # the later one is said to differ
    worst = clearness.argmax()
    row_sd, _ = model.sds_at(typical)
    if clearness[worst] <= _CLEAR_SHIFT * row_sd:
        return []

    size = plain(abs(shifts[worst]), 2)
    if data.y.min() > 0:
        size += f" ({abs(shifts[worst] / other_levels[worst]):.0%})"
    direction = "higher" if shifts[worst] > 0 else "lower"
    message = (
        f"Batch '{dataset.block_names[batches[worst]]}' reads about {size} {direction} than the other runs would at "
        "the same settings. Every model allows for that, and predicts for the average batch. Look for what changed."
    )
    return [Finding("batch-shift", message, data.response)]


def _judge(problem: ResponseProblem, models: dict[str, Model]) -> Model | None:
    """A Gaussian process, since a polynomial may take its own lack of fit for a shift."""
    for label, model in models.items():
        if family_of(problem.specs[label]).has_posterior:
            return model
    data = problem.data
    if len(data.y) > _MOST_ROWS_FOR_A_STAND_IN:
        return None
    (fitted,) = fit_models(GpSpec(family="gp"), data, [Task(np.ones(len(data.y), bool), 0)], problem.transform)
    if isinstance(fitted, Model):
        return fitted
    return None
