"""The meanings of findings: confirmation."""

from extractml.findings.meaning import Meaning, Severity

TITLE = "Confirmation"
MEANINGS = (
    Meaning(
        "not-confirmed",
        Severity.SERIOUS,
        means="The new measurements lie outside their intervals.",
        advice="Check the material and the method; if both were the same, add the runs and fit again.",
    ),
    Meaning(
        "not-new",
        Severity.SERIOUS,
        means="Most of these rows are in the study's own table.",
        advice="Confirm with fresh extractions.",
    ),
)
