"""The meanings of findings: how models were fitted, and why some could not be."""

from extractml.findings.meaning import Meaning, Severity

TITLE = "Fitting the models"
MEANINGS = (
    Meaning(
        "aliased-terms",
        Severity.SERIOUS,
        means="The runs cannot tell some effects apart, as when two factors always changed together.",
        advice="Give the model a simpler `order`, such as `linear`, or add runs.",
    ),
    Meaning(
        "too-large",
        Severity.SERIOUS,
        means="The table is too large for this model.",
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
        means="The network is too large to train.",
        advice="Give it fewer neurons under `hidden`.",
    ),
    Meaning(
        "singular",
        Severity.SERIOUS,
        means="The model cannot be calculated, probably because the factors' numbers differ greatly in size.",
        advice="Set `normalization: minmax` in the config.",
    ),
    Meaning(
        "diverged",
        Severity.SERIOUS,
        means="The calculation broke down, and the model gives no usable predictions.",
        advice="Try another `normalization`, such as `minmax`, or use another model.",
    ),
    Meaning(
        "training-diverged",
        Severity.CHECK,
        means="A network's error grew out of control in training, so its best earlier state was kept.",
        advice="Lower its `learning_rate`, or set `training: br`.",
    ),
    Meaning(
        "more-weights-than-runs",
        Severity.CHECK,
        means="A network has more adjustable numbers than you have runs, so it can learn them by heart.",
        advice="Ignore its training R². Judge it by the held-out error that `compare` gives.",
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
