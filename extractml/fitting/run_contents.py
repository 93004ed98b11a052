"""Turns the fits into a run's tables and findings."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from extractml.analysis.off_design import off_design
from extractml.analysis.screening import screening_tables
from extractml.analysis.surface import analyse_surface
from extractml.arrays import Columns, columns_of
from extractml.config.models.base import MeanSpec
from extractml.config.models.families import family_of
from extractml.errors import InputError, listing
from extractml.experiment.dataset import Dataset
from extractml.findings import Finding
from extractml.fitting.fit_all import ModelFits, ResponseProblem
from extractml.models.model import Failure, Model
from extractml.stats.metrics import FORMULAS
from extractml.storage.writing import Contents
from extractml.validation import verdicts
from extractml.validation.scores import Scores

# Below this held-out R², a model's optimum is mostly noise.
_WEAK_R2 = 0.2
# A model overfits if it loses this much R² on unseen rows, and its error there is this many times its training error.
# The first alone would flag any poor model, and the second alone any model that nearly interpolates.
_OVERFIT_R2_LOSS = 0.3
_OVERFIT_RMSE_RATIO = 2
# A model that has shrunk to the mean differs from it by rounding only, which must not count as better.
_ROUNDING = 1e-9

_NO_METRICS = {"n": 0, **dict.fromkeys(FORMULAS, np.nan)}


class RunContentsBuilder:
    """Gathers a run's models, tables and findings, one response at a time."""

    def __init__(self, dataset: Dataset) -> None:
        self.pieces: dict[str, list[Columns]] = defaultdict(list)
        self.models: dict[str, dict[str, Model]] = defaultdict(dict)
        self.failures: list[Finding] = []
        self.findings = [*dataset.findings, *off_design(dataset.factors, dataset.x, dataset.rows)]
        self.validation: dict[str, str] = {}
        self.seconds: dict[str, dict[str, float]] = {}

    def add(self, problem: ResponseProblem, fits: dict[str, ModelFits]) -> None:
        """Adds a response's fits, which come by label."""
        response = problem.data.response
        self.validation[response] = problem.plan.description
        self.seconds[response] = {label: fitted.seconds for label, fitted in fits.items()}
        self.findings += (replace(finding, response=response) for finding in _about_the_splits(problem))
        for name, columns in screening_tables(problem.transform.of(problem.data)).items():
            self._add_rows(name, columns, response=response)
        scores = {label: self._add_model(problem, label, fitted) for label, fitted in fits.items()}
        self._compare(problem, scores)

    def contents(self, seconds: float) -> Contents:
        """All that was gathered. If no model could be fitted, an error gives each reason once."""
        if not self.models:
            reasons: dict[str, Finding] = {}
            for finding in reversed(self.failures):
                reasons[finding.message] = finding
            raise InputError(f"no model can be fitted. {' '.join(map(str, reversed(reasons.values())))}")
        tables = {name: _stacked(pieces) for name, pieces in self.pieces.items()}
        timings = {"total_seconds": seconds, "seconds_per_fit": self.seconds}
        return Contents(dict(self.models), tables, self.findings, self.validation, timings)

    def _add_rows(self, name: str, columns: Columns, **keys: str) -> None:
        """Adds rows to a table, with the keys as their first columns."""
        count = len(next(iter(columns.values()), ()))
        if count:
            key_columns = {key: np.full(count, value, object) for key, value in keys.items()}
            self.pieces[name].append({**key_columns, **columns})

    def _add_model(self, problem: ResponseProblem, label: str, fitted: ModelFits) -> Scores | None:
        """Adds a model with its tables and findings. Gives its scores, or None if it could not be fitted."""
        response = problem.data.response
        keys = {"response": response, "model": label}
        _, fit_to_all_rows = fitted.fits[0]
        if isinstance(fit_to_all_rows, Failure):
            self._add_failure(fit_to_all_rows, response, label)
            return None
        assert fitted.final is not None
        scores = problem.scores(fitted)
        model = replace(fitted.final, held_out=scores.held_out_errors())
        self.models[response][label] = model

        tables = dict(model.tables)
        findings = list(model.findings)
        if fitted.failure:
            message = f"It has no held-out figures, as a split failed. {fitted.failure.message}"
            findings.append(Finding("not-validated", message))
        family = family_of(problem.specs[label])
        if family.is_polynomial:
            surface_tables, surface_findings = analyse_surface(model, problem.data, family.is_response_surface)
            tables |= surface_tables
            findings += surface_findings

        for split in scores.parts:
            self._add_rows("metrics", columns_of([{"split": split, **scores.metrics(split), "status": "ok"}]), **keys)
            self._add_rows("predictions", scores.predictions(split), **keys, split=split)
        for name, columns in tables.items():
            self._add_rows(name, columns, **keys)
        self.findings += (replace(finding, response=response, model=label) for finding in findings)
        return scores

    def _add_failure(self, failure: Failure, response: str, label: str) -> None:
        finding = Finding(failure.code, f"Not fitted. {failure.message}", response, label)
        self.failures.append(finding)
        self.findings.append(finding)
        row = {"split": "train", **_NO_METRICS, "status": verdicts.FAILED}
        self._add_rows("metrics", columns_of([row]), response=response, model=label)

    def _compare(self, problem: ResponseProblem, scores: dict[str, Scores | None]) -> None:
        """Adds a response's rows of `comparison`: each model's rank, errors, verdict and remarks."""
        response = problem.data.response
        judgements = _judged(problem, scores)
        baseline = np.nan
        if judgements:
            baseline = _error_of_the_mean(problem)
        for label, scored in scores.items():
            train = held_out = _NO_METRICS
            unranked = verdicts.FAILED
            if scored:
                train = scored.metrics("train")
                unranked = verdicts.UNSCORED
                if scored.held_out:
                    held_out = scored.metrics(scored.held_out)
            rank, p, verdict = judgements.get(label, (np.nan, np.nan, unranked))
            remarks = {}
            if not family_of(problem.specs[label]).is_baseline:
                remarks = dict(_remarks(held_out, train, baseline))
            self.findings += (replace(finding, response=response, model=label) for finding in remarks.values())
            row: dict[str, object] = {"rank": rank, "rmse": held_out["rmse"], "r2": held_out["r2"], **held_out}
            row |= {"train_rmse": train["rmse"], "train_r2": train["r2"], "p": p, "verdict": verdict}
            row["remark"] = "; ".join(remarks)
            self._add_rows("comparison", columns_of([row]), response=response, model=label)


