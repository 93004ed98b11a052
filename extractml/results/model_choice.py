"""Which of a run's models the `model` argument means."""

from dataclasses import dataclass

import pandas as pd

from extractml.arrays import seed_of
from extractml.config.models.families import family_of
from extractml.errors import InputError, argument_named, listing, nearest
from extractml.models.model import Model
from extractml.storage.run import Run
from extractml.validation.alarms import beats_the_mean
from extractml.validation.held_out_units import grouped_for_validation
from extractml.validation.intervals import with_held_out_errors
from extractml.validation.verdicts import WORSE

# A model that has shrunk to the mean can lose to it at every setting, by a hair. Up to this ratio it still ties.
_AS_GOOD_AS_THE_MEAN = 1.1


@dataclass(frozen=True)
class ModelChoice:
    """One model for each response that has one."""

    name: str  # a label, or `best`
    labels: dict[str, str]  # by response
    reasons: dict[str, str]  # by response, where the user did not name the model

    @property
    def notes(self) -> tuple[str, ...]:
        """Sentences that say why each model was chosen."""
        return tuple(
            f"{response}: model {self.labels[response]}, {reason}." for response, reason in self.reasons.items()
        )


def choose_models(run: Run, asked: str | None) -> list[ModelChoice]:
    """Finds the models that a user means.

    Args:
        run: The finished run.
        asked: A label, `best` or `all`. With None, the config's `optimize.model` decides.

    Returns:
        One choice or, for `all`, one for each label that was fitted.
    """
    fitted = [response for response in run.config.responses if run.labels(response)]
    if asked == "all":
        return [_labelled(run, label) for label in run.config.models if _has_fit(run, label, fitted)]
    if asked == "best":
        return [with_best_for_missing(run, ModelChoice("best", {}, {}), fitted)]
    if asked:
        return [_labelled(run, asked)]
    return [with_best_for_missing(run, _configured(run), fitted)]


def with_best_for_missing(run: Run, choice: ModelChoice, responses: list[str]) -> ModelChoice:
    """Adds the best model for each of the responses that the choice has no model for."""
    labels = dict(choice.labels)
    reasons = dict(choice.reasons)
    for response in responses:
        if response in labels:
            continue
        label, reason = _best(run, response)
        if choice.name != "best":
            reason = f"as {choice.name} has no fit for it"
        labels[response] = label
        reasons[response] = reason
    in_config_order = {response: labels[response] for response in run.config.responses if response in labels}
    return ModelChoice(choice.name, in_config_order, reasons)


def best_models(run: Run) -> set[tuple[str, str]]:
    """The response and label of each best model, where held-out errors tell one."""
    comparison = run.table("comparison")
    ranked_responses = comparison.loc[comparison["rank"].notna(), "response"].unique()
    return {(response, _best(run, response)[0]) for response in ranked_responses}


def nothing_beats_the_mean(comparison: pd.DataFrame) -> bool:
    """Whether one response's rows of a comparison have models beside the mean, and none with a lower error."""
    if "ratio_to_mean" not in comparison:
        return False
    ratios = comparison["ratio_to_mean"].dropna()
    return len(ratios) > 0 and not beats_the_mean(ratios.min())


def polynomials_of(run: Run, response: str) -> list[str]:
    """The labels of the polynomials that were fitted to a response, the response surfaces first."""
    specs = run.config.models
    labels = [label for label in run.labels(response) if family_of(specs[label]).is_polynomial]
    return sorted(labels, key=lambda label: not family_of(specs[label]).is_response_surface)


def pairs_of(choices: list[ModelChoice]) -> list[tuple[str, str]]:
    """Every chosen model, as a response and a label."""
    return [pair for choice in choices for pair in choice.labels.items()]


def load_model(run: Run, response: str, label: str) -> Model:
    """Loads a model, ready to give intervals."""
    model = run.model(response, label)
    if model.has_own_interval:
        return model
    # It is kept, because a report asks for a model many times, and this refits it on every fold.
    if (response, label) not in run.loaded:
        spec = run.config.models_of(response)[label]
        data = grouped_for_validation(run.dataset.data(response))
        run.loaded[response, label] = with_held_out_errors(model, spec, data, seed_of(run.config.seed, response, label))
    return run.loaded[response, label]


