"""Which factors matter to a run's models, from refitting without each."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from extractml.analysis.sensitivity import connection_weights, sensitivity_ratio, sobol_indices, without_factor
from extractml.arrays import Floats
from extractml.config.models.families import family_of
from extractml.config.validation import ValidationSpec
from extractml.fitting.fit_all import ModelFits, ResponseProblem
from extractml.stats.folds import held_out_name
from extractml.storage.identity import digest
from extractml.storage.results import recall, remember
from extractml.storage.run import Run
from extractml.threads import one_thread
from extractml.validation.batches import Batch, Outcome
from extractml.validation.factor_ranks import factor_ranks
from extractml.validation.splits import in_few_folds
from extractml.validation.verdicts import USELESS
from extractml.version import __version__
from extractml.workers import Workers

METHOD = (
    "VSR is the held-out RMSE without a factor over that with all, on the same folds; at 1 or below the model does as "
    "well without it. Its limits come from redrawing the held-out settings. Sobol indices are shares of the predicted "
    "variance from coded −1 to +1. Factors that the runs cannot order share a rank."
)
# Where the run's own splits would take more refits than this, a few folds take their place.
_MOST_REFITS = 100
_NO_RATIO = dict.fromkeys(("vsr", "vsr_sd", "vsr_low", "vsr_high"), np.nan)


def importance_summary(table: pd.DataFrame) -> pd.DataFrame:
    """The importance table without its standard deviations and its empty columns."""
    return table.drop(columns=["vsr_sd", "garson_sd", "olden_sd"], errors="ignore").dropna(axis=1, how="all")


def importance(run: Run, pairs: list[tuple[str, str]], workers: Workers) -> pd.DataFrame:
    """Measures how much each factor matters to each model. A result is kept with the run, and computed only once.

    Args:
        run: The finished run.
        pairs: The models, each as a response and a label.
        workers: Where the refits are made.

    Returns:
        A row for each model and factor.
    """
    names = {pair: f"explain/{digest(__version__, *pair)[:16]}" for pair in pairs}
    tables = {pair: recall(run, name) for pair, name in names.items()}
    with one_thread():
        pending = {pair: _Refits.of(run, *pair) for pair, table in tables.items() if table is None}
        # All the refits go to the workers at once, so that none stands idle.
        batches: list[Batch] = []
        for refits in pending.values():
            for model_batches in refits.batches:
                batches += model_batches
        outcomes = {id(batches[index]): outcome for index, outcome in workers.run(batches, "Leaving out each factor")}
        for pair, refits in pending.items():
            tables[pair] = refits.table(outcomes)
            remember(run, names[pair], tables[pair])
    return pd.concat(tables.values(), ignore_index=True).astype({"rank": "Int64"})


def importance_without_refits(run: Run, pairs: list[tuple[str, str]]) -> pd.DataFrame:
    """The table of `importance` with the Sobol indices alone, which take a moment."""
    tables = []
    for response, label in pairs:
        first_order, total = sobol_of(run, response, label)
        keys = {"response": response, "model": label, "factor": list(run.config.factors)}
        table = pd.DataFrame({**keys, **_NO_RATIO, "rank": np.nan, "sobol_first": first_order, "sobol_total": total})
        tables.append(table.sort_values("sobol_total", ascending=False))
    return pd.concat(tables, ignore_index=True)


def sobol_of(run: Run, response: str, label: str) -> tuple[Floats, Floats]:
    """A model's first-order and total Sobol indices. They are kept with the run."""
    name = f"explain/sobol-{digest(__version__, response, label)[:16]}"
    table = recall(run, name)
    if table is None or list(table) != ["first", "total"] or len(table) != len(run.config.factors):
        first_order, total = sobol_indices(run.model(response, label), run.dataset.data(response))
        table = pd.DataFrame({"first": first_order, "total": total})
        remember(run, name, table)
    first_order, total = table.apply(pd.to_numeric, errors="coerce").to_numpy(float).T
    return first_order, total