def _judged(problem: ResponseProblem, scores: dict[str, Scores | None]) -> dict[str, tuple[float, float, str]]:
    """The rank, p and verdict of each model that has held-out errors."""
    errors = {}
    for label, scored in scores.items():
        if scored and scored.held_out:
            errors[label] = scored.errors(scored.held_out)
            positions = scored.parts[scored.held_out].positions  # the same for every model
    if not errors:
        return {}
    judgements = verdicts.judge(list(errors.values()), problem.data.groups[positions])
    return dict(zip(errors, judgements, strict=True))


def _error_of_the_mean(problem: ResponseProblem) -> float:
    """The held-out RMSE of predicting the mean, whether or not the config lists that model."""
    batches = problem.batches("", MeanSpec(family="mean"), final=False)
    fitted = ModelFits.of([(batch, batch()) for batch in batches])
    return float(np.sqrt(np.mean(problem.held_out_errors(fitted) ** 2)))


def _remarks(held_out: dict[str, float], train: dict[str, float], baseline: float) -> Iterator[tuple[str, Finding]]:
    """What is doubtful about a model's errors: a few words for the table, and the finding."""
    if held_out["rmse"] >= baseline * (1 - _ROUNDING):
        message = (
            f"On unseen runs it is no better than the mean (RMSE {held_out['rmse']:.3g} against {baseline:.3g}). "
            "Do not use it to choose conditions; if no model does better, give the response `goal: none`."
        )
        yield "no better than the mean", Finding("not-better-than-mean", message)
    elif held_out["r2"] < _WEAK_R2:
        message = (
            f"On unseen runs it explains little (R² {held_out['r2']:.3f}), so conditions chosen by it are doubtful."
        )
        yield "barely better than the mean", Finding("barely-better-than-mean", message)
    if train["r2"] - held_out["r2"] > _OVERFIT_R2_LOSS and held_out["rmse"] > _OVERFIT_RMSE_RATIO * train["rmse"]:
        message = (
            f"It overfits: R² is {train['r2']:.3f} on its training runs, but {held_out['r2']:.3f} on unseen ones. "
            "Report the second figure."
        )
        yield "overfits", Finding("overfits", message)


def _about_the_splits(problem: ResponseProblem) -> Iterator[Finding]:
    """Findings on models that cannot be validated, and on levels that a split hides from training."""
    data = problem.data
    for label in problem.plan.unscored:
        message = "It needs nearly every setting, so none can be held out to test it. Give it fewer terms, or add runs."
        yield Finding("not-validated", message, model=label)
    for column, factor in enumerate(data.factors):
        if not factor.categorical:
            continue
        levels = data.x[:, column].astype(int)
        unseen: set[int] = set()
        for split in problem.plan.splits:
            unseen.update(np.setdiff1d(levels[split.test], levels[split.train]))
        if unseen:
            names = listing(factor.levels[level] for level in sorted(unseen))
            message = (
                f"When held out, some rows had a level of {factor.name} that training lacked ({names}); "
                "they were predicted as the average level."
            )
            yield Finding("unseen-level", message)


def _stacked(pieces: list[Columns]) -> pd.DataFrame:
    """One table from its pieces. Where they share their columns, numpy joins them faster than pandas."""
    names = dict.fromkeys(name for piece in pieces for name in piece)
    if any(piece.keys() != names.keys() for piece in pieces):
        return pd.concat(map(pd.DataFrame, pieces), ignore_index=True)
    return pd.DataFrame({name: np.concatenate([_array(piece[name]) for piece in pieces]) for name in names})


def _array(values: object) -> np.ndarray:
    array = np.asarray(values)
    if array.dtype.kind == "U":  # numpy has turned any numbers among the text into text
        return np.array(values, object)
    return array
