"""The meanings of findings: stored runs and files."""

from extractml.findings.meaning import Meaning, Severity

TITLE = "Stored runs and files"
MEANINGS = (
    Meaning(
        "confirmation-left-out",
        Severity.SERIOUS,
        means="The table has changed since `confirm` was run.",
        advice="Run `confirm` again.",
    ),
    Meaning(
        "damaged-run",
        Severity.CHECK,
        means="A stored run was changed or is incomplete.",
        advice="Fit its config again.",
    ),
    Meaning(
        "edited-file",
        Severity.CHECK,
        means="You had edited a file of the report, so it was kept under another name.",
        advice="Carry your edits over to the new file.",
    ),
)
