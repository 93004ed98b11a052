"""The command `anova`."""

from typing import Any

import extractml
from extractml.cli import options
from extractml.cli.shared import shows_result


@shows_result
def anova(path: options.Study, model: options.Model = None, **study: Any) -> Any:
    """Show a response surface's fit summary, ANOVA, statistics, equations and diagnostics."""
    return extractml.anova(path, model, **study)