@dataclass(frozen=True)
class _Refits:
    """The fits that show what one model loses without each factor."""

    run: Run
    label: str
    problem: ResponseProblem
    batches: list[list[Batch]]  # without each factor, and last with them all, unless the run has those errors
    stored_errors: Floats | None

    @classmethod
    def of(cls, run: Run, response: str, label: str) -> "_Refits":
        """Plans the refits on the run's own held-out splits, on fewer if those are many, or on the default ones."""
        config = run.config
        if config.validation.scheme == "none":
            config = config.model_copy(update={"validation": ValidationSpec()})
        problem = _held_out_only(ResponseProblem.of(config, run.dataset, response))
        spec = problem.specs[label]
        refit_count = len(problem.plan.splits) * len(problem.data.factors)
        if refit_count > _MOST_REFITS and not family_of(spec).is_polynomial:
            problem = replace(problem, plan=in_few_folds(problem.plan, problem.data, config.seed))
        stored_errors = _stored_errors(run, label, problem)
        variants = [without_factor(spec, problem.data, column) for column in range(len(problem.data.factors))]
        if stored_errors is None:
            variants.append((spec, problem.data))
        batches = []
        for variant_spec, variant_data in variants:
            variant = replace(problem, data=variant_data)
            batches.append(list(variant.batches(label, variant_spec, final=False)))
        return cls(run, label, problem, batches, stored_errors)

    def table(self, outcomes: dict[int, Outcome]) -> pd.DataFrame:
        """Every measure of each factor, the most important first. `outcomes` are keyed by their batch's `id`."""
        data = self.problem.data
        model = self.run.model(data.response, self.label)
        names = [factor.name for factor in data.factors]
        keys = pd.DataFrame({"response": data.response, "model": self.label, "factor": names})
        first_order, total = sobol_of(self.run, data.response, self.label)
        table = pd.concat([keys, self._ratios(outcomes, total)], axis=1)
        table = table.assign(sobol_first=first_order, sobol_total=total, **connection_weights(model))
        return table.sort_values(["rank", "sobol_total", "vsr"], ascending=[True, False, False])

    def _ratios(self, outcomes: dict[int, Outcome], sobol_total: Floats) -> pd.DataFrame:
        """Each factor's variable sensitivity ratio (VSR), and its rank."""
        data = self.problem.data
        errors = [self._refit_errors(batches, outcomes) for batches in self.batches]
        if len(errors) == len(data.factors):  # the model with all its factors was not refitted
            errors.append(self.stored_errors)
        full = errors.pop()
        positions = [np.flatnonzero(split.test) for split in self.problem.plan.splits]
        held_out = np.concatenate([np.empty(0, int), *positions])  # there may be no split
        # A typo's error is so large with or without a factor that every ratio would be near 1.
        suspects = self.run.rows_of("suspect_rows", data.response).get("row", [])
        is_credible = ~np.isin(data.rows[held_out], suspects)
        groups = data.groups[held_out][is_credible]
        full, *errors = [None if each is None else each[is_credible] for each in (full, *errors)]
        rows = []
        for reduced in errors:
            if full is None or reduced is None:
                rows.append(_NO_RATIO)
            else:
                rows.append(sensitivity_ratio(full, reduced, groups))
        ratios = pd.DataFrame(rows)
        findings = self.run.findings_on([(data.response, self.label)])
        predicts = not any(finding.code in USELESS for finding in findings)
        ratios.insert(1, "rank", factor_ranks(errors, groups, sobol_total, predicts))
        return ratios

    def _refit_errors(self, batches: list[Batch], outcomes: dict[int, Outcome]) -> Floats | None:
        """The held-out errors of one refitted model, or None if it could not be fitted."""
        if not batches:
            return None
        fits = ModelFits.of([(batch, outcomes[id(batch)]) for batch in batches])
        if fits.failure:
            return None
        return self.problem.held_out_errors(fits)


def _stored_errors(run: Run, label: str, problem: ResponseProblem) -> Floats | None:
    """The held-out errors that the run has for the model with all its factors, if they come from the same splits."""
    stored = run.held_out(problem.data.response)
    stored = stored[stored["model"] == label]
    planned = []
    for split in problem.plan.splits:
        planned += [[split.repeat, split.fold, row] for row in problem.data.rows[split.test]]
    if stored.empty or stored[["repeat", "fold", "row"]].to_numpy().tolist() != planned:
        return None
    return (stored["predicted"] - stored["observed"]).to_numpy()


def _held_out_only(problem: ResponseProblem) -> ResponseProblem:
    """The problem with only those splits by which models are judged."""
    name = held_out_name({split.name for split in problem.plan.splits})
    splits = tuple(split for split in problem.plan.splits if split.name == name)
    return replace(problem, plan=replace(problem.plan, splits=splits), holdout=False)
