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
from extractml.config.models.families import family_of
from extractml.errors import InputError, listing
from extractml.experiment.dataset import Dataset
from extractml.findings import Finding
from extractml.fitting.batch_shifts import batch_shift_findings
from extractml.fitting.fit_all import ModelFits, ResponseProblem
from extractml.fitting.model_ranking import NO_METRICS, compare_models
from extractml.models.model import Failure, Model
from extractml.storage.writing import Contents
from extractml.validation import verdicts
from extractml.validation.scores import Scores
from extractml.validation.suspect_rows import SuspectRow, suspect_rows

# Opposite rows of a small design have equal residuals, but for rounding that a near-exact fit magnifies.
_SAME_RESIDUAL = 1e-3


class RunContentsBuilder:
    """Gathers a run's models, tables and findings, one response at a time."""

    def __init__(self, dataset: Dataset) -> None:
        self.dataset = dataset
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
        transform = problem.transform.chosen_for(problem.data.y)
        for name, columns in screening_tables(transform.of(problem.data), transform.written(response)).items():
            self._add_rows(name, columns, response=response)
        scores = {label: self._add_model(problem, label, fitted) for label, fitted in fits.items()}
        rows, findings = compare_models(problem, scores, self._add_suspect_rows(problem))
        for label, row in rows.items():
            self._add_rows("comparison", columns_of([row]), response=response, model=label)
        self.findings += findings
        self.findings += batch_shift_findings(self.dataset, problem, self.models.get(response, {}))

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
        model = replace(fitted.final, held_out=scores.held_out_errors(fitted.final.transform))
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
        row = {"split": "train", **NO_METRICS, "status": verdicts.FAILED}
        self._add_rows("metrics", columns_of([row]), response=response, model=label)

    def _add_suspect_rows(self, problem: ResponseProblem) -> list[SuspectRow]:
        """Names each row that the study contradicts, once, in place of the models' own findings on it.

        Returns:
            Those that are ruled out.
        """
        response = problem.data.response
        ruled_out = []
        for suspect in suspect_rows(problem.data, problem.transform):
            polynomials = self._polynomials_worst_at(response, suspect.row)
            kept = []
            for finding in self.findings:
                on_a_model = finding.response == response and finding.model is not None
                if on_a_model and finding.code == "outlier" and finding.model in polynomials:
                    suspect = replace(suspect, ruled_out=True)
                elif not (on_a_model and finding.code == "discounted-run"):
                    kept.append(finding)
            self.findings = [*kept, replace(suspect.finding, response=response)]
            if suspect.ruled_out:
                ruled_out.append(suspect)
                row = {"row": suspect.row, "observed": suspect.observed, "expected": suspect.expected}
                self._add_rows("suspect_rows", columns_of([row]), response=response)
        return ruled_out

    def _polynomials_worst_at(self, response: str, row: int) -> list[str]:
        """The labels of the polynomials whose largest studentized residual is at this row, alone or not."""
        labels = []
        for diagnostics in self.pieces.get("diagnostics", ()):
            sizes = np.nan_to_num(np.abs(diagnostics["studentized"]))
            worst_rows = np.asarray(diagnostics["row"])[np.isclose(sizes, sizes.max(), rtol=_SAME_RESIDUAL)]
            if diagnostics["response"][0] == response and row in worst_rows:
                labels.append(diagnostics["model"][0])
        return labels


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
