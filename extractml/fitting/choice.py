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
class Choice:
    """One model for each response that has one."""

    name: str  # a label, or `best`
    labels: dict[str, str]
    reasons: dict[str, str]

    @property
    def notes(self) -> tuple[str, ...]:
        return tuple(
            f"{response}: model {self.labels[response]}, {reason}." for response, reason in self.reasons.items()
        )


def choose(run: Run, asked: str | dict[str, str] | None) -> list[Choice]:
    """One choice; or, for `all`, one per label. With nothing asked, the config's `optimize.model` decides."""
    asked = asked or run.config.optimize.model
    fitted = [response for response in run.config.responses if run.labels(response)]
    if asked == "all":
        return [
            _labelled(run, label) for label in run.config.models if any(label in run.labels(name) for name in fitted)
        ]
    if isinstance(asked, str) and asked != "best":
        return [_labelled(run, asked)]
    wanted = {response: asked.get(response, "best") if isinstance(asked, dict) else "best" for response in fitted}
    picked = {
        response: best_model(run, response)
        if label == "best"
        else (_fitted(run, label, [response]), "as the config asks")
        for response, label in wanted.items()
    }
    return [
        Choice(
            "best", {name: pick[0] for name, pick in picked.items()}, {name: pick[1] for name, pick in picked.items()}
        )
    ]


def pairs_of(choices: list[Choice]) -> list[tuple[str, str]]:
    return [pair for choice in choices for pair in choice.labels.items()]


def load_model(run: Run, response: str, label: str, checked: bool = False) -> Model:
    """The model, ready to give intervals; if `checked`, a polynomial can give a cross-validated one too."""
    model = run.model(response, label)
    spec, seed = run.config.models_of(response)[label], seed_of(run.config.seed, response, label)
    if model.has_own_interval and not (checked and isinstance(spec, PolynomialSpec)):
        return model
    return with_held_out_errors(model, spec, run.dataset.data(response), seed)


def _labelled(run: Run, label: str) -> Choice:
    if label not in run.config.models:
        raise InputError(f"--model: there is no model '{label}'. {nearest(label, [*run.config.models, 'best', 'all'])}")
    _fitted(run, label, list(run.config.responses))
    return Choice(label, {response: label for response in run.config.responses if label in run.labels(response)}, {})


def _fitted(run: Run, label: str, responses: list[str]) -> str:
    if not any(label in run.labels(response) for response in responses):
        why = next(
            (finding.message for finding in run.findings if finding.model == label and finding.response in responses),
            "",
        )
        raise InputError(f"The model '{label}' has no fit for {listing(responses)}. {why}".strip())
    return label


def best_model(run: Run, response: str) -> tuple[str, str]:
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
