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
from extractml.validation.batches import Batch, Outcome, cut_into_batches
from extractml.validation.held_out_units import grouped_for_validation
from extractml.validation.scores import Scores
from extractml.validation.splits import ValidationPlan, plan_splits
from extractml.validation.splitter import Split
from extractml.workers import Workers

_FEWEST_ROWS = 2  # one to fit and one to hold out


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
        """Takes a response's rows, checks that they can be fitted, and plans their splits."""
        data = grouped_for_validation(dataset.data(response))
        specs = config.models_of(response)
        transform = Transform.named(config.responses[response].transform)
        key = f"responses.{response}"
        if len(data.y) < _FEWEST_ROWS:
            message = f"it takes at least {_FEWEST_ROWS} runs with a value, and there are {len(data.y)}."
            raise InputError(f"{key}: {message}", key=key)
        refused = ~transform.allows(data.y)
        if refused.any():
            raise InputError(
                f"{key}.transform: {transform.written(response)} cannot take the value "
                f"{data.y[refused][0]:g} (rows {listing(data.rows[refused])}). Choose another transform, or none.",
                key=f"{key}.transform",
                row=int(data.rows[refused][0]),
            )
        try:
            plan = plan_splits(config.validation, data, specs, config.seed)
        except InputError as error:
            raise InputError(f"validation: for {response}, {error}", key=error.key or "validation") from None
        return cls(data, transform, specs, plan, config.validation.scheme == "holdout", config.seed)

    def batches(self, label: str, spec: ModelSpec, final: bool = True) -> Iterator[Batch]:
        """A model's fits, in batches: to all rows if `final`, and then to each split."""
        splits: list[Split | None] = []
        if final:
            splits.append(None)
        splits += self.plan.splits_of(label)
        for part in cut_into_batches(spec, len(self.data.y), splits):
            yield Batch(label, spec, self.data, self.transform, part, self.seed, self.holdout)

    def scores(self, fitted: "ModelFits") -> Scores:
        """Scores a model's fits; if a split failed, only the fit to all rows."""
        kept = fitted.fits
        if fitted.failure:
            kept = kept[:1]
        fits = [(split, fit) for split, fit in kept if not isinstance(fit, Failure)]
        holdout = self.holdout and any(split and split.name == "test" for split, _ in fits)
        return Scores.of(self.data, self.transform, fits, holdout)

    def held_out_errors(self, fitted: "ModelFits") -> Floats:
        """A model's errors on the rows that it was not fitted to."""
        scores = self.scores(fitted)
        assert scores.held_out is not None
        return scores.errors(scores.held_out)


@dataclass(frozen=True)
class ModelFits:
    """One model's fits to one response."""

    final: Model | None  # fitted to all rows
    fits: list[tuple[Split | None, Floats | Failure]]  # each split's predictions; None stands for all rows
    seconds: float  # for one fit, tuning included

    @classmethod
    def of(cls, done: list[tuple[Batch, Outcome]]) -> "ModelFits":
        """Joins the outcomes of a model's batches."""
        fits: list[tuple[Split | None, Floats | Failure]] = []
        for batch, outcome in done:
            fits += zip(batch.splits, outcome.predictions, strict=True)
        outcomes = [outcome for _, outcome in done]
        seconds = float(np.sum([outcome.seconds for outcome in outcomes]))
        return cls(outcomes[0].final, fits, seconds / len(fits))

    @property
    def failure(self) -> Failure | None:
        """The first fit that failed, if any did."""
        return next((fit for _, fit in self.fits if isinstance(fit, Failure)), None)


def fit_all(
    problems: list[ResponseProblem], workers: Workers, checkpoints: Checkpoints
) -> dict[tuple[str, str], ModelFits]:
    """Runs the batches that have no checkpoint yet, and gives the fits by response and label."""
    batches: list[Batch] = []
    for problem in problems:
        for label, spec in problem.specs.items():
            batches += problem.batches(label, spec)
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
