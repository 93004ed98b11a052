"""Which of a run's models `--model` means."""

from dataclasses import dataclass

from extractml.arrays import seed_of
from extractml.config.models.polynomial import PolynomialSpec
from extractml.errors import InputError, listing, nearest
from extractml.models.model import Model
from extractml.storage.run import Run
from extractml.validation.intervals import with_held_out_errors
from extractml.validation.verdicts import WORSE


@dataclass(frozen=True)
class ModelChoice:
    """One model for each response that has one."""

    name: str  # a label, or `best`
    labels: dict[str, str]
    reasons: dict[str, str]

    @property
    def notes(self) -> tuple[str, ...]:
        return tuple(
            f"{response}: model {self.labels[response]}, {reason}." for response, reason in self.reasons.items()
        )


def choose(run: Run, asked: str | None) -> list[ModelChoice]:
    """One choice; or, for `all`, one per label. With nothing asked, the config's `optimize.model` decides."""
    fitted = [response for response in run.config.responses if run.labels(response)]
    if asked == "all":
        labels = [label for label in run.config.models if any(label in run.labels(name) for name in fitted)]
        return [_labelled(run, label) for label in labels]
    if asked:
        return [covering(run, ModelChoice(asked, {}, {}), fitted) if asked == "best" else _labelled(run, asked)]
    configured = run.config.optimize.model
    if isinstance(configured, str):
        return [covering(run, choose(run, configured)[0], fitted)]
    wanted = {response: _fitted(run, label, [response]) for response, label in configured.items() if label != "best"}
    return [covering(run, ModelChoice("best", wanted, dict.fromkeys(wanted, "as the config asks")), fitted)]


def covering(run: Run, choice: ModelChoice, responses: list[str]) -> ModelChoice:
    """With the best model for each of the responses that the choice has no model for."""
    labels, reasons = dict(choice.labels), dict(choice.reasons)
    for response in responses:
        if response not in labels:
            labels[response], reason = _best(run, response)
            reasons[response] = reason if choice.name == "best" else f"as {choice.name} has no fit for it"
    return ModelChoice(choice.name, {name: labels[name] for name in run.config.responses if name in labels}, reasons)


def polynomials_of(run: Run, response: str) -> list[str]:
    """Those that were fitted, the response surfaces first."""
    specs = run.config.models
    labels = [label for label in run.labels(response) if isinstance(specs[label], PolynomialSpec)]
    return sorted(labels, key=lambda label: specs[label].family != "rsm")


def pairs_of(choices: list[ModelChoice]) -> list[tuple[str, str]]:
    return [pair for choice in choices for pair in choice.labels.items()]


def load_model(run: Run, response: str, label: str, checked: bool = False) -> Model:
    """The model, ready to give intervals; if `checked`, a polynomial can give a cross-validated one too."""
    if (response, label) not in run.loaded:
        run.loaded[response, label] = run.model(response, label)
    model = run.loaded[response, label]
    spec, seed = run.config.models_of(response)[label], seed_of(run.config.seed, response, label)
    if not model.has_own_interval or (checked and isinstance(spec, PolynomialSpec)):
        # Kept, because a report asks for one model many times, and this may refit it on every fold.
        model = run.loaded[response, label] = with_held_out_errors(model, spec, run.dataset.data(response), seed)
    return model


def _labelled(run: Run, label: str) -> ModelChoice:
    if label not in run.config.models:
        raise InputError(f"--model: there is no model '{label}'. {nearest(label, [*run.config.models, 'best', 'all'])}")
    _fitted(run, label, list(run.config.responses))
    return ModelChoice(
        label, {response: label for response in run.config.responses if label in run.labels(response)}, {}
    )


def _fitted(run: Run, label: str, responses: list[str]) -> str:
    if not any(label in run.labels(response) for response in responses):
        why = next(
            (finding.message for finding in run.findings if finding.model == label and finding.response in responses),
            "",
        )
        raise InputError(f"The model '{label}' has no fit for {listing(responses)}. {why}".strip())
    return label


def _best(run: Run, response: str) -> tuple[str, str]:
    """Never the best training fit."""
    labels = run.labels(response)
    if not labels:
        raise InputError(f"No model could be fitted to {response}. Give it another model, or `goal: none`.")
    if len(labels) == 1:
        return labels[0], "the only one fitted"
    ranked = run.rows_of("comparison", response).dropna(subset="rank").sort_values("rank")
    if ranked.empty:
        raise InputError(
            f"{response} has no held-out figures by which to tell the best model. "
            f"Choose one with --model ({listing(labels)}), or fit with a validation scheme."
        )
    for label, rank, verdict in zip(ranked["model"], ranked["rank"], ranked["verdict"], strict=True):
        if run.config.models[label].family == "gp" and verdict != WORSE and rank > 1:
            return label, "the default, which no other model detectably beats on unseen runs"
        if run.config.models[label].family == "gp":
            break
    return ranked["model"].iloc[0], "which has the lowest error on unseen runs"
