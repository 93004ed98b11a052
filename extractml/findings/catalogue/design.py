"""The meanings of findings: the design."""

from extractml.findings.meaning import Meaning, Severity

TITLE = "The design"
MEANINGS = (
    Meaning(
        "doubtful-level",
        Severity.SERIOUS,
        means="A planned run lies below 0 or above 100, which is possible but seldom meant.",
        advice="Narrow the range, or choose `alpha: face-centred`.",
    ),
    Meaning(
        "little-to-gain",
        Severity.CHECK,
        means="More runs are unlikely to improve on the best conditions.",
        advice="Stop, and confirm the optimum.",
    ),
)
