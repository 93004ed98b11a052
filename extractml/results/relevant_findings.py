"""Which of a run's findings bear on an answer."""

from collections.abc import Collection

from extractml.findings import Finding
from extractml.storage.run import Run


def relevant_findings(run: Run, pairs: Collection[tuple[str, str]]) -> tuple[Finding, ...]:
    """The findings on the data, and those on these pairs of response and model label."""
    return run.findings_on(pairs)
