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
        means="The best conditions are at the edge of what you tried, and the model expects better beyond it.",
        advice=(
            "If you can, make a few runs further in the direction given. If not, report the optimum as the best "
            "in your range."
        ),
    ),
    Meaning(
        "at-limit",
        Severity.CHECK,
        means="At the best conditions the model would pass what is possible, such as 100%, so that limit is given.",
        advice="Expect a result near the limit. Milder conditions may do as well: see 'nearly as good within'.",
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
        means="Under all conditions, at least one goal scores 0.",
        advice="Widen that goal's `ramp`, or drop the goal.",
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
        means="By this model, no conditions meet every `at_least` and `at_most`.",
        advice="Relax one of those limits.",
    ),
)
