"""The meanings of findings: how models were fitted, and why some could not be."""

from extractml.findings.meaning import Meaning, Severity

TITLE = "Fitting the models"
MEANINGS = (
    Meaning(
        "aliased-terms",
        Severity.SERIOUS,
        means="The runs cannot tell some of the model's terms apart.",
        advice="Use a lower `order`, or add runs.",
    ),
    Meaning(
        "too-large",
        Severity.SERIOUS,
        means="The table is past this model's limit.",
        advice="Use the model that the message names.",
    ),
    Meaning(
        "too-few-runs",
        Severity.SERIOUS,
        means="There are too few runs to train this network as it is set up.",
        advice="Use a simpler network, or add runs.",
    ),
    Meaning(
        "too-many-weights",
        Severity.SERIOUS,
        means="The network is past the limit on its size.",
        advice="Use fewer neurons.",
    ),
    Meaning(
        "singular",
        Severity.SERIOUS,
        means="The model's equations cannot be solved at this scale.",
        advice="Use `normalization: minmax`.",
    ),
    Meaning(
        "diverged",
        Severity.SERIOUS,
        means="The fit gave no finite predictions.",
        advice="Try another `normalization`.",
    ),
    Meaning(
        "training-diverged",
        Severity.CHECK,
        means="A network's error overflowed, so its best earlier weights were kept.",
        advice="Lower the learning rate, or train with `br`.",
    ),
    Meaning(
        "more-weights-than-runs",
        Severity.CHECK,
        means="A network has more weights than there are runs, so it can memorize them.",
        advice="Judge it only by its held-out error.",
    ),
    Meaning(
        "discounted-run",
        Severity.CHECK,
        means="One run lies so far from what the others suggest that `gp` gives it little weight.",
        advice="Check it for a typing error. If it is right, repeat it: a repeated run is believed.",
    ),
    Meaning(
        "log-scale",
        Severity.REMARK,
        means="The response spans a wide range, and `gp` fits its logarithm. Answers are in the response's own units.",
        advice="Say so in your methods. Give the response `transform: log` to fit the other models the same way.",
    ),
)
