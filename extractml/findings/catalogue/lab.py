"""The meanings of findings: lab steps."""

from extractml.findings.meaning import Meaning, Severity

TITLE = "Lab steps"
MEANINGS = (
    Meaning(
        "not-testable",
        Severity.SERIOUS,
        means="A trial has too few levels or replicates for an ANOVA.",
        advice="Give the replicates, or their SD and number.",
    ),
    Meaning(
        "other-settings-vary",
        Severity.SERIOUS,
        means="Rows that differ in another column were pooled as replicates.",
        advice="Split the table by that column.",
    ),
    Meaning(
        "unequal-variances",
        Severity.CHECK,
        means="The levels' SDs differ, though the letters assume one SD.",
        advice="Read close calls with care; Welch's ANOVA is in the table.",
    ),
    Meaning(
        "letters-without-anova",
        Severity.CHECK,
        means="The letters differ, but the ANOVA is not significant.",
        advice="Treat them as a hint.",
    ),
    Meaning(
        "not-linear",
        Severity.SERIOUS,
        means="The standards bend away from a line.",
        advice="Narrow the range.",
    ),
    Meaning(
        "poor-curve",
        Severity.CHECK,
        means="The standard curve's R² is under 0.99.",
        advice="Check the standards, or make them again.",
    ),
    Meaning(
        "inaccurate-standards",
        Severity.CHECK,
        means="Some standards read back more than 20% off.",
        advice="Narrow the range, or weight the curve.",
    ),
    Meaning(
        "outside-range",
        Severity.SERIOUS,
        means="A sample lies below the limits or outside the standards.",
        advice="Measure it again at another dilution.",
    ),
    Meaning(
        "not-fitted",
        Severity.SERIOUS,
        means="A time course cannot be fitted.",
        advice="The message says what it lacks.",
    ),
    Meaning(
        "too-few-points",
        Severity.REMARK,
        means="There are too few times for some of the curves.",
        advice="Sample more often if you need them.",
    ),
    Meaning(
        "close-models",
        Severity.REMARK,
        means="The data hardly tell the best curve from another.",
        advice="Report the simpler one, or both.",
    ),
    Meaning(
        "undetermined-parameters",
        Severity.CHECK,
        means="The data do not pin down some of a curve's parameters.",
        advice="Use a simpler curve, or sample more widely.",
    ),
    Meaning(
        "no-plateau",
        Severity.CHECK,
        means="The best curve shows no plateau.",
        advice="Sample for longer.",
    ),
    Meaning(
        "plateau-not-reached",
        Severity.CHECK,
        means="The plateau lies past the last sample, so it is an extrapolation.",
        advice="Sample for longer.",
    ),
    Meaning(
        "yield-falls",
        Severity.SERIOUS,
        means="The yield peaks and then falls, which no curve here can follow.",
        advice="Fit only the times up to the peak; the compound may be degrading.",
    ),
    Meaning(
        "table-passed-over",
        Severity.CHECK,
        means="One of a sheet's tables could not be read, and was left out.",
        advice="If it holds measurements, mend what the message names.",
    ),
    Meaning(
        "readings-disagree",
        Severity.SERIOUS,
        means="A sample's readings differ far more than the standards' do.",
        advice="Check them for a slip, or measure again.",
    ),
    Meaning(
        "no-ic50",
        Severity.SERIOUS,
        means="The doses do not enclose 50%, so there is no IC50.",
        advice="Report it as above or below the doses, or test a wider range.",
    ),
    Meaning(
        "plateau-held",
        Severity.REMARK,
        means="A plateau of a dose-response curve was fixed at 0 or 100%.",
        advice="Say so in the paper, or test more doses.",
    ),
    Meaning(
        "uncertain-ic50",
        Severity.CHECK,
        means="The curve fits poorly, or the IC50's limits are far apart.",
        advice="Test more doses near 50%.",
    ),
    Meaning(
        "doses-scatter",
        Severity.REMARK,
        means="The doses' means scatter about the curve more than their replicates explain.",
        advice="Make each replicate from its own series of dilutions.",
    ),
)
