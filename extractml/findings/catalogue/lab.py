"""The meanings of findings: lab steps."""

from extractml.findings.meaning import Meaning, Severity

TITLE = "Lab steps"
MEANINGS = (
    Meaning(
        "not-testable",
        Severity.SERIOUS,
        means="A trial has too few levels or replicates for an ANOVA.",
        advice="Give each replicate, or each mean with its SD and the number of replicates.",
    ),
    Meaning(
        "other-settings-vary",
        Severity.SERIOUS,
        means="Rows that differ in another column were pooled as replicates.",
        advice="Give that column as `--by` to analyse its values apart, or as `--block` if they are days or batches.",
    ),
    Meaning(
        "unequal-variances",
        Severity.CHECK,
        means="Some levels scatter much more than others, though the letters assume that all scatter alike.",
        advice="Do not lean on letters of means that lie close. Welch's ANOVA, in the ANOVA table, allows for it.",
    ),
    Meaning(
        "letters-without-anova",
        Severity.CHECK,
        means="Some letters differ, but the test of all levels together finds no clear difference.",
        advice="Treat the letters as a hint, or add replicates.",
    ),
    Meaning(
        "not-linear",
        Severity.SERIOUS,
        means="The standards follow a curve, not a straight line.",
        advice="Keep to the straight part with `--range`, and dilute your samples into it.",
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
        means="Read from the line, some standards come out more than 20% off their known concentration.",
        advice="Narrow the range with `--range`. If the lowest standards are off, try `--weight 1/x`.",
    ),
    Meaning(
        "outside-range",
        Severity.SERIOUS,
        means="A sample is too weak to quantify, or lies outside the range of the standards.",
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
        means="There are too few sampling times to fit some of the curves.",
        advice="Sample at more times if you need those curves.",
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
        means="Very different values of a curve's constants fit about equally well.",
        advice="Report a simpler curve, or sample both earlier and later.",
    ),
    Meaning(
        "no-plateau",
        Severity.CHECK,
        means="The data do not show where the yield levels off.",
        advice="Sample for longer.",
    ),
    Meaning(
        "plateau-not-reached",
        Severity.CHECK,
        means="The yield levels off only after your last sample, so the plateau is an estimate beyond the data.",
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
        means="The doses do not show where the curve levels off, so that end was fixed at 0 or 100%.",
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
