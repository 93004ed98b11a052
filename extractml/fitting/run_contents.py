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
from extractml.config.models.polynomial import PolynomialSpec
from extractml.errors import InputError, listing
from extractml.experiment.dataset import Dataset
from extractml.findings import Finding
from extractml.fitting.fit_all import ModelFits, ResponseProblem
from extractml.models.model import Failure, Model
from extractml.stats.metrics import FORMULAS
from extractml.storage.writing import Contents
from extractml.validation import verdicts
from extractml.validation.scores import Scores

_WEAK = 0.2  # held-out R²
_NO_METRICS = {"n": 0, **dict.fromkeys(FORMULAS, np.nan)}


class Assembly:
    def __init__(self, dataset: Dataset) -> None:
        self.pieces: dict[str, list[Columns]] = defaultdict(list)
        self.models: dict[str, dict[str, Model]] = defaultdict(dict)
        self.failures: list[Finding] = []
        self.findings = [*dataset.findings, *off_design(dataset.factors, dataset.x, dataset.rows)]
        self.validation: dict[str, str] = {}
        self.seconds: dict[str, dict[str, float]] = {}

    def add(self, subject: ResponseProblem, trials: dict[str, ModelFits]) -> None:
        response = subject.data.response
        self.validation[response] = subject.plan.description
        self.seconds[response] = {label: trial.seconds for label, trial in trials.items()}
        self.findings += (replace(finding, response=response) for finding in _about_the_splits(subject))
        for name, columns in screening_tables(subject.transform.of(subject.data)).items():
            self._table(name, columns, response=response)
        scores = {label: self._add_model(subject, label, trial) for label, trial in trials.items()}
        self._compare(subject, scores)

    def contents(self, seconds: float) -> Contents:
        if not self.models:
            reasons = {finding.message: finding for finding in reversed(self.failures)}
            raise InputError(f"no model can be fitted. {' '.join(map(str, reversed(reasons.values())))}")
        tables = {name: _stacked(pieces) for name, pieces in self.pieces.items()}
        timings = {"total_seconds": seconds, "seconds_per_fit": self.seconds}
        return Contents(dict(self.models), tables, self.findings, self.validation, timings)

    def _table(self, name: str, columns: Columns, **keys: str) -> None:
        if count := len(next(iter(columns.values()), ())):
            self.pieces[name].append({**{key: np.full(count, value, object) for key, value in keys.items()}, **columns})

    def _add_model(self, subject: ResponseProblem, label: str, trial: ModelFits) -> Scores | None:
        keys = {"response": subject.data.response, "model": label}
        failure = trial.failure
        if failure and isinstance(trial.fits[0][1], Failure):
            self.failures.append(Finding(failure.code, f"Not fitted. {failure.message}", **keys))
            self.findings.append(self.failures[-1])
            self._table("metrics", columns_of([{"split": "train", **_NO_METRICS, "status": verdicts.FAILED}]), **keys)
            return None
        assert trial.final is not None
        scores = subject.scores(trial)
        model = self.models[subject.data.response][label] = replace(trial.final, held_out=scores.held_out_errors())
        tables, findings = dict(model.tables), list(model.findings)
        if failure:
            findings.append(
                Finding("not-validated", f"It has no held-out figures, as a split failed. {failure.message}")
            )
        if isinstance(subject.specs[label], PolynomialSpec):
            more_tables, more_findings = analyse_surface(model, subject.data, subject.specs[label].family == "rsm")
            tables, findings = tables | more_tables, findings + more_findings
        for name in scores.parts:
            self._table("metrics", columns_of([{"split": name, **scores.metrics(name), "status": "ok"}]), **keys)
            self._table("predictions", scores.predictions(name), **keys, split=name)
        for name, columns in tables.items():
            self._table(name, columns, **keys)
        self.findings += (replace(finding, response=subject.data.response, model=label) for finding in findings)
        return scores

    def _compare(self, subject: ResponseProblem, scores: dict[str, Scores | None]) -> None:
        data = subject.data
        judged = {label: (score, score.held_out) for label, score in scores.items() if score and score.held_out}
        judgements, baseline = {}, np.nan
        if judged:
            score, name = next(iter(judged.values()))
            rows = score.parts[name].positions
            errors = [score.errors(name) for score, name in judged.values()]
            judgements = dict(zip(judged, verdicts.judge(errors, data.groups[rows]), strict=True))
            baseline = _error_of_the_mean(subject)
        for label, scored in scores.items():
            held_out = scored.metrics(scored.held_out) if scored and scored.held_out else _NO_METRICS
            train = scored.metrics("train") if scored else _NO_METRICS
            rank, p, verdict = judgements.get(label, (np.nan, np.nan, verdicts.UNSCORED if scored else verdicts.FAILED))
            remarks = [] if subject.specs[label].family == "mean" else list(_remarks(held_out, train, baseline))
            self.findings += (replace(finding, response=data.response, model=label) for _, finding in remarks)
            row: dict[str, object] = {"rank": rank, "rmse": held_out["rmse"], "r2": held_out["r2"], **held_out}
            row |= {"train_rmse": train["rmse"], "train_r2": train["r2"], "p": p, "verdict": verdict}
            row["remark"] = "; ".join(remark for remark, _ in remarks)
            self._table("comparison", columns_of([row]), response=data.response, model=label)


