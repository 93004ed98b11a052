"""The command `optimize`."""

from typing import Any

import extractml
from extractml.cli import options
from extractml.cli.shared import shows_result


@shows_result
def optimize(path: options.Study, model: options.Model = None, **study: Any) -> Any:
    """Find the best conditions, with predictions and intervals."""
    return extractml.optimize(path, model, **study)
