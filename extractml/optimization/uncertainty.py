"""What to expect at some conditions."""

from extractml.arrays import Columns, Floats
from extractml.models.model import Model


def intervals(model: Model, x: Floats, runs: int = 1) -> Columns:
    """Gives the ends of the 95% intervals that `Model.forecast` has."""
    return {end: values for end, values in model.forecast(x, runs).items() if end != "predicted"}
