"""The meanings of findings: the table."""

from extractml.findings.meaning import Meaning, Severity

TITLE = "The table"
MEANINGS = (
    Meaning(
        "missing-values",
        Severity.CHECK,
        means="Some runs have no value for a response. They are left out for that response only.",
        advice="Fill them in if you have the values.",
    ),
    Meaning(
        "pending-runs",
        Severity.REMARK,
        means="Some rows have settings but no results, so they are not fitted.",
        advice="Fill them in when they are done.",
    ),
    Meaning(
        "near-duplicate-levels",
        Severity.SERIOUS,
        means="Two labels differ so little that one may be a typo. They count as different levels.",
        advice="Spell them the same if they are the same.",
    ),
    Meaning(
        "replicates-split",
        Severity.SERIOUS,
        means="Runs with equal settings can fall on both sides of a split, which flatters flexible models.",
        advice="Remove `dataset.group`, unless those runs really are different samples.",
    ),
)
