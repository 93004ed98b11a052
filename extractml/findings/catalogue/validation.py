"""The meanings of findings: how well a model predicts."""

from extractml.findings.meaning import Meaning, Severity

TITLE = "How well a model predicts"
MEANINGS = (
    Meaning(
        "not-better-than-mean",
        Severity.SERIOUS,
        means="On unseen runs the model does no better than the mean of the others.",
        advice="Do not choose conditions with it.",
    ),
    Meaning(
        "barely-better-than-mean",
        Severity.SERIOUS,
        means="On unseen runs the model is not clearly better than the mean.",
        advice="Treat its optimum as a hint, and confirm it.",
    ),
    Meaning(
        "overfits",
        Severity.CHECK,
        means="The model fits its own runs far better than it predicts new ones.",
        advice="Report the held-out figures.",
    ),
    Meaning(
        "not-validated",
        Severity.CHECK,
        means="The model has no held-out figures.",
        advice="Give it fewer terms, or add runs.",
    ),
    Meaning(
        "cross-validated-instead",
        Severity.REMARK,
        means="The holdout leaves too few runs for this model, so it has cross-validated figures only.",
        advice="Compare the models by their cross-validated errors.",
    ),
    Meaning(
        "unseen-level",
        Severity.CHECK,
        means="Some held-out runs had a level that training lacked.",
        advice="Run each level more than once.",
    ),
    Meaning(
        "different-data",
        Severity.CHECK,
        means="Two studies have different data, so their models are ranked apart.",
        advice="Compare models within one config.",
    ),
    Meaning(
        "different-folds",
        Severity.CHECK,
        means="Two studies were split differently, so their models are ranked apart.",
        advice="Give both the same `validation` and `seed`.",
    ),
    Meaning(
        "blend",
        Severity.REMARK,
        means="A mixture's other components give away the one that is left out.",
        advice="Read the ANOVA instead of the sensitivity ratios.",
    ),
)
