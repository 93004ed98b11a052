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
        "missing-assays",
        Severity.REMARK,
        means="Some runs lack one or more of a response's assays. Their value is the mean of the others.",
        advice="If a mark such as `n.d.` means zero, say so under `read_as`.",
    ),
    Meaning(
        "pending-runs",
        Severity.REMARK,
        means="Some rows have settings but no results, so they are not fitted.",
        advice="Fill them in when they are done.",
    ),
    Meaning(
        "other-tables",
        Severity.REMARK,
        means="The file holds several tables of data, and only the one that is named was read.",
        advice="If it is the wrong one, set `dataset.cells` or `dataset.sheet`.",
    ),
    Meaning(
        "hidden-rows",
        Severity.CHECK,
        means="The workbook hides or filters out some runs. They are fitted all the same.",
        advice="If you hid them to leave them out, list them under `dataset.exclude_rows`.",
    ),
    Meaning(
        "levels-from-table",
        Severity.REMARK,
        means="The runs are in coded levels, and a table of levels in the file gave their actual values.",
        advice="If that table belongs to another study, give each factor's `low` and `high` in the config.",
    ),
    Meaning(
        "coded-levels",
        Severity.CHECK,
        means="The table holds codes such as -1, 0 and +1, and nothing says what they stand for.",
        advice="Add a table of levels, or `low` and `high`. If they are actual values, set `coded: false`.",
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
        means="A model is tested on runs whose replicates it has seen, which makes it look better than it is.",
        advice="Remove `dataset.group`, unless those runs really are different samples.",
    ),
)
