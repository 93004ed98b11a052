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
        advice=(
            "Check it for a typing error, and repeat it if you can. Leave it out only for a reason that you can report."
        ),
    ),
    Meaning(
        "negative-predicted-r2",
        Severity.CHECK,
        means="The equation predicts a run that was left out worse than the plain mean does.",
        advice="Drop its idle terms with `reduce: p-value`, or use the model that `compare` ranks first.",
    ),
    Meaning(
        "model-not-significant",
        Severity.CHECK,
        means="Chance alone could give an equation that fits as well.",
        advice="Widen the factors' ranges, or repeat runs, before you draw conclusions from it.",
    ),
    Meaning(
        "not-quadratic",
        Severity.REMARK,
        means="There are too few different settings for a full quadratic, so the equation has fewer terms.",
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
        means="A factor was set only once for each group of runs, and there are too few such groups to test it.",
        advice="Set up each group (whole plot) a second time.",
    ),
    Meaning(
        "lack-of-fit",
        Severity.CHECK,
        means="The equation misses the runs by more than your replicates differ.",
        advice=(
            "Check that the replicates were separate extractions. Then try a `transform`, or see whether `gp` "
            "predicts better."
        ),
    ),
    Meaning(
        "lack-of-fit-not-testable",
        Severity.REMARK,
        means="Testing lack of fit needs replicates that differ, and more settings than the equation has terms.",
        advice="Repeat the centre point, or add settings. If replicates are identical, check for a copied value.",
    ),
    Meaning(
        "too-few-groups",
        Severity.SERIOUS,
        means="There are too few independent samples (groups) for the equation's terms, so it has no p-values.",
        advice="Give the model a simpler `order`, or add samples.",
    ),
    Meaning(
        "leverage-one",
        Severity.REMARK,
        means="The equation passes exactly through one run, whatever was measured, so an error there cannot show.",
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
        means="The equation's misses are not spread in the usual bell shape, so p-values are less exact.",
        advice="Draw `plot STUDY residuals`, and check any run that lies far from the line.",
    ),
    Meaning(
        "saddle",
        Severity.REMARK,
        means="The surface has no peak. Like a saddle, it rises in one direction and falls in another.",
        advice="Report the conditions from `optimize`, and not the stationary point.",
    ),
    Meaning(
        "ridge",
        Severity.REMARK,
        means="The surface is almost straight along one direction, like a ridge, so it has no sharp peak.",
        advice="Use `optimize`. Where the ridge is level, choose the most convenient conditions along it.",
    ),
    Meaning(
        "stationary-point-outside",
        Severity.REMARK,
        means="The equation's peak or trough lies beyond the conditions that you tried.",
        advice=(
            "Report the conditions from `optimize`. To go further, make new runs along the steepest path that "
            "`anova` gives."
        ),
    ),
)
