"""The meanings of findings: factors' scales and responses' limits."""

from extractml.findings.meaning import Meaning, Severity

TITLE = "Scales and limits"
MEANINGS = (
    Meaning(
        "factor-scale",
        Severity.CHECK,
        means="A factor's levels rise like 10, 20, 40 or 1/30, 1/20, 1/10, so its logarithm or reciprocal is modelled.",
        advice="Say so in your methods. To match a program that was given the values as typed, set `scale: linear`.",
    ),
    Meaning(
        "response-scale",
        Severity.CHECK,
        means="A response varies a hundredfold or more, so the model, its ANOVA and its equation use the logarithm.",
        advice="Say so in your methods. To fit the values as typed, set `transform: none`.",
    ),
    Meaning(
        "unit-sets-limit",
        Severity.CHECK,
        means="The `unit` that you gave a response decides whether its predictions may pass 100.",
        advice="If that is not what you meant, set the response's `limits`.",
    ),
    Meaning(
        "beyond-limit",
        Severity.CHECK,
        means="A model would pass what the response can be, such as 0 or 100%, so the limit is given in its place.",
        advice="If the response can pass it, set its `limits`. If it is never 0, try `transform: log`.",
    ),
)