def _error_of_the_mean(subject: ResponseProblem) -> float:
    """Worked out whether or not the config lists `mean`."""
    trial = ModelFits.of([(batch, batch()) for batch in subject.batches("", MeanSpec(family="mean"), final=False)])
    return float(np.sqrt(np.mean(subject.held_out_errors(trial) ** 2)))


def _remarks(held_out: dict[str, float], train: dict[str, float], baseline: float) -> Iterator[tuple[str, Finding]]:
    if held_out["rmse"] >= baseline * (1 - 1e-9):
        message = (
            f"On unseen runs it is no better than the mean (RMSE {held_out['rmse']:.3g} against {baseline:.3g}). "
            "Do not use it to choose conditions; if no model does better, give the response `goal: none`."
        )
        yield "no better than the mean", Finding("not-better-than-mean", message)
    elif held_out["r2"] < _WEAK:
        message = (
            f"On unseen runs it explains little (R² {held_out['r2']:.3f}), so conditions chosen by it are doubtful."
        )
        yield "barely better than the mean", Finding("barely-better-than-mean", message)
    if train["r2"] - held_out["r2"] > 0.3 and held_out["rmse"] > 2 * train["rmse"]:
        message = (
            f"It overfits: R² is {train['r2']:.3f} on its training runs, but {held_out['r2']:.3f} on unseen ones. "
            "Report the second figure."
        )
        yield "overfits", Finding("overfits", message)


def _about_the_splits(subject: ResponseProblem) -> Iterator[Finding]:
    data = subject.data
    for label in subject.plan.unscored:
        message = "It needs nearly every setting, so none can be held out to test it. Give it fewer terms, or add runs."
        yield Finding("not-validated", message, model=label)
    for column, factor in enumerate(data.factors):
        levels = data.x[:, column].astype(int) if factor.categorical else None
        if levels is not None:
            unseen = {
                level
                for split in subject.plan.splits
                for level in np.setdiff1d(levels[split.test], levels[split.train])
            }
            if unseen:
                message = (
                    f"When held out, some rows had a level of {factor.name} that training lacked "
                    f"({listing(factor.levels[level] for level in sorted(unseen))}); "
                    "they were predicted as the average level."
                )
                yield Finding("unseen-level", message)


def _stacked(pieces: list[Columns]) -> pd.DataFrame:
    names = dict.fromkeys(name for piece in pieces for name in piece)
    if any(piece.keys() != names.keys() for piece in pieces):
        return pd.concat(map(pd.DataFrame, pieces), ignore_index=True)
    return pd.DataFrame({name: np.concatenate([_array(piece[name]) for piece in pieces]) for name in names})


def _array(values: object) -> np.ndarray:
    array = np.asarray(values)
    # numpy would turn the numbers among some text into text.
    return np.array(values, object) if array.dtype.kind == "U" else array
