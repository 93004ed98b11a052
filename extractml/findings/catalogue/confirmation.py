"""The meanings of findings: confirmation."""

from extractml.findings.meaning import Meaning, Severity

TITLE = "Confirmation"
MEANINGS = (
    Meaning(
        "not-confirmed",
        Severity.SERIOUS,
        means="Your new measurements differ from the prediction by more than chance explains.",
        advice=(
            "Check that the material and the method were the same. If so, add these runs to the table and "
            "optimize again."
        ),
    ),
    Meaning(
        "not-new",
        Severity.SERIOUS,
        means="Most of these rows are in the study's own table, so they cannot test the model.",
        advice="Confirm with fresh extractions.",
    ),
    Meaning(
        "confirmation-left-out",
        Severity.SERIOUS,
        means="The study has changed so much that an earlier confirmation cannot be set against it.",
        advice="Run `confirm` on that table again, or remove it with `confirmations --remove`.",
    ),
    Meaning(
        "damaged-confirmation",
        Severity.SERIOUS,
        means="A stored confirmation cannot be read, and no other run has a copy.",
        advice="Run `confirm` on its table again, then delete the damaged file.",
    ),
    Meaning(
        "confirmation-replaced",
        Severity.SERIOUS,
        means="The table looks like a mended version of an earlier one, and takes its place.",
        advice="If they are two experiments, put the rows of both in the table.",
    ),
    Meaning(
        "confirmation-kept",
        Severity.CHECK,
        means="A file of this name held other measurements before. Both sets count.",
        advice="If the earlier ones were wrong, remove them with `confirmations --remove`.",
    ),
    Meaning(
        "confirmation-joined",
        Severity.REMARK,
        means="Confirmation runs are now in the study's table, so they no longer test the model.",
        advice="Confirm the new optimum with fresh extractions.",
    ),
)
