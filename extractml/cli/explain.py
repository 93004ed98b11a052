"""The command `explain`."""

from typing import Any

import extractml
from extractml.cli import options
from extractml.cli.shared import shows_result


@shows_result
def explain(path: options.Study, model: options.Model = None, **study: Any) -> Any:
    """Show which factors matter."""
    return extractml.explain(path, model, **study)