def _configured(run: Run) -> ModelChoice:
    """The choice that `optimize.model` makes, which may leave some responses open."""
    configured = run.config.optimize.model
    if isinstance(configured, str):
        return choose_models(run, configured)[0]
    labels = {response: label for response, label in configured.items() if label != "best"}
    for response, label in labels.items():
        _require_fit(run, label, [response], key=f"optimize.model.{response}")
    return ModelChoice("best", labels, dict.fromkeys(labels, "as the config asks"))


def _labelled(run: Run, label: str) -> ModelChoice:
    """The choice of one label, for every response that it was fitted to."""
    if label not in run.config.models:
        hint = nearest(label, [*run.config.models, "best", "all"])
        raise InputError(f"there is no model '{label}'. {hint}", argument="model")
    _require_fit(run, label, list(run.config.responses), key=f"models.{label}")
    labels = {response: label for response in run.config.responses if label in run.labels(response)}
    return ModelChoice(label, labels, {})


def _has_fit(run: Run, label: str, responses: list[str]) -> bool:
    return any(label in run.labels(response) for response in responses)


def _require_fit(run: Run, label: str, responses: list[str], key: str) -> None:
    """Refuses a model that has no fit for any of the responses, with the run's own word on why."""
    if _has_fit(run, label, responses):
        return
    message = f"The model '{label}' has no fit for {listing(responses)}."
    for finding in run.findings:
        if finding.model == label and finding.response in responses:
            message += f" {finding.message}"
            break
    raise InputError(message.strip(), key=key)


def _best(run: Run, response: str) -> tuple[str, str]:
    """The label of a response's best model, and the reason. Only held-out errors count, never the training fit."""
    labels = run.labels(response)
    if not labels:
        raise InputError(
            f"No model could be fitted to {response}. Give it another model, or `goal: none`.",
            key=f"responses.{response}",
        )
    if len(labels) == 1:
        return labels[0], "the only one fitted"
    guiding = [label for label in labels if family_of(run.config.models[label]).has_posterior]
    if run.config.is_adaptive and guiding:
        # Held-out errors are mostly those of the early runs, far from the optimum.
        return guiding[0], "by which the adaptive study's runs were chosen"
    ranked = run.rows_of("comparison", response).dropna(subset="rank").sort_values("rank")
    if ranked.empty:
        raise InputError(
            f"{response} has no held-out figures by which to tell the best model. "
            f"Choose one with {argument_named('model')} ({listing(labels)}), or fit with a validation scheme.",
            key="validation.scheme",
        )
    label, reason = _leader(run, _contenders(ranked))
    if not nothing_beats_the_mean(ranked):
        return label, reason
    if family_of(run.config.models[label]).is_baseline:
        return label, "as every other model predicts unseen runs worse, so these runs do not show what changes it"
    return label, "but no model predicts unseen runs better than the mean, so these runs do not show what changes it"


def _contenders(ranked: pd.DataFrame) -> pd.DataFrame:
    """The models to choose from. The mean says nothing about the factors, so it gives way to any that ties with it."""
    if "ratio_to_mean" not in ranked:  # a run that was stored without it keeps the choice that it had
        return ranked
    real = ranked.dropna(subset="ratio_to_mean")
    tied = real[(real["verdict"] != WORSE) | (real["ratio_to_mean"] <= _AS_GOOD_AS_THE_MEAN)]
    mean_leads = ranked.index[0] not in real.index
    if mean_leads and not tied.empty:
        return tied
    return ranked


def _leader(run: Run, ranked: pd.DataFrame) -> tuple[str, str]:
    """The leading model with a posterior is the default, and gives way only to one that is detectably better."""
    first = ranked["model"].iloc[0]
    for label, verdict in zip(ranked["model"], ranked["verdict"], strict=True):
        if family_of(run.config.models[label]).has_posterior:
            if label != first and verdict != WORSE:
                return label, "the default, which no other model detectably beats on unseen runs"
            break
    return first, "which has the lowest error on unseen runs"
