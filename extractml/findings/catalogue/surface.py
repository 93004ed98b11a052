"""The meanings of findings: the response surface."""

from extractml.findings.meaning import Meaning, Severity

TITLE = "The response surface"
MEANINGS = (
    Meaning(
        "off-design",
        Severity.SERIOUS,
        means="A run's settings do not fit the design that the others follow.",
        advice="Check that row against your notebook.",
    ),
    Meaning(
        "outlier",
        Severity.SERIOUS,
        means="A run, or a standard of a calibration, lies far from what the others predict.",
        advice="Check it for a typo, and repeat it if you can.",
    ),
    Meaning(
        "negative-predicted-r2",
        Severity.CHECK,
        means="The polynomial predicts left-out runs worse than their mean does.",
        advice="Reduce the model, or use another.",
    ),
    Meaning(
        "model-not-significant",
        Severity.CHECK,
        means="Noise alone could give a polynomial that fits as well.",
        advice="Widen the factors' ranges, or repeat runs, before you draw conclusions from it.",
    ),
    Meaning(
        "not-quadratic",
        Severity.REMARK,
        means="The runs cannot carry a full quadratic, so the default surface has fewer terms.",
        advice="To map a peak, follow up with a Box-Behnken or central composite design.",
    ),
    Meaning(
        "curvature",
        Severity.CHECK,
        means="The centre runs of a two-level design show that the response bends between the levels.",
        advice="Add axial runs, which make it a central composite design.",
    ),
    Meaning(
        "whole-plots-not-testable",
        Severity.CHECK,
        means="There are too few whole plots to test the factors that were set once for each.",
        advice="Set up each whole plot a second time.",
    ),
    Meaning(
        "lack-of-fit",
        Severity.CHECK,
        means="The surface misses the runs by more than the replicates scatter.",
        advice="Check that the replicates are separate extractions; try a transform or `gp`.",
    ),
    Meaning(
        "lack-of-fit-not-testable",
        Severity.REMARK,
        means="There are no replicates, or no spare settings, to test lack of fit with.",
        advice="Add centre points.",
    ),
    Meaning(
        "too-few-groups",
        Severity.SERIOUS,
        means="The groups' means cannot estimate the model, so it has no p-values.",
        advice="Use fewer terms, or add groups.",
    ),
    Meaning(
        "leverage-one",
        Severity.REMARK,
        means="The fit passes through a run whatever was measured there.",
        advice="Make sure of that value, or repeat the run.",
    ),
    Meaning(
        "transform-suggested",
        Severity.CHECK,
        means="Another scale, such as the logarithm, would suit the response better.",
        advice="Set the response's `transform` as the message says.",
    ),
    Meaning(
        "non-normal-residuals",
        Severity.REMARK,
        means="The residuals do not look normal.",
        advice="Look at the Q-Q plot for a stray run.",
    ),
    Meaning(
        "saddle",
        Severity.REMARK,
        means="The stationary point is neither a maximum nor a minimum.",
        advice="Report the result of `optimize`, not that point.",
    ),
    Meaning(
        "ridge",
        Severity.REMARK,
        means="The surface hardly curves along one direction.",
        advice="Choose the most convenient conditions along it.",
    ),
    Meaning(
        "stationary-point-outside",
        Severity.REMARK,
        means="The surface's peak lies beyond the runs.",
        advice="Follow the path of steepest ascent with new runs.",
    ),
)
