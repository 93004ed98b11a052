"""The meanings of findings: the design."""

from extractml.findings.meaning import Meaning, Severity

TITLE = "The design"
MEANINGS = (
    Meaning(
        "doubtful-level",
        Severity.SERIOUS,
        means="A planned run lies below 0 or above 100, which is possible but seldom meant.",
        advice="Narrow that factor's range, or set `alpha: face-centred` to keep all runs within it.",
    ),
    Meaning(
        "batch-shift",
        Severity.CHECK,
        means="One batch of runs reads clearly higher or lower than the others. Every model allows for that.",
        advice="Look for what changed: the plant material, a reagent, the calibration. Confirm on another day.",
    ),
    Meaning(
        "not-appended",
        Severity.SERIOUS,
        means="`suggest` was asked to add its runs to the table, and left the table as it was.",
        advice="Paste the rows under the table, or first finish the runs that are pending.",
    ),
    Meaning(
        "little-to-gain",
        Severity.CHECK,
        means="Within these ranges, more runs are unlikely to improve on the best conditions.",
        advice="Stop, and confirm the optimum.",
    ),
)
