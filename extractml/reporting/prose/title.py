"""The paper's title, from what the study varied and measured, and how it was modelled."""

from collections.abc import Sequence

from extractml.reporting.inputs import ReportInputs
from extractml.reporting.prose.wording import fitted_labels, names
from extractml.reporting.wording import ABBREVIATIONS
from extractml.text import in_words
from extractml.typeset.labels import model_name
from extractml.typeset.spans import listed

_MOST_NAMED_FACTORS = 4  # more are only counted, or the title would run to several lines
_MOST_NAMED_RESPONSES = 4


def title(inputs: ReportInputs) -> str:
    """Gives `report.title`, or else one such as "Effects of time and heat on TPC: optimization with ... models"."""
    if inputs.run.config.report.title:
        return inputs.run.config.report.title
    factors = inputs.run.dataset.factors
    varied = [factor.name for factor in factors if not factor.covariate]
    responses = _named(inputs, inputs.responses, _MOST_NAMED_RESPONSES, "responses")
    models = _kinds_of_model(inputs)
    if not varied:  # what was only measured shows no effects
        covariates = _named(inputs, [factor.name for factor in factors], _MOST_NAMED_FACTORS, "variables")
        return f"Prediction of {responses} from {covariates}" + f" with {models}" * bool(models)
    causes = _named(inputs, varied, _MOST_NAMED_FACTORS, "factors")
    if inputs.screening:
        return f"Screening of {causes} for their effects on {responses}"
    if set(varied) == set(inputs.components):
        causes = "the proportions of " + _named(inputs, varied, _MOST_NAMED_FACTORS, "components")
    effects = f"{'Effects' if len(varied) > 1 else 'Effect'} of {causes} on {responses}"
    if not models or inputs.useless == inputs.responses:
        return effects
    return f"{effects}: {'optimization' if inputs.optimum else 'prediction'} with {models}"


def _named(inputs: ReportInputs, columns: Sequence[str], most: int, plural: str) -> str:
    if len(columns) > most:
        return f"{in_words(len(columns))} {plural}"
    return str(names(inputs, columns))


def _kinds_of_model(inputs: ReportInputs) -> str:
    """Writes "response surface and Gaussian process models". Several kinds of learner are named together."""
    families = [inputs.family(label) for label in fitted_labels(inputs)]
    kinds = []
    if any(family.is_response_surface for family in families):
        kinds.append("response surface")
    elif any(family.is_polynomial for family in families):
        kinds.append("regression")
    learners = {model_name(family.name) for family in families if not (family.is_polynomial or family.is_baseline)}
    if len(learners) == 1:
        kinds.append(ABBREVIATIONS.get(learners.pop(), "machine learning"))
    elif learners:
        kinds.append("machine learning")
    if not kinds:
        return ""
    return f"{listed(kinds)} models"
