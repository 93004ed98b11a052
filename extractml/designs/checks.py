"""Checks a plan for doubtful settings, and for what it will leave unanswered."""

from extractml.arrays import Floats
from extractml.config.dataset import FactorSpec
from extractml.config.design import DesignSpec
from extractml.config.study import Config
from extractml.designs.assess import Assessment
from extractml.designs.plan import DesignPlan
from extractml.designs.possible_levels import usual_range
from extractml.findings import Finding


def plan_findings(config: Config, spec: DesignSpec, plan: DesignPlan, assessment: Assessment) -> list[Finding]:
    """Lists what the researcher should know before making the experiments."""
    findings = []
    if assessment.inestimable and not spec.design_type.is_adaptive:
        message = (
            f"These runs give only {assessment.coefficients - assessment.inestimable} of the "
            f"{assessment.coefficients} coefficients of the {plan.order} model. "
            "If you need them all, add centre points or runs, or use fewer blocks or constraints."
        )
        findings.append(Finding("aliased-terms", message))
    cause = _why_lack_of_fit_is_untestable(assessment)
    if cause and plan.order != "linear" and not spec.design_type.is_model_free:
        findings.append(Finding("lack-of-fit-not-testable", f"Lack of fit cannot be tested, as {cause}."))
    for factor, values in zip(plan.space.factors, plan.x.T, strict=True):
        name = factor.name
        level = _doubtful_level(name, config.factors[name], values)
        if level is not None:
            message = (
                f"Some runs have {name} = {level:g}. If that cannot be set, give the "
                "factor its `limits`, and use `alpha: face-centred` or `inscribed`, or a narrower range."
            )
            findings.append(Finding("doubtful-level", message))
    return findings


def _why_lack_of_fit_is_untestable(assessment: Assessment) -> str | None:
    if not assessment.freedom["pure error"]:
        return "no setting is repeated: add centre_points or replicates"
    if not assessment.freedom["lack of fit"]:
        return "the model has as many coefficients as there are settings"
    return None


def _doubtful_level(name: str, factor: FactorSpec, values: Floats) -> float | None:
    """Finds a setting that is possible, but seldom meant."""
    lowest, highest = usual_range(name, factor)
    if values.min() < lowest:
        return values.min()
    if values.max() > highest:
        return values.max()
    return None
