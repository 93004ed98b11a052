"""Fits every model to every response, on every split."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from extractml.arrays import Floats
from extractml.config.models.families import ModelSpec
from extractml.config.study import Config
from extractml.errors import InputError, listing
from extractml.experiment.data import Data
from extractml.experiment.dataset import Dataset
from extractml.models.model import Failure, Model
from extractml.models.transform import Transform
from extractml.storage.checkpoints import Checkpoints
from extractml.validation.batches import Batch, Outcome, cut
from extractml.validation.scores import Scores
from extractml.validation.splits import Split, ValidationPlan, plan_splits
from extractml.workers import Workers


@dataclass(frozen=True)
class ResponseProblem:
    """One response, ready to be fitted."""

    data: Data
    transform: Transform
    specs: dict[str, ModelSpec]
    plan: ValidationPlan
    holdout: bool
    seed: int

    @classmethod
    def of(cls, config: Config, dataset: Dataset, response: str) -> "ResponseProblem":
        data, specs = dataset.data(response), config.models_of(response)
        transform = Transform.named(config.responses[response].transform)
        if len(data.y) < 2:
            raise InputError(
                f"responses.{response}: it takes at least 2 runs with a value, and there are {len(data.y)}."
            )
        if not (allowed := transform.allows(data.y)).all():
            raise InputError(
                f"responses.{response}.transform: {transform.written(response)} cannot take the value "
                f"{data.y[~allowed][0]:g} (rows {listing(data.rows[~allowed])}). Choose another transform, or none."
            )
        try:
            plan = plan_splits(config.validation, data, specs, config.seed)
        except InputError as error:
            raise InputError(f"validation: for {response}, {error}") from None
        return cls(data, transform, specs, plan, config.validation.scheme == "holdout", config.seed)

    def batches(self, label: str, spec: ModelSpec, final: bool = True) -> Iterator[Batch]:
        splits: list[Split | None] = [None] if final else []
        splits += () if label in self.plan.unscored else self.plan.splits
        for part in cut(spec, len(self.data.y), splits):
            yield Batch(label, spec, self.data, self.transform, part, self.seed, self.holdout)

    def scores(self, trial: "ModelFits") -> Scores:
        """If a split failed, only of the fit to all rows."""
        kept = trial.fits[: 1 if trial.failure else None]
        fits = [(split, fit) for split, fit in kept if not isinstance(fit, Failure)]
        return Scores.of(self.data, self.transform, fits, self.holdout and any(split for split, _ in fits))

    def held_out_errors(self, trial: "ModelFits") -> Floats:
        scores = self.scores(trial)
        assert scores.held_out is not None
        return scores.errors(scores.held_out)


@dataclass(frozen=True)
class ModelFits:
    """One model's fits to one response."""

    final: Model | None
    fits: list[tuple[Split | None, Floats | Failure]]
    seconds: float  # for one fit, tuning included

    @classmethod
    def of(cls, done: list[tuple[Batch, Outcome]]) -> "ModelFits":
        fits = [fit for batch, outcome in done for fit in zip(batch.splits, outcome.predictions, strict=True)]
        return cls(done[0][1].final, fits, float(np.sum([outcome.seconds for _, outcome in done])) / len(fits))

    @property
    def failure(self) -> Failure | None:
        return next((fit for _, fit in self.fits if isinstance(fit, Failure)), None)


def fit_all(
    subjects: list[ResponseProblem], workers: Workers, checkpoints: Checkpoints
) -> dict[tuple[str, str], ModelFits]:
    """By response and label."""
    batches = [batch for subject in subjects for item in subject.specs.items() for batch in subject.batches(*item)]
    outcomes = checkpoints.load()
    waiting = [index for index in range(len(batches)) if index not in outcomes]
    for position, outcome in workers.run([batches[index] for index in waiting]):
        outcomes[waiting[position]] = outcome
        if len(outcomes) < len(batches):
            checkpoints.save(waiting[position], outcome)
    done: dict[tuple[str, str], list[tuple[Batch, Outcome]]] = {}
    for index, batch in enumerate(batches):
        done.setdefault((batch.data.response, batch.label), []).append((batch, outcomes[index]))
    return {key: ModelFits.of(parts) for key, parts in done.items()}
