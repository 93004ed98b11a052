"""The meanings of findings: how well a model predicts."""

from extractml.findings.meaning import Meaning, Severity

TITLE = "How well a model predicts"
MEANINGS = (
    Meaning(
        "not-better-than-mean",
        Severity.SERIOUS,
        means="The model predicts new runs no better than simply guessing the mean.",
        advice=(
            "Do not choose conditions with it. If no model does better, look for a typing error, or try wider ranges."
        ),
    ),
    Meaning(
        "barely-better-than-mean",
        Severity.SERIOUS,
        means="The model does not predict new runs clearly better than simply guessing the mean.",
        advice="Treat its optimum as a hint, and confirm it.",
    ),
    Meaning(
        "overfits",
        Severity.CHECK,
        means="The model fits its own runs far better than it predicts new ones.",
        advice="Report its held-out error, and not only its training R². Prefer a model that `compare` ranks higher.",
    ),
    Meaning(
        "not-validated",
        Severity.CHECK,
        means="The model could not be tested on runs hidden from it, so nobody knows how well it predicts.",
        advice="Give it fewer terms, or add runs.",
    ),
    Meaning(
        "cross-validated-instead",
        Severity.REMARK,
        means="Setting test runs aside leaves too few to fit this model, so it was tested by cross-validation only.",
        advice="Compare the models by the ranks that `compare` gives.",
    ),
    Meaning(
        "unseen-level",
        Severity.CHECK,
        means="A level, such as one solvent, has so few runs that the model was tested on it without having seen it.",
        advice="Run each level at more than one setting.",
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
        means="Two studies hid different runs to test their models, so the models are ranked apart.",
        advice="Give both the same `validation` and `seed`.",
    ),
    Meaning(
        "blend",
        Severity.REMARK,
        means="In a mixture, the other components reveal one that is left out, so its `vsr` says nothing.",
        advice="Judge the components by the ANOVA instead.",
    ),
)
