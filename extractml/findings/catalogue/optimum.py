"""The meanings of findings: the best conditions."""

from extractml.findings.meaning import Meaning, Severity

TITLE = "The best conditions"
MEANINGS = (
    Meaning(
        "outside",
        Severity.SERIOUS,
        means="These conditions lie outside the region that the runs explored.",
        advice="Treat the prediction as a guess until you have run it.",
    ),
    Meaning(
        "on-edge",
        Severity.CHECK,
        means="The best point is on the edge of the region, and the model expects better beyond it.",
        advice="Widen the range in the direction given, if you can.",
    ),
    Meaning(
        "at-limit",
        Severity.CHECK,
        means="At the best point the model passes what the response can be, so the prediction is held at that limit.",
        advice="Expect a result near the limit. Milder conditions may do as well: see the windows.",
    ),
    Meaning(
        "tied-optima",
        Severity.REMARK,
        means="Several conditions meet the goals equally well.",
        advice="Choose the most convenient.",
    ),
    Meaning(
        "zero-desirability",
        Severity.SERIOUS,
        means="No conditions lift every goal onto its ramp.",
        advice="Widen a ramp, or drop a goal.",
    ),
    Meaning(
        "flat-model",
        Severity.SERIOUS,
        means="A response's model predicts the same everywhere, so it has no say in the optimum.",
        advice="Give the response `goal: none`, or add runs.",
    ),
    Meaning(
        "no-solution",
        Severity.SERIOUS,
        means="By this model, no conditions meet the hard limits.",
        advice="Relax a limit.",
    ),
)
