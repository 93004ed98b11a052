"""The meanings of findings: stored runs and files."""

from extractml.findings.meaning import Meaning, Severity

TITLE = "Stored runs and files"
MEANINGS = (
    Meaning(
        "damaged-run",
        Severity.CHECK,
        means="A fit that was stored in the folder `runs` has been changed, or is incomplete.",
        advice="Run `fit` on its config, which makes it anew.",
    ),
    Meaning(
        "edited-file",
        Severity.CHECK,
        means="You had edited a file of the report, so it was kept under another name.",
        advice="Carry your edits over to the new file.",
    ),
    Meaning(
        "missing-letters",
        Severity.CHECK,
        means="A name in a figure has letters that the fonts on this computer cannot draw.",
        advice="Use the SVG, which keeps the names as text, or write them in other letters.",
    ),
)
